//! The worker process and its keeper.

#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod platform;
#[cfg(not(target_os = "linux"))]
#[path = "macos.rs"]
mod platform;
mod reap;
mod scratch;
mod spawn;
mod watch;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use rustix::process::{Pid, WaitOptions};

use self::platform::Containment;
use self::scratch::Scratch;
use self::spawn::Spawner;
use super::wire::{self, Reply, Request, Setup};
use crate::files::tree;

/// The sole argument that makes the binary a worker.
pub const WORKER_ARGUMENT: &str = "__worker";

/// Serves the socket on standard input until it closes. The process must have one thread.
pub fn worker_main() -> ExitCode {
    match keep() {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn keep() -> Result<()> {
    spawn::forget_inheritance();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    let (setup, _) = wire::receive::<Setup>(&socket)?;
    let worker = match platform::prepare_keeper(setup.tier).and_then(|()| fork()) {
        Ok(Some(worker)) => worker,
        Ok(None) => return serve(&socket, &setup),
        Err(error) => return refuse(&socket, &error),
    };
    drop(socket);
    let _ = rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(worker), WaitOptions::empty()));
    reap::Reaped::default().kill_the_rest(None);
    if let Some(scratch) = &setup.scratch {
        tree::remove(Path::new(scratch))?;
    }
    Ok(())
}

fn fork() -> Result<Option<Pid>> {
    // SAFETY: the process has one thread, so the child may go on running ordinary code.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()).context("cannot fork"),
        pid => Ok(Pid::from_raw(pid)),
    }
}

fn refuse(socket: &UnixStream, error: &anyhow::Error) -> Result<()> {
    Ok(wire::send(socket, &Err::<(), _>(format!("{error:#}")), &[])?)
}

fn serve(socket: &UnixStream, setup: &Setup) -> Result<()> {
    let mut worker = match Worker::new(socket, setup) {
        Ok(worker) => worker,
        Err(error) => return refuse(socket, &error),
    };
    wire::send(socket, &Ok::<(), String>(()), &[])?;
    loop {
        let (request, descriptors) = wire::receive(socket)?;
        let (reply, files) = match worker.run(request, descriptors) {
            Ok(done) => done,
            Err(error) => return refuse(socket, &error),
        };
        let descriptors: Vec<_> = files.iter().map(AsFd::as_fd).collect();
        wire::send(socket, &Ok::<_, String>(&reply), &descriptors)?;
        if !reply.reusable {
            return Ok(());
        }
    }
}

struct Worker<'a> {
    judge: &'a UnixStream,
    setup: &'a Setup,
    /// Becomes readable whenever a child ends.
    child_ended: UnixStream,
    containment: Containment,
    scratch: Scratch,
    spawner: Spawner,
}

impl<'a> Worker<'a> {
    fn new(judge: &'a UnixStream, setup: &'a Setup) -> Result<Self> {
        let (child_ended, notifier) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        let containment = Containment::enter(setup)?;
        let scratch = Scratch::new(setup.scratch.as_ref().map(PathBuf::from), &setup.view)?;
        Ok(Self { judge, setup, child_ended, containment, scratch, spawner: Spawner::new()? })
    }

    fn run(&mut self, request: Request, descriptors: Vec<OwnedFd>) -> Result<(Reply, Vec<File>)> {
        let mut descriptors = descriptors.into_iter().map(File::from);
        let stdin = descriptors.next().context("no standard input arrived")?;
        let stdout = if request.has_stdout { Some(descriptors.next().context("no output arrived")?) } else { None };
        anyhow::ensure!(descriptors.len() == request.files.len(), "too many open files");
        self.scratch
            .furnish(&request.launch.placed, request.files.iter().zip(descriptors))
            .context("cannot fill the scratch folder")?;
        let execution = watch::run(self, &request, &stdin, stdout)?;
        self.containment.end_run();
        let found = |name: String| self.scratch.open(&name).map(|file| (name, file));
        let (collected, files) =
            request.launch.collect.into_iter().flat_map(|name| self.scratch.expand(name)).filter_map(found).unzip();
        Ok((Reply { execution, collected, reusable: self.scratch.reset().is_ok() }, files))
    }
}

/// One look at every process of a run.
#[derive(Default)]
struct Sample {
    /// Not counting processes that the worker has reaped.
    cpu: std::time::Duration,
    /// Counting them as last seen, and so also those that nobody could wait for.
    cpu_ever_seen: std::time::Duration,
    memory: u64,
    tasks: u64,
    /// Some thread runs, or waits for a core.
    runnable: bool,
}
