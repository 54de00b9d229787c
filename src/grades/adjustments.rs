//! The file of `--adjust`: a line for each change that the staff make to a score.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::named::Named;
use super::roster::directory::{Directory, key};
use crate::files::sheet::{self, Row, Sheet};
use crate::files::text::{listed, shorten};
use crate::model::{Change, ChangeKind, Person, Report};

const HEADINGS: [&str; 7] = ["id", "name", "problem", "add", "score", "late", "note"];
pub const MAX_POINTS: f64 = 1e9;
const MAX_NOTE_CHARACTERS: usize = 2000;

pub struct Adjustments {
    path: PathBuf,
    lines: Vec<Line>,
}

struct Line {
    number: usize,
    named: Named,
    problem: String,
    changes: Vec<Change>,
}

/// A change, with the report's indices of its student and its problem. A change to the total has no problem.
pub struct Adjustment {
    pub student: usize,
    pub problem: Option<usize>,
    pub change: Change,
}

/// The adjustments that a report holds, as `--adjust` gave them.
pub fn of_report(report: &Report) -> Vec<Adjustment> {
    let mut all = Vec::new();
    for (student, standing) in report.standings().enumerate() {
        for change in standing.history.changes.iter().filter(|change| change.kind.is_adjustment()) {
            let problem = report.problems.iter().position(|problem| change.problem.as_ref() == Some(&problem.name));
            all.push(Adjustment { student, problem, change: change.clone() });
        }
    }
    all
}

/// The `earlier` adjustments that the report no longer has. Another note makes no other adjustment.
pub fn dropped(mut earlier: Vec<Adjustment>, report: &Report) -> Vec<Adjustment> {
    let essence = |one: &Adjustment| (one.student, one.problem, one.change.kind, one.change.value);
    for now in of_report(report) {
        if let Some(place) = earlier.iter().position(|old| essence(old) == essence(&now)) {
            earlier.remove(place);
        }
    }
    earlier
}

/// The place of each of the [`HEADINGS`].
type Columns = [Option<usize>; HEADINGS.len()];

fn columns(header: &Row) -> Columns {
    let keys: Vec<_> = (0..header.cells.len()).map(|column| key(&header.text(column))).collect();
    HEADINGS.map(|heading| keys.iter().position(|key| key == heading))
}

impl Adjustments {
    pub fn read(path: &Path) -> Result<Self> {
        let sheet = Sheet::read_from_headings(path, |row| columns(row).iter().flatten().count())?;
        let usage = "the headings are id or name, and any of problem, add, score, late and note";
        let (header, rows) =
            sheet.rows.split_first().with_context(|| format!("{} is empty; {usage}", path.display()))?;
        let place = |row: &Row| format!("{}, line {}", path.display(), row.line);
        let columns = columns(header);
        if let Some(other) = stray_cell(header, &columns) {
            bail!("{}: the heading {other:?} is unknown, or is there twice; {usage}", place(header));
        }
        let has_any = |group: &[Option<usize>]| group.iter().any(Option::is_some);
        let (of_student, of_change) = (&columns[..2], &columns[3..]);
        ensure!(has_any(of_student) && has_any(of_change), "{}: {usage}", place(header));
        let lines = rows.iter().map(|row| Line::read(row, &columns).with_context(|| place(row)));
        Ok(Self { path: path.to_owned(), lines: lines.collect::<Result<_>>()? })
    }

    /// Fails unless every line is about one of the `students`, and about one of the `problems` or none.
    pub fn resolve(&self, students: &[(&str, &Person)], problems: &[&str]) -> Result<Vec<Adjustment>> {
        let directory = Directory::new(students.iter().copied());
        let (mut all, mut scored) = (Vec::new(), HashMap::new());
        for line in &self.lines {
            let place = || format!("{}, line {}", self.path.display(), line.number);
            let problem = line.problem(problems).with_context(place)?;
            for student in line.named.students(&directory, students).with_context(place)? {
                if line.changes.iter().any(|change| change.kind == ChangeKind::Score)
                    && let Some(first) = scored.insert((student, problem.filter(|_| problems.len() > 1)), line.number)
                {
                    bail!("{}: line {first} sets this score already", place());
                }
                all.extend(line.changes.iter().map(|change| Adjustment { student, problem, change: change.clone() }));
            }
        }
        Ok(all)
    }
}

/// The text of the first non-empty cell that is under no known heading.
fn stray_cell(row: &Row, columns: &Columns) -> Option<String> {
    let others = (0..row.cells.len()).filter(|column| !columns.contains(&Some(*column)));
    others.map(|column| shorten(&row.text(column), 40)).find(|text| !text.is_empty())
}

impl Line {
    fn read(row: &Row, columns: &Columns) -> Result<Self> {
        if let Some(other) = stray_cell(row, columns) {
            bail!("{other:?} is under no heading; put quotes around a cell that has a comma or a semicolon");
        }
        let note = columns[6].map(|column| row.words(column)).unwrap_or_default();
        let [id, name, problem, add, score, late, _] =
            columns.map(|column| column.map(|column| row.text(column)).unwrap_or_default());
        let named = Named::new(id, name)?;
        ensure!(note.chars().count() <= MAX_NOTE_CHARACTERS, "the note has more than {MAX_NOTE_CHARACTERS} characters");
        let mut changes = Vec::new();
        if !late.is_empty() {
            ensure!(key(&late) == "excused", "late is {:?}, but can only be \"excused\" or empty", shorten(&late, 40));
            changes.push(Change::new(ChangeKind::Excused, 0.0));
        }
        for (kind, heading, cell) in [(ChangeKind::Score, "score", score), (ChangeKind::Add, "add", add)] {
            if !cell.is_empty() {
                let points = sheet::number(&cell).filter(|points| points.abs() <= MAX_POINTS).with_context(|| {
                    format!("{heading} is {:?}, which is no number of points such as 7 or 2.5", shorten(&cell, 40))
                })?;
                ensure!(kind == ChangeKind::Add || points >= 0.0, "score is below 0; to take points off, use add");
                changes.push(Change::new(kind, points));
            }
        }
        if changes.is_empty() && !note.is_empty() {
            changes.push(Change::new(ChangeKind::Note, 0.0));
        }
        if let Some(last) = changes.last_mut() {
            last.note = note;
        }
        Ok(Self { number: row.line, named, problem, changes })
    }

    fn problem(&self, problems: &[&str]) -> Result<Option<usize>> {
        if self.problem.is_empty() {
            return Ok(None);
        }
        let exact = problems.iter().position(|name| *name == self.problem);
        let found = exact.or(problems.iter().position(|name| name.to_lowercase() == self.problem.to_lowercase()));
        found.map(Some).ok_or_else(|| {
            anyhow!("no problem is called {:?}; there are {}", shorten(&self.problem, 40), listed(problems, 12))
        })
    }
}
