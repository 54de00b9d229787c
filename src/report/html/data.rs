//! What the page is given. Most of a class's results differ only in time and memory, so the rest is written once.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use super::json::write_json;
use crate::grades::sources::trim_sources;
use crate::model::{CaseResult, Mark, Report};

/// Sources are left out to keep the page below 10 MiB, with its script and styles.
const MOST_BYTES: usize = (10 << 20) - (128 << 10);
/// Sources get this much room even if the results alone take the page past its limit.
const LEAST_ROOM_FOR_SOURCES: usize = 1 << 20;

/// The first of these that leaves the sources their half of the page is used.
const FAILURES_WITH_EXCERPTS: [usize; 4] = [usize::MAX, 20, 5, 1];

/// One result: its index in `outcomes`, and its CPU time, wall time and memory.
type Run = (usize, f64, f64, u64);

#[derive(Serialize)]
pub struct PageData {
    /// The report, without the results of cases.
    #[serde(flatten)]
    report: Report,
    /// The distinct results, without their names and measurements.
    outcomes: Vec<Value>,
    /// For each submission of the report, in order, one run for each case.
    runs: Vec<Vec<Run>>,
    /// Set if only this many failures of each submission have their excerpts.
    most_excerpts: Option<usize>,
}

impl PageData {
    pub fn of(report: &Report) -> Self {
        let mut attempts = FAILURES_WITH_EXCERPTS.iter().map(|&most| Self::packed(report, most));
        let (mut data, without_sources) = loop {
            let data = attempts.next().expect("the last attempt is taken");
            let codes = data.report.submissions().filter_map(|row| row.code.as_ref());
            let sources: usize = codes.map(|code| size(&code.sources)).sum();
            let without_sources = size(&data).saturating_sub(sources);
            if without_sources + sources.min(MOST_BYTES / 2) <= MOST_BYTES || attempts.len() == 0 {
                break (data, without_sources);
            }
        };
        let room = MOST_BYTES.saturating_sub(without_sources).max(LEAST_ROOM_FOR_SOURCES);
        trim_sources(&mut data.report.problems, room, |code| size(&code.sources));
        data
    }

    /// Only the first `most` failures of each submission keep their excerpts.
    fn packed(report: &Report, most: usize) -> Self {
        let (mut report, mut outcomes, mut places) = (report.clone(), Vec::new(), HashMap::new());
        let mut run = |result: CaseResult| {
            let measured = (result.cpu_ms, result.wall_ms, result.memory_kib);
            let outcome = outcome(result);
            let place = *places.entry(outcome.to_string()).or_insert(outcomes.len());
            if place == outcomes.len() {
                outcomes.push(outcome);
            }
            (place, measured.0, measured.1, measured.2)
        };
        let submissions = report.problems.iter_mut().flat_map(|problem| &mut problem.submissions);
        let mut runs = Vec::new();
        for row in submissions {
            for result in row.cases.iter_mut().filter(|result| result.verdict.is_failure()).skip(most) {
                result.detail = None;
            }
            runs.push(std::mem::take(&mut row.cases).into_iter().map(&mut run).collect());
            if let Some(other) = &mut row.other_commit {
                (other.cases, other.code) = (Vec::new(), None);
            }
        }
        Self { report, outcomes, runs, most_excerpts: Some(most).filter(|&most| most != usize::MAX) }
    }
}

/// The value's size in the page, where much of a source is escaped.
fn size(value: &impl Serialize) -> usize {
    let mut json = Vec::new();
    write_json(value, &mut json).map_or(0, |()| json.len())
}

/// A result without its name, its measurements, and what the page never shows.
fn outcome(mut result: CaseResult) -> Value {
    if let Some(detail) = &mut result.detail {
        (detail.output_digest, detail.student_message, detail.accepted_with) = (None, None, Vec::new());
        // A mark on all of a text says no more than the verdict does.
        let is_on_all =
            |mark: &Mark, text: &Option<String>| text.as_ref().is_some_and(|text| text.len() == mark.length);
        detail.expected_mark.take_if(|mark| is_on_all(mark, &detail.expected));
        detail.actual_mark.take_if(|mark| is_on_all(mark, &detail.actual));
        detail.expected_extent.take_if(|extent| extent.is_whole());
        detail.actual_extent.take_if(|extent| extent.is_whole());
    }
    let mut outcome = serde_json::to_value(result).expect("a result has only text for keys");
    if let Some(fields) = outcome.as_object_mut() {
        fields.retain(|name, _| !["name", "cpu_ms", "wall_ms", "memory_kib"].contains(&&**name));
    }
    outcome
}
