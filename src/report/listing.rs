//! The table of `grade --list`: who handed in what, and which file would run.

use std::io::{self, Write};

use super::style::{self, Align, Cell, FAINT};
use super::{Layout, findings};
use crate::files::text::counted;
use crate::model::ProblemReport;

/// Nothing is clipped, since the names are what it is read for.
pub fn write(problem: &ProblemReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = Vec::new();
    for submission in &problem.submissions {
        let files = submission.files.iter().map(Cell::plain);
        let entry = submission.entry.as_ref().map_or_else(|| Cell::plain("-"), Cell::plain);
        let name = format!("{}{}", submission.name, if submission.late { " (late)" } else { "" });
        let reason = (!submission.message.is_empty()).then(|| Cell::new(FAINT, submission.reason()));
        let mut lines = files.chain(reason);
        rows.push([Cell::plain(name), entry].into_iter().chain(lines.next()).collect());
        rows.extend(lines.map(|line| vec![Cell::plain(""), Cell::plain(""), line]));
    }
    style::write_table(out, &["name", "entry", "handed in"].map(|title| (title, Align::Left)), rows)?;
    writeln!(out)?;
    if findings::write(&problem.findings, layout, out)? {
        writeln!(out)?;
    }
    writeln!(out, "{}; nothing was judged", counted(problem.submissions.len(), "student"))
}
