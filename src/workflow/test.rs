//! `test`: one program on every case.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::files::tree;
use crate::judge::{Defect, Event, Judge, Policy, Session};
use crate::model::{
    Case, CaseResult, Content, Finding, FindingKind, MissingAnswers, Problem, ProblemReport, Source, Submission,
    SubmissionReport, Tool, Verdict,
};

/// The program that the command line names, as a file or folder or with `--cmd`.
pub fn solution(path: Option<&Path>, command: Option<&str>, language: Option<&str>) -> Result<Option<Submission>> {
    let Some(path) = path else {
        return Ok(command.map(|line| Submission::new(line, line, Content::Command(line.to_owned()))));
    };
    ensure!(path.exists(), "{} does not exist; to judge a command line, use --cmd", path.display());
    let source = Source { language: language.map(str::to_owned), ..Source::at(path) };
    Ok(Some(Submission::new(tree::name_of(path), path.display().to_string(), Content::Tool(Tool::Program(source)))))
}

pub fn run(
    session: &Session,
    problem: &Problem,
    solution: Option<&Submission>,
    policy: Policy,
) -> Result<ProblemReport> {
    super::require_answers(problem)?;
    let judge = Judge::new(session, problem, &[])?;
    let report = match solution {
        Some(solution) => {
            if let Content::Tool(Tool::Program(Source { language: Some(id), .. })) = &solution.content {
                judge.builder.languages.by_id(id)?;
            }
            judge.judge_all(std::slice::from_ref(solution), policy)
        }
        None => {
            let reference = problem.reference.as_ref();
            vec![judge_reference(
                &judge,
                reference.context("name a solution to judge, or a reference with --reference")?,
            )]
        }
    };
    Ok(judge.report(report))
}

/// The reference against the answer files. Where they differ, it is the file that is called stale.
fn judge_reference(judge: &Judge, reference: &Tool) -> SubmissionReport {
    let submission = Submission::new(reference.name(), reference.name(), Content::Tool(reference.clone()));
    let contestant = match judge.contestant(&submission) {
        Ok(contestant) => contestant,
        Err((built_as, why)) => return judge.unbuilt(&submission, built_as, &why),
    };
    let session = judge.session;
    let judge_case = |case: &Case| -> Result<CaseResult, Defect> {
        let lacks_answer = !case.has_answer && judge.problem.missing_answers == MissingAnswers::AreFaults;
        if lacks_answer {
            judge.note(Finding::new(
                FindingKind::MissingAnswer,
                &case.answer,
                "there is no answer file; `regen` writes it",
            ));
        }
        if lacks_answer || session.stopped() {
            return Ok(CaseResult::unmeasured(case.name.clone(), Verdict::Skip, "nothing to compare with".into()));
        }
        let input = judge.input(case)?;
        let answer = judge.answer(case, &input)?;
        let mut result = judge.attempt(&contestant, case, &input, &answer, &|| session.stopped())?;
        if matches!(result.verdict, Verdict::Wa | Verdict::Pe)
            && let Err(stale) = judge.vouch(case, &input, &answer)
        {
            judge.note(stale.finding(case));
            result.message = stale.message;
        }
        Ok(result)
    };
    session.tell(Event::Planned(judge.problem.cases.len()));
    let cases = judge.problem.cases.par_iter().map(|case| {
        let result = judge
            .despite_deletion(|| judge_case(case))
            .unwrap_or_else(|defect| judge.defective(case, &defect, session.stopped()));
        session.tell(Event::Advanced(1));
        result
    });
    judge.graded(&submission, &contestant, session.pool.install(|| cases.collect()))
}
