//! Seccomp filters, for what namespaces and Landlock leave open.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::ruleset::WITH_TRUNCATE;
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
    SYS_shmat,
    SYS_shmctl,
    SYS_msgsnd,
    SYS_msgrcv,
    SYS_msgctl,
    SYS_semop,
    SYS_semtimedop,
    SYS_semctl,
    SYS_mq_unlink,
];

/// The first calls of System V IPC and of message queues. A program would fail without a trace if they were refused,
/// so it dies of SIGSYS, for which it is not blamed.
const FATAL: &[c_long] = &[SYS_shmget, SYS_msgget, SYS_semget, SYS_mq_open];

/// Calls whose users fall back to something that can be checked or counted when the kernel seems to lack them.
const ABSENT: &[c_long] = &[SYS_clone3, SYS_io_uring_setup, SYS_memfd_create, SYS_memfd_secret, SYS_openat2];

/// Calls from this number on are newer than these lists, and are answered as an older kernel would.
const FIRST_UNKNOWN_CALL: u32 = 453;

const EXTENDED_ATTRIBUTES: &[c_long] =
    &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr];

/// Landlock does not guard owners. These calls report success and do nothing, so that `cp -p` and `sed -i` go on.
#[cfg(target_arch = "x86_64")]
const CHOWNS: &[c_long] = &[SYS_fchown, SYS_fchownat, SYS_chown, SYS_lchown];
#[cfg(not(target_arch = "x86_64"))]
const CHOWNS: &[c_long] = &[SYS_fchown, SYS_fchownat];

/// Each with the position of its flags.
#[cfg(target_arch = "x86_64")]
pub const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2), (SYS_open, 1)];
#[cfg(not(target_arch = "x86_64"))]
pub const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2)];

/// What LeakSanitizer needs in order to stop its own program and look at it: ATTACH, DETACH, GETREGS and GETREGSET.
/// The process namespace or Landlock keeps these within the run.
const PTRACE_REQUESTS: [u64; 4] = [16, 17, 12, 0x4204];

const IOCTL_SET_FILE_FLAGS: [u64; 2] = [0x4008_6602, 0x401c_5820];

/// An argument's position, and how it must compare with a value.
pub type Condition = (u8, SeccompCmpOp, u64);

/// Calls that get one answer, always or when their arguments match.
pub struct Answer {
    action: u32,
    calls: BTreeMap<i64, Vec<SeccompRule>>,
}

impl Answer {
    /// The calls fail with `errno`. With 0, they report success and do nothing.
    pub fn new(errno: c_int, always: &[c_long]) -> Self {
        let calls = always.iter().map(|&call| (call, Vec::new())).collect();
        Self { action: SECCOMP_RET_ERRNO | errno as u32, calls }
    }

    /// The calls wait for whoever holds the filter's listener.
    pub fn by_listener() -> Self {
        Self { action: SECCOMP_RET_USER_NOTIF, calls: BTreeMap::new() }
    }

    pub fn when(&mut self, call: c_long, all: &[Condition]) -> Result<()> {
        if all.is_empty() {
            self.calls.insert(call, Vec::new());
            return Ok(());
        }
        let conditions = all
            .iter()
            .map(|(index, test, value)| SeccompCondition::new(*index, SeccompCmpArgLen::Dword, test.clone(), *value));
        self.calls.entry(call).or_default().push(SeccompRule::new(conditions.collect::<Result<_, _>>()?)?);
        Ok(())
    }
}

/// Joins the answers into one program, since each installed filter is compiled by the kernel at some cost.
pub fn compile(answers: Vec<Answer>) -> Result<BpfProgram> {
    let step = |code: u32, jt, jf, k| seccompiler::sock_filter { code: code as u16, jt, jf, k };
    // This also shuts out the x32 numbering, which would slip past every list.
    let mut program = vec![
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, 0, 1, FIRST_UNKNOWN_CALL),
        step(BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
    ];
    let allow = step(BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW);
    // The crate has no action for a listener, so this one stands in for every answer.
    let matched = step(BPF_RET | BPF_K, 0, 0, SECCOMP_RET_LOG);
    for Answer { action, calls } in answers.into_iter().filter(|answer| !answer.calls.is_empty()) {
        let architecture = std::env::consts::ARCH.try_into()?;
        let part =
            BpfProgram::try_from(SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Log, architecture)?)?;
        let length = part.len();
        program.extend(part.into_iter().enumerate().map(|(index, instruction)| match instruction {
            // What this part would allow goes on to the next.
            _ if instruction == allow => step(BPF_JMP | BPF_JA, 0, 0, (length - index - 1) as u32),
            _ if instruction == matched => step(BPF_RET | BPF_K, 0, 0, action),
            other => other,
        }));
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
    denied.when(SYS_socket, &[(0, Ne, AF_UNIX as u64)])?;
    if tier == Tier::Landlock {
        // A stream socket reaches nothing until it is connected or bound, and the run's own filter refuses `bind`.
        denied.when(SYS_connect, &[])?;
        denied.when(SYS_socketpair, &[(0, Ne, AF_UNIX as u64)])?;
        for request in IOCTL_SET_FILE_FLAGS {
            denied.when(SYS_ioctl, &[(1, Eq, request)])?;
        }
        ignored.calls.extend(CHOWNS.iter().map(|&call| (call, Vec::new())));
        // It would take disk space faster than sampling can see.
        unsupported.calls.insert(SYS_fallocate, Vec::new());
        if landlock < WITH_TRUNCATE {
            for &(call, flags) in OPENS {
                for access in [O_RDONLY, O_ACCMODE] {
                    denied.when(call, &[(flags, MaskedEq((O_ACCMODE | O_TRUNC) as u64), (access | O_TRUNC) as u64)])?;
                }
            }
        }
    }
    let fatal = Answer { action: SECCOMP_RET_KILL_PROCESS, ..Answer::new(0, FATAL) };
    Ok(seccompiler::apply_filter(&compile(vec![denied, ignored, unsupported, fatal, Answer::new(ENOSYS, ABSENT)])?)?)
}
