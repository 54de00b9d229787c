//! Reads those of a submission's files that are meant for one problem, by the problem's `entry` or its name.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::entry::no_program;
use super::file::{BundleFile, FileRole, Form};
use super::leftovers::{is_draft, is_unit_test};
use super::list::Listing;
use super::owners::Fit;
use crate::files::{archive, text, tree};
use crate::language::{Languages, NotBuilt};
use crate::model::{BuildRules, EntryRule};

#[derive(Default)]
pub struct Claim {
    pub files: Vec<BundleFile>,
    /// The submission's folder for this problem; empty if it has none.
    pub folder: PathBuf,
    pub guess: Option<Guess>,
}

/// A file or a folder was taken for the program, though the problem asks for another name.
#[derive(Clone, Debug)]
pub struct Guess {
    pub message: String,
    /// The names leave little doubt.
    pub is_near: bool,
}

struct Claimer<'a> {
    listing: &'a Listing,
    rules: &'a BuildRules,
    rule: &'a EntryRule,
    /// The index of the rule among those of the assignment.
    problem: usize,
    languages: &'a Languages,
}

pub fn claim(listing: &Listing, rules: &BuildRules, languages: &Languages) -> Result<Claim, NotBuilt> {
    let Some(rule) = &rules.entry else {
        let read = |name: &PathBuf| BundleFile::read(&listing.top.join(name), name, FileRole::Own, languages);
        return Ok(Claim { files: listing.names.iter().map(read).collect::<Result<_, _>>()?, ..Claim::default() });
    };
    let problem = rules.entries().iter().position(|other| other == rule).unwrap_or_default();
    let claimer = Claimer { listing, rules, rule, problem, languages };
    let folder = claimer.folder()?;
    let is_ours =
        |name: &&Path| folder.map_or_else(|| !claimer.is_filed_elsewhere(name), |folder| name.starts_with(folder));
    let ours: Vec<_> = claimer.names().filter(is_ours).filter(|name| !claimer.is_others(name)).collect();
    let (named, guess) = match claimer.best_files(&ours, folder.is_some()) {
        named if named.is_empty() => claimer.without_name(&ours, folder)?,
        named => (named.clone(), claimer.guess_if_near(named[0])),
    };
    let files = claimer.read_with_needed(&ours, &named, folder)?;
    let guess = guess.or(folder.and_then(|folder| claimer.guess_if_near(folder)));
    Ok(Claim { files, folder: folder.unwrap_or(Path::new("")).into(), guess })
}

impl<'a> Claimer<'a> {
    fn names(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        self.listing.names.iter().map(PathBuf::as_path)
    }

    fn wanted(&self) -> &str {
        self.rule.glob.as_ref().unwrap_or(&self.rule.name)
    }

    fn guess(&self, taken: &Path, is_near: bool) -> Guess {
        Guess { message: format!("{} is taken for {}", taken.display(), self.wanted()), is_near }
    }

    fn guess_if_near(&self, taken: &Path) -> Option<Guess> {
        (self.fit(taken) < Some(Fit::Exact)).then(|| self.guess(taken, true))
    }

    fn fit(&self, path: &Path) -> Option<Fit> {
        self.listing.owners.fit(path, self.problem)
    }

    fn is_others(&self, path: &Path) -> bool {
        let problems = self.listing.owners.of(path);
        !problems.is_empty() && !problems.contains(&self.problem)
    }

    /// Whether a file lies in another problem's folder, and its own name does not speak against that.
    fn is_filed_elsewhere(&self, name: &Path) -> bool {
        let owners = &self.listing.owners;
        let agrees = |problem: &usize| !owners.of(name).contains(&self.problem) || owners.of(name).contains(problem);
        tree::folders_above(name).any(|folder| self.is_others(folder) && owners.of(folder).iter().any(agrees))
    }

    fn is_provided(&self, name: &Path) -> bool {
        self.rules.provided.iter().any(|provided| name.ends_with(&provided.name))
    }

    /// `None` for data, and for the student's copy of a file that the problem provides.
    fn form(&self, name: &Path) -> Option<Form> {
        let has_staff_code = || self.rules.provided.iter().any(|file| self.languages.of_file(&file.name).is_some());
        let form = Form::of(&self.listing.top.join(name), self.languages).filter(|_| !self.is_provided(name));
        form.filter(|form| *form != Form::Header || has_staff_code())
    }

    /// The submission's folder for this problem.
    fn folder(&self) -> Result<Option<&'a Path>, NotBuilt> {
        let programs = || self.names().filter(|name| self.form(name).is_some());
        let fitting_files = || programs().filter_map(|name| Some((name, self.fit(name)?)));
        // A folder with a problem's name may only wrap the files of the others.
        let is_wrapper = |folder: &Path| {
            programs().any(|name| name.starts_with(folder) && self.is_others(name))
                && !fitting_files().any(|(name, _)| name.starts_with(folder))
        };
        let is_outdone =
            |folder: &Path| fitting_files().any(|(name, fit)| fit >= Fit::Exact && !name.starts_with(folder));
        let folders: BTreeSet<_> =
            self.names().flat_map(tree::folders_above).filter(|folder| self.fit(folder).is_some()).collect();
        let mut folders = Vec::from_iter(folders);
        folders.retain(|folder| programs().any(|name| name.starts_with(folder)));
        keep_best(&mut folders, |folder| (Reverse(self.fit(folder)), is_draft(folder), folder.iter().count()));
        folders.retain(|folder| !is_wrapper(folder) && (self.fit(folder) >= Some(Fit::Exact) || !is_outdone(folder)));
        if folders.len() > 1 {
            let names = text::listed(folders.iter().map(|folder| folder.display()), 5);
            return Err(NotBuilt::Fault(format!("cannot tell which of {names} is the program; remove the others")));
        }
        Ok(folders.pop())
    }

    /// The programs whose names fit best.
    fn best_files(&self, names: &[&'a Path], has_folder: bool) -> Vec<&'a Path> {
        let mut fitting: Vec<_> =
            names.iter().filter_map(|&name| Some((name, self.fit(name)?, self.form(name)?))).collect();
        // Where any program will do, only a source of the problem's very name says something.
        if self.rule.glob.is_none() && (has_folder || !self.rules.has_other_problems()) {
            fitting.retain(|(_, fit, form)| *fit >= Fit::Exact && *form < Form::Script);
        }
        // A binary may be older than the source beside it.
        keep_best(&mut fitting, |&(_, fit, form)| (form == Form::Binary, Reverse(fit), form));
        fitting.into_iter().map(|(name, ..)| name).collect()
    }

    /// For a submission in which no program has the name. Its only one will do, unless it is for several problems.
    fn without_name(
        &self,
        names: &[&'a Path],
        folder: Option<&Path>,
    ) -> Result<(Vec<&'a Path>, Option<Guess>), NotBuilt> {
        let mut programs: Vec<_> = names.iter().copied().filter(|name| self.form(name).is_some()).collect();
        programs.retain(|name| !self.read(name, FileRole::Own).is_ok_and(|file| is_unit_test(&file)));
        keep_best(&mut programs, |name| self.form(name));
        let has_header = self.with_problems_name().any(|name| self.languages.of_header(name).is_some());
        if self.rules.has_other_problems() && folder.is_none() && (!has_header || programs.is_empty()) {
            // What the other problems' programs use is no misnamed program.
            let others = self
                .names()
                .filter(|name| !programs.is_empty() && self.is_others(name) && self.languages.is_code(name));
            let mut used = others.filter_map(|name| self.read(name, FileRole::Spare).ok()).collect();
            self.add_needed(&mut used, &mut programs)?;
            let may_be_built = self.rules.lines.is_some() && self.rule.glob.is_none() && !programs.is_empty();
            return if may_be_built { Ok((Vec::new(), None)) } else { Err(self.left_out(programs)) };
        }
        let is_named_by_glob = |folder| self.rule.glob.as_deref() == Some(&tree::name_of(folder));
        let needs_name = self.rule.glob.is_some() && !folder.is_some_and(is_named_by_glob);
        match programs[..] {
            [only] => Ok((programs, (needs_name || has_header).then(|| self.guess(only, has_header)))),
            [_, _, ..] if needs_name && !has_header => {
                let found = text::listed(programs.iter().map(|name| name.display()), 5);
                Err(NotBuilt::Rejected(format!("there is no file {}, only {found}", self.wanted())))
            }
            _ => Ok((Vec::new(), None)),
        }
    }

    fn with_problems_name(&self) -> impl Iterator<Item = &'a Path> {
        self.names().filter(|name| tree::stem_of(name).eq_ignore_ascii_case(&self.rule.name) && !self.is_provided(name))
    }

    fn left_out(&self, mut unclaimed: Vec<&'a Path>) -> NotBuilt {
        if let Some(name) = self.with_problems_name().next() {
            return self.read(name, FileRole::Own).map_or_else(|why| why, |file| no_program(&[file]));
        }
        unclaimed.extend(self.names().filter(|name| archive::has_archive_name(name) && !self.is_others(name)));
        NotBuilt::LeftOut { wanted: self.wanted().into(), unclaimed: unclaimed.into_iter().map(Into::into).collect() }
    }

    fn read(&self, name: &Path, role: FileRole) -> Result<BundleFile, NotBuilt> {
        BundleFile::read(&self.listing.top.join(name), name, role, self.languages)
    }

    /// This problem's files, and those of the rest that it uses. A Makefile may need any of them.
    fn read_with_needed(
        &self,
        ours: &[&Path],
        named: &[&Path],
        folder: Option<&Path>,
    ) -> Result<Vec<BundleFile>, NotBuilt> {
        let home = named.first().and_then(|name| name.parent()).or(folder).unwrap_or(Path::new(""));
        // Another problem's folder that holds this one's program too only wraps them all.
        let is_apart =
            |name: &Path| tree::folders_above(name).any(|above| !home.starts_with(above) && self.is_others(above));
        let (mut files, mut spare) = (Vec::new(), Vec::new());
        for name in self.names() {
            if named.binary_search(&name).is_ok() {
                files.push(self.read(name, FileRole::Named)?);
            } else if ours.binary_search(&name).is_ok() && !is_apart(name) && !self.is_provided(name) {
                files.push(self.read(name, FileRole::Own)?);
            } else if self.rules.lines.is_some()
                || (!is_apart(name) && !self.is_others(name) && name.starts_with(folder.unwrap_or(Path::new(""))))
            {
                files.push(self.read(name, FileRole::Spare)?);
            } else if !is_apart(name) {
                spare.push(name);
            }
        }
        self.add_needed(&mut files, &mut spare)?;
        Ok(files)
    }

    /// Moves to `files` those of the `spare` ones that they mention, and those that these mention in turn.
    fn add_needed(&self, files: &mut Vec<BundleFile>, spare: &mut Vec<&'a Path>) -> Result<(), NotBuilt> {
        let mut next = 0;
        while next < files.len() && !spare.is_empty() {
            let needed: Vec<_> =
                spare.extract_if(.., |name| files[next].is_code() && files[next].mentions(name)).collect();
            files.extend(needed.iter().map(|name| self.read(name, FileRole::Spare)).collect::<Result<Vec<_>, _>>()?);
            next += 1;
        }
        Ok(())
    }
}

fn keep_best<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let best = items.iter().map(&key).min();
    items.retain(|item| Some(key(item)) == best);
}
