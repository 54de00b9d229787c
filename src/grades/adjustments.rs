//! The file of `--adjust`: a line for each change that the staff make to a score.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::roster::directory::{Directory, among, first_found, key, resembles};
use crate::files::sheet::{self, Row, Sheet};
use crate::files::text::{listed, shorten};
use crate::model::{Change, ChangeKind, Person};

const HEADINGS: [&str; 7] = ["id", "name", "problem", "add", "score", "late", "note"];
const MAX_POINTS: f64 = 1e9;
const MAX_NOTE_CHARACTERS: usize = 2000;

pub struct Adjustments {
    path: PathBuf,
    lines: Vec<Line>,
}

struct Line {
    number: usize,
    id: String,
    name: String,
    problem: String,
    changes: Vec<Change>,
}

/// A change, with the report's indices of its student and its problem. A change to the total has no problem.
pub struct Adjustment {
    pub student: usize,
    pub problem: Option<usize>,
    pub change: Change,
}

/// The place of each of the [`HEADINGS`].
type Columns = [Option<usize>; HEADINGS.len()];

fn columns(header: &Row) -> Columns {
    let keys: Vec<_> = (0..header.cells.len()).map(|column| key(&header.text(column))).collect();
    HEADINGS.map(|heading| keys.iter().position(|key| key == heading))
}

fn header(rows: &[Row]) -> Option<(usize, usize)> {
    sheet::header(rows, |index| Some(columns(&rows[index]).iter().flatten().count()))
}

impl Adjustments {
    pub fn read(path: &Path) -> Result<Self> {
        let sheet = Sheet::read(path, |rows| header(rows).map(|(_, known)| known))?;
        let below_titles = &sheet.rows[header(&sheet.rows).map_or(0, |(index, _)| index)..];
        let usage = "the headings are id or name, and any of problem, add, score, late and note";
        let (header, rows) =
            below_titles.split_first().with_context(|| format!("{} is empty; {usage}", path.display()))?;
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
            for student in line.students(&directory, students).with_context(place)? {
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
        ensure!(!id.is_empty() || !name.is_empty(), "it has no id and no name");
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
        Ok(Self { number: row.line, id, name, problem, changes })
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

    /// The rows of one student, or those of a team.
    fn students(&self, directory: &Directory, students: &[(&str, &Person)]) -> Result<Vec<usize>> {
        let (id, name) = (shorten(&self.id, 60), shorten(&self.name, 60));
        let called =
            |text: &str| directory.by_name(text).into_iter().filter(|&row| students[row].0 == text).collect::<Vec<_>>();
        let by_name = directory.by_name(&self.name);
        let rows = if self.id.is_empty() {
            let team = directory.by_team(&self.name);
            if by_name.is_empty() && team.windows(2).all(|two| students[two[0]].1.team == students[two[1]].1.team) {
                ensure!(!team.is_empty(), "nobody in the class is called {name:?}; `grade --list` shows the names");
                return Ok(team);
            }
            // Rows are told apart by their own names, though a key may be the same.
            let exact = called(&self.name);
            if by_name.iter().all(|&row| students[row].1.roster_name.is_none()) {
                first_found([exact, by_name])
            } else {
                by_name
            }
        } else {
            // Without a roster, the name of a student's files may be their only id.
            let by_id = first_found([directory.by_ids([&*self.id]), called(&self.id)]);
            ensure!(!by_id.is_empty(), "nobody in the class has the id {id:?}; `grade --list` shows the ids");
            let by_both = among(&by_id, &by_name);
            let may_be_meant =
                |row: usize| students[row].1.roster_name.as_ref().is_none_or(|name| resembles(&self.name, name));
            ensure!(
                !by_both.is_empty() || self.name.is_empty() || (by_name.is_empty() && may_be_meant(by_id[0])),
                "the id {id:?} is that of {}, not of {name}",
                students[by_id[0]].1.roster_name.as_deref().unwrap_or(students[by_id[0]].0)
            );
            first_found([by_both, by_id])
        };
        let people: HashSet<_> = rows.iter().map(|&row| (&students[row].1.id, &students[row].1.roster_name)).collect();
        if rows.len() == 1 || (people.len() == 1 && students[rows[0]].1.roster_name.is_some()) {
            return Ok(rows);
        }
        let fitting = listed(rows.iter().map(|&row| students[row].0), 4);
        bail!("it fits several students ({fitting}); give both the id and the name, as `grade --list` shows them")
    }
}
