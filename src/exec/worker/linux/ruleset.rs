//! The Landlock rules: built in the worker, enforced in each child.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, PathBeneath, RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope, path_beneath_rules,
};

use super::mounts::DEVICES;
use crate::exec::wire::Setup;
use crate::exec::worker::scratch::{MOUNT_POINT, MOUNTED_FOLDER};
use crate::model::Tier;

/// The first version that lets a file move between folders.
pub const WITH_MOVES: u32 = 2;
/// The first version that controls truncation.
pub const WITH_TRUNCATE: u32 = 3;
/// The first version that keeps signals inside the sandbox.
pub const WITH_SCOPES: u32 = 6;
/// The first version that controls connecting to a socket by its path, and the newest that is used.
const WITH_SOCKET_PATHS: u32 = 9;

/// What runtimes read to learn about themselves and the processor.
const HOST_FACTS: [&str; 3] = ["/proc", "/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage"];

/// 0 if there is no Landlock.
pub fn kernel_version() -> u32 {
    const ASK_FOR_VERSION: u32 = 1;
    // SAFETY: with this flag the call takes a null pointer and only returns a number.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_FOR_VERSION) };
    version.try_into().unwrap_or(0)
}

pub struct Ruleset {
    rules: RulesetCreated,
    descriptor: OwnedFd,
    abi: ABI,
}

impl Ruleset {
    pub fn new(setup: &Setup, version: u32) -> Result<Self> {
        let (readable, temporary, scratch) = if setup.tier == Tier::Namespaces {
            // Everything in the new root is there to be read.
            (vec![Path::new("/")], Some(MOUNT_POINT), Path::new(MOUNTED_FOLDER))
        } else {
            let readable = setup.view.readable.iter().map(Path::new).chain(HOST_FACTS.map(Path::new)).collect();
            (readable, None, Path::new(setup.scratch.as_ref().context("no scratch folder")?))
        };
        let abi = ABI::from(version.min(WITH_SOCKET_PATHS) as i32);
        let mut ruleset = landlock::Ruleset::default().handle_access(AccessFs::from_all(abi))?;
        if version >= WITH_SCOPES {
            ruleset = ruleset.scope(Scope::from_all(abi))?;
        }
        let writable = setup.view.writable.iter().map(Path::new).chain([scratch]).chain(DEVICES.map(Path::new));
        let listable = setup.view.listable.iter().filter(|_| setup.tier != Tier::Namespaces);
        let rules = ruleset
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(listable, AccessFs::ReadDir))?
            // Granted folders may be mounted below this one, and a read-only mount does not guard their sockets.
            .add_rules(path_beneath_rules(temporary, AccessFs::from_all(abi) & !AccessFs::ResolveUnix))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))?;
        let descriptor = Option::<OwnedFd>::from(rules.try_clone()?).context("Landlock is switched off")?;
        Ok(Self { rules, descriptor, abi })
    }

    pub fn allow_writing(mut self, file: &File) -> Result<Self> {
        (&mut self.rules).add_rule(PathBeneath::new(file, AccessFs::from_file(self.abi)))?;
        Ok(self)
    }

    /// The crate's own call consumes the ruleset and allocates, which a vforked child cannot afford.
    pub fn enforce(&self) -> io::Result<()> {
        // SAFETY: the call takes only integers.
        match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.descriptor.as_raw_fd(), 0) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}
