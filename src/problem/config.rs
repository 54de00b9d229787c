//! The keys of `problem.toml`. Their doc comments are the descriptions in its schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::model::Convention;

pub const CONFIG_FILE: &str = "problem.toml";

/// The settings of a problem. Every key is optional, and paths are relative to this file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The name in reports. By default, that of the folder.
    pub name: Option<String>,
    /// CPU time for a case: seconds, or text such as "500ms". By default, 2.
    #[schemars(with = "Option<Amount>")]
    pub time_limit: Option<Spanned<Amount>>,
    /// Memory for a case: MiB, or text such as "1GiB". By default, 256.
    #[schemars(with = "Option<Amount>")]
    pub memory_limit: Option<Spanned<Amount>>,
    /// Output for a case: MiB, or text such as "512KiB". By default, 64.
    #[schemars(with = "Option<Amount>")]
    pub output_limit: Option<Spanned<Amount>>,
    /// How outputs are judged: "tokens" (the default), "lines", "exact", "float", "float:1e-6" or a program's path.
    #[schemars(with = "Option<String>")]
    pub checker: Option<Spanned<String>>,
    /// The program that talks with a submission, which makes the problem interactive.
    #[schemars(with = "Option<String>")]
    pub interactor: Option<Spanned<String>>,
    /// How the checker program and the interactor are called, and how they answer. By default, "testlib".
    #[schemars(with = "Option<Convention>")]
    pub convention: Option<Spanned<Convention>>,
    /// The number from a checker that earns all of a case's points. By default, 1.
    #[schemars(with = "Option<f64>")]
    pub checker_scale: Option<Spanned<f64>>,
    /// CPU time for one run of a checker, an interactor or a validator. By default, 30 seconds.
    #[schemars(with = "Option<Amount>")]
    pub checker_time_limit: Option<Spanned<Amount>>,
    /// The name of the file that programs read, rather than standard input.
    #[schemars(with = "Option<String>")]
    pub input_file: Option<Spanned<String>>,
    /// The name of the file that programs write, rather than standard output.
    #[schemars(with = "Option<String>")]
    pub output_file: Option<Spanned<String>>,
    /// The program that gives the answers: a path or a built-in name.
    #[schemars(with = "Option<String>")]
    pub reference: Option<Spanned<String>>,
    /// The folder of cases. By default "cases" if that exists, else this folder.
    #[schemars(with = "Option<String>")]
    pub cases: Option<Spanned<String>>,
    /// The folder of label folders such as "accepted". By default, "submissions".
    pub submissions: Option<String>,
    /// Whether programs get inputs as UTF-8 with LF, however they were saved. By default, true.
    pub normalize_input: Option<bool>,
    /// Further paths that programs may read. "~/" is the home folder.
    #[schemars(with = "Option<Paths>")]
    pub allow_read: Option<Spanned<Paths>>,
    /// The program that makes inputs: a path or a built-in name. By default, the reference if that is built in.
    #[schemars(with = "Option<String>")]
    pub generator: Option<Spanned<String>>,
    /// Programs that read an input, and exit with 0 or 42 if it is valid.
    #[schemars(with = "Option<Paths>")]
    pub validator: Option<Spanned<Paths>>,
    /// What is added to the limits, by language.
    #[schemars(with = "Option<BTreeMap<String, AllowanceConfig>>")]
    pub allowances: Option<BTreeMap<String, AllowanceConfig>>,
    /// Generated cases: the arguments for the generator, by case name.
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub recipes: Option<BTreeMap<String, Spanned<String>>>,
    /// Globs for the cases that feedback shows nothing of.
    #[schemars(with = "Option<Paths>")]
    pub hidden: Option<Spanned<Paths>>,
    /// Cases that are scored together. Without groups, each case is an equal share of 100.
    pub groups: Option<Vec<GroupConfig>>,
}

/// Cases that are scored together.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupConfig {
    /// Its name in reports and in "requires".
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// Globs for its cases or their folders. By default, the group's name.
    #[schemars(with = "Option<Paths>")]
    pub cases: Option<Spanned<Paths>>,
    /// What the whole group is worth.
    #[schemars(with = "f64")]
    pub points: Spanned<f64>,
    /// By default, "all-or-nothing".
    pub scoring: Option<Scoring>,
    /// Groups whose cases must all pass for this one to score.
    #[schemars(with = "Option<Vec<String>>")]
    pub requires: Option<Vec<Spanned<String>>>,
    /// Whether feedback shows nothing of its cases. By default, false.
    pub hidden: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// The points are earned only if every case passes.
    AllOrNothing,
    /// Each case earns an equal share of the points.
    PerCase,
}

/// A language's limit is the problem's limit times the factor, plus the extra.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AllowanceConfig {
    /// From 0.01 to 100. By default, 1.
    #[schemars(with = "Option<f64>")]
    pub time_factor: Option<Spanned<f64>>,
    /// Seconds, or text such as "500ms".
    #[schemars(with = "Option<Amount>")]
    pub extra_time: Option<Spanned<Amount>>,
    /// From 0.01 to 100. By default, 1.
    #[schemars(with = "Option<f64>")]
    pub memory_factor: Option<Spanned<f64>>,
    /// MiB, or text such as "1GiB".
    #[schemars(with = "Option<Amount>")]
    pub extra_memory: Option<Spanned<Amount>>,
}

/// A number, or a number with a unit.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, or a number with a unit in quotes")]
pub enum Amount {
    Number(f64),
    Text(String),
}

impl Amount {
    pub fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}

/// One path, or a list of them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a path in quotes, or a list of them")]
pub enum Paths {
    One(String),
    Many(Vec<String>),
}

impl Paths {
    pub fn list(&self) -> &[String] {
        match self {
            Self::One(path) => std::slice::from_ref(path),
            Self::Many(paths) => paths,
        }
    }
}
