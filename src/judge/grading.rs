//! A submission's verdict, score and message, from its cases or from why it has none.

use super::run::{Contestant, Runnable};
use super::{Judge, score};
use crate::language::NotBuilt;
use crate::model::{CaseResult, Content, Submission, SubmissionReport, Verdict};

impl Judge<'_> {
    fn blank(&self, submission: &Submission, language: Option<String>) -> SubmissionReport {
        SubmissionReport {
            name: submission.name.clone(),
            path: submission.path.clone(),
            limits: self.problem.limits_for(language.as_deref()).into(),
            language,
            verdict: Verdict::Skip,
            score: None,
            max_score: score::maximum(self.problem),
            message: String::new(),
            late: submission.late,
            label: submission.label.as_ref().map(|label| label.name.clone()),
            as_labelled: None,
            limit_needed: None,
            hint: None,
            groups: Vec::new(),
            cases: Vec::new(),
        }
    }

    pub fn unbuilt(&self, submission: &Submission, language: Option<String>, why: &NotBuilt) -> SubmissionReport {
        let verdict = match (why, &submission.content) {
            (NotBuilt::Stopped, _) => Verdict::Skip,
            (_, Content::Nothing(verdict, _)) => *verdict,
            (NotBuilt::Rejected(_), _) => Verdict::Ce,
            _ if self.session.stopped() => Verdict::Skip,
            (NotBuilt::NoToolchain(_) | NotBuilt::Fault(_), _) => Verdict::Je,
        };
        let score = (verdict != Verdict::Je && matches!(why, NotBuilt::Rejected(_))).then_some(0.0);
        SubmissionReport { verdict, score, message: why.to_string(), ..self.blank(submission, language) }
    }

    pub fn graded(&self, submission: &Submission, contestant: &Contestant, cases: Vec<CaseResult>) -> SubmissionReport {
        let language = match &contestant.runnable {
            Runnable::Builtin(_) => Some("builtin"),
            Runnable::Program(program) => program.language_id(),
        };
        self.graded_in(language.map(str::to_owned), submission, cases)
    }

    pub fn graded_in(
        &self,
        language: Option<String>,
        submission: &Submission,
        cases: Vec<CaseResult>,
    ) -> SubmissionReport {
        let verdict = Verdict::overall(cases.iter().map(|case| case.verdict));
        let cut_short = self.session.stopped() && cases.iter().any(|case| case.verdict == Verdict::Skip);
        let (score, groups) = if cases.is_empty() { (0.0, Vec::new()) } else { score::of(self.problem, &cases) };
        let score = (verdict != Verdict::Je && !cut_short).then_some(score);
        let hint = self.hint(&cases);
        let mut report = SubmissionReport { verdict, score, hint, groups, cases, ..self.blank(submission, language) };
        if let Some(case) = report.deciding_case().map(|index| &report.cases[index]) {
            report.message = match case.verdict {
                Verdict::Skip if cut_short => "interrupted".into(),
                _ => format!("case {}: {}", case.name, case.message),
            };
        }
        report
    }
}
