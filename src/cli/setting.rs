//! The commands for those who set problems.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::arguments::{Check, Gen, Init, Regen, Stress};
use super::exit::{Exit, Failure, OurFault};
use super::judging::Job;
use super::output;
use crate::files::cache::{self, Cache};
use crate::files::text::counted;
use crate::judge::Policy;
use crate::model::{Command, Part, Problem, Shard, Source, Validator};
use crate::problem::{self, Overrides};
use crate::workflow::{self, check, shard, time_limit};

pub fn regen(arguments: &Regen) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    let options = workflow::regen::Options { check_only: arguments.check, rewrite_samples: arguments.samples };
    let mut problem = job.load(&arguments.problem)?;
    problem.adopt_accepted_as_reference();
    let report = workflow::regen::run(&job.session, &problem, options)?;
    Ok(job.deliver(Command::Regen, vec![report]))
}

pub fn generate(arguments: &Gen) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    let report = workflow::generate::run(&job.session, &job.load(&arguments.problem)?, arguments.out.as_deref())?;
    Ok(job.deliver(Command::Gen, vec![report]))
}

/// The problems that the arguments stand for, each once.
fn problems_to_check(folders: &[PathBuf], has_reference: bool) -> Result<Vec<PathBuf>> {
    let mut all: Vec<PathBuf> = Vec::new();
    for folder in folders {
        let mut found = if folder.is_dir() { problem::discover(folder)? } else { vec![folder.clone()] };
        if found.is_empty() {
            ensure!(
                has_reference,
                "no problem in {}; to check a bare folder of cases, add --reference",
                folder.display()
            );
            found.push(folder.clone());
        }
        found.retain(|new| {
            all.iter().all(|old| old.canonicalize().unwrap_or(old.clone()) != new.canonicalize().unwrap_or(new.clone()))
        });
        all.extend(found);
    }
    Ok(all)
}

pub fn check(arguments: &Check) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    job.strict = arguments.strict;
    let folders = problems_to_check(&arguments.folders, job.overrides.reference.is_some())?;
    let policy = Policy { fail_fast: arguments.fail_fast, ..Policy::default() };
    let mut problems = Vec::new();
    for folder in &folders {
        problems.push(match job.read(folder) {
            Err(error) if folders.len() == 1 => return Err(error.into()),
            loaded => loaded,
        });
    }
    let unloadable = Problem::default();
    let work: Vec<_> = problems
        .iter()
        .map(|loaded| loaded.as_ref().unwrap_or(&unloadable))
        .map(|problem| (problem, &problem.labelled[..]))
        .collect();
    let places = shard::places(&work, arguments.shard.unwrap_or(Part { number: 1, count: 1 }), true);
    let mut reports = Vec::new();
    for place in places.iter().take_while(|_| !job.session.stopped()) {
        let folder = &folders[place.problem];
        reports.push(match &problems[place.problem] {
            Err(error) => check::unloadable(folder, error),
            Ok(problem) => {
                let mut ours = Problem { labelled: place.pick(&problem.labelled), ..problem.clone() };
                let checked =
                    time_limit::infer(&job.session, &mut ours).and_then(|()| check::run(&job.session, &ours, policy));
                checked.unwrap_or_else(|error| check::unloadable(folder, &error))
            }
        });
    }
    let places = places[..reports.len()].to_vec();
    job.shard = arguments.shard.map(|part| Shard { part, fingerprints: shard::fingerprints(&work, policy), places });
    Ok(job.deliver(Command::Check, reports))
}

pub fn stress(arguments: &Stress) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    job.overrides.may_lack_cases = true;
    let mut problem = job.load(&arguments.problem)?;
    problem.adopt_accepted_as_reference();
    if let Some(generator) = &arguments.generator {
        problem.generator = Some(problem::tool(generator, Path::new(""))?);
    }
    problem.validators.extend(arguments.validator.iter().map(|path| Validator::accepting_0_or_42(Source::at(path))));
    let solution = arguments.solution.submission()?.context("name a solution to stress, as a file or with --cmd")?;
    let options = workflow::stress::Options {
        budget: arguments.seconds,
        seed: arguments.seed,
        max_size: arguments.max_size,
        arguments: shlex::split(&arguments.generator_args).context("--generator-args has an unclosed quote")?,
        save: arguments.save.clone(),
    };
    Ok(job.deliver(Command::Stress, vec![workflow::stress::run(&job.session, &problem, &solution, &options)?]))
}

pub fn init(arguments: &Init) -> Result<Exit, Failure> {
    let folder = &arguments.folder;
    if problem::is_configured(folder) {
        return Err(anyhow!("{} is a problem already", folder.display()).into());
    }
    let overrides = Overrides { may_lack_cases: true, ..arguments.problem.overrides()? };
    let (cache, _) = Cache::open(cache::DEFAULT_CAP).our_fault()?;
    let mut existing = folder.exists().then(|| problem::load(folder, &overrides, &cache)).transpose()?;
    existing.iter_mut().for_each(|problem| arguments.problem.complete(problem));
    let is_customised = overrides.reference.is_some()
        || overrides.time.is_some()
        || overrides.memory.is_some()
        || overrides.checker.is_some();
    match existing.filter(|problem| !problem.cases.is_empty()) {
        Some(problem) => {
            let path = workflow::init::adopt(&problem).our_fault()?;
            output::say(&format!("wrote {} for {}", path.display(), counted(problem.cases.len(), "case")))?;
        }
        None if is_customised => {
            return Err(anyhow!(
                "{} has no cases to adopt; run `init` without flags for an example to edit",
                folder.display()
            )
            .into());
        }
        None => workflow::init::start(folder)?
            .iter()
            .try_for_each(|path| output::say(&format!("wrote {}", path.display())))?,
    }
    let quoted = shlex::try_quote(&folder.to_string_lossy()).map(String::from).unwrap_or_default();
    output::say(&format!("next: judgekit check {quoted}"))?;
    Ok(Exit::Fine)
}
