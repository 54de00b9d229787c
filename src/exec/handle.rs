//! The judge's handle on one worker: starts it, gives it runs, and finds out why it died.

use std::fs::File;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::wire::{self, Refusal, Reply, RunRequest, Setup};
use super::{Ending, Execution, RunSpec, View, WORKER_ARGUMENT};
use crate::files::text;
use crate::files::tree::TemporaryFolder;
use crate::model::Tier;

const STOP_CHECK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
/// How long past a run's last cap, or past a request to stop, a worker may stay silent.
const GRACE: Duration = Duration::from_secs(10);

pub struct Worker {
    socket: UnixStream,
    keeper: Child,
    pub view: Arc<View>,
    scratch: Option<TemporaryFolder>,
}

fn own_binary() -> io::Result<PathBuf> {
    // This name still works after the binary has been replaced by an upgrade.
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() { Ok(link) } else { std::env::current_exe() }
}

impl Worker {
    pub fn start(tier: Tier, view: &Arc<View>) -> Result<Self> {
        let scratch = (tier != Tier::Namespaces).then(TemporaryFolder::new).transpose()?;
        let (socket, theirs) = UnixStream::pair()?;
        let keeper = Command::new(own_binary()?)
            .arg0("judgekit")
            .arg(WORKER_ARGUMENT)
            .env_clear()
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start a worker")?;
        let mut worker = Self { socket, keeper, view: view.clone(), scratch };
        let setup = Setup {
            tier,
            view: View::clone(view),
            scratch: worker.scratch.as_ref().map(|folder| folder.path().into()),
            landlock_ceiling: std::env::var("JUDGEKIT_LANDLOCK_ABI")
                .map_or(u32::MAX, |v| v.parse().unwrap_or(u32::MAX)),
        };
        wire::send(&worker.socket, &setup, &[]).map_err(|error| worker.death(error))?;
        worker.await_reply(6 * GRACE, &|| false)?;
        let (ready, _) = wire::receive::<Result<(), Refusal>>(&worker.socket).map_err(|error| worker.death(error))?;
        ready?;
        Ok(worker)
    }

    /// Starts a run, and does not wait for it.
    pub fn begin(&mut self, spec: RunSpec) -> Result<()> {
        let RunSpec { launch, caps, stdin, stdout, packs, files } = spec;
        let (names, files): (_, Vec<File>) = files.into_iter().unzip();
        let (packs, packed): (_, Vec<_>) = packs.into_iter().map(|pack| (pack.entries, pack.bytes)).unzip();
        let request = RunRequest { launch, caps, has_stdout: stdout.is_some(), packs, files: names };
        let streams: Vec<OwnedFd> = [stdin].into_iter().chain(stdout).collect();
        let files = packed.iter().map(|bytes| bytes.as_fd()).chain(files.iter().map(AsFd::as_fd));
        let descriptors: Vec<_> = streams.iter().map(AsFd::as_fd).chain(files).collect();
        // The streams close here, since the other side of a pipe must see it close when the program ends.
        wire::send(&self.socket, &request, &descriptors).map_err(|error| self.death(error))
    }

    /// Also returns whether the worker can be used again.
    pub fn run(&mut self, spec: RunSpec, stop: &dyn Fn() -> bool) -> Result<(Execution, bool)> {
        let patience = spec.caps.clock + GRACE;
        self.begin(spec)?;
        let stopped = self.await_reply(patience, stop)?;
        let (reply, files) =
            wire::receive::<Result<Reply, Refusal>>(&self.socket).map_err(|error| self.death(error))?;
        let Reply { mut execution, collected, reusable } = reply?;
        execution.collected = collected.into_iter().zip(files.into_iter().map(File::from)).collect();
        Ok((execution, reusable && !stopped))
    }

    /// Tells the worker to leave, and does not wait for it.
    pub fn dismiss(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        // The worker or its keeper may have been stopped by a signal, and would then never leave.
        let _ = kill_process_group(Pid::from_child(&self.keeper), Signal::CONT);
    }

    /// Explains a broken connection by the last words of the worker and its keeper, or by how the keeper ended.
    fn death(&mut self, symptom: io::Error) -> anyhow::Error {
        self.dismiss();
        let mut words = Vec::new();
        if let Some(mut stderr) = self.keeper.stderr.take() {
            let _ = stderr.read_to_end(&mut words);
        }
        let words = String::from_utf8_lossy(&words);
        let lines = words.lines().filter(|line| !line.is_empty() && !line.starts_with("note: "));
        let mut causes: Vec<_> = lines.map(|line| line.trim_start_matches("error: ").to_owned()).collect();
        // The keeper stays unreaped, so that its group keeps its number.
        let keeper = waitid(WaitId::Pid(Pid::from_child(&self.keeper)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
        let signal = keeper.ok().flatten().and_then(|status| status.terminating_signal());
        causes.extend(signal.map(|signal| Ending::Signalled(signal).to_string()));
        if causes.is_empty() {
            causes.push(symptom.to_string());
        }
        anyhow!("a worker died: {}", text::shorten(&causes.join(" "), 400))
    }

    /// Returns whether the worker was told to stop.
    fn await_reply(&self, patience: Duration, stop: &dyn Fn() -> bool) -> Result<bool> {
        let mut deadline = Instant::now() + patience;
        let mut stopped = false;
        loop {
            let late = Instant::now() > deadline;
            if poll(&mut [PollFd::new(&self.socket, PollFlags::IN)], Some(&STOP_CHECK)).is_ok_and(|ready| ready > 0) {
                return Ok(stopped);
            }
            if late {
                // The keeper is not reaped yet, so the group still has its number.
                let _ = kill_process_group(Pid::from_child(&self.keeper), Signal::KILL);
                bail!("a worker stopped answering");
            }
            if !stopped && stop() {
                self.socket.shutdown(Shutdown::Write)?;
                (stopped, deadline) = (true, Instant::now() + GRACE);
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.dismiss();
        let _ = self.keeper.wait();
    }
}
