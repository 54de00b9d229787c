//! Doubts: where another reading of the files could change a grade.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::omitted::is_default;
use super::{Finding, FindingKind, GroupScore, SkipReason, Verdict};

/// A question that the judge cannot answer by itself, and on which a grade may depend.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub question: FindingKind,
    /// The file or folder that raises it, if one does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: String,
    /// The readings, and the evidence for them.
    pub why: String,
    /// The flag, key or rename that states the answer.
    pub settled_by: String,
}

impl Decision {
    pub fn new(question: FindingKind, path: &Path, why: impl Into<String>, settled_by: impl Into<String>) -> Self {
        Self { question, path: path.display().to_string(), why: why.into(), settled_by: settled_by.into() }
    }

    /// For a doubt about a submission or a student as a whole.
    pub fn without_path(question: FindingKind, why: impl Into<String>, settled_by: impl Into<String>) -> Self {
        Self::new(question, Path::new(""), why, settled_by)
    }
}

impl From<Decision> for Finding {
    fn from(Decision { question, path, why, settled_by }: Decision) -> Self {
        let finding = Self::new(question, path.as_ref(), format!("{why}; {settled_by}"));
        Self { settled_by: Some(settled_by), ..finding }
    }
}

/// What the judge gave, while a decision keeps it from counting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Withheld {
    pub question: FindingKind,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip_reason: Option<SkipReason>,
    pub score: Option<f64>,
    pub message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub groups: Vec<GroupScore>,
}
