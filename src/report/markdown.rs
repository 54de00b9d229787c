//! Markdown, as for a step summary or a pull request.

use std::io::{self, Write};

use super::style;
use super::terminal::failure::{self, Reader};
use super::terminal::{assignment, cases, check, class, grades};
use crate::files::text::{counted, shorten};
use crate::model::{
    AssignmentReport, CaseInfo, CaseResult, Command, ProblemReport, Report, Standing, SubmissionReport, Verdict,
};

/// The most rows that one table shows.
const MOST_ROWS: usize = 1000;
const COLUMNS: usize = 100;

/// Escapes text so that it can start no link, tag, mention, emphasis or table cell.
fn text(value: &str) -> String {
    style::one_line(&shorten(value, 300)).chars().map(escape).collect::<String>().replace("://", "\\://")
}

fn escape(c: char) -> String {
    match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '!' | '@' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    }
}

/// The submission's name, with the file that ran and the standard that it was compiled in.
fn name(submission: &SubmissionReport) -> String {
    let remarks: Vec<_> = submission.telling_entry().into_iter().chain(submission.standard.as_deref()).collect();
    let name = submission.shown_name();
    if remarks.is_empty() { text(name) } else { text(&format!("{name} ({})", remarks.join(", "))) }
}

/// At most `most` bytes of a page, cut after a line and outside code blocks.
pub fn cut(page: &str, most: usize) -> String {
    const NOTICE: &str = "\n**The rest is left out, as the page is full.** `--report` writes all of it.\n\n";
    if page.len() <= most {
        return page.to_owned();
    }
    let Some(room) = most.checked_sub(NOTICE.len()) else { return String::new() };
    let (mut read, mut kept, mut fence) = (0, 0, None);
    for line in page[..page.floor_char_boundary(room)].split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        fence = match fence {
            Some(open) => Some(open).filter(|&open| line.trim_end() != open),
            None => line.strip_suffix("text\n").filter(|start| start.starts_with("```")),
        };
        read += line.len();
        kept = if fence.is_none() { read } else { kept };
    }
    [&page[..kept], NOTICE].concat()
}

fn table(out: &mut dyn Write, heading: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> io::Result<()> {
    let count = rows.len();
    if count > 0 {
        writeln!(out, "| {} |\n|{}", heading.join(" | "), "---|".repeat(heading.len()))?;
        rows.take(MOST_ROWS).try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))?;
        writeln!(out)?;
    }
    if count > MOST_ROWS { writeln!(out, "... and {}.\n", counted(count - MOST_ROWS, "more row")) } else { Ok(()) }
}

/// The fence is longer than any run of backticks in the text.
fn code_block(out: &mut dyn Write, code: &str) -> io::Result<()> {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    writeln!(out, "{fence}text\n{}\n{fence}\n", crate::files::text::printable(code.trim_end()))
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    report.assignment.iter().try_for_each(|totals| write_totals(report, totals, out))?;
    for problem in &report.problems {
        let (cases, limits) = (counted(problem.cases.len(), "case"), style::limits(&problem.limits));
        writeln!(out, "## {}\n\n{cases}, {limits}\n", text(&problem.name))?;
        if matches!(report.command, Command::Test | Command::Stress) {
            problem.submissions.iter().try_for_each(|submission| write_cases(problem, submission, out))?;
        } else {
            write_submissions(report.command, problem, out)?;
        }
        let rows = problem.findings.iter().map(|finding| {
            vec![format!("{:?}", finding.severity).to_lowercase(), finding.kind.name(), text(&finding.sentence())]
        });
        table(out, &["Severity", "Kind", "Finding"], rows)?;
    }
    if report.command == Command::Grade {
        write_grades(report, out)?;
    } else if report.command == Command::Check {
        super::without_colour(out, |out| check::write_summary(report, "", out))?;
    }
    let mut notes =
        report.sandbox_warning.as_deref().into_iter().chain(report.interrupted.then_some("the run was interrupted"));
    notes.try_for_each(|note| writeln!(out, "\n**Warning:** {}", text(note)))
}

fn write_totals(report: &Report, totals: &AssignmentReport, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## {}\n\n{}\n", text(&totals.name), assignment::facts(report, totals))?;
    let names: Vec<_> = report.problems.iter().map(|problem| text(&problem.name)).collect();
    let heading: Vec<_> = ["Student"].into_iter().chain(names.iter().map(String::as_str)).chain(["Total"]).collect();
    let rows = style::shown_order(report.students()).into_iter().map(|index| {
        let total = report.standing(index);
        let scores = report.results_of(index).map(|(_, submission)| submission.standing()).chain([total]);
        [text(total.student.shown_name())].into_iter().chain(scores.map(score)).collect()
    });
    table(out, &heading, rows)?;
    writeln!(out, "{}\n", assignment::summary(report))
}

fn score(standing: Standing) -> String {
    let bound = style::bound(&standing);
    standing.score.map(|score| format!("{bound}{}", style::score(score))).unwrap_or_default()
}

fn write_grades(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let cells = |row: &Standing, before| vec![text(row.student.shown_name()), grades::score(before), score(*row)];
    let adjusted: Vec<_> = report.standings().filter(|row| !row.history.changes.is_empty()).collect();
    let rows =
        adjusted.iter().map(|row| [cells(row, row.history.raw_score), vec![text(&grades::changes(row))]].concat());
    table(out, &["Adjusted", "Raw", "Score", "Changes"], rows)?;
    if let Some(summary) = grades::regrade_summary(report) {
        let changed: Vec<_> = report.standings().filter(Standing::has_changed).collect();
        table(out, &["Regraded", "Before", "Now"], changed.iter().map(|row| cells(row, row.history.previous_score)))?;
        writeln!(out, "{}\n", text(&summary))?;
    }
    let mut copies = Vec::new();
    for problem in &report.problems {
        let sets = grades::identical(problem);
        copies.extend(sets.iter().map(|names| vec![text(&problem.name), text(&names.join("; "))]));
    }
    table(out, &["Problem", "Identical programs"], copies.into_iter())
}

fn write_cases(problem: &ProblemReport, submission: &SubmissionReport, out: &mut dyn Write) -> io::Result<()> {
    let passed = format!("{} of {} passed", submission.count(Verdict::Ac), submission.cases.len());
    writeln!(out, "**{}** {}: {passed}\n", submission.verdict, name(submission))?;
    if submission.cases.is_empty() && !submission.message.is_empty() {
        return code_block(out, &submission.message);
    }
    let mut shown: Vec<_> = submission.cases.iter().collect();
    if shown.len() > MOST_ROWS {
        shown.sort_by_key(|case| case.verdict == Verdict::Ac);
    }
    let rows = shown.into_iter().map(|case| {
        let (time, memory) = (style::time(case.cpu_ms), style::memory(case.memory_kib));
        vec![text(&case.name), case.verdict.to_string(), time, memory, text(&cases::remark(case))]
    });
    table(out, &["Case", "Verdict", "Time", "Memory", "Note"], rows)?;
    let failures = problem.cases.iter().zip(&submission.cases).filter(|(_, result)| result.verdict.is_failure());
    for (case, result) in failure::worth_explaining(failures.collect(), 1) {
        code_block(out, &explained(case, result)?)?;
    }
    submission.hint.iter().try_for_each(|hint| writeln!(out, "Hint: {}\n", text(hint)))
}

/// A failed case as plain text for a reviewer. JUnit reports use it too.
pub(super) fn explained(case: &CaseInfo, result: &CaseResult) -> io::Result<String> {
    let mut text = Vec::new();
    super::without_colour(&mut text, |out| failure::write((case, result), Reader::Reviewer, COLUMNS, out))?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn write_submissions(command: Command, problem: &ProblemReport, out: &mut dyn Write) -> io::Result<()> {
    let is_check = command == Command::Check;
    let rows = problem.submissions.iter().map(|submission| {
        let (standing, note) = match submission.as_labelled {
            _ if !is_check => (Some(score(submission.standing())), submission.reason()),
            labelled => (labelled.map(|fits| if fits { "yes" } else { "**no**" }.into()), check::caught_by(submission)),
        };
        let time = submission.slowest().map(|case| style::time(case.cpu_ms)).unwrap_or_default();
        vec![name(submission), submission.verdict.to_string(), standing.unwrap_or_default(), time, text(note)]
    });
    let [standing, note] = if is_check { ["As labelled", "Caught by"] } else { ["Score", "Note"] };
    table(out, &["Submission", "Verdict", standing, "Slowest", note], rows)?;
    let closing = if is_check {
        check::time_range(problem)
    } else {
        (command == Command::Grade).then(|| class::summary(problem))
    };
    closing.iter().try_for_each(|line| writeln!(out, "{line}\n"))
}
