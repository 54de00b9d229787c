//! Reads a submission's files, however they were saved, and tells what kind of program they are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex_lite::Regex;

use super::table::{Language, Languages};
use super::{NotBuilt, entry};
use crate::files::{text, tree};
use crate::model::{MIB, Source};

const MAX_SOURCE_FILES: usize = 1000;
const MAX_BINARY_BYTES: u64 = 512 * MIB;
const MAX_SIDE_FILE_BYTES: u64 = MIB;
/// What IDEs and package managers put beside the sources.
const GENERATED: &[&str] =
    &["node_modules", "target", "venv", "CMakeFiles", "cmake-build-debug", "cmake-build-release"];

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Relative to the build folder.
    pub name: PathBuf,
    pub text: String,
    /// Code in the program's language, rather than a header or data.
    pub is_code: bool,
}

pub enum Sources {
    Code(Arc<Language>, Vec<SourceFile>),
    /// Starts with `#!`, and is in no known language.
    Script(String),
    Binary(PathBuf),
}

fn unreadable(path: &Path, error: std::io::Error) -> NotBuilt {
    NotBuilt::Fault(format!("cannot read {}: {error}", path.display()))
}

fn read_text(path: &Path) -> Result<String, NotBuilt> {
    if path.metadata().is_ok_and(|metadata| metadata.len() > text::MAX_TEXT_BYTES) {
        let most = text::MAX_TEXT_BYTES / MIB;
        return Err(NotBuilt::Rejected(format!("{} is larger than {most} MiB", tree::name_of(path))));
    }
    let bytes = text::read_small(path).map_err(|error| unreadable(path, error))?;
    let decoded = text::decode_lines(&bytes);
    if str::from_utf8(&bytes).is_ok() {
        return Ok(decoded);
    }
    // It is UTF-8 now, so a Python encoding line would mislead.
    let declaration = Regex::new(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)[-\w.]+").expect("the pattern is valid");
    Ok(declaration.replace(&decoded, "${1}utf-8").into_owned())
}

fn is_binary(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = std::fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut magic));
    read.is_ok()
        && matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe")
        && !tree::has_extension(path, "class")
}

impl Languages {
    /// Also sees through the `.txt` that Windows editors add.
    fn of_saved_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.of_file(&without_txt(path))
    }

    pub(super) fn read(&self, source: &Source) -> Result<Sources, NotBuilt> {
        let metadata = source.path.metadata().map_err(|error| unreadable(&source.path, error))?;
        let forced = source.language.as_deref().map(|id| self.by_id(id)).transpose()?;
        if metadata.is_dir() {
            return self.read_folder(&source.path, forced);
        }
        let name = tree::name_of(&source.path);
        if !metadata.is_file() {
            return Err(NotBuilt::Fault(format!("{} is not a regular file", source.path.display())));
        }
        if is_binary(&source.path) {
            return match metadata.len() > MAX_BINARY_BYTES {
                true => Err(NotBuilt::Rejected(format!("{name} is larger than {} MiB", MAX_BINARY_BYTES / MIB))),
                false => Ok(Sources::Binary(source.path.clone())),
            };
        }
        let text = read_text(&source.path)?;
        if text.trim().is_empty() {
            return Err(NotBuilt::Rejected(format!("{name} is empty")));
        }
        let first_line = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        let pypy = self.by_id("pypy").ok().filter(|_| first_line.contains("pypy"));
        let python2 = self.by_id("python2").ok().filter(|_| first_line.contains("python2"));
        match forced.or(pypy).or(python2).or_else(|| self.of_saved_file(&source.path)) {
            Some(language) => {
                let file = SourceFile { name: without_txt(Path::new(&name)), text, is_code: true };
                Ok(Sources::Code(language.clone(), vec![file]))
            }
            None if !first_line.is_empty() => Ok(Sources::Script(text)),
            None => Err(no_program(&[name.into()])),
        }
    }

    fn read_folder(&self, folder: &Path, forced: Option<&Arc<Language>>) -> Result<Sources, NotBuilt> {
        let names = tree::files_below(folder, |inner| !GENERATED.iter().any(|name| inner.ends_with(name)))?;
        let mut code: Vec<_> = names.iter().filter_map(|name| Some((name, self.of_saved_file(name)?))).collect();
        if code.iter().any(|(_, language)| language.id != "shell") {
            code.retain(|(_, language)| language.id != "shell");
        }
        let reads =
            |language: &Language, other: &Language| language.id == other.id || language.absorbs.contains(&other.id);
        let covering = code.iter().find(|(_, language)| code.iter().all(|(_, other)| reads(language, other)));
        let named: Vec<_> = code.iter().filter(|(name, _)| entry::has_entry_name(name)).collect();
        let decisive = covering.or(named.first().copied().filter(|first| named.iter().all(|n| n.1.id == first.1.id)));
        let language = match (forced.or(decisive.map(|(_, language)| *language)), &names[..]) {
            (Some(language), _) => language,
            (None, [only]) => return self.read(&Source::at(folder.join(only))),
            (None, _) if code.is_empty() => return Err(no_program(&names)),
            (None, _) => return Err(entry::ambiguous(code.iter().map(|(name, _)| name.as_path()))),
        };
        if names.len() > MAX_SOURCE_FILES {
            return Err(NotBuilt::Rejected(format!("it has more than {MAX_SOURCE_FILES} files")));
        }
        // A language that was asked for takes over files that would have gone to another.
        let usual = decisive.map_or(language, |(_, usual)| usual);
        let (mut files, mut total) = (Vec::new(), 0);
        for name in &names {
            let path = folder.join(name);
            let is_code = self.of_saved_file(name).is_some_and(|own| reads(language, own) || own.id == usual.id);
            let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_SIDE_FILE_BYTES);
            if is_code || is_small {
                let text = read_text(&path)?;
                if is_code || !text.contains('\0') {
                    total += text.len() as u64;
                    files.push(SourceFile {
                        name: if is_code { without_txt(name) } else { name.clone() },
                        text,
                        is_code,
                    });
                }
            }
            if total > text::MAX_TEXT_BYTES {
                return Err(NotBuilt::Rejected(format!(
                    "its sources are larger than {} MiB",
                    text::MAX_TEXT_BYTES / MIB
                )));
            }
        }
        if files.iter().all(|file| !file.is_code || file.text.trim().is_empty()) {
            return Err(NotBuilt::Rejected("its source files are empty".into()));
        }
        Ok(Sources::Code(language.clone(), files))
    }
}

pub fn companion(name: &Path, path: &Path) -> Result<SourceFile, NotBuilt> {
    Ok(SourceFile { name: name.to_owned(), text: read_text(path)?, is_code: false })
}

fn without_txt(path: &Path) -> PathBuf {
    let inner = path.with_extension("");
    if tree::has_extension(path, "txt") && inner.extension().is_some() { inner } else { path.to_owned() }
}

/// Sources in a language that is merely not set up here are no fault of their author.
fn no_program(names: &[PathBuf]) -> NotBuilt {
    const OTHER_LANGUAGES: &[&str] = &[
        "cs", "rb", "hs", "swift", "scala", "php", "pl", "lua", "ts", "ml", "pas", "d", "dart", "jl", "r", "nim",
        "zig", "fs", "lisp",
    ];
    let shown = names.iter().take(3).map(|name| name.display().to_string()).collect::<Vec<_>>().join(", ");
    match names.iter().find(|name| OTHER_LANGUAGES.iter().any(|extension| tree::has_extension(name, extension))) {
        Some(name) => {
            NotBuilt::NoToolchain(format!("no language is set up for {}; add it in languages.toml", name.display()))
        }
        None if names.is_empty() => NotBuilt::Rejected("the folder is empty".into()),
        None => NotBuilt::Rejected(format!("{shown}: not a source file in a known language, a script or a binary")),
    }
}
