//! One program on a problem's unit tests.
//!
//! Tests run together, as they do by hand. When a run breaks off, the tests that it did not finish are suspects, and
//! run alone until the culprit is found. The others then run together again without it.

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
    /// The results of suspects that ended when alone. They count only if the test is a suspect again.
    cleared: HashMap<Arc<str>, CaseResult>,
    suspects: VecDeque<Arc<str>>,
    /// No further suspect is run once one has ended.
    is_explained: bool,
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
        let problem = runner.tools.problem;
        runner.program.limits(problem, case.time_limit.unwrap_or(problem.limits.time))
    }

    /// Also returns whether the test ended.
    fn alone(&self, runner: SuiteRunner, case: &Case) -> Result<(CaseResult, bool), Defect> {
        let limits = Self::limits(runner, case);
        let contestant = self.lone.get((case.hidden, limits.time), || {
            let with_startup = Limits { time: limits.time + runner.startup(), ..limits };
            Contestant::new(Runnable::Program(runner.program.clone()), with_startup).into()
        });
        let run = &runner.run(&contestant, selectors(&[case]))?;
        Ok((Outcome { runner, case, limits, run, is_alone: true }.result()?, run.record_of(case).is_some()))
    }

    fn examine(&self, runner: SuiteRunner, suspect: &Case, progress: &mut Progress) -> Result<(), Defect> {
        let name = suspect.name.clone();
        let (result, is_final, has_ended) = match progress.cleared.remove(&name) {
            Some(result) => (result, true, true),
            None => {
                let (result, has_ended) = self.alone(runner, suspect)?;
                let is_final = !has_ended || result.verdict == Verdict::Tle;
                (result, is_final, has_ended)
            }
        };
        progress.suspects.pop_front();
        if has_ended && progress.is_explained {
            progress.suspects.clear();
        }
        progress.is_explained |= !has_ended;
        if is_final {
            progress.apart.insert(name.clone());
            progress.settled.insert(name, result);
        } else {
            progress.cleared.insert(name, result);
        }
        Ok(())
    }

    /// Tests that are settled run again too, since the later ones may rely on what they did.
    fn together(&self, runner: SuiteRunner, part: &[&Case], progress: &mut Progress) -> Result<(), Defect> {
        let tests: Vec<_> = part.iter().copied().filter(|case| !progress.apart.contains(&case.name)).collect();
        let times = || tests.iter().map(|case| Self::limits(runner, case).time);
        let known = progress.settled.values().chain(progress.cleared.values());
        let known_ms: f64 =
            known.filter(|result| !progress.apart.contains(&result.name)).map(|result| result.wall_ms).sum();
        let time = match runner.suite.can_select() {
            true => times().max().unwrap_or_default() + Duration::from_secs_f64(known_ms * SLACK / 1000.0),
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
                    suspects.push_front(case.name.clone())
                } else {
                    suspects.push_back(case.name.clone())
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
        (progress.suspects, progress.is_explained) = (suspects, run.results.unfinished.is_some());
        Ok(())
    }
}

fn selectors(cases: &[&Case]) -> Vec<String> {
    cases.iter().flat_map(|case| &case.test).map(|test| test.selector.clone()).collect()
}
