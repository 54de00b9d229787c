//! The students' code in a report, and how much of it there is room for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::is_default;
use super::{ProblemReport, Verdict};

const MAX_PROGRAM_BYTES: usize = 256 << 10;
pub const MAX_SOURCE_BYTES: usize = 5 << 20;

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

/// The submissions whose sources fit in `room`, each as the places of its problem and its student, in order.
///
/// Those that fail are taken first, and then the shorter. So what a shard leaves out, the whole report would too.
pub fn sources_that_fit(problems: &[ProblemReport], room: usize, size: impl Fn(&Code) -> usize) -> Vec<(usize, usize)> {
    let mut all = Vec::new();
    for (problem, report) in problems.iter().enumerate() {
        for (student, submission) in report.submissions.iter().enumerate() {
            if let Some(code) = submission.code.as_ref().filter(|code| code.bytes <= MAX_PROGRAM_BYTES) {
                all.push((submission.verdict == Verdict::Ac, size(code), problem, student));
            }
        }
    }
    all.sort_unstable();
    let mut used = 0;
    let fitting = all.into_iter().take_while(|(_, bytes, ..)| {
        used += bytes;
        used <= room
    });
    let mut places: Vec<_> = fitting.map(|(_, _, problem, student)| (problem, student)).collect();
    places.sort_unstable();
    places
}

/// Leaves out all the others.
pub fn trim_sources(problems: &mut [ProblemReport], room: usize, size: impl Fn(&Code) -> usize) {
    let kept = sources_that_fit(problems, room, size);
    for (problem, report) in problems.iter_mut().enumerate() {
        for (student, submission) in report.submissions.iter_mut().enumerate() {
            if let (Some(code), Err(_)) = (&mut submission.code, kept.binary_search(&(problem, student))) {
                code.sources.clear();
            }
        }
    }
}
