//! Everything that a program is built from.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use log::info;

use super::claim::Guess;
use super::file::{BundleFile, FileRole};
use super::follow::Followed;
use super::sources::SourceSet;
use crate::files::digest::{Digest, Key};
use crate::files::{text, tree};
use crate::language::{Framework, Language};
use crate::model::ShellLines;

#[derive(Clone, Debug, Default)]
pub enum Kind {
    /// Sources, built and run as their language says.
    Code(Arc<Language>),
    /// Run by the interpreter that its `#!` line names, which may be that of a known language.
    Script(Option<Arc<Language>>),
    #[default]
    Binary,
}

impl Kind {
    pub fn language(&self) -> Option<&Arc<Language>> {
        match self {
            Self::Code(language) => Some(language),
            Self::Script(language) => language.as_ref(),
            Self::Binary => None,
        }
    }
}

/// What building unit tests needs besides the files.
#[derive(Clone, Debug)]
pub struct Harness {
    pub framework: &'static Framework,
    /// The framework need not be installed.
    pub is_self_contained: bool,
    /// Parts that have none of the author's files, and are built once for all.
    pub shared: Vec<Bundle>,
}

#[derive(Clone, Debug, Default)]
pub struct Bundle {
    /// For messages.
    pub name: String,
    pub kind: Kind,
    pub files: Vec<BundleFile>,
    /// The folder among the files' names that the program is built in, however many others wrap it.
    pub root: PathBuf,
    /// The index of the file that the program starts in.
    pub entry: usize,
    /// The index of the entry or, under a driver, of the author's file that it calls.
    pub lead: usize,
    /// The class to start, in a language that has classes.
    pub class: String,
    /// Other sets of sources, to try if those that are marked do not build.
    pub fallbacks: Vec<SourceSet>,
    /// Set if the problem says how it is built and run.
    pub lines: Option<ShellLines>,
    pub harness: Option<Harness>,
    /// The folders to make, even if they are empty.
    pub folders: Vec<PathBuf>,
    pub followed: Followed,
    /// The other files that could be the program, and were not tried.
    pub rivals: Vec<PathBuf>,
    pub guess: Option<Guess>,
    /// How the entry was chosen.
    pub reasons: Vec<String>,
}

impl Bundle {
    pub fn entry(&self) -> &BundleFile {
        &self.files[self.entry]
    }

    pub fn lead(&self) -> &BundleFile {
        &self.files[self.lead]
    }

    pub fn sources(&self) -> impl Iterator<Item = &BundleFile> {
        self.files.iter().filter(|file| file.is_source)
    }

    /// The same bundle with each of its fallbacks for its sources.
    pub fn variants(&self) -> impl Iterator<Item = Self> {
        self.fallbacks.iter().map(|set| {
            let mut variant = self.clone();
            variant.files.iter_mut().enumerate().for_each(|(index, file)| file.is_source = set.contains(&index));
            variant
        })
    }

    /// The headers and modules that it takes from elsewhere.
    pub fn followed_files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|file| file.role == FileRole::Followed).map(|file| &*file.name)
    }

    /// Where the names of its files start, if it is built in `folder`.
    pub fn top_in(&self, folder: &Path) -> PathBuf {
        folder.iter().chain(&self.followed.top).collect()
    }

    pub fn root_in(&self, folder: &Path) -> PathBuf {
        self.top_in(folder).iter().chain(&self.root).collect()
    }

    /// The way from the root to a file or a folder. The leading `./` keeps a name such as `-o.c` from being an option.
    pub fn path_from_root(&self, name: &Path) -> PathBuf {
        Path::new(".").iter().chain(&tree::relative(name, &self.root)).collect()
    }

    /// Gives the entry a name that no toolchain refuses, and no library has.
    pub fn rename_entry_to_main(&mut self) {
        let old = self.entry().name.clone();
        let stems = (0..).map(|zeros| format!("main{}", "0".repeat(zeros)));
        let mut names = stems.map(|stem| old.with_file_name(stem).with_extension(old.extension().unwrap_or_default()));
        let is_free = |name: &PathBuf| *name == old || self.files.iter().all(|file| file.name != *name);
        self.files[self.entry].name = names.find(is_free).expect("the names do not end");
    }

    /// Covers all of it, and is the same on every machine.
    pub fn fingerprint(&self) -> Digest {
        let mut key = Key::new("bundle");
        self.files.iter().for_each(|file| _ = key.path(&file.name).path(&file.own_name));
        key.add(self.likeness()).finish()
    }

    /// The same for programs that differ only in the name of their one file, and show no sign of using it.
    pub fn likeness(&self) -> Digest {
        let Self {
            name: _,
            kind,
            files,
            root,
            entry,
            lead,
            class,
            fallbacks,
            lines,
            // This follows from the files.
            harness: _,
            folders,
            followed,
            rivals: _,
            guess: _,
            reasons: _,
        } = self;
        // The names of the folders around it differ between machines, and count only for its build.
        let Followed { top: _, search_path, guessed: _, sought: _ } = followed;
        let mut key = Key::new("likeness");
        key.setting(&(kind, root, entry, lead, class, fallbacks, lines, folders, search_path));
        for BundleFile { name, own_name, bytes, role, is_source, guessed_encoding, .. } in files {
            key.add(bytes).setting(&(role, is_source, guessed_encoding, name.extension()));
            if files.len() > 1 || lines.is_some() || may_depend_on_name(bytes, own_name) {
                key.path(name).path(own_name);
            }
        }
        key.finish()
    }

    pub fn explain(&self, owner: &str) {
        let guess = self.guess.iter().map(|guess| &guess.message);
        self.reasons.iter().chain(guess).for_each(|reason| info!("{owner}: {reason}"));
        let language = self.kind.language().map_or("no known language", |language| &language.name);
        info!("{owner}: {language}, starting in {}", self.entry().own_name.display());
        for (file, encoding) in self.files.iter().filter_map(|file| Some((file, file.guessed_encoding?))) {
            info!("{owner}: {} is not UTF-8, and was read as {encoding}", file.own_name.display());
        }
        if !self.followed.search_path.is_empty() {
            let folders = self.followed.search_path.iter().map(|folder| folder.join(".").display().to_string());
            info!("{owner}: taking headers or modules from {}", text::listed(folders, 10));
        }
        if self.files.len() > 1 {
            let [sources, others] = [true, false].map(|is_source| {
                let files = self.files.iter().filter(|file| file.is_source == is_source);
                text::listed(files.map(|file| file.own_name.display()), 10)
            });
            info!("{owner}: sources [{sources}], other files [{others}]");
        }
    }
}

/// Whether the code names or imports its own file, or has a usual way of asking what that is called.
fn may_depend_on_name(code: &[u8], file: &Path) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        let signs = r"(?ix-u) argv | \$\{?0 | BASH_SOURCE | PROGRAM_NAME | __file | __spec__ | \bfile! | filename
            | argparse | traceback | inspect | import\.meta | require\.main | listdir | readdir | glob\b | /proc/self";
        Regex::new(signs).expect("the pattern is valid")
    });
    let (text, stem) = (String::from_utf8_lossy(code), tree::stem_of(file));
    let has_word =
        |line: &str, word: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|own| own == word);
    let loads_it =
        |line: &str| has_word(line, &stem) && ["import", "require", "load"].iter().any(|verb| line.contains(verb));
    SIGNS.is_match(code) || text.contains(&tree::name_of(file)) || text.lines().any(loads_it)
}
