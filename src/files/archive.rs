//! Unpacking what strangers packed. Only plain files and folders are ever made, so no entry can redirect a later one,
//! and sizes are counted as they are written, because a zip's own figures may lie.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::{own_output, tarball, text, tooling, tree};

/// Where a problem package may state its time limit.
const KEPT_DOT_FILE: &str = ".timelimit";
/// Stands for the start of an absolute path among an entry's parts.
const ROOT: &str = "/";
/// How RAR, 7-Zip, xz, bzip2, ALZip and EGG start a file.
const OTHER_SIGNATURES: [&[u8]; 6] = [b"Rar!", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh", b"ALZ\x01", b"EGGA"];
const MAX_LINK_BYTES: u64 = 4096;
const MAX_LINK_CHAIN: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The doing of whoever packed it.
    #[error("{0}")]
    Unacceptable(String),
    /// Ours, or the machine's.
    #[error("{0}")]
    Fault(String),
}

#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub bytes: u64,
    pub files: usize,
}

/// Unpacks a whole zip, without litter, keeping execute bits. A link to a file in it becomes that file.
pub fn unpack(zip: &Path, into: &Path) -> anyhow::Result<()> {
    let unpack = || {
        let archive = Archive::open(zip)?;
        let mut destination = Destination::new(into, Quota { bytes: 8 << 30, files: tree::MAX_FILES })?;
        for entry in archive.entries()? {
            archive.extract(&entry, &entry.parts, &mut destination)?;
        }
        match destination.resolve_links()?.first() {
            Some(link) => Err(unacceptable(link, "is a link, but not to a file")),
            None => Ok(()),
        }
    };
    unpack().map_err(|refusal| anyhow::anyhow!("{}: {refusal}", zip.display()))
}

/// Whether the name is that of an archive. Which kind it is, only its contents tell.
pub fn has_archive_name(name: &Path) -> bool {
    ["zip", "tar", "gz", "tgz", "7z", "rar", "xz", "bz2", "alz", "egg"]
        .iter()
        .any(|kind| tree::has_extension(name, kind))
}

/// Whether this part of a path leads out of its folder.
pub fn leaves(part: &str) -> bool {
    part == ".." || part.contains('/')
}

fn split(name: &str) -> Vec<String> {
    let has_drive = matches!(name.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let root = (has_drive || name.starts_with(['/', '\\'])).then_some(ROOT);
    root.into_iter().chain(name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))).map(Into::into).collect()
}

/// A path for messages.
pub fn spell(parts: &[String]) -> String {
    text::shorten(&parts.join("/").replace("//", "/"), 200)
}

fn unacceptable(parts: &[String], why: &str) -> Refusal {
    Refusal::Unacceptable(format!("{} {why}", spell(parts)))
}

fn unreadable(name: &str, error: ZipError) -> Refusal {
    match error {
        ZipError::Io(error) if error.raw_os_error().is_some_and(|code| code != libc::EINVAL) => {
            Refusal::Fault(format!("cannot read {name}: {error}"))
        }
        ZipError::UnsupportedArchive(why) => {
            Refusal::Fault(format!("{name} is packed in a way that is not supported ({why}); unpack it by hand"))
        }
        _ => Refusal::Unacceptable(format!("{name} is damaged ({error})")),
    }
}

#[derive(Clone, Debug)]
pub struct ZipEntry {
    /// Its path, which may still hold parts that [`leaves`] is true of.
    pub parts: Vec<String>,
    pub is_folder: bool,
    index: usize,
    is_link: bool,
    is_encrypted: bool,
    compression: CompressionMethod,
    is_executable: bool,
    pub stated_size: u64,
    pub checksum: u32,
}

pub struct Archive {
    name: String,
    zip: RefCell<ZipArchive<BufReader<File>>>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, Refusal> {
        let name = tree::name_of(path);
        let file = File::open(path).map_err(|error| unreadable(&name, error.into()))?;
        let by_hand = |why: String| Refusal::Fault(format!("{name} cannot be opened ({why}); unpack it by hand"));
        let head = own_output::head_of(path);
        let is_other_kind = OTHER_SIGNATURES.iter().any(|signature| head.starts_with(signature));
        let file = match &head[..] {
            [0x1f, 0x8b, ..] => tarball::to_zip(MultiGzDecoder::new(file)),
            _ if head.get(257..262) == Some(b"ustar") => tarball::to_zip(BufReader::new(file)),
            [b'P', b'K', ..] => Ok(file),
            _ if tree::has_extension(path, "zip") && !is_other_kind => Ok(file),
            _ => return Err(by_hand("it is no zip, tar or tar.gz".into())),
        };
        let file = file.map_err(|error| by_hand(text::printable(&text::shorten(&error.to_string(), 100))))?;
        Self::of_zip(name, file)
    }

    pub fn of_zip(name: String, file: File) -> Result<Self, Refusal> {
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|error| unreadable(&name, error))?;
        if zip.len() > tree::MAX_FILES {
            return Err(Refusal::Unacceptable(format!("{name} has more than {} entries", tree::MAX_FILES)));
        }
        Ok(Self { name, zip: RefCell::new(zip) })
    }

    /// All but litter, sorted by path.
    pub fn entries(&self) -> Result<Vec<ZipEntry>, Refusal> {
        self.entries_without(|name| tree::is_litter(name) && name != KEPT_DOT_FILE)
    }

    /// The same, with the hidden files that a build may need.
    pub fn entries_with_hidden(&self) -> Result<Vec<ZipEntry>, Refusal> {
        self.entries_without(tooling::is_clutter)
    }

    fn entries_without(&self, is_litter: fn(&OsStr) -> bool) -> Result<Vec<ZipEntry>, Refusal> {
        let zip = self.zip.borrow();
        let listed: Result<Vec<_>, _> = (0..zip.len()).map(|index| zip.by_index_data(index)).collect();
        let listed = listed.map_err(|error| unreadable(&self.name, error))?;
        let names = text::decode_names(listed.iter().map(|data| data.name_raw()));
        let mut entries = Vec::new();
        for (index, (data, name)) in listed.iter().zip(names).enumerate() {
            let parts = split(&name);
            let mut inside = parts.iter().take_while(|part| !leaves(part));
            if !inside.any(|part| is_litter(part.as_ref())) && parts.iter().any(|part| part != ROOT) {
                entries.push(ZipEntry {
                    parts,
                    is_folder: name.ends_with(['/', '\\']),
                    index,
                    is_link: data.is_symlink(),
                    is_encrypted: data.encrypted(),
                    compression: data.compression(),
                    is_executable: data.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
                    stated_size: data.size(),
                    checksum: data.crc32(),
                });
            }
        }
        entries.sort_by(|a, b| a.parts.cmp(&b.parts));
        Ok(entries)
    }

    /// Up to `most` bytes from the start of `entry`, as far as they can be read.
    pub fn start_of(&self, entry: &ZipEntry, most: u64) -> Vec<u8> {
        let mut start = Vec::new();
        if let Ok(content) = self.zip.borrow_mut().by_index(entry.index) {
            let _ = content.take(most).read_to_end(&mut start);
        }
        start
    }

    /// Puts `entry` at the path `parts` of the destination.
    pub fn extract(&self, entry: &ZipEntry, parts: &[String], destination: &mut Destination) -> Result<(), Refusal> {
        if entry.is_folder {
            return destination.add_folder(parts);
        }
        if entry.is_encrypted {
            return Err(unacceptable(parts, "is protected by a password"));
        }
        // The reader would report this as damage, which is the student's fault.
        if !matches!(entry.compression, CompressionMethod::Stored | CompressionMethod::Deflated) {
            return Err(unreadable(&spell(parts), ZipError::UnsupportedArchive("not compressed by deflate")));
        }
        let mut zip = self.zip.borrow_mut();
        let content = zip.by_index(entry.index).map_err(|error| unreadable(&spell(parts), error))?;
        if !entry.is_link {
            return destination.add_file(parts, content, entry.stated_size, entry.is_executable);
        }
        let mut target = Vec::new();
        let read = content.take(MAX_LINK_BYTES).read_to_end(&mut target);
        read.map_err(|error| unreadable(&spell(parts), error.into()))?;
        destination.add_link(parts, &text::decode_name(&target))
    }
}

/// A folder that nothing added to it can leave or overfill.
pub struct Destination {
    root: PathBuf,
    quota: Quota,
    bytes: u64,
    files: usize,
    /// Each link, and where in this folder it leads.
    links: Vec<(Vec<String>, PathBuf)>,
}

impl Destination {
    pub fn new(root: &Path, quota: Quota) -> Result<Self, Refusal> {
        let made = fs::create_dir_all(root);
        made.map_err(|error| Refusal::Fault(format!("cannot make a folder to unpack in: {error}")))?;
        Ok(Self { root: root.to_owned(), quota, bytes: 0, files: 0, links: Vec::new() })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn path_of(&self, parts: &[String]) -> PathBuf {
        parts.iter().fold(self.root.clone(), |path, part| path.join(part))
    }

    /// Checks and counts a new entry, and makes the folders above it.
    fn admit(&mut self, parts: &[String]) -> Result<PathBuf, Refusal> {
        if parts.iter().any(|part| leaves(part)) {
            return Err(unacceptable(parts, "leads out of its folder"));
        }
        if parts.len() >= tree::MAX_DEPTH {
            return Err(unacceptable(parts, &format!("is {} or more folders deep", tree::MAX_DEPTH)));
        }
        let above = &parts[..parts.len().saturating_sub(1)];
        let new_folders = (1..=above.len()).rev().take_while(|&end| !self.path_of(&above[..end]).exists()).count();
        self.files += 1 + new_folders;
        if self.files > self.quota.files {
            return Err(Refusal::Unacceptable(format!("it has more than {} files and folders", self.quota.files)));
        }
        fs::create_dir_all(self.path_of(above)).map_err(|error| unwritable(parts, error))?;
        Ok(self.path_of(parts))
    }

    pub fn add_folder(&mut self, parts: &[String]) -> Result<(), Refusal> {
        fs::create_dir_all(self.admit(parts)?).map_err(|error| unwritable(parts, error))
    }

    pub fn add_file(
        &mut self,
        parts: &[String],
        mut content: impl Read,
        stated_size: u64,
        is_executable: bool,
    ) -> Result<(), Refusal> {
        let path = self.admit(parts)?;
        self.check_room(parts, stated_size)?;
        let mode = if is_executable { 0o755 } else { 0o644 };
        let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path);
        let mut file = file.map_err(|error| unwritable(parts, error))?;
        let mut buffer = [0; 32 << 10];
        loop {
            let length = match content.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(length) => length,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(unreadable(&spell(parts), error.into())),
            };
            self.check_room(parts, length as u64)?;
            self.bytes += length as u64;
            file.write_all(&buffer[..length]).map_err(|error| unwritable(parts, error))?;
        }
    }

    fn check_room(&self, parts: &[String], more: u64) -> Result<(), Refusal> {
        if self.bytes.saturating_add(more) > self.quota.bytes {
            return Err(unacceptable(parts, &format!("takes it past the limit of {} MiB", self.quota.bytes >> 20)));
        }
        Ok(())
    }

    /// Takes effect in [`Self::resolve_links`].
    pub fn add_link(&mut self, parts: &[String], target: &str) -> Result<(), Refusal> {
        self.admit(parts)?;
        let mut resolved = parts[..parts.len().saturating_sub(1)].to_vec();
        for part in split(target) {
            if !leaves(&part) {
                resolved.push(part);
            } else if part == ROOT || resolved.pop().is_none() {
                return Err(unacceptable(parts, "is a link that leads out of its folder"));
            }
        }
        self.links.push((parts.to_vec(), self.path_of(&resolved)));
        Ok(())
    }

    /// Makes each link to a file another name of that file, and returns the other links.
    pub fn resolve_links(&mut self) -> Result<Vec<Vec<String>>, Refusal> {
        let mut pending = std::mem::take(&mut self.links);
        for _ in 0..MAX_LINK_CHAIN {
            for (link, target) in pending.extract_if(.., |(_, target)| target.is_file()) {
                fs::hard_link(target, self.path_of(&link)).map_err(|error| unwritable(&link, error))?;
            }
        }
        Ok(pending.into_iter().map(|(link, _)| link).collect())
    }
}

fn unwritable(parts: &[String], error: io::Error) -> Refusal {
    match error.kind() {
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => unacceptable(parts, "clashes with another entry's name"),
        ErrorKind::InvalidFilename | ErrorKind::InvalidInput => unacceptable(parts, "is not a usable file name"),
        _ => Refusal::Fault(format!("cannot unpack {}: {error}", spell(parts))),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;

    fn unpacked(link_target: &str) -> anyhow::Result<tempfile::TempDir> {
        let top = tempfile::tempdir()?;
        let mut zip = ZipWriter::new(File::create(top.path().join("p.zip"))?);
        zip.start_file("bin\\run", SimpleFileOptions::default().unix_permissions(0o755))?;
        zip.write_all(b"text")?;
        zip.add_symlink("data/link", link_target, SimpleFileOptions::default())?;
        zip.finish()?;
        unpack(&top.path().join("p.zip"), &top.path().join("p"))?;
        Ok(top)
    }

    #[test]
    fn keeps_execute_bits_and_only_links_to_its_own_files() {
        let top = unpacked("../bin/run").unwrap();
        assert_ne!(top.path().join("p/bin/run").metadata().unwrap().permissions().mode() & 0o100, 0);
        assert_eq!(fs::read(top.path().join("p/data/link")).unwrap(), b"text");
        for (target, why) in [("../../p.zip", "leads out"), ("/bin/run", "leads out"), ("../bin", "not to a file")] {
            assert!(unpacked(target).unwrap_err().to_string().contains(why), "{target}");
        }
    }

    #[test]
    fn a_false_size_does_not_lift_the_quota() {
        let top = tempfile::tempdir().unwrap();
        let mut destination = Destination::new(top.path(), Quota { bytes: 1 << 20, files: 1 }).unwrap();
        let refusal = destination.add_file(&["endless".into()], io::repeat(0), 1, false).unwrap_err();
        assert_eq!(refusal.to_string(), "endless takes it past the limit of 1 MiB");
    }
}
