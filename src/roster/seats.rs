//! The rows of a class: one for each piece of work and member of its team, and one for each student who is absent.

use std::collections::{HashMap, HashSet};

use super::authors::{Authors, Claim, Matcher};
use super::file::{Roster, Student};
use crate::files::text::listed_names;
use crate::model::{ClassLayout, Person};

pub struct Seat {
    /// The place of its work among the claims. An absent student has none.
    pub claim: Option<usize>,
    /// No other seat has it.
    pub name: String,
    pub person: Person,
    /// The roster says that the work was late.
    pub late: bool,
}

/// In natural order.
pub fn seats(roster: Option<&Roster>, claims: &[Claim], warnings: &mut Vec<String>) -> Vec<Seat> {
    let mut seats = match roster {
        Some(roster) => by_roster(roster, claims, warnings),
        None => claims.iter().enumerate().map(|(index, claim)| unlisted(index, claim)).collect(),
    };
    name_uniquely(&mut seats, claims);
    mark_roster_names(&mut seats);
    seats.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name).then_with(|| a.name.cmp(&b.name)));
    seats
}

fn unlisted(index: usize, claim: &Claim) -> Seat {
    let person = Person { id: claim.id.map(str::to_owned), ..Person::default() };
    Seat { claim: Some(index), name: claim.name.to_owned(), person, late: false }
}

fn seat(student: &Student, claim: Option<usize>, name: &str, team: Option<&str>) -> Seat {
    let person = Person { team: team.map(str::to_owned), ..student.person.clone() };
    Seat { claim, name: name.to_owned(), person, late: student.late && claim.is_some() }
}

fn by_roster(roster: &Roster, claims: &[Claim], warnings: &mut Vec<String>) -> Vec<Seat> {
    let (students, matcher) = (&roster.students, Matcher::new(roster, claims));
    let (labelled, work): (Vec<_>, Vec<_>) = claims.iter().enumerate().partition(|(_, claim)| claim.is_labelled);
    let mut seats: Vec<_> = labelled.into_iter().map(|(index, claim)| unlisted(index, claim)).collect();
    let mut matches: Vec<_> = work.into_iter().map(|(index, claim)| (index, claim, matcher.authors(claim))).collect();
    matches.sort_by_key(|(_, _, authors)| if let Authors::OneOf(people) = authors { people.len() } else { 1 });
    let mut attendance = Attendance::of(students.len());
    let mut has_unlisted_team = false;
    for (index, claim, authors) in matches {
        let name = claim.name;
        let (people, mut team) = match authors {
            Authors::Team(members) => (members, Some(name)),
            Authors::OneOf(people) => match attendance.choose(&people) {
                Some(only) => (vec![only], None),
                None => {
                    warnings.push(format!("{name} fits {} people on the roster; check who handed it in", people.len()));
                    (Vec::new(), None)
                }
            },
            Authors::Unknown(near) => {
                warnings.push(format!("{name} is not on the roster, but was graded"));
                near.into_iter().for_each(|own| attendance.is_doubtful[own] = true);
                (Vec::new(), None)
            }
        };
        seats.extend(people.is_empty().then(|| unlisted(index, claim)));
        for own in people {
            let person = &students[own].name;
            let row = if team.is_some() { person } else { name };
            if std::mem::replace(&mut attendance.is_present[own], true) {
                warnings.push(format!("{name} is a further submission for {person} on the roster, and was graded"));
            }
            if team.is_none() && claim.id.is_some() && !matcher.is_like(claim, own) {
                warnings.push(format!("{name} is taken for {person} on the roster by its id alone"));
                // Canvas names a group's files after the group, with the id of one member.
                if roster.platform == Some(ClassLayout::Canvas) {
                    (team, has_unlisted_team) = (Some(name), true);
                }
            }
            seats.push(seat(&students[own], Some(index), row, team));
        }
    }
    let absent: Vec<_> = (0..students.len()).filter(|&own| !attendance.is_present[own]).collect();
    if has_unlisted_team && !absent.is_empty() {
        let names = listed_names(&absent.iter().map(|&own| &*students[own].name).collect::<Vec<_>>(), 3);
        warnings.push(format!("files may be named after groups, which the roster lacks, so {names} may be members"));
    }
    for own in absent {
        let mut seat = seat(&students[own], None, &students[own].name, None);
        if has_unlisted_team || attendance.is_doubtful[own] {
            seat.person.roster_name = None;
        }
        seats.push(seat);
    }
    seats
}

/// For each student on the roster.
struct Attendance {
    /// They need no row as absent.
    is_present: Vec<bool>,
    /// Some work may be theirs.
    is_doubtful: Vec<bool>,
}

impl Attendance {
    fn of(students: usize) -> Self {
        Self { is_present: vec![false; students], is_doubtful: vec![false; students] }
    }

    /// The author of work that fits these people, if the others have handed in their own. Else one is not absent.
    fn choose(&mut self, people: &[usize]) -> Option<usize> {
        let open: Vec<_> =
            people.iter().copied().filter(|&own| !self.is_present[own] || self.is_doubtful[own]).collect();
        match (people, &open[..]) {
            (&[only], _) => return Some(only),
            (_, &[only]) if !self.is_doubtful[only] => return Some(only),
            _ => open.iter().for_each(|&own| self.is_doubtful[own] = true),
        }
        if let Some(&first) = open.iter().find(|&&own| !self.is_present[own]) {
            self.is_present[first] = true;
        }
        None
    }
}

/// Tells namesakes apart by id or else by path.
fn name_uniquely(seats: &mut [Seat], claims: &[Claim]) {
    let mut counts = HashMap::new();
    for seat in seats.iter() {
        *counts.entry(seat.name.clone()).or_insert(0) += 1;
    }
    let mut taken: HashSet<_> = counts.iter().filter(|(_, count)| **count == 1).map(|(name, _)| name.clone()).collect();
    let mut copies = HashMap::new();
    for seat in seats.iter_mut().filter(|seat| counts[&seat.name] > 1) {
        let mark = match seat.claim.map(|index| &claims[index]) {
            Some(claim) if seat.person.team.is_none() => claim.id.or(Some(claim.path)),
            _ => seat.person.id.as_deref(),
        };
        let marked = mark.map_or(seat.name.clone(), |mark| format!("{} ({mark})", seat.name));
        seat.name = marked.clone();
        let copies = copies.entry(marked.clone()).or_insert(1);
        while !taken.insert(seat.name.clone()) {
            *copies += 1;
            seat.name = format!("{marked} ({copies})");
        }
    }
}

/// Namesakes get their ids, and one student's several rows the names of their files.
fn mark_roster_names(seats: &mut [Seat]) {
    let mut ids: HashMap<_, Vec<_>> = HashMap::new();
    seats.iter().for_each(|own| ids.entry(own.person.roster_name.clone()).or_default().push(own.person.id.clone()));
    for Seat { name, person, .. } in seats {
        if let (Some(roster_name), all @ [_, _, ..]) = (&person.roster_name, &ids[&person.roster_name][..]) {
            let has_own_id = all.iter().filter(|id| **id == person.id).nth(1).is_none();
            let mark = if has_own_id { person.id.as_ref() } else { None };
            person.marked_name = Some(format!("{roster_name} ({})", mark.unwrap_or(name)));
        }
    }
}
