//! Points, groups and their dependencies.

use anyhow::Result;

use super::testset::{Test, in_group};
use super::xml::Element;
use crate::model::{Case, Combine, Group, Member, Scale};
use crate::problem::groups::MAX_POINTS;

const AS_PERCENT: &str = "treat-points-from-checker-as-percent";

/// Sets what a checker's number means for each case. `None` if nothing has points.
pub fn apply(judging: Element, testset: Element, tests: &[Test], cases: &mut [Case]) -> Result<Option<Group>> {
    let points: Vec<f64> = tests.iter().map(|test| points_of(test.element)).collect::<Result<_>>()?;
    let declared = testset.all("groups/group");
    let mut groups: Vec<Group> = Vec::new();
    for &element in &declared {
        let group = declared_group(element, tests, &points)?;
        if groups.iter().any(|other| other.name == group.name) {
            return Err(element.error(format!("there is already a group named {:?}", group.name)));
        }
        groups.push(group);
    }
    for name in tests.iter().filter_map(|test| test.group) {
        if groups.iter().all(|group| group.name != name) {
            groups.push(each_test(name, &in_group(tests, Some(name)), &points));
        }
    }
    for dependency in testset.all("groups/group/dependencies/dependency") {
        let name = dependency.required("group")?;
        if groups.iter().all(|group| group.name != name) {
            return Err(dependency.error(format!("no group is named {name:?}")));
        }
    }

    let is_percent = judging.flag(AS_PERCENT)?;
    for ((case, test), &points) in cases.iter_mut().zip(tests).zip(&points) {
        // A complete group's points are usually all put on one of its tests.
        let whole = groups.iter().find(|group| Some(&*group.name) == test.group && group.combine == Combine::Min);
        let full_marks = [points, whole.map_or(0.0, |group| group.max_score)].into_iter().find(|&marks| marks > 0.0);
        case.scale = match full_marks {
            _ if is_percent => Scale::OutOf(100.0),
            Some(marks) => Scale::OutOf(marks),
            None => Scale::Points { required: false },
        };
    }

    let mut all = each_test("", &in_group(tests, None), &points);
    for group in in_dependency_order(groups, testset)? {
        all.max_score = without_dust(all.max_score + group.max_score);
        all.members.push(Member::Group(group));
    }
    Ok(Some(all).filter(|all| all.max_score > 0.0))
}

fn without_dust(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

fn points_of(element: Element) -> Result<f64> {
    let text = element.attribute("points").unwrap_or("0");
    let points = text.parse().ok().filter(|points| (0.0..=MAX_POINTS).contains(points));
    points.ok_or_else(|| element.error(format!("points={text:?} must be a number from 0 to {MAX_POINTS}")))
}

fn each_test(name: &str, indices: &[usize], points: &[f64]) -> Group {
    Group {
        name: name.to_owned(),
        members: indices.iter().map(|&index| Member::Case { index, points: points[index] }).collect(),
        combine: Combine::Sum,
        max_score: without_dust(indices.iter().map(|&index| points[index]).sum()),
        requires: Vec::new(),
    }
}

fn declared_group(element: Element, tests: &[Test], points: &[f64]) -> Result<Group> {
    element.allow_only(&["dependencies"])?;
    let name = element.required("name")?;
    let indices = in_group(tests, Some(name));
    let summed = each_test(name, &indices, points);
    let group = match element.attribute("points-policy").unwrap_or("each-test") {
        "each-test" => summed,
        "complete-group" => {
            let stated = Some(points_of(element)?).filter(|&stated| stated > 0.0 && !indices.is_empty());
            Group::of_cases(name, &indices, stated.unwrap_or(summed.max_score), Combine::Min)
        }
        other => return Err(element.unsupported(format!("the points-policy {other:?}"))),
    };
    let requires = element.all("dependencies/dependency").into_iter().map(|other| Ok(other.required("group")?.into()));
    Ok(Group { requires: requires.collect::<Result<_>>()?, ..group })
}

/// As written, except that a group comes after those it depends on.
fn in_dependency_order(mut waiting: Vec<Group>, testset: Element) -> Result<Vec<Group>> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |group: &Group| waiting.iter().all(|other| !group.requires.contains(&other.name));
        let Some(ready) = waiting.iter().position(is_ready) else {
            let names = waiting.iter().map(|group| &*group.name).collect::<Vec<_>>().join(", ");
            return Err(testset.child("groups")?.error(format!("the dependencies of the groups {names} form a cycle")));
        };
        ordered.push(waiting.remove(ready));
    }
    Ok(ordered)
}
