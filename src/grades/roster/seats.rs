//! The rows of a class: one for each piece of work and member of its team, and one for each student who is absent.

use std::collections::{HashMap, HashSet};

use log::info;

use super::file::{Roster, Student};
use super::matching::{Claim, Match, Matcher, Origin};
use super::moodle::{Lateness, Progress};
use crate::files::text::listed_names;
use crate::model::{Decision, Finding, FindingKind, Person};

const BY_HAND: &str = "or give this student a score with --adjust";

#[derive(Default)]
pub struct Seat {
    /// The place of its work among the claims. An absent student has none, unless an earlier report gave them a row.
    pub claim: Option<usize>,
    /// The student's place on the roster, if the match is certain.
    pub student: Option<usize>,
    /// The name is unique among the seats.
    pub name: String,
    pub person: Person,
    /// The roster says that the work was late.
    pub late: bool,
    pub decisions: Vec<Decision>,
}

/// The seats of a class, in the natural order of their names. Ignored files get no seat.
pub fn seats(roster: Option<&Roster>, claims: &[Claim], findings: &mut Vec<Finding>) -> Vec<Seat> {
    let mut seats = match roster {
        Some(roster) => {
            let mut seating = Seating { students: &roster.students, ..Seating::default() };
            let matcher = Matcher::new(roster, claims);
            for (index, claim) in claims.iter().enumerate() {
                findings.extend(seating.add(index, claim, matcher.find(claim)));
            }
            seating.finish()
        }
        None => claims.iter().enumerate().filter_map(|(index, claim)| unlisted(index, claim)).collect(),
    };
    name_uniquely(&mut seats, claims);
    mark_roster_names(&mut seats);
    seats.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name).then_with(|| a.name.cmp(&b.name)));
    seats
}

fn unlisted(index: usize, claim: &Claim) -> Option<Seat> {
    let person = match claim.origin {
        Origin::Ignored { .. } => return None,
        Origin::Listed(person) => Person { marked_name: None, ..person.clone() },
        Origin::Work | Origin::Sample => Person { id: claim.id.map(str::to_owned), ..Person::default() },
    };
    Some(Seat { claim: Some(index), name: claim.name.to_owned(), person, ..Seat::default() })
}

/// The seats of the work, and what casts doubt on the students who are left.
#[derive(Default)]
struct Seating<'a> {
    students: &'a [Student],
    seats: Vec<Seat>,
    /// By student: the claim and the name of their row in an earlier report, if it was that of an absence.
    earlier_absences: HashMap<usize, (usize, &'a str)>,
    /// The paths of the work that could not be matched to a student.
    unmatched: Vec<&'a str>,
    /// By student: the paths of unmatched work that may well be theirs.
    suspected: HashMap<usize, Vec<&'a str>>,
    /// By student: the paths of files with their name that were not graded.
    ignored: HashMap<usize, Vec<&'a str>>,
    unlisted_teams: Vec<&'a str>,
}

impl<'a> Seating<'a> {
    fn add(&mut self, index: usize, claim: &'a Claim, found: Match) -> Option<Finding> {
        let Claim { name, path, origin, .. } = *claim;
        match (origin, found) {
            (Origin::Ignored { .. }, Match::Student(student, _) | Match::MemberOfUnlistedTeam(student)) => {
                self.ignored.entry(student).or_default().push(path);
            }
            (Origin::Ignored { may_hold_program }, Match::Team(people) | Match::Unsure(people)) => {
                self.unmatched.extend((may_hold_program && people.is_empty()).then_some(path));
                people.into_iter().for_each(|student| self.ignored.entry(student).or_default().push(path));
            }
            (Origin::Listed(_), Match::Student(student, _)) if path.is_empty() => {
                self.earlier_absences.insert(student, (index, name));
            }
            (_, Match::Student(student, evidence)) => {
                info!("{path}: the work of {} on the roster, by {}", self.students[student].name, evidence.words());
                let team = if let Origin::Listed(person) = origin { person.team.as_deref() } else { None };
                self.add_work(index, student, name, team);
            }
            (_, Match::Team(members)) => {
                members
                    .into_iter()
                    .for_each(|member| self.add_work(index, member, &self.students[member].name, Some(name)));
            }
            (_, Match::MemberOfUnlistedTeam(member)) => {
                self.add_work(index, member, name, Some(name));
                self.unlisted_teams.push(name);
                let message =
                    format!("{name} is taken for a group with {} in it, by the id", self.students[member].name);
                return Some(Finding::new(FindingKind::Guess, path.as_ref(), message));
            }
            (_, Match::Unsure(people)) => {
                self.seats.extend(unlisted(index, &Claim { origin: Origin::Work, ..*claim }));
                self.unmatched.push(path);
                people.iter().for_each(|&student| self.suspected.entry(student).or_default().push(path));
                let names: Vec<_> = people.iter().map(|&student| &*self.students[student].name).collect();
                let message = match names[..] {
                    [] => format!("{name} is not on the roster, but was graded"),
                    _ => format!("{name} may be {} on the roster, and was graded as nobody's", listed_names(&names, 3)),
                };
                return Some(Finding::new(FindingKind::NotOnRoster, path.as_ref(), message));
            }
            (_, Match::Nobody) => self.seats.extend(unlisted(index, claim)),
        }
        None
    }

    fn add_work(&mut self, claim: usize, student: usize, name: &str, team: Option<&str>) {
        let Student { person, status, .. } = &self.students[student];
        let mut decisions = Vec::new();
        if status.work == Progress::Draft {
            let settled_by = format!("submit it in Moodle and download the worksheet again, {BY_HAND}");
            let why = "Moodle says that this is only a draft";
            decisions.push(Decision::without_path(FindingKind::UnfinishedWork, why, settled_by));
        }
        if status.lateness == Lateness::Unreadable {
            let why = "Moodle's status for this work may say that it was late, in words that are not known here";
            let settled_by = "download the worksheet in English, or excuse it with --adjust";
            decisions.push(Decision::without_path(FindingKind::UnknownLateness, why, settled_by));
        }
        let person = Person { team: team.map(str::to_owned), ..person.clone() };
        let late = status.lateness == Lateness::Late;
        self.seats.push(Seat {
            claim: Some(claim),
            student: Some(student),
            name: name.into(),
            person,
            late,
            decisions,
        });
    }

    /// Why a student without work is not surely absent.
    fn doubt_absence(&self, student: usize, teams_with_work: &HashMap<&str, &str>) -> Option<Decision> {
        let Student { person, status, .. } = &self.students[student];
        let lead = "no submission could be matched to this student";
        let (kind, why, remedy) = if let Some(paths) = self.ignored.get(&student) {
            let why = format!("{} was not graded, and may be theirs", listed_names(paths, 3));
            (FindingKind::UngradedFile, why, "move it into a folder with their name")
        } else if status.work != Progress::Nothing && !self.suspected.contains_key(&student) {
            let why = "Moodle does not say that nothing was handed in".into();
            (FindingKind::UnfinishedWork, why, "download the submissions again")
        } else if status.has_extension {
            let why = "Moodle says that they have an extension".into();
            (FindingKind::UnfinishedWork, why, "grade again when it has run out")
        } else if let paths @ [_, ..] = &self.suspected.get(&student).unwrap_or(&self.unmatched)[..] {
            let remedy = "rename or remove that work, add its author to the roster";
            (FindingKind::UnmatchedWork, format!("{} may be theirs", listed_names(paths, 3)), remedy)
        } else if let Some(name) = person.team.as_deref().and_then(|team| teams_with_work.get(team)) {
            let why = format!("the work of {} may be that of their group", listed_names(&[*name], 1));
            (FindingKind::UnmatchedWork, why, "name that work after the group")
        } else if !self.unlisted_teams.is_empty() {
            let why = format!("they may belong to a group such as {}", listed_names(&self.unlisted_teams[..1], 1));
            (FindingKind::UnmatchedWork, why, "add a column Group to the roster")
        } else {
            return None;
        };
        Some(Decision::without_path(kind, format!("{lead}, but {why}"), format!("{remedy}, {BY_HAND}")))
    }

    /// By group: a member who handed in work under their own name. There are none if the groups seem to be sections,
    /// in which everybody works alone.
    fn teams_with_work(&self) -> HashMap<&'a str, &'a str> {
        let alone = self.seats.iter().filter(|seat| seat.person.team.is_none()).filter_map(|seat| seat.student);
        let members = alone.collect::<HashSet<_>>().into_iter().map(|student| &self.students[student]);
        let mut named: Vec<_> =
            members.filter_map(|member| Some((member.person.team.as_deref()?, &*member.name))).collect();
        named.sort_unstable();
        let are_sections = named.windows(2).any(|pair| pair[0].0 == pair[1].0)
            && self.seats.iter().all(|seat| seat.person.team.is_none());
        if are_sections { HashMap::new() } else { named.into_iter().collect() }
    }

    fn finish(mut self) -> Vec<Seat> {
        let teams_with_work = self.teams_with_work();
        let mut is_present = vec![false; self.students.len()];
        for seat in &mut self.seats {
            let Some(student) = seat.student else { continue };
            is_present[student] = true;
            if let Some(paths) = self.suspected.get(&student) {
                let why = format!("{} may be this student's too", listed_names(paths, 3));
                let settled_by = format!("rename or remove that work, {BY_HAND}");
                seat.decisions.push(Decision::without_path(FindingKind::UnmatchedWork, why, settled_by));
            }
        }
        for student in (0..self.students.len()).filter(|&student| !is_present[student]) {
            let (listed, (claim, name)) =
                (&self.students[student], self.earlier_absences.get(&student).copied().unzip());
            self.seats.push(Seat {
                claim,
                student: Some(student),
                name: name.unwrap_or(&listed.name).to_owned(),
                person: Person { team: None, ..listed.person.clone() },
                late: false,
                decisions: self.doubt_absence(student, &teams_with_work).into_iter().collect(),
            });
        }
        self.seats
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
            Some(claim) if seat.person.team.is_none() && !claim.path.is_empty() => claim.id.or(Some(claim.path)),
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
    let (mut by_name, mut by_id) = (HashMap::new(), HashMap::new());
    for Seat { person, .. } in seats.iter() {
        *by_name.entry(person.roster_name.clone()).or_insert(0) += 1;
        *by_id.entry((person.roster_name.clone(), person.id.clone())).or_insert(0) += 1;
    }
    for Seat { name, person, .. } in seats {
        if let Some(roster_name) = person.roster_name.as_ref().filter(|_| by_name[&person.roster_name] > 1) {
            let has_own_id = by_id[&(person.roster_name.clone(), person.id.clone())] == 1;
            let of_files =
                name.strip_suffix(')').and_then(|rest| rest.split_once(" (")).map_or(&**name, |(_, mark)| mark);
            let mark = person.id.as_deref().filter(|_| has_own_id).unwrap_or(of_files);
            person.marked_name = Some(format!("{roster_name} ({mark})"));
        }
    }
}
