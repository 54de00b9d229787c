//! `test`: one program on every case.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::tree;
use crate::judge::{Judge, Policy, Purpose, Session, judge_all, try_checker};
use crate::model::{
    Content, Finding, FindingKind, Original, ProblemReport, SkipReason, Source, Submission, SubmissionReport, Tool,
    Tuning, Verdict,
};
use crate::problem::{Coursework, Problem};

/// Of an assignment's problems, a lone file is judged on those that it is meant for.
pub fn run(
    session: &Session,
    work: &Coursework,
    solution: Option<&Submission>,
    policy: Policy,
) -> Result<Vec<ProblemReport>> {
    let reports = work.problems.iter().map(|problem| run_one(session, problem, solution, policy));
    let mut reports = reports.collect::<Result<Vec<_>>>()?;
    let is_left_out = |own: &ProblemReport| own.submissions[0].skip_reason == Some(SkipReason::NoSubmission);
    if solution.is_some_and(|own| Path::new(&own.path).is_file()) && !reports.iter().all(is_left_out) {
        reports.retain(|own| !is_left_out(own));
    }
    Ok(reports)
}

/// The files outside the solution and the problem that their programs include or import, or would if they existed.
pub fn followed_paths(session: &Session, work: &Coursework, solution: Option<&Submission>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for problem in &work.problems {
        let Ok(judge) = Judge::new(session, problem, &[]) else { continue };
        let own = solution.and_then(|own| own.tool()?.source()).map(|source| problem.with_rules(source));
        let checkers = problem.checker.programs().into_iter().map(|checker| &checker.source);
        let tools = checkers.chain(problem.reference.iter().filter_map(Tool::source));
        for source in own.into_iter().chain(tools.map(|source| problem.with_library(source))) {
            paths.extend(judge.tools.builder.bundle(&source).into_iter().flat_map(|bundle| bundle.followed.sought));
            paths.push(source.path);
        }
    }
    paths
}

/// Without a solution, the reference is held against the answer files.
fn run_one(
    session: &Session,
    problem: &Problem,
    solution: Option<&Submission>,
    policy: Policy,
) -> Result<ProblemReport> {
    if solution.is_none() {
        super::require_answers(problem)?;
    }
    let judge = Judge::new(session, problem, &[])?;
    for case in problem.cases.iter().filter(|case| problem.lacks_answer(case)) {
        let advice = match &problem.copy_of {
            Some(Original::Cph(_)) => "fill in its expected output".to_owned(),
            Some(_) => "name a solution with --reference".to_owned(),
            None => format!("add {}, or name a solution with --reference", tree::without_dot(&case.answer).display()),
        };
        let (file, message) =
            (case.chief_file(), format!("{} has no answer file; {advice}", tree::name_of(&case.chief_file())));
        let place = match &problem.copy_of {
            Some(Original::Zip(original) | Original::Cph(original)) => original,
            _ => tree::without_dot(&file),
        };
        judge.note(Finding::new(FindingKind::MissingAnswer, place, message));
    }
    if let Some(id) = solution.and_then(|own| own.tool()?.source()?.language.as_ref()) {
        judge.tools.builder.languages.by_id(id)?;
    }
    let (submission, purpose) = match solution {
        Some(solution) => (solution.clone(), policy.purpose),
        None => {
            let reference =
                problem.reference.clone().context("name a solution to judge, or a reference with --reference")?;
            let as_program = |own| Tool::Program(Source { keeps_rules: true, ..problem.with_library(own) });
            let program = reference.source().map_or(reference.clone(), as_program);
            (Submission::new(reference.name(), reference.name(), Content::Tool(program)), Purpose::Reference)
        }
    };
    try_checker(&judge);
    Ok(judge.report(judge_with_fitting_checks(&judge, submission, Policy { purpose, ..policy })))
}

/// Checked iterators can make a sort forty times slower, and a heap far more. If they cost a debug build its time
/// limit, it is judged without them.
fn judge_with_fitting_checks(judge: &Judge, mut submission: Submission, policy: Policy) -> Vec<SubmissionReport> {
    let has_slow_checks = |source: &Source| {
        let bundle = judge.tools.builder.bundle(&judge.problem.with_rules(source));
        bundle.is_ok_and(|own| own.kind.language().is_some_and(|own| own.is_debug && !own.slow_debug.is_empty()))
    };
    if let Some(source) =
        submission.tool().and_then(Tool::source).filter(|own| own.tuning.debug && has_slow_checks(own))
    {
        let reports = judge_all(judge, std::slice::from_ref(&submission), Policy { is_impatient: true, ..policy });
        let Some(slow) = reports[0].cases.iter().find(|case| case.verdict == Verdict::Tle || case.near_limit) else {
            return reports;
        };
        let message = format!("iterators are not checked, as the build that checks them is too slow on {}", slow.name);
        judge.note(Finding::new(FindingKind::Guess, &source.path, message).into_note());
        let tuning = Tuning { skips_slow_checks: true, ..source.tuning.clone() };
        submission.content = Content::Tool(Tool::Program(Source { tuning, ..source.clone() }));
    }
    judge_all(judge, &[submission], policy)
}
