//! Finds people by name or id, however those are written.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::model::Person;

/// A longer name is not tried with its words in another order.
const MAX_WORDS_TURNED: usize = 8;
/// Of the people whom one name or id fits, so many are told apart.
const MAX_NAMESAKES: usize = 100;
/// Moodle's worksheet has this before each id.
pub const PARTICIPANT: &str = "Participant ";

/// Letters and digits only, without case or accents, as Canvas writes names.
pub fn key(text: &str) -> String {
    text.nfkd().filter(|&c| c.is_alphanumeric() && !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
}

/// Spreadsheets drop leading zeros and may add `.0`, and files are named after the first half of an address.
fn id_key(id: &str) -> String {
    let id = id.split('@').next().unwrap_or(id);
    let id = [".0", ".00", ",0", ",00"].iter().find_map(|end| id.strip_suffix(end)).unwrap_or(id);
    key(id.strip_prefix(PARTICIPANT).unwrap_or(id)).trim_start_matches('0').to_owned()
}

pub fn words(name: &str) -> Vec<&str> {
    name.split([' ', ',', '_', '-']).filter(|word| !word.is_empty()).collect()
}

/// Whether `given` has a word of `name` in it, as it still would after a marriage or with a nickname.
pub fn resembles(given: &str, name: &str) -> bool {
    let given = key(given);
    words(name).into_iter().map(key).any(|word| word.len() > 1 && given.contains(&word))
}

/// Those of `people` who are among `others` too. Both are sorted.
pub fn among(people: &[usize], others: &[usize]) -> Vec<usize> {
    people.iter().copied().filter(|person| others.binary_search(person).is_ok()).collect()
}

/// The first list that has somebody.
pub fn first_found(lists: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    lists.into_iter().find(|people| !people.is_empty()).unwrap_or_default()
}

/// People by key, in their order.
#[derive(Default)]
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

/// Each list that it gives holds places among its people, in order.
#[derive(Default)]
pub struct Directory {
    names: Index,
    /// With the family name at the other end.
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
            for name in [name].into_iter().chain(person.roster_name.as_deref().filter(|own| *own != name)) {
                directory.names.add(key(name), index);
                let mut words = words(name);
                for _ in 1..if words.len() > MAX_WORDS_TURNED { 0 } else { words.len() } {
                    words.rotate_left(1);
                    directory.turned_names.add(key(&words.concat()), index);
                }
            }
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

    pub fn by_first_id(&self, id: &str) -> Vec<usize> {
        self.first_ids.find(&id_key(id))
    }

    pub fn by_ids<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
        let mut people: Vec<_> = ids.into_iter().flat_map(|id| self.ids.find(&id_key(id))).collect();
        people.sort_unstable();
        people.dedup();
        people
    }

    pub fn by_team(&self, team: &str) -> Vec<usize> {
        self.teams.get(&key(team)).cloned().unwrap_or_default()
    }
}

/// Finds among one report's rows those of a person who is known from elsewhere.
pub struct Namesakes<'a> {
    rows: Vec<(&'a str, &'a Person)>,
    directory: Directory,
}

impl<'a> Namesakes<'a> {
    pub fn new(rows: impl IntoIterator<Item = (&'a str, &'a Person)>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self { directory: Directory::new(rows.iter().copied()), rows }
    }

    /// A name must agree, as two lists may number people differently. So must an id, where both have one.
    pub fn find(&self, name: &str, person: &Person) -> Vec<usize> {
        let names = person.roster_name.as_deref().into_iter().chain([name]);
        let by_name = first_found(names.map(|name| self.directory.by_name(name)));
        let by_first_id = person.id.as_ref().map(|id| self.directory.by_first_id(id)).unwrap_or_default();
        let lacks_id = |&row: &usize| person.id.is_none() || self.rows[row].1.id.is_none();
        first_found([
            among(&by_name, &by_first_id),
            among(&by_name, &self.directory.by_ids(person.ids())),
            by_name.iter().copied().filter(lacks_id).collect(),
        ])
    }
}
