//! Finds the problems below a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::files::tree;
use crate::language::Languages;
use crate::problem::formats;
use crate::problem::formats::folder::unread;
use crate::problem::names::{named_programs, naming};

pub struct Discovered {
    /// Folders with settings or labelled programs, in natural order. The search does not go on inside a problem.
    pub problems: Vec<PathBuf>,
    /// Folders with inputs, and files with another judge's settings, that belong to no problem.
    pub passed_over: BTreeSet<PathBuf>,
}

pub fn discover(folder: &Path, languages: &Languages) -> Result<Discovered> {
    let (mut problems, mut passed_over) = (Vec::new(), BTreeSet::new());
    let mut walk = WalkDir::new(folder).max_depth(tree::MAX_DEPTH).into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.with_context(|| format!("cannot search {}", folder.display()))?;
        let (name, is_top) = (entry.file_name(), entry.depth() == 0);
        let path = tree::without_dot(entry.path());
        let is_ignored = !is_top && (tree::is_litter(name) || tree::is_build_folder(name));
        let is_problem = !is_ignored
            && path.is_dir()
            && (formats::is_configured(path) || named_programs::is_problem(path, languages));
        if is_problem {
            problems.push(path.to_owned());
        } else if !is_ignored && entry.file_type().is_file() {
            let below = entry.path().strip_prefix(folder).unwrap_or(path);
            if unread::is_settings(path) {
                passed_over.insert(path.to_owned());
            } else if naming::is_surely_input(&below.to_string_lossy()) && !languages.is_code(path) {
                passed_over.insert(tree::folder_of(path).to_owned());
            }
        }
        if entry.file_type().is_dir() && (is_problem || is_ignored) {
            walk.skip_current_dir();
        }
    }
    alphanumeric_sort::sort_path_slice(&mut problems);
    Ok(Discovered { problems, passed_over })
}
