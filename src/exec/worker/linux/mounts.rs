//! Builds a root file system that holds a [`View`] and nothing else.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::thread::UnshareFlags;

use crate::exec::View;
use crate::exec::worker::scratch::{BYTES_PER_ENTRY, MOUNT_POINT, MOUNTED_FOLDER};

pub const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// The new root is assembled over a folder that always exists and from which nothing is granted.
const STAGE: &str = "/sys";

/// Programs find the scratch space here too.
const SHARED_MEMORY: &str = "/dev/shm";

const LINKS: [(&str, &str); 5] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    (SHARED_MEMORY, MOUNT_POINT),
];

/// Returns the upper folder of the overlay, if the view has layers.
pub fn enter_new_root(view: &View) -> Result<Option<File>> {
    // SAFETY: the descriptor table is not among the things unshared.
    unsafe { rustix::thread::unshare_unsafe(UnshareFlags::NEWNS) }.context("cannot create a mount namespace")?;
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).context("cannot mount")?;
    mount_memory(Path::new(STAGE), "mode=755")?;
    let entries = view.scratch_bytes / BYTES_PER_ENTRY;
    let scratch = staged(MOUNT_POINT);
    mount_memory(&scratch, &format!("mode=700,size={},nr_inodes={entries}", view.scratch_bytes))?;
    fs::create_dir(staged(MOUNTED_FOLDER))?;
    let changes = (!view.layers.is_empty()).then(|| mount_overlay(&view.layers)).transpose()?;

    let mut root = NewRoot::default();
    for path in &view.readable {
        root.bind(Path::new(path), true)?;
    }
    for path in view.writable.iter().map(Path::new).chain(DEVICES.map(Path::new)) {
        root.bind(path, path.starts_with("/dev") && !path.is_dir())?;
    }
    for folder in &view.empty {
        fs::create_dir_all(root.make_room(&Path::new(folder).join("_"))?.with_file_name(""))?;
    }
    for (link, target) in &view.links {
        symlink(target, root.make_room(Path::new(link))?)?;
    }
    root.frames.iter().try_for_each(|frame| make_read_only(frame, 0))?;
    // A link would do, but a program's real path would then differ from the one that the judge knows it by.
    if root.uses_shared_memory {
        fs::create_dir_all(staged(SHARED_MEMORY))?;
        mount::mount_bind_recursive(&scratch, staged(SHARED_MEMORY)).context("cannot mount /dev/shm")?;
    }
    // A granted path may already have taken one of these places.
    for (link, target) in LINKS.into_iter().filter(|(link, _)| !staged(link).exists()) {
        symlink(target, staged(link))?;
    }

    fs::create_dir(staged("/proc"))?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC | MountFlags::RDONLY;
    mount::mount("proc", staged("/proc"), "proc", flags, None).context("cannot mount /proc")?;
    make_read_only(Path::new(STAGE), 0)?;
    rustix::process::chdir(STAGE)?;
    rustix::process::pivot_root(".", ".").context("cannot change the root")?;
    mount::unmount(".", UnmountFlags::DETACH)?;
    rustix::process::chdir("/")?;
    Ok(changes)
}

/// Shows the layers in the scratch folder. That folder itself takes the changes, and is returned.
fn mount_overlay(layers: &[OsString]) -> Result<File> {
    let (upper, work) = (staged(MOUNTED_FOLDER), staged(MOUNT_POINT).join(".judgekit-overlay"));
    fs::create_dir(&work)?;
    // Descriptors stand for the paths, in which a comma or a colon would be read as syntax.
    let layers = layers.iter().map(File::open).collect::<io::Result<Vec<_>>>()?;
    let lower: Vec<_> = layers.iter().map(|layer| format!("/proc/self/fd/{}", layer.as_raw_fd())).collect();
    let options =
        format!("lowerdir={},upperdir={},workdir={},userxattr", lower.join(":"), upper.display(), work.display());
    let (changes, flags) = (File::open(&upper)?, MountFlags::NOSUID | MountFlags::NODEV);
    mount::mount("overlay", &upper, "overlay", flags, CString::new(options)?.as_c_str())
        .context("cannot mount an overlay")?;
    // A program could leave a note for the next case there.
    mount_memory(&work, "mode=755")?;
    make_read_only(&work, 0)?;
    Ok(changes)
}

fn staged(path: impl AsRef<Path>) -> PathBuf {
    Path::new(STAGE).join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

#[derive(Default)]
struct NewRoot {
    /// Small file systems inside the scratch space, which keep the way to a path granted under `/tmp` read-only.
    frames: Vec<PathBuf>,
    /// Some path lies under `/dev/shm`. It is placed in the scratch space, so that that folder stays writable.
    uses_shared_memory: bool,
}

impl NewRoot {
    /// Creates the parents of `path` in the new root, and returns its place there.
    fn make_room(&mut self, path: &Path) -> Result<PathBuf> {
        let in_memory = path.strip_prefix(SHARED_MEMORY).ok().filter(|inner| inner.iter().next().is_some());
        self.uses_shared_memory |= in_memory.is_some();
        let path = &in_memory.map_or(path.to_owned(), |inner| Path::new(MOUNT_POINT).join(inner));
        let parent = path.parent().unwrap_or(path);
        if let Some(first) = parent.strip_prefix(MOUNT_POINT).ok().and_then(|inner| inner.iter().next()) {
            let frame = staged(MOUNT_POINT).join(first);
            if !frame.exists() {
                mount_memory(&frame, "mode=755")?;
                self.frames.push(frame);
            }
        }
        fs::create_dir_all(staged(parent))?;
        Ok(staged(path))
    }

    fn bind(&mut self, path: &Path, read_only: bool) -> Result<()> {
        let mut bind = || -> Result<()> {
            let is_folder = fs::metadata(path)?.is_dir();
            let place = self.make_room(path)?;
            if is_folder {
                fs::create_dir_all(&place)?;
            } else if !place.exists() {
                File::create(&place)?;
            }
            mount::mount_bind_recursive(path, &place)?;
            if read_only { make_read_only(&place, libc::AT_RECURSIVE) } else { Ok(()) }
        };
        bind().with_context(|| format!("cannot mount {}", path.display()))
    }
}

fn mount_memory(place: &Path, options: &str) -> Result<()> {
    fs::create_dir_all(place)?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV;
    mount::mount("tmpfs", place, "tmpfs", flags, CString::new(options)?.as_c_str()).context("cannot mount a tmpfs")
}

fn make_read_only(place: &Path, flags: i32) -> Result<()> {
    let path = CString::new(place.as_os_str().as_bytes())?;
    let attributes: [u64; 4] = [libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0, 0, 0];
    let size = size_of_val(&attributes);
    // SAFETY: the path is a C string, and `attributes` has the layout and the stated size of `struct mount_attr`.
    match unsafe { libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), flags, &attributes, size) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()).context("cannot make a mount read-only"),
    }
}
