//! `test`: one program on every case.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::grades::doubts;
use crate::judge::{Judge, Policy, Purpose, Session, debug, try_checker};
use crate::model::{Content, ProblemReport, Submission, Tool};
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
    let is_left_out = |report: &ProblemReport| report.submissions[0].is_absent();
    if solution.is_some_and(|solution| Path::new(&solution.path).is_file()) && !reports.iter().all(is_left_out) {
        reports.retain(|report| !is_left_out(report));
    }
    Ok(reports)
}

/// The files outside the solution and the problem that their programs include or import, or would if they existed.
pub fn followed_paths(session: &Session, work: &Coursework, solution: Option<&Submission>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for problem in &work.problems {
        let Ok(judge) = Judge::new(session, problem, &[]) else { continue };
        let own = solution.and_then(|solution| solution.tool()?.source()).map(|source| problem.with_rules(source));
        let checkers = problem.checker.programs().into_iter().map(|checker| &checker.source);
        let tools = checkers.chain(problem.reference.iter().filter_map(Tool::source));
        for source in own.into_iter().chain(tools.map(|source| problem.as_tool(source))) {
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
        problem.require_answers()?;
    }
    let judge = Judge::new(session, problem, &[])?;
    for (case, finding) in problem.cases.iter().filter_map(|case| Some((case, problem.missing_answer(case)?))) {
        judge.note(if problem.whole().is_own_input(case) { finding.into_note() } else { finding });
    }
    if let Some(id) = solution.and_then(|solution| solution.tool()?.source()?.language.as_ref()) {
        judge.tools.builder.languages.by_id(id)?;
    }
    let (submission, purpose) = match solution {
        Some(solution) => (solution.clone(), policy.purpose),
        None => {
            let reference =
                problem.reference.clone().context("name a solution to judge, or a reference with --reference")?;
            let as_program = |source| Tool::Program(problem.as_tool(source));
            let program = reference.source().map_or(reference.clone(), as_program);
            (Submission::new(reference.name(), reference.name(), Content::Tool(program)), Purpose::Reference)
        }
    };
    try_checker(&judge);
    let mut report = judge.report(vec![debug::judge(&judge, &submission, Policy { purpose, ..policy })]);
    doubts::consult_reference(session, problem, &mut report, false);
    Ok(report)
}
