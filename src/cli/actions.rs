//! The extra output under GitHub Actions: annotations and the step summary.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;

use crate::model::Report;
use crate::report::{self, Format, Layout, annotations, markdown};

/// GitHub drops a step's whole summary if it is larger than 1 MiB. The rest is left for the step's other commands.
const MAX_SUMMARY_BYTES: u64 = 1_000_000;

pub fn annotate(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").and_then(|folder| PathBuf::from(folder).canonicalize().ok());
    annotations::write(report, workspace.as_deref(), out)
}

pub fn add_to_summary(report: &Report, layout: Layout) -> anyhow::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return Ok(()) };
    let append = || {
        let (mut file, mut page) = (File::options().append(true).create(true).open(&path)?, Vec::new());
        report::write(report, Format::Markdown, layout, &mut page)?;
        let room = MAX_SUMMARY_BYTES.saturating_sub(file.metadata()?.len());
        file.write_all(markdown::cut(&String::from_utf8_lossy(&page), room as usize).as_bytes())
    };
    append().with_context(|| format!("cannot write the step summary {}", path.display()))
}
