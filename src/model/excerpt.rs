//! The parts of a report that show a failure. Their text is for people; what a program needs to know is beside it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Leniency;
use super::omitted::is_default;

/// A few lines of a file, safe to print.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub text: String,
    pub extent: Extent,
    /// Where it differs, if the comparison can tell.
    pub mark: Option<Mark>,
}

/// Which part of its file an excerpt shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Extent {
    /// From 1.
    pub first_line: u64,
    /// The file has more lines after it.
    pub has_more: bool,
    /// Some line of it was too long to be shown whole.
    pub has_cut_line: bool,
}

impl Extent {
    pub fn is_whole(self) -> bool {
        self.first_line == 1 && !self.has_more && !self.has_cut_line
    }
}

impl Excerpt {
    /// As the two fields of a report.
    pub fn into_fields(excerpt: Option<Self>) -> (Option<String>, Option<Extent>) {
        excerpt.map(|excerpt| (excerpt.text, excerpt.extent)).unzip()
    }
}

/// A part of one line of an excerpt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    /// In the file, from 1.
    pub line: u64,
    /// In characters of the line as it is shown, from 0.
    pub start: usize,
    pub length: usize,
}

/// A file that a case puts in the program's working folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileInfo {
    pub name: String,
    /// Its first lines, unless many files come before it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: Option<String>,
}

/// A map with a route on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Picture {
    /// A character for each cell: "#" is a wall, "." is open, "*" is on the route, and "X" is a wall on the route.
    pub rows: Vec<String>,
    /// What there is to say about the route.
    pub caption: Vec<String>,
}

impl Detail {
    pub fn show_expected(&mut self, excerpt: Option<Excerpt>) {
        self.expected_mark = excerpt.as_ref().and_then(|excerpt| excerpt.mark);
        (self.expected, self.expected_extent) = Excerpt::into_fields(excerpt);
    }

    pub fn show_actual(&mut self, excerpt: Option<Excerpt>) {
        self.actual_mark = excerpt.as_ref().and_then(|excerpt| excerpt.mark);
        (self.actual, self.actual_extent) = Excerpt::into_fields(excerpt);
    }
}

/// Short excerpts that show a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Detail {
    /// The answer: all of a short one, or else the lines around the first difference.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected_extent: Option<Extent>,
    /// The output, in the same way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub actual: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub actual_extent: Option<Extent>,
    /// Of an output of up to 16 MiB that was rejected, or that a loose checker accepted. Outputs with the same tokens have the same digest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output_digest: Option<String>,
    /// What feedback says in place of the message, if that has words for staff alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub student_message: Option<String>,
    /// For a unit test: what failed, and the lines that led there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub assertion: Option<String>,
    /// The end of standard error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stderr: Option<String>,
    /// On request, for an interactive problem: lines from the submission after `>`, and to it after `<`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub transcript: Option<String>,
    /// The shell line that repeats the run, where a case is more than standard input.
    #[serde(default, skip_serializing_if = "is_default")]
    pub command: Option<String>,
    /// The ways to compare that would accept the output, if it has at most 64 KiB.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accepted_with: Vec<Leniency>,
    /// The program's exit code, if the case wants another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wrong_exit_code: Option<i32>,
    /// The program did not write the problem's `output_file`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks_output_file: bool,
    /// A debug build's slow checks stopped a program that works without them.
    #[serde(skip)]
    pub is_false_alarm: bool,
    /// The difference, in `expected`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected_mark: Option<Mark>,
    /// The difference, in `actual`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub actual_mark: Option<Mark>,
    /// From `test` and `stress`, as are the fields below: the message in fewer words, starting with what was found.
    #[serde(default, skip_serializing_if = "is_default")]
    pub brief: Option<String>,
    /// A flag that may be missing, or another likely cause.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hint: Option<String>,
    /// A copy of the whole output, in the cache.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output_path: Option<String>,
    /// A copy of standard error, if `stderr` is only a part of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stderr_path: Option<String>,
}
