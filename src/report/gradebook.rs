//! The gradebook: CSV that a spreadsheet opens as it is meant.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use super::style;
use super::style::UNCONTAINED;
use super::terminal::grades;
use crate::files::text::shorten;
use crate::model::{Command, ProblemReport, Report, Standing, SubmissionReport, Verdict};

const COLUMNS: [&str; 12] = [
    "name",
    "verdict",
    "score",
    "max_score",
    "passed",
    "cases",
    "slowest_ms",
    "peak_kib",
    "language",
    "late",
    "path",
    "message",
];
/// These follow the columns that depend on the problem.
const STUDENT_COLUMNS: [&str; 7] = ["id", "roster_name", "team", "raw_score", "changes", "previous_score", "identical"];

/// A leading apostrophe keeps a spreadsheet from taking text for a formula.
fn text(value: &str) -> String {
    let value = style::one_line(value);
    if value.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{value}") } else { value }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // Without the mark, Excel reads the file in the system's legacy encoding.
    out.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    // Columns keep their places, so later ones follow this one, which only a run without containment has.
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
    let groups = scored.filter(|_| one_problem && report.assignment.is_none()).map_or(&[][..], |own| &own.groups);
    let names_problem = !one_problem && report.assignment.is_none();
    let summed = if report.assignment.is_some() { &report.problems[..] } else { &[] };

    let mut headings = COLUMNS.map(str::to_owned).to_vec();
    headings.extend(groups.iter().map(|group| text(&group.name)).chain(names_problem.then(|| "problem".into())));
    headings.extend(heading.into_iter().chain(["entry".into()]).chain(summed.iter().map(|own| column_of(&own.name))));
    for name in STUDENT_COLUMNS {
        // A group or a problem keeps the heading that it has always had.
        let is_taken = headings.iter().any(|own| own.eq_ignore_ascii_case(name));
        headings.push(if is_taken { format!("{name} (student)") } else { name.into() });
    }
    writer.write_record(headings)?;

    let copies = Copies::new(report);
    for (standing, results) in rows(report) {
        let (problem, submission) = results[0];
        let of_group =
            |index: usize| submission.score.map(|_| submission.groups.get(index).map_or(0.0, |own| own.score));
        let mut cells = fixed_cells(&results, &standing, report.assignment.is_some()).to_vec();
        cells.extend((0..groups.len()).map(of_group).map(number).chain(names_problem.then(|| text(&problem.name))));
        cells.extend(caveat.clone().into_iter().chain([entries(&results)]));
        cells.extend(results.iter().take(summed.len()).map(|(_, own)| number(own.score)));
        cells.extend(student_cells(&standing, copies.of(&results)));
        writer.write_record(cells)?;
    }
    writer.flush()
}

/// One for each student of an assignment, and else for each submission.
fn rows(report: &Report) -> Vec<(Standing<'_>, Vec<(&ProblemReport, &SubmissionReport)>)> {
    if report.assignment.is_some() {
        return report.standings().enumerate().map(|(index, own)| (own, report.results_of(index).collect())).collect();
    }
    let all = report.problems.iter().flat_map(|problem| problem.submissions.iter().map(move |own| (problem, own)));
    all.map(|(problem, own)| (own.standing(), vec![(problem, own)])).collect()
}

fn number(score: Option<f64>) -> String {
    score.map(style::score).unwrap_or_default()
}

/// A problem's heading, which must not be that of another column.
fn column_of(problem: &str) -> String {
    let is_taken = COLUMNS.iter().chain(&["sandbox", "entry"]).any(|own| own.eq_ignore_ascii_case(problem));
    text(&if is_taken { format!("{problem} (problem)") } else { problem.into() })
}

/// The number of each set of identical programs, from 1, by the names of its problem and of a submission in it.
struct Copies<'a>(HashMap<(&'a str, &'a str), usize>);

impl<'a> Copies<'a> {
    fn new(report: &'a Report) -> Self {
        let sets = report.problems.iter().flat_map(|own| own.identical.iter().map(|set| (&*own.name, set)));
        let members =
            sets.zip(1..).flat_map(|((problem, set), number)| set.iter().map(move |own| ((problem, &**own), number)));
        Self(members.collect())
    }

    fn of(&self, results: &Results) -> String {
        let numbers = results.iter().filter_map(|(problem, own)| self.0.get(&(&*problem.name, &*own.name)));
        numbers.map(|number| format!("set {number}")).collect::<Vec<_>>().join(", ")
    }
}

/// Those of [`STUDENT_COLUMNS`].
fn student_cells(standing: &Standing, copies: String) -> [String; 7] {
    let (person, history) = (&standing.student.person, standing.history);
    let [id, name, team] =
        [&person.id, &person.roster_name, &person.team].map(|own| text(own.as_deref().unwrap_or("")));
    [
        id,
        name,
        team,
        number(standing.raw_score()),
        text(&grades::changes(standing)),
        number(history.previous_score),
        copies,
    ]
}

/// What one student got for each of at least one problem.
type Results<'a> = [(&'a ProblemReport, &'a SubmissionReport)];

/// Each once, in order.
fn joined<'a>(values: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    text(&values.filter(|own| seen.insert(*own)).collect::<Vec<_>>().join(", "))
}

fn entries(results: &Results) -> String {
    joined(results.iter().filter_map(|(_, own)| own.entry.as_deref()))
}

/// Those of [`COLUMNS`].
fn fixed_cells(results: &Results, standing: &Standing, names_problems: bool) -> [String; 12] {
    let (first, all) = (results[0].1, || results.iter().map(|(_, submission)| *submission));
    let slowest = all().filter_map(|own| own.slowest()).map(|case| case.cpu_ms).reduce(f64::max);
    let reason = |(problem, own): &(&ProblemReport, &SubmissionReport)| {
        let lead = if names_problems { format!("{}: ", problem.name) } else { String::new() };
        (!own.reason().is_empty()).then(|| lead + &shorten(own.reason(), 300))
    };
    // The score stays a number, so that a spreadsheet can add it up.
    let caveat = standing.is_lower_bound.then(|| "the score is a lower bound, as not all cases were run".into());
    [
        text(&first.name),
        standing.verdict.to_string(),
        number(standing.score),
        style::score(standing.max_score),
        all().map(|own| own.count(Verdict::Ac)).sum::<usize>().to_string(),
        results.iter().map(|(problem, _)| problem.cases.len()).sum::<usize>().to_string(),
        slowest.map(|time| format!("{time:.0}")).unwrap_or_default(),
        all().filter_map(|own| own.peak_memory_kib()).max().map(|kib| kib.to_string()).unwrap_or_default(),
        joined(all().filter_map(|own| own.language.as_deref())),
        if first.late { "late" } else { "" }.into(),
        text(&first.path),
        text(&results.iter().filter_map(reason).chain(caveat).collect::<Vec<_>>().join("; ")),
    ]
}
