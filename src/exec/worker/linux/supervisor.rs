//! Answers the calls that a run's [`RunFilter`] holds up, and notes where the `landlock` tier stood in the run's way.
//!
//! A program can change a path after the supervisor has read it. So no path decides what is allowed: Landlock does.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use libc::{O_ACCMODE, O_CLOEXEC, O_RDWR, O_TMPFILE, seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp};
use rustix::process::{Pid, getpgid};

use super::run_filter::{Concern, RunFilter};
use crate::exec::wire::Setup;
use crate::exec::{Ending, Shortage};

/// The `namespaces` tier gives each run these folders to itself.
const SHARED_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];
/// The JVM and Mono try to create these for every program, and do without them.
const ROUTINE_FILES: [&str; 2] = ["hsperfdata_", "mono."];

enum Reply {
    Proceed,
    Return(i64),
    Fail(i32),
}

pub struct Supervisor<'a> {
    filter: &'a RunFilter,
    setup: &'a Setup,
    listener: Option<OwnedFd>,
    /// Every process of the run is in this group.
    group: Pid,
    /// The first thing that the run was refused.
    refused: Option<String>,
    /// The first thing that it may not have got, though it was told nothing.
    missed: Option<&'static str>,
    /// The run got a temporary file, or signalled one of its own processes.
    pub was_needed: bool,
}

impl<'a> Supervisor<'a> {
    pub fn new(filter: &'a RunFilter, setup: &'a Setup, group: Pid) -> Self {
        Self { filter, setup, listener: filter.take_listener(), group, refused: None, missed: None, was_needed: false }
    }

    /// It is readable while a call waits for [`Self::answer`].
    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    pub fn answer(&mut self) {
        // SAFETY: the struct is plain integers, and the kernel wants it zeroed.
        let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
        let answered = self.ioctl(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call).and_then(|_| {
            let (flags, val, error) = match self.decide(&call) {
                Reply::Proceed => (libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32, 0, 0),
                Reply::Return(value) => (0, value, 0),
                Reply::Fail(errno) => (0, 0, -errno),
            };
            self.ioctl(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut seccomp_notif_resp { id: call.id, val, error, flags })
        });
        // A signal ends the wait, and the call may then fail where by hand it would not.
        if answered.is_err() {
            self.missed.get_or_insert("finish a system call before a signal came");
        }
    }

    /// `argument` must be of the type that `request` takes.
    fn ioctl<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<i32> {
        let listener = self.listener.as_ref().ok_or(io::ErrorKind::NotConnected)?;
        // SAFETY: each caller in this file passes the struct that its request reads or fills.
        match unsafe { libc::ioctl(listener.as_raw_fd(), request, std::ptr::from_mut(argument)) } {
            -1 => Err(io::Error::last_os_error()),
            result => Ok(result),
        }
    }

    fn decide(&mut self, call: &seccomp_notif) -> Reply {
        match self.filter.concern_with(call.data.nr.into()) {
            Some(Concern::Opens(path)) if call.data.args[path + 1] as i32 & O_TMPFILE == O_TMPFILE => {
                let opened = self.open_unnamed(call, path);
                self.was_needed |= opened.is_some();
                opened.map_or(Reply::Proceed, |descriptor| Reply::Return(descriptor.into()))
            }
            Some(Concern::Opens(path) | Concern::Creates(path)) => {
                self.note_creation(call, path);
                Reply::Proceed
            }
            Some(Concern::Signals) => {
                self.was_needed = true;
                self.signal(call.data.args[0] as i32)
            }
            Some(Concern::Refused(deed)) => {
                self.refused.get_or_insert(deed.into());
                Reply::Fail(libc::EPERM)
            }
            Some(Concern::Ignored(deed)) => {
                self.missed.get_or_insert(deed);
                Reply::Return(0)
            }
            Some(Concern::Limited(deed)) => {
                self.missed.get_or_insert(deed);
                Reply::Proceed
            }
            None => Reply::Fail(libc::ENOSYS),
        }
    }

    /// A negative `target` is a process group.
    fn signal(&self, target: i32) -> Reply {
        let group = match Pid::from_raw(target.max(0)) {
            Some(process) => getpgid(Some(process)).map(Pid::as_raw_pid),
            None => Ok(target.wrapping_neg()),
        };
        match group {
            Ok(group) if group == self.group.as_raw_pid() => Reply::Proceed,
            Ok(_) => Reply::Fail(libc::EPERM),
            Err(errno) => Reply::Fail(errno.raw_os_error()),
        }
    }

    /// Gives `tmpfile()` a file in the scratch folder in place of one in `/tmp`, and returns the program's descriptor.
    fn open_unnamed(&self, call: &seccomp_notif, path: usize) -> Option<i32> {
        path_in(call, path).ok().filter(|folder| is_shared(folder))?;
        let (flags, scratch) = (call.data.args[path + 1] as i32, self.setup.scratch.as_ref()?);
        let mut options = File::options();
        options.write(true).read(flags & O_ACCMODE == O_RDWR).custom_flags(O_TMPFILE | libc::O_EXCL).mode(0o600);
        let file = options.open(scratch).ok()?;
        let (srcfd, newfd_flags) = (file.as_raw_fd() as u32, (flags & O_CLOEXEC) as u32);
        let mut addition = seccomp_notif_addfd { id: call.id, flags: 0, srcfd, newfd: 0, newfd_flags };
        self.ioctl(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition).ok()
    }

    fn note_creation(&mut self, call: &seccomp_notif, path: usize) {
        let Ok(path) = path_in(call, path) else {
            self.missed.get_or_insert("create a file");
            return;
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // `mkdir -p` tries every folder on the way to one that the run may write in.
        let mut writable = self.setup.scratch.iter().chain(&self.setup.view.writable);
        if let Some(folder) = path.parent().filter(|folder| is_shared(folder))
            && !ROUTINE_FILES.iter().any(|start| name.starts_with(start))
            && !writable.any(|writable| Path::new(writable).starts_with(&path))
        {
            self.refused.get_or_insert(format!("write in {}", folder.display()));
        }
    }

    /// How this tier may have caused a failure of the run, which ended so and printed `stderr`.
    pub fn shortage(&self, ending: &Ending, stderr: &str) -> Option<Shortage> {
        let was_denied = stderr.contains("Permission denied") || stderr.contains("not permitted");
        let (deed, is_evident) = match (&self.refused, self.missed) {
            (Some(deed), _) => (deed.as_str(), true),
            (None, Some(deed)) => (deed, *ending == Ending::IdleLimit || (was_denied && *ending != Ending::Exited(0))),
            (None, None) if self.listener.is_none() && *ending != Ending::Exited(0) => {
                ("write in /tmp, and in this container it cannot tell whether one tried", was_denied)
            }
            (None, None) => return None,
        };
        let cause = format!(
            "the landlock sandbox does not let a program {deed}; `judgekit doctor` says how to get one that does"
        );
        Some(Shortage { cause, is_evident })
    }
}

fn is_shared(folder: &Path) -> bool {
    SHARED_FOLDERS.iter().any(|shared| folder == Path::new(shared))
}

/// The absolute path in this argument of the call.
fn path_in(call: &seccomp_notif, argument: usize) -> io::Result<PathBuf> {
    let (process, mut bytes) = (PathBuf::from(format!("/proc/{}", call.pid)), [0; libc::PATH_MAX as usize]);
    let length = File::open(process.join("mem"))?.read_at(&mut bytes, call.data.args[argument])?;
    let text = CStr::from_bytes_until_nul(&bytes[..length]).map_err(io::Error::other)?;
    let path = Path::new(OsStr::from_bytes(text.to_bytes()));
    Ok(if path.is_absolute() { path.to_owned() } else { fs::read_link(process.join("cwd"))?.join(path) })
}
