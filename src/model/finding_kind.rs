//! The kinds of findings, and what each does to the grades.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// A validator refuses an input.
    InvalidInput,
    /// An input has no answer file.
    MissingAnswer,
    /// An answer file disagrees with the reference.
    StaleAnswer,
    /// The reference gave no answer for an input.
    ReferenceFailed,
    /// The judge, the machine or one of the problem's own programs failed.
    JudgeError,
    /// A labelled submission does not get its label's verdict.
    UnexpectedVerdict,
    /// One of several problems cannot be loaded.
    BadProblem,
    /// Two cases have the same input.
    DuplicateInput,
    /// Every case has the same answer.
    SameAnswers,
    /// An accepted submission uses more than half of its time.
    NearLimit,
    /// A labelled submission was skipped, since its language is not installed.
    MissingToolchain,
    /// An answer file has no input.
    OrphanAnswer,
    /// Files that look like cases were ignored.
    IgnoredFiles,
    /// A setting has no effect.
    IgnoredSetting,
    /// A failure may be due to a case file's encoding.
    UnknownEncoding,
    /// A file stands where a recipe would write, and was kept.
    HandMade,
    /// A file is named like settings or build rules, and was not read.
    UnreadFile,
    /// The judge guessed what a file or a folder is, as when it chose among several programs.
    Guess,
    /// A checker or an interactor accepts nonsense, or rejects answers that it accepts in another convention.
    DoubtfulChecker,
    /// A check ran no solution.
    NothingRan,
    /// A generator makes few distinct inputs.
    WeakGenerator,
    /// An answer file cannot be used, as when it is no regular expression.
    BadAnswer,
    /// Most of a class fails only on what a setting would forgive.
    StrictChecker,
    /// A file was written.
    Written,
    /// An answer gives a loose checker nothing to look for.
    EmptyAnswer,
    /// Work could not be matched to one student on the roster.
    NotOnRoster,
    /// Settings that decide verdicts are not applied.
    UnreadSettings,
    /// A case's command line does not show where the program starts, or names the case's answer.
    UnreadCommandLine,
    /// One folder seems to hold the cases of several problems.
    SeveralProblems,
    /// A checker or an interactor names a data file that it does not get.
    MissingCheckerData,
    /// A program that does nothing would pass every case.
    NothingToCheck,
    /// Another judge's settings say what the cases are worth, or their names show subtasks of unknown points.
    UnreadPoints,
    /// Cases, or a problem of an assignment, would be left out of the score.
    UnreadCases,
    /// A program is named like a checker, but outputs are only compared.
    UnusedChecker,
    /// A program is named like an interactor or a driver, and is not used.
    UnusedProgram,
    /// An allowance is for no known language.
    UnusedAllowance,
    /// A driver, a command or a case's arguments name a data file that programs do not get.
    MissingData,
    /// A case's arguments look as if they were meant for a shell.
    DoubtfulArguments,
    /// A checker rejects the answers themselves, or an interactor rejects a whole class.
    RejectedAnswers,
    /// No program of a class works, and most fail with one error.
    SharedError,
    /// A checker gives points, and nothing says how many a case can earn.
    UnscaledPoints,
    /// A loose checker accepts one output for cases whose answers differ.
    ConstantOutput,
    /// A student handed in something that was not graded, and that may be the program.
    UngradedFile,
    /// Another file of a hand-in may be the program, and was not tried.
    RivalProgram,
    /// It is not known which of a student's attempts is the newest.
    UnknownAttempt,
    /// The newest attempt lacks a program that an older one has.
    PartialAttempt,
    /// Work that could not be matched to anybody may be this student's.
    UnmatchedWork,
    /// The course site says that the work is a draft, is still to come, or is not in the download.
    UnfinishedWork,
    /// The course site's word on whether the work was late cannot be read.
    UnknownLateness,
    /// There is a deadline, and the work's history does not show what there was by then.
    UnknownCommit,
    /// A commit only points to some of its files, as with a submodule or Git LFS.
    PartialCommit,
}

/// What a kind of finding does to the grades.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    /// It cannot change a grade, and is only told.
    None,
    /// The case or the check that it is found in has failed already, and no submission is blamed.
    Failure,
    /// Nothing is judged.
    Refusal,
    /// It changes a score but no verdict, so only `grade` refuses.
    RefusalToGrade,
    /// These submissions get JE.
    JudgeError(Affected),
}

/// Whose result another reading could change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Affected {
    All,
    /// Those that are not accepted.
    NotAccepted,
    /// Those with an output that was rejected.
    Rejected,
    /// Those that ran out of time or memory.
    OverLimit,
    /// Those that fail a case, unless the reference passes.
    FailingWithoutReference,
    /// All, unless the reference passes or some submission passes a case.
    AllUnlessOneWorks,
    /// Those for which no program was found.
    WithoutProgram,
    /// Those that a late penalty would apply to if they were late.
    OpenToPenalty,
    /// Those whose lateness is not excused.
    NotExcused,
}

impl FindingKind {
    /// A doubt becomes an error once it costs somebody a score.
    pub fn severity(self) -> Severity {
        match self.consequence() {
            _ if self == Self::Written => Severity::Note,
            Consequence::Failure => Severity::Error,
            _ => Severity::Warning,
        }
    }

    /// As in the JSON report.
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }

    pub fn consequence(self) -> Consequence {
        use Consequence::JudgeError;
        match self {
            Self::DuplicateInput
            | Self::SameAnswers
            | Self::NearLimit
            | Self::MissingToolchain
            | Self::OrphanAnswer
            | Self::IgnoredFiles
            | Self::IgnoredSetting
            | Self::HandMade
            | Self::UnreadFile
            | Self::Guess
            | Self::NothingRan
            | Self::WeakGenerator
            | Self::StrictChecker
            | Self::EmptyAnswer
            | Self::NotOnRoster
            | Self::Written => Consequence::None,
            Self::InvalidInput
            | Self::MissingAnswer
            | Self::StaleAnswer
            | Self::ReferenceFailed
            | Self::JudgeError
            | Self::UnexpectedVerdict
            | Self::UnknownEncoding
            | Self::BadAnswer
            | Self::BadProblem => Consequence::Failure,
            Self::UnreadSettings
            | Self::UnreadCommandLine
            | Self::SeveralProblems
            | Self::MissingCheckerData
            | Self::NothingToCheck => Consequence::Refusal,
            Self::UnreadPoints | Self::UnreadCases => Consequence::RefusalToGrade,
            Self::DoubtfulChecker
            | Self::SharedError
            | Self::ConstantOutput
            | Self::UnscaledPoints
            | Self::UnknownAttempt
            | Self::UnfinishedWork => JudgeError(Affected::All),
            Self::UnmatchedWork | Self::PartialAttempt | Self::PartialCommit | Self::RivalProgram => {
                JudgeError(Affected::NotAccepted)
            }
            Self::UnusedChecker => JudgeError(Affected::Rejected),
            Self::UnusedAllowance => JudgeError(Affected::OverLimit),
            Self::MissingData | Self::DoubtfulArguments => JudgeError(Affected::FailingWithoutReference),
            Self::UnusedProgram | Self::RejectedAnswers => JudgeError(Affected::AllUnlessOneWorks),
            Self::UngradedFile => JudgeError(Affected::WithoutProgram),
            Self::UnknownLateness => JudgeError(Affected::OpenToPenalty),
            Self::UnknownCommit => JudgeError(Affected::NotExcused),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kinds come from the schema, so a new one fails this test until it has a row.
    #[test]
    fn every_kind_of_finding_has_its_consequence_here_and_in_the_manual() {
        use {Affected::*, Consequence::JudgeError};
        let table = [
            (
                Consequence::None,
                "duplicate-input empty-answer guess hand-made ignored-files ignored-setting missing-toolchain \
                 near-limit not-on-roster nothing-ran orphan-answer same-answers strict-checker unread-file \
                 weak-generator written",
            ),
            (
                Consequence::Failure,
                "bad-answer bad-problem invalid-input judge-error missing-answer reference-failed stale-answer \
                 unexpected-verdict unknown-encoding",
            ),
            (
                Consequence::Refusal,
                "missing-checker-data nothing-to-check several-problems unread-command-line unread-settings",
            ),
            (Consequence::RefusalToGrade, "unread-cases unread-points"),
            (
                JudgeError(All),
                "constant-output doubtful-checker shared-error unfinished-work unknown-attempt unscaled-points",
            ),
            (JudgeError(NotAccepted), "partial-attempt partial-commit rival-program unmatched-work"),
            (JudgeError(Rejected), "unused-checker"),
            (JudgeError(OverLimit), "unused-allowance"),
            (JudgeError(FailingWithoutReference), "doubtful-arguments missing-data"),
            (JudgeError(AllUnlessOneWorks), "rejected-answers unused-program"),
            (JudgeError(WithoutProgram), "ungraded-file"),
            (JudgeError(OpenToPenalty), "unknown-lateness"),
            (JudgeError(NotExcused), "unknown-commit"),
        ];
        let manual = [include_str!("../../docs/checking.md"), include_str!("../../docs/doubts.md")].concat();
        let schema = schemars::schema_for!(FindingKind).to_value();
        let kinds = schema["oneOf"].as_array().unwrap();
        assert_eq!(kinds.len(), table.iter().map(|(_, names)| names.split(' ').count()).sum::<usize>());
        for name in kinds.iter().map(|kind| &kind["const"]) {
            let (kind, name) = (FindingKind::deserialize(name).unwrap(), name.as_str().unwrap());
            let row = table.iter().find(|(_, names)| names.split(' ').any(|listed| listed == name));
            assert_eq!(row.map(|(consequence, _)| *consequence), Some(kind.consequence()), "{name}");
            assert!(manual.contains(&format!("| `{name}` |")), "the manual lacks {name}");
        }
    }
}
