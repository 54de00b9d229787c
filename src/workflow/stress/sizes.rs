//! The size that the generator is asked for grows, until the reference can no longer keep up.

use std::sync::Mutex;

use crate::judge::Defect;
use crate::model::Verdict;

/// How many inputs a generator makes at each size before the next.
const INPUTS_PER_SIZE: u64 = 8;
/// How many inputs a generator makes at each further size once the time is up.
const CLOSING_INPUTS_PER_SIZE: u64 = 4;
/// The closing inputs are numbered from here, so that their seeds do not depend on how far the search came.
pub const FIRST_CLOSING_INDEX: u64 = 1 << 29;

pub struct Sizes {
    most: u64,
    /// The smallest size at which the reference exceeded a limit.
    overrun: Mutex<Option<(u64, Defect)>>,
}

/// Whether the reference ran out of time or memory, as a brute force is expected to on a large input.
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

    /// The index and the size of each input that is still due after `tried` inputs. The sizes double up to the largest.
    pub fn closing(&self, tried: u64) -> Vec<(u64, u64)> {
        let reached = (tried / INPUTS_PER_SIZE).min(self.most);
        let halves = std::iter::successors(Some(self.most), |size| Some(size / 2)).take_while(|&size| size > reached);
        let sizes = halves.flat_map(|size| (0..CLOSING_INPUTS_PER_SIZE).map(move |_| size));
        let mut inputs: Vec<_> = (FIRST_CLOSING_INDEX..).zip(sizes).collect();
        inputs.reverse();
        inputs
    }

    /// Whether the reference has kept up with this size so far.
    pub fn allows(&self, size: u64) -> bool {
        self.overrun.lock().expect("no panic holds this lock").as_ref().is_none_or(|(smallest, _)| size < *smallest)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closing_inputs_reach_the_largest_size_with_the_same_seeds_on_any_machine() {
        let sizes = |tried| {
            let mut sizes: Vec<_> = Sizes::up_to(100).closing(tried).into_iter().map(|(_, size)| size).collect();
            sizes.dedup();
            sizes
        };
        assert_eq!(
            [sizes(1), sizes(200), sizes(799), sizes(800)],
            [&[1, 3, 6, 12, 25, 50, 100][..], &[50, 100], &[100], &[]]
        );
        assert_eq!(Sizes::up_to(100).closing(1).last(), Sizes::up_to(100).closing(799).last());
    }
}
