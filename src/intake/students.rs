//! Groups what was handed in by student, keeping the newest attempt.

use std::collections::{BTreeMap, HashSet};

use super::identity::{Handed, Identity, Scheme};
use super::naming::NameReader;
use super::{resubmission, typed};
use crate::files::text;
use crate::model::ClassLayout;
use crate::roster::Claim;

/// What one student or team handed in.
pub struct Work {
    pub name: String,
    pub id: Option<String>,
    /// There is at least one.
    pub entries: Vec<Handed>,
}

impl Work {
    pub fn claim(&self) -> Claim<'_> {
        let first = &self.entries[0];
        Claim {
            name: &self.name,
            id: self.id.as_deref(),
            platform: if let Scheme::Platform(platform) = first.scheme { Some(platform) } else { None },
            path: &first.upload.shown,
            is_labelled: self.entries.iter().any(|entry| entry.label.is_some()),
        }
    }
}

pub fn group(entries: Vec<Handed>, naming: &NameReader, warnings: &mut Vec<String>) -> Vec<Work> {
    let is_unmatched = |entry: &&Handed| entry.scheme == Scheme::Plain && entry.label.is_none();
    if naming.has_pattern() && entries.iter().any(|entry| is_unmatched(&entry)) {
        warnings.push(format!("--name-pattern does not match {}", listed(entries.iter().filter(is_unmatched))));
    }
    let mut by_owner: BTreeMap<_, Vec<Handed>> = BTreeMap::new();
    for entry in entries {
        let Identity { name, id, .. } = &entry.identity;
        let scope = if entry.scheme == Scheme::Plain { entry.scope.clone() } else { String::new() };
        by_owner.entry((name.clone(), entry.scheme, id.clone(), scope)).or_default().push(entry);
    }
    let mut students = Vec::new();
    for ((name, scheme, id, scope), mut work) in by_owner {
        let is_rival = |entry: &Handed| naming.may_hold_program(&entry.upload) && naming.stem(&entry.upload) == name;
        if scheme == Scheme::Plain && work.iter().filter(|entry| is_rival(entry)).count() > 1 {
            let rivals: Vec<_> = work.into_iter().filter(is_rival).collect();
            warnings.push(format!("{} have one name in {scope:?}, and get a row each", listed(&rivals)));
            students.extend(rivals.into_iter().map(|entry| Work {
                name: name.clone(),
                id: None,
                entries: vec![entry],
            }));
            continue;
        }
        match scheme {
            Scheme::Platform(ClassLayout::Canvas) => resubmission::restore_names(&mut work, naming),
            Scheme::Platform(ClassLayout::Blackboard) => drop_receipts(&mut work),
            _ => {}
        }
        let (work, older) = newest(work);
        if !older.is_empty() {
            warnings.push(format!("{name}: graded the newest attempt, and not {}", listed(&older)));
        }
        if naming.has_several_programs && work.len() > 1 && work.iter().any(typed::is_typed) {
            warnings.push(format!("{name} also typed text, which is not graded; it may answer a problem"));
        }
        // Blackboard and anonymous grading name the files after the id.
        let is_named_by_id = matches!(scheme, Scheme::Platform(ClassLayout::Canvas | ClassLayout::Blackboard));
        let id = id.or(is_named_by_id.then(|| name.trim_start_matches("anon_").to_owned()));
        students.push(Work { name, id, entries: work });
    }
    students
}

fn listed<'a>(entries: impl IntoIterator<Item = &'a Handed>) -> String {
    text::shorten(&entries.into_iter().map(|entry| &*entry.upload.name).collect::<Vec<_>>().join(", "), 200)
}

/// An attempt that was only typed has nothing else, and keeps its receipt.
fn drop_receipts(work: &mut Vec<Handed>) {
    let with_files: HashSet<_> =
        work.iter().filter(|entry| !typed::is_typed(entry)).map(|entry| entry.identity.attempt).collect();
    work.retain(|entry| !typed::is_typed(entry) || !with_files.contains(&entry.identity.attempt));
}

/// The entries that count, and those that were replaced. Canvas replaces file by file; other attempts are whole.
fn newest(mut work: Vec<Handed>) -> (Vec<Handed>, Vec<Handed>) {
    work.sort_by_key(|entry| std::cmp::Reverse(entry.identity.attempt));
    let last = work.first().map(|entry| entry.identity.attempt);
    let mut files = HashSet::new();
    work.into_iter().partition(|Handed { scheme, identity, .. }| {
        let is_current = *scheme == Scheme::Platform(ClassLayout::Canvas) || Some(identity.attempt) == last;
        is_current && files.insert(identity.file.clone())
    })
}
