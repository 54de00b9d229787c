//! An installed tool: what it must be able to read, and which variables it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::{Captures, regex};

use crate::files::digest::Digest;
use crate::files::text;

/// The parts of an installation prefix that belong to its programs. Others may hold credentials, as in `~/.cargo`.
const PREFIX_PARTS: &[&str] =
    &["bin", "lib*", "include", "share", "conf", "*-linux-*", "release", "build.txt", "pyvenv.cfg"];
const MAX_WRAPPER_DEPTH: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub paths: BTreeSet<PathBuf>,
    pub environment: BTreeMap<String, OsString>,
    /// For PATH, in order.
    pub program_folders: Vec<PathBuf>,
    /// One for each tool, which changes when the tool is upgraded or a package is added to it.
    pub tools: BTreeSet<Digest>,
}

pub struct Installed {
    pub program: PathBuf,
    pub version: String,
    pub footprint: Footprint,
    /// Where it says that it finds its libraries.
    pub module_folders: Vec<PathBuf>,
}

impl Installed {
    pub fn has_module(&self, name: &str) -> bool {
        let mut modules = self.module_folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        modules.any(|module| module.file_name().to_string_lossy().split('.').next() == Some(name))
    }
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

/// The start of a file that begins with `#!`.
pub fn script_text(path: &Path) -> Option<String> {
    let (mut script, mut head) = (text::plain(fs::File::open(path).ok()?), vec![0; 2]);
    script.read_exact(&mut head).ok().filter(|()| head == b"#!")?;
    script.take(64 << 10).read_to_end(&mut head).ok()?;
    Some(text::decode(&head).into())
}

/// Folders where people keep their own things, whatever tool may also lie there.
fn is_personal(folder: &Path) -> bool {
    let home = std::env::home_dir();
    let places = [home.as_ref().map(|home| home.join(".local")), home, Some(std::env::temp_dir())];
    places.into_iter().flatten().any(|place| place.starts_with(folder))
}

impl Footprint {
    pub fn of(tools: &[Arc<Installed>]) -> Self {
        let mut all = Self::default();
        tools.iter().for_each(|tool| all.merge(&tool.footprint));
        all
    }

    pub fn merge(&mut self, other: &Self) {
        self.paths.extend(other.paths.iter().cloned());
        self.tools.extend(&other.tools);
        self.environment.extend(other.environment.clone());
        self.program_folders.extend(other.program_folders.iter().cloned());
    }

    pub fn read(&mut self, path: &Path) {
        if path.is_absolute() && !is_personal(path) {
            self.paths.insert(path.to_owned());
        }
    }

    pub fn add_program(&mut self, program: &Path) {
        self.program_folders.extend(program.parent().map(Path::to_owned));
        // Module systems on clusters point a toolchain to its libraries in this way.
        if let Some(libraries) = std::env::var_os("LD_LIBRARY_PATH") {
            let folders: Vec<_> = std::env::split_paths(&libraries)
                .filter(|folder| folder.is_absolute() && (folder.ends_with("lib") || folder.ends_with("lib64")))
                .collect();
            folders.iter().for_each(|folder| self.read(folder));
            let joined = std::env::join_paths(folders).ok().filter(|joined| !joined.is_empty());
            self.environment.extend(joined.map(|joined| ("LD_LIBRARY_PATH".into(), joined)));
        }
        self.follow(program, 0);
    }

    fn follow(&mut self, program: &Path, depth: usize) {
        self.paths.insert(program.to_owned());
        for place in [Some(program.to_owned()), fs::canonicalize(program).ok()].into_iter().flatten() {
            if let Some(prefix) = place.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent) {
                self.add_prefix(prefix);
            }
        }
        if depth < MAX_WRAPPER_DEPTH
            && let Some(script) = script_text(program)
        {
            self.follow_wrapper(&script, depth);
        }
    }

    fn add_prefix(&mut self, prefix: &Path) {
        // The system's own parts are granted to every program already.
        if is_personal(prefix) || prefix == Path::new("/usr") || prefix == Path::new("/usr/local") {
            return;
        }
        let escaped = glob::Pattern::escape(&prefix.to_string_lossy());
        let parts = PREFIX_PARTS.iter().filter_map(|part| glob::glob(&format!("{escaped}/{part}")).ok());
        self.paths.extend(parts.flatten().flatten());
        if prefix.join("conda-meta").is_dir() {
            self.environment.entry("CONDA_PREFIX".into()).or_insert_with(|| prefix.into());
        }
    }

    /// Keeps the variables through which a wrapper finds programs, and follows it to those programs.
    fn follow_wrapper(&mut self, script: &str, depth: usize) {
        let variable = regex!(r"\$\{?([A-Z][A-Z0-9_]*)\}?");
        let unquoted = script.replace(['"', '\''], "");
        for word in unquoted.split(|c: char| c.is_whitespace() || "=;()!".contains(c)).filter(|w| w.contains('/')) {
            let mut used = Vec::new();
            let expanded = variable.replace_all(word, |found: &Captures| {
                let value = self.environment.get(&found[1]).cloned().or_else(|| std::env::var_os(&found[1]));
                used.extend(value.clone().map(|value| (found[1].to_owned(), value)));
                value.map_or_else(|| "\0".into(), |value| value.to_string_lossy().into_owned())
            });
            let path = Path::new(&*expanded);
            // Java comes from the language's own entry, so that compiler and runtime agree.
            if path.is_absolute() && is_executable(path) && !self.paths.contains(path) && !path.ends_with("java") {
                self.environment.extend(used);
                self.follow(path, depth + 1);
            }
        }
    }
}

/// The interpreter that a `#!` line names, and its options.
pub fn interpreter_line(script: &str) -> Vec<&str> {
    let line = script.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    line.split_whitespace().skip_while(|word| word.ends_with("/env") || *word == "-S").collect()
}
