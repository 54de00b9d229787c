//! The built-in ways to compare an output with an answer, and their names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    /// Tokens must agree.
    Tokens(TokenRules),
    /// Bytes must agree, apart from line ends.
    Exact,
    /// The lines that are not blank must agree token by token, in any order.
    SortedLines,
    /// Tokens must agree, in any order.
    SortedTokens,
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
    pub spacing: Spacing,
    /// With either tolerance, a token of the answer that is a number accepts any number within one of them.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

/// How far the white space around the tokens must agree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Spacing {
    #[default]
    Free,
    /// Tokens share a line as they do in the answer, and blank lines are free.
    NonblankLines,
    /// Each token is on the same line as in the answer.
    SameLines,
    /// Only the spaces at the ends of lines, and blank lines at the end, are free.
    TrimmedLines,
    /// Only blank lines at the end are free.
    WholeLines,
    /// Only the final newline is free.
    AllLines,
    /// Every byte counts, those of line ends too.
    Exact,
}

/// What testlib adds to its tolerances, so that an error of just that size passes.
const SLACK: f64 = 1e-15;

const NAMED: [(&str, Comparison); 11] = [
    ("tokens", Comparison::spaced(Spacing::Free)),
    ("lines", Comparison::LINES),
    ("nonblank-lines", Comparison::spaced(Spacing::NonblankLines)),
    ("trimmed-lines", Comparison::spaced(Spacing::TrimmedLines)),
    ("whole-lines", Comparison::spaced(Spacing::AllLines)),
    ("sorted-lines", Comparison::SortedLines),
    ("sorted-tokens", Comparison::SortedTokens),
    ("exact", Comparison::Exact),
    ("contains", Comparison::Contains),
    ("numbers", Comparison::Numbers(None)),
    ("regex", Comparison::Regex),
];

/// The checkers that come with testlib, and that accept what a built-in comparison does.
const STOCK: [(&str, Comparison); 16] = [
    ("wcmp", Comparison::spaced(Spacing::Free)),
    ("ncmp", Comparison::spaced(Spacing::Free)),
    ("icmp", Comparison::spaced(Spacing::Free)),
    ("hcmp", Comparison::spaced(Spacing::Free)),
    ("uncmp", Comparison::SortedTokens),
    ("lcmp", Comparison::LINES),
    ("fcmp", Comparison::spaced(Spacing::WholeLines)),
    ("nyesno", Comparison::Tokens(TokenRules { ignore_case: true, ..TokenRules::LITERAL })),
    ("yesno", Comparison::Tokens(TokenRules { ignore_case: true, ..TokenRules::LITERAL })),
    ("rcmp4", Comparison::within(1e-4 + SLACK)),
    ("rcmp6", Comparison::within(1e-6 + SLACK)),
    ("dcmp", Comparison::within(1e-6 + SLACK)),
    ("rcmp9", Comparison::within(1e-9 + SLACK)),
    ("rcmp", Comparison::within_absolute(1.5e-6 + SLACK)),
    ("acmp", Comparison::within_absolute(1.5e-6 + SLACK)),
    ("rncmp", Comparison::within_absolute(1.5e-5 + SLACK)),
];

impl TokenRules {
    const LITERAL: Self =
        Self { ignore_case: false, spacing: Spacing::Free, absolute_tolerance: None, relative_tolerance: None };
}

impl Comparison {
    pub const LINES: Self = Self::spaced(Spacing::SameLines);

    pub const fn spaced(spacing: Spacing) -> Self {
        Self::Tokens(TokenRules { spacing, ..TokenRules::LITERAL })
    }

    const fn within(tolerance: f64) -> Self {
        let (absolute_tolerance, relative_tolerance) = (Some(tolerance), Some(tolerance));
        Self::Tokens(TokenRules { absolute_tolerance, relative_tolerance, ..TokenRules::LITERAL })
    }

    const fn within_absolute(tolerance: f64) -> Self {
        Self::Tokens(TokenRules { absolute_tolerance: Some(tolerance), ..TokenRules::LITERAL })
    }

    /// `None` if `text` names no built-in checker.
    pub fn parse(text: &str) -> Option<Result<Self, String>> {
        match text.split_once(':') {
            Some(("float", tolerance)) => Some(parse_tolerance(tolerance).map(Self::within)),
            Some(("numbers", tolerance)) => Some(parse_tolerance(tolerance).map(Some).map(Self::Numbers)),
            _ if text == "float" => Some(Ok(Self::within(1e-6))),
            _ => NAMED.iter().find(|(name, _)| *name == text).map(|(_, comparison)| Ok(*comparison)),
        }
    }

    /// What stands for one of testlib's own checkers, named as `wcmp` or `std::wcmp.cpp`.
    pub fn of_stock_checker(name: &str) -> Option<Self> {
        let name = name.strip_prefix("std::").map_or(name, |file| file.trim_end_matches(".cpp"));
        STOCK.iter().find(|(known, _)| *known == name).map(|(_, comparison)| *comparison)
    }

    /// Whether its name says all about it, apart from letter case.
    pub fn has_name(self) -> bool {
        let name = self.to_string();
        let named = Self::parse(&name).and_then(Result::ok).or(Self::of_stock_checker(&name));
        named == Some(self.heeding_case())
    }

    fn heeding_case(self) -> Self {
        if let Self::Tokens(rules) = self { Self::Tokens(TokenRules { ignore_case: false, ..rules }) } else { self }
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

impl std::fmt::Display for Comparison {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let named = NAMED.iter().chain(&STOCK).find(|(_, comparison)| *comparison == self.heeding_case());
        match (named, self) {
            (Some((name, _)), _) => f.write_str(name),
            (_, Self::Numbers(Some(tolerance))) => write!(f, "numbers:{tolerance:e}"),
            (_, Self::Tokens(rules)) => match rules.absolute_tolerance.or(rules.relative_tolerance) {
                Some(tolerance) => write!(f, "float:{tolerance:e}"),
                None => f.write_str("tokens"),
            },
            _ => f.write_str("tokens"),
        }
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
