//! The judge's side: finds the strongest tier that works, and keeps idle workers for reuse.

use std::fs::File;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

use super::wire::{self, Reply, Request, Setup};
use super::{Caps, Execution, Launch, RunSpec, View, ViewBuilder, WORKER_ARGUMENT};
use crate::files::tree::TemporaryFolder;
use crate::model::{Sandbox, Tier};

const STOP_CHECK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
/// How long past a run's last cap, or past a request to stop, a worker may stay silent.
const GRACE: Duration = Duration::from_secs(10);

pub struct Executor {
    tier: Tier,
    rejected: Vec<(Tier, String)>,
    idle: Mutex<Vec<Worker>>,
    most_idle: usize,
    cores: RwLock<()>,
}

impl Executor {
    /// Tries each tier that `sandbox` allows, strongest first, by really running a program in it.
    pub fn start(sandbox: Sandbox, jobs: usize) -> Result<Self> {
        let view = Arc::new(ViewBuilder::system([]).build(1 << 20));
        let mut rejected = Vec::new();
        for &tier in sandbox.tiers() {
            // A slot may alternate between a program, its checker or interactor, a generator and a reference.
            let executor = Self {
                tier,
                rejected: rejected.clone(),
                idle: Mutex::default(),
                most_idle: 4 * jobs,
                cores: RwLock::default(),
            };
            match executor.probe(&view) {
                Ok(()) => return Ok(executor),
                Err(error) => rejected.push((tier, format!("{error:#}"))),
            }
        }
        let reasons: Vec<_> = rejected.iter().map(|(tier, why)| format!("{}: {why}", tier.name())).collect();
        bail!("cannot run programs as --sandbox asks ({})", reasons.join("; "))
    }

    fn probe(&self, view: &Arc<View>) -> Result<()> {
        let minute = Duration::from_secs(60);
        let spec = RunSpec {
            launch: Launch { words: ["/bin/sh", "-c", ":"].map(Into::into).into(), ..Launch::default() },
            caps: Caps { cpu: minute, active: minute, clock: minute, memory: 1 << 30, stack: 8 << 20, output: 1 << 20 },
            stdin: File::open("/dev/null")?.into(),
            stdout: None,
            files: Vec::new(),
        };
        let execution = self.run(view, spec, &|| false)?;
        anyhow::ensure!(execution.succeeded(), "/bin/sh: {}", execution.ending);
        Ok(())
    }

    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// The stronger tiers that were tried, and why each failed.
    pub fn rejected(&self) -> &[(Tier, String)] {
        &self.rejected
    }

    /// Does `work` beside other shared work. Calls must not nest.
    pub fn shared<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.cores.read();
        work()
    }

    /// Waits for all shared work to end, and does `work` before any more starts.
    pub fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.cores.write();
        work()
    }

    /// Runs to the end, or until `stop` is true. An error is a fault of the judge or the machine.
    pub fn run(&self, view: &Arc<View>, spec: RunSpec, stop: &dyn Fn() -> bool) -> Result<Execution> {
        let worker = match self.take_idle(view) {
            Some(worker) => worker,
            None => Worker::start(self.tier, view)?,
        };
        let (execution, reusable) = worker.run(spec, stop)?;
        // A view with a writable folder belongs to one build.
        if reusable && view.writable.is_empty() {
            let mut idle = self.idle.lock().expect("no panic holds this lock");
            idle.push(worker);
            let oldest = (idle.len() > self.most_idle).then(|| idle.remove(0));
            drop(idle);
            drop(oldest);
        }
        Ok(execution)
    }

    fn take_idle(&self, view: &Arc<View>) -> Option<Worker> {
        let mut idle = self.idle.lock().expect("no panic holds this lock");
        let index = idle.iter().rposition(|worker| Arc::ptr_eq(&worker.view, view))?;
        Some(idle.remove(index))
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        // Told all at once, they leave in parallel.
        for worker in self.idle.get_mut().into_iter().flatten() {
            let _ = worker.socket.shutdown(Shutdown::Both);
        }
    }
}

struct Worker {
    socket: UnixStream,
    keeper: Child,
    view: Arc<View>,
    scratch: Option<TemporaryFolder>,
}

fn own_binary() -> std::io::Result<PathBuf> {
    // This name still works after the binary has been replaced by an upgrade.
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() { Ok(link) } else { std::env::current_exe() }
}

impl Worker {
    fn start(tier: Tier, view: &Arc<View>) -> Result<Self> {
        let scratch = (tier != Tier::Namespaces).then(TemporaryFolder::new).transpose()?;
        let (socket, theirs) = UnixStream::pair()?;
        let keeper = Command::new(own_binary()?)
            .arg0("judgekit")
            .arg(WORKER_ARGUMENT)
            .env_clear()
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start a worker")?;
        let worker = Self { socket, keeper, view: view.clone(), scratch };
        let setup = Setup {
            tier,
            view: View::clone(view),
            scratch: worker.scratch.as_ref().map(|folder| folder.path().into()),
            landlock_ceiling: std::env::var("JUDGEKIT_LANDLOCK_ABI")
                .map_or(u32::MAX, |v| v.parse().unwrap_or(u32::MAX)),
        };
        wire::send(&worker.socket, &setup, &[]).context("a worker died")?;
        worker.await_reply(6 * GRACE, &|| false)?;
        let (ready, _) = wire::receive::<Result<(), String>>(&worker.socket).context("a worker died")?;
        ready.map_err(|reason| anyhow!(reason))?;
        Ok(worker)
    }

    fn run(&self, spec: RunSpec, stop: &dyn Fn() -> bool) -> Result<(Execution, bool)> {
        let RunSpec { launch, caps, stdin, stdout, files } = spec;
        let (names, files): (_, Vec<File>) = files.into_iter().unzip();
        let request = Request { launch, caps, has_stdout: stdout.is_some(), files: names };
        let owned: Vec<OwnedFd> = [stdin].into_iter().chain(stdout).chain(files.into_iter().map(Into::into)).collect();
        let descriptors: Vec<_> = owned.iter().map(AsFd::as_fd).collect();
        wire::send(&self.socket, &request, &descriptors).context("a worker died")?;
        // The other side of a pipe must see it close when the program ends.
        drop(owned);
        let stopped = self.await_reply(caps.clock + GRACE, stop)?;
        let (reply, files) = wire::receive::<Result<Reply, String>>(&self.socket).context("a worker died")?;
        let Reply { mut execution, collected, reusable } = reply.map_err(|reason| anyhow!(reason))?;
        execution.collected = collected.into_iter().zip(files.into_iter().map(File::from)).collect();
        Ok((execution, reusable && !stopped))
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
        let _ = self.socket.shutdown(Shutdown::Both);
        // Either of the two may have been stopped by a signal, and would then never leave.
        let _ = kill_process_group(Pid::from_child(&self.keeper), Signal::CONT);
        let _ = self.keeper.wait();
    }
}
