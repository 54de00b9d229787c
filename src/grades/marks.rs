//! The sheet of `--marks`: a line for each student, with a mark for each part that is marked by hand, and a comment.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::adjustments::{Adjustment, MAX_POINTS};
use super::named::Named;
use super::roster::directory::{Directory, is_among, key};
use crate::files::sheet::{self, Row, Sheet};
use crate::files::text::shorten;
use crate::model::{Change, ChangeKind, ManualPart, Person, Report, Standing};

const COMMENT_HEADINGS: &str = "comment comments";
const MAX_COMMENT_CHARACTERS: usize = 10_000;

/// Reads `style=25`.
pub fn manual_part(text: &str) -> Result<ManualPart, &'static str> {
    let (name, points) = text.rsplit_once('=').unwrap_or_default();
    let points = sheet::number(points).filter(|points| *points > 0.0 && *points <= MAX_POINTS);
    match (points, name.trim()) {
        (_, name) if is_among(name, "id name") || is_among(name, COMMENT_HEADINGS) => {
            Err("the sheet of marks has such a column already; choose another name")
        }
        (Some(points), name) if !key(name).is_empty() => Ok(ManualPart { name: name.into(), points }),
        _ => Err("write a name and its points, such as style=25 or report=7.5"),
    }
}

pub struct Marks {
    path: PathBuf,
    /// Those with a mark or a comment.
    lines: Vec<Line>,
    pub warnings: Vec<String>,
}

struct Line {
    number: usize,
    named: Named,
    changes: Vec<Change>,
}

struct Columns {
    id: Option<usize>,
    name: Option<usize>,
    comment: Option<usize>,
    /// One for each part.
    parts: Vec<Option<usize>>,
}

impl Columns {
    fn under(header: &Row, parts: &[ManualPart]) -> Self {
        let find = |keys: &str| (0..header.cells.len()).find(|&column| is_among(&heading(header, column), keys));
        // A marker may add the maximum to the heading, as in `style /25`.
        let of_part = |ManualPart { name, points }: &ManualPart| {
            find(&key(name)).or_else(|| find(&key(&format!("{name} {points}"))))
        };
        Self {
            id: find("id"),
            name: find("name"),
            comment: find(COMMENT_HEADINGS),
            parts: parts.iter().map(of_part).collect(),
        }
    }

    /// The other columns, without those that the marker keeps for themselves.
    fn unread(&self, header: &Row) -> impl Iterator<Item = usize> {
        let is_own = |column| header.text(column).starts_with('#');
        (0..header.cells.len()).filter(move |&column| self.known().all(|known| known != column) && !is_own(column))
    }

    fn known(&self) -> impl Iterator<Item = usize> {
        [self.id, self.name, self.comment].into_iter().chain(self.parts.iter().copied()).flatten()
    }
}

/// A column whose heading starts with `#` is the marker's own, and counts as having none.
fn heading(header: &Row, column: usize) -> String {
    Some(header.text(column)).filter(|heading| !heading.starts_with('#')).unwrap_or_default()
}

impl Marks {
    /// Fails if two parts would share a column.
    pub fn check_parts(parts: &[ManualPart]) -> Result<()> {
        let mut keys = HashSet::new();
        match parts.iter().find(|part| !keys.insert(key(&part.name))) {
            Some(part) => bail!("--manual names {} twice", part.name),
            None => Ok(()),
        }
    }

    pub fn read(path: &Path, parts: &[ManualPart]) -> Result<Self> {
        let sheet = Sheet::read_from_headings(path, |row| Columns::under(row, parts).known().count())?;
        let (header, rows) = sheet
            .rows
            .split_first()
            .with_context(|| format!("{} is empty; remove it, and a sheet to fill in is written", path.display()))?;
        let place = |row: &Row| format!("{}, line {}", path.display(), row.line);
        let columns = Columns::under(header, parts);
        ensure!(columns.id.or(columns.name).is_some(), "{}: there is no heading id or name", place(header));
        if let Some((part, _)) = parts.iter().zip(&columns.parts).find(|(_, column)| column.is_none()) {
            bail!("{}: there is no heading {}; add a column for that part", place(header), part.name);
        }
        let mut lines = Vec::new();
        for row in rows.iter().filter(|row| row.cells != header.cells) {
            check_shape(row, header, &columns, sheet.delimiter).with_context(|| place(row))?;
            lines.extend(Line::read(row, &columns, parts).with_context(|| place(row))?);
        }
        let unread = columns.unread(header).filter(|&column| rows.iter().any(|row| !row.words(column).is_empty()));
        let warning = |column| {
            let heading = shorten(&header.text(column), 40);
            format!("{}: the column {heading:?} is not read; students see only the column comment", path.display())
        };
        let warnings = unread.map(warning).collect();
        Ok(Self { path: path.to_owned(), lines, warnings })
    }

    /// Fails unless every line is about one of the `students`, and none gets two marks for a part.
    pub fn resolve(&self, students: &[(&str, &Person)]) -> Result<Vec<Adjustment>> {
        let directory = Directory::new(students.iter().copied());
        let (mut all, mut marked) = (Vec::new(), HashMap::new());
        for line in &self.lines {
            let place = || format!("{}, line {}", self.path.display(), line.number);
            for student in line.named.students(&directory, students).with_context(place)? {
                for change in &line.changes {
                    let part = change.part.as_ref().map(|part| &part.name);
                    match marked.insert((student, part, &change.note), (line.number, change.value)) {
                        None => all.push(Adjustment { student, problem: None, change: change.clone() }),
                        Some((_, value)) if value == change.value => {}
                        Some((first, _)) => bail!(
                            "{}: line {first} gives {} another mark; keep only one, on a line for the student or for their group",
                            place(),
                            students[student].1.roster_name.as_deref().unwrap_or(students[student].0)
                        ),
                    }
                }
            }
        }
        Ok(all)
    }

    /// Writes a sheet with a line for each student, and the marks that the report has so far.
    pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = sheet::writer(out)?;
        let parts = report.manual.iter().map(|part| &*part.name);
        writer.write_record(["id", "name"].into_iter().chain(parts).chain(["comment"]).map(sheet::guarded))?;
        let line = |Standing { student, history, .. }: Standing| {
            let marks =
                report.manual.iter().map(|part| history.mark(part).map(|mark| mark.to_string()).unwrap_or_default());
            let named = id_and_name(&student.name, &student.person).map(sheet::guarded);
            named.into_iter().chain(marks).chain([sheet::guarded(&history.comment())]).collect::<Vec<_>>()
        };
        let mut lines: Vec<_> =
            report.standings().filter(|standing| standing.student.label.is_none()).map(line).collect();
        lines.sort_by(|a, b| alphanumeric_sort::compare_str(&a[1], &b[1]).then(a.cmp(b)));
        lines.dedup();
        lines.into_iter().try_for_each(|line| writer.write_record(line))?;
        writer.flush()
    }
}

/// Namesakes without ids are told apart only by the names of their rows.
fn id_and_name<'a>(row: &'a str, person: &'a Person) -> [&'a str; 2] {
    let is_clear = person.id.is_some() || person.marked_name.is_none();
    [person.id.as_deref().unwrap_or_default(), person.roster_name.as_deref().filter(|_| is_clear).unwrap_or(row)]
}

/// Fails if something in the row would not be read, or if a comma has split one of its cells.
fn check_shape(row: &Row, header: &Row, columns: &Columns, delimiter: u8) -> Result<()> {
    const QUOTE: &str = "put quotes around a cell that has a comma or a semicolon, as in \"7,5\"";
    let (cells, headings) = (row.cells.len(), header.cells.len());
    ensure!(cells <= headings, "it has {cells} cells, but there are {headings} headings; {QUOTE}");
    let comment = columns.comment.map(|column| row.words(column)).unwrap_or_default();
    ensure!(delimiter != b',' || comment.parse::<u8>().is_err(), "the comment is only {comment}; {QUOTE}");
    for column in columns.unread(header).filter(|&column| !row.words(column).is_empty()) {
        let (heading, cell) = (shorten(&header.text(column), 40), shorten(&row.text(column), 40));
        ensure!(!heading.is_empty(), "{cell:?} is under no heading");
        ensure!(columns.known().all(|known| key(&header.text(known)) != key(&heading)), "{heading} is there twice");
        ensure!(
            sheet::number(&cell).is_none(),
            "the column {heading:?} is not a part of --manual; if it is only for yourself, start its heading with #"
        );
    }
    Ok(())
}

impl Line {
    fn read(row: &Row, columns: &Columns, parts: &[ManualPart]) -> Result<Option<Self>> {
        let text = |column: Option<usize>| column.map(|column| row.text(column)).unwrap_or_default();
        let mut changes = Vec::new();
        for (part, cell) in parts.iter().zip(columns.parts.iter().copied().map(text)) {
            if !cell.is_empty() && cell != "-" {
                let ManualPart { name, points } = part;
                let mark = sheet::number(&cell).filter(|mark| (0.0..=*points).contains(mark)).with_context(|| {
                    format!("{name} is {:?}, but a mark is a number from 0 to {points}", shorten(&cell, 40))
                })?;
                changes.push(Change { part: Some(part.clone()), ..Change::new(ChangeKind::Mark, mark) });
            }
        }
        if let Some(note) = columns.comment.map(|column| row.lines(column)).filter(|comment| !comment.is_empty()) {
            let advice = "the spreadsheet took it for a formula; type it again, with an apostrophe first";
            ensure!(!["#NAME?", "#VALUE!", "#ERROR!"].contains(&&*note), "the comment is {note}, as {advice}");
            let note = note.strip_prefix('\'').filter(|rest| sheet::guarded(rest) == note).unwrap_or(&note).to_owned();
            let most = MAX_COMMENT_CHARACTERS;
            ensure!(note.chars().count() <= most, "the comment has more than {most} characters");
            changes.push(Change { note, ..Change::new(ChangeKind::Comment, 0.0) });
        }
        if changes.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { number: row.line, named: Named::new(text(columns.id), text(columns.name))?, changes }))
    }
}
