//! The column of a roster that an upload fills, and what a full score is worth in it.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use super::roster::columns::{
    MAXIMA_LABELS, blackboard_title_details_and_id, canvas_title_and_id, cells, is_points_possible,
};
use super::roster::directory::{first_found, is_among, key};
use super::roster::file::Roster;
use super::roster::moodle::is_heading_of_maximum;
use crate::files::sheet::{self, MAX_TITLE_ROWS, Row};
use crate::files::text::listed;
use crate::model::ClassLayout;

/// A Blackboard column that is shown in one of these ways does not take points.
const NOT_POINTS: [&str; 4] = ["Percentage", "Letter", "Text", "Complete/Incomplete"];

pub struct GradeColumn {
    pub index: usize,
    pub heading: String,
    /// A plain roster may state no maximum, and scores are then written unscaled.
    pub maximum: Option<f64>,
    pub has_decimal_comma: bool,
    /// Whether `--column` named this column.
    pub is_stated: bool,
}

/// Brightspace calls a column `Title Points Grade <Numeric MaxPoints:20>`.
fn brightspace_title(heading: &str) -> Option<&str> {
    Some(heading.rsplit_once(" Points Grade")?.0)
}

/// What `--column` may call a column besides its heading: its title and its id.
fn title_and_id(heading: &str) -> (&str, Option<&str>) {
    let of_blackboard = || blackboard_title_details_and_id(heading).map(|(title, _, id)| (title, id));
    match canvas_title_and_id(heading).or_else(of_blackboard) {
        Some((title, id)) => (title, Some(id)),
        None => (brightspace_title(heading).unwrap_or(heading), None),
    }
}

/// The maximum as a heading writes it: Blackboard's, Brightspace's, or as in `HW1 (20 pts)` and `HW1 /20`.
fn maximum_in(heading: &str) -> Option<&str> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let number = r"(\d+(?:[.,]\d+)*)";
        let lead = r"(?:maxpoints:|(?:^|[^\d/])/|out of|\bmax\b[.:]?)";
        let unit = r"(?:(?:pts?|points|marks|punkte|puntos|pontos|punti)\s*(?:$|[)\]])|점)";
        let stated = format!(r"(?i){lead} ?{number}(?:$|[^\d/])|{number} ?{unit}");
        [number, &stated].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let found = match blackboard_title_details_and_id(heading) {
        Some((_, details, _)) => PATTERNS[0].captures(details)?,
        None => PATTERNS[1].captures(heading)?,
    };
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// The columns that take scores.
fn open_columns(roster: &Roster, headings: &[String]) -> Vec<usize> {
    let (maximums, section) =
        (roster.sheet.rows.iter().take(MAX_TITLE_ROWS).find(|row| is_points_possible(row)), roster.column("section"));
    let is_read_only = |column| maximums.is_some_and(|row| row.text(column).starts_with('('));
    let is_for_scores = |&column: &usize| match (roster.platform(), &headings[column]) {
        (_, heading) if roster.columns.identifies(column) || is_read_only(column) || heading.is_empty() => false,
        (Some(ClassLayout::Canvas), _) => Some(column) > section,
        (Some(ClassLayout::Moodle), _) => {
            Some(column) == roster.columns.worksheet.as_ref().and_then(|worksheet| worksheet.grade)
        }
        (Some(ClassLayout::Blackboard), heading) => blackboard_title_details_and_id(heading).is_some(),
        (Some(ClassLayout::Brightspace), heading) => brightspace_title(heading).is_some(),
        _ => true,
    };
    (0..headings.len()).filter(is_for_scores).collect()
}

fn find(roster: &Roster, wanted: Option<&str>) -> Result<usize> {
    let (headings, shown) = (roster.headings(), roster.path.display());
    ensure!(!headings.is_empty(), "{shown} has no row of headings such as Name or ID, so no column can be filled");
    let open = open_columns(roster, &headings);
    let fitting =
        |fits: &dyn Fn(&str) -> bool| open.iter().copied().filter(|&column| fits(&headings[column])).collect();
    let found: Vec<usize> = match wanted {
        Some(wanted) => {
            let by_title =
                |heading: &str| matches!(title_and_id(heading), (title, id) if title == wanted || id == Some(wanted));
            let loosely = |heading: &str| {
                let before_maximum = heading.split(['(', '[', '/', '<']).next().unwrap_or(heading);
                [title_and_id(heading).0, before_maximum].map(key).contains(&key(wanted))
            };
            first_found([fitting(&|heading| heading == wanted), fitting(&by_title), fitting(&loosely)])
        }
        None if roster.platform().is_some() => open.clone(),
        None => Vec::new(),
    };
    let choices = |columns: &[usize]| listed(columns.iter().map(|&column| format!("{:?}", headings[column])), 30);
    match (&found[..], wanted) {
        ([only], _) => Ok(*only),
        _ if open.is_empty() => bail!("{shown} has no column for scores"),
        (_, None) => bail!("say with --column which column of {shown} to fill: {}", choices(&open)),
        ([], Some(wanted)) => bail!("{shown} has no column {wanted:?} for scores; it has {}", choices(&open)),
        (_, Some(wanted)) => bail!("--column {wanted:?} fits several columns of {shown}: {}", choices(&found)),
    }
}

/// The line and the text of the maximum, wherever the roster states it.
fn stated_maximum(roster: &Roster, column: usize, heading: &str) -> Option<(usize, String)> {
    let rows = &roster.sheet.rows;
    let states_maxima = |row: &&Row| {
        is_points_possible(row) || cells(row).iter().take(column).any(|cell| is_among(cell, MAXIMA_LABELS))
    };
    let body = rows.iter().skip(roster.header.map_or(0, |header| header + 1));
    let in_row = body.take(MAX_TITLE_ROWS).find(states_maxima).map(|row| (row, column));
    let is_next_one = roster.platform().is_none()
        && roster.headings().get(column + 1).is_some_and(|next| is_heading_of_maximum(next));
    let beside = match &roster.columns.worksheet {
        Some(worksheet) => worksheet.maximum,
        None => roster.column("maximumgrade").or(is_next_one.then_some(column + 1)),
    };
    let in_cell = in_row.or(beside.map(|beside| (&rows[roster.students[0].rows[0]], beside)));
    let in_heading = || Some((rows[roster.header?].line, maximum_in(heading)?.to_owned()));
    match in_cell {
        Some((row, column)) => Some((row.line, row.text(column))).filter(|(_, cell)| !cell.is_empty()),
        // A Canvas assignment's title may say anything.
        None => in_heading().filter(|_| roster.platform() != Some(ClassLayout::Canvas)),
    }
}

/// Whether a plain roster has a number that may be the maximum: as in `HW1 (20)`, or in a row above the students.
fn hints_at_maximum(roster: &Roster, column: usize, heading: &str) -> bool {
    let in_brackets = heading.rsplit_once(['(', '[']).and_then(|(_, rest)| rest.split([')', ']', ' ']).next());
    let mut above = roster.header.map_or(0, |header| header + 1)..roster.students[0].rows[0];
    in_brackets.and_then(sheet::amount).is_some()
        || above.any(|row| sheet::amount(&roster.sheet.rows[row].text(column)).is_some())
}

impl GradeColumn {
    /// Finds the column called `name`, or else the only one that takes scores. `out_of` is the user's maximum.
    pub fn find(roster: &Roster, name: Option<&str>, out_of: Option<f64>) -> Result<Self> {
        let (index, shown) = (find(roster, name)?, roster.path.display());
        let heading = roster.headings().swap_remove(index);
        let details = blackboard_title_details_and_id(&heading).map_or("", |(_, details, _)| details);
        if let Some(display) = NOT_POINTS.iter().find(|display| details.ends_with(*display)) {
            bail!("{shown}: {heading} is shown as {display}; show it as Score in Blackboard, and download it again");
        }
        let stated = stated_maximum(roster, index, &heading);
        let read = |(line, cell): &(usize, String)| {
            sheet::amount(cell).filter(|maximum| *maximum > 0.0).with_context(|| {
                let advice = "set the assignment to points, and download it again";
                format!(
                    "{shown}, line {line}: {heading} is worth {cell:?}, and scores cannot be scaled to that; {advice}"
                )
            })
        };
        let maximum = out_of.map(Ok).or(stated.as_ref().map(read)).transpose()?;
        // Moodle's own gradebook ends its headings in "(Real)", and does not export their maximum.
        let has_own_scale =
            roster.platform().is_some() || heading.ends_with("(Real)") || hints_at_maximum(roster, index, &heading);
        ensure!(
            maximum.is_some() || !has_own_scale,
            "{shown} does not say for sure what {heading} is worth; say it with --out-of"
        );
        let has_decimal_comma = stated.is_some_and(|(_, cell)| cell.rfind(',') > cell.rfind('.'));
        Ok(Self { index, heading, maximum, has_decimal_comma, is_stated: name.is_some() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_may_state_its_maximum() {
        for (heading, title, maximum) in [
            ("HW1 [Total Pts: 20 Score] |664617", "HW1", Some("20")),
            ("HW [2] [Total Pts: up to 1,000.00 Score] |7", "HW [2]", Some("1,000.00")),
            ("과제 1 [총점: 12,5 점수] |7", "과제 1", Some("12,5")),
            ("HW1 |7", "HW1", None),
            ("HW 1 Points Grade <Numeric MaxPoints:20 Weight:5>", "HW 1", Some("20")),
            ("HW 1 Points Grade", "HW 1", None),
            ("HW1 (20 pts)", "HW1 (20 pts)", Some("20")),
            ("HW1 (out of 20)", "HW1 (out of 20)", Some("20")),
            ("HW1 /20", "HW1 /20", Some("20")),
            ("HW1 due 3/20", "HW1 due 3/20", None),
            ("HW1 (8)", "HW1", None),
        ] {
            assert_eq!((title_and_id(heading).0, maximum_in(heading)), (title, maximum), "{heading}");
        }
    }
}
