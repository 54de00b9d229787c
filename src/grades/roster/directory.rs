//! Finds people by name or id, however those are written.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::model::Person;

/// A longer name is not tried with its words in another order.
const MAX_WORDS_TURNED: usize = 8;
/// The most people that one name or id is indexed for.
const MAX_NAMESAKES: usize = 100;
/// Students put these words in the names of their files, with or without a number.
const COURSE_WORDS: &str = "lab hw homework assignment assign project proj pa ps pset ex exercise week task problem \
                            prob quiz exam midterm final test practice part step 과제 실습";

/// Reduces text to letters and digits, without case or accents, as Canvas writes names.
pub fn key(text: &str) -> String {
    text.nfkd().filter(|&c| c.is_alphanumeric() && !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
}

/// Spreadsheets drop leading zeros and may add `.0`, and files are named after the first half of an address.
fn id_key(id: &str) -> String {
    let id = id.split('@').next().unwrap_or(id);
    let id = [".0", ".00", ",0", ",00"].iter().find_map(|end| id.strip_suffix(end)).unwrap_or(id);
    key(id).trim_start_matches('0').to_owned()
}

pub fn words(name: &str) -> Vec<&str> {
    name.split([' ', ',', '_', '-']).filter(|word| !word.is_empty()).collect()
}

/// Whether a cell is one of these space-separated keys.
pub fn is_among(cell: &str, keys: &str) -> bool {
    let cell = key(cell);
    keys.split(' ').any(|word| if word.is_ascii() { word == cell } else { key(word) == cell })
}

/// Whether the word is one such as `lab` or `HW3`.
pub fn is_course_word(word: &str) -> bool {
    let word = word.trim_end_matches(|last: char| last.is_ascii_digit()).to_lowercase();
    COURSE_WORDS.split(' ').any(|known| known == word)
}

/// Whether `given` has a word of `name` in it, as it still would after a marriage or with a nickname.
pub fn resembles(given: &str, name: &str) -> bool {
    let given = key(given);
    words(name).into_iter().map(key).any(|word| word.len() > 1 && given.contains(&word))
}

/// The `people` who are also in `others`. Both lists are sorted.
pub fn among(people: &[usize], others: &[usize]) -> Vec<usize> {
    people.iter().copied().filter(|person| others.binary_search(person).is_ok()).collect()
}

/// The first list that is not empty.
pub fn first_found(lists: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    lists.into_iter().find(|people| !people.is_empty()).unwrap_or_default()
}

/// Everybody on the lists, sorted and each once.
pub fn joined(lists: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    let mut people: Vec<_> = lists.into_iter().flatten().collect();
    people.sort_unstable();
    people.dedup();
    people
}

/// People by key, in their order.
#[derive(Debug, Default)]
struct Index(HashMap<String, Vec<usize>>);

impl Index {
    fn add(&mut self, key: String, person: usize) {
        if !key.is_empty()
            && let people = self.0.entry(key).or_default()
            && people.len() < MAX_NAMESAKES
            && people.last() != Some(&person)
        {
            people.push(person);
        }
    }

    fn find(&self, key: &str) -> Vec<usize> {
        self.0.get(key).cloned().unwrap_or_default()
    }
}

/// An index of people. Every look-up returns their positions, in order.
#[derive(Debug, Default)]
pub struct Directory {
    names: Index,
    /// Each word of a name by itself.
    name_words: Index,
    has_id: Vec<bool>,
    /// Names with the family name moved to the other end.
    turned_names: Index,
    first_ids: Index,
    ids: Index,
    teams: HashMap<String, Vec<usize>>,
}

impl Directory {
    /// Each person comes with a further name, such as that of their files.
    pub fn new<'a>(people: impl IntoIterator<Item = (&'a str, &'a Person)>) -> Self {
        let mut directory = Self::default();
        for (index, (name, person)) in people.into_iter().enumerate() {
            for name in [name].into_iter().chain(person.roster_name.as_deref().filter(|listed| *listed != name)) {
                directory.names.add(key(name), index);
                let mut words = words(name);
                words.iter().for_each(|word| directory.name_words.add(key(word), index));
                for _ in 1..if words.len() > MAX_WORDS_TURNED { 0 } else { words.len() } {
                    words.rotate_left(1);
                    directory.turned_names.add(key(&words.concat()), index);
                }
            }
            directory.has_id.push(person.id.is_some());
            person.id.iter().for_each(|id| directory.first_ids.add(id_key(id), index));
            person.ids().for_each(|id| directory.ids.add(id_key(id), index));
            for team in person.team.iter().map(|team| key(team)).filter(|team| !team.is_empty()) {
                directory.teams.entry(team).or_default().push(index);
            }
        }
        directory
    }

    pub fn by_name(&self, name: &str) -> Vec<usize> {
        let name = key(name);
        first_found([self.names.find(&name), self.turned_names.find(&name)])
    }

    /// Looks up a file's name, which may have the family name at either end.
    pub fn by_name_in_any_order(&self, name: &str) -> Vec<usize> {
        joined([self.names.find(&key(name)), self.turned_names.find(&key(name))])
    }

    pub fn by_word_of_name(&self, word: &str) -> Vec<usize> {
        self.name_words.find(&key(word))
    }

    pub fn by_first_id(&self, id: &str) -> Vec<usize> {
        self.first_ids.find(&id_key(id))
    }

    pub fn by_ids<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
        joined(ids.into_iter().map(|id| self.ids.find(&id_key(id))))
    }

    pub fn by_team(&self, team: &str) -> Vec<usize> {
        self.teams.get(&key(team)).cloned().unwrap_or_default()
    }

    /// Finds a person who is known from another list. A name must agree, as two lists may number people differently.
    /// An id must agree too, where both lists have one.
    pub fn by_person(&self, name: &str, person: &Person) -> Vec<usize> {
        let names = person.roster_name.as_deref().into_iter().chain([name]);
        let by_name = first_found(names.map(|name| self.by_name(name)));
        let by_first_id = person.id.as_ref().map(|id| self.by_first_id(id)).unwrap_or_default();
        let lacks_id = |&other: &usize| person.id.is_none() || !self.has_id[other];
        first_found([
            among(&by_name, &by_first_id),
            among(&by_name, &self.by_ids(person.ids())),
            by_name.iter().copied().filter(lacks_id).collect(),
        ])
    }
}
