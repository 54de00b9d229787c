use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FindingKind, Severity};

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
