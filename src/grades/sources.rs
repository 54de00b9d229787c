//! How much of the students' code a report has room for.

use crate::model::{Code, ProblemReport, Verdict};

const MAX_PROGRAM_BYTES: usize = 256 << 10;
pub const MAX_SOURCE_BYTES: usize = 5 << 20;

/// The submissions whose sources fit in `room`, each as the places of its problem and its student, in order.
///
/// Failing submissions come first, then shorter ones. So what a shard leaves out, the whole report would too.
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

/// Removes the sources that do not fit in `room`.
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
