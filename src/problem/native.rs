//! Loads a bare folder of cases, or one with `problem.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use log::info;
use toml::Spanned;

use super::layers::{Layers, field};
use super::request::Request;
use super::{cases, groups, labelled, listing, named_programs, programs, submitted, unread};
use crate::language::Languages;
use crate::model::{Draft, Recipe};

pub fn load(root: &Path, layers: &Layers, languages: &Languages, request: &Request) -> Result<Draft> {
    let recipes = recipes(layers)?;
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
    let mut files = listing::files(&folder, &submissions)?;
    let left_out = submitted::leave_out(&mut files, &folder, &request.excluded, languages);
    let (cases, mut findings) = cases::find(&folder, &files, &recipes, languages)?;
    findings.extend(left_out);
    let mut draft =
        Draft { name: cases::problem_name(root), root: root.to_owned(), cases, findings, ..Draft::default() };
    groups::apply(&mut draft, layers)?;
    let files: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
    if layers.plain(field!(checker)).or(layers.plain(field!(interactor))).is_none() {
        named_programs::adopt_checker(&mut draft, &files, languages);
    }
    let unread = unread::findings(&draft, &files, layers.path.exists(), languages);
    draft.findings.extend(unread);
    if request.needs_labels {
        draft.findings.extend(labelled::unlabelled(&submissions)?);
    }
    draft.labelled = labelled::find(&submissions)?;
    if draft.labelled.is_empty() {
        draft.labelled = named_programs::submissions(root, languages);
    }
    Ok(draft)
}

fn recipes(layers: &Layers) -> Result<BTreeMap<String, Recipe>> {
    let generator = programs::generator(layers)?;
    let recipe = |(name, line): (&String, &Spanned<String>)| {
        let error = |message: &str| layers.error(line.span().start, format!("the recipe {name:?} {message}"));
        if name.contains('\0') || name.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(error("must be named by a path inside the case folder, such as \"large/1\""));
        }
        let generator = generator.clone().ok_or_else(|| error("needs a generator; set generator = \"gen.py\""))?;
        let arguments = shlex::split(line.get_ref()).ok_or_else(|| error("has an unclosed quote"))?;
        Ok((name.clone(), Recipe { generator, arguments }))
    };
    layers.file.recipes.iter().flatten().map(recipe).collect()
}
