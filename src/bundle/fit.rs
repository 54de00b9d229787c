//! How well the name of a student's file or folder fits what a problem asks for.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::file::without_txt;
use crate::files::tree;
use crate::model::EntryRule;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It has the name inside it, with so many words and numbers: `ann_P1 (2).py` has the two of `p1`.
    Near(usize),
    Exact,
    /// It matches a glob such as `*.py`, and is named after the problem too.
    Twice,
}

/// `Ex01-b` has `ex`, `1` and `b`.
fn parts(name: &str) -> Vec<String> {
    let characters: Vec<_> = name.to_lowercase().chars().collect();
    let runs = characters.chunk_by(|a, b| (a.is_numeric(), a.is_alphabetic()) == (b.is_numeric(), b.is_alphabetic()));
    runs.filter(|run| run[0].is_alphanumeric()).map(|run| run.iter().skip_while(|own| **own == '0').collect()).collect()
}

/// How the last part of a path fits a name, with or without its extension.
pub fn by_name(wanted: &str, path: &Path) -> Option<Fit> {
    let (name, stem) = (tree::name_of(path), tree::name_of(&without_txt(path).with_extension("")));
    if [&name, &stem].iter().any(|own| own.to_lowercase() == wanted.to_lowercase()) {
        return Some(Fit::Exact);
    }
    let (own, wanted) = (parts(&stem), parts(wanted));
    let is_test = own.iter().any(|part| matches!(&**part, "test" | "tests"));
    (!is_test && !wanted.is_empty() && own.windows(wanted.len()).any(|run| run == wanted))
        .then_some(Fit::Near(wanted.len()))
}

pub fn of_file(rule: &EntryRule, path: &Path) -> Option<Fit> {
    let Some(glob) = &rule.glob else { return by_name(&rule.name, path) };
    let options = MatchOptions { case_sensitive: false, require_literal_separator: true, ..MatchOptions::new() };
    let pattern = Pattern::new(&format!("**/{glob}")).ok()?;
    let (path, is_bare) = (without_txt(path), !glob.contains('.'));
    if pattern.matches_path_with(&path, options)
        || (is_bare && pattern.matches_path_with(&path.with_extension(""), options))
    {
        let is_named = rule.stem().is_none() && by_name(&rule.name, &path).is_some();
        return Some(if is_named { Fit::Twice } else { Fit::Exact });
    }
    let by_stem = rule.stem().and_then(|stem| Some((by_name(stem, &path)?, stem)));
    by_stem.map(|(_, stem)| Fit::Near(parts(stem).len())).or_else(|| by_name(&rule.name, &path).map(|_| Fit::Near(0)))
}

pub fn of_folder(rule: &EntryRule, path: &Path) -> Option<Fit> {
    by_name(&rule.name, path).max(rule.stem().and_then(|stem| by_name(stem, path)).filter(|own| *own == Fit::Exact))
}
