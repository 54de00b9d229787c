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
    /// Nobody stated the convention.
    pub is_convention_assumed: bool,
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
    pub fn comparison(&self) -> Option<Comparison> {
        if let Self::Compare(comparison) = self { Some(*comparison) } else { None }
    }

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
    /// Each line of the answer must be somewhere in the output, in order.
    Contains,
    /// The numbers must agree, within this absolute or relative error if there is one. All else is ignored.
    Numbers(Option<f64>),
    /// Each line of the answer is a pattern to be found in the output, in order.
    Regex,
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
        let within = |tolerance| {
            let (absolute_tolerance, relative_tolerance) = (Some(tolerance), Some(tolerance));
            Self::Tokens(TokenRules { absolute_tolerance, relative_tolerance, ..TokenRules::default() })
        };
        Some(Ok(match text.split_once(':') {
            Some(("float", tolerance)) => return Some(parse_tolerance(tolerance).map(within)),
            Some(("numbers", tolerance)) => return Some(parse_tolerance(tolerance).map(Some).map(Self::Numbers)),
            _ => match text {
                "tokens" => Self::Tokens(TokenRules::default()),
                "lines" => Self::Lines,
                "exact" => Self::Exact,
                "float" => within(1e-6),
                "contains" => Self::Contains,
                "numbers" => Self::Numbers(None),
                "regex" => Self::Regex,
                _ => return None,
            },
        }))
    }

    /// Whether it ignores a part of the output.
    pub fn is_loose(self) -> bool {
        matches!(self, Self::Contains | Self::Numbers(_) | Self::Regex)
    }

    /// Whether its answers are written by people, and are not simply a right output.
    pub fn has_written_answers(self) -> bool {
        matches!(self, Self::Contains | Self::Regex)
    }
}

fn parse_tolerance(text: &str) -> Result<f64, String> {
    match text.parse() {
        Ok(value) if (0.0..1.0).contains(&value) => Ok(value),
        _ => Err(format!("the tolerance {text:?} must be a number from 0 to below 1, such as 1e-6")),
    }
}

/// A more forgiving way to compare, the strictest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Leniency {
    /// The problem's own checker, as it is.
    None,
    Tokens,
    IgnoreCase,
    Contains,
    ContainsIgnoringCase,
    Numbers,
}

impl Leniency {
    pub const ALL: [Self; 6] =
        [Self::None, Self::Tokens, Self::IgnoreCase, Self::Contains, Self::ContainsIgnoringCase, Self::Numbers];

    /// The comparison that it puts in the place of the problem's.
    pub fn comparison(self) -> Option<Comparison> {
        match self {
            Self::None | Self::IgnoreCase => None,
            Self::Tokens => Some(Comparison::Tokens(TokenRules::default())),
            Self::Contains | Self::ContainsIgnoringCase => Some(Comparison::Contains),
            Self::Numbers => Some(Comparison::Numbers(None)),
        }
    }

    pub fn ignores_case(self) -> bool {
        matches!(self, Self::IgnoreCase | Self::ContainsIgnoringCase)
    }
}

impl std::fmt::Display for Checker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Programs(_) => f.write_str("custom"),
            Self::Interactive { .. } => f.write_str("interactive"),
            Self::Compare(Comparison::Lines) => f.write_str("lines"),
            Self::Compare(Comparison::Exact) => f.write_str("exact"),
            Self::Compare(Comparison::Contains) => f.write_str("contains"),
            Self::Compare(Comparison::Regex) => f.write_str("regex"),
            Self::Compare(Comparison::Numbers(None)) => f.write_str("numbers"),
            Self::Compare(Comparison::Numbers(Some(tolerance))) => write!(f, "numbers:{tolerance:e}"),
            Self::Compare(Comparison::Tokens(rules)) => match rules.absolute_tolerance.or(rules.relative_tolerance) {
                Some(tolerance) => write!(f, "float:{tolerance:e}"),
                None => f.write_str("tokens"),
            },
        }
    }
}
