//! Loads a bare folder of cases, or one with `problem.toml`.

pub mod cases;
mod command_lines;
mod companions;
pub mod foreign;
mod recipes;
pub mod several;
mod submitted;
mod testing_tool;
pub mod unread;
mod unused_programs;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use log::info;

use crate::files::tree;
use crate::language::Languages;
use crate::model::{Case, Draft, Finding, Recipe};
use crate::problem::formats::loading::Loading;
use crate::problem::names::{labelled, listing, named_programs, naming};
use crate::problem::resolve::{data_files, hidden, subtasks};
use crate::problem::settings::layers::field;
use crate::problem::settings::request::Surroundings;

pub fn load(Loading { root, layers, languages, request, .. }: Loading) -> Result<Draft> {
    let recipes = recipes::all(layers)?;
    let stated = layers.last(field!(cases), |name, _| {
        let folder = root.join(name);
        let is_yet_to_be_made = !recipes.is_empty() && !folder.exists();
        ensure!(folder.is_dir() || is_yet_to_be_made, "{} is not a folder", folder.display());
        Ok(folder)
    })?;
    let (folder, why) = match stated {
        Some(folder) => (folder, "the key `cases` names it"),
        None if layers.path.exists() && root.join("cases").is_dir() => {
            (root.join("cases"), "it lies beside problem.toml")
        }
        None => (root.to_owned(), "no setting names another folder"),
    };
    info!("looking for cases in {}, as {why}", folder.display());
    let submissions = root.join(layers.file.submissions.as_deref().unwrap_or("submissions".as_ref()));
    // Beside unit tests, whatever looks like a case is their data, unless it lies in a folder of cases.
    let has_tests = layers.plain(field!(tests)).is_some();
    let mut files = match request.files.clone() {
        _ if has_tests && folder == root && layers.file.cases.is_none() => Vec::new(),
        files => files.map_or_else(|| listing::files(&folder, &submissions), Ok)?,
    };
    let left_out = submitted::leave_out(&mut files, &folder, &request.excluded, languages);
    let for_programs = data_files::named(layers, root)?;
    let written = layers.stated_cases().iter().flat_map(|case| &case.writes).flat_map(|files| files.get_ref().values());
    let written: Vec<_> = written.map(|path| tree::real_path(&root.join(path))).collect();
    files.retain(|file| written.is_empty() || !written.contains(&tree::real_path(&folder.join(file))));
    files.retain(|file| {
        !has_tests || !for_programs.iter().any(|given| tree::real_path(&folder.join(file)).starts_with(given))
    });
    let has_tables = !layers.stated_cases().is_empty();
    let (cases, mut findings) = find_cases(&folder, &mut files, &for_programs, &recipes, has_tables, languages)?;
    findings.extend(left_out);
    let mut draft =
        Draft { name: cases::problem_name(root), root: root.to_owned(), cases, findings, ..Draft::default() };
    let mut files: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
    subtasks::read_names(&mut draft.cases, false);
    command_lines::apply(&mut draft, &files, layers)?;
    hidden::hide_by_name(&mut draft, &folder, layers.path.exists());
    // A case's data files are never taken for settings or programs, whatever they are called.
    let case_data: HashSet<_> = draft.cases.iter().flat_map(|case| &case.files).map(|(_, path)| path).collect();
    files.retain(|file| !case_data.contains(file));
    if !has_tests || !draft.cases.is_empty() {
        let beside = request.surroundings.clone().unwrap_or_else(|| surroundings(root, languages));
        unused_programs::examine(&mut draft, &files, &beside.programs, layers, languages, request);
        let unread = unread::findings(&draft, &files, &beside.settings, layers, languages, request);
        draft.findings.extend(unread);
    }
    // In a folder that several problems share, labelled programs may belong to another problem.
    if request.files.is_some() {
        return Ok(draft);
    }
    if request.needs_labels {
        draft.findings.extend(labelled::unlabelled(&submissions)?);
    }
    draft.labelled = labelled::find(&submissions)?;
    if draft.labelled.is_empty() {
        draft.labelled = named_programs::submissions(root, languages);
    }
    Ok(draft)
}

pub fn surroundings(root: &Path, languages: &Languages) -> Surroundings {
    Surroundings { programs: unused_programs::candidates_in(root, languages), settings: unread::settings_in(root) }
}

/// Finds the cases, and removes from `files` what the settings give to programs. Those given files count as cases
/// only if a plain pair such as `1.in` and `1.out` is among them, or if there are no other cases, not even in
/// `[[case]]` tables.
fn find_cases(
    folder: &Path,
    files: &mut Vec<PathBuf>,
    for_programs: &[PathBuf],
    recipes: &BTreeMap<String, Recipe>,
    has_tables: bool,
    languages: &Languages,
) -> Result<(Vec<Case>, Vec<Finding>)> {
    let (mut cases, mut findings) = cases::find(folder, files.clone(), recipes, languages)?;
    let is_given = |path: &Path| for_programs.iter().any(|given| tree::real_path(path).starts_with(given));
    files.retain(|file| !is_given(&folder.join(file)));
    if has_tables {
        // Beside tables, only a pair is surely a case. A lone `input.txt` or `words.in` may be their data.
        let is_sure = |case: &Case| case.recipe.is_some() || case.has_answer || !case.has_input;
        let is_named_as_case =
            |case: &Case| !is_given(&case.input) && naming::is_surely_input(&case.input.to_string_lossy());
        cases.retain(|case| is_sure(case) || is_named_as_case(case));
    }
    let has_others = has_tables || cases.iter().any(|case| !is_given(&case.input));
    let is_plain = |case: &Case| {
        let input = case.input.strip_prefix(folder).unwrap_or(&case.input);
        case.has_answer && (!has_others || naming::is_surely_input(&input.to_string_lossy()))
    };
    let holds_cases = !has_others || cases.iter().any(|case| is_given(&case.input) && is_plain(case));
    cases.retain(|case| !is_given(&case.input) || is_plain(case) || (holds_cases && !case.arguments.is_empty()));
    findings.retain(|finding| !is_given(finding.path.as_ref()));
    Ok((cases, findings))
}
