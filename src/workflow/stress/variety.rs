//! How many of the inputs that passed were different.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use crate::files::digest::Digest;
use crate::judge::Data;
use crate::model::Stress;

/// Fewer inputs than this may be equal by chance, since the first sizes allow few others.
const ENOUGH_TO_TELL: u64 = 32;
const MOST_REPEATS_OF_EACH: u64 = 4;
const ADVICE: &str = "it should take its seed and size from the arguments (see --generator-args)";

/// The lowest index of each input.
#[derive(Default)]
pub struct Variety(Mutex<HashMap<Digest, u64>>);

impl Variety {
    pub fn add(&self, input: &Data, index: u64) {
        if let Ok(digest) = input.digest() {
            let mut seen = self.0.lock().expect("no panic holds this lock");
            seen.entry(digest).and_modify(|lowest| *lowest = index.min(*lowest)).or_insert(index);
        }
    }

    pub fn distinct_before(self, end: u64) -> u64 {
        self.0.into_inner().expect("no panic holds this lock").into_values().filter(|&index| index < end).count() as u64
    }
}

/// A warning if the generator repeats itself, and an error if it does nothing else.
pub fn objection(&Stress { passed, distinct, .. }: &Stress) -> Result<Option<String>> {
    let distinct = distinct.unwrap_or(passed);
    ensure!(distinct > 1 || passed < ENOUGH_TO_TELL, "the generator printed the same input {passed} times; {ADVICE}");
    let repeats = passed > 1 && (distinct == 1 || distinct * MOST_REPEATS_OF_EACH <= passed);
    Ok(repeats.then(|| format!("it repeats itself, with {distinct} distinct among {passed} inputs; {ADVICE}")))
}
