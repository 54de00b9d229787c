//! Turns a [`Report`] into bytes, one file for each format.

pub mod annotations;
pub mod explain;
pub mod feedback;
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
use std::path::Path;

pub use self::layout::{Layout, Verbosity};
pub use self::progress::Progress;
pub use self::style::without_colour;
use crate::model::Report;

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
