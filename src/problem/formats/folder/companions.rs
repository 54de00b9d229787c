//! The files that make a case `X` more than an input and an answer: `X.args`, `X.files/`, `X.rc`, `X.err` and `X.run`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::command_lines::is_command_line;
use crate::files::{text, tree};
use crate::model::{Case, Decision, Finding, FindingKind, MIB, show_size};
use crate::problem::resolve::data_files;

const MAX_ARGUMENT_BYTES: u64 = MIB;
const REDIRECTIONS: [&str; 5] = ["<", ">", ">>", "2>", "|"];

#[derive(Default)]
struct Found {
    arguments: Option<PathBuf>,
    files: Option<PathBuf>,
    exit_code: Option<PathBuf>,
    stderr: Option<PathBuf>,
    has_command: bool,
}

/// The companion files, keyed by their stem `X`. All paths are relative to the case folder.
pub struct Companions(BTreeMap<PathBuf, Found>);

impl Companions {
    /// Takes the companions out of `files`. A folder `X.files` counts only beside a file or a recipe called `X`.
    pub fn take<'a>(files: &mut Vec<PathBuf>, recipes: impl Iterator<Item = &'a String>) -> Self {
        let stems: HashSet<_> =
            files.iter().map(|file| file.with_extension("")).chain(recipes.map(Into::into)).collect();
        let is_of_case =
            |folder: &&Path| tree::has_extension(folder, "files") && stems.contains(&folder.with_extension(""));
        let mut all: BTreeMap<_, Found> = BTreeMap::new();
        // Any script may be called `setup.cmd`, but it has no answer beside it.
        let answered: HashSet<_> = files
            .iter()
            .filter(|file| ["out", "ans", "rc"].iter().any(|extension| tree::has_extension(file, extension)))
            .map(|file| file.with_extension(""))
            .collect();
        files.retain(|file| {
            let folder = file.ancestors().skip(1).filter(is_of_case).last();
            let path = folder.unwrap_or(file);
            let slot: fn(&mut Found) -> &mut Option<PathBuf> = match folder {
                Some(_) => |found| &mut found.files,
                None if tree::has_extension(file, "args") => |found| &mut found.arguments,
                None if tree::has_extension(file, "rc") => |found| &mut found.exit_code,
                None if tree::has_extension(file, "err") => |found| &mut found.stderr,
                None if is_command_line(file) && answered.contains(&file.with_extension("")) => {
                    all.entry(file.with_extension("")).or_default().has_command = true;
                    return false;
                }
                None => return true,
            };
            *slot(all.entry(path.with_extension("")).or_default()) = Some(path.to_owned());
            false
        });
        Self(all)
    }

    /// Returns each stem that has `X.args`, `X.files` or `X.run`, and so can be a case without an input.
    pub fn stems(&self) -> impl Iterator<Item = &Path> {
        self.0
            .iter()
            .filter(|(_, found)| found.arguments.is_some() || found.files.is_some() || found.has_command)
            .map(|(stem, _)| &**stem)
    }

    /// Reads the companions into their cases, and reports the companions that have no case.
    pub fn attach(mut self, folder: &Path, cases: &mut [Case]) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for case in cases {
            let found = self.0.remove(case.stem.strip_prefix(folder)?).unwrap_or_default();
            if let Some(path) = found.arguments {
                case.arguments = arguments(&folder.join(path), &mut findings)?;
            }
            // An `X.files` folder that holds only hidden files or empty folders is missing from the listing.
            let own_folder = found.files.map_or_else(|| case.companion("files"), |path| folder.join(path));
            if own_folder.is_dir() {
                case.files = data_files::below(&own_folder, "")?;
            }
            case.exit_code = found.exit_code.map(|path| exit_code(&folder.join(path))).transpose()?;
            case.stderr = found.stderr.map(|path| folder.join(path));
        }
        for found in self.0.into_values() {
            let code = found.exit_code.filter(|path| exit_code(&folder.join(path)).is_ok());
            for path in [found.arguments, found.files, code].into_iter().flatten() {
                let message = "not used, as no case has this name";
                findings.push(Finding::new(FindingKind::IgnoredFiles, &folder.join(path), message));
            }
        }
        Ok(findings)
    }
}

fn arguments(path: &Path, findings: &mut Vec<Finding>) -> Result<Vec<String>> {
    ensure!(
        path.metadata().map_or(0, |file| file.len()) <= MAX_ARGUMENT_BYTES,
        "{} is larger than the limit of {} for a case's arguments; put the data in a file, or in the case's input",
        path.display(),
        show_size(MAX_ARGUMENT_BYTES)
    );
    let line = text::read(path)?;
    if let Some(offset) = line.find('\0') {
        bail!(
            "{}, line {}: an argument cannot hold a zero byte; save it as UTF-8",
            path.display(),
            text::line_at(&line, offset)
        );
    }
    let mut words = shlex::Shlex::new(&line);
    let arguments: Vec<_> = words.by_ref().collect();
    let last_line = line.lines().count();
    ensure!(
        !words.had_error,
        "{}, line {last_line}: the file ends inside a quote, or after a backslash",
        path.display()
    );
    let is_bare = |sign: &&&str| {
        line.split_whitespace().any(|word| word == **sign) && arguments.iter().any(|argument| argument == **sign)
    };
    let mut doubt = |why: String, settled_by: String| {
        findings.push(Decision::new(FindingKind::DoubtfulArguments, path, why, settled_by).into());
    };
    if let Some(sign) = REDIRECTIONS.iter().find(is_bare) {
        let settled_by = format!("put standard input in the .in file or, if the word is meant, write '{sign}'");
        doubt(format!("{sign} is passed to the program like any other word"), settled_by);
    }
    if let Some(quote) =
        line.split_whitespace().find_map(|word| word.chars().next().filter(|first| "‘“".contains(*first)))
    {
        let settled_by = "retype it as \", or put the word in plain quotes".into();
        doubt(format!("{quote} is passed to the program, and joins no words"), settled_by);
    }
    Ok(arguments)
}

fn exit_code(path: &Path) -> Result<i32> {
    let content = text::read(path)?;
    let Ok(code) = content.trim().parse::<u8>() else {
        let (line, found) = (text::line_at(&content, content.len() - content.trim_start().len()), content.trim());
        let found = text::shorten(found, 20);
        bail!("{}, line {line}: {found:?} is not an exit code, which is a number from 0 to 255", path.display());
    };
    Ok(code.into())
}
