//! What every judging command sets up, and those about contestants.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use super::arguments::{Grade, Merge, Test};
use super::exit::{Exit, Failure, OurFault};
use super::flags::{CommonFlags, MachineFlags, ProblemFlags, SolutionFlags};
use super::output::Output;
use crate::judge::{Event, Policy, Session};
use crate::model::{Command, Problem, ProblemReport, Report, Shard, Submission};
use crate::problem::{self, Overrides};
use crate::report::Progress;
use crate::{intake, workflow};

fn is_ignored(signal: i32) -> bool {
    // SAFETY: zero is a valid `sigaction`, and without a new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn start_session(flags: &MachineFlags, progress: &Progress) -> Result<Session, Failure> {
    let stop = Arc::new(AtomicBool::new(false));
    // Under `nohup`, a run is meant to outlive its terminal.
    for signal in [SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP)) {
        signal_hook::flag::register(signal, stop.clone()).our_fault()?;
    }
    // A write past `ulimit -f` then fails with an error, rather than killing the judge.
    signal_hook::flag::register(SIGXFSZ, Arc::default()).our_fault()?;
    let progress = progress.clone();
    Session::start(flags.settings(), stop, Box::new(move |event| progress.show(event))).our_fault()
}

/// What every judging command sets up first.
pub struct Job {
    pub session: Session,
    pub output: Output,
    pub overrides: Overrides,
    pub progress: Progress,
    pub strict: bool,
    pub shard: Option<Shard>,
    flags: ProblemFlags,
}

impl Job {
    pub fn start(flags: &CommonFlags) -> Result<Self, Failure> {
        let (overrides, output) = (flags.problem.overrides()?, Output::open(&flags.output)?);
        let progress = Progress::new(flags.output.quiet);
        Ok(Self {
            session: start_session(&flags.machine, &progress)?,
            output,
            overrides,
            progress,
            strict: false,
            shard: None,
            flags: flags.problem.clone(),
        })
    }

    pub fn load(&self, problem: &Path) -> anyhow::Result<Problem> {
        let mut problem = self.read(problem)?;
        workflow::time_limit::infer(&self.session, &mut problem)?;
        Ok(problem)
    }

    /// Runs nothing, so a time limit that must be inferred is still a stand-in.
    pub fn read(&self, problem: &Path) -> anyhow::Result<Problem> {
        let mut problem = problem::load(problem, &self.overrides, &self.session.cache)?;
        self.flags.complete(&mut problem);
        Ok(problem)
    }

    pub fn deliver(&self, command: Command, problems: Vec<ProblemReport>) -> Exit {
        self.progress.clear();
        self.output.deliver(&Report {
            strict: self.strict,
            shard: self.shard.clone(),
            ..self.session.report(command, problems)
        })
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.clear();
    }
}

impl SolutionFlags {
    pub fn submission(&self) -> anyhow::Result<Option<Submission>> {
        workflow::test::solution(self.solution.as_deref(), self.cmd.as_deref(), self.language.as_deref())
    }
}

pub fn test(arguments: &Test) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    if arguments.watch {
        return super::watch::run(&job, arguments);
    }
    let problem = job.load(&arguments.problem)?;
    let solution = arguments.solution.submission()?;
    let report = workflow::test::run(
        &job.session,
        &problem,
        solution.as_ref(),
        Policy { fail_fast: arguments.fail_fast, ..Policy::default() },
    )?;
    Ok(job.deliver(Command::Test, vec![report]))
}

pub fn grade(arguments: &Grade) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    let problem = job.load(&arguments.problem)?;
    arguments.feedback.iter().try_for_each(|folder| job.output.add_feedback(folder))?;
    let options = intake::Options { name_pattern: arguments.name_pattern.clone(), roster: arguments.roster.clone() };
    let policy = Policy { fail_fast: arguments.fail_fast, reuse: true, ..Policy::default() };
    let class = workflow::grade::gather(&job.session, &problem, &arguments.submissions, &options)?;
    let inferred_limit = problem.time_inference.is_some().then_some(problem.limits.time);
    if let Some(request) = arguments.slurm.request(inferred_limit)? {
        return super::cluster::grade(&job, &problem, &class.submissions, policy, &request);
    }
    if inferred_limit.is_some() && arguments.shard.is_some() {
        let warning = "another machine may infer another time limit; give every shard the same --time-limit";
        job.session.tell(Event::Warning(warning.into()));
    }
    let (report, shard) = workflow::grade::run(&job.session, &problem, &class, policy, arguments.shard)?;
    job.shard = shard;
    Ok(job.deliver(Command::Grade, vec![report]))
}

pub fn merge(arguments: &Merge) -> Result<Exit, Failure> {
    let mut output = Output::open(&arguments.output)?;
    let reports = arguments.reports.iter().map(|path| workflow::merge::read(path)).collect::<anyhow::Result<_>>()?;
    let (report, warnings) = workflow::merge::join(reports)?;
    arguments.feedback.iter().try_for_each(|folder| output.add_feedback(folder))?;
    warnings.into_iter().for_each(|warning| Progress::new(true).show(Event::Warning(warning)));
    Ok(output.deliver(&report))
}
