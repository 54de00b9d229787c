//! Repositories that are named after an assignment and an account, as in `linked-list-kim`.

use std::collections::HashMap;

use super::columns::login;
use super::file::Roster;

/// The roster's accounts, and the start that the class's names share.
pub struct Logins {
    students: HashMap<String, Vec<usize>>,
    prefix: String,
}

impl Logins {
    /// An account may have hyphens and digits of its own, so only the whole class shows where the assignment's name
    /// ends: where that leaves the most accounts. There is no such place unless most of the `names` start alike.
    pub fn of(roster: &Roster, names: &[&str]) -> Option<Self> {
        let mut students: HashMap<_, Vec<_>> = HashMap::new();
        for (place, student) in roster.students.iter().enumerate() {
            let mut accounts: Vec<_> = roster
                .columns
                .logins
                .iter()
                .map(|&column| login(&roster.cell(student, column)).to_lowercase())
                .collect();
            accounts.dedup();
            for account in accounts.into_iter().filter(|account| !account.is_empty()) {
                students.entry(account).or_default().push(place);
            }
        }
        let names: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
        let mut counts = HashMap::new();
        for name in &names {
            let ends = [0].into_iter().chain(name.match_indices(['-', '_']).map(|(at, _)| at + 1));
            for end in ends.filter(|&end| students.contains_key(&name[end..])) {
                *counts.entry(&name[..end]).or_insert(0) += 1;
            }
        }
        let (prefix, _) = counts.into_iter().max_by_key(|&(prefix, count)| (count, std::cmp::Reverse(prefix)))?;
        let is_usual = names.iter().filter(|name| name.starts_with(prefix)).count() * 2 > names.len();
        is_usual.then(|| Self { students, prefix: prefix.to_owned() })
    }

    /// What follows the assignment's name, and the students who have that for their account.
    pub fn split(&self, name: &str) -> Option<(String, Vec<usize>)> {
        let rest = name.to_lowercase().strip_prefix(&self.prefix)?.to_owned();
        let students = self.students.get(&rest).cloned().unwrap_or_default();
        (!self.prefix.is_empty() || !students.is_empty()).then_some((rest, students))
    }
}
