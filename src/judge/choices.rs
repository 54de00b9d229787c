//! What the judge decided about a submission's files, and its author may have meant otherwise.

use std::path::Path;

use crate::files::text;
use crate::language::Bundle;
use crate::model::{Finding, FindingKind, Submission};

pub fn findings(submission: &Submission, bundle: &Bundle) -> Vec<Finding> {
    let (path, entry) = (Path::new(&submission.path), bundle.entry().own_name.display());
    let mut findings = Vec::new();
    if !bundle.start.rivals.is_empty() {
        let rivals = text::listed(bundle.start.rivals.iter().map(|rival| rival.display()), 5);
        let message =
            format!("{entry} is taken for the program, and not {rivals}; to judge another, give it on its own");
        findings.push(Finding::new(FindingKind::Guess, path, message));
    }
    if let unused @ [_, ..] = &bundle.unused_build_files()[..] {
        let message = format!(
            "{} is not read, so its flags and dependencies do not apply; languages.toml sets how programs are built",
            text::listed(unused.iter().map(|file| file.display()), 5)
        );
        findings.push(Finding::new(FindingKind::UnreadFile, path, message));
    }
    // A label tells whether the choice was right.
    if submission.label.is_some() { findings.into_iter().map(Finding::into_note).collect() } else { findings }
}
