//! Groups what was handed in by student, keeping the newest attempt.

use std::collections::{BTreeMap, HashSet};

use super::identity::{Handed, Identity, Scheme};
use super::naming::NameReader;
use super::remarks::Remarks;
use super::{resubmission, typed};
use crate::files::text;
use crate::grades::{Claim, Origin};
use crate::model::{ClassLayout, Decision, FindingKind};

/// What one student or team handed in.
pub struct Work {
    pub name: String,
    pub id: Option<String>,
    /// There is at least one.
    pub entries: Vec<Handed>,
    pub decisions: Vec<Decision>,
}

impl Work {
    pub fn claim(&self) -> Claim<'_> {
        let first = &self.entries[0];
        Claim {
            name: &self.name,
            id: self.id.as_deref(),
            platform: if let Scheme::Platform(platform) = first.scheme { Some(platform) } else { None },
            path: &first.upload.shown,
            origin: if self.entries.iter().any(|entry| entry.label.is_some()) { Origin::Sample } else { Origin::Work },
        }
    }
}

pub fn group(entries: Vec<Handed>, naming: &NameReader, remarks: &mut Remarks) -> Vec<Work> {
    let unmatched = entries
        .iter()
        .filter(|entry| naming.pattern.is_some() && entry.scheme == Scheme::Plain && entry.label.is_none());
    remarks.guess(
        unmatched.map(|entry| &entry.upload),
        "--name-pattern does not match, so the whole name is the student's",
    );
    let mut by_owner: BTreeMap<_, Vec<Handed>> = BTreeMap::new();
    for entry in entries {
        let Identity { name, id, .. } = &entry.identity;
        let scope = if entry.scheme == Scheme::Plain { entry.scope.clone() } else { String::new() };
        by_owner.entry((name.clone(), entry.scheme, id.clone(), scope)).or_default().push(entry);
    }
    let mut students = Vec::new();
    for ((name, scheme, id, _), mut work) in by_owner {
        let is_rival = |entry: &Handed| naming.may_hold_program(&entry.upload) && naming.stem(&entry.upload) == name;
        if scheme == Scheme::Plain && work.iter().filter(|entry| is_rival(entry)).count() > 1 {
            let rivals: Vec<_> = work.into_iter().filter(is_rival).collect();
            remarks.guess(rivals.iter().map(|entry| &entry.upload), "these have one name, and get a row each");
            let alone = |entry| Work { name: name.clone(), id: None, entries: vec![entry], decisions: Vec::new() };
            students.extend(rivals.into_iter().map(alone));
            continue;
        }
        match scheme {
            Scheme::Platform(ClassLayout::Canvas) => resubmission::restore_names(&mut work, naming),
            Scheme::Platform(ClassLayout::Blackboard) => drop_receipts(&mut work),
            _ => {}
        }
        let undated = unknown_attempt(&work);
        let (work, older) = newest(work);
        let message = format!("not graded, as {name} has a newer attempt");
        remarks.add(FindingKind::IgnoredFiles, older.iter().map(|entry| &entry.upload), &message);
        let decisions = [undated, ungraded(&work, &older, naming), partial_attempt(&work, &older, naming)]
            .into_iter()
            .flatten()
            .collect();
        // Blackboard and anonymous grading name the files after the id.
        let is_named_by_id = matches!(scheme, Scheme::Platform(ClassLayout::Canvas | ClassLayout::Blackboard));
        let id = id.or(is_named_by_id.then(|| name.trim_start_matches("anon_").to_owned()));
        students.push(Work { name, id, entries: work, decisions });
    }
    students
}

fn unknown_attempt(work: &[Handed]) -> Option<Decision> {
    let date = work.iter().find_map(|entry| entry.identity.unread_date.as_ref())?;
    let why = format!("there are several attempts, and the date {date:?} cannot be read");
    let has_several = work.iter().any(|entry| entry.identity.unread_date.as_ref() != Some(date));
    has_several.then(|| Decision::without_path(FindingKind::UnknownAttempt, why, "remove the older attempts"))
}

/// The programs of older attempts that the newest has no file for.
fn dropped<'a>(work: &'a [Handed], older: &'a [Handed], naming: &'a NameReader) -> impl Iterator<Item = &'a Handed> {
    let is_replaced = |entry: &Handed| work.iter().any(|newer| newer.identity.file == entry.identity.file);
    older.iter().filter(move |entry| naming.may_hold_program(&entry.upload) && !is_replaced(entry))
}

/// On Brightspace, students add a forgotten file as an attempt of its own.
fn partial_attempt(work: &[Handed], older: &[Handed], naming: &NameReader) -> Option<Decision> {
    let lacking =
        dropped(work, older, naming).find(|entry| entry.scheme == Scheme::Platform(ClassLayout::Brightspace))?;
    let why = format!("the newest attempt may only add to {}", lacking.upload.name);
    let settled_by = "put the files that count into a folder with the student's name, and remove the attempts";
    Some(Decision::without_path(FindingKind::PartialAttempt, why, settled_by))
}

/// Typed text, or a program that the newest attempt lacks, may be the answer to a problem that seems left out.
fn ungraded(work: &[Handed], older: &[Handed], naming: &NameReader) -> Option<Decision> {
    let typed = work.iter().filter(|entry| typed::is_typed(entry));
    let names = text::listed(dropped(work, older, naming).chain(typed).map(|entry| &entry.upload.name), 3);
    let why = format!("no program was found, but there is typed text or an older attempt that was not graded: {names}");
    let settled_by = "remove the newer attempt, or give a score with --adjust";
    (!names.is_empty()).then(|| Decision::without_path(FindingKind::UngradedFile, why, settled_by))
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
