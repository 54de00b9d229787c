//! The gradebook: CSV that a spreadsheet opens as it is meant.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use super::style::{self, UNCONTAINED};
use super::terminal::grades;
use crate::files::sheet;
use crate::files::text::shorten;
use crate::model::{Command, ProblemReport, Report, Standing, SubmissionReport, Verdict};

/// The scores of groups or of problems, and any marks, come after these columns.
const FIRST_COLUMNS: [&str; 7] = ["name", "id", "roster_name", "team", "verdict", "score", "max_score"];
const LAST_COLUMNS: [&str; 13] = [
    "passed",
    "cases",
    "slowest_ms",
    "peak_kib",
    "language",
    "entry",
    "late",
    "path",
    "message",
    "raw_score",
    "changes",
    "previous_score",
    "identical",
];

fn text(value: &str) -> String {
    sheet::guarded(&style::one_line(value))
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = sheet::writer(out)?;
    let [heading, caveat] = ["sandbox", UNCONTAINED].map(|cell| report.is_uncontained().then(|| cell.to_owned()));
    if matches!(report.command, Command::Regen | Command::Gen) {
        writer.write_record(["kind", "path", "message"].map(str::to_owned).into_iter().chain(heading))?;
        for finding in report.findings() {
            let cells = [finding.kind.name(), text(&finding.path), text(&finding.message)];
            writer.write_record(cells.into_iter().chain(caveat.clone()))?;
        }
        return writer.flush();
    }
    let scored = report.submissions().find(|submission| !submission.groups.is_empty());
    let one_problem = report.problems.len() == 1;
    let groups = scored.filter(|_| one_problem && report.assignment.is_none()).map_or(&[][..], |row| &row.groups);
    let names_problem = !one_problem && report.assignment.is_none();
    let summed = if report.assignment.is_some() { &report.problems[..] } else { &[] };

    let mut headings = FIRST_COLUMNS.map(str::to_owned).to_vec();
    headings.extend(groups.iter().map(|group| heading_for(&group.name, "group")));
    headings.extend(summed.iter().map(|problem| heading_for(&problem.name, "problem")));
    headings.extend(report.manual.iter().map(|part| part_heading(&part.name, &headings)).collect::<Vec<_>>());
    headings.extend(LAST_COLUMNS.map(str::to_owned));
    headings.extend(report.due.as_ref().map(|_| "commit".into()));
    headings.extend(names_problem.then(|| "problem".into()).into_iter().chain(heading));
    writer.write_record(headings)?;

    let copies = copies(report);
    for (standing, results) in rows(report) {
        let (problem, submission) = results[0];
        let of_group = |index: usize| {
            submission
                .score
                .or(submission.history.raw_score)
                .map(|_| submission.groups.get(index).map_or(0.0, |group| group.score))
        };
        let mut cells = first_cells(&standing).to_vec();
        cells.extend((0..groups.len()).map(of_group).map(number));
        cells.extend(results.iter().take(summed.len()).map(|(_, row)| number(row.score)));
        cells.extend(report.manual.iter().map(|part| number(standing.history.mark(part))));
        cells.extend(last_cells(&results, &standing, report.assignment.is_some(), &copies));
        let commits = results.iter().filter_map(|(_, row)| Some(&*row.commit.as_ref()?.id));
        cells.extend(report.due.as_ref().map(|_| joined(commits)));
        cells.extend(names_problem.then(|| text(&problem.name)).into_iter().chain(caveat.clone()));
        writer.write_record(cells)?;
    }
    writer.flush()
}

/// One row for each student of an assignment, or else for each submission.
fn rows(report: &Report) -> Vec<(Standing<'_>, Vec<(&ProblemReport, &SubmissionReport)>)> {
    if report.assignment.is_some() {
        return report.standings().enumerate().map(|(index, row)| (row, report.results_of(index).collect())).collect();
    }
    let all = report.problems.iter().flat_map(|problem| problem.submissions.iter().map(move |row| (problem, row)));
    all.map(|(problem, row)| (row.standing(), vec![(problem, row)])).collect()
}

fn number(score: Option<f64>) -> String {
    score.map(style::score).unwrap_or_default()
}

/// The heading of a group or a problem must not be that of another column.
fn heading_for(name: &str, kind: &str) -> String {
    let mut fixed = FIRST_COLUMNS.iter().chain(&LAST_COLUMNS).chain(&["sandbox", "commit"]);
    let is_taken = fixed.any(|heading| heading.eq_ignore_ascii_case(name));
    if is_taken { text(&format!("{name} ({kind})")) } else { text(name) }
}

/// A part that is marked by hand may also be called like a group or a problem.
fn part_heading(name: &str, earlier: &[String]) -> String {
    let heading = heading_for(name, "marked");
    if earlier.contains(&heading) { format!("{heading} (marked)") } else { heading }
}

/// The number of each set of identical programs, from 1, by the names of its problem and of a submission in it.
type Copies<'a> = HashMap<(&'a str, &'a str), usize>;

fn copies(report: &Report) -> Copies<'_> {
    let sets = report.problems.iter().flat_map(|problem| problem.identical.iter().map(|set| (&*problem.name, set)));
    let members =
        sets.zip(1..).flat_map(|((problem, set), number)| set.iter().map(move |name| ((problem, &**name), number)));
    members.collect()
}

fn first_cells(standing: &Standing) -> [String; FIRST_COLUMNS.len()] {
    let SubmissionReport { name, person, .. } = standing.student;
    let [id, roster_name, team] =
        [&person.id, &person.roster_name, &person.team].map(|value| text(value.as_deref().unwrap_or("")));
    let (score, max_score) = (number(standing.score), style::score(standing.max_score));
    [text(name), id, roster_name, team, standing.verdict.to_string(), score, max_score]
}

/// What one student got for each of at least one problem.
type Results<'a> = [(&'a ProblemReport, &'a SubmissionReport)];

/// Joins the distinct values, in order.
fn joined<'a>(values: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    text(&values.filter(|value| seen.insert(*value)).collect::<Vec<_>>().join(", "))
}

fn last_cells(
    results: &Results,
    standing: &Standing,
    names_problems: bool,
    copies: &Copies,
) -> [String; LAST_COLUMNS.len()] {
    let (first, all) = (results[0].1, || results.iter().map(|(_, submission)| *submission));
    let slowest = all().filter_map(|row| row.slowest()).map(|case| case.cpu_ms).reduce(f64::max);
    let reason = |(problem, row): &(&ProblemReport, &SubmissionReport)| {
        let lead = if names_problems { format!("{}: ", problem.name) } else { String::new() };
        (!row.reason().is_empty()).then(|| lead + &shorten(row.reason(), 300))
    };
    let sets = results.iter().filter_map(|(problem, row)| copies.get(&(&*problem.name, &*row.name)));
    // The score stays a number, so that a spreadsheet can add it up.
    let caveat = standing.is_lower_bound.then(|| "the score is a lower bound, as not all cases were run".into());
    [
        all().map(|row| row.count(Verdict::Ac)).sum::<usize>().to_string(),
        results.iter().map(|(problem, _)| problem.cases.len()).sum::<usize>().to_string(),
        slowest.map(|time| format!("{time:.0}")).unwrap_or_default(),
        all().filter_map(|row| row.peak_memory_kib()).max().map(|kib| kib.to_string()).unwrap_or_default(),
        joined(all().filter_map(|row| row.language.as_deref())),
        joined(all().filter_map(|row| row.entry.as_deref())),
        if first.late { "late" } else { "" }.into(),
        text(&first.path),
        text(&results.iter().filter_map(reason).chain(caveat).collect::<Vec<_>>().join("; ")),
        number(standing.raw_score()),
        text(&grades::changes(standing)),
        number(standing.history.previous_score),
        sets.map(|number| format!("set {number}")).collect::<Vec<_>>().join(", "),
    ]
}
