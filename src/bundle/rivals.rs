//! Names the files that the author may have meant for the program, in place of the chosen one.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::regex;

use super::file::{BundleFile, FileRole, Form, without_txt};
use crate::files::archive::{self, Archive, ZipEntry};
use crate::files::{own_output, tree};

/// `uses` lists what each file uses. If the staff's code `is_in_charge`, only other versions count.
pub fn find(files: &[BundleFile], lead: usize, uses: &[Vec<usize>], top: &Path, is_in_charge: bool) -> Vec<PathBuf> {
    let chosen = &files[lead];
    let used: HashSet<_> =
        (0..files.len()).filter(|&user| !files[user].is_leftover).flat_map(|user| &uses[user]).collect();
    // A module may have a `main` only to test itself, and may use the entry in turn only if that is plainly one.
    let is_module = |index: usize| {
        (chosen.has_entry_name() && uses[lead].contains(&index))
            || (used.contains(&index) && !files[index].has_main() && !uses[index].contains(&lead))
    };
    let beside_chosen = LazyCell::new(|| code_beside(files, chosen).collect::<HashSet<_>>());
    let is_twin = |file: &BundleFile| code_beside(files, file).all(|bytes| beside_chosen.contains(bytes));
    let checksums = LazyCell::new(|| files.iter().filter_map(|file| checksum(&top.join(&file.name))).collect());
    let is_rival = |(index, file): &(usize, &BundleFile)| match file.form {
        _ if *index == lead || file.role == FileRole::Spare || file.is_leftover => false,
        _ if file.bytes == chosen.bytes => !is_in_charge && !is_twin(file),
        None => {
            archive::has_archive_name(&file.name)
                && !used.contains(index)
                && may_hold_other_code(&top.join(&file.name), &checksums, chosen)
        }
        Some(_) => is_version(file, chosen) || (!is_in_charge && is_program(file, chosen) && !is_module(*index)),
    };
    files.iter().enumerate().filter(is_rival).map(|(_, file)| file.own_name.clone()).collect()
}

/// Whether the file is a copy of another, or has the chosen one's name in another folder.
pub fn is_version(file: &BundleFile, chosen: &BundleFile) -> bool {
    let has_same_name = file.role == FileRole::Named && file.stem().eq_ignore_ascii_case(&chosen.stem());
    file.is_copy || (has_same_name && file.own_name.parent() != chosen.own_name.parent())
}

fn is_program(file: &BundleFile, chosen: &BundleFile) -> bool {
    let is_foreign =
        file.source_language().zip(chosen.source_language()).is_some_and(|(a, b)| !a.reads(b) && !b.reads(a));
    let is_peer = match file.form {
        form if form == chosen.form => true,
        Some(Form::ShellScript | Form::Script) => !is_chore(file, chosen),
        // A script of the notebook's name is its export.
        _ => tree::has_extension(&file.name, "ipynb") && file.stem() != chosen.stem(),
    };
    is_peer && (file.can_start() || is_foreign) && (chosen.role != FileRole::Named || file.role == FileRole::Named)
}

/// Whether a script only builds, starts, tests or packs other code.
fn is_chore(script: &BundleFile, chosen: &BundleFile) -> bool {
    let code = &script.references().code;
    let only_starts = script.uses(chosen) && chosen.can_start() && !code.contains("read ");
    let chores =
        regex!(r"(?i-u:\b(?:build|compil|c?make|run|test|check|grad|mvn|setup|install|clean|zip|g[c+]|javac))");
    only_starts || chores.is_match(&script.stem()) || chores.is_match(code)
}

/// An archive beside the sources stays shut. A zip is a mere backup if its sources have known `checksums`.
fn may_hold_other_code(path: &Path, checksums: &HashSet<u32>, chosen: &BundleFile) -> bool {
    let extension = without_txt(&chosen.name).extension().map(ToOwned::to_owned);
    if regex!(r"\.(?:txt|csv|dat|json|log|in|out)\.[a-z2]+$").is_match(&tree::name_of(path)) {
        return false;
    }
    // Any other kind of archive would have to be unpacked to be listed.
    let zip = own_output::head_of(path).starts_with(b"PK").then(|| Archive::open(path).ok()).flatten();
    let Some(entries) = zip.and_then(|zip| zip.entries().ok()) else { return true };
    let is_source =
        |entry: &&ZipEntry| entry.parts.last().and_then(|name| Path::new(name).extension()) == extension.as_deref();
    entries.iter().filter(is_source).any(|entry| entry.stated_size > 0 && !checksums.contains(&entry.checksum))
}

/// The checksum that a zip would state for the file.
fn checksum(path: &Path) -> Option<u32> {
    let mut crc = flate2::Crc::new();
    crc.update(&std::fs::read(path).ok()?);
    Some(crc.sum())
}

fn code_beside<'a>(files: &'a [BundleFile], file: &'a BundleFile) -> impl Iterator<Item = &'a [u8]> {
    files.iter().filter(|other| other.is_code() && other.folder() == file.folder()).map(|other| &*other.bytes)
}
