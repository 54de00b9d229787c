//! What building needs from the rest of the judge, and how it can fail.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::footprint::Installed;
use crate::exec::{Ending, Execution, Executor, RunSpec, View};
use crate::files::cache::Cache;
use crate::files::memo::Memo;
use crate::files::tree;
use crate::model::Tier;

/// Why there is no program.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NotBuilt {
    /// The submission is at fault.
    #[error("{0}")]
    Rejected(String),
    /// The submission has nothing for this problem of an assignment, unless one of the `unclaimed` files is misnamed.
    #[error("not handed in: there is no file for {wanted}")]
    LeftOut { wanted: String, unclaimed: Vec<PathBuf> },
    /// A compiler or interpreter is not installed.
    #[error("{0}")]
    NoToolchain(String),
    /// The judge or the machine is at fault, or it cannot tell what was meant.
    #[error("{0}")]
    Fault(String),
    #[error("interrupted")]
    Stopped,
}

impl From<anyhow::Error> for NotBuilt {
    fn from(error: anyhow::Error) -> Self {
        Self::Fault(format!("{error:#}"))
    }
}

/// The tools that were examined, by their paths and settings. Problems share them, as examining one starts it.
pub type KnownTools = Memo<(PathBuf, String), Result<Arc<Installed>, NotBuilt>>;

#[derive(Clone, Copy)]
pub struct Runtime<'a> {
    pub executor: &'a Executor,
    pub cache: &'a Cache,
    pub known_tools: &'a KnownTools,
    pub stopped: &'a (dyn Fn() -> bool + Sync),
    /// How many jobs share each core.
    pub crowding: u32,
    /// Use no stored compile error.
    pub fresh: bool,
    /// Nothing else runs meanwhile.
    pub is_alone: bool,
}

impl Runtime<'_> {
    /// Runs a program whose time decides no verdict.
    pub fn run(&self, view: &Arc<View>, spec: RunSpec) -> Result<Execution> {
        let run = || self.executor.run(view, spec, self.stopped);
        if self.is_alone { self.executor.alone(run) } else { self.executor.shared(run) }
    }

    /// Whether a program can be started from its working folder.
    pub fn scratch_allows_execution(&self) -> bool {
        self.executor.tier() == Tier::Namespaces || tree::allows_execution(&std::env::temp_dir())
    }

    /// Fails if the run may have ended as it did because nothing in the cache can be started.
    pub fn rule_out_noexec_cache(&self, execution: &Execution) -> Result<()> {
        // A shell exits with 126 when it cannot start a program.
        let was_refused = matches!(execution.ending, Ending::NotStarted(libc::EACCES) | Ending::Exited(126));
        ensure!(
            !was_refused || tree::allows_execution(self.cache.root()),
            "the cache in {} is on a file system that is mounted noexec, so no program in it can start; \
             set JUDGEKIT_CACHE_DIR to another folder",
            self.cache.location().display()
        );
        Ok(())
    }
}
