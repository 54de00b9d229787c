//! `check`: whether a problem's inputs are valid, its answers current, and its submissions as labelled.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;

use super::{labels, time_limit};
use crate::files::digest::Digest;
use crate::files::text::{self, counted};
use crate::judge::{Data, Defect, Judge, Policy, Session};
use crate::model::{
    Case, CaseResult, Finding, FindingKind, MissingAnswers, Problem, ProblemReport, SubmissionReport, Verdict,
};

pub fn run(session: &Session, problem: &Problem, policy: Policy) -> Result<ProblemReport> {
    let judge = Judge::new(session, problem, &[])?;
    let digests: Vec<OnceLock<Digests>> = problem.cases.iter().map(|_| OnceLock::new()).collect();
    let condemned: Vec<OnceLock<String>> = problem.cases.iter().map(|_| OnceLock::new()).collect();
    super::for_each_case(&judge, |index, case| {
        // What is wrong with a case must not count against the submissions.
        judge.despite_deletion(|| examine(&judge, case, &digests[index])).inspect_err(|defect| {
            if defect.kind != FindingKind::ReferenceFailed || !case.has_answer {
                judge.condemn(index, defect.clone());
                condemned[index].get_or_init(|| defect.message.clone());
            }
        })
    });
    note_repetition(&judge, &digests);
    let submissions = judge_labelled(&judge, &condemned, policy);
    time_limit::note_narrow_margins(&judge)?;
    Ok(labels::review(&judge, submissions))
}

/// Those that ran for the time limit to be inferred do not run again. `condemned` has what is wrong with each case.
fn judge_labelled(judge: &Judge, condemned: &[OnceLock<String>], policy: Policy) -> Vec<SubmissionReport> {
    let labelled = &judge.problem.labelled;
    let recall = |submission| {
        let (built_as, mut cases) = time_limit::results_of(judge.problem, submission)?;
        for (case, why) in cases.iter_mut().zip(condemned).filter_map(|(case, why)| Some((case, why.get()?))) {
            *case = CaseResult::unmeasured(case.name.clone(), Verdict::Skip, why.clone());
        }
        Some(judge.graded_in(built_as, submission, cases))
    };
    let known: Vec<_> = labelled.iter().map(recall).collect();
    let rest: Vec<_> =
        labelled.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(own, _)| own.clone()).collect();
    let mut judged = judge.judge_all(&rest, Policy { reuse: true, proving_labels: true, ..policy }).into_iter();
    known.into_iter().filter_map(|report| report.or_else(|| judged.next())).collect()
}

struct Digests {
    input: Digest,
    answer: Option<Digest>,
}

fn examine(judge: &Judge, case: &Case, digests: &OnceLock<Digests>) -> Result<(), Defect> {
    let input = judge.input(case)?;
    let answer = case.has_answer.then(|| Data::File(case.answer.clone()));
    let digest = |data: &Data| Digest::of_stream(text::plain(data.open()?));
    let _ = digests.set(Digests { input: digest(&input)?, answer: answer.as_ref().map(digest).transpose()? });
    judge.validate(case, &input)?;
    if let (Some(recipe), true) = (&case.recipe, case.input.exists())
        && digest(&judge.generated(recipe)?)? != digest(&input)?
    {
        judge.note(Finding::new(
            FindingKind::HandMade,
            &case.input,
            "this file is used, but its recipe makes another input",
        ));
    }
    match answer {
        Some(answer) if judge.problem.reference.is_some() => judge.vouch(case, &input, &answer),
        Some(_) => Ok(()),
        None if judge.problem.missing_answers != MissingAnswers::AreFaults => judge.answer(case, &input).map(drop),
        None => {
            let message = format!("{} has no answer file; `regen` writes it from the reference", case.name);
            Err(Defect { kind: FindingKind::MissingAnswer, message })
        }
    }
}

fn note_repetition(judge: &Judge, digests: &[OnceLock<Digests>]) {
    let known = || judge.problem.cases.iter().zip(digests).filter_map(|(case, digests)| Some((case, digests.get()?)));
    let mut first_with: HashMap<(Digest, Option<&Path>), &Case> = HashMap::new();
    for (case, digests) in known() {
        // Groups share cases through links, so a link repeats only another link in its folder.
        let scope = case.input.parent().filter(|_| case.input.is_symlink());
        let first = *first_with.entry((digests.input, scope)).or_insert(case);
        if first.name != case.name {
            judge.note(Finding::new(
                FindingKind::DuplicateInput,
                &case.input,
                format!("{} has the same input as {}", case.name, first.name),
            ));
        }
    }
    let answers: Vec<_> = known().filter_map(|(case, digests)| Some((case, digests.answer?))).collect();
    if let [(first, answer), _, ..] = answers[..]
        && judge.problem.checker.programs().is_empty()
        && answers.iter().all(|(_, other)| *other == answer)
    {
        let names: Vec<_> = answers.iter().take(3).map(|(case, _)| &*case.name).collect();
        let message = format!(
            "all {} ({}{}) have the answer {}, so printing it would pass",
            counted(answers.len(), "case"),
            names.join(", "),
            if answers.len() > names.len() { ", ..." } else { "" },
            Data::File(first.answer.clone()).glimpse()
        );
        judge.note(Finding::new(FindingKind::SameAnswers, &judge.problem.root, message));
    }
}

/// The report of a problem that could not be loaded, so that the others are still checked.
pub fn unloadable(folder: &Path, error: &anyhow::Error) -> ProblemReport {
    let findings = vec![Finding::new(FindingKind::BadProblem, folder, format!("{error:#}"))];
    ProblemReport { name: folder.display().to_string(), findings, ..ProblemReport::default() }
}
