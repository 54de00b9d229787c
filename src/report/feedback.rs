//! A text file for each student. It shows nothing of a hidden case but its verdict: a program can put the input in
//! its output, its exit code, or even its time and memory.

use std::collections::HashSet;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{cases, style};
use crate::files::text::{counted, printable};
use crate::model::{CaseResult, ProblemReport, Report, SubmissionReport, Verdict};

const COLUMNS: usize = 80;
const LONGEST_NAME_BYTES: usize = 200;

/// A file name for each submission, safe and distinct on any file system.
pub fn file_names<'a>(submissions: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let file_name = |name: &String| {
        let safe = name.replace(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c), "_");
        let safe = &safe[..safe.floor_char_boundary(LONGEST_NAME_BYTES)];
        let stem = if safe.is_empty() || safe.starts_with(['.', '-']) { format!("_{safe}") } else { safe.to_owned() };
        let mut names = [format!("{stem}.txt")].into_iter().chain((2..).map(|number| format!("{stem} ({number}).txt")));
        names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers do not end")
    };
    submissions.map(file_name).collect()
}

/// For the student at this place in the report.
pub fn write(report: &Report, student: usize, out: &mut dyn Write) -> io::Result<()> {
    super::without_colour(out, |out| {
        let Some((problem, submission)) = report.results_of(student).next() else { return Ok(()) };
        let name = style::one_line(&submission.name);
        let late = if submission.late { " (handed in late)" } else { "" };
        let Some(assignment) = &report.assignment else {
            writeln!(out, "{}: {name}\n", style::one_line(&problem.name))?;
            return write_problem(problem, submission, late, out);
        };
        let total = &assignment.totals[student];
        writeln!(out, "{}: {name}\n\nVerdict: {}{late}", style::one_line(&assignment.name), total.verdict)?;
        let score = total.score.map(|score| style::out_of(score, assignment.max_score));
        writeln!(out, "Score:   {}\n", score.as_deref().unwrap_or("none yet, as a problem could not be judged"))?;
        for (problem, submission) in report.results_of(student) {
            let (title, mut part) = (style::one_line(&problem.name), Vec::new());
            write_problem(problem, submission, "", &mut part)?;
            writeln!(out, "{title}\n{}\n{}\n", "-".repeat(title.width()), String::from_utf8_lossy(&part).trim_end())?;
        }
        Ok(())
    })
}

fn write_problem(
    problem: &ProblemReport,
    submission: &SubmissionReport,
    late: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "Verdict: {}{late}", submission.verdict)?;
    let Some(score) = submission.score else {
        return writeln!(out, "\nThis could not be judged, through no fault of yours. It has no score yet.");
    };
    writeln!(out, "Score:   {}", style::out_of(score, submission.max_score))?;
    if let Some(entry) = &submission.entry {
        writeln!(out, "File:    {}", style::one_line(entry))?;
    }
    if submission.cases.is_empty() {
        return writeln!(out, "\n{}", printable(&submission.message));
    }
    writeln!(out, "Passed:  {} of {}", submission.count(Verdict::Ac), counted(submission.cases.len(), "case"))?;
    writeln!(out, "Limits:  {}", style::limits(&submission.limits))?;
    if let Some(standard) = &submission.standard {
        writeln!(out, "Built:   as {}", style::one_line(standard))?;
    }
    cases::write_groups(submission, out)?;
    writeln!(out)?;
    write_failures(problem, submission, out)
}

fn write_failures(problem: &ProblemReport, submission: &SubmissionReport, out: &mut dyn Write) -> io::Result<()> {
    let failures = problem.cases.iter().zip(&submission.cases).filter(|(_, result)| result.verdict.is_failure());
    if let Some((_, result)) = failures.clone().next().filter(|(case, _)| case.hidden) {
        writeln!(out, "The first failure is {} on a hidden case.\n", result.verdict)?;
    }
    for (case, result) in cases::worth_explaining(failures.filter(|(case, _)| !case.hidden).collect(), 1) {
        let for_student = result.detail.as_ref().and_then(|detail| detail.student_message.as_ref());
        let message = for_student.unwrap_or(&result.message).clone();
        cases::write_failure(case, &CaseResult { message, ..result.clone() }, COLUMNS, out)?;
    }
    cases::write_hint(submission, COLUMNS, out)
}
