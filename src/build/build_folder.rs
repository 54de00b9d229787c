//! The folder that a program is built in. A compiler or a Makefile may leave anything there.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::bundle::{Bundle, BundleFile};
use crate::files::cache::Cache;
use crate::files::tree;

/// In the place of a program that did not compile: the compiler's words.
pub const FAILURE_FILE: &str = ".compile-error";
/// Beside a program that compiled in another than the first standard: that standard's place in the list.
pub const STANDARD_FILE: &str = ".standard";
/// Beside a program: the warnings that may explain a failure or, for a debug build, all that the compiler said.
pub const WARNINGS_FILE: &str = ".warnings";
/// Beside what a `build` line made: the path of the folder that it ran in, before that was moved into the cache.
pub const PLACE_FILE: &str = ".built-in";
pub const CACHE_DISTURBED: &str = "the cache was deleted or changed while the program was compiled; run again";
pub const UNWRITABLE: &str = "cannot write in the cache";

pub fn write_files(bundle: &Bundle, folder: &Path) -> Result<()> {
    let (top, now) = (bundle.top_in(folder), SystemTime::now());
    let write = |file: &BundleFile| {
        let path = tree::normalised(&top.join(&file.name));
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, &file.bytes)?;
        // Make must take what was built before for older than the code, and that for older than its grammar.
        let age_if_known = if file.is_code() { 2 } else { 4 };
        let age = Duration::from_secs(if file.may_be_other_code() { 1 } else { age_if_known });
        File::options().write(true).open(&path)?.set_modified(now - age)?;
        // Any of them may be a script that another starts.
        fs::set_permissions(path, Permissions::from_mode(0o755))
    };
    bundle.files.iter().try_for_each(write).context(UNWRITABLE)?;
    // A provided file may have taken a folder's place.
    bundle.folders.iter().filter(|_| bundle.lines.is_some()).for_each(|name| _ = fs::create_dir_all(folder.join(name)));
    Ok(())
}

/// Whether the sources in `folder` are still as they were written. Only a build script has reason to change them.
pub fn has_sources(bundle: &Bundle, folder: &Path) -> bool {
    let (top, is_scripted) =
        (bundle.top_in(folder), bundle.kind.language().is_some_and(|language| language.is_shell()));
    let is_unchanged = |file: &BundleFile| fs::read(top.join(&file.name)).is_ok_and(|bytes| bytes == file.bytes);
    folder.exists() && (bundle.lines.is_some() || is_scripted || bundle.sources().all(is_unchanged))
}

/// Once it is compiled, a program has no need of the problem's code, which may hold hidden calls.
pub fn remove_provided_code(bundle: &Bundle, folder: &Path) -> Result<()> {
    let is_compiled = bundle.kind.language().is_some_and(|language| !language.is_interpreted() && !language.is_shell());
    let provided = bundle.files.iter().filter(|file| file.is_provided() && is_compiled && bundle.lines.is_none());
    let is_code = |file: &&BundleFile| {
        bundle.files.iter().any(|source| (source.is_source || source.has_main()) && source.bytes == file.bytes)
    };
    let mut paths = provided.filter(is_code).map(|file| tree::normalised(&bundle.top_in(folder).join(&file.name)));
    Ok(paths.try_for_each(|path| if tree::real_path(&path) == path { tree::remove(&path) } else { Ok(()) })?)
}

/// Readies what a build left in `folder`, in the standard with this number.
pub fn finish(bundle: &Bundle, folder: &Path, standard: usize) -> Result<()> {
    // Where a compiler's `chmod` is ignored, its output is not executable yet.
    let open_up = |path: &Path| fs::set_permissions(path, Permissions::from_mode(0o755));
    open_up(folder)?;
    let mut pending = vec![folder.to_owned()];
    while let Some(inner) = pending.pop() {
        for entry in fs::read_dir(inner)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            if kind.is_file() || kind.is_dir() {
                open_up(&path)?;
            } else if !kind.is_symlink() {
                fs::remove_file(&path)?;
            } else if let Ok(target) = path.read_link()?.strip_prefix(folder) {
                // The folder will be moved and copied, which only a relative link survives.
                let up: PathBuf = path.strip_prefix(folder)?.iter().skip(1).map(|_| "..").collect();
                fs::remove_file(&path)?;
                symlink(up.join(target), &path)?;
            }
            pending.extend(kind.is_dir().then_some(path));
        }
    }
    // The judge reads these, and what the build left under their names might be links to any file.
    [FAILURE_FILE, STANDARD_FILE, WARNINGS_FILE, PLACE_FILE]
        .iter()
        .try_for_each(|name| tree::remove(&folder.join(name)))?;
    if bundle.lines.is_some() {
        fs::write(folder.join(PLACE_FILE), folder.as_os_str().as_encoded_bytes())?;
    }
    if standard > 0 {
        fs::write(folder.join(STANDARD_FILE), standard.to_string())?;
    }
    Ok(())
}

/// A build may write its own folder's path into what it makes, so a link there leads to where the build now is.
pub fn link_old_place(folder: &Path, cache: &Cache) -> Option<PathBuf> {
    let place = PathBuf::from(fs::read_to_string(folder.join(PLACE_FILE)).ok()?);
    if place.starts_with(cache.root()) && !place.exists() {
        let _ = fs::create_dir_all(tree::folder_of(&place)).and_then(|()| symlink(folder, &place));
    }
    Some(place)
}

/// All that is below `folder`, parents first. No link is followed, not even `folder` itself.
pub fn contents(folder: &Path) -> Vec<walkdir::DirEntry> {
    match folder.canonicalize().is_ok_and(|real| real == folder) {
        true => WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().flatten().collect(),
        false => Vec::new(),
    }
}
