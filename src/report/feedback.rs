//! A text file for each student. It shows nothing of a hidden case but its verdict: a program can put the input in
//! its output, its exit code, or even its time and memory.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::style;
use super::terminal::failure::{self, Reader};
use super::terminal::{cases, class, grades};
use crate::files::text::{counted, printable};
use crate::model::{
    CaseInfo, CaseResult, ChangeKind, NO_MAXIMUM, ProblemReport, Report, ScoreHistory, SkipReason, Standing,
    SubmissionReport, Verdict,
};

const COLUMNS: usize = 80;
const INDENT: &str = "         ";
const ID_LABEL: &str = "ID:      ";
const MOST_FAILURES_EXPLAINED: usize = 5;
const MOST_TESTS_EXPLAINED: usize = 30;

/// The first line of a student's feedback.
fn title(report: &Report, student: usize) -> String {
    format!("{}: {}", name_of_work(report), style::one_line(report.students()[student].shown_name()))
}

fn name_of_work(report: &Report) -> String {
    style::one_line(report.assignment.as_ref().map_or(&report.problems[0].name, |assignment| &assignment.name))
}

/// The line with a rostered student's id, which tells them from a namesake.
fn id_line(report: &Report, student: usize) -> Option<String> {
    let person = &report.students()[student].person;
    Some(format!("{ID_LABEL}{}", style::one_line(person.roster_name.as_ref().and(person.id.as_ref())?)))
}

/// Whether a file that starts with `head` is this student's feedback on the same work.
pub fn is_for(report: &Report, student: usize, head: &str) -> bool {
    let has_title = || head.lines().any(|line| line == title(report, student));
    match head.lines().find(|line| line.starts_with(ID_LABEL)) {
        None => has_title(),
        Some(line) if id_line(report, student).as_deref() != Some(line) => false,
        // Another shard may have graded another submission of theirs.
        Some(_) if report.shard.is_some() => has_title(),
        Some(_) => head.lines().any(|line| line.starts_with(&format!("{}: ", name_of_work(report)))),
    }
}

/// Writes the feedback of the student at this place in the report.
pub fn write(report: &Report, student: usize, out: &mut dyn Write) -> io::Result<()> {
    super::without_colour(out, |out| {
        let standing = report.standing(student);
        let late = if standing.student.late { " (handed in late)" } else { "" };
        writeln!(out, "{}\n", title(report, student))?;
        write_score(&standing, late, out)?;
        id_line(report, student).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        if let Some(team) = &standing.student.person.team {
            writeln!(out, "Group:   {}", style::one_line(team))?;
        }
        write_comment(&standing, out)?;
        write_results(report, student, SubmissionReport::standing, out)
    })
}

/// Writes one feedback for these members of a team. It has their marks and changes only if those are the same for all.
pub fn write_for_team(report: &Report, members: &[usize], out: &mut dyn Write) -> io::Result<()> {
    super::without_colour(out, |out| {
        let standing = report.standing(members[0]);
        let team = standing.student.person.team.as_ref().unwrap_or(&standing.student.name);
        writeln!(out, "{}: {}\n", name_of_work(report), style::one_line(team))?;
        if members.iter().all(|&member| report.standing(member).history.changes == standing.history.changes) {
            write_score(&standing, "", out)?;
            write_comment(&standing, out)?;
            return write_results(report, members[0], SubmissionReport::standing, out);
        }
        let max_score = (standing.max_score - report.manual_points()).max(NO_MAXIMUM);
        write_score(&Standing { max_score, ..as_judged(standing) }, "", out)?;
        writeln!(out, "{INDENT}This is from the tests alone. Each member has a grade of their own.")?;
        write_results(report, members[0], |row| as_judged(row.standing()), out)
    })
}

fn write_comment(standing: &Standing, out: &mut dyn Write) -> io::Result<()> {
    for (index, line) in standing.history.comment().lines().enumerate() {
        let line = format!("{:<9}{}", if index == 0 { "Comment:" } else { "" }, style::wrap(line, COLUMNS, INDENT));
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn as_judged(standing: Standing) -> Standing {
    static UNCHANGED: ScoreHistory = ScoreHistory { raw_score: None, changes: Vec::new(), previous_score: None };
    Standing { score: standing.raw_score(), history: &UNCHANGED, ..standing }
}

/// Sums up a student's result in a line, which the marker's comment follows.
pub fn summary(report: &Report, student: usize) -> String {
    let standing = report.standing(student);
    let of_problem = |(problem, row): (&ProblemReport, &SubmissionReport)| {
        let lead = if report.assignment.is_some() { format!("{}: ", problem.name) } else { String::new() };
        match row.verdict {
            _ if row.is_absent() => format!("{lead}not handed in"),
            Verdict::Je => format!("{lead}not judged automatically"),
            Verdict::Ce => format!("{lead}could not be built or run"),
            _ => format!("{lead}passed {} of {}", row.count(Verdict::Ac), counted(problem.cases.len(), "case")),
        }
    };
    let score = standing.score.map(|score| format!("{} points", style::out_of(score, standing.max_score)));
    let changes =
        standing.history.changes.iter().filter(|change| change.kind != ChangeKind::Comment).map(grades::change);
    let parts: Vec<_> = score.into_iter().chain(report.results_of(student).map(of_problem)).chain(changes).collect();
    printable(format!("{}.\n{}", parts.join("; "), standing.history.comment()).trim_end())
}

/// `shown` gives the score of each problem of an assignment.
fn write_results(
    report: &Report,
    student: usize,
    shown: fn(&SubmissionReport) -> Standing,
    out: &mut dyn Write,
) -> io::Result<()> {
    let standing = report.standing(student);
    if report.assignment.is_none() {
        return write_problem(&report.problems[0], standing.student, out);
    }
    // If the staff gave the total, no score is still to come.
    for (problem, submission) in
        report.results_of(student).filter(|(_, row)| row.score.is_some() || standing.score.is_none())
    {
        let (title, mut part) = (style::one_line(&problem.name), Vec::new());
        write_score(&shown(submission), "", &mut part)?;
        write_problem(problem, submission, &mut part)?;
        writeln!(out, "\n{title}\n{}\n{}", "-".repeat(title.width()), String::from_utf8_lossy(&part).trim_end())?;
    }
    Ok(())
}

/// Writes the verdict and the score, with the raw score and each change to it.
fn write_score(standing: &Standing, remark: &str, out: &mut dyn Write) -> io::Result<()> {
    let bound = style::bound(standing);
    let score = standing.score.map(|score| format!("{bound}{}", style::out_of(score, standing.max_score)));
    writeln!(out, "Verdict: {}{remark}\nScore:   {}", standing.verdict, score.as_deref().unwrap_or("none yet"))?;
    let changes: Vec<_> = standing.history.changes.iter().filter(|change| change.kind != ChangeKind::Comment).collect();
    if let (Some(raw), Some(first)) = (standing.history.raw_score, changes.first()) {
        let what = if first.kind.is_of_marking() { "from the tests" } else { "before these changes" };
        writeln!(out, "  {:>7}  {what}", style::score(raw))?;
    }
    for change in changes {
        let reason = style::wrap(&grades::reason(change), COLUMNS, &" ".repeat(11));
        writeln!(out, "  {:>7}  {reason}", grades::effect(change))?;
    }
    Ok(())
}

fn write_commit(submission: &SubmissionReport, out: &mut dyn Write) -> io::Result<()> {
    let Some(commit) = &submission.commit else { return Ok(()) };
    let which = match commit.later {
        _ if commit.is_late => "your last one, which is late but earns more".into(),
        0 => "your last one".into(),
        later => format!("the last by the deadline, without {}", counted(later, "later commit")),
    };
    let (id, date) = (style::one_line(commit.short_id()), style::one_line(&commit.date));
    writeln!(out, "Commit:  {id} of {date},\n{INDENT}{which}")
}

fn write_problem(problem: &ProblemReport, submission: &SubmissionReport, out: &mut dyn Write) -> io::Result<()> {
    write_commit(submission, out)?;
    if submission.standing().raw_score().is_none() {
        return writeln!(out, "\nThis could not be judged automatically, through no fault of yours.");
    }
    if let Some(entry) = &submission.entry {
        writeln!(out, "File:    {}", style::one_line(entry))?;
    }
    if submission.cases.is_empty() {
        return writeln!(out, "\n{}", printable(submission.student_message.as_ref().unwrap_or(&submission.message)));
    }
    writeln!(out, "Passed:  {} of {}", submission.count(Verdict::Ac), counted(submission.cases.len(), "case"))?;
    let skipped: Vec<_> =
        submission.cases.iter().filter(|case| case.skip_reason == Some(SkipReason::NotNeeded)).collect();
    if let Some(first) = skipped.first().filter(|case| !case.message.is_empty()) {
        writeln!(out, "Skipped: {}, {}", counted(skipped.len(), "case"), style::one_line(&first.message))?;
    }
    writeln!(out, "Limits:  {}", style::limits(&submission.limits))?;
    if let Some(standard) = &submission.standard {
        writeln!(out, "Built:   as {}", style::one_line(standard))?;
    }
    cases::write_groups(submission, out)?;
    writeln!(out)?;
    let (hidden, visible): (Vec<_>, Vec<_>) =
        problem.cases.iter().zip(&submission.cases).partition(|(case, _)| case.hidden);
    for (case, result) in &visible {
        let lead = format!("{:<4}  {}", result.verdict, style::one_line(&case.name));
        let remark = if result.verdict.is_failure() { message(result).lines().next() } else { None };
        let room = COLUMNS.saturating_sub(lead.width() + 2).max(COLUMNS / 4);
        writeln!(out, "{lead}{}", remark.map(|text| format!(": {}", style::clip(text, room))).unwrap_or_default())?;
    }
    if !hidden.is_empty() {
        let verdicts = class::tally(hidden.iter().map(|(_, result)| result.verdict));
        writeln!(out, "{}: {verdicts}", counted(hidden.len(), "hidden case"))?;
    }
    writeln!(out)?;
    if let Some(index) = submission.deciding_case().filter(|&index| problem.cases[index].hidden) {
        writeln!(out, "The first failure is {} on a hidden case.\n", submission.cases[index].verdict)?;
    }
    if !submission.compiler_warnings.is_empty() {
        writeln!(out, "These warnings of the compiler may explain the failure:")?;
        submission.compiler_warnings.lines().try_for_each(|line| writeln!(out, "  {}", style::one_line(line)))?;
        writeln!(out)?;
    }
    let failures = visible.into_iter().filter(|(_, result)| result.verdict.is_failure()).collect();
    write_failures(failures, problem.tests.is_some(), out)?;
    cases::write_hint(submission, COLUMNS, out)
}

/// The result's message, without what a checker says to the staff.
fn message(result: &CaseResult) -> &String {
    result.detail.as_ref().and_then(|detail| detail.student_message.as_ref()).unwrap_or(&result.message)
}

/// Explains one failure of each verdict, and then the earliest others while there is room. Of unit tests, it
/// explains each that differs.
fn write_failures(failures: Vec<(&CaseInfo, &CaseResult)>, has_tests: bool, out: &mut dyn Write) -> io::Result<()> {
    let telling = match has_tests {
        true => failure::first_distinct(failures.clone(), MOST_TESTS_EXPLAINED),
        false => failure::worth_explaining(failures.clone(), MOST_FAILURES_EXPLAINED),
    };
    let (mut room, mut left_out) =
        (if has_tests { 0 } else { MOST_FAILURES_EXPLAINED.saturating_sub(telling.len()) }, 0);
    for (case, result) in failures {
        if telling.iter().all(|(chosen, _)| chosen.name != case.name) {
            if room == 0 {
                left_out += 1;
                continue;
            }
            room -= 1;
        }
        let mut result = CaseResult { message: message(result).clone(), ..result.clone() };
        let detail = result.detail.get_or_insert_default();
        if detail.expected.is_none() && !result.verdict.is_rejection() {
            (detail.expected, detail.expected_extent) = (case.answer.clone(), case.answer_extent);
        }
        failure::write((case, &result), Reader::Student, COLUMNS, out)?;
    }
    if left_out > 0 {
        writeln!(out, "... and {}, as listed above.\n", counted(left_out, "more failure"))?;
    }
    Ok(())
}
