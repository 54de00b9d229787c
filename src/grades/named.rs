//! Whom a line of the staff's adjustments or marks is about.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use regex::regex;

use super::roster::directory::{Directory, among, first_found, resembles};
use crate::files::text::{listed, shorten};
use crate::model::Person;

pub struct Named {
    id: String,
    name: String,
}

impl Named {
    pub fn new(id: String, name: String) -> Result<Self> {
        // Excel saves a long number as it shows it, without the last digits.
        let is_rounded = regex!(r"^\d([.,]\d+)?E\+\d+$").is_match(&id);
        ensure!(!(is_rounded && name.is_empty()), "the spreadsheet has rounded the id to {id}; format it as text");
        ensure!(!id.is_empty() || !name.is_empty(), "it has no id and no name");
        Ok(Self { id: if is_rounded { String::new() } else { id }, name })
    }

    /// The rows of one student, or those of a team.
    pub fn students(&self, directory: &Directory, students: &[(&str, &Person)]) -> Result<Vec<usize>> {
        let (id, name) = (shorten(&self.id, 60), shorten(&self.name, 60));
        let called =
            |text: &str| directory.by_name(text).into_iter().filter(|&row| students[row].0 == text).collect::<Vec<_>>();
        let by_name = directory.by_name(&self.name);
        let rows = if self.id.is_empty() {
            let team = directory.by_team(&self.name);
            if by_name.is_empty() && team.windows(2).all(|two| students[two[0]].1.team == students[two[1]].1.team) {
                ensure!(!team.is_empty(), "nobody in the class is called {name:?}; `grade --list` shows the names");
                return Ok(team);
            }
            // Rows are told apart by their own names, though a key may be the same.
            let exact = called(&self.name);
            if by_name.iter().all(|&row| students[row].1.roster_name.is_none()) {
                first_found([exact, by_name])
            } else {
                by_name
            }
        } else {
            // Without a roster, the name of a student's files may be their only id.
            let by_id = first_found([directory.by_ids([&*self.id]), called(&self.id)]);
            ensure!(!by_id.is_empty(), "nobody in the class has the id {id:?}; `grade --list` shows the ids");
            let by_both = among(&by_id, &by_name);
            let may_be_meant =
                |row: usize| students[row].1.roster_name.as_ref().is_none_or(|name| resembles(&self.name, name));
            let is_garbled = !name.is_ascii() || name.contains('?');
            let encoding = if is_garbled { "; if the name is garbled, save the file as CSV UTF-8" } else { "" };
            ensure!(
                !by_both.is_empty() || self.name.is_empty() || (by_name.is_empty() && may_be_meant(by_id[0])),
                "the id {id:?} is that of {}, not of {name}{encoding}",
                students[by_id[0]].1.roster_name.as_deref().unwrap_or(students[by_id[0]].0)
            );
            first_found([by_both, by_id])
        };
        let people: HashSet<_> = rows.iter().map(|&row| (&students[row].1.id, &students[row].1.roster_name)).collect();
        if rows.len() == 1 || (people.len() == 1 && students[rows[0]].1.roster_name.is_some()) {
            return Ok(rows);
        }
        let fitting = listed(rows.iter().map(|&row| students[row].0), 4);
        bail!("it fits several students ({fitting}); give both the id and the name, as `grade --list` shows them")
    }
}
