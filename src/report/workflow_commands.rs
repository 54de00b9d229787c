//! Keeps users' text from steering a GitHub Actions runner, which obeys `::` at the start of a line and `##[`
//! anywhere, on both streams.

use std::borrow::Cow;
use std::io::Write;

use super::Format;

pub fn are_obeyed() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Escapes workflow commands. JSON and XML parse the same afterwards, and other text gets a backslash.
pub fn defused(text: &str, format: Format) -> String {
    let (bracket, colon) = match format {
        // Users' text never starts a line in these formats.
        Format::Json | Format::Html => return text.replace("##[", r"##\u005b"),
        Format::Junit => ("##&#91;", "&#58;"),
        Format::Table | Format::Csv | Format::Markdown => (r"##\[", r"\:"),
    };
    let defuse_line = |line: &str| match line.trim_start().strip_prefix("::") {
        Some(rest) => format!("{}{colon}:{rest}", &line[..line.len() - rest.len() - 2]),
        None => line.to_owned(),
    };
    text.replace("##[", bracket).split_inclusive(['\n', '\r']).map(defuse_line).collect()
}

/// Writes a line to standard error. A failed write is ignored, as there is nowhere left to report it.
pub fn tell(line: &str) {
    let line = if are_obeyed() { Cow::from(defused(line, Format::Table)) } else { line.into() };
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}
