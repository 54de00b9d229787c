//! Reads the files that a submission brings, and tells what kind of program they are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry;
use super::file::{BundleFile, without_txt};
use super::selection::{self, Selection};
use crate::files::tree;
use crate::language::{Language, Languages, NotBuilt, interpreter_line, script_text};
use crate::model::{MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES, Source, show_size};

#[derive(Clone, Debug)]
pub enum Kind {
    /// Sources, built and run as their language says.
    Code(Arc<Language>),
    /// Run by the interpreter that its `#!` line names, which may be that of a known language.
    Script(Option<Arc<Language>>),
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

/// The files that are meant for the problem. Of a folder's, those for which `is_secret` holds are left out.
pub fn select(
    source: &Source,
    languages: &Languages,
    is_secret: &dyn Fn(&Path) -> bool,
) -> Result<Selection, NotBuilt> {
    let (top, names) = match source.path.file_name().filter(|_| !source.path.is_dir()) {
        Some(name) => (source.path.with_file_name(""), vec![name.into()]),
        None => (source.path.clone(), list(&source.path, is_secret)?),
    };
    selection::select(&top, names, &source.rules, languages)
}

/// A script or a binary comes first. `of_driver` is the language for a submission that is only a header.
pub fn read(
    source: &Source,
    selection: &Selection,
    of_driver: Option<&Arc<Language>>,
    languages: &Languages,
) -> Result<(Kind, Vec<BundleFile>), NotBuilt> {
    let (kind, mut files) = read_program(source, selection, of_driver, languages)?;
    files.iter_mut().for_each(|file| file.is_named = selection.named.contains(&file.own_name));
    Ok((kind, files))
}

fn read_program(
    source: &Source,
    Selection { top, names, named, .. }: &Selection,
    of_driver: Option<&Arc<Language>>,
    languages: &Languages,
) -> Result<(Kind, Vec<BundleFile>), NotBuilt> {
    let stated = source.language.as_deref().map(|id| languages.by_id(id)).transpose()?;
    let read = |name: &PathBuf, is_source| BundleFile::read(&top.join(name), name, is_source, languages);
    let language_of = |name: &Path| languages.of_file(&without_txt(name));
    let is_only_headers = !named.is_empty() && named.iter().all(|name| languages.is_header(name));
    if let Some(language) = of_driver
        && is_only_headers
    {
        let files = names.iter().map(|name| read(name, language_of(name).is_some_and(|own| language.reads(own))));
        return Ok((Kind::Code(language.clone()), files.collect::<Result<_, _>>()?));
    }
    let with_data = |program: &PathBuf| {
        let (kind, first) = read_alone(&top.join(program), program, stated, languages)?;
        let data = names.iter().filter(|name| *name != program).map(|name| read(name, false));
        Ok((kind, [Ok(first)].into_iter().chain(data).collect::<Result<_, _>>()?))
    };
    match (&names[..], &named[..]) {
        ([only], _) if !source.path.is_dir() => return with_data(only),
        (_, [only]) if names.len() == 1 || language_of(only).is_none() => return with_data(only),
        _ => {}
    }
    let mut code: Vec<_> = names.iter().filter_map(|name| Some((&**name, language_of(name)?))).collect();
    code.retain(|(name, _)| named.is_empty() || named.iter().any(|own| own == name));
    // A shell script beside other code builds or tests that code.
    if code.iter().any(|(_, language)| !language.is_shell()) {
        code.retain(|(_, language)| !language.is_shell());
    }
    let usual = language_of_folder(&code);
    if let Some(language) = stated.or(usual) {
        // A language that was stated takes over the files that would have gone to another.
        let takes = |own: &Arc<Language>| language.reads(own) || usual.is_some_and(|usual| usual.id == own.id);
        let files = names.iter().map(|name| read(name, language_of(name).is_some_and(takes)));
        let files: Vec<_> = files.collect::<Result<_, _>>()?;
        if files.iter().all(|file| !file.is_source || file.bytes.trim_ascii().is_empty()) {
            return Err(NotBuilt::Rejected("its source files are empty".into()));
        }
        return Ok((Kind::Code(language.clone()), files));
    }
    if !code.is_empty() {
        return Err(entry::ambiguous(code.iter().map(|(name, _)| *name)));
    }
    let is_program = |name: &&PathBuf| names.len() == 1 || script_text(&top.join(name)).is_some();
    let [program] = names.iter().filter(is_program).collect::<Vec<_>>()[..] else {
        return Err(no_program(names, languages));
    };
    with_data(program)
}

fn list(folder: &Path, is_secret: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>, NotBuilt> {
    let enter = |inner: &Path| !is_tooling(inner) && !is_secret(inner);
    let mut names = tree::files_below(folder, enter)?;
    names.retain(|name| folder.join(name).is_file() && !is_secret(&folder.join(name)));
    let bytes: u64 = names.iter().filter_map(|name| Some(folder.join(name).metadata().ok()?.len())).sum();
    if names.len() > MAX_SUBMISSION_FILES {
        Err(NotBuilt::Rejected(format!("it has more than {MAX_SUBMISSION_FILES} files")))
    } else if bytes > MAX_SUBMISSION_BYTES {
        Err(NotBuilt::Rejected(format!("its files are larger than {}", show_size(MAX_SUBMISSION_BYTES))))
    } else {
        Ok(names)
    }
}

/// Whether a folder serves the author's tools rather than the program. Unit tests need libraries that are not here.
fn is_tooling(folder: &Path) -> bool {
    let is_beside = |name| folder.with_file_name(name).exists();
    let has_csharp_project = || {
        tree::children(tree::folder_of(folder))
            .is_ok_and(|all| all.iter().any(|own| tree::has_extension(own, "csproj")))
    };
    folder.file_name().is_some_and(tree::is_build_folder)
        || folder.join("pyvenv.cfg").exists()
        || (folder.ends_with("src/test") && is_beside("main"))
        || (folder.ends_with("obj") && has_csharp_project())
        || (folder.ends_with("build") && (is_beside("build.gradle") || is_beside("build.gradle.kts")))
}

/// The language that reads all of the code, else that of the files which are named like an entry.
pub fn language_of_folder<'a>(code: &[(&Path, &'a Arc<Language>)]) -> Option<&'a Arc<Language>> {
    let all = || code.iter().map(|(_, language)| *language);
    let named: Vec<_> = code.iter().filter(|(name, _)| entry::has_entry_name(name)).map(|(_, own)| *own).collect();
    let by_name = named.first().copied().filter(|first| named.iter().all(|other| other.id == first.id));
    all().find(|language| all().all(|other| language.reads(other))).or(by_name)
}

fn read_alone(
    path: &Path,
    name: &Path,
    stated: Option<&Arc<Language>>,
    languages: &Languages,
) -> Result<(Kind, BundleFile), NotBuilt> {
    let is_binary = tree::is_native_program(path);
    let file = BundleFile::read(path, name, !is_binary, languages)?;
    if is_binary {
        return Ok((Kind::Binary, file));
    }
    let text = file.text();
    if text.trim().is_empty() {
        return Err(NotBuilt::Rejected(format!("{} is empty", name.display())));
    }
    let by_line = interpreter_line(&text).first().and_then(|command| languages.run_by(command));
    // The first line can choose among a language's dialects, as `#!/usr/bin/pypy3` does.
    let by_name = languages.of_file(&file.name).map(|own| by_line.filter(|dialect| dialect.reads(own)).unwrap_or(own));
    let kind = match stated.or(by_name) {
        Some(language) => Kind::Code(language.clone()),
        None if text.starts_with("#!") => Kind::Script(by_line.cloned()),
        None => return Err(no_program(&[name.into()], languages)),
    };
    Ok((kind, file))
}

/// Sources in a language that is merely not set up here are no fault of their author.
fn no_program(names: &[PathBuf], languages: &Languages) -> NotBuilt {
    let shown = names.iter().take(3).map(|name| name.display().to_string()).collect::<Vec<_>>().join(", ");
    match names.iter().find(|name| languages.is_source_of_any(name)) {
        Some(name) => {
            NotBuilt::NoToolchain(format!("no language is set up for {}; add it in languages.toml", name.display()))
        }
        None if names.is_empty() => NotBuilt::Rejected("the folder is empty".into()),
        None => NotBuilt::Rejected(format!("{shown}: not a source file in a known language, a script or a binary")),
    }
}
