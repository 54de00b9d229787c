//! Turns sources, scripts, binaries and command lines into programs that can be run.

mod command;
mod compile;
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
pub use self::table::Languages;
use self::toolchain::Installed;
use crate::exec::{Executor, ViewBuilder};
use crate::files::cache::Cache;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;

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
}

/// Builds the programs of one problem.
pub struct Workshop<'a> {
    machinery: Machinery<'a>,
    pub languages: Languages,
    /// What every program may read.
    common: ViewBuilder,
    granted: Vec<PathBuf>,
    /// Changes when the containment or anything in `granted` does.
    surroundings: Digest,
    tools: Memo<String, Result<Arc<Installed>, NotBuilt>>,
    /// By language: why a program that is known to be right fails here, if it does.
    probes: Memo<String, Option<String>>,
    /// By toolchain.
    headers: Memo<Digest, Arc<precompiled::Header>>,
}

impl<'a> Workshop<'a> {
    /// No program will see the `hidden` paths, and all will see the `granted` ones.
    pub fn new(
        machinery: Machinery<'a>,
        languages: Languages,
        hidden: Vec<PathBuf>,
        granted: &[PathBuf],
    ) -> Result<Self> {
        let mut common = ViewBuilder::system(hidden.into_iter().chain([machinery.cache.root().to_owned()]));
        let mut surroundings = Key::new(machinery.executor.tier().name());
        let granted: Vec<_> = granted.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        for path in &granted {
            ensure!(path.exists(), "cannot let programs read {}: it does not exist", path.display());
            ensure!(
                !common.hides(path),
                "cannot let programs read {}: it holds cases or submissions; name the files or folders in it",
                path.display()
            );
            common.read(path);
            let view = common.build(0);
            let walk = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|e| !common.hides(e.path()));
            for entry in walk.flatten().filter(|entry| entry.file_type().is_file() && view.shows(entry.path())) {
                surroundings.stamp(entry.path());
            }
        }
        let surroundings = surroundings.finish();
        Ok(Self {
            machinery,
            languages,
            common,
            granted,
            surroundings,
            tools: Memo::default(),
            probes: Memo::default(),
            headers: Memo::default(),
        })
    }
}
