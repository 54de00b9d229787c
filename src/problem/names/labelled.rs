//! A problem's own submissions, in folders named after what they should get.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::tree;
use crate::model::{Finding, FindingKind, Label, Source, Submission};

const USUAL_LABELS: [&str; 11] = [
    "accepted",
    "wrong_answer",
    "time_limit_exceeded",
    "run_time_error",
    "memory_limit_exceeded",
    "output_limit_exceeded",
    "partially_accepted",
    "presentation_error",
    "compile_error",
    "brute_force",
    "rejected",
];

/// Whether a file in a label folder is about the programs, rather than one of them.
pub fn is_note(path: &Path) -> bool {
    let is_document = ["md", "txt", "rst", "pdf", "yaml", "yml", "toml", "json"];
    is_document.iter().any(|extension| tree::has_extension(path, extension))
        || ["readme", "license", "notes", "todo"].iter().any(|name| tree::name_of(path).eq_ignore_ascii_case(name))
}

/// Finds the labelled submissions. The folder may be missing, as a problem is often copied without it.
pub fn find(folder: &Path) -> Result<Vec<Submission>> {
    let mut submissions = Vec::new();
    if !folder.is_dir() {
        return Ok(submissions);
    }
    for group in &tree::subfolders(folder)? {
        let Some(label) = Label::of_folder(&tree::name_of(group)) else { continue };
        let programs = tree::children(group)?.into_iter().filter(|path| !is_note(path));
        submissions.extend(programs.map(|path| Submission::labelled(label.clone(), Source::at(path))));
    }
    Ok(submissions)
}

/// Reports folders of programs whose names are not labels. If no folder is labelled, only typos are reported.
pub fn unlabelled(folder: &Path) -> Result<Vec<Finding>> {
    let mut groups = if folder.is_dir() { tree::subfolders(folder)? } else { Vec::new() };
    groups.retain(|group| tree::children(group).is_ok_and(|inside| inside.iter().any(|path| !is_note(path))));
    let (labelled, others): (Vec<_>, Vec<_>) =
        groups.iter().partition(|group| Label::of_folder(&tree::name_of(group)).is_some());
    let finding = |group: &PathBuf| {
        let name = tree::name_of(group).to_lowercase().replace(['-', ' '], "_");
        let advice = match USUAL_LABELS.iter().find(|label| strsim::osa_distance(label, &name) <= 2) {
            Some(label) => format!("is it meant to be {label}?"),
            None if labelled.is_empty() => return None,
            None => format!("the usual ones are {}", USUAL_LABELS[..4].join(", ")),
        };
        Some(Finding::new(FindingKind::IgnoredFiles, group, format!("not judged, as its name is no label; {advice}")))
    };
    Ok(others.into_iter().filter_map(finding).collect())
}
