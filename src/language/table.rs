//! `languages.toml`: the built-in table, with the user's files laid over it key by key.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use etcetera::BaseStrategy;
use serde::Deserialize;
use toml::Spanned;

use super::definition::{Language, Modules};
use crate::files::{text, tree};

const BUILT_IN: &str = include_str!("languages.toml");
pub const LANGUAGES_FILE: &str = "languages.toml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolSpec {
    pub title: Option<String>,
    /// Names on PATH or absolute paths; the first that exists is used.
    pub find: Vec<String>,
    /// Prints the real program or its folder, then further paths to read and `NAME=value` settings.
    pub locate: Vec<String>,
    pub locate_only_wrappers: bool,
    /// A file, relative to the tool's folder, that shows the tool to be no shim.
    pub locate_unless: Option<PathBuf>,
    pub version: Vec<String>,
    /// Asking the version takes long, so the answer is kept until the tool's file changes.
    pub slow: bool,
    pub read: Vec<PathBuf>,
    /// A problem's file chose its program or its commands, so those run in the sandbox.
    #[serde(skip)]
    pub is_contained: bool,
}

impl ToolSpec {
    /// Whether examining it runs only what examining the `trusted` tool of this name might, perhaps in another version.
    fn runs_same_as(&self, name: &str, trusted: &Self) -> bool {
        let plain =
            |command: &str| command.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c)).to_owned();
        let known: Vec<_> = trusted.find.iter().map(|command| plain(command)).chain([plain(name)]).collect();
        let is_known = |command: &String| {
            trusted.find.contains(command) || (!command.contains('/') && known.contains(&plain(command)))
        };
        self.locate == trusted.locate && self.version == trusted.version && self.find.iter().all(is_known)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    other_extensions: Vec<String>,
    include_path: Vec<Spanned<PathBuf>>,
    /// A stored file may have this key, which means nothing.
    #[serde(rename = "replaceable")]
    _replaceable: Vec<String>,
    languages: BTreeMap<String, Language>,
    tools: BTreeMap<String, ToolSpec>,
}

#[derive(Clone)]
pub struct Languages {
    /// A user's own come first, and so win an extension.
    all: Vec<Arc<Language>>,
    /// Those of languages that are not set up.
    other_extensions: Vec<String>,
    include_path: Vec<PathBuf>,
    tools: BTreeMap<String, ToolSpec>,
    /// The paths that only the problem's own file lets tools or compilers read.
    pub granted_by_problem: Vec<PathBuf>,
}

fn lay_over(base: &mut toml::Table, top: toml::Table) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(base)), toml::Value::Table(top)) => lay_over(base, top),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

fn include_folder(stated: &Spanned<PathBuf>, file: &Path, source: &str) -> Result<PathBuf> {
    let folder = tree::expanded(stated.get_ref(), tree::folder_of(file))?;
    let line = text::line_at(source, stated.span().start);
    ensure!(folder.is_dir(), "{}, line {line}: {} in include_path is not a folder", file.display(), folder.display());
    Ok(tree::real_path(&folder))
}

impl Languages {
    pub fn user_file() -> Option<PathBuf> {
        Some(etcetera::choose_base_strategy().ok()?.config_dir().join("judgekit").join(LANGUAGES_FILE))
    }

    /// Later files win: the user's own, the problem's, then the one named on the command line.
    pub fn load(problem_folder: Option<&Path>, named: Option<&Path>) -> Result<Self> {
        let of_user = Self::user_file().filter(|path| path.exists());
        let of_problem = problem_folder.map(|folder| folder.join(LANGUAGES_FILE)).filter(|path| path.exists());
        let mut languages = Self::read([of_user.as_deref(), of_problem.as_deref(), named].into_iter().flatten())?;
        if of_problem.is_some() {
            let trusted = Self::read([of_user.as_deref(), named].into_iter().flatten().filter(|path| path.exists()));
            // The named file may be incomplete without the problem's.
            languages.distrust(&trusted.or_else(|_| Self::read(of_user.as_deref().into_iter()))?);
        }
        Ok(languages)
    }

    /// Marks what these languages have beyond the `trusted` ones, which are from the user's own files alone.
    fn distrust(&mut self, trusted: &Self) {
        for (name, spec) in &mut self.tools {
            spec.is_contained = !spec.runs_same_as(name, &trusted.tool(name));
        }
        let grants = |languages: &Self| [languages.paths_read_by_tools(), languages.include_path.clone()].concat();
        let granted_by_user = grants(trusted);
        self.granted_by_problem = grants(self).into_iter().filter(|path| !granted_by_user.contains(path)).collect();
    }

    /// The keys of the problem's file and the named one, without `include_path`, which is of this machine.
    pub fn portable_keys(problem_folder: &Path, named: Option<&Path>) -> Result<toml::Table> {
        let mut merged = toml::Table::new();
        let of_problem = Some(problem_folder.join(LANGUAGES_FILE)).filter(|path| path.exists());
        for path in of_problem.as_deref().into_iter().chain(named) {
            lay_over(&mut merged, text::parse_toml(path, &text::read(path)?)?);
        }
        merged.remove("include_path");
        Ok(merged)
    }

    fn read<'a>(files: impl Iterator<Item = &'a Path>) -> Result<Self> {
        let mut merged: toml::Table = BUILT_IN.parse()?;
        let (mut claims, mut with_standards, mut include_path) = (Vec::new(), Vec::new(), Vec::new());
        let mut table = None;
        for path in files {
            let source = text::read(path)?;
            let own: Table = text::parse_toml(path, &source)?;
            let folders = own.include_path.iter().map(|folder| include_folder(folder, path, &source));
            include_path.splice(..0, folders.collect::<Result<Vec<_>>>()?);
            let changed: Vec<_> = own.languages.keys().cloned().collect();
            let chosen = own.languages.iter().filter(|(_, language)| !language.standards.is_empty());
            with_standards.extend(chosen.map(|(id, _)| id.clone()));
            let claiming = own.languages.into_iter().filter(|(_, language)| !language.extensions.is_empty());
            claims.extend(claiming.map(|(id, _)| id));
            lay_over(&mut merged, source.parse()?);
            merged.remove("include_path");
            let so_far: Table = merged.clone().try_into()?;
            // The built-in patterns are known to be valid, and compiling them all takes a while.
            for (id, language) in so_far.languages.iter().filter(|(id, _)| changed.contains(id)) {
                language.check().map_err(|error| anyhow!("{}, [languages.{id}]: {error}", path.display()))?;
            }
            table = Some(so_far);
        }
        let Table { other_extensions, languages, tools, .. } = table.map_or_else(|| merged.try_into(), Ok)?;
        let named = |(id, language): (String, Language)| {
            let name = if language.name.is_empty() { id.clone() } else { language.name };
            let modules = language.modules.or(language.include_pattern.as_ref().map(|_| Modules::Includes));
            Arc::new(Language { has_chosen_standards: with_standards.contains(&id), id, name, modules, ..language })
        };
        let mut all: Vec<_> = languages.into_iter().map(named).collect();
        // The claims are the languages whose extensions a user has set, the most recent last.
        all.sort_by_key(|language| std::cmp::Reverse(claims.iter().rposition(|id| *id == language.id)));
        Ok(Self { all, other_extensions, include_path, tools, granted_by_problem: Vec::new() })
    }

    #[cfg(test)]
    pub fn built_in() -> Self {
        Self::read(std::iter::empty()).unwrap()
    }

    pub fn all(&self) -> &[Arc<Language>] {
        &self.all
    }

    /// The folders where the user keeps headers and modules for this language.
    pub fn include_path(&self, language: &Language) -> Vec<PathBuf> {
        let lists: Vec<_> = language.include_variables.iter().filter_map(std::env::var_os).collect();
        let inherited = lists.iter().flat_map(std::env::split_paths).filter(|folder| folder.is_dir());
        self.include_path.iter().cloned().chain(inherited.map(|folder| tree::real_path(&folder))).collect()
    }

    pub fn by_id(&self, id: &str) -> Result<&Arc<Language>> {
        self.all.iter().find(|language| language.id == id).ok_or_else(|| {
            let known: Vec<_> = self.all.iter().map(|language| &*language.id).collect();
            anyhow!("no language is called {id:?}; there are {}", known.join(", "))
        })
    }

    /// Letter case counts only where it tells two languages apart, as for `.c` and `.C`.
    pub fn of_file(&self, path: &Path) -> Option<&Arc<Language>> {
        let extension = path.extension()?.to_str()?;
        let claiming = |wanted: &str| self.all.iter().find(|language| language.extensions.iter().any(|e| e == wanted));
        claiming(extension).or_else(|| claiming(&extension.to_lowercase()))
    }

    /// Whether the name is that of a source or a header.
    pub fn is_code(&self, path: &Path) -> bool {
        self.of_file(path).or_else(|| self.of_header(path)).is_some()
    }

    /// A language that has such headers.
    pub fn of_header(&self, path: &Path) -> Option<&Arc<Language>> {
        let extension = path.extension()?;
        self.all.iter().find(|language| language.headers.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    }

    /// Whether the name is that of a source, even in a language that is not set up.
    pub fn is_source_of_any(&self, path: &Path) -> bool {
        let is_other =
            |extension: &OsStr| self.other_extensions.iter().any(|known| extension.eq_ignore_ascii_case(known));
        self.of_file(path).is_some() || path.extension().is_some_and(is_other)
    }

    /// The language whose programs a command such as `/usr/bin/python3.12` runs.
    pub fn run_by(&self, command: &str) -> Option<&Arc<Language>> {
        let tool = self.tool_called(&tree::name_of(Path::new(command)))?;
        self.all.iter().find(|language| language.run[0] == tool)
    }

    pub fn paths_read_by_tools(&self) -> Vec<PathBuf> {
        self.tools.values().flat_map(|tool| tool.read.clone()).collect()
    }

    pub fn tool(&self, name: &str) -> ToolSpec {
        let mut spec = self.tools.get(name).cloned().unwrap_or_default();
        if spec.find.is_empty() {
            spec.find.push(name.to_owned());
        }
        spec
    }

    /// The tool that a command name such as `python` or `python3.12` is a kind of.
    pub fn tool_called(&self, command: &str) -> Option<&str> {
        let plain = command.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let answers = |(name, spec): &(&String, &ToolSpec)| {
            spec.find.iter().chain([*name]).any(|known| known == command || known == plain)
        };
        self.tools.get_key_value(command).or_else(|| self.tools.iter().find(answers)).map(|(name, _)| &**name)
    }
}
