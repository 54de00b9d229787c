//! Chooses one layout for the whole class, and reads whose each entry is by it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use log::info;

use super::identity::{Entry, Handed, Identity, Scheme};
use super::naming::{NameReader, is_marked_late};
use super::platform::{self, Evidence};
use super::remarks::Remarks;
use crate::files::text;
use crate::model::ClassLayout;

/// The name that says whose the entry is.
fn telling_name(entry: &Entry) -> &str {
    entry.owner.as_ref().unwrap_or(&entry.upload.name)
}

pub struct Choice {
    pub layout: ClassLayout,
    /// Other platforms that fewer entries surely come from. Their plain names would split a student into several.
    of_strays: Vec<ClassLayout>,
    /// Any name with the platform's shape is the platform's, even one that could be a person's own.
    takes_all: bool,
}

fn by_platform(name: &str, takes_all: bool, naming: &NameReader) -> Option<(ClassLayout, Identity)> {
    if takes_all { platform::identify(name) } else { naming.by_platform(name) }
}

pub fn choose(entries: &[Entry], stated: Option<ClassLayout>, naming: &NameReader) -> Result<Choice> {
    // Among many names from a platform, `lab` may be somebody's.
    let count =
        |takes_all| entries.iter().filter_map(|entry| by_platform(telling_name(entry), takes_all, naming)).count();
    let takes_all = stated.is_some()
        || count(false) * 2 > count(true)
        || entries.iter().any(|entry| is_marked_late(telling_name(entry)));
    let open = entries.iter().filter(|entry| entry.label.is_none() && naming.by_pattern(telling_name(entry)).is_none());
    let identified: Vec<_> =
        open.filter_map(|entry| Some((entry, by_platform(telling_name(entry), takes_all, naming)?))).collect();
    let of_platform = |wanted| {
        let fitting = identified.iter().filter(|(_, (platform, _))| *platform == wanted);
        fitting.map(|(entry, (_, who))| (*entry, who)).collect::<Vec<_>>()
    };
    if let Some(layout) = stated {
        ensure!(
            !ClassLayout::PLATFORMS.contains(&layout) || entries.is_empty() || !of_platform(layout).is_empty(),
            "--layout {} fits none of {}",
            layout.name(),
            text::listed(entries.iter().map(|entry| &entry.upload.shown), 3)
        );
        return Ok(Choice { layout, of_strays: Vec::new(), takes_all });
    }
    let mut credible = Vec::new();
    for platform in ClassLayout::PLATFORMS {
        let fitting = of_platform(platform);
        let is_credible = match platform {
            _ if fitting.is_empty() => false,
            ClassLayout::Canvas => is_from_canvas(&fitting, naming)?,
            ClassLayout::Blackboard => {
                platform::is_from_blackboard(fitting.iter().map(|(entry, _)| telling_name(entry)))
            }
            _ => true,
        };
        credible.extend(is_credible.then_some((platform, fitting.len())));
    }
    credible.sort_by_key(|&(_, count)| Reverse(count));
    let mut platforms = credible.into_iter().map(|(platform, _)| platform);
    let plain = if entries.iter().any(Entry::is_loose) { ClassLayout::Files } else { ClassLayout::Folders };
    Ok(Choice { layout: platforms.next().unwrap_or(plain), of_strays: platforms.collect(), takes_all })
}

/// Fails if that is unclear, and decides who is graded.
fn is_from_canvas(fitting: &[(&Entry, &Identity)], naming: &NameReader) -> Result<bool> {
    let names: Vec<_> = fitting.iter().map(|(entry, who)| (telling_name(entry), *who)).collect();
    let evidence = match platform::evidence_for_canvas(&names) {
        Evidence::Unclear if names.iter().all(|(_, who)| naming.is_listed_for_canvas(who)) => Evidence::For,
        evidence => evidence,
    };
    let programs: Vec<_> = fitting.iter().filter(|(entry, _)| naming.may_hold_program(&entry.upload)).collect();
    let students: BTreeSet<_> = programs.iter().map(|(_, who)| (&who.name, &who.id)).collect();
    ensure!(
        evidence != Evidence::Unclear || students.len() == programs.len(),
        "the class can be read in two ways: as {} ({}), for which say --layout canvas; or as {} ({}), for which say \
         --layout files",
        text::counted(students.len(), "student"),
        text::listed(students.iter().map(|(name, _)| name), 3),
        programs.len(),
        text::listed(programs.iter().map(|(entry, _)| naming.stem(&entry.upload)), 3),
    );
    Ok(evidence != Evidence::Against)
}

pub fn read(entries: Vec<Entry>, choice: &Choice, naming: &NameReader, remarks: &mut Remarks) -> Vec<Handed> {
    let layout = choice.layout;
    let (ignored, entries): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| layout == ClassLayout::Folders && entry.is_loose());
    remarks.ignore(
        ignored.into_iter().map(|entry| entry.upload).collect(),
        "ignored, as --layout folders takes no loose file",
    );
    let mut all: Vec<_> = entries.into_iter().map(|entry| identify(entry, choice, naming)).collect();
    let from_blackboard = all.iter_mut().filter(|entry| entry.scheme == Scheme::Platform(ClassLayout::Blackboard));
    platform::drop_assignment(from_blackboard.map(|entry| &mut entry.identity).collect(), naming.roster);
    for Handed { upload, identity, .. } in &all {
        info!("{}: the work of {}", upload.shown, identity.name);
    }
    let unmatched = || all.iter().filter(|entry| entry.scheme != Scheme::Pattern && entry.label.is_none());
    if ClassLayout::PLATFORMS.contains(&layout) {
        let what = format!("not named as in the layout {}, but graded; --list shows as whose work", layout.name());
        remarks.guess(
            unmatched().filter(|entry| entry.scheme != Scheme::Platform(layout)).map(|entry| &entry.upload),
            &what,
        );
    } else if all.len() > 1 {
        let parts = unmatched().filter(|entry| naming.suggests_program(&entry.identity.name));
        let what = match naming.has_several_programs {
            true => "graded as a student, though named like a program; each student's work must be in one place",
            false => {
                "graded as a student, though named like a part of a program; `test` judges a folder as one program"
            }
        };
        remarks.guess(parts.map(|entry| &entry.upload), what);
    }
    all
}

fn identify(entry: Entry, choice: &Choice, naming: &NameReader) -> Handed {
    let (name, file) = (telling_name(&entry), &entry.upload.name);
    let is_of_class = |platform: &ClassLayout| *platform == choice.layout || choice.of_strays.contains(platform);
    let by_platform = || by_platform(name, choice.takes_all, naming).filter(|(platform, _)| is_of_class(platform));
    let (scheme, mut identity) = if let Some(label) = &entry.label {
        (Scheme::Plain, Identity::new(&format!("{}/{file}", label.name), file))
    } else if let Some(identity) = naming.by_pattern(name) {
        (Scheme::Pattern, identity)
    } else if let Some((platform, identity)) = by_platform() {
        (Scheme::Platform(platform), identity)
    } else if let Some(identity) = naming.by_problem(&entry.upload).filter(|_| entry.owner.is_none()) {
        (Scheme::Plain, identity)
    } else {
        (Scheme::Plain, Identity::new(entry.owner.as_deref().unwrap_or(naming.stem(&entry.upload)), file))
    };
    identity.late |= entry.late;
    if entry.owner.is_some() {
        identity.file.clone_from(file);
    }
    Handed { upload: entry.upload, scheme, identity, scope: entry.scope, label: entry.label }
}
