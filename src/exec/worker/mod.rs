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
mod usage;
mod watch;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rustix::process::WaitOptions;

use self::platform::Containment;
pub use self::platform::cpu_times;
use self::scratch::Scratch;
use self::spawn::Spawner;
pub use self::usage::CpuTimes;
use self::watch::Worker;
use super::wire::{self, Refusal, Reply, RunRequest, Setup};
use super::{Ending, Spool, fill};
use crate::files::tree;

/// The sole argument that makes the binary a worker.
pub const WORKER_ARGUMENT: &str = "__worker";

/// Serves the socket on standard input until it closes. The process must have one thread.
/// The judge reads this process's standard error to learn why it died.
pub fn worker_main() -> Result<()> {
    spawn::forget_inheritance();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    let (setup, _) = wire::receive::<Setup>(&socket)?;
    if let Err(error) = platform::prepare_keeper(setup.tier) {
        return refuse(&socket, &error, platform::is_missing_feature(&error));
    }
    let worker = match reap::fork() {
        Ok(Some(worker)) => worker,
        Ok(None) => return serve(&socket, &setup),
        Err(error) => return refuse(&socket, &error, false),
    };
    drop(socket);
    let waited = rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(worker), WaitOptions::empty()));
    reap::Reaped::default().kill_the_rest(None);
    if let Some(scratch) = &setup.scratch {
        tree::remove(Path::new(scratch))?;
    }
    if let Some(signal) = waited?.and_then(|(_, status)| status.terminating_signal()) {
        bail!("{}", Ending::Signalled(signal));
    }
    Ok(())
}

fn refuse(socket: &UnixStream, error: &anyhow::Error, is_missing_feature: bool) -> Result<()> {
    let refusal = Refusal { reason: format!("{error:#}"), is_missing_feature };
    Ok(wire::send(socket, &Err::<(), _>(refusal), &[])?)
}

fn serve(socket: &UnixStream, setup: &Setup) -> Result<()> {
    let containment = match Containment::enter(setup) {
        Ok(containment) => containment,
        Err(error) => return refuse(socket, &error, platform::is_missing_feature(&error)),
    };
    let mut worker = match Worker::new(socket, setup, containment) {
        Ok(worker) => worker,
        Err(error) => return refuse(socket, &error, false),
    };
    wire::send(socket, &Ok::<(), Refusal>(()), &[])?;
    loop {
        let (request, descriptors) = match wire::receive(socket) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            received => received?,
        };
        let (reply, files) = match worker.run(request, descriptors) {
            Ok(done) => done,
            Err(error) => return refuse(socket, &error, false),
        };
        let descriptors: Vec<_> = files.iter().map(AsFd::as_fd).collect();
        wire::send(socket, &Ok::<_, Refusal>(&reply), &descriptors)?;
        if !reply.reusable {
            return Ok(());
        }
    }
}

impl<'a> Worker<'a> {
    fn new(judge: &'a UnixStream, setup: &'a Setup, mut containment: Containment) -> Result<Self> {
        let (child_ended, notifier) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        let scratch = Scratch::new(setup.scratch.as_ref().map(PathBuf::from), &setup.view, containment.take_changes())?;
        Ok(Self { judge, setup, child_ended, containment, scratch, spawner: Spawner::new()? })
    }

    fn run(&mut self, request: RunRequest, descriptors: Vec<OwnedFd>) -> Result<(Reply, Vec<File>)> {
        let mut descriptors = descriptors.into_iter().map(File::from);
        let stdin = descriptors.next().context("no standard input arrived")?;
        let stdout = if request.has_stdout { Some(descriptors.next().context("no output arrived")?) } else { None };
        anyhow::ensure!(descriptors.len() == request.packs.len() + request.files.len(), "too many open files");
        fill_folder(&self.scratch.folder, &request, descriptors).context("cannot fill the scratch folder")?;
        let execution = watch::run(self, &request, &stdin, stdout)?;
        self.containment.end_run();
        let found = |name: String| self.scratch.open(&name).map(|file| (name, file));
        let (collected, files) =
            request.launch.collect.into_iter().flat_map(|name| self.scratch.expand(name)).filter_map(found).unzip();
        Ok((Reply { execution, collected, reusable: self.scratch.reset().is_ok() }, files))
    }
}

/// The `descriptors` are those of the request's packs, and then those of its files.
fn fill_folder(folder: &Path, request: &RunRequest, mut descriptors: impl Iterator<Item = File>) -> io::Result<()> {
    let RunRequest { launch, packs, files, .. } = request;
    fill::place(folder, launch.placed.iter().filter(|item| !launch.would_collect(item)))?;
    packs.iter().zip(descriptors.by_ref()).try_for_each(|(entries, bytes)| fill::unpack(folder, entries, &bytes))?;
    let mut files = files.iter().zip(descriptors);
    files.try_for_each(|(name, file)| fill::replace(folder, name.as_ref(), Spool::new(&file), false))
}
