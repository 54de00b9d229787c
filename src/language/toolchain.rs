//! Finds an installed tool, and sees through its shim, so that the shim's start-up is not the contestant's time.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::definition::Language;
use super::file::interpreter_line;
use super::footprint::{self, Footprint, Installed, is_executable};
use super::runtime::{NotBuilt, Runtime};
use super::table::{Languages, ToolSpec};
use crate::exec;
use crate::files::contents;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::files::tree;

const QUERY_TIMEOUT: Duration = Duration::from_secs(30);
pub const SHELL_SYNTAX: &str = "|&;<>()$`*?~\n#";

pub fn find_on_path(command: &str) -> Option<PathBuf> {
    std::path::absolute(which::which(command).ok()?).ok()
}

pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || SHELL_SYNTAX.contains(c) || "'\"".contains(c))
        .filter(|word| !word.is_empty())
}

/// Asking a tool where it is takes time, which its spec may say how to save.
fn may_be_shim(program: &Path, spec: &ToolSpec) -> bool {
    if footprint::script_text(program).is_some() {
        return true;
    }
    match &spec.locate_unless {
        Some(sign) => !fs::canonicalize(program).is_ok_and(|real| real.with_file_name(sign).exists()),
        None => !spec.locate_only_wrappers || cfg!(target_os = "macos"),
    }
}

pub struct Toolchains<'a> {
    runtime: Runtime<'a>,
    languages: Arc<Languages>,
    found: Memo<String, Option<PathBuf>>,
}

impl<'a> Toolchains<'a> {
    pub fn new(runtime: Runtime<'a>, languages: Arc<Languages>) -> Self {
        Self { runtime, languages, found: Memo::default() }
    }

    /// The version of a language's compiler or, failing that, its path.
    pub fn version_of(&self, language: &Language) -> Result<String, NotBuilt> {
        let describe = |tool: &Arc<Installed>| {
            tool.version.lines().next().map_or(tool.program.display().to_string(), str::to_owned)
        };
        Ok(self.of(language, "")?.first().map(describe).unwrap_or_default())
    }

    /// In the order of [`Language::tools`].
    pub fn of(&self, language: &Language, for_file: &str) -> Result<Vec<Arc<Installed>>, NotBuilt> {
        language.tools().into_iter().map(|name| self.tool(name, self.languages.tool(name), for_file)).collect()
    }

    /// A command as a user or a script names it.
    pub fn command(&self, command: &str, for_file: &str) -> Result<Arc<Installed>, NotBuilt> {
        let name = tree::name_of(Path::new(command));
        let kind = self.languages.tool_called(&name).map(|kind| self.languages.tool(kind)).unwrap_or_default();
        let other_names = if name == command { &kind.find[..] } else { &[] };
        self.tool(command, ToolSpec { find: [&[command.to_owned()], other_names].concat(), ..kind }, for_file)
    }

    /// Lets a script call the interpreters and compilers that it mentions, as the user's shell would find them.
    pub fn named_in(&self, script: &str) -> Footprint {
        let mut footprint = Footprint::default();
        for word in words_in(script) {
            let name = tree::name_of(Path::new(word));
            // A path of the script's own choosing is not ours to run uncontained.
            if self.languages.tool_called(&name).is_some()
                && (!word.contains('/') || find_on_path(&name) == Some(word.into()))
                && let Ok(tool) = self.command(&name, "")
            {
                footprint.merge(&tool.footprint);
            }
        }
        footprint
    }

    /// The words that run a script with a `#!` line, and what they need.
    pub fn interpreter(&self, script: &str, name: &str) -> Result<(Vec<OsString>, Footprint), NotBuilt> {
        let [written, options @ ..] = &interpreter_line(script)[..] else {
            return Err(NotBuilt::Rejected(format!("{name} names no interpreter after #!")));
        };
        // Only the name counts: the author's path may not exist here, and is not the author's to have examined.
        let command = tree::name_of(Path::new(written));
        let tool = self.command(&command, name)?;
        let mut footprint = tool.footprint.clone();
        if command.ends_with("sh") {
            footprint.merge(&self.named_in(script));
        }
        Ok(([tool.program.clone().into()].into_iter().chain(options.iter().map(Into::into)).collect(), footprint))
    }

    fn tool(&self, name: &str, spec: ToolSpec, for_file: &str) -> Result<Arc<Installed>, NotBuilt> {
        let Some(found) = spec.find.iter().find_map(|name| self.found.get(name.clone(), || find_on_path(name))) else {
            let title = spec.title.unwrap_or_else(|| format!("command {name:?}"));
            let for_file = if for_file.is_empty() { String::new() } else { format!(" for {for_file}") };
            return Err(NotBuilt::NoToolchain(format!(
                "no {title} found{for_file}; install {name}, or name it in languages.toml"
            )));
        };
        self.runtime.known_tools.get((found.clone(), format!("{spec:?}")), || self.examine(found, &spec).map(Arc::new))
    }

    fn examine(&self, mut program: PathBuf, spec: &ToolSpec) -> Result<Installed, NotBuilt> {
        let (mut footprint, mut module_folders) = (Footprint::default(), Vec::new());
        let mut identity = Key::new("tool");
        if !spec.locate.is_empty() && may_be_shim(&program, spec) {
            let words: Vec<_> = spec.locate.iter().map(|w| w.replace("{tool}", &program.to_string_lossy())).collect();
            let (printed, _) = self.ask(Command::new(&words[0]).args(&words[1..])).map_err(|why| {
                NotBuilt::NoToolchain(format!("{} is installed but does not work: {why}", program.display()))
            })?;
            let mut lines = printed.lines();
            let real = PathBuf::from(lines.next().unwrap_or_default());
            let in_folder = real.join("bin").join(tree::name_of(&program));
            if real.is_absolute() && is_executable(&in_folder) {
                // Distributions link parts of such a folder to elsewhere.
                footprint.read(&real);
                program = in_folder;
            } else if real.is_absolute() && is_executable(&real) {
                program = real;
            }
            for line in lines {
                match line.split_once('=') {
                    Some((name, value)) if !line.starts_with('/') => {
                        drop(footprint.environment.insert(name.into(), value.into()))
                    }
                    _ => {
                        footprint.read(Path::new(line));
                        identity.stamp(Path::new(line));
                        module_folders.push(line.into());
                    }
                }
            }
        }
        footprint.paths.extend(spec.read.iter().cloned());
        // Installed packages count by their dates. What a user points it to is edited in place, and counts by content.
        let variables =
            self.languages.all().iter().filter_map(|language| std::env::var_os(language.search_path.as_ref()?));
        let mut own: Vec<_> = variables.flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>()).collect();
        own.retain(|folder| module_folders.contains(folder) && footprint.paths.contains(folder));
        identity.add(contents::digest(&[&spec.read[..], &own].concat(), self.runtime.cache, |_| true));
        footprint.add_program(&program);
        identity.stamp(&fs::canonicalize(&program).unwrap_or_else(|_| program.clone())).setting(&footprint);
        if spec.slow {
            footprint.paths.iter().for_each(|path| _ = identity.stamp(path));
        }
        let version = self.version(&program, spec, &footprint, identity.finish());
        footprint.tools.insert(identity.add(&version).finish());
        Ok(Installed { program, version, footprint, module_folders })
    }

    /// Empty if the tool will not say; its file's size and date then stand for it.
    fn version(&self, program: &Path, spec: &ToolSpec, footprint: &Footprint, stamp: Digest) -> String {
        let ask = || {
            self.ask(Command::new(program).args(&spec.version).envs(&footprint.environment))
                .map(|(out, err)| out + &err)
        };
        let printed = if spec.version.is_empty() {
            None
        } else if spec.slow {
            let keep = |folder: &Path| Ok(fs::write(folder.join("version"), ask()?)?);
            let entry = self.runtime.cache.find_or_make("versions", stamp, keep);
            entry.ok().and_then(|entry| fs::read_to_string(entry.folder.join("version")).ok())
        } else {
            ask().ok()
        };
        printed.unwrap_or_default().trim().to_owned()
    }

    fn ask(&self, command: &mut Command) -> Result<(String, String)> {
        exec::output_of(command, QUERY_TIMEOUT, self.runtime.stopped)
            .map_err(|error| self.runtime.executor.explain(error))
    }
}
