//! The reference fixes the list of tests. The list is stored until the tests, the reference or their tools change.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use log::info;

use super::results::{Record, Status};
use super::runner::{SuiteRunner, TestRun};
use crate::exec::Ending;
use crate::files::text;
use crate::judge::case::run::{Contestant, Runnable};
use crate::judge::data::Defect;
use crate::judge::fingerprint::{Aspect, Fingerprint};
use crate::judge::session::Event;
use crate::judge::tools::Tools;
use crate::judge::{failure, stderr};
use crate::language::NotBuilt;
use crate::model::{Limits, ListedTest, Tool};
use crate::problem::Listing;

const SHELF: &str = "tests";
const FILE: &str = "list.json";
/// The whole run may take this long, or this many times the limit of one test.
const LEAST_TIME: Duration = Duration::from_secs(60);
const TESTS_OF_TIME: u32 = 30;
const MOST_TESTS: usize = 5000;
const LINES_SHOWN: usize = 20;

pub fn list(tools: &Tools) -> Listing {
    let (problem, session) = (tools.problem, tools.session);
    let reference = problem.reference.as_ref().and_then(Tool::source);
    let (Some(suite), Some(reference)) = (&problem.rules.suite, reference) else {
        return Err(NotBuilt::Fault("the reference must be a program".into()));
    };
    session.tell(Event::Doing("listing the tests".into()));
    let program = &tools.built(reference)?;
    let key = Fingerprint::local(SHELF, tools).problem(&[Aspect::Running]).key.finish();
    let stored = session.cache.find(SHELF, key).filter(|_| !session.options.fresh);
    if let Some(tests) =
        stored.and_then(|stored| serde_json::from_slice(&fs::read(stored.folder.join(FILE)).ok()?).ok())
    {
        return Ok(tests);
    }
    info!("{}: running the reference, as no list of these tests is stored", problem.name);
    let usual = problem.limits_for(program.language_id());
    let (time, memory) = (LEAST_TIME.max(usual.time * TESTS_OF_TIME), usual.memory.max(Limits::TOOL.memory));
    let contestant = Contestant::without_reruns(Runnable::Program(program.clone()), Limits { time, memory, ..usual });
    let runner = SuiteRunner { tools, suite, program, is_hidden: true, stop: &|| session.stopped() };
    let run = runner.run(&contestant, Vec::new()).map_err(|Defect { message, .. }| NotBuilt::Fault(message))?;
    let tests = tests_of(&run, &runner)?;
    // A test may fail or be skipped by chance, or for want of something that will be installed.
    if tests.iter().all(|test| !test.has_failed && !test.is_skipped) {
        let write = |folder: &Path| fs::write(folder.join(FILE), serde_json::to_vec(&tests)?).context("cannot write");
        let _ = session.cache.remove(SHELF, key).and_then(|()| session.cache.find_or_make(SHELF, key, write));
    }
    Ok(tests)
}

fn tests_of(TestRun { execution, results, printed, .. }: &TestRun, runner: &SuiteRunner) -> Listing {
    let fault = match (&execution.ending, &results.unfinished, &results.flaw) {
        (Ending::Cancelled, ..) => return Err(NotBuilt::Stopped),
        (ending, Some(test), _) => format!("the run ended in the test {test} ({ending})"),
        (Ending::Exited(_), _, Some(flaw)) => format!("its results are no XML: {flaw}"),
        (Ending::Exited(_), ..) if results.records.len() > MOST_TESTS => format!("there are over {MOST_TESTS} tests"),
        (Ending::Exited(_), ..) if results.is_whole && !results.records.is_empty() => {
            let listed = |record: &Record| ListedTest {
                is_skipped: record.status == Status::Skipped,
                has_failed: record.status > Status::Skipped,
                ..record.test.clone()
            };
            return Ok(results.records.iter().map(listed).collect());
        }
        (ending, ..) if results.records.is_empty() => format!("the run reported no test ({ending})"),
        (ending, ..) => format!("the run ended early ({ending})"),
    };
    failure::rule_out_machine_for_tool(&runner.tools.builder, runner.program, "reference", execution)?;
    let printed = || text::decode(&printed.as_ref()?.bytes(text::MAX_TEXT_BYTES)?).into_owned().into();
    let words = Some(runner.program.stderr_of(execution)).filter(|words| !words.trim().is_empty()).or_else(printed);
    let words = words.and_then(|words| stderr::excerpt(&words, LINES_SHOWN));
    Err(NotBuilt::Fault(words.iter().fold(text::printable(&fault), |fault, words| format!("{fault}\n{words}"))))
}
