use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Consequence;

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
    /// Set if a grade may depend on it: the flag, key or rename that removes the doubt. The message ends with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settled_by: Option<String>,
    /// It is known to quote no hidden case, since its file belongs to a visible one.
    #[serde(skip)]
    pub is_of_visible_case: bool,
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
        let (path, message) = (path.display().to_string(), message.into());
        Self { severity: kind.severity(), kind, path, message, line: None, settled_by: None, is_of_visible_case: false }
    }

    /// `cases/7.in, line 3: ...` where the message names a line, else `cases/7.in: ...`.
    pub fn sentence(&self) -> String {
        let joint = match self.line {
            _ if self.path.is_empty() => "",
            Some(_) => ", ",
            None => ": ",
        };
        format!("{}{joint}{}", self.path.replace('\n', " "), self.message)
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
    /// A file is named like settings or build rules, and was not read.
    UnreadFile,
    /// The judge guessed what a file or a folder is, as when it chose among several programs.
    Guess,
    /// A checker or an interactor accepts nonsense, or rejects answers that it accepts in another convention.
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
    /// An answer gives a loose checker nothing to look for.
    EmptyAnswer,
    /// Work could not be matched to one student on the roster.
    NotOnRoster,
    /// Settings that decide verdicts are not applied.
    UnreadSettings,
    /// A case's command line is in a file that is not read.
    UnreadCommandLine,
    /// One folder seems to hold the cases of several problems.
    SeveralProblems,
    /// A checker or an interactor names a data file that it does not get.
    MissingCheckerData,
    /// Another judge's settings say what the cases are worth.
    UnreadPoints,
    /// Cases, or a problem of an assignment, would be left out of the score.
    UnreadCases,
    /// A program is named like a checker, but outputs are only compared.
    UnusedChecker,
    /// A program is named like an interactor or a driver, and is not used.
    UnusedProgram,
    /// An allowance is for no known language.
    UnusedAllowance,
    /// A driver, a command or a case's arguments name a data file that programs do not get.
    MissingData,
    /// A case's arguments look as if they were meant for a shell.
    DoubtfulArguments,
    /// A checker rejects the answers themselves, or an interactor rejects a whole class.
    RejectedAnswers,
    /// No program of a class works, and most fail with one error.
    SharedError,
    /// A checker gives points, and nothing says how many a case can earn.
    UnscaledPoints,
    /// A loose checker accepts one output for cases whose answers differ.
    ConstantOutput,
    /// A student handed in something that was not graded, and that may be the program.
    UngradedFile,
    /// It is not known which of a student's attempts is the newest.
    UnknownAttempt,
    /// The newest attempt lacks a program that an older one has.
    PartialAttempt,
    /// Work that could not be matched to anybody may be this student's.
    UnmatchedWork,
    /// The course site says that the work is a draft, is still to come, or is not in the download.
    UnfinishedWork,
    /// The course site's word on whether the work was late cannot be read.
    UnknownLateness,
}

impl FindingKind {
    /// A doubt becomes an error once it costs somebody a score.
    fn severity(self) -> Severity {
        match self.consequence() {
            _ if self == Self::Written => Severity::Note,
            Consequence::Failure => Severity::Error,
            _ => Severity::Warning,
        }
    }

    /// As in the JSON report.
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }
}
