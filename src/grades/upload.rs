//! `--upload`: the scores, in the file that the course site imports.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anyhow::{Result, ensure};
use regex::regex;

use super::column::GradeColumn;
use super::roster::columns::{END_OF_LINE, blackboard_title_details_and_id, is_points_possible};
use super::roster::directory::is_among;
use super::roster::file::{Roster, Student};
use crate::files::sheet;
use crate::files::text::listed_names;
use crate::model::{ChangeKind, ClassLayout, Report, Standing};

/// What a course site shows for a student who is excused, or whose grade it would not take.
const EXCUSED: &str = "ex na exempt excused";
/// What Blackboard shows for work that waits for its grade.
const AWAITED: [&str; 2] = ["Needs Grading", "In Progress"];
const MOST_NAMES_LISTED: usize = 200;

pub struct Upload<'a> {
    roster: &'a Roster,
    pub column: GradeColumn,
}

/// The cells to write, each with its column, by their place among the sheet's rows.
#[derive(Default)]
pub struct Filling {
    cells: HashMap<usize, Vec<(usize, String)>>,
    pub students: usize,
    /// Somebody may be owed a grade that the upload does not have.
    pub is_in_doubt: bool,
    pub remarks: Vec<String>,
}

/// Why a student's cell is not filled.
#[derive(Clone, Copy, PartialEq)]
enum Omission {
    NotInReport,
    NoScore,
    Unmarked,
    SeveralScores,
    LowerBound,
    BusyMachine,
    Excused,
    Locked,
    AbsentButAwaited,
    AbsentButGraded,
}

impl Omission {
    fn words(self) -> &'static str {
        match self {
            Self::NotInReport => "the report has no row for them",
            Self::NoScore => "they have no score; --adjust can give one",
            Self::Unmarked => "they are not marked yet",
            Self::SeveralScores => "they have several submissions with different scores; --adjust can set one",
            Self::LowerBound => "not all of their cases were run; grade without --fail-fast or --max-timeouts",
            Self::BusyMachine => "they ran out of time on a busy machine; grade again when it is quiet",
            Self::Excused => "they are excused there; a score for the whole work in --adjust would replace that",
            Self::Locked => "Moodle has locked their grade",
            Self::AbsentButAwaited => "the course site has work of theirs that the download lacks",
            Self::AbsentButGraded => "they handed in nothing, but have a grade already",
        }
    }

    fn is_doubt(self) -> bool {
        matches!(self, Self::NoScore | Self::SeveralScores | Self::BusyMachine | Self::AbsentButAwaited)
    }
}

fn is_awaited(cell: &str) -> bool {
    AWAITED.iter().any(|words| cell.starts_with(words))
}

/// Moodle's comment with a new summary. A teacher's own words stay, and the two marks show which are not theirs.
fn with_summary(comment: &str, summary: &str) -> String {
    // Moodle takes the comment for HTML.
    let summary = quick_xml::escape::partial_escape(summary).replace('\n', " <br>");
    let summary = format!("Result: {summary} (end of result)");
    match regex!(r"(?s)Result: [\d./-]+ points;.*?\(end of result\)").find(comment) {
        Some(earlier) => [&comment[..earlier.start()], &summary, &comment[earlier.end()..]].concat(),
        None if comment.is_empty() => summary,
        None => format!("{summary} <br>{comment}"),
    }
}

impl<'a> Upload<'a> {
    pub fn new(roster: &'a Roster, column: GradeColumn) -> Self {
        Self { roster, column }
    }

    fn old_cell(&self, student: &Student) -> String {
        // Moodle's own gradebook has a dash for no grade.
        Some(self.roster.cell(student, self.column.index)).filter(|cell| cell != "-").unwrap_or_default()
    }

    /// Fails if the upload cannot be right, whatever the scores. For each piece of work, `authors` has its student's
    /// place on the roster.
    pub fn check(&self, authors: &[Option<usize>]) -> Result<()> {
        let students = &self.roster.students;
        ensure!(
            authors.iter().any(Option::is_some),
            "--upload has no grade to write, as nobody who handed in work is on the roster; check that it is this \
             course's, and that the download is not anonymous"
        );
        let has_grade = |student: &Student| {
            let cell = self.old_cell(student);
            !(cell.is_empty() || is_awaited(&cell) || is_among(&cell, EXCUSED) || student.status.is_locked)
        };
        // A worksheet's one column is surely this assignment's, so only the grades that would be replaced count.
        let has_grades = match self.roster.platform() {
            Some(ClassLayout::Moodle) => authors.iter().flatten().any(|&author| has_grade(&students[author])),
            _ => students.iter().any(has_grade),
        };
        let (shown, heading) = (self.roster.path.display(), &self.column.heading);
        ensure!(
            self.column.is_stated || !has_grades,
            "{shown} has grades in {heading} already; to replace them, say --column {heading:?}"
        );
        Ok(())
    }

    /// The score for a student's cell, on the report's scale.
    fn score(&self, student: &Student, standings: &[Standing], old: &str) -> Result<f64, Omission> {
        let first = standings.first().ok_or(Omission::NotInReport)?;
        let is_by_staff = first.history.has(ChangeKind::Score);
        match first.score {
            _ if student.status.is_locked => Err(Omission::Locked),
            _ if is_among(old, EXCUSED) && !is_by_staff => Err(Omission::Excused),
            None if first.is_unmarked() => Err(Omission::Unmarked),
            None => Err(Omission::NoScore),
            score if standings.iter().any(|standing| standing.score != score) => Err(Omission::SeveralScores),
            _ if standings.iter().any(|standing| standing.is_lower_bound) => Err(Omission::LowerBound),
            _ if standings.iter().any(|standing| standing.has_unsure_timeout) => Err(Omission::BusyMachine),
            _ if first.is_absent && !is_by_staff && is_awaited(old) => Err(Omission::AbsentButAwaited),
            _ if first.is_absent && !(is_by_staff || first.history.has(ChangeKind::Mark) || old.is_empty()) => {
                Err(Omission::AbsentButGraded)
            }
            Some(score) => Ok(score),
        }
    }

    /// For each row of the report, `places` has its student's place on the roster. `summary` sums up a row.
    pub fn fill(&self, report: &Report, places: &[Option<usize>], summary: fn(&Report, usize) -> String) -> Filling {
        let (mut filling, mut remarks) = (Filling::default(), BTreeMap::<String, Vec<&str>>::new());
        let mut has_stray_work = false;
        let mut by_student = vec![Vec::new(); self.roster.students.len()];
        for (row, (standing, place)) in report.standings().zip(places).enumerate() {
            match place {
                Some(place) => by_student[*place].push(row),
                None if standing.student.path.is_empty() || standing.student.label.is_some() => {}
                None => {
                    has_stray_work = true;
                    let remark = "graded, but not in the upload, as this work could not be matched to a student";
                    remarks.entry(remark.into()).or_default().push(standing.student.shown_name());
                }
            }
        }
        let feedback = self.roster.columns.worksheet.as_ref().and_then(|worksheet| worksheet.feedback);
        for (student, rows) in self.roster.students.iter().zip(&by_student) {
            let standings: &Vec<_> = &rows.iter().map(|&row| report.standing(row)).collect();
            let name = if let [only] = standings[..] { only.student.shown_name() } else { &student.name };
            let mut remark = |words: String| remarks.entry(words).or_default().push(name);
            let old = self.old_cell(student);
            let score = match self.score(student, standings, &old) {
                Ok(score) => self.column.maximum.map_or(score, |maximum| score / standings[0].max_score * maximum),
                Err(omission) => {
                    filling.is_in_doubt |= omission.is_doubt() || (has_stray_work && omission == Omission::NotInReport);
                    remark(format!("no grade is uploaded, as {}", omission.words()));
                    continue;
                }
            };
            let mut score = (score * 100.0).round() / 100.0;
            if let (Some(ClassLayout::Moodle), Some(maximum)) = (self.roster.platform(), self.column.maximum)
                && score > maximum
            {
                remark(format!("the grade is cut to {maximum}, as Moodle ignores a higher one"));
                score = maximum;
            }
            if !old.is_empty() && !is_awaited(&old) && sheet::number(&old) != Some(score) {
                remark("this replaces another grade that the roster had".into());
            }
            let cell = score.to_string().replace('.', if self.column.has_decimal_comma { "," } else { "." });
            let comment = |column| {
                let old = self.roster.sheet.rows[student.rows[0]].lines(column);
                (column, with_summary(&old, &summary(report, rows[0])))
            };
            let cells: Vec<_> = [(self.column.index, cell)].into_iter().chain(feedback.map(comment)).collect();
            filling.cells.extend(student.rows.iter().map(|&row| (row, cells.clone())));
            filling.students += 1;
        }
        let sentence =
            |(remark, names): (String, Vec<&str>)| format!("{}: {remark}", listed_names(&names, MOST_NAMES_LISTED));
        Filling { remarks: remarks.into_iter().map(sentence).collect(), ..filling }
    }

    /// The columns to write. An importer would take another assignment's old grades for changes.
    fn kept_columns(&self) -> Option<Vec<usize>> {
        let (roster, section) = (self.roster, self.roster.column("section"));
        let headings = roster.headings();
        let is_kept = |&column: &usize| match roster.platform() {
            _ if column == self.column.index => true,
            _ if Some(column) == roster.columns.team => false,
            Some(ClassLayout::Canvas) => Some(column) <= section,
            Some(ClassLayout::Blackboard) => blackboard_title_details_and_id(&headings[column]).is_none(),
            _ => roster.columns.identifies(column) || is_among(&headings[column], END_OF_LINE),
        };
        let holds_other_grades = roster.platform().is_some_and(|platform| platform != ClassLayout::Moodle);
        holds_other_grades.then(|| (0..headings.len()).filter(is_kept).collect())
    }

    /// Writes UTF-8 with commas or semicolons, and the headings first: the importers read nothing else. For a
    /// course site, a student without a new grade is left out. A plain roster keeps every other cell.
    pub fn write(&self, filling: &Filling, out: &mut dyn Write) -> io::Result<()> {
        let (roster, sheet) = (self.roster, &self.roster.sheet);
        if sheet.has_utf8_bom {
            out.write_all("\u{feff}".as_bytes())?;
        }
        let mut writer = csv::WriterBuilder::new()
            .flexible(true)
            .delimiter(if sheet.delimiter == b';' { b';' } else { b',' })
            .terminator(if sheet.has_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .from_writer(out);
        let (kept, header) = (self.kept_columns(), roster.header.unwrap_or(0));
        for (index, row) in sheet.rows.iter().enumerate().skip(header) {
            let mut cells: Vec<_> = row.cells.iter().collect();
            if let Some(filled) = filling.cells.get(&index) {
                for (column, text) in filled {
                    cells.resize(cells.len().max(column + 1), "");
                    cells[*column] = text;
                }
            } else if roster.platform().is_some() && index != header && !is_points_possible(row) {
                continue;
            }
            match &kept {
                Some(kept) => writer.write_record(kept.iter().map(|&column| cells.get(column).unwrap_or(&"")))?,
                None => writer.write_record(cells)?,
            }
        }
        writer.flush()
    }
}
