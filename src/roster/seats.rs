//! The rows of a class: one for each piece of work and member of its team, and one for each student who is absent.

use std::collections::{HashMap, HashSet};

use super::directory::{Directory, among, first_found, key, words};
use super::file::Roster;
use crate::files::text::listed_names;
use crate::model::{ClassLayout, Person};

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
        Some(roster) => Seating::new(roster).seats(claims, warnings),
        None => claims.iter().enumerate().map(|(index, claim)| unlisted(index, claim)).collect(),
    };
    name_uniquely(&mut seats, claims);
    seats.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name).then_with(|| a.name.cmp(&b.name)));
    seats
}

fn unlisted(index: usize, claim: &Claim) -> Seat {
    let person = Person { id: claim.id.map(str::to_owned), ..Person::default() };
    Seat { claim: Some(index), name: claim.name.to_owned(), person, late: false }
}

/// Places on the roster.
enum Authors {
    OneOf(Vec<usize>),
    Team(Vec<usize>),
}

struct Seating<'a> {
    roster: &'a Roster,
    directory: Directory,
}

impl<'a> Seating<'a> {
    fn new(roster: &'a Roster) -> Self {
        Self { roster, directory: Directory::new(roster.students.iter().map(|own| (&*own.name, &own.person))) }
    }

    /// Whether the files bear this student's name. A platform may add a group or a login to it, or hide it.
    fn bears_name(&self, claim: &Claim, student: usize) -> bool {
        let (given, listed) = (key(claim.name), key(&self.roster.students[student].name));
        given.contains(&listed) || given == "participant" || self.directory.by_name(claim.name).contains(&student)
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
            Authors::OneOf(all)
        } else {
            Authors::Team(exact)
        })
    }

    fn authors(&self, claim: &Claim) -> Authors {
        let by_name = self.directory.by_name(claim.name);
        let mut by_id = self.directory.by_ids([claim.name].into_iter().chain(claim.id));
        if claim.platform == Some(ClassLayout::Moodle) {
            // A group's number may be that of a participant.
            by_id
                .retain(|&student| self.bears_name(claim, student) || self.directory.by_ids([claim.name]) == [student]);
        }
        let by_both = among(&by_name, &by_id);
        let is_from_platform = claim.platform.is_some() && claim.platform == self.roster.platform;
        if by_both.is_empty()
            && (by_name.is_empty() || is_from_platform)
            && let Some(team) = self.team(claim.name)
        {
            return team;
        }
        if let (true, Some(ClassLayout::Canvas), Some(id)) = (is_from_platform, claim.platform, claim.id) {
            return Authors::OneOf(self.directory.by_first_id(id));
        }
        // As in `20240123_kim`; a short number is more likely that of the assignment.
        let long_words = words(claim.name).into_iter().filter(|word| word.len() >= 4);
        // Elsewhere a name outranks an id, because a platform's ids may be other numbers than the roster's.
        Authors::OneOf(first_found([by_both, by_name, by_id, self.directory.by_ids(long_words)]))
    }

    /// Canvas names a group's files after the group, with the id of one member, and its export has no groups.
    fn is_canvas_group_work(&self, matches: &[(usize, &Claim, Authors)]) -> bool {
        let bears_name = |(_, claim, authors): &(usize, &Claim, Authors)| match authors {
            Authors::OneOf(one) if claim.platform == Some(ClassLayout::Canvas) && one.len() == 1 => {
                Some(self.bears_name(claim, one[0]))
            }
            _ => None,
        };
        let all: Vec<_> = matches.iter().filter_map(bears_name).collect();
        let others = all.iter().filter(|bears_name| !**bears_name).count();
        self.roster.platform == Some(ClassLayout::Canvas) && others > 1 && 2 * others > all.len()
    }

    fn seat(&self, student: usize, claim: Option<usize>, name: &str, team: Option<&str>) -> Seat {
        let student = &self.roster.students[student];
        let person = Person { team: team.map(str::to_owned), ..student.person.clone() };
        Seat { claim, name: name.to_owned(), person, late: student.late && claim.is_some() }
    }

    fn seats(&self, claims: &[Claim], warnings: &mut Vec<String>) -> Vec<Seat> {
        let students = &self.roster.students;
        let (labelled, work): (Vec<_>, Vec<_>) = claims.iter().enumerate().partition(|(_, claim)| claim.is_labelled);
        let mut seats: Vec<_> = labelled.into_iter().map(|(index, claim)| unlisted(index, claim)).collect();
        let mut matches: Vec<_> = work.into_iter().map(|(index, claim)| (index, claim, self.authors(claim))).collect();
        matches.sort_by_key(|(_, _, authors)| if let Authors::OneOf(people) = authors { people.len() } else { 1 });
        let is_group_work = self.is_canvas_group_work(&matches);
        let (mut is_present, mut is_doubtful) = (vec![false; students.len()], vec![false; students.len()]);
        for (index, claim, authors) in matches {
            let name = claim.name;
            let mut take = |student: usize| {
                if std::mem::replace(&mut is_present[student], true) {
                    let person = &students[student].name;
                    warnings.push(format!("{name} is a further submission for {person} on the roster, and was graded"));
                }
                student
            };
            let people = match authors {
                Authors::OneOf(people) => people,
                Authors::Team(members) => {
                    let seat = |own: usize| self.seat(take(own), Some(index), &students[own].name, Some(name));
                    seats.extend(members.into_iter().map(seat));
                    continue;
                }
            };
            if let [only] = people[..] {
                seats.push(self.seat(take(only), Some(index), name, is_group_work.then_some(name)));
                continue;
            }
            let open: Vec<_> = people.iter().copied().filter(|&own| !is_present[own] || is_doubtful[own]).collect();
            if let [only] = open[..]
                && !is_doubtful[only]
            {
                is_present[only] = true;
                seats.push(self.seat(only, Some(index), name, None));
                continue;
            }
            warnings.push(match people.len() {
                0 => format!("{name} is not on the roster, but was graded"),
                count => format!("{name} fits {count} people on the roster; check who handed it in"),
            });
            open.iter().for_each(|&own| is_doubtful[own] = true);
            if let Some(&first) = open.iter().find(|&&own| !is_present[own]) {
                is_present[first] = true;
            }
            seats.push(unlisted(index, claim));
        }
        let absent: Vec<_> = (0..students.len()).filter(|&own| !is_present[own]).collect();
        if is_group_work && !absent.is_empty() {
            let names = listed_names(&absent.iter().map(|&own| &*students[own].name).collect::<Vec<_>>(), 3);
            warnings.push(format!(
                "the files are named after groups, but the roster has no column Group, so {names} may be members"
            ));
            is_doubtful.fill(true);
        }
        seats.extend(absent.into_iter().map(|own| {
            let mut seat = self.seat(own, None, &students[own].name, None);
            if is_doubtful[own] {
                seat.person.roster_name = None;
            }
            seat
        }));
        seats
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
