//! A folder that a command writes whole, so that nothing of an earlier run stays in it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::digest::{Digest, Key};
use super::{atomic, tree};

/// Holds the digest of what was written, which tells that from somebody's own files later.
const STAMP: &str = ".judgekit-written";

/// Hidden files at the top do not count, and stay: the folder may be a repository.
fn digest(folder: &Path) -> Result<String> {
    let mut key = Key::new("export");
    for path in tree::children(folder)? {
        key.add(tree::name_of(&path)).setting(&Digest::of_tree(&path).ok());
    }
    Ok(key.finish().to_string())
}

/// Such a folder holds copies, which are no part of the problem around it.
pub fn is_export(folder: &Path) -> bool {
    folder.join(STAMP).exists()
}

/// Fails unless the folder is new, empty, or just as [`replace`] left it.
pub fn check(flag: &str, folder: &Path) -> Result<()> {
    if !folder.exists() || tree::children(folder)?.is_empty() {
        return Ok(());
    }
    let stamp = fs::read_to_string(folder.join(STAMP)).ok();
    ensure!(
        stamp.is_some() && stamp == Some(digest(folder)?),
        "{flag} would replace all of {}, which has files that were added or changed by hand; choose a new folder",
        folder.display()
    );
    Ok(())
}

/// Empties the folder, and lets `fill` write in it.
pub fn replace<T>(flag: &str, folder: &Path, fill: impl FnOnce() -> Result<T>) -> Result<T> {
    check(flag, folder)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for path in tree::children(folder)? {
        tree::remove(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    let filled = fill();
    // After a failure too, so that the next run may start again.
    let stamped = digest(folder).and_then(|digest| atomic::write(&folder.join(STAMP), digest));
    filled.and_then(|value| stamped.map(|()| value))
}

/// With its permissions, and creating the folders above.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let copy = || fs::create_dir_all(tree::folder_of(to)).and_then(|()| fs::copy(from, to));
    copy().map(drop).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}
