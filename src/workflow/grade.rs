//! `grade`: many programs on every case.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::shard;
use crate::intake::{self, Class, Options};
use crate::judge::{Event, Judge, Policy, Session, judge_all, try_checker};
use crate::language::Languages;
use crate::model::{Draft, Fingerprints, Part, ProblemReport, Shard, SubmissionReport};
use crate::problem::{self, Problem};

pub fn gather(session: &Session, problem: &Problem, paths: &[PathBuf], options: Options) -> Result<Class> {
    super::require_answers(problem)?;
    let languages = Languages::load(Some(&problem.root), session.options.languages.as_deref())?;
    let options = Options { problem_paths: paths_of(problem.whole()), ..options };
    let class = intake::gather(paths, &options, &|path: &Path| languages.of_file(path).is_some())?;
    let how = match (&options.name_pattern, options.layout) {
        (Some(_), _) => ", for the names that --name-pattern does not match",
        (None, Some(_)) => "",
        (None, None) => " (a guess: --list shows who handed in what, and --layout states another)",
    };
    session.tell(Event::Note(format!("layout: {}{how}", class.layout.name())));
    for warning in &class.warnings {
        session.tell(Event::Warning(warning.clone()));
    }
    Ok(class)
}

/// What is surely the problem's, should it lie among the students' work. A reference may be meant to get a row.
fn paths_of(problem: &Draft) -> Vec<PathBuf> {
    let case_files = problem.cases.iter().flat_map(|case| [&case.input, &case.answer]);
    let cases = case_files.flat_map(|path| path.ancestors().take_while(|above| *above != problem.root));
    let checkers = problem.checker.programs().into_iter().map(|checker| &*checker.source.path);
    let (settings, zip) = (problem::settings_files(&problem.root), problem.zip().map(PathBuf::as_path));
    let all = cases.chain(checkers).chain(zip).chain(settings.iter().map(PathBuf::as_path)).chain([&*problem.root]);
    all.collect::<BTreeSet<_>>().into_iter().map(PathBuf::from).collect()
}

/// Who handed in what. Nothing is built or run.
pub fn list(judge: &Judge, class: &Class) -> ProblemReport {
    let row =
        |(submission, files): (_, &Vec<String>)| SubmissionReport { files: files.clone(), ..judge.listed(submission) };
    let rows = class.submissions.iter().zip(&class.files).map(row).collect();
    ProblemReport { layout: Some(class.layout), ..judge.report(rows) }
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
    try_checker(judge);
    let report = judge.report(judge_all(judge, ours.as_ref().unwrap_or(&class.submissions), policy));
    (ProblemReport { layout: Some(class.layout), ..report }, shard)
}
