//! Findings about a problem, as lines of text.

use std::io::{self, Write};

use crate::files::text::counted;
use crate::model::{Finding, FindingKind, ProblemReport, Severity};
use crate::report::layout::{Layout, Verbosity};
use crate::report::style::{self, ERROR, FAINT, GOOD, WARNING, paint};

const MOST_OF_A_KIND: usize = 20;

/// Writes the findings, grouped by kind. Returns whether there were any to write.
pub fn write(findings: &[Finding], layout: Layout, out: &mut dyn Write) -> io::Result<bool> {
    let wanted = |finding: &&Finding| layout.verbosity > Verbosity::Quiet || finding.severity == Severity::Error;
    let mut kinds: Vec<FindingKind> = Vec::new();
    for finding in findings.iter().filter(wanted) {
        kinds.extend((!kinds.contains(&finding.kind)).then_some(finding.kind));
    }
    for &kind in &kinds {
        let mut alike = findings.iter().filter(wanted).filter(|finding| finding.kind == kind);
        // The user is told of every file that was rewritten.
        let all = layout.verbosity == Verbosity::Verbose || kind == FindingKind::Written;
        for finding in alike.by_ref().take(if all { usize::MAX } else { MOST_OF_A_KIND }) {
            let (colour, lead) = match finding.severity {
                Severity::Error => (ERROR, format!("error[{}]", kind.name())),
                Severity::Warning => (WARNING, format!("warning[{}]", kind.name())),
                Severity::Note if kind == FindingKind::Written => (GOOD, "wrote".into()),
                Severity::Note => (FAINT, format!("note[{}]", kind.name())),
            };
            writeln!(out, "{} {}", paint(colour, &lead), style::wrap(&finding.sentence(), usize::MAX, "  "))?;
        }
        if let more @ 1.. = alike.count() {
            writeln!(out, "{}", paint(FAINT, &format!("... and {more} more; -v lists them all")))?;
        }
    }
    Ok(!kinds.is_empty())
}

pub fn regeneration_summary(problem: &ProblemReport, interrupted: bool) -> String {
    let written = problem.findings.iter().filter(|finding| finding.kind == FindingKind::Written).count();
    let errors = problem.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let outcome = match (written, errors) {
        (0, 0) if !interrupted => "every file is current".to_owned(),
        _ => format!("{} written, {}", counted(written, "file"), counted(errors, "error")),
    };
    format!("{}: {}, {outcome}", style::one_line(&problem.name), counted(problem.cases.len(), "case"))
}
