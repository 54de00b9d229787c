//! The one folder a program may write in. It is emptied after every run.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::exec::{Placed, Spool, View};
use crate::files::tree;

/// Where the namespace tier mounts the scratch space, so that programs which insist on `/tmp` work.
pub const MOUNT_POINT: &str = "/tmp";
/// What an entry costs against the cap, however little it holds.
pub const BYTES_PER_ENTRY: u64 = 4096;

pub struct Scratch {
    root: PathBuf,
    /// Programs start here.
    pub folder: PathBuf,
    /// Mount points in `root` that lead to granted paths.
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
        let folder = if mounted { root.join("judgekit-scratch") } else { root.clone() };
        let fixtures = fs::read_dir(&root)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
        let scratch = Self { root, folder, fixtures, uncapped, mounted, cap: view.scratch_bytes };
        scratch.reset()?;
        Ok(scratch)
    }

    pub fn reset(&self) -> io::Result<()> {
        if self.mounted {
            fs::set_permissions(&self.root, Permissions::from_mode(0o700))?;
        }
        for entry in fs::read_dir(&self.root)? {
            let entry = entry?;
            if !self.fixtures.contains(&entry.file_name()) {
                tree::remove(&entry.path())?;
            }
        }
        if self.mounted { fs::create_dir(&self.folder) } else { Ok(()) }
    }

    pub fn furnish<'a>(&self, placed: &[Placed], files: impl Iterator<Item = (&'a String, File)>) -> io::Result<()> {
        for item in placed {
            match item {
                Placed::Folder(name) => fs::create_dir_all(self.folder.join(name))?,
                Placed::Link { name, target } => symlink(target, self.folder.join(name))?,
            }
        }
        for (name, file) in files {
            let path = self.folder.join(name);
            if name.contains('/') {
                fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            }
            io::copy(&mut Spool::new(&file), &mut File::create_new(path)?)?;
        }
        Ok(())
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

    pub fn is_full(&self) -> bool {
        let exhausted = |space: rustix::fs::StatVfs| space.f_bavail == 0 || space.f_favail == 0;
        if self.mounted && rustix::fs::statvfs(&self.root).is_ok_and(exhausted) {
            return true;
        }
        let mut used = 0;
        self.uncapped.iter().flat_map(|folder| WalkDir::new(folder).min_depth(1)).any(|entry| {
            used += match entry.and_then(|entry| entry.metadata()) {
                Ok(metadata) => (metadata.blocks() * 512).max(BYTES_PER_ENTRY),
                Err(error) if error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::NotFound) => 0,
                // What cannot be measured could hide any amount.
                Err(_) => self.cap,
            };
            used >= self.cap
        })
    }
}
