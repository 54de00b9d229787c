//! Digests that name things in the cache.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Digest([u8; 16]);

impl Digest {
    fn from_hasher(hasher: &blake3::Hasher) -> Self {
        Self(*hasher.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }

    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::from_hasher(blake3::Hasher::new().update(bytes.as_ref()))
    }

    pub fn of_stream(source: impl Read) -> io::Result<Self> {
        Ok(Self::from_hasher(blake3::Hasher::new().update_reader(source)?))
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Self::of_stream(File::open(path)?)
    }

    /// Of the names, contents and execute bits below `folder`.
    pub fn of_tree(folder: &Path) -> io::Result<Self> {
        let mut key = Key::lasting("tree");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            key.path(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
            if entry.file_type().is_file() {
                key.add(Self::of_file(entry.path())?).add([u8::from(entry.metadata()?.mode() & 0o100 > 0)]);
            }
        }
        Ok(key.finish())
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Builds a digest from parts, keeping their boundaries.
#[derive(Clone)]
pub struct Key(blake3::Hasher);

impl Key {
    /// For the cache, whose entries another version may make differently.
    pub fn new(purpose: &str) -> Self {
        Self::in_version(purpose, env!("CARGO_PKG_VERSION"))
    }

    /// For a digest that is stored among the user's files, and so must outlast an upgrade.
    pub fn lasting(purpose: &str) -> Self {
        Self::in_version(purpose, "0.1.0")
    }

    fn in_version(purpose: &str, version: &str) -> Self {
        let mut key = Self(blake3::Hasher::new());
        key.add(purpose).add(version);
        key
    }

    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
        self
    }

    /// Adds every field of a setting, so that a new field cannot be forgotten.
    pub fn setting(&mut self, setting: &impl std::fmt::Debug) -> &mut Self {
        self.add(format!("{setting:?}"))
    }

    pub fn path(&mut self, path: &Path) -> &mut Self {
        self.add(path.as_os_str().as_bytes())
    }

    /// Adds a path with its size and date, which a copy on another machine may have too.
    pub fn stamp(&mut self, path: &Path) -> &mut Self {
        self.path(path).setting(&path.metadata().ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec())))
    }

    /// Adds a path with the time of its inode's last change, which no edit can keep.
    pub fn inode_stamp(&mut self, path: &Path) -> &mut Self {
        self.path(path).setting(&path.metadata().ok().map(|file| (file.len(), file.ctime(), file.ctime_nsec())))
    }

    pub fn finish(&self) -> Digest {
        Digest::from_hasher(&self.0)
    }
}
