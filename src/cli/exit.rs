//! Exit codes. Scripts depend on them.

use std::process::ExitCode;

use crate::files::text;
use crate::model::{Command, FindingKind, Report, SubmissionReport, Verdict};
use crate::report::style::{ERROR, paint};
use crate::report::workflow_commands::tell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Fine = 0,
    /// A verdict or a check failed.
    Failed = 1,
    /// Bad usage, a problem that cannot be loaded, or a case that needs an answer.
    Usage = 2,
    /// A JE, a missing toolchain, or a report that could not be written.
    JudgeError = 3,
    Interrupted = 130,
}

impl Exit {
    pub fn of(report: &Report) -> Self {
        let must_pass = matches!(report.command, Command::Test | Command::Stress);
        let lacks_answers = report.problems.iter().any(|problem| {
            problem.cases.iter().any(|case| case.lacks_answer)
                && problem
                    .findings
                    .iter()
                    .any(|finding| finding.kind == FindingKind::MissingAnswer && report.fails_on(finding))
        });
        let passes = |row: &SubmissionReport| row.verdict == Verdict::Ac || row.was_only_shown();
        if report.interrupted {
            Self::Interrupted
        } else if report.has_judge_error() {
            Self::JudgeError
        } else if report.findings().any(|finding| finding.kind == FindingKind::BadProblem) || lacks_answers {
            Self::Usage
        } else if (must_pass && !report.submissions().all(passes))
            || report.findings().any(|finding| report.fails_on(finding))
        {
            Self::Failed
        } else {
            Self::Fine
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// An error that ends the command. Unless marked with [`OurFault`], it is the user's to fix.
pub struct Failure {
    pub exit: Exit,
    pub error: anyhow::Error,
}

impl Failure {
    /// Prints the error on standard error.
    pub fn complain(&self) -> Exit {
        let message = text::printable(&format!("{:#}", self.error));
        tell(&format!("{} {message}", paint(ERROR, "error:")));
        self.exit
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self { exit: Exit::Usage, error }
    }
}

pub trait OurFault<T> {
    fn our_fault(self) -> Result<T, Failure>;
}

impl<T, E: Into<anyhow::Error>> OurFault<T> for Result<T, E> {
    fn our_fault(self) -> Result<T, Failure> {
        self.map_err(|error| Failure { exit: Exit::JudgeError, error: error.into() })
    }
}
