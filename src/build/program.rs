//! A program that is ready to run.

use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build_folder::WARNINGS_FILE;
use super::too_new::{self, TooNew};
use super::working_folder::{self, FILE_OVERHEAD};
use crate::bundle::Bundle;
use crate::exec::{Caps, Ending, Execution, Launch, Placed, RunSpec, View, ViewBuilder};
use crate::files::cache::Cached;
use crate::files::digest::Digest;
use crate::files::{text, tree};
use crate::language::{Language, Languages, Toolchains};
use crate::model::{Case, Draft, Limits, MIB, PROGRAM};

/// What a program may keep in its scratch folder.
pub const SCRATCH_BYTES: u64 = 256 * MIB;
/// So many characters beyond ASCII show which encoding a source is in.
const ENOUGH_TO_GUESS: usize = 12;
/// The JVM accepts no more.
const MAX_RUNTIME_STACK: u64 = 1024 * MIB;

#[derive(Clone)]
pub struct Program {
    /// Covers everything that it was made from.
    pub fingerprint: Digest,
    /// A script has this digest in common with its copies under other names.
    pub likeness: Option<Digest>,
    pub language: Option<Arc<Language>>,
    pub view: Arc<View>,
    /// Set if the encoding of a source had to be guessed.
    pub encoding_guess: Option<EncodingGuess>,
    /// A data file that the code names, and that is named as its author's copy of a sample input would be.
    pub own_input: Option<String>,
    /// Where a `build` line ran. The program may know that path, but can only read there.
    pub build_folder: Option<PathBuf>,
    /// The folder that a script lies in, if that is below the working folder.
    script_folder: Option<PathBuf>,
    /// The warnings that may explain a failure or, for a debug build, all that the compiler said.
    pub warnings: String,
    /// The names of its sources, as their author knows them.
    pub own_sources: Vec<String>,
    /// The problem's `run` line, or a case's command, starts it.
    pub is_behind_shell: bool,
    /// The room that its own files take in the working folder.
    pub placed_bytes: u64,
    /// The problem's `run` line, if that is one command.
    plain_line: Option<String>,
    launch: Launch,
    cached: Option<Cached>,
    names: OwnNames,
    /// The source of its entry, in the cache.
    entry: PathBuf,
    too_new: TooNew,
}

#[derive(Clone)]
pub struct EncodingGuess {
    pub name: &'static str,
    /// The sources have too little text to tell their encoding by.
    pub is_weak: bool,
}

impl EncodingGuess {
    fn of(bundle: &Bundle) -> Option<Self> {
        let file = bundle.files.iter().find(|file| file.guessed_encoding.is_some())?;
        let is_weak = file.text().chars().filter(|character| !character.is_ascii()).count() < ENOUGH_TO_GUESS;
        Some(Self { name: file.guessed_encoding?, is_weak })
    }
}

fn own_input(bundle: &Bundle) -> Option<String> {
    let data = bundle.files.iter().filter(|file| !file.is_source && !file.is_provided());
    let inputs =
        data.filter(|file| tree::has_extension(&file.name, "in") || matches!(&*file.stem(), "in" | "inp" | "input"));
    let mut names = inputs.map(|file| tree::name_of(&file.name)).take(20);
    names.find(|name| bundle.sources().any(|source| source.text().contains(name)))
}

/// Turns the paths that a toolchain prints into the names that the program's author knows.
#[derive(Clone, Default)]
pub struct OwnNames(Vec<(String, String)>);

impl OwnNames {
    pub fn of(bundle: &Bundle, folder: &Path) -> Self {
        let home = bundle.top_in(folder);
        let above = home.ancestors().take_while(|above| above.starts_with(folder)).enumerate();
        let mut pairs: Vec<_> =
            above.map(|(depth, above)| (format!("{}/", above.display()), "../".repeat(depth))).collect();
        // A driver may include the entry, which is then no source of its own.
        let included = Some(bundle.lead()).filter(|entry| bundle.sources().all(|source| source.name != entry.name));
        for file in bundle.sources().chain(included).filter(|_| bundle.harness.is_none()) {
            let path = bundle.path_from_root(&file.name);
            pairs.push((path.display().to_string(), tree::without_dot(&path).display().to_string()));
            pairs.push((tree::name_of(&file.name), tree::name_of(&file.own_name)));
        }
        Self(pairs)
    }

    pub fn restore(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (printed, original)| text.replace(printed, original))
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
        Self {
            fingerprint,
            likeness: None,
            language,
            view: Arc::new(view.build(SCRATCH_BYTES)),
            encoding_guess: None,
            own_input: None,
            build_folder: None,
            script_folder: None,
            warnings: String::new(),
            own_sources: Vec::new(),
            is_behind_shell: false,
            placed_bytes: 0,
            plain_line: None,
            launch,
            cached: None,
            names: OwnNames::default(),
            entry: PathBuf::new(),
            too_new: TooNew::default(),
        }
    }

    /// For a program that was built from `bundle`. If that has several files, each run starts among copies of them.
    pub fn built_in(mut self, cached: Cached, bundle: &Bundle, languages: &Languages) -> Self {
        let (placed, room): (_, u64);
        if let Some(lines) = &bundle.lines {
            (placed, room) = working_folder::built_files(&bundle.root_in(&cached.folder));
            self.is_behind_shell = bundle.harness.is_none();
            self.plain_line = lines.is_plain().then(|| lines.run.clone());
        } else {
            placed = working_folder::own_files(bundle, &bundle.top_in(&cached.folder));
            room = working_folder::given_files(bundle).map(|file| file.bytes.len() as u64 + FILE_OVERHEAD).sum();
        }
        self.launch.placed = placed.into();
        self = self.with_scratch(SCRATCH_BYTES + room);
        Self {
            encoding_guess: EncodingGuess::of(bundle),
            own_input: own_input(bundle),
            placed_bytes: room,
            script_folder: Some(bundle.entry().folder().to_owned())
                .filter(|folder| folder.iter().count() > 0 && working_folder::holds_script(bundle)),
            warnings: std::fs::read_to_string(cached.folder.join(WARNINGS_FILE)).unwrap_or_default(),
            own_sources: bundle.sources().map(|file| file.own_name.display().to_string()).collect(),
            names: OwnNames::of(bundle, &cached.folder),
            entry: bundle.top_in(&cached.folder).join(&bundle.entry().name),
            too_new: TooNew::of(bundle, languages),
            cached: Some(cached),
            ..self
        }
    }

    /// What to say if it crashed with `stderr` because its runtime is too old for it.
    pub fn too_new_for_runtime(&self, stderr: &str, toolchains: &Toolchains) -> Option<String> {
        let is_too_new = self.too_new.explains_crash(stderr, toolchains, || self.entry_text());
        is_too_new.then(|| too_new::message("the program", self.language.as_ref(), toolchains))
    }

    /// What it printed on standard error, with its files under their own names.
    pub fn stderr_of(&self, execution: &Execution) -> String {
        self.with_own_names(&execution.stderr.text(), execution)
    }

    /// Any text from a run of it, with its files under their own names.
    pub fn with_own_names(&self, text: &str, execution: &Execution) -> String {
        self.names.restore(&execution.without_scratch_folder(text))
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

    /// The program that has `shell` run a case's command, in which this one starts with these `arguments`.
    pub fn behind(&self, shell: &Path, command: &str, arguments: &[String], limits: &Limits) -> Self {
        let quoted = |word: &OsString| text::shell_word(&word.to_string_lossy());
        // A tool such as valgrind must be given the program itself, and not a shell that starts it.
        let mut words = match &self.plain_line {
            Some(line) => vec![line.clone()],
            None => self.launch_within(limits).words.iter().map(quoted).collect(),
        };
        words.extend(arguments.iter().map(|word| text::shell_word(word)));
        let words = vec![shell.into(), "-c".into(), command.replace(PROGRAM, &words.join(" ")).into(), "sh".into()];
        Self { is_behind_shell: true, launch: Launch { words, ..self.launch.clone() }, ..self.clone() }
    }

    pub fn with_scratch(self, bytes: u64) -> Self {
        Self { view: Arc::new(self.view.with_scratch(bytes)), ..self }
    }

    pub fn language_id(&self) -> Option<&str> {
        self.language.as_ref().map(|language| &*language.id)
    }

    pub fn limits_on(&self, problem: &Draft, case: &Case) -> Limits {
        problem.limits_of_build(self.language_id(), self.is_debug(), Some(case))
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
        let has_options = !language.out_of_memory_retry.is_empty() && !self.is_behind_shell;
        if !has_options || !language.out_of_memory.iter().any(|sign| stderr.contains(sign)) {
            return None;
        }
        let mut program = self.clone();
        program.launch.words.splice(1..1, language.out_of_memory_retry.iter().map(OsString::from));
        Some(program)
    }

    /// Puts the files that the run is given, or is to write, beside the script too.
    pub fn share_files_of(&self, spec: &mut RunSpec) {
        let Some(folder) = &self.script_folder else { return };
        let packed = spec.packs.iter().flat_map(|pack| &*pack.entries).map(|entry| &entry.name);
        let names = packed.chain(spec.files.iter().map(|(name, _)| name)).chain(&spec.launch.collect);
        let tops = names.filter_map(|name| Some(Path::new(Path::new(name).iter().next()?))).collect();
        working_folder::link_beside(Arc::make_mut(&mut spec.launch.placed), folder, tops);
    }

    /// What of its own lies in the working folder.
    pub fn placed(&self) -> &Arc<Vec<Placed>> {
        &self.launch.placed
    }

    /// The text of the source that it starts in, if it has one.
    pub fn entry_text(&self) -> String {
        text::read(&self.entry).unwrap_or_default()
    }

    pub fn executable(&self) -> &Path {
        Path::new(&self.launch.words[0])
    }

    fn launch_within(&self, limits: &Limits) -> Launch {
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
        launch
    }

    pub fn spec(&self, limits: &Limits, crowding: u32, stdin: OwnedFd, stdout: Option<OwnedFd>) -> RunSpec {
        let launch = self.launch_within(limits);
        let runtime = self.language.as_ref().map_or(0, |language| u64::from(language.runtime_memory) * MIB);
        let mut caps = Caps::new(&Limits { memory: limits.memory + runtime, ..*limits }, crowding);
        // Endless recursion then ends in a report with its line, rather than at the memory limit.
        if self.is_debug() {
            caps.stack = limits.memory / 2;
        }
        RunSpec { launch, caps, stdin, stdout, packs: Vec::new(), files: Vec::new() }
    }
}
