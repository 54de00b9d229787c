//! The gradebook: CSV that a spreadsheet opens as it is meant.

use std::io::{self, Write};

use super::{UNCONTAINED, style};
use crate::files::text::shorten;
use crate::model::{Command, Report, Verdict};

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
    let one_problem = report.problems.len() == 1;
    let scored = report.submissions().find(|submission| one_problem && !submission.groups.is_empty());
    let groups = scored.map_or(&[][..], |submission| &submission.groups);
    let extra = groups.iter().map(|group| text(&group.name)).chain((!one_problem).then(|| "problem".into()));
    writer.write_record(COLUMNS.map(str::to_owned).into_iter().chain(extra).chain(heading).chain(["entry".into()]))?;
    for problem in &report.problems {
        for submission in &problem.submissions {
            let fixed = [
                text(&submission.name),
                submission.verdict.to_string(),
                submission.score.map(style::score).unwrap_or_default(),
                style::score(submission.max_score),
                submission.count(Verdict::Ac).to_string(),
                problem.cases.len().to_string(),
                submission.slowest().map(|case| format!("{:.0}", case.cpu_ms)).unwrap_or_default(),
                submission.peak_memory_kib().map(|kib| kib.to_string()).unwrap_or_default(),
                text(submission.language.as_deref().unwrap_or_default()),
                if submission.late { "late" } else { "" }.into(),
                text(&submission.path),
                text(&shorten(submission.reason(), 300)),
            ];
            let of_group =
                |index: usize| submission.score.map(|_| submission.groups.get(index).map_or(0.0, |group| group.score));
            let extra = (0..groups.len()).map(|index| of_group(index).map(style::score).unwrap_or_default());
            let extra = extra.chain((!one_problem).then(|| text(&problem.name)));
            let entry = text(submission.entry.as_deref().unwrap_or_default());
            writer.write_record(fixed.into_iter().chain(extra).chain(caveat.clone()).chain([entry]))?;
        }
    }
    writer.flush()
}
