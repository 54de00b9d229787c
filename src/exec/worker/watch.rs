//! Watches one run until it ends or passes a cap.

use std::fs::{File, Metadata};
use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;
use rustix::time::{ClockId, clock_gettime};

use super::platform::{Containment, Sampler, Supervisor};
use super::reap::{Reaped, Wait};
use super::scratch::Scratch;
use super::spawn::{self, Spawner};
use crate::exec::wire::{RunRequest, Setup};
use crate::exec::{Ending, Execution, MAX_TASKS, Stderr};

const TICK: Duration = Duration::from_millis(10);
const SERVER_TICK: Duration = Duration::from_millis(200);
/// A longer gap between samples means that the worker itself did not run, and says nothing about the program.
const LONGEST_TRUSTED_GAP: Duration = Duration::from_millis(100);
const TICKS_PER_SCRATCH_CHECK: u32 = 5;

pub struct Worker<'a> {
    pub judge: &'a UnixStream,
    pub setup: &'a Setup,
    /// Becomes readable whenever a child ends.
    pub child_ended: UnixStream,
    pub containment: Containment,
    pub scratch: Scratch,
    pub spawner: Spawner,
}

pub fn run(worker: &mut Worker, request: &RunRequest, stdin: &File, mut output: Option<File>) -> Result<Execution> {
    let stdout = output.as_ref();
    let (stderr, stderr_writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&stderr, true)?;
    if let Some(stdout) = stdout {
        worker.containment.allow_reopening(worker.setup, stdout)?;
        // Builds and probes have no output of their own, and nobody is shown their memory.
        worker.containment.shrink();
    }
    let stdio = [stdin.as_fd(), stdout.map_or(stderr_writer.as_fd(), AsFd::as_fd), stderr_writer.as_fd()];
    let limits = spawn::resource_limits(&request.caps, worker.scratch.cap);
    let started = Instant::now();
    let pid = worker.spawner.spawn(&request.launch, &limits, stdio, &worker.scratch.folder, &mut worker.containment)?;

    if request.launch.may_close_stdout {
        // Its reader sees it close only once the worker has let go of it too.
        output = None;
    }
    let stdout = output.as_ref();
    let supervisor = worker.containment.supervisor(worker.setup, pid).filter(|_| !request.launch.is_unsupervised);
    let mut watch = Watch { worker, supervisor, request, pid, stdout, stderr, started, seen: Seen::default() };
    let ending = watch.until_end();
    let wall = started.elapsed();
    let ended_at = clock_gettime(ClockId::Monotonic).try_into()?;
    watch.seen.reaped.kill_the_rest(Some(pid));
    while watch.read_stderr() {}

    let Seen { reaped, cpu, peak_memory, .. } = &watch.seen;
    let (cpu, peak_memory) = (reaped.cpu.max(*cpu), reaped.peak_memory.max(*peak_memory));
    // Whatever happened since the last sample counts too.
    let ending = match (worker.spawner.exec_error()?, ending?) {
        (Some(errno), _) => Ending::NotStarted(errno),
        (None, ending @ (Ending::Exited(_) | Ending::Signalled(_))) => {
            watch.space_exceeded(peak_memory).or_else(|| watch.scratch_exceeded(Vec::new)).unwrap_or(ending)
        }
        (None, ending) => ending,
    };
    let Seen { stderr, full_disk, .. } = watch.seen;
    let needed_supervisor = watch.supervisor.as_ref().is_some_and(|supervisor| supervisor.was_needed);
    let shortage = watch.supervisor.and_then(|supervisor| supervisor.shortage(&ending, &stderr.text()));
    Ok(Execution {
        ending,
        cpu,
        wall,
        peak_memory,
        stderr,
        ended_at,
        scratch_folder: worker.scratch.folder.display().to_string(),
        collected: Vec::new(),
        shortage,
        full_disk,
        needed_supervisor,
        on_busy_machine: false,
    })
}

struct Watch<'a> {
    worker: &'a Worker<'a>,
    supervisor: Option<Supervisor<'a>>,
    request: &'a RunRequest,
    pid: Pid,
    stdout: Option<&'a File>,
    stderr: PipeReader,
    started: Instant,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    reaped: Reaped,
    stderr: Stderr,
    stderr_bytes: u64,
    cpu: Duration,
    asleep: Duration,
    peak_memory: u64,
    ticks: u32,
    full_disk: Option<String>,
}

impl Watch<'_> {
    fn until_end(&mut self) -> Result<Ending> {
        let mut sampler = Sampler::new(self.pid);
        let (mut sampled, mut has_listener_hung_up) = (self.started, false);
        let tick = if self.request.launch.is_server { SERVER_TICK } else { TICK };
        loop {
            let listener = self.supervisor.as_ref().and_then(Supervisor::listener);
            let mut sources = [
                PollFd::new(&self.worker.child_ended, PollFlags::IN),
                PollFd::new(&self.stderr, PollFlags::IN),
                PollFd::new(self.worker.judge, PollFlags::IN),
                PollFd::from_borrowed_fd(listener.unwrap_or(self.stderr.as_fd()), PollFlags::IN),
            ];
            // The listener hangs up while the last process exits, which would make this loop spin until that is done.
            let count = sources.len() - usize::from(listener.is_none() || has_listener_hung_up);
            match poll(&mut sources[..count], Some(&Timespec::try_from(tick.saturating_sub(sampled.elapsed()))?)) {
                Err(rustix::io::Errno::INTR) => continue,
                result => result?,
            };
            let [of_child, of_stderr, of_judge, of_listener] = sources.map(|source| source.revents());
            let [child_ended, has_stderr, judge_hung_up] =
                [of_child, of_stderr, of_judge].map(|events| !events.is_empty());
            has_listener_hung_up |= of_listener.contains(PollFlags::HUP);
            if let Some(supervisor) = self.supervisor.as_mut().filter(|_| of_listener.contains(PollFlags::IN)) {
                supervisor.answer();
            }
            if child_ended && let Some(ending) = self.reap()? {
                return Ok(ending);
            }
            if has_stderr {
                self.read_stderr();
            }
            if judge_hung_up {
                return Ok(Ending::Cancelled);
            }
            let gap = sampled.elapsed();
            if gap >= tick {
                sampled = Instant::now();
                if let Some(ending) = self.sample(&mut sampler, gap) {
                    return Ok(ending);
                }
            }
        }
    }

    fn reap(&mut self) -> io::Result<Option<Ending>> {
        rustix::io::read(&self.worker.child_ended, &mut [0; 256])?;
        while let Wait::Ended { pid, status } = self.seen.reaped.next() {
            if pid == self.pid.as_raw_pid() {
                return Ok(Some(match libc::WIFEXITED(status) {
                    true => Ending::Exited(libc::WEXITSTATUS(status)),
                    false => Ending::Signalled(libc::WTERMSIG(status)),
                }));
            }
        }
        Ok(None)
    }

    fn read_stderr(&mut self) -> bool {
        let mut buffer = [0; 8 << 10];
        let length = self.stderr.read(&mut buffer).unwrap_or(0);
        self.seen.stderr.push(&buffer[..length], self.request.launch.kept_stderr);
        self.seen.stderr_bytes += length as u64;
        length > 0
    }

    fn sample(&mut self, sampler: &mut Sampler, gap: Duration) -> Option<Ending> {
        let seen = &mut self.seen;
        let sample = sampler.sample(seen.peak_memory);
        seen.ticks += 1;
        // Not a running maximum: a child that is reaped during the sample is counted twice for that moment.
        seen.cpu = (seen.reaped.cpu + sample.cpu).max(sample.cpu_ever_seen);
        if !sample.runnable {
            seen.asleep += gap.min(LONGEST_TRUSTED_GAP);
        }
        seen.peak_memory = seen.peak_memory.max(sample.memory);

        let (cpu, active) = (seen.cpu, seen.cpu + seen.asleep);
        let check_scratch = seen.ticks.is_multiple_of(TICKS_PER_SCRATCH_CHECK);
        // Another run may fill the disk for a moment, and leave no trace by the time that this one ends.
        if check_scratch && seen.full_disk.is_none() {
            seen.full_disk = self.worker.scratch.on_full_disk().map(|folder| folder.display().to_string());
        }
        let elapsed = self.started.elapsed();
        (sample.tasks > MAX_TASKS)
            .then_some(Ending::TaskLimit)
            .or_else(|| self.space_exceeded(sample.memory))
            .or_else(|| check_scratch.then(|| self.scratch_exceeded(|| sampler.unlinked_files()))?)
            .or((cpu > self.request.caps.cpu).then_some(Ending::CpuLimit))
            .or((active.min(elapsed) > self.request.caps.active).then_some(Ending::IdleLimit))
            .or((elapsed > self.request.caps.clock).then_some(Ending::Starved))
    }

    fn space_exceeded(&self, memory: u64) -> Option<Ending> {
        let written = self.stdout.and_then(|file| file.metadata().ok()).map_or(0, |metadata| metadata.len());
        let written = written + if self.request.caps.counts_stderr { self.seen.stderr_bytes } else { 0 };
        if memory > self.request.caps.memory {
            Some(Ending::MemoryLimit)
        } else {
            (written > self.request.caps.output).then_some(Ending::OutputLimit)
        }
    }

    fn scratch_exceeded(&self, unlinked: impl FnOnce() -> Vec<Metadata>) -> Option<Ending> {
        // The output may be such a file too, but has a cap of its own.
        let but_output = || {
            let output = self.stdout.and_then(|file| file.metadata().ok()).map(|file| (file.dev(), file.ino()));
            unlinked().into_iter().filter(|file| Some((file.dev(), file.ino())) != output).collect()
        };
        self.worker.scratch.is_full(but_output).then_some(Ending::ScratchLimit)
    }
}
