//! One language of `languages.toml`: its keys, and its commands as a problem or a flag changes them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, ensure};
use regex::Regex;
use serde::Deserialize;

use crate::files::text;
use crate::model::{Limits, Tuning};

/// What `compile` and `run` may have in braces.
const PLACEHOLDERS: &str = "sources jars flags standard entry class dir shared memory_mib stack_mib stack_kib";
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
    /// What `--debug` adds to `compile`, in the place of the words that optimise or silence warnings.
    pub debug: Vec<String>,
    /// Further words, whose checks can make a right program too slow for any limit.
    pub slow_debug: Vec<String>,
    /// What it adds to `environment`.
    pub debug_environment: BTreeMap<String, String>,
    /// The words for `-D NAME` and for `-D NAME=VALUE`.
    pub define: Vec<String>,
    pub run: Vec<String>,
    /// Tools that the compiler calls in turn.
    pub needs: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub precompiled_header: Option<String>,
    /// For a compiler that takes JVM options after `-J`: a program that makes it load the classes that most need.
    pub class_archive_sample: Option<String>,
    pub entry_pattern: Option<Pattern>,
    /// What starts a comment that ends with its line.
    pub comment: Option<String>,
    /// A stored file may have this key, which is read as `modules = "includes"`.
    pub include_pattern: Option<String>,
    /// Matches a source that tells the toolchain its encoding, and so must not be converted.
    pub encoding_pattern: Option<Pattern>,
    /// Matches the names that the only source may keep. Any other is built as `main`.
    pub name_pattern: Option<Pattern>,
    /// The variable that tells the language about granted folders.
    pub search_path: Option<String>,
    /// How its sources name the files that are followed.
    pub modules: Option<Modules>,
    /// The user's variables that list folders to follow them into.
    pub include_variables: Vec<String>,
    /// Matches the line of the first error, with that error below it, if the compiler may be too old for it.
    pub newer_pattern: Option<Pattern>,
    /// The same, for each group of features that came with one version.
    pub newer: Vec<Features>,
    pub warnings: Option<Warnings>,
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
    /// Its `debug` words have been added.
    #[serde(skip)]
    pub is_debug: bool,
    /// Somebody has chosen its `standards`.
    #[serde(skip)]
    pub has_chosen_standards: bool,
}

/// How to tell a program that fails because it uses what a newer toolchain has.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Features {
    /// The first version that has them, such as `3.12`. As `gcc 13`, it says nothing about another compiler.
    pub since: String,
    /// How the names of the standards that have them end. Without any, a standard is a version.
    pub standards: Vec<String>,
    /// Matches the line of the first error, with that error below it.
    pub error: Option<Pattern>,
    /// Matches the standard error of a crash.
    pub crash: Option<Pattern>,
    /// Matches a source that compiles without them too, but with another meaning.
    pub misread: Option<Pattern>,
    /// Must match one of the program's sources too.
    pub source: Option<Pattern>,
}

/// How to get those of a compiler's warnings that may explain why a program fails.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warnings {
    /// The word of `compile` that hides all warnings.
    pub hidden_by: String,
    /// The words that ask for them. They must change nothing that the compiler writes.
    pub options: Vec<String>,
    /// Matches the line of such a warning.
    pub pattern: Pattern,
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
        self.1.get_or_init(|| text::users_regex(&self.0).expect("it was checked when the table was loaded"))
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

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Modules {
    Includes,
    Python,
    Rust,
}

impl Language {
    pub fn check(&self) -> Result<()> {
        ensure!(
            !self.run.is_empty(),
            "`run` is missing; write it as a list, such as [\"ruby\", \"{{dir}}/{{entry}}\"]"
        );
        if let Some(dotted) = self.extensions.iter().find(|extension| extension.starts_with('.')) {
            anyhow::bail!("write the extension {dotted:?} without its dot");
        }
        let patterns = [&self.entry_pattern, &self.encoding_pattern, &self.name_pattern, &self.newer_pattern];
        let of_warnings = self.warnings.as_ref().map(|warnings| &warnings.pattern);
        let of_features = self.newer.iter().flat_map(|new| [&new.error, &new.crash, &new.misread, &new.source]);
        for pattern in patterns.into_iter().chain(of_features).flatten().chain(of_warnings) {
            text::users_regex(&pattern.0)?;
        }
        let placeholder = regex::regex!(r"(?:^|[^$])\{([a-z_]+)\}");
        ensure!(
            !self.standards.is_empty() || !self.takes_standard(),
            "`compile` has {{standard}}, so `standards` must list at least one"
        );
        let known: Vec<_> = PLACEHOLDERS.split(' ').collect();
        for found in self.compile.iter().chain(&self.run).flat_map(|word| placeholder.captures_iter(word)) {
            ensure!(known.contains(&&found[1]), "{{{}}} is not one of {{{}}}", &found[1], known.join("}, {"));
        }
        Ok(())
    }

    /// Whether it can compile or import the files of `other`.
    pub fn reads(&self, other: &Self) -> bool {
        self.id == other.id || self.absorbs.contains(&other.id)
    }

    pub fn has_headers(&self) -> bool {
        !self.headers.is_empty()
    }

    pub fn is_shell(&self) -> bool {
        self.id == "shell"
    }

    /// Whether all sources go to the compiler, rather than the entry alone.
    pub fn is_linked(&self) -> bool {
        self.compile.iter().any(|word| word == "{sources}")
    }

    /// Whether its programs are run from their sources, which `compile` only checks.
    pub fn is_interpreted(&self) -> bool {
        self.run.iter().any(|word| word.contains("{entry}"))
    }

    /// The language with these words in its compile line, and without those that would undo them.
    pub fn with_flags(self: &Arc<Self>, flags: &[String]) -> Arc<Self> {
        if flags.is_empty() || self.compile.is_empty() {
            return self.clone();
        }
        let states_standard = Self { compile: flags.into(), ..Self::default() }.standard().is_some();
        // The optimiser and a debug build find warnings that the same flags by hand do not, and `-Werror` would make them CE.
        let is_strict = flags.iter().any(|flag| flag.starts_with("-Werror"));
        let is_ours = |word: &String| word == "-O2" || (self.is_debug && word.starts_with("-W"));
        let is_undone = |word: &String| {
            self.lenient.contains(word) || (states_standard && word.contains(STANDARD)) || (is_strict && is_ours(word))
        };
        let compile = self.compile.iter().filter(|word| !is_undone(word)).cloned().collect();
        // A precompiled header was not made with these flags.
        let mut language = Self { compile, precompiled_header: None, base: Some(self.clone()), ..Self::clone(self) };
        language.add_to_compile(flags);
        language.into()
    }

    /// The language as `--debug` and `-D` ask for it, as far as it has words for them.
    pub fn tuned(self: &Arc<Self>, tuning: &Tuning) -> Arc<Self> {
        let mut tuned = Self::clone(self);
        let mut words: Vec<_> = tuning.macros.iter().filter_map(|name| self.word_for_macro(name)).collect();
        if tuning.debug && !self.debug.is_empty() && !self.compile.is_empty() {
            // rustc refuses a second level of optimisation.
            tuned.compile.retain(|word| !word.starts_with("-O"));
            // What was forgiven in silence becomes a warning, so that the same code still compiles.
            let as_warning = |word: &String| match word.strip_prefix("-Wno-") {
                _ if !self.lenient.contains(word) => Some(word.clone()),
                name => name.map(|name| format!("-Wno-error={name}")),
            };
            tuned.compile = tuned.compile.iter().filter_map(as_warning).collect();
            tuned.environment.extend(self.debug_environment.clone());
            tuned.is_debug = true;
            words.extend(self.debug.iter().cloned());
            words.extend(self.slow_debug.iter().filter(|_| !tuning.skips_slow_checks).cloned());
        }
        tuned.add_to_compile(&words);
        tuned.into()
    }

    pub fn word_for_macro(&self, definition: &str) -> Option<String> {
        let word = match definition.split_once('=') {
            Some((name, value)) => self.define.get(1)?.replace("{name}", name).replace("{value}", value),
            None => self.define.first()?.replace("{name}", definition),
        };
        (!self.compile.is_empty()).then_some(word)
    }

    fn add_to_compile(&mut self, words: &[String]) {
        let place = self.compile.iter().position(|word| word == FLAGS).unwrap_or(self.compile.len());
        self.compile.splice(place..place, words.iter().cloned());
    }

    pub fn reads_encoding_from(&self, source: &str) -> bool {
        self.encoding_pattern.as_ref().is_some_and(|pattern| pattern.is_match(source))
    }

    pub fn accepts_name(&self, name: &str) -> bool {
        self.name_pattern.as_ref().is_none_or(|pattern| pattern.is_match(name))
    }

    pub fn line_comment(&self) -> &str {
        self.comment.as_deref().filter(|start| !start.is_empty()).unwrap_or("//")
    }

    /// The language of a program that only the problem's own commands know how to build.
    pub fn of_scripts() -> Self {
        Self { id: "shell".into(), name: "script".into(), ..Self::default() }
    }

    pub fn compile_limits(&self) -> Limits {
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

    /// The standards that a problem or a user has told programs to keep to.
    pub fn stated_standards(&self) -> Vec<String> {
        let chosen = || self.standards.iter().filter(|_| self.has_chosen_standards).cloned().collect();
        self.standard().map_or_else(chosen, |standard| vec![standard])
    }

    /// The standard that its compile line asks for, unless that is yet to be found by trying.
    pub fn standard(&self) -> Option<String> {
        // The last such option is the one that counts.
        let named = self.compile.iter().enumerate().rev().find_map(|(index, word)| match &**word {
            "-ansi" => Some("ansi"),
            "--edition" | "--release" | "-source" | "--source" => self.compile.get(index + 1).map(String::as_str),
            _ => ["-std=", "--std=", "--edition=", "--release="].iter().find_map(|option| word.strip_prefix(option)),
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
