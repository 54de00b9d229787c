//! Reads a roster as spreadsheets and course platforms save it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::directory::{PARTICIPANT, key, words};
use crate::files::sheet::{self, MAX_TITLE_ROWS, Row, Sheet};
use crate::files::text;
use crate::model::{ClassLayout, Person};

/// Names and ids come first; a gradebook goes on with a column for each assignment.
const MAX_COLUMNS_READ: usize = 100;
/// No heading, name or id is longer.
const MAX_CELL_CHARACTERS: usize = 200;
const NAME_HEADINGS: &str = "name names student students studentname fullname 이름 성명 학생 학생명";
const GIVEN_HEADINGS: &str = "first firstname givenname";
const FAMILY_HEADINGS: &str = "last lastname surname familyname 성";
const ID_HEADINGS: &str = "id studentid studentnumber studentno idnumber identifier userid canvasuserid sisuserid \
                           sisloginid sid netid login loginid username email emailaddress 학번 아이디 이메일";
const TEAM_HEADINGS: &str = "group groupname team teamname 그룹 팀 조";
/// Rows of Canvas's gradebook and of spreadsheets that are nobody.
const NOT_PEOPLE: &str = "pointspossible studenttest teststudent total 합계";

#[derive(Debug)]
pub struct Roster {
    pub path: PathBuf,
    pub students: Vec<Student>,
    /// Set if it is Canvas's gradebook export or Moodle's grading worksheet.
    pub platform: Option<ClassLayout>,
    pub(super) sheet: Sheet,
    /// The place of the headings among the sheet's rows.
    pub(super) header: Option<usize>,
    pub(super) columns: Columns,
}

#[derive(Debug)]
pub struct Student {
    pub name: String,
    /// The team is the one that the roster puts them in, whoever handed in what.
    pub person: Person,
    /// The roster says that their work was late.
    pub late: bool,
    /// Places among the sheet's rows. A student in two sections may have two.
    pub rows: Vec<usize>,
}

fn is_among(cell: &str, words: &str) -> bool {
    let cell = key(cell);
    words.split(' ').any(|word| if word.is_ascii() { word == cell } else { key(word) == cell })
}

/// Whether it has a word such as `team`.
pub fn is_named_as_team(name: &str) -> bool {
    words(name).into_iter().any(|word| is_among(word.trim_end_matches(|c: char| c.is_ascii_digit()), TEAM_HEADINGS))
}

fn cell(row: &Row, column: usize) -> String {
    text::shorten(&row.text(column), MAX_CELL_CHARACTERS)
}

fn cells(row: &Row) -> Vec<String> {
    (0..row.cells.len().min(MAX_COLUMNS_READ)).map(|column| cell(row, column)).collect()
}

#[derive(Debug, Default)]
pub struct Columns {
    /// Joined, they make the name.
    name: Vec<usize>,
    ids: Vec<usize>,
    team: Option<usize>,
    status: Option<usize>,
}

impl Columns {
    fn of_header(row: &Row) -> Option<Self> {
        let row = cells(row);
        let find = |headings| row.iter().position(|cell| is_among(cell, headings));
        let name = match (find(GIVEN_HEADINGS), find(FAMILY_HEADINGS), find(NAME_HEADINGS)) {
            (Some(given), Some(family), _) => vec![given, family],
            (None, Some(family), Some(given)) => vec![family, given],
            (given, family, whole) => whole.or(family).or(given).into_iter().collect(),
        };
        let ids: Vec<_> = (0..row.len()).filter(|&column| is_among(&row[column], ID_HEADINGS)).collect();
        // Only in Moodle's worksheet is the status that of the work.
        let (team, status) = (find(TEAM_HEADINGS), find("identifier").and(find("status")));
        (!name.is_empty() || !ids.is_empty()).then_some(Self { name, ids, team, status })
    }

    /// The first column of words holds names, and any other in which no value repeats holds ids.
    fn guess(rows: &[Vec<String>]) -> Self {
        let columns = 0..rows.iter().map(Vec::len).max().unwrap_or(0);
        let values =
            |column| rows.iter().filter_map(move |row| row.get(column)).filter(|own: &&String| !own.is_empty());
        let is_words = |value: &&String| !value.contains(|c: char| c.is_ascii_digit() || c == '@');
        let name = columns.clone().find(|&column| values(column).filter(is_words).count() * 2 > rows.len());
        let is_id =
            |&column: &usize| Some(column) != name && values(column).collect::<HashSet<_>>().len() == rows.len();
        let ids: Vec<_> = columns.filter(is_id).collect();
        Self { name: name.or(ids.is_empty().then_some(0)).into_iter().collect(), ids, ..Self::default() }
    }

    /// Whether the column tells who a row is about.
    pub fn identifies(&self, column: usize) -> bool {
        self.name.iter().chain(&self.ids).chain(&self.team).any(|&own| own == column)
    }

    fn student(&self, row: &Row) -> Option<Student> {
        let filled = |columns: &[usize]| -> Vec<String> {
            columns.iter().map(|&column| cell(row, column)).filter(|cell| !cell.is_empty()).collect()
        };
        let ids = filled(&self.ids);
        let name = Some(filled(&self.name).join(" ")).filter(|name| !name.is_empty()).or(ids.first().cloned())?;
        let mut ids = ids.iter().map(|id| id.strip_prefix(PARTICIPANT).unwrap_or(id).to_owned());
        let team = filled(self.team.as_slice()).pop();
        let person = Person {
            id: ids.next(),
            other_ids: ids.collect(),
            roster_name: Some(name.clone()),
            marked_name: None,
            team,
        };
        // As in Moodle's "Submitted for grading - 2 hours late".
        let late =
            filled(self.status.as_slice()).iter().any(|status| status.split(" - ").any(|own| own.ends_with(" late")));
        let is_person = !key(&name).is_empty() && !is_among(&name, NOT_PEOPLE);
        is_person.then_some(Student { name, person, late, rows: Vec::new() })
    }
}

fn header(rows: &[Row]) -> Option<(usize, usize)> {
    sheet::header(rows, |row| Columns::of_header(row).map(|columns| columns.name.len() + columns.ids.len()))
}

/// How well a delimiter fits.
fn fit(rows: &[Row]) -> (Option<usize>, usize) {
    let header = header(rows);
    // Under a lone heading, the comma of `Kim, Minsu` divides nothing.
    let is_usual = |length: &usize| header.map_or(*length > 1, |(index, _)| *length == rows[index].cells.len());
    (header.map(|(_, known)| known), rows.iter().map(|row| row.cells.len()).filter(is_usual).count())
}

/// Takes the titles off the rows of a roster that has no headings, and guesses its columns.
fn guess_columns(path: &Path, body: &mut Vec<(usize, &Row)>, warnings: &mut Vec<String>) -> Columns {
    let (shown, usual_width) = (path.display(), body.get(body.len() / 2).map_or(0, |(_, row)| row.width()));
    let titles = body.iter().take_while(|(_, row)| usual_width > 1 && row.width() == 1).count();
    for (_, title) in body.drain(..titles) {
        warnings.push(format!("{shown}: {:?} is read as a title", cells(title).concat()));
    }
    let columns = Columns::guess(&body.iter().map(|(_, row)| cells(row)).collect::<Vec<_>>());
    if usual_width > 1
        && let Some(column) = columns.name.first().or(columns.ids.first())
    {
        warnings.push(format!("{shown} has no heading such as Name or ID; names are read from column {}", column + 1));
    }
    columns
}

impl Roster {
    pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Self> {
        let sheet = Sheet::read(path, fit)?;
        let header = header(&sheet.rows).map(|(index, _)| index);
        let headings = header.map(|index| &sheet.rows[index]);
        let mut body: Vec<_> = sheet.rows.iter().enumerate().skip(header.map_or(0, |index| index + 1)).collect();
        body.retain(|(_, row)| headings.is_none_or(|own| own.cells != row.cells) && !row.text(0).starts_with('#'));
        let columns = headings.and_then(Columns::of_header).unwrap_or_else(|| guess_columns(path, &mut body, warnings));
        let (mut students, mut places) = (Vec::<Student>::new(), HashMap::new());
        for (index, student) in body.into_iter().filter_map(|(index, row)| Some((index, columns.student(row)?))) {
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
        let mut roster = Self { path: path.to_owned(), students, platform: None, sheet, header, columns };
        if roster.points_possible().is_some() && roster.column("ID").and(roster.column("Section")).is_some() {
            roster.platform = Some(ClassLayout::Canvas);
        } else if roster.column("Identifier").is_some() && roster.column("Grade").is_some() {
            roster.platform = Some(ClassLayout::Moodle);
        }
        Ok(roster)
    }

    pub(super) fn headings(&self) -> Vec<String> {
        let of_row = |row: &Row| (0..row.cells.len()).map(|column| row.text(column)).collect();
        self.header.map(|index| of_row(&self.sheet.rows[index])).unwrap_or_default()
    }

    pub(super) fn column(&self, heading: &str) -> Option<usize> {
        self.headings().iter().position(|own| own.eq_ignore_ascii_case(heading))
    }

    /// The row in which Canvas states each column's maximum.
    pub(super) fn points_possible(&self) -> Option<&Row> {
        self.sheet
            .rows
            .iter()
            .take(MAX_TITLE_ROWS)
            .find(|row| (0..row.cells.len().min(MAX_COLUMNS_READ)).any(|own| key(&row.text(own)) == "pointspossible"))
    }
}
