//! One file of a program. Code becomes UTF-8 with LF, however it was saved; data keeps every byte.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::files::{text, tree};
use crate::language::{Languages, NotBuilt};
use crate::model::{MIB, show_size};

const MAX_BYTES: u64 = 512 * MIB;
const DATA_AND_NOTES: &str = "txt md pdf rtf html in out ans dat csv tsv json xml iml log";

const BUILD_FILES: [&str; 8] = [
    "Makefile",
    "GNUmakefile",
    "CMakeLists.txt",
    "meson.build",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];

#[derive(Clone, Debug, Default)]
pub struct BundleFile {
    /// Where it lies in the build folder.
    pub name: PathBuf,
    /// What its author calls it. The two differ only where a toolchain insists.
    pub own_name: PathBuf,
    pub bytes: Vec<u8>,
    /// It is given to the compiler, unlike a header, a module or data.
    pub is_source: bool,
    /// It comes from the problem, and not from the submission.
    pub is_provided: bool,
    /// The problem's `entry` names it.
    pub is_named: bool,
    /// It is provided, and is where the program starts.
    pub is_driver: bool,
    /// It lies outside the program, which includes or imports it.
    pub is_followed: bool,
    /// The legacy encoding that it was converted from, on a guess.
    pub guessed_encoding: Option<&'static str>,
}

impl BundleFile {
    /// Any other file may be code that a Makefile or an include brings in, such as a grammar.
    pub fn is_data_or_note(&self) -> bool {
        let is_readme = self.stem().eq_ignore_ascii_case("readme");
        is_readme
            || self.bytes.contains(&0)
            || DATA_AND_NOTES.split(' ').any(|own| tree::has_extension(&self.name, own))
    }

    pub fn source(name: &str, text: &str) -> Self {
        Self { name: name.into(), own_name: name.into(), bytes: text.into(), is_source: true, ..Self::default() }
    }

    pub fn read(path: &Path, name: &Path, is_source: bool, languages: &Languages) -> Result<Self, NotBuilt> {
        let unreadable = |error| NotBuilt::Fault(format!("cannot read {}: {error}", path.display()));
        let metadata = path.metadata().map_err(unreadable)?;
        let most = if is_source { text::MAX_TEXT_BYTES } else { MAX_BYTES };
        if !metadata.is_file() {
            return Err(NotBuilt::Fault(format!("{} is not a regular file", path.display())));
        } else if metadata.len() > most {
            return Err(NotBuilt::Rejected(format!("{} is larger than {}", name.display(), show_size(most))));
        }
        let mut bytes = std::fs::read(path).map_err(unreadable)?;
        let new_name = if is_source { without_txt(name) } else { name.to_owned() };
        let is_code = is_source || languages.is_code(name) || is_build_file(name) || bytes.starts_with(b"#!");
        let mut guessed_encoding = None;
        if is_code && metadata.len() <= text::MAX_TEXT_BYTES {
            let decoded = text::decode_lines(&bytes);
            if !languages.of_file(&new_name).is_some_and(|language| language.reads_encoding_from(&decoded)) {
                guessed_encoding = text::guessed_encoding(&bytes);
                bytes = decoded.into();
            }
            // Old Windows editors end a file with Ctrl-Z.
            while bytes.pop_if(|byte| *byte == 0x1a).is_some() {}
        }
        Ok(Self { name: new_name, own_name: name.to_owned(), bytes, is_source, guessed_encoding, ..Self::default() })
    }

    /// Whether it is worth searching for code, which a large data file is not.
    pub fn may_be_code(&self) -> bool {
        self.is_source || (self.bytes.len() as u64 <= MIB && !self.bytes.contains(&0))
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    pub fn stem(&self) -> Cow<'_, str> {
        self.name.file_stem().unwrap_or_default().to_string_lossy()
    }
}

pub fn is_build_file(path: &Path) -> bool {
    let name = tree::name_of(path);
    BUILD_FILES.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// Without the `.txt` that Windows editors add to a name.
pub fn without_txt(path: &Path) -> PathBuf {
    let inner = path.with_extension("");
    if tree::has_extension(path, "txt") && inner.extension().is_some() { inner } else { path.to_owned() }
}
