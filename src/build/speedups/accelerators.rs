//! Files that make a compiler faster and change nothing that it writes: precompiled headers and class archives.
//!
//! Making one costs as much as several builds, so it waits until builds have asked for it often enough. Other builds
//! go on without it meanwhile.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use crate::files::cache::{Cache, Cached};
use crate::files::digest::Digest;
use crate::files::memo::Memo;

#[derive(Default)]
struct Slot {
    is_claimed: AtomicBool,
    folder: OnceLock<Cached>,
}

#[derive(Default)]
pub struct Accelerators(Memo<Digest, Arc<Slot>>);

impl Accelerators {
    /// The folder that `make` fills, if it is ready. The `nth` build to ask for it makes it.
    pub fn find(&self, key: Digest, nth: u64, cache: &Cache, make: impl FnOnce(&Path) -> Result<()>) -> Option<Cached> {
        // The file has a byte for each build that went without, in this run or an earlier one.
        let mut tally = File::options().append(true).create(true).open(cache.place("tallies", key).ok()?).ok()?;
        if tally.metadata().ok()?.len() + 1 < nth {
            let _ = tally.write_all(b"|");
            return None;
        }
        let slot = self.0.get(key, Default::default);
        if slot.is_claimed.swap(true, Ordering::Relaxed) {
            return slot.folder.get().cloned();
        }
        let made = cache.find_or_make("accelerators", key, make).ok()?;
        Some(slot.folder.get_or_init(|| made).clone())
    }

    pub fn forget_lost(&self) {
        self.0.forget(|slot| slot.folder.get().is_some_and(|folder| !folder.is_intact()));
    }
}
