//! What to run, and how it ended.

use std::ffi::OsString;
use std::fs::File;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Pack;
use crate::model::Limits;

/// Processes and threads that one run may have at a time.
pub const MAX_TASKS: u64 = 256;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Caps {
    pub cpu: Duration,
    /// CPU time plus time asleep. Waiting for a free core does not count.
    pub active: Duration,
    /// Time by the clock, which only a starved program reaches.
    pub clock: Duration,
    pub memory: u64,
    pub stack: u64,
    pub output: u64,
    /// Standard error counts towards `output`.
    pub counts_stderr: bool,
}

impl Caps {
    /// `crowding` is how many jobs share each core.
    pub fn new(limits: &Limits, crowding: u32) -> Self {
        Self {
            cpu: limits.time,
            active: limits.wall(),
            clock: limits.wall() * 5 * crowding,
            memory: limits.memory,
            // A little more than the memory limit, so that deep recursion runs out of memory before it crashes.
            stack: limits.memory + (8 << 20),
            output: limits.output,
            counts_stderr: limits.counts_stderr,
        }
    }
}

/// Something put in the scratch folder before the run. The run's own `files` replace it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placed {
    Folder(OsString),
    Link { name: OsString, target: OsString },
    Copy { name: OsString, of: OsString },
}

impl Placed {
    pub fn name(&self) -> &OsString {
        let (Self::Folder(name) | Self::Link { name, .. } | Self::Copy { name, .. }) = self;
        name
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    /// The first word is an absolute path.
    pub words: Vec<OsString>,
    /// The words that name something in the scratch folder, and are to be made absolute.
    pub scratch_words: Range<usize>,
    pub environment: Vec<(OsString, OsString)>,
    /// The working folder, if not the scratch folder.
    pub folder: Option<OsString>,
    /// Runs share this list, since a program may have thousands of files.
    pub placed: Arc<Vec<Placed>>,
    /// Files to bring back from the scratch folder. A name that ends in `/` stands for the files in that folder.
    pub collect: Vec<String>,
    /// Let the reader of standard output see it close before the program ends.
    pub may_close_stdout: bool,
    /// Keep this much of the start of standard error, if that is more than usual.
    pub kept_stderr: usize,
    /// In the `landlock` tier, let no system call wait for the worker. A wait takes time, and a signal can end it.
    pub is_unsupervised: bool,
    /// It waits for requests most of the time, so it is measured less often.
    pub is_server: bool,
}

impl Launch {
    /// Whether this would pass for the run's own work, and so must be left out.
    pub fn would_collect(&self, item: &Placed) -> bool {
        !matches!(item, Placed::Folder(_)) && self.collect.iter().any(|name| Path::new(item.name()).starts_with(name))
    }
}

pub struct RunSpec {
    pub launch: Launch,
    pub caps: Caps,
    pub stdin: OwnedFd,
    /// Without one, standard output joins standard error.
    pub stdout: Option<OwnedFd>,
    /// Unpacked into the scratch folder, each over those before it.
    pub packs: Vec<Pack>,
    /// Files to copy there last, by name.
    pub files: Vec<(String, File)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    CpuLimit,
    IdleLimit,
    Starved,
    MemoryLimit,
    OutputLimit,
    ScratchLimit,
    TaskLimit,
    Cancelled,
    /// `execve` failed with this error number.
    NotStarted(i32),
}

/// The two ends of standard error.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stderr {
    head: Vec<u8>,
    tail: Vec<u8>,
    cut: bool,
}

impl Stderr {
    const KEPT_BYTES: usize = 8 << 10;

    pub(super) fn push(&mut self, bytes: &[u8], kept: usize) {
        let (head, rest) = bytes.split_at(bytes.len().min(kept.max(Self::KEPT_BYTES) - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        if self.tail.len() > Self::KEPT_BYTES {
            self.tail.drain(..self.tail.len() - Self::KEPT_BYTES);
            self.cut = true;
        }
    }

    /// All of it, unless there was more than was to be kept.
    pub fn whole(&self) -> Option<&[u8]> {
        self.tail.is_empty().then_some(&self.head)
    }

    pub fn text(&self) -> String {
        let gap: &[u8] = if self.cut { b"\n...\n" } else { b"" };
        String::from_utf8_lossy(&[&self.head[..], gap, &self.tail[..]].concat()).into_owned()
    }
}

/// A limit of the machine that may be why a run failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("the machine may be to blame: {cause}")]
pub struct Shortage {
    pub cause: String,
    /// The run shows signs of it. Otherwise, the limit is only so low that any failure is in doubt.
    pub is_evident: bool,
}

impl Default for Ending {
    fn default() -> Self {
        Self::Exited(0)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Execution {
    pub ending: Ending,
    /// Of the program and all its descendants.
    pub cpu: Duration,
    pub wall: Duration,
    pub peak_memory: u64,
    pub stderr: Stderr,
    /// On the monotonic clock, and taken before the program's pipes close, so it orders two runs that talk.
    pub ended_at: Duration,
    /// As the program saw it.
    pub scratch_folder: String,
    /// Those of [`Launch::collect`] that were regular files.
    #[serde(skip)]
    pub collected: Vec<(String, File)>,
    pub shortage: Option<Shortage>,
    /// A folder that it could write in, and whose disk was seen to be full while it ran.
    pub full_disk: Option<String>,
    /// It got something that an unsupervised run is denied.
    pub needed_supervisor: bool,
    /// Other work kept the machine busy. Only a run that came near its time cap is looked at.
    #[serde(skip)]
    pub on_busy_machine: bool,
}

impl Execution {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// A limit of the machine that the run shows signs of having met.
    pub fn evident_shortage(&self) -> Option<&Shortage> {
        self.shortage.as_ref().filter(|shortage| shortage.is_evident)
    }

    /// What it printed, with its files under their plain names, which are the same in every run.
    pub fn without_scratch_folder(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.scratch_folder), "")
    }

    pub fn take_file(&mut self, name: &str) -> Option<File> {
        let index = self.collected.iter().position(|(found, _)| found == name)?;
        Some(self.collected.swap_remove(index).1)
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Exited(code) => write!(f, "exit code {code}"),
            Self::Signalled(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => write!(f, "killed by {name}{}", signal_meaning(signal)),
                None => write!(f, "killed by signal {signal}"),
            },
            Self::CpuLimit => f.write_str("ran out of time"),
            Self::IdleLimit => f.write_str("was idle until its time ran out"),
            Self::Starved => f.write_str("got too little CPU on this busy machine"),
            Self::MemoryLimit => f.write_str("ran out of memory"),
            Self::OutputLimit => f.write_str("wrote too much output"),
            Self::ScratchLimit => f.write_str("filled its scratch folder"),
            Self::TaskLimit => write!(f, "had more than {MAX_TASKS} processes and threads"),
            Self::Cancelled => f.write_str("was stopped"),
            Self::NotStarted(errno) => write!(f, "could not start: {}", std::io::Error::from_raw_os_error(errno)),
        }
    }
}

fn signal_meaning(signal: i32) -> &'static str {
    match signal {
        libc::SIGSEGV | libc::SIGBUS => " (invalid memory access)",
        libc::SIGFPE => " (division by zero)",
        libc::SIGABRT => " (abort, failed assertion or uncaught exception)",
        libc::SIGILL => " (illegal instruction)",
        _ => "",
    }
}
