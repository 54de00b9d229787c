//! Processes that wait to be used again.

use std::sync::{Mutex, MutexGuard};

pub struct Idle<T> {
    /// The one that was used last comes last.
    items: Mutex<Vec<T>>,
    most: usize,
}

impl<T> Idle<T> {
    pub fn new(most: usize) -> Self {
        Self { items: Mutex::default(), most }
    }

    pub fn items(&self) -> MutexGuard<'_, Vec<T>> {
        self.items.lock().expect("no panic holds this lock")
    }

    /// Takes out the one that was used last, of those that fit.
    pub fn take(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        let mut items = self.items();
        let index = items.iter().rposition(fits)?;
        Some(items.remove(index))
    }

    /// Keeps the item, and drops the oldest one if that makes too many.
    pub fn put_back(&self, item: T) {
        let mut items = self.items();
        items.push(item);
        let oldest = (items.len() > self.most).then(|| items.remove(0));
        // Dropping a process waits for its end, which must not hold up other threads.
        drop(items);
        drop(oldest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_that_fits_is_taken_and_the_oldest_gives_way() {
        let idle = Idle::new(3);
        (1..=4).for_each(|number| idle.put_back(number));
        assert_eq!([0, 0, 0, 1, 1].map(|rest| idle.take(|n| n % 2 == rest)), [Some(4), Some(2), None, Some(3), None]);
    }
}
