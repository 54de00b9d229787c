//! Debug builds whose slow checks get in the way. Checked iterators can make a sort forty times slower, and a heap far
//! more, so a program that fails for them is judged without them.

use super::grading::{BuiltAs, Judge};
use super::schedule::{Policy, judge_all};
use crate::model::{
    CaseResult, Content, Finding, FindingKind, Source, Submission, SubmissionReport, Tool, Tuning, Verdict,
};

/// The same program without its slow checks, if it has any.
pub fn without_slow_checks(judge: &Judge, submission: &Submission) -> Option<Submission> {
    let source =
        submission.tool()?.source().filter(|source| source.tuning.debug && !source.tuning.skips_slow_checks)?;
    let bundle = judge.bundle(source).ok()?;
    bundle.kind.language().filter(|language| language.is_debug && !language.slow_debug.is_empty())?;
    let tuning = Tuning { skips_slow_checks: true, ..source.tuning.clone() };
    let content = Content::Tool(Tool::Program(Source { tuning, ..source.clone() }));
    Some(Submission { content, ..submission.clone() })
}

fn is_false_alarm(case: &CaseResult) -> bool {
    case.detail.as_ref().is_some_and(|detail| detail.is_false_alarm)
}

/// How the slow checks may have caused this result.
pub fn objection_to_case(case: &CaseResult) -> Option<String> {
    if case.verdict == Verdict::Tle || case.near_limit {
        return Some(format!("is too slow on {}", case.name));
    }
    is_false_alarm(case).then(|| "refuses a tree with equal keys".into())
}

/// What to tell, if the slow checks may be why the program failed.
pub fn objection(report: &SubmissionReport) -> Option<Finding> {
    let why = report.cases.iter().find_map(objection_to_case)?;
    let message = format!("iterators are not checked, as the build that checks them {why}");
    Some(Finding::new(FindingKind::Guess, report.path.as_ref(), message).into_note())
}

/// Judges any submission. Errors that the slow checks found before they were dropped stand.
pub fn judge(judge: &Judge, submission: &Submission, policy: Policy) -> SubmissionReport {
    let run = |submission: &Submission, policy| judge_all(judge, std::slice::from_ref(submission), policy).remove(0);
    let Some(lighter) = without_slow_checks(judge, submission) else { return run(submission, policy) };
    let first = run(submission, Policy { is_impatient: true, ..policy });
    let Some(finding) = objection(&first) else { return first };
    judge.note(finding);
    let second = run(&lighter, policy);
    if first.count(Verdict::Re) == 0 || second.cases.is_empty() {
        return second;
    }
    let pairs = first.cases.iter().zip(&second.cases);
    let cases = pairs
        .map(|(first, second)| if first.verdict == Verdict::Re && !is_false_alarm(first) { first } else { second })
        .cloned()
        .collect();
    judge.graded(&lighter, BuiltAs::of_report(&second), cases)
}
