//! The files that cases are sought among: all below a folder, but for those of the programs to judge.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::naming;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Finding, FindingKind};

/// Relative to `folder`, and sorted. `submissions` is the problem's own folder of them.
pub fn files(folder: &Path, submissions: &Path) -> Result<Vec<PathBuf>> {
    let enter = |inner: &Path| {
        inner != submissions && !inner.ends_with("submissions") && !inner.file_name().is_some_and(tree::is_build_folder)
    };
    if folder.exists() { tree::files_below(folder, enter) } else { Ok(Vec::new()) }
}

/// Takes out what lies with the `excluded` programs and classes, unless that would leave no input.
pub fn leave_out(
    files: &mut Vec<PathBuf>,
    folder: &Path,
    excluded: &[PathBuf],
    languages: &Languages,
) -> Option<Finding> {
    let top = tree::real_path(folder);
    let mut theirs = BTreeSet::new();
    for path in excluded {
        let Ok(inner) = tree::real_path(path).strip_prefix(&top).map(PathBuf::from) else { continue };
        if inner == Path::new("") {
            // The class and the problem share a folder, so a student's is one with a program in it.
            let programs = files.iter().filter(|file| languages.of_file(file).is_some());
            theirs.extend(programs.filter_map(|file| file.parent()?.iter().next()).map(PathBuf::from));
        } else if path.is_file() && excluded.len() > 1 && inner.components().count() > 1 {
            theirs.extend(inner.parent().map(PathBuf::from));
        } else {
            theirs.insert(inner);
        }
    }
    if theirs.is_empty() {
        return None;
    }
    let is_theirs = |file: &PathBuf| file.ancestors().any(|above| theirs.contains(above));
    let is_input = |file: &&PathBuf| naming::may_be_input(&file.to_string_lossy()) && !languages.is_code(file);
    let (left_out, kept): (Vec<_>, Vec<_>) = files.iter().filter(is_input).partition(|file| is_theirs(file));
    if kept.is_empty() && !left_out.is_empty() {
        return None;
    }
    let names = text::listed(left_out.iter().map(|file| file.display()), 3);
    let finding = Finding::new(FindingKind::IgnoredFiles, folder, format!("no cases, as they are submitted: {names}"));
    files.retain(|file| !is_theirs(file));
    (!names.is_empty()).then(|| finding.into_note())
}

/// Whether the folder's name says that it holds cases, but not whose.
pub fn is_generic(folder: &Path) -> bool {
    let name = tree::name_of(folder).to_lowercase().replace(['_', '-'], "");
    naming::GENERIC_FOLDERS.contains(&&*name) || ["testdata", "testcase", "tc"].contains(&&*name)
}

/// The folder above one with such a name, where the problem's other files may lie.
pub fn owner_of(folder: &Path) -> Option<PathBuf> {
    let above = if folder.file_name().is_some() { tree::folder_of(folder).to_owned() } else { folder.join("..") };
    (is_generic(folder) || is_generic(&tree::real_path(folder))).then_some(above)
}
