//! Command lines and `#!` lines: which tools and files they name.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::footprint::{Footprint, script_text};
use super::table::Language;
use super::toolchain::{find_on_path, is_executable};
use super::{NotBuilt, Program, Workshop};
use crate::exec::{Launch, Placed};
use crate::files::digest::Key;
use crate::files::tree;

const SHELL_SYNTAX: &str = "|&;<>()$`*?~\n#";
/// Programs for interpreters that have no entry among the languages.
const PROGRAM_EXTENSIONS: &[&str] = &[
    "jar", "class", "dll", "exe", "awk", "sed", "pl", "rb", "lua", "php", "tcl", "r", "jl", "hs", "ts", "scm", "lisp",
];

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || SHELL_SYNTAX.contains(c) || "'\"".contains(c))
        .filter(|word| !word.is_empty())
}

impl Workshop<'_> {
    fn language_run_by(&self, command: &str) -> Option<Arc<Language>> {
        let tool = self.languages.tool_called(&tree::name_of(Path::new(command)))?;
        self.languages.all().iter().find(|language| language.run[0] == tool).cloned()
    }

    /// Lets a script call the interpreters and compilers that it mentions, as the user's shell would find them.
    pub(super) fn add_tools_named_in(&self, script: &str, footprint: &mut Footprint, key: &mut Key) {
        for word in
            words_in(script).filter(|word| self.languages.tool_called(&tree::name_of(Path::new(word))).is_some())
        {
            // A path of the script's own choosing is not ours to run uncontained.
            let is_installed =
                !word.contains('/') || find_on_path(&tree::name_of(Path::new(word))) == Some(word.into());
            if let Some(Ok(tool)) = is_installed.then(|| self.command_named(&tree::name_of(Path::new(word)), "")) {
                footprint.merge(&tool.footprint);
                key.add(tool.identity);
            }
        }
    }

    /// The words that run a script, and its language if that is a known one.
    pub(super) fn interpreter_of(
        &self,
        script: &str,
        name: &str,
        footprint: &mut Footprint,
        key: &mut Key,
    ) -> Result<(Vec<OsString>, Option<Arc<Language>>), NotBuilt> {
        let line = script.lines().next().unwrap_or_default().trim_start_matches("#!");
        let mut words = line.split_whitespace().skip_while(|word| word.ends_with("/env") || *word == "-S");
        let written =
            words.next().ok_or_else(|| NotBuilt::Rejected(format!("{name} names no interpreter after #!")))?;
        // Only the name counts: the author's path may not exist here, and is not the author's to have examined.
        let command = tree::name_of(Path::new(written));
        let tool = self.command_named(&command, name)?;
        footprint.merge(&tool.footprint);
        key.add(tool.identity);
        if command.ends_with("sh") {
            self.add_tools_named_in(script, footprint, key);
        }
        let interpreter = [tool.program.clone().into()].into_iter().chain(words.map(Into::into)).collect();
        Ok((interpreter, self.language_run_by(&command)))
    }

    /// The files among `words` that are programs. Data files stay hidden, as they may be answers.
    fn programs_named(&self, words: &[String]) -> Vec<PathBuf> {
        let mut programs = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let path = Path::new(word);
            let is_source = self.languages.of_file(path).is_some()
                || PROGRAM_EXTENSIONS.iter().any(|e| tree::has_extension(path, e));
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

    /// A plain command runs directly; one with pipes, variables or redirections goes through `sh`.
    pub fn command(&self, line: &str) -> Result<Program, NotBuilt> {
        let split = shlex::split(line).filter(|words| !words.is_empty());
        let mut words =
            split.ok_or_else(|| NotBuilt::Fault(format!("--cmd {line:?} is empty, or has an unclosed quote")))?;
        let (mut key, mut footprint) = (Key::new("command"), Footprint::default());
        let first = words[0].clone();
        let language = self.language_run_by(&first);
        let is_builtin =
            matches!(&*first, "cd" | "exec" | "exit" | "read" | "while" | "for" | "if" | "ulimit" | ":" | "{");
        let needs_shell = line.contains(|c| SHELL_SYNTAX.contains(c)) || first.contains('=') || is_builtin;
        let is_tool = !first.contains('/') || language.is_some();
        let mut command: Vec<OsString> = words.iter().map(Into::into).collect();
        if needs_shell {
            command = ["/bin/sh", "-c", line].map(Into::into).into();
            words.extend(words_in(line).map(str::to_owned));
            if let Some(Ok(tool)) = is_tool.then(|| self.command_named(&first, "")) {
                footprint.merge(&tool.footprint);
            }
        } else if is_tool {
            let tool = self.command_named(&first, "--cmd")?;
            footprint.merge(&tool.footprint);
            command[0] = tool.program.clone().into();
        } else {
            let program =
                find_on_path(&first).ok_or_else(|| NotBuilt::Fault(format!("{first} is not an executable file")))?;
            command[0] = program.clone().into();
            if let Some(script) = script_text(&program) {
                command.splice(..0, self.interpreter_of(&script, &first, &mut footprint, &mut key)?.0);
            }
        }
        let programs = self.programs_named(&words);
        self.add_tools_named_in(line, &mut footprint, &mut key);
        for script in programs
            .iter()
            .filter(|path| tree::has_extension(path, "sh"))
            .filter_map(|path| crate::files::text::read(path).ok())
        {
            self.add_tools_named_in(&script, &mut footprint, &mut key);
        }

        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let mut view = self.view_of(&footprint);
        programs.iter().for_each(|program| _ = view.read_file(program));
        let environment = self.environment(&footprint, language.as_deref(), None);
        let mut launch = Launch { words: command, environment, ..Launch::default() };
        // Links in the scratch folder give relative paths their meaning, which they cannot do for one that climbs.
        let granted = self.granted.iter().filter_map(|path| path.strip_prefix(&here).ok());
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
            launch.placed =
                names.map(|name| Placed::Link { name: name.into(), target: here.join(name).into() }).collect();
        }
        Ok(Program::new(key.add(line).finish(), launch, &view, language, None))
    }
}
