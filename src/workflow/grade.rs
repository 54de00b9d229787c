//! `grade`: many programs on every case.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::shard;
use crate::intake::{self, Class, Options};
use crate::judge::{Event, Judge, Policy, Session, judge_all};
use crate::language::Languages;
use crate::model::{Fingerprints, Part, ProblemReport, Shard};
use crate::problem::Problem;

pub fn gather(session: &Session, problem: &Problem, paths: &[PathBuf], options: &Options) -> Result<Class> {
    super::require_answers(problem)?;
    let languages = Languages::load(Some(&problem.root), session.options.languages.as_deref())?;
    let class = intake::gather(paths, options, &|path: &Path| languages.of_file(path).is_some())?;
    for warning in &class.warnings {
        session.tell(Event::Warning(warning.clone()));
    }
    Ok(class)
}

pub fn fingerprints(judge: &Judge, class: &Class, policy: Policy) -> Fingerprints {
    let mut fingerprints = Fingerprints::new();
    shard::add_fingerprints(&mut fingerprints, judge, &class.submissions, policy);
    fingerprints
}

/// The whole class, or one `part` of it.
pub fn run(judge: &Judge, class: &Class, policy: Policy, part: Option<Part>) -> (ProblemReport, Option<Shard>) {
    let shard = part.map(|part| Shard {
        part,
        fingerprints: fingerprints(judge, class, policy),
        places: shard::places(&[(judge.problem, &class.submissions)], part, false),
    });
    let ours = shard.as_ref().map(|shard| shard.places[0].pick(&class.submissions));
    (judge.report(judge_all(judge, ours.as_ref().unwrap_or(&class.submissions), policy)), shard)
}
