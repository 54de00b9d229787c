//! `--upload`: the roster again, with one column filled, as Canvas and Moodle import it.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anyhow::{Context, Result, bail, ensure};

use super::directory::{Namesakes, first_found, key};
use super::file::Roster;
use crate::files::sheet::{self, Row};
use crate::files::text::{counted, listed, listed_names};
use crate::model::{ChangeKind, ClassLayout, NO_MAXIMUM, Report, Standing};

/// What Canvas shows for a student who is excused, or whose grade it would not take.
const NOT_GRADED: [&str; 2] = ["EX", "N/A"];

pub struct Upload<'a> {
    roster: &'a Roster,
    column: usize,
    pub heading: String,
    /// That of the column, if the roster states it.
    pub max_score: Option<f64>,
    has_decimal_comma: bool,
}

/// The cells to write, by their place among the sheet's rows.
#[derive(Default)]
pub struct Filling {
    cells: HashMap<usize, String>,
    pub students: usize,
    pub warnings: Vec<String>,
}

/// Canvas calls an assignment's column `Title (id)`.
fn title_and_id(heading: &str) -> Option<(&str, &str)> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    id.bytes().all(|byte| byte.is_ascii_digit()).then_some((title, id))
}

fn find_column(roster: &Roster, wanted: Option<&str>) -> Result<usize> {
    let (headings, shown) = (roster.headings(), roster.path.display());
    ensure!(!headings.is_empty(), "{shown} has no row of headings such as Name or ID, so no column can be filled");
    let (maximums, section, grade) = (roster.points_possible(), roster.column("Section"), roster.column("Grade"));
    let is_read_only = |column| maximums.is_some_and(|row| row.text(column).starts_with('('));
    let is_for_scores = |&column: &usize| match roster.platform {
        _ if roster.columns.identifies(column) || is_read_only(column) || headings[column].is_empty() => false,
        Some(ClassLayout::Canvas) => Some(column) > section,
        Some(_) => Some(column) == grade,
        None => true,
    };
    let open: Vec<_> = (0..headings.len()).filter(is_for_scores).collect();
    let fitting = |fits: &dyn Fn(&str) -> bool| open.iter().copied().filter(|&own| fits(&headings[own])).collect();
    let found: Vec<usize> = match wanted {
        Some(wanted) => {
            let by_title = |own: &str| title_and_id(own).is_some_and(|(title, id)| title == wanted || id == wanted);
            let loosely = |own: &str| key(title_and_id(own).map_or(own, |(title, _)| title)) == key(wanted);
            first_found([fitting(&|own| own == wanted), fitting(&by_title), fitting(&loosely)])
        }
        None if roster.platform.is_some() => open.clone(),
        None => Vec::new(),
    };
    let choices = |columns: &[usize]| listed(columns.iter().map(|&own| format!("{:?}", headings[own])), 30);
    match (&found[..], wanted) {
        ([only], _) => Ok(*only),
        _ if open.is_empty() => bail!("{shown} has no column for scores"),
        (_, None) => bail!("say with --column which column of {shown} to fill: {}", choices(&open)),
        ([], Some(wanted)) => bail!("{shown} has no column {wanted:?} for scores; it has {}", choices(&open)),
        (_, Some(wanted)) => bail!("--column {wanted:?} fits several columns of {shown}: {}", choices(&found)),
    }
}

impl<'a> Upload<'a> {
    /// Without a `column`, it is the only one that the platform takes scores in.
    pub fn new(roster: &'a Roster, column: Option<&str>) -> Result<Self> {
        let (column, shown) = (find_column(roster, column)?, roster.path.display());
        let heading = roster.headings().swap_remove(column);
        ensure!(
            roster.platform != Some(ClassLayout::Moodle) || roster.column("Scale").is_none(),
            "{shown} is for grades on a scale of words; set the assignment to points, and download it again"
        );
        let in_worksheet = || Some((&roster.sheet.rows[roster.students[0].rows[0]], roster.column("Maximum Grade")?));
        let stated = roster.points_possible().map(|row| (row, column)).or_else(in_worksheet);
        let stated = stated.map(|(row, column)| (row.line, row.text(column))).filter(|(_, cell)| !cell.is_empty());
        let read = |(line, cell): &(usize, String)| {
            // Canvas writes a thousand as `1,000.00` or `1.000,00`.
            let plain = cell.rfind(['.', ',']).map(|at| cell[..at].replace(['.', ','], "") + &cell[at..]);
            sheet::number(plain.as_ref().unwrap_or(cell)).filter(|most| *most > 0.0).with_context(|| {
                format!("{shown}, line {line}: {heading} is worth {cell:?}, and scores cannot be scaled to that")
            })
        };
        let has_decimal_comma = stated.as_ref().is_some_and(|(_, cell)| cell.rfind(',') > cell.rfind('.'));
        Ok(Self { roster, column, max_score: stated.as_ref().map(read).transpose()?, heading, has_decimal_comma })
    }

    /// What to put in a student's cell, or why it stays as it is.
    fn score(&self, standings: &[Standing], old: &str) -> Result<f64, &'static str> {
        let first = standings.first().ok_or("no row of the report is surely theirs")?;
        let score = first.score.ok_or("their work could not be judged; --adjust can give it a score")?;
        if standings.iter().any(|own| own.score != first.score) {
            Err("they have several submissions with different scores; --adjust can set one")
        } else if standings.iter().any(|own| own.is_lower_bound) {
            Err("not all of their cases were run; grade without --fail-fast or --max-timeouts")
        } else if NOT_GRADED.contains(&&*old.to_uppercase()) && !first.history.has(ChangeKind::Score) {
            Err("the roster has EX or N/A there; a score for the whole work in --adjust would replace that")
        } else if let Some(most) = self.max_score.filter(|_| first.max_score != NO_MAXIMUM) {
            Ok(score / first.max_score * most)
        } else {
            Ok(score)
        }
    }

    pub fn fill(&self, report: &Report) -> Filling {
        // An absence may be in doubt, until the staff give a score.
        let is_known = |own: &Standing| {
            own.student.person.roster_name.is_some() || (own.is_absent && own.history.has(ChangeKind::Score))
        };
        let (known, strangers): (Vec<_>, Vec<_>) = report.standings().partition(is_known);
        let namesakes = Namesakes::new(known.iter().map(|own| (own.student.shown_name(), &own.student.person)));
        let found: Vec<_> = self.roster.students.iter().map(|own| namesakes.find(&own.name, &own.person)).collect();
        let mut owners = vec![0; known.len()];
        found.iter().flatten().for_each(|&row| owners[row] += 1);

        let (mut filling, mut remarks) = (Filling::default(), BTreeMap::<String, Vec<&str>>::new());
        for (student, rows) in self.roster.students.iter().zip(found) {
            let standings: Vec<_> = rows.into_iter().filter(|&row| owners[row] == 1).map(|row| known[row]).collect();
            let name = if let [only] = standings[..] { only.student.shown_name() } else { &student.name };
            let mut remark = |words: String| remarks.entry(words).or_default().push(name);
            let old = self.roster.sheet.rows[student.rows[0]].text(self.column);
            let mut score = match self.score(&standings, &old) {
                Ok(score) => (score * 100.0).round() / 100.0,
                Err(why) => {
                    remark(format!("the cell is left as it was, as {why}"));
                    continue;
                }
            };
            if let (Some(ClassLayout::Moodle), Some(most)) = (self.roster.platform, self.max_score)
                && score > most
            {
                remark(format!("the grade is cut to {most}, as Moodle ignores a higher one"));
                score = most;
            }
            if !old.is_empty() && sheet::number(&old) != Some(score) {
                remark("this replaces another grade that the roster had".into());
            }
            let cell = score.to_string().replace('.', if self.has_decimal_comma { "," } else { "." });
            filling.cells.extend(student.rows.iter().map(|&row| (row, cell.clone())));
            filling.students += 1;
        }
        let unplaced = known.iter().zip(owners).filter(|(_, owners)| *owners != 1).map(|(own, _)| own);
        for own in unplaced.chain(&strangers).filter(|own| !own.is_absent && own.student.label.is_none()) {
            let remark = "graded, but not in the upload, as no row of the roster is surely theirs";
            remarks.entry(remark.into()).or_default().push(own.student.shown_name());
        }
        let sentence = |(remark, names): (String, Vec<&str>)| format!("{}: {remark}", listed_names(&names, usize::MAX));
        filling.warnings = remarks.into_iter().map(sentence).collect();
        if let Some(first) = known.first().filter(|own| self.max_score.is_none() || own.max_score == NO_MAXIMUM) {
            let cause = if first.max_score == NO_MAXIMUM { "the problem" } else { &self.heading };
            let scores = counted(filling.students, "score");
            filling.warnings.push(format!("{cause} has no stated maximum, so the {scores} are not scaled"));
        }
        filling
    }

    /// In UTF-8, divided by commas or semicolons, and with the headings first: the importers read nothing else.
    pub fn write(&self, filling: &Filling, out: &mut dyn Write) -> io::Result<()> {
        let sheet = &self.roster.sheet;
        if sheet.has_utf8_bom {
            out.write_all("\u{feff}".as_bytes())?;
        }
        let mut writer = csv::WriterBuilder::new()
            .flexible(true)
            .delimiter(if sheet.delimiter == b';' { b';' } else { b',' })
            .terminator(if sheet.has_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .from_writer(out);
        for (index, Row { cells, .. }) in sheet.rows.iter().enumerate().skip(self.roster.header.unwrap_or(0)) {
            let mut cells: Vec<_> = cells.iter().collect();
            if let Some(score) = filling.cells.get(&index) {
                cells.resize(cells.len().max(self.column + 1), "");
                cells[self.column] = score;
            }
            writer.write_record(cells)?;
        }
        writer.flush()
    }
}
