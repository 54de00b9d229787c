use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Allowance, Builtin, Finding, Group, Limits, Source, Submission, Tool};

/// Everything needed to judge, whichever format it was loaded from.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub name: String,
    /// Paths in the problem start with this, as the user gave it.
    pub root: PathBuf,
    /// The folder is a copy in the cache, so writing in it would be lost.
    pub is_copy: bool,
    /// In case order.
    pub cases: Vec<Case>,
    /// Without it, each case is an equal share of 100.
    pub scoring: Option<Group>,
    pub limits: Limits,
    /// By language id.
    pub allowances: BTreeMap<String, Allowance>,
    pub checker: Checker,
    pub reference: Option<Tool>,
    /// Besides that of a built-in reference.
    pub validators: Vec<Validator>,
    /// For `stress`.
    pub generator: Option<Tool>,
    /// Feed inputs byte for byte, rather than as UTF-8 with LF.
    pub raw_input: bool,
    /// Further paths that programs may read.
    pub readable: Vec<PathBuf>,
    /// Its own programs with known verdicts.
    pub labelled: Vec<Submission>,
    /// What loading noticed but could live with.
    pub findings: Vec<Finding>,
}

impl Problem {
    pub fn builtin(&self) -> Option<Builtin> {
        match self.reference {
            Some(Tool::Builtin(builtin)) => Some(builtin),
            _ => None,
        }
    }

    pub fn limits_for(&self, language: Option<&str>) -> Limits {
        language.and_then(|id| self.allowances.get(id)).map_or(self.limits, |allowance| self.limits.with(allowance))
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: Arc<str>,
    /// Where the input is or, for a case with a recipe, where `gen` writes it.
    pub input: PathBuf,
    /// Makes the input, in the cache, unless the file exists.
    pub recipe: Option<Recipe>,
    /// Where the answer is, or belongs.
    pub answer: PathBuf,
    pub has_answer: bool,
    pub sample: bool,
    /// Feedback shows nothing of it.
    pub hidden: bool,
    /// Replaces the problem's checker.
    pub checker: Option<Arc<Checker>>,
}

impl Case {
    pub fn new(name: &str, input: PathBuf, answer: PathBuf, has_answer: bool) -> Self {
        Self { name: name.into(), input, recipe: None, answer, has_answer, sample: false, hidden: false, checker: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub generator: Tool,
    pub arguments: Vec<String>,
}

/// Reads an input on standard input.
#[derive(Clone, Debug, PartialEq)]
pub struct Validator {
    pub program: Source,
    /// The exit codes that mean valid.
    pub valid_codes: Vec<i32>,
}

impl Validator {
    /// Accepts both testlib's code for a valid input and that of Kattis.
    pub fn accepting_0_or_42(program: Source) -> Self {
        Self { program, valid_codes: vec![0, 42] }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Checker {
    Compare(Comparison),
}

impl Default for Checker {
    fn default() -> Self {
        Self::Compare(Comparison::Tokens(TokenRules::default()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    /// Tokens must agree, however they are spaced.
    Tokens(TokenRules),
    /// Tokens must agree line by line.
    Lines,
    /// Bytes must agree, apart from line ends.
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TokenRules {
    pub ignore_case: bool,
    /// The bytes between the tokens must agree too.
    pub exact_spacing: bool,
    /// With either tolerance, a token of the answer that is a number accepts any number within one of them.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

impl Comparison {
    /// `None` if `text` names no built-in checker.
    pub fn parse(text: &str) -> Option<Result<Self, String>> {
        let tolerance = match text {
            "tokens" => return Some(Ok(Self::Tokens(TokenRules::default()))),
            "lines" => return Some(Ok(Self::Lines)),
            "exact" => return Some(Ok(Self::Exact)),
            "float" => "1e-6",
            _ => text.strip_prefix("float:")?,
        };
        Some(match tolerance.parse::<f64>() {
            Ok(value) if (0.0..1.0).contains(&value) => Ok(Self::Tokens(TokenRules {
                absolute_tolerance: Some(value),
                relative_tolerance: Some(value),
                ..TokenRules::default()
            })),
            _ => Err(format!("the tolerance {tolerance:?} must be a number from 0 to below 1, such as 1e-6")),
        })
    }
}

impl std::fmt::Display for Checker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Compare(Comparison::Lines) => f.write_str("lines"),
            Self::Compare(Comparison::Exact) => f.write_str("exact"),
            Self::Compare(Comparison::Tokens(rules)) => match rules.absolute_tolerance.or(rules.relative_tolerance) {
                Some(tolerance) => write!(f, "float:{tolerance:e}"),
                None => f.write_str("tokens"),
            },
        }
    }
}
