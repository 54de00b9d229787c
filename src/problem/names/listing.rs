//! The files that cases are sought among, and the folder that they belong to.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::naming;
use crate::files::{export, tree};

/// OSTEP's tester and its command lines write into this folder.
pub const OSTEP_RESULTS: &str = "tests-out";

/// Lists the files below `folder`, sorted and relative to it. The problem's `submissions` folder is skipped.
pub fn files(folder: &Path, submissions: &Path) -> Result<Vec<PathBuf>> {
    let enter = |inner: &Path| {
        !export::is_export(inner)
            && inner != submissions
            && !["submissions", OSTEP_RESULTS].iter().any(|name| inner.ends_with(name))
            && !inner.file_name().is_some_and(tree::is_build_folder)
    };
    if folder.exists() { tree::files_below(folder, enter) } else { Ok(Vec::new()) }
}

/// Whether the folder's name says that it holds cases, but not whose.
pub fn is_generic(folder: &Path) -> bool {
    let name = tree::name_of(folder).to_lowercase().replace(['_', '-'], "");
    naming::GENERIC_FOLDERS.contains(&&*name) || ["testdata", "testcase", "tc"].contains(&&*name)
}

/// The folder above, in the user's own spelling.
pub fn above(folder: &Path) -> PathBuf {
    if folder.file_name().is_some() { tree::folder_of(folder).to_owned() } else { folder.join("..") }
}

/// Returns the parent of a folder such as `tests` or `in`, where the problem's other files may lie.
pub fn owner_of(folder: &Path) -> Option<PathBuf> {
    let is_part = |folder: &Path| is_generic(folder) || naming::is_folder_apart(&tree::name_of(folder));
    (is_part(folder) || is_part(&tree::real_path(folder))).then(|| above(folder))
}
