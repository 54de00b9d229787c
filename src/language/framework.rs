//! `frameworks.toml`: the ways to build and run unit tests, with the scripts that they use.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use super::definition::Pattern;

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/language/frameworks");
static ALL: LazyLock<Vec<Framework>> = LazyLock::new(|| {
    let table: BTreeMap<String, Framework> =
        toml::from_str(include_str!("frameworks.toml")).expect("the built-in table is valid");
    table.into_iter().map(|(id, framework)| Framework { id, ..framework }).collect()
});

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Framework {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    /// Without one, this is the entry for a problem's own command.
    pub language: Option<String>,
    /// How to get it.
    pub package: String,
    /// A shell script that prints its version, or fails if it is not installed.
    pub probe: String,
    /// Matches the name of a provided file that brings the framework along.
    pub vendored: Option<Pattern>,
    /// The system's jars that it needs, unless it is vendored.
    pub libraries: Vec<String>,
    /// The folders that are on the class path when tests run, beside the program's own.
    pub resources: Vec<String>,
    pub takes_no_arguments: bool,
    /// The tools that it needs beside those of its language.
    pub needs: Vec<String>,
    /// The variable that tells its scripts about granted folders, if the language has none.
    pub search_path: Option<String>,
    /// Its scripts.
    pub files: Vec<String>,
    /// In these two, `{compile}` and `{run}` stand for the words of the language.
    pub compile: Vec<String>,
    pub run: Vec<String>,
    /// Matches the files through which a student could change how tests are run.
    pub settings: Option<Pattern>,
    /// A file that it needs, and that is taken from the problem or the reference if it is not provided.
    pub manifest: Option<String>,
    /// Where a submission of one file goes.
    pub entry: Option<String>,
    /// Matches a source that has tests. If this is set, provided sources are compiled once for the class.
    pub has_tests: Option<Pattern>,
    /// Matches a failure that is an uncaught exception.
    pub crash: Option<Pattern>,
    /// Each test has a run of its own, since starting one costs little.
    pub runs_alone: bool,
    /// The seconds that starting a run may take.
    pub startup: u16,
    /// The MiB that it needs beside the language's runtime.
    pub memory: u32,
    pub compile_time: Option<u16>,
}

impl Framework {
    /// The id of the entry for a problem's own command.
    pub const COMMAND: &str = "command";

    /// The frameworks that `tests` can name.
    pub fn presets() -> impl Iterator<Item = &'static Self> + Clone {
        ALL.iter().filter(|framework| framework.language.is_some())
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        Self::presets().find(|framework| framework.id == name).ok_or_else(|| {
            let known: Vec<_> = Self::presets().map(|framework| &*framework.id).collect();
            let advice = if name == "unittest" { "; pytest runs unittest's tests too" } else { "" };
            anyhow!("no framework is called {name:?}; there are {}{advice}", known.join(", "))
        })
    }

    /// `id` must come from the table.
    pub fn of(id: &str) -> &'static Self {
        ALL.iter().find(|framework| framework.id == id).expect("the id was checked when the problem was loaded")
    }

    /// The names and the contents of its scripts.
    pub fn scripts(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.files.iter().filter_map(|name| Some((&**name, SCRIPTS.get_file(name)?.contents_utf8()?)))
    }

    /// The frameworks that a suite may use: this one or, behind a problem's own command, any.
    pub fn candidates(&self) -> impl Iterator<Item = &'static Self> + Clone {
        Self::presets().filter(|other| self.language.is_none() || other.id == self.id)
    }

    pub fn is_settings(&self, name: &str) -> bool {
        self.candidates().flat_map(|framework| &framework.settings).any(|pattern| pattern.is_match(name))
    }
}
