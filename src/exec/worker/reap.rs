//! Forks, collects ended children with their resource use, and ends those that remain.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::platform;

/// Totals over every child reaped so far. Orphans count, since they become the worker's children.
#[derive(Default)]
pub struct Reaped {
    pub cpu: Duration,
    pub peak_memory: u64,
}

pub enum Wait {
    Ended { pid: i32, status: i32 },
    StillRunning,
    NoChildren,
}

impl Reaped {
    pub fn next(&mut self) -> Wait {
        let mut status = 0;
        // SAFETY: `rusage` is plain integers, for which zero is valid.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: both pointers are to live locals of the right types.
        match unsafe { libc::wait4(-1, &mut status, libc::WNOHANG | platform::WAIT_FOR_ANY_KIND, &mut usage) } {
            -1 => Wait::NoChildren,
            0 => Wait::StillRunning,
            pid => {
                for time in [usage.ru_utime, usage.ru_stime] {
                    self.cpu += Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64);
                }
                self.peak_memory = self.peak_memory.max(usage.ru_maxrss as u64 * platform::MAXRSS_UNIT);
                Wait::Ended { pid, status }
            }
        }
    }

    /// Returns once this process has no descendant left.
    pub fn kill_the_rest(&mut self, mut group: Option<Pid>) {
        loop {
            match self.next() {
                Wait::Ended { .. } => {}
                Wait::NoChildren => return,
                Wait::StillRunning => {
                    // One signal to the group cannot be outrun by forking. Later, its number might be another's.
                    if let Some(group) = group.take() {
                        let _ = kill_process_group(group, Signal::KILL);
                    }
                    platform::kill_descendants();
                    std::thread::sleep(Duration::from_micros(500));
                }
            }
        }
    }
}

pub fn fork() -> anyhow::Result<Option<Pid>> {
    // SAFETY: the process has one thread, so the child may go on running ordinary code.
    match unsafe { libc::fork() } {
        -1 => Err(anyhow::Error::from(std::io::Error::last_os_error()).context("cannot fork")),
        pid => Ok(Pid::from_raw(pid)),
    }
}
