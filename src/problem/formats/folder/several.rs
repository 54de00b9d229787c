//! Tells a folder of several problems from one problem whose cases lie in several folders.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use regex::regex;

use crate::files::digest::Digest;
use crate::files::{text, tree};
use crate::model::{Case, Decision, Draft, FindingKind};
use crate::problem::names::{listing, naming};

/// Only so many inputs are compared, and only up to this size, so that loading stays quick.
const MOST_INPUTS_COMPARED: usize = 500;
const MAX_COMPARED_BYTES: u64 = 16 << 10;

/// Whether the name is like `A`, `p1` or `Exercise 2`.
fn is_named_like_problem(name: &str) -> bool {
    let lettered = regex!(r"^(?:[A-Z]|(?i:problem)(?:[A-Z]|[ _-][a-zA-Z]))$");
    let numbered = regex!(r"^(?i:p|q|ex|prob|problem|exercise|question|task|lab|hw|문제)[ _-]?\d+[a-z]?$");
    lettered.is_match(name) || numbered.is_match(name)
}

/// The folders from the one below the problem's down to that of the case.
fn folders_of<'a>(case: &'a Case, root: &Path) -> Vec<&'a Path> {
    let mut folders: Vec<_> = case.input.ancestors().skip(1).take_while(|above| *above != root).collect();
    folders.reverse();
    folders
}

/// A folder is a problem of its own if it has settings or a folder such as `tests`, or is named like one.
fn by_shape(problem: &Draft, settings: &BTreeSet<&PathBuf>) -> BTreeSet<PathBuf> {
    let configured: HashSet<_> = settings.iter().map(|path| tree::folder_of(path)).collect();
    let problem_of = |case: &Case| {
        let folders = folders_of(case, &problem.root);
        // With a lone `input.txt`, the folder is the case.
        let is_lone =
            naming::input(&tree::name_of(&case.input)).is_some_and(|input| input.naming == naming::InputName::Lone);
        let is_problem = |&index: &usize| match folders.get(index + 1) {
            _ if configured.contains(folders[index]) => true,
            Some(inner) => listing::is_generic(inner) || is_named_like_problem(&tree::name_of(folders[index])),
            None => !is_lone && is_named_like_problem(&tree::name_of(folders[index])),
        };
        (0..folders.len()).find(is_problem).map(|index| folders[index].to_owned())
    };
    let mut firsts: Vec<_> = problem.cases.iter().collect();
    firsts.dedup_by_key(|case| case.input.parent());
    firsts.into_iter().filter_map(problem_of).collect()
}

/// Two cases in different folders that no program could both pass.
fn contradiction(problem: &Draft) -> Option<[&Case; 2]> {
    let read = |path: &Path| {
        path.metadata().ok().filter(|file| file.len() <= MAX_COMPARED_BYTES).and_then(|_| std::fs::read(path).ok())
    };
    let is_plain = |case: &&Case| case.has_input && case.has_answer && case.files.is_empty() && !case.sample;
    let cases: Vec<_> = problem.cases.iter().filter(is_plain).take(MOST_INPUTS_COMPARED).collect();
    cases.iter().find(|case| case.input.parent() != cases[0].input.parent())?;
    let mut first_with = HashMap::new();
    cases.into_iter().find_map(|case| {
        let first = *first_with.entry((Digest::of(read(&case.input)?), &case.arguments)).or_insert(case);
        let answer =
            |case: &Case| Some(text::decode(&read(&case.answer)?).split_whitespace().collect::<Vec<_>>().join(" "));
        (first.input.parent() != case.input.parent() && answer(first)? != answer(case)?).then_some([first, case])
    })
}

fn decision(root: &Path, evidence: String) -> Decision {
    let why = format!("this seems to hold several problems, as {evidence}");
    let settled_by = "put a problem.toml, which may be empty, into each of them, or here if they are one problem";
    Decision::new(FindingKind::SeveralProblems, root, why, settled_by)
}

/// Detects several problems in a folder without a `problem.toml`. Differing answers count only if `are_compared`.
pub fn in_folder(problem: &Draft, settings: &BTreeSet<&PathBuf>, are_compared: bool) -> Option<Decision> {
    let (root, problems) = (&problem.root, by_shape(problem, settings));
    if problems.len() > 1 {
        let names = problems.iter().map(|folder| folder.strip_prefix(root).unwrap_or(folder).display());
        return Some(decision(root, format!("it has the folders {}", text::listed(names, 4))));
    }
    let [first, second] = are_compared.then(|| contradiction(problem))??;
    Some(decision(root, format!("{} and {} have one input and different answers", first.name, second.name)))
}

/// Detects several problems in a folder without a `problem.toml` by students' files named after its subfolders.
pub fn in_class<'a>(problem: &Draft, handed_in: impl Iterator<Item = &'a String>) -> Option<Decision> {
    let words_of = |path: &'a String| {
        let stem = tree::name_of(&Path::new(path).with_extension("")).to_lowercase();
        stem.split(['_', '-', ' ', '.']).map(str::to_owned).collect::<Vec<_>>()
    };
    let words: HashSet<_> = handed_in.flat_map(words_of).collect();
    let tops = problem.cases.iter().filter_map(|case| Some(case.name.split_once('/')?.0));
    let is_usual = |folder: &str| listing::is_generic(Path::new(folder)) || naming::is_sample(folder);
    let is_meant = |folder: &&str| {
        folder.starts_with(char::is_alphabetic) && !is_usual(folder) && words.contains(&folder.to_lowercase())
    };
    let named: BTreeSet<_> = tops.filter(is_meant).collect();
    let evidence = format!("students' files are named after {}", text::listed(&named, 4));
    (named.len() > 1).then(|| decision(&problem.root, evidence))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problems_name_is_told_from_a_groups() {
        for name in ["A", "p1", "P_2", "ex03", "Exercise 2", "q1b", "problemA", "task1"] {
            assert!(is_named_like_problem(name), "{name}");
        }
        for name in ["a", "1", "small", "subtask1", "group2", "part1", "example1", "test3", "g1", "problems"] {
            assert!(!is_named_like_problem(name), "{name}");
        }
    }
}
