//! What every judging command sets up first.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use super::exit::{Exit, Failure, OurFault};
use super::flags::CommonFlags;
use super::inputs::Inputs;
use super::output::Output;
use crate::grades::doubts;
use crate::judge::{Audience, Session, SessionOptions, time_limit};
use crate::model::{Command, ProblemReport, Report, Sandbox, Submission};
use crate::problem::{self, Coursework, Problem, Request};
use crate::report::Progress;

fn is_ignored(signal: i32) -> bool {
    // SAFETY: zero is a valid `sigaction`, and without a new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn start_session(options: SessionOptions, progress: &Progress) -> Result<Session, Failure> {
    let stop = Arc::new(AtomicBool::new(false));
    // Under `nohup`, a run is meant to outlive its terminal.
    for signal in [SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP)) {
        signal_hook::flag::register(signal, stop.clone()).our_fault()?;
    }
    // A write past `ulimit -f` then fails with an error, rather than killing the judge.
    signal_hook::flag::register(SIGXFSZ, Arc::default()).our_fault()?;
    let progress = progress.clone();
    Session::start(options, stop, Box::new(move |event| progress.show(event))).our_fault()
}

pub struct Job {
    pub session: Session,
    pub output: Output,
    pub request: Request,
    pub progress: Progress,
}

impl Job {
    pub fn start(flags: &CommonFlags) -> Result<Self, Failure> {
        Self::with_options(flags, flags.machine.options())
    }

    /// Starts a job that runs other people's programs. It needs a sandbox unless the user turns that off.
    pub fn contained(flags: &CommonFlags) -> Result<Self, Failure> {
        let options = flags.machine.options();
        let sandbox = if options.sandbox == Sandbox::Auto { Sandbox::Require } else { options.sandbox };
        Self::with_options(flags, SessionOptions { sandbox, ..options })
    }

    fn with_options(flags: &CommonFlags, options: SessionOptions) -> Result<Self, Failure> {
        let options = SessionOptions { transcript: flags.transcript, ..options };
        let (output, progress) = (Output::open(&flags.output)?, Progress::new(flags.output.quiet));
        let session = start_session(options, &progress)?;
        let request = Request {
            flags: flags.problem.settings.clone(),
            selection: flags.problem.case.clone(),
            languages: session.options.languages.clone(),
            ..Request::default()
        };
        Ok(Self { session, output, request, progress })
    }

    /// Starts a job that judges the user's own program.
    pub fn for_author(flags: &CommonFlags) -> Result<Self, Failure> {
        let mut job = Self::start(flags)?;
        job.session.options.audience = if flags.output.verbose { Audience::VerboseAuthor } else { Audience::Author };
        Ok(job)
    }

    /// Loads problems without inferring a time limit. Fails if a report would overwrite them or the `solution`.
    pub fn load_as_stated(&self, path: &Path, solution: Option<&Submission>) -> anyhow::Result<Coursework> {
        let mut request = self.request.clone();
        let source = solution.and_then(|solution| solution.tool()?.source());
        request.excluded.extend(source.map(|source| source.path.clone()));
        let work = problem::load_coursework(path, &request, &self.session)?;
        self.refuse_overwrite(&work, solution)?;
        Ok(work)
    }

    pub fn refuse_overwrite(&self, work: &Coursework, solution: Option<&Submission>) -> anyhow::Result<()> {
        self.output
            .refuse_overwrite(|| work.problems.iter().fold(self.inputs(), Inputs::and_problem).and_solution(solution))
    }

    pub fn inputs(&self) -> Inputs<'static> {
        Inputs::default().and("--languages", &self.request.languages)
    }

    /// Loads problems for judging, and infers any time limit that is not stated.
    pub fn load(&self, path: &Path, solution: Option<&Submission>) -> anyhow::Result<Coursework> {
        self.with_time_limits(self.load_as_stated(path, solution)?)
    }

    /// Infers the missing time limits. Fails first if a problem is in doubt.
    pub fn with_time_limits(&self, work: Coursework) -> anyhow::Result<Coursework> {
        doubts::refuse(work.findings(), Command::Test)?;
        let infer = |problem| Ok(time_limit::infer(&self.session, problem)?.0);
        Ok(Coursework { problems: work.problems.iter().map(infer).collect::<anyhow::Result<_>>()?, ..work })
    }

    /// Loads problems for writing cases, which must come before a time limit can be inferred from them.
    pub fn load_for_writing(&self, path: &Path) -> anyhow::Result<Coursework> {
        let work = self.load_as_stated(path, None)?;
        doubts::refuse(work.findings(), Command::Regen)?;
        let with_trial_time = |problem: &Problem| match problem.time_inference {
            Some(_) => problem.with_time_limit(time_limit::TRIAL_TIME),
            None => problem.clone(),
        };
        Ok(Coursework { problems: work.problems.iter().map(with_trial_time).collect(), ..work })
    }

    pub fn deliver(&self, command: Command, problems: Vec<ProblemReport>) -> Exit {
        self.deliver_report(self.session.report(command, problems))
    }

    pub fn deliver_report(&self, mut report: Report) -> Exit {
        doubts::withhold(&mut report);
        self.deliver_as_it_is(&report)
    }

    pub fn deliver_as_it_is(&self, report: &Report) -> Exit {
        self.progress.clear();
        self.output.deliver(report)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.clear();
    }
}
