//! Tells by its name which problems a student's file or folder is meant for.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::file::without_txt;
use crate::files::tree;
use crate::model::EntryRule;

/// How well a name fits what a problem asks for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The wanted name is inside it, with so many words and numbers: `ann_P1 (2).py` has the two of `p1`.
    Near(usize),
    Exact,
    /// It matches a glob such as `*.py`, and is named after the problem too.
    GlobAndName,
}

/// A name in small letters.
struct Name {
    whole: String,
    stem: String,
    /// `Ex01-b` has `ex`, `1` and `b`.
    parts: Vec<String>,
}

impl Name {
    fn new(whole: &str, stem: &str) -> Self {
        let characters: Vec<_> = stem.to_lowercase().chars().collect();
        let runs =
            characters.chunk_by(|a, b| (a.is_numeric(), a.is_alphabetic()) == (b.is_numeric(), b.is_alphabetic()));
        let parts = runs
            .filter(|run| run[0].is_alphanumeric())
            .map(|run| run.iter().skip_while(|digit| **digit == '0').collect());
        Self { whole: whole.to_lowercase(), stem: stem.to_lowercase(), parts: parts.collect() }
    }

    fn fit(&self, wanted: &Self) -> Option<Fit> {
        let has_parts =
            || !wanted.parts.is_empty() && self.parts.windows(wanted.parts.len()).any(|run| run == wanted.parts);
        let is_test = || self.parts.iter().any(|part| part == "test" || part == "tests");
        match self.whole == wanted.whole || self.stem == wanted.whole {
            true => Some(Fit::Exact),
            false => (has_parts() && !is_test()).then_some(Fit::Near(wanted.parts.len())),
        }
    }
}

/// An [`EntryRule`], prepared for many names.
struct Wanted {
    problem: Name,
    stem: Option<Name>,
    glob: Option<Pattern>,
}

impl Wanted {
    fn new(rule: &EntryRule) -> Self {
        let glob = rule.glob.as_deref().and_then(|glob| Pattern::new(glob).ok());
        Self { problem: Name::new(&rule.name, &rule.name), stem: rule.stem().map(|stem| Name::new(stem, stem)), glob }
    }

    fn fit_of_file(&self, path: &Path, name: &Name) -> Option<Fit> {
        let Some(glob) = &self.glob else { return name.fit(&self.problem) };
        let path = without_txt(path);
        let matches = |path: &Path| tree::ends_in_match(path, glob, false);
        if matches(&path) || (!glob.as_str().contains('.') && matches(&path.with_extension(""))) {
            let is_named = self.stem.is_none() && name.fit(&self.problem).is_some();
            return Some(if is_named { Fit::GlobAndName } else { Fit::Exact });
        }
        let by_stem =
            self.stem.as_ref().filter(|stem| name.fit(stem).is_some()).map(|stem| Fit::Near(stem.parts.len()));
        by_stem.or(name.fit(&self.problem).map(|_| Fit::Near(0)))
    }

    fn fit_of_folder(&self, name: &Name) -> Option<Fit> {
        name.fit(&self.problem).max(self.stem.as_ref().and_then(|stem| name.fit(stem)).filter(|fit| *fit == Fit::Exact))
    }
}

/// For each file and folder: the best fit of its name, and the indices of the problems that it fits so well.
#[derive(Default)]
pub struct Owners(HashMap<PathBuf, (Fit, Vec<usize>)>);

impl Owners {
    pub fn new(files: &[PathBuf], rules: &[EntryRule]) -> Self {
        let wanted: Vec<_> = rules.iter().map(Wanted::new).collect();
        let folders: BTreeSet<_> = files.iter().flat_map(|file| tree::folders_above(file)).collect();
        let best = |(path, is_file): (&Path, bool)| {
            let name = Name::new(&tree::name_of(path), &tree::stem_of(&without_txt(path)));
            let fit =
                |wanted: &Wanted| if is_file { wanted.fit_of_file(path, &name) } else { wanted.fit_of_folder(&name) };
            let fits: Vec<_> = wanted.iter().map(fit).collect();
            let best = (*fits.iter().max()?)?;
            Some((path.to_owned(), (best, (0..fits.len()).filter(|&problem| fits[problem] == Some(best)).collect())))
        };
        let paths = files.iter().map(|file| (&**file, true)).chain(folders.into_iter().map(|folder| (folder, false)));
        Self(paths.filter_map(best).collect())
    }

    pub fn of(&self, path: &Path) -> &[usize] {
        self.0.get(path).map_or(&[], |(_, problems)| problems)
    }

    /// `None` if the name may as well be meant for another problem. Two problems may ask for one and the same file.
    pub fn fit(&self, path: &Path, problem: usize) -> Option<Fit> {
        let (fit, problems) = self.0.get(path)?;
        (problems.contains(&problem) && (*fit >= Fit::Exact || problems.len() == 1)).then_some(*fit)
    }
}
