//! The problems that are part of the binary.

use anyhow::Result;
use include_dir::{Dir, DirEntry, include_dir};

use super::native;
use crate::files::cache::{Cache, Cached};
use crate::files::digest::Key;
use crate::model::{Builtin, Original, Problem};

static BOJ_2206: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems/boj-2206");

pub fn load(builtin: Builtin, cache: &Cache) -> Result<Problem> {
    let problem = native::load(&unpack(builtin, cache)?.folder)?;
    let copy_of = Some(Original::Builtin(builtin));
    Ok(Problem { name: builtin.name().to_owned(), copy_of, labelled: Vec::new(), ..problem })
}

pub fn unpack(builtin: Builtin, cache: &Cache) -> Result<Cached> {
    let files = match builtin {
        Builtin::Boj2206 => &BOJ_2206,
    };
    let mut key = Key::new("built-in problem");
    add_contents(&mut key, files);
    cache.find_or_make("problems", key.finish(), |folder| Ok(files.extract(folder)?))
}

fn add_contents(key: &mut Key, folder: &Dir) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => add_contents(key, inner),
            DirEntry::File(file) => _ = key.path(file.path()).add(file.contents()),
        }
    }
}
