//! Seccomp filters, for what namespaces and Landlock leave open.

use std::collections::BTreeMap;
use std::io;

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::ruleset::{WITH_SCOPES, WITH_TRUNCATE};
use crate::model::Tier;

/// Calls that reach other processes, keep state or memory past a run, or open up more of the kernel.
const FORBIDDEN: &[c_long] = &[
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_process_madvise,
    SYS_pidfd_getfd,
    SYS_migrate_pages,
    SYS_move_pages,
    SYS_setpriority,
    SYS_ioprio_set,
    SYS_sched_setparam,
    SYS_sched_setattr,
    SYS_unshare,
    SYS_setns,
    SYS_mount,
    SYS_umount2,
    SYS_pivot_root,
    SYS_chroot,
    SYS_open_tree,
    SYS_move_mount,
    SYS_fsopen,
    SYS_mount_setattr,
    SYS_open_by_handle_at,
    SYS_bpf,
    SYS_perf_event_open,
    SYS_userfaultfd,
    SYS_syslog,
    SYS_fanotify_init,
    SYS_add_key,
    SYS_request_key,
    SYS_keyctl,
    SYS_shmget,
    SYS_shmat,
    SYS_shmctl,
    SYS_msgget,
    SYS_msgsnd,
    SYS_msgrcv,
    SYS_msgctl,
    SYS_semget,
    SYS_semop,
    SYS_semtimedop,
    SYS_semctl,
    SYS_mq_open,
    SYS_mq_unlink,
];

/// Calls whose users fall back to something that can be checked or counted when the kernel seems to lack them.
const ABSENT: &[c_long] = &[SYS_clone3, SYS_io_uring_setup, SYS_memfd_create, SYS_memfd_secret, SYS_openat2];

const SYS_FCHMODAT2: c_long = 452;
/// Calls from this number on are newer than these lists, and are answered as an older kernel would.
const FIRST_UNKNOWN_CALL: u32 = 453;

const EXTENDED_ATTRIBUTES: &[c_long] =
    &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr];

/// Landlock does not guard modes, owners and times. These calls report success and do nothing, so that linkers,
/// `cp` and `touch` go on.
const METADATA: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_FCHMODAT2, SYS_fchown, SYS_fchownat, SYS_utimensat];
#[cfg(target_arch = "x86_64")]
const OLD_METADATA: &[c_long] = &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA: &[c_long] = &[];

/// Each with the position of its flags.
#[cfg(target_arch = "x86_64")]
const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2), (SYS_open, 1)];
#[cfg(not(target_arch = "x86_64"))]
const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2)];

/// What LeakSanitizer needs in order to stop its own program and look at it: ATTACH, DETACH, GETREGS and GETREGSET.
/// The process namespace or Landlock keeps these within the run.
const PTRACE_REQUESTS: [u64; 4] = [16, 17, 12, 0x4204];

const F_SETOWN_EX: u64 = 15;
const IOCTL_SET_FILE_FLAGS: [u64; 2] = [0x4008_6602, 0x401c_5820];
const IOCTL_SET_SIGNAL_OWNER: [u64; 2] = [0x8901, 0x8902];

/// Stands for the child's process id until that is known.
const OWN_PID: u32 = 0x7ead_beef;

/// Calls that get one answer, always or when their arguments match.
struct Answer {
    errno: c_int,
    calls: BTreeMap<i64, Vec<SeccompRule>>,
}

impl Answer {
    fn new(errno: c_int, always: &[c_long]) -> Self {
        Self { errno, calls: always.iter().map(|&call| (call, Vec::new())).collect() }
    }

    fn when(&mut self, call: c_long, all: &[(u8, SeccompCmpOp, u64)]) -> Result<()> {
        let conditions = all
            .iter()
            .map(|(index, test, value)| SeccompCondition::new(*index, SeccompCmpArgLen::Dword, test.clone(), *value));
        self.calls.entry(call).or_default().push(SeccompRule::new(conditions.collect::<Result<_, _>>()?)?);
        Ok(())
    }
}

/// Joins the answers into one program, since each installed filter is compiled by the kernel at some cost.
fn compile(answers: Vec<Answer>) -> Result<BpfProgram> {
    let step = |code: u32, jt, jf, k| seccompiler::sock_filter { code: code as u16, jt, jf, k };
    // This also shuts out the x32 numbering, which would slip past every list.
    let mut program = vec![
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, 0, 1, FIRST_UNKNOWN_CALL),
        step(BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
    ];
    let allow = step(BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW);
    for Answer { errno, calls } in answers.into_iter().filter(|answer| !answer.calls.is_empty()) {
        let architecture = std::env::consts::ARCH.try_into()?;
        let filter = SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Errno(errno as u32), architecture)?;
        let part = BpfProgram::try_from(filter)?;
        let length = part.len();
        // What this part would allow goes on to the next.
        let onward = |index: usize| step(BPF_JMP | BPF_JA, 0, 0, (length - index - 1) as u32);
        program.extend(part.into_iter().enumerate().map(|(i, step)| if step == allow { onward(i) } else { step }));
    }
    program.push(allow);
    Ok(program)
}

/// Binds the worker and everything it starts.
pub fn filter_worker(tier: Tier, landlock: u32) -> Result<()> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let mut denied = Answer::new(EPERM, FORBIDDEN);
    // Mono sets the policy of every thread, and complains on standard output if it may not.
    let mut ignored = Answer::new(0, &[SYS_sched_setscheduler]);
    let mut unsupported = Answer::new(EOPNOTSUPP, EXTENDED_ATTRIBUTES);
    denied.when(SYS_clone, &[(0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER as u64)])?;
    denied.when(SYS_ptrace, &PTRACE_REQUESTS.map(|request| (0, Ne, request)))?;
    denied.when(SYS_prlimit64, &[(0, Ne, 0)])?;
    ignored.when(SYS_sched_setaffinity, &[(0, Ne, 0)])?;
    if tier == Tier::Namespaces {
        denied.when(SYS_socket, &[(0, Ne, AF_UNIX as u64)])?;
    } else {
        denied.calls.extend([(SYS_socket, Vec::new()), (SYS_inotify_add_watch, Vec::new())]);
        // Unlike a stream, a datagram socket of a pair can send to any path.
        denied.when(SYS_socketpair, &[(0, Ne, AF_UNIX as u64)])?;
        for kind in [SOCK_DGRAM, SOCK_RAW] {
            denied.when(SYS_socketpair, &[(1, MaskedEq(0xf), kind as u64)])?;
        }
        for request in IOCTL_SET_FILE_FLAGS {
            denied.when(SYS_ioctl, &[(1, Eq, request)])?;
        }
        ignored.calls.extend(METADATA.iter().chain(OLD_METADATA).map(|&call| (call, Vec::new())));
        // It would take disk space faster than sampling can see.
        unsupported.calls.insert(SYS_fallocate, Vec::new());
        if landlock < WITH_TRUNCATE {
            denied.calls.insert(SYS_truncate, Vec::new());
            for &(call, flags) in OPENS {
                for access in [O_RDONLY, O_ACCMODE] {
                    denied.when(call, &[(flags, MaskedEq((O_ACCMODE | O_TRUNC) as u64), (access | O_TRUNC) as u64)])?;
                }
            }
        }
    }
    Ok(seccompiler::apply_filter(&compile(vec![denied, ignored, unsupported, Answer::new(ENOSYS, ABSENT)])?)?)
}

/// Without a process namespace: keeps a run in one process group, and its signals to itself.
pub struct RunFilter {
    program: BpfProgram,
    pid_slots: Vec<usize>,
}

impl RunFilter {
    pub fn new(landlock: u32) -> Result<Self> {
        use SeccompCmpOp::{Eq, Ne};
        let mut denied = Answer::new(EPERM, &[]);
        if landlock < WITH_SCOPES {
            denied = Answer::new(EPERM, &[SYS_pidfd_send_signal]);
            denied.when(SYS_kill, &[(0, Ne, OWN_PID.into()), (0, Ne, 0)])?;
            for call in [SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo] {
                denied.when(call, &[(0, Ne, OWN_PID.into())])?;
            }
            for command in [F_SETOWN as u64, F_SETOWN_EX] {
                denied.when(SYS_fcntl, &[(1, Eq, command)])?;
            }
            for request in IOCTL_SET_SIGNAL_OWNER {
                denied.when(SYS_ioctl, &[(1, Eq, request)])?;
            }
        }
        let program = compile(vec![denied, Answer::new(0, &[SYS_setsid, SYS_setpgid])])?;
        let pid_slots = (0..program.len()).filter(|&index| program[index].k == OWN_PID).collect();
        Ok(Self { program, pid_slots })
    }

    /// Runs in the vforked child.
    pub fn install(&mut self) -> io::Result<()> {
        let pid = rustix::process::getpid().as_raw_pid() as u32;
        for &slot in &self.pid_slots {
            self.program[slot].k = pid;
        }
        seccompiler::apply_filter(&self.program).map_err(|_| io::Error::last_os_error())
    }
}
