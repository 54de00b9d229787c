//! Many files in one descriptor, since a worker can be sent only a few.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::spool::in_memory;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Packed {
    pub name: String,
    /// `None` for a folder.
    pub size: Option<u64>,
    pub is_executable: bool,
}

/// Only the worker reads it, so one pack can serve many runs.
#[derive(Clone, Debug)]
pub struct Pack {
    pub entries: Arc<[Packed]>,
    /// The entries' bytes, one after another.
    pub bytes: Arc<File>,
}

impl Pack {
    /// Of files and folders, each with the name that it is to have. `None` if there are none.
    pub fn of(files: &[(String, PathBuf)]) -> io::Result<Option<Self>> {
        if files.is_empty() {
            return Ok(None);
        }
        let (mut bytes, mut entries) = (in_memory()?, Vec::new());
        for (name, path) in files {
            let named = |error: io::Error| io::Error::other(format!("cannot read {}: {error}", path.display()));
            entries.push(append(name, path, &mut bytes).map_err(named)?);
        }
        Ok(Some(Self { entries: entries.into(), bytes: bytes.into() }))
    }
}

fn append(name: &str, path: &Path, bytes: &mut File) -> io::Result<Packed> {
    let metadata = path.metadata()?;
    let size =
        if metadata.is_dir() { None } else { Some(io::copy(&mut File::open(path)?.take(metadata.len()), bytes)?) };
    Ok(Packed { name: name.into(), size, is_executable: metadata.permissions().mode() & 0o100 != 0 })
}
