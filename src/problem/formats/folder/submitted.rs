//! Keeps what students handed in, such as their own `test.in`, out of the cases.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Finding, FindingKind};
use crate::problem::names::{listing, named_programs, naming};

/// Removes from `files` the `excluded` programs and classes, and the folders that seem to be classmates'.
/// Either step is skipped if it would leave no input.
pub fn leave_out(files: &mut Vec<PathBuf>, folder: &Path, excluded: &[PathBuf], languages: &Languages) -> Vec<Finding> {
    let top = tree::real_path(folder);
    let inside = |path: &PathBuf| Some(tree::real_path(path).strip_prefix(&top).ok()?.to_owned());
    let mut submitted: BTreeSet<_> = excluded.iter().filter_map(inside).collect();
    let is_class = submitted.remove(Path::new(""));
    let in_folders =
        submitted.iter().filter(|path| path.components().count() > 1 || folder.join(path).is_dir()).count();
    let is_surely_case = |file: &PathBuf| is_input(file, languages) && first_folder(file).is_none_or(is_for_cases);
    let has_students = is_class || in_folders > 1 || (in_folders == 1 && files.iter().any(is_surely_case));
    let suspects = if has_students { folders_with_programs(files, languages) } else { BTreeSet::new() };

    let mut findings = Vec::new();
    if let Some(names) = take_out(files, &submitted, languages) {
        let message = format!("no cases, as they are submitted: {names}");
        findings.push(Finding::new(FindingKind::IgnoredFiles, folder, message).into_note());
    }
    if let Some(names) = take_out(files, &suspects, languages) {
        let message =
            format!("taken for students' own, as they lie with programs: {names}; if they are cases, move them");
        findings.push(Finding::new(FindingKind::Guess, folder, message));
    }
    findings
}

fn folders_with_programs(files: &[PathBuf], languages: &Languages) -> BTreeSet<PathBuf> {
    let programs = files.iter().filter(|file| languages.of_file(file).is_some() && !named_programs::is_tool(file));
    programs.filter_map(|file| first_folder(file)).filter(|path| !is_for_cases(path)).map(PathBuf::from).collect()
}

fn is_input(file: &Path, languages: &Languages) -> bool {
    naming::may_be_input(&file.to_string_lossy()) && !languages.is_code(file)
}

fn first_folder(file: &Path) -> Option<&Path> {
    file.parent()?.iter().next().map(Path::new)
}

/// Removes the files at and below `theirs`, and lists the inputs among them, if there are any.
fn take_out(files: &mut Vec<PathBuf>, theirs: &BTreeSet<PathBuf>, languages: &Languages) -> Option<String> {
    if theirs.is_empty() {
        return None;
    }
    let is_theirs = |file: &PathBuf| file.ancestors().any(|above| theirs.contains(above));
    let (left_out, kept): (Vec<_>, Vec<_>) =
        files.iter().filter(|file| is_input(file, languages)).partition(|file| is_theirs(file));
    if kept.is_empty() && !left_out.is_empty() {
        return None;
    }
    let names = text::listed(left_out.iter().map(|file| file.display()), 3);
    files.retain(|file| !is_theirs(file));
    (!names.is_empty()).then_some(names)
}

fn is_for_cases(folder: &Path) -> bool {
    let name = tree::name_of(folder).to_lowercase();
    listing::is_generic(folder)
        || naming::is_sample(&name)
        || naming::is_folder_apart(&name)
        || ["secret", "hidden", "public", "private"].contains(&&*name)
}
