//! What lasts for a whole command: the workers, the threads, the cache and the stop flag.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use anyhow::{Context, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::build::WarmCompilers;
use crate::bundle::Listings;
use crate::exec::Executor;
use crate::files::cache::Cache;
use crate::language::{KnownTools, Runtime};
use crate::model::{Command, Host, ProblemReport, REPORT_VERSION, Report, Sandbox, Tier};

#[derive(Clone, Debug)]
pub struct SessionOptions {
    pub jobs: Option<usize>,
    pub sandbox: Sandbox,
    /// A further `languages.toml`.
    pub languages: Option<PathBuf>,
    pub cache_cap: u64,
    /// Use no stored result.
    pub fresh: bool,
    /// Record what a submission and an interactor say.
    pub transcript: bool,
    pub audience: Audience,
}

/// Who reads the results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    /// Staff, students or CI, who get short excerpts.
    Others,
    /// The program's author, who also gets marks, hints and copies of whole outputs.
    Author,
    /// The same, with standard error of accepted cases too.
    VerboseAuthor,
}

/// True once a run's result is no longer wanted.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

pub enum Event {
    /// This many more steps are to come.
    Planned(usize),
    Advanced(usize),
    /// What is being done now.
    Doing(String),
    Note(String),
    Warning(String),
}

pub struct Session {
    pub options: SessionOptions,
    /// They work in the cache, so they must end before it is closed.
    pub warm_compilers: WarmCompilers,
    pub executor: Executor,
    pub cache: Cache,
    pub known_tools: KnownTools,
    pub listings: Listings,
    pub pool: ThreadPool,
    pub jobs: usize,
    pub started: SystemTime,
    /// How many jobs share each core.
    pub crowding: u32,
    /// Of the large outputs that were copied for their author.
    pub bytes_kept: AtomicU64,
    stopped: Box<dyn Fn() -> bool + Send + Sync>,
    listener: Box<dyn Fn(Event) + Send + Sync>,
    host: OnceLock<Host>,
}

/// The physical cores among the processors that this process may use. Two jobs on one core slow each other.
fn usable_cores() -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    #[cfg(target_os = "linux")]
    if let Ok(mask) = rustix::thread::sched_getaffinity(None) {
        let siblings = |cpu| {
            std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")).ok()
        };
        let cpus = (0..rustix::thread::CpuSet::MAX_CPU).filter(|&cpu| mask.is_set(cpu));
        if let Some(cores) = cpus.map(siblings).collect::<Option<std::collections::HashSet<_>>>() {
            return cores.len().clamp(1, allowed);
        }
    }
    num_cpus::get_physical().clamp(1, allowed)
}

impl Session {
    /// Work ends early once `stop` is set.
    pub fn start(
        options: SessionOptions,
        stop: Arc<AtomicBool>,
        listener: Box<dyn Fn(Event) + Send + Sync>,
    ) -> Result<Self> {
        let cores = usable_cores();
        let jobs = options.jobs.unwrap_or(cores);
        let (cache, trouble) = Cache::open(options.cache_cap)?;
        let executor = Executor::start(options.sandbox, jobs)?;
        let faults = executor.rejected().iter().filter(|tried| tried.is_fault).map(ToString::to_string);
        for warning in trouble.into_iter().chain(faults).chain(executor.tier().weakness().map(str::to_owned)) {
            listener(Event::Warning(warning));
        }
        if executor.tier() == Tier::Limits {
            executor.rejected().iter().for_each(|tried| listener(Event::Note(tried.to_string())));
        }
        let pool = ThreadPoolBuilder::new().num_threads(jobs).build().context("cannot start threads");
        let pool = pool.map_err(|error| executor.explain(error))?;
        Ok(Self {
            options,
            warm_compilers: WarmCompilers::new(jobs),
            executor,
            cache,
            known_tools: KnownTools::default(),
            listings: Listings::default(),
            pool,
            jobs,
            started: SystemTime::now(),
            crowding: jobs.div_ceil(cores) as u32,
            bytes_kept: AtomicU64::new(0),
            stopped: Box::new(move || stop.load(Ordering::Relaxed)),
            listener,
            host: OnceLock::new(),
        })
    }

    pub fn stopped(&self) -> bool {
        (self.stopped)()
    }

    /// For judging again, after tools may have changed.
    pub fn start_over(&self) {
        self.known_tools.forget(|_| true);
        self.bytes_kept.store(0, Ordering::Relaxed);
    }

    pub fn is_for_author(&self) -> bool {
        self.options.audience != Audience::Others
    }

    pub fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    pub fn host(&self) -> &Host {
        self.host.get_or_init(|| {
            let system = rustix::system::uname();
            // Only the first processor's lines are read: on a large machine the whole file is slow to make.
            let file = File::open("/proc/cpuinfo").map(BufReader::new);
            let lines = file.into_iter().flat_map(|file| file.lines().map_while(Result::ok));
            let model = lines.take_while(|line| !line.is_empty()).find_map(|line| {
                Some(line.strip_prefix("model name")?.trim_start_matches([' ', '\t', ':']).to_owned())
            });
            let processor = model.unwrap_or_else(|| system.machine().to_string_lossy().into_owned());
            Host { name: system.nodename().to_string_lossy().into_owned(), processor }
        })
    }

    pub fn runtime(&self) -> Runtime<'_> {
        Runtime {
            executor: &self.executor,
            cache: &self.cache,
            known_tools: &self.known_tools,
            stopped: &*self.stopped,
            crowding: self.crowding,
            fresh: self.options.fresh,
            is_alone: false,
        }
    }

    pub fn report(&self, command: Command, problems: Vec<ProblemReport>) -> Report {
        let sandbox = self.executor.tier();
        Report {
            version: REPORT_VERSION,
            judgekit: env!("CARGO_PKG_VERSION").into(),
            command,
            host: self.host().clone(),
            sandbox,
            sandbox_warning: sandbox.weakness().map(str::to_owned),
            interrupted: self.stopped(),
            listing: false,
            strict: false,
            shard: None,
            assignment: None,
            warnings: Vec::new(),
            ignored: Vec::new(),
            selection: Vec::new(),
            roster: None,
            has_moodle_ids: false,
            due: None,
            manual: Vec::new(),
            late_penalty: None,
            previous: None,
            problems,
        }
    }
}
