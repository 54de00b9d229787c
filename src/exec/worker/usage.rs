//! What each platform measures of the processes that run.

use std::time::Duration;

/// CPU time used so far.
pub struct CpuTimes {
    /// On all cores, with what a hypervisor took away.
    pub machine: Duration,
    /// By this process and its descendants.
    pub ours: Duration,
    pub cores: usize,
}

/// One look at every process of a run.
#[derive(Default)]
pub struct Sample {
    /// Not counting processes that the worker has reaped.
    pub cpu: Duration,
    /// Counting them as last seen, and so also those that nobody could wait for.
    pub cpu_ever_seen: Duration,
    pub memory: u64,
    pub tasks: u64,
    /// Some thread runs, or waits for a core.
    pub runnable: bool,
}
