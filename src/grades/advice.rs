//! Tells the staff when most of a class fails in a way that points at the problem's settings.

use std::path::Path;

use crate::model::{CaseResult, Checker, Finding, FindingKind, Leniency, ProblemReport, SubmissionReport, Verdict};

#[derive(Clone, Copy)]
struct Remedy {
    leniency: Leniency,
    any_exit_code: bool,
}

impl Remedy {
    fn accepts(self, result: &CaseResult) -> bool {
        result.verdict == Verdict::Ac
            || result.detail.as_ref().is_some_and(|detail| {
                detail.accepted_with.contains(&self.leniency)
                    && (self.any_exit_code || detail.wrong_exit_code.is_none())
            })
    }

    /// Whether the submission would then pass, or go from passing few cases to passing most.
    fn helps(self, submission: &SubmissionReport) -> bool {
        let ran: Vec<_> = submission.cases.iter().filter(|case| case.ran()).collect();
        let (before, after) = (submission.count(Verdict::Ac), ran.iter().filter(|case| self.accepts(case)).count());
        after > before && (after == ran.len() || 2 * (after - before) > ran.len())
    }

    fn cause(self) -> String {
        let of_text = match self.leniency {
            Leniency::None => None,
            Leniency::Tokens => Some("spacing"),
            Leniency::IgnoreCase => Some("letter case"),
            Leniency::Contains => Some("extra text such as prompts"),
            Leniency::ContainsIgnoringCase => Some("letter case and extra text such as prompts"),
            Leniency::Numbers => Some("the words around their numbers, or how those are written"),
        };
        of_text.into_iter().chain(self.any_exit_code.then_some("the exit code")).collect::<Vec<_>>().join(", and ")
    }

    /// The remedy's settings, written as keys of problem.toml and as flags.
    fn settings(self) -> (String, String) {
        let checker = self.leniency.comparison().map(Checker::Compare);
        let checker = checker.map(|name| (format!("checker = \"{name}\""), format!("--checker {name}")));
        let case = self.leniency.ignores_case().then(|| ("ignore_case = true".into(), "--ignore-case".into()));
        let code = self.any_exit_code.then(|| ("exit_code = \"any\"".into(), "--exit-code any".into()));
        let (keys, flags): (Vec<_>, Vec<_>) = [checker, case, code].into_iter().flatten().unzip();
        (keys.join(" and "), flags.join(" "))
    }
}

/// Advises on a whole class. Of the remedies that help most submissions, the strictest is named.
pub fn too_strict(problem: &ProblemReport) -> Option<Finding> {
    let judged: Vec<_> = problem.submissions.iter().filter(|row| row.cases.iter().any(CaseResult::ran)).collect();
    let remedies = Leniency::ALL
        .into_iter()
        .flat_map(|leniency| [false, true].map(|any_exit_code| Remedy { leniency, any_exit_code }));
    let counted = remedies.map(|remedy| (remedy, judged.iter().filter(|row| remedy.helps(row)).count()));
    let (remedy, count) = counted.rev().max_by_key(|(_, count)| *count)?;
    let (cause, (keys, flags), all) = (remedy.cause(), remedy.settings(), judged.len());
    let message = format!(
        "{count} of {all} programs lose cases only on {cause}; {keys} in problem.toml, or {flags}, would accept those"
    );
    (2 * count > all).then(|| Finding::new(FindingKind::StrictChecker, Path::new(&problem.name), message))
}
