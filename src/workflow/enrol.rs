//! `merge --roster`: matches the rows of a report to a roster that it was not made with.

use super::{assignment, copies};
use crate::model::{ClassLayout, NO_SUBMISSION, ProblemReport, Report, SkipReason, SubmissionReport};
use crate::roster::{self, Claim, Namesakes, Roster, Seat};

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

/// Those of the rows with work that are `wanted`, and their places. An absent student's row has no path.
fn claims(report: &Report, wanted: impl Fn(&SubmissionReport) -> bool) -> (Vec<usize>, Vec<Claim<'_>>) {
    let platform = report.problems[0].layout.filter(|layout| ClassLayout::PLATFORMS.contains(layout));
    (report.students().iter().enumerate())
        .filter(|(_, own)| !own.path.is_empty() && wanted(own))
        .map(|(place, SubmissionReport { name, person, path, label, .. })| {
            (place, Claim { name, id: person.id.as_deref(), platform, path, is_labelled: label.is_some() })
        })
        .unzip()
}

/// For a report that had another roster: tells it who was late, and whose work is that of a student who has joined.
pub fn update(report: &mut Report, roster: &Roster) {
    let rows = report.students();
    let namesakes = Namesakes::new(rows.iter().map(|own| (own.shown_name(), &own.person)));
    let known = |name: &str, person| {
        namesakes.find(name, person).into_iter().filter(|&row| rows[row].person.roster_name.is_some())
    };
    let mut news = Vec::new();
    // On Moodle, only the worksheet says who was late.
    if roster.platform == Some(ClassLayout::Moodle) && report.problems[0].layout == roster.platform {
        for student in &roster.students {
            let with_work = known(&student.name, &student.person).filter(|&row| !rows[row].path.is_empty());
            news.extend(with_work.map(|row| (row, rows[row].person.clone(), student.late)));
        }
    }
    let (places, strangers) = claims(report, |own| own.person.roster_name.is_none());
    for Seat { claim, person, late, .. } in &roster::seats(Some(roster), &strangers, &mut Vec::new()) {
        if let (Some(claim), Some(name), None) = (claim, &person.roster_name, &person.team)
            && known(name, person).next().is_none()
        {
            news.push((places[*claim], person.clone(), *late || rows[places[*claim]].late));
        }
    }
    for (row, person, late) in news {
        for own in report.problems.iter_mut().map(|problem| &mut problem.submissions[row]) {
            (own.person, own.late) = (person.clone(), late);
        }
        report.assignment.iter_mut().for_each(|own| own.totals[row].person = person.clone());
    }
}

/// Gives a report that had no roster the rows that it would have had with this one. Returns warnings.
pub fn enrol(report: &mut Report, roster: &Roster) -> Vec<String> {
    let (places, claims) = claims(report, |_| true);
    let mut warnings = Vec::new();
    let seats = roster::seats(Some(roster), &claims, &mut warnings);
    for problem in &mut report.problems {
        let row = |Seat { claim, name, person, late }: &Seat| {
            let own = claim.map_or_else(|| absent(problem), |claim| problem.submissions[places[claim]].clone());
            SubmissionReport { name: name.clone(), person: person.clone(), late: *late || own.late, ..own }
        };
        problem.submissions = seats.iter().map(row).collect();
        problem.identical = copies::identical(problem);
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
