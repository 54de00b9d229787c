//! Finds an installed tool, and sees through its shim, so that the shim's start-up is not the contestant's time.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::definition::Language;
use super::footprint::{self, Footprint, Installed, interpreter_line, is_executable};
use super::runtime::{NotBuilt, Runtime};
use super::table::{LANGUAGES_FILE, Languages, ToolSpec};
use crate::exec::{self, Caps, Launch, RunSpec, Spool, View, ViewBuilder};
use crate::files::contents;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::files::{text, tree};
use crate::model::{Limits, MIB, commands_in, shell_words};

const QUERY_TIMEOUT: Duration = Duration::from_secs(30);

pub fn find_on_path(command: &str) -> Option<PathBuf> {
    std::path::absolute(which::which(command).ok()?).ok()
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

    /// The name and version of what compiles or runs a language's programs, safe to print.
    pub fn compiler_of(&self, language: &Language) -> Option<String> {
        let language = Some(language.base.as_deref().unwrap_or(language)).filter(|language| !language.is_shell())?;
        let (tool, version) = (tree::name_of(language.tools().first()?.as_ref()), self.version_of(language).ok()?);
        let is_bare_number = version.trim_start_matches('v').starts_with(|character: char| character.is_ascii_digit());
        Some(text::printable(&if is_bare_number { format!("{tool} {version}") } else { version }))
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

    /// Lets a shell line of the problem start its commands.
    pub fn started_by(&self, line: &str) -> Footprint {
        Footprint::of(&commands_in(line).filter_map(|command| self.command(command, "").ok()).collect::<Vec<_>>())
    }

    /// Lets a script call the interpreters and compilers that it mentions, as the user's shell would find them.
    pub fn named_in(&self, script: &str) -> Footprint {
        let mut footprint = Footprint::default();
        for word in shell_words(script) {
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
            let command = spec.locate.iter().map(|word| word.replace("{tool}", &program.to_string_lossy()).into());
            let (printed, _) = self.ask(command.collect(), &program, spec, &footprint).map_err(|why| {
                NotBuilt::NoToolchain(format!("{} is installed but does not work: {why}", program.display()))
            })?;
            // What was said in the sandbox opens nothing more than that showed.
            let view = spec.is_contained.then(|| Self::sandbox_for(&program, spec).1);
            let is_allowed =
                |line: &&str| !line.starts_with('/') || view.as_ref().is_none_or(|view| view.shows(line.as_ref()));
            let mut lines = printed.lines().map(|line| Some(line).filter(is_allowed).unwrap_or_default());
            let real = PathBuf::from(lines.next().unwrap_or_default());
            let in_folder = real.join("bin").join(tree::name_of(&program));
            if real.is_absolute() && is_executable(&in_folder) {
                // Distributions link parts of such a folder to elsewhere.
                footprint.read(&real);
                program = in_folder;
            } else if real.is_absolute() && is_executable(&real) {
                program = real;
            }
            for line in lines.filter(|line| !line.is_empty()) {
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
            let words = [program.into()].into_iter().chain(spec.version.iter().map(OsString::from)).collect();
            self.ask(words, program, spec, footprint).map(|(out, err)| out + &err)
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

    /// What a command about the tool at `program` prints on standard output and on standard error.
    fn ask(
        &self,
        words: Vec<OsString>,
        program: &Path,
        spec: &ToolSpec,
        known: &Footprint,
    ) -> Result<(String, String)> {
        let printed = if spec.is_contained {
            self.ask_in_sandbox(words, program, spec)
        } else {
            let mut command = Command::new(&words[0]);
            exec::output_of(command.args(&words[1..]).envs(&known.environment), QUERY_TIMEOUT, self.runtime.stopped)
        };
        printed.map_err(|error| self.runtime.executor.explain(error))
    }

    fn sandbox_for(program: &Path, spec: &ToolSpec) -> (Footprint, View) {
        let (mut footprint, mut view) = (Footprint::default(), ViewBuilder::system([]));
        footprint.add_program(program);
        footprint.paths.iter().chain(&spec.read).for_each(|path| _ = view.read(path));
        (footprint, view.build(16 * MIB))
    }

    fn ask_in_sandbox(&self, mut words: Vec<OsString>, program: &Path, spec: &ToolSpec) -> Result<(String, String)> {
        let (name, (footprint, view)) = (words[0].display().to_string(), Self::sandbox_for(program, spec));
        let found = find_on_path(&name).with_context(|| format!("cannot run {name}"))?;
        // A folder of links on the PATH, as Nix and Homebrew have, may be hidden while what they lead to is shown.
        let is_hidden_link = found != program && !view.shows(tree::folder_of(&found));
        words[0] = if is_hidden_link { tree::real_path(&found) } else { found }.into();
        // The home folder is not shown, but a scratch folder in its place would give another answer every time.
        let inherited = ["PATH", "HOME"].into_iter().filter_map(|name| Some((name.into(), std::env::var_os(name)?)));
        let environment = inherited.chain(footprint.environment.into_iter().map(|(name, value)| (name.into(), value)));
        let stdout = exec::output_file(0)?;
        let run = RunSpec {
            launch: Launch { words, environment: environment.collect(), ..Launch::default() },
            caps: Caps::new(&Limits { output: MIB, ..Limits::TOOL }, self.runtime.crowding),
            stdin: File::open("/dev/null")?.into(),
            stdout: Some(stdout.try_clone()?.into()),
            packs: Vec::new(),
            files: Vec::new(),
        };
        let execution = self.runtime.run(&Arc::new(view), run)?;
        let stderr = execution.stderr.text();
        ensure!(
            execution.succeeded(),
            "{name} failed in the sandbox ({}), where a problem's {LANGUAGES_FILE} runs its commands; if you trust that \
             file, name it with --languages: {}",
            execution.ending,
            text::shorten(stderr.trim(), 1000)
        );
        Ok((io::read_to_string(Spool::new(&stdout))?, stderr))
    }
}
