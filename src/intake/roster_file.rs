//! Reads a roster as spreadsheets and course platforms save it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use unicode_normalization::UnicodeNormalization;

use super::roster::{Person, key};
use crate::files::text;

/// The last of those that fit equally well is chosen.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const MAX_TITLE_ROWS: usize = 20;
const MAX_LINES: usize = 50_000;
/// Names and ids come first; a gradebook goes on with a column for each assignment.
const MAX_COLUMNS_READ: usize = 100;
/// No heading, name or id is longer.
const MAX_CELL_CHARACTERS: usize = 200;
const NAME_HEADINGS: &str = "name names student students studentname fullname 이름 성명 학생 학생명";
const GIVEN_HEADINGS: &str = "first firstname givenname";
const FAMILY_HEADINGS: &str = "last lastname surname familyname 성";
const ID_HEADINGS: &str = "id studentid studentnumber studentno idnumber identifier userid sisuserid sisloginid sid \
                           netid login loginid username email emailaddress 학번 아이디 이메일";
/// Rows of Canvas's gradebook and of spreadsheets that are nobody.
const NOT_PEOPLE: &str = "pointspossible studenttest teststudent total 합계";

type Row = Vec<String>;

fn is_among(cell: &str, words: &str) -> bool {
    let cell = key(cell);
    words.split(' ').any(|word| if word.is_ascii() { word == cell } else { key(word) == cell })
}

fn cell(row: &Row, column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

fn width(row: &Row) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

struct Columns {
    /// Joined, they make the name.
    name: Vec<usize>,
    ids: Vec<usize>,
}

impl Columns {
    fn of_header(row: &Row) -> Option<Self> {
        let find = |headings| row.iter().position(|cell| is_among(cell, headings));
        let name = match (find(GIVEN_HEADINGS), find(FAMILY_HEADINGS), find(NAME_HEADINGS)) {
            (Some(given), Some(family), _) => vec![given, family],
            (None, Some(family), Some(given)) => vec![family, given],
            (given, family, whole) => whole.or(family).or(given).into_iter().collect(),
        };
        let ids: Vec<_> = (0..row.len()).filter(|&column| is_among(&row[column], ID_HEADINGS)).collect();
        (!name.is_empty() || !ids.is_empty()).then_some(Self { name, ids })
    }

    /// The first column of words holds names, and any other in which no value repeats holds ids.
    fn guess(rows: &[Row]) -> Self {
        let columns = 0..rows.iter().map(Vec::len).max().unwrap_or(0);
        let values = |column| rows.iter().map(move |row| cell(row, column)).filter(|value| !value.is_empty());
        let is_words = |value: &&str| !value.contains(|c: char| c.is_ascii_digit() || c == '@');
        let name = columns.clone().find(|&column| values(column).filter(is_words).count() * 2 > rows.len());
        let is_id =
            |&column: &usize| Some(column) != name && values(column).collect::<HashSet<_>>().len() == rows.len();
        let ids: Vec<_> = columns.filter(is_id).collect();
        Self { name: name.or(ids.is_empty().then_some(0)).into_iter().collect(), ids }
    }

    fn person(&self, row: &Row) -> Option<Person> {
        let filled = |columns: &[usize]| -> Vec<String> {
            columns.iter().map(|&column| cell(row, column).to_owned()).filter(|cell| !cell.is_empty()).collect()
        };
        let ids = filled(&self.ids);
        let name = Some(filled(&self.name).join(" ")).filter(|name| !name.is_empty()).or(ids.first().cloned())?;
        let is_person = !key(&name).is_empty() && !is_among(&name, NOT_PEOPLE);
        is_person.then_some(Person { name, ids })
    }
}

fn rows(source: &str, delimiter: u8) -> Vec<Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(source.as_bytes());
    let tidy = |cell: &str| {
        let cell = text::shorten(cell.trim(), MAX_CELL_CHARACTERS).split_whitespace().collect::<Vec<_>>().join(" ");
        // `="007"` and `'007` are how a spreadsheet is told to keep zeros.
        cell.trim_start_matches(['=', '\'']).trim_matches('"').nfc().collect()
    };
    // Text that is in memory and may have rows of any length cannot fail to parse.
    let rows = reader.into_records().flatten().map(|record| record.iter().take(MAX_COLUMNS_READ).map(tidy).collect());
    rows.filter(|row| width(row) > 0).collect()
}

/// The first row with the most known headings, and their number. A title may be one such word too.
fn header(rows: &[Row]) -> Option<(usize, usize)> {
    let known = |row| Columns::of_header(row).map(|columns| columns.name.len() + columns.ids.len());
    let headers = rows.iter().take(MAX_TITLE_ROWS).enumerate().filter_map(|(index, row)| Some((index, known(row)?)));
    headers.rev().max_by_key(|&(_, known)| known)
}

fn table(source: &str) -> Vec<Row> {
    let (first, rest) = source.split_once('\n').unwrap_or((source, ""));
    if let Some(&[delimiter, ..]) = first.trim_start_matches('"').strip_prefix("sep=").map(str::as_bytes) {
        return rows(rest, delimiter);
    }
    let fit = |rows: &Vec<Row>| {
        let header = header(rows);
        // Under a lone heading, the comma of `Kim, Minsu` divides nothing.
        let usual_length = |row: &&Row| header.map_or(row.len() > 1, |(index, _)| row.len() == rows[index].len());
        (header.map(|(_, known)| known), rows.iter().filter(usual_length).count())
    };
    DELIMITERS.iter().map(|&delimiter| rows(source, delimiter)).max_by_key(fit).unwrap_or_default()
}

pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<Person>> {
    let shown = path.display();
    let bytes = text::read_small(path).map_err(|error| anyhow!("cannot read {shown}: {error}"))?;
    let source = text::decode_lines(&bytes);
    ensure!(!source.contains('\0'), "{shown} is not text; save the roster as CSV");
    ensure!(
        source.lines().filter(|line| line.contains(char::is_alphanumeric)).nth(MAX_LINES).is_none(),
        "{shown} has more than {MAX_LINES} rows, which is the limit for a roster"
    );
    let mut rows = table(&source);
    let headings = header(&rows).and_then(|(index, _)| rows.drain(..=index).next_back());
    rows.retain(|row| Some(row) != headings.as_ref() && !row[0].starts_with('#'));
    let usual_width = rows.get(rows.len() / 2).map_or(0, width);
    let columns = headings.as_ref().and_then(Columns::of_header).unwrap_or_else(|| {
        let titles = rows.iter().take_while(|row| usual_width > 1 && width(row) == 1).count();
        for title in rows.drain(..titles) {
            warnings.push(format!("{shown}: {:?} is read as a title", title.concat()));
        }
        let columns = Columns::guess(&rows);
        if usual_width > 1
            && let Some(column) = columns.name.first().or(columns.ids.first())
        {
            warnings
                .push(format!("{shown} has no heading such as Name or ID; names are read from column {}", column + 1));
        }
        columns
    });
    let mut people: Vec<_> = rows.iter().filter_map(|row| columns.person(row)).collect();
    let mut seen = HashSet::new();
    people.retain(|person| person.ids.is_empty() || seen.insert((person.name.clone(), person.ids.clone())));
    ensure!(!people.is_empty(), "{shown} names nobody; a roster has a row for each student, with a name or an id");
    Ok(people)
}
