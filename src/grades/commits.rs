//! Chooses between a repository's last commit by the deadline, and its last commit of all.

use std::mem;

use super::{copies, doubts};
use crate::model::{ChangeKind, NO_MAXIMUM, Report, SubmissionReport};

/// Whether a later commit could earn more than the row has.
pub fn may_improve(row: &SubmissionReport) -> bool {
    row.max_score == NO_MAXIMUM || row.score.is_none_or(|score| score < row.max_score)
}

/// Makes the better commit count for each student. The scores must be the raw ones, and `settle` makes them final.
///
/// A late commit is considered only with a penalty or an excuse.
pub fn choose(report: &mut Report, settle: fn(&mut Report)) {
    if report.submissions().all(|row| row.other_commit.is_none()) {
        return;
    }
    report.problems.iter_mut().for_each(doubts::lift);
    let rows = report.problems.iter_mut().flat_map(|problem| &mut problem.submissions);
    rows.filter(|row| row.commit.as_ref().is_some_and(|commit| commit.is_late)).for_each(swap);

    // A missing mark counts as 0 here, or neither commit would have a score to compare.
    let mut on_time = Report { manual: Vec::new(), ..report.clone() };
    let mut late = on_time.clone();
    let students = 0..report.students().len();
    students.clone().for_each(|student| take_late_commit(&mut late, student));
    settle(&mut on_time);
    settle(&mut late);
    for student in students {
        let (on_time, late) = (on_time.standing(student), late.standing(student));
        let penalty = report.late_penalty.filter(|_| late.history.has(ChangeKind::Late)).unwrap_or(0.0);
        // Work that could not be judged might have earned everything, so the student then has no score.
        let most = if late.max_score == NO_MAXIMUM { f64::INFINITY } else { report.standing(student).max_score };
        if on_time.score.is_some_and(|score| score < late.score.unwrap_or(most * (1.0 - penalty / 100.0))) {
            take_late_commit(report, student);
        }
    }
    report.problems.iter_mut().for_each(|problem| problem.identical = copies::identical(problem));
}

fn take_late_commit(report: &mut Report, student: usize) {
    let total = report.assignment.as_ref().map(|assignment| &assignment.totals[student].history);
    let counts_for_all = report.late_penalty.is_some() || total.is_some_and(|total| total.has(ChangeKind::Excused));
    let rows = report.problems.iter_mut().map(|problem| &mut problem.submissions[student]);
    rows.filter(|row| counts_for_all || row.history.has(ChangeKind::Excused)).for_each(swap);
}

/// The results change places. What the staff said of the student stays in the row.
fn swap(row: &mut SubmissionReport) {
    let Some(mut other) = row.other_commit.take() else { return };
    mem::swap(row, &mut other);
    mem::swap(&mut row.history, &mut other.history);
    mem::swap(&mut row.max_score, &mut other.max_score);
    row.other_commit = Some(other);
}
