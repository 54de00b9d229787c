//! A command line as a program: which tools and files it names.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::Context;

use super::builder::Builder;
use super::program::Program;
use crate::bundle::FileRole;
use crate::exec::{Launch, Placed};
use crate::files::digest::Digest;
use crate::files::{text, tree};
use crate::language::{Footprint, Languages, NotBuilt, find_on_path, is_executable, script_text};
use crate::model::{Role, SHELL_SYNTAX, Source, shell_words};

/// Programs that were built already.
const PROGRAM_EXTENSIONS: [&str; 4] = ["jar", "class", "dll", "exe"];

/// The files among `words` that are programs. Data files stay hidden, as they may be answers.
fn programs_named(words: &[String], languages: &Languages) -> Vec<PathBuf> {
    let mut programs = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let path = Path::new(word);
        let is_source =
            languages.is_source_of_any(path) || PROGRAM_EXTENSIONS.iter().any(|e| tree::has_extension(path, e));
        // On some mounts every file has its execute bit.
        let is_runnable =
            is_executable(path) && (path.extension().is_none() || index == 0 || words[index - 1] == "exec");
        if path.is_file() && (is_source || (is_runnable && word.contains('/')) || script_text(path).is_some()) {
            programs.push(path.to_owned());
        }
    }
    if words.iter().any(|word| word.ends_with("java")) {
        let class_path = words.windows(2).find(|pair| matches!(&*pair[0], "-cp" | "-classpath" | "--class-path"));
        for place in class_path.map_or(".", |pair| &pair[1]).split(':') {
            let classes = glob::glob(&format!("{}/**/*.class", glob::Pattern::escape(place)));
            programs.extend(classes.into_iter().flatten().flatten().chain([place.into()]).filter(|p| p.is_file()));
        }
    }
    programs
}

/// Links or copies that give relative paths their meaning in the scratch folder. Returns `None` if a path climbs.
fn stand_ins<'a>(
    paths: impl Iterator<Item = &'a Path>,
    here: &Path,
    may_copy: impl Fn(&Path) -> bool,
) -> Option<Vec<Placed>> {
    let mut by_top = BTreeMap::<_, BTreeSet<_>>::new();
    for path in paths.map(tree::without_dot) {
        match path.components().next() {
            Some(Component::ParentDir) => return None,
            Some(Component::Normal(top)) => _ = by_top.entry(top).or_default().insert(path),
            _ => {}
        }
    }
    let mut placed = Vec::new();
    for (top, paths) in by_top {
        if paths.iter().all(|path| may_copy(path) && !path.iter().any(|part| part == "..")) {
            placed.extend(paths.iter().map(|path| Placed::Copy { name: path.into(), of: here.join(path).into() }));
        } else {
            placed.push(Placed::Link { name: top.into(), target: here.join(top).into() });
        }
    }
    Some(placed)
}

impl Builder<'_> {
    /// The headers and modules that a source uses, in its folder and below.
    fn files_used_by(&self, path: &Path) -> Vec<PathBuf> {
        let source = self.languages.of_file(path).map(|_| Source { role: Role::Author, ..Source::at(path) });
        let files = source.and_then(|source| self.bundle(&source).ok()).into_iter().flat_map(|bundle| bundle.files);
        let used = files.filter(|file| file.role == FileRole::Followed && !file.own_name.starts_with(".."));
        used.map(|file| path.with_file_name(file.own_name)).filter(|path| path.is_file()).collect()
    }

    /// A plain command runs directly; one with pipes, variables or redirections goes through `sh`.
    pub fn command(&self, line: &str) -> Result<Program, NotBuilt> {
        let Self { languages, toolchains, access, .. } = self;
        let split = shlex::split(line).filter(|words| !words.is_empty());
        let mut words =
            split.ok_or_else(|| NotBuilt::Fault(format!("--cmd {line:?} is empty, or has an unclosed quote")))?;
        let mut footprint = Footprint::default();
        let first = words[0].clone();
        let language = languages.run_by(&first).cloned();
        let is_builtin =
            matches!(&*first, "cd" | "exec" | "exit" | "read" | "while" | "for" | "if" | "ulimit" | ":" | "{");
        let needs_shell = line.contains(|c| SHELL_SYNTAX.contains(c)) || first.contains('=') || is_builtin;
        let is_tool = !first.contains('/') || language.is_some();
        let mut command: Vec<OsString> = words.iter().map(Into::into).collect();
        if needs_shell {
            command = ["/bin/sh", "-c", line].map(Into::into).into();
            words.extend(shell_words(line).map(str::to_owned));
            if let Some(Ok(tool)) = is_tool.then(|| toolchains.command(&first, "")) {
                footprint.merge(&tool.footprint);
            }
        } else if is_tool {
            let tool = toolchains.command(&first, "--cmd")?;
            footprint.merge(&tool.footprint);
            command[0] = tool.program.clone().into();
        } else {
            let program =
                find_on_path(&first).ok_or_else(|| NotBuilt::Fault(format!("{first} is not an executable file")))?;
            command[0] = program.clone().into();
            if let Some(script) = script_text(&program) {
                let (interpreter, needs) = toolchains.interpreter(&script, &first)?;
                command.splice(..0, interpreter);
                footprint.merge(&needs);
            }
        }
        let mut programs = programs_named(&words, languages);
        let scripts =
            programs.iter().filter(|path| tree::has_extension(path, "sh")).filter_map(|path| text::read(path).ok());
        [line.to_owned()].into_iter().chain(scripts).for_each(|script| footprint.merge(&toolchains.named_in(&script)));

        footprint.merge(self.footprint_of_cases());
        let used: Vec<_> = programs.iter().flat_map(|path| self.files_used_by(path)).collect();
        // Python finds modules by listing the script's real folder, which Landlock allows only for one that is granted.
        let needs_copies = !used.is_empty() && access.rules.granted.is_empty();
        programs.extend(used);

        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let mut view = access.view_of(&footprint);
        programs.iter().for_each(|program| _ = view.read_file(program));
        let environment = access.environment(&footprint, language.as_deref(), None, &[]);
        let mut launch = Launch { words: command, environment, ..Launch::default() };
        let granted = access.rules.granted.iter().filter_map(|path| path.strip_prefix(&here).ok());
        let paths = programs.iter().map(PathBuf::as_path).chain(granted);
        match stand_ins(paths, &here, |path| needs_copies && languages.is_code(path)) {
            Some(placed) => launch.placed = placed.into(),
            None => {
                view.enter(&here);
                launch.folder = Some(here.into());
            }
        }
        Ok(Program::new(Digest::of(line), launch, &view, language))
    }
}
