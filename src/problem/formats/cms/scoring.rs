//! A task's subtasks, from the parameters of its score type or else from its generator's file.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use super::plan::Plan;
use crate::model::{Aggregate, Combine, Draft, Group, Rounding, Scale, WITHOUT_GROUPS, subtask_name};
use crate::problem::formats::contest;
use crate::problem::formats::yaml::Yaml;

const THRESHOLD: &str = "GroupThreshold";
const SCORE_TYPES: [(&str, Aggregate); 5] = [
    ("Sum", Aggregate::Sum),
    ("GroupMin", Aggregate::Min),
    ("min", Aggregate::Min),
    ("GroupMul", Aggregate::Product),
    (THRESHOLD, Aggregate::Min),
];

/// A name if it has one, its points, and its cases.
type Subtask = (Option<String>, f64, Vec<usize>);

/// `is_original` says that the settings are task-maker's own, in which a lone subtask is summed.
pub fn apply(draft: &mut Draft, task: &Yaml, plan: &Plan, is_original: bool) -> Result<()> {
    let rounding = contest::rounding(task)?.unwrap_or(Rounding::None);
    let kind = task.get("score_type");
    let stated = kind.map(|node| node.choice(&SCORE_TYPES)).transpose()?;
    let (count, has_thresholds) = (draft.cases.len(), kind.is_some_and(|node| node.text().ok() == Some(THRESHOLD)));
    let parameters = parameters(task);
    if let Some(node) = kind.filter(|_| has_thresholds && parameters.is_none()) {
        bail!(node.error("this needs n_input and score_type_parameters"));
    }
    let (subtasks, total) = match parameters {
        Some(node) if stated == Some(Aggregate::Sum) => (Vec::new(), node.points()? * count as f64),
        Some(node) => (of_parameters(draft, node, has_thresholds)?, 0.0),
        None => (of_plan(plan)?, task.get("total_value").map_or(Ok(WITHOUT_GROUPS), Yaml::points)?),
    };

    let usual =
        if subtasks.is_empty() || (subtasks.len() == 1 && is_original) { Aggregate::Sum } else { Aggregate::Min };
    let combine = Combine::rounded(stated.filter(|_| is_original || !subtasks.is_empty()).unwrap_or(usual), rounding);
    let first_number = usize::from(subtasks.first().is_some_and(|(_, points, _)| *points > 0.0));
    let group = |((name, points, cases), number): (&Subtask, usize)| {
        Group::of_cases(&name.clone().unwrap_or_else(|| subtask_name(number)), cases, *points, combine)
    };
    let all = match subtasks.is_empty() {
        true => Group::of_cases("", &Vec::from_iter(0..count), total, combine),
        false => Group {
            combine: Combine::rounded(Aggregate::Sum, rounding),
            ..Group::of_groups(subtasks.iter().zip(first_number..).map(group).collect())
        },
    };
    contest::score(draft, all);
    Ok(())
}

/// CMS follows these, and not the generator's file, only if the task states its score type and its number of cases.
pub fn parameters(task: &Yaml) -> Option<&Yaml> {
    task.get("score_type").and(task.get("n_input")).and(task.get("score_type_parameters"))
}

fn of_plan(plan: &Plan) -> Result<Vec<Subtask>> {
    let all = &plan.subtasks;
    let subtask = |number: usize| {
        let (own, mut reached, mut waiting) = (&all[number], BTreeSet::from([number]), vec![number]);
        while let Some(next) = waiting.pop() {
            for name in &all[next].includes {
                let named: Vec<_> =
                    (0..all.len()).filter(|&other| name == "*" || all[other].name.as_ref() == Some(name)).collect();
                ensure!(!named.is_empty(), plan.error(all[next].line, format!("no subtask is named {name:?}")));
                waiting.extend(named.into_iter().filter(|&other| reached.insert(other)));
            }
        }
        let is_member = |&index: &usize| plan.lines[index].subtask.is_some_and(|number| reached.contains(&number));
        let cases: Vec<_> = (0..plan.lines.len()).filter(is_member).collect();
        ensure!(!cases.is_empty() || own.points == 0.0, plan.error(own.line, "this subtask has no cases"));
        let is_taken = own.name.is_some() && all[..number].iter().any(|other| other.name == own.name);
        ensure!(!is_taken, plan.error(own.line, "an earlier subtask has the same name"));
        Ok((own.name.clone(), own.points, cases))
    };
    (0..all.len()).map(subtask).collect()
}

fn of_parameters(draft: &mut Draft, parameters: &Yaml, has_thresholds: bool) -> Result<Vec<Subtask>> {
    let (mut subtasks, mut next) = (Vec::new(), 0);
    for item in parameters.items() {
        let part = |place: usize, key: &str| {
            let part = if item.is_map() { item.get(key) } else { item.items().get(place) };
            part.ok_or_else(|| item.error(format!("this subtask has no {key}")))
        };
        let cases = cases_of(part(1, "testcases")?, draft.cases.len(), &mut next)?;
        if has_thresholds {
            let scale = Scale::Threshold(part(2, "threshold")?.number()?);
            let agrees = cases.iter().all(|&index| *draft.cases[index].scale.get_or_insert(scale) == scale);
            ensure!(agrees, item.unsupported("a case that is held to two thresholds"));
        }
        subtasks.push((None, part(0, "max_score")?.points()?, cases));
    }
    Ok(subtasks)
}

/// The cases are a count from `next` on, or patterns for their numbers in three digits.
fn cases_of(node: &Yaml, count: usize, next: &mut usize) -> Result<Vec<usize>> {
    if node.is_number() {
        let first = std::mem::replace(next, *next + node.whole_number_in(1, count - *next)?);
        return Ok((first..*next).collect());
    }
    let end = if node.is_list() { "$" } else { "" };
    let patterns = node.items().iter().map(Yaml::text).collect::<Result<Vec<_>>>()?.join("|");
    let pattern = Regex::new(&format!("^(?:{patterns}){end}"))
        .map_err(|_| node.unsupported(format!("the pattern {patterns:?}")))?;
    let cases: Vec<_> = (0..count).filter(|index| pattern.is_match(&format!("{index:03}"))).collect();
    ensure!(!cases.is_empty(), node.error(format!("no case matches {patterns:?}")));
    Ok(cases)
}
