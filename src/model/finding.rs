use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something that staff should know besides the verdicts: a fault of the problem, a guess, or a file that was not read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    pub kind: FindingKind,
    pub path: String,
    pub message: String,
    /// The line of the file that it is about, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

impl Finding {
    /// The gravest first, then by path, and each once.
    pub fn put_in_order(findings: &mut Vec<Self>) {
        findings.sort_by(|a, b| {
            let by_path = || alphanumeric_sort::compare_str(&a.path, &b.path);
            a.severity.cmp(&b.severity).then_with(by_path).then_with(|| a.message.cmp(&b.message))
        });
        findings.dedup();
    }

    pub fn new(kind: FindingKind, path: &Path, message: impl Into<String>) -> Self {
        Self { severity: kind.severity(), kind, path: path.display().to_string(), message: message.into(), line: None }
    }

    /// For what is worth knowing, but should not fail a strict check.
    pub fn into_note(self) -> Self {
        Self { severity: Severity::Note, ..self }
    }

    /// The message names the line too, for readers of the JSON report who know only that field.
    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), message: format!("line {line}: {}", self.message), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// A validator refuses an input.
    InvalidInput,
    /// An input has no answer file.
    MissingAnswer,
    /// An answer file disagrees with the reference.
    StaleAnswer,
    /// The reference gave no answer for an input.
    ReferenceFailed,
    /// The judge, the machine or one of the problem's own programs failed.
    JudgeError,
    /// A labelled submission does not get its label's verdict.
    UnexpectedVerdict,
    /// One of several problems cannot be loaded.
    BadProblem,
    /// Two cases have the same input.
    DuplicateInput,
    /// Every case has the same answer.
    SameAnswers,
    /// An accepted submission uses more than half of its time.
    NearLimit,
    /// A labelled submission was skipped, since its language is not installed.
    MissingToolchain,
    /// An answer file has no input.
    OrphanAnswer,
    /// Files that look like cases were ignored.
    IgnoredFiles,
    /// A setting has no effect.
    IgnoredSetting,
    /// A failure may be due to a case file's encoding.
    UnknownEncoding,
    /// A file stands where a recipe would write, and was kept.
    HandMade,
    /// A file looks like settings, a checker, cases or build rules, and was not read.
    UnreadFile,
    /// The judge guessed what a file or a folder is, as when it chose among several programs.
    Guess,
    /// A checker accepts nonsense, or rejects answers that it accepts in another convention.
    DoubtfulChecker,
    /// A check ran no solution.
    NothingRan,
    /// A generator makes few distinct inputs.
    WeakGenerator,
    /// An answer file cannot be used, as when it is no regular expression.
    BadAnswer,
    /// Most of a class fails only on what a setting would forgive.
    StrictChecker,
    /// A file was written.
    Written,
}

impl FindingKind {
    fn severity(self) -> Severity {
        match self {
            Self::InvalidInput
            | Self::MissingAnswer
            | Self::StaleAnswer
            | Self::ReferenceFailed
            | Self::JudgeError
            | Self::UnexpectedVerdict
            | Self::UnknownEncoding
            | Self::BadAnswer
            | Self::BadProblem => Severity::Error,
            Self::OrphanAnswer
            | Self::IgnoredFiles
            | Self::IgnoredSetting
            | Self::HandMade
            | Self::DuplicateInput
            | Self::SameAnswers
            | Self::NearLimit
            | Self::UnreadFile
            | Self::Guess
            | Self::DoubtfulChecker
            | Self::NothingRan
            | Self::WeakGenerator
            | Self::StrictChecker
            | Self::MissingToolchain => Severity::Warning,
            Self::Written => Severity::Note,
        }
    }

    /// As in the JSON report.
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }
}
