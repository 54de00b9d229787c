//! How `problem.toml` says that outputs are judged: checker, interactor and the files that programs use.

use std::path::Path;

use anyhow::{Result, ensure};

use super::config::Config;
use super::document::Document;
use crate::model::{
    Checker, CheckerProgram, Comparison, Convention, Limits, MissingAnswers, Problem, Scale, Source, parse_time,
};

pub fn apply(problem: &mut Problem, config: &Config, document: &Document) -> Result<()> {
    let convention = config.convention.as_ref().map(|convention| *convention.get_ref()).unwrap_or_default();
    let root = &problem.root;
    let checker = document.convert(&config.checker, |text| checker(text, root, convention))?;
    let interactive = document.convert(&config.interactor, |text| interactive(text, root, convention, &checker))?;
    problem.checker = interactive.or(checker).unwrap_or_default();
    problem.missing_answers = missing_answers_in_dialogue(problem).unwrap_or_default();

    let needs_program = |key: &str| {
        ensure!(!problem.checker.programs().is_empty(), "{key} needs a checker program or an interactor");
        Ok(())
    };
    document.convert(&config.convention, |_| needs_program("convention"))?;
    let scale = document.convert(&config.checker_scale, |&scale| {
        ensure!(scale > 0.0 && scale.is_finite(), "{scale} is out of range; checker_scale is a number above 0");
        needs_program("checker_scale").map(|()| Scale::OutOf(scale))
    })?;
    if let Some(scale) = scale {
        problem.cases.iter_mut().for_each(|case| case.scale = scale);
    }
    let time = document.convert(&config.checker_time_limit, |amount| parse_time(&amount.text()))?;
    problem.tool_limits = time.map(|time| Limits { time, ..Limits::TOOL });
    problem.input_file = document.convert(&config.input_file, |name| plain_file_name(name))?;
    problem.output_file = document.convert(&config.output_file, |name| plain_file_name(name))?;
    Ok(())
}

/// An interactive problem needs no answer files. A checker of the log may compare it with the reference's.
pub fn missing_answers_in_dialogue(problem: &Problem) -> Option<MissingAnswers> {
    let Checker::Interactive { then, .. } = &problem.checker else { return None };
    let is_compared = then.is_some() && problem.reference.is_some();
    Some(if is_compared { MissingAnswers::ComeFromReference } else { MissingAnswers::AreEmpty })
}

pub fn plain_file_name(name: &str) -> Result<String> {
    let is_plain = !matches!(name, "" | "." | "..") && !name.contains(['/', '\\', '\0']);
    ensure!(is_plain, "{name:?} must be a plain file name, such as \"input.txt\"");
    Ok(name.to_owned())
}

fn program(text: &str, root: &Path, convention: Convention) -> Option<CheckerProgram> {
    let path = Some(root.join(text)).filter(|path| !text.is_empty() && path.exists())?;
    Some(CheckerProgram { source: Source::at(path), convention, arguments: Vec::new() })
}

fn checker(text: &str, root: &Path, convention: Convention) -> Result<Checker, String> {
    if let Some(comparison) = Comparison::parse(text) {
        return comparison.map(Checker::Compare);
    }
    program(text, root, convention).map(|program| Checker::Programs(vec![program])).ok_or_else(|| {
        format!("{text:?} is not a checker; choose tokens, lines, exact, float, float:1e-6 or a program that exists")
    })
}

fn interactive(text: &str, root: &Path, convention: Convention, checker: &Option<Checker>) -> Result<Checker, String> {
    let interactor = program(text, root, convention)
        .ok_or_else(|| format!("the interactor {text:?} does not exist in {}", root.display()))?;
    let then = match (convention, checker) {
        (Convention::Cms, _) => return Err("an interactor in the cms convention is not supported".into()),
        (_, None) => None,
        (Convention::Testlib, Some(Checker::Programs(programs))) => programs.first().cloned(),
        _ => return Err("only a testlib checker program can follow an interactor; remove the key checker".into()),
    };
    Ok(Checker::Interactive { interactor, then })
}
