//! Puts a run's files into the folder that it starts in.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::Path;

use super::pack::Packed;
use super::spec::Placed;
use super::spool::Spool;
use crate::files::tree;

/// Places a program's own files in an empty folder.
pub fn place<'a>(folder: &Path, placed: impl IntoIterator<Item = &'a Placed>) -> io::Result<()> {
    for item in placed {
        match item {
            Placed::Folder(name) => fs::create_dir_all(folder.join(name))?,
            Placed::Link { name, target } => symlink(target, folder.join(name))?,
            Placed::Copy { name, of } => {
                let (mut original, mut copy) = (File::open(of)?, create(folder, name.as_ref(), 0o777)?);
                io::copy(&mut original, &mut copy)?;
                // Make would build again if the copies' dates were in another order.
                copy.set_modified(original.metadata()?.modified()?)?;
            }
        }
    }
    Ok(())
}

/// Unpacks a pack over what the folder holds.
pub fn unpack(folder: &Path, entries: &[Packed], bytes: &File) -> io::Result<()> {
    let mut bytes = Spool::new(bytes);
    entries.iter().try_for_each(|Packed { name, size, is_executable }| match *size {
        Some(size) => replace(folder, name.as_ref(), bytes.by_ref().take(size), *is_executable),
        None => make_folders(folder, name.as_ref()),
    })
}

/// Writes a file in the place of whatever has its name.
pub fn replace(folder: &Path, name: &Path, mut source: impl Read, is_executable: bool) -> io::Result<()> {
    make_folders(folder, name.parent().unwrap_or(Path::new("")))?;
    tree::remove(&folder.join(name))?;
    io::copy(&mut source, &mut create(folder, name, if is_executable { 0o777 } else { 0o666 })?).map(drop)
}

fn create(folder: &Path, name: &Path, mode: u32) -> io::Result<File> {
    let path = folder.join(name);
    if name.components().count() > 1 {
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
    }
    File::options().write(true).create_new(true).mode(mode).open(path)
}

/// A program's own file or link may stand where a folder is needed, and gives way.
fn make_folders(folder: &Path, name: &Path) -> io::Result<()> {
    let mut path = folder.to_owned();
    for part in name {
        path.push(part);
        if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            tree::remove(&path)?;
            fs::create_dir(&path)?;
        }
    }
    Ok(())
}
