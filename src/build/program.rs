//! A program that is ready to run.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build_folder::{self, WARNINGS_FILE};
use super::too_new::TooNew;
use crate::bundle::Bundle;
use crate::exec::{Caps, Ending, Execution, Launch, Placed, RunSpec, View, ViewBuilder};
use crate::files::cache::Cached;
use crate::files::digest::Digest;
use crate::files::{text, tree};
use crate::language::{Language, Languages, Toolchains};
use crate::model::{Limits, MIB};

/// What a program may keep in its scratch folder.
pub const SCRATCH_BYTES: u64 = 256 * MIB;
/// What a file may take there beyond its size, since space is given out in pages.
pub const FILE_OVERHEAD: u64 = 4 << 10;
/// The JVM accepts no more.
const MAX_RUNTIME_STACK: u64 = 1024 * MIB;

#[derive(Clone)]
pub struct Program {
    /// Covers everything that it was made from.
    pub fingerprint: Digest,
    pub language: Option<Arc<Language>>,
    pub view: Arc<View>,
    /// What may explain a failure: see the methods of [`Bundle`] with these names.
    pub encoding_guess: Option<String>,
    pub own_input: Option<String>,
    /// The warnings that may explain a failure or, for a debug build, all that the compiler said.
    pub warnings: String,
    /// The names of its sources, as their author knows them.
    pub own_sources: Vec<String>,
    /// The problem's `run` line starts it.
    pub is_behind_shell: bool,
    launch: Launch,
    cached: Option<Cached>,
    names: OwnNames,
    /// The source of its entry, in the cache.
    entry: PathBuf,
    too_new: TooNew,
}

/// Turns the paths that a toolchain prints into the names that the program's author knows.
#[derive(Clone, Default)]
pub struct OwnNames(Vec<(String, String)>);

impl OwnNames {
    pub fn of(bundle: &Bundle, folder: &Path) -> Self {
        let home = bundle.home_in(folder);
        let above = home.ancestors().take_while(|above| above.starts_with(folder)).enumerate();
        let mut pairs: Vec<_> =
            above.map(|(depth, above)| (format!("{}/", above.display()), "../".repeat(depth))).collect();
        // A driver may include the entry, which is then no source of its own.
        let included =
            Some(bundle.own_entry()).filter(|entry| bundle.sources().all(|source| source.name != entry.name));
        for file in bundle.sources().chain(included) {
            pairs.push((format!("./{}", file.name.display()), file.name.display().to_string()));
            pairs.push((tree::name_of(&file.name), tree::name_of(&file.own_name)));
        }
        Self(pairs)
    }

    pub fn restore(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (printed, own)| text.replace(printed, own))
    }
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
    pub fn new(fingerprint: Digest, launch: Launch, view: &ViewBuilder, language: Option<Arc<Language>>) -> Self {
        let view = Arc::new(view.build(SCRATCH_BYTES));
        Self {
            fingerprint,
            language,
            view,
            encoding_guess: None,
            own_input: None,
            warnings: String::new(),
            own_sources: Vec::new(),
            is_behind_shell: false,
            launch,
            cached: None,
            names: OwnNames::default(),
            entry: PathBuf::new(),
            too_new: TooNew::default(),
        }
    }

    /// For a program that was built from `bundle`. If that has several files, each run starts among copies of them.
    pub fn built_in(mut self, cached: Cached, bundle: &Bundle, languages: &Languages) -> Self {
        if let Some(lines) = &bundle.lines {
            let (placed, room) = built_files(&cached.folder.join(&lines.home));
            (self.launch.placed, self.is_behind_shell) = (placed, true);
            self = self.with_scratch(SCRATCH_BYTES + room);
        } else if bundle.files.iter().filter(|file| !file.is_followed).count() > 1 {
            self.launch.placed = working_files(bundle, &bundle.home_in(&cached.folder));
            let room: u64 = bundle.files.iter().map(|file| file.bytes.len() as u64 + FILE_OVERHEAD).sum();
            self = self.with_scratch(SCRATCH_BYTES + room);
        }
        Self {
            encoding_guess: bundle.encoding_guess(),
            own_input: bundle.own_input(),
            warnings: std::fs::read_to_string(cached.folder.join(WARNINGS_FILE)).unwrap_or_default(),
            own_sources: bundle.sources().map(|file| file.own_name.display().to_string()).collect(),
            names: OwnNames::of(bundle, &cached.folder),
            entry: bundle.home_in(&cached.folder).join(&bundle.entry().name),
            too_new: TooNew::of(bundle, languages),
            cached: Some(cached),
            ..self
        }
    }

    /// Whether it crashed with `stderr` because its runtime is too old for it.
    pub fn is_too_new(&self, stderr: &str, toolchains: &Toolchains) -> bool {
        self.too_new.explains_crash(stderr, toolchains, || text::read(&self.entry).unwrap_or_default())
    }

    /// What it printed on standard error, with its files under their own names.
    pub fn stderr_of(&self, execution: &Execution) -> String {
        self.names.restore(&execution.stderr.text())
    }

    /// A shell that outlives a killed program ends with 128 more than the signal, which must not pass for an exit code.
    pub fn see_through_shell(&self, execution: &mut Execution) {
        const FATAL: [i32; 6] = [libc::SIGILL, libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGKILL, libc::SIGSEGV];
        let has_outlived = self.is_behind_shell && !self.launch.words[2].as_bytes().starts_with(b"exec ");
        if let Ending::Exited(code) = execution.ending
            && has_outlived
            && FATAL.contains(&(code - 128))
        {
            execution.ending = Ending::Signalled(code - 128);
        }
    }

    pub fn with_scratch(self, bytes: u64) -> Self {
        Self { view: Arc::new(self.view.with_scratch(bytes)), ..self }
    }

    pub fn language_id(&self) -> Option<&str> {
        self.language.as_ref().map(|language| &*language.id)
    }

    pub fn is_debug(&self) -> bool {
        self.language.as_ref().is_some_and(|language| language.is_debug)
    }

    /// Whether its files in the cache are still what was built.
    pub fn is_intact(&self) -> bool {
        self.cached.as_ref().is_none_or(Cached::is_intact)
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
        if !self.is_behind_shell && launch.words.iter().any(|word| word.as_bytes().contains(&b'{')) {
            // Runtimes refuse to start with less.
            let memory = limits.memory.max(8 * MIB);
            let stack = memory.min(MAX_RUNTIME_STACK);
            let [memory_mib, stack_mib, stack_kib] =
                [memory / MIB, stack / MIB, stack >> 10].map(|n| OsString::from(n.to_string()));
            let values = [("{memory_mib}", &*memory_mib), ("{stack_mib}", &stack_mib), ("{stack_kib}", &stack_kib)];
            launch.words.iter_mut().for_each(|word| *word = fill(word, &values));
        }
        let runtime = self.language.as_ref().map_or(0, |language| u64::from(language.runtime_memory) * MIB);
        let mut caps = Caps::new(&Limits { memory: limits.memory + runtime, ..*limits }, crowding);
        // Endless recursion then ends in a report with its line, rather than at the memory limit.
        if self.is_debug() {
            caps.stack = limits.memory / 2;
        }
        RunSpec { launch, caps, stdin, stdout, packs: Vec::new(), files: Vec::new() }
    }
}

/// Copies of all that a build left in `folder`, and the room that they take.
fn built_files(folder: &Path) -> (Vec<Placed>, u64) {
    let (mut placed, mut room) = (Vec::new(), 0);
    for entry in build_folder::contents(folder) {
        let (path, name) = (entry.path(), entry.path().strip_prefix(folder).unwrap_or(entry.path()).into());
        room += entry.metadata().map_or(0, |own| own.len()) + FILE_OVERHEAD;
        placed.push(match path.read_link() {
            Ok(target) => Placed::Link { name, target: target.into() },
            Err(_) if entry.file_type().is_dir() => Placed::Folder(name),
            Err(_) => Placed::Copy { name, of: path.into() },
        });
    }
    (placed, room)
}

fn working_files(bundle: &Bundle, folder: &Path) -> Vec<Placed> {
    // A build may have put a link in a file's place, and the worker that copies can read more than the program.
    let is_plain = |path: &Path| path.is_file() && path.canonicalize().is_ok_and(|real| real == path);
    let own = bundle.files.iter().filter(|file| !file.is_followed);
    let names: Vec<_> = own.map(|file| &file.name).filter(|name| is_plain(&folder.join(name))).collect();
    let mut taken: HashSet<_> = names.iter().filter_map(|name| name.iter().next()).collect();
    let mut placed: Vec<_> =
        names.iter().map(|name| Placed::Copy { name: name.into(), of: folder.join(name).into() }).collect();
    // By hand, it might be started in any folder above its entry, so what those hold is linked to from the top.
    for above in bundle.entry().own_name.ancestors().skip(1) {
        let inside = names.iter().filter_map(|name| name.strip_prefix(above).ok()?.iter().next());
        let new = inside.filter(|name| taken.insert(name));
        placed.extend(new.map(|name| Placed::Link { name: name.into(), target: above.join(name).into() }));
    }
    placed
}
