//! Finds and measures the descendants of this process through `/proc`.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getpid, kill_process};
use rustix::time::{ClockId, clock_gettime};

use crate::exec::worker::usage::{CpuTimes, Sample};
use crate::files::tree::numbered_entries;

/// Beside the largest process, this little is a shell or a compiler's driver, and mostly shared libraries.
const SMALL_COMPANY: u64 = 8 << 20;
const REST_PER_EXACT_SAMPLE: u32 = 10;

struct Stat {
    running: bool,
    parent: i32,
    own_ticks: u64,
    reaped_ticks: u64,
    threads: u64,
    started: u64,
    pages: u64,
}

impl Stat {
    fn read(folder: &str) -> Option<Self> {
        let mut buffer = [0; 1024];
        let length = File::open(format!("{folder}/stat")).ok()?.read(&mut buffer).ok()?;
        // The name before these fields is the program's to choose, brackets included.
        let after_name = memchr::memrchr(b')', &buffer[..length])? + 1;
        let fields: Vec<&str> = str::from_utf8(&buffer[after_name..length]).ok()?.split_ascii_whitespace().collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            running: *fields.first()? == "R",
            parent: field(4)? as i32,
            own_ticks: field(14)? + field(15)?,
            reaped_ticks: field(16)? + field(17)?,
            threads: field(20)?,
            started: field(22)?,
            pages: field(24)?,
        })
    }
}

/// `strangers` remembers who is no descendant, so that each costs one read for the whole run.
fn descendants(strangers: &mut HashSet<i32>) -> Vec<(i32, Stat)> {
    let all: HashSet<i32> = numbered_entries("/proc").collect();
    strangers.retain(|pid| all.contains(pid));
    let own = getpid().as_raw_pid();
    let mut unknown: Vec<i32> = all.into_iter().filter(|pid| *pid != own && !strangers.contains(pid)).collect();
    // Parents first, so that a child reaped meanwhile is missed once rather than counted twice.
    unknown.sort_unstable();
    let mut unknown: Vec<_> =
        unknown.into_iter().filter_map(|pid| Some((pid, Stat::read(&format!("/proc/{pid}"))?))).collect();
    let mut family = HashSet::from([own]);
    let mut found = Vec::new();
    loop {
        let before = unknown.len();
        found.extend(unknown.extract_if(.., |(pid, stat)| family.contains(&stat.parent) && family.insert(*pid)));
        // One whose parent has just gone stays undecided until the next look.
        unknown
            .retain(|(pid, stat)| !((stat.parent == 0 || strangers.contains(&stat.parent)) && strangers.insert(*pid)));
        if unknown.len() == before {
            return found;
        }
    }
}

pub fn kill_descendants() {
    if getpid().is_init() {
        // SAFETY: the call takes only integers. For process 1 of a namespace, -1 means the rest of that namespace.
        unsafe { libc::kill(-1, libc::SIGKILL) };
        return;
    }
    for pid in descendants(&mut HashSet::new()).into_iter().filter_map(|(pid, _)| Pid::from_raw(pid)) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

fn duration(ticks: u64) -> Duration {
    Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
}

pub fn cpu_times() -> Option<CpuTimes> {
    let stat = fs::read_to_string("/proc/stat").ok()?;
    let mut rows = stat.lines().take_while(|line| line.starts_with("cpu"));
    let columns: Vec<u64> = rows.next()?.split_ascii_whitespace().filter_map(|word| word.parse().ok()).collect();
    let [user, nice, system, _idle, _iowait, irq, softirq, steal, ..] = columns[..] else { return None };
    let mut strangers = HashSet::new();
    let mut family_ticks = || {
        let family =
            Stat::read("/proc/self").into_iter().chain(descendants(&mut strangers).into_iter().map(|(_, stat)| stat));
        family.map(|stat| stat.own_ticks + stat.reaped_ticks).sum::<u64>()
    };
    // One look misses a process that is reaped meanwhile.
    let ours = duration(family_ticks().max(family_ticks()));
    Some(CpuTimes { machine: duration(user + nice + system + irq + softirq + steal), ours, cores: rows.count() })
}

/// As a child does between `vfork` and `execve`, and a sanitizer's helper while it looks for leaks.
fn shares_memory(pid: i32, parent: i32) -> bool {
    const KCMP_VM: i32 = 1;
    // SAFETY: the call takes only integers.
    unsafe { libc::syscall(libc::SYS_kcmp, pid, parent, KCMP_VM, 0usize, 0usize) == 0 }
}

/// The process's memory, with each shared page divided among its users.
fn proportional_bytes(folder: &str) -> Option<u64> {
    let rollup = fs::read_to_string(format!("{folder}/smaps_rollup")).ok()?;
    let line = rollup.lines().find_map(|line| line.strip_prefix("Pss:"))?;
    Some(line.split_ascii_whitespace().next()?.parse::<u64>().ok()? << 10)
}

#[derive(Default)]
pub struct Sampler {
    strangers: HashSet<i32>,
    /// By process id and start time.
    own_ticks: HashMap<(i32, u64), u64>,
    last_exact: u64,
    next_exact: Option<Instant>,
}

impl Sampler {
    pub fn new(_first: Pid) -> Self {
        Self::default()
    }

    /// The deleted files that the run's processes hold open.
    pub fn unlinked_files(&mut self) -> Vec<Metadata> {
        let open_in = |(pid, _): (i32, Stat)| fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        let open = descendants(&mut self.strangers).into_iter().flat_map(open_in);
        open.filter_map(|link| fs::metadata(link.path()).ok()).filter(|file| file.nlink() == 0).collect()
    }

    pub fn sample(&mut self, peak_memory: u64) -> Sample {
        let mut sample = Sample::default();
        let mut ticks = 0;
        let (worker, mut resident) = (getpid().as_raw_pid(), Vec::new());
        for (pid, stat) in descendants(&mut self.strangers) {
            ticks += stat.own_ticks + stat.reaped_ticks;
            self.own_ticks.insert((pid, stat.started), stat.own_ticks);
            sample.tasks += stat.threads;
            sample.runnable |= stat.running;
            let (mut folder, mut pages) = (format!("/proc/{pid}"), stat.pages);
            // A process whose first thread has left shows no memory of its own.
            if stat.threads > 1 && (!sample.runnable || pages == 0) {
                for thread in numbered_entries(&format!("/proc/{pid}/task")) {
                    let thread_folder = format!("/proc/{pid}/task/{thread}");
                    let Some(thread) = Stat::read(&thread_folder) else { continue };
                    sample.runnable |= thread.running;
                    if pages == 0 {
                        (folder, pages) = (thread_folder, thread.pages);
                    }
                    if sample.runnable && pages > 0 {
                        break;
                    }
                }
            }
            // Two processes whose first threads have left would compare equal, since neither shows any memory.
            if stat.parent == worker || stat.pages == 0 || !shares_memory(pid, stat.parent) {
                resident.push((folder, pages * rustix::param::page_size() as u64));
            }
        }
        sample.memory = self.memory(&resident, peak_memory);
        sample.cpu = duration(ticks);
        sample.cpu_ever_seen = duration(self.own_ticks.values().sum());
        sample
    }

    /// Of processes, given by their folder in `/proc` and their resident bytes.
    fn memory(&mut self, resident: &[(String, u64)], peak_memory: u64) -> u64 {
        let sizes = resident.iter().map(|(_, bytes)| *bytes);
        let (largest, sum) = (sizes.clone().max().unwrap_or(0), sizes.sum::<u64>());
        if sum - largest < SMALL_COMPANY || sum <= peak_memory {
            self.last_exact = 0;
            return largest;
        }
        // After a fork the plain sum counts shared pages twice. The exact figure walks every page table and stalls
        // the program meanwhile, so it gets only a small part of the time.
        if self.next_exact.is_some_and(|due| Instant::now() < due) {
            return largest;
        }
        let cpu_clock = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let before = cpu_clock();
        let of_one = |(folder, bytes): &(String, u64)| {
            proportional_bytes(folder).or_else(|| Stat::read(folder).filter(|now| now.pages > 0).map(|_| *bytes))
        };
        let exact: u64 = resident.iter().filter_map(of_one).sum();
        self.next_exact = Some(Instant::now() + (cpu_clock() - before) * REST_PER_EXACT_SAMPLE);
        // Where `kcmp` is refused, a vforked child shows its parent's memory again, so a sum must be seen twice.
        exact.min(std::mem::replace(&mut self.last_exact, exact)).max(largest)
    }
}
