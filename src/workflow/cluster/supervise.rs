//! Follows the queue and the work folder, and submits shards until each has a report or has been tried enough.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::folder::{Found, WorkFolder};
use super::slurm::{Queue, Slurm};
use crate::files::text::counted;
use crate::grades::stored::Named;
use crate::judge::{Event, Session};

const MAX_ATTEMPTS: usize = 3;
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// `squeue` is given up on after this many failures in a row, once they span this many periods of grace.
const OUTAGE: u32 = 10;
const MOST_SHARDS_NAMED: usize = 5;

/// A shard without a report.
#[derive(Default)]
struct Task {
    attempts: usize,
    /// When the task was first seen to be out of the queue.
    left: Option<Instant>,
}

struct Supervisor<'a> {
    session: &'a Session,
    slurm: &'a Slurm<'a>,
    folder: &'a WorkFolder,
    grace: Duration,
    open: BTreeMap<usize, Task>,
    reports: Vec<Named>,
    /// The shards given up on, and why.
    lost: BTreeMap<usize, &'static str>,
    /// Since when `squeue` has failed, and how often.
    outage: Option<(Instant, u32)>,
}

/// The report of every shard, or `None` if the run was stopped.
pub fn run(session: &Session, slurm: &Slurm, grace: Duration) -> Result<Option<Vec<Named>>> {
    let folder = slurm.folder;
    let (open, reports, lost) = Default::default();
    let mut supervisor = Supervisor { session, slurm, folder, grace, open, reports, lost, outage: None };
    supervisor.take_stock()?;
    let start = Instant::now();
    let mut next_look = start;
    while !supervisor.open.is_empty() && !session.stopped() {
        if Instant::now() >= next_look {
            supervisor.look()?;
            // A long run asks seldom: the controller serves the whole cluster.
            next_look = Instant::now() + (start.elapsed() / 10).min(grace).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
        sleep(Duration::from_millis(50));
    }
    if session.stopped() { Ok(None) } else { supervisor.finish().map(Some) }
}

impl Supervisor<'_> {
    /// Keeps the sound reports of earlier runs.
    fn take_stock(&mut self) -> Result<()> {
        for number in self.folder.shards() {
            match self.folder.find(number) {
                Found::Report(named) if !named.1.is_in_doubt() => {
                    self.folder.stop_expecting(number);
                    self.reports.push(*named);
                    continue;
                }
                Found::Report(_) | Found::Useless(_) => self.folder.forget(number)?,
                Found::Nothing => {}
            }
            self.open.insert(number, Task::default());
        }
        let (done, all) = (self.reports.len(), counted(self.folder.count, "shard"));
        self.session.tell(Event::Note(format!("{done} of {all} already done in {}", self.folder.path.display())));
        self.session.tell(Event::Planned(self.open.len()));
        Ok(())
    }

    fn look(&mut self) -> Result<()> {
        // The queue comes first: a task that is gone by now has written whatever it will.
        let queue = self.slurm.queue(&|| self.session.stopped());
        self.folder.refresh();
        let mut due = Vec::new();
        for number in Vec::from_iter(self.open.keys().copied()) {
            match (self.folder.find(number), &queue) {
                (Found::Report(named), _) => {
                    self.close(number);
                    self.reports.push(*named);
                }
                (found, Ok(queue)) => due.extend(self.is_due(number, &found, queue).then_some(number)),
                (_, Err(_)) => {}
            }
        }
        match queue {
            _ if self.open.is_empty() || self.session.stopped() => Ok(()),
            Err(error) => self.endure(error),
            Ok(queue) => {
                self.outage = None;
                let running = queue.values().filter(|&&running| running).count();
                self.session.tell(Event::Doing(format!("shards: {running} running, {} queued", queue.len() - running)));
                if due.is_empty() { Ok(()) } else { self.submit(&due, queue.is_empty()) }
            }
        }
    }

    /// Whether a shard without a usable report is to be submitted now. Gives up on one that was tried enough.
    fn is_due(&mut self, number: usize, found: &Found, queue: &Queue) -> bool {
        let Some(task) = self.open.get_mut(&number) else { return false };
        if queue.contains_key(&number) {
            task.left = None;
            return false;
        }
        if task.attempts == 0 && !self.folder.is_expected(number) {
            return true;
        }
        let why = match found {
            Found::Useless(why) => why,
            _ if task.left.get_or_insert_with(Instant::now).elapsed() < self.grace => return false,
            _ => "its task left no report",
        };
        if task.attempts == MAX_ATTEMPTS {
            self.close(number);
            self.lost.insert(number, why);
            return false;
        }
        let part = self.folder.part(number);
        self.session.tell(Event::Warning(format!("shard {part} was lost: {why}; submitting it again")));
        true
    }

    fn close(&mut self, number: usize) {
        self.open.remove(&number);
        self.folder.stop_expecting(number);
        self.session.tell(Event::Advanced(1));
    }

    fn submit(&mut self, shards: &[usize], queue_is_empty: bool) -> Result<()> {
        let is_first = queue_is_empty && self.open.values().all(|task| task.attempts == 0);
        for &number in shards {
            self.folder.forget(number)?;
            self.folder.expect(number)?;
            self.open.entry(number).and_modify(|task| *task = Task { attempts: task.attempts + 1, left: None });
        }
        self.session.tell(match self.slurm.submit(shards) {
            Ok(job) => Event::Note(format!("submitted {} as job {job}", counted(shards.len(), "shard"))),
            // A first submission most likely fails on a wrong option, which no retry would mend.
            Err(error) if is_first => {
                shards.iter().for_each(|&number| self.folder.stop_expecting(number));
                return Err(error);
            }
            Err(error) => Event::Warning(format!("{error:#}")),
        });
        Ok(())
    }

    /// Without the queue, a slow task cannot be told from a lost one, so nothing is submitted.
    fn endure(&mut self, error: anyhow::Error) -> Result<()> {
        let (since, failures) = self.outage.get_or_insert_with(|| (Instant::now(), 0));
        *failures += 1;
        if *failures == 1 {
            self.session.tell(Event::Warning(format!("{error:#}; trying again")));
        } else if *failures >= OUTAGE && since.elapsed() >= self.grace.saturating_mul(OUTAGE) {
            bail!("{error:#}; any tasks were left in the queue, and the same command takes them up");
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<Named>> {
        if self.lost.is_empty() {
            return Ok(self.reports);
        }
        let named = self.lost.iter().take(MOST_SHARDS_NAMED).map(|(&number, why)| {
            format!("shard {}: {why}; see {}", self.folder.part(number), self.folder.log(number).display())
        });
        bail!(
            "gave up on {} after {MAX_ATTEMPTS} attempts; the same command does what is missing\n{}",
            counted(self.lost.len(), "shard"),
            Vec::from_iter(named).join("\n")
        )
    }
}
