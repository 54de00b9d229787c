//! One failed case in full: what the program got, what was expected, and what it printed.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use super::panes::{self, Pane};
use crate::files::text::listed;
use crate::files::tree;
use crate::model::{CaseInfo, CaseResult, Detail, Extent, SkipReason, Verdict};
use crate::report::style::{self, FAINT, HEADING, paint};

type FailedCase<'a> = (&'a CaseInfo, &'a CaseResult);

/// The person for whom a failure is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// The author has the files at hand, and gets line numbers and paths.
    Author,
    /// A student has nothing but this text.
    Student,
    /// A reviewer reads a CI report, where the first lines of a large input would tell little.
    Reviewer,
}

/// Keeps the first failure of up to `most` verdicts, and the smallest wrong answer that has a drawing.
pub fn worth_explaining(mut failures: Vec<FailedCase>, most: usize) -> Vec<FailedCase> {
    let drawn = failures.iter().filter(|(case, result)| case.explanation.is_some() && result.verdict == Verdict::Wa);
    let smallest =
        drawn.min_by_key(|(case, _)| case.explanation.as_ref().map(String::len)).map(|(case, _)| case.name.clone());
    let mut seen = Vec::new();
    failures.retain(|(case, result)| {
        let is_new = !seen.contains(&result.verdict) && seen.len() < most;
        seen.extend(is_new.then_some(result.verdict));
        is_new || Some(&case.name) == smallest.as_ref()
    });
    failures
}

/// Keeps the first `most` failures that differ. Each unit test fails for a reason of its own, unless all fail in the
/// same words, as when a module cannot be imported.
pub fn first_distinct(failures: Vec<FailedCase>, most: usize) -> Vec<FailedCase> {
    let mut told = HashSet::new();
    let is_new = |(_, result): &FailedCase| {
        told.insert((result.message.clone(), result.detail.as_ref().and_then(|detail| detail.assertion.clone())))
    };
    failures.into_iter().filter(is_new).take(most).collect()
}

pub fn write((case, result): FailedCase, reader: Reader, columns: usize, out: &mut dyn Write) -> io::Result<()> {
    let verdict = match result.skip_reason {
        Some(SkipReason::NoAnswer) => "Output".to_owned(),
        _ => style::verdict(result.verdict),
    };
    let rerun = if result.rerun { " (rerun alone)" } else { "" };
    writeln!(out, "{verdict} on {}{rerun}", paint(HEADING, &style::one_line(&case.name)))?;
    let detail = result.detail.as_deref().cloned().unwrap_or_default();
    // The message of a unit test is only its assertion on one line.
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    match &detail.assertion {
        Some(assertion) if words(assertion).contains(result.message.trim_end_matches("...")) => {}
        _ if result.message.is_empty() => {}
        _ => writeln!(out, "  {}", style::wrap(&result.message, columns, "  "))?,
    }
    for line in detail.assertion.iter().flat_map(|assertion| assertion.lines()) {
        writeln!(out, "  {}", style::one_line(line))?;
    }
    write_section("command", &detail.command, out)?;
    if result.verdict != Verdict::Je {
        case.files.iter().try_for_each(|file| write_section(&format!("file {}", file.name), &file.start, out))?;
        let named = listed(case.files.iter().filter(|file| file.start.is_none()).map(|file| &file.name), 8);
        write_section("further files", &Some(named).filter(|names| !names.is_empty()), out)?;
    }
    let panes = panes_of((case, result), &detail, reader);
    match reader {
        Reader::Author => panes::write_numbered(&panes, columns, out)?,
        Reader::Student | Reader::Reviewer => panes.iter().try_for_each(|pane| pane.write_plain(columns, out))?,
    }
    write_section("transcript", &detail.transcript, out)?;
    write_section("stderr", &detail.stderr, out)?;
    if result.verdict == Verdict::Wa {
        write_section("best route", &case.explanation, out)?;
    }
    if reader == Reader::Author {
        write_paths((case, result), &detail, out)?;
    }
    writeln!(out)
}

fn panes_of<'a>((case, result): FailedCase<'a>, detail: &'a Detail, reader: Reader) -> Vec<Pane<'a>> {
    let shows_input = match reader {
        Reader::Student => true,
        _ if result.verdict == Verdict::Je => false,
        Reader::Author => true,
        Reader::Reviewer => case.explanation.is_some() || case.input_extent.is_none_or(Extent::is_whole),
    };
    let pane =
        |title, text: &'a Option<String>, extent, mark| text.as_deref().map(|text| Pane { title, text, extent, mark });
    let input = pane("input", &case.input, case.input_extent, None).filter(|_| shows_input);
    let mut expected = pane("expected", &detail.expected, detail.expected_extent, detail.expected_mark);
    let mut output = pane("output", &detail.actual, detail.actual_extent, detail.actual_mark);
    if reader == Reader::Author && result.verdict != Verdict::Ac && result.verdict != Verdict::Je {
        // An empty pane says more than a missing one.
        let is_compared = expected.is_some() || result.skip_reason == Some(SkipReason::NoAnswer);
        output = output.or(is_compared.then_some(Pane { title: "output", text: "", extent: None, mark: None }));
        expected = expected.or(pane("expected", &case.answer, case.answer_extent, None).filter(|_| output.is_some()));
    }
    [input, expected, output].into_iter().flatten().collect()
}

/// The lines of a section are not wrapped, so that a command or a drawing stays as it is.
pub fn write_section(title: &str, text: &Option<String>, out: &mut dyn Write) -> io::Result<()> {
    text.iter().try_for_each(|text| Pane { title, text, extent: None, mark: None }.write_plain(usize::MAX, out))
}

/// Writes the paths of the files that are not shown whole, and of any output that was rejected.
fn write_paths((case, result): FailedCase, detail: &Detail, out: &mut dyn Write) -> io::Result<()> {
    let is_cut = |extent: Option<Extent>| extent.is_some_and(|extent| !extent.is_whole());
    for (title, path, is_wanted) in [
        ("input", &case.input_path, is_cut(case.input_extent)),
        ("answer", &case.answer_path, is_cut(detail.expected_extent.or(detail.actual_extent.and(case.answer_extent)))),
        ("output", &detail.output_path, is_cut(detail.actual_extent) || result.verdict.is_rejection()),
        ("stderr", &detail.stderr_path, true),
    ] {
        if let Some(path) = path.as_ref().filter(|_| is_wanted) {
            let line = format!("full {title}: {}", tree::with_tilde(Path::new(path)));
            writeln!(out, "  {}", paint(FAINT, &style::one_line(&line)))?;
        }
    }
    Ok(())
}
