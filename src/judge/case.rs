//! One program on one case.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use rustix::time::{ClockId, clock_gettime};

use super::checking::{Question, Ruling};
use super::run::{Contestant, Run, Runnable, Stop};
use super::{Data, Defect, Judge, failure, materials};
use crate::exec::Ending;
use crate::model::{Case, CaseResult, Detail, FindingKind, Verdict, milliseconds};

/// An AC that used this much of its time is flagged.
const NEAR_LIMIT: f64 = 0.8;

pub(super) enum Performance {
    /// Settled before any output is checked.
    Ruled(Ruling),
    /// With an interactor: its log, and its own ruling.
    Output(Data, Option<Ruling>),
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
        judge().unwrap_or_else(|defect| self.defective(case, &defect, stop()))
    }

    /// The result of a case that could not be judged.
    pub fn defective(&self, case: &Case, defect: &Defect, stopped: bool) -> CaseResult {
        if stopped {
            return CaseResult::unmeasured(case.name.clone(), Verdict::Skip, String::new());
        }
        if defect.kind != FindingKind::JudgeError {
            self.note(defect.finding(case));
        }
        CaseResult::unmeasured(case.name.clone(), Verdict::Je, defect.message.clone())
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
        let mut result = CaseResult::unmeasured(case.name.clone(), Verdict::Ac, String::new());
        let mut detail = Detail::default();
        let (mut input, mut feedback) = (input.clone(), Vec::new());
        for pass in 0.. {
            let question = Question { case, input: &input, answer, feedback: &feedback };
            let ruling = match self.perform(contestant, question, stop, &mut result, &mut detail)? {
                Performance::Ruled(ruling) => ruling,
                Performance::Output(output, None) => self.rule(question, &output)?,
                Performance::Output(log, Some(interactors)) => match self.rule(question, &log)? {
                    checked if checked.verdict == Verdict::Ac && checked.points.is_none() => interactors,
                    checked => checked,
                },
            };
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
        if result.verdict.is_failure() {
            self.rule_out_full_disk(&contestant.limits)?;
        } else {
            result.near_limit = result.cpu_ms >= milliseconds(contestant.limits.time) * NEAR_LIMIT;
            detail.stderr = None;
        }
        result.detail = (detail != Detail::default()).then(|| detail.into());
        Ok(result)
    }

    /// One pass. Its measurements go into `result`, where the highest of all passes stand.
    pub(super) fn perform(
        &self,
        contestant: &Contestant,
        question: Question,
        stop: Stop,
        result: &mut CaseResult,
        detail: &mut Detail,
    ) -> Result<Performance, Defect> {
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
