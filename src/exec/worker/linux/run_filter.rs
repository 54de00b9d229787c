//! The seccomp filter that each run gets in the `landlock` tier, for the calls that `namespaces` would allow.
//!
//! In a supervised run, such a call waits for the worker's `Supervisor`. That lets it
//! through if it is harmless, and otherwise notes that the run did not get what it asked for.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use anyhow::Result;
use libc::*;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use seccompiler::BpfProgram;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};

use super::ruleset::{WITH_MOVES, WITH_SCOPES, WITH_TRUNCATE};
use super::syscalls::{Answer, Condition, OPENS, compile};

const SYS_FCHMODAT2: c_long = 452;
const F_SETOWN_EX: u64 = 15;
const IOCTL_SET_SIGNAL_OWNER: [u64; 2] = [0x8901, 0x8902];
/// Stands for the child's process id until that is known.
const OWN_PID: u32 = 0x7ead_beef;

/// Why a call is watched. The texts say what the program was about to do.
#[derive(Clone, Copy)]
pub enum Concern {
    /// It opens the path in this argument to create a file. Its flags and its mode follow.
    Opens(usize),
    /// It creates the path in this argument.
    Creates(usize),
    /// It signals the process or the group in its first argument.
    Signals,
    /// It fails.
    Refused(&'static str),
    /// It reports success, and does nothing.
    Ignored(&'static str),
    /// Landlock decides, and may refuse more than is needed.
    Limited(&'static str),
}

fn watched_calls(landlock: u32) -> Vec<(c_long, Vec<Condition>, Concern)> {
    use Concern::*;
    let has_flag = |argument, flag: c_int| (argument, MaskedEq(flag as u64), flag as u64);
    // Landlock does not guard modes and times.
    let (mode, times) = (Ignored("change a file's mode"), Ignored("set a file's times"));
    // One process group holds the whole run, so that one signal ends it.
    let group = Ignored("start a process group");
    let mut always = vec![
        (SYS_mkdirat, Creates(1)),
        (SYS_mknodat, Creates(1)),
        (SYS_fchmod, mode),
        (SYS_fchmodat, mode),
        (SYS_FCHMODAT2, mode),
        (SYS_setsid, group),
        (SYS_setpgid, group),
        (SYS_bind, Refused("listen on a Unix socket")),
        (SYS_inotify_add_watch, Refused("watch a file")),
    ];
    #[cfg(target_arch = "x86_64")]
    always.extend([
        (SYS_creat, Creates(0)),
        (SYS_mkdir, Creates(0)),
        (SYS_mknod, Creates(0)),
        (SYS_chmod, mode),
        (SYS_utime, times),
        (SYS_utimes, times),
        (SYS_futimesat, times),
    ]);
    if landlock < WITH_TRUNCATE {
        always.push((SYS_truncate, Refused("truncate a file by its path")));
    }
    if landlock < WITH_MOVES {
        let moves = Limited("move a file to another folder");
        always.extend([(SYS_renameat2, moves), (SYS_linkat, moves)]);
        #[cfg(target_arch = "x86_64")]
        always.extend([(SYS_rename, moves), (SYS_renameat, moves), (SYS_link, moves)]);
    }
    let mut calls: Vec<_> = always.into_iter().map(|(call, concern)| (call, Vec::new(), concern)).collect();
    for &(call, flags) in OPENS {
        calls.extend([O_CREAT, O_TMPFILE].map(|flag| (call, vec![has_flag(flags, flag)], Opens(flags as usize - 1))));
    }
    // A plain `touch` names no times, and loses nothing.
    calls.push((SYS_utimensat, vec![(2, Ne, 0)], times));
    // Unlike a stream, a datagram socket can send to any path.
    for kind in [SOCK_DGRAM, SOCK_RAW] {
        let is_kind = (1, MaskedEq(0xf), kind as u64);
        calls.extend([SYS_socket, SYS_socketpair].map(|call| (call, vec![is_kind.clone()], Refused("use datagrams"))));
    }
    if landlock < WITH_SCOPES {
        let is_other = (0, Ne, OWN_PID.into());
        calls.push((SYS_kill, vec![is_other.clone(), (0, Ne, 0)], Signals));
        let to_one = [SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
        calls.extend(to_one.map(|call| (call, vec![is_other.clone()], Signals)));
    }
    calls
}

/// A filter, and the places in it that hold the child's process id.
struct Program(BpfProgram, Vec<usize>);

impl Program {
    fn new(landlock: u32, has_listener: bool) -> Result<Self> {
        let (mut watched, mut denied, mut ignored) =
            (Answer::by_listener(), Answer::new(EPERM, &[]), Answer::new(0, &[]));
        for (call, conditions, concern) in watched_calls(landlock) {
            match concern {
                _ if has_listener => watched.when(call, &conditions)?,
                Concern::Signals | Concern::Refused(_) => denied.when(call, &conditions)?,
                Concern::Ignored(_) => ignored.when(call, &conditions)?,
                Concern::Opens(_) | Concern::Creates(_) | Concern::Limited(_) => {}
            }
        }
        // A listener of the program's own would answer in the supervisor's place.
        let new_listener = SECCOMP_FILTER_FLAG_NEW_LISTENER;
        denied.when(SYS_seccomp, &[(1, MaskedEq(new_listener), new_listener)])?;
        if landlock < WITH_SCOPES {
            denied.when(SYS_pidfd_send_signal, &[])?;
            for command in [F_SETOWN as u64, F_SETOWN_EX] {
                denied.when(SYS_fcntl, &[(1, Eq, command)])?;
            }
            for request in IOCTL_SET_SIGNAL_OWNER {
                denied.when(SYS_ioctl, &[(1, Eq, request)])?;
            }
        }
        let program = compile(vec![watched, denied, ignored, Answer::new(0, &[SYS_utimensat])])?;
        let pid_slots = (0..program.len()).filter(|&index| program[index].k == OWN_PID).collect();
        Ok(Self(program, pid_slots))
    }

    /// Returns what the system call does.
    fn install(&mut self, flags: c_ulong) -> io::Result<c_long> {
        let (Self(program, pid_slots), pid) = (self, rustix::process::getpid().as_raw_pid() as u32);
        pid_slots.iter().for_each(|&slot| program[slot].k = pid);
        let program = sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
        // SAFETY: the crate's instructions have the kernel's layout, and they outlive the call.
        match unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program) } {
            -1 => Err(io::Error::last_os_error()),
            result => Ok(result),
        }
    }
}

pub struct RunFilter {
    concerns: Vec<(c_long, Concern)>,
    watched: Program,
    unwatched: Program,
    /// The child sends its listener from the first socket to the second.
    sockets: (UnixStream, UnixStream),
}

impl RunFilter {
    pub fn new(landlock: u32) -> Result<Self> {
        Ok(Self {
            concerns: watched_calls(landlock).into_iter().map(|(call, _, concern)| (call, concern)).collect(),
            watched: Program::new(landlock, true)?,
            unwatched: Program::new(landlock, false)?,
            sockets: UnixStream::pair()?,
        })
    }

    pub fn concern_with(&self, call: c_long) -> Option<Concern> {
        self.concerns.iter().find(|(watched, _)| *watched == call).map(|(_, concern)| *concern)
    }

    /// Runs in the vforked child, so it must not allocate.
    pub fn install(&mut self, is_supervised: bool) -> io::Result<()> {
        let listener = match is_supervised.then(|| self.watched.install(SECCOMP_FILTER_FLAG_NEW_LISTENER)) {
            // SAFETY: the call has just opened this descriptor, and nothing else owns it.
            Some(Ok(descriptor)) => unsafe { OwnedFd::from_raw_fd(descriptor as c_int) },
            // A process may have only one listener, and some container managers hold that already.
            Some(Err(_)) | None => return self.unwatched.install(0).map(drop),
        };
        let (mut space, descriptors) = ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [listener.as_fd()]);
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        rustix::net::sendmsg(&self.sockets.0, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
        Ok(())
    }

    /// The listener of the child that was just started, if it could have one.
    pub fn take_listener(&self) -> Option<OwnedFd> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (mut control, flags) =
            (RecvAncillaryBuffer::new(&mut space), RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC);
        rustix::net::recvmsg(&self.sockets.1, &mut [IoSliceMut::new(&mut [0])], &mut control, flags).ok()?;
        match control.drain().next()? {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        }
    }
}
