//! The staff's files: which of them is a driver, and where they go among a submission's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::contents::Kind;
use super::file::{BundleFile, FileRole, is_build_file, reach, usage};
use super::references::paths_in;
use super::shell_lines::{self, has_folder};
use crate::files::{text, tree};
use crate::language::{Language, Languages, Naming, NotBuilt};
use crate::model::{BuildRules, Provided};

const DRIVER_NAMES: [&str; 8] = ["main", "__main__", "index", "grader", "driver", "runner", "run", "stub"];

pub struct Staff<'a> {
    rules: &'a BuildRules,
    files: Vec<BundleFile>,
    /// For each file, its path in the problem.
    paths: Vec<PathBuf>,
    /// Any script can be started, so that it is a driver may be a guess.
    pub has_sure_driver: bool,
}

fn has_driver_name(file: &BundleFile) -> bool {
    DRIVER_NAMES.contains(&&*file.stem().to_lowercase())
}

impl<'a> Staff<'a> {
    pub fn new(rules: &'a BuildRules) -> Self {
        Self { rules, files: Vec::new(), paths: Vec::new(), has_sure_driver: false }
    }

    /// Reads more of their files, for a submission with the `own` ones.
    pub fn add(&mut self, provided: &[Provided], own: &[BundleFile], languages: &Languages) -> Result<(), NotBuilt> {
        for Provided { path, name, full_name } in provided {
            let file = BundleFile::read(path, name, FileRole::Provided, languages);
            self.files.push(file.map_err(|why| NotBuilt::Fault(why.to_string()))?);
            self.paths.push(full_name.clone());
        }
        let uses = usage(&self.files);
        let is_code = |index: usize| self.files[index].is_code();
        let reached: Vec<_> = (0..uses.len()).map(|index| reach(&uses, vec![index], is_code)).collect();
        for index in 0..self.files.len() {
            if let Some(is_sure) = self.as_driver(index, &reached, own) {
                self.files[index].role = FileRole::Driver;
                self.has_sure_driver |= is_sure;
            }
        }
        Ok(())
    }

    /// The one rule for drivers: `None` for a library, and otherwise whether the file is surely a driver.
    ///
    /// A library may have a `main` too, to test itself, unless a linker would refuse that. `reached` has, for each
    /// provided file, those that it uses, directly or not.
    fn as_driver(&self, index: usize, reached: &[BTreeSet<usize>], own: &[BundleFile]) -> Option<bool> {
        let (file, language) = (&self.files[index], self.files[index].source_language()?);
        if language.is_linked() && (language.naming == Naming::Plain || !file.has_main()) {
            let mut flags = self.rules.flags.iter().flat_map(|(_, words)| words);
            let is_enabled = |guard: &String| has_driver_name(file) || flags.any(|flag| flag.contains(guard));
            return (file.has_main() || file.references().main_guard.as_ref().is_some_and(is_enabled)).then_some(true);
        }
        let starts_it = |other: usize| {
            let is_program = self.files[other].source_language().is_some() && self.files[other].can_start();
            is_program && reached[other].contains(&index) && !reached[index].contains(&other)
        };
        if (0..reached.len()).any(starts_it) || !(file.can_start() || has_driver_name(file)) {
            return None;
        }
        let is_sure = has_driver_name(file) || reached[index].iter().any(|&part| self.calls_on(&self.files[part], own));
        let is_library = |other: &BundleFile| other.uses(file) || (language.is_linked() && other.has_main());
        (is_sure || (file.has_main() && !own.iter().any(is_library))).then_some(is_sure || language.is_linked())
    }

    /// Whether a provided file uses the submission.
    fn calls_on(&self, file: &BundleFile, own: &[BundleFile]) -> bool {
        let is_submitted =
            |name: &Path| self.files.iter().all(|provided| provided.name.file_name() != name.file_name());
        let stem = self.rules.entry.as_ref().and_then(|rule| rule.stem());
        let expected = stem.map(|stem| Path::new(stem).with_added_extension(file.name.extension().unwrap_or_default()));
        expected.is_some_and(|name| is_submitted(&name) && file.mentions(&name))
            || own.iter().any(|module| module.form.is_some() && file.uses(module) && is_submitted(&module.name))
    }

    pub fn drivers(&self) -> Vec<&BundleFile> {
        self.files.iter().filter(|file| file.role == FileRole::Driver).collect()
    }

    pub fn driver_languages(&self) -> impl Iterator<Item = &Arc<Language>> + Clone {
        self.drivers().into_iter().filter_map(BundleFile::source_language)
    }

    /// What the submission is built as. One that no driver can call is refused, or it would be judged without.
    pub fn kind_for(&self, kind: Kind) -> Result<Kind, NotBuilt> {
        // A shell script beside other code builds or tests that code.
        let is_shell = kind.language().is_some_and(|language| language.is_shell());
        let drivers = self.driver_languages().filter(|driver| is_shell || !driver.is_shell());
        let mut names: Vec<_> = drivers.clone().map(|driver| &driver.name).collect();
        names.dedup();
        let own = kind.language();
        let as_written = own.filter(|own| drivers.clone().any(|driver| own.reads(driver)));
        match as_written.or_else(|| drivers.clone().find(|driver| own.is_some_and(|own| driver.reads(own)))) {
            Some(language) => Ok(Kind::Code(language.clone())),
            None if names.is_empty() => Ok(kind),
            None => Err(NotBuilt::Rejected(format!(
                "this problem's driver needs a program in {}, not {}",
                text::listed(names, 5),
                own.map_or("a binary or another script", |language| &language.name)
            ))),
        }
    }

    /// The shell lines and the provided Makefiles, which say where they expect files to be.
    pub fn build_text(&self) -> String {
        let build_files = self.files.iter().filter(|file| is_build_file(&file.name));
        let lines = self.rules.lines.iter().map(|lines| lines.text());
        lines.chain(build_files.map(|file| file.references().code.clone())).collect::<Vec<_>>().join("\n")
    }

    /// Gives the `lead` the name that a driver or a shell line knows it by, unless some code needs it under its own.
    pub fn rename(&self, files: &mut Vec<BundleFile>, lead: usize) {
        let file = &files[lead];
        let Some(name) = self.expected_name(file).map(|name| file.name.with_file_name(name)) else { return };
        let is_used_by = |users: &[BundleFile]| {
            users.iter().any(|user| user.uses(file)) && !file.stem().eq_ignore_ascii_case(&tree::stem_of(&name))
        };
        let keeps_name = match file.source_language() {
            _ if files.iter().any(|other| other.name == name) => true,
            // A class keeps its name whatever its file is called.
            Some(language) if language.naming != Naming::Plain => {
                !file.references().outline.declared.contains(&tree::stem_of(&name))
            }
            _ if is_used_by(&self.files) => true,
            // A script can have both names.
            Some(language) if language.is_interpreted() && self.rules.lines.is_none() && is_used_by(files) => {
                files.push(file.clone());
                false
            }
            _ => is_used_by(files),
        };
        if !keeps_name {
            files[lead].name = name;
        }
    }

    fn expected_name(&self, file: &BundleFile) -> Option<PathBuf> {
        let rule = self.rules.entry.as_ref().filter(|_| file.role == FileRole::Named)?;
        let written = file.name.extension().unwrap_or_default().to_string_lossy().into_owned();
        let is_as_listed = file.language.as_ref().is_some_and(|language| language.extensions.contains(&written));
        let extension = if is_as_listed { written } else { written.to_lowercase() };
        let by_stem = Path::new(rule.stem()?).with_added_extension(&extension);
        match (&rule.glob, &self.rules.lines) {
            (Some(glob), _) if file.source_language().is_none() && !glob.contains(['*', '?', '[']) => {
                Some(tree::name_of(glob.as_ref()).into())
            }
            (None, Some(lines)) => {
                let (lines, text) = (lines.text(), self.build_text());
                let is_provided = |word: &&str| self.files.iter().any(|provided| provided.name == Path::new(word));
                let named =
                    shell_lines::files_named(&lines, &extension).find(|word| !is_provided(word)).map(PathBuf::from);
                let is_mentioned = |stem: &str| paths_in(&text).any(|word| tree::stem_of(word.as_ref()) == stem);
                let is_known = paths_in(&text).any(|word| Path::new(word).file_name() == file.name.file_name());
                let by_problem =
                    || is_mentioned(&rule.name) || self.files.iter().any(|provided| provided.mentions(&by_stem));
                if is_known { None } else { named.or_else(|| by_problem().then(|| by_stem.clone())) }
            }
            _ => Some(by_stem),
        }
    }

    /// Puts their files in `home`, each by its own name and by its path in the problem.
    pub fn lay_over(self, files: &mut Vec<BundleFile>, home: &Path) {
        let has_lines = self.rules.lines.is_some();
        let build_files = files.iter().filter(|file| has_lines && is_build_file(&file.name));
        let text = build_files.fold(self.build_text(), |text, file| text + "\n" + &file.text());
        for (file, path) in self.files.into_iter().zip(&self.paths) {
            let folder = path.iter().next().unwrap_or_default().to_string_lossy();
            let is_package = self.paths.contains(&Path::new(&*folder).join("__init__.py"));
            if *path == file.name || is_package || (has_lines && has_folder(&text, &folder)) {
                place(files, BundleFile { name: path.clone(), ..file }, home, has_lines);
                continue;
            }
            // A build line that compiles every source below its folder must not find one twice.
            let is_compiled = file.source_language().is_some_and(|language| !language.is_interpreted());
            if !(has_lines && is_compiled) || paths_in(&text).any(|word| word == folder) {
                let copy = BundleFile { role: FileRole::Provided, language: None, form: None, ..file.clone() };
                place(files, BundleFile { name: path.clone(), ..copy }, home, true);
            }
            place(files, file, home, has_lines);
        }
    }
}

/// The file replaces what is in its way and, unless `keeps_copies`, the author's copies of its code wherever those lie.
pub fn place(files: &mut Vec<BundleFile>, file: BundleFile, home: &Path, keeps_copies: bool) {
    let is_makefile = |name: &Path| ["makefile", "gnumakefile"].contains(&&*tree::name_of(name).to_lowercase());
    let name = home.join(&file.name);
    files.retain(|other| {
        let is_other_makefile = is_makefile(&name) && is_makefile(&other.name) && other.name.parent() == name.parent();
        let is_copy =
            !keeps_copies && file.language.is_some() && !other.is_provided() && other.name.ends_with(&file.name);
        !(is_other_makefile || is_copy || other.name.starts_with(&name) || name.starts_with(&other.name))
    });
    files.push(BundleFile { own_name: name.clone(), name, ..file });
}

/// The index of the driver for a program in this language, if there is one.
pub fn driver(files: &[BundleFile], language: &Language) -> Result<Option<usize>, NotBuilt> {
    let rank = |file: &BundleFile| {
        let own = file.source_language().filter(|own| file.role == FileRole::Driver && language.reads(own))?;
        Some((own.id == language.id, has_driver_name(file), file.has_main()))
    };
    let best = files.iter().filter_map(rank).max();
    match (0..files.len()).filter(|&index| best.is_some() && rank(&files[index]) == best).collect::<Vec<_>>()[..] {
        [first, second, ..] => {
            let [first, second] = [first, second].map(|index| files[index].own_name.display());
            let message = format!("cannot tell which of {first}, {second} is the problem's driver; call it driver");
            Err(NotBuilt::Fault(message))
        }
        ref drivers => Ok(drivers.first().copied()),
    }
}
