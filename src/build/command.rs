//! A command line as a program: which tools and files it names.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::builder::Builder;
use super::program::Program;
use crate::exec::{Launch, Placed};
use crate::files::digest::Digest;
use crate::files::{text, tree};
use crate::language::{Footprint, Languages, NotBuilt, find_on_path, is_executable, script_text};
use crate::model::{SHELL_SYNTAX, shell_words};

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

impl Builder<'_> {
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
        let programs = programs_named(&words, languages);
        let scripts =
            programs.iter().filter(|path| tree::has_extension(path, "sh")).filter_map(|path| text::read(path).ok());
        [line.to_owned()].into_iter().chain(scripts).for_each(|script| footprint.merge(&toolchains.named_in(&script)));

        footprint.merge(self.footprint_of_cases());

        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let mut view = access.view_of(&footprint);
        programs.iter().for_each(|program| _ = view.read_file(program));
        let environment = access.environment(&footprint, language.as_deref(), None, &[]);
        let mut launch = Launch { words: command, environment, ..Launch::default() };
        // Links in the scratch folder give relative paths their meaning, which they cannot do for one that climbs.
        let granted = access.rules.granted.iter().filter_map(|path| path.strip_prefix(&here).ok());
        let mut tops: Vec<_> = (programs.iter().map(PathBuf::as_path).chain(granted))
            .filter_map(|path| path.components().find(|part| *part != Component::CurDir))
            .collect();
        tops.sort();
        tops.dedup();
        if tops.contains(&Component::ParentDir) {
            view.enter(&here);
            launch.folder = Some(here.into());
        } else {
            let names = tops.into_iter().filter(|top| matches!(top, Component::Normal(_))).map(|top| top.as_os_str());
            let links = names.map(|name| Placed::Link { name: name.into(), target: here.join(name).into() });
            launch.placed = Arc::new(links.collect());
        }
        Ok(Program::new(Digest::of(line), launch, &view, language))
    }
}
