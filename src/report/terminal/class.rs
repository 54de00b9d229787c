//! The table of `grade`: a row for each submission, then the cases that most fail.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use super::{findings, grades, timeouts};
use crate::files::text::{counted, listed_names};
use crate::model::{
    CaseResult, ChangeKind, Finding, LimitsReport, ProblemReport, Report, Standing, SubmissionReport, Verdict,
};
use crate::report::layout::{Layout, Verbosity};
use crate::report::style::{self, Cell, FAINT, HEADING, WARNING, paint};

const HARDEST_SHOWN: usize = 5;
/// The verdict, score, time and memory columns with their gaps.
const FIXED_COLUMNS: usize = 37;
const NARROWEST_STRIP: usize = 10;
const NARROWEST_NAME: usize = 16;
const ENTRY_COLUMNS: RangeInclusive<usize> = 8..=20;

pub fn mark(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => ".",
        Verdict::Pc => "%",
        Verdict::Skip => "-",
        other => &other.code()[..1],
    }
}

pub fn shown_name(submission: &SubmissionReport) -> String {
    format!("{}{}", submission.shown_name(), if submission.late { " (late)" } else { "" })
}

/// Shows the score to one decimal, with a mark if a full run might give more.
pub fn brief_score(standing: Standing) -> String {
    format!("{}{}", style::bound_mark(&standing), style::rounded(standing.score))
}

pub fn write(report: &Report, problem: &ProblemReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    if layout.verbosity > Verbosity::Quiet {
        writeln!(out, "{}\n", heading(problem, &problem.limits))?;
        write_rows(report, problem, layout, out)?;
        write_hardest(problem, layout, out)?;
    }
    write_remarks(report, &problem.findings, layout, out)?;
    writeln!(out, "{}{}", style::wrap(&summary(problem), layout.columns, "  "), style::caveat(report))?;
    write_reuse(problem.submissions.iter(), out)?;
    timeouts::write_advice(report, layout.columns, out)
}

/// Writes the changes to scores, the faults that staff must act on, once for each cause, and then the findings.
pub fn write_remarks(report: &Report, findings: &[Finding], layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    grades::write(report, layout, out)?;
    let mut faults: BTreeMap<(&str, Vec<&str>), Vec<&str>> = BTreeMap::new();
    for problem in &report.problems {
        let mut names: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (student, submission) in problem.submissions.iter().enumerate() {
            let is_open = submission.standing().has_open_error() && report.standing(student).score.is_none();
            if (is_open && !submission.is_explained_by(&problem.findings))
                || (layout.verbosity == Verbosity::Verbose && submission.verdict.is_failure())
            {
                names.entry(&submission.message).or_default().push(submission.shown_name());
            }
        }
        names.into_iter().for_each(|fault| faults.entry(fault).or_default().push(&problem.name));
    }
    for ((message, names), problems) in &faults {
        let lead = if report.assignment.is_some() { format!("{}: ", problems.join(", ")) } else { String::new() };
        let names = listed_names(names, usize::MAX);
        writeln!(out, "{}", paint(HEADING, &style::clip(&format!("{lead}{names}"), layout.columns)))?;
        writeln!(out, "  {}", style::wrap(message, layout.columns, "  "))?;
    }
    if findings::write(findings, layout, out)? || !faults.is_empty() {
        writeln!(out)?;
    }
    Ok(())
}

pub fn heading(problem: &ProblemReport, limits: &LimitsReport) -> String {
    let name = paint(HEADING, &style::one_line(&problem.name));
    let judged_by =
        problem.tests.as_ref().map_or(format!("{} checker", problem.checker), |tests| format!("{tests} tests"));
    let judged_by = style::one_line(&judged_by);
    format!("{name}: {}, {}, {judged_by}", counted(problem.cases.len(), "case"), style::limits(limits))
}

/// Returns the entry column's width, or `None` if every entry is named after its student or there is no room.
fn entry_width(problem: &ProblemReport, widest_name: usize, room: usize) -> Option<usize> {
    let entries =
        || problem.submissions.iter().filter_map(|submission| Some((submission, submission.telling_entry()?)));
    entries().find(|(submission, entry)| Path::new(entry).with_extension("") != Path::new(&submission.name))?;
    let wanted = entries().map(|(_, entry)| entry.width()).max()?.clamp("entry".len(), *ENTRY_COLUMNS.end());
    let width = wanted.min(room.saturating_sub(widest_name + 2).max(*ENTRY_COLUMNS.start()));
    (width + 2 + widest_name.clamp(4, NARROWEST_NAME) <= room).then_some(width)
}

fn write_rows(report: &Report, problem: &ProblemReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    // With marks, the score from the tests and each mark stand before the whole score.
    let parts = grades::part_headings(report);
    let terms: Vec<_> = parts.first().map(|_| "tests").into_iter().chain(parts.iter().map(String::as_str)).collect();
    let terms_width = grades::parts_width(report) + if parts.is_empty() { 0 } else { "tests  ".len() };
    let columns = layout.columns.saturating_sub(FIXED_COLUMNS + terms_width);
    let widest = problem.submissions.iter().map(|submission| shown_name(submission).width()).max().unwrap_or(0);
    let entry_width = entry_width(problem, widest, columns.saturating_sub(NARROWEST_STRIP));
    let scores = problem.submissions.iter().map(|submission| brief_score(submission.standing()));
    let widest_score = scores.map(|score| score.len()).max().unwrap_or(0);
    let extra = widest_score.saturating_sub("score".len()).min(2) + entry_width.map_or(0, |width| width + 2);
    let free = columns.saturating_sub(extra).max(NARROWEST_STRIP + 4);
    let name_width = widest.clamp(4, free - NARROWEST_STRIP);
    let room = free - name_width;
    let cases_per_mark = problem.cases.len().div_ceil(room).max(1);
    let of_mark = |cases: &[CaseResult]| Verdict::overall(cases.iter().map(|case| case.verdict));
    let rows = style::shown_order(&problem.submissions).into_iter().map(|place| {
        let submission = &problem.submissions[place];
        let verdicts = submission.cases.chunks(cases_per_mark).map(of_mark);
        let strip = verdicts.map(|verdict| (style::of_verdict(verdict), mark(verdict)));
        let name = Cell::plain(style::clip_name(&shown_name(submission), name_width));
        let entry = submission.entry.as_deref().unwrap_or("-");
        let entry = entry_width.map(|width| Cell::new(FAINT, &style::clip_name(entry, width)));
        let tests = parts.first().map(|_| Cell::plain(style::rounded(submission.standing().raw_score())));
        let terms = tests.into_iter().chain(grades::marks(report, submission.standing()));
        let results = [
            Cell::plain(brief_score(submission.standing())),
            Cell::plain(submission.slowest().map_or("-".into(), |case| style::time(case.cpu_ms))),
            Cell::plain(style::memory(submission.peak_memory_kib().unwrap_or(0))),
            match submission.cases.is_empty() {
                true => Cell::new(FAINT, &style::clip(submission.reason(), room)),
                false => Cell::of_parts(strip),
            },
        ];
        [name].into_iter().chain(entry).chain([Cell::verdict(submission.verdict)]).chain(terms).chain(results).collect()
    });
    let names: Vec<_> = ["name"].into_iter().chain(entry_width.map(|_| "entry")).chain(["verdict"]).collect();
    style::write_table(
        out,
        [&names, &[&terms[..], &["score", "time", "memory"]].concat(), &["cases"]],
        rows.collect(),
    )?;
    let seen: BTreeSet<_> =
        problem.submissions.iter().flat_map(|submission| &submission.cases).map(|case| case.verdict).collect();
    let mut legend: Vec<_> = seen.into_iter().map(|verdict| format!("{} {verdict}", mark(verdict))).collect();
    legend.extend((cases_per_mark > 1).then(|| format!("({cases_per_mark} cases to a mark)")));
    writeln!(out, "{}\n", paint(FAINT, &legend.join("  ")))
}

fn write_hardest(problem: &ProblemReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let results = |index: usize| problem.submissions.iter().filter_map(move |submission| submission.cases.get(index));
    let failures = |index: usize| results(index).filter(|case| case.verdict.is_failure()).count();
    let mut hardest: Vec<_> =
        (0..problem.cases.len()).map(|index| (index, failures(index))).filter(|(_, count)| *count > 0).collect();
    if hardest.is_empty() {
        return Ok(());
    }
    hardest.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let rows = hardest.into_iter().take(HARDEST_SHOWN).map(|(index, count)| {
        vec![
            Cell::plain(style::clip_name(&problem.cases[index].name, layout.columns / 2)),
            Cell::plain(format!(
                "{count} of {}",
                results(index).filter(|case| !matches!(case.verdict, Verdict::Skip | Verdict::Je)).count()
            )),
            Cell::plain(tally(results(index).map(|case| case.verdict).filter(|verdict| verdict.is_failure()))),
        ]
    });
    style::write_table(out, [&["most failed cases"], &["failed"], &[""]], rows.collect())?;
    writeln!(out)
}

/// Counts the verdicts, as in `3 AC, 1 WA`.
pub fn tally(verdicts: impl Iterator<Item = Verdict>) -> String {
    let mut counts = BTreeMap::new();
    verdicts.for_each(|verdict| *counts.entry(verdict).or_insert(0) += 1);
    counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect::<Vec<_>>().join(", ")
}

/// Averages the students who handed in work or were given a score. Returns `None` if any run was stopped early.
pub fn mean<'a>(standings: impl Iterator<Item = Standing<'a>> + Clone) -> Option<f64> {
    let graded = standings.clone().filter(|standing| !standing.is_absent || standing.history.has(ChangeKind::Score));
    let scores: Vec<_> = graded.filter_map(|standing| standing.score).collect();
    let is_fair = !scores.is_empty() && !standings.into_iter().any(|standing| standing.is_lower_bound);
    is_fair.then(|| scores.iter().sum::<f64>() / scores.len() as f64)
}

/// What follows the number of submissions, such as `; 2 absent; mean score 80/100`.
pub fn absent_and_mean<'a>(mut standings: impl Iterator<Item = Standing<'a>> + Clone) -> String {
    let count = |wanted: fn(&Standing) -> bool| standings.clone().filter(wanted).count();
    let (absent, stopped) = (count(|standing| standing.is_absent), count(|standing| standing.is_lower_bound));
    let unmarked = count(|standing| standing.is_unmarked());
    let mean = mean(standings.clone()).zip(standings.next());
    let parts = [
        (absent > 0).then(|| format!("; {absent} absent")),
        (unmarked > 0).then(|| format!("; {unmarked} not marked yet")),
        (stopped > 0).then(|| format!("; {stopped} stopped early, so there is no mean")),
        mean.map(|(mean, first)| format!("; mean score {}", style::out_of(mean, first.max_score))),
    ];
    parts.into_iter().flatten().collect()
}

pub fn summary(problem: &ProblemReport) -> String {
    let standings = problem.submissions.iter().map(SubmissionReport::standing);
    let verdicts = standings.clone().filter(|standing| !standing.is_absent).map(|standing| standing.verdict);
    let count = verdicts.clone().count();
    let joint = if count > 0 { ": " } else { "" };
    format!("{}{joint}{}{}", counted(count, "submission"), tally(verdicts), absent_and_mean(standings))
}

pub fn write_reuse<'a>(
    submissions: impl Iterator<Item = &'a SubmissionReport> + Clone,
    out: &mut dyn Write,
) -> io::Result<()> {
    let count = |wanted: fn(&CaseResult) -> bool| {
        submissions.clone().flat_map(|submission| &submission.cases).filter(|case| wanted(case)).count()
    };
    let mut line = format!("{} of {} reused", count(|case| case.reused), counted(count(CaseResult::ran), "result"));
    let marks = [(count(|case| case.rerun), "rerun alone"), (count(|case| case.near_limit), "close to the limit")];
    for (count, what) in marks {
        line.extend((count > 0).then(|| format!(", {count} {what}")));
    }
    writeln!(out, "{}", paint(FAINT, &line))?;
    if let busy @ 1.. = count(|case| case.busy_machine) {
        let line = format!("{} measured on a busy machine; the next run tries again", counted(busy, "TLE"));
        writeln!(out, "{}", paint(WARNING, &line))?;
    }
    Ok(())
}
