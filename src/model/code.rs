//! The students' code in a report.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::omitted::is_default;

/// From `grade`: the student's own part of a program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Code {
    /// The same for code that differs only in its files' names, encodings or line ends.
    pub digest: String,
    /// The size of its sources, which is 0 for a binary.
    pub bytes: usize,
    /// The entry first. They are left out past 256 KiB for one program, or 5 MiB for the report.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: Vec<SourceText>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceText {
    pub name: String,
    pub text: String,
}
