//! `grade`: many programs on every case.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::shard;
use crate::intake::{self, Class, Options};
use crate::judge::{Event, Judge, Policy, Session};
use crate::language::Languages;
use crate::model::{Part, Problem, ProblemReport, Shard};

pub fn gather(session: &Session, problem: &Problem, paths: &[PathBuf], options: &Options) -> Result<Class> {
    super::require_answers(problem)?;
    let languages = Languages::load(Some(&problem.root), session.settings.languages.as_deref())?;
    let class = intake::gather(paths, options, &|path: &Path| languages.of_file(path).is_some())?;
    for warning in &class.warnings {
        session.tell(Event::Warning(warning.clone()));
    }
    Ok(class)
}

/// The whole class, or one `part` of it.
pub fn run(
    session: &Session,
    problem: &Problem,
    class: &Class,
    policy: Policy,
    part: Option<Part>,
) -> Result<(ProblemReport, Option<Shard>)> {
    let work = [(problem, &class.submissions[..])];
    let shard = part.map(|part| Shard {
        part,
        fingerprints: shard::fingerprints(&work, policy),
        places: shard::places(&work, part, false),
    });
    let ours = shard.as_ref().map(|shard| shard.places[0].pick(&class.submissions));
    let judge = Judge::new(session, problem, &class.private_paths())?;
    Ok((judge.report(judge.judge_all(ours.as_ref().unwrap_or(&class.submissions), policy)), shard))
}
