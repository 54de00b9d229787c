//! `test`: one program on every case.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::files::tree;
use crate::judge::{Judge, Policy, Purpose, Session, judge_all, try_checker};
use crate::model::{Content, ProblemReport, Source, Submission, Tool};
use crate::problem::Problem;

/// The program that the command line names, as a file or folder or with `--cmd`.
pub fn solution(path: Option<&Path>, command: Option<&str>, language: Option<&str>) -> Result<Option<Submission>> {
    let Some(path) = path else {
        return Ok(command.map(|line| Submission::new(line, line, Content::Command(line.to_owned()))));
    };
    ensure!(path.exists(), "{} does not exist; to judge a command line, use --cmd", path.display());
    let source = Source { language: language.map(str::to_owned), ..Source::at(path) };
    Ok(Some(Submission::new(tree::name_of(path), path.display().to_string(), Content::Tool(Tool::Program(source)))))
}

/// Without a solution, the reference is held against the answer files.
pub fn run(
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
            let program = reference.source().map_or(reference.clone(), |own| Tool::Program(problem.with_library(own)));
            (Submission::new(reference.name(), reference.name(), Content::Tool(program)), Purpose::Reference)
        }
    };
    try_checker(&judge);
    Ok(judge.report(judge_all(&judge, &[submission], Policy { purpose, ..policy })))
}
