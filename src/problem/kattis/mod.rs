//! Loads a Kattis (ICPC) problem package: legacy, 2023-07-draft or 2025-09.

mod data;
mod expectations;
mod metadata;
mod pattern;
mod programs;
mod scoring;
mod submissions;
mod validators;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use self::metadata::Metadata;
use self::validators::Validators;
use crate::files::tree;
use crate::model::{BuildRules, MissingAnswers, Problem, TimeInference};

const METADATA_FILE: &str = "problem.yaml";
const DOMJUDGE_FILE: &str = "domjudge-problem.ini";

/// Other judges have a `problem.yaml` too, so that alone does not tell.
pub fn is_package(folder: &Path) -> bool {
    [METADATA_FILE, DOMJUDGE_FILE].iter().any(|name| folder.join(name).symlink_metadata().is_ok())
        && ["data", "submissions", "problem_statement", "statement"].iter().any(|name| folder.join(name).is_dir())
}

pub fn load(root: &Path) -> Result<Problem> {
    let metadata = Metadata::read(root)?;
    let static_validator = root.join("static_validator");
    ensure!(
        entries(&static_validator)?.is_empty(),
        "{}: static validators are not supported",
        static_validator.display()
    );
    let mut problem = Problem {
        name: tree::name_of(&root.canonicalize().unwrap_or_else(|_| root.to_owned())),
        root: root.to_owned(),
        limits: metadata.limits,
        tool_limits: Some(metadata.tool_limits),
        further_passes: metadata.further_passes,
        rules: Arc::new(BuildRules { overlays: programs::includes(root)?, ..metadata.rules.clone() }),
        missing_answers: if metadata.is_interactive { MissingAnswers::AreEmpty } else { MissingAnswers::AreFaults },
        raw_input: true,
        ..Problem::default()
    };
    let validators = Validators::find(root, &metadata, &mut problem.findings)?;
    let data = data::read(&mut problem, &metadata, &validators)?;
    let best_score = scoring::apply(&mut problem, &metadata, &data)?;
    submissions::add(&mut problem, &metadata, best_score)?;
    problem.time_inference = (!metadata.states_time_limit).then(|| TimeInference {
        factor: metadata.time_factor,
        resolution: metadata.time_resolution,
        margin: metadata.time_margin,
        cases: problem.cases.clone(),
        submissions: problem.labelled.clone(),
    });
    Ok(problem)
}

/// What a folder holds for the format's purposes, in text order. A missing folder holds nothing.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = if folder.is_dir() { tree::children(folder)? } else { Vec::new() };
    paths.retain(|path| !tree::name_of(path).starts_with('-'));
    paths.sort();
    Ok(paths)
}
