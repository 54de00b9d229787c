//! `test`: one program on every case.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::files::tree;
use crate::judge::{Judge, Policy, Purpose, Session, judge_all, try_checker};
use crate::model::{Content, ProblemReport, SkipReason, Source, Submission, Tool};
use crate::problem::{Coursework, Problem};

/// The program that the command line names, as a file or folder or with `--cmd`.
pub fn solution(path: Option<&Path>, command: Option<&str>, language: Option<&str>) -> Result<Option<Submission>> {
    let Some(path) = path else {
        return Ok(command.map(|line| Submission::new(line, line, Content::Command(line.to_owned()))));
    };
    ensure!(path.exists(), "{} does not exist; to judge a command line, use --cmd", path.display());
    let source = Source { language: language.map(str::to_owned), ..Source::at(path) };
    Ok(Some(Submission::new(tree::name_of(path), path.display().to_string(), Content::Tool(Tool::Program(source)))))
}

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

/// Without a solution, the reference is held against the answer files.
fn run_one(
    session: &Session,
    problem: &Problem,
    solution: Option<&Submission>,
    policy: Policy,
) -> Result<ProblemReport> {
    super::require_answers(problem)?;
    let judge = Judge::new(session, problem, &[])?;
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
    Ok(judge.report(judge_all(&judge, &[submission], Policy { purpose, ..policy })))
}
