//! Reads a roster as spreadsheets and course platforms save it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::columns::{Columns, MAXIMA_LABELS, cell, cells, login};
use super::directory::{Directory, is_among, key};
use super::moodle::{self, Status};
use crate::files::sheet::{Row, Sheet};
use crate::model::{ClassLayout, Finding, FindingKind, Person};

/// Labels of spreadsheet rows that are not students.
const NOT_PEOPLE: &str = "total average mean median 합계 평균";
/// Canvas adds this student for the staff to try the course with.
pub const TEST_STUDENT: &str = "studenttest teststudent";

#[derive(Debug)]
pub struct Roster {
    pub path: PathBuf,
    pub students: Vec<Student>,
    pub directory: Directory,
    pub sheet: Sheet,
    /// The place of the headings among the sheet's rows.
    pub header: Option<usize>,
    pub columns: Columns,
}

#[derive(Debug)]
pub struct Student {
    pub name: String,
    /// The team is the one that the roster puts them in, whoever handed in what.
    pub person: Person,
    pub status: Status,
    /// Places among the sheet's rows. A student in two sections may have two.
    pub rows: Vec<usize>,
}

fn student(row: &Row, columns: &Columns) -> Option<Student> {
    let filled = |columns: &[usize]| -> Vec<String> {
        columns.iter().map(|&column| cell(row, column)).filter(|cell| !cell.is_empty()).collect()
    };
    let id_in = |&column: &usize| {
        let id = cell(row, column);
        if columns.logins.contains(&column) { login(&id).to_owned() } else { id }
    };
    let mut ids: Vec<_> = columns.ids.iter().map(id_in).filter(|id| !id.is_empty()).collect();
    if columns.platform == Some(ClassLayout::Brightspace) {
        ids = ids.iter().map(|id| id.trim_start_matches('#').to_owned()).filter(|id| !id.is_empty()).collect();
    } else if row.text(0).starts_with('#') {
        return None;
    }
    let name = Some(filled(&columns.name).join(" ")).filter(|name| !name.is_empty()).or(ids.first().cloned())?;
    if let Some(worksheet) = &columns.worksheet {
        ids[0] = moodle::word_and_id(&cell(row, worksheet.identifier))?.1.to_owned();
    }
    let (mut ids, team) = (ids.into_iter(), filled(columns.team.as_slice()).pop());
    let person =
        Person { id: ids.next(), other_ids: ids.collect(), roster_name: Some(name.clone()), marked_name: None, team };
    let status = columns.worksheet.as_ref().map(|worksheet| worksheet.status(row)).unwrap_or_default();
    let is_person =
        !key(&name).is_empty() && ![MAXIMA_LABELS, NOT_PEOPLE, TEST_STUDENT].iter().any(|keys| is_among(&name, keys));
    is_person.then_some(Student { name, person, status, rows: Vec::new() })
}

/// Rates a delimiter by the headings that it reveals, and then by how many rows have the usual width.
fn fit(rows: &[Row]) -> (Option<usize>, usize) {
    let header = Columns::find(rows);
    // Under a lone heading, the comma of `Kim, Minsu` divides nothing.
    let is_usual =
        |length: &usize| header.as_ref().map_or(*length > 1, |(index, _)| *length == rows[*index].cells.len());
    let usual_rows = rows.iter().map(|row| row.cells.len()).filter(is_usual).count();
    (header.as_ref().map(|(_, columns)| columns.weight()), usual_rows)
}

/// Takes the titles off the rows of a roster that has no headings, and guesses its columns.
fn guess_columns(path: &Path, body: &mut Vec<(usize, &Row)>, findings: &mut Vec<Finding>) -> Columns {
    let mut guess = |message| findings.push(Finding::new(FindingKind::Guess, path, message));
    body.retain(|(_, row)| !row.text(0).starts_with('#'));
    let usual_width = body.get(body.len() / 2).map_or(0, |(_, row)| row.width());
    let titles = body.iter().take_while(|(_, row)| usual_width > 1 && row.width() == 1).count();
    for (_, title) in body.drain(..titles) {
        guess(format!("{:?} is read as a title", cells(title).concat()));
    }
    let columns = Columns::guess(&body.iter().map(|(_, row)| cells(row)).collect::<Vec<_>>());
    if usual_width > 1
        && let Some(column) = columns.name.first().or(columns.ids.first())
    {
        guess(format!("it has no heading such as Name or ID; names are read from column {}", column + 1));
    }
    columns
}

impl Roster {
    pub fn read(path: &Path, findings: &mut Vec<Finding>) -> Result<Self> {
        let sheet = Sheet::read(path, fit)?;
        let (header, columns) = Columns::find(&sheet.rows).unzip();
        let headings = header.map(|index| &sheet.rows[index]);
        let mut body: Vec<_> = sheet.rows.iter().enumerate().skip(header.map_or(0, |index| index + 1)).collect();
        body.retain(|(_, row)| headings.is_none_or(|headings| headings.cells != row.cells));
        let columns = columns.unwrap_or_else(|| guess_columns(path, &mut body, findings));
        let (mut students, mut places) = (Vec::<Student>::new(), HashMap::new());
        for (index, student) in body.into_iter().filter_map(|(index, row)| Some((index, student(row, &columns)?))) {
            let mut place = students.len();
            if student.person.id.is_some() {
                place = *places.entry(Person { team: None, ..student.person.clone() }).or_insert(place);
            }
            if place == students.len() {
                students.push(student);
            }
            students[place].rows.push(index);
        }
        ensure!(
            !students.is_empty(),
            "{} names nobody; a roster has a row for each student, with a name or an id",
            path.display()
        );
        let directory = Directory::new(students.iter().map(|student| (&*student.name, &student.person)));
        Ok(Self { path: path.to_owned(), students, directory, sheet, header, columns })
    }

    /// The course site that exported the roster, if one did.
    pub fn platform(&self) -> Option<ClassLayout> {
        self.columns.platform
    }

    /// Whether the roster is Moodle's worksheet, with the column that says who was late.
    pub fn tells_lateness(&self) -> bool {
        self.columns.worksheet.as_ref().is_some_and(|worksheet| worksheet.status.is_some())
    }

    /// Whether Moodle takes a student's feedback by their id here. For group work it goes by the group's.
    pub fn has_moodle_ids(&self) -> bool {
        self.columns.worksheet.is_some() && self.columns.team.is_none()
    }

    pub fn lists_id(&self, id: &str) -> bool {
        !self.directory.by_ids([id]).is_empty()
    }

    /// Whether the roster confirms a Canvas file name, by listing its user's id or its group's name.
    pub fn lists_canvas_author(&self, name: &str, id: &str) -> bool {
        (self.platform() == Some(ClassLayout::Canvas) && !self.directory.by_first_id(id).is_empty())
            || !self.directory.by_team(name).is_empty()
    }

    pub fn headings(&self) -> Vec<String> {
        let of_row = |row: &Row| (0..row.cells.len()).map(|column| row.text(column)).collect();
        self.header.map(|index| of_row(&self.sheet.rows[index])).unwrap_or_default()
    }

    /// The first column with one of these keys for its heading.
    pub fn column(&self, keys: &str) -> Option<usize> {
        self.headings().iter().position(|heading| is_among(heading, keys))
    }

    /// What a student has in a column, in the first of their rows that has something.
    pub fn cell(&self, student: &Student, column: usize) -> String {
        let mut cells = student.rows.iter().map(|&row| self.sheet.rows[row].text(column));
        cells.find(|cell| !cell.is_empty()).unwrap_or_default()
    }
}
