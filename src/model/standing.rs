//! What a report says of each student as a whole.

use super::{CaseResult, ChangeKind, FindingKind, Report, ScoreHistory, SkipReason, SubmissionReport, Verdict};

/// One student's result for a problem, or for all those of an assignment.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    /// For an assignment, that of its first problem. It tells who the student is.
    pub student: &'a SubmissionReport,
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub max_score: f64,
    pub history: &'a ScoreHistory,
    /// Nothing was handed in.
    pub is_absent: bool,
    /// Some cases were not run, so a full run might give more.
    pub is_lower_bound: bool,
    /// A case ran out of time on a busy machine, so a quiet one might give more.
    pub has_unsure_timeout: bool,
}

impl Standing<'_> {
    /// The score that the judge gave.
    pub fn raw_score(&self) -> Option<f64> {
        if self.history.changes.is_empty() { self.score } else { self.history.raw_score }
    }

    /// Whether only a mark is missing for a score.
    pub fn is_unmarked(&self) -> bool {
        self.history.has(ChangeKind::Unmarked)
    }

    /// Whether a JE leaves the student without a score. It does not once the staff have given one.
    pub fn has_open_error(&self) -> bool {
        self.verdict == Verdict::Je && self.score.is_none() && !self.is_unmarked()
    }

    /// Whether it differs from that of an earlier report.
    pub fn has_changed(&self) -> bool {
        self.score != self.history.previous_score
    }
}

impl SubmissionReport {
    pub fn standing(&self) -> Standing<'_> {
        let is_set_by_staff = self.history.has(ChangeKind::Score);
        let is_left_out =
            |case: &CaseResult| case.verdict == Verdict::Skip && case.skip_reason != Some(SkipReason::GroupFailed);
        Standing {
            student: self,
            verdict: self.verdict,
            score: self.score,
            max_score: self.max_score,
            history: &self.history,
            is_absent: self.is_absent(),
            has_unsure_timeout: !is_set_by_staff && self.cases.iter().any(|case| case.busy_machine),
            is_lower_bound: self.score.is_some() && !is_set_by_staff && self.cases.iter().any(is_left_out),
        }
    }
}

impl Report {
    /// Whether judging again might give other verdicts.
    pub fn is_in_doubt(&self) -> bool {
        self.has_judge_error() || self.submissions().flat_map(|one| &one.cases).any(|case| case.busy_machine)
    }

    pub fn has_judge_error(&self) -> bool {
        let has_open = match self.assignment {
            Some(_) => self.standings().any(|standing| standing.has_open_error()),
            None => self.submissions().any(|row| row.standing().has_open_error()),
        };
        has_open
            || self.open_doubt().is_some()
            || self.findings().any(|finding| finding.kind == FindingKind::JudgeError)
    }

    /// Those of the first problem, which has a row for every student of a class.
    pub fn students(&self) -> &[SubmissionReport] {
        self.problems.first().map_or(&[], |problem| &problem.submissions)
    }

    /// Of the student at this place in the report.
    pub fn standing(&self, student: usize) -> Standing<'_> {
        let first = self.students()[student].standing();
        let Some(assignment) = &self.assignment else { return first };
        let total = &assignment.totals[student];
        let parts = || self.results_of(student).map(|(_, part)| part.standing());
        Standing {
            student: first.student,
            verdict: total.verdict,
            score: total.score,
            max_score: assignment.max_score,
            history: &total.history,
            is_absent: first.student.path.is_empty() && parts().all(|part| part.is_absent),
            is_lower_bound: !total.history.has(ChangeKind::Score) && parts().any(|part| part.is_lower_bound),
            has_unsure_timeout: !total.history.has(ChangeKind::Score) && parts().any(|part| part.has_unsure_timeout),
        }
    }

    pub fn standings(&self) -> impl Iterator<Item = Standing<'_>> + Clone {
        (0..self.students().len()).map(|student| self.standing(student))
    }
}
