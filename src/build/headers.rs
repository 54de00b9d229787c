//! The headers that a compiler read from outside the bundle. A program is built again when one of them changes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::exec::View;
use crate::files::cache::Cache;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::files::{atomic, contents, text, tree};
use crate::language::Languages;

const LIST: &str = ".headers";
/// These have GCC and Clang write the list. Unlike options, they work with any compile line.
pub const VARIABLES: [(&str, &str); 3] =
    [("SUNPRO_DEPENDENCIES", LIST), ("CC_PRINT_HEADERS", "1"), ("CC_PRINT_HEADERS_FILE", LIST)];

pub fn include_path_advice() -> String {
    let file = Languages::user_file().map_or("languages.toml".into(), |path| tree::with_tilde(&path));
    format!("if that header is part of a library, add its folder to include_path in {file}")
}

/// The list that a compiler left in `folder`.
pub fn listed_in(folder: &Path) -> Vec<PathBuf> {
    dependency_list(&folder.join(LIST))
}

/// The paths in a compiler's list of the files that it read, among other words.
pub fn dependency_list(path: &Path) -> Vec<PathBuf> {
    let list = text::read_small(path).unwrap_or_default();
    // Clang writes a path on each line. GCC and Cargo write a rule for make, where a backslash protects a space.
    let list = String::from_utf8_lossy(&list).replace("\\ ", "\0");
    list.lines().chain(list.split_whitespace()).map(|word| PathBuf::from(word.replace('\0', " "))).collect()
}

/// Removes that list, and returns the headers in it that lie outside the cache.
pub fn take_list(folder: &Path, view: &View, cache: &Cache) -> Result<BTreeSet<PathBuf>> {
    let paths = listed_in(folder).into_iter();
    tree::remove(&folder.join(LIST))?;
    let is_outside = |path: &PathBuf| path.is_absolute() && !path.starts_with(cache.root()) && view.shows(path);
    Ok(paths.filter(|path| path.is_file() && is_outside(path)).collect())
}

/// Remembers in the cache which headers each build read.
#[derive(Default)]
pub struct Headers {
    /// Of the headers' contents, by the list of them.
    digests: Memo<Digest, Digest>,
}

impl Headers {
    /// Extends the digest of a build's `inputs` by what the headers that it last read hold now.
    pub fn fingerprint(&self, inputs: Digest, cache: &Cache) -> Digest {
        let list = fs::read_to_string(cache.existing("includes", inputs)).unwrap_or_default();
        let read = || contents::digest(&list.lines().map(PathBuf::from).collect::<Vec<_>>(), cache, |_| true);
        Key::new("build").add(inputs).add(self.digests.get(Digest::of(&list), read)).finish()
    }

    /// Returns the build's fingerprint from now on.
    pub fn record(&self, inputs: Digest, headers: &BTreeSet<PathBuf>, cache: &Cache) -> Result<Digest> {
        let lines: Vec<_> = headers.iter().map(|path| path.to_string_lossy()).collect();
        atomic::write(&cache.place("includes", inputs)?, lines.join("\n"))?;
        Ok(self.fingerprint(inputs, cache))
    }
}
