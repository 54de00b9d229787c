//! `languages.toml`: the built-in table, with the user's files laid over it key by key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use etcetera::BaseStrategy;
use regex_lite::Regex;
use serde::Deserialize;

use crate::files::{text, tree};
use crate::model::Limits;

const BUILT_IN: &str = include_str!("languages.toml");
const FILE_NAME: &str = "languages.toml";
const STANDARD: &str = "{standard}";
pub const FLAGS: &str = "{flags}";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    /// The extensions of its headers, which are code but are not compiled on their own.
    pub headers: Vec<String>,
    /// Languages whose files this one also compiles, in a folder that has both.
    pub absorbs: Vec<String>,
    pub naming: Naming,
    pub compile: Vec<String>,
    /// The words of `compile` that hide warnings or forgive errors. A problem's own flags take their place.
    pub lenient: Vec<String>,
    /// What `{standard}` in `compile` stands for. Each is tried in turn, until one compiles.
    pub standards: Vec<String>,
    pub run: Vec<String>,
    /// Tools that the compiler calls in turn.
    pub needs: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub precompiled_header: Option<String>,
    pub entry_pattern: Option<Pattern>,
    /// Finds the lines that include a file, whose name is the first group.
    pub include_pattern: Option<Pattern>,
    /// Matches a source that tells the toolchain its encoding, and so must not be converted.
    pub encoding_pattern: Option<Pattern>,
    /// Matches the names that the only source may keep. Any other is built as `main`.
    pub name_pattern: Option<Pattern>,
    /// The variable that tells the language about granted folders.
    pub search_path: Option<String>,
    /// MiB that the runtime needs besides the program's own memory.
    pub runtime_memory: u32,
    /// Seconds.
    pub compile_time: Option<u16>,
    pub out_of_memory: Vec<String>,
    /// Options for the runtime, for a second try after one of those texts was printed.
    pub out_of_memory_retry: Vec<String>,
    /// A program that must build and run, or the toolchain is at fault.
    pub probe: Option<String>,
    /// The language as the table has it, if a problem has changed its commands.
    #[serde(skip)]
    pub base: Option<Arc<Language>>,
}

/// A regular expression. It is compiled on first use, since most commands need none.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct Pattern(String, OnceLock<Regex>);

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self(text, OnceLock::new())
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.1.get_or_init(|| Regex::new(&self.0).expect("it was checked when the table was loaded"))
    }
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Naming {
    #[default]
    Plain,
    Java,
    Kotlin,
}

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
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    other_extensions: Vec<String>,
    languages: BTreeMap<String, Language>,
    tools: BTreeMap<String, ToolSpec>,
}

#[derive(Clone)]
pub struct Languages {
    /// A user's own come first, and so win an extension.
    all: Vec<Arc<Language>>,
    /// Those of languages that are not set up.
    other_extensions: Vec<String>,
    tools: BTreeMap<String, ToolSpec>,
}

fn lay_over(base: &mut toml::Table, top: toml::Table) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(base)), toml::Value::Table(top)) => lay_over(base, top),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

impl Languages {
    pub fn user_file() -> Option<PathBuf> {
        Some(etcetera::choose_base_strategy().ok()?.config_dir().join("judgekit").join(FILE_NAME))
    }

    /// Later files win: the user's own, the problem's, then the one named on the command line.
    pub fn load(problem_folder: Option<&Path>, named: Option<&Path>) -> Result<Self> {
        let optional = Self::user_file().into_iter().chain(problem_folder.map(|folder| folder.join(FILE_NAME)));
        let mut merged: toml::Table = BUILT_IN.parse()?;
        let mut claims = Vec::new();
        let mut table = None;
        for path in optional.filter(|path| path.exists()).chain(named.map(Path::to_owned)) {
            let source = text::read(&path)?;
            let own: Table = text::parse_toml(&path, &source)?;
            claims.extend(own.languages.into_iter().filter(|(_, own)| !own.extensions.is_empty()).map(|(id, _)| id));
            lay_over(&mut merged, source.parse()?);
            let so_far: Table = merged.clone().try_into()?;
            for (id, language) in &so_far.languages {
                language.check().map_err(|error| anyhow!("{}, [languages.{id}]: {error}", path.display()))?;
            }
            table = Some(so_far);
        }
        Ok(Self::of(table.map_or_else(|| merged.try_into(), Ok)?, &claims))
    }

    #[cfg(test)]
    pub fn built_in() -> Self {
        Self::of(toml::from_str(BUILT_IN).unwrap(), &[])
    }

    /// `claims` are the languages whose extensions a user has set, the most recent last.
    fn of(Table { other_extensions, languages, tools }: Table, claims: &[String]) -> Self {
        let named = |(id, language): (String, Language)| {
            let name = if language.name.is_empty() { id.clone() } else { language.name };
            Arc::new(Language { id, name, ..language })
        };
        let mut all: Vec<_> = languages.into_iter().map(named).collect();
        all.sort_by_key(|language| std::cmp::Reverse(claims.iter().rposition(|id| *id == language.id)));
        Self { all, other_extensions, tools }
    }

    pub fn all(&self) -> &[Arc<Language>] {
        &self.all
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
        let mut headers = self.all.iter().flat_map(|language| &language.headers);
        self.of_file(path).is_some() || headers.any(|extension| tree::has_extension(path, extension))
    }

    pub(super) fn is_header(&self, path: &Path) -> bool {
        self.is_code(path) && self.of_file(path).is_none()
    }

    /// Whether the name is that of a source, even in a language that is not set up.
    pub fn is_source_of_any(&self, path: &Path) -> bool {
        self.of_file(path).is_some()
            || self.other_extensions.iter().any(|extension| tree::has_extension(path, extension))
    }

    /// The language whose programs a command such as `/usr/bin/python3.12` runs.
    pub(super) fn run_by(&self, command: &str) -> Option<&Arc<Language>> {
        let tool = self.tool_called(&tree::name_of(Path::new(command)))?;
        self.all.iter().find(|language| language.run[0] == tool)
    }

    pub(super) fn paths_read_by_tools(&self) -> Vec<PathBuf> {
        self.tools.values().flat_map(|tool| tool.read.clone()).collect()
    }

    pub(super) fn tool(&self, name: &str) -> ToolSpec {
        let mut spec = self.tools.get(name).cloned().unwrap_or_default();
        if spec.find.is_empty() {
            spec.find.push(name.to_owned());
        }
        spec
    }

    /// The tool that a command name such as `python` or `python3.12` is a kind of.
    pub(super) fn tool_called(&self, command: &str) -> Option<&str> {
        let plain = command.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let answers = |(name, spec): &(&String, &ToolSpec)| {
            spec.find.iter().chain([*name]).any(|known| known == command || known == plain)
        };
        self.tools.get_key_value(command).or_else(|| self.tools.iter().find(answers)).map(|(name, _)| &**name)
    }
}

impl Language {
    fn check(&self) -> Result<()> {
        ensure!(
            !self.run.is_empty(),
            "`run` is missing; write it as a list, such as [\"ruby\", \"{{dir}}/{{entry}}\"]"
        );
        if let Some(dotted) = self.extensions.iter().find(|extension| extension.starts_with('.')) {
            anyhow::bail!("write the extension {dotted:?} without its dot");
        }
        let patterns = [&self.entry_pattern, &self.include_pattern, &self.encoding_pattern, &self.name_pattern];
        patterns.into_iter().flatten().try_for_each(|pattern| Regex::new(&pattern.0).map(drop))?;
        let placeholder = Regex::new(r"(?:^|[^$])\{([a-z_]+)\}")?;
        ensure!(
            !self.standards.is_empty() || !self.takes_standard(),
            "`compile` has {{standard}}, so `standards` must list at least one"
        );
        let known =
            ["sources", "flags", "standard", "entry", "class", "dir", "shared", "memory_mib", "stack_mib", "stack_kib"];
        for found in self.compile.iter().chain(&self.run).flat_map(|word| placeholder.captures_iter(word)) {
            ensure!(known.contains(&&found[1]), "{{{}}} is not one of {{{}}}", &found[1], known.join("}, {"));
        }
        Ok(())
    }

    /// Whether it can compile or import the files of `other`.
    pub fn reads(&self, other: &Self) -> bool {
        self.id == other.id || self.absorbs.contains(&other.id)
    }

    pub fn is_shell(&self) -> bool {
        self.id == "shell"
    }

    /// Whether all sources go to the compiler, rather than the entry alone.
    pub(super) fn is_linked(&self) -> bool {
        self.compile.iter().any(|word| word == "{sources}")
    }

    /// Whether its programs are run from their sources, which `compile` only checks.
    pub fn is_interpreted(&self) -> bool {
        self.run.iter().any(|word| word.contains("{entry}"))
    }

    /// The language with these words in its compile line, and without those that would undo them.
    pub(super) fn with_flags(self: &Arc<Self>, flags: &[String]) -> Arc<Self> {
        if flags.is_empty() || self.compile.is_empty() {
            return self.clone();
        }
        let states_standard = Self { compile: flags.into(), ..Self::default() }.standard().is_some();
        // The optimiser finds warnings that the same flags by hand do not, and `-Werror` would make them CE.
        let is_strict = flags.iter().any(|own| own.starts_with("-Werror"));
        let is_undone = |word: &String| {
            self.lenient.contains(word) || (states_standard && word.contains(STANDARD)) || (is_strict && word == "-O2")
        };
        let mut compile: Vec<_> = self.compile.iter().filter(|word| !is_undone(word)).cloned().collect();
        let place = compile.iter().position(|word| word == FLAGS).unwrap_or(compile.len());
        compile.splice(place..place, flags.iter().cloned());
        // A precompiled header was not made with these flags.
        Arc::new(Self { compile, precompiled_header: None, base: Some(self.clone()), ..Self::clone(self) })
    }

    pub(super) fn reads_encoding_from(&self, source: &str) -> bool {
        self.encoding_pattern.as_ref().is_some_and(|pattern| pattern.is_match(source))
    }

    /// A command line that spells out `main` counts on that name.
    pub(super) fn accepts_name(&self, name: &str) -> bool {
        self.name_pattern.as_ref().is_some_and(|pattern| pattern.is_match(name))
            && !self.compile.iter().chain(&self.run).any(|word| word.contains("main"))
    }

    pub(super) fn compile_limits(&self) -> Limits {
        let time = self.compile_time.map_or(Limits::TOOL.time, |seconds| Duration::from_secs(seconds.into()));
        Limits { time, ..Limits::TOOL }
    }

    fn takes_standard(&self) -> bool {
        self.compile.iter().any(|word| word.contains(STANDARD))
    }

    /// The language once for each standard to try, with that standard in its compile line.
    pub fn in_each_standard(self: &Arc<Self>) -> Vec<Arc<Self>> {
        if !self.takes_standard() {
            return vec![self.clone()];
        }
        let in_standard = |standard: &String| {
            let compile = self.compile.iter().map(|word| word.replace(STANDARD, standard)).collect();
            Arc::new(Self { compile, standards: Vec::new(), ..Self::clone(self) })
        };
        self.standards.iter().map(in_standard).collect()
    }

    /// The standard that its compile line asks for, unless that is yet to be found by trying.
    pub fn standard(&self) -> Option<String> {
        // The last such option is the one that counts.
        let named = self.compile.iter().enumerate().rev().find_map(|(index, word)| match &**word {
            "-ansi" => Some("ansi"),
            "--edition" => self.compile.get(index + 1).map(String::as_str),
            _ => ["-std=", "--std=", "--edition="].iter().find_map(|option| word.strip_prefix(option)),
        })?;
        match &self.standards[..] {
            _ if !named.contains(STANDARD) => Some(named.to_owned()),
            [only] => Some(named.replace(STANDARD, only)),
            _ => None,
        }
    }

    /// The commands that it starts, the compiler first.
    pub fn tools(&self) -> Vec<&str> {
        let commands = self.compile.first().into_iter().chain(self.run.first()).chain(&self.needs);
        let mut tools: Vec<_> = commands.map(String::as_str).filter(|word| !word.contains('{')).collect();
        tools.dedup();
        tools
    }
}
