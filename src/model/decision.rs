//! Doubts: where another reading of the files could change a grade, and what follows from each kind of them.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::is_default;
use super::{Finding, FindingKind, GroupScore, SkipReason, Verdict};

/// A question that the judge cannot answer by itself, and on which a grade may depend.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub question: FindingKind,
    /// The file or folder that raises it, if one does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: String,
    /// The readings, and the evidence for them.
    pub why: String,
    /// The flag, key or rename that states the answer.
    pub settled_by: String,
}

impl Decision {
    pub fn new(question: FindingKind, path: &Path, why: impl Into<String>, settled_by: impl Into<String>) -> Self {
        Self { question, path: path.display().to_string(), why: why.into(), settled_by: settled_by.into() }
    }

    /// For a doubt about a submission or a student as a whole.
    pub fn without_path(question: FindingKind, why: impl Into<String>, settled_by: impl Into<String>) -> Self {
        Self::new(question, Path::new(""), why, settled_by)
    }
}

impl From<Decision> for Finding {
    fn from(Decision { question, path, why, settled_by }: Decision) -> Self {
        let finding = Self::new(question, path.as_ref(), format!("{why}; {settled_by}"));
        Self { settled_by: Some(settled_by), ..finding }
    }
}

/// What the judge gave, while a decision keeps it from counting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Withheld {
    pub question: FindingKind,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip_reason: Option<SkipReason>,
    pub score: Option<f64>,
    pub message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub groups: Vec<GroupScore>,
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
}

impl FindingKind {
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
            Self::UnreadSettings | Self::UnreadCommandLine | Self::SeveralProblems | Self::MissingCheckerData => {
                Consequence::Refusal
            }
            Self::UnreadPoints | Self::UnreadCases => Consequence::RefusalToGrade,
            Self::DoubtfulChecker
            | Self::SharedError
            | Self::ConstantOutput
            | Self::UnscaledPoints
            | Self::UnknownAttempt
            | Self::UnfinishedWork => JudgeError(Affected::All),
            Self::UnmatchedWork | Self::PartialAttempt => JudgeError(Affected::NotAccepted),
            Self::UnusedChecker => JudgeError(Affected::Rejected),
            Self::UnusedAllowance => JudgeError(Affected::OverLimit),
            Self::MissingData | Self::DoubtfulArguments => JudgeError(Affected::FailingWithoutReference),
            Self::UnusedProgram | Self::RejectedAnswers => JudgeError(Affected::AllUnlessOneWorks),
            Self::UngradedFile => JudgeError(Affected::WithoutProgram),
            Self::UnknownLateness => JudgeError(Affected::OpenToPenalty),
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
            (Consequence::Refusal, "missing-checker-data several-problems unread-command-line unread-settings"),
            (Consequence::RefusalToGrade, "unread-cases unread-points"),
            (
                JudgeError(All),
                "constant-output doubtful-checker shared-error unfinished-work unknown-attempt unscaled-points",
            ),
            (JudgeError(NotAccepted), "partial-attempt unmatched-work"),
            (JudgeError(Rejected), "unused-checker"),
            (JudgeError(OverLimit), "unused-allowance"),
            (JudgeError(FailingWithoutReference), "doubtful-arguments missing-data"),
            (JudgeError(AllUnlessOneWorks), "rejected-answers unused-program"),
            (JudgeError(WithoutProgram), "ungraded-file"),
            (JudgeError(OpenToPenalty), "unknown-lateness"),
        ];
        let manual = [include_str!("../../docs/setters.md"), include_str!("../../docs/doubts.md")].concat();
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
