//! The limits that the machine puts on the judge itself. Programs inherit them, but must not be blamed for them.

use std::fs;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::symptoms::{
    FILE_TOO_LARGE, NO_DESCRIPTORS, NO_MEMORY, NO_TASKS, OomKills, STACK_NOT_RAISED, Symptoms, own_words,
};
use super::{Caps, Ending, Execution, MAX_TASKS, Shortage, cgroup};
use crate::model::{Limits, show_size};

/// With room for fewer tasks than this, not even a shell script or a JVM is sure to work.
const FEWEST_TASKS: u64 = 32;
const USUAL_DESCRIPTORS: u64 = 1024;

/// How many more processes and threads may be started, and what says so.
#[derive(Debug)]
struct TaskRoom {
    free: u64,
    limit: String,
}

/// A limit is `None` where it cannot bind.
#[derive(Debug, Default)]
pub struct Machine {
    stack: Option<u64>,
    address_space: Option<u64>,
    data: Option<u64>,
    cpu: Option<Duration>,
    file_size: Option<u64>,
    descriptors: Option<u64>,
    tasks: Option<TaskRoom>,
    memory_cap: Option<u64>,
    /// The last count of [`oom_kills`], and when it was read.
    oom_kills: Mutex<Option<(Instant, OomKills)>>,
}

impl Machine {
    /// Also raises the soft limits to the hard ones, so that only those can get in the way.
    pub fn inspect(jobs: usize) -> Self {
        let lifted = |resource| {
            let maximum = getrlimit(resource).maximum;
            let _ = setrlimit(resource, Rlimit { current: maximum, maximum });
            maximum
        };
        Self {
            // On macOS no process can have more, so a program has no more by hand either.
            stack: if cfg!(target_os = "macos") { None } else { getrlimit(Resource::Stack).maximum },
            address_space: lifted(Resource::As),
            data: lifted(Resource::Data),
            cpu: lifted(Resource::Cpu).map(Duration::from_secs),
            file_size: lifted(Resource::Fsize),
            descriptors: lift_descriptors(),
            tasks: task_room(lifted(Resource::Nproc), 4 * MAX_TASKS * jobs as u64),
            memory_cap: cgroup::memory_cap(),
            oom_kills: Mutex::default(),
        }
    }

    /// For the keys of stored things, so that nothing made under a limit outlasts it.
    pub fn limits(&self) -> impl std::fmt::Debug {
        let Self { stack, address_space, data, cpu, file_size, descriptors, tasks, memory_cap, oom_kills: _ } = self;
        (stack, address_space, data, cpu, file_size, descriptors, tasks.as_ref().map(|room| &room.limit), memory_cap)
    }

    /// What to tell [`Machine::shortage`] after a run. Reading it takes too long to do for each, so it may be a little old.
    pub fn before_run(&self) -> OomKills {
        self.count_oom_kills(Duration::from_millis(500))
    }

    fn count_oom_kills(&self, greatest_age: Duration) -> OomKills {
        let mut last = self.oom_kills.lock().expect("no panic holds this lock");
        last.take_if(|(read, _)| read.elapsed() >= greatest_age);
        last.get_or_insert_with(|| (Instant::now(), oom_kills())).1
    }

    pub fn shortage(&self, caps: &Caps, execution: &Execution, oom_kills_before: OomKills) -> Option<Shortage> {
        // A program that really passed one of its own limits would do so anywhere.
        if matches!(execution.ending, Ending::MemoryLimit | Ending::OutputLimit | Ending::TaskLimit) {
            return None;
        }
        let Execution { ending, cpu, peak_memory, .. } = execution;
        let words = own_words(&execution.stderr.text());
        let symptoms = Symptoms { ending, cpu: *cpu, peak_memory: *peak_memory, words, oom_kills_before };
        let of_disk = execution.full_disk.as_ref().map(|folder| Shortage {
            cause: format!("the disk that holds {folder} was full"),
            is_evident: symptoms.failed(),
        });
        let suspects = [self.likeliest(caps, &symptoms), of_disk, execution.shortage.clone()];
        suspects.into_iter().flatten().min_by_key(|shortage| !shortage.is_evident)
    }

    /// Adds the limit that an error of the judge or a worker shows signs of.
    pub fn explain(&self, error: anyhow::Error, oom_kills_before: OomKills) -> anyhow::Error {
        let words = own_words(&format!("{error:#}"));
        // Nobody knows how much CPU time a worker had used when it was killed.
        let cpu = if words.contains("sigkill") { Duration::MAX } else { Duration::ZERO };
        let symptoms = Symptoms { ending: &Ending::Exited(1), cpu, peak_memory: 0, words, oom_kills_before };
        match self.likeliest(&Caps::new(&Limits::default(), 1), &symptoms) {
            Some(Shortage { cause, is_evident: true }) if !error.to_string().contains(&cause) => {
                anyhow::anyhow!("{error:#}; {cause}")
            }
            _ => error,
        }
    }

    fn likeliest(&self, caps: &Caps, run: &Symptoms) -> Option<Shortage> {
        let suspects = [
            self.of_memory(caps, run),
            self.of_cpu(run),
            self.of_file_size(caps, run),
            self.of_tasks(run),
            of_address_space("ulimit -v", self.address_space, caps, run),
            of_address_space("ulimit -d", self.data, caps, run),
            self.of_stack(caps, run),
            self.of_descriptors(run),
        ];
        suspects.into_iter().flatten().min_by_key(|shortage| !shortage.is_evident)
    }

    fn of_stack(&self, caps: &Caps, run: &Symptoms) -> Option<Shortage> {
        let limit = self.stack?;
        let overflowed = limit < caps.stack && run.made_bad_access();
        let is_evident = overflowed || run.says(STACK_NOT_RAISED);
        suspect(is_evident, false, || inherited("ulimit -s", &format!("{} of stack", show_size(limit))))
    }

    fn of_cpu(&self, run: &Symptoms) -> Option<Shortage> {
        let limit = self.cpu?;
        // The kernel's count for the limit is coarser than the one that it reports.
        let is_reached = run.cpu > limit.mul_f64(0.8);
        // A parent may not notice that its child was killed.
        let is_evident = is_reached && *run.ending != Ending::CpuLimit;
        suspect(is_evident, false, || inherited("ulimit -t", &format!("{} s of CPU time", limit.as_secs())))
    }

    fn of_file_size(&self, caps: &Caps, run: &Symptoms) -> Option<Shortage> {
        let limit = self.file_size?;
        let is_evident = run.died_of(libc::SIGXFSZ) || run.says(FILE_TOO_LARGE);
        suspect(is_evident, limit <= caps.output, || inherited("ulimit -f", &format!("{} a file", show_size(limit))))
    }

    fn of_descriptors(&self, run: &Symptoms) -> Option<Shortage> {
        let limit = self.descriptors?;
        suspect(run.says(NO_DESCRIPTORS), run.failed() && limit < USUAL_DESCRIPTORS / 4, || {
            inherited("ulimit -n", &format!("{limit} open files"))
        })
    }

    fn of_tasks(&self, run: &Symptoms) -> Option<Shortage> {
        let TaskRoom { free, limit } = self.tasks.as_ref()?;
        let is_low = *free < FEWEST_TASKS || (*free < MAX_TASKS && run.failed());
        suspect(run.says(NO_TASKS), is_low, || limit.clone())
    }

    fn of_memory(&self, caps: &Caps, run: &Symptoms) -> Option<Shortage> {
        let low_cap = self.memory_cap.filter(|&cap| cap < caps.memory);
        // Near the cap, the kernel drops the program's own code to make room, and the program crawls.
        let crawled = low_cap.is_some_and(|cap| run.peak_memory > cap / 2)
            && matches!(run.ending, Ending::CpuLimit | Ending::IdleLimit);
        let is_doubtful = run.was_killed() || (low_cap.is_some() && run.failed());
        let ran_out = is_doubtful
            && self.count_oom_kills(Duration::ZERO).map_or(low_cap.is_some(), |now| Some(now) > run.oom_kills_before);
        suspect(crawled || (ran_out && run.was_killed()), ran_out, || match self.memory_cap {
            Some(cap) => format!(
                "the container or cgroup that judgekit runs in is capped at {} of memory; raise that, or lower --jobs",
                show_size(cap)
            ),
            None => "the machine ran out of memory; free some, or lower --jobs".into(),
        })
    }
}

fn of_address_space(name: &str, limit: Option<u64>, caps: &Caps, run: &Symptoms) -> Option<Shortage> {
    let limit = limit?;
    // Programs reserve more than they use: a vector doubles, and each thread gets a stack as large as the first.
    let is_under = |times: u64| limit < times * caps.memory;
    // An allocation that fails unchecked ends in a bad access.
    let is_evident = run.says(NO_MEMORY)
        || run.says(NO_TASKS)
        || (is_under(16) && (run.made_bad_access() || run.found_no_room_to_load()));
    let is_low = is_under(if run.failed() { 4 } else { 2 });
    suspect(is_evident, is_low, || inherited(name, &format!("{} of address space", show_size(limit))))
}

fn suspect(is_evident: bool, is_low: bool, cause: impl FnOnce() -> String) -> Option<Shortage> {
    (is_evident || is_low).then(|| Shortage { cause: cause(), is_evident })
}

fn inherited(name: &str, amount: &str) -> String {
    format!("judgekit was started under `{name}`, which allows only {amount}; lift that limit")
}

/// The limit, if it stays below the usual one. It is raised no further, since `select` breaks on more.
fn lift_descriptors() -> Option<u64> {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(USUAL_DESCRIPTORS, |most| most.min(USUAL_DESCRIPTORS));
    if current.is_some_and(|now| now < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
    (wanted < USUAL_DESCRIPTORS).then_some(wanted)
}

/// The tighter of the user's limit and the container's, unless both leave `plenty`.
fn task_room(user_limit: Option<u64>, plenty: u64) -> Option<TaskRoom> {
    let of_user = || {
        let user = rustix::process::getuid();
        // Counting the user's tasks is slow, and all of the machine's are an upper bound.
        let limit = user_limit.filter(|&limit| !user.is_root() && limit < tasks_of_machine().unwrap_or(0) + plenty)?;
        let free = limit.saturating_sub(tasks_of_user(user.as_raw()));
        Some(TaskRoom { free, limit: inherited("ulimit -u", &format!("{limit} processes and threads")) })
    };
    let of_container = cgroup::task_cap().map(|(most, used)| TaskRoom {
        free: most.saturating_sub(used),
        limit: format!("the container or cgroup that judgekit runs in is capped at {most} processes and threads"),
    });
    of_user().into_iter().chain(of_container).filter(|room| room.free < plenty).min_by_key(|room| room.free)
}

fn tasks_of_machine() -> Option<u64> {
    fs::read_to_string("/proc/loadavg").ok()?.split_once('/')?.1.split(' ').next()?.parse().ok()
}

fn tasks_of_user(user: u32) -> u64 {
    let threads = |process: fs::DirEntry| {
        let status = fs::read_to_string(process.path().join("status")).ok()?;
        if number_after(&status, "Uid:")? == u64::from(user) { number_after(&status, "Threads:") } else { None }
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(threads).sum()
}

fn oom_kills() -> OomKills {
    number_after(&fs::read_to_string("/proc/vmstat").ok()?, "oom_kill ")
}

fn number_after(text: &str, label: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
