//! `merge --roster`: gives a report that was made without a roster the rows that it would have had with one.

use super::{assignment, code};
use crate::model::{ClassLayout, NO_SUBMISSION, ProblemReport, Report, SkipReason, SubmissionReport};
use crate::roster::{self, Claim, Roster, Seat};

fn absent(problem: &ProblemReport) -> SubmissionReport {
    SubmissionReport {
        skip_reason: Some(SkipReason::NoSubmission),
        score: Some(0.0),
        max_score: problem.submissions.first().map_or(0.0, |own| own.max_score),
        message: NO_SUBMISSION.into(),
        limits: problem.limits,
        ..SubmissionReport::default()
    }
}

/// Returns warnings.
pub fn enrol(report: &mut Report, roster: &Roster) -> Vec<String> {
    let platform = report.problems[0].layout.filter(|layout| ClassLayout::PLATFORMS.contains(layout));
    // The oldest reports do not say that they had a roster, but have its absent students.
    let (places, claims): (Vec<_>, Vec<_>) = (report.students().iter().enumerate())
        .filter(|(_, own)| !own.path.is_empty())
        .map(|(place, SubmissionReport { name, person, path, label, .. })| {
            (place, Claim { name, id: person.id.as_deref(), platform, path, is_labelled: label.is_some() })
        })
        .unzip();
    let mut warnings = Vec::new();
    let seats = roster::seats(Some(roster), &claims, &mut warnings);
    for problem in &mut report.problems {
        let row = |Seat { claim, name, person, late }: &Seat| {
            let own = claim.map_or_else(|| absent(problem), |claim| problem.submissions[places[claim]].clone());
            SubmissionReport { name: name.clone(), person: person.clone(), late: *late || own.late, ..own }
        };
        problem.submissions = seats.iter().map(row).collect();
        problem.identical = code::identical(problem);
    }
    if let Some(earlier) = report.assignment.take() {
        let mut assignment = assignment::totals(&earlier.name, report);
        for (total, claim) in
            assignment.totals.iter_mut().zip(&seats).filter_map(|(own, seat)| Some((own, seat.claim?)))
        {
            let earlier = &earlier.totals[places[claim]];
            (total.score, total.history) = (earlier.score, earlier.history.clone());
        }
        report.assignment = Some(assignment);
    }
    report.roster = Some(roster.path.display().to_string());
    report.warnings.extend(warnings.iter().cloned());
    warnings
}
