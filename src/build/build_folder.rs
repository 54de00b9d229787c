//! The folder that a program is built in. A compiler or a Makefile may leave anything there.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::bundle::{Bundle, BundleFile};
use crate::files::tree;

/// In the place of a program that did not compile: the compiler's words.
pub const FAILURE_FILE: &str = ".compile-error";
/// Beside a program that compiled in another than the first standard: that standard's place in the list.
pub const STANDARD_FILE: &str = ".standard";
/// Beside a program: the warnings that may explain a failure or, for a debug build, all that the compiler said.
pub const WARNINGS_FILE: &str = ".warnings";
pub const CACHE_DISTURBED: &str = "the cache was deleted or changed while the program was compiled; run again";
pub const UNWRITABLE: &str = "cannot write in the cache";

pub fn write_files(bundle: &Bundle, folder: &Path) -> Result<()> {
    let home = bundle.home_in(folder);
    let write = |file: &BundleFile| {
        let path = tree::normalised(&home.join(&file.name));
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, &file.bytes)?;
        // Any of them may be a script that another starts.
        fs::set_permissions(path, Permissions::from_mode(0o755))
    };
    bundle.files.iter().try_for_each(write).context(UNWRITABLE)?;
    // A provided file may have taken a folder's place.
    bundle.lines.iter().flat_map(|lines| &lines.folders).for_each(|own| _ = fs::create_dir_all(folder.join(own)));
    Ok(())
}

/// Whether the sources in `folder` are still as they were written. Only a build script has reason to change them.
pub fn has_sources(bundle: &Bundle, folder: &Path) -> bool {
    let (home, is_scripted) =
        (bundle.home_in(folder), bundle.kind.language().is_some_and(|language| language.is_shell()));
    let is_unchanged = |file: &BundleFile| fs::read(home.join(&file.name)).is_ok_and(|bytes| bytes == file.bytes);
    folder.exists() && (bundle.lines.is_some() || is_scripted || bundle.sources().all(is_unchanged))
}

/// Once it is compiled, a program has no need of the problem's code, which may hold hidden calls.
pub fn remove_provided_code(bundle: &Bundle, folder: &Path) -> Result<()> {
    let is_compiled = bundle.kind.language().is_some_and(|language| !language.is_interpreted() && !language.is_shell());
    let provided = bundle.sources().filter(|file| file.is_provided && is_compiled && bundle.lines.is_none());
    let mut paths = provided.map(|file| tree::normalised(&bundle.home_in(folder).join(&file.name)));
    Ok(paths.try_for_each(|path| if tree::real_path(&path) == path { tree::remove(&path) } else { Ok(()) })?)
}

/// Readies what a build left in `folder`, in the standard with this number.
pub fn finish(folder: &Path, standard: usize) -> Result<()> {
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
    [FAILURE_FILE, STANDARD_FILE, WARNINGS_FILE].iter().try_for_each(|name| tree::remove(&folder.join(name)))?;
    if standard > 0 {
        fs::write(folder.join(STANDARD_FILE), standard.to_string())?;
    }
    Ok(())
}

/// All that is below `folder`, parents first. No link is followed, not even `folder` itself.
pub fn contents(folder: &Path) -> Vec<walkdir::DirEntry> {
    match folder.canonicalize().is_ok_and(|real| real == folder) {
        true => WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().flatten().collect(),
        false => Vec::new(),
    }
}
