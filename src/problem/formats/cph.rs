//! The `.prob` files of the editor extension cph, each with the cases and limits of one source. Competitive
//! Companion sends a problem in the same form.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::files::{atomic, text, tree};
use crate::model::{parse_size, parse_time};
use crate::problem::resolve::checking::plain_file_name;
use crate::problem::settings::keys::CONFIG_FILE;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    pub name: Option<String>,
    pub url: Option<String>,
    /// The time limit in milliseconds.
    time_limit: Option<f64>,
    /// The memory limit in MiB.
    memory_limit: Option<f64>,
    tests: Vec<Test>,
    src_path: Option<PathBuf>,
    #[serde(default)]
    pub interactive: bool,
    pub custom_checker_path: Option<String>,
    input: Option<Stream>,
    output: Option<Stream>,
    pub batch: Option<Batch>,
}

/// Where a program reads or writes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
}

/// The problems of a contest are sent one after another.
#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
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

/// The `.prob` files of the sources that lie beside this one.
pub fn near(source: &Path) -> Vec<PathBuf> {
    let in_folder = |folder: &PathBuf| {
        let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
        entries
            .map(|entry| folder.join(entry.file_name()))
            .filter(|path| source_name(path).is_some())
            .collect::<Vec<_>>()
    };
    [source.with_file_name(".cph"), source.with_file_name("")].iter().flat_map(in_folder).collect()
}

/// Picks the `.prob` file of this source, or else of a source with the same stem in another language.
pub fn find(source: &Path, mut files: Vec<PathBuf>) -> Result<Option<PathBuf>> {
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

impl Saved {
    /// The keys of a `problem.toml` that say the same.
    pub fn settings(&self) -> Result<toml::Table> {
        let mut settings = toml::Table::from_iter(self.name.clone().map(|name| ("name".into(), name.into())));
        let time = self.time_limit.filter(|&ms| ms != 0.0);
        let time = time.map(|ms| ("time_limit", parse_time(&format!("{ms}ms")).err(), ms / 1000.0));
        // Limits are rounded down to whole MB, so these two say nothing that a process could keep to.
        let memory = self.memory_limit.filter(|mib| ![0.0, 1.0].contains(mib));
        let memory = memory.map(|mib| ("memory_limit", parse_size(&format!("{mib}MiB")).err(), mib));
        for (key, fault, value) in time.into_iter().chain(memory) {
            ensure!(fault.is_none(), "the limit {}", fault.unwrap_or_default());
            settings.insert(key.into(), if value.fract() == 0.0 { (value as i64).into() } else { value.into() });
        }
        // With a pattern for the input, the contestant runs the program on a downloaded file, through any streams.
        if self.input.as_ref().is_none_or(|input| input.r#type != "regex") {
            for (key, stream) in [("input_file", &self.input), ("output_file", &self.output)] {
                if let Some(stream) = stream.as_ref().filter(|stream| stream.r#type == "file") {
                    let name = plain_file_name(stream.file_name.as_deref().unwrap_or_default());
                    settings.insert(key.into(), name.with_context(|| format!("the {}", key.replace('_', " ")))?.into());
                }
            }
        }
        Ok(settings)
    }

    /// The names and texts of the cases' files, such as `1.in` and `1.out`. An answer may be blank.
    pub fn case_files(&self) -> Vec<(String, &str)> {
        let mut files = Vec::new();
        for (number, Test { input, output }) in (1..).zip(&self.tests).filter(|(_, test)| test.is_filled()) {
            files.extend([(format!("{number}.in"), &**input), (format!("{number}.out"), &**output)]);
        }
        files
    }
}

/// Writes the file at `path` into `folder` as a problem of ours.
pub fn unpack(path: &Path, folder: &Path) -> Result<()> {
    let saved = read(path)?;
    let (mut settings, files) = (saved.settings().with_context(|| path.display().to_string())?, saved.case_files());
    let name = source_name(path).map_or(tree::name_of(path), |name| name.display().to_string());
    settings.entry("name").or_insert(name.into());
    ensure!(!files.is_empty(), "{} has no cases", path.display());
    fs::write(folder.join(CONFIG_FILE), settings.to_string())?;
    // In the editor, a blank answer is one that was not filled in.
    let mut files = files.iter().filter(|(name, text)| name.ends_with(".in") || !text.trim().is_empty());
    Ok(files.try_for_each(|(name, text)| fs::write(folder.join(name), text))?)
}

/// Adds a case to the file at `path`, and keeps all else that the editor has stored there.
pub fn add_case(path: &Path, input: &str, output: &str) -> Result<()> {
    read(path)?;
    let mut saved: serde_json::Value = serde_json::from_str(&text::read(path)?)?;
    let tests = saved["tests"].as_array_mut().context("it has no list of tests")?;
    let id = tests.iter().filter_map(|test| test["id"].as_u64()).max().map_or(0, |last| last.saturating_add(1));
    tests.push(serde_json::json!({ "id": id, "input": input, "output": output }));
    atomic::write(path, saved.to_string())
}
