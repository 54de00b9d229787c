//! Marks, late penalties and adjustments. Scores are worked out anew from the raw ones, so nothing applies twice.

use super::adjustments::Adjustment;
use super::{assignment, commits, doubts};
use crate::model::{
    Change, ChangeKind, ManualPart, NO_MAXIMUM, Report, ScoreHistory, Standing, SubmissionReport, round_score,
};

/// What the staff say of a class's scores. It replaces what the report had, except where a field is `None`.
pub struct Orders {
    pub late_penalty: Option<f64>,
    pub adjustments: Option<Vec<Adjustment>>,
    pub manual: Vec<ManualPart>,
    pub marks: Option<Vec<Adjustment>>,
}

/// Works out the final scores of a class, and returns warnings.
pub fn apply(report: &mut Report, orders: Orders) -> Vec<String> {
    let Orders { late_penalty, adjustments, manual, marks } = orders;
    let stays = |change: &Change| match change.kind {
        _ if change.problem.is_some() => false,
        ChangeKind::Late | ChangeKind::Unmarked => false,
        kind => {
            if kind.is_of_marking() {
                marks.is_none()
            } else {
                adjustments.is_none()
            }
        }
    };
    let of_problems = report.problems.iter_mut().flat_map(|problem| &mut problem.submissions);
    let of_totals = report.assignment.iter_mut().flat_map(|assignment| &mut assignment.totals);
    let scores = of_problems.map(|row| (&mut row.score, &mut row.history));
    for (score, history) in scores.chain(of_totals.map(|total| (&mut total.score, &mut total.history))) {
        if !history.changes.is_empty() {
            *score = history.raw_score.take();
        }
        history.changes.retain(stays);
    }
    for Adjustment { student, problem, change } in adjustments.into_iter().chain(marks).flatten() {
        let history = match (&mut report.assignment, problem) {
            (Some(assignment), None) => &mut assignment.totals[student].history,
            _ => &mut report.problems[problem.unwrap_or(0)].submissions[student].history,
        };
        history.changes.push(change);
    }
    report.late_penalty = late_penalty.or(report.late_penalty);
    set_manual_parts(report, manual);
    let mut warnings = commits::choose(report, settle);
    settle(report);

    warnings.extend(report.standings().filter_map(warning));
    let may_be_late = |row: &SubmissionReport| row.late || row.withheld.is_some();
    if late_penalty.is_some() && report.due.is_none() && !report.submissions().any(may_be_late) {
        warnings.push("--late-penalty changes nothing, as no file name or roster says that work was late".into());
    }
    warnings
}

/// An assignment's maximum is worked out with its totals, but a lone problem's rows hold their own.
fn set_manual_parts(report: &mut Report, manual: Vec<ManualPart>) {
    let earlier = report.manual_points();
    report.manual = manual;
    let growth = report.manual_points() - earlier;
    if report.assignment.is_none() {
        for row in report.problems[0].submissions.iter_mut().filter(|row| row.max_score != NO_MAXIMUM) {
            row.max_score = round_score(row.max_score + growth);
        }
    }
}

/// Goes from the raw scores to the final ones.
fn settle(report: &mut Report) {
    // A score or an excuse from the staff settles a doubt, so those must be known by now.
    doubts::withhold(report);
    assignment::add_up_again(report);
    (0..report.students().len()).for_each(|student| work_out_student(report, student));
}

/// Applies the changes in order, and records the effect of each. No score falls below 0.
///
/// A penalty spares the first `spared` points, which have had theirs already.
fn work_out(mut score: Option<f64>, changes: &mut [Change], spared: f64) -> Option<f64> {
    changes.sort_by_key(|change| change.kind);
    for change in changes.iter_mut() {
        let after = match change.kind {
            ChangeKind::Late => score.map(|score| score - (score - spared).max(0.0) * change.value / 100.0),
            ChangeKind::Score => Some(change.value),
            ChangeKind::Mark | ChangeKind::Add => score.map(|score| (score + change.value).max(score.min(0.0))),
            ChangeKind::Unmarked | ChangeKind::Excused | ChangeKind::Note | ChangeKind::Comment => score,
        };
        change.points = round_score(after.unwrap_or(0.0) - score.unwrap_or(0.0));
        score = after.map(round_score);
    }
    score.filter(|_| changes.iter().all(|change| change.kind != ChangeKind::Unmarked))
}

/// Notes the parts that keep a judged student from having a score.
fn await_marks(history: &mut ScoreHistory, parts: &[ManualPart]) {
    if !history.has(ChangeKind::Score) {
        let missing: Vec<_> = parts.iter().filter(|part| history.mark(part).is_none()).cloned().collect();
        let unmarked = |part| Change { part: Some(part), ..Change::new(ChangeKind::Unmarked, 0.0) };
        history.changes.extend(missing.into_iter().map(unmarked));
    }
}

fn work_out_student(report: &mut Report, student: usize) {
    // A score that the staff set takes no penalty.
    let is_spared = |history: &ScoreHistory| history.has(ChangeKind::Excused) || history.has(ChangeKind::Score);
    // An absent student has nothing to mark, and a labelled program is nobody's.
    let standing = report.standing(student);
    let parts = if standing.is_absent || standing.student.label.is_some() { &[] } else { &report.manual[..] };
    let mut total = report.assignment.as_mut().map(|assignment| &mut assignment.totals[student]);
    let is_total_spared = total.as_ref().is_some_and(|total| is_spared(&total.history));
    let (mut sum, mut of_problems, mut late) = (Some(0.0), Vec::new(), None::<Change>);
    for problem in &mut report.problems {
        let row = &mut problem.submissions[student];
        if let Some(percentage) = report.late_penalty
            && row.late
            && !(row.is_absent() || is_total_spared || is_spared(&row.history))
        {
            row.history.changes.push(Change::new(ChangeKind::Late, percentage));
        }
        if total.is_none() && row.score.is_some() {
            await_marks(&mut row.history, parts);
        }
        if !row.history.changes.is_empty() {
            row.history.raw_score = row.score;
            row.score = work_out(row.score, &mut row.history.changes, 0.0);
        }
        sum = sum.zip(row.score).map(|(sum, score)| round_score(sum + score));
        for change in &row.history.changes {
            match (change.kind, &mut late) {
                (ChangeKind::Late, Some(late)) => late.points = round_score(late.points + change.points),
                (ChangeKind::Late, None) => late = Some(change.clone()),
                _ => of_problems.push(Change { problem: Some(problem.name.clone()), ..change.clone() }),
            }
        }
    }
    // A total lists its problems' changes too, so that all of them lead from its raw score to its score.
    if let Some(total) = &mut total {
        let (raw_score, history) = (total.score, &mut total.history);
        if sum.is_some() {
            await_marks(history, parts);
        }
        // The marks lose their share if any problem does, and one line shows the whole penalty.
        history.changes.extend(late.clone());
        total.score = work_out(sum, &mut history.changes, sum.unwrap_or(0.0));
        for (whole, late) in history.changes.iter_mut().filter(|change| change.kind == ChangeKind::Late).zip(late) {
            whole.points = round_score(whole.points + late.points);
        }
        let after_penalty = history.changes.partition_point(|change| change.kind <= ChangeKind::Late);
        history.changes.splice(after_penalty..after_penalty, of_problems);
        history.raw_score = raw_score.filter(|_| !history.changes.is_empty());
    }
}

fn warning(standing: Standing) -> Option<String> {
    let Standing { student, score, max_score, history, .. } = standing;
    let name = student.shown_name();
    match score {
        None if !standing.is_unmarked() && history.changes.iter().any(|change| change.kind == ChangeKind::Add) => {
            Some(format!("{name} has no score to add to; the column score of --adjust gives one"))
        }
        Some(score) if score > max_score && max_score != NO_MAXIMUM => {
            Some(format!("{name} now has {score} points, which is above the maximum of {max_score}"))
        }
        Some(score) if history.has(ChangeKind::Score) && history.has(ChangeKind::Mark) => Some(format!(
            "{name} has {score} of {max_score} points in all, as a score from --adjust includes the marks"
        )),
        _ => None,
    }
}
