//! The commands that work on problems: from their arguments to a workflow, and from its report to an exit code.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use super::arguments::{Check, Gen, Init, Regen, Stress, Test};
use super::exit::{Exit, Failure, OurFault};
use super::inputs::Inputs;
use super::job::Job;
use super::solution::Subject;
use super::{output, watch};
use crate::files::cache::{self, Cache};
use crate::files::text::{counted, shell_word};
use crate::files::{export, tree};
use crate::judge::{Event, Policy};
use crate::language::Languages;
use crate::model::{Command, Report};
use crate::problem::find::stress_tools;
use crate::problem::{self, Coursework, Problem, Request};
use crate::workflow;
use crate::workflow::handout::Handout;

pub fn test(arguments: &Test) -> Result<Exit, Failure> {
    let job = Job::for_author(&arguments.common)?;
    if arguments.watch {
        return watch::run(&job, arguments);
    }
    let Subject { work, solution } = arguments.solution.load(&job)?;
    let policy = Policy { fail_fast: arguments.fail_fast, skips_lost: !arguments.all_cases, ..Policy::default() };
    Ok(job.deliver(Command::Test, workflow::test::run(&job.session, &work, solution.as_ref(), policy)?))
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
    if let (true, Some(out)) = (arguments.visible, &arguments.out) {
        return hand_out(&job, &arguments.problem, out);
    }
    let Coursework { assignment, mut problems, .. } = job.load_for_writing(&arguments.problem)?;
    let has_recipes = |problem: &Problem| problem.cases.iter().any(|case| case.recipe.is_some());
    if arguments.out.is_none() && problems.iter().any(has_recipes) {
        problems.retain(has_recipes);
    }
    let generate = |problem: &Problem| {
        let folder_in =
            |out: &PathBuf| if assignment.is_some() { out.join(tree::name_of(&problem.root)) } else { out.clone() };
        let mut report =
            workflow::generate::run(&job.session, problem, arguments.out.as_ref().map(folder_in).as_deref())?;
        report.findings.extend(arguments.out.as_ref().and_then(|_| workflow::generate::beyond_files(problem)));
        Ok(report)
    };
    Ok(job.deliver(Command::Gen, problems.iter().map(generate).collect::<anyhow::Result<_>>()?))
}

fn hand_out(job: &Job, problem: &Path, out: &Path) -> Result<Exit, Failure> {
    if tree::real_path(problem).starts_with(tree::real_path(out)) {
        return Err(anyhow!("--out {} holds the problem itself; choose a new folder", out.display()).into());
    }
    export::check("--visible", out)?;
    let work = job.load(problem, None)?;
    let handouts = work.problems.iter().map(|problem| Handout::new(&job.session, problem, &job.request.flags));
    let handouts = handouts.collect::<anyhow::Result<Vec<_>>>()?;
    Ok(job.deliver(Command::Gen, workflow::handout::write(&job.session, &work, &handouts, out).our_fault()?))
}

pub fn check(arguments: &Check) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.common)?;
    let policy = Policy { fail_fast: arguments.fail_fast, ..Policy::default() };
    let found = workflow::check::load(&job.session, &arguments.folders, &arguments.solutions, &job.request)?;
    job.output
        .refuse_overwrite(|| found.iter().flat_map(|(_, loaded)| loaded).fold(job.inputs(), Inputs::and_problem))?;
    let (reports, shard) = workflow::check::run(&job.session, &found, policy, arguments.shard);
    Ok(job.deliver_report(Report { strict: arguments.strict, shard, ..job.session.report(Command::Check, reports) }))
}

pub fn stress(arguments: &Stress) -> Result<Exit, Failure> {
    let mut job = Job::for_author(&arguments.common)?;
    (job.request.may_lack_cases, job.request.needs_reference) = (true, true);
    let Subject { mut work, solution } = arguments.solution.load(&job)?;
    if let Some(source) = arguments.solution.source()
        && name_tools_beside(source, &work.problems[0], &mut job)?
    {
        work = arguments.solution.load(&job)?.work;
    }
    let solution = solution.context("name a solution to stress, as a file or with --cmd")?;
    let problem = work.problems.remove(0);
    if problem.rules.suite.is_some() {
        return Err(anyhow!("{} is judged by unit tests, which take no generated input", problem.name).into());
    }
    let options = workflow::stress::Options {
        budget: arguments.seconds,
        seed: arguments.seed,
        max_size: arguments.max_size,
        arguments: shlex::split(&arguments.generator_args).context("--generator-args has an unclosed quote")?,
        save: arguments.save.clone(),
    };
    Ok(job.deliver(Command::Stress, vec![workflow::stress::run(&job.session, &problem, &solution, &options)?]))
}

/// Where the problem has no generator or no reference, takes that beside the source. Returns whether there was any.
fn name_tools_beside(source: &Path, problem: &Problem, job: &mut Job) -> anyhow::Result<bool> {
    let (languages, flags) = (Languages::load(None, job.request.languages.as_deref())?, &mut job.request.flags);
    let mut is_changed = false;
    for (role, known, flag, what) in [
        (stress_tools::GENERATOR, &problem.generator, &mut flags.generator, "generator"),
        (stress_tools::REFERENCE, &problem.reference, &mut flags.reference, "reference"),
    ] {
        if known.is_none()
            && let Some(path) = role.beside(source, &languages)?
        {
            job.session.tell(Event::Note(format!("the {what} is {}", path.display())));
            (*flag, is_changed) = (Some(path), true);
        }
    }
    Ok(is_changed)
}

pub fn init(arguments: &Init) -> Result<Exit, Failure> {
    let folder = &arguments.folder;
    if problem::is_configured(folder) {
        return Err(anyhow!("{} is a problem already", folder.display()).into());
    }
    let request = Request { flags: arguments.problem.settings.clone(), may_lack_cases: true, ..Request::default() };
    let keys = workflow::init::keys_of(&request.flags)?;
    let (cache, _) = Cache::open(cache::DEFAULT_CAP).our_fault()?;
    let framework = request.flags.tests.as_ref().and_then(|tests| tests.table().framework);
    let is_example = keys.len() == usize::from(framework.is_some());
    let has_files = folder.exists() && !(framework.is_some() && is_example);
    let cases = if has_files { problem::load(folder, &request, &cache)?.cases.len() } else { 0 };
    if cases > 0 {
        let path = workflow::init::adopt(folder, keys).our_fault()?;
        let subject = if framework.is_some() { "unit tests".into() } else { counted(cases, "case") };
        output::say(&format!("wrote {} for {subject}", path.display()))?;
    } else if is_example {
        let files = workflow::init::start(folder, framework.as_deref())?;
        files.iter().try_for_each(|path| output::say(&format!("wrote {}", path.display())))?;
    } else {
        let advice = "run `init` without flags for an example to edit";
        return Err(anyhow!("{} has no cases to adopt; {advice}", folder.display()).into());
    }
    let quoted = shell_word(&folder.to_string_lossy());
    output::say(&format!("next: judgekit check {quoted}"))?;
    Ok(Exit::Fine)
}
