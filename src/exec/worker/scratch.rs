//! The one folder a program may write in. It is emptied after every run.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, FileTimes, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::exec::View;
use crate::files::tree;

/// Where the namespace tier mounts the scratch space, so that programs which insist on `/tmp` work.
pub const MOUNT_POINT: &str = "/tmp";
/// Where programs start in that tier.
pub const MOUNTED_FOLDER: &str = "/tmp/judgekit-scratch";
/// What an entry costs against the cap, however little it holds.
pub const BYTES_PER_ENTRY: u64 = 4096;

pub struct Scratch {
    root: PathBuf,
    /// Programs start here.
    pub folder: PathBuf,
    /// Of `folder`, as it was when the rules were made.
    identity: Metadata,
    /// What `root` starts with: `folder`, and mount points that lead to granted paths.
    fixtures: HashSet<OsString>,
    overlay: Option<Overlay>,
    /// Of `root` and `folder`. Most runs touch neither, and then nothing needs to be undone.
    when_clean: Option<[Stamp; 2]>,
    /// Folders that no file system of ours keeps under the cap.
    uncapped: Vec<PathBuf>,
    mounted: bool,
    pub cap: u64,
}

/// All that a program can change of a folder in memory. Its size there counts its entries, which no change of its times
/// can hide.
#[derive(PartialEq)]
struct Stamp {
    identity: (u64, u32, u64),
    times: [(i64, i64); 3],
}

impl Stamp {
    fn of(folder: &Path) -> io::Result<Self> {
        let it = fs::symlink_metadata(folder)?;
        let times = [(it.atime(), it.atime_nsec()), (it.mtime(), it.mtime_nsec()), (it.ctime(), it.ctime_nsec())];
        Ok(Self { identity: (it.ino(), it.mode(), it.size()), times })
    }
}

/// What an overlay on the scratch folder is made of.
struct Overlay {
    /// The names in the view's layers.
    given: HashSet<OsString>,
    /// The upper folder, which has an entry for each name that a run made, changed or removed.
    changes: File,
}

impl Scratch {
    /// If the view has layers, `changes` is the upper folder of their overlay.
    pub fn new(on_host: Option<PathBuf>, view: &View, changes: Option<File>) -> io::Result<Self> {
        let uncapped = on_host.iter().cloned().chain(view.writable.iter().map(PathBuf::from)).collect();
        let mounted = on_host.is_none();
        let root = on_host.unwrap_or_else(|| MOUNT_POINT.into());
        let folder = if mounted { MOUNTED_FOLDER.into() } else { root.clone() };
        let (fixtures, given) = (names_in(&root)?, names_in(&folder)?);
        let (identity, overlay) = (fs::metadata(&folder)?, changes.map(|changes| Overlay { given, changes }));
        Ok(Self {
            root,
            folder,
            identity,
            fixtures,
            overlay,
            when_clean: None,
            uncapped,
            mounted,
            cap: view.scratch_bytes,
        })
    }

    /// Fails if the folder cannot be made as it was.
    pub fn reset(&mut self) -> io::Result<()> {
        if !self.mounted {
            return remove(&self.root, names_in(&self.root)?);
        }
        if self.when_clean != Some(self.stamps()?) {
            self.renew_both()?;
            self.when_clean = Some(self.stamps()?);
        }
        Ok(())
    }

    fn stamps(&self) -> io::Result<[Stamp; 2]> {
        Ok([Stamp::of(&self.root)?, Stamp::of(&self.folder)?])
    }

    fn renew_both(&self) -> io::Result<()> {
        renew(&self.root, || Ok(&names_in(&self.root)? - &self.fixtures))?;
        if fs::symlink_metadata(&self.folder)?.ino() != self.identity.ino() {
            return Err(io::Error::other("the program replaced its scratch folder"));
        }
        renew(&self.folder, || self.overlay.as_ref().map_or_else(|| names_in(&self.folder), Overlay::added))
    }

    /// The name itself or, if it ends in `/`, the names in that folder.
    pub fn expand(&self, name: String) -> Vec<String> {
        if !name.ends_with('/') {
            return vec![name];
        }
        let entries = fs::read_dir(self.folder.join(&name)).into_iter().flatten().flatten();
        entries.filter_map(|entry| Some(format!("{name}{}", entry.file_name().to_str()?))).collect()
    }

    /// Opens a file that the program left. The worker can read more than the program, so it follows no link.
    pub fn open(&self, name: &str) -> Option<File> {
        let path = self.folder.join(name);
        let mut parents = path.ancestors().skip(1).take_while(|parent| *parent != self.root);
        if parents.any(Path::is_symlink) {
            return None;
        }
        let file = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path).ok()?;
        file.metadata().ok()?.is_file().then_some(file)
    }

    /// A folder that the run writes in, if its disk is full.
    pub fn on_full_disk(&self) -> Option<&PathBuf> {
        self.uncapped.iter().find(|folder| tree::disk_is_full(folder))
    }

    /// `unlinked` gives the files that the run holds open but that no folder lists.
    pub fn is_full(&self, unlinked: impl FnOnce() -> Vec<Metadata>) -> bool {
        let exhausted = |space: rustix::fs::StatVfs| space.f_bavail == 0 || space.f_favail == 0;
        if self.mounted && rustix::fs::statvfs(&self.root).is_ok_and(exhausted) {
            return true;
        }
        let cost = |file: &Metadata| (file.blocks() * 512).max(BYTES_PER_ENTRY);
        let mut used = 0;
        if !self.mounted {
            let mut counted = HashSet::new();
            let is_ours = |file: &Metadata| file.dev() == self.identity.dev() && counted.insert(file.ino());
            used = unlinked().into_iter().filter(is_ours).map(|file| cost(&file)).sum();
        }
        used >= self.cap
            || self.uncapped.iter().flat_map(|folder| WalkDir::new(folder).min_depth(1)).any(|entry| {
                used += match entry.and_then(|entry| entry.metadata()) {
                    Ok(metadata) => cost(&metadata),
                    Err(error) if error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::NotFound) => 0,
                    // What cannot be measured could hide any amount.
                    Err(_) => self.cap,
                };
                used >= self.cap
            })
    }
}

impl Overlay {
    /// The names that a run added. Fails if it touched what it was given, as only a new mount can undo that.
    fn added(&self) -> io::Result<HashSet<OsString>> {
        let mut names = HashSet::new();
        for entry in rustix::fs::Dir::read_from(&self.changes)? {
            names.insert(OsStr::from_bytes(entry?.file_name().to_bytes()).to_owned());
        }
        names.retain(|name| name != "." && name != "..");
        if names.is_disjoint(&self.given) { Ok(names) } else { Err(io::Error::other("the program changed its files")) }
    }
}

fn names_in(folder: &Path) -> io::Result<HashSet<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}

fn remove(folder: &Path, names: HashSet<OsString>) -> io::Result<()> {
    names.iter().try_for_each(|name| tree::remove(&folder.join(name)))
}

/// Removes what was `added`, and undoes changes to the folder's mode and times, which could carry a note to the next case.
fn renew(folder: &Path, added: impl FnOnce() -> io::Result<HashSet<OsString>>) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    remove(folder, added()?)?;
    let now = SystemTime::now();
    File::open(folder)?.set_times(FileTimes::new().set_accessed(now).set_modified(now))
}
