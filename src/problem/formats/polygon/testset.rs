//! The tests of a package, as cases.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::programs::{Programs, TESTSET};
use super::xml::Element;
use crate::files::text;
use crate::model::{Case, Checker, CheckerProgram, Draft, Validator};

const WIDEST_NUMBER: usize = 20;

pub struct Test<'a> {
    pub element: Element<'a>,
    pub group: Option<&'a str>,
}

pub fn tests(testset: Element<'_>) -> Result<Vec<Test<'_>>> {
    testset.allow_only(
        "time-limit memory-limit test-count input-path-pattern output-path-pattern \
         answer-path-pattern tests groups",
    )?;
    let listed = testset.child("tests")?;
    listed.allow_only("test")?;
    let tests: Vec<_> = listed.children().map(|element| Test { element, group: element.attribute("group") }).collect();
    if let Some(count) = testset.optional("test-count")?
        && count.whole_number()? != tests.len() as u64
    {
        return Err(count.error(format!("<test-count> is {}, but <tests> lists {}", count.text(), tests.len())));
    }
    if tests.is_empty() { Err(listed.error("the package has no tests")) } else { Ok(tests) }
}

pub fn in_group(tests: &[Test], group: Option<&str>) -> Vec<usize> {
    (0..tests.len()).filter(|&index| tests[index].group == group).collect()
}

pub fn cases(testset: Element, tests: &[Test], programs: &Programs, problem: &Draft) -> Result<Vec<Case>> {
    let (inputs, answers) = (testset.child("input-path-pattern")?, testset.child("answer-path-pattern")?);
    let is_told_group = checkers_of(&mut problem.checker.clone()).iter().any(asks_for_group);
    let groups =
        testset.all("groups/group").into_iter().filter(|group| group.attribute("feedback-policy") == Some("none"));
    let without_feedback: Vec<_> = groups.filter_map(|group| group.attribute("name")).map(Some).collect();
    let case = |(test, number): (&Test, usize)| {
        let ((name, input), (_, answer)) = (numbered(inputs, number)?, numbered(answers, number)?);
        let recipe = match test.element.attribute("method").unwrap_or("manual") {
            "manual" | "generated" if input.is_file() => None,
            "generated" => Some(programs.recipe(test.element)?),
            "manual" => return Err(test.element.error(format!("test {number} is missing: {}", input.display()))),
            other => return Err(test.element.unsupported(format!("the method {other:?}"))),
        };
        let group: Vec<String> = test.group.iter().flat_map(|&name| ["--group".into(), name.into()]).collect();
        let in_group = |validator: &Validator| Validator {
            arguments: [&validator.arguments[..], &group].concat(),
            ..validator.clone()
        };
        let checker = is_told_group.then(|| {
            let mut checker = problem.checker.clone();
            for program in checkers_of(&mut checker) {
                program.arguments = [&["--testset".into(), TESTSET.into()], &group[..]].concat();
            }
            Arc::new(checker)
        });
        let (has_answer, sample) = (answer.is_file(), test.element.flag("sample")?);
        Ok(Case {
            recipe,
            checker,
            sample,
            hidden: !sample || without_feedback.contains(&test.group),
            validators: test.group.map(|_| problem.validators.iter().map(in_group).collect()),
            ..Case::new(&name, input, answer, has_answer)
        })
    };
    tests.iter().zip(1..).map(case).collect()
}

/// Only a checker that asks for its group gets `--group`, which older testlib takes for a report file's name.
fn asks_for_group(program: &CheckerProgram) -> bool {
    let signs = ["checker.group", "checker.testset", "getGroup", "getTestset"];
    text::read(&program.source.path).is_ok_and(|code| signs.iter().any(|sign| code.contains(sign)))
}

/// Returns the checkers without the interactor, since testlib allows an interactor no `--testset` or `--group`.
fn checkers_of(checker: &mut Checker) -> &mut [CheckerProgram] {
    match checker {
        Checker::Compare(_) => &mut [],
        Checker::Programs(programs) => programs,
        Checker::Interactive { then, .. } => then.as_mut_slice(),
    }
}

/// Splits a pattern into the text before `%02d` or `%d`, the width, and the text after.
fn parts(pattern: &str) -> Option<(&str, usize, &str)> {
    let (before, rest) = pattern.split_once('%')?;
    let (width, after) = rest.split_once('d')?;
    let width = if width.is_empty() { 0 } else { width.strip_prefix('0')?.parse().ok()? };
    (width <= WIDEST_NUMBER && !after.contains('%')).then_some((before, width, after))
}

/// Returns the number as the pattern spells it, and the path with that number.
fn numbered(pattern: Element, number: usize) -> Result<(String, PathBuf)> {
    let text = pattern.text();
    let malformed = || pattern.error(format!("the pattern {text:?} must hold one number, as tests/%02d does"));
    let (before, width, after) = parts(&text).ok_or_else(malformed)?;
    let name = format!("{number:0width$}");
    let path = pattern.resolve(&format!("{before}{name}{after}"))?;
    Ok((name, path))
}
