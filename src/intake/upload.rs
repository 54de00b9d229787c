//! A file or a folder, on disk or in a zip, so that both are read by the same rules.

use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::files::archive::{self, Archive, Refusal, ZipEntry};
use crate::files::{text, tree};

#[derive(Clone)]
pub struct HandedFile {
    pub name: String,
    /// Where the user would look for it.
    pub shown: String,
    /// A link to a folder is not one.
    pub is_folder: bool,
    pub place: Location,
}

#[derive(Clone)]
pub enum Location {
    Disk(PathBuf),
    /// The entries at and below it, whose first `depth` parts are its own path.
    Packed {
        archive: Rc<Archive>,
        entries: Vec<ZipEntry>,
        depth: usize,
    },
}

impl HandedFile {
    pub fn on_disk(path: &Path) -> Self {
        // Without a final slash, which would make a link pass for its target.
        let path = path.components().as_path();
        let shown = text::decode_name(path.as_os_str().as_bytes());
        let is_folder = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
        let named = if path.file_name().is_some() { None } else { path.canonicalize().ok() };
        let name = named.as_deref().unwrap_or(path).file_name().unwrap_or(path.as_os_str());
        Self { name: text::decode_name(name.as_bytes()), shown, is_folder, place: Location::Disk(path.to_owned()) }
    }

    /// What `path` leads to, under the name that the user gave.
    pub fn followed(path: &Path) -> Self {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Self { is_folder: target.is_dir(), place: Location::Disk(target), ..Self::on_disk(path) }
    }

    pub fn disk_path(&self) -> Option<&Path> {
        match &self.place {
            Location::Disk(path) => Some(path),
            Location::Packed { .. } => None,
        }
    }

    pub fn is_archive(&self) -> bool {
        !self.is_folder && archive::has_archive_name(self.name.as_ref())
    }

    /// Up to `most` bytes from the start of a plain file. What cannot be read is reported when it is staged.
    pub fn start(&self, most: u64) -> Vec<u8> {
        let mut start = Vec::new();
        match &self.place {
            Location::Disk(path) if path.is_file() && !path.is_symlink() => {
                let _ = File::open(path).and_then(|file| file.take(most).read_to_end(&mut start));
            }
            Location::Packed { archive, entries, .. } if !self.is_folder => start = archive.start_of(&entries[0], most),
            _ => {}
        }
        start
    }

    /// An archive on disk as a folder; anything else as it is.
    pub fn opened(&self) -> Result<Self, Refusal> {
        match self.disk_path() {
            Some(path) if self.is_archive() && path.is_file() && !path.is_symlink() => {
                self.holding(Archive::open(path)?)
            }
            _ => Ok(self.clone()),
        }
    }

    /// A folder of this name with the archive's contents.
    pub fn holding(&self, archive: Archive) -> Result<Self, Refusal> {
        let place = Location::Packed { entries: archive.entries_with_hidden()?, archive: Rc::new(archive), depth: 0 };
        Ok(Self { name: self.name.clone(), shown: self.shown.clone(), is_folder: true, place })
    }

    /// Without litter.
    pub fn children(&self) -> Result<Vec<Self>, Refusal> {
        let is_litter = |child: &Self| tree::is_litter(child.name.as_ref()) && !archive::leaves(&child.name);
        Ok(self.all_children()?.into_iter().filter(|child| !is_litter(child)).collect())
    }

    pub fn all_children(&self) -> Result<Vec<Self>, Refusal> {
        let below = |name: &str| format!("{}/{}", self.shown, name.trim_matches('/'));
        match &self.place {
            _ if !self.is_folder => Ok(Vec::new()),
            Location::Disk(folder) => {
                let paths = tree::all_children(folder)
                    .map_err(|error| Refusal::Fault(format!("cannot read {}: {}", self.shown, error.root_cause())))?;
                let names = text::decode_names(paths.iter().filter_map(|path| Some(path.file_name()?.as_bytes())));
                let child =
                    |(path, name): (&PathBuf, String)| Self { shown: below(&name), name, ..Self::on_disk(path) };
                Ok(paths.iter().zip(names).map(child).collect())
            }
            Location::Packed { archive, entries, depth } => {
                let inner: Vec<_> = entries.iter().filter(|entry| entry.parts.len() > *depth).collect();
                let is_folder = |entry: &ZipEntry| entry.is_folder || entry.parts.len() > depth + 1;
                let one_folder =
                    |a: &&ZipEntry, b: &&ZipEntry| a.parts[*depth] == b.parts[*depth] && is_folder(a) && is_folder(b);
                let child = |run: &[&ZipEntry]| {
                    let name = run[0].parts[*depth].clone();
                    let entries = run.iter().copied().cloned().collect();
                    let place = Location::Packed { archive: archive.clone(), entries, depth: depth + 1 };
                    Self { shown: below(&name), name, is_folder: is_folder(run[0]), place }
                };
                Ok(inner.chunk_by(one_folder).map(child).collect())
            }
        }
    }
}
