//! Starts one program. Between `vfork` and `execve` the child shares the worker's memory, so everything it needs
//! is prepared beforehand, and it only makes system calls.

use std::ffi::{CString, OsStr, c_char};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

use super::platform::{self, Containment};
use crate::exec::{Caps, Launch};

/// Drops what the judge's own caller left behind: open descriptors, and ignored or blocked signals.
pub fn forget_inheritance() {
    let open: Vec<i32> = crate::files::tree::numbered_entries(platform::OWN_DESCRIPTORS).collect();
    // SAFETY: this runs first in a new process, so no Rust value owns a descriptor above 2 or relies on a handler.
    // The set is initialised by `sigemptyset` before it is read.
    unsafe {
        for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
            libc::close(descriptor);
        }
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
        libc::umask(0o022);
    }
}

pub struct Spawner {
    /// Written by a child that could not start: an `execve` error, or the negated error of an earlier step.
    failure: &'static AtomicI32,
    stack: platform::ChildStack,
}

impl Spawner {
    pub fn new() -> io::Result<Self> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANON);
        // SAFETY: a new anonymous mapping aliases nothing.
        let page = unsafe { libc::mmap(std::ptr::null_mut(), size_of::<AtomicI32>(), access, kind, -1, 0) };
        if page == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the page is aligned, zeroed, never unmapped, and only used through this atomic.
        Ok(Self { failure: unsafe { AtomicI32::from_ptr(page.cast()) }, stack: platform::ChildStack::new() })
    }

    pub fn spawn(
        &mut self,
        launch: &Launch,
        limits: &[(Resource, Rlimit)],
        stdio: [BorrowedFd; 3],
        scratch: &Path,
        containment: &mut Containment,
    ) -> Result<Pid> {
        let words = Strings::new(launch.words.iter().enumerate().map(|(index, word)| {
            let start = if launch.scratch_words.contains(&index) { scratch } else { Path::new("") };
            start.join(word).into_os_string().into_vec()
        }))?;
        let private = ["HOME", "TMPDIR"].map(|name| (OsStr::new(name), scratch.as_os_str()));
        let private = private.into_iter().filter(|(name, _)| launch.environment.iter().all(|(set, _)| set != name));
        let variables = private.chain(launch.environment.iter().map(|(name, value)| (&**name, &**value)));
        let environment = Strings::new(variables.map(|(name, value)| [name.as_bytes(), value.as_bytes()].join(&b'=')))?;
        let folder = CString::new(launch.folder.as_deref().unwrap_or(scratch.as_os_str()).as_bytes())?;
        let failure = self.failure;
        failure.store(0, Ordering::SeqCst);
        let mut prepare = || -> io::Result<()> {
            rustix::stdio::dup2_stdin(stdio[0])?;
            rustix::stdio::dup2_stdout(stdio[1])?;
            rustix::stdio::dup2_stderr(stdio[2])?;
            rustix::process::chdir(folder.as_c_str())?;
            rustix::process::setpgid(None, None)?;
            for &(resource, limit) in limits {
                setrlimit(resource, limit)?;
            }
            containment.confine_child(launch)
        };
        let mut child = || {
            let errno = |error: io::Error| error.raw_os_error().unwrap_or(libc::EINVAL);
            let code = match prepare() {
                Err(error) => -errno(error),
                Ok(()) => {
                    // SAFETY: both arrays end in null and point to strings that outlive the call.
                    unsafe { libc::execve(words.pointers[0], words.pointers.as_ptr(), environment.pointers.as_ptr()) };
                    errno(io::Error::last_os_error())
                }
            };
            failure.store(code, Ordering::SeqCst);
        };
        self.stack.start_child(&mut child).context("cannot start a process")
    }

    /// Once the child has ended: why `execve` failed, if it did.
    pub fn exec_error(&self) -> Result<Option<i32>> {
        match self.failure.load(Ordering::SeqCst) {
            0 => Ok(None),
            errno if errno > 0 => Ok(Some(errno)),
            errno => bail!("cannot contain the program: {}", io::Error::from_raw_os_error(-errno)),
        }
    }
}

/// Backstops for when the worker is not there to watch. Address space is left free: runtimes reserve gigabytes.
pub fn resource_limits(caps: &Caps, scratch_cap: u64) -> Vec<(Resource, Rlimit)> {
    let within_ours = |resource, wanted: u64| {
        let value = Some(getrlimit(resource).maximum.map_or(wanted, |ours| ours.min(wanted)));
        (resource, Rlimit { current: value, maximum: value })
    };
    // A program may raise its own stack limit, since the memory limit covers the stack too.
    let (_, stack) = within_ours(Resource::Stack, caps.stack.next_multiple_of(1 << 20));
    vec![
        (Resource::Stack, Rlimit { maximum: getrlimit(Resource::Stack).maximum, ..stack }),
        within_ours(Resource::Fsize, scratch_cap.max(caps.output + 1)),
        within_ours(Resource::Cpu, caps.cpu.as_secs() + 2),
        // At 0 a core dump is still piped to the system's crash handler; at 1 it is not.
        within_ours(Resource::Core, 1),
    ]
}

/// A null-terminated array of C strings.
struct Strings {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl Strings {
    fn new(items: impl Iterator<Item = Vec<u8>>) -> Result<Self> {
        let owners = items.map(CString::new).collect::<Result<Vec<_>, _>>()?;
        let pointers = owners.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect();
        Ok(Self { pointers, _owners: owners })
    }
}
