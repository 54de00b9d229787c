//! The table of `check`: what each labelled submission got and which case caught it, then the findings.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::style::{self, Align, Cell, ERROR, FAINT, GOOD, WARNING, paint};
use super::{Layout, Verbosity, class, findings};
use crate::files::text::counted;
use crate::model::{ProblemReport, Report, Severity, SubmissionReport, Verdict};

/// The mark and the verdict, with their gaps.
const FIXED_COLUMNS: usize = 11;
const TIME_COLUMNS: usize = 9;

pub fn write(problem: &ProblemReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    if layout.verbosity > Verbosity::Quiet && !problem.cases.is_empty() {
        class::write_heading(problem, out)?;
        if !problem.submissions.is_empty() {
            write_rows(problem, layout, out)?;
            writeln!(out)?;
            time_range(problem)
                .iter()
                .try_for_each(|line| writeln!(out, "{}", style::wrap(line, layout.columns, "  ")))?;
            class::write_reuse(std::slice::from_ref(problem), out)?;
        }
    }
    for submission in problem.submissions.iter().filter(|submission| submission.verdict == Verdict::Je) {
        let fault = format!("{}: {}", style::one_line(&submission.path), submission.message);
        writeln!(out, "{} {}", paint(style::of_verdict(Verdict::Je), "JE"), style::wrap(&fault, layout.columns, "  "))?;
    }
    if findings::write(&problem.findings, layout, out)? || layout.verbosity > Verbosity::Quiet {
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

fn write_rows(problem: &ProblemReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let widest = |width: fn(&SubmissionReport) -> usize| problem.submissions.iter().map(width).max().unwrap_or(0);
    let name_width = widest(|one| shown_name(one).width());
    let case_width = widest(|one| caught_by(one).width()).clamp(9, layout.columns / 2);
    // Names say more than times, so the times give way first.
    let shows_time = FIXED_COLUMNS + TIME_COLUMNS + name_width + case_width <= layout.columns;
    let rows = problem.submissions.iter().map(|submission| {
        let (colour, mark) = match submission.as_labelled {
            Some(true) => (GOOD, "ok"),
            Some(false) => (ERROR, "NO"),
            None => (FAINT, "--"),
        };
        let name = style::clip_name(&shown_name(submission), layout.columns - FIXED_COLUMNS - case_width);
        let time =
            shows_time.then(|| Cell::plain(submission.slowest().map_or("-".into(), |case| style::time(case.cpu_ms))));
        let case = Cell::plain(style::clip_name(caught_by(submission), case_width));
        [Cell::new(colour, mark), Cell::plain(name), Cell::verdict(submission.verdict)]
            .into_iter()
            .chain(time)
            .chain([case])
            .collect()
    });
    let first = ["", "submission", "got"].map(|title| (title, Align::Left));
    let columns: Vec<_> = first
        .into_iter()
        .chain(shows_time.then_some(("time", Align::Right)))
        .chain([("caught by", Align::Left)])
        .collect();
    style::write_table(out, &columns, rows.collect())
}

/// The time limits that separate the accepted submissions from those that are too slow.
pub fn time_range(problem: &ProblemReport) -> Option<String> {
    let needs = |too_slow: bool| {
        let all = problem.submissions.iter().filter_map(|submission| submission.limit_needed);
        all.filter(move |need| need.too_slow == too_slow).map(|need| need.time_ms)
    };
    let lowest = needs(false).reduce(f64::max)?;
    Some(match needs(true).reduce(f64::min) {
        None => format!("Any time limit above {} passes the accepted submissions.", style::time(lowest)),
        Some(highest) if highest <= lowest => {
            format!(
                "No time limit separates accepted ({}) from too slow ({}).",
                style::time(lowest),
                style::time(highest)
            )
        }
        Some(highest) => {
            let or_more = if highest >= problem.limits.time_ms { "at least " } else { "" };
            format!(
                "Time limits from {} to {or_more}{} separate accepted from too slow.",
                style::time(lowest),
                style::time(highest)
            )
        }
    })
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
    let line = format!(
        "{} checked: {}, {}{caveat}",
        counted(report.problems.len(), "problem"),
        counted(errors, "error"),
        counted(warnings, "warning")
    );
    writeln!(out, "{}", paint(colour, &line))
}
