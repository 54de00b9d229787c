//! What every judging command sets up, and the two that judge contestants.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

use super::arguments::{Grade, Test};
use super::exit::{Exit, Failure, OurFault};
use super::flags::{CommonFlags, MachineFlags, ProblemFlags, SolutionFlags};
use super::output::Output;
use crate::judge::{Policy, Session};
use crate::model::{Command, Problem, ProblemReport, Report, Submission};
use crate::problem::{self, Overrides};
use crate::report::Progress;
use crate::{intake, workflow};

pub fn start_session(flags: &MachineFlags, progress: &Progress) -> Result<Session, Failure> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone()).our_fault()?;
    }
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
            flags: flags.problem.clone(),
        })
    }

    pub fn load(&self, problem: &Path) -> anyhow::Result<Problem> {
        let mut problem = problem::load(problem, &self.overrides, &self.session.cache)?;
        self.flags.complete(&mut problem);
        Ok(problem)
    }

    pub fn deliver(&self, command: Command, problems: Vec<ProblemReport>) -> Exit {
        self.progress.clear();
        self.output.deliver(&Report { strict: self.strict, ..self.session.report(command, problems) })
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
    let report = workflow::grade::run(&job.session, &problem, &arguments.submissions, &options, policy)?;
    Ok(job.deliver(Command::Grade, vec![report]))
}
