//! Opens the folders that only wrap a class. The work of a class's only student has the same shape.

use std::collections::HashSet;

use anyhow::{Result, bail};
use log::info;

use super::listing::Lister;
use super::naming::NameReader;
use super::remarks::Remarks;
use super::upload::HandedFile;
use crate::files::{text, tree};
use crate::model::{ClassLayout, is_for_late_work};

const AS_ONE_STUDENT: &str = "read as one student's work; if it is a class, give this path instead";

/// The folders below `top`, each the only program in the one before, and the programs in the last.
pub fn chain(lister: &Lister, top: &HandedFile) -> (Vec<HandedFile>, Vec<HandedFile>) {
    let (mut chain, mut inside) = (Vec::new(), lister.programs_in(top));
    while let [only] = &inside[..]
        && only.is_folder
        && !lister.has_owner_in_name(only)
        && chain.len() < tree::MAX_DEPTH
    {
        chain.push(inside.remove(0));
        inside = lister.programs_in(&chain[chain.len() - 1]);
    }
    (chain, inside)
}

/// What is in the class `top`, with each wrapper replaced by what it holds.
pub fn entries(lister: &Lister, top: &HandedFile, remarks: &mut Remarks) -> Result<Vec<HandedFile>> {
    let (chain, inside) = chain(lister, top);
    let wrappers = if chain.first().is_none_or(|only| is_for_late_work(&only.name)) {
        0
    } else if wraps_class(lister, top, &chain, &inside)? {
        chain.len()
    } else {
        // The student's own folder is the last before those that a program has.
        let named = chain.iter().take_while(|folder| !lister.naming.suggests_program(&folder.name)).count();
        let student =
            if lister.stated == Some(ClassLayout::Folders) && inside.len() > 1 { 0 } else { named.max(1) - 1 };
        if lister.stated.is_none() {
            remarks.guess([&chain[student]], AS_ONE_STUDENT);
        }
        student
    };
    if lister.stated.is_none() && are_sections(lister, &inside) {
        bail!(
            "{} can be read in two ways: as one student each, for which say --layout folders; or as sections of a \
             class, for which give them as arguments and say --layout files",
            text::listed(inside.iter().map(|entry| &entry.shown), 4)
        );
    }
    if let [only] = &inside[..]
        && only.is_archive()
        && !lister.has_owner_in_name(only)
    {
        remarks.guess([only], AS_ONE_STUDENT);
    }
    let mut entries = top.children()?;
    for wrapper in &chain[..wrappers] {
        info!("{}: opened too, as it is the only folder there", wrapper.shown);
        entries.retain(|entry| entry.shown != wrapper.shown);
        entries.extend(wrapper.children()?);
    }
    Ok(entries)
}

/// Whether each holds several folders, named like no other's. Students' own folders follow the assignment.
fn are_sections(lister: &Lister, entries: &[HandedFile]) -> bool {
    let mut names = HashSet::new();
    let mut is_section = |entry: &HandedFile| {
        let inside = lister.programs_in(entry);
        inside.len() > 1
            && lister.are_student_folders(&inside)
            && inside.into_iter().all(|child| names.insert(child.name))
    };
    entries.len() > 1 && entries.iter().all(|entry| !lister.is_named(entry) && is_section(entry))
}

fn wraps_class(lister: &Lister, top: &HandedFile, chain: &[HandedFile], inside: &[HandedFile]) -> Result<bool> {
    match lister.stated {
        _ if lister.is_named_class(inside) => return Ok(true),
        Some(ClassLayout::Folders) => return Ok(lister.are_student_folders(inside)),
        Some(_) => return Ok(!inside.is_empty()),
        None if inside.len() > 1 && inside.iter().all(|child| lister.naming.is_asked_for(lister.stem(child))) => {
            return Ok(false);
        }
        None if inside.len() < 2 => return Ok(inside.iter().any(HandedFile::is_archive)),
        None => {}
    }
    // Windows unpacks `hw.zip` to `hw/hw`, and that may be zipped again.
    let is_plain_chain =
        chain.iter().all(|folder| folder.name == chain[0].name && !lister.naming.marks_program(&folder.name));
    // Beside a whole class, a PDF is the assignment; beside a few files, it may be a classmate's.
    let may_have_classmates = inside.len() <= 2 && lister.handed_in(top).len() > 1;
    if is_plain_chain && !may_have_classmates && !lister.look_like_program(inside, NameReader::suggests_program) {
        return Ok(true);
    }
    let as_one = if lister.are_student_folders(inside) { "judge it with `test`" } else { "say --layout folders" };
    bail!(
        "{} can be read in two ways: as a class of {} ({}), for which say --layout files; or as the work of one \
         student, for which {as_one}",
        chain[chain.len() - 1].shown,
        inside.len(),
        text::listed(inside.iter().map(|entry| lister.stem(entry)), 4),
    )
}
