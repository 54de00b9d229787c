//! A program that is ready to run, and the surroundings that it gets.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workshop;
use super::footprint::Footprint;
use super::table::Language;
use crate::exec::{Caps, Launch, RunSpec, View, ViewBuilder};
use crate::files::cache::Entry;
use crate::files::digest::Digest;
use crate::model::{Limits, MIB};

/// What a program may keep in its scratch folder.
pub const SCRATCH_BYTES: u64 = 256 * MIB;
/// The JVM accepts no more.
const MAX_RUNTIME_STACK: u64 = 1024 * MIB;
const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

#[derive(Clone)]
pub struct Program {
    pub digest: Digest,
    pub language: Option<Arc<Language>>,
    pub view: Arc<View>,
    launch: Launch,
    entry: Option<Entry>,
}

/// Replaces placeholders in one pass, so that a value is never searched again.
pub fn fill(word: &OsStr, values: &[(&str, &OsStr)]) -> OsString {
    let (mut rest, mut filled) = (word.as_bytes(), Vec::new());
    while !rest.is_empty() {
        let (used, bytes) = match values.iter().find(|(name, _)| rest.starts_with(name.as_bytes())) {
            Some((name, value)) => (name.len(), value.as_bytes()),
            None => (1, &rest[..1]),
        };
        filled.extend(bytes);
        rest = &rest[used..];
    }
    OsString::from_vec(filled)
}

impl Program {
    pub(super) fn new(
        digest: Digest,
        launch: Launch,
        view: &ViewBuilder,
        language: Option<Arc<Language>>,
        entry: Option<Entry>,
    ) -> Self {
        Self { digest, language, view: Arc::new(view.build(SCRATCH_BYTES)), launch, entry }
    }

    pub fn with_scratch(self, bytes: u64) -> Self {
        Self { view: Arc::new(self.view.with_scratch(bytes)), ..self }
    }

    pub fn language_id(&self) -> Option<&str> {
        self.language.as_ref().map(|language| &*language.id)
    }

    /// Whether its files in the cache are still what was built.
    pub fn is_intact(&self) -> bool {
        self.entry.as_ref().is_none_or(Entry::is_intact)
    }

    /// Whether none of its files in the cache was deleted.
    pub fn is_present(&self) -> bool {
        self.entry.as_ref().is_none_or(Entry::is_present)
    }

    /// The same program under the language's options for tight memory, if it has some and `stderr` calls for them.
    pub fn for_retry_after(&self, stderr: &str) -> Option<Self> {
        let language = self.language.as_ref()?;
        if language.out_of_memory_retry.is_empty() || !language.out_of_memory.iter().any(|sign| stderr.contains(sign)) {
            return None;
        }
        let mut program = self.clone();
        program.launch.words.splice(1..1, language.out_of_memory_retry.iter().map(OsString::from));
        Some(program)
    }

    pub fn executable(&self) -> &Path {
        Path::new(&self.launch.words[0])
    }

    pub fn spec(&self, limits: &Limits, crowding: u32, stdin: OwnedFd, stdout: Option<OwnedFd>) -> RunSpec {
        let mut launch = self.launch.clone();
        if launch.words.iter().any(|word| word.as_bytes().contains(&b'{')) {
            // Runtimes refuse to start with less.
            let memory = limits.memory.max(8 * MIB);
            let stack = memory.min(MAX_RUNTIME_STACK);
            let [memory_mib, stack_mib, stack_kib] =
                [memory / MIB, stack / MIB, stack >> 10].map(|n| OsString::from(n.to_string()));
            let values = [("{memory_mib}", &*memory_mib), ("{stack_mib}", &stack_mib), ("{stack_kib}", &stack_kib)];
            launch.words.iter_mut().for_each(|word| *word = fill(word, &values));
        }
        let runtime = self.language.as_ref().map_or(0, |language| u64::from(language.runtime_memory) * MIB);
        let caps = Caps::new(&Limits { memory: limits.memory + runtime, ..*limits }, crowding);
        RunSpec { launch, caps, stdin, stdout, files: Vec::new() }
    }
}

impl Workshop<'_> {
    pub(super) fn view_of(&self, footprint: &Footprint) -> ViewBuilder {
        let mut view = self.common.clone();
        for path in &footprint.paths {
            view.read(path);
        }
        view
    }

    /// Nothing of the judge's own environment gets through but what the toolchain was found to need.
    pub(super) fn environment(
        &self,
        footprint: &Footprint,
        language: Option<&Language>,
        shared: Option<&Path>,
    ) -> Vec<(OsString, OsString)> {
        let joined = |folders: Vec<PathBuf>| std::env::join_paths(folders).unwrap_or_default();
        // The system's folders go last, or their `java` would hide the one that was found.
        let own =
            footprint.program_folders.iter().filter(|folder| !SYSTEM_PATH.map(Path::new).contains(&folder.as_path()));
        let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
        let mut variables = BTreeMap::from([
            ("PATH".to_owned(), joined(own.cloned().chain(SYSTEM_PATH.map(PathBuf::from)).collect())),
            ("LANG".into(), locale.into()),
            // Numeric libraries would start a thread for each core, and all their time counts.
            ("OMP_NUM_THREADS".into(), "1".into()),
            ("OPENBLAS_NUM_THREADS".into(), "1".into()),
        ]);
        variables.extend(footprint.environment.clone());
        for (name, value) in language.iter().flat_map(|language| &language.environment) {
            if shared.is_some() || !value.contains("{shared}") {
                variables.insert(
                    name.clone(),
                    fill(value.as_ref(), &[("{shared}", shared.unwrap_or(Path::new("")).as_os_str())]),
                );
            }
        }
        if let Some(name) = language.and_then(|language| language.search_path.clone()) {
            let granted =
                self.granted.iter().filter_map(|path| if path.is_dir() { Some(&**path) } else { path.parent() });
            let inherited = std::env::var_os(&name).unwrap_or_default();
            let inherited = std::env::split_paths(&inherited).filter(|folder| footprint.paths.contains(folder));
            let folders: Vec<_> = granted.map(Path::to_owned).chain(inherited).collect();
            variables.extend((!folders.is_empty()).then(|| (name, joined(folders))));
        }
        variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }
}
