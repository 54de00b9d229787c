//! The one matching of work to the roster. A match is sure, or it says who may be meant.

use super::columns::is_named_as_team;
use super::directory::{among, first_found, is_among, is_course_word, joined, key, resembles, words};
use super::file::{Roster, TEST_STUDENT};
use super::logins::Logins;
use super::moodle;
use crate::model::{ClassLayout, IgnoredFile, Person};

/// A shorter word, as in `kim_2`, is more likely the number of the assignment than an id.
const SHORTEST_ID_WORD: usize = 4;
/// No year, date or assignment happens to equal an id this long.
const SELF_EVIDENT_ID_WORD: usize = 7;
/// Only this many words of a name are examined.
const MOST_WORDS: usize = 20;

/// What the files of one piece of work say about its author.
pub struct Claim<'a> {
    pub name: &'a str,
    pub id: Option<&'a str>,
    /// The platform that named the files.
    pub platform: Option<ClassLayout>,
    pub path: &'a str,
    pub origin: Origin<'a>,
}

impl<'a> From<&'a IgnoredFile> for Claim<'a> {
    fn from(IgnoredFile { name, path, may_hold_program }: &'a IgnoredFile) -> Self {
        Self { name, id: None, platform: None, path, origin: Origin::Ignored { may_hold_program: *may_hold_program } }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    /// Work that somebody handed in.
    Work,
    /// A file that lies among the work, and is not graded.
    Ignored { may_hold_program: bool },
    /// A labelled program, which belongs to no student.
    Sample,
    /// A report's row for this person of an earlier roster. The path is empty if they handed in nothing.
    Listed(&'a Person),
}

/// Whose work a claim is. The numbers are places on the roster.
#[derive(Debug, PartialEq)]
pub enum Match {
    Student(usize, Evidence),
    /// The roster names the members.
    Team(Vec<usize>),
    /// Canvas names a group's files after the group, with the id of one member. The others are not known.
    MemberOfUnlistedTeam(usize),
    /// The work may belong to any student without other work, most likely to one of these.
    Unsure(Vec<usize>),
    Nobody,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    Name,
    Id,
    NameAndId,
    EarlierRoster,
}

impl Evidence {
    pub fn words(self) -> &'static str {
        match self {
            Self::Name => "its name",
            Self::Id => "its id",
            Self::NameAndId => "its name and its id",
            Self::EarlierRoster => "the roster that it was graded with",
        }
    }
}

pub struct Matcher<'a> {
    roster: &'a Roster,
    /// The roster and the files are from one platform, and number the students alike.
    shares_ids: bool,
    /// Some work bears an id that is no group's name, so a name that is both is an id.
    is_named_by_ids: bool,
    logins: Option<Logins>,
}

fn one_of(people: Vec<usize>, evidence: Evidence) -> Match {
    if let [only] = people[..] { Match::Student(only, evidence) } else { Match::Unsure(people) }
}

/// Whether `given` is two or more words of `name` run together in any order, or its only word.
fn is_spelled_from(given: &str, name: &str) -> bool {
    let mut parts: Vec<_> = words(name).into_iter().take(MOST_WORDS).map(key).filter(|part| !part.is_empty()).collect();
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    let (given, all) = (key(given), parts.len());
    let mut rest = &*given;
    while let Some(next) = parts.iter().position(|part| rest.starts_with(part)) {
        rest = &rest[parts.remove(next).len()..];
    }
    rest.is_empty() && all - parts.len() >= all.clamp(1, 2)
}

impl<'a> Matcher<'a> {
    pub fn new(roster: &'a Roster, claims: &[Claim]) -> Self {
        // Brightspace's download has ids that its export does not.
        let platform = roster.platform().filter(|&platform| platform != ClassLayout::Brightspace);
        let is_listed = |claim: &Claim| claim.id.is_some_and(|id| !roster.directory.by_first_id(id).is_empty());
        let bears_id = |claim: &Claim| roster.lists_id(claim.name) && roster.directory.by_team(claim.name).is_empty();
        let is_work =
            |claim: &&Claim| !claim.path.is_empty() && matches!(claim.origin, Origin::Work | Origin::Listed(_));
        Self {
            roster,
            logins: Logins::of(roster, &claims.iter().filter(is_work).map(|claim| claim.name).collect::<Vec<_>>()),
            is_named_by_ids: claims.iter().any(bears_id),
            shares_ids: platform.is_some() && claims.iter().any(|claim| claim.platform == platform && is_listed(claim)),
        }
    }

    pub fn find(&self, claim: &Claim) -> Match {
        match (claim.origin, claim.platform, claim.id) {
            (Origin::Sample, ..) => Match::Nobody,
            (Origin::Listed(person), ..) => self.by_earlier_roster(claim, person),
            (_, Some(ClassLayout::Canvas), _) if is_among(claim.name, TEST_STUDENT) => Match::Nobody,
            (_, None | Some(ClassLayout::Brightspace), _) | (_, _, None) => self.by_text(claim.name),
            (_, Some(platform), Some(id)) => self.by_platform(claim, platform, id),
        }
    }

    /// An earlier match is trusted only where it may rest on what this roster lacks: a group, or another id.
    fn by_earlier_roster(&self, claim: &Claim, person: &Person) -> Match {
        let [student] = self.roster.directory.by_person(claim.name, person)[..] else { return Match::Nobody };
        let listed = &self.roster.students[student].person;
        let knew_more = person.team.is_some() || person.ids().any(|id| listed.ids().all(|known| known != id));
        if claim.path.is_empty() || knew_more {
            return Match::Student(student, Evidence::EarlierRoster);
        }
        match self.by_text(claim.name) {
            found @ Match::Student(named, _) if named == student => found,
            _ => self.find(&Claim { origin: Origin::Work, ..*claim }),
        }
    }

    /// Whether the name that a platform gave is this student's. A platform may drop letters from a name, or hide it.
    fn bears_name(&self, claim: &Claim, student: usize) -> bool {
        let student = &self.roster.students[student];
        let in_ascii: String = student.name.chars().filter(char::is_ascii).collect();
        let is_hidden =
            |(word, id): (&str, &str)| Some(id) == student.person.id.as_deref() && key(word) == key(claim.name);
        let is_nameless = student.person.id.as_deref() == Some(&student.name)
            || moodle::word_and_id(&student.name).is_some_and(|(_, id)| Some(id) == student.person.id.as_deref());
        // Moodle may put a group's name and a hyphen before its member's.
        let is_after_team = |team: &String| key(claim.name) == key(&format!("{team}{}", student.name));
        [&student.name, &in_ascii].iter().any(|name| is_spelled_from(claim.name, name))
            || student.person.team.iter().any(is_after_team)
            || claim.name == "Participant"
            || moodle::word_and_id(&student.name).is_some_and(is_hidden)
            || (is_nameless && !is_named_as_team(claim.name) && !is_course_word(claim.name))
            || student.person.ids().any(|id| key(id) == key(claim.name))
    }

    /// Two teams may differ only in what a key leaves out, as `1-12` and `11-2` do.
    fn team(&self, name: &str) -> Option<Match> {
        let team_of = |student: usize| self.roster.students[student].person.team.as_deref().unwrap_or_default();
        let directory = &self.roster.directory;
        // The roster may have only the number of `Team_02`.
        let number = name.trim_start_matches(|first: char| !first.is_ascii_digit()).trim_start_matches('0');
        let by_number = if is_named_as_team(name) { directory.by_team(number) } else { Vec::new() };
        let all = first_found([directory.by_team(name), by_number]);
        let first = team_of(*all.first()?);
        let exact: Vec<_> = all.iter().copied().filter(|&member| words(team_of(member)) == words(name)).collect();
        Some(if all.iter().all(|&member| team_of(member).eq_ignore_ascii_case(first)) {
            Match::Team(all)
        } else if exact.is_empty() {
            Match::Unsure(all)
        } else {
            Match::Team(exact)
        })
    }

    /// Matches a name and an id that a platform gave.
    fn by_platform(&self, claim: &Claim, platform: ClassLayout, id: &str) -> Match {
        let directory = &self.roster.directory;
        let is_shared = self.shares_ids && self.roster.platform() == Some(platform);
        let mut by_id = if is_shared { directory.by_first_id(id) } else { directory.by_ids([id]) };
        let has_very_id = |&student: &usize| self.roster.students[student].person.ids().any(|listed| listed == id);
        if by_id.iter().any(has_very_id) {
            by_id.retain(has_very_id);
        }
        // Blackboard's files have a username alone.
        if platform == ClassLayout::Blackboard && !by_id.is_empty() {
            return one_of(by_id, Evidence::Id);
        }
        let by_both: Vec<_> = by_id.iter().copied().filter(|&student| self.bears_name(claim, student)).collect();
        let by_name = directory.by_name_in_any_order(claim.name);
        if !by_both.is_empty() {
            // The number may agree by chance with a part of one name, where another student has the very name.
            let is_chance = !is_shared && !by_name.is_empty() && among(&by_both, &by_name).is_empty();
            return if is_chance {
                Match::Unsure(joined([by_name, by_both]))
            } else {
                one_of(by_both, Evidence::NameAndId)
            };
        }
        let is_like = |&student: &usize| resembles(claim.name, &self.roster.students[student].name);
        match (self.team(claim.name), &by_id[..]) {
            (Some(team), _) if is_shared || by_name.is_empty() => team,
            // A name outranks an id here, because a platform's ids may be other numbers than the roster's.
            _ if !is_shared && !by_name.is_empty() => one_of(by_name, Evidence::Name),
            (_, &[member]) if platform == ClassLayout::Canvas && is_shared && by_name.is_empty() => {
                Match::MemberOfUnlistedTeam(member)
            }
            // A Moodle group's number may be that of an unrelated participant.
            _ => Match::Unsure(joined([by_name, by_id.into_iter().filter(is_like).collect()])),
        }
    }

    /// Matches a name that no course site gave.
    fn by_text(&self, text: &str) -> Match {
        let Some((rest, students)) = self.logins.as_ref().and_then(|logins| logins.split(text)) else {
            return self.by_typed_name(text);
        };
        if !students.is_empty() {
            return one_of(students, Evidence::Id);
        }
        match self.team(&rest).unwrap_or_else(|| self.by_typed_name(text)) {
            // An account that is only like a student's, such as `kim-2`, may be a stranger's.
            Match::Student(student, Evidence::Id) => Match::Unsure(vec![student]),
            found => found,
        }
    }

    /// Matches a name that a person typed. Words such as `hw1` and `final` may stand around it.
    fn by_typed_name(&self, text: &str) -> Match {
        match (self.by_whole(text), self.team(text)) {
            (Some(Match::Student(student, Evidence::Id)), Some(Match::Team(members)))
                if !self.is_named_by_ids && members != [student] =>
            {
                return Match::Unsure(joined([members, vec![student]]));
            }
            (Some(found), _) | (_, Some(found)) => return found,
            (None, None) => {}
        }
        let is_noise = |word: &&str| {
            let digits = word.trim_matches(['(', ')']).trim_start_matches(['v', 'V']);
            let is_in_name = !self.roster.directory.by_word_of_name(word).is_empty();
            (is_course_word(word) && !is_in_name) || (digits.len() < SHORTEST_ID_WORD && digits.parse::<u32>().is_ok())
        };
        let mut telling = words(text);
        telling.truncate(MOST_WORDS);
        telling.retain(|word| !is_noise(word));
        let found = self.by_whole(&telling.join(" ")).or_else(|| self.by_id_word(&telling));
        found.unwrap_or_else(|| Match::Unsure(self.named_in(&telling)))
    }

    /// Matches a text that is wholly a name or an id. A word of somebody's name is never another person's id.
    fn by_whole(&self, text: &str) -> Option<Match> {
        let directory = &self.roster.directory;
        let (by_name, by_id) = (directory.by_name_in_any_order(text), directory.by_ids([text]));
        let is_word = text.contains(char::is_alphabetic) && !by_id.is_empty();
        let by_word = if is_word { directory.by_word_of_name(text) } else { Vec::new() };
        let evidence = if by_name.is_empty() { Evidence::Id } else { Evidence::Name };
        let people = joined([by_name, by_id, by_word]);
        (!people.is_empty()).then(|| one_of(people, evidence))
    }

    /// Matches an id among words, as in `20240123_kim`. The id needs a digit, and no other word may contradict it.
    fn by_id_word(&self, words: &[&str]) -> Option<Match> {
        let directory = &self.roster.directory;
        let is_id = |word: &&str| {
            word.len() >= SHORTEST_ID_WORD && word.contains(|c: char| c.is_ascii_digit()) && self.roster.lists_id(word)
        };
        let (ids, others): (Vec<&str>, Vec<&str>) = words.iter().copied().partition(is_id);
        let (by_id, named) = (directory.by_ids(ids.iter().copied()), self.named_in(&others));
        let [student] = by_id[..] else { return (!by_id.is_empty()).then(|| Match::Unsure(joined([by_id, named]))) };
        let name = &self.roster.students[student].name;
        let is_of_other = |word: &&str| !resembles(word, name) && !directory.by_word_of_name(word).is_empty();
        let is_borne_out =
            others.iter().any(|word| resembles(word, name)) || ids.iter().any(|id| id.len() >= SELF_EVIDENT_ID_WORD);
        let is_contradicted = others.iter().any(is_of_other) || (!named.is_empty() && among(&named, &by_id).is_empty());
        Some(if is_borne_out && !is_contradicted {
            Match::Student(student, Evidence::Id)
        } else {
            Match::Unsure(joined([by_id, named]))
        })
    }

    /// The students whose whole name is among the words.
    fn named_in(&self, given: &[&str]) -> Vec<usize> {
        let (directory, keys) = (&self.roster.directory, given.iter().map(|word| key(word)).collect::<Vec<_>>());
        let mut people = joined(given.iter().map(|word| directory.by_word_of_name(word)));
        people
            .retain(|&student| words(&self.roster.students[student].name).iter().all(|word| keys.contains(&key(word))));
        joined(given.iter().map(|word| directory.by_name_in_any_order(word)).chain([people]))
    }
}

#[cfg(test)]
mod tests {
    use super::Evidence::*;
    use super::Match::*;
    use super::*;

    fn matched(roster: &str, name: &str, platform: Option<(ClassLayout, &str)>) -> Match {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, roster).unwrap();
        let (roster, (platform, id)) = (Roster::read(file.path(), &mut Vec::new()).unwrap(), platform.unzip());
        let claims = [Claim { name, id, platform, path: name, origin: Origin::Work }];
        Matcher::new(&roster, &claims).find(&claims[0])
    }

    #[test]
    fn a_typed_name_is_matched_only_where_nobody_else_can_be_meant() {
        let roster = "Name,ID,Email\nJohn Spruce,2026,jspruce@a.org\nJohn Dogwood,20240002,john@a.org\n\
                      Ann Lee,3,lee1@a.org\nLee Ann,4,d@a.org\nBo Birch,5,bo@a.org\n";
        for (name, expected) in [
            ("john_spruce", Student(0, Name)),
            ("Spruce, John", Student(0, Name)),
            ("hw1_bo_birch_final_v2", Student(4, Name)),
            ("bo_birch (1)", Student(4, Name)),
            ("jspruce_lab3", Student(0, Id)),
            ("bo", Student(4, Id)),
            ("005", Student(4, Id)),
            ("20240002_jd", Student(1, Id)),
            ("spruce_2026", Student(0, Id)),
            ("john", Unsure(vec![0, 1])),
            ("john_smith", Unsure(vec![])),
            ("jon_jspruce", Unsure(vec![])),
            ("ann_lee", Unsure(vec![2, 3])),
            ("kim_2026", Unsure(vec![0])),
            ("20240002_birch", Unsure(vec![1])),
            ("2026_20240002", Unsure(vec![0, 1])),
            ("bo_birch_and_john_spruce", Unsure(vec![0, 4])),
            ("hw_5", Unsure(vec![])),
        ] {
            assert_eq!(matched(roster, name, None), expected, "{name}");
        }
    }

    #[test]
    fn a_course_word_may_be_a_name_and_a_number_a_group() {
        let roster = "Name,ID,Login,Lab Group\nPa Vang,1,pv,2\nSam Smith,2,lee,2\nAl Yu,3,ay,1\n";
        for (name, expected) in [
            ("pa_vang_hw1", Student(0, Name)),
            ("pa_lee", Unsure(vec![])),
            ("1", Unsure(vec![0, 2])),
            ("3", Student(2, Id)),
            ("group1", Team(vec![2])),
            ("Team_02", Team(vec![0, 1])),
        ] {
            assert_eq!(matched(roster, name, None), expected, "{name}");
        }
    }

    #[test]
    fn a_platforms_name_and_id_must_agree() {
        use ClassLayout::*;
        let canvas = "Student,ID,Section,HW (1)\n\"Alder, Ann Marie\",11,A,\n\"Birch, Bö\",12,A,\n";
        let moodle = "ID,Name,Status,Bewertung,Bestwertung\nTeilnehmer/in11,Ann Alder,Keine Abgabe,,10\n";
        let in_groups = "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 11,Ann Alder,Owls,,10\n";
        let blind = "ID,Status,Bewertung,Bestwertung\nTeilnehmer/in11,Keine Abgabe,,10\n";
        let blackboard = "Apellidos,Nombre,Usuario,HW [Total: 10] |1\nLee,Al,a.lee,\nLee,An,alee,\n";
        let plain = "Name,ID\nAnn Alder,12\nBo Birch,11\n";
        for (roster, platform, name, id, expected) in [
            (canvas, Canvas, "alderannmarie", "11", Student(0, NameAndId)),
            (canvas, Canvas, "birchb", "12", Student(1, NameAndId)),
            (canvas, Canvas, "alderbirch", "11", MemberOfUnlistedTeam(0)),
            (canvas, Canvas, "alder", "11", MemberOfUnlistedTeam(0)),
            (canvas, Canvas, "project1", "12", MemberOfUnlistedTeam(1)),
            (canvas, Canvas, "birchbo", "11", Unsure(vec![1])),
            (canvas, Canvas, "studenttest", "99", Nobody),
            (moodle, Moodle, "Ann Alder", "11", Student(0, NameAndId)),
            (in_groups, Moodle, "Owls-Ann Alder", "11", Student(0, NameAndId)),
            (moodle, Moodle, "Lions", "11", Unsure(vec![])),
            (blind, Moodle, "Teilnehmerin", "11", Student(0, NameAndId)),
            (blackboard, Blackboard, "a.lee", "a.lee", Student(0, Id)),
            (blackboard, Blackboard, "alee", "alee", Student(1, Id)),
            (plain, Canvas, "alderann", "11", Student(0, Name)),
            ("Name,ID\nAnn Marie Alder,11\nAnn Alder,12\n", Canvas, "alderann", "11", Unsure(vec![0, 1])),
            (plain, Canvas, "yewann", "12", Unsure(vec![0])),
            (plain, Canvas, "zedzoe", "11", Unsure(vec![])),
            (plain, Brightspace, "Zoe Zed", "11", Unsure(vec![])),
        ] {
            assert_eq!(matched(roster, name, Some((platform, id))), expected, "{name}");
        }
    }
}
