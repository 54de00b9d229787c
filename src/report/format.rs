//! The formats that a report can be written in.

use std::path::Path;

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
    /// Every format, with its name and its file extensions.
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
