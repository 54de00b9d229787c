//! A submission that the problem's `build` and `run` lines make and start, whatever language it is in.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::file::{BundleFile, is_build_file, without_txt};
use super::own_files;
use super::selection::Selection;
use crate::files::{text, tree};
use crate::language::{Language, Languages, NotBuilt, SHELL_SYNTAX};
use crate::model::{MAX_SUBMISSION_FILES, ShellLines, Source};

/// Without their version numbers.
const USUAL_TOOLS: [&str; 26] = [
    "ar",
    "bison",
    "c++",
    "cargo",
    "cc",
    "clang",
    "clang++",
    "cmake",
    "flex",
    "g++",
    "gcc",
    "ghc",
    "go",
    "gradle",
    "jar",
    "java",
    "javac",
    "lex",
    "make",
    "mvn",
    "nasm",
    "ninja",
    "pkg-config",
    "python",
    "rustc",
    "yacc",
];
const BUILD_PRODUCTS: [&str; 5] = ["o", "obj", "class", "gch", "exe"];

/// The lines, and the folder of the bundle that they run in.
#[derive(Clone, Debug)]
pub struct Lines {
    pub stated: ShellLines,
    pub home: PathBuf,
    /// All of the submission's, since a Makefile may write into an empty one.
    pub folders: Vec<PathBuf>,
}

pub fn folders(source: &Source) -> Vec<PathBuf> {
    let walk = WalkDir::new(&source.path).min_depth(1).max_depth(tree::MAX_DEPTH).sort_by_file_name().into_iter();
    let is_kept = |name: &OsStr| !tree::is_litter(name) && !tree::is_build_folder(name);
    let folders = walk.filter_entry(|entry| entry.file_type().is_dir() && is_kept(entry.file_name())).flatten();
    folders
        .filter_map(|entry| Some(entry.path().strip_prefix(&source.path).ok()?.into()))
        .take(MAX_SUBMISSION_FILES)
        .collect()
}

/// The submission's files, and the language that most of them are in.
pub fn read(
    source: &Source,
    Selection { top, names, named, folder, .. }: &Selection,
    lines: &ShellLines,
    languages: &Languages,
) -> Result<(Option<Arc<Language>>, Vec<BundleFile>), NotBuilt> {
    // Make would take an old binary, perhaps from another kind of machine, for up to date.
    let is_product = |name: &Path| {
        lines.build.is_some()
            && (BUILD_PRODUCTS.iter().any(|own| tree::has_extension(name, own))
                || tree::is_native_program(&top.join(name)))
    };
    let mut files = Vec::new();
    for name in names.iter().filter(|name| !is_product(name)) {
        let is_source = languages.of_file(&without_txt(name)).is_some();
        let file = BundleFile::read(&top.join(name), name, is_source, languages)?;
        files.push(BundleFile { is_named: named.contains(name), ..file });
    }
    if files.is_empty() {
        return Err(NotBuilt::Rejected("it has no source file".into()));
    }
    let has_named = files.iter().any(|file| file.is_named);
    let chief = files.iter().filter(|file| if has_named { file.is_named } else { file.name.starts_with(folder) });
    let code: Vec<_> = chief.filter_map(|file| Some((&*file.name, languages.of_file(&file.name)?))).collect();
    let count = |language: &&Arc<Language>| {
        (!language.is_shell(), code.iter().filter(|(_, own)| own.id == language.id).count())
    };
    let usual = own_files::language_of_folder(&code).or(code.iter().map(|(_, own)| *own).max_by_key(count));
    let language = source.language.as_deref().map(|id| languages.by_id(id)).transpose()?.or(usual);
    Ok((language.cloned(), files))
}

impl Lines {
    /// The file that stands for the submission in a report.
    pub fn entry(&self, files: &[BundleFile]) -> usize {
        let rank = |file: &BundleFile| {
            let (name, is_at_home) = (tree::name_of(&file.name), file.name.starts_with(&self.home));
            let is_built_by = is_build_file(&file.name) && file.name.parent() == Some(&self.home);
            (
                !file.is_provided,
                file.is_named,
                is_at_home,
                self.stated.text().contains(&name),
                is_built_by,
                file.is_source,
            )
        };
        (0..files.len()).rev().max_by_key(|&index| rank(&files[index])).unwrap_or_default()
    }

    /// The submission's language with the lines for its commands, so that its tools and its allowances still apply.
    pub fn language(&self, base: Option<Arc<Language>>, entry: &BundleFile) -> Result<Arc<Language>, NotBuilt> {
        let ShellLines { build, run, appends_arguments } = &self.stated;
        if let Some(base) = base.as_ref().filter(|own| build.is_none() && !own.is_interpreted())
            && !run.contains(&tree::name_of(&entry.name))
        {
            return Err(NotBuilt::Fault(format!(
                "with `run` and no `build`, nothing compiles this {} program",
                base.name
            )));
        }
        let through_shell = |line: String| vec!["sh".to_owned(), "-c".into(), line, "sh".into()];
        let home = text::shell_word(&Path::new(".").join(&self.home).to_string_lossy());
        let is_plain = !run.contains(|c| SHELL_SYNTAX.contains(c)) && !self.first_word().contains('=');
        let run =
            format!("{}{run}{}", if is_plain { "exec " } else { "" }, if *appends_arguments { " \"$@\"" } else { "" });
        let mut language = base.as_deref().cloned().unwrap_or_else(|| Language {
            id: "shell".into(),
            name: "script".into(),
            ..Language::default()
        });
        language.needs = language.tools().into_iter().map(str::to_owned).collect();
        // No submission's build may write where another's reads.
        language.environment.retain(|_, value| !value.contains("{shared}"));
        Ok(Arc::new(Language {
            compile: build.iter().flat_map(|line| through_shell(format!("cd {home} || exit\n{line}"))).collect(),
            run: through_shell(run),
            standards: Vec::new(),
            out_of_memory_retry: Vec::new(),
            precompiled_header: None,
            class_archive_sample: None,
            probe: None,
            base,
            ..language
        }))
    }

    pub fn first_word(&self) -> String {
        shlex::Shlex::new(&self.stated.run).next().unwrap_or_default()
    }

    /// The commands that the lines start, by name.
    pub fn commands(&self) -> Vec<String> {
        let text = self.stated.text();
        let first_words = text
            .split(['\n', ';', '&', '|', '('])
            .filter_map(|part| part.split_whitespace().find(|own| !own.contains('=')));
        first_words.filter(|word| !word.contains('/')).map(str::to_owned).collect()
    }

    /// Whether a command that is missing should have been installed, rather than being a slip in a student's Makefile.
    pub fn needs(&self, command: &str, files: &[BundleFile]) -> bool {
        let mut provided = files.iter().filter(|file| file.is_provided && is_build_file(&file.name));
        USUAL_TOOLS.contains(&command.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '.'))
            || self.commands().iter().any(|own| own == command)
            || provided.any(|file| {
                file.text().split(|c: char| c.is_whitespace() || "=@".contains(c)).any(|own| own == command)
            })
    }
}
