//! What the page is given. Most of a class's results differ only in time and memory, so the rest is written once.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use crate::model::{CaseResult, Report};

/// The place of its outcome, and its CPU time, wall time and memory.
type Run = (usize, f64, f64, u64);

#[derive(Serialize)]
pub struct PageData {
    /// Without the results of cases.
    #[serde(flatten)]
    report: Report,
    /// Each is a result without its name and measurements.
    outcomes: Vec<Value>,
    /// For each submission of the report, in order, one for each case.
    runs: Vec<Vec<Run>>,
}

impl PageData {
    pub fn of(report: &Report) -> Self {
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
        let runs = submissions.map(|own| std::mem::take(&mut own.cases).into_iter().map(&mut run).collect()).collect();
        Self { report, outcomes, runs }
    }
}

/// Also without what the page never shows.
fn outcome(mut result: CaseResult) -> Value {
    if let Some(detail) = &mut result.detail {
        (detail.output_digest, detail.student_message, detail.accepted_with) = (None, None, Vec::new());
        detail.expected_extent.take_if(|extent| extent.is_whole());
        detail.actual_extent.take_if(|extent| extent.is_whole());
    }
    let mut outcome = serde_json::to_value(result).expect("a result has only text for keys");
    if let Some(fields) = outcome.as_object_mut() {
        fields.retain(|name, _| !["name", "cpu_ms", "wall_ms", "memory_kib"].contains(&&**name));
    }
    outcome
}
