//! `check`: whether a problem's inputs are valid, its answers current, and its submissions as labelled.

mod labels;
mod solutions;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};

use crate::files::digest::{Digest, Key};
use crate::files::text::{self, counted};
use crate::grades::doubts;
use crate::judge::{
    Data, Defect, Event, Expected, Judge, Policy, Purpose, Session, for_each_case, judge_all, shard, time_limit,
    try_checker,
};
use crate::language::Languages;
use crate::model::{
    Case, CaseResult, Command, Draft, Finding, FindingKind, Fingerprints, MissingAnswers, Part, Place, ProblemReport,
    Shard, SkipReason, Submission, SubmissionReport,
};
use crate::problem::{self, Found, Problem, Request};

/// Loads the problems at or below `folders`. Among several, one that fails to load does not stop the others.
pub fn load(session: &Session, folders: &[PathBuf], solutions: &[String], request: &Request) -> Result<Vec<Found>> {
    let request = &Request { needs_labels: true, ..request.clone() };
    if !solutions.is_empty() {
        return solutions::load(session, folders, solutions, request);
    }
    let load = |folder: PathBuf| (folder.clone(), problem::load(&folder, request, session));
    match &find_problems(session, folders, request)?[..] {
        [only] => Ok(vec![(only.clone(), Ok(load(only.clone()).1?))]),
        several => Ok(several.iter().cloned().map(load).collect()),
    }
}

/// Checks the problems, or one `part` of them.
pub fn run(
    session: &Session,
    found: &[Found],
    policy: Policy,
    part: Option<Part>,
) -> (Vec<ProblemReport>, Option<Shard>) {
    let policy = Policy { reuse: true, purpose: Purpose::Labels, wants_scores: !policy.fail_fast, ..policy };
    let empty = Draft::default();
    let drafts = found.iter().map(|(_, loaded)| loaded.as_deref().unwrap_or(&empty));
    let work: Vec<_> = drafts.map(|draft| (draft, &draft.labelled[..])).collect();
    let mut fingerprints = Fingerprints::new();
    if part.is_some() {
        for judge in found.iter().filter_map(|(_, loaded)| Judge::new(session, loaded.as_ref().ok()?, &[]).ok()) {
            shard::add_fingerprints(&mut fingerprints, &judge, &judge.problem.labelled, policy);
        }
    }
    let mut places = shard::places(&work, part.unwrap_or(Part { number: 1, count: 1 }), true);
    // A problem with one solution and three samples would leave most cores idle while it is compiled.
    let has_solutions = work.iter().flat_map(|(_, labelled)| *labelled).any(Submission::is_solution);
    let reports = in_lanes(session, if has_solutions { session.jobs } else { 1 }, &places, |place| {
        let (folder, loaded) = &found[place.problem];
        match loaded {
            Ok(problem) => check(session, problem, &place.pick(&problem.labelled), policy)
                .unwrap_or_else(|error| unloadable(folder, &error)),
            Err(error) => unloadable(folder, error),
        }
    });
    places.truncate(reports.len());
    (reports, part.map(|part| Shard { part, fingerprints, places }))
}

/// Runs `work` on each place until interrupted. The lanes wait for the pool, so they need threads of their own.
fn in_lanes(
    session: &Session,
    lanes: usize,
    places: &[Place],
    work: impl Fn(&Place) -> ProblemReport + Sync,
) -> Vec<ProblemReport> {
    let (next, reports) = (AtomicUsize::new(0), places.iter().map(|_| OnceLock::new()).collect::<Vec<_>>());
    let lane = || {
        while !session.stopped()
            && let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(place) = places.get(index)
        {
            reports[index].get_or_init(|| work(place));
        }
    };
    std::thread::scope(|scope| {
        // If the machine has no thread to spare, this one does all the work.
        (1..lanes.min(places.len())).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, lane));
        lane();
    });
    reports.into_iter().map_while(OnceLock::into_inner).collect()
}

/// The problems that the arguments stand for, each once.
fn find_problems(session: &Session, folders: &[PathBuf], request: &Request) -> Result<Vec<PathBuf>> {
    let languages = Languages::load(None, request.languages.as_deref())?;
    let mut all = Vec::new();
    for folder in folders {
        let discovered = folder.is_dir().then(|| problem::discover(folder, &languages)).transpose()?;
        let (found, passed_over) = discovered.map(|found| (found.problems, found.passed_over)).unwrap_or_default();
        let passed_over = text::listed(passed_over.iter().map(|path| path.display()), 8);
        if found.is_empty() {
            ensure!(
                !folder.is_dir() || request.flags.reference.is_some() || problem::is_enclosed(folder),
                "no problem in {}; to check a bare folder of cases, add --reference or --solutions{}",
                folder.display(),
                if passed_over.is_empty() { String::new() } else { format!(" (not read: {passed_over})") }
            );
            all.push(folder.clone());
        } else if !passed_over.is_empty() {
            session.tell(Event::Note(format!("not checked, for want of a problem.toml: {passed_over}")));
        }
        all.extend(found);
    }
    let mut seen = HashSet::new();
    all.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(all)
}

fn check(session: &Session, problem: &Problem, labelled: &[Submission], policy: Policy) -> Result<ProblemReport> {
    doubts::refuse(&problem.findings, Command::Check)?;
    let (problem, trials) = time_limit::infer(session, problem)?;
    let judge = Judge::new(session, &problem, &[])?;
    let digests: Vec<OnceLock<Digests>> = problem.cases.iter().map(|_| OnceLock::new()).collect();
    for_each_case(&judge, &problem.cases, |index, case| {
        // What is wrong with a case must not count against the submissions.
        judge.data.despite_damage(|| examine(&judge, case, &digests[index])).inspect_err(|defect| {
            if defect.kind != FindingKind::ReferenceFailed || !case.has_answer {
                judge.data.reject(index, defect.clone());
            }
        })
    });
    // Contestants do not choose their samples, so repetition is not reported to them.
    if problem.labelled.is_empty() || !problem.labelled.iter().all(Submission::is_solution) {
        note_repetition(&judge, &digests);
    }
    if problem.labelled.is_empty() && !problem.can_ask_reference() {
        let message = "no solution was run, so nothing shows that the answers are right; add submissions/accepted/, \
                       or name a reference";
        judge.note(Finding::new(FindingKind::NothingRan, &problem.root, message));
    }
    try_checker(&judge);
    let submissions = judge_labelled(&judge, labelled, &trials, policy);
    time_limit::note_narrow_margins(&judge)?;
    let mut report = labels::review(&judge, labelled, submissions);
    doubts::consult_reference(session, &problem, &mut report, false);
    Ok(report)
}

/// Judges the labelled submissions, reusing the results of the `trials` for the time limit.
fn judge_labelled(
    judge: &Judge,
    labelled: &[Submission],
    trials: &[SubmissionReport],
    policy: Policy,
) -> Vec<SubmissionReport> {
    let recall = |submission| {
        let (built_as, mut results) = time_limit::results_of(judge.problem, trials, submission)?;
        for (index, case) in judge.problem.cases.iter().enumerate() {
            if let Err(defect) = judge.data.expected(index) {
                results[index] = CaseResult::skipped(&case.name, SkipReason::BadCase, defect.message);
            }
        }
        Some(judge.graded(submission, built_as, results))
    };
    let known: Vec<_> = labelled.iter().map(recall).collect();
    let unknown = labelled.iter().zip(&known).filter(|(_, known)| known.is_none());
    let rest: Vec<_> = unknown.map(|(submission, _)| submission.clone()).collect();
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
    if case.test.is_some() {
        return data.verify_answer(&data.expected_from_files(case, input)?);
    }
    let answer = case.has_answer.then(|| Data::answer_of(case, problem));
    let digest = input.text_digest()?;
    let files: Vec<_> = case.files.iter().map(|(name, path)| (name, Digest::of_file(path).ok())).collect();
    let ending = (
        case.exit_code.unwrap_or(0),
        case.stderr.as_ref().map(|path| Digest::of_file(path).ok()),
        &case.writes,
        &case.command,
    );
    let with_ending = |answer: Digest| Key::new("answer").add(answer).setting(&ending).finish();
    let _ = digests.set(Digests {
        input: Key::new("input").add(digest).setting(&(&case.arguments, &case.command, files)).finish(),
        answer: answer.as_ref().map(Data::text_digest).transpose()?.map(with_ending),
    });
    tools.validate(case, &input)?;
    if let (Some(recipe), true) = (&case.recipe, case.input.exists())
        && data.generated(recipe)?.text_digest()? != digest
    {
        let message = "this file is used, but its recipe makes another input";
        judge.note(Finding::new(FindingKind::HandMade, &case.input, message));
    }
    match answer {
        Some(_) => {
            data.verify_answer(&Expected { forbids_final_newline: false, ..data.expected_from_files(case, input)? })
        }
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
            let message = format!("{} has the same input as {}", case.name, first.name);
            judge.note(Finding::new(FindingKind::DuplicateInput, &case.chief_file(), message));
        }
    }
    let answers: Vec<_> = known().filter_map(|(case, digests)| Some((case, digests.answer?))).collect();
    if let [(first, answer), _, ..] = answers[..]
        && judge.problem.checker.programs().is_empty()
        && answers.iter().all(|(case, other)| *other == answer && case.is_plain())
    {
        let names: Vec<_> = answers.iter().take(3).map(|(case, _)| &*case.name).collect();
        let message = format!(
            "all {} ({}{}) have the answer {}, so printing it would pass",
            counted(answers.len(), "case"),
            names.join(", "),
            if answers.len() > names.len() { ", ..." } else { "" },
            Data::answer_of(first, judge.problem).glimpse()
        );
        judge.note(Finding::new(FindingKind::SameAnswers, &judge.problem.root, message));
    }
}

/// The report of a problem that could not be loaded, so that the others are still checked.
fn unloadable(folder: &Path, error: &anyhow::Error) -> ProblemReport {
    let findings = vec![Finding::new(FindingKind::BadProblem, folder, format!("{error:#}"))];
    ProblemReport { name: folder.display().to_string(), findings, ..ProblemReport::default() }
}
