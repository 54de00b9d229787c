//! `grade --slurm`: the shards of a class, run as a Slurm job array over a shared file system.

mod folder;
mod script;
mod slurm;
mod supervise;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::folder::WorkFolder;
use self::slurm::Slurm;
pub use self::slurm::{MAX_TASKS, check_options};
use super::merge;
use crate::files::atomic;
use crate::judge::{Event, Session};
use crate::model::{Fingerprints, Report};

pub struct JobArray {
    /// The most shards to make.
    pub tasks: usize,
    /// The folder that holds a work folder for each distinct run.
    pub home: PathBuf,
    /// What this binary is called with in each task, before the shard and its report are named.
    pub arguments: Vec<OsString>,
    pub sbatch_options: Vec<OsString>,
    /// How long a report may take to appear after its task has left the queue.
    pub grace: Duration,
}

/// The report of the whole class, or `None` if the run was stopped.
pub fn run(
    session: &Session,
    fingerprints: Fingerprints,
    submissions: usize,
    request: &JobArray,
) -> Result<Option<Report>> {
    slurm::require_commands()?;
    let count = request.tasks.min(submissions).max(1);
    let folder = WorkFolder::open(&request.home, fingerprints, count, &session.options)?;
    let slurm = Slurm { folder: &folder, options: &request.sbatch_options };
    if session.options.fresh {
        // An earlier run's task would otherwise hand in a report that is not fresh.
        ensure!(slurm.cancel()?, "the tasks of an earlier run are still ending; try again shortly");
        folder.shards().try_for_each(|number| folder.forget(number))?;
    }
    atomic::write(&folder.script(), script::of(&folder, &request.arguments)?)?;

    let Some(reports) = supervise::run(session, &slurm, request.grace)? else {
        let outcome = match slurm.cancel() {
            Ok(_) => {
                folder.shards().for_each(|number| folder.stop_expecting(number));
                Event::Note("cancelled the tasks; the same command does what is missing".into())
            }
            Err(error) => Event::Warning(format!("{error:#}; run `scancel --name={}`", folder.job_name())),
        };
        session.tell(outcome);
        return Ok(None);
    };
    let (report, warnings) = merge::join(reports)?;
    warnings.into_iter().for_each(|warning| session.tell(Event::Warning(warning)));
    Ok(Some(report))
}
