//! How long a program may run on past its time limit.
//!
//! Overtime shows a near miss's true time, and earns it a rerun alone. It is dropped only where a near miss is least
//! likely: the program has finished nothing, and has already used all of its overtime on an input that is no larger.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::exec::Ending;
use crate::judge::data::Data;

/// A program runs on to this multiple of its time limit.
const OVERTIME: f64 = 1.3;
const MOST_OVERTIME: Duration = Duration::from_secs(3);
/// On this many cases a program must have used all of its overtime before it loses any.
const HOPELESS_AFTER: usize = 2;

/// What one program has done so far.
#[derive(Default)]
pub struct Overtime(Mutex<Record>);

#[derive(Default)]
struct Record {
    /// The size of each input on which the program overran, with its case. One that is run twice counts once.
    overruns: BTreeSet<(u64, Arc<str>)>,
    has_finished: bool,
}

impl Overtime {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().expect("no panic holds this lock")
    }

    /// The CPU time at which the program's run on this input is stopped.
    pub fn cap(&self, limit: Duration, input: &Data) -> Duration {
        let Record { overruns, has_finished } = &*self.record();
        let is_hopeless = overruns.len() >= HOPELESS_AFTER
            && !has_finished
            && overruns.first().is_some_and(|(size, _)| *size <= input.len());
        if is_hopeless { limit } else { limit.mul_f64(OVERTIME).min(limit + MOST_OVERTIME) }
    }

    /// Records the run that counts for a case, which is the rerun if there was one.
    pub fn add_run(&self, case: &Arc<str>, ending: &Ending, input: &Data) {
        match ending {
            Ending::CpuLimit => _ = self.record().overruns.insert((input.len(), case.clone())),
            Ending::IdleLimit => {}
            _ => self.add_finish(),
        }
    }

    pub fn add_finish(&self) {
        self.record().has_finished = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overtime_is_lost_only_by_finishing_nothing_and_never_on_a_smaller_input() {
        let of_size = |size| Data::Bytes(vec![0; size].into());
        let cap_after = |endings: &[Ending], size| {
            let overtime = Overtime::default();
            for (case, ending) in endings.iter().enumerate() {
                (0..2).for_each(|_| overtime.add_run(&case.to_string().into(), ending, &of_size(5)));
            }
            overtime.cap(Duration::from_secs(1), &of_size(size)).as_millis()
        };
        assert_eq!(cap_after(&[Ending::CpuLimit, Ending::IdleLimit], 5), 1300);
        assert_eq!([4, 5, 6].map(|size| cap_after(&[Ending::CpuLimit, Ending::CpuLimit], size)), [1300, 1000, 1000]);
        assert_eq!(cap_after(&[Ending::Exited(0), Ending::CpuLimit, Ending::CpuLimit], 5), 1300);
        assert_eq!(cap_after(&[Ending::CpuLimit, Ending::CpuLimit, Ending::Exited(1)], 5), 1300);
    }
}
