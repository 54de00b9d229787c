//! `grade --slurm`: its flags, and the command line that its tasks are given. The doc comments are the `--help` text.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, CommandFactory};

use super::arguments::{Arguments, Grade};
use super::exit::{Exit, Failure, OurFault};
use super::flags::OutputFlags;
use super::judging::Job;
use crate::judge::Policy;
use crate::model::{Problem, Submission, parse_time};
use crate::workflow::cluster::{self, MAX_TASKS, Request};

#[derive(Args)]
#[command(next_help_heading = "Slurm")]
pub struct SlurmFlags {
    /// Grade as a job array of up to N tasks, over a shared file system
    #[arg(long, value_name = "N", conflicts_with = "shard")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_TASKS)))]
    slurm: Option<u16>,
    /// Pass an option to sbatch, such as --time=30 (repeatable)
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, requires = "slurm")]
    sbatch: Vec<OsString>,
    /// Where the shards' reports and logs are kept
    #[arg(long, value_name = "FOLDER", default_value = ".judgekit-slurm", requires = "slurm")]
    slurm_dir: PathBuf,
    /// How long a report may take to appear after its task has ended
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = parse_time, requires = "slurm")]
    slurm_grace: Duration,
    /// More options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTIONS", requires = "slurm")]
    more_sbatch: Vec<OsString>,
}

impl SlurmFlags {
    /// `None` without `--slurm`. The tasks are told an inferred time limit, since each might infer another.
    pub fn request(&self, inferred_limit: Option<Duration>) -> anyhow::Result<Option<Request>> {
        let Some(tasks) = self.slurm else { return Ok(None) };
        let sbatch_options = [&self.sbatch[..], &self.more_sbatch].concat();
        cluster::check_options(&sbatch_options)?;
        let mut arguments = task_arguments(&Arguments::command().try_get_matches()?)?;
        arguments.extend(inferred_limit.map(|limit| format!("--time-limit={}", limit.as_secs_f64()).into()));
        Ok(Some(Request {
            tasks: tasks.into(),
            home: self.slurm_dir.clone(),
            arguments,
            sbatch_options,
            grace: self.slurm_grace,
        }))
    }
}

pub fn grade(
    job: &Job,
    problem: &Problem,
    submissions: &[Submission],
    policy: Policy,
    request: &Request,
) -> Result<Exit, Failure> {
    let report = cluster::run(&job.session, problem, submissions, policy, request).our_fault()?;
    job.progress.clear();
    Ok(report.map_or(Exit::Interrupted, |report| job.output.deliver(&report)))
}

/// What the user typed, without what concerns output or Slurm.
fn task_arguments(matches: &ArgMatches) -> anyhow::Result<Vec<OsString>> {
    let (verb, matches) = matches.subcommand().context("there is no command to pass on")?;
    let kept_here = SlurmFlags::augment_args(OutputFlags::augment_args(Command::new("kept")));
    let is_passed_on = |argument: &&Arg| {
        let id = argument.get_id();
        matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)
            && id != "feedback"
            && kept_here.get_arguments().all(|kept| kept.get_id() != id)
    };
    let grade = Grade::augment_args(Command::new("grade"));
    let words = grade.get_arguments().filter(is_passed_on).flat_map(|argument| spell(argument, matches));
    Ok([verb.into()].into_iter().chain(words).collect())
}

fn spell(argument: &Arg, matches: &ArgMatches) -> Vec<OsString> {
    let id = argument.get_id().as_str();
    let values = matches.get_raw(id).into_iter().flatten();
    let long = argument.get_long().map(|long| format!("--{long}"));
    let Some(flag) = long.or(argument.get_short().map(|short| format!("-{short}"))) else {
        return values.map(OsString::from).collect();
    };
    match argument.get_action() {
        ArgAction::Count => vec![flag.into(); matches.get_count(id).into()],
        // Joined to its flag, a value may start with a hyphen.
        action if action.takes_values() => {
            values.map(|value| OsString::from_iter([flag.as_ref(), "=".as_ref(), value])).collect()
        }
        _ => vec![flag.into()],
    }
}
