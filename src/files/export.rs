//! A folder that a command writes whole, so that nothing of an earlier run stays in it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::Access;

use super::digest::{Digest, Key};
use super::{atomic, tree};

/// Holds the digest of what was written, which tells that from somebody's own files later.
const STAMP: &str = ".judgekit-written";

/// Hidden files at the top do not count, and stay: the folder may be a repository.
fn digest(folder: &Path) -> Result<String> {
    let mut key = Key::lasting("export");
    for path in tree::children(folder)? {
        key.add(tree::name_of(&path)).setting(&Digest::of_tree(&path).ok());
    }
    Ok(key.finish().to_string())
}

/// Such a folder holds copies, which are no part of the problem around it.
pub fn is_export(folder: &Path) -> bool {
    folder.join(STAMP).exists()
}

/// Fails unless the folder is new, empty, or just as an [`Export`] left it.
pub fn check(flag: &str, folder: &Path) -> Result<()> {
    // Starting takes the lock, without which another shard's export could be seen half done.
    if folder.exists() { Export::start(flag, folder).map(drop) } else { Ok(()) }
}

fn check_unchanged(flag: &str, folder: &Path) -> Result<()> {
    if !folder.exists() || tree::children(folder)?.is_empty() {
        return Ok(());
    }
    let stamp = fs::read_to_string(folder.join(STAMP)).ok();
    ensure!(
        stamp.is_some() && stamp == Some(digest(folder)?),
        "{flag} would replace all of {}, which has files that were added or changed by hand; choose a new folder",
        folder.display()
    );
    Ok(())
}

/// The new contents of a folder. They appear there only when they are whole, and are otherwise removed.
pub struct Export {
    /// Where to write them.
    pub draft: PathBuf,
    folder: PathBuf,
    /// It holds the draft, and then the old contents.
    workshop: PathBuf,
    /// Shards may export to one folder at the same time.
    _lock: File,
}

impl Export {
    /// Also clears away what a killed run left.
    pub fn start(flag: &str, folder: &Path) -> Result<Self> {
        let real = tree::real_path(folder);
        let place = if is_movable(&real) { tree::folder_of(&real) } else { &real };
        let workshop = place.join(format!(".judgekit-draft-{}", tree::name_of(&real)));
        let unwritable = || format!("cannot create {}", folder.display());
        let _lock = create_and_lock(&workshop).with_context(unwritable)?;
        let export = Self { draft: workshop.join("new"), folder: real, workshop, _lock };
        check_unchanged(flag, folder)?;
        let clear = tree::remove(&export.trash()).and_then(|()| tree::remove(&export.draft));
        clear.and_then(|()| fs::create_dir(&export.draft)).with_context(unwritable)?;
        Ok(export)
    }

    fn trash(&self) -> PathBuf {
        self.workshop.join("old")
    }

    pub fn finish(self, flag: &str) -> Result<()> {
        atomic::write(&self.draft.join(STAMP), digest(&self.draft)?)?;
        check_unchanged(flag, &self.folder)?;
        let replaced =
            if self.draft.starts_with(&self.folder) { self.replace_contents() } else { self.replace_folder() };
        replaced.with_context(|| format!("cannot write {}", self.folder.display()))
    }

    fn replace_folder(&self) -> Result<()> {
        if let Ok(old) = self.folder.metadata() {
            fs::set_permissions(&self.draft, old.permissions())?;
            fs::rename(&self.folder, self.trash())?;
        }
        Ok(fs::rename(&self.draft, &self.folder)?)
    }

    fn replace_contents(&self) -> Result<()> {
        fs::create_dir(self.trash())?;
        let move_into =
            |folder: &Path, path: &Path| fs::rename(path, folder.join(path.file_name().unwrap_or_default()));
        tree::children(&self.folder)?.iter().try_for_each(|path| move_into(&self.trash(), path))?;
        for entry in fs::read_dir(&self.draft)?.collect::<io::Result<Vec<_>>>()? {
            tree::remove(&self.folder.join(entry.file_name()))?;
            move_into(&self.folder, &entry.path())?;
        }
        Ok(())
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        let _ = tree::remove(&self.workshop);
    }
}

fn create_and_lock(folder: &Path) -> io::Result<File> {
    loop {
        fs::create_dir_all(tree::folder_of(folder))?;
        if let Err(error) = fs::create_dir(folder)
            && error.kind() != io::ErrorKind::AlreadyExists
        {
            return Err(error);
        }
        let handle = match File::open(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !folder.is_symlink() => continue,
            opened => opened?,
        };
        // Some network file systems have no locks. Whoever held this one has removed the folder.
        if handle.lock().is_err() || tree::inode(folder) == handle.metadata().ok().map(|held| (held.dev(), held.ino()))
        {
            return Ok(handle);
        }
    }
}

/// Whether another folder can take its place: it is no mount point, no repository, and not the current folder.
fn is_movable(folder: &Path) -> bool {
    let Ok(mut entries) = fs::read_dir(folder) else { return true };
    let (parent, device) = (tree::folder_of(folder), |path: &Path| tree::inode(path).map(|(device, _)| device));
    let is_ours = |name: OsString| !tree::is_litter(&name) || name.as_encoded_bytes().starts_with(b".judgekit");
    entries.all(|entry| entry.is_ok_and(|entry| is_ours(entry.file_name())))
        && device(folder).is_none_or(|inner| Some(inner) == device(parent))
        && rustix::fs::access(parent, Access::WRITE_OK).is_ok()
        && !tree::real_path(Path::new(".")).starts_with(folder)
}

/// With its permissions, and creating the folders above.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let copy = || fs::create_dir_all(tree::folder_of(to)).and_then(|()| fs::copy(from, to));
    copy().map(drop).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}
