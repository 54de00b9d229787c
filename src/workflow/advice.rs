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

    /// As keys, and as flags.
    fn settings(self) -> (String, String) {
        let checker = self.leniency.comparison().map(Checker::Compare);
        let checker = checker.map(|own| (format!("checker = \"{own}\""), format!("--checker {own}")));
        let case = self.leniency.ignores_case().then(|| ("ignore_case = true".into(), "--ignore-case".into()));
        let code = self.any_exit_code.then(|| ("exit_code = \"any\"".into(), "--exit-code any".into()));
        let (keys, flags): (Vec<_>, Vec<_>) = [checker, case, code].into_iter().flatten().unzip();
        (keys.join(" and "), flags.join(" "))
    }
}

/// For the report of a whole class.
pub fn add(problem: &mut ProblemReport) {
    problem.findings.extend(too_strict(problem).into_iter().chain(common_error(problem)));
    Finding::put_in_order(&mut problem.findings);
}

/// The words that every case of a submission failed with, or its build.
fn only_error(submission: &SubmissionReport) -> Option<&str> {
    if submission.verdict == Verdict::Ce {
        return Some(submission.reason());
    }
    let crashes = submission.cases.iter().all(|case| matches!(case.verdict, Verdict::Re | Verdict::Skip));
    submission.cases.first().filter(|_| crashes)?.detail.as_ref()?.stderr.as_ref()?.lines().last()
}

/// One error for most of a class is more likely that of a driver or a Makefile than that of each student.
fn common_error(problem: &ProblemReport) -> Option<Finding> {
    let handed_in: Vec<_> = problem.submissions.iter().filter(|own| own.verdict != Verdict::Skip).collect();
    let mut errors: Vec<_> = handed_in.iter().map(|own| only_error(own)).collect::<Option<_>>()?;
    errors.sort_unstable();
    let alike = errors.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    let message = format!(
        "no program works, and {} fail with one error, so the problem may be at fault: {}",
        alike.len(),
        alike[0]
    );
    (alike.len() > 1 && 2 * alike.len() > errors.len())
        .then(|| Finding::new(FindingKind::NothingRan, Path::new(&problem.name), message))
}

/// Of the remedies that help most submissions, the strictest is named.
fn too_strict(problem: &ProblemReport) -> Option<Finding> {
    let judged: Vec<_> = problem.submissions.iter().filter(|own| own.cases.iter().any(CaseResult::ran)).collect();
    let remedies = Leniency::ALL
        .into_iter()
        .flat_map(|leniency| [false, true].map(|any_exit_code| Remedy { leniency, any_exit_code }));
    let counted = remedies.map(|remedy| (remedy, judged.iter().filter(|own| remedy.helps(own)).count()));
    let (remedy, count) = counted.rev().max_by_key(|(_, count)| *count)?;
    let (cause, (keys, flags), all) = (remedy.cause(), remedy.settings(), judged.len());
    let message = format!(
        "{count} of {all} programs lose cases only on {cause}; {keys} in problem.toml, or {flags}, would accept those"
    );
    (2 * count > all).then(|| Finding::new(FindingKind::StrictChecker, Path::new(&problem.name), message))
}
