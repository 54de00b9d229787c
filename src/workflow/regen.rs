//! `regen`: answer files from the reference.

use anyhow::{Result, ensure};

use crate::judge::{Data, Defect, Judge, Question, Session, check, stale_answer};
use crate::model::{Case, Finding, FindingKind, ProblemReport, Tool, Verdict};
use crate::problem::Problem;

#[derive(Clone, Copy)]
pub struct Options {
    /// Report, but write nothing.
    pub check_only: bool,
    /// Samples are printed in the statement, so one that disagrees more likely shows a wrong reference.
    pub rewrite_samples: bool,
}

pub fn run(session: &Session, problem: &Problem, options: Options) -> Result<ProblemReport> {
    ensure!(problem.reference.is_some(), "{} has no reference; name one with --reference", problem.name);
    ensure!(
        options.check_only || problem.copy_of.is_none(),
        "{} is not a folder of yours, so its answers cannot be rewritten; --check compares them",
        problem.name
    );
    ensure!(
        !problem.is_dialogue(),
        "{} is interactive or has several passes, so no output is its answer",
        problem.name
    );
    let judge = Judge::new(session, problem, &[])?;
    if let Some(Tool::Program(source)) = &problem.reference
        && let Err(defect) = judge.tools.program(source, "reference")
    {
        judge.note(Finding::new(defect.kind, &source.path, defect.message));
        return Ok(judge.report(Vec::new()));
    }
    super::for_each_case(&judge, |_, case| judge.data.despite_deletion(|| renew(&judge, case, options)));
    Ok(judge.report(Vec::new()))
}

fn renew(judge: &Judge, case: &Case, options: Options) -> Result<(), Defect> {
    let input = judge.data.input(case)?;
    judge.tools.validate(case, &input)?;
    let new = judge.data.reference_answer(case, &input)?;
    let change = if case.has_answer {
        let old = Data::case_file(&case.answer, judge.problem);
        let ruling = check(&judge.tools, &Question::new(case, input, old.clone()), &new)?;
        if ruling.verdict == Verdict::Ac {
            return Ok(());
        }
        let mut stale = stale_answer(&old, &new, &ruling.message);
        if options.check_only {
            return Err(stale);
        }
        if case.sample && !options.rewrite_samples {
            stale.message.push_str("; it is a sample, so check the reference, or rewrite it with --samples");
            return Err(stale);
        }
        let (old, new) = (old.glimpse(), new.glimpse());
        if old == new { ruling.message } else { format!("{old} -> {new}") }
    } else if options.check_only {
        let message = format!("there is no answer file; the reference gives {}", new.glimpse());
        return Err(Defect::new(FindingKind::MissingAnswer, message));
    } else {
        format!("(none) -> {}", new.glimpse())
    };
    new.save(&case.answer, judge.problem)?;
    judge.note(Finding::new(FindingKind::Written, &case.answer, change));
    Ok(())
}
