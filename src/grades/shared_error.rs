//! A whole class that fails in one way points at the problem more than at each student.

use std::collections::HashSet;
use std::path::Path;

use regex::regex;

use crate::build::NO_BUILT_PROGRAM;
use crate::judge::error_line;
use crate::model::{CaseResult, Decision, FindingKind, ProblemReport, SubmissionReport, Verdict};

/// Students make slips of syntax and endless loops by themselves, so it takes this many to point at the problem.
const ENOUGH_COMMON_SLIPS: usize = 5;
const SLIPS: [&str; 5] = ["error: expected", "' expected", "SyntaxError", "IndentationError", TIME_OUT];
const TIME_OUT: &str = "every case runs out of time";
/// A script carries on after these errors, and ends with a wrong answer.
const COMPLAINTS: [&str; 3] = ["No such file", "not found", "Permission denied"];
const SETTLED_BY: &str = "mend the problem, or name a solution that passes with --reference";

/// One row for each piece of work that was built or run. The members of a team share theirs.
fn programs(problem: &ProblemReport) -> Vec<&SubmissionReport> {
    let mut paths = HashSet::new();
    let is_judged = |row: &&SubmissionReport| !matches!(row.verdict, Verdict::Skip | Verdict::Je);
    problem.submissions.iter().filter(is_judged).filter(|row| paths.insert(&row.path)).collect()
}

/// The error that a program's build ended with, or all of its cases, without the place in its author's code.
fn only_error(row: &SubmissionReport) -> Option<String> {
    let place_pattern = regex!(r"^\S+?(?::\d+|: line \d+|\(\d+,\d+\))+(?::in [^:]+)?:? ");
    let error = match row.verdict {
        Verdict::Ce => row.reason(),
        _ => {
            let mut errors = row.cases.iter().filter(|result| result.ran()).map(error_of_case);
            let first = errors.next()??;
            errors.all(|error| error.is_some()).then_some(first)?
        }
    };
    Some(place_pattern.replace(error, "").into_owned())
}

fn error_of_case(result: &CaseResult) -> Option<&str> {
    let stderr = result.detail.as_ref().and_then(|detail| detail.stderr.as_deref());
    match result.verdict {
        Verdict::Re | Verdict::Mle => stderr.and_then(error_line).or(Some(&result.message)),
        Verdict::Tle => Some(TIME_OUT),
        Verdict::Wa if result.detail.as_ref().is_some_and(|detail| detail.lacks_output_file) => Some(&result.message),
        Verdict::Wa => stderr?.lines().find(|line| COMPLAINTS.iter().any(|words| line.contains(words))),
        _ => None,
    }
}

fn rejects_all(row: &SubmissionReport) -> bool {
    row.cases.iter().filter(|result| result.ran()).all(|result| result.verdict.is_failure())
}

/// Whether these results, which may be those of one shard, could be part of a class with a [`decision`].
pub fn is_possible(problem: &ProblemReport) -> bool {
    let programs = programs(problem);
    !programs.is_empty() && programs.iter().all(|row| row.verdict != Verdict::Ac)
}

/// The doubt about a whole class that fails in one way. A reference that passes removes it.
pub fn decision(problem: &ProblemReport) -> Option<Decision> {
    if !is_possible(problem) {
        return None;
    }
    let (programs, place) = (programs(problem), Path::new(&problem.name));
    let mut errors: Vec<_> = programs.iter().filter_map(|row| only_error(row)).collect();
    errors.sort_unstable();
    let is_telling = |alike: &&[String]| {
        let enough = match &alike[0] {
            // This error needs no mistake by a student, only a slip in `run`.
            error if error.starts_with(NO_BUILT_PROGRAM) => 1,
            error if SLIPS.iter().any(|slip| error.contains(slip)) => ENOUGH_COMMON_SLIPS,
            _ => 2,
        };
        alike.len() >= enough && 2 * alike.len() > programs.len()
    };
    if let Some(alike) = errors.chunk_by(|a, b| a == b).find(is_telling) {
        let (count, all) = (alike.len(), programs.len());
        let why = format!("no program works, and {count} of {all} fail with one error ({})", alike[0]);
        return Some(Decision::new(FindingKind::SharedError, place, why, SETTLED_BY));
    }
    let rejected = programs.iter().filter(|row| row.verdict.is_rejection() && rejects_all(row)).count();
    let why = "the interactor rejects every program on every case";
    (problem.checker == "interactive" && rejected > 1)
        .then(|| Decision::new(FindingKind::RejectedAnswers, place, why, SETTLED_BY))
}
