//! The judge's side: finds the strongest tier that works, and keeps idle workers for reuse.

use std::cell::OnceCell;
use std::fs::File;
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::handle::Worker;
use super::idle::Idle;
use super::load::LoadMeter;
use super::machine::Machine;
use super::wire::Refusal;
use super::{Caps, Ending, Execution, Launch, RunSpec, View, ViewBuilder, output_file};
use crate::model::{Limits, Sandbox, Tier};

/// A tier that was tried, and did not work.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the {} tier {}: {reason}", tier.name(), if *is_fault { "failed" } else { "is not available" })]
pub struct Rejection {
    pub tier: Tier,
    pub reason: String,
    /// The machine has what the tier needs, as far as is known, and it failed all the same.
    pub is_fault: bool,
}

pub struct Executor {
    tier: Tier,
    rejected: Vec<Rejection>,
    machine: Machine,
    idle: Idle<Worker>,
    cores: RwLock<()>,
}

impl Executor {
    /// Tries each tier that `sandbox` allows, strongest first, by really running a program in it.
    pub fn start(sandbox: Sandbox, jobs: usize) -> Result<Self> {
        // Every tier needs such files, so a kernel without them is named once, and not for each case.
        output_file(0)?;
        let view = ViewBuilder::system([]).build(1 << 20);
        let mut executor = Self {
            tier: Tier::Limits,
            rejected: Vec::new(),
            machine: Machine::inspect(jobs),
            // A slot may alternate between a program, its checker or interactor, a generator and a reference.
            idle: Idle::new(4 * jobs),
            cores: RwLock::default(),
        };
        for &tier in sandbox.tiers() {
            if tier == Tier::Limits && executor.rejected.iter().any(|rejection| rejection.is_fault) {
                bail!(
                    "containment failed, so nothing was run; `--sandbox off` runs programs without it\n{}",
                    executor.rejections()
                );
            }
            executor.tier = tier;
            // Each tier gets a view of its own, since idle workers are found by their view.
            let Err(error) = executor.probe(&Arc::new(view.clone())) else { return Ok(executor) };
            let is_fault = !error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.is_missing_feature);
            executor.rejected.push(Rejection { tier, reason: format!("{error:#}"), is_fault });
        }
        let refusal = match sandbox {
            Sandbox::Auto | Sandbox::Only(Tier::Limits) => "cannot run programs on this machine",
            Sandbox::Require => {
                "no sandbox works here, so nothing was run; `--sandbox off` runs programs with full access to your files"
            }
            Sandbox::Only(_) => "cannot run programs as --sandbox asks",
        };
        bail!("{refusal}\n{}", executor.rejections())
    }

    fn rejections(&self) -> String {
        self.rejected.iter().map(|rejection| format!("  {rejection}")).collect::<Vec<_>>().join("\n")
    }

    fn probe(&self, view: &Arc<View>) -> Result<()> {
        let minute = Duration::from_secs(60);
        let spec = RunSpec {
            launch: Launch { words: ["/bin/sh", "-c", ":"].map(Into::into).into(), ..Launch::default() },
            caps: Caps { cpu: minute, active: minute, clock: minute, stack: 8 << 20, ..Caps::new(&Limits::TOOL, 1) },
            stdin: File::open("/dev/null")?.into(),
            stdout: None,
            packs: Vec::new(),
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
    pub fn rejected(&self) -> &[Rejection] {
        &self.rejected
    }

    /// The limits of the machine that programs inherit.
    pub fn inherited_limits(&self) -> impl std::fmt::Debug {
        self.machine.limits()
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
        let (caps, started, meter) = (spec.caps, Instant::now(), OnceCell::new());
        // Measuring the load costs more than a short run, so it starts only once a run has turned out long.
        let unmetered = caps.cpu / 4;
        let tick = || {
            if started.elapsed() >= unmetered {
                meter.get_or_init(LoadMeter::start);
            }
            stop()
        };
        let oom_kills = self.machine.before_run();
        let mut execution =
            self.run_in_worker(view, spec, &tick).map_err(|error| self.machine.explain(error, oom_kills))?;
        execution.shortage = self.machine.shortage(&caps, &execution, oom_kills);
        if let Some(meter) = meter.into_inner().flatten()
            && (execution.cpu > caps.cpu / 2 || execution.ending == Ending::IdleLimit)
        {
            execution.on_busy_machine = meter.saw_other_work(execution.cpu.saturating_sub(unmetered));
        }
        Ok(execution)
    }

    fn run_in_worker(&self, view: &Arc<View>, spec: RunSpec, stop: &dyn Fn() -> bool) -> Result<Execution> {
        let mut worker = match self.idle.take(|worker| Arc::ptr_eq(&worker.view, view)) {
            Some(worker) => worker,
            None => Worker::start(self.tier, view)?,
        };
        let (execution, reusable) = worker.run(spec, stop)?;
        // A view with something writable belongs to one build, or to one dialogue.
        if reusable && view.writable.is_empty() {
            self.idle.put_back(worker);
        }
        Ok(execution)
    }

    /// Adds the machine's limit to an error of the judge's own, if that may be its cause.
    pub fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        self.machine.explain(error, self.machine.before_run())
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        // Told all at once, they leave in parallel.
        self.idle.items().iter().for_each(Worker::dismiss);
    }
}
