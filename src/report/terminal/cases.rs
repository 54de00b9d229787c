//! The table of `test`: a row for each case, then the first failures in full.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::failure::{self, Reader};
use super::{class, findings};
use crate::files::text::{counted, listed, printable};
use crate::model::{CaseResult, ProblemReport, SkipReason, SubmissionReport, Verdict};
use crate::report::layout::{Layout, Verbosity};
use crate::report::style::{self, Cell, FAINT, PLAIN, WARNING, paint};

/// With more cases than this, only rows worth a look are shown.
const MOST_CASES_LISTED: usize = 100;
const MOST_NOTABLE_ROWS: usize = 20;
const MOST_FAILURES_EXPLAINED: usize = 3;
const MOST_TESTS_EXPLAINED: usize = 5;
/// This limit applies to the outputs of cases that have no answer.
const MOST_OUTPUTS_SHOWN: usize = 10;
/// The verdict, time and memory columns with their gaps.
const FIXED_COLUMNS: usize = 32;
const LEAST_REMARK_COLUMNS: usize = 10;
/// Long names are clipped until a failure's remark has this many columns.
const FAILURE_COLUMNS: usize = 28;

pub fn write(problem: &ProblemReport, caveat: &str, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    for submission in &problem.submissions {
        if layout.verbosity > Verbosity::Quiet {
            writeln!(out, "{}", class::heading(problem, &submission.limits))?;
            writeln!(out, "{}", style::clip(&description(submission), layout.columns))?;
            if submission.debug {
                let line = format!("debug build: the limits are raised from {}", style::limits(&problem.limits));
                writeln!(out, "{}", paint(WARNING, &line))?;
            }
            writeln!(out)?;
            write_warnings(submission, out)?;
            write_rows(submission, problem.tests.is_some(), layout, out)?;
            write_failures(problem, submission, layout, out)?;
        }
        let is_je = |verdict| verdict == Verdict::Je;
        let no_case_explains = is_je(submission.verdict) && !submission.cases.iter().any(|case| is_je(case.verdict));
        if (submission.withheld.is_some() || no_case_explains)
            && !submission.cases.is_empty()
            && !submission.is_explained_by(&problem.findings)
        {
            writeln!(out, "{}\n", style::wrap(&printable(&submission.message), layout.columns, "  "))?;
        }
        if findings::write(&problem.findings, layout, out)? {
            writeln!(out)?;
        }
        write_summary(submission, caveat, layout, out)?;
    }
    Ok(())
}

fn description(submission: &SubmissionReport) -> String {
    let mut line = submission.name.clone();
    line.extend(submission.telling_entry().map(|entry| format!(": {entry}")));
    line.extend(submission.language_and_standard().map(|both| format!(" ({both})")));
    if let names @ [_, ..] = &submission.followed_files[..] {
        line += &format!(", with {}", listed(names.iter().map(|name| with_its_folder(name)), 2));
    }
    line
}

/// Shortens a path to its last folder and name: `../../acl/atcoder/all` becomes `atcoder/all`.
fn with_its_folder(path: &str) -> &str {
    let end = path.rmatch_indices('/').nth(1).map_or(path, |(slash, _)| &path[slash + 1..]);
    if end.starts_with("..") { path } else { end }
}

pub fn write_warnings(submission: &SubmissionReport, out: &mut dyn Write) -> io::Result<()> {
    match &*submission.compiler_warnings {
        "" => Ok(()),
        warnings => writeln!(out, "{}\n", printable(warnings)),
    }
}

pub fn remark(case: &CaseResult) -> String {
    let marks =
        [(case.busy_machine, "busy machine"), (case.rerun, "rerun alone"), (case.near_limit, "close to the limit")];
    let marks = marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark);
    marks.chain(case.message.lines().next()).collect::<Vec<_>>().join("; ")
}

/// The name of a unit test says more than a part of its message, so with `has_tests` names are clipped last.
fn write_rows(submission: &SubmissionReport, has_tests: bool, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let mut shown: Vec<_> = submission.cases.iter().collect();
    if shown.len() > MOST_CASES_LISTED && layout.verbosity < Verbosity::Verbose {
        shown.retain(|case| !matches!(case.verdict, Verdict::Ac | Verdict::Skip) || case.rerun || case.near_limit);
        shown.sort_by_key(|case| case.verdict == Verdict::Ac);
        shown.truncate(MOST_NOTABLE_ROWS);
        shown.extend(submission.slowest().filter(|slowest| shown.iter().all(|case| case.name != slowest.name)));
    }
    let Some(widest) = shown.iter().map(|case| style::one_line(&case.name).width()).max() else { return Ok(()) };
    let kept_free = if !has_tests && shown.iter().any(|case| case.verdict.is_failure()) { FAILURE_COLUMNS } else { 0 };
    let name_width = widest.min(layout.columns - FIXED_COLUMNS - kept_free).max(widest.min(16)).max(4);
    let room = layout.columns - FIXED_COLUMNS - name_width;
    let rows = shown.iter().map(|case| {
        let time = if case.ran() { style::time(case.cpu_ms) } else { "-".into() };
        vec![
            Cell::plain(style::clip_name(&case.name, name_width)),
            Cell::verdict(case.verdict),
            Cell::new(if case.near_limit { WARNING } else { PLAIN }, &time),
            Cell::plain(style::memory(case.memory_kib)),
            Cell::new(FAINT, &fitted_remark(case, has_tests, room)),
        ]
    });
    style::write_table(out, [&["case", "verdict"], &["time", "memory"], &[""]], rows.collect())?;
    if let left_out @ 1.. = submission.cases.len() - shown.len() {
        writeln!(out, "{}", paint(FAINT, &format!("... and {}; -v lists them all", counted(left_out, "more case"))))?;
    }
    if submission.cases.iter().any(is_lost) {
        writeln!(out, "{}", paint(FAINT, "--all-cases runs the rest of a lost group too"))?;
    }
    writeln!(out)
}

/// Fits the remark into `room` columns. The part that says what was found is cut last.
fn fitted_remark(case: &CaseResult, is_test: bool, room: usize) -> String {
    let (remark, brief) = (remark(case), case.detail.as_ref().and_then(|detail| detail.brief.as_ref()));
    // The place of a difference matters only if it is not the very start.
    let remark = remark.strip_prefix("line 1, token 1: ").unwrap_or(&remark);
    match brief {
        _ if room < LEAST_REMARK_COLUMNS => String::new(),
        Some(brief) if remark.width() > room => style::clip(brief, room),
        // A checker program's message ends with what it found.
        None if case.verdict.is_rejection() && !is_test => style::clip_start(remark, room),
        _ => style::clip(remark, room),
    }
}

fn write_failures(
    problem: &ProblemReport,
    submission: &SubmissionReport,
    layout: Layout,
    out: &mut dyn Write,
) -> io::Result<()> {
    if submission.cases.is_empty() {
        let as_judged = submission.withheld.as_ref().filter(|_| submission.is_explained_by(&problem.findings));
        return writeln!(out, "{}\n", printable(as_judged.map_or(&submission.message, |withheld| &withheld.message)));
    }
    let cases = problem.cases.iter().zip(&submission.cases);
    let (mut unanswered, mut others): (Vec<_>, Vec<_>) = cases.partition(|(_, result)| is_unanswered(result));
    others.retain(|(_, result)| has_something_to_show(result));
    if layout.verbosity < Verbosity::Verbose && !submission.cases.iter().any(has_transcript) {
        others.retain(|(_, result)| result.verdict != Verdict::Ac);
        others = match problem.tests {
            Some(_) => failure::first_distinct(others, MOST_TESTS_EXPLAINED),
            None => failure::worth_explaining(others, MOST_FAILURES_EXPLAINED),
        };
        unanswered.truncate(MOST_OUTPUTS_SHOWN);
    }
    others.into_iter().chain(unanswered).try_for_each(|case| failure::write(case, Reader::Author, layout.columns, out))
}

fn is_lost(result: &CaseResult) -> bool {
    result.skip_reason == Some(SkipReason::GroupFailed)
}

fn is_unanswered(result: &CaseResult) -> bool {
    result.skip_reason == Some(SkipReason::NoAnswer)
}

fn has_something_to_show(result: &CaseResult) -> bool {
    !matches!(result.verdict, Verdict::Ac | Verdict::Skip)
        || result.detail.as_ref().is_some_and(|detail| detail.stderr.is_some() || detail.transcript.is_some())
}

fn has_transcript(result: &CaseResult) -> bool {
    result.detail.as_ref().is_some_and(|detail| detail.transcript.is_some())
}

pub fn write_groups(submission: &SubmissionReport, out: &mut dyn Write) -> io::Result<()> {
    for subtask in &submission.subtasks {
        writeln!(out, "group {}: {}", subtask.name, style::verdict(subtask.verdict))?;
    }
    submission.groups.iter().try_for_each(|group| {
        writeln!(out, "group {}: {}", style::one_line(&group.name), style::out_of(group.score, group.max_score))
    })
}

pub fn write_hint(submission: &SubmissionReport, columns: usize, out: &mut dyn Write) -> io::Result<()> {
    let Some(hint) = &submission.hint else { return Ok(()) };
    writeln!(out, "{}\n", style::wrap(&format!("Hint: {hint}"), columns, "  "))
}

fn write_summary(submission: &SubmissionReport, caveat: &str, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    write_hint(submission, layout.columns, out)?;
    if layout.verbosity > Verbosity::Quiet {
        write_groups(submission, out)?;
    }
    let count = |wanted: fn(&CaseResult) -> bool| submission.cases.iter().filter(|case| wanted(case)).count();
    let mut parts = vec![match submission.cases.len() {
        0 if layout.verbosity == Verbosity::Quiet => submission.reason().to_owned(),
        0 => "no case was run".into(),
        _ if submission.was_only_shown() => "nothing was compared".into(),
        cases => format!("{}/{} passed", submission.count(Verdict::Ac), cases - count(is_unanswered)),
    }];
    if let Some(score) = submission.score
        && (!submission.groups.is_empty() || submission.verdict != Verdict::Ac)
    {
        let bound = style::bound(&submission.standing());
        parts.push(format!("score {bound}{}", style::out_of(score, submission.max_score)));
    }
    parts.extend(submission.slowest().map(|case| format!("slowest {}", style::time(case.cpu_ms))));
    parts.extend(submission.peak_memory_kib().map(|kib| format!("peak {}", style::memory(kib))));
    for (count, what) in [
        (count(is_lost), "skipped"),
        (count(is_unanswered), "without an answer"),
        (count(|case| case.near_limit), "close to the limit"),
        (count(|case| case.rerun), "rerun alone"),
        (count(|case| case.busy_machine), "TLE on a busy machine"),
    ] {
        parts.extend((count > 0).then(|| format!("{count} {what}")));
    }
    let verdict = style::verdict(submission.verdict);
    writeln!(out, "{verdict}  {}{caveat}", style::wrap(&parts.join(", "), layout.columns, "      "))
}
