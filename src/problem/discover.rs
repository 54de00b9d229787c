//! Finds the problems below a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::files::tree;

/// The folders that declare themselves a problem, in natural order. A problem holds no further ones.
pub fn below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut walk = WalkDir::new(folder).max_depth(tree::MAX_DEPTH).into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.with_context(|| format!("cannot search {}", folder.display()))?;
        let name = entry.file_name();
        let is_ignored = entry.depth() > 0 && (tree::is_litter(name) || tree::is_build_folder(name));
        let is_problem = !is_ignored && entry.path().is_dir() && super::is_declared(entry.path());
        if is_problem {
            found.push(
                entry.path().strip_prefix(".").ok().filter(|_| entry.depth() > 0).unwrap_or(entry.path()).to_owned(),
            );
        }
        if entry.file_type().is_dir() && (is_problem || is_ignored) {
            walk.skip_current_dir();
        }
    }
    alphanumeric_sort::sort_path_slice(&mut found);
    Ok(found)
}
