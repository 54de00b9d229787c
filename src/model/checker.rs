use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Source;

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there are a few for each problem")]
pub enum Checker {
    Compare(Comparison),
    /// All must accept.
    Programs(Vec<CheckerProgram>),
    /// The interactor talks with the submission. A checker may then judge the log that it wrote.
    Interactive {
        interactor: CheckerProgram,
        then: Option<CheckerProgram>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct CheckerProgram {
    pub source: Source,
    pub convention: Convention,
    /// After those of the convention.
    pub arguments: Vec<String>,
}

/// How a checker or an interactor is called, and how it answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    /// Called with input, output and answer; the exit code is the verdict
    #[default]
    Testlib,
    /// Called with input, answer and a feedback folder; reads the output, and exits with 42 or 43
    Kattis,
    /// Called with input, answer and output; prints a score from 0 to 1
    Cms,
    /// Called with input, answer and output; exits with 0 to accept, and with another code to reject
    Hustoj,
    /// Called with input, output and answer; prints OK or WRONG, a comment and a percentage, a line each
    Sinol,
}

impl Convention {
    pub const ALL: [Self; 5] = [Self::Testlib, Self::Kattis, Self::Cms, Self::Hustoj, Self::Sinol];

    pub fn name(self) -> &'static str {
        match self {
            Self::Testlib => "testlib",
            Self::Kattis => "kattis",
            Self::Cms => "cms",
            Self::Hustoj => "hustoj",
            Self::Sinol => "sinol",
        }
    }
}

/// What a number from a checker means for a case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// This number earns all of the case's points.
    OutOf(f64),
    /// The number is the points, with no known maximum. With `required`, an accepted output must get one.
    Points { required: bool },
    /// It is ignored.
    Ignored,
    /// Giving one is a fault of the checker.
    Forbidden,
}

impl Default for Scale {
    fn default() -> Self {
        Self::OutOf(1.0)
    }
}

impl Checker {
    pub fn programs(&self) -> Vec<&CheckerProgram> {
        match self {
            Self::Compare(_) => Vec::new(),
            Self::Programs(programs) => programs.iter().collect(),
            Self::Interactive { interactor, then } => [interactor].into_iter().chain(then).collect(),
        }
    }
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
            Self::Programs(_) => f.write_str("custom"),
            Self::Interactive { .. } => f.write_str("interactive"),
            Self::Compare(Comparison::Lines) => f.write_str("lines"),
            Self::Compare(Comparison::Exact) => f.write_str("exact"),
            Self::Compare(Comparison::Tokens(rules)) => match rules.absolute_tolerance.or(rules.relative_tolerance) {
                Some(tolerance) => write!(f, "float:{tolerance:e}"),
                None => f.write_str("tokens"),
            },
        }
    }
}
