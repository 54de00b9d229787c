//! The files that are copied into a program's working folder: the problem's `files`, and a case's `X.files`.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::files::{tooling, tree};
use crate::model::{DataFiles, MAX_SUBMISSION_FILES, MIB, show_size};
use crate::problem::settings::layers::{Layers, Origin, field};

const MAX_BYTES: u64 = 256 * MIB;

/// Lists `top` and everything in it, named as if `top` were called `name`.
pub fn below(top: &Path, name: &str) -> Result<DataFiles> {
    let (mut files, mut bytes) = (Vec::new(), 0);
    let walk = WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !tooling::is_never_data(entry.file_name())) {
        let entry = entry.map_err(|error| anyhow::anyhow!("{error}"))?;
        let (path, kind) = (entry.path(), entry.file_type());
        ensure!(kind.is_file() || kind.is_dir(), "{} is not a regular file", path.display());
        ensure!(entry.depth() < tree::MAX_DEPTH, "{}: folders nest deeper than {}", top.display(), tree::MAX_DEPTH);
        bytes += if kind.is_file() { entry.metadata()?.len() } else { 0 };
        let copy_name: PathBuf = Path::new(name).iter().chain(path.strip_prefix(top)?).collect();
        if !copy_name.as_os_str().is_empty() {
            files.push((copy_name.to_string_lossy().into_owned(), path.to_owned()));
        }
        ensure!(
            files.len() <= MAX_SUBMISSION_FILES && bytes <= MAX_BYTES,
            "{} holds more than {MAX_SUBMISSION_FILES} files or {}",
            top.display(),
            show_size(MAX_BYTES)
        );
    }
    Ok(files)
}

/// Returns the path of a file that a setting names, and the name under which programs find it.
pub fn locate(given: &Path, origin: Origin, root: &Path) -> Result<(PathBuf, String)> {
    let path = origin.folder.join(given);
    ensure!(!given.as_os_str().is_empty(), "a name is empty");
    ensure!(path.exists(), "{} does not exist", path.display());
    // A link goes by its own name.
    let place = match path.file_name() {
        Some(name) => tree::real_path(tree::folder_of(&path)).join(name),
        None => tree::real_path(&path),
    };
    let is_plain = given.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let name = match place.strip_prefix(tree::real_path(root)) {
        Ok(inside) if origin.is_flag || !is_plain => inside.to_owned(),
        _ if is_plain => given.components().filter(|part| *part != Component::CurDir).collect(),
        _ => tree::name_of(&place).into(),
    };
    Ok((path, name.to_string_lossy().into_owned()))
}

/// Returns the real paths of what `files` and `provide` name.
pub fn named(layers: &Layers, root: &Path) -> Result<Vec<PathBuf>> {
    let real = |given: &PathBuf, origin: Origin| locate(given, origin, root).map(|(path, _)| tree::real_path(&path));
    Ok([layers.all(field!(files), real)?, layers.all(field!(provide), real)?].concat())
}
