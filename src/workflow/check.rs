//! `check`: whether a problem's inputs are valid, its answers current, and its submissions as labelled.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};

use super::{labels, shard, time_limit};
use crate::files::digest::Digest;
use crate::files::text::counted;
use crate::judge::{Data, Defect, Judge, Policy, Purpose, Question, Session, judge_all};
use crate::language::Languages;
use crate::model::{
    Case, CaseResult, Draft, Finding, FindingKind, Fingerprints, MissingAnswers, Part, ProblemReport, Shard,
    SkipReason, Submission, SubmissionReport,
};
use crate::problem::{self, Problem, Request};

/// Checks the problems at or below `folders`, or one `part` of them.
pub fn run(
    session: &Session,
    folders: &[PathBuf],
    request: &Request,
    policy: Policy,
    part: Option<Part>,
) -> Result<(Vec<ProblemReport>, Option<Shard>)> {
    let policy = Policy { reuse: true, purpose: Purpose::Labels, ..policy };
    let folders = find_problems(folders, request)?;
    let mut problems: Vec<_> = folders.iter().map(|folder| problem::load(folder, request, &session.cache)).collect();
    if let Some(Err(error)) = problems.pop_if(|only| folders.len() == 1 && only.is_err()) {
        return Err(error);
    }
    let empty = Draft::default();
    let drafts = problems.iter().map(|loaded| loaded.as_deref().unwrap_or(&empty));
    let work: Vec<_> = drafts.map(|draft| (draft, &draft.labelled[..])).collect();
    let mut fingerprints = Fingerprints::new();
    if part.is_some() {
        for judge in problems.iter().flatten().filter_map(|problem| Judge::new(session, problem, &[]).ok()) {
            shard::add_fingerprints(&mut fingerprints, &judge, &judge.problem.labelled, policy);
        }
    }
    let mut places = shard::places(&work, part.unwrap_or(Part { number: 1, count: 1 }), true);
    let mut reports = Vec::new();
    for place in places.iter().take_while(|_| !session.stopped()) {
        let folder = &folders[place.problem];
        reports.push(match &problems[place.problem] {
            Ok(problem) => check(session, problem, &place.pick(&problem.labelled), policy)
                .unwrap_or_else(|error| unloadable(folder, &error)),
            Err(error) => unloadable(folder, error),
        });
    }
    places.truncate(reports.len());
    Ok((reports, part.map(|part| Shard { part, fingerprints, places })))
}

/// The problems that the arguments stand for, each once.
fn find_problems(folders: &[PathBuf], request: &Request) -> Result<Vec<PathBuf>> {
    let languages = Languages::load(None, request.languages.as_deref())?;
    let mut all = Vec::new();
    for folder in folders {
        let found = if folder.is_dir() { problem::discover(folder, &languages)? } else { vec![folder.clone()] };
        ensure!(
            !found.is_empty() || request.flags.reference.is_some(),
            "no problem in {}; to check a bare folder of cases, add --reference",
            folder.display()
        );
        all.extend(if found.is_empty() { vec![folder.clone()] } else { found });
    }
    let mut seen = HashSet::new();
    all.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(all)
}

fn check(session: &Session, problem: &Problem, labelled: &[Submission], policy: Policy) -> Result<ProblemReport> {
    let (problem, trials) = time_limit::infer(session, problem)?;
    let judge = Judge::new(session, &problem, &[])?;
    let digests: Vec<OnceLock<Digests>> = problem.cases.iter().map(|_| OnceLock::new()).collect();
    super::for_each_case(&judge, |index, case| {
        // What is wrong with a case must not count against the submissions.
        judge.data.despite_deletion(|| examine(&judge, case, &digests[index])).inspect_err(|defect| {
            if defect.kind != FindingKind::ReferenceFailed || !case.has_answer {
                judge.data.reject(index, defect.clone());
            }
        })
    });
    note_repetition(&judge, &digests);
    let submissions = judge_labelled(&judge, labelled, &trials, policy);
    time_limit::note_narrow_margins(&judge)?;
    Ok(labels::review(&judge, labelled, submissions))
}

/// Those that ran in the `trials` for the time limit do not run again.
fn judge_labelled(
    judge: &Judge,
    labelled: &[Submission],
    trials: &[SubmissionReport],
    policy: Policy,
) -> Vec<SubmissionReport> {
    let recall = |submission| {
        let (built_as, mut results) = time_limit::results_of(judge.problem, trials, submission)?;
        for (index, case) in judge.problem.cases.iter().enumerate() {
            if let Err(defect) = judge.data.question(index) {
                results[index] = CaseResult::skipped(case, SkipReason::BadCase, defect.message);
            }
        }
        Some(judge.graded(submission, built_as, results))
    };
    let known: Vec<_> = labelled.iter().map(recall).collect();
    let rest: Vec<_> =
        labelled.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(own, _)| own.clone()).collect();
    let mut judged = judge_all(judge, &rest, policy).into_iter();
    known.into_iter().filter_map(|report| report.or_else(|| judged.next())).collect()
}

struct Digests {
    input: Digest,
    answer: Option<Digest>,
}

fn examine(judge: &Judge, case: &Case, digests: &OnceLock<Digests>) -> Result<(), Defect> {
    let Judge { problem, tools, data, .. } = judge;
    let input = data.input(case)?;
    let answer = case.has_answer.then(|| Data::case_file(&case.answer, problem));
    let digest = input.text_digest()?;
    let _ = digests.set(Digests { input: digest, answer: answer.as_ref().map(Data::text_digest).transpose()? });
    tools.validate(case, &input)?;
    if let (Some(recipe), true) = (&case.recipe, case.input.exists())
        && data.generated(recipe)?.text_digest()? != digest
    {
        let message = "this file is used, but its recipe makes another input";
        judge.note(Finding::new(FindingKind::HandMade, &case.input, message));
    }
    match answer {
        Some(answer) => data.verify_answer(&Question::new(case, input, answer)),
        None if problem.missing_answers != MissingAnswers::AreFaults => data.answer(case, &input).map(drop),
        None => {
            let message = format!("{} has no answer file; `regen` writes it from the reference", case.name);
            Err(Defect::new(FindingKind::MissingAnswer, message))
        }
    }
}

fn note_repetition(judge: &Judge, digests: &[OnceLock<Digests>]) {
    let known = || judge.problem.cases.iter().zip(digests).filter_map(|(case, digests)| Some((case, digests.get()?)));
    let mut first_with: HashMap<(Digest, Option<&Path>), &Case> = HashMap::new();
    for (case, digests) in known() {
        // Groups share cases through links, so a link repeats only another link in its folder.
        let scope = if case.input.is_symlink() { case.input.parent() } else { None };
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
            Data::case_file(&first.answer, judge.problem).glimpse()
        );
        judge.note(Finding::new(FindingKind::SameAnswers, &judge.problem.root, message));
    }
}

/// The report of a problem that could not be loaded, so that the others are still checked.
fn unloadable(folder: &Path, error: &anyhow::Error) -> ProblemReport {
    let findings = vec![Finding::new(FindingKind::BadProblem, folder, format!("{error:#}"))];
    ProblemReport { name: folder.display().to_string(), findings, ..ProblemReport::default() }
}
