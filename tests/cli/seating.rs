//! Over random rosters, namings and layouts, a cell gets its own student's score or none.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::Desk;

/// Few, and partly alike, so that namesakes are common and a name is often another student's login.
const GIVEN: [&str; 5] = ["John", "Ann", "Lee", "Bö", "Ann Marie"];
const FAMILY: [&str; 5] = ["Lee", "Spruce", "John", "Alder", "de Ash"];
const LOGINS: [&str; 8] = ["john", "lee", "jspruce", "alder", "ann", "lee2", "s2026", "ash"];
/// Student `n` passes `n + 1` cases, so a score tells whose work it was.
const MOST_STUDENTS: usize = LOGINS.len();

#[derive(Clone, Copy, Debug, PartialEq)]
enum Site {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Absent,
    /// Named by the course site, if there is one.
    Uploaded,
    /// Named by its author, in one of several ways.
    Typed(usize),
    InLateFolder,
    /// Canvas and Moodle name it after the group, and the next student is a member too.
    ForGroup,
    /// Its author has left the course.
    Unlisted,
}

#[derive(Clone, Debug)]
struct Student {
    given: &'static str,
    family: &'static str,
    work: Work,
}

#[derive(Clone, Debug)]
struct Class {
    download: Site,
    is_roster_of_site: bool,
    logins: Vec<&'static str>,
    students: Vec<Student>,
}

fn classes() -> impl Strategy<Value = Class> {
    let work = prop_oneof![
        3 => Just(Work::Absent),
        8 => Just(Work::Uploaded),
        3 => (0..9_usize).prop_map(Work::Typed),
        1 => Just(Work::InLateFolder),
        1 => Just(Work::ForGroup),
        1 => Just(Work::Unlisted),
    ];
    let student = (select(&GIVEN), select(&FAMILY), work);
    let student = student.prop_map(|(given, family, work)| Student { given, family, work });
    let sites = select(&[Site::Canvas, Site::Moodle, Site::Blackboard, Site::Brightspace, Site::Plain]);
    let logins = Just(LOGINS.to_vec()).prop_shuffle();
    (sites, prop::bool::weighted(0.75), logins, prop::collection::vec(student, 3..=MOST_STUDENTS)).prop_map(
        |(download, is_roster_of_site, logins, students)| Class { download, is_roster_of_site, logins, students },
    )
}

impl Class {
    /// It has the column `Mark`, which is out of 8, and a student's login in the column `Email`.
    fn roster(&self) -> String {
        let site = if self.is_roster_of_site { self.download } else { Site::Plain };
        let head = match site {
            Site::Canvas => "Student,ID,Email,Section,Mark (5)\nPoints Possible,,,,8\n",
            Site::Moodle => "Identifier,Full name,Email,Status,Grade,Maximum Grade\n",
            Site::Blackboard => "Last Name,First Name,Username,Email,Mark [Total Pts: 8 Score] |5\n",
            Site::Brightspace => {
                "Username,Last Name,First Name,Email,Mark Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator\n"
            }
            Site::Plain => "Name,ID,Email,Mark /8\n",
        };
        let row = |(place, Student { given, family, .. }): (usize, &Student)| {
            let (id, login) = (100 + place, self.logins[place]);
            match site {
                Site::Canvas => format!("\"{family}, {given}\",{id},{login}@x.test,A,\n"),
                Site::Moodle => format!("Participant {id},{given} {family},{login}@x.test,,,8.00\n"),
                Site::Blackboard => format!("{family},{given},{login},{login}@x.test,\n"),
                Site::Brightspace => format!("#{login},{family},{given},{login}@x.test,,#\n"),
                // The university's numbers happen to be the site's numbers of others, though not of namesakes.
                Site::Plain => {
                    let is_alike =
                        |next: &Student| [(*given, *family), (*family, *given)].contains(&(next.given, next.family));
                    let number = if self.students.get(place + 1).is_some_and(is_alike) { id + 800 } else { id + 1 };
                    format!("{given} {family},{number},{login}@x.test,\n")
                }
            }
        };
        let listed = self.students.iter().enumerate().filter(|(_, student)| student.work != Work::Unlisted);
        head.to_owned() + &listed.map(row).collect::<String>()
    }

    fn file(&self, place: usize) -> Option<String> {
        let Student { given, family, work } = self.students[place];
        // Nothing can tell an unlisted student from a listed namesake.
        let family = if work == Work::Unlisted { "Yew" } else { family };
        let (id, login) = (100 + place, self.logins[place]);
        let typed = |way: usize| {
            let names = [
                format!("{given}_{family}"),
                format!("{family}, {given}"),
                format!("hw1-{given}-{family}-final"),
                format!("{given}{family}").to_lowercase(),
                login.to_owned(),
                format!("{login}_hw1"),
                given.to_owned(),
                format!("{family}_2026"),
                "my solution".to_owned(),
            ];
            format!("{}.sh", names[way])
        };
        let uploaded = match self.download {
            Site::Canvas => format!("{}_{id}_9{id}_a.sh", format!("{family}{given}").to_lowercase().replace(' ', "")),
            Site::Moodle => format!("{given} {family}_{id}_assignsubmission_file/a.sh"),
            Site::Blackboard => format!("HW_{login}_attempt_2026-03-01-12-30-45_a.sh"),
            Site::Brightspace => format!("{id}-9 - {given} {family} - Mar 2, 2026 130 PM - a.sh"),
            Site::Plain => typed(0),
        };
        Some(match (work, self.download) {
            (Work::Absent, _) => return None,
            (Work::Typed(way), _) => typed(way),
            (Work::InLateFolder, _) => format!("late/{uploaded}"),
            (Work::ForGroup, Site::Canvas) => format!("project{place}_{id}_9{id}_a.sh"),
            (Work::ForGroup, Site::Moodle) => format!("Team {place}_{}_assignsubmission_file/a.sh", id + 1),
            _ => uploaded,
        })
    }

    fn is_in_group(&self, place: usize) -> bool {
        let has_groups = matches!(self.download, Site::Canvas | Site::Moodle);
        has_groups && place > 0 && self.students[place - 1].work == Work::ForGroup
    }
}

#[test]
fn no_cell_gets_anothers_score_and_no_work_an_absences_zero() {
    let (desk, filled) = (Desk::with_sums(MOST_STUDENTS), std::cell::Cell::new(0));
    let config = Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&classes(), |class| {
        _ = (std::fs::remove_dir_all(desk.path("s")), std::fs::remove_file(desk.path("up.csv")));
        let files: Vec<_> = (0..class.students.len()).map(|place| class.file(place)).collect();
        for (place, file) in files.iter().enumerate().filter_map(|(place, file)| Some((place, file.as_ref()?))) {
            prop_assume!(!desk.path(&format!("s/{file}")).exists());
            desk.write(&format!("s/{file}"), format!("read a b; echo $((a <= {place} + 1 ? a + b : 0))"));
        }
        let column = if class.is_roster_of_site { "" } else { "--column 'Mark /8'" };
        let column = if class.download == Site::Plain { "--column 'Mark /8'" } else { column };
        let ran =
            desk.write("r.csv", class.roster()).run(&format!("grade cases s --roster r.csv --upload up.csv {column}"));
        prop_assert!(matches!(ran.code, Some(0 | 2 | 3)), "{ran:?}");
        let Ok(mut upload) = csv::Reader::from_path(desk.path("up.csv")) else { return Ok(()) };
        let headings = upload.headers().unwrap().clone();
        let mark = headings.iter().position(|heading| heading.starts_with("Mark") || heading == "Grade").unwrap();
        for row in upload.records().map(Result::unwrap).filter(|row| !row[mark].is_empty()) {
            let is_theirs = |login: &&str| row.iter().any(|cell| cell == format!("{login}@x.test"));
            let Some(place) = class.logins.iter().position(is_theirs) else { continue };
            let own = match &files[place] {
                None if class.is_in_group(place) => place,
                None => 0,
                Some(_) => place + 1,
            };
            prop_assert_eq!(&row[mark], own.to_string(), "{:?}\n{}{:#?}\n{}", row, class.roster(), files, ran.stderr);
            filled.set(filled.get() + 1);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(filled.get() > 200, "only {} cells were filled", filled.get());
}
