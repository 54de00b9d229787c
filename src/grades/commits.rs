//! Chooses between a repository's last commit by the deadline, and its last commit of all.

use std::mem;

use super::{copies, doubts};
use crate::model::{ChangeKind, NO_MAXIMUM, Report, ScoreHistory, Standing, SubmissionReport, round_score};

/// Whether a later commit could earn more than the row has.
pub fn may_improve(row: &SubmissionReport) -> bool {
    row.max_score == NO_MAXIMUM || row.score.is_none_or(|score| score < row.max_score)
}

/// Makes the better commit count for each student. The scores must be the raw ones, and `settle` makes them final.
///
/// A late commit is considered only with a penalty or an excuse. Returns warnings.
pub fn choose(report: &mut Report, settle: fn(&mut Report)) -> Vec<String> {
    if report.submissions().all(|row| row.other_commit.is_none()) {
        return Vec::new();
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
    let mut warnings = Vec::new();
    for student in students {
        let (on_time, late) = (Prospect::of(&on_time, student), Prospect::of(&late, student));
        // Where either may be the better, the unsure one counts, so that no grade is uploaded.
        if !on_time.beats(&late) && (late.beats(&on_time) || on_time.least == Some(on_time.most)) {
            take_late_commit(report, student);
        } else if late.from_tests > on_time.from_tests
            && report.standing(student).history.has(ChangeKind::Mark)
            && on_time.beats(&late)
        {
            let name = report.students()[student].shown_name();
            warnings.push(format!("{name}: with their marks, the commit by the deadline earns more than the late one"));
        }
    }
    report.problems.iter_mut().for_each(|problem| problem.identical = copies::identical(problem));
    warnings
}

/// What a commit earns after any penalty. It may be unsure, as after a JE or a run that stopped early.
struct Prospect {
    least: Option<f64>,
    most: f64,
    /// The part that does not depend on marks.
    from_tests: f64,
}

impl Prospect {
    fn of(report: &Report, student: usize) -> Self {
        let kept = |history: &ScoreHistory| {
            1.0 - report.late_penalty.filter(|_| history.has(ChangeKind::Late)).unwrap_or(0.0) / 100.0
        };
        let (mut from_tests, mut open) = (0.0, 0.0);
        for (problem, row) in report.results_of(student) {
            let standing = row.standing();
            let raw = standing.raw_score().unwrap_or(0.0);
            from_tests += raw * kept(&row.history);
            if row.score.is_none() || standing.is_lower_bound || standing.has_unsure_timeout {
                open += (problem.max_score.filter(|&most| most != NO_MAXIMUM).unwrap_or(f64::MAX) - raw)
                    * kept(&row.history);
            }
        }
        let Standing { score, history, .. } = report.standing(student);
        let sum_of = |kind| {
            history.changes.iter().filter(move |change| change.kind == kind).map(|change| change.value).sum::<f64>()
        };
        let without_doubt = || from_tests + sum_of(ChangeKind::Mark) * kept(history) + sum_of(ChangeKind::Add);
        let open = if history.has(ChangeKind::Score) { 0.0 } else { open };
        Self { least: score, most: round_score(score.unwrap_or_else(without_doubt) + open), from_tests }
    }

    fn beats(&self, other: &Self) -> bool {
        self.least.is_some_and(|least| least >= other.most)
    }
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
