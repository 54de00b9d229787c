//! One program on one case.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use rustix::time::{ClockId, clock_gettime};

use super::checking::{Question, Ruling};
use super::run::{Contestant, Run, Runnable, Stop};
use super::{Data, Defect, Judge, failure, materials};
use crate::exec::{Ending, Shortage};
use crate::model::{Case, CaseResult, Detail, FindingKind, Verdict, milliseconds};

/// An AC that used this much of its time is flagged.
const NEAR_LIMIT: f64 = 0.8;

pub(super) enum Performance {
    /// Settled before any output is checked.
    Ruled(Ruling),
    /// With an interactor: its log, and its own ruling.
    Output(Data, Option<Ruling>),
}

/// What the passes of one case have shown so far. Of their measurements, the highest stand.
pub(super) struct Observed {
    result: CaseResult,
    pub detail: Detail,
    pub shortage: Option<Shortage>,
}

impl Observed {
    pub fn new(case: &Case) -> Self {
        let result = CaseResult::unmeasured(case.name.clone(), Verdict::Ac, String::new());
        Self { result, detail: Detail::default(), shortage: None }
    }
}

impl Judge<'_> {
    /// Judges a case of the problem. A fault of the case or of the judge is JE.
    pub(super) fn judge_case(&self, contestant: &Contestant, index: usize, stop: Stop) -> CaseResult {
        let case = &self.problem.cases[index];
        let judge = || -> Result<CaseResult, Defect> {
            let materials = self.materials(index)?;
            let result = self.attempt(contestant, case, &materials.input, &materials.answer, stop)?;
            if matches!(result.verdict, Verdict::Wa | Verdict::Pe)
                && case.has_answer
                && self.problem.reference.is_some()
            {
                let doubt = || self.vouch(case, &materials.input, &materials.answer).err();
                let stale = |defect: &Defect| defect.kind == FindingKind::StaleAnswer;
                if let Some(defect) = materials.staleness.get_or_init(|| doubt().filter(stale)) {
                    return Err(defect.clone());
                }
            }
            Ok(result)
        };
        self.despite_deletion(judge).unwrap_or_else(|defect| self.defective(case, &defect, stop()))
    }

    /// The result of a case that could not be judged.
    pub fn defective(&self, case: &Case, defect: &Defect, stopped: bool) -> CaseResult {
        if stopped {
            return CaseResult::unmeasured(case.name.clone(), Verdict::Skip, String::new());
        }
        if defect.kind != FindingKind::JudgeError {
            self.note(defect.finding(case));
        }
        let message = self.session.executor.explain(anyhow!("{}", defect.message)).to_string();
        CaseResult::unmeasured(case.name.clone(), Verdict::Je, message)
    }

    /// Runs a contestant on any input, and checks the output against any answer.
    pub fn attempt(
        &self,
        contestant: &Contestant,
        case: &Case,
        input: &Data,
        answer: &Data,
        stop: Stop,
    ) -> Result<CaseResult, Defect> {
        let question = Question { case, input, answer, feedback: &[] };
        let mut result = self.run_passes(contestant, question, stop)?;
        let passes = |contestant: &Contestant, input: &Data| {
            self.run_passes(contestant, Question { input, ..question }, stop)
                .is_ok_and(|own| own.verdict == Verdict::Ac)
        };
        if result.verdict.is_failure()
            && let Some(sentence) = self.blame_untidy_input(contestant, input, result.verdict, passes)
        {
            result.message = format!("{}; {sentence}", result.message);
        }
        Ok(result)
    }

    fn run_passes(&self, contestant: &Contestant, first: Question, stop: Stop) -> Result<CaseResult, Defect> {
        let mut seen = Observed::new(first.case);
        let (mut input, mut feedback) = (first.input.clone(), Vec::new());
        for pass in 0.. {
            let question = Question { input: &input, feedback: &feedback, ..first };
            let ruling = match self.perform(contestant, question, stop, &mut seen)? {
                Performance::Ruled(ruling) => ruling,
                Performance::Output(output, None) => self.rule(question, &output)?,
                Performance::Output(log, Some(interactors)) => match self.rule(question, &log)? {
                    checked if checked.verdict == Verdict::Ac && checked.points.is_none() => interactors,
                    checked => checked,
                },
            };
            let Observed { result, detail, .. } = &mut seen;
            (result.verdict, result.share, result.points) = (ruling.verdict, ruling.share, ruling.points);
            (detail.expected, detail.actual) = (ruling.expected, ruling.actual);
            result.message = match self.problem.further_passes {
                1.. if ruling.verdict != Verdict::Ac => format!("pass {}: {}", pass + 1, ruling.message),
                _ => ruling.message,
            };
            let Some(next) = ruling.next_pass else { break };
            if pass >= self.problem.further_passes {
                return Err(
                    anyhow!("the checker asks for pass {}, but the problem allows {}", pass + 2, pass + 1).into()
                );
            }
            (input, feedback) = next;
        }
        let Observed { mut result, mut detail, shortage } = seen;
        if result.verdict.is_failure() {
            self.rule_out_full_disk(&contestant.limits)?;
            if let Runnable::Program(program) = &contestant.runnable
                && matches!(result.verdict, Verdict::Wa | Verdict::Pe | Verdict::Pc)
            {
                self.rule_out_machine(program, shortage.as_ref(), || result.message.clone())?;
            }
        } else {
            result.near_limit = result.cpu_ms >= milliseconds(contestant.limits.time) * NEAR_LIMIT;
            detail.stderr = None;
        }
        result.detail = (detail != Detail::default()).then(|| detail.into());
        Ok(result)
    }

    /// One pass. What it shows goes into `seen`.
    pub(super) fn perform(
        &self,
        contestant: &Contestant,
        question: Question,
        stop: Stop,
        seen: &mut Observed,
    ) -> Result<Performance, Defect> {
        let Observed { result, detail, shortage } = seen;
        let program = match &contestant.runnable {
            Runnable::Program(program) => program,
            Runnable::Builtin(builtin) => {
                let cpu_clock = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
                let (started, cpu_before) = (Instant::now(), cpu_clock());
                let output = materials::solve(*builtin, question.input)?;
                (result.cpu_ms, result.wall_ms) =
                    (milliseconds(cpu_clock() - cpu_before), milliseconds(started.elapsed()));
                return Ok(Performance::Output(output, None));
            }
        };
        let Run { execution, output, rerun, dialogue } = self.run_fairly(contestant, program, question, stop)?;
        result.cpu_ms = result.cpu_ms.max(milliseconds(execution.cpu));
        result.wall_ms = result.wall_ms.max(milliseconds(execution.wall));
        result.memory_kib = result.memory_kib.max(execution.peak_memory >> 10);
        result.rerun |= rerun;
        *shortage = execution.shortage.clone().or(shortage.take());
        detail.stderr = failure::stderr_end(&execution);
        let mut interactors = None;
        if let Some(dialogue) = dialogue {
            let passes: Vec<_> = detail.transcript.take().into_iter().chain(dialogue.transcript).collect();
            detail.transcript = (!passes.is_empty()).then(|| passes.join("\n---\n"));
            if dialogue.is_decisive {
                return dialogue.ruling.map(Performance::Ruled);
            }
            interactors = Some(dialogue.ruling);
        }
        if let Some((verdict, mut message)) = self.failure(program, &contestant.limits, &execution)? {
            if interactors.is_some() && execution.ending == Ending::IdleLimit {
                message.push_str(
                    "; a deadlock, in which each side waits for the other: flush the output after every line",
                );
            }
            if verdict == Verdict::Tle && execution.on_busy_machine {
                result.busy_machine = true;
                message.push_str("; other work kept the machine busy, so this may not hold on a quiet one");
            }
            return Ok(Performance::Ruled(Ruling::plain(verdict, message)));
        }
        Ok(match (output, interactors.transpose()?) {
            (_, Some(ruling)) if ruling.rejects() => Performance::Ruled(ruling),
            (Some(output), interactors) => Performance::Output(output, interactors),
            (None, _) => {
                let name = self.problem.output_file.as_deref().unwrap_or_default();
                Performance::Ruled(Ruling::plain(Verdict::Wa, format!("it did not write the file {name}")))
            }
        })
    }
}
