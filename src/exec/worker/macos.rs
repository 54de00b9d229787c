//! macOS: limits without containment. Only the first process is sampled, and only its group is killed.

use std::fs::{File, Metadata};
use std::io;
use std::marker::PhantomData;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use anyhow::{Result, ensure};
use rustix::process::Pid;

use super::usage::{CpuTimes, Sample};
use crate::exec::wire::Setup;
use crate::exec::{Ending, Launch, Shortage};
use crate::model::Tier;

pub const MAXRSS_UNIT: u64 = 1;
pub const WAIT_FOR_ANY_KIND: i32 = 0;
pub const OWN_DESCRIPTORS: &str = "/dev/fd";

pub fn prepare_keeper(tier: Tier) -> Result<()> {
    ensure!(tier == Tier::Limits, "needs Linux");
    Ok(())
}

/// The tier is all that [`prepare_keeper`] and [`Containment::enter`] can refuse.
pub fn is_missing_feature(_: &anyhow::Error) -> bool {
    true
}

/// Orphans go to launchd here, so the process group is all that can be found.
pub fn kill_descendants() {}

pub fn cpu_times() -> Option<CpuTimes> {
    None
}

pub struct Containment;

impl Containment {
    pub fn enter(_: &Setup) -> Result<Self> {
        Ok(Self)
    }

    pub fn take_changes(&mut self) -> Option<File> {
        None
    }

    pub fn shrink(&mut self) {}

    pub fn allow_reopening(&mut self, _: &Setup, _: &File) -> Result<()> {
        Ok(())
    }

    pub fn supervisor<'a>(&'a self, _: &'a Setup, _: Pid) -> Option<Supervisor<'a>> {
        None
    }

    pub fn end_run(&mut self) {}

    pub fn confine_child(&mut self, _: &Launch) -> io::Result<()> {
        Ok(())
    }
}

/// No run has one here.
pub struct Supervisor<'a> {
    pub was_needed: bool,
    setup: PhantomData<&'a Setup>,
}

impl Supervisor<'_> {
    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn answer(&mut self) {}

    pub fn shortage(&self, _: &Ending, _: &str) -> Option<Shortage> {
        None
    }
}

pub struct ChildStack;

impl ChildStack {
    pub fn new() -> Self {
        Self
    }

    pub fn start_child(&mut self, child: &mut dyn FnMut()) -> Result<Pid> {
        let Some(pid) = super::reap::fork()? else {
            child();
            // SAFETY: ends the child without running the worker's exit handlers.
            unsafe { libc::_exit(127) }
        };
        // Set from both sides, so that the group exists whichever runs first.
        let _ = rustix::process::setpgid(Some(pid), Some(pid));
        Ok(pid)
    }
}

#[repr(C)]
struct Timebase {
    numerator: u32,
    denominator: u32,
}

unsafe extern "C" {
    fn mach_timebase_info(timebase: &mut Timebase) -> i32;
}

pub struct Sampler {
    pid: Pid,
}

impl Sampler {
    pub fn new(pid: Pid) -> Self {
        Self { pid }
    }

    pub fn unlinked_files(&mut self) -> Vec<Metadata> {
        Vec::new()
    }

    pub fn sample(&mut self, _peak_memory: u64) -> Sample {
        let mut timebase = Timebase { numerator: 1, denominator: 1 };
        // SAFETY: `proc_taskinfo` is plain integers, and each call gets a live buffer of the size it is told.
        let task = unsafe {
            let mut task: libc::proc_taskinfo = std::mem::zeroed();
            let size = size_of_val(&task) as i32;
            libc::proc_pidinfo(self.pid.as_raw_pid(), libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
            mach_timebase_info(&mut timebase);
            task
        };
        let ticks = task.pti_total_user + task.pti_total_system;
        let cpu = Duration::from_nanos(ticks * u64::from(timebase.numerator) / u64::from(timebase.denominator));
        Sample {
            cpu,
            cpu_ever_seen: cpu,
            memory: task.pti_resident_size,
            tasks: task.pti_threadnum as u64,
            runnable: task.pti_numrunning > 0,
        }
    }
}
