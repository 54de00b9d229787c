//! Turns a [`Report`] into bytes, one file for each format.

pub mod annotations;
mod assignment;
mod cases;
mod check;
mod class;
pub mod explain;
mod failure;
pub mod feedback;
pub mod findings;
mod gradebook;
mod grades;
mod html;
mod junit;
mod listing;
pub mod markdown;
pub mod masked;
mod panes;
mod progress;
mod stress;
pub mod style;
mod timeouts;
pub mod workflow_commands;

use std::io::{self, Write};
use std::path::Path;

pub use self::progress::Progress;
use crate::model::{Command, Report};

/// What summaries and the gradebook say of a run without containment.
const UNCONTAINED: &str = "not contained";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Json,
    Junit,
    Csv,
    Markdown,
    Html,
}

impl Format {
    /// Each with its name and its file extensions.
    pub const ALL: &[(Self, &str, &[&str])] = &[
        (Self::Table, "table", &["txt"]),
        (Self::Json, "json", &["json"]),
        (Self::Junit, "junit", &["xml"]),
        (Self::Csv, "csv", &["csv"]),
        (Self::Markdown, "markdown", &["md", "markdown"]),
        (Self::Html, "html", &["html", "htm"]),
    ];

    pub fn of_file(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        Self::ALL.iter().find(|(_, _, extensions)| extensions.contains(&&*extension)).map(|(format, ..)| *format)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

/// How a table is laid out.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub columns: usize,
    pub verbosity: Verbosity,
}

/// A table is written with colours, for the caller to strip where they are not wanted.
pub fn write(report: &Report, format: Format, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => table(report, layout, out),
        Format::Csv => gradebook::write(report, out),
        Format::Html => html::write(report, out),
        Format::Junit => junit::write(report, out),
        Format::Markdown => markdown::write(report, out),
        Format::Json => {
            serde_json::to_writer_pretty(&mut *out, report)?;
            writeln!(out)
        }
    }
}

pub fn without_colour(out: &mut dyn Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut styled = Vec::new();
    fill(&mut styled)?;
    out.write_all(&anstream::adapter::strip_bytes(&styled).into_vec())
}

fn table(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    // It ends the summary line, which is all that some people read.
    let caveat = &if report.is_uncontained() { format!("; {UNCONTAINED}") } else { String::new() };
    for (index, problem) in report.problems.iter().enumerate() {
        match report.command {
            Command::Test if index > 0 => writeln!(out).and_then(|()| cases::write(problem, caveat, layout, out))?,
            Command::Test => cases::write(problem, caveat, layout, out)?,
            Command::Stress => {
                problem.stress.iter().try_for_each(|search| stress::write(problem, search, caveat, layout, out))?
            }
            Command::Check => {}
            Command::Grade if report.listing || report.assignment.is_some() => {}
            Command::Grade => class::write(report, problem, caveat, layout, out)?,
            Command::Regen | Command::Gen => {
                findings::write_regeneration(problem, report.interrupted, caveat, layout, out)?
            }
        }
    }
    match &report.assignment {
        _ if report.command == Command::Check => check::write(report, caveat, layout, out)?,
        _ if report.listing => listing::write(report, layout, out)?,
        Some(assignment) => assignment::write(report, assignment, caveat, layout, out)?,
        None => {}
    }
    if let Some(shard) = &report.shard {
        writeln!(
            out,
            "{}",
            style::paint(style::FAINT, &format!("This is shard {}; `merge` joins the JSON reports.", shard.part))
        )?;
    }
    if report.interrupted {
        writeln!(out, "{}", style::paint(style::WARNING, "Interrupted: this is only what was known by then."))?;
    }
    Ok(())
}
