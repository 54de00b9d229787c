//! The commands that work on problems: from their arguments to a workflow, and from its report to an exit code.

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};

use super::arguments::{Check, Gen, Grade, Init, Merge, Regen, Stress, Test};
use super::exit::{Exit, Failure, OurFault};
use super::inputs::Inputs;
use super::job::Job;
use super::output::{self, Output};
use super::{cluster, watch};
use crate::files::cache::{self, Cache};
use crate::files::text::{counted, shell_word};
use crate::files::tree;
use crate::intake::Class;
use crate::judge::{Event, Policy};
use crate::model::{Command, Report};
use crate::problem::{self, Coursework, Problem, Request};
use crate::report::Progress;
use crate::workflow::grade::Grading;
use crate::{intake, workflow};

pub fn test(arguments: &Test) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    if arguments.watch {
        return watch::run(&job, arguments);
    }
    let solution = arguments.solution.submission()?;
    let work = job.load(&arguments.problem, solution.as_ref())?;
    let policy = Policy { fail_fast: arguments.fail_fast, ..Policy::default() };
    Ok(job.deliver(Command::Test, workflow::test::run(&job.session, &work, solution.as_ref(), policy)?))
}

pub fn grade(arguments: &Grade) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    job.request.excluded.clone_from(&arguments.submissions);
    job.output.feedback.clone_from(&arguments.feedback);
    let work = job.load_as_stated(&arguments.problem, None)?;
    let class = gather(&job, &work, arguments)?;
    if arguments.list {
        return Ok(job.deliver_report(&Grading::new(&job.session, &work, &class)?.list()));
    }
    job.output.prepare_feedback(class.submissions.iter().map(|submission| &submission.name))?;
    let is_shared_out = arguments.slurm.slurm.is_some() || arguments.shard.is_some();
    let untimed = work.problems.iter().find(|problem| problem.time_inference.is_some());
    if let Some(problem) = untimed.filter(|_| is_shared_out && work.problems.len() > 1) {
        let advice = "each machine might infer another; state one in the package, or give --time-limit";
        return Err(anyhow!("{} has no time limit, and {advice}", problem.root.display()).into());
    }
    let work = job.with_time_limits(work)?;
    let policy = Policy { fail_fast: arguments.fail_fast, reuse: true, ..Policy::default() };
    let inferred_limit = work.problems[0].time_inference.as_ref().map(|_| work.problems[0].limits.time);
    let grading = Grading::new(&job.session, &work, &class)?;
    if let Some(array) = cluster::job_array(&arguments.slurm, inferred_limit)? {
        let fingerprints = grading.fingerprints(policy);
        let report = workflow::cluster::run(&job.session, fingerprints, class.submissions.len(), &array).our_fault()?;
        return Ok(report.map_or(Exit::Interrupted, |report| job.deliver_report(&report)));
    }
    if inferred_limit.is_some() && arguments.shard.is_some() {
        let warning = "another machine may infer another time limit; give every shard the same --time-limit";
        job.session.tell(Event::Warning(warning.into()));
    }
    Ok(job.deliver_report(&grading.run(policy, arguments.shard)))
}

/// The class, unless an output would take the place of its files or become a part of a student's work.
fn gather(job: &Job, work: &Coursework, arguments: &Grade) -> anyhow::Result<Class> {
    let Grade { submissions, roster, name_pattern, layout, .. } = arguments;
    job.output.spare(|| Inputs::default().and("the class", submissions).and("the roster", roster))?;
    let (name_pattern, roster, outputs) = (name_pattern.clone(), roster.clone(), job.output.paths());
    let options = intake::Options { layout: *layout, name_pattern, roster, outputs, ..intake::Options::default() };
    let class = workflow::grade::gather(&job.session, work, submissions, options)?;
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
    let problems = job.load_for_writing(&arguments.problem)?.problems;
    problems.iter().try_for_each(|problem| workflow::regen::ensure_possible(problem, options))?;
    let reports = problems.iter().map(|problem| workflow::regen::run(&job.session, problem, options));
    Ok(job.deliver(Command::Regen, reports.collect::<anyhow::Result<_>>()?))
}

pub fn generate(arguments: &Gen) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    let Coursework { assignment, mut problems } = job.load_for_writing(&arguments.problem)?;
    let has_recipes = |problem: &Problem| problem.cases.iter().any(|case| case.recipe.is_some());
    if arguments.out.is_none() && problems.iter().any(has_recipes) {
        problems.retain(has_recipes);
    }
    let generate = |problem: &Problem| {
        let own =
            |out: &PathBuf| if assignment.is_some() { out.join(tree::name_of(&problem.root)) } else { out.clone() };
        workflow::generate::run(&job.session, problem, arguments.out.as_ref().map(own).as_deref())
    };
    Ok(job.deliver(Command::Gen, problems.iter().map(generate).collect::<anyhow::Result<_>>()?))
}

pub fn check(arguments: &Check) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    let policy = Policy { fail_fast: arguments.fail_fast, ..Policy::default() };
    let found = workflow::check::load(&job.session, &arguments.folders, &job.request)?;
    job.output.spare(|| found.iter().flat_map(|(_, loaded)| loaded).fold(job.inputs(), Inputs::and_problem))?;
    let (reports, shard) = workflow::check::run(&job.session, &found, policy, arguments.shard);
    Ok(job.deliver_report(&Report { strict: arguments.strict, shard, ..job.session.report(Command::Check, reports) }))
}

pub fn stress(arguments: &Stress) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.common)?;
    (job.request.may_lack_cases, job.request.needs_reference) = (true, true);
    let solution = arguments.solution.submission()?.context("name a solution to stress, as a file or with --cmd")?;
    let problem = job.load(&arguments.problem, Some(&solution))?.problems.remove(0);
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
    let quoted = shell_word(&folder.to_string_lossy());
    output::say(&format!("next: judgekit check {quoted}"))?;
    Ok(Exit::Fine)
}
