//! A problem of any format in a zip.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::cache::{Cache, Cached};
use crate::files::digest::Digest;
use crate::files::{archive, tree};
use crate::model::{Original, Problem};

pub fn is_zip(path: &Path) -> bool {
    path.is_file() && ["zip", "kpp"].iter().any(|extension| tree::has_extension(path, extension))
}

pub fn unpack(zip: &Path, cache: &Cache) -> Result<Cached> {
    let key = File::open(zip).and_then(Digest::of_stream).with_context(|| format!("cannot read {}", zip.display()))?;
    cache.find_or_make("zips", key, |folder| archive::unpack(zip, folder))
}

pub fn load(zip: &Path, cache: &Cache) -> Result<Problem> {
    let entry = unpack(zip, cache)?;
    let problem = super::load_folder(&unwrapped(&entry.folder)?).map_err(|error| {
        // The user knows the zip, not its place in the cache.
        anyhow::anyhow!(format!("{error:#}").replace(&*entry.folder.to_string_lossy(), &zip.to_string_lossy()))
    })?;
    let is_nameless = problem.name == tree::name_of(&entry.folder);
    let name = if is_nameless { tree::name_of(&zip.with_extension("")) } else { problem.name };
    Ok(Problem { name, copy_of: Some(Original::Zip(zip.to_owned())), ..problem })
}

/// Without the folders that only wrap the problem.
fn unwrapped(top: &Path) -> Result<PathBuf> {
    let mut folder = top.to_owned();
    while let [only] = &tree::children(&folder)?[..]
        && only.is_dir()
    {
        folder = only.clone();
    }
    Ok(folder)
}
