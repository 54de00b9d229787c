//! One file of a program. Code becomes UTF-8 with LF, however it was saved; data keeps every byte.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::references::{self, References};
use crate::files::{text, tree};
use crate::language::{Language, Languages, NotBuilt, script_text};
use crate::model::{MIB, show_size};

const MAX_BYTES: u64 = 512 * MIB;
const DATA_AND_NOTES: &str =
    "txt md rst tex bib pdf rtf html css svg in out ans dat csv tsv json xml yml yaml ini iml log";
const ENTRY_NAMES: [&str; 5] = ["main", "__main__", "solution", "sol", "index"];
const BUILD_FILES: &str =
    "Makefile GNUmakefile CMakeLists.txt meson.build Cargo.toml pom.xml build.gradle build.gradle.kts";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FileRole {
    /// The author's file for this problem.
    #[default]
    Own,
    /// The author's file that the problem's `entry` or its name points to.
    Named,
    /// The author's file that is not meant for this problem, but that the program may need.
    Spare,
    Provided,
    /// The provided file in which the program starts.
    Driver,
    /// A file of the problem that one of the problem's own programs names.
    Library,
    /// A header or a module from outside the program.
    Followed,
}

/// What a file could be the program as, the likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Source,
    /// Beside other code, a shell script builds or tests that code.
    ShellScript,
    /// The file has no known extension, and a `#!` line.
    Script,
    UnknownLanguage,
    /// Only a driver can start a program that is a header.
    Header,
    Binary,
}

impl Form {
    /// `None` for data.
    pub fn of(path: &Path, languages: &Languages) -> Option<Self> {
        match languages.of_file(&without_txt(path)) {
            Some(language) => Some(if language.is_shell() { Self::ShellScript } else { Self::Source }),
            None if languages.is_code(path) => Some(Self::Header),
            None if script_text(path).is_some() => Some(Self::Script),
            None if languages.is_source_of_any(&without_txt(path)) => Some(Self::UnknownLanguage),
            None => (path.extension().is_none() && tree::is_native_program(path)).then_some(Self::Binary),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BundleFile {
    /// Where it lies in the build folder.
    pub name: PathBuf,
    /// What its author calls it. The two differ only where a toolchain or a driver insists.
    pub own_name: PathBuf,
    pub bytes: Vec<u8>,
    pub role: FileRole,
    pub form: Option<Form>,
    /// The language of a source, or one that includes a header.
    pub language: Option<Arc<Language>>,
    /// It is given to the compiler, unlike a header, a module or data.
    pub is_source: bool,
    /// It is a unit test, a draft, or what a tool starts a project with.
    pub is_leftover: bool,
    /// It is named as another version of one of the files, and no code uses it.
    pub is_copy: bool,
    /// The legacy encoding that it was converted from, on a guess.
    pub guessed_encoding: Option<&'static str>,
    pub references: OnceLock<References>,
}

impl BundleFile {
    pub fn source(name: &str, text: &str, language: &Arc<Language>) -> Self {
        let (form, language) = (Some(Form::Source), Some(language.clone()));
        Self { name: name.into(), own_name: name.into(), bytes: text.into(), form, language, ..Self::default() }
    }

    pub fn read(path: &Path, name: &Path, role: FileRole, languages: &Languages) -> Result<Self, NotBuilt> {
        let unreadable = |error| NotBuilt::Fault(format!("cannot read {}: {error}", path.display()));
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(NotBuilt::Fault(format!("{} is not a regular file", path.display())));
        }
        let plain_name = if matches!(role, FileRole::Own | FileRole::Named) { without_txt(name) } else { name.into() };
        let language = languages.of_file(&plain_name).or_else(|| languages.of_header(name)).cloned();
        let most = if languages.of_file(&plain_name).is_some() { text::MAX_TEXT_BYTES } else { MAX_BYTES };
        if metadata.len() > most {
            return Err(NotBuilt::Rejected(format!("{} is larger than {}", name.display(), show_size(most))));
        }
        let (bytes, form) = (std::fs::read(path).map_err(unreadable)?, Form::of(path, languages));
        let mut file =
            Self { name: name.into(), own_name: name.into(), bytes, role, form, language, ..Self::default() };
        if file.is_code() {
            file.decode();
        }
        Ok(file)
    }

    pub fn decode(&mut self) {
        let decoded = text::decode_lines(&self.bytes);
        if !self.language.as_ref().is_some_and(|language| language.reads_encoding_from(&decoded)) {
            self.guessed_encoding = self.guessed_encoding.or(text::guessed_encoding(&self.bytes));
            self.bytes = decoded.into();
        }
        // Old Windows editors end a file with Ctrl-Z.
        while self.bytes.pop_if(|byte| *byte == 0x1a).is_some() {}
    }

    pub fn is_code(&self) -> bool {
        let is_code = self.language.is_some() || is_build_file(&self.name) || self.form == Some(Form::Script);
        is_code && self.bytes.len() as u64 <= text::MAX_TEXT_BYTES
    }

    /// Any other file may be code that a Makefile or an include brings in, such as a grammar.
    pub fn is_data_or_note(&self) -> bool {
        let has_data_extension = DATA_AND_NOTES.split(' ').any(|extension| tree::has_extension(&self.name, extension));
        !self.is_code() && (has_data_extension || self.bytes.contains(&0) || self.stem().eq_ignore_ascii_case("readme"))
    }

    /// Whether it may be code in a language that is not set up, such as a grammar.
    pub fn may_be_other_code(&self) -> bool {
        !self.is_data_or_note() && !self.is_code() && self.name.extension().is_some()
    }

    pub fn is_provided(&self) -> bool {
        matches!(self.role, FileRole::Provided | FileRole::Driver)
    }

    /// The language of a source, and not of a header.
    pub fn source_language(&self) -> Option<&Arc<Language>> {
        self.language.as_ref().filter(|_| self.form != Some(Form::Header))
    }

    pub fn references(&self) -> &References {
        let text = || if self.is_code() { self.text() } else { Cow::default() };
        self.references.get_or_init(|| references::scan(&text(), &self.name, self.language.as_deref()))
    }

    pub fn has_main(&self) -> bool {
        self.source_language().is_some() && self.references().has_main
    }

    /// A script starts at its top, with or without a `main`, unless it only defines things.
    pub fn can_start(&self) -> bool {
        let is_script = self.source_language().is_none_or(|language| language.is_interpreted());
        let is_packaging = self.name.ends_with("__init__.py") || self.name.ends_with("conftest.py");
        let acts = !self.references().only_defines && !self.bytes.trim_ascii().is_empty();
        self.has_main() || (is_script && acts && !is_packaging)
    }

    pub fn has_entry_name(&self) -> bool {
        ENTRY_NAMES.contains(&&*self.stem().to_lowercase())
            || self.references().outline.mains.iter().any(|class| class == "Main")
    }

    /// The names that other code may know it by.
    fn aliases(&self) -> impl Iterator<Item = String> {
        aliases(&without_txt(&self.name)).into_iter().chain(self.references().outline.declared.iter().cloned())
    }

    pub fn uses(&self, other: &Self) -> bool {
        self.name != other.name && other.aliases().any(|alias| self.references().names.contains(&alias))
    }

    /// As [`Self::uses`], for a file that has not been read.
    pub fn mentions(&self, name: &Path) -> bool {
        aliases(name).iter().any(|alias| self.references().names.contains(alias))
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    pub fn stem(&self) -> String {
        tree::stem_of(&without_txt(&self.name))
    }

    pub fn folder(&self) -> &Path {
        self.name.parent().unwrap_or(Path::new(""))
    }
}

fn aliases(name: &Path) -> [String; 3] {
    [tree::name_of(name), references::with_folder(name), tree::stem_of(name)]
}

/// For each file, the indices of the others that it uses.
pub fn usage(files: &[BundleFile]) -> Vec<Vec<usize>> {
    let mut by_alias: HashMap<_, Vec<_>> = HashMap::new();
    for (index, file) in files.iter().enumerate() {
        file.aliases().for_each(|alias| by_alias.entry(alias).or_default().push(index));
    }
    let used_by = |(user, file): (usize, &BundleFile)| {
        let used = file.references().names.iter().filter_map(|name| by_alias.get(name)).flatten();
        used.copied().filter(|&index| index != user).collect()
    };
    files.iter().enumerate().map(used_by).collect()
}

/// The files that those at the `start` use, directly or not, with these themselves. Only what `may_enter` is reached.
pub fn reach(uses: &[Vec<usize>], mut start: Vec<usize>, may_enter: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let mut reached = BTreeSet::new();
    while let Some(index) = start.pop() {
        if may_enter(index) && reached.insert(index) {
            start.extend(&uses[index]);
        }
    }
    reached
}

pub fn is_build_file(path: &Path) -> bool {
    let name = tree::name_of(path);
    BUILD_FILES.split(' ').any(|known| name.eq_ignore_ascii_case(known))
}

/// The path without the `.txt` that Windows editors add to a name.
pub fn without_txt(path: &Path) -> PathBuf {
    let inner = path.with_extension("");
    if tree::has_extension(path, "txt") && inner.extension().is_some() { inner } else { path.to_owned() }
}
