//! Moodle's grading worksheet. Every word in it is translated, so it is known by its shape.

use super::directory::{is_among, key};
use crate::files::sheet::{self, Row};

/// This many rows and columns are enough to recognise a worksheet.
const MOST_ROWS_EXAMINED: usize = 200;
const MOST_COLUMNS_EXAMINED: usize = 40;
const STATUS_HEADINGS: &str = "status estado statut stato 상태 ステータス 状态 статус";
const GRADE_HEADINGS: &str = "grade bewertung calificacion note valutazione nota cijfer 성적 評点 成绩 оценка";
/// Parts of the heading of the maximum.
const MAXIMUM_SIGNS: [&str; 8] = ["max", "massim", "bestwert", "최대", "최고", "最大", "最高", "макс"];
const NO: &str = "no nein non nao nee nie nej 아니오 아니요 いいえ 否 нет";
/// Parts of a status that says that nothing was handed in.
const NOTHING_SIGNS: [&str; 15] = [
    "no submission",
    "keine abgabe",
    "sin entrega",
    "pas de",
    "nessuna",
    "não submetido",
    "nenhum",
    "geen ",
    "없",
    "미제출",
    "안 함",
    "提出なし",
    "没有",
    "нет ответа",
    "no attempt",
];
/// Parts of the remark on late work.
const LATE_SIGNS: [&str; 11] =
    [" late", "spät", "después", "retard", "ritardo", "atrasad", " laat", "늦음", "遅く", "迟", "закончился"];

/// Where a worksheet's columns are.
#[derive(Clone, Debug)]
pub struct Worksheet {
    pub identifier: usize,
    /// Blind marking has no column of names.
    pub name: Option<usize>,
    /// The columns of email addresses and student numbers.
    pub ids: Vec<usize>,
    pub status: Option<usize>,
    pub group: Option<usize>,
    pub grade: Option<usize>,
    /// The column of the maximum, which holds a number or the words of a scale.
    pub maximum: Option<usize>,
    /// The column of comments that the student reads.
    pub feedback: Option<usize>,
    can_change: Option<usize>,
    submitted_at: Option<usize>,
}

/// What the course site says of a student's work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    pub work: Progress,
    pub lateness: Lateness,
    pub has_extension: bool,
    /// The importer would skip a new grade.
    pub is_locked: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Progress {
    /// Nothing was handed in, or the site does not say.
    #[default]
    Nothing,
    Draft,
    /// Any status that is not known to mean "nothing" also counts as submitted.
    Submitted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Lateness {
    #[default]
    OnTime,
    Late,
    Unreadable,
}

/// The word and the digits of `Participant 12` or `Teilnehmer/in12`.
pub fn word_and_id(identifier: &str) -> Option<(&str, &str)> {
    let word = identifier.trim_end_matches(|last: char| last.is_ascii_digit());
    let is_word = word.chars().filter(|letter| letter.is_alphabetic()).count() >= 3 && !word.contains(char::is_numeric);
    (is_word && word.len() < identifier.len()).then(|| (word.trim_end(), &identifier[word.len()..]))
}

pub fn is_heading_of_maximum(heading: &str) -> bool {
    MAXIMUM_SIGNS.iter().any(|sign| key(heading).contains(&key(sign)))
}

/// Of the remarks in a status, only that of an extension has a date. The others have at most a duration.
fn has_year(text: &str) -> bool {
    text.split(|character: char| !character.is_numeric()).any(|digits| digits.chars().count() == 4)
}

/// The headings and the first students' cells.
struct Sample {
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Sample {
    fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| &*row[column])
    }

    fn named(&self, keys: &str) -> Option<usize> {
        self.headings.iter().position(|heading| is_among(heading, keys))
    }

    fn holds_dates(&self, column: usize) -> bool {
        self.cells(column).all(|cell| cell == "-" || (has_year(cell) && cell.len() > 4))
    }

    /// Finds the maximum: a constant column just after the grade. A plain roster may have one too, but no other sign.
    fn maximum(&self, identifier: usize, is_moodles: bool) -> Option<usize> {
        let (columns, first) = (identifier + 2..self.headings.len(), &self.rows[0]);
        let is_constant = |&column: &usize| self.cells(column).all(|cell| cell == first[column]);
        let is_named = |&column: &usize| is_heading_of_maximum(&self.headings[column]);
        let is_amount = |cell: &str| sheet::amount(cell).is_some();
        let has_shape = |&column: &usize| {
            let has_dates_after = (column + 1..self.headings.len()).any(|later| self.holds_dates(later));
            let is_scale = first[column].contains('\n') && !self.holds_dates(column - 1);
            let is_number =
                is_amount(&first[column]) && self.cells(column - 1).all(|cell| cell.is_empty() || is_amount(cell));
            (is_number || is_scale)
                && (is_moodles || has_dates_after || first[column].ends_with(".00") || first[column].ends_with(",00"))
        };
        self.named("maximumgrade scale")
            .or_else(|| columns.clone().filter(is_constant).find(is_named))
            .or_else(|| columns.filter(is_constant).rfind(has_shape))
    }
}

impl Worksheet {
    /// `body` is what follows the row of `headings`.
    pub fn of(headings: &Row, body: &[Row]) -> Option<Self> {
        let width = headings.cells.len().min(MOST_COLUMNS_EXAMINED);
        let cells = |row: &Row| {
            (0..width).map(|column| row.cells.get(column).unwrap_or_default().trim().to_owned()).collect::<Vec<_>>()
        };
        let mut sample =
            Sample { headings: cells(headings), rows: body.iter().take(MOST_ROWS_EXAMINED).map(cells).collect() };
        let (identifier, all) = (sample.named("identifier").unwrap_or(0), sample.rows.len());
        let word = word_and_id(sample.rows.first()?.get(identifier)?)?.0.to_owned();
        sample.rows.retain(|row| word_and_id(&row[identifier]).is_some_and(|(other, _)| other == word));
        let is_moodles = word == "Participant";
        // A course's own ids, such as `stu001`, are no words of a language, and need not all start alike.
        let is_translation = sample.rows.len() == all
            && !word.starts_with(char::is_lowercase)
            && !word.bytes().all(|byte| byte.is_ascii_uppercase())
            && !is_among(&sample.headings[identifier], "username login");
        let is_list_of_names = is_among(&sample.headings[identifier], "name student")
            || word_and_id(&sample.headings[identifier]).is_some();
        let maximum = sample.maximum(identifier, is_moodles);
        let has_shape = if is_moodles { sample.rows.len() * 2 >= all } else { is_translation && maximum.is_some() };
        if !has_shape || headings.width() < 2 || is_list_of_names {
            return None;
        }

        let grade = sample.named(GRADE_HEADINGS).or(maximum.and_then(|maximum| maximum.checked_sub(1)));
        let between = identifier + 1..grade.filter(|&grade| grade > identifier).unwrap_or(width);
        let is_id =
            |&column: &usize| sample.cells(column).any(|cell| cell.contains('@') || cell.parse::<u64>().is_ok());
        let mut worded =
            between.clone().filter(|column| !is_id(column) && sample.cells(*column).all(|cell| !cell.is_empty()));
        let named_status = sample.named(STATUS_HEADINGS);
        let name = sample.named("fullname").or_else(|| worded.next().filter(|&first| Some(first) != named_status));
        let with_remarks = worded.clone().find(|&column| sample.cells(column).any(|cell| cell.contains(" - ")));
        let status = named_status
            .or(with_remarks)
            .or_else(|| worded.next().filter(|_| !is_moodles || sample.named("grade").is_none()));
        let after = maximum.map_or(width, |maximum| maximum + 1)..width;
        let dates: Vec<_> = after.clone().filter(|&column| sample.holds_dates(column)).collect();
        // The comments come last, after the dates of the work and of the grade.
        let after_dates = dates.get(1).map(|date| date + 1).filter(|next| next + 1 == headings.cells.len());
        let says_no = |&column: &usize| sample.cells(column).any(|cell| is_among(cell, NO));
        // In English the group is known by its heading.
        let is_after_status = |&column: &usize| status.is_some_and(|status| column > status);
        let mut after_status = between.clone().filter(is_after_status).filter(|_| sample.named("grade").is_none());
        Some(Self {
            identifier,
            name,
            ids: between.clone().filter(|&column| status.is_none_or(|status| column < status)).filter(is_id).collect(),
            status,
            group: after_status.find(|&column| !sample.holds_dates(column)),
            grade,
            maximum,
            feedback: sample.named("feedbackcomments").or(after_dates.filter(|_| sample.named("grade").is_none())),
            can_change: sample.named("gradecanbechanged").or_else(|| after.take(2).find(says_no)),
            // A lone column of dates is that of the grade.
            submitted_at: dates.first().copied().filter(|_| dates.len() > 1),
        })
    }

    pub fn status(&self, row: &Row) -> Status {
        let cell = |column: Option<usize>| column.map(|column| row.text(column)).unwrap_or_default();
        Status {
            is_locked: is_among(&cell(self.can_change), NO),
            ..Status::of(&cell(self.status), &cell(self.submitted_at))
        }
    }
}

impl Status {
    /// Reads a text such as `Submitted for grading - 2 hours late - Graded`, and the time that the work last changed.
    fn of(text: &str, submitted_at: &str) -> Self {
        let text = text.to_lowercase();
        let state = text.split(" - ").next().unwrap_or_default();
        let says_nothing = state.is_empty() || NOTHING_SIGNS.iter().any(|sign| state.contains(sign));
        let work = match submitted_at {
            // In every language a draft is followed by "(not submitted)".
            _ if state.starts_with("draft") || state.ends_with([')', '）']) => Progress::Draft,
            _ if says_nothing => Progress::Nothing,
            "-" if !state.starts_with("submitted") => Progress::Nothing,
            _ => Progress::Submitted,
        };
        let undated = || text.split(" - ").filter(|remark| !has_year(remark));
        let lateness = match work {
            // The remark on work that is overdue reads much like that on late work.
            Progress::Nothing => Lateness::OnTime,
            _ if undated().any(|remark| LATE_SIGNS.iter().any(|sign| remark.contains(sign))) => Lateness::Late,
            _ if undated().any(|remark| remark.contains(char::is_numeric)) => Lateness::Unreadable,
            _ => Lateness::OnTime,
        };
        Self { work, lateness, has_extension: has_year(&text) || text.contains("extension"), is_locked: false }
    }
}

#[cfg(test)]
mod tests {
    use super::Lateness::*;
    use super::Progress::*;
    use super::*;

    #[test]
    fn a_status_is_read_by_its_words_or_else_by_its_shape() {
        for (text, submitted_at, expected) in [
            ("", "", (Nothing, OnTime, false)),
            ("No submission - Assignment is overdue by: 2 days", "", (Nothing, OnTime, false)),
            ("No submission - Extension granted until: Monday, 9 March 2026", "", (Nothing, OnTime, true)),
            ("Submitted for grading - 2 hours late - Graded", "", (Submitted, Late, false)),
            ("Submitted for grading - Graded - Extension granted until: 9 March 2026", "", (Submitted, OnTime, true)),
            ("Reopened", "", (Submitted, OnTime, false)),
            ("Draft (not submitted)", "", (Draft, OnTime, false)),
            ("Zur Bewertung abgegeben - 1 Tag zu spät", "", (Submitted, Late, false)),
            ("Pas de travail remis - Le devoir est en retard de 2 jours", "", (Nothing, OnTime, false)),
            ("Remis pour évaluation - En retard de 2 jours", "", (Submitted, Late, false)),
            ("채점을 위해 제출되었습니다. - 1 일 늦음", "", (Submitted, Late, false)),
            ("초안(제출 되지 않았음)", "", (Draft, OnTime, false)),
            ("草稿（未提交）", "", (Draft, OnTime, false)),
            ("Odevzdáno - 2 dny po termínu", "1. 3. 2026", (Submitted, Unreadable, false)),
            ("Odevzdáno - Oznámkováno", "1. 3. 2026", (Submitted, OnTime, false)),
            ("Neodesláno", "-", (Nothing, OnTime, false)),
            ("Neodesláno", "", (Submitted, OnTime, false)),
            ("Neodesláno - Prodlouženo do 9. 3. 2026", "-", (Nothing, OnTime, true)),
        ] {
            let Status { work, lateness, has_extension, .. } = Status::of(text, submitted_at);
            assert_eq!((work, lateness, has_extension), expected, "{text}");
        }
    }
}
