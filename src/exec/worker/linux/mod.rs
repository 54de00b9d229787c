//! Linux: the mechanisms of each tier, put together.

mod mounts;
mod processes;
mod resident_code;
mod ruleset;
mod run_filter;
mod supervisor;
mod syscalls;

use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::io;

use anyhow::{Context, Result};
use rustix::io::Errno;
use rustix::process::{self, DumpableBehavior, Pid, Resource, Rlimit, Signal};
use rustix::thread::{self, CapabilitySet, CapabilitySets, UnshareFlags};

pub use self::processes::{Sampler, cpu_times, kill_descendants};
use self::resident_code::ResidentCode;
use self::ruleset::Ruleset;
use self::run_filter::RunFilter;
pub use self::supervisor::Supervisor;
use crate::exec::wire::Setup;
use crate::exec::{Launch, MAX_TASKS};
use crate::model::Tier;

pub const MAXRSS_UNIT: u64 = 1024;
pub const WAIT_FOR_ANY_KIND: i32 = libc::__WALL;
pub const OWN_DESCRIPTORS: &str = "/proc/self/fd";

/// Not 0, so that `execve` drops the capabilities that the worker holds in its namespace.
const ID_IN_NAMESPACE: u32 = 65534;

/// In the namespace tier, the keeper's next child is process 1 of a new world.
pub fn prepare_keeper(tier: Tier) -> Result<()> {
    if tier != Tier::Namespaces {
        return adopt_orphans();
    }
    let (user, group) = (process::geteuid().as_raw(), process::getegid().as_raw());
    let flags = UnshareFlags::NEWUSER | UnshareFlags::NEWPID | UnshareFlags::NEWNET | UnshareFlags::NEWIPC;
    // SAFETY: the descriptor table is not among the things unshared.
    unsafe { thread::unshare_unsafe(flags) }.context("cannot create namespaces")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("{ID_IN_NAMESPACE} {user} 1")))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("{ID_IN_NAMESPACE} {group} 1")))
        .context("cannot map the user into its namespace")
}

fn adopt_orphans() -> Result<()> {
    process::set_child_subreaper(Some(process::getpid())).context(
        "this kernel refuses PR_SET_CHILD_SUBREAPER, as gVisor and WSL1 may, so a program's children could not be \
         stopped; use WSL2, a virtual machine or an ordinary container",
    )
}

/// A program that reads uninitialised memory often finds an address there, and should find the same one in every run.
/// Docker's default profile refuses this, and addresses then stay random.
fn fix_addresses() {
    const ONLY_ASK: libc::c_ulong = 0xffff_ffff;
    // SAFETY: the call takes only an integer, and the flag takes effect in a later `execve`.
    unsafe {
        if let current @ 0.. = libc::personality(ONLY_ASK) {
            libc::personality((current | libc::ADDR_NO_RANDOMIZE) as libc::c_ulong);
        }
    }
}

/// Whether a failure to set up containment is the kernel's or a container's "no", rather than a fault.
pub fn is_missing_feature(error: &anyhow::Error) -> bool {
    let number = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref::<io::Error>() {
        Some(error) => Errno::from_io_error(error),
        None => cause.downcast_ref::<Errno>().copied(),
    };
    // ENOSPC and EUSERS mean that the number of namespaces is capped, usually at 0.
    let refusals = [
        Errno::PERM,
        Errno::ACCESS,
        Errno::ROFS,
        Errno::NOSYS,
        Errno::OPNOTSUPP,
        Errno::INVAL,
        Errno::NOSPC,
        Errno::USERS,
    ];
    error.chain().filter_map(number).any(|errno| refusals.contains(&errno))
}

pub struct Containment {
    tier: Tier,
    landlock: u32,
    ruleset: Option<Ruleset>,
    /// Stands in for `ruleset` for one run. A rule keeps its file on the disk, so it must not outlast the run.
    run_ruleset: Option<Ruleset>,
    run_filter: Option<RunFilter>,
    /// Until it has been shrunk.
    resident_code: Option<ResidentCode>,
    changes: Option<File>,
}

impl Containment {
    /// Sets up in the worker whatever its children can inherit.
    pub fn enter(setup: &Setup) -> Result<Self> {
        let tier = setup.tier;
        let landlock = ruleset::kernel_version().min(setup.landlock_ceiling);
        adopt_orphans()?;
        fix_addresses();
        let resident_code = ResidentCode::open();
        let mut containment =
            Self { tier, landlock, ruleset: None, run_ruleset: None, run_filter: None, resident_code, changes: None };
        match tier {
            Tier::Limits => {}
            Tier::Namespaces => {
                process::set_parent_process_death_signal(Some(Signal::KILL))?;
                containment.changes = mounts::enter_new_root(&setup.view)?;
                containment.ruleset = (landlock > 0).then(|| Ruleset::new(setup, landlock)).transpose()?;
                // Counted per user namespace. It never binds root, for whom sampling alone keeps the cap.
                let most = Some(4 * MAX_TASKS);
                let _ = process::setrlimit(Resource::Nproc, Rlimit { current: most, maximum: most });
            }
            Tier::Landlock => {
                if landlock == 0 {
                    return Err(Errno::OPNOTSUPP).context("this kernel has no Landlock");
                }
                containment.ruleset = Some(Ruleset::new(setup, landlock)?);
                containment.run_filter = Some(RunFilter::new(landlock)?);
                // Otherwise `execve` takes root's child for one that gains privileges, and randomises it after all.
                let _ = thread::set_capabilities_secure_bits(thread::CapabilitiesSecureBits::NO_ROOT);
            }
        }
        if tier != Tier::Limits {
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
            syscalls::filter_worker(tier, landlock).context("cannot install the seccomp filter")?;
        }
        Ok(containment)
    }

    /// The upper folder of the overlay on the scratch folder, if there is one.
    pub fn take_changes(&mut self) -> Option<File> {
        self.changes.take()
    }

    /// Keeps the worker's own size out of the peak memory of the runs from now on.
    pub fn shrink(&mut self) {
        self.resident_code.take().inspect(ResidentCode::shrink);
    }

    /// Makes `/dev/stdout` work when the output is a file on disk.
    pub fn allow_reopening(&mut self, setup: &Setup, stdout: &File) -> Result<()> {
        let in_memory = rustix::fs::fcntl_get_seals(stdout).is_ok_and(|seals| seals.is_empty());
        if self.ruleset.is_some() && !in_memory && stdout.metadata()?.is_file() {
            self.run_ruleset = Some(Ruleset::new(setup, self.landlock)?.allow_writing(stdout)?);
        }
        Ok(())
    }

    /// For the run whose first process has just started, in the tier that needs one.
    pub fn supervisor<'a>(&'a self, setup: &'a Setup, first: Pid) -> Option<Supervisor<'a>> {
        self.run_filter.as_ref().map(|filter| Supervisor::new(filter, setup, first))
    }

    pub fn end_run(&mut self) {
        self.run_ruleset = None;
    }

    /// Runs in the vforked child, so it must not allocate.
    pub fn confine_child(&mut self, launch: &Launch) -> io::Result<()> {
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if self.tier == Tier::Landlock {
            // With `no_new_privs` set, root does not get these back from `execve`.
            let none = CapabilitySet::empty();
            thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        }
        if let Some(ruleset) = self.run_ruleset.as_ref().or(self.ruleset.as_ref()) {
            ruleset.enforce()?;
        }
        self.run_filter.as_mut().map_or(Ok(()), |filter| filter.install(!launch.is_unsupervised))
    }
}

/// The stack on which a child runs until `execve`.
pub struct ChildStack(Vec<u128>);

impl ChildStack {
    const WORDS: usize = 8 << 10;

    pub fn new() -> Self {
        Self(Vec::with_capacity(Self::WORDS))
    }

    /// Returns once `child` has called `execve` or returned.
    pub fn start_child(&mut self, mut child: &mut dyn FnMut()) -> io::Result<Pid> {
        extern "C" fn enter(child: *mut c_void) -> c_int {
            // SAFETY: this is the pointer passed to `clone` below, whose caller is suspended meanwhile.
            unsafe { (*child.cast::<&mut dyn FnMut()>())() };
            127
        }
        let top = self.0.spare_capacity_mut().as_mut_ptr_range().end;
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: the child has its own aligned stack, and CLONE_VFORK suspends this, the only thread, until the
        // child no longer uses the shared memory.
        match unsafe { libc::clone(enter, top.cast(), flags, (&raw mut child).cast()) } {
            pid if pid > 0 => Ok(Pid::from_raw(pid).expect("it is positive")),
            _ => Err(io::Error::last_os_error()),
        }
    }
}
