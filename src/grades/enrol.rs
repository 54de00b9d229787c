//! `merge --roster`: matches the rows of a report to a roster, by the rule that `grade` uses for files.

use std::path::Path;

use super::roster::file::Roster;
use super::roster::matching::{Claim, Origin};
use super::roster::seats::{Seat, seats};
use super::{assignment, copies};
use crate::model::{
    ClassLayout, Finding, FindingKind, NO_SUBMISSION, ProblemReport, Report, SkipReason, SubmissionReport,
    is_for_late_work,
};

fn absent(problem: &ProblemReport) -> SubmissionReport {
    SubmissionReport {
        skip_reason: Some(SkipReason::NoSubmission),
        score: Some(0.0),
        max_score: problem.submissions.first().map_or(0.0, |row| row.max_score),
        message: NO_SUBMISSION.into(),
        limits: problem.limits,
        ..SubmissionReport::default()
    }
}

fn claim(row: &SubmissionReport, platform: Option<ClassLayout>) -> Claim<'_> {
    let SubmissionReport { name, person, path, label, .. } = row;
    let id = person.id.as_deref();
    // A row is named after its team only while the other members are unknown.
    let is_of_one_member = person.team.as_ref() == Some(name);
    let origin = match label {
        Some(_) => Origin::Sample,
        None if path.is_empty() || (person.roster_name.is_some() && !is_of_one_member) => Origin::Listed(person),
        None => Origin::Work,
    };
    // Namesakes were told apart by a mark, which is no part of their name.
    let is_mark = |mark: &str| mark == path || Some(mark) == id || mark.parse::<u64>().is_ok();
    let marked = name.split_once(" (").filter(|(_, rest)| rest.strip_suffix(')').is_some_and(is_mark));
    let unmarked = marked.map(|(name, _)| name).filter(|_| !path.is_empty() && label.is_none());
    Claim { name: unmarked.unwrap_or(name), id, platform: platform.filter(|_| id.is_some()), path, origin }
}

/// Gives the report the rows that it would have had with this roster, and returns each one's place on it. A student who
/// has joined since the report's own roster, and has no work in it, gets no row.
pub fn enrol(report: &mut Report, roster: &Roster, findings: &mut Vec<Finding>) -> Vec<Option<usize>> {
    let platform = report.problems[0].layout.filter(|layout| ClassLayout::PLATFORMS.contains(layout));
    let claims_of_rows = report.students().iter().map(|row| claim(row, platform));
    let claims: Vec<_> = claims_of_rows.chain(report.ignored.iter().map(Claim::from)).collect();
    let mut seats = seats(Some(roster), &claims, findings);
    seats.retain(|seat| seat.claim.is_some() || report.roster.is_none());
    // On Moodle, a newer worksheet may take back what an older one said of lateness.
    let is_authority = platform == Some(ClassLayout::Moodle) && roster.tells_lateness() && report.due.is_none();
    for problem in &mut report.problems {
        let row = |seat: &Seat| {
            let mut row = seat.claim.map_or_else(|| absent(problem), |claim| problem.submissions[claim].clone());
            row.change_each_commit(|row| {
                // Another kind of roster cannot take back what a worksheet said.
                row.decisions.retain(|decision| match decision.question {
                    FindingKind::UnmatchedWork => false,
                    FindingKind::UnfinishedWork | FindingKind::UnknownLateness => !roster.tells_lateness(),
                    _ => true,
                });
                row.decisions.retain(|decision| !seat.decisions.contains(decision));
                row.decisions.extend(seat.decisions.iter().cloned());
                let is_taken_back = is_authority && seat.student.is_some() && !lies_in_late_folder(&row.path);
                row.late = seat.late || (row.late && !is_taken_back);
                (row.name, row.person) = (seat.name.clone(), seat.person.clone());
            });
            row
        };
        problem.submissions = seats.iter().map(row).collect();
        problem.identical = copies::identical(problem);
    }
    if let Some(earlier) = report.assignment.take() {
        let mut assignment = assignment::totals(&earlier.name, report);
        for (total, seat) in assignment.totals.iter_mut().zip(&seats) {
            let Some(claim) = seat.claim else { continue };
            (total.score, total.history) = (earlier.totals[claim].score, earlier.totals[claim].history.clone());
        }
        report.assignment = Some(assignment);
    }
    report.roster = Some(roster.path.display().to_string());
    report.has_moodle_ids = roster.has_moodle_ids();
    seats.iter().map(|seat| seat.student).collect()
}

/// Whether the path of some work leads through a folder or a zip for late work.
fn lies_in_late_folder(path: &str) -> bool {
    let mut folders = Path::new(path).ancestors().skip(1).filter_map(|folder| folder.file_stem()?.to_str());
    folders.any(is_for_late_work)
}
