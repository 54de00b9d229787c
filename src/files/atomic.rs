//! Files that appear whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::tree;

/// A link is written through, not replaced.
pub fn destination(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let folder = tree::folder_of(path);
    let permissions = path.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
    // The crate's message would name the draft, which the user never asked for.
    let draft = tempfile::Builder::new().prefix(".judgekit-").permissions(permissions).tempfile_in(folder);
    draft.map_err(|error| match error.kind() {
        kind @ io::ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist"),
        kind => kind.into(),
    })
}

fn is_device_or_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Fails now if [`write_with`] would fail for want of a folder or a permission. Leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<()> {
    if !is_device_or_pipe(path) {
        draft_beside(&destination(path)).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    write_if(path, fill, |_| Ok(true))
}

/// `approve` is given the finished draft, and says whether that is to take the file's place.
pub fn write_if(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    approve: impl FnOnce(&Path) -> Result<bool>,
) -> Result<()> {
    let fill_file = |file: &File| {
        let mut writer = BufWriter::new(file);
        fill(&mut writer).and_then(|()| writer.flush())
    };
    let write = || -> Result<()> {
        if is_device_or_pipe(path) {
            return Ok(fill_file(&File::options().write(true).open(path)?)?);
        }
        let path = destination(path);
        let draft = draft_beside(&path)?;
        fill_file(draft.as_file())?;
        if approve(draft.path())? {
            draft.persist(path).map_err(io::Error::from)?;
        }
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |writer| writer.write_all(bytes.as_ref()))
}

/// Like [`write_with`], from a stream, and creating the folders above.
pub fn copy_into_place(path: &Path, mut source: impl io::Read) -> Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent).with_context(|| format!("cannot create {}", parent.display()))?;
    }
    write_with(path, |writer| io::copy(&mut source, writer).map(drop))
}

/// Puts a file in the place of the link at `path`, whose target stays as it is.
pub fn replace_link(path: &Path, mut source: impl io::Read) -> Result<()> {
    let mut replace = || -> io::Result<()> {
        let mut draft = draft_beside(path)?;
        io::copy(&mut source, &mut draft)?;
        Ok(draft.persist(path).map(drop)?)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
