//! The table of `test`: a row for each case, then the first failures in full.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::style::{self, Align, Cell, FAINT, HEADING, PLAIN, WARNING, paint};
use super::{Layout, Verbosity, findings};
use crate::files::text::{counted, listed, printable};
use crate::model::{CaseInfo, CaseResult, Extent, ProblemReport, SubmissionReport, Verdict};

/// With more cases than this, only rows worth a look are shown.
const MOST_CASES_LISTED: usize = 100;
const MOST_NOTABLE_ROWS: usize = 20;
const MOST_FAILURES_EXPLAINED: usize = 3;
/// The verdict, time and memory columns with their gaps.
const FIXED_COLUMNS: usize = 32;

pub fn write(problem: &ProblemReport, caveat: &str, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    for submission in &problem.submissions {
        if layout.verbosity > Verbosity::Quiet {
            let language = submission.language_and_standard().map(|both| format!(" ({both})")).unwrap_or_default();
            let entry = submission.telling_entry().map(|entry| format!(": {entry}")).unwrap_or_default();
            let (cases, limits) = (counted(problem.cases.len(), "case"), style::limits(&submission.limits));
            writeln!(
                out,
                "{}: {cases}, {limits}, {} checker",
                paint(HEADING, &problem.name),
                style::one_line(&problem.checker)
            )?;
            writeln!(out, "{}\n", style::clip(&format!("{}{entry}{language}", submission.name), layout.columns))?;
            write_rows(submission, layout, out)?;
            write_failures(problem, submission, layout, out)?;
        }
        if findings::write(&problem.findings, layout, out)? {
            writeln!(out)?;
        }
        write_summary(submission, caveat, layout, out)?;
    }
    Ok(())
}

pub fn remark(case: &CaseResult) -> String {
    let marks =
        [(case.busy_machine, "busy machine"), (case.rerun, "rerun alone"), (case.near_limit, "close to the limit")];
    let marks = marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark);
    marks.chain(case.message.lines().next()).collect::<Vec<_>>().join("; ")
}

fn write_rows(submission: &SubmissionReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let mut shown: Vec<_> = submission.cases.iter().collect();
    if shown.len() > MOST_CASES_LISTED && layout.verbosity < Verbosity::Verbose {
        shown.retain(|case| !matches!(case.verdict, Verdict::Ac | Verdict::Skip) || case.rerun || case.near_limit);
        shown.sort_by_key(|case| case.verdict == Verdict::Ac);
        shown.truncate(MOST_NOTABLE_ROWS);
        shown.extend(submission.slowest().filter(|slowest| shown.iter().all(|case| case.name != slowest.name)));
    }
    let Some(widest) = shown.iter().map(|case| style::one_line(&case.name).width()).max() else { return Ok(()) };
    let name_width = widest.clamp(4, layout.columns - FIXED_COLUMNS);
    let room = layout.columns - FIXED_COLUMNS - name_width;
    let rows = shown.iter().map(|case| {
        vec![
            Cell::plain(style::clip_name(&case.name, name_width)),
            Cell::verdict(case.verdict),
            Cell::new(
                if case.near_limit { WARNING } else { PLAIN },
                &if case.ran() { style::time(case.cpu_ms) } else { "-".into() },
            ),
            Cell::plain(style::memory(case.memory_kib)),
            Cell::new(FAINT, &if room >= 10 { style::clip(brief(&remark(case)), room) } else { String::new() }),
        ]
    });
    let columns = [
        ("case", Align::Left),
        ("verdict", Align::Left),
        ("time", Align::Right),
        ("memory", Align::Right),
        ("", Align::Left),
    ];
    style::write_table(out, &columns, rows.collect())?;
    if let left_out @ 1.. = submission.cases.len() - shown.len() {
        writeln!(out, "{}", paint(FAINT, &format!("... and {}; -v lists them all", counted(left_out, "more case"))))?;
    }
    writeln!(out)
}

/// In a narrow column, the place of a difference matters only if it is not the very start.
fn brief(remark: &str) -> &str {
    remark.strip_prefix("line 1, token 1: ").unwrap_or(remark)
}

fn write_failures(
    problem: &ProblemReport,
    submission: &SubmissionReport,
    layout: Layout,
    out: &mut dyn Write,
) -> io::Result<()> {
    if submission.cases.is_empty() {
        return writeln!(out, "{}\n", printable(&submission.message));
    }
    let mut failures: Vec<_> = (problem.cases.iter().zip(&submission.cases))
        .filter(|(_, result)| !matches!(result.verdict, Verdict::Ac | Verdict::Skip) || has_transcript(result))
        .collect();
    if layout.verbosity < Verbosity::Verbose && !submission.cases.iter().any(has_transcript) {
        failures = worth_explaining(failures, MOST_FAILURES_EXPLAINED);
    }
    failures.into_iter().try_for_each(|(case, result)| write_failure(case, result, layout.columns, out))
}

fn has_transcript(result: &CaseResult) -> bool {
    result.detail.as_ref().is_some_and(|detail| detail.transcript.is_some())
}

type FailedCase<'a> = (&'a CaseInfo, &'a CaseResult);

/// The first failure of each of `most` verdicts, and the smallest that can be drawn, which says more than a large one.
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

/// Everything known about one failed case.
pub fn write_failure(case: &CaseInfo, result: &CaseResult, columns: usize, out: &mut dyn Write) -> io::Result<()> {
    // The first lines of a large input tell little.
    let is_telling = case.explanation.is_some() || case.input_extent.is_none_or(Extent::is_whole);
    write_failure_with(case, is_telling && result.verdict != Verdict::Je, result, columns, out)
}

/// The text of an excerpt, and which part of its file that is.
type Shown = (String, Option<Extent>);

/// What is left out before and after it is marked.
fn write_excerpt(title: &str, (text, extent): &Shown, out: &mut dyn Write) -> io::Result<()> {
    let start = extent.filter(|own| own.first_line > 1).map(|own| format!(", from line {}", own.first_line));
    writeln!(out, "  {}", paint(FAINT, &style::one_line(&format!("{title}{}:", start.unwrap_or_default()))))?;
    for line in if text.is_empty() { "(nothing)" } else { text }.lines() {
        writeln!(out, "    {}", style::one_line(line))?;
    }
    if extent.is_some_and(|own| own.has_more) {
        writeln!(out, "    {}", paint(FAINT, "(more lines follow)"))?;
    }
    Ok(())
}

pub fn write_failure_with(
    case: &CaseInfo,
    shows_input: bool,
    result: &CaseResult,
    columns: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let verdict = paint(style::of_verdict(result.verdict), result.verdict.code());
    let rerun = if result.rerun { " (rerun alone)" } else { "" };
    writeln!(out, "{verdict} on {}{rerun}", paint(HEADING, &style::one_line(&case.name)))?;
    writeln!(out, "  {}", style::wrap(&result.message, columns, "  "))?;
    let detail = result.detail.as_deref().cloned().unwrap_or_default();
    let drawing = if result.verdict == Verdict::Wa { case.explanation.clone() } else { None };
    let named = case.files.iter().filter(|file| file.start.is_none()).map(|file| &file.name);
    let named = Some(listed(named, 8)).filter(|names| !names.is_empty());
    let has_run = result.verdict != Verdict::Je;
    let whole = |text: Option<String>| text.map(|text| (text, None));
    let shown =
        case.files.iter().filter(|_| has_run).map(|own| (format!("file {}", own.name), whole(own.start.clone())));
    let sections = [
        ("further files", whole(named.filter(|_| has_run))),
        ("input", if shows_input { case.input.clone().map(|text| (text, case.input_extent)) } else { None }),
        ("expected", detail.expected.map(|text| (text, detail.expected_extent))),
        ("output", detail.actual.map(|text| (text, detail.actual_extent))),
        ("transcript", whole(detail.transcript)),
        ("stderr", whole(detail.stderr)),
        ("best route", whole(drawing)),
    ];
    let sections = sections.into_iter().map(|(title, text)| (title.to_owned(), text));
    for (title, text) in [("command".to_owned(), whole(detail.command))].into_iter().chain(shown).chain(sections) {
        text.iter().try_for_each(|text| write_excerpt(&title, text, out))?;
    }
    writeln!(out)
}

pub fn write_groups(submission: &SubmissionReport, out: &mut dyn Write) -> io::Result<()> {
    submission.groups.iter().try_for_each(|group| {
        writeln!(out, "group {}: {}", style::one_line(&group.name), style::out_of(group.score, group.max_score))
    })
}

pub fn write_hint(submission: &SubmissionReport, columns: usize, out: &mut dyn Write) -> io::Result<()> {
    submission
        .hint
        .iter()
        .try_for_each(|hint| writeln!(out, "{}\n", style::wrap(&format!("Hint: {hint}"), columns, "  ")))
}

fn write_summary(submission: &SubmissionReport, caveat: &str, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    write_hint(submission, layout.columns, out)?;
    if layout.verbosity > Verbosity::Quiet {
        write_groups(submission, out)?;
    }
    let mut parts = Vec::new();
    if submission.cases.is_empty() {
        parts.push(if layout.verbosity == Verbosity::Quiet {
            submission.reason().to_owned()
        } else {
            "no case was run".into()
        });
    } else {
        parts.push(format!("{}/{} passed", submission.count(Verdict::Ac), submission.cases.len()));
    }
    if let Some(score) = submission.score
        && (!submission.groups.is_empty() || submission.verdict != Verdict::Ac)
    {
        let bound = style::bound(&submission.standing());
        parts.push(format!("score {bound}{}", style::out_of(score, submission.max_score)));
    }
    parts.extend(submission.slowest().map(|case| format!("slowest {}", style::time(case.cpu_ms))));
    parts.extend(submission.peak_memory_kib().map(|kib| format!("peak {}", style::memory(kib))));
    let near_limit = submission.cases.iter().filter(|case| case.near_limit).count();
    let rerun = submission.cases.iter().filter(|case| case.rerun).count();
    let busy = submission.cases.iter().filter(|case| case.busy_machine).count();
    for (count, what) in [(near_limit, "close to the limit"), (rerun, "rerun alone"), (busy, "TLE on a busy machine")] {
        parts.extend((count > 0).then(|| format!("{count} {what}")));
    }
    let verdict = paint(style::of_verdict(submission.verdict), submission.verdict.code());
    writeln!(out, "{verdict}  {}{caveat}", style::wrap(&parts.join(", "), layout.columns, "      "))
}
