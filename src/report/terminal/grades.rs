//! What follows the table of a class: changed scores, the differences from an earlier report, and identical code.

use std::collections::HashMap;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::files::text::{counted, listed_names};
use crate::model::{Change, ChangeKind, ProblemReport, Report, Standing, SubmissionReport};
use crate::report::layout::{Layout, Verbosity};
use crate::report::style::{self, Cell, FAINT, HEADING, PLAIN, WARNING, paint};

const PART_COLUMNS: usize = 8;
const MOST_NAMED: usize = 12;

/// Describes a change, as in `late, 25% off` or `median: set to 30 (regraded)`.
pub fn reason(change: &Change) -> String {
    let (part, most) = change.part.as_ref().map(|part| (&*part.name, style::score(part.points))).unwrap_or_default();
    let what = match change.kind {
        ChangeKind::Mark => format!("{part}, {} of {most}", style::score(change.value)),
        ChangeKind::Unmarked => format!("{part}, not marked yet"),
        ChangeKind::Comment => "comment".into(),
        ChangeKind::Late => format!("late, {}% off", style::score(change.value)),
        ChangeKind::Excused => "lateness excused".into(),
        ChangeKind::Score => format!("set to {}", style::score(change.value)),
        ChangeKind::Add if change.points != change.value => format!("adjusted by {}", signed(change.value)),
        ChangeKind::Add => "adjusted".into(),
        ChangeKind::Note => "note".into(),
    };
    let problem = change.problem.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    format!("{problem}{what}{}", if change.note.is_empty() { String::new() } else { format!(" ({})", change.note) })
}

pub fn signed(points: f64) -> String {
    format!("{}{}", if points > 0.0 { "+" } else { "" }, style::score(points))
}

/// What a change did to the score, which is empty for one that is not about points.
pub fn effect(change: &Change) -> String {
    match change.kind {
        ChangeKind::Mark | ChangeKind::Late | ChangeKind::Score | ChangeKind::Add => signed(change.points),
        ChangeKind::Unmarked | ChangeKind::Excused | ChangeKind::Note | ChangeKind::Comment => String::new(),
    }
}

/// Describes a change with its effect, as in `late, 25% off: -25`. A mark is its own effect.
pub fn change(change: &Change) -> String {
    match effect(change) {
        effect if effect.is_empty() || change.kind == ChangeKind::Mark => reason(change),
        effect => format!("{}: {effect}", reason(change)),
    }
}

/// Lists a student's changes, as in `late, 25% off: -25; adjusted (style): -5`.
pub fn changes(standing: &Standing) -> String {
    standing.history.changes.iter().map(change).collect::<Vec<_>>().join("; ")
}

/// A student's cell for each part that is marked by hand.
pub fn marks<'a>(report: &'a Report, standing: Standing<'a>) -> impl Iterator<Item = Cell> {
    let missing = if standing.is_unmarked() { "?" } else { "-" };
    let marks = report.manual.iter().map(|part| standing.history.mark(part));
    marks.map(move |mark| Cell::plain(mark.map_or(missing.into(), style::score)))
}

/// The headings of those cells.
pub fn part_headings(report: &Report) -> Vec<String> {
    report.manual.iter().map(|part| style::clip_name(&part.name, PART_COLUMNS)).collect()
}

/// The width that those cells take with their gaps.
pub fn parts_width(report: &Report) -> usize {
    part_headings(report).iter().map(|heading| heading.width().max("10.25".len()) + 2).sum()
}

pub fn score(score: Option<f64>) -> String {
    score.map_or("-".into(), style::score)
}

/// Shows the score, with a mark if a full run might give more.
pub fn bounded_score(standing: &Standing) -> String {
    format!("{}{}", style::bound_mark(standing), score(standing.score))
}

/// Sums up a regrade, as in `2 of 30 scores differ from old.json`.
pub fn regrade_summary(report: &Report) -> Option<String> {
    let (changed, all) = (report.standings().filter(Standing::has_changed).count(), report.students().len());
    let verb = if changed == 1 { "differs" } else { "differ" };
    Some(format!("{changed} of {} {verb} from {}", counted(all, "score"), report.previous.as_ref()?))
}

/// Returns the shown names of the students or teams in each set of identical programs.
pub fn identical(problem: &ProblemReport) -> Vec<Vec<&str>> {
    let by_name: HashMap<_, _> = problem.submissions.iter().map(|submission| (&submission.name, submission)).collect();
    let shown = |set: &Vec<String>| {
        let (mut paths, mut names) = (Vec::new(), Vec::new());
        for submission in set.iter().filter_map(|name| by_name.get(name)) {
            if submission.person.team.is_none() || !paths.contains(&&submission.path) {
                paths.push(&submission.path);
                names.push(submission.person.team.as_deref().unwrap_or(submission.shown_name()));
            }
        }
        names
    };
    problem.identical.iter().map(shown).collect()
}

pub fn write(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    if layout.verbosity > Verbosity::Quiet {
        write_changes(report, layout, out)?;
        write_later_commits(report, layout, out)?;
        write_identical(report, layout, out)?;
    }
    write_regrade(report, layout, out)
}

fn name(standing: &Standing, layout: Layout) -> String {
    style::clip_name(standing.student.shown_name(), layout.columns / 3)
}

fn write_changes(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    // The three columns of figures, and the gaps.
    const FIXED_COLUMNS: usize = 26;
    let changed: Vec<_> = style::shown_standings(report).filter(|standing| standing.history.is_adjusted()).collect();
    let Some(widest) = changed.iter().map(|standing| name(standing, layout).width()).max() else { return Ok(()) };
    let is_verbose = layout.verbosity == Verbosity::Verbose;
    let room = if is_verbose { usize::MAX } else { layout.columns - FIXED_COLUMNS - widest.max(8) };
    let mut rows = Vec::new();
    for standing in &changed {
        for (index, change) in
            standing.history.changes.iter().filter(|change| change.kind != ChangeKind::Comment).enumerate()
        {
            let student = [name(standing, layout), score(standing.history.raw_score), bounded_score(standing)];
            let student = student.map(|text| Cell::plain(if index == 0 { &text } else { "" }));
            let change = [Cell::plain(effect(change)), Cell::new(FAINT, &style::clip(&reason(change), room))];
            rows.push(student.into_iter().chain(change).collect());
        }
    }
    style::write_table(out, [&["adjusted"], &["raw", "score", "change"], &[""]], rows)?;
    writeln!(out)
}

fn write_later_commits(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let has_later = |row: &&SubmissionReport| row.commit.as_ref().is_some_and(|commit| commit.later > 0);
    let students = style::shown_standings(report).map(|standing| standing.student);
    let names: Vec<_> = students.filter(has_later).map(SubmissionReport::shown_name).collect();
    if names.is_empty() {
        return Ok(());
    }
    let most = if layout.verbosity == Verbosity::Verbose { usize::MAX } else { MOST_NAMED };
    let names = style::wrap(&style::one_line(&listed_names(&names, most)), layout.columns, "  ");
    writeln!(out, "{}\n  {names}\n", paint(HEADING, "commits after the deadline were left out"))
}

fn write_regrade(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let Some(summary) = regrade_summary(report) else { return Ok(()) };
    let row = |standing: Standing| {
        let (before, now) = (standing.history.previous_score, standing.score);
        let both = now.zip(before).filter(|_| !standing.is_lower_bound);
        let difference = both.map(|(now, before)| signed(now - before)).unwrap_or_default();
        let cells = [name(&standing, layout), score(before), bounded_score(&standing)].map(Cell::plain);
        cells.into_iter().chain([Cell::new(if now < before { WARNING } else { PLAIN }, &difference)]).collect()
    };
    let rows: Vec<_> = style::shown_standings(report).filter(Standing::has_changed).map(row).collect();
    if !rows.is_empty() {
        style::write_table(out, [&["regraded"], &["before", "now", "change"], &[]], rows)?;
    }
    writeln!(out, "{}\n", style::wrap(&summary, layout.columns, "  "))
}

fn write_identical(report: &Report, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let most = if layout.verbosity == Verbosity::Verbose { usize::MAX } else { MOST_NAMED };
    for problem in report.problems.iter().filter(|problem| !problem.identical.is_empty()) {
        let place = if report.assignment.is_some() { format!(" for {}", problem.name) } else { String::new() };
        writeln!(out, "{}", paint(HEADING, &style::one_line(&format!("identical programs{place}"))))?;
        for names in identical(problem) {
            writeln!(out, "  {}", style::wrap(&style::one_line(&listed_names(&names, most)), layout.columns, "    "))?;
        }
        writeln!(out)?;
    }
    Ok(())
}
