//! `init`: starts a problem from an example, or gives a folder of cases its `problem.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueHint};
use include_dir::{Dir, DirEntry, include_dir};

use crate::files::{atomic, tree};
use crate::language::Framework;
use crate::problem::{self, CONFIG_FILE, Settings};

/// What a new `problem.toml` holds, as a comment, of each key that no flag gave.
const SUGGESTIONS: [(&str, &str); 6] = [
    ("time_limit", "2 # seconds"),
    ("memory_limit", "256 # MiB"),
    ("checker", r#""tokens" # or "lines", "exact", "float:1e-6" or a program"#),
    ("reference", r#""solution.cpp" # `check` holds the answers to it, and `regen` rewrites them"#),
    ("validator", r#""validator.py" # reads an input, and exits with 0 if it is valid"#),
    ("generator", r#""generator.py" # `stress` calls it with a seed and a size"#),
];

static EXAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems/sum");
static PYTEST_EXAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems/stack");

fn files(folder: &'static Dir) -> Vec<&'static include_dir::File<'static>> {
    let below = |entry: &'static DirEntry| entry.as_dir().map_or_else(|| entry.as_file().into_iter().collect(), files);
    let is_wanted = |entry: &&DirEntry| !tree::is_litter(entry.path().file_name().unwrap_or_default());
    folder.entries().iter().filter(is_wanted).flat_map(below).collect()
}

/// Writes the example problem, or that for a framework of unit tests, and returns its files.
pub fn start(folder: &Path, framework: Option<&str>) -> Result<Vec<PathBuf>> {
    let example = match framework.map(Framework::named).transpose()? {
        None => &EXAMPLE,
        Some(framework) if framework.id == "pytest" => &PYTEST_EXAMPLE,
        Some(_) => {
            bail!("only pytest has an example; for tests of your own, add --provide FOLDER and --reference SOLUTION")
        }
    };
    let files: Vec<_> = files(example).into_iter().map(|file| (folder.join(file.path()), file.contents())).collect();
    for (path, _) in &files {
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists already; start the problem in an empty folder",
            path.display()
        );
    }
    files.into_iter().map(|(path, contents)| atomic::copy_into_place(&path, contents).map(|()| path)).collect()
}

/// The keys that the flags stand for.
pub fn keys_of(flags: &Settings) -> Result<toml::Table> {
    let mut keys = toml::Table::try_from(flags)?;
    keys.retain(|_, value| !value.as_array().is_some_and(Vec::is_empty));
    Ok(keys)
}

/// Gives a bare folder of cases a `problem.toml` with these keys, whose paths start in the current folder.
pub fn adopt(folder: &Path, mut keys: toml::Table) -> Result<PathBuf> {
    let flags = Settings::augment_args(clap::Command::new("flags"));
    for flag in flags.get_arguments().filter(|flag| flag.get_value_hint() == ValueHint::AnyPath) {
        let values = match keys.get_mut(flag.get_id().as_str()) {
            Some(toml::Value::Array(values)) => values,
            value => value.map(std::slice::from_mut).unwrap_or_default(),
        };
        for value in values {
            if let Some(path) = value.as_str().filter(|text| problem::names_a_file(text) || is_data(flag, text)) {
                *value = toml::Value::try_from(relative(path.as_ref(), folder)?)?;
            }
        }
    }
    let has_tests = keys.contains_key("tests");
    keys.extend((!has_tests).then(|| ("cases".into(), ".".into())));
    let unset =
        SUGGESTIONS.iter().filter(|(key, _)| !keys.contains_key(*key) && (!has_tests || key.ends_with("limit")));
    let suggestions: String = unset.map(|(key, example)| format!("# {key} = {example}\n")).collect();
    let path = folder.join(CONFIG_FILE);
    atomic::write(&path, format!("{keys}\n{suggestions}"))?;
    Ok(path)
}

/// Whether the flag names an existing data file, which is never taken for something built in.
fn is_data(flag: &clap::Arg, value: &str) -> bool {
    ["files", "provide"].contains(&flag.get_id().as_str()) && Path::new(value).exists()
}

fn relative(path: &Path, folder: &Path) -> Result<PathBuf> {
    let steps = tree::relative(&path.canonicalize()?, &folder.canonicalize()?);
    // A bare name might be taken for something built in.
    Ok(if steps.extension().is_none() && !steps.starts_with("..") { Path::new(".").join(steps) } else { steps })
}
