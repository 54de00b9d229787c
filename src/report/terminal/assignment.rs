//! The table of `grade` for an assignment: a row for each student, with a column for each problem and the total.

use std::collections::BTreeSet;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{class, grades, timeouts};
use crate::files::text::counted;
use crate::model::{AssignmentReport, Finding, ProblemReport, Report, SubmissionReport, Verdict};
use crate::report::layout::{Layout, Verbosity};
use crate::report::style::{self, Cell, FAINT, HEADING, paint};

const NARROWEST_NAME: usize = 10;
const NAME_BEFORE_VERDICTS: usize = 20;

/// Describes the assignment, as in `3 problems, 100 points`.
pub fn facts(report: &Report, assignment: &AssignmentReport) -> String {
    format!("{}, {} points", counted(report.problems.len(), "problem"), style::score(assignment.max_score))
}

pub fn summary(report: &Report) -> String {
    let handed_in = report.standings().filter(|standing| !standing.is_absent).count();
    let unscored = report.standings().filter(|standing| standing.score.is_none() && !standing.is_unmarked()).count();
    let unscored = if unscored > 0 { format!("; {unscored} without a total") } else { String::new() };
    format!("{}{}{unscored}", counted(handed_in, "student"), class::absent_and_mean(report.standings()))
}

pub fn write(report: &Report, assignment: &AssignmentReport, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    if layout.verbosity > Verbosity::Quiet {
        writeln!(out, "{}: {}\n", paint(HEADING, &style::one_line(&assignment.name)), facts(report, assignment))?;
        write_students(report, layout, out)?;
        write_problems(report, layout, out)?;
    }
    let mut findings: Vec<_> = report.findings().cloned().collect();
    Finding::put_in_order(&mut findings);
    class::write_remarks(report, &findings, layout, out)?;
    writeln!(out, "{}{}", style::wrap(&summary(report), layout.columns, "  "), style::caveat(report))?;
    class::write_reuse(report.submissions(), out)?;
    timeouts::write_advice(report, layout.columns, out)
}

/// The score follows the verdict, unless that is AC. Where there is little room, a letter stands for the verdict.
fn text_of(submission: &SubmissionReport, is_brief: bool) -> String {
    let score = class::brief_score(submission.standing());
    match submission.score {
        None if submission.verdict == Verdict::Je => "JE".into(),
        None => "?".into(),
        Some(0.0) if submission.is_absent() => "-".into(),
        _ if matches!(submission.verdict, Verdict::Ac | Verdict::Skip) => score,
        _ if is_brief => format!("{}{score}", class::mark(submission.verdict)),
        _ => format!("{} {score}", submission.verdict),
    }
}

fn column_width(problem: &ProblemReport, is_brief: bool, widest_heading: usize) -> usize {
    let cells = problem.submissions.iter().map(|submission| text_of(submission, is_brief).len());
    cells.max().unwrap_or(0).max(problem.name.width().min(widest_heading))
}

fn write_students(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let students = report.students();
    let widest_name = students.iter().map(|student| class::shown_name(student).width()).max().unwrap_or(0);
    let totals = report.standings().map(|standing| class::brief_score(standing).len());
    let total_width = totals.max().unwrap_or(0).max("total".len());
    let widths = |is_brief: bool, heading: usize| -> Vec<_> {
        report.problems.iter().map(|problem| column_width(problem, is_brief, heading)).collect()
    };
    let room_for_name = |widths: &[usize]| {
        layout.columns.saturating_sub(
            widths.iter().map(|width| width + 2).sum::<usize>() + grades::parts_width(report) + total_width + 2,
        )
    };
    // When room is short, headings are shortened first, then verdicts, and then names.
    let looks = [(false, usize::MAX), (false, 8), (true, 8), (true, 4)];
    let fits = |&(is_brief, heading): &(bool, usize)| {
        room_for_name(&widths(is_brief, heading)) >= widest_name.min(NAME_BEFORE_VERDICTS)
    };
    let (is_brief, heading) = looks.into_iter().find(fits).unwrap_or((true, 4));
    let widths = widths(is_brief, heading);
    let name_width = room_for_name(&widths).max(NARROWEST_NAME);

    let rows = style::shown_order(students).into_iter().map(|index| {
        let total = report.standing(index);
        let cells = report
            .results_of(index)
            .map(|(_, submission)| Cell::new(style::of_verdict(submission.verdict), &text_of(submission, is_brief)));
        let name = Cell::plain(style::clip_name(&class::shown_name(total.student), name_width));
        [name]
            .into_iter()
            .chain(cells)
            .chain(grades::marks(report, total))
            .chain([Cell::new(HEADING, &class::brief_score(total))])
            .collect()
    });
    let titles: Vec<_> = report
        .problems
        .iter()
        .zip(widths)
        .map(|(problem, width)| style::clip_name(&problem.name, width))
        .chain(grades::part_headings(report))
        .collect();
    let figures: Vec<_> = titles.iter().map(String::as_str).chain(["total"]).collect();
    style::write_table(out, [&["name"], &figures, &[]], rows.collect())?;

    let verdicts = report.submissions().map(|submission| submission.verdict);
    let failures: BTreeSet<_> = verdicts.filter(|verdict| is_brief && verdict.is_failure()).collect();
    let mut legend: Vec<_> =
        failures.into_iter().map(|verdict| format!("{} {verdict}", class::mark(verdict))).collect();
    legend.extend(report.submissions().any(SubmissionReport::is_absent).then(|| "- not handed in".into()));
    if !legend.is_empty() {
        writeln!(out, "{}", paint(FAINT, &legend.join("  ")))?;
    }
    writeln!(out)
}

fn write_problems(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let rows = report.problems.iter().map(|problem| {
        let mean = class::mean(problem.submissions.iter().map(SubmissionReport::standing));
        let handed_in = problem.submissions.iter().filter(|submission| !submission.is_absent());
        vec![
            Cell::plain(style::clip_name(&problem.name, layout.columns / 4)),
            Cell::plain(problem.cases.len().to_string()),
            Cell::plain(style::rounded(problem.points)),
            Cell::plain(style::rounded(mean)),
            Cell::plain(class::tally(handed_in.map(|submission| submission.verdict))),
        ]
    });
    style::write_table(out, [&["problem"], &["cases", "points", "mean"], &["verdicts"]], rows.collect())?;
    writeln!(out)
}
