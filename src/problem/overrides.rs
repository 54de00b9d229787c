//! Flags, which win over whatever a problem says.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::selection;
use crate::model::{Checker, Demand, Problem, Tool};

#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
    pub output: Option<u64>,
    pub checker: Option<Checker>,
    pub reference: Option<Tool>,
    /// Globs for the cases to keep; all are kept if there are none.
    pub cases: Vec<String>,
    pub readable: Vec<PathBuf>,
    /// For commands that make their own inputs.
    pub may_lack_cases: bool,
}

impl Overrides {
    pub(super) fn apply(&self, problem: &mut Problem) -> Result<()> {
        if let Some(time) = self.time {
            (problem.limits.time, problem.time_inference) = (time, None);
            for allowance in problem.allowances.values_mut() {
                (allowance.time_factor, allowance.extra_time) = (1.0, Duration::ZERO);
            }
        }
        if let Some(memory) = self.memory {
            problem.limits.memory = memory;
            for allowance in problem.allowances.values_mut() {
                (allowance.memory_factor, allowance.extra_memory) = (1.0, 0);
            }
        }
        problem.limits.output = self.output.unwrap_or(problem.limits.output);
        if let Some(checker) = &self.checker {
            problem.checker = checker.clone();
            let timed_cases = problem.time_inference.iter_mut().flat_map(|inference| &mut inference.cases);
            problem.cases.iter_mut().chain(timed_cases).for_each(|case| case.checker = None);
        }
        if let Some(reference) = &self.reference {
            problem.reference = Some(reference.clone());
            problem.generator = problem.generator.take().or(problem.builtin().map(Tool::Builtin));
        }
        problem.readable.extend_from_slice(&self.readable);
        if self.cases.is_empty() { Ok(()) } else { keep_cases(problem, &self.cases) }
    }
}

fn keep_cases(problem: &mut Problem, globs: &[String]) -> Result<()> {
    let mut is_kept = vec![false; problem.cases.len()];
    for glob in globs {
        for index in selection::matching(&problem.cases, glob, "--case")? {
            is_kept[index] = true;
        }
    }
    if is_kept.iter().all(|&is_kept| is_kept) {
        return Ok(());
    }
    let kept: Vec<usize> = (0..is_kept.len()).filter(|&index| is_kept[index]).collect();
    let cases = problem.cases.iter().zip(&is_kept);
    problem.unselected = cases.filter(|(_, is_kept)| !**is_kept).map(|(case, _)| case.clone()).collect();
    problem.cases = kept.iter().map(|&index| problem.cases[index].clone()).collect();
    problem.scoring = None;
    let labels = problem.labelled.iter_mut().filter_map(|submission| submission.label.as_mut());
    for rule in labels.flat_map(|label| &mut label.rules) {
        // Scores mean nothing on a part of the cases.
        rule.demands.retain(|demand| matches!(demand, Demand::EveryCase | Demand::NoneAccepted | Demand::Message(_)));
        if let Some(cases) = &mut rule.cases {
            *cases = cases.iter().filter_map(|old| kept.binary_search(old).ok()).collect();
        }
    }
    Ok(())
}
