//! The tables and texts for a terminal.

pub mod assignment;
pub mod cases;
pub mod check;
pub mod class;
pub mod failure;
pub mod findings;
pub mod grades;
mod listing;
mod panes;
mod stress;
mod timeouts;

use std::io::{self, Write};

use super::layout::Layout;
use super::style;
use crate::model::{Command, Report};

pub fn write(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let caveat = &style::caveat(report);
    for (index, problem) in report.problems.iter().enumerate() {
        match report.command {
            Command::Test if index > 0 => writeln!(out).and_then(|()| cases::write(problem, caveat, layout, out))?,
            Command::Test => cases::write(problem, caveat, layout, out)?,
            Command::Stress => stress::write(problem, caveat, layout, out)?,
            Command::Check => {}
            Command::Grade if report.listing || report.assignment.is_some() => {}
            Command::Grade => class::write(report, problem, layout, out)?,
            Command::Regen | Command::Gen => {
                findings::write(&problem.findings, layout, out)?;
                writeln!(out, "{}{caveat}", findings::regeneration_summary(problem, report.interrupted))?;
            }
        }
    }
    match &report.assignment {
        _ if report.command == Command::Check => check::write(report, caveat, layout, out)?,
        _ if report.listing => listing::write(report, layout, out)?,
        Some(assignment) => assignment::write(report, assignment, layout, out)?,
        None => {}
    }
    if let Some(shard) = &report.shard {
        let line = format!("This is shard {}; `merge` joins the JSON reports.", shard.part);
        writeln!(out, "{}", style::paint(style::FAINT, &line))?;
    }
    if report.interrupted {
        writeln!(out, "{}", style::paint(style::WARNING, "Interrupted: this is only what was known by then."))?;
    }
    Ok(())
}
