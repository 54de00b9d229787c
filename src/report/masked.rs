//! A report with nothing of its hidden cases but their verdicts, for a log that students can read.

use std::collections::HashSet;

use crate::model::{CaseInfo, CaseResult, Command, Finding, FindingKind, ProblemReport, Report, SubmissionReport};

const MASKED: &str = "the details may show a hidden case; --hidden-cases show prints them";

/// Returns `None` if no case is hidden.
pub fn masked(report: &Report) -> Option<Report> {
    let has_hidden = |problem: &ProblemReport| problem.cases.iter().any(|case| case.hidden);
    let mut masked = report.problems.iter().any(has_hidden).then(|| report.clone())?;
    // A program can put its input into its time and memory, but a problem's own submissions do not.
    let keeps_times = report.command == Command::Check;
    masked.problems.iter_mut().filter(|problem| has_hidden(problem)).for_each(|problem| mask(problem, keeps_times));
    Some(masked)
}

fn mask(problem: &mut ProblemReport, keeps_times: bool) {
    let names: Vec<_> = problem.cases.iter().filter(|case| case.hidden).map(|case| case.name.clone()).collect();
    let names: Vec<_> = names.iter().map(|name| &**name).collect();
    // A name without letters reveals nothing, so it is not masked.
    let last_parts = names.iter().filter_map(|name| name.rsplit('/').next());
    let telling: HashSet<_> = last_parts.filter(|name| name.contains(char::is_alphabetic)).collect();
    problem.findings.iter_mut().for_each(|finding| mask_finding(finding, &names, &telling));
    for (case, number) in problem.cases.iter_mut().filter(|case| case.hidden).zip(1..) {
        *case = CaseInfo { name: format!("hidden {number}").into(), hidden: true, ..CaseInfo::default() };
    }
    for row in &mut problem.submissions {
        row.change_each_commit(|row| mask_row(row, &problem.cases, keeps_times));
    }
}

fn quotes_cases(kind: FindingKind) -> bool {
    use FindingKind::*;
    let of_files = [InvalidInput, StaleAnswer, BadAnswer, UnknownEncoding, SameAnswers, DoubtfulArguments, Written];
    let of_runs = [ReferenceFailed, JudgeError, DoubtfulChecker, RejectedAnswers, SharedError, ConstantOutput];
    of_files.contains(&kind) || of_runs.contains(&kind)
}

fn mask_finding(finding: &mut Finding, names: &[&str], telling: &HashSet<&str>) {
    if finding.kind == FindingKind::UnexpectedVerdict {
        // The message says what was expected, then names the case, and then quotes it.
        if let Some(start) = names.iter().filter_map(|name| finding.message.find(name)).min() {
            finding.message.replace_range(start.., "a hidden case");
        }
    } else if quotes_cases(finding.kind) && !finding.is_of_visible_case {
        (finding.message, finding.line) = (MASKED.into(), None);
    }
    let is_break = |character: char| character.is_whitespace() || "/.,;:\"".contains(character);
    for text in [&mut finding.path, &mut finding.message].into_iter().filter(|text| *text != MASKED) {
        let mask_word = |piece: &str| {
            let word = piece.trim_end_matches(is_break);
            if telling.contains(word) { piece.replacen(word, "***", 1) } else { piece.to_owned() }
        };
        *text = text.split_inclusive(is_break).map(mask_word).collect();
    }
}

fn mask_row(row: &mut SubmissionReport, cases: &[CaseInfo], keeps_times: bool) {
    for (result, case) in row.cases.iter_mut().zip(cases).filter(|(_, case)| case.hidden) {
        let CaseResult {
            verdict, skip_reason, share, points, busy_machine, reused, cpu_ms, wall_ms, memory_kib, ..
        } = *result;
        let name = case.name.clone();
        *result =
            CaseResult { name, verdict, skip_reason, share, points, busy_machine, reused, ..CaseResult::default() };
        if keeps_times {
            (result.cpu_ms, result.wall_ms, result.memory_kib) = (cpu_ms, wall_ms, memory_kib);
        }
    }
    if let Some(message) = row.student_message.take() {
        *row.withheld.as_mut().map_or(&mut row.message, |withheld| &mut withheld.message) = message;
    }
    let deciding = |verdict| row.cases.iter().zip(cases).find(|(result, _)| result.verdict == verdict);
    let about = |verdict| {
        deciding(verdict).filter(|(_, case)| case.hidden).map(|(_, case)| format!("case {}: {verdict}", case.name))
    };
    match &mut row.withheld {
        Some(withheld) => {
            withheld.message = about(withheld.verdict).unwrap_or(withheld.message.clone());
            if quotes_cases(withheld.question) {
                row.message = MASKED.into();
            }
        }
        None if !row.message.is_empty() => row.message = about(row.verdict).unwrap_or(row.message.clone()),
        None => {}
    }
    for decision in row.decisions.iter_mut().filter(|decision| quotes_cases(decision.question)) {
        decision.why = MASKED.into();
    }
    // A hint may name a file that the program wrote on a hidden case.
    row.hint = row.cases.iter().find_map(|case| case.detail.as_ref()?.hint.clone());
}
