//! A loose checker ignores what else is printed, so a program could pass by always printing every answer.

use std::collections::HashMap;

use super::case::checking::Expected;
use super::case_data::CaseData;
use crate::files::text::{self, MAX_TEXT_BYTES};
use crate::model::{CaseResult, Comparison, Decision, Draft, FindingKind, Verdict};

/// Whether the two cases ask for different outputs, and give a program something to tell them apart by.
fn differ(problem: &Draft, first: &Expected, second: &Expected) -> Option<bool> {
    let answer = |expected: &Expected| {
        let answer = text::decode(&expected.answer.bytes(MAX_TEXT_BYTES)?).into_owned();
        Some(if problem.ignore_case { answer.to_lowercase() } else { answer })
    };
    let answers = [answer(first)?, answer(second)?];
    // `numbers` accepts no further number, so one output can pass only answers whose numbers agree.
    let is_by_numbers = matches!(problem.checker_of(first.case).comparison(), Some(Comparison::Numbers(_)));
    let says_too_little =
        |answer: &String| answer.trim().is_empty() || (is_by_numbers && answer.contains(char::is_numeric));
    if answers.iter().any(says_too_little) || answers[0].split_whitespace().eq(answers[1].split_whitespace()) {
        return Some(false);
    }
    let (a, b) = (first.case, second.case);
    Some(!a.words().eq(b.words()) || a.files != b.files || first.input.digest().ok()? != second.input.digest().ok()?)
}

/// The doubt about a program whose one output passes two cases that [`differ`], unless the reference's does too.
pub fn decision(problem: &Draft, data: &CaseData, results: &[CaseResult]) -> Option<Decision> {
    let mut first_with = HashMap::new();
    let (first, second) = results.iter().enumerate().find_map(|(index, result)| {
        let digest = result.detail.as_ref()?.output_digest.as_ref().filter(|_| result.verdict == Verdict::Ac)?;
        let first = Some(*first_with.entry(digest).or_insert(index)).filter(|&first| first != index)?;
        let (first, second) = (data.expected(first).ok()?, data.expected(index).ok()?);
        let of_reference =
            |expected: &Expected| data.stored_reference_output(expected.case, &expected.input).ok()?.text.digest().ok();
        let is_meant = || of_reference(&first).is_some_and(|output| Some(output) == of_reference(&second));
        (differ(problem, &first, &second)? && !is_meant()).then_some((first.case, second.case))
    })?;
    let why = format!("one output passes the cases {} and {}, whose answers differ", first.name, second.name);
    let settled_by = "if that is right, name a reference that does the same; else use a stricter --checker";
    Some(Decision::without_path(FindingKind::ConstantOutput, why, settled_by))
}
