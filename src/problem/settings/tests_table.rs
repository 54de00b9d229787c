//! The setting `tests`, which is a framework's name or a table.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::flag_table::Words;

/// The name of a framework, or a table.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum TestsConfig {
    Framework(String),
    Table(TestsTable),
}

/// How unit tests are run.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestsTable {
    /// pytest, junit, googletest, catch2, cargo or node.
    pub framework: Option<String>,
    /// Arguments for the framework.
    pub args: Option<Words>,
    /// Without a framework, a shell line that writes JUnit XML; {tests} in it stands for the tests to run. With
    /// googletest or catch2, the program that "build" makes.
    pub run: Option<String>,
    /// The file that the line writes, or a glob for several.
    pub results: Option<String>,
    /// In a handout, which has no reference: the names of the files that students hand in.
    pub files: Option<Vec<PathBuf>>,
    /// In a handout: the tests.
    pub list: Option<Vec<TestConfig>>,
}

/// A unit test of a handout.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestConfig {
    /// The name of its case.
    pub name: String,
    /// What its framework knows it by.
    pub selector: String,
    /// The provided file that it is in.
    pub file: Option<PathBuf>,
}

impl TestsConfig {
    pub fn table(&self) -> TestsTable {
        match self {
            Self::Framework(name) => TestsTable { framework: Some(name.clone()), ..TestsTable::default() },
            Self::Table(table) => table.clone(),
        }
    }
}

impl From<String> for TestsConfig {
    fn from(name: String) -> Self {
        Self::Framework(name)
    }
}

/// Unlike a derived one, this names a key that is unknown.
impl<'de> Deserialize<'de> for TestsConfig {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(source)? {
            toml::Value::String(name) => Ok(Self::Framework(name)),
            table @ toml::Value::Table(_) => table.try_into().map(Self::Table).map_err(D::Error::custom),
            _ => Err(D::Error::custom("expected a framework in quotes, such as \"pytest\", or a table")),
        }
    }
}
