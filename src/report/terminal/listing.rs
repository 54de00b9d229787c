//! The table of `grade --list`: who handed in what, and which file would run.

use std::io::{self, Write};

use super::{class, findings};
use crate::files::text::counted;
use crate::model::Report;
use crate::report::layout::Layout;
use crate::report::style::{self, Cell, FAINT};

/// Nothing is clipped, since people read this table for the names.
pub fn write(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let (students, mut rows) = (report.students(), Vec::new());
    let has_ids = students.iter().any(|student| student.person.id.is_some());
    for index in style::shown_order(students) {
        let student = &students[index];
        let (mut entries, mut notes) = (Vec::new(), student.files.iter().map(Cell::plain).collect::<Vec<_>>());
        for (problem, submission) in report.results_of(index) {
            let lead = if report.assignment.is_some() { format!("{}: ", problem.name) } else { String::new() };
            entries.push(Cell::plain(format!("{lead}{}", submission.entry.as_deref().unwrap_or("-"))));
            notes.extend((!submission.message.is_empty()).then(|| Cell::new(FAINT, &(lead + submission.reason()))));
        }
        let height = entries.len().max(notes.len());
        let id = has_ids.then(|| student.person.id.iter().map(Cell::plain).collect());
        let columns = [vec![Cell::plain(class::shown_name(student))]].into_iter().chain(id).chain([entries, notes]);
        let mut columns: Vec<_> = columns.map(Vec::into_iter).collect();
        for _ in 0..height {
            rows.push(columns.iter_mut().map(|column| column.next().unwrap_or_else(|| Cell::plain(""))).collect());
        }
    }
    let titles: Vec<_> = ["name"].into_iter().chain(has_ids.then_some("id")).chain(["entry", "handed in"]).collect();
    style::write_table(out, [&titles, &[], &[]], rows)?;
    writeln!(out)?;
    if findings::write(&report.findings().cloned().collect::<Vec<_>>(), layout, out)? {
        writeln!(out)?;
    }
    writeln!(out, "{}; nothing was judged", counted(students.len(), "student"))
}
