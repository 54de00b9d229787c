//! Turns a [`Report`] into bytes, one file for each format.

pub mod annotations;
pub mod explain;
pub mod feedback;
pub mod feedback_zip;
mod format;
mod gradebook;
mod html;
mod junit;
mod layout;
pub mod markdown;
pub mod masked;
mod progress;
pub mod style;
pub mod terminal;
pub mod workflow_commands;

use std::io::{self, Write};

pub use self::format::Format;
pub use self::layout::{Layout, Verbosity};
pub use self::progress::Progress;
pub use self::style::without_colour;
use crate::model::Report;

/// A table is written with colours, for the caller to strip where they are not wanted.
pub fn write(report: &Report, format: Format, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => terminal::write(report, layout, out),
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
