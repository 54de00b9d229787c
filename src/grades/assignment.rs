//! The scores of an assignment: each problem's is scaled to its points, and a student's are added up.

use crate::judge::score;
use crate::model::{
    AssignmentReport, Decision, Draft, FindingKind, NO_MAXIMUM, ProblemReport, Report, SubmissionReport, Total,
    Verdict, round_score,
};

const NO_PROGRAM: &str = "none of the files is a program for this assignment";
const USUAL_POINTS: f64 = 100.0;

/// A score without a maximum cannot be scaled, and counts as it is.
pub fn scale(report: &mut ProblemReport, problem: &Draft) {
    let most = score::maximum(problem.scoring.as_ref());
    let points = if most == NO_MAXIMUM { NO_MAXIMUM } else { problem.points.unwrap_or(USUAL_POINTS) };
    (report.points, report.max_score) = (Some(points), Some(points));
    let scale = |score: &mut f64| *score = round_score(*score / most * points);
    for submission in report.submissions.iter_mut().filter(|_| most != NO_MAXIMUM) {
        submission.score.iter_mut().chain([&mut submission.max_score]).for_each(scale);
        submission.groups.iter_mut().flat_map(|group| [&mut group.score, &mut group.max_score]).for_each(scale);
    }
}

/// Corrects each student's rows by what their rows for the other problems show.
pub fn compare_rows(problems: &mut [ProblemReport]) {
    for student in 0..problems[0].submissions.len() {
        let mut rows: Vec<_> = problems.iter_mut().map(|problem| &mut problem.submissions[student]).collect();
        // A file that one problem took for its program is not another's under a wrong name.
        let entries: Vec<_> = rows.iter().filter_map(|row| row.entry.clone()).collect();
        let is_claimed =
            |decision: &Decision| decision.question == FindingKind::UngradedFile && entries.contains(&decision.path);
        rows.iter_mut().for_each(|row| row.decisions.retain(|decision| !is_claimed(decision)));
        // A student who handed in files but no program is not absent, and gets CE as for a single problem.
        if rows.iter().all(|row| row.is_absent() && !row.path.is_empty()) {
            for row in rows {
                (row.verdict, row.skip_reason, row.message) = (Verdict::Ce, None, NO_PROGRAM.into());
            }
        }
    }
}

/// Recomputes the totals after the rows' verdicts or raw scores have changed. The staff's changes stay.
pub fn add_up_again(report: &mut Report) {
    let Some(mut assignment) = report.assignment.take() else { return };
    let new = totals(&assignment.name, report);
    assignment.max_score = new.max_score;
    for (total, new) in assignment.totals.iter_mut().zip(new.totals) {
        (total.verdict, total.score) = (new.verdict, new.score);
    }
    report.assignment = Some(assignment);
}

pub fn totals(name: &str, report: &Report) -> AssignmentReport {
    let total = |(index, student): (usize, &SubmissionReport)| {
        let results = report.results_of(index).map(|(_, row)| row);
        let handed_in = results.clone().filter(|row| !row.is_absent());
        let verdict = match Verdict::overall(handed_in.clone().map(|row| row.verdict)) {
            _ if handed_in.clone().count() == 0 => Verdict::Skip,
            Verdict::Ac if handed_in.count() < report.problems.len() => Verdict::Pc,
            verdict => verdict,
        };
        let score = results.map(|row| row.score).sum::<Option<f64>>().map(round_score);
        Total {
            name: student.name.clone(),
            person: student.person.clone(),
            verdict,
            score,
            history: Default::default(),
        }
    };
    let is_unbounded = report.submissions().any(|row| row.max_score == NO_MAXIMUM && row.score > Some(0.0));
    let sum =
        round_score(report.problems.iter().filter_map(|problem| problem.points).sum::<f64>() + report.manual_points());
    let max_score = if is_unbounded { NO_MAXIMUM } else { sum };
    AssignmentReport { name: name.into(), max_score, totals: report.students().iter().enumerate().map(total).collect() }
}
