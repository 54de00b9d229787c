//! Runs a contestant's program, and again alone if the result is in doubt.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::anyhow;

use super::checking::{Expected, INTERACTOR, Referee};
use super::dialogue::{Conversation, Dialogue};
use super::layers::{FILES_WITHOUT_MORE_ROOM, Layers};
use super::manager::Management;
use super::outputs::Outputs;
use super::overtime::Overtime;
use crate::build::{FILE_OVERHEAD, Program, SCRATCH_BYTES};
use crate::exec::{Ending, Execution, Pack, RunSpec, View, output_file};
use crate::judge::data::{Data, Defect};
use crate::judge::feed::feed;
use crate::judge::session::Stop;
use crate::judge::tools::Tools;
use crate::model::{Builtin, Case, Checker, Limits, MAX_STDERR_BYTES, show_size};

/// After this many near misses in a row were no faster alone, further ones stand.
const NEAR_MISSES_RERUN: u32 = 3;

#[derive(Clone)]
pub enum Runnable {
    Builtin(Builtin),
    Program(Arc<Program>),
    Outputs(Arc<Outputs>),
}

pub struct Contestant {
    pub runnable: Runnable,
    pub limits: Limits,
    pub overtime: Overtime,
    pub layers: Arc<Layers>,
    may_rerun: bool,
    /// Reruns that failed again, since the last that did not.
    futile_reruns: AtomicU32,
    /// Advice about the files that it reads and writes, which takes further runs to find.
    pub file_hint: OnceLock<Option<String>>,
}

pub struct Run {
    pub execution: Execution,
    /// `None` if the output file was not written.
    pub output: Option<Data>,
    /// For each of the case's `writes`, the file if it was written.
    pub files: Vec<Option<Data>>,
    pub rerun: bool,
    pub dialogue: Option<Dialogue>,
}

impl Run {
    fn waited_for_interactor(&self) -> bool {
        let was_busy = |dialogue: &Dialogue| dialogue.interactor_cpu > self.execution.wall / 4;
        self.execution.ending == Ending::IdleLimit && self.dialogue.as_ref().is_some_and(was_busy)
    }
}

impl Contestant {
    pub fn new(runnable: Runnable, limits: Limits) -> Self {
        let (overtime, layers, futile_reruns, file_hint) = Default::default();
        Self { runnable, limits, overtime, layers, may_rerun: true, futile_reruns, file_hint }
    }

    /// For a run that decides no verdict.
    pub fn without_reruns(runnable: Runnable, limits: Limits) -> Self {
        Self { may_rerun: false, ..Self::new(runnable, limits) }
    }

    /// The contestant as it runs on a case that has its own command or limits.
    pub fn on(&self, tools: &Tools, case: &Case) -> Result<Option<Self>, Defect> {
        let Runnable::Program(program) = &self.runnable else { return Ok(None) };
        if case.command.is_none() && !case.has_own_limits() {
            return Ok(None);
        }
        let limits = if case.has_own_limits() { program.limits_on(tools.problem, case) } else { self.limits };
        let mut program = program.clone();
        if let Some(command) = &case.command {
            let shell = tools.builder.toolchains.command("bash", "").map_err(anyhow::Error::from)?;
            program = program.behind(&shell.program, command, &case.arguments, &limits).into();
        }
        let (may_rerun, layers) = (self.may_rerun, self.layers.clone());
        Ok(Some(Self { may_rerun, layers, ..Self::new(Runnable::Program(program), limits) }))
    }

    /// Whether other work on the machine may be to blame for how a run went.
    fn deserves_rerun(&self, run: &Run, jobs: usize) -> bool {
        let futile = self.futile_reruns.load(Ordering::Relaxed);
        match run.execution.ending {
            _ if !self.may_rerun => false,
            _ if run.dialogue.as_ref().is_some_and(|dialogue| dialogue.is_decisive) => false,
            Ending::Starved => true,
            Ending::IdleLimit if run.waited_for_interactor() => futile < NEAR_MISSES_RERUN,
            // An interactor that waits for a core leaves the submission idle.
            Ending::IdleLimit => run.dialogue.is_some() && jobs > 1 && futile == 0,
            Ending::CpuLimit => jobs > 1 && futile == 0,
            // The kernel kills when the machine as a whole runs out of memory.
            Ending::Signalled(libc::SIGKILL) => futile < NEAR_MISSES_RERUN,
            Ending::Exited(_) => run.execution.cpu > self.limits.time && futile < NEAR_MISSES_RERUN,
            _ => false,
        }
    }
}

/// One program on one case.
pub struct Runner<'a> {
    pub tools: &'a Tools<'a>,
    pub contestant: &'a Contestant,
    pub program: &'a Program,
    pub expected: &'a Expected<'a>,
    pub stop: Stop<'a>,
}

impl Runner<'_> {
    /// Verdict and time come from the same run.
    pub fn run_fairly(&self) -> Result<Run, Defect> {
        let Self { tools, contestant, program, expected, stop } = *self;
        let (session, limits) = (tools.session, &contestant.limits);
        let interactor = match tools.problem.checker_of(expected.case) {
            Checker::Interactive { interactor, .. } => Some(Referee::new(tools, interactor, INTERACTOR)?),
            _ => None,
        };
        let run_program = |program: &Program, is_slow| match &interactor {
            Some(interactor) => Runner { program, ..*self }.run_interactive(interactor, is_slow),
            None => Runner { program, ..*self }.run_batch(),
        };
        let run = |is_slow| -> Result<Run, Defect> {
            let usual = run_program(program, is_slow)?;
            // A runtime that divides its heap can refuse a large array while the program is well within its limit.
            let Some(tuned) = program.for_retry_after(&usual.execution.stderr.text()) else { return Ok(usual) };
            let retry = run_program(&tuned, is_slow)?;
            // Any failure may come from the options, which a user's own run line might not take.
            let has_fitted = expected.is_normal(&retry.execution.ending)
                && retry.execution.cpu <= limits.time
                && program.for_retry_after(&retry.execution.stderr.text()).is_none();
            Ok(if has_fitted { retry } else { usual })
        };
        let first = session.executor.shared(|| run(false))?;
        let in_doubt = |run: &Run| contestant.deserves_rerun(run, session.jobs) && !stop();
        let stands = |run: Run| {
            contestant.overtime.add_run(&expected.case.name, &run.execution.ending, &expected.input);
            Ok(run)
        };
        if !in_doubt(&first) {
            return stands(first);
        }
        session.executor.alone(|| {
            // While this waited for its turn, another case may have shown that reruns do not help this program.
            if !in_doubt(&first) {
                return stands(first);
            }
            let second = run(first.waited_for_interactor())?;
            if expected.is_normal(&second.execution.ending) && second.execution.cpu <= limits.time {
                contestant.futile_reruns.store(0, Ordering::Relaxed);
            } else {
                contestant.futile_reruns.fetch_add(1, Ordering::Relaxed);
            }
            stands(Run { rerun: true, ..second })
        })
    }

    fn spec(&self, stdin: OwnedFd, stdout: OwnedFd) -> Result<RunSpec, Defect> {
        let Self { tools, contestant, program, expected, .. } = *self;
        let case = expected.case;
        let mut spec = program.spec(&contestant.limits, tools.session.crowding, stdin, Some(stdout));
        spec.caps.cpu = contestant.overtime.cap(contestant.limits.time, &expected.input);
        spec.launch.is_unsupervised = !expected.is_supervised;
        spec.launch.words.extend(case.arguments.iter().filter(|_| case.command.is_none()).map(Into::into));
        let keeps_stderr = tools.problem.check_stderr || tools.session.is_for_author();
        spec.launch.kept_stderr = if keeps_stderr { MAX_STDERR_BYTES as usize } else { 0 };
        let hidden_files = if case.hidden { tools.hidden_files()? } else { None };
        spec.packs.extend(tools.shared_files()?.into_iter().chain(hidden_files).map(|(pack, _)| pack.clone()));
        spec.packs.extend(Pack::of(&tools.files_named_by(case, &expected.input)?)?);
        spec.packs.extend(Pack::of(&case.files)?);
        Ok(spec)
    }

    /// Settles how the run gets its files, and returns the view that has them or has room for them.
    fn view_for(&self, spec: &mut RunSpec) -> Result<Arc<View>, Defect> {
        let Self { tools, contestant, program, expected, .. } = *self;
        program.share_files_of(spec);
        let room = room_for_files(spec)?;
        let layered = expected.allows_overlay.then(|| contestant.layers.apply(tools, program, spec)).flatten();
        let (view, room) = match layered {
            Some((view, room_saved)) => (view, room - room_saved),
            None => (program.view.clone(), room),
        };
        // Another view takes another worker, which is too dear for every small case.
        Ok(if room > FILES_WITHOUT_MORE_ROOM { view.with_more_scratch(room).into() } else { view })
    }

    fn run_interactive(&self, interactor: &Referee, is_slow: bool) -> Result<Run, Defect> {
        let Self { tools, program, expected, stop, .. } = *self;
        let conversation =
            Conversation { session: tools.session, interactor, submission: program, expected, is_slow, stop };
        let start = |stdin, stdout| {
            let mut spec = self.spec(stdin, stdout)?;
            Ok((self.view_for(&mut spec)?, spec))
        };
        let (execution, dialogue) = match interactor.checker.convention.has_managers() {
            true => Management { tools, conversation }.run(&start)?,
            false => conversation.run(start)?,
        };
        Ok(Run {
            execution,
            output: Some(dialogue.log.clone()),
            files: Vec::new(),
            rerun: false,
            dialogue: Some(dialogue),
        })
    }

    /// With the file that takes standard output.
    fn batch_spec(&self) -> Result<(RunSpec, File), Defect> {
        let Self { tools, contestant, expected, .. } = *self;
        let (input, stdout) = (feed(tools.problem, &expected.input)?, output_file(contestant.limits.output)?);
        let (stdin, input_file) = match &tools.problem.input_file {
            Some(name) => (File::open("/dev/null")?, Some((name.clone(), input))),
            None => (input, None),
        };
        let mut spec = self.spec(stdin.into(), stdout.try_clone()?.into())?;
        spec.files.extend(input_file);
        Ok((spec, stdout))
    }

    fn run_batch(&self) -> Result<Run, Defect> {
        let Self { tools, contestant, program, expected, stop } = *self;
        let Tools { session, problem, .. } = *tools;
        let (mut spec, stdout) = self.batch_spec()?;
        let written = || expected.case.writes.iter().map(|(name, _)| name);
        spec.launch.collect.extend(problem.output_file.iter().chain(written()).cloned());
        let mut execution = session.executor.run(&self.view_for(&mut spec)?, spec, stop)?;
        program.see_through_shell(&mut execution);
        let output = problem.output_file.as_ref().map_or(Some(stdout), |name| execution.take_file(name));
        let output = output.map(|file| Data::Anonymous(file.into()));
        if expected.is_normal(&execution.ending)
            && problem.output_file.is_some()
            && output.as_ref().is_some_and(|file| file.len() > contestant.limits.output)
        {
            execution.ending = Ending::OutputLimit;
        }
        let files = written().map(|name| Some(Data::Anonymous(execution.take_file(name)?.into()))).collect();
        Ok(Run { execution, output, files, rerun: false, dialogue: None })
    }

    /// Runs the program once more, only to see what it does when a file with this name holds its input too.
    pub fn experiment(&self, input_file: Option<&str>) -> Result<Experiment, Defect> {
        let (mut spec, stdout) = self.batch_spec()?;
        if let Some(name) = input_file {
            spec.files.push((name.into(), feed(self.tools.problem, &self.expected.input)?));
        }
        let mut given: Vec<_> = files_of(&spec)?.into_iter().map(|(name, _)| name.clone()).collect();
        given.extend(spec.launch.placed.iter().map(|item| item.name().to_string_lossy().into_owned()));
        spec.launch.collect.push("./".into());
        let (executor, view) = (&self.tools.session.executor, self.view_for(&mut spec)?);
        let Execution { ending, collected, .. } = executor.shared(|| executor.run(&view, spec, self.stop))?;
        let files =
            collected.into_iter().map(|(name, file)| (name.replacen("./", "", 1), Data::Anonymous(file.into())));
        let new = files.filter(|(name, data)| data.len() > 0 && !name.starts_with('.') && !given.contains(name));
        let printed = Data::Anonymous(stdout.into());
        Ok(Experiment { ending, printed, written: new.min_by(|a, b| a.0.cmp(&b.0)) })
    }
}

pub struct Experiment {
    pub ending: Ending,
    pub printed: Data,
    /// A new file in the working folder that is not empty, with its name.
    pub written: Option<(String, Data)>,
}

/// The names and sizes of the files that a run is given.
fn files_of(spec: &RunSpec) -> std::io::Result<Vec<(&String, u64)>> {
    let packed =
        spec.packs.iter().flat_map(|pack| &*pack.entries).map(|entry| Ok((&entry.name, entry.size.unwrap_or(0))));
    packed.chain(spec.files.iter().map(|(name, file)| Ok((name, file.metadata()?.len())))).collect()
}

/// The room that copies of the run's files take. Fails if they cannot fit.
fn room_for_files(spec: &RunSpec) -> Result<u64, Defect> {
    let (files, mut total) = (files_of(spec)?, 0);
    for &(name, size) in &files {
        total += size;
        if total > SCRATCH_BYTES {
            let (size, room) = (show_size(size), show_size(SCRATCH_BYTES));
            return Err(anyhow!("the input file {name} ({size}) does not fit in the scratch space of {room}").into());
        }
    }
    Ok(total + files.len() as u64 * FILE_OVERHEAD)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_starved_run_is_always_rerun_and_a_hopeless_program_is_not() {
        let reruns = |ending: Ending, milliseconds: u64, futile: u32| {
            let time = Duration::from_millis(milliseconds);
            let execution = Execution {
                ending,
                cpu: time,
                wall: time,
                peak_memory: 0,
                stderr: Default::default(),
                ended_at: time,
                scratch_folder: String::new(),
                collected: Vec::new(),
                shortage: None,
                full_disk: None,
                needed_supervisor: false,
                on_busy_machine: false,
            };
            let contestant = Contestant::new(Runnable::Builtin(Builtin::Boj2206), Limits::default());
            contestant.futile_reruns.store(futile, Ordering::Relaxed);
            contestant
                .deserves_rerun(&Run { execution, output: None, files: Vec::new(), rerun: false, dialogue: None }, 2)
        };
        assert!(reruns(Ending::Starved, 100, 9));
        assert_eq!([0, 2, 3].map(|futile| reruns(Ending::Exited(0), 2100, futile)), [true, true, false]);
        assert_eq!([0, 1].map(|futile| reruns(Ending::CpuLimit, 2600, futile)), [true, false]);
        assert!(!reruns(Ending::Exited(0), 1900, 0) && !reruns(Ending::IdleLimit, 0, 0));
    }
}
