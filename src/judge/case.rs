//! One program on one case.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::time::{ClockId, clock_gettime};

use super::materials::{self, Data, Defect};
use super::{Judge, failure};
use crate::checker::{self, Outcome};
use crate::exec::{Ending, Execution, output_file};
use crate::language::Program;
use crate::model::{Builtin, Case, CaseResult, Checker, Detail, Limits, Verdict, milliseconds};

/// A program runs on to this multiple of its time limit, so that a near miss shows its true time.
const OVERTIME: f64 = 1.3;
/// An AC that used this much of its time is flagged.
const NEAR_LIMIT: f64 = 0.8;
/// After this many near misses in a row were no faster alone, further ones stand.
const NEAR_MISSES_RERUN: u32 = 3;

#[derive(Clone)]
pub enum Runnable {
    Builtin(Builtin),
    Program(Arc<Program>),
}

pub struct Contestant {
    pub runnable: Runnable,
    pub limits: Limits,
    /// Reruns that failed again, since the last that did not.
    futile_reruns: AtomicU32,
}

impl Contestant {
    pub fn new(runnable: Runnable, limits: Limits) -> Self {
        Self { runnable, limits, futile_reruns: AtomicU32::new(0) }
    }

    /// Whether other work on the machine may be to blame for how a run went.
    fn deserves_rerun(&self, execution: &Execution, jobs: usize) -> bool {
        let futile = self.futile_reruns.load(Ordering::Relaxed);
        match execution.ending {
            Ending::Starved => true,
            Ending::CpuLimit => jobs > 1 && futile == 0,
            // The kernel kills when the machine as a whole runs out of memory.
            Ending::Signalled(libc::SIGKILL) => futile < NEAR_MISSES_RERUN,
            Ending::Exited(_) => execution.cpu > self.limits.time && futile < NEAR_MISSES_RERUN,
            _ => false,
        }
    }
}

pub(super) struct Run {
    pub execution: Execution,
    pub output: Data,
    pub rerun: bool,
}

impl Judge<'_> {
    /// Judges a case of the problem. A fault of the case or of the judge is JE.
    pub(super) fn judge_case(
        &self,
        contestant: &Contestant,
        index: usize,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> CaseResult {
        let case = &self.problem.cases[index];
        let judge = || -> Result<CaseResult, Defect> {
            let materials = self.materials(index)?;
            let result = self.attempt(contestant, case, &materials.input, &materials.answer, stop)?;
            if matches!(result.verdict, Verdict::Wa | Verdict::Pe)
                && case.has_answer
                && self.problem.reference.is_some()
            {
                let doubt = || self.vouch(case, &materials.input, &materials.answer).err();
                let stale = |defect: &Defect| defect.kind == crate::model::FindingKind::StaleAnswer;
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
        if defect.kind != crate::model::FindingKind::JudgeError {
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
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<CaseResult, Defect> {
        let mut result = CaseResult::unmeasured(case.name.clone(), Verdict::Ac, String::new());
        let mut detail = Detail::default();
        let output = match &contestant.runnable {
            Runnable::Builtin(builtin) => {
                let cpu_clock = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
                let (started, cpu_before) = (Instant::now(), cpu_clock());
                let output = materials::solve(*builtin, input)?;
                (result.cpu_ms, result.wall_ms) =
                    (milliseconds(cpu_clock() - cpu_before), milliseconds(started.elapsed()));
                Some(output)
            }
            Runnable::Program(program) => {
                let Run { execution, output, rerun } = self.run_fairly(contestant, program, input, stop)?;
                (result.cpu_ms, result.wall_ms) = (milliseconds(execution.cpu), milliseconds(execution.wall));
                (result.memory_kib, result.rerun) = (execution.peak_memory >> 10, rerun);
                result.near_limit = execution.cpu >= contestant.limits.time.mul_f64(NEAR_LIMIT);
                detail.stderr = failure::stderr_end(&execution);
                let failure = self.failure(program, &contestant.limits, &execution)?;
                let output = failure.is_none().then_some(output);
                (result.verdict, result.message) = failure.unwrap_or((Verdict::Ac, String::new()));
                output
            }
        };
        if let Some(output) = output {
            let Outcome { verdict, message, expected, actual } = self.check(case, input, &output, answer)?;
            (result.verdict, result.message, detail.expected, detail.actual) = (verdict, message, expected, actual);
            if verdict != Verdict::Ac {
                self.rule_out_full_disk(&contestant.limits)?;
            }
        }
        result.near_limit &= result.verdict == Verdict::Ac;
        if result.verdict.is_failure() && detail != Detail::default() {
            result.detail = Some(Box::new(detail));
        }
        Ok(result)
    }

    pub fn check(&self, case: &Case, _input: &Data, output: &Data, answer: &Data) -> Result<Outcome, Defect> {
        match self.problem.checker_of(case) {
            Checker::Programs(_) | Checker::Interactive { .. } => {
                Err(anyhow::anyhow!("checker programs are not supported").into())
            }
            Checker::Compare(comparison) => Ok(checker::compare(*comparison, &|| output.open(), &|| answer.open())?),
        }
    }

    /// Runs once, and again alone if the first result is in doubt. Verdict and time come from the same run.
    pub(super) fn run_fairly(
        &self,
        contestant: &Contestant,
        program: &Program,
        input: &Data,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<Run> {
        let (executor, limits) = (&self.session.executor, &contestant.limits);
        let first = executor.shared(|| self.run_once(program, limits, input, stop))?;
        let in_doubt = |run: &Run| contestant.deserves_rerun(&run.execution, self.session.jobs) && !stop();
        if !in_doubt(&first) {
            return Ok(first);
        }
        executor.alone(|| {
            // While this waited for its turn, another case may have shown the program to be hopeless.
            if !in_doubt(&first) {
                return Ok(first);
            }
            let second = self.run_once(program, limits, input, stop)?;
            if second.execution.succeeded() && second.execution.cpu <= limits.time {
                contestant.futile_reruns.store(0, Ordering::Relaxed);
            } else {
                contestant.futile_reruns.fetch_add(1, Ordering::Relaxed);
            }
            Ok(Run { rerun: true, ..second })
        })
    }

    fn run_once(&self, program: &Program, limits: &Limits, input: &Data, stop: &dyn Fn() -> bool) -> Result<Run> {
        let output = output_file(limits.output)?;
        let mut spec =
            program.spec(limits, self.session.crowding, self.feed(input)?.into(), Some(output.try_clone()?.into()));
        spec.caps.cpu = limits.time.mul_f64(OVERTIME).min(limits.time + Duration::from_secs(3));
        let execution = self.session.executor.run(&program.view, spec, stop)?;
        Ok(Run { execution, output: Data::Anonymous(output.into()), rerun: false })
    }
}
