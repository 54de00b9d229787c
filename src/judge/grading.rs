//! A submission's verdict, score and message, from its cases or from why it has none.

use super::run::{Contestant, Runnable};
use super::{Judge, score};
use crate::language::{Language, NotBuilt};
use crate::model::{CaseResult, Content, Submission, SubmissionReport, Verdict};

/// What is known of how a submission was built.
#[derive(Clone, Default)]
pub struct BuiltAs {
    pub language: Option<String>,
    pub standard: Option<String>,
}

impl BuiltAs {
    pub fn of_language(language: Option<&Language>) -> Self {
        Self { language: language.map(|known| known.id.clone()), standard: language.and_then(Language::standard) }
    }

    pub fn of_report(report: &SubmissionReport) -> Self {
        Self { language: report.language.clone(), standard: report.standard.clone() }
    }
}

impl Contestant {
    pub(super) fn built_as(&self) -> BuiltAs {
        match &self.runnable {
            Runnable::Builtin(_) => BuiltAs { language: Some("builtin".into()), standard: None },
            Runnable::Program(program) => BuiltAs::of_language(program.language.as_deref()),
        }
    }
}

impl Judge<'_> {
    fn blank(&self, submission: &Submission, BuiltAs { language, standard }: BuiltAs) -> SubmissionReport {
        SubmissionReport {
            name: submission.name.clone(),
            path: submission.path.clone(),
            limits: self.problem.limits_for(language.as_deref()).into(),
            language,
            standard,
            verdict: Verdict::Skip,
            score: None,
            max_score: score::maximum(self.problem),
            message: String::new(),
            late: submission.late,
            label: submission.label.as_ref().map(|label| label.name.clone()),
            as_labelled: None,
            limit_needed: None,
            hint: None,
            host: None,
            groups: Vec::new(),
            cases: Vec::new(),
        }
    }

    pub fn unbuilt(&self, submission: &Submission, built_as: BuiltAs, why: &NotBuilt) -> SubmissionReport {
        let verdict = match (why, &submission.content) {
            (NotBuilt::Stopped, _) => Verdict::Skip,
            (_, Content::Nothing(verdict, _)) => *verdict,
            (NotBuilt::Rejected(_), _) => Verdict::Ce,
            _ if self.session.stopped() => Verdict::Skip,
            (NotBuilt::NoToolchain(_) | NotBuilt::Fault(_), _) => Verdict::Je,
        };
        let score = (verdict != Verdict::Je && matches!(why, NotBuilt::Rejected(_))).then_some(0.0);
        SubmissionReport { verdict, score, message: why.to_string(), ..self.blank(submission, built_as) }
    }

    pub fn graded(&self, submission: &Submission, contestant: &Contestant, cases: Vec<CaseResult>) -> SubmissionReport {
        self.graded_in(contestant.built_as(), submission, cases)
    }

    pub fn graded_in(&self, built_as: BuiltAs, submission: &Submission, cases: Vec<CaseResult>) -> SubmissionReport {
        let verdict = Verdict::overall(cases.iter().map(|case| case.verdict));
        let cut_short = self.session.stopped() && cases.iter().any(|case| case.verdict == Verdict::Skip);
        let (score, groups) = if cases.is_empty() { (0.0, Vec::new()) } else { score::of(self.problem, &cases) };
        let score = (verdict != Verdict::Je && !cut_short).then_some(score);
        let hint = self.hint(&cases);
        let mut report = SubmissionReport { verdict, score, hint, groups, cases, ..self.blank(submission, built_as) };
        if let Some(case) = report.deciding_case().map(|index| &report.cases[index]) {
            report.message = match case.verdict {
                Verdict::Skip if cut_short => "interrupted".into(),
                _ => format!("case {}: {}", case.name, case.message),
            };
        }
        report
    }
}
