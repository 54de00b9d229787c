//! Which row of a roster holds the headings, which columns say who a student is, and which course site wrote it.

use std::collections::{BTreeSet, HashSet};

use super::directory::{is_among, key, words};
use super::moodle::Worksheet;
use crate::files::sheet::{self, MAX_TITLE_ROWS, Row};
use crate::files::text;
use crate::model::ClassLayout;

/// Names and ids come first; a gradebook goes on with a column for each assignment.
const MAX_COLUMNS_READ: usize = 100;
/// No heading, name or id is longer.
const MAX_CELL_CHARACTERS: usize = 200;
const NAME_HEADINGS: &str = "name names student students studentname fullname 이름 성명 학생 학생명";
const GIVEN_HEADINGS: &str = "first firstname givenname";
const FAMILY_HEADINGS: &str = "last lastname surname familyname 성";
const ID_HEADINGS: &str = "id studentid studentnumber studentno idnumber identifier userid canvasuserid sisuserid \
                           sisloginid sid netid login loginid username email emailaddress orgdefinedid 학번 아이디 이메일";
const LOGIN_HEADINGS: &str = "github githubusername githubuser githublogin githubhandle githubaccount githubname \
                              githubid gitlab gitlabusername";
const TEAM_HEADINGS: &str =
    "group groupname labgroup projectgroup team teamname gruppe groupe grupo gruppo 그룹 팀 조 모둠";
/// A spreadsheet's row with one of these for its name states each column's maximum.
pub const MAXIMA_LABELS: &str = "pointspossible maxpoints maximumpoints maxscore maximum outof 만점 배점";
pub const END_OF_LINE: &str = "endoflineindicator";

pub fn cell(row: &Row, column: usize) -> String {
    text::shorten(&row.text(column), MAX_CELL_CHARACTERS)
}

pub fn cells(row: &Row) -> Vec<String> {
    (0..row.cells.len().min(MAX_COLUMNS_READ)).map(|column| cell(row, column)).collect()
}

/// The account in `kim`, `@kim` or the address of its page.
pub fn login(cell: &str) -> &str {
    cell.trim_end_matches('/').rsplit('/').next().unwrap_or(cell).trim_start_matches('@')
}

/// Whether the name has a word such as `team`.
pub fn is_named_as_team(name: &str) -> bool {
    words(name)
        .into_iter()
        .any(|word| is_among(word.trim_end_matches(|last: char| last.is_ascii_digit()), TEAM_HEADINGS))
}

/// Canvas calls an assignment's column `Title (id)`.
pub fn canvas_title_and_id(heading: &str) -> Option<(&str, &str)> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    id.bytes().all(|byte| byte.is_ascii_digit()).then_some((title, id))
}

/// Blackboard calls a column `Title [Total Pts: 20 Score] |id`, with the words in brackets translated.
pub fn blackboard_title_details_and_id(heading: &str) -> Option<(&str, &str, &str)> {
    let (rest, id) = heading.rsplit_once('|').filter(|(_, id)| id.trim().parse::<u64>().is_ok())?;
    let (title, details) =
        rest.trim_end().strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).unwrap_or((rest, ""));
    Some((title.trim_end(), details, id.trim()))
}

/// The row in which Canvas states each column's maximum.
pub fn is_points_possible(row: &Row) -> bool {
    cells(row).iter().any(|cell| key(cell) == "pointspossible")
}

#[derive(Debug, Default)]
pub struct Columns {
    /// The columns that make the name when joined.
    pub name: Vec<usize>,
    /// The course site's own id is first.
    pub ids: Vec<usize>,
    /// Those of the ids that are accounts on GitHub or GitLab.
    pub logins: Vec<usize>,
    pub team: Option<usize>,
    pub platform: Option<ClassLayout>,
    pub worksheet: Option<Worksheet>,
}

impl Columns {
    /// The place of the headings among the rows, and what they say.
    pub fn find(rows: &[Row]) -> Option<(usize, Self)> {
        let (index, _) = sheet::header(rows, |index| Self::under(&rows[index..]).map(|columns| columns.weight()))?;
        Some((index, Self::under(&rows[index..])?))
    }

    /// How much of a row of headings was recognised.
    pub fn weight(&self) -> usize {
        self.name.len() + self.ids.len() + usize::from(self.platform.is_some())
    }

    /// Reads the columns, taking the first row for the headings.
    fn under(rows: &[Row]) -> Option<Self> {
        let (first, body) = rows.split_first()?;
        let headings = cells(first);
        let find = |keys| headings.iter().position(|heading| is_among(heading, keys));
        let name = match (find(GIVEN_HEADINGS), find(FAMILY_HEADINGS), find(NAME_HEADINGS)) {
            (Some(given), Some(family), _) => vec![given, family],
            (None, Some(family), Some(given)) => vec![family, given],
            (given, family, whole) => whole.or(family).or(given).into_iter().collect(),
        };
        let all = |keys| (0..headings.len()).filter(|&column| is_among(&headings[column], keys)).collect::<Vec<_>>();
        let logins = all(LOGIN_HEADINGS);
        let ids = [all(ID_HEADINGS), logins.clone()].concat();
        let mut columns = Self { name, ids, logins, team: find(TEAM_HEADINGS), ..Self::default() };
        let has_assignment = headings.iter().any(|heading| canvas_title_and_id(heading).is_some());
        let first_grade = headings.iter().position(|heading| blackboard_title_details_and_id(heading).is_some());
        if find("id").and(find("section")).is_some()
            && (has_assignment || body.iter().take(MAX_TITLE_ROWS).any(is_points_possible))
        {
            columns.platform = Some(ClassLayout::Canvas);
        } else if find("orgdefinedid").is_some() || first.cells.iter().any(|heading| is_among(heading, END_OF_LINE)) {
            columns.platform = Some(ClassLayout::Brightspace);
        } else if let Some(first_grade) = first_grade {
            columns.add_blackboards(find("username"), first_grade);
        } else if let Some(worksheet) = Worksheet::of(first, body) {
            columns.add_moodles(worksheet);
        }
        (!columns.name.is_empty() || !columns.ids.is_empty()).then_some(columns)
    }

    /// Blackboard translates its headings, but always starts with the family name, given name and username.
    fn add_blackboards(&mut self, username: Option<usize>, first_grade: usize) {
        self.platform = Some(ClassLayout::Blackboard);
        if self.name.is_empty() && first_grade > 2 {
            self.name = vec![1, 0];
        }
        let username = username.or((first_grade > 2 && !self.name.contains(&2)).then_some(2));
        self.ids.retain(|&column| Some(column) != username);
        self.ids.splice(..0, username);
    }

    fn add_moodles(&mut self, worksheet: Worksheet) {
        self.platform = Some(ClassLayout::Moodle);
        if self.name.is_empty() {
            self.name.extend(worksheet.name);
        }
        let further = self.ids.iter().chain(&worksheet.ids).copied().filter(|&column| column != worksheet.identifier);
        self.ids = [worksheet.identifier].into_iter().chain(further.collect::<BTreeSet<_>>()).collect();
        self.team = self.team.or(worksheet.group);
        self.worksheet = Some(worksheet);
    }

    /// Guesses columns that have no headings. The first column of words holds names, and any other in which no value
    /// repeats holds ids.
    pub fn guess(rows: &[Vec<String>]) -> Self {
        let columns = 0..rows.iter().map(Vec::len).max().unwrap_or(0);
        let values =
            |column| rows.iter().filter_map(move |row| row.get(column)).filter(|value: &&String| !value.is_empty());
        let is_words = |value: &&String| !value.contains(|c: char| c.is_ascii_digit() || c == '@');
        let name = columns.clone().find(|&column| values(column).filter(is_words).count() * 2 > rows.len());
        let is_id =
            |&column: &usize| Some(column) != name && values(column).collect::<HashSet<_>>().len() == rows.len();
        let ids: Vec<_> = columns.filter(is_id).collect();
        Self { name: name.or(ids.is_empty().then_some(0)).into_iter().collect(), ids, ..Self::default() }
    }

    /// Whether the column tells who a row is about.
    pub fn identifies(&self, column: usize) -> bool {
        self.name.iter().chain(&self.ids).chain(&self.team).any(|&known| known == column)
    }
}
