//! Late penalties and the staff's adjustments. Scores are worked out anew from the raw ones, so nothing applies twice.

use super::adjustments::Adjustment;
use super::{assignment, doubts};
use crate::model::{Change, ChangeKind, NO_MAXIMUM, Report, ScoreHistory, Standing, round_score};

/// Works out the final scores of a class. A given penalty or list of adjustments replaces the report's own.
/// Returns warnings.
pub fn apply(report: &mut Report, late_penalty: Option<f64>, adjustments: Option<Vec<Adjustment>>) -> Vec<String> {
    report.late_penalty = late_penalty.or(report.late_penalty);
    let of_problems = report.problems.iter_mut().flat_map(|problem| &mut problem.submissions);
    let of_totals = report.assignment.iter_mut().flat_map(|assignment| &mut assignment.totals);
    let scores = of_problems.map(|row| (&mut row.score, &mut row.history));
    for (score, history) in scores.chain(of_totals.map(|total| (&mut total.score, &mut total.history))) {
        undo(score, history, adjustments.is_none());
    }
    for Adjustment { student, problem, change } in adjustments.into_iter().flatten() {
        let history = match (&mut report.assignment, problem) {
            (Some(assignment), None) => &mut assignment.totals[student].history,
            _ => &mut report.problems[problem.unwrap_or(0)].submissions[student].history,
        };
        history.changes.push(change);
    }
    // A score or an excuse from the staff settles a doubt, so those must be known by now.
    doubts::withhold(report);
    assignment::add_up_again(report);
    (0..report.students().len()).for_each(|student| work_out_student(report, student));

    let mut warnings: Vec<_> = report.standings().filter_map(warning).collect();
    if late_penalty.is_some() && !report.submissions().any(|row| row.late || row.withheld.is_some()) {
        warnings.push("--late-penalty changes nothing, as no file name or roster says that work was late".into());
    }
    warnings
}

/// Restores the raw score. With `keeps_adjustments`, the staff's changes stay, to be applied again.
fn undo(score: &mut Option<f64>, history: &mut ScoreHistory, keeps_adjustments: bool) {
    if !history.changes.is_empty() {
        *score = history.raw_score.take();
    }
    history.changes.retain(|change| keeps_adjustments && change.kind != ChangeKind::Late && change.problem.is_none());
}

/// Applies the changes in order, and records the effect of each. No score falls below 0.
fn work_out(mut score: Option<f64>, changes: &mut [Change]) -> Option<f64> {
    changes.sort_by_key(|change| change.kind);
    for change in changes {
        let after = match change.kind {
            ChangeKind::Late => score.map(|score| score - score.max(0.0) * change.value / 100.0),
            ChangeKind::Score => Some(change.value),
            ChangeKind::Add => score.map(|score| (score + change.value).max(score.min(0.0))),
            ChangeKind::Excused | ChangeKind::Note => score,
        };
        change.points = round_score(after.unwrap_or(0.0) - score.unwrap_or(0.0));
        score = after.map(round_score);
    }
    score
}

fn work_out_student(report: &mut Report, student: usize) {
    // A score that the staff set takes no penalty.
    let is_spared = |history: &ScoreHistory| history.has(ChangeKind::Excused) || history.has(ChangeKind::Score);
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
        if !row.history.changes.is_empty() {
            row.history.raw_score = row.score;
            row.score = work_out(row.score, &mut row.history.changes);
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
        total.score = work_out(sum, &mut history.changes);
        history.changes.splice(..0, late.into_iter().chain(of_problems));
        history.raw_score = raw_score.filter(|_| !history.changes.is_empty());
    }
}

fn warning(Standing { student, score, max_score, history, .. }: Standing) -> Option<String> {
    let name = student.shown_name();
    match score {
        None if history.changes.iter().any(|change| change.kind == ChangeKind::Add) => {
            Some(format!("{name} has no score to add to; the column score of --adjust gives one"))
        }
        Some(score) if score > max_score && max_score != NO_MAXIMUM => {
            Some(format!("{name} now has {score} points, which is above the maximum of {max_score}"))
        }
        _ => None,
    }
}
