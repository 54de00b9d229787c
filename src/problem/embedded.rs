//! The problems that are part of the binary.

use anyhow::Result;
use include_dir::{Dir, DirEntry, include_dir};

use super::native;
use crate::files::cache::Cache;
use crate::files::digest::Key;
use crate::model::{Builtin, Problem};

static BOJ_2206: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems/boj-2206");

pub fn load(builtin: Builtin, cache: &Cache) -> Result<Problem> {
    let files = match builtin {
        Builtin::Boj2206 => &BOJ_2206,
    };
    let mut key = Key::new("built-in problem");
    add_contents(&mut key, files);
    let entry = cache.find_or_make("problems", key.finish(), |folder| Ok(files.extract(folder)?))?;
    Ok(Problem { name: builtin.name().to_owned(), is_copy: true, labelled: Vec::new(), ..native::load(&entry.folder)? })
}

fn add_contents(key: &mut Key, folder: &Dir) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => add_contents(key, inner),
            DirEntry::File(file) => _ = key.path(file.path()).add(file.contents()),
        }
    }
}
