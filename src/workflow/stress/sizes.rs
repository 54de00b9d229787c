//! The size that the generator is asked for grows, until the reference can no longer keep up.

use std::sync::Mutex;

use crate::judge::Defect;
use crate::model::Verdict;

/// How many inputs a generator makes at each size before the next.
const INPUTS_PER_SIZE: u64 = 8;

pub struct Sizes {
    most: u64,
    /// The smallest size at which the reference passed a limit.
    overrun: Mutex<Option<(u64, Defect)>>,
}

/// A brute force is meant to do this on a large input.
pub fn is_overrun(defect: &Defect) -> bool {
    matches!(defect.verdict, Some(Verdict::Tle | Verdict::Mle))
}

impl Sizes {
    pub fn up_to(most: u64) -> Self {
        Self { most, overrun: Mutex::default() }
    }

    /// After an overrun, the smaller sizes take turns, since those just below it are slow too.
    pub fn at(&self, index: u64) -> u64 {
        match &*self.overrun.lock().expect("no panic holds this lock") {
            Some((size, _)) => 1 + index % (size - 1).max(1),
            None => (1 + index / INPUTS_PER_SIZE).min(self.most),
        }
    }

    pub fn stay_below(&self, size: u64, defect: Defect) {
        let mut overrun = self.overrun.lock().expect("no panic holds this lock");
        if overrun.as_ref().is_none_or(|(smallest, _)| size < *smallest) {
            *overrun = Some((size, defect));
        }
    }

    pub fn smallest_overrun(self) -> Option<(u64, Defect)> {
        self.overrun.into_inner().expect("no panic holds this lock")
    }
}
