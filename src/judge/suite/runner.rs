//! One run of a program that was built with unit tests.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::results::{self, Results};
use crate::build::Program;
use crate::bundle::results_file;
use crate::exec::Execution;
use crate::judge::case::checking::Expected;
use crate::judge::case::run::{Contestant, Runner};
use crate::judge::data::{Data, Defect};
use crate::judge::session::Stop;
use crate::judge::tools::Tools;
use crate::language::Framework;
use crate::model::{Case, MIB, Suite};

const MAX_RESULT_BYTES: u64 = 64 * MIB;

pub struct TestRun {
    pub execution: Execution,
    pub results: Results,
    pub rerun: bool,
    /// What the run printed on standard output.
    pub printed: Option<Data>,
}

#[derive(Clone, Copy)]
pub struct SuiteRunner<'a> {
    pub tools: &'a Tools<'a>,
    pub suite: &'a Suite,
    pub program: &'a Arc<Program>,
    /// The run gets the data files of hidden cases.
    pub is_hidden: bool,
    pub stop: Stop<'a>,
}

impl SuiteRunner<'_> {
    pub fn framework(&self) -> &'static Framework {
        Framework::of(&self.suite.framework)
    }

    /// The time that a run may take besides that of its tests.
    pub fn startup(&self) -> Duration {
        Duration::from_secs(self.framework().startup.into())
    }

    /// Runs the tests with these selectors, or all if there are none, within the limits of the `contestant`.
    pub fn run(&self, contestant: &Contestant, selectors: Vec<String>) -> Result<TestRun, Defect> {
        let Self { tools, suite, program, is_hidden, stop } = *self;
        let writes = vec![(results_file(suite).to_owned(), PathBuf::new())];
        let arguments = if suite.can_select() { selectors } else { Vec::new() };
        let case = Case { arguments, writes, hidden: is_hidden, input: tools.problem.root.clone(), ..Case::default() };
        // A test that fails is not run again to see whether the sandbox is to blame, so every run is supervised.
        let expected =
            Expected { exit_code: None, is_supervised: true, ..Expected::new(&case, Data::empty(), Data::empty()) };
        let mut run = Runner { tools, contestant, program, expected: &expected, stop }.run_fairly()?;
        let xml = run.files.pop().flatten().and_then(|file| file.bytes(MAX_RESULT_BYTES));
        let results = xml.map(|xml| results::read(&xml)).unwrap_or_default();
        Ok(TestRun { execution: run.execution, results, rerun: run.rerun, printed: run.output })
    }
}
