//! The `.prob` files of the editor extension cph, each with the cases and limits of one source.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::files::{text, tree};
use crate::model::{parse_size, parse_time};
use crate::problem::settings::keys::CONFIG_FILE;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    name: Option<String>,
    /// The time limit in milliseconds.
    time_limit: Option<f64>,
    /// The memory limit in MiB.
    memory_limit: Option<f64>,
    tests: Vec<Test>,
    src_path: Option<PathBuf>,
    #[serde(default)]
    pub interactive: bool,
    pub custom_checker_path: Option<String>,
}

#[derive(Deserialize, PartialEq)]
struct Test {
    input: String,
    #[serde(default)]
    output: String,
}

impl Test {
    /// The extension's form leaves a box empty until it is filled in.
    fn is_filled(&self) -> bool {
        !self.input.trim().is_empty() || !self.output.trim().is_empty()
    }
}

pub fn is_saved(path: &Path) -> bool {
    tree::has_extension(path, "prob") && path.is_file()
}

pub fn read(path: &Path) -> Result<Saved> {
    serde_json::from_str(&text::read(path)?).with_context(|| format!("{} is not a problem from cph", path.display()))
}

/// The source that `.a.cpp_HASH.prob` is named after.
fn source_name(path: &Path) -> Option<PathBuf> {
    let name = tree::name_of(path);
    Some(name.strip_prefix('.')?.strip_suffix(".prob")?.rsplit_once('_')?.0.into())
}

/// Finds the `.prob` file of this source, or else of a source with the same stem in another language.
pub fn find(source: &Path) -> Result<Option<PathBuf>> {
    let folders = [source.with_file_name(".cph"), source.with_file_name("")];
    let in_folder = |folder: &PathBuf| {
        let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
        entries.map(|entry| folder.join(entry.file_name())).collect::<Vec<_>>()
    };
    let mut files: Vec<_> = folders.iter().flat_map(in_folder).collect();
    files.retain(|path| source_name(path).is_some_and(|name| name.file_stem() == source.file_stem()) && path.is_file());
    // The extension saves a file for a source even if no case was added to it.
    files.retain(|path| read(path).map_or(true, |saved| saved.tests.iter().any(Test::is_filled)));
    files.sort();
    let is_exact = |path: &PathBuf| source_name(path).is_some_and(|name| source.ends_with(name));
    if files.iter().any(is_exact) {
        files.retain(is_exact);
    }
    if files.len() < 2 {
        return Ok(files.pop());
    }
    // The hash is that of the source's path, so a folder that was moved may have several.
    let saved = files.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let here = tree::real_path(source);
    match saved.iter().position(|file| file.src_path.as_ref().is_some_and(|path| tree::real_path(path) == here)) {
        Some(index) => Ok(Some(files.swap_remove(index))),
        None if saved.iter().all(|file| file.tests == saved[0].tests) => Ok(Some(files.swap_remove(0))),
        None => bail!(
            "cph has saved different cases for {0}; remove the old file, or name one: judgekit test {1} {0}",
            text::shell_word(&source.to_string_lossy()),
            text::shell_word(&files[0].to_string_lossy())
        ),
    }
}

/// Writes the file at `path` into `folder` as a problem of ours.
pub fn unpack(path: &Path, folder: &Path) -> Result<()> {
    let (saved, mut settings) = (read(path)?, toml::Table::new());
    let name = saved.name.or_else(|| Some(source_name(path)?.display().to_string()));
    settings.insert("name".into(), name.unwrap_or_else(|| tree::name_of(path)).into());
    let time = saved.time_limit.map(|ms| ("time_limit", parse_time(&format!("{ms}ms")).err(), ms / 1000.0));
    let memory = saved.memory_limit.map(|mib| ("memory_limit", parse_size(&format!("{mib}MiB")).err(), mib));
    for (key, fault, value) in time.into_iter().chain(memory) {
        ensure!(fault.is_none(), "{}: the limit {}", path.display(), fault.unwrap_or_default());
        settings.insert(key.into(), value.into());
    }
    fs::write(folder.join(CONFIG_FILE), settings.to_string())?;
    let mut tests = (1..).zip(saved.tests).filter(|(_, test)| test.is_filled()).peekable();
    ensure!(tests.peek().is_some(), "{} has no cases", path.display());
    for (number, Test { input, output }) in tests {
        fs::write(folder.join(format!("{number}.in")), input)?;
        if !output.trim().is_empty() {
            fs::write(folder.join(format!("{number}.out")), output)?;
        }
    }
    Ok(())
}
