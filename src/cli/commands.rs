//! The commands that work on problems: from their arguments to a workflow, and from its report to an exit code.

use anyhow::{Context, anyhow, bail};

use super::arguments::{Check, Gen, Grade, Init, Merge, Regen, Stress, Test};
use super::exit::{Exit, Failure, OurFault};
use super::inputs::Inputs;
use super::job::Job;
use super::output::{self, Output};
use super::{cluster, watch};
use crate::files::cache::{self, Cache};
use crate::files::text::counted;
use crate::files::tree;
use crate::intake::Class;
use crate::judge::{Event, Judge, Policy};
use crate::model::{Command, Report};
use crate::problem::{self, Problem, Request};
use crate::report::Progress;
use crate::{intake, workflow};

pub fn test(arguments: &Test) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    if arguments.watch {
        return watch::run(&job, arguments);
    }
    let solution = arguments.solution.submission()?;
    let problem = job.load(&arguments.problem, solution.as_ref())?;
    let policy = Policy { fail_fast: arguments.fail_fast, ..Policy::default() };
    Ok(job.deliver(Command::Test, vec![workflow::test::run(&job.session, &problem, solution.as_ref(), policy)?]))
}

pub fn grade(arguments: &Grade) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    job.request.excluded.clone_from(&arguments.submissions);
    job.output.feedback.clone_from(&arguments.feedback);
    let problem = job.load_as_stated(&arguments.problem, None)?;
    let class = gather(&job, &problem, arguments)?;
    if arguments.list {
        let listed = workflow::grade::list(&Judge::new(&job.session, &problem, &class.private_paths())?, &class);
        job.progress.clear();
        return Ok(job.output.deliver(&Report { listing: true, ..job.session.report(Command::Grade, vec![listed]) }));
    }
    job.output.prepare_feedback(class.submissions.iter().map(|submission| &submission.name))?;
    let (problem, _) = workflow::time_limit::infer(&job.session, &problem)?;
    let policy = Policy { fail_fast: arguments.fail_fast, reuse: true, ..Policy::default() };
    let inferred_limit = problem.time_inference.is_some().then_some(problem.limits.time);
    let judge = Judge::new(&job.session, &problem, &class.private_paths())?;
    if let Some(array) = cluster::job_array(&arguments.slurm, inferred_limit)? {
        let fingerprints = workflow::grade::fingerprints(&judge, &class, policy);
        let report = workflow::cluster::run(&job.session, fingerprints, class.submissions.len(), &array).our_fault()?;
        job.progress.clear();
        return Ok(report.map_or(Exit::Interrupted, |report| job.output.deliver(&report)));
    }
    if inferred_limit.is_some() && arguments.shard.is_some() {
        let warning = "another machine may infer another time limit; give every shard the same --time-limit";
        job.session.tell(Event::Warning(warning.into()));
    }
    let (report, shard) = workflow::grade::run(&judge, &class, policy, arguments.shard);
    job.shard = shard;
    Ok(job.deliver(Command::Grade, vec![report]))
}

/// The class, unless an output would take the place of its files or become a part of a student's work.
fn gather(job: &Job, problem: &Problem, arguments: &Grade) -> anyhow::Result<Class> {
    let Grade { submissions, roster, name_pattern, layout, .. } = arguments;
    job.output.spare(|| Inputs::default().and("the class", submissions).and("the roster", roster))?;
    let (name_pattern, roster, outputs) = (name_pattern.clone(), roster.clone(), job.output.paths());
    let options = intake::Options { layout: *layout, name_pattern, roster, outputs, problem_paths: Vec::new() };
    let class = workflow::grade::gather(&job.session, problem, submissions, options)?;
    for output in job.output.paths() {
        let real = tree::real_path(&output);
        if let Some(work) = class.on_disk.iter().find(|work| real.starts_with(tree::real_path(work))) {
            bail!(
                "{} would be written into {}, a student's work; choose another place",
                output.display(),
                work.display()
            );
        }
    }
    Ok(class)
}

pub fn merge(arguments: &Merge) -> Result<Exit, Failure> {
    let mut output = Output::open(&arguments.output)?;
    output.feedback.clone_from(&arguments.feedback);
    output.spare(|| Inputs::default().and("the reports to merge", &arguments.reports))?;
    let reports = arguments.reports.iter().map(|path| workflow::merge::read(path)).collect::<anyhow::Result<_>>()?;
    let (report, warnings) = workflow::merge::join(reports)?;
    output.prepare_feedback(report.problems.iter().take(1).flat_map(|own| &own.submissions).map(|own| &own.name))?;
    warnings.into_iter().for_each(|warning| Progress::new(true).show(Event::Warning(warning)));
    Ok(output.deliver(&report))
}

pub fn regen(arguments: &Regen) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    job.request.needs_reference = true;
    let options = workflow::regen::Options { check_only: arguments.check, rewrite_samples: arguments.samples };
    let report = workflow::regen::run(&job.session, &job.load_for_writing(&arguments.problem)?, options)?;
    Ok(job.deliver(Command::Regen, vec![report]))
}

pub fn generate(arguments: &Gen) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    let problem = job.load_for_writing(&arguments.problem)?;
    Ok(job.deliver(Command::Gen, vec![workflow::generate::run(&job.session, &problem, arguments.out.as_deref())?]))
}

pub fn check(arguments: &Check) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    let policy = Policy { fail_fast: arguments.fail_fast, ..Policy::default() };
    let found = workflow::check::load(&job.session, &arguments.folders, &job.request)?;
    job.output.spare(|| found.iter().flat_map(|(_, loaded)| loaded).fold(job.inputs(), Inputs::and_problem))?;
    let (reports, shard) = workflow::check::run(&job.session, &found, policy, arguments.shard);
    (job.strict, job.shard) = (arguments.strict, shard);
    Ok(job.deliver(Command::Check, reports))
}

pub fn stress(arguments: &Stress) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    (job.request.may_lack_cases, job.request.needs_reference) = (true, true);
    let solution = arguments.solution.submission()?.context("name a solution to stress, as a file or with --cmd")?;
    let problem = job.load(&arguments.problem, Some(&solution))?;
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
    let request = Request { flags: arguments.problem.settings.clone(), may_lack_cases: true, ..Request::default() };
    let keys = workflow::init::keys_of(&request.flags)?;
    let (cache, _) = Cache::open(cache::DEFAULT_CAP).our_fault()?;
    let cases = if folder.exists() { problem::load(folder, &request, &cache)?.cases.len() } else { 0 };
    if cases > 0 {
        let path = workflow::init::adopt(folder, keys).our_fault()?;
        output::say(&format!("wrote {} for {}", path.display(), counted(cases, "case")))?;
    } else if keys.is_empty() {
        workflow::init::start(folder)?.iter().try_for_each(|path| output::say(&format!("wrote {}", path.display())))?;
    } else {
        let advice = "run `init` without flags for an example to edit";
        return Err(anyhow!("{} has no cases to adopt; {advice}", folder.display()).into());
    }
    let quoted = shlex::try_quote(&folder.to_string_lossy()).map(String::from).unwrap_or_default();
    output::say(&format!("next: judgekit check {quoted}"))?;
    Ok(Exit::Fine)
}
