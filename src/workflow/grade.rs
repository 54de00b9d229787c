//! `grade`: many programs on every case.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::intake::{self, Options};
use crate::judge::{Event, Judge, Policy, Session};
use crate::language::Languages;
use crate::model::{Problem, ProblemReport};

pub fn run(
    session: &Session,
    problem: &Problem,
    paths: &[PathBuf],
    options: &Options,
    policy: Policy,
) -> Result<ProblemReport> {
    super::require_answers(problem)?;
    let languages = Languages::load(Some(&problem.root), session.settings.languages.as_deref())?;
    let class = intake::gather(paths, options, &|path: &Path| languages.of_file(path).is_some())?;
    for warning in &class.warnings {
        session.tell(Event::Warning(warning.clone()));
    }
    let judge = Judge::new(session, problem, &class.private_paths())?;
    Ok(judge.report(judge.judge_all(&class.submissions, policy)))
}
