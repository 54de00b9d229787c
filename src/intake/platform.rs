//! How course platforms name the files in a download.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::identity::{Identity, group, number};
use crate::model::ClassLayout;

/// The first that matches a name decides.
const FORMS: [(ClassLayout, &str); 5] = [
    (ClassLayout::Moodle, r"^(?<name>.+?)_(?:(?<id>\d+)_)?assignsubmission_[a-z]+_?(?<file>.*)$"),
    (ClassLayout::Blackboard, r"^(?<name>.+)_attempt_(?<attempt>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$"),
    (ClassLayout::Canvas, r"^(?<late>LATE_)?(?<name>anon_[a-zA-Z0-9]{5})_(?:(?<attempt>\d+)_(?<file>.+)|\w+\.html)$"),
    (ClassLayout::Canvas, r"^(?<name>\D+)(?<id>\d+)_question_\d+_(?<attempt>\d+)_(?<file>.+)$"),
    (
        ClassLayout::Canvas,
        r"^(?<name>.+?)_(?<late>(?i:late)_)?(?<id>\d+)_(?:(?<attempt>\d+)_(?<file>.+)|(?:text|link)\.html)$",
    ),
];

/// A file such as `lab_3_20240001_sum.py` has the shape of Canvas's, but starts with one of these.
const COURSE_WORDS: &str = "lab hw homework assignment assign project proj pa ps pset ex exercise week task problem \
                            prob quiz exam midterm final test practice part step 과제 실습";

/// The platform whose way of naming the entry has, and what the name says then.
pub fn identify(entry: &str) -> Option<(ClassLayout, Identity)> {
    static PATTERNS: LazyLock<[(ClassLayout, Regex); 5]> =
        LazyLock::new(|| FORMS.map(|(platform, form)| (platform, Regex::new(form).expect("the pattern is valid"))));
    let (platform, found) = PATTERNS.iter().find_map(|(platform, form)| Some((*platform, form.captures(entry)?)))?;
    let identity = Identity {
        id: group(&found, "id").map(str::to_owned),
        late: group(&found, "late").is_some(),
        attempt: number(&found, "attempt"),
        ..Identity::new(group(&found, "name")?, group(&found, "file").unwrap_or(entry))
    };
    Some((platform, identity))
}

fn is_course_word(name: &str) -> bool {
    let word = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
    COURSE_WORDS.split(' ').any(|known| known == word)
}

/// As [`identify`], but only for a name that a platform made, as far as one name can tell.
pub fn recognise(entry: &str) -> Option<(ClassLayout, Identity)> {
    identify(entry).filter(|(platform, who)| *platform != ClassLayout::Canvas || !is_course_word(&who.name))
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

/// Blackboard starts every name with that of the assignment, which may hold underscores as a user's name may.
pub fn drop_assignment(mut all: Vec<&mut Identity>) {
    let Some(first) = all.first().map(|who| who.name.clone()) else { return };
    let mut starts = first.rmatch_indices('_').map(|(end, _)| &first[..=end]);
    let shared = starts.find(|start| all.iter().all(|who| who.name.len() > start.len() && who.name.starts_with(start)));
    all.iter_mut().for_each(|who| who.name.replace_range(..shared.map_or(0, str::len), ""));
}
