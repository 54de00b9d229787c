//! Turns sources, scripts, binaries and command lines into programs that can be run.

mod blame;
mod command;
mod compile;
mod denial;
mod entry;
mod footprint;
mod jvm;
mod precompiled;
mod program;
mod provisions;
mod sources;
mod table;
mod toolchain;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

pub use self::compile::Blueprint;
pub use self::program::{Program, SCRATCH_BYTES};
pub use self::table::{Language, Languages};
use self::toolchain::Installed;
use crate::exec::{Executor, ViewBuilder};
use crate::files::cache::Cache;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::model::Case;

/// Why there is no program.
#[derive(Clone, Debug)]
pub enum NotBuilt {
    /// The submission is at fault.
    Rejected(String),
    /// A compiler or interpreter is not installed.
    NoToolchain(String),
    /// The judge or the machine is at fault, or it cannot tell what was meant.
    Fault(String),
    Stopped,
}

impl From<anyhow::Error> for NotBuilt {
    fn from(error: anyhow::Error) -> Self {
        Self::Fault(format!("{error:#}"))
    }
}

impl std::fmt::Display for NotBuilt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Rejected(why) | Self::NoToolchain(why) | Self::Fault(why) => f.write_str(why),
            Self::Stopped => f.write_str("interrupted"),
        }
    }
}

/// What building needs from the rest of the judge.
#[derive(Clone, Copy)]
pub struct Machinery<'a> {
    pub executor: &'a Executor,
    pub cache: &'a Cache,
    pub stopped: &'a (dyn Fn() -> bool + Sync),
    /// How many jobs share each core.
    pub crowding: u32,
    /// Use no stored compile error.
    pub fresh: bool,
}

/// What the programs of one problem may read.
#[derive(Default)]
pub struct Access<'a> {
    /// No program sees these, nor what is in them.
    pub hidden: Vec<PathBuf>,
    /// Every program sees these, apart from what is hidden or withheld in them.
    pub granted: Vec<PathBuf>,
    /// Files and folders inside grants. Unlike hidden ones, they may be listed by name.
    pub withheld: Vec<PathBuf>,
    /// No hint tells of their files.
    pub cases: &'a [Case],
    /// The programs' authors will read the messages, and must learn nothing about this machine's files.
    pub is_for_strangers: bool,
}

/// Builds the programs of one problem.
pub struct Workshop<'a> {
    machinery: Machinery<'a>,
    pub languages: Languages,
    /// What every program may read.
    common: ViewBuilder,
    granted: Vec<PathBuf>,
    cases: &'a [Case],
    pub is_for_strangers: bool,
    /// Changes when the containment, a limit of the machine or anything in `granted` does.
    surroundings: Digest,
    tools: Memo<String, Result<Arc<Installed>, NotBuilt>>,
    /// By language and compile line: why a program that is known to be right fails here, if it does.
    probes: Memo<(String, Vec<String>), Option<String>>,
    /// By toolchain.
    headers: Memo<Digest, Arc<precompiled::Header>>,
}

impl<'a> Workshop<'a> {
    pub fn new(machinery: Machinery<'a>, languages: Languages, access: Access<'a>) -> Result<Self> {
        let mut common = ViewBuilder::system(access.hidden.into_iter().chain([machinery.cache.root().to_owned()]));
        common.withhold(access.withheld);
        let mut surroundings = Key::new(machinery.executor.tier().name());
        surroundings.setting(&machinery.executor.inherited_limits());
        let granted: Vec<_> = access.granted.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        for path in &granted {
            ensure!(path.exists(), "cannot let programs read {}: it does not exist", path.display());
            ensure!(
                !common.hides(path),
                "cannot let programs read {}: it is part of the problem, or holds submissions; name other files or folders",
                path.display()
            );
            common.read(path);
            let view = common.build(0);
            let walk = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|e| !common.hides(e.path()));
            for entry in walk.flatten().filter(|entry| entry.file_type().is_file() && view.shows(entry.path())) {
                surroundings.stamp(entry.path());
            }
        }
        Ok(Self {
            machinery,
            languages,
            common,
            granted,
            cases: access.cases,
            is_for_strangers: access.is_for_strangers,
            surroundings: surroundings.finish(),
            tools: Memo::default(),
            probes: Memo::default(),
            headers: Memo::default(),
        })
    }

    /// Forgets what may have gone with the cache, or failed for want of it.
    pub fn forget_deleted(&self) {
        self.probes.forget(Option::is_some);
        self.headers.forget(|header| header.was_deleted());
    }
}
