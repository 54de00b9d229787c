//! The one folder a program may write in. It is emptied after every run.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File, FileTimes, Metadata, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::exec::pack::Packed;
use crate::exec::{Launch, Placed, Spool, View};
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
    fixtures: Vec<OsString>,
    /// Folders that no file system of ours keeps under the cap.
    uncapped: Vec<PathBuf>,
    mounted: bool,
    pub cap: u64,
}

impl Scratch {
    pub fn new(on_host: Option<PathBuf>, view: &View) -> io::Result<Self> {
        let uncapped = on_host.iter().cloned().chain(view.writable.iter().map(PathBuf::from)).collect();
        let mounted = on_host.is_none();
        let root = on_host.unwrap_or_else(|| MOUNT_POINT.into());
        let folder = if mounted { MOUNTED_FOLDER.into() } else { root.clone() };
        let fixtures = fs::read_dir(&root)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
        let identity = fs::metadata(&folder)?;
        Ok(Self { root, folder, identity, fixtures, uncapped, mounted, cap: view.scratch_bytes })
    }

    pub fn reset(&self) -> io::Result<()> {
        if !self.mounted {
            return empty(&self.root, &[]);
        }
        renew(&self.root, &self.fixtures)?;
        if fs::symlink_metadata(&self.folder)?.ino() != self.identity.ino() {
            return Err(io::Error::other("the program replaced its scratch folder"));
        }
        renew(&self.folder, &[])
    }

    pub fn fill<'a>(
        &self,
        launch: &Launch,
        packs: Vec<(&[Packed], File)>,
        files: impl Iterator<Item = (&'a String, File)>,
    ) -> io::Result<()> {
        let create = |name: &Path, mode| {
            let path = self.folder.join(name);
            if name.components().count() > 1 {
                fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            }
            File::options().write(true).create_new(true).mode(mode).open(path)
        };
        // What is collected must be the run's own work.
        let is_collected = |name: &OsString| launch.collect.iter().any(|wanted| Path::new(name).starts_with(wanted));
        for item in &launch.placed {
            match item {
                Placed::Folder(name) => fs::create_dir_all(self.folder.join(name))?,
                Placed::Link { name, .. } | Placed::Copy { name, .. } if is_collected(name) => {}
                Placed::Link { name, target } => symlink(target, self.folder.join(name))?,
                Placed::Copy { name, of } => {
                    let (mut original, mut copy) = (File::open(of)?, create(name.as_ref(), 0o777)?);
                    io::copy(&mut original, &mut copy)?;
                    // Make would build again if the copies' dates were in another order.
                    copy.set_modified(original.metadata()?.modified()?)?;
                }
            }
        }
        for (entries, bytes) in packs {
            let mut bytes = Spool::new(&bytes);
            for Packed { name, size, is_executable } in entries {
                let Some(size) = *size else {
                    self.make_folders(name.as_ref())?;
                    continue;
                };
                self.make_way(name.as_ref())?;
                let mut file = create(name.as_ref(), if *is_executable { 0o777 } else { 0o666 })?;
                io::copy(&mut bytes.by_ref().take(size), &mut file)?;
            }
        }
        for (name, file) in files {
            self.make_way(name.as_ref())?;
            io::copy(&mut Spool::new(&file), &mut create(name.as_ref(), 0o666)?)?;
        }
        Ok(())
    }

    fn make_way(&self, name: &Path) -> io::Result<()> {
        self.make_folders(name.parent().unwrap_or(Path::new("")))?;
        tree::remove(&self.folder.join(name))
    }

    /// A program's own file or link may stand where a folder is needed, and gives way.
    fn make_folders(&self, name: &Path) -> io::Result<()> {
        let mut path = self.folder.clone();
        for part in name {
            path.push(part);
            if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                tree::remove(&path)?;
                fs::create_dir(&path)?;
            }
        }
        Ok(())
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

fn empty(folder: &Path, kept: &[OsString]) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !kept.contains(&entry.file_name()) {
            tree::remove(&entry.path())?;
        }
    }
    Ok(())
}

/// Also undoes changes to the folder's own mode and times, which could carry a note to the next case.
fn renew(folder: &Path, kept: &[OsString]) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    empty(folder, kept)?;
    let now = SystemTime::now();
    File::open(folder)?.set_times(FileTimes::new().set_accessed(now).set_modified(now))
}
