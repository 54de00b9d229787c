//! Digests of many files at once, such as a library. The cache remembers one until any of its files changes.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;

use super::cache::Cache;
use super::digest::{Digest, Key};
use super::{atomic, tree};

/// More than this is known by its stamps alone.
const MOST_BYTES_READ: u64 = 4 << 30;
/// Some file systems give two changes within this many seconds one time.
const CLOCK_STEP: i64 = 2;

/// Of the `wanted` files at or below `roots`: their contents, and their names within the roots.
pub fn digest(roots: &[PathBuf], cache: &Cache, wanted: impl Fn(&Path) -> bool) -> Digest {
    let (mut files, mut stamps, mut bytes, mut newest) = (Vec::new(), Key::new("stamps"), 0u64, 0);
    for root in roots {
        // Following links makes the walk resolve its root, which is slow for hundreds of single files.
        let walk = WalkDir::new(root).follow_links(root.is_dir()).sort_by_file_name().into_iter();
        let walk = walk.filter_entry(|e| (e.depth() == 0 || !changes_by_itself(e.file_name())) && wanted(e.path()));
        for entry in walk.flatten() {
            // An empty file may be a report that is yet to be written, or one of the kernel's, which need not end.
            if let Some(file) = entry.path().metadata().ok().filter(|file| file.is_file() && file.len() > 0) {
                (bytes, newest) = (bytes.saturating_add(file.len()), newest.max(file.ctime()));
                stamps.path(entry.path()).setting(&(file.len(), file.ctime(), file.ctime_nsec()));
                files.push((root, entry.into_path()));
            }
        }
    }
    if files.is_empty() || bytes > MOST_BYTES_READ {
        return stamps.finish();
    }
    let place = cache.place("digests", stamps.finish()).unwrap_or_default();
    Digest::of(fs::read(&place).unwrap_or_else(|_| {
        let mut key = Key::new("files");
        for (root, path) in &files {
            key.path(path.strip_prefix(root).unwrap_or(path)).setting(&Digest::of_file(path).ok());
        }
        if UNIX_EPOCH.elapsed().is_ok_and(|now| now.as_secs() as i64 > newest + CLOCK_STEP) {
            let _ = atomic::write(&place, key.finish());
        }
        key.finish().as_ref().to_vec()
    }))
}

/// Whether this is the name of something that tools keep rewriting, and that no program's result depends on.
fn changes_by_itself(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    tree::VERSION_CONTROL.contains(&&*name) || name == "__pycache__" || name.starts_with(".judgekit")
}
