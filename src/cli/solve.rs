//! `solve`: a built-in reference as a filter.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

use anyhow::anyhow;

use super::exit::{Exit, Failure, OurFault};
use super::output;
use crate::builtin::SolveError;
use crate::model::Builtin;

pub fn run(builtin: Builtin, draws: bool) -> Result<Exit, Failure> {
    // The solver has its own buffer, and `Stdin` would add a second.
    let mut input = File::from(io::stdin().as_fd().try_clone_to_owned().our_fault()?);
    match if draws { builtin.solve_and_draw(&mut input) } else { builtin.solve(&mut input) } {
        Ok(answer) => output::print_bytes(answer.as_bytes()).map(|()| Exit::Fine),
        Err(SolveError::Invalid(why)) => Err(anyhow!("standard input, {why}").into()),
        Err(SolveError::Io(error)) => Err(anyhow!("cannot read standard input: {error}").into()),
    }
}
