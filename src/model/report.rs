//! The results of a command. These types are the JSON report, and a stored one must open in every later release.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::omitted::is_default;
use super::{
    ClassLayout, Code, Commit, Consequence, Decision, Detail, Extent, FileInfo, Finding, GroupScore, IgnoredFile,
    Limits, ManualPart, Person, Picture, ScoreHistory, Severity, Shard, SkipReason, SubtaskVerdict, Tier, Verdict,
    Withheld,
};

pub const REPORT_VERSION: u32 = 1;
/// How a report writes the maximum of a score that has none.
pub const NO_MAXIMUM: f64 = 0.0;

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
    /// From `grade --list`: nothing was judged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub listing: bool,
    /// Warnings count as failures.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strict: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shard: Option<Shard>,
    /// From `grade`: set if the problems were handed in together. Each then has the same submissions, in the same order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub assignment: Option<AssignmentReport>,
    /// From `grade`: what was ignored or guessed when the class and its roster were read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warnings: Vec<String>,
    /// From `grade`: what lay among the work, and was not graded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: Vec<IgnoredFile>,
    /// From `grade`: the globs of `--case`, or the folder inside the problem, if they left some cases out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selection: Vec<String>,
    /// The path of the roster, as it was given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub roster: Option<String>,
    /// The roster is a Moodle worksheet without groups, so Moodle takes a student's feedback by their `id`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_moodle_ids: bool,
    /// The deadline by which commits were chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub due: Option<String>,
    /// The parts that are marked by hand. They count in each student's `score` and `max_score`, or in their total.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manual: Vec<ManualPart>,
    /// The percentage of its score that late work loses.
    #[serde(default, skip_serializing_if = "is_default")]
    pub late_penalty: Option<f64>,
    /// The path of the report that the previous scores are from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous: Option<String>,
    pub problems: Vec<ProblemReport>,
}

/// The sums of an assignment, whose problems' scores are scaled to their points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AssignmentReport {
    pub name: String,
    /// 0 if some problem has no maximum.
    pub max_score: f64,
    /// One for each student.
    pub totals: Vec<Total>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Total {
    pub name: String,
    #[serde(flatten)]
    pub person: Person,
    /// That of the first failing problem; any JE wins. It is PC if some are accepted and the rest left out.
    pub verdict: Verdict,
    /// Null if that of any problem is, unless the staff set it.
    pub score: Option<f64>,
    #[serde(flatten)]
    pub history: ScoreHistory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Test,
    Grade,
    Regen,
    Gen,
    Check,
    Stress,
}

/// The machine that judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Host {
    pub name: String,
    pub processor: String,
}

impl Report {
    pub fn submissions(&self) -> impl Iterator<Item = &SubmissionReport> + Clone {
        self.problems.iter().flat_map(|problem| &problem.submissions)
    }

    /// For an assignment: one student's results, each with its problem.
    pub fn results_of(&self, student: usize) -> impl Iterator<Item = (&ProblemReport, &SubmissionReport)> + Clone {
        self.problems.iter().filter_map(move |problem| Some((problem, problem.submissions.get(student)?)))
    }

    /// What the parts that are marked by hand add to the maximum.
    pub fn manual_points(&self) -> f64 {
        self.manual.iter().map(|part| part.points).sum()
    }

    pub fn is_uncontained(&self) -> bool {
        self.sandbox == Tier::Limits
    }

    /// A doubt about a problem that has cost somebody a score.
    pub fn open_doubt(&self) -> Option<&Finding> {
        let is_doubt = |finding: &Finding| matches!(finding.kind.consequence(), Consequence::JudgeError(_));
        self.findings().find(|finding| finding.severity == Severity::Error && is_doubt(finding))
    }

    pub fn fails_on(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Error || (self.strict && finding.severity == Severity::Warning)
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
    /// If it has unit tests: their framework, or "command".
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests: Option<String>,
    /// The most that a submission can score, or 0 if there is no maximum.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_score: Option<f64>,
    /// In an assignment: what it is worth, or 0 if it has no maximum.
    #[serde(default, skip_serializing_if = "is_default")]
    pub points: Option<f64>,
    /// From `grade`: how the students were told apart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub layout: Option<ClassLayout>,
    /// In case order, as every submission's cases are.
    pub cases: Vec<CaseInfo>,
    pub findings: Vec<Finding>,
    /// The problem was in doubt, and its reference was judged like a submission and accepted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reference_passes: bool,
    pub submissions: Vec<SubmissionReport>,
    /// From `grade`: each list names the submissions whose code is the same, unless they are one team's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub identical: Vec<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stress: Option<Stress>,
}

/// How a search for a failing input went. The failure itself is the submission's one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stress {
    pub seed: u64,
    /// Inputs that the solution got right before the failure, or in all.
    pub passed: u64,
    /// How many of those were different from each other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub distinct: Option<u64>,
    /// There was no reference and no checker program, so only crashes and exceeded limits could be found.
    #[serde(default, skip_serializing_if = "is_default")]
    pub compared_nothing: bool,
    /// The size of the failing input before it was shrunk.
    pub found_bytes: Option<u64>,
    /// The shrunk input, unless it is larger than 64 KiB.
    pub input: Option<String>,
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

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CaseInfo {
    pub name: Arc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// The start of the input, for a case that somebody failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub input_extent: Option<Extent>,
    /// For such a case: the start of the answer, unless a checker program judges it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer_extent: Option<Extent>,
    /// From `test`, for such a case: where its files are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input_path: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer_path: Option<String>,
    /// From `test`: it has no answer, so its output is shown and not judged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks_answer: bool,
    /// For such a case: up to 20 of its own files, and of the problem's that its arguments name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<FileInfo>,
    /// A drawing of the solution, for a small case of a built-in problem that somebody failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub explanation: Option<String>,
    /// What that drawing shows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub picture: Option<Picture>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionReport {
    pub name: String,
    #[serde(flatten)]
    pub person: Person,
    pub path: String,
    /// The file that the program starts in, relative to the submission.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entry: Option<String>,
    /// From `grade --list`: the files and folders that were handed in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    pub language: Option<String>,
    /// The standard or edition that it was compiled in, such as "gnu++17" or "2024".
    #[serde(default, skip_serializing_if = "is_default")]
    pub standard: Option<String>,
    /// It was built with `--debug`, and its `limits` allow for that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub debug: bool,
    /// What the compiler said of a debug build or, for another that fails a case, its warnings that may explain why.
    #[serde(default, skip_serializing_if = "is_default")]
    pub compiler_warnings: String,
    /// The headers and modules that it takes from outside itself, relative to its folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub followed_files: Vec<String>,
    /// That of the first failing case; any JE wins.
    pub verdict: Verdict,
    /// Why no case was run, unless it failed to build.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip_reason: Option<SkipReason>,
    /// After any penalty or adjustment. Null after a JE or an interruption, and while a mark is missing.
    pub score: Option<f64>,
    #[serde(flatten)]
    pub history: ScoreHistory,
    /// The doubts about this submission or its author alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub decisions: Vec<Decision>,
    /// Set if a doubt made the verdict JE.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withheld: Option<Withheld>,
    /// 0 if the problem has no maximum.
    pub max_score: f64,
    /// About the first failure; for CE, the compiler's words.
    pub message: String,
    /// What feedback says in place of the message, if that quotes the problem's code and some case is hidden.
    #[serde(default, skip_serializing_if = "is_default")]
    pub student_message: Option<String>,
    /// With the allowance for its language.
    pub limits: LimitsReport,
    #[serde(default, skip_serializing_if = "is_default")]
    pub late: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: Option<Commit>,
    /// The results of the commit that does not count: the repository's last one, or else the last by the deadline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other_commit: Option<Box<SubmissionReport>>,
    /// From `merge`: the machine that judged it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<Host>,
    /// The label folder that it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// From `check`: whether it got what its label says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub as_labelled: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub limit_needed: Option<LimitNeeded>,
    /// A known mistake that would give exactly these outputs or, from `test` and `stress`, the first hint of a case.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hint: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupScore>,
    /// The subtasks that the cases' names show, if nothing says what they are worth. There is no score then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subtasks: Vec<SubtaskVerdict>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<Code>,
    /// Empty when there was no program to run.
    pub cases: Vec<CaseResult>,
}

/// From `check`: the problem's time limit at which a submission's slowest case would just pass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LimitNeeded {
    /// For a submission that was stopped, a lower bound.
    pub time_ms: f64,
    /// It is meant to fail, rather than to pass.
    pub too_slow: bool,
}

impl SubmissionReport {
    /// The roster's name for the student, if there is one.
    pub fn shown_name(&self) -> &str {
        self.person.marked_name.as_ref().or(self.person.roster_name.as_ref()).unwrap_or(&self.name)
    }

    /// Calls `change` on the row, and on the results of its other commit.
    pub fn change_each_commit(&mut self, mut change: impl FnMut(&mut Self)) {
        change(self);
        self.other_commit.as_deref_mut().into_iter().for_each(change);
    }

    /// Whether nothing was handed in for the problem.
    pub fn is_absent(&self) -> bool {
        self.skip_reason == Some(SkipReason::NoSubmission)
    }

    /// Whether its JE comes from one of the findings, which then says all that its message does.
    pub fn is_explained_by(&self, findings: &[Finding]) -> bool {
        self.withheld.as_ref().is_some_and(|withheld| findings.iter().any(|finding| finding.kind == withheld.question))
    }

    /// The index of the case that decided the verdict, unless that is AC.
    pub fn deciding_case(&self) -> Option<usize> {
        self.cases.iter().position(|case| case.verdict == self.verdict && self.verdict != Verdict::Ac)
    }

    /// Whether it ran only on inputs that have no answer.
    pub fn was_only_shown(&self) -> bool {
        self.verdict == Verdict::Skip
            && !self.cases.is_empty()
            && self.cases.iter().all(|case| case.skip_reason == Some(SkipReason::NoAnswer))
    }

    /// Such as `cpp, gnu++17`.
    pub fn language_and_standard(&self) -> Option<String> {
        Some(self.standard.iter().fold(self.language.clone()?, |language, standard| format!("{language}, {standard}")))
    }

    /// The entry, unless the name says it already.
    pub fn telling_entry(&self) -> Option<&str> {
        self.entry.as_deref().filter(|entry| !std::path::Path::new(&self.name).ends_with(entry))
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

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip_reason: Option<SkipReason>,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub message: String,
    /// Of the texts that the problem's labels ask for, those that the checker wrote past the end of the message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub found_messages: Vec<String>,
    /// The part of the case's points that a checker gave, where that is neither all nor nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub share: Option<f64>,
    /// The points that a checker gave, in a problem that states no maximum for the case.
    #[serde(default, skip_serializing_if = "is_default")]
    pub points: Option<f64>,
    /// The first run was in doubt, so this is the result of a second, made alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rerun: bool,
    /// Accepted with little time to spare.
    #[serde(default, skip_serializing_if = "is_default")]
    pub near_limit: bool,
    /// A TLE that was measured while other work kept the machine busy. It is not stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub busy_machine: bool,
    /// Taken from the cache or from an identical program.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reused: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Option<Box<Detail>>,
}

impl CaseResult {
    pub fn skipped(name: &Arc<str>, reason: SkipReason, message: String) -> Self {
        Self { name: name.clone(), verdict: Verdict::Skip, skip_reason: Some(reason), message, ..Self::default() }
    }

    pub fn ran(&self) -> bool {
        self.wall_ms > 0.0
    }
}
