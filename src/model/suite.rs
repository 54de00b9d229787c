//! Unit tests, each of which is a case.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Provided;

/// In a suite's own command, this stands for the tests to run.
pub const TESTS: &str = "{tests}";

/// How a problem's unit tests are built and run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Suite {
    /// An id in the table of frameworks.
    pub framework: String,
    /// The problem's own command or, for a framework of C++, the program that `build` makes.
    pub run: Option<String>,
    /// A glob for the JUnit XML files that the problem's own command writes.
    pub results: Option<String>,
    /// For the framework.
    pub arguments: Vec<String>,
    /// The names of the reference's files. A submission's files are put in the same places.
    pub layout: Vec<PathBuf>,
    /// The files that are provided only when hidden tests are built and run.
    pub hidden: Vec<Provided>,
    /// The names of those that a visible build needs too, as a Makefile or `mod` does. It gets them empty.
    pub stubs: Vec<PathBuf>,
}

impl Suite {
    /// Whether a run can be told which tests to run.
    pub fn can_select(&self) -> bool {
        self.results.is_none() || self.run.as_ref().is_some_and(|line| line.contains(TESTS))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnitTest {
    /// What its runner knows it by.
    pub selector: String,
    /// The name of the provided file that it is written in, if that is known.
    pub file: Option<PathBuf>,
    /// These two are what Gradescope's marks on the test say.
    pub weight: Option<f64>,
    pub is_hidden: bool,
}

/// A test as a run of the reference tells of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListedTest {
    pub selector: String,
    pub class: String,
    pub name: String,
    pub file: String,
    /// Set if the test states its share of the score.
    pub weight: Option<f64>,
    /// The test says that it is not for students.
    pub is_hidden: bool,
    pub is_skipped: bool,
    pub has_failed: bool,
}
