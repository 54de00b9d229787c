//! Problems that are unpacked into the cache: a zip of any format, a file of cph, or one that is part of the binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry, include_dir};

use super::cph;
use crate::files::cache::Cache;
use crate::files::digest::{Digest, Key};
use crate::files::{archive, tree};
use crate::model::{Builtin, Original};

static BOJ_2206: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems/boj-2206");

pub fn is_zip(path: &Path) -> bool {
    path.is_file() && ["zip", "kpp"].iter().any(|extension| tree::has_extension(path, extension))
}

/// Unpacks the original unless the cache has a complete copy. The same original always gets the same path.
pub fn restore(original: &Original, cache: &Cache) -> Result<PathBuf> {
    let cached = match original {
        Original::Zip(zip) => {
            let key = Digest::of_file(zip).with_context(|| format!("cannot read {}", zip.display()))?;
            cache.find_or_make("zips", key, |folder| archive::unpack(zip, folder))?
        }
        Original::Cph(file) => {
            let contents = Digest::of_file(file).with_context(|| format!("cannot read {}", file.display()))?;
            let key = Key::new("saved by cph").add(contents).add(tree::name_of(file)).finish();
            cache.find_or_make("problems", key, |folder| cph::unpack(file, folder))?
        }
        Original::Builtin(Builtin::Boj2206) => {
            let mut key = Key::new("built-in problem");
            add_contents(&mut key, &BOJ_2206);
            cache.find_or_make("problems", key.finish(), |folder| Ok(BOJ_2206.extract(folder)?))?
        }
    };
    Ok(cached.folder)
}

fn add_contents(key: &mut Key, folder: &Dir) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => add_contents(key, inner),
            DirEntry::File(file) => _ = key.path(file.path()).add(file.contents()),
        }
    }
}

/// Returns the problem's root, below any folders that only wrap it.
pub fn unwrapped(top: &Path) -> Result<PathBuf> {
    let mut folder = top.to_owned();
    while let [only] = &tree::children(&folder)?[..]
        && only.is_dir()
    {
        folder = only.clone();
    }
    Ok(folder)
}
