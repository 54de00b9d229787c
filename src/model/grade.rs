//! Whose a score is, and what the staff changed in it. These types are part of the JSON report.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::is_default;
use super::{Report, SkipReason, SubmissionReport, Verdict};

/// What a roster or a platform knows of a student.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Person {
    /// The first on the roster, or else the one in the names of the student's files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// Further student numbers, logins and addresses on the roster.
    #[serde(default, skip_serializing_if = "is_default")]
    pub other_ids: Vec<String>,
    /// Set if the row is surely that of this person on the roster.
    #[serde(default, skip_serializing_if = "is_default")]
    pub roster_name: Option<String>,
    /// That name with a mark, if another row has it too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marked_name: Option<String>,
    /// The group that handed in the work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
}

impl Person {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.id.iter().chain(&self.other_ids).map(String::as_str)
    }
}

/// A student whom one of these may belong to is not surely absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IgnoredFile {
    /// Without its extension.
    pub name: String,
    pub path: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_hold_program: bool,
}

/// How a score came about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScoreHistory {
    /// The score before the changes, if there are any and it had one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub raw_score: Option<f64>,
    /// In the order in which they apply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changes: Vec<Change>,
    /// The score in the report that `--previous` named.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous_score: Option<f64>,
}

impl ScoreHistory {
    /// Whether there is such a change to the score itself, rather than to that of one of its problems.
    pub fn has(&self, kind: ChangeKind) -> bool {
        self.changes.iter().any(|change| change.kind == kind && change.problem.is_none())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub kind: ChangeKind,
    /// What was asked for: the percentage, the score, or the points to add.
    pub value: f64,
    /// What it did to the score.
    pub points: f64,
    /// In an assignment's total: the one problem that it is about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problem: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: String,
}

impl Change {
    pub fn new(kind: ChangeKind, value: f64) -> Self {
        Self { kind, value, points: 0.0, problem: None, note: String::new() }
    }
}

/// In the order in which they apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// A percentage is taken off, as the work was late.
    Late,
    /// There is no such penalty.
    Excused,
    /// The staff set the score.
    Score,
    /// The staff added points, or took some off.
    Add,
    /// The staff only left a note.
    Note,
}

/// One student's result for a problem, or for all those of an assignment.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    /// For an assignment, that of its first problem. It tells who the student is.
    pub student: &'a SubmissionReport,
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub max_score: f64,
    pub history: &'a ScoreHistory,
    /// Nothing was handed in.
    pub is_absent: bool,
    /// Some cases were not run, so a full run might give more.
    pub is_lower_bound: bool,
    /// A case ran out of time on a busy machine, so a quiet one might give more.
    pub has_unsure_timeout: bool,
}

impl Standing<'_> {
    /// The score that the judge gave.
    pub fn raw_score(&self) -> Option<f64> {
        if self.history.changes.is_empty() { self.score } else { self.history.raw_score }
    }

    /// Whether it differs from that of an earlier report.
    pub fn has_changed(&self) -> bool {
        self.score != self.history.previous_score
    }
}

impl SubmissionReport {
    pub fn standing(&self) -> Standing<'_> {
        Standing {
            student: self,
            verdict: self.verdict,
            score: self.score,
            max_score: self.max_score,
            history: &self.history,
            is_absent: self.is_absent(),
            has_unsure_timeout: !self.history.has(ChangeKind::Score) && self.cases.iter().any(|case| case.busy_machine),
            is_lower_bound: self.score.is_some()
                && !self.history.has(ChangeKind::Score)
                && self
                    .cases
                    .iter()
                    .any(|case| case.verdict == Verdict::Skip && case.skip_reason != Some(SkipReason::GroupFailed)),
        }
    }
}

impl Report {
    /// Those of the first problem, which has a row for every student of a class.
    pub fn students(&self) -> &[SubmissionReport] {
        self.problems.first().map_or(&[], |problem| &problem.submissions)
    }

    /// Of the student at this place in the report.
    pub fn standing(&self, student: usize) -> Standing<'_> {
        let first = self.students()[student].standing();
        let Some(assignment) = &self.assignment else { return first };
        let total = &assignment.totals[student];
        let parts = || self.results_of(student).map(|(_, own)| own.standing());
        Standing {
            student: first.student,
            verdict: total.verdict,
            score: total.score,
            max_score: assignment.max_score,
            history: &total.history,
            is_absent: first.student.path.is_empty() && parts().all(|own| own.is_absent),
            is_lower_bound: !total.history.has(ChangeKind::Score) && parts().any(|own| own.is_lower_bound),
            has_unsure_timeout: !total.history.has(ChangeKind::Score) && parts().any(|own| own.has_unsure_timeout),
        }
    }

    pub fn standings(&self) -> impl Iterator<Item = Standing<'_>> + Clone {
        (0..self.students().len()).map(|student| self.standing(student))
    }
}
