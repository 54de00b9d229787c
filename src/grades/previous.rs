//! `--previous`: each student's score in an earlier report.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::roster::directory::Directory;
use super::stored;
use crate::files::text::{listed, listed_names};
use crate::model::{Command, Person, Report};

pub struct Previous {
    name: String,
    report: Report,
}

impl Previous {
    pub fn read(path: &Path) -> Result<Self> {
        let (name, report) = stored::read(path)?;
        ensure!(report.command == Command::Grade, "--previous needs a report of `grade`, and {name} is none");
        ensure!(report.shard.is_none(), "{name} is one shard; --previous needs the report that `merge` makes of all");
        Ok(Self { name, report })
    }

    /// Each student's place in the earlier report. Fails if that report is about other problems or people.
    pub fn places(&self, students: &[(&str, &Person)], problems: &[&str]) -> Result<Vec<Option<usize>>> {
        let earlier: Vec<_> = self.report.problems.iter().map(|problem| &*problem.name).collect();
        let are_single = earlier.len() == 1 && problems.len() == 1;
        let shares_problem = earlier.iter().any(|name| problems.contains(name));
        ensure!(are_single || shares_problem, "{} is about other problems: {}", self.name, listed(&earlier, 8));
        let rows = self.report.students();
        let directory = Directory::new(rows.iter().map(|row| (&*row.name, &row.person)));
        let place = |&(name, person): &(&str, &Person)| match &directory.by_person(name, person)[..] {
            [only] => Some(*only),
            several => several.iter().copied().find(|&row| rows[row].name == name),
        };
        let places: Vec<_> = students.iter().map(place).collect();
        ensure!(places.iter().any(Option::is_some), "{} has none of this class's students", self.name);
        Ok(places)
    }

    /// Sets the previous scores, given the [`Self::places`]. Returns warnings.
    pub fn compare(&self, report: &mut Report, places: &[Option<usize>]) -> Vec<String> {
        let (earlier, mut warnings) = (&self.report, Vec::new());
        report.previous = Some(self.name.clone());
        let are_single = report.problems.len() == 1 && earlier.problems.len() == 1;
        let names = |report: &Report| report.problems.iter().map(|problem| problem.name.clone()).collect::<Vec<_>>();
        if names(report) != names(earlier) {
            warnings.push(format!("{} is about {}", self.name, listed(names(earlier), 8)));
        }
        for problem in &mut report.problems {
            let same = earlier.problems.iter().find(|old| are_single || old.name == problem.name);
            for (submission, place) in problem.submissions.iter_mut().zip(places) {
                submission.history.previous_score = place.and_then(|place| same?.submissions.get(place)?.score);
            }
        }
        for (total, place) in report.assignment.iter_mut().flat_map(|assignment| &mut assignment.totals).zip(places) {
            total.history.previous_score = place.and_then(|place| earlier.standing(place).score);
        }
        let (rows, present) = (earlier.students().iter().enumerate(), places.iter().flatten().collect::<HashSet<_>>());
        let gone: Vec<_> = rows.filter(|(place, row)| !row.is_absent() && !present.contains(place)).collect();
        if !gone.is_empty() {
            let names = listed_names(&gone.iter().map(|(_, row)| row.shown_name()).collect::<Vec<_>>(), 8);
            warnings.push(format!("{names}: in {}, but not in this class", self.name));
        }
        warnings
    }
}
