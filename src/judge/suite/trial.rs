//! One program on a problem's unit tests.
//!
//! Tests run together, as they do by hand. When a run breaks off, the tests that it did not finish are suspects, and
//! run alone until the culprit is found. The others then run together again without it. A test that ends alone, but
//! breaks the run a second time although that had time enough, is a culprit too.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::anyhow;

use super::outcome::Outcome;
use super::runner::{SuiteRunner, TestRun};
use crate::build::Program;
use crate::files::memo::Memo;
use crate::judge::case::run::{Contestant, Runnable};
use crate::judge::data::Defect;
use crate::judge::session::Stop;
use crate::judge::tools::Tools;
use crate::language::NotBuilt;
use crate::model::{Case, CaseResult, Limits, Source, Verdict};

/// A run of several tests may take this many times as long as they are known to, besides the limit of one.
const SLACK: f64 = 1.5;

pub struct Trial {
    /// With the problem's rules.
    source: Source,
    visible: Arc<Program>,
    hidden: OnceLock<Result<Arc<Program>, NotBuilt>>,
    /// For the visible tests, and for the hidden ones.
    progress: [Mutex<Progress>; 2],
    /// What runs a test alone, by the part and the time limit. Each remembers whether reruns help this program.
    lone: Memo<(bool, Duration), Arc<Contestant>>,
}

/// What is known so far, by the names of the cases.
#[derive(Default)]
struct Progress {
    settled: HashMap<Arc<str>, CaseResult>,
    /// The tests that no longer run with the others.
    apart: HashSet<Arc<str>>,
    /// The results of suspects that ended when alone. Those tests get another chance among the others.
    cleared: HashMap<Arc<str>, CaseResult>,
    suspects: VecDeque<Arc<str>>,
    /// The test that broke the last run is known, so no further suspect is run once one has ended.
    knows_culprit: bool,
    /// The time that the last run had, until its first suspect has run.
    last_limit: Duration,
    /// The time that cleared tests, and all that comes before them, may need. A run may merely have been too short.
    allowance: Duration,
}

impl Trial {
    /// `visible` was built from the `source`.
    pub fn new(source: Source, visible: Arc<Program>) -> Self {
        let (hidden, progress, lone) = Default::default();
        Self { source, visible, hidden, progress, lone }
    }

    pub fn result(&self, tools: &Tools, case: &Case, stop: Stop) -> Result<CaseResult, Defect> {
        let suite = tools.problem.rules.suite.as_ref().expect("a test belongs to a suite");
        let program = &match self.program(tools, case.hidden) {
            Ok(program) => program,
            Err(NotBuilt::Rejected(message)) => {
                return Ok(CaseResult {
                    name: case.name.clone(),
                    verdict: Verdict::Ce,
                    message,
                    ..CaseResult::default()
                });
            }
            Err(why) => return Err(anyhow!(why).into()),
        };
        let runner = SuiteRunner { tools, suite, program, is_hidden: case.hidden, stop };
        if runner.framework().runs_alone {
            return Ok(self.alone(runner, case)?.0);
        }
        let part: Vec<_> =
            tools.problem.cases.iter().filter(|other| other.test.is_some() && other.hidden == case.hidden).collect();
        let progress = &mut *self.progress[usize::from(case.hidden)].lock().expect("no panic holds this lock");
        while !progress.settled.contains_key(&case.name) {
            match progress.suspects.front().and_then(|name| part.iter().find(|other| other.name == *name)) {
                Some(suspect) => self.examine(runner, suspect, progress)?,
                None => self.together(runner, &part, progress)?,
            }
        }
        Ok(progress.settled[&case.name].clone())
    }

    fn program(&self, tools: &Tools, is_hidden: bool) -> Result<Arc<Program>, NotBuilt> {
        let build = || {
            let source = Source { rules: self.source.rules.with_hidden_tests().into(), ..self.source.clone() };
            let (builder, owner) = (&tools.builder, source.path.to_string_lossy());
            builder.build(builder.blueprint(&owner, builder.bundle(&source)?)?).map(Arc::new)
        };
        if is_hidden { self.hidden.get_or_init(build).clone() } else { Ok(self.visible.clone()) }
    }

    fn limits(runner: SuiteRunner, case: &Case) -> Limits {
        runner.program.limits_on(runner.tools.problem, case)
    }

    /// Also returns how long the run took, if the test ended.
    fn alone(&self, runner: SuiteRunner, case: &Case) -> Result<(CaseResult, Option<Duration>), Defect> {
        let limits = Self::limits(runner, case);
        let contestant = self.lone.get((case.hidden, limits.time), || {
            let with_startup = Limits { time: limits.time + runner.startup(), ..limits };
            Contestant::new(Runnable::Program(runner.program.clone()), with_startup).into()
        });
        let run = &runner.run(&contestant, selectors(&[case]))?;
        let time = run.record_of(case).map(|_| run.execution.wall.max(run.execution.cpu));
        Ok((Outcome { runner, case, limits, run, is_alone: true }.result()?, time))
    }

    fn examine(&self, runner: SuiteRunner, suspect: &Case, progress: &mut Progress) -> Result<(), Defect> {
        let (result, time) = self.alone(runner, suspect)?;
        let last_limit = std::mem::take(&mut progress.last_limit);
        progress.suspects.pop_front();
        if time.is_some() && progress.knows_culprit {
            progress.suspects.clear();
        }
        progress.knows_culprit |= time.is_none();
        match time.filter(|_| result.verdict != Verdict::Tle) {
            Some(time) => {
                progress.allowance = progress.allowance.max(last_limit) + time;
                progress.cleared.insert(suspect.name.clone(), result);
            }
            None => progress.set_apart(result),
        }
        Ok(())
    }

    /// Tests that are settled run again too, since the later ones may rely on what they did.
    fn together(&self, runner: SuiteRunner, part: &[&Case], progress: &mut Progress) -> Result<(), Defect> {
        let tests: Vec<_> = part.iter().copied().filter(|case| !progress.apart.contains(&case.name)).collect();
        let times = || tests.iter().map(|case| Self::limits(runner, case).time);
        let known = tests.iter().filter_map(|case| progress.settled.get(&case.name));
        let known = Duration::from_secs_f64(known.map(|result| result.wall_ms).sum::<f64>() / 1000.0);
        let time = match runner.suite.can_select() {
            true => times().max().unwrap_or_default() + known.max(progress.allowance).mul_f64(SLACK),
            false => times().sum(),
        };
        let limits = Limits { time: time + runner.startup(), ..Self::limits(runner, tests[0]) };
        let contestant = Contestant::without_reruns(Runnable::Program(runner.program.clone()), limits);
        let run: &TestRun = &runner.run(&contestant, selectors(&tests))?;
        if (runner.stop)() {
            return Err(anyhow!("the run was stopped").into());
        }
        let mut suspects = VecDeque::new();
        for &case in tests.iter().filter(|case| !progress.settled.contains_key(&case.name)).collect::<Vec<_>>() {
            let limits = Self::limits(runner, case);
            let record = run.record_of(case);
            if record.is_none() && runner.suite.can_select() {
                let is_marked = run.results.unfinished.as_ref() == case.test.as_ref().map(|test| &test.selector);
                if is_marked {
                    suspects.push_front(case)
                } else {
                    suspects.push_back(case)
                }
                continue;
            }
            // Whether a slow test was too slow, only a run of its own can tell.
            let is_slow = record.and_then(|record| record.seconds).is_some_and(|time| time > limits.time.as_secs_f64());
            let result = match is_slow && runner.suite.can_select() {
                true => self.alone(runner, case)?.0,
                false => Outcome { runner, case, limits, run, is_alone: false }.result()?,
            };
            progress.apart.extend((result.verdict == Verdict::Tle).then(|| case.name.clone()));
            progress.settled.insert(case.name.clone(), result);
        }
        (progress.knows_culprit, progress.last_limit) = (run.results.unfinished.is_some(), time);
        let is_new = |case: &&Case| !progress.cleared.contains_key(&case.name);
        match suspects.front() {
            Some(&case) if !is_new(&case) && (progress.knows_culprit || !suspects.iter().any(is_new)) => {
                let limits = Self::limits(runner, case);
                let mut result = Outcome { runner, case, limits, run, is_alone: false }.result()?;
                result.message += "; this happens only after the tests before it";
                // A run holds the memory and the output of all its tests, while those limits are for each.
                let is_own = matches!(result.verdict, Verdict::Re | Verdict::Tle);
                progress.set_apart(if is_own { result } else { progress.cleared[&case.name].clone() });
            }
            _ => progress.suspects = suspects.into_iter().filter(is_new).map(|case| case.name.clone()).collect(),
        }
        Ok(())
    }
}

impl Progress {
    fn set_apart(&mut self, result: CaseResult) {
        self.apart.insert(result.name.clone());
        self.settled.insert(result.name.clone(), result);
    }
}

fn selectors(cases: &[&Case]) -> Vec<String> {
    cases.iter().flat_map(|case| &case.test).map(|test| test.selector.clone()).collect()
}
