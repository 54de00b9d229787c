//! Finds an installed tool, and sees through its shim, so that the shim's start-up is not the contestant's time.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::footprint::{self, Footprint};
use super::table::{Language, ToolSpec};
use super::{NotBuilt, Workshop};
use crate::exec::{Spool, output_file};
use crate::files::digest::{Digest, Key};
use crate::files::{text, tree};

const QUERY_PATIENCE: Duration = Duration::from_secs(30);

pub struct Installed {
    pub program: PathBuf,
    pub version: String,
    pub footprint: Footprint,
    /// Changes when the tool is upgraded, or a package is added to it.
    pub identity: Digest,
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

pub fn find_on_path(command: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let candidates: Vec<PathBuf> = match command.contains('/') {
        true => vec![command.into()],
        false => std::env::split_paths(&folders).map(|folder| folder.join(command)).collect(),
    };
    std::path::absolute(candidates.into_iter().find(|path| is_executable(path))?).ok()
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

impl Workshop<'_> {
    /// The version of a language's compiler or, failing that, its path.
    pub fn toolchain_version(&self, language: &Language) -> Result<String, NotBuilt> {
        let describe = |tool: &Arc<Installed>| {
            tool.version.lines().next().map_or(tool.program.display().to_string(), str::to_owned)
        };
        Ok(self.tools_of(language, "")?.first().map(describe).unwrap_or_default())
    }

    /// In the order of [`Language::tools`].
    pub(super) fn tools_of(&self, language: &Language, for_file: &str) -> Result<Vec<Arc<Installed>>, NotBuilt> {
        language.tools().into_iter().map(|name| self.tool(name, self.languages.tool(name), for_file)).collect()
    }

    /// A command as a user or a script names it.
    pub(super) fn command_named(&self, command: &str, for_file: &str) -> Result<Arc<Installed>, NotBuilt> {
        let name = tree::name_of(Path::new(command));
        let kind = self.languages.tool_called(&name).map(|kind| self.languages.tool(kind)).unwrap_or_default();
        let find = [command.to_owned()].into_iter().chain(kind.find.iter().filter(|_| name == command).cloned());
        self.tool(command, ToolSpec { find: find.collect(), ..kind }, for_file)
    }

    fn tool(&self, name: &str, spec: ToolSpec, for_file: &str) -> Result<Arc<Installed>, NotBuilt> {
        let Some(found) = spec.find.iter().find_map(|candidate| find_on_path(candidate)) else {
            let title = spec.title.unwrap_or_else(|| format!("command {name:?}"));
            let for_file = if for_file.is_empty() { String::new() } else { format!(" for {for_file}") };
            return Err(NotBuilt::NoToolchain(format!(
                "no {title} found{for_file}; install {name}, or name it in languages.toml"
            )));
        };
        self.tools.get(found.to_string_lossy().into_owned(), || self.examine(found, &spec).map(Arc::new))
    }

    fn examine(&self, mut program: PathBuf, spec: &ToolSpec) -> Result<Installed, NotBuilt> {
        let mut footprint = Footprint::default();
        let mut identity = Key::new("tool");
        if !spec.locate.is_empty() && may_be_shim(&program, spec) {
            let words: Vec<_> = spec.locate.iter().map(|w| w.replace("{tool}", &program.to_string_lossy())).collect();
            let printed = self.ask(Command::new(&words[0]).args(&words[1..]), false).map_err(|why| {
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
                match line.split_once('=').filter(|_| !line.starts_with('/')) {
                    Some((name, value)) => drop(footprint.environment.insert(name.into(), value.into())),
                    None => {
                        footprint.read(Path::new(line));
                        identity.stamp(Path::new(line));
                    }
                }
            }
        }
        footprint.paths.extend(spec.read.iter().cloned());
        footprint.add_program(&program);
        identity.stamp(&fs::canonicalize(&program).unwrap_or_else(|_| program.clone())).setting(&footprint);
        if spec.slow {
            footprint.paths.iter().for_each(|path| _ = identity.stamp(path));
        }
        let version = self.version(&program, spec, &footprint, identity.finish());
        Ok(Installed { identity: identity.add(&version).finish(), program, version, footprint })
    }

    /// Empty if the tool will not say; its file's size and date then stand for it.
    fn version(&self, program: &Path, spec: &ToolSpec, footprint: &Footprint, stamp: Digest) -> String {
        let ask = || self.ask(Command::new(program).args(&spec.version).envs(&footprint.environment), true);
        let printed = if spec.version.is_empty() {
            None
        } else if spec.slow {
            let keep = |folder: &Path| Ok(fs::write(folder.join("version"), ask().map_err(anyhow::Error::msg)?)?);
            let entry = self.machinery.cache.find_or_make("versions", stamp, keep);
            entry.ok().and_then(|entry| fs::read_to_string(entry.folder.join("version")).ok())
        } else {
            ask().ok()
        };
        printed.unwrap_or_default().trim().to_owned()
    }

    /// Runs one of the user's own tools, uncontained.
    fn ask(&self, command: &mut Command, with_stderr: bool) -> Result<String, String> {
        let mut ask = || -> anyhow::Result<String> {
            let (stdout, stderr) = (output_file(0)?, output_file(0)?);
            let errors = if with_stderr { &stdout } else { &stderr };
            let mut child =
                command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(errors.try_clone()?).spawn()?;
            let started = Instant::now();
            let status = loop {
                if let Some(status) = child.try_wait()? {
                    break status;
                }
                if started.elapsed() > QUERY_PATIENCE || (self.machinery.stopped)() {
                    child.kill()?;
                }
                std::thread::sleep(Duration::from_micros(500));
            };
            let read = |file| std::io::read_to_string(std::io::Read::take(Spool::new(file), 1 << 16));
            anyhow::ensure!(status.success(), "{status}: {}", text::shorten(read(errors)?.trim(), 300));
            Ok(read(&stdout)?)
        };
        ask().map_err(|error| self.machinery.executor.explain(error).to_string())
    }
}
