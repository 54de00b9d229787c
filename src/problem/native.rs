//! Loads a bare folder of cases, or one with `problem.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use toml::Spanned;

use super::config::{AllowanceConfig, Amount, CONFIG_FILE, Config, Paths};
use super::document::Document;
use super::{cases, checking, groups, labelled, named_programs, tool};
use crate::files::{text, tree};
use crate::model::{Allowance, Limits, Problem, Recipe, Source, Tool, Validator, parse_size, parse_time};

pub const GENERIC_FOLDERS: [&str; 5] = ["cases", "tests", "test", "testcases", "data"];

pub fn load(root: &Path) -> Result<Problem> {
    let path = root.join(CONFIG_FILE);
    let is_configured = path.symlink_metadata().is_ok();
    let document = Document { text: if is_configured { text::read(&path)? } else { String::new() }, path };
    let config = document.parse()?;
    let mut problem = settings(root, &config, &document)?;

    let recipes = recipes(&config, problem.generator.as_ref(), &document)?;
    let chosen = document.convert(&config.cases, |name| {
        let folder = root.join(name);
        let is_yet_to_be_made = !recipes.is_empty() && !folder.exists();
        ensure!(folder.is_dir() || is_yet_to_be_made, "{} is not a folder", folder.display());
        Ok(folder)
    })?;
    let usual = Some(root.join("cases")).filter(|folder| is_configured && folder.is_dir());
    let folder = chosen.or(usual).unwrap_or_else(|| root.to_owned());
    let submissions = root.join(config.submissions.as_deref().unwrap_or("submissions"));
    (problem.cases, problem.findings) = cases::find(&folder, &submissions, &recipes)?;
    groups::apply(&mut problem, &config, &document)?;
    checking::apply(&mut problem, &config, &document)?;
    if config.checker.is_none() && config.interactor.is_none() {
        named_programs::adopt_checker(&mut problem);
    }
    problem.labelled = labelled::find(&submissions)?;
    if problem.labelled.is_empty() {
        problem.labelled = named_programs::submissions(root);
    }
    Ok(problem)
}

fn settings(root: &Path, config: &Config, document: &Document) -> Result<Problem> {
    let usual = Limits::default();
    let size = |amount| document.convert(amount, |amount: &Amount| parse_size(&amount.text()));
    let limits = Limits {
        time: document.convert(&config.time_limit, |amount| parse_time(&amount.text()))?.unwrap_or(usual.time),
        memory: size(&config.memory_limit)?.unwrap_or(usual.memory),
        output: size(&config.output_limit)?.unwrap_or(usual.output),
    };
    let allowances = config.allowances.iter().flatten();
    let allowances = allowances.map(|(language, config)| Ok((language.clone(), allowance(config, document)?)));
    let reference = document.convert(&config.reference, |text| tool(text, root))?;
    let generator = document.convert(&config.generator, |text| tool(text, root))?;
    Ok(Problem {
        name: config.name.clone().unwrap_or_else(|| folder_name(root)),
        root: root.to_owned(),
        limits,
        allowances: allowances.collect::<Result<_>>()?,
        generator: generator.or_else(|| reference.clone().filter(|tool| matches!(tool, Tool::Builtin(_)))),
        reference,
        validators: document.convert(&config.validator, |paths| validators(paths, root))?.unwrap_or_default(),
        raw_input: config.normalize_input == Some(false),
        readable: document.convert(&config.allow_read, |paths| readable(paths, root))?.unwrap_or_default(),
        ..Problem::default()
    })
}

pub fn folder_name(root: &Path) -> String {
    let folder = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let is_generic = GENERIC_FOLDERS.contains(&&*tree::name_of(&folder));
    tree::name_of(folder.parent().filter(|parent| is_generic && parent.file_name().is_some()).unwrap_or(&folder))
}

fn validators(paths: &Paths, root: &Path) -> Result<Vec<Validator>> {
    let validator = |text: &String| {
        let path = root.join(text);
        ensure!(!text.is_empty() && path.exists(), "the validator {text:?} does not exist in {}", root.display());
        Ok(Validator::accepting_0_or_42(Source::at(path)))
    };
    paths.list().iter().map(validator).collect()
}

fn readable(paths: &Paths, root: &Path) -> Result<Vec<PathBuf>> {
    let expand = |text: &String| match Path::new(text).strip_prefix("~") {
        Ok(rest) => {
            std::env::home_dir().map(|home| home.join(rest)).ok_or_else(|| anyhow!("no home folder for {text}"))
        }
        Err(_) => Ok(root.join(text)),
    };
    paths.list().iter().map(expand).collect()
}

fn allowance(config: &AllowanceConfig, document: &Document) -> Result<Allowance> {
    let factor = |&factor: &f64| {
        ensure!((0.01..=100.0).contains(&factor), "{factor} is out of range; a factor is from 0.01 to 100");
        Ok(factor)
    };
    Ok(Allowance {
        time_factor: document.convert(&config.time_factor, factor)?.unwrap_or(1.0),
        extra_time: document.convert(&config.extra_time, |amount| extra(amount, parse_time))?.unwrap_or_default(),
        memory_factor: document.convert(&config.memory_factor, factor)?.unwrap_or(1.0),
        extra_memory: document.convert(&config.extra_memory, |amount| extra(amount, parse_size))?.unwrap_or_default(),
    })
}

/// Unlike a limit, an extra may be zero.
fn extra<T: Default>(amount: &Amount, parse: fn(&str) -> Result<T, String>) -> Result<T, String> {
    let text = amount.text();
    if text.trim_end_matches(char::is_alphabetic).trim().parse() == Ok(0.0) { Ok(T::default()) } else { parse(&text) }
}

fn recipes(config: &Config, generator: Option<&Tool>, document: &Document) -> Result<BTreeMap<String, Recipe>> {
    let recipe = |(name, line): (&String, &Spanned<String>)| {
        let error = |message: &str| document.error(line.span().start, format!("the recipe {name:?} {message}"));
        if name.contains('\0') || name.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(error("must be named by a path inside the case folder, such as \"large/1\""));
        }
        let generator = generator.ok_or_else(|| error("needs a generator; set generator = \"gen.py\""))?.clone();
        let arguments = shlex::split(line.get_ref()).ok_or_else(|| error("has an unclosed quote"))?;
        Ok((name.clone(), Recipe { generator, arguments }))
    };
    config.recipes.iter().flatten().map(recipe).collect()
}
