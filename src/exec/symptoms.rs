//! What a run shows of having been refused something. The kernel does not say which limit made a call fail, so this
//! goes by how the run ended, and by the words that libraries and runtimes print.

use std::time::Duration;

use super::{Ending, Execution};

// These are in lower case.
pub const NO_MEMORY: &[&str] = &[
    "out of memory",
    "outofmemory",
    "memoryerror",
    "memory exhausted",
    "memory allocation",
    "not allocate",
    "to allocate",
    "allocation failed",
    "bad_alloc",
    "failed to map",
    "failed to reserve",
    "could not reserve",
    "insufficient memory",
];
pub const NO_TASKS: &[&str] = &[
    "resource temporarily unavailable",
    "start new thread",
    "start thread",
    "native thread",
    "os thread",
    "pthread_create",
    "cannot fork",
    "eagain",
];
const BAD_ACCESS: &[&str] = &["segmentation fault", "sigsegv", "stack overflow", "internal compiler error"];
pub const STACK_NOT_RAISED: &[&str] =
    &["raise maximum limit", "exceeds maximum limit", "setrlimit", "operation not permitted"];
const CHILD_KILLED: &[&str] = &[" killed ", " killed\n", "\nkilled", "sigkill", "signal 9"];
pub const FILE_TOO_LARGE: &[&str] = &["file too large", "file size limit"];
pub const NO_DISK_SPACE: &[&str] = &["no space left on device", "disk quota exceeded"];
pub const NO_DESCRIPTORS: &[&str] = &["too many open files"];

/// How many processes the kernel has killed for want of memory, in the machine or in any container, if it tells.
pub type OomKills = Option<u64>;

pub struct Symptoms<'a> {
    pub ending: &'a Ending,
    pub cpu: Duration,
    pub peak_memory: u64,
    /// From [`own_words`].
    pub words: String,
    pub oom_kills_before: OomKills,
}

/// Standard error in lower case, with a newline around each line, and without the source that a compiler quotes.
pub fn own_words(stderr: &str) -> String {
    let is_quoted = |line: &&str| line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|');
    stderr.lines().filter(|line| !is_quoted(line)).map(|line| format!("\n{}\n", line.to_lowercase())).collect()
}

impl Symptoms<'_> {
    pub fn says(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.words.contains(sign))
    }

    pub fn failed(&self) -> bool {
        *self.ending != Ending::Exited(0)
    }

    /// A shell passes its child's signal on as an exit code.
    pub fn died_of(&self, signal: i32) -> bool {
        [Ending::Signalled(signal), Ending::Exited(128 + signal)].contains(self.ending)
    }

    pub fn was_killed(&self) -> bool {
        self.died_of(libc::SIGKILL) || self.says(CHILD_KILLED)
    }

    pub fn made_bad_access(&self) -> bool {
        self.died_of(libc::SIGSEGV) || self.died_of(libc::SIGBUS) || self.says(BAD_ACCESS)
    }

    pub fn found_no_room_to_load(&self) -> bool {
        *self.ending == Ending::NotStarted(libc::ENOMEM)
    }
}

impl Execution {
    /// Whether it saw a full disk, or says that it met one.
    pub fn lacked_disk_space(&self) -> bool {
        let words = own_words(&self.stderr.text());
        self.full_disk.is_some() || NO_DISK_SPACE.iter().any(|sign| words.contains(sign))
    }
}
