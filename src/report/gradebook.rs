//! The gradebook: CSV that a spreadsheet opens as it is meant.

use std::collections::HashSet;
use std::io::{self, Write};

use super::{UNCONTAINED, style};
use crate::files::text::shorten;
use crate::model::{Command, ProblemReport, Report, SubmissionReport, Verdict};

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
    if let Some(assignment) = &report.assignment {
        let problems = report.problems.iter().map(|problem| column_of(&problem.name));
        writer.write_record(
            COLUMNS.map(str::to_owned).into_iter().chain(heading).chain(["entry".into()]).chain(problems),
        )?;
        for (index, total) in assignment.totals.iter().enumerate() {
            let results: Vec<_> = report.results_of(index).collect();
            let scores = results.iter().map(|(_, own)| own.score.map(style::score).unwrap_or_default());
            let fixed = fixed_cells(&results, total.verdict, total.score, assignment.max_score, true);
            writer.write_record(fixed.into_iter().chain(caveat.clone()).chain([entries(&results)]).chain(scores))?;
        }
        return writer.flush();
    }
    let one_problem = report.problems.len() == 1;
    let scored = report.submissions().find(|submission| one_problem && !submission.groups.is_empty());
    let groups = scored.map_or(&[][..], |submission| &submission.groups);
    let extra = groups.iter().map(|group| text(&group.name)).chain((!one_problem).then(|| "problem".into()));
    writer.write_record(COLUMNS.map(str::to_owned).into_iter().chain(extra).chain(heading).chain(["entry".into()]))?;
    for problem in &report.problems {
        for submission in &problem.submissions {
            let results = [(problem, submission)];
            let fixed = fixed_cells(&results, submission.verdict, submission.score, submission.max_score, false);
            let of_group =
                |index: usize| submission.score.map(|_| submission.groups.get(index).map_or(0.0, |group| group.score));
            let extra = (0..groups.len()).map(|index| of_group(index).map(style::score).unwrap_or_default());
            let extra = extra.chain((!one_problem).then(|| text(&problem.name)));
            writer.write_record(fixed.into_iter().chain(extra).chain(caveat.clone()).chain([entries(&results)]))?;
        }
    }
    writer.flush()
}

/// A problem's heading, which must not be that of another column.
fn column_of(problem: &str) -> String {
    let is_taken = COLUMNS.iter().chain(&["sandbox", "entry"]).any(|own| own.eq_ignore_ascii_case(problem));
    text(&if is_taken { format!("{problem} (problem)") } else { problem.into() })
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
fn fixed_cells(
    results: &Results,
    verdict: Verdict,
    score: Option<f64>,
    most: f64,
    names_problems: bool,
) -> [String; 12] {
    let (first, all) = (results[0].1, || results.iter().map(|(_, submission)| *submission));
    let slowest = all().filter_map(|own| own.slowest()).map(|case| case.cpu_ms).reduce(f64::max);
    let reason = |(problem, own): &(&ProblemReport, &SubmissionReport)| {
        let lead = if names_problems { format!("{}: ", problem.name) } else { String::new() };
        (!own.reason().is_empty()).then(|| lead + &shorten(own.reason(), 300))
    };
    [
        text(&first.name),
        verdict.to_string(),
        score.map(style::score).unwrap_or_default(),
        style::score(most),
        all().map(|own| own.count(Verdict::Ac)).sum::<usize>().to_string(),
        results.iter().map(|(problem, _)| problem.cases.len()).sum::<usize>().to_string(),
        slowest.map(|time| format!("{time:.0}")).unwrap_or_default(),
        all().filter_map(|own| own.peak_memory_kib()).max().map(|kib| kib.to_string()).unwrap_or_default(),
        joined(all().filter_map(|own| own.language.as_deref())),
        if first.late { "late" } else { "" }.into(),
        text(&first.path),
        text(&results.iter().filter_map(reason).collect::<Vec<_>>().join("; ")),
    ]
}
