//! Who on the roster may have handed in a piece of work.

use super::directory::{Directory, PARTICIPANT, among, first_found, key, resembles, words};
use super::file::{Roster, Student, is_named_as_team};
use crate::model::ClassLayout;

/// What the files of one piece of work say about its author.
pub struct Claim<'a> {
    pub name: &'a str,
    pub id: Option<&'a str>,
    /// The platform that named them.
    pub platform: Option<ClassLayout>,
    pub path: &'a str,
    /// It is a sample program, and nobody's.
    pub is_labelled: bool,
}

/// Places on the roster.
pub enum Authors {
    OneOf(Vec<usize>),
    Team(Vec<usize>),
    /// None fits, but these nearly do, and so are not surely absent.
    Unknown(Vec<usize>),
}

pub struct Matcher<'a> {
    roster: &'a Roster,
    directory: Directory,
    /// The roster and the files are from one platform, and number the students alike.
    shares_ids: bool,
}

impl<'a> Matcher<'a> {
    pub fn new(roster: &'a Roster, claims: &[Claim]) -> Self {
        let directory = Directory::new(roster.students.iter().map(|own| (&*own.name, &own.person)));
        let is_listed = |claim: &Claim| claim.id.is_some_and(|id| !directory.by_first_id(id).is_empty());
        let shares_ids =
            roster.platform.is_some() && claims.iter().any(|own| own.platform == roster.platform && is_listed(own));
        Self { roster, directory, shares_ids }
    }

    /// Whether nothing in the files' name speaks against this student. A platform may add to a name, or hide it.
    fn bears_name(&self, claim: &Claim, student: usize) -> bool {
        let Student { name, person, .. } = &self.roster.students[student];
        let is_nameless = person.id.as_deref() == Some(name.trim_start_matches(PARTICIPANT));
        key(claim.name).contains(&key(name))
            || claim.name == PARTICIPANT.trim()
            || (is_nameless && !is_named_as_team(claim.name))
            || self.directory.by_name(claim.name).contains(&student)
            || self.directory.by_ids([claim.name]).contains(&student)
    }

    /// Also after a change of name.
    pub fn is_like(&self, claim: &Claim, student: usize) -> bool {
        self.bears_name(claim, student) || resembles(claim.name, &self.roster.students[student].name)
    }

    /// Two teams may differ only in what a key leaves out, as `1-12` and `11-2` do.
    fn team(&self, name: &str) -> Option<Authors> {
        let team_of = |student: usize| self.roster.students[student].person.team.as_deref().unwrap_or_default();
        let all = self.directory.by_team(name);
        let first = team_of(*all.first()?);
        let exact: Vec<_> = all.iter().copied().filter(|&own| words(team_of(own)) == words(name)).collect();
        Some(if all.iter().all(|&own| team_of(own).eq_ignore_ascii_case(first)) {
            Authors::Team(all)
        } else if exact.is_empty() {
            Authors::Unknown(all)
        } else {
            Authors::Team(exact)
        })
    }

    pub fn authors(&self, claim: &Claim) -> Authors {
        let (by_name, named_by_id) = (self.directory.by_name(claim.name), self.directory.by_ids([claim.name]));
        let is_from_platform = claim.platform.is_some() && claim.platform == self.roster.platform;
        let shared_id = claim.id.filter(|_| is_from_platform && self.shares_ids);
        let by_any_id = || self.directory.by_ids([claim.name].into_iter().chain(claim.id));
        let numbered = shared_id.map_or_else(by_any_id, |id| self.directory.by_first_id(id));
        // A Moodle group's number may be that of a participant.
        let is_sure = |&student: &usize| claim.platform != Some(ClassLayout::Moodle) || self.bears_name(claim, student);
        let (by_id, mut near): (Vec<_>, Vec<_>) = numbered.into_iter().partition(is_sure);
        near.retain(|&student| self.is_like(claim, student));
        let by_both = among(&by_name, &by_id);
        if by_both.is_empty()
            && (is_from_platform || (by_name.is_empty() && named_by_id.is_empty()))
            && let Some(team) = self.team(claim.name)
        {
            return team;
        }
        // As in `20240123_kim`; a short number is more likely that of the assignment.
        let long_words = words(claim.name).into_iter().filter(|word| word.len() >= 4);
        let people = match shared_id {
            Some(_) => by_id,
            // A name outranks an id here, because a platform's ids may be other numbers than the roster's.
            None => first_found([by_both, by_name.clone(), by_id, self.directory.by_ids(long_words)]),
        };
        if people.is_empty() { Authors::Unknown([by_name, near].concat()) } else { Authors::OneOf(people) }
    }
}
