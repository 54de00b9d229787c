//! `sbatch`, `squeue` and `scancel`, on the jobs of one work folder.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::folder::WorkFolder;
use crate::exec;

/// Slurm's default `MaxArraySize` allows no higher index.
pub const MAX_TASKS: u16 = 1000;
const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);
/// Slurm's default `KillWait` is 30 s.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(40);

/// Options that judgekit sets, or with which it could not follow the job.
const RESERVED_OPTIONS: &str =
    "-a --array -J --job-name -o --output -e --error -M --clusters -W --wait --wrap --test-only";

pub fn check_options(options: &[OsString]) -> Result<()> {
    for option in options {
        let option = option.to_string_lossy();
        let name = if option.starts_with("--") { option.split('=').next() } else { option.get(..2) };
        if let Some(name) = name.filter(|name| RESERVED_OPTIONS.split(' ').any(|reserved| reserved == *name)) {
            bail!("sbatch's {name} cannot be used with --slurm, which names, logs and follows the job array itself");
        }
    }
    Ok(())
}

pub fn require_commands() -> Result<()> {
    for name in ["sbatch", "squeue", "scancel"] {
        ensure!(
            which::which(name).is_ok(),
            "{name} is not on PATH; --slurm must be run on a machine that can submit Slurm jobs"
        );
    }
    Ok(())
}

/// Whether each shard in the queue is running.
pub type Queue = BTreeMap<usize, bool>;

pub struct Slurm<'a> {
    pub folder: &'a WorkFolder,
    pub options: &'a [OsString],
}

impl Slurm<'_> {
    /// Returns the id of the job array.
    pub fn submit(&self, shards: &[usize]) -> Result<String> {
        let mut sbatch = Command::new("sbatch");
        sbatch.env_remove("SBATCH_WAIT").env_remove("SBATCH_ERROR").args(self.options);
        sbatch.args(["--parsable", "--open-mode=append"]).arg(format!("--job-name={}", self.folder.job_name()));
        sbatch.arg(format!("--array={}", ranges(shards))).arg(log_option(&self.folder.path)).arg(self.folder.script());
        let printed = output_of(&mut sbatch, &|| false)?;
        Ok(printed.lines().last().and_then(|line| line.split(';').next()).unwrap_or_default().to_owned())
    }

    /// Lists this run's tasks in the queue, and gives up early once `stopped`.
    pub fn queue(&self, stopped: &dyn Fn() -> bool) -> Result<Queue> {
        let mut squeue = self.on_our_jobs("squeue");
        let listing = output_of(squeue.args(["--all", "--array", "--noheader", "--format=%K %T"]), stopped)?;
        let task = |line: &str| {
            let (number, state) = line.trim().split_once(' ')?;
            Some((number.parse().ok()?, state == "RUNNING"))
        };
        Ok(listing.lines().filter_map(task).collect())
    }

    /// Returns whether the tasks were seen to leave the queue.
    pub fn cancel(&self) -> Result<bool> {
        let scancel = || output_of(&mut self.on_our_jobs("scancel"), &|| false);
        scancel().or_else(|_| {
            sleep(Duration::from_secs(1));
            scancel()
        })?;
        let start = Instant::now();
        let is_late = || start.elapsed() > CANCEL_TIMEOUT;
        while !is_late() {
            if self.queue(&is_late).is_ok_and(|queue| queue.is_empty()) {
                return Ok(true);
            }
            sleep(Duration::from_millis(500));
        }
        Ok(false)
    }

    fn on_our_jobs(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        // A filter from the user's profile would hide our jobs.
        let prefix = format!("{}_", program.to_uppercase());
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_bytes().starts_with(prefix.as_bytes())) {
            command.env_remove(name);
        }
        command.arg(format!("--name={}", self.folder.job_name()));
        command.arg(format!("--user={}", rustix::process::getuid().as_raw()));
        command
    }
}

/// Writes numbers as ranges, such as `1-3,7`.
fn ranges(ascending: &[usize]) -> String {
    let runs = ascending.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    Vec::from_iter(runs).join(",")
}

/// Sends Slurm's own messages, such as that of a time limit, to the log that the script writes.
fn log_option(folder: &Path) -> OsString {
    let folder = folder.as_os_str().as_bytes();
    // A backslash cannot be escaped in a pattern.
    if folder.contains(&b'\\') {
        return "--output=/dev/null".into();
    }
    let escaped = Vec::from_iter(folder.split(|&byte| byte == b'%')).join(&b"%%"[..]);
    OsString::from_vec([b"--output=", &escaped[..], b"/%a.log"].concat())
}

fn output_of(command: &mut Command, stopped: &dyn Fn() -> bool) -> Result<String> {
    // In a group of its own, Ctrl-C cannot cut a submission or a cancellation short.
    Ok(exec::output_of(command.process_group(0), COMMAND_TIMEOUT, stopped)?.0)
}
