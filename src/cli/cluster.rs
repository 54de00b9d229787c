//! `grade --slurm`: the job array that its flags ask for, and the command line that the tasks are given.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Context;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, CommandFactory};

use super::arguments::{Arguments, Grade};
use super::flags::{GradeFlags, OutputFlags, SlurmFlags};
use crate::workflow::cluster::{self, JobArray};

/// Returns `None` without `--slurm`. An inferred time limit is passed on, since each task might infer another.
pub fn job_array(flags: &SlurmFlags, inferred_limit: Option<Duration>) -> anyhow::Result<Option<JobArray>> {
    let Some(tasks) = flags.slurm else { return Ok(None) };
    let sbatch_options = [&flags.sbatch[..], &flags.more_sbatch].concat();
    cluster::check_options(&sbatch_options)?;
    let mut arguments = task_arguments(&Arguments::command().try_get_matches()?)?;
    arguments.extend(inferred_limit.map(|limit| format!("--time-limit={}", limit.as_secs_f64()).into()));
    let (home, grace) = (flags.slurm_dir.clone(), flags.slurm_grace);
    Ok(Some(JobArray { tasks: tasks.into(), home, arguments, sbatch_options, grace }))
}

/// The user's arguments, without the flags for output, grades and Slurm.
fn task_arguments(matches: &ArgMatches) -> anyhow::Result<Vec<OsString>> {
    let (verb, matches) = matches.subcommand().context("there is no command to pass on")?;
    let kept_here = SlurmFlags::augment_args(OutputFlags::augment_args(GradeFlags::augment_args(Command::new("kept"))));
    let is_passed_on = |argument: &&Arg| {
        let id = argument.get_id();
        matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)
            && !["feedback", "sources"].contains(&id.as_str())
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
