//! The table of `check`: what each labelled submission got and which case caught it, then the findings.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{class, findings};
use crate::files::text::counted;
use crate::model::{ProblemReport, Report, SOLUTION_LABEL, Severity, SubmissionReport, Verdict};
use crate::report::layout::{Layout, Verbosity};
use crate::report::style::{self, Cell, ERROR, FAINT, GOOD, WARNING, paint};

/// The width of the mark and verdict columns, with their gaps.
const FIXED_COLUMNS: usize = 11;
const TIME_COLUMNS: usize = 9;
const GAP: usize = 2;

/// Problems that have nothing but solutions share one table, as a repository has hundreds.
pub fn write(report: &Report, caveat: &str, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let (solved, others): (Vec<_>, Vec<_>) = report.problems.iter().partition(|problem| has_only_solutions(problem));
    others.iter().try_for_each(|problem| write_problem(problem, layout, out))?;
    if !solved.is_empty() {
        if layout.verbosity > Verbosity::Quiet {
            write_rows(&solved, false, layout, out)?;
            class::write_reuse(solved.iter().flat_map(|problem| &problem.submissions), out)?;
        }
        write_faults(&solved, layout, out)?;
    }
    write_summary(report, caveat, out)
}

fn has_only_solutions(problem: &ProblemReport) -> bool {
    let is_solution = |submission: &SubmissionReport| submission.label.as_deref() == Some(SOLUTION_LABEL);
    !problem.submissions.is_empty() && problem.submissions.iter().all(is_solution)
}

fn write_problem(problem: &ProblemReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    if layout.verbosity > Verbosity::Quiet && !problem.cases.is_empty() {
        writeln!(out, "{}\n", class::heading(problem, &problem.limits))?;
        if !problem.submissions.is_empty() {
            write_rows(&[problem], true, layout, out)?;
            if let Some(line) = time_range(problem) {
                writeln!(out, "{}", style::wrap(&line, layout.columns, "  "))?;
            }
            class::write_reuse(problem.submissions.iter(), out)?;
        }
    }
    write_faults(&[problem], layout, out)
}

fn write_faults(problems: &[&ProblemReport], layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let findings: Vec<_> = problems.iter().flat_map(|problem| problem.findings.clone()).collect();
    let submissions = problems.iter().flat_map(|problem| &problem.submissions);
    for submission in submissions.filter(|row| row.verdict == Verdict::Je && !row.is_explained_by(&findings)) {
        let fault = format!("{}: {}", style::one_line(&submission.path), submission.message);
        writeln!(out, "{} {}", style::verdict(Verdict::Je), style::wrap(&fault, layout.columns, "  "))?;
    }
    if findings::write(&findings, layout, out)? || layout.verbosity > Verbosity::Quiet {
        writeln!(out)?;
    }
    Ok(())
}

/// The first case that the submission fails.
pub fn caught_by(submission: &SubmissionReport) -> &str {
    submission.cases.iter().find(|case| case.verdict.is_failure()).map_or("", |case| &case.name)
}

/// A folder is shown with the file that ran.
fn shown_name(submission: &SubmissionReport) -> String {
    submission.telling_entry().map_or(submission.name.clone(), |entry| format!("{}/{entry}", submission.name))
}

fn write_rows(problems: &[&ProblemReport], shows_score: bool, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let submissions: Vec<_> = problems.iter().flat_map(|problem| &problem.submissions).collect();
    let widest = |width: fn(&SubmissionReport) -> usize| submissions.iter().copied().map(width).max().unwrap_or(0);
    let name_width = widest(|submission| shown_name(submission).width());
    let case_width = widest(|submission| caught_by(submission).width()).clamp(9, layout.columns / 3);
    let score_width =
        if shows_score { widest(|row| class::brief_score(row.standing()).len()).clamp(5, 12) + GAP } else { 0 };
    let room = layout.columns - FIXED_COLUMNS - case_width - score_width;
    // Names matter more than times, so the time column is dropped first.
    let shows_time = TIME_COLUMNS + name_width <= room;
    let rows = submissions.iter().map(|submission| {
        let (colour, mark) = match submission.as_labelled {
            Some(true) => (GOOD, "ok"),
            Some(false) => (ERROR, "NO"),
            None => (FAINT, "--"),
        };
        let name = style::clip_name(&shown_name(submission), room);
        let mut row = vec![Cell::new(colour, mark), Cell::plain(name), Cell::verdict(submission.verdict)];
        row.extend(shows_score.then(|| Cell::plain(class::brief_score(submission.standing()))));
        let time = submission.slowest().map_or("-".into(), |case| style::time(case.cpu_ms));
        row.extend(shows_time.then(|| Cell::plain(time)));
        row.push(Cell::plain(style::clip_name(caught_by(submission), case_width)));
        row
    });
    let figures: Vec<_> = shows_score.then_some("score").into_iter().chain(shows_time.then_some("time")).collect();
    style::write_table(out, [&["", "submission", "got"], &figures, &["caught by"]], rows.collect())?;
    writeln!(out)
}

/// The time limits that separate the accepted submissions from those that are too slow.
pub fn time_range(problem: &ProblemReport) -> Option<String> {
    let needs = |too_slow: bool| {
        let all = problem.submissions.iter().filter_map(|submission| submission.limit_needed);
        all.filter(move |need| need.too_slow == too_slow).map(|need| need.time_ms)
    };
    let lowest = needs(false).reduce(f64::max)?;
    let accepted = style::time(lowest);
    let Some(highest) = needs(true).reduce(f64::min) else {
        return Some(format!("Any time limit above {accepted} passes the accepted submissions."));
    };
    let too_slow = style::time(highest);
    if highest <= lowest {
        return Some(format!("No time limit separates accepted ({accepted}) from too slow ({too_slow})."));
    }
    let or_more = if highest >= problem.limits.time_ms { "at least " } else { "" };
    Some(format!("Time limits from {accepted} to {or_more}{too_slow} separate accepted from too slow."))
}

pub fn write_summary(report: &Report, caveat: &str, out: &mut dyn Write) -> io::Result<()> {
    let count = |severity| report.findings().filter(|finding| finding.severity == severity).count();
    let faults = report.submissions().filter(|submission| submission.verdict == Verdict::Je).count();
    let (errors, warnings) = (count(Severity::Error) + faults, count(Severity::Warning));
    let colour = match (errors, warnings) {
        (0, 0) => GOOD,
        (0, _) if !report.strict => WARNING,
        _ => ERROR,
    };
    let problems = counted(report.problems.len(), "problem");
    let line = format!("{problems} checked: {}, {}{caveat}", counted(errors, "error"), counted(warnings, "warning"));
    writeln!(out, "{}", paint(colour, &line))
}
