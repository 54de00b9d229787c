//! The command line: arguments in, an exit code out.

mod actions;
mod add;
mod arguments;
mod class;
mod cluster;
mod commands;
mod describe;
mod doctor;
mod exit;
mod feedback;
mod flags;
mod grades;
mod inputs;
mod job;
mod listen;
mod output;
mod solution;
mod solve;
mod watch;

use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;

use self::arguments::{Arguments, Verb};
use self::exit::{Exit, Failure, OurFault};
use crate::exec::{WORKER_ARGUMENT, worker_main};
use crate::files::cache;
use crate::model::{Builtin, show_size};
use crate::report::explain;

/// Runs the `judgekit` command line. Programs are started through copies of the current executable, so this must
/// be the first thing that its `main` does.
pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    // Workers and `solve` start thousands of times, and building the parser would take much of their time.
    let outcome = match &words[..] {
        [word] if word == WORKER_ARGUMENT => worker_main().map(|()| Exit::Fine).our_fault(),
        [verb, name] if verb == "solve" => match name.to_str().and_then(Builtin::from_name) {
            Some(builtin) => solve::run(builtin, false),
            None => run(Arguments::parse()),
        },
        _ => run(Arguments::parse()),
    };
    outcome.unwrap_or_else(|failure| failure.complain()).into()
}

fn run(arguments: Arguments) -> Result<Exit, Failure> {
    output::choose_colours(arguments.color);
    if arguments.explain {
        explain::start();
    }
    match arguments.verb {
        Verb::Test(test) => commands::test(&test),
        Verb::Grade(grade) => class::grade(&grade),
        Verb::Regen(regen) => commands::regen(&regen),
        Verb::Gen(generate) => commands::generate(&generate),
        Verb::Check(check) => commands::check(&check),
        Verb::Stress(stress) => commands::stress(&stress),
        Verb::Init(init) => commands::init(&init),
        Verb::Merge(merge) => class::merge(&merge),
        Verb::Schema { of } => describe::schema(of),
        Verb::Completions { shell } => describe::completions(shell),
        Verb::Man => describe::manual(),
        Verb::Solve { name, draw } => solve::run(name, draw),
        Verb::Listen(listen) => listen::run(&listen),
        Verb::Add(add) => add::run(&add),
        Verb::Doctor(doctor) => doctor::run(&doctor),
        Verb::Clean => {
            let location = cache::default_location().context("there is no cache folder; set JUDGEKIT_CACHE_DIR")?;
            let freed = cache::clean(&location).our_fault()?;
            output::say(&format!("freed {} in {}", show_size(freed), location.display()))?;
            Ok(Exit::Fine)
        }
    }
}
