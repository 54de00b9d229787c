//! Everything that a program is built from: its own files, then the problem's overlay, then the entry.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use log::info;

use super::entry::{self, Start};
use super::file::{BundleFile, is_build_file};
use super::follow::{self, Followed, Surroundings};
use super::library::Library;
use super::mentions;
use super::own_files::{self, Kind};
use super::provided::Staff;
use super::selection::Selection;
use super::shell_lines::{self, Lines};
use crate::files::digest::{Digest, Key};
use crate::files::{text, tree};
use crate::language::{Language, Languages, NotBuilt};
use crate::model::{ALL_LANGUAGES, BuildRules, EntryRule, Role, ShellLines, Source, show_size};

#[derive(Clone, Debug)]
pub struct Bundle {
    /// For messages.
    pub name: String,
    pub kind: Kind,
    pub files: Vec<BundleFile>,
    pub start: Start,
    /// Set if the problem says how it is built and run.
    pub lines: Option<Lines>,
    pub followed: Followed,
}

impl Bundle {
    fn new(name: String, kind: Kind, files: Vec<BundleFile>, start: Start) -> Self {
        Self { name, kind, files, start, lines: None, followed: Followed::default() }
    }

    pub fn read(source: &Source, around: Surroundings) -> Result<Self, NotBuilt> {
        let has_script =
            |script| matches!(source.role, Role::Tool { uses_scripts: true, .. }) && source.path.join(script).is_file();
        let mut bundle = if has_script("build") || has_script("run") {
            Self::scripted(source, has_script("build"), around.languages)?
        } else {
            Self::assemble(source, around)?
        };
        for (name, value) in &source.rules.constants {
            for file in bundle.files.iter_mut().filter(|file| str::from_utf8(&file.bytes).is_ok()) {
                file.bytes = file.text().replace(&format!("{{{{{name}}}}}"), value).into();
            }
        }
        Ok(bundle)
    }

    fn assemble(source: &Source, around: Surroundings) -> Result<Self, NotBuilt> {
        let Surroundings { languages, is_secret, .. } = around;
        let (name, rules) = (tree::name_of(&source.path), &*source.rules);
        let selection = own_files::select(source, languages, is_secret)?;
        let staff = Staff::read(rules, &selection, languages)?;
        if let Some(lines) = &rules.lines {
            return Self::with_lines(source, selection, staff, lines, languages);
        }
        let of_headers = staff.driver_languages().find(|language| !language.headers.is_empty());
        let (kind, mut files) = own_files::read(source, &selection, of_headers, languages)?;
        check_rules(rules, &kind, &files)?;
        let mut kind = staff.kind_for(kind)?;
        if !rules.provided.is_empty() {
            staff.rename_entry(&mut files);
            let home = staff.home(&files, &selection);
            staff.lay_over(&mut files, &home, kind.language().filter(|_| matches!(kind, Kind::Code(_))));
            if files.iter().all(|file| file.is_provided) {
                return Err(NotBuilt::Rejected("it has only files that the problem provides itself".into()));
            }
        }
        let overlay = kind.language().and_then(|language| rules.overlays.get(&language.id)).or(rules.overlays.get(""));
        // Leaving the extension off a file must not get it past the problem's driver.
        if let (Some(_), Kind::Script(Some(language))) = (overlay, &kind) {
            kind = Kind::Code(language.clone());
        }
        if let Some(folder) = overlay {
            lay_over(&mut files, folder, &kind, languages)?;
        }
        let mut guess = selection.guess;
        if let (Kind::Code(language), Some(EntryRule { glob: None, .. })) = (&kind, &rules.entry)
            && !files.iter().any(|file| file.is_driver)
        {
            guess = entry::pass_name_from_module(language, &mut files).or(guess);
        }
        let mut bundle = match kind {
            Kind::Code(language) => {
                Self::of_sources(name, as_stated(language, source), files, source.entry.as_deref())?
            }
            kind => Self::new(name, kind, files, Start::default()),
        };
        bundle.start.guess = guess;
        if source.language.is_none() && selection.named.is_empty() {
            bundle.start.rivals.extend(bundle.in_other_languages(languages));
        }
        bundle.start.reasons.insert(
            0,
            format!(
                "taking the language from {}",
                if source.language.is_some() { "what is stated" } else { "the files' extensions or `#!` line" }
            ),
        );
        let Some(language) = bundle.kind.language() else { return Ok(bundle) };
        let mut home = None;
        if !source.library().is_empty() {
            home = Some(Library { language, languages, is_secret }.add(source, &mut bundle.files)?);
        }
        if source.role != Role::Student && language.modules.is_some() {
            let home = home.unwrap_or_else(|| tree::real_path(&selection.top.join(".")));
            bundle.followed = follow::add(around, language, &home, &mut bundle.files)?;
        }
        Ok(bundle)
    }

    fn with_lines(
        source: &Source,
        selection: Selection,
        staff: Staff,
        stated: &ShellLines,
        languages: &Languages,
    ) -> Result<Self, NotBuilt> {
        let (base, mut files) = shell_lines::read(source, &selection, stated, languages)?;
        staff.rename_entry(&mut files);
        let lines = Lines {
            stated: stated.clone(),
            home: staff.home(&files, &selection),
            folders: shell_lines::folders(source),
        };
        staff.lay_over(&mut files, &lines.home, base.as_ref());
        let start = Start { entry: lines.entry(&files), guess: selection.guess, ..Start::default() };
        let kind = Kind::Code(lines.language(base, &files[start.entry])?);
        check_rules(&source.rules, &kind, &files)?;
        Ok(Self { lines: Some(lines), ..Self::new(tree::name_of(&source.path), kind, files, start) })
    }

    pub fn of_sources(
        name: String,
        language: Arc<Language>,
        mut files: Vec<BundleFile>,
        stated_entry: Option<&str>,
    ) -> Result<Self, NotBuilt> {
        let start = entry::choose(&language, &mut files, stated_entry)?;
        Ok(Self::new(name, Kind::Code(language), files, start))
    }

    /// A folder with a `build` or a `run` script, as a language of its own.
    fn scripted(source: &Source, builds: bool, languages: &Languages) -> Result<Self, NotBuilt> {
        let read = |name: &PathBuf| {
            let is_script = name == Path::new("build") || name == Path::new("run");
            BundleFile::read(&source.path.join(name), name, is_script, languages)
        };
        let files = tree::files_below(&source.path, |_| true)?.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let through_shell = |line: &str, last: &str| ["sh", "-c", line, last].map(str::to_owned).to_vec();
        let language = Language {
            id: "shell".into(),
            name: "script".into(),
            // Through the shell, a script works without a `#!` line too.
            compile: if builds { through_shell("./build", "build") } else { Vec::new() },
            run: through_shell("exec \"$0\" \"$@\"", "{dir}/run"),
            compile_time: Some(120),
            ..Language::default()
        };
        let entry = files.iter().rposition(|file| file.is_source).unwrap_or_default();
        let start = Start { entry, ..Start::default() };
        Ok(Self::new(tree::name_of(&source.path), Kind::Code(language.into()), files, start))
    }

    /// The submission's sources that were passed over with their language. A shell script builds or tests the rest.
    fn in_other_languages(&self, languages: &Languages) -> Vec<PathBuf> {
        let Some(chosen) = self.kind.language() else { return Vec::new() };
        let is_other = |file: &&BundleFile| {
            !file.is_provided && languages.of_file(&file.name).is_some_and(|own| !own.is_shell() && !chosen.reads(own))
        };
        self.files.iter().filter(|file| !file.is_source).filter(is_other).map(|file| file.own_name.clone()).collect()
    }

    /// Its files that say how to build it, which no language's command reads. A script may call on them.
    pub fn unused_build_files(&self) -> Vec<&Path> {
        let is_script = self.lines.is_some() || self.kind.language().is_none_or(|language| language.is_shell());
        let own = self.files.iter().filter(|file| !file.is_provided && !is_script).map(|file| &*file.own_name);
        own.filter(|name| is_build_file(name)).collect()
    }

    pub fn entry(&self) -> &BundleFile {
        &self.files[self.start.entry]
    }

    /// The entry or, under a driver, the submission's file that it calls.
    pub fn own_entry(&self) -> &BundleFile {
        let own = self.files.iter().filter(|file| !file.is_provided && self.entry().is_driver);
        own.rev().max_by_key(|file| (file.is_named, file.is_source)).unwrap_or(self.entry())
    }

    /// The same without the sources that a named entry does not lead to, if there are any: a draft may not compile.
    pub fn without_spare_sources(&self, languages: &Languages) -> Option<Self> {
        if !self.kind.language()?.is_linked() || !self.files.iter().any(|file| file.is_named) {
            return None;
        }
        let (mut needed, mut spare): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|own| own.is_named || own.is_provided);
        mentions::add_needed(&mut needed, &mut spare, languages, |file| &file.name, |file| file.text().into());
        let is_spare = |file: &BundleFile| file.is_source && spare.iter().any(|own| own.name == file.name);
        let narrow = |file: &BundleFile| BundleFile { is_source: file.is_source && !is_spare(file), ..file.clone() };
        self.files.iter().any(is_spare).then(|| Self { files: self.files.iter().map(narrow).collect(), ..self.clone() })
    }

    /// The shell line that its author would start it with.
    pub fn command_by_hand(&self) -> String {
        let (entry, word) = (&self.entry().own_name, |path: &Path| text::shell_word(&path.to_string_lossy()));
        if let Some(lines) = &self.lines {
            return lines.stated.run.clone();
        }
        match &self.kind {
            Kind::Code(language) if language.run[0].contains('{') => {
                word(&Path::new(".").join(&*self.own_entry().stem()))
            }
            Kind::Code(language) if self.start.class.is_empty() => format!("{} {}", language.run[0], word(entry)),
            Kind::Code(language) => format!("{} {}", language.run[0], text::shell_word(&self.start.class)),
            Kind::Script(_) | Kind::Binary => word(&Path::new(".").join(entry)),
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &BundleFile> {
        self.files.iter().filter(|file| file.is_source)
    }

    /// The headers and modules that it takes from elsewhere.
    pub fn followed_files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|file| file.is_followed).map(|file| &*file.name)
    }

    /// Where the names of its files start, if it is built in `folder`.
    pub fn home_in(&self, folder: &Path) -> PathBuf {
        folder.iter().chain(&self.followed.home).collect()
    }

    /// What its author wrote, without data and notes. The entry is first.
    pub fn own_code(&self) -> Vec<&BundleFile> {
        let entry = self.own_entry();
        let is_code = |file: &&BundleFile| file.is_source || is_build_file(&file.name) || !file.is_data_or_note();
        let others = self.files.iter().filter(|file| file.name != entry.name).filter(is_code);
        [entry].into_iter().chain(others).filter(|file| !file.is_provided).collect()
    }

    /// Covers all of it, and is the same on every machine.
    pub fn fingerprint(&self) -> Digest {
        let mut key = Key::new("bundle");
        self.files.iter().for_each(|file| _ = key.path(&file.name).path(&file.own_name));
        key.add(self.likeness()).finish()
    }

    /// The same for programs that differ only in the name of their one file.
    pub fn likeness(&self) -> Digest {
        let Self { name: _, kind, files, start, lines, followed } = self;
        let Start { entry, class, reasons: _, guess: _, rivals: _ } = start;
        // The names of the folders around it differ between machines, and count only for its build.
        let Followed { home: _, search_path, guessed: _, sought: _ } = followed;
        let mut key = Key::new("likeness");
        key.setting(&(kind, entry, class, lines, search_path));
        for file in files {
            let BundleFile {
                name,
                own_name,
                bytes,
                is_source,
                is_provided: _,
                is_named,
                is_driver,
                is_followed: _,
                guessed_encoding,
            } = file;
            key.add(bytes).setting(&(is_source, is_named, is_driver, guessed_encoding, name.extension()));
            if files.len() > 1 || lines.is_some() {
                key.path(name).path(own_name);
            }
        }
        key.finish()
    }

    /// A data file that the code names, and that is named as its author's copy of a sample input would be.
    pub fn own_input(&self) -> Option<String> {
        let data = self.files.iter().filter(|file| !file.is_source && !file.is_provided);
        let inputs = data
            .filter(|file| tree::has_extension(&file.name, "in") || matches!(&*file.stem(), "in" | "inp" | "input"));
        inputs
            .map(|file| tree::name_of(&file.name))
            .take(20)
            .find(|name| self.sources().any(|own| own.text().contains(name)))
    }

    /// Says so if the encoding of a source had to be guessed.
    pub fn encoding_guess(&self) -> Option<String> {
        let encoding = self.files.iter().find_map(|file| file.guessed_encoding)?;
        Some(format!("the source is not UTF-8, and was read as {encoding}"))
    }

    pub fn explain(&self, owner: &str) {
        let language = self.kind.language().map_or("no known language", |language| &language.name);
        let listed = |is_source| {
            let files = self.files.iter().filter(|file| file.is_source == is_source);
            text::listed(files.map(|file| file.own_name.display()), 10)
        };
        self.start.reasons.iter().for_each(|reason| info!("{owner}: {reason}"));
        info!("{owner}: {language}, starting in {}", self.entry().own_name.display());
        self.start
            .guess
            .iter()
            .map(|own| &own.message)
            .chain(&self.encoding_guess())
            .for_each(|guess| info!("{owner}: {guess}"));
        if !self.followed.search_path.is_empty() {
            let folders =
                text::listed(self.followed.search_path.iter().map(|own| own.join(".").display().to_string()), 10);
            info!("{owner}: taking headers or modules from {folders}");
        }
        if self.files.len() > 1 {
            info!("{owner}: sources [{}], other files [{}]", listed(true), listed(false));
        }
    }
}

fn check_rules(rules: &BuildRules, kind: &Kind, files: &[BundleFile]) -> Result<(), NotBuilt> {
    let id = kind.language().map_or("a binary or another script", |language| &language.id);
    if !rules.languages.is_empty() && !rules.languages.iter().any(|allowed| allowed == id) {
        return Err(NotBuilt::Rejected(format!("this problem allows {}, not {id}", rules.languages.join(", "))));
    }
    let text = files.iter().filter(|file| file.is_source || !file.bytes.contains(&0));
    match rules.code_limit {
        Some(limit) if text.map(|file| file.bytes.len() as u64).sum::<u64>() > limit => {
            Err(NotBuilt::Rejected(format!("the source is larger than this problem's limit of {}", show_size(limit))))
        }
        _ => Ok(()),
    }
}

/// Adds the files of `folder`. Each replaces the submission's file of its name.
fn lay_over(files: &mut Vec<BundleFile>, folder: &Path, kind: &Kind, languages: &Languages) -> Result<(), NotBuilt> {
    for name in tree::files_below(folder, |_| true)? {
        let is_source =
            matches!(kind, Kind::Code(language) if languages.of_file(&name).is_some_and(|own| language.reads(own)));
        let file =
            BundleFile { is_provided: true, ..BundleFile::read(&folder.join(&name), &name, is_source, languages)? };
        match files.iter_mut().find(|own| own.name == file.name) {
            Some(own) => *own = file,
            None => files.push(file),
        }
    }
    Ok(())
}

/// The language with the standard, the compile time and the flags that the problem states.
fn as_stated(mut language: Arc<Language>, source: &Source) -> Arc<Language> {
    if let Some(standard) = &source.standard {
        let language = Arc::make_mut(&mut language);
        (language.standards, language.has_chosen_standards) = (vec![standard.clone()], true);
    }
    if let Some(time) = source.rules.compile_time {
        Arc::make_mut(&mut language).compile_time = u16::try_from(time.as_secs()).ok();
    }
    let flags = source.rules.flags.iter().filter(|(id, _)| *id == language.id || id == ALL_LANGUAGES);
    language.tuned(&source.tuning).with_flags(&flags.flat_map(|(_, words)| words.clone()).collect::<Vec<_>>())
}
