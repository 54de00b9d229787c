//! Scores and hidden cases from `problem.toml`.

use std::collections::BTreeSet;

use anyhow::Result;
use toml::Spanned;

use super::config::{Config, GroupConfig, Paths, Scoring};
use super::document::Document;
use super::selection;
use crate::files::text;
use crate::model::{Case, Combine, Finding, FindingKind, Group, Member, Problem};

pub const MAX_POINTS: f64 = 1e6;

pub fn apply(problem: &mut Problem, config: &Config, document: &Document) -> Result<()> {
    let hidden = document.convert(&config.hidden, |globs| chosen(&problem.cases, globs.list(), "hidden ="))?;
    hide(&mut problem.cases, &hidden.unwrap_or_default());
    let configs = config.groups.as_deref().unwrap_or_default();
    if configs.is_empty() {
        return Ok(());
    }
    let mut members = Vec::new();
    let mut grouped = BTreeSet::new();
    let mut max_score = 0.0;
    for config in in_dependency_order(configs, document)? {
        let cases = cases_of(config, &problem.cases, document)?;
        if config.hidden == Some(true) {
            hide(&mut problem.cases, &cases);
        }
        let group = group(config, &cases, document)?;
        max_score += group.max_score;
        members.push(Member::Group(group));
        grouped.extend(cases);
    }
    if max_score == 0.0 {
        return Err(document.error(configs[0].points.span().start, "the groups are worth 0 points in all"));
    }
    problem.findings.extend(ungrouped(&problem.cases, &grouped, document));
    // Adding tenths leaves dust, which a full score would then fall short of.
    let max_score = (max_score * 1e6).round() / 1e6;
    problem.scoring =
        Some(Group { name: String::new(), members, combine: Combine::Sum, max_score, requires: Vec::new() });
    Ok(())
}

fn hide(cases: &mut [Case], indices: &[usize]) {
    indices.iter().for_each(|&index| cases[index].hidden = true);
}

fn chosen(cases: &[Case], globs: &[String], setting: &str) -> Result<Vec<usize>> {
    let mut indices = BTreeSet::new();
    for glob in globs {
        indices.extend(selection::matching(cases, glob, setting)?);
    }
    Ok(indices.into_iter().collect())
}

fn cases_of(config: &GroupConfig, cases: &[Case], document: &Document) -> Result<Vec<usize>> {
    let name = config.name.get_ref();
    let given = document.convert(&config.cases, |globs: &Paths| {
        anyhow::ensure!(!globs.list().is_empty(), "the group {name:?} has no cases");
        chosen(cases, globs.list(), "cases =")
    })?;
    let by_name = || {
        selection::matching(cases, name, "the group's name")
            .map_err(|error| document.error(config.name.span().start, format!("{error}; set cases = [...]")))
    };
    given.map_or_else(by_name, Ok)
}

fn group(config: &GroupConfig, cases: &[usize], document: &Document) -> Result<Group> {
    let points = *config.points.get_ref();
    if !(0.0..=MAX_POINTS).contains(&points) {
        let message = format!("{points} is out of range; points are from 0 to {MAX_POINTS}");
        return Err(document.error(config.points.span().start, message));
    }
    let combine = if config.scoring == Some(Scoring::PerCase) { Combine::Sum } else { Combine::Min };
    let requires = required(config).map(|name| name.get_ref().clone()).collect();
    Ok(Group { requires, ..Group::of_cases(config.name.get_ref(), cases, points, combine) })
}

fn required(config: &GroupConfig) -> impl Iterator<Item = &Spanned<String>> {
    config.requires.iter().flatten()
}

/// As written, except that a group comes after those it requires.
fn in_dependency_order<'a>(configs: &'a [GroupConfig], document: &Document) -> Result<Vec<&'a GroupConfig>> {
    let error = |name: &Spanned<String>, message: String| Err(document.error(name.span().start, message));
    let mut names = BTreeSet::new();
    for GroupConfig { name, .. } in configs {
        if name.get_ref().trim().is_empty() {
            return error(name, "a group's name is empty".into());
        }
        if !names.insert(name.get_ref()) {
            return error(name, format!("there is already a group named {:?}", name.get_ref()));
        }
    }
    if let Some(unknown) = configs.iter().flat_map(required).find(|name| !names.contains(name.get_ref())) {
        let known = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
        return error(unknown, format!("no group is named {:?}; there are {known}", unknown.get_ref()));
    }
    let mut waiting: Vec<_> = configs.iter().collect();
    let mut ordered = Vec::new();
    while let Some(&first) = waiting.first() {
        let awaited = |config| required(config).find_map(|name| waiting.iter().find(|w| w.name == *name).copied());
        let Some(ready) = waiting.iter().position(|&config| awaited(config).is_none()) else {
            // After as many steps as there are groups, the walk is inside the cycle.
            let stuck = std::iter::successors(Some(first), |&config| awaited(config)).nth(waiting.len());
            let name = &stuck.unwrap_or(first).name;
            return error(name, format!("the group {:?} requires itself, directly or through others", name.get_ref()));
        };
        ordered.push(waiting.remove(ready));
    }
    Ok(ordered)
}

fn ungrouped(cases: &[Case], grouped: &BTreeSet<usize>, document: &Document) -> Option<Finding> {
    let left_out = cases.iter().enumerate().filter(|(index, case)| !case.sample && !grouped.contains(index));
    let names: Vec<_> = left_out.map(|(_, case)| &*case.name).collect();
    let listed = text::shorten(&names.join(", "), 100);
    let message = format!("no points for {} in no group: {listed}", text::counted(names.len(), "case"));
    (!names.is_empty()).then(|| Finding::new(FindingKind::IgnoredFiles, &document.path, message))
}
