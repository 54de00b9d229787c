//! Groups what was handed in by student, keeping the newest attempt.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::identity::{Handed, Identity, Scheme};
use super::naming::NameReader;
use super::resubmission;
use crate::files::text;
use crate::model::ClassLayout;

pub struct Student {
    pub name: String,
    pub id: Option<String>,
    /// Empty if nothing was handed in.
    pub work: Vec<Handed>,
}

pub fn group(entries: Vec<Handed>, naming: &NameReader, warnings: &mut Vec<String>) -> Vec<Student> {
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
            students.extend(rivals.into_iter().map(|entry| Student {
                name: name.clone(),
                id: None,
                work: vec![entry],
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
        students.push(Student { name, id, work });
    }
    students
}

fn listed<'a>(entries: impl IntoIterator<Item = &'a Handed>) -> String {
    text::shorten(&entries.into_iter().map(|entry| &*entry.upload.name).collect::<Vec<_>>().join(", "), 200)
}

/// A student who only typed an answer has nothing else, and still gets a row.
fn drop_receipts(work: &mut Vec<Handed>) {
    let is_receipt = |entry: &Handed| entry.identity.file == entry.upload.name;
    if !work.iter().all(is_receipt) {
        work.retain(|entry| !is_receipt(entry));
    }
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

/// Tells namesakes apart by id or else by path, and sorts.
pub fn name_uniquely(students: &mut [Student]) {
    let mut counts = HashMap::new();
    for student in students.iter() {
        *counts.entry(student.name.clone()).or_insert(0) += 1;
    }
    let mut taken: HashSet<_> = counts.iter().filter(|(_, count)| **count == 1).map(|(name, _)| name.clone()).collect();
    let mut copies = HashMap::new();
    for student in students.iter_mut().filter(|student| counts[&student.name] > 1) {
        let mark = student.id.as_ref().or(student.work.first().map(|entry| &entry.upload.shown));
        let marked = mark.map_or(student.name.clone(), |mark| format!("{} ({mark})", student.name));
        student.name = marked.clone();
        let copies = copies.entry(marked.clone()).or_insert(1);
        while !taken.insert(student.name.clone()) {
            *copies += 1;
            student.name = format!("{marked} ({copies})");
        }
    }
    students.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name).then_with(|| a.name.cmp(&b.name)));
}
