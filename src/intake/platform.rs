//! How course platforms name the files in a download.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::identity::{Identity, group, number};
use crate::grades::Roster;
use crate::model::ClassLayout;

/// The first that matches a name decides. Blackboard translates its word for an attempt.
const FORMS: [(ClassLayout, &str); 7] = [
    (ClassLayout::Moodle, r"^(?<name>.+?)_(?:(?<id>\d+)_)?assignsubmission_[a-z]+_?(?<file>.*)$"),
    (ClassLayout::Blackboard, r"^(?<name>.+)_attempt_(?<attempt>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$"),
    (
        ClassLayout::Brightspace,
        r"^(?<id>\d+)-\d+ - (?<name>.+?) ?- (?<date>[^-]*\d{4}[^-]*[ _]\d[^-]*?)(?: - (?<file>.+))?$",
    ),
    (ClassLayout::Canvas, r"^(?<late>LATE_)?(?<name>anon_[a-zA-Z0-9]{5})_(?:(?<attempt>\d+)_(?<file>.+)|\w+\.html)$"),
    (ClassLayout::Canvas, r"^(?<name>\D+)(?<id>\d+)_question_\d+_(?<attempt>\d+)_(?<file>.+)$"),
    (ClassLayout::Blackboard, TRANSLATED_BLACKBOARD),
    (
        ClassLayout::Canvas,
        r"^(?<name>.+?)_(?<late>(?i:late)_)?(?<id>\d+)_(?:(?<attempt>\d+)_(?<file>.+)|(?:text|link)\.html)$",
    ),
];
const TRANSLATED_BLACKBOARD: &str =
    r"^(?<name>.+_.+)_(?<word>[^_\d]+)_(?<attempt>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$";
/// How the names of the months start, in English, Dutch, French, German, Portuguese and Spanish.
const MONTHS: [&str; 12] = [
    "jan ene",
    "feb fév fev",
    "mar mrt mär maa",
    "apr avr abr",
    "may mei mai",
    "jun juin",
    "jul juil",
    "aug aoû ago",
    "sep set",
    "oct okt out",
    "nov",
    "dec déc dez dic",
];

static PATTERNS: LazyLock<[(ClassLayout, Regex); 7]> =
    LazyLock::new(|| FORMS.map(|(platform, form)| (platform, Regex::new(form).expect("the pattern is valid"))));

/// The platform whose way of naming the entry has, and what the name says then.
pub fn identify(entry: &str) -> Option<(ClassLayout, Identity)> {
    let (platform, found) = PATTERNS.iter().find_map(|(platform, form)| Some((*platform, form.captures(entry)?)))?;
    let date = group(&found, "date");
    let identity = Identity {
        id: group(&found, "id").map(str::to_owned),
        late: group(&found, "late").is_some(),
        attempt: date.map_or(number(&found, "attempt"), |date| minute_of(date).unwrap_or(0)),
        unread_date: date.filter(|date| minute_of(date).is_none()).map(str::to_owned),
        ..Identity::new(group(&found, "name")?, group(&found, "file").unwrap_or(entry))
    };
    Some((platform, identity))
}

/// A number that orders Brightspace's dates, such as `Mar 29, 2018 1205 PM` and `13 September 2025 1510`.
fn minute_of(date: &str) -> Option<u64> {
    let date = date.to_lowercase();
    let is_named = |starts: &&str| date.split(' ').any(|word| starts.split(' ').any(|start| word.starts_with(start)));
    let month = MONTHS.iter().position(is_named)? as u64;
    let numbers: Vec<_> = date.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    let [day, year, time @ ..] = &numbers[..] else { return None };
    let (day, year, time): (u64, u16, u16) = (day.parse().ok()?, year.parse().ok()?, time.concat().parse().ok()?);
    let letters: String = date.chars().filter(char::is_ascii_alphabetic).collect();
    let time = match (letters.ends_with("am"), letters.ends_with("pm")) {
        (false, false) => time,
        (_, is_afternoon) => time % 1200 + if is_afternoon { 1200 } else { 0 },
    };
    (day <= 31 && time < 2400).then(|| ((u64::from(year) * 12 + month) * 32 + day) * 2400 + u64::from(time))
}

/// Whether Blackboard made these names. People put a time in a name too, but then the word before it is their own.
pub fn is_from_blackboard<'a>(entries: impl Iterator<Item = &'a str>) -> bool {
    let (_, translated) =
        PATTERNS.iter().find(|(_, form)| form.as_str() == TRANSLATED_BLACKBOARD).expect("it is one of the forms");
    let words =
        entries.map(|entry| translated.captures(entry).and_then(|found| group(&found, "word")).unwrap_or("attempt"));
    let words: HashSet<_> = words.collect();
    words.len() == 1 || words.contains("attempt")
}

#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    For,
    Against,
    Unclear,
}

/// Whether Canvas made these names. Unlike the other platforms', they have a shape that people use too.
pub fn evidence_for_canvas(entries: &[(&str, &Identity)]) -> Evidence {
    let all = || entries.iter().map(|(_, who)| *who);
    let students: HashSet<_> = all().map(|who| (&who.name, &who.id)).collect();
    let numbered = students.iter().filter(|(_, id)| id.is_some()).count();
    let ids = students.iter().filter_map(|(_, id)| id.as_ref()).collect::<HashSet<_>>().len();
    let has_one_name = all().all(|who| who.name == entries[0].1.name);
    // Canvas numbers a file whose name its author has used before.
    let mut copies = HashMap::new();
    all().for_each(|who| *copies.entry((&who.name, &who.id, &who.file)).or_insert(0) += 1);
    let most_copies = copies.into_values().max().unwrap_or(0);
    let is_marked = |(entry, who): &(&str, &Identity)| {
        let quiz = format!("{}_question_", who.id.as_deref().unwrap_or_default());
        who.late || who.id.is_none() || who.file == *entry || entry.trim_end_matches(&who.file).contains(&quiz)
    };
    if entries.iter().any(is_marked) {
        if most_copies > 2 { Evidence::Unclear } else { Evidence::For }
    } else if ids * 2 <= numbered || (has_one_name && (most_copies > 1 || ids > 2)) {
        Evidence::Against
    } else if ids < numbered || most_copies > 1 || has_one_name {
        Evidence::Unclear
    } else {
        Evidence::For
    }
}

/// Blackboard starts every name with that of the assignment, which may hold underscores as a user's name may. It ends
/// where that leaves the most usernames of the roster, and otherwise as late as it can.
pub fn drop_assignment(mut all: Vec<&mut Identity>, roster: Option<&Roster>) {
    let Some(first) = all.first().map(|who| who.name.clone()) else { return };
    let ends = first.rmatch_indices('_').map(|(at, _)| at + 1);
    let shared = ends.filter(|&end| all.iter().all(|who| who.name.len() > end && who.name.starts_with(&first[..end])));
    let listed =
        |end: usize| all.iter().filter(|who| roster.is_some_and(|roster| roster.lists_id(&who.name[end..]))).count();
    let best = shared.clone().max_by_key(|&end| listed(end)).filter(|&end| listed(end) > 0);
    let end = best.or(shared.into_iter().next()).unwrap_or(0);
    all.iter_mut().for_each(|who| who.name.replace_range(..end, ""));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brightspaces_dates_are_put_in_order() {
        let dates = [
            "Dec 31, 2025 1159 PM",
            "Mar 2, 2026 1205 AM",
            "2 maart 2026 905",
            "Mar 2, 2026 11_30 AM",
            "2 March 2026 1205 PM",
            "Mar 2, 2026 130 PM",
            "2 mars 2026 1331",
            "10 April 2026 100 a.m.",
        ];
        assert!(dates.map(|date| minute_of(date).unwrap()).is_sorted_by(|a, b| a < b));
        assert_eq!(["2 marca 2026", "2 lutego 2026 900", "2026년 3월 2일 900"].map(minute_of), [None; 3]);
    }

    #[test]
    fn each_platforms_name_is_taken_apart() {
        for (entry, expected) in [
            (
                "1-9 - Ann Lee-Alder - Mar 2, 2026 130 PM - a - b.py",
                Some((ClassLayout::Brightspace, "Ann Lee-Alder", "a - b.py")),
            ),
            ("1-9 - Ann Alder- 2 March 2026 1330 - a.py", Some((ClassLayout::Brightspace, "Ann Alder", "a.py"))),
            ("HW1_ann_시도_2026-03-01-12-30-45_a.py", Some((ClassLayout::Blackboard, "HW1_ann", "a.py"))),
            ("HW_1_1001_intento_2026-03-01-12-30-45_a.py", Some((ClassLayout::Blackboard, "HW_1_1001", "a.py"))),
            ("hw1_ann_2026-03-01-12-30-45_a.py", None),
            ("1-9 - notes - draft.py", None),
        ] {
            let found = identify(entry);
            assert_eq!(found.as_ref().map(|(platform, who)| (*platform, &*who.name, &*who.file)), expected);
        }
    }
}
