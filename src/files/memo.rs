//! Results that are worked out once, however many threads ask.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// Only those who ask for the same key wait for `make`.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let slot = self.0.lock().expect("no panic holds this lock").entry(key).or_default().clone();
        slot.get_or_init(make).clone()
    }

    /// Has the results that are no longer good worked out again when they are next asked for.
    pub fn forget(&self, is_spoiled: impl Fn(&V) -> bool) {
        self.0.lock().expect("no panic holds this lock").retain(|_, slot| !slot.get().is_some_and(&is_spoiled));
    }
}
