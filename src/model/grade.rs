//! Whose a score is, and what the staff changed in it. These types are part of the JSON report.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::omitted::is_default;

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
    /// The score before any marks and other changes, if there are any and it had one.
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

    pub fn mark(&self, part: &ManualPart) -> Option<f64> {
        let is_for_part = |change: &&Change| change.kind == ChangeKind::Mark && change.part.as_ref() == Some(part);
        self.changes.iter().find(is_for_part).map(|change| change.value)
    }

    pub fn comment(&self) -> String {
        let comments = self.changes.iter().filter(|change| change.kind == ChangeKind::Comment);
        comments.map(|change| &*change.note).collect::<Vec<_>>().join("\n")
    }

    /// Whether a penalty or an adjustment applies, and not only marks.
    pub fn is_adjusted(&self) -> bool {
        self.changes.iter().any(|change| !change.kind.is_of_marking())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub kind: ChangeKind,
    /// What was asked for: the mark, the percentage, the score, or the points to add.
    pub value: f64,
    /// What it did to the score.
    pub points: f64,
    /// In an assignment's total: the one problem that it is about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problem: Option<String>,
    /// For a mark: the part that it is for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: Option<ManualPart>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: String,
}

impl Change {
    pub fn new(kind: ChangeKind, value: f64) -> Self {
        Self { kind, value, points: 0.0, problem: None, part: None, note: String::new() }
    }
}

/// In the order in which they apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// The staff marked a part by hand.
    Mark,
    /// A part still waits for its mark, so there is no score yet.
    Unmarked,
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
    /// The comment in the sheet of marks.
    Comment,
}

impl ChangeKind {
    /// Whether `--marks` is its source.
    pub fn is_of_marking(self) -> bool {
        matches!(self, Self::Mark | Self::Unmarked | Self::Comment)
    }

    /// Whether `--adjust` is its source.
    pub fn is_adjustment(self) -> bool {
        !self.is_of_marking() && self != Self::Late
    }
}

/// A part of the grade that the staff mark by hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ManualPart {
    pub name: String,
    /// What it adds to the maximum.
    pub points: f64,
}

/// The commit that was graded, for work in a git repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    pub id: String,
    /// When it was committed, in the deadline's time zone.
    pub date: String,
    /// It was made after the deadline.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_late: bool,
    /// The number of commits that follow it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub later: usize,
}

impl Commit {
    pub fn short_id(&self) -> &str {
        self.id.get(..10).unwrap_or(&self.id)
    }
}
