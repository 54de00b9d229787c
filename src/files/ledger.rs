//! Writes reports, uploads and feedback. Only what judgekit wrote and nobody changed is replaced, and anything else
//! is kept as a copy.
//!
//! The digest of what was written is noted in two places, and in no file among the user's. An extended attribute
//! outlasts the cache and follows a folder that is moved. The cache serves file systems without attributes, and
//! remembers a file that an editor has replaced.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{XattrFlags, getxattr, setxattr};

use super::digest::Digest;
use super::{atomic, cache, text, tree};

const ATTRIBUTE: &str = "user.judgekit.digest";
const KEPT_MARK: &str = "previous";

/// What becomes of the file that is there already.
#[derive(Clone, Copy, PartialEq)]
pub enum Earlier {
    /// A copy is kept if it is not as judgekit wrote it.
    KeptIfChanged,
    /// The same, except that a file that was only added to stays in its place while judgekit has nothing new to say.
    LeftIfCurrent,
    Kept,
}

/// What was written in some folders.
#[derive(Default)]
pub struct Ledger {
    /// By folder, and then by the digest of a name: the digests of its versions, the newest last.
    folders: HashMap<PathBuf, HashMap<String, Vec<String>>>,
    /// Where copies go. Without one, each lies beside its original.
    copies: Option<PathBuf>,
}

fn digest_of_name(path: &Path) -> String {
    Digest::of(path.file_name().unwrap_or_default().as_bytes()).to_string()
}

/// The folder's file in the cache has a line for each version of an output: the digests of the name and the contents.
/// Lines are only ever added, so that shards can write into one folder at the same time.
fn record_of(folder: &Path) -> PathBuf {
    cache::record_path("written", Digest::of(folder.as_os_str().as_bytes())).unwrap_or_default()
}

/// If this fails, the next run only keeps a needless copy.
fn record(path: &Path, contents: &str) -> io::Result<()> {
    let record = record_of(&tree::real_path(tree::folder_of(path)));
    cache::create_private(record.parent().ok_or(io::ErrorKind::NotFound)?)?;
    let line = format!("{} {contents}\n", digest_of_name(path));
    File::options().append(true).create(true).open(record)?.write_all(line.as_bytes())
}

impl Ledger {
    pub fn keeping_copies_in(folder: PathBuf) -> Self {
        Self { copies: Some(folder), ..Self::default() }
    }

    /// `path` is no link.
    fn versions(&mut self, path: &Path) -> Vec<String> {
        let read = |folder: &PathBuf| {
            let (text, mut versions) =
                (fs::read_to_string(record_of(folder)).unwrap_or_default(), HashMap::<_, Vec<_>>::new());
            for (name, contents) in text.lines().filter_map(|line| line.split_once(' ')) {
                versions.entry(name.to_owned()).or_default().push(contents.to_owned());
            }
            versions
        };
        let recorded = self.folders.entry(tree::real_path(tree::folder_of(path))).or_insert_with_key(read);
        let mut value = [0; 64];
        let attribute = getxattr(path, ATTRIBUTE, &mut value[..])
            .ok()
            .map(|length| String::from_utf8_lossy(&value[..length]).into_owned());
        recorded.get(&digest_of_name(path)).into_iter().flatten().cloned().chain(attribute).collect()
    }

    /// Whether judgekit has ever written a file of this name in this folder.
    pub fn knows(&mut self, path: &Path) -> bool {
        !self.versions(&atomic::destination(path)).is_empty()
    }

    /// Returns the name under which the earlier file was kept, if it was.
    pub fn write(
        &mut self,
        path: &Path,
        earlier: Earlier,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Option<PathBuf>> {
        let (place, mut kept) = (atomic::destination(path), None);
        let versions = self.versions(&place);
        atomic::write_if(path, fill, |draft| {
            let new = Digest::of_file(draft)?.to_string();
            let (old, is_current) = (digest_unless_empty(&place)?, versions.last() == Some(&new));
            if let Some(old) = old.filter(|old| *old != new && (earlier == Earlier::Kept || !versions.contains(old))) {
                if earlier == Earlier::LeftIfCurrent && is_current && has_lines_of(&place, draft)? {
                    return Ok(false);
                }
                kept = Some(keep_copy(path, &old, self.copies.as_deref())?);
            }
            let _ = setxattr(draft, ATTRIBUTE, new.as_bytes(), XattrFlags::empty());
            if !is_current {
                let _ = record(&place, &new);
            }
            Ok(true)
        })?;
        Ok(kept)
    }

    /// Removes a file that is out of date. Returns the name under which it was kept, if somebody had changed it.
    pub fn retire(&mut self, path: &Path) -> Result<Option<PathBuf>> {
        let changed = digest_unless_empty(path)?.filter(|old| !self.versions(&atomic::destination(path)).contains(old));
        let kept = changed.map(|old| keep_copy(path, &old, self.copies.as_deref())).transpose()?;
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        Ok(kept)
    }
}

/// An editor may have been open since before the last run, and have saved an older text.
fn has_lines_of(edited: &Path, original: &Path) -> Result<bool> {
    let (edited, original) = (text::read(edited).unwrap_or_default(), text::read(original)?);
    let mut lines = edited.lines();
    let mut wanted = original.lines().map(str::trim).filter(|line| !line.is_empty());
    Ok(wanted.all(|wanted| lines.any(|line| line.contains(wanted))))
}

fn digest_unless_empty(path: &Path) -> Result<Option<String>> {
    let digest = path.metadata().is_ok_and(|file| file.len() > 0).then(|| Digest::of_file(path)).transpose();
    Ok(digest.with_context(|| format!("cannot read {}", path.display()))?.map(|digest| digest.to_string()))
}

/// As `grades.previous.csv` or, if that holds something else than the contents with this `digest`, with a number.
fn keep_copy(path: &Path, digest: &str, folder: Option<&Path>) -> Result<PathBuf> {
    let place = folder.map_or(path.to_owned(), |folder| folder.join(path.file_name().unwrap_or_default()));
    let named = |mark: String| place.with_extension(mark).with_added_extension(path.extension().unwrap_or_default());
    let mut names =
        [KEPT_MARK.into()].into_iter().chain((2..).map(|number| format!("{KEPT_MARK}-{number}"))).map(named);
    let is_free = |name: &PathBuf| {
        name.symlink_metadata().is_err()
            || (name.is_file() && Digest::of_file(name).is_ok_and(|found| found.to_string() == digest))
    };
    let copy = names.find(is_free).expect("the numbers do not end");
    atomic::copy_into_place(&copy, File::open(path).with_context(|| format!("cannot read {}", path.display()))?)?;
    fs::set_permissions(&copy, path.metadata()?.permissions())?;
    Ok(copy)
}
