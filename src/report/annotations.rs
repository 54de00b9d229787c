//! Workflow commands that make GitHub Actions mark the files at fault.

use std::io::{self, Write};
use std::path::Path;

use crate::files::text::printable;
use crate::model::{Command, Report, Severity, Verdict};

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A").replace("##[", r"##\[")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Paths are written relative to `workspace`, the top of the checkout.
pub fn write(report: &Report, workspace: Option<&Path>, out: &mut dyn Write) -> io::Result<()> {
    if report.is_uncontained()
        && let Some(warning) = report.sandbox_warning.as_ref()
    {
        writeln!(out, "::warning title=sandbox::{}", data(warning))?;
    }
    let mut annotate = |level: &str, path: &str, line: Option<usize>, title: &str, message: &str| {
        let real = Path::new(path).canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let inside = workspace.zip(real.as_deref()).and_then(|(top, real)| real.strip_prefix(top).ok());
        let file = inside.map_or(path.trim_start_matches("./").into(), Path::to_string_lossy);
        let line = line.map(|line| format!(",line={line}")).unwrap_or_default();
        writeln!(out, "::{level} file={}{line},title={}::{}", property(&file), property(title), data(message))
    };
    for finding in report.findings().filter(|finding| finding.severity != Severity::Note) {
        let level = if report.fails_on(finding) { "error" } else { "warning" };
        annotate(level, &finding.path, finding.line, &finding.kind.name(), &finding.message)?;
    }
    // A student's or a labelled submission's failure is no fault of the repository.
    let is_expected_to_pass = matches!(report.command, Command::Test | Command::Stress);
    for submission in
        report.submissions().filter(|s| s.verdict == Verdict::Je || (is_expected_to_pass && s.verdict.is_failure()))
    {
        annotate("error", &submission.path, None, submission.verdict.code(), &submission.message)?;
    }
    Ok(())
}
