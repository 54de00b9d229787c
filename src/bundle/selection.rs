//! Picks the files of a submission that are meant for one problem, by the problem's `entry` or its name.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::entry::{self, Guess};
use super::file::without_txt;
use super::fit::{self, Fit};
use super::mentions;
use crate::files::digest::Digest;
use crate::files::{archive, text, tree};
use crate::language::{Languages, NotBuilt, script_text};
use crate::model::{BuildRules, EntryRule};

const DRAFT_FOLDERS: [&str; 5] = ["old", "backup", "bak", "draft", "drafts"];

/// A submission's files, relative to `top`.
#[derive(Default)]
pub struct Selection {
    pub top: PathBuf,
    pub names: Vec<PathBuf>,
    /// Those that the entry names. If there are none, it is guessed.
    pub named: Vec<PathBuf>,
    /// The submission's folder for this problem; empty if it has none.
    pub folder: PathBuf,
    pub guess: Option<Guess>,
}

/// What a file may be the program as, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Source,
    ShellScript,
    /// It has no extension, and a `#!` line.
    Script,
    Header,
    Binary,
}

type FitOf = fn(&EntryRule, &Path) -> Option<Fit>;

struct Selector<'a> {
    rules: &'a BuildRules,
    rule: &'a EntryRule,
    top: &'a Path,
    names: &'a [PathBuf],
    languages: &'a Languages,
}

/// `names` are all of the submission's files.
pub fn select(
    top: &Path,
    names: Vec<PathBuf>,
    rules: &BuildRules,
    languages: &Languages,
) -> Result<Selection, NotBuilt> {
    let Some(rule) = &rules.entry else { return Ok(Selection { top: top.into(), names, ..Selection::default() }) };
    let selector = Selector { rules, rule, top, names: &names, languages };
    let programs: Vec<_> = names.iter().map(PathBuf::as_path).filter(|name| selector.form(name).is_some()).collect();
    let folder = selector.folder(&programs)?;
    let is_ours =
        |name: &&Path| folder.map_or_else(|| !selector.is_filed_elsewhere(name), |(own, _)| name.starts_with(own));
    let ours: Vec<_> = programs.iter().copied().filter(is_ours).collect();
    let (named, guess) = match selector.files(&ours, folder.is_some())? {
        (named, _) if named.is_empty() => selector.without_name(&ours, folder.map(|(own, _)| own))?,
        found => found,
    };
    let by_folder = folder.filter(|(_, fit)| *fit < Fit::Exact).map(|(own, _)| selector.guess(own, true));
    let (named, folder) = (Vec::from_iter(named.into_iter().map(PathBuf::from)), folder.map(|(own, _)| own));
    // A Makefile may need any of the files.
    let names = if rules.lines.is_some() { names.clone() } else { selector.without_others(&named, folder) };
    let folder = folder.unwrap_or(Path::new("")).into();
    Ok(Selection { top: top.into(), names, named, folder, guess: guess.or(by_folder) })
}

impl<'a> Selector<'a> {
    fn wanted(&self) -> &str {
        self.rule.glob.as_ref().unwrap_or(&self.rule.name)
    }

    fn guess(&self, taken: &Path, is_near: bool) -> Guess {
        Guess { message: format!("{} is taken for {}", taken.display(), self.wanted()), is_near }
    }

    /// How well it fits this problem, unless it may as well be meant for another. Two problems may ask for one file.
    fn fit(&self, path: &Path, fit_of: FitOf) -> Option<Fit> {
        let best_other = self
            .rules
            .assignment_entries
            .iter()
            .filter(|other| *other != self.rule)
            .filter_map(|other| fit_of(other, path))
            .max();
        fit_of(self.rule, path).filter(|&own| Some(own) > best_other || (own >= Fit::Exact && Some(own) == best_other))
    }

    fn is_others(&self, path: &Path, fit_of: FitOf) -> bool {
        self.rules
            .assignment_entries
            .iter()
            .filter(|other| *other != self.rule)
            .any(|other| fit_of(other, path) > fit_of(self.rule, path))
    }

    /// Whether a file lies in another problem's folder, and its own name does not speak against that.
    fn is_filed_elsewhere(&self, name: &Path) -> bool {
        let holds = |other: &EntryRule| {
            folders_of(name).any(|folder| fit::of_folder(other, folder) > fit::of_folder(self.rule, folder))
        };
        let is_for = |other: &EntryRule| holds(other) && fit::of_file(other, name) >= fit::of_file(self.rule, name);
        self.rules.assignment_entries.iter().filter(|other| *other != self.rule).any(is_for)
    }

    fn is_provided(&self, name: &Path) -> bool {
        self.rules.provided.iter().any(|own| name.ends_with(&own.name))
    }

    /// `None` for data, and for the student's copy of a file that the problem provides.
    fn form(&self, name: &Path) -> Option<Form> {
        let (plain, path, provided) = (without_txt(name), self.top.join(name), &self.rules.provided);
        if self.is_provided(name) {
            None
        } else if self.languages.is_source_of_any(&plain) {
            let is_shell = self.languages.of_file(&plain).is_some_and(|own| own.is_shell());
            Some(if is_shell { Form::ShellScript } else { Form::Source })
        } else if self.languages.is_code(name) {
            // Only the staff's code can start in a header's place.
            provided.iter().any(|own| self.languages.of_file(&own.name).is_some()).then_some(Form::Header)
        } else if name.extension().is_some() {
            None
        } else {
            script_text(&path).map(|_| Form::Script).or(tree::is_native_program(&path).then_some(Form::Binary))
        }
    }

    /// The submission's folder for this problem.
    fn folder(&self, programs: &[&'a Path]) -> Result<Option<(&'a Path, Fit)>, NotBuilt> {
        let fitting_files = || programs.iter().filter_map(|name| Some((name, self.fit(name, fit::of_file)?)));
        // A folder with a problem's name may only wrap the files of the others.
        let is_wrapper = |folder: &Path| {
            programs.iter().any(|name| name.starts_with(folder) && self.is_others(name, fit::of_file))
                && !fitting_files().any(|(name, _)| name.starts_with(folder))
        };
        let is_outdone =
            |folder: &Path| fitting_files().any(|(name, fit)| fit >= Fit::Exact && !name.starts_with(folder));
        let mut folders: Vec<_> = programs.iter().flat_map(|name| folders_of(name)).collect();
        folders.sort();
        folders.dedup();
        let mut fitting: Vec<_> =
            folders.into_iter().filter_map(|own| Some((own, self.fit(own, fit::of_folder)?))).collect();
        keep_best(&mut fitting, |(folder, fit)| (Reverse(*fit), is_draft(folder), folder.components().count()));
        fitting.retain(|&(folder, fit)| !is_wrapper(folder) && (fit >= Fit::Exact || !is_outdone(folder)));
        match fitting[..] {
            [_, _, ..] => Err(entry::ambiguous(fitting.iter().map(|(folder, _)| *folder))),
            _ => Ok(fitting.pop()),
        }
    }

    /// The files that fit best.
    fn files(&self, programs: &[&'a Path], has_folder: bool) -> Result<(Vec<&'a Path>, Option<Guess>), NotBuilt> {
        let mut fitting: Vec<_> =
            programs.iter().filter_map(|&own| Some((own, self.fit(own, fit::of_file)?))).collect();
        // Where any program will do, only a source of the problem's very name says something.
        if self.rule.glob.is_none() && (has_folder || !self.rules.has_other_problems()) {
            fitting.retain(|(name, fit)| *fit >= Fit::Exact && self.form(name) < Some(Form::Script));
        }
        // A binary may be older than the source beside it.
        keep_best(&mut fitting, |(name, fit)| (self.form(name) == Some(Form::Binary), Reverse(*fit), self.form(name)));
        let Some(&(_, fit)) = fitting.first() else { return Ok((Vec::new(), None)) };
        let mut named: Vec<_> = fitting.iter().map(|(name, _)| *name).collect();
        keep_best(&mut named, |name| (is_draft(name), name.components().count()));
        if fit < Fit::Exact || self.rule.stem().is_none() {
            let guess = (fit < Fit::Exact).then(|| self.guess(named[0], true));
            return Ok((named, guess));
        }
        let (first, content) = (named[0], |name: &Path| Digest::of_file(&self.top.join(name)).ok());
        let rivals: Vec<_> =
            fitting.iter().map(|(name, _)| *name).filter(|name| content(name) != content(first)).collect();
        let is_settled_by_lines =
            self.rules.lines.is_some() && named.iter().all(|name| name.parent() == first.parent());
        if named.iter().any(|name| rivals.contains(name)) {
            return if is_settled_by_lines { Ok((named, None)) } else { Err(entry::ambiguous(named.into_iter())) };
        }
        let others = text::listed(rivals.iter().map(|name| name.display()), 5);
        let message = format!("{}, and not {others}", self.guess(first, false).message);
        Ok((vec![first], (!rivals.is_empty()).then_some(Guess { message, is_near: false })))
    }

    /// For a submission in which no file has the name. Its only program will do, unless it is for several problems.
    fn without_name(
        &self,
        programs: &[&'a Path],
        folder: Option<&Path>,
    ) -> Result<(Vec<&'a Path>, Option<Guess>), NotBuilt> {
        let mut unclaimed: Vec<_> =
            programs.iter().copied().filter(|name| !self.is_others(name, fit::of_file)).collect();
        keep_best(&mut unclaimed, |name| self.form(name));
        let has_header = self.with_exact_name().any(|name| self.languages.is_code(name) && self.form(name).is_none());
        if self.rules.has_other_problems() && folder.is_none() && (!has_header || unclaimed.is_empty()) {
            // What the other problems' programs use is no misnamed program.
            let mut used =
                self.names.iter().map(PathBuf::as_path).filter(|own| self.is_others(own, fit::of_file)).collect();
            self.add_needed(&mut used, &mut unclaimed);
            let may_be_built = self.rules.lines.is_some() && self.rule.glob.is_none() && !unclaimed.is_empty();
            return if may_be_built { Ok((Vec::new(), None)) } else { Err(self.left_out(&unclaimed)) };
        }
        let needs_name =
            self.rule.glob.is_some() && folder.is_none_or(|own| fit::of_file(self.rule, own) < Some(Fit::Exact));
        match unclaimed[..] {
            [only] => Ok((unclaimed, (needs_name || has_header).then(|| self.guess(only, has_header)))),
            [_, _, ..] if needs_name && !has_header => {
                let found = text::listed(unclaimed.iter().map(|name| name.display()), 5);
                Err(NotBuilt::Rejected(format!("there is no file {}, only {found}", self.wanted())))
            }
            _ => Ok((Vec::new(), None)),
        }
    }

    /// Of any kind, apart from what the problem provides.
    fn with_exact_name(&self) -> impl Iterator<Item = &'a PathBuf> {
        self.names
            .iter()
            .filter(move |name| fit::by_name(&self.rule.name, name) == Some(Fit::Exact) && !self.is_provided(name))
    }

    fn left_out(&self, unclaimed: &[&Path]) -> NotBuilt {
        if let Some(message) = self.with_exact_name().find_map(|name| archive::unopened(name)) {
            return NotBuilt::Fault(message);
        }
        match self.with_exact_name().next() {
            Some(other) => NotBuilt::Rejected(format!("{}: not a source file in a known language", other.display())),
            None => {
                let is_archive =
                    |name: &&PathBuf| tree::has_extension(name, "zip") || archive::unopened(name).is_some();
                let archives = self.names.iter().filter(is_archive).filter(|name| !self.is_others(name, fit::of_file));
                let unclaimed = unclaimed.iter().map(Into::into).chain(archives.cloned()).collect();
                NotBuilt::LeftOut { wanted: self.wanted().into(), unclaimed }
            }
        }
    }

    /// Leaves out what is meant for other problems and is not used by this one, and further copies of the entry.
    fn without_others(&self, named: &[PathBuf], folder: Option<&Path>) -> Vec<PathBuf> {
        let home = named.first().and_then(|name| name.parent()).or(folder).unwrap_or(Path::new(""));
        let is_named = |name: &Path| named.iter().any(|own| own == name);
        let is_copy = |name: &Path| !is_named(name) && named.iter().any(|own| own.file_name() == name.file_name());
        // Another problem's folder that holds this one's program too only wraps them all.
        let is_apart =
            |name: &Path| folders_of(name).any(|own| !home.starts_with(own) && self.is_others(own, fit::of_folder));
        let is_spare = |name: &&Path| {
            !is_named(name) && (self.is_others(name, fit::of_file) || folder.is_some_and(|own| !name.starts_with(own)))
        };
        let names = self.names.iter().map(PathBuf::as_path).filter(|name| !is_copy(name) && !is_apart(name));
        let (mut spare, mut needed) = names.partition(is_spare);
        self.add_needed(&mut needed, &mut spare);
        needed.sort();
        needed.into_iter().map(PathBuf::from).collect()
    }

    fn add_needed(&self, needed: &mut Vec<&'a Path>, spare: &mut Vec<&'a Path>) {
        let read = |name: &&Path| text::read(&self.top.join(name)).unwrap_or_default();
        mentions::add_needed(needed, spare, self.languages, |name| name, read);
    }
}

fn folders_of(name: &Path) -> impl Iterator<Item = &Path> {
    name.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty())
}

fn is_draft(name: &Path) -> bool {
    name.iter().any(|part| DRAFT_FOLDERS.iter().any(|draft| part.eq_ignore_ascii_case(draft)))
}

fn keep_best<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let best = items.iter().map(&key).min();
    items.retain(|item| Some(key(item)) == best);
}

/// The deepest folder that holds them all.
pub fn common_folder<'a>(mut names: impl Iterator<Item = &'a Path> + Clone) -> PathBuf {
    let first = names.next().into_iter().flat_map(folders_of);
    first.into_iter().find(|folder| names.clone().all(|name| name.starts_with(folder))).unwrap_or(Path::new("")).into()
}
