//! The results of a command. These types are the JSON report: fields may be added, never renamed.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Limits, Tier, Verdict};

pub const REPORT_VERSION: u32 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// The version of judgekit that wrote it.
    pub judgekit: String,
    pub command: Command,
    pub host: Host,
    pub sandbox: Tier,
    /// What was not protected, in a tier below the strongest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sandbox_warning: Option<String>,
    /// The run was stopped; what it did not reach is SKIP.
    #[serde(default)]
    pub interrupted: bool,
    pub problems: Vec<ProblemReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Test,
    Grade,
    Regen,
    Gen,
}

/// The machine that judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Host {
    pub name: String,
    pub processor: String,
}

impl Report {
    pub fn submissions(&self) -> impl Iterator<Item = &SubmissionReport> {
        self.problems.iter().flat_map(|problem| &problem.submissions)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.problems.iter().flat_map(|problem| &problem.findings)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ProblemReport {
    pub name: String,
    /// Before any allowance for a language.
    pub limits: LimitsReport,
    pub checker: String,
    /// In case order, as every submission's cases are.
    pub cases: Vec<CaseInfo>,
    pub findings: Vec<Finding>,
    pub submissions: Vec<SubmissionReport>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LimitsReport {
    pub time_ms: f64,
    pub memory_kib: u64,
    pub output_bytes: u64,
}

impl From<Limits> for LimitsReport {
    fn from(limits: Limits) -> Self {
        Self { time_ms: milliseconds(limits.time), memory_kib: limits.memory >> 10, output_bytes: limits.output }
    }
}

/// To the microsecond.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CaseInfo {
    pub name: Arc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// The start of the input, for a case that somebody failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<String>,
    /// A drawing of the solution, for a small case of a built-in problem that somebody failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub explanation: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionReport {
    pub name: String,
    pub path: String,
    pub language: Option<String>,
    /// That of the first failing case; any JE wins.
    pub verdict: Verdict,
    /// Null when no fair score can be given: after a JE or an interruption.
    pub score: Option<f64>,
    pub max_score: f64,
    /// About the first failure; for CE, the compiler's words.
    pub message: String,
    /// With the allowance for its language.
    pub limits: LimitsReport,
    #[serde(default, skip_serializing_if = "is_default")]
    pub late: bool,
    /// The label folder that it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// A known mistake that would give exactly these outputs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hint: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupScore>,
    /// Empty when there was no program to run.
    pub cases: Vec<CaseResult>,
}

impl SubmissionReport {
    /// The index of the case that decided the verdict, unless that is AC.
    pub fn deciding_case(&self) -> Option<usize> {
        self.cases.iter().position(|case| case.verdict == self.verdict && self.verdict != Verdict::Ac)
    }

    /// The one line of the message that says most.
    pub fn reason(&self) -> &str {
        let complaint =
            self.message.lines().find(|line| self.verdict == Verdict::Ce && line.to_lowercase().contains("error"));
        complaint.or(self.message.lines().next()).unwrap_or_default().trim()
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }

    /// Of the cases that ran.
    pub fn slowest(&self) -> Option<&CaseResult> {
        self.cases.iter().filter(|case| case.ran()).max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms))
    }

    pub fn peak_memory_kib(&self) -> Option<u64> {
        self.cases.iter().map(|case| case.memory_kib).max().filter(|&kib| kib > 0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupScore {
    pub name: String,
    pub score: f64,
    pub max_score: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub message: String,
    /// The part of the case's points that a checker gave, where that is neither all nor nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub share: Option<f64>,
    /// The first run was in doubt, so this is the result of a second, made alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rerun: bool,
    /// Accepted with little time to spare.
    #[serde(default, skip_serializing_if = "is_default")]
    pub near_limit: bool,
    /// Taken from the cache or from an identical program.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reused: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Option<Box<Detail>>,
}

impl CaseResult {
    /// A result without a run behind it.
    pub fn unmeasured(name: Arc<str>, verdict: Verdict, message: String) -> Self {
        Self {
            name,
            verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            message,
            share: None,
            rerun: false,
            near_limit: false,
            reused: false,
            detail: None,
        }
    }

    pub fn ran(&self) -> bool {
        self.wall_ms > 0.0
    }
}

/// Short excerpts that show a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Detail {
    /// The answer, around the first difference.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected: Option<String>,
    /// The output, around the first difference.
    #[serde(default, skip_serializing_if = "is_default")]
    pub actual: Option<String>,
    /// The end of standard error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stderr: Option<String>,
}

/// Something wrong with the problem rather than with a submission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    pub kind: FindingKind,
    pub path: String,
    pub message: String,
}

impl Finding {
    pub fn new(kind: FindingKind, path: &Path, message: impl Into<String>) -> Self {
        Self { severity: kind.severity(), kind, path: path.display().to_string(), message: message.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    /// An answer file has no input.
    OrphanAnswer,
    /// Files that look like cases were passed over.
    IgnoredFiles,
    /// A file stands where a recipe would write, and was kept.
    HandMade,
    /// A file was written.
    Written,
}

impl FindingKind {
    fn severity(self) -> Severity {
        match self {
            Self::InvalidInput | Self::MissingAnswer | Self::StaleAnswer | Self::ReferenceFailed | Self::JudgeError => {
                Severity::Error
            }
            Self::OrphanAnswer | Self::IgnoredFiles | Self::HandMade => Severity::Warning,
            Self::Written => Severity::Note,
        }
    }

    /// As in the JSON report.
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }
}
