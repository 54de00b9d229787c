//! Matches submissions to the people on a roster.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::students::Student;

/// A longer name is not tried with its words in another order.
const MAX_WORDS_TURNED: usize = 8;
/// Of the people whom one name or id fits, so many are told apart.
const MAX_NAMESAKES: usize = 100;

pub struct Person {
    pub name: String,
    /// Student numbers, logins and the like.
    pub ids: Vec<String>,
}

/// Letters and digits only, without case or accents, as Canvas writes names.
pub fn key(text: &str) -> String {
    text.nfkd().filter(|&c| c.is_alphanumeric() && !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
}

/// Spreadsheets drop leading zeros and may add `.0`, and files are named after the first half of an address.
fn id_key(id: &str) -> String {
    let id = id.split('@').next().unwrap_or(id);
    let id = id.strip_suffix(".0").or(id.strip_suffix(".00")).unwrap_or(id);
    key(id.strip_prefix("Participant ").unwrap_or(id)).trim_start_matches('0').to_owned()
}

fn words(name: &str) -> Vec<&str> {
    name.split([' ', ',', '_', '-']).filter(|word| !word.is_empty()).collect()
}

/// People by key.
#[derive(Default)]
struct Index(HashMap<String, Vec<usize>>);

impl Index {
    fn add(&mut self, key: String, person: usize) {
        if !key.is_empty()
            && let people = self.0.entry(key).or_default()
            && people.len() < MAX_NAMESAKES
        {
            people.push(person);
        }
    }

    fn find(&self, keys: impl IntoIterator<Item = String>) -> Vec<usize> {
        let mut people: Vec<_> = keys.into_iter().filter_map(|key| self.0.get(&key)).flatten().copied().collect();
        people.sort_unstable();
        people.dedup();
        people
    }
}

#[derive(Default)]
struct Directory {
    names: Index,
    /// With the family name at the other end.
    turned_names: Index,
    ids: Index,
}

impl Directory {
    fn new(roster: &[Person]) -> Self {
        let mut directory = Self::default();
        for (index, person) in roster.iter().enumerate() {
            directory.names.add(key(&person.name), index);
            let mut words = words(&person.name);
            for _ in 1..if words.len() > MAX_WORDS_TURNED { 0 } else { words.len() } {
                words.rotate_left(1);
                directory.turned_names.add(key(&words.concat()), index);
            }
            person.ids.iter().for_each(|id| directory.ids.add(id_key(id), index));
        }
        directory
    }

    /// A name outranks an id, because a platform's ids may be other numbers than the roster's.
    fn candidates(&self, student: &Student) -> Vec<usize> {
        let ids = [&student.name].into_iter().chain(&student.id).map(|id| id_key(id));
        let by_id = self.ids.find(ids);
        let mut by_name = self.names.find([key(&student.name)]);
        if by_name.is_empty() {
            by_name = self.turned_names.find([key(&student.name)]);
        }
        let by_both: Vec<_> = by_name.iter().copied().filter(|person| by_id.binary_search(person).is_ok()).collect();
        // As in `20240123_kim`; a short number is more likely that of the assignment.
        let by_word = self.ids.find(words(&student.name).into_iter().filter(|word| word.len() >= 4).map(id_key));
        [by_both, by_name, by_id].into_iter().find(|people| !people.is_empty()).unwrap_or(by_word)
    }
}

/// Those on the roster who handed in nothing.
pub fn absentees(roster: &[Person], students: &[Student], warnings: &mut Vec<String>) -> Vec<Student> {
    let directory = Directory::new(roster);
    let students = students.iter().filter(|student| student.work.iter().all(|entry| entry.label.is_none()));
    let mut matches: Vec<_> = students.map(|student| (student, directory.candidates(student))).collect();
    matches.sort_by_key(|(_, people)| people.len());
    let mut is_present = vec![false; roster.len()];
    let mut is_doubtful = vec![false; roster.len()];
    for (Student { name, .. }, people) in matches {
        let free: Vec<_> = people.iter().copied().filter(|&person| !is_present[person]).collect();
        match (&people[..], &free[..]) {
            ([], _) => warnings.push(format!("{name} is not on the roster, but was graded")),
            ([person, ..], []) => {
                let person = &roster[*person].name;
                warnings.push(format!("{name} is a further submission for {person} on the roster, and was graded"));
            }
            (_, [person]) => is_present[*person] = true,
            (_, [first, ..]) => {
                warnings.push(format!("{name} fits {} people on the roster; check who handed it in", free.len()));
                free.iter().for_each(|&person| is_doubtful[person] = true);
                is_present[*first] = true;
            }
        }
    }
    let absent = roster.iter().enumerate().filter(|(index, _)| !is_present[*index]);
    let student = |(index, person): (usize, &Person)| {
        let id = if is_doubtful[index] { None } else { person.ids.first().cloned() };
        Student { name: person.name.clone(), id, work: Vec::new() }
    };
    absent.map(student).collect()
}
