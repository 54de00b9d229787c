//! How long a program may run on past its time limit.
//!
//! Overtime shows a near miss's true time, and earns it a rerun alone. A program that finishes nothing gains nothing
//! by it. One that has finished any case keeps it, since its next case may be the near miss.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

use crate::exec::Ending;

/// A program runs on to this multiple of its time limit.
const OVERTIME: f64 = 1.3;
const MOST_OVERTIME: Duration = Duration::from_secs(3);
/// A program that used all of its overtime on this many cases, and finished none, is stopped at the limit.
const HOPELESS_AFTER: u32 = 2;

/// The record of one program.
#[derive(Default)]
pub struct Overtime {
    overruns: AtomicU32,
    has_finished: AtomicBool,
}

impl Overtime {
    /// The CPU time at which its next run is stopped.
    pub fn cap(&self, limit: Duration) -> Duration {
        let is_hopeless =
            self.overruns.load(Ordering::Relaxed) >= HOPELESS_AFTER && !self.has_finished.load(Ordering::Relaxed);
        if is_hopeless { limit } else { limit.mul_f64(OVERTIME).min(limit + MOST_OVERTIME) }
    }

    /// Takes the run that counts for a case, which is the rerun if there was one.
    pub fn record(&self, ending: &Ending) {
        match ending {
            Ending::CpuLimit => _ = self.overruns.fetch_add(1, Ordering::Relaxed),
            _ => self.record_finish(),
        }
    }

    pub fn record_finish(&self) {
        self.has_finished.store(true, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_that_finishes_nothing_loses_its_overtime() {
        let cap_after = |endings: &[Ending]| {
            let overtime = Overtime::default();
            endings.iter().for_each(|ending| overtime.record(ending));
            overtime.cap(Duration::from_secs(1)).as_millis()
        };
        assert_eq!(cap_after(&[Ending::CpuLimit]), 1300);
        assert_eq!(cap_after(&[Ending::CpuLimit, Ending::CpuLimit]), 1000);
        assert_eq!(cap_after(&[Ending::Exited(0), Ending::CpuLimit, Ending::CpuLimit]), 1300);
        assert_eq!(cap_after(&[Ending::CpuLimit, Ending::CpuLimit, Ending::Exited(1)]), 1300);
    }
}
