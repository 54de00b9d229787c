//! Tells whether other work kept the machine busy during a run. Such work can multiply a program's CPU time, by
//! taking its caches and its memory bandwidth.

use std::time::{Duration, Instant};

use super::worker::{CpuTimes, cpu_times};

/// Other work must keep this many cores busy, and this share of all cores.
const FEWEST_BUSY_CORES: f64 = 0.5;
const LEAST_BUSY_SHARE: f64 = 0.1;
/// The kernel counts in ticks of up to 10 ms, so less than this is rounding.
const LEAST_BUSY_TIME: Duration = Duration::from_millis(50);

pub struct LoadMeter {
    started: Instant,
    before: CpuTimes,
}

impl LoadMeter {
    pub fn start() -> Option<Self> {
        Some(Self { started: Instant::now(), before: cpu_times()? })
    }

    /// `known` is CPU time that the judge's programs surely used meanwhile.
    pub fn saw_other_work(&self, known: Duration) -> bool {
        let Some(now) = cpu_times() else { return false };
        let ours = now.ours.saturating_sub(self.before.ours);
        // Where /proc hides the workers, their programs would pass for other work.
        if ours < known / 2 {
            return false;
        }
        let others = now.machine.saturating_sub(self.before.machine).saturating_sub(ours);
        let cores = FEWEST_BUSY_CORES.max(now.cores as f64 * LEAST_BUSY_SHARE);
        others >= self.started.elapsed().mul_f64(cores).max(LEAST_BUSY_TIME)
    }
}
