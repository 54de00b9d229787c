//! Chooses cases by glob, for `--case`, groups and hidden cases alike.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use glob::Pattern;

use crate::files::tree;
use crate::model::{Case, Demand, Draft};

/// The cases whose name, folder or test file matches; there must be one. `setting` says where the glob was given.
pub fn matching(cases: &[Case], glob: &str, setting: &str) -> Result<Vec<usize>> {
    let text = glob.trim_end_matches('/');
    let pattern = Pattern::new(text);
    let matches = |name: &str| name == text || pattern.as_ref().is_ok_and(|pattern| pattern.matches(name));
    let is_chosen = |name: &str| matches(name) || name.match_indices('/').any(|(end, _)| matches(&name[..end]));
    let is_in_file = |case: &Case| {
        let file = case.test.iter().flat_map(|test| &test.file);
        let names = file.flat_map(|file| [file.clone(), file.with_extension("")]);
        names.flat_map(|name| [name.to_string_lossy().into_owned(), tree::name_of(&name)]).any(|name| is_chosen(&name))
    };
    let mut chosen: Vec<_> =
        (0..cases.len()).filter(|&index| is_chosen(&cases[index].name) || is_in_file(&cases[index])).collect();
    // A glob may start with the folder that holds the cases, as a package's `data` does.
    let with_folder = |case: &Case| {
        let folder = case.input.ancestors().nth(case.name.split('/').count()).and_then(Path::file_name);
        folder.map(|folder| format!("{}/{}", folder.display(), case.name))
    };
    if chosen.is_empty() && text.contains('/') {
        chosen
            .extend((0..cases.len()).filter(|&index| with_folder(&cases[index]).is_some_and(|name| is_chosen(&name))));
    }
    if chosen.is_empty() {
        pattern.map_err(|error| anyhow!("{setting} {glob:?} is not a glob: {}", error.msg))?;
        let examples: Vec<_> = cases.iter().take(3).map(|case| &*case.name).collect();
        bail!("no case matches {setting} {glob:?}; cases have names such as {}", examples.join(", "));
    }
    Ok(chosen)
}

/// Like [`matching`], but falls back on the cases whose input file the glob names, or whose name ends in a match.
pub fn matching_loosely(cases: &[Case], glob: &str) -> Result<Vec<usize>> {
    matching(cases, glob, "--case").or_else(|error| {
        let file = tree::inode(glob.as_ref());
        let is_chosen = |&index: &usize| file.is_some() && tree::inode(&cases[index].input) == file;
        let by_file: Vec<_> = (0..cases.len()).filter(is_chosen).collect();
        if by_file.is_empty() { matching(cases, &format!("*/{glob}"), "").map_err(|_| error) } else { Ok(by_file) }
    })
}

/// Returns the cases that the globs of `--case` ask for, in case order and each once.
pub fn asked_for(cases: &[Case], globs: &[String]) -> Result<Vec<usize>> {
    joined(globs.iter().map(|glob| matching_loosely(cases, glob)))
}

/// Returns the cases that match any of the globs, in case order and each once.
pub fn matching_any(cases: &[Case], globs: &[String], setting: &str) -> Result<Vec<usize>> {
    joined(globs.iter().map(|glob| matching(cases, glob, setting)))
}

fn joined(lists: impl Iterator<Item = Result<Vec<usize>>>) -> Result<Vec<usize>> {
    let mut indices = lists.collect::<Result<Vec<_>>>()?.concat();
    indices.sort_unstable();
    indices.dedup();
    Ok(indices)
}

/// The draft with only the cases at these ascending indices.
pub fn keep(whole: &Draft, kept: &[usize]) -> Draft {
    let cases = kept.iter().map(|&index| whole.cases[index].clone()).collect();
    // Scores mean nothing on a part of the cases.
    let mut draft = Draft { cases, scoring: None, ..whole.clone() };
    let labels = draft.labelled.iter_mut().filter_map(|submission| submission.label.as_mut());
    for rule in labels.flat_map(|label| &mut label.rules) {
        rule.demands.retain(|demand| matches!(demand, Demand::EveryCase | Demand::NoneAccepted | Demand::Message(_)));
        if let Some(cases) = &mut rule.cases {
            *cases = cases.iter().filter_map(|old| kept.binary_search(old).ok()).collect();
        }
    }
    draft
}
