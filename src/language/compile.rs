//! Compiles in containment, and keeps the result in the cache by sources, flags and compiler.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::entry::{self, Layout};
use super::footprint::Footprint;
use super::program::{Program, fill};
use super::sources::{self, SourceFile, Sources};
use super::table::Language;
use super::toolchain::Installed;
use super::{NotBuilt, Workshop, provisions};
use crate::exec::{Caps, Ending, Execution, Launch, RunSpec};
use crate::files::cache::Entry;
use crate::files::digest::{Digest, Key};
use crate::files::{text, tree};
use crate::model::{Limits, MIB, Source, show_time};

const BUILD_SPACE: u64 = 1024 * MIB;
/// In the place of a program that did not compile: the compiler's words.
const FAILURE_FILE: &str = ".compile-error";
const MAX_MESSAGE_LINES: usize = 40;

/// A program that has been read and understood, but not yet built.
pub struct Blueprint {
    /// Covers everything that can change the program.
    pub digest: Digest,
    pub language: Option<Arc<Language>>,
    name: String,
    kind: Kind,
    footprint: Footprint,
}

enum Kind {
    Code { language: Arc<Language>, layout: Layout, tools: Vec<Arc<Installed>> },
    Script { text: String, interpreter: Vec<OsString> },
    Binary(PathBuf),
}

impl Workshop<'_> {
    pub fn blueprint(&self, source: &Source) -> Result<Blueprint, NotBuilt> {
        let name = tree::name_of(&source.path);
        if let Some((language, layout)) = provisions::scripted(source)? {
            return self.code_blueprint(language, layout, name);
        }
        match self.languages.read(source)? {
            Sources::Code(language, mut files) => {
                let own = (files.len() == 1).then(|| files[0].name.to_string_lossy().into_owned());
                let language = provisions::apply(&source.provisions, language, &mut files, &self.languages)?;
                // Unless an included file is plainly the driver, the program starts in its own.
                let mut layout = entry::arrange(&language, files.clone(), source.entry.as_deref())
                    .or_else(|why| own.map_or(Err(why), |own| entry::arrange(&language, files, Some(&own))))?;
                for (name, path) in &source.companions {
                    layout.files.retain(|file| file.name != *name);
                    layout.files.push(sources::companion(name, path)?);
                }
                self.code_blueprint(language, layout, name)
            }
            Sources::Script(text) => {
                let (mut key, mut footprint) = (self.program_key(), Footprint::default());
                let (interpreter, language) = self.interpreter_of(&text, &name, &mut footprint, &mut key)?;
                let digest = key.add(&text).finish();
                Ok(Blueprint { digest, language, name, kind: Kind::Script { text, interpreter }, footprint })
            }
            Sources::Binary(path) => {
                let content = File::open(&path).and_then(Digest::of_stream);
                let digest = self.program_key().add(content.with_context(|| format!("cannot read {name}"))?).finish();
                Ok(Blueprint {
                    digest,
                    language: None,
                    name,
                    kind: Kind::Binary(path),
                    footprint: Footprint::default(),
                })
            }
        }
    }

    fn program_key(&self) -> Key {
        let mut key = Key::new("program");
        key.add(self.surroundings);
        key
    }

    fn code_blueprint(&self, language: Arc<Language>, layout: Layout, name: String) -> Result<Blueprint, NotBuilt> {
        let tools = self.tools_of(&language, &name)?;
        let (mut key, mut footprint) = (self.program_key(), Footprint::default());
        key.setting(&language).path(&layout.entry).add(&layout.class);
        for tool in &tools {
            key.add(tool.identity);
            footprint.merge(&tool.footprint);
        }
        for file in &layout.files {
            key.path(&file.name).add(&file.text).setting(&file.is_code);
            if language.id == "shell" {
                self.add_tools_named_in(&file.text, &mut footprint, &mut key);
            }
        }
        let kind = Kind::Code { language: language.clone(), layout, tools };
        Ok(Blueprint { digest: key.finish(), language: Some(language), name, kind, footprint })
    }

    pub fn build(&self, blueprint: &Blueprint) -> Result<Program, NotBuilt> {
        self.build_blaming(blueprint, true)
    }

    /// With `doubt_toolchain`, a compile error stands only if a program that is known to be right does compile.
    fn build_blaming(&self, blueprint: &Blueprint, doubt_toolchain: bool) -> Result<Program, NotBuilt> {
        let cache = self.machinery.cache;
        let make_executable = |path: PathBuf| Ok(fs::set_permissions(path, Permissions::from_mode(0o755))?);
        let (entry, words) = match &blueprint.kind {
            Kind::Binary(path) => {
                let entry = cache.find_or_make("programs", blueprint.digest, |folder| {
                    fs::copy(path, folder.join("program"))
                        .with_context(|| format!("cannot copy {}", path.display()))?;
                    make_executable(folder.join("program"))
                })?;
                let words = vec![entry.folder.join("program").into()];
                (entry, words)
            }
            Kind::Script { text, interpreter } => {
                let entry = cache.find_or_make("programs", blueprint.digest, |folder| {
                    fs::write(folder.join("script"), text).context("cannot write in the cache")
                })?;
                let words = interpreter.iter().cloned().chain([entry.folder.join("script").into()]).collect();
                (entry, words)
            }
            Kind::Code { language, layout, tools } => {
                let entry = match cache.find("programs", blueprint.digest) {
                    Some(entry) => entry,
                    None => self.compile(blueprint, language, layout, tools, doubt_toolchain)?,
                };
                if let Ok(words) = fs::read_to_string(entry.folder.join(FAILURE_FILE)) {
                    return Err(NotBuilt::Rejected(self.explain_failure(blueprint, layout, &words)));
                }
                let words = command_words(&language.run, language, layout, tools, &entry.folder);
                (entry, words)
            }
        };
        let mut view = self.view_of(&blueprint.footprint);
        view.read(&entry.folder);
        let environment = self.environment(&blueprint.footprint, blueprint.language.as_deref(), None);
        Ok(Program::new(
            blueprint.digest,
            Launch { words, environment, ..Launch::default() },
            &view,
            blueprint.language.clone(),
            Some(entry),
        ))
    }

    fn compile(
        &self,
        blueprint: &Blueprint,
        language: &Arc<Language>,
        layout: &Layout,
        tools: &[Arc<Installed>],
        doubt_toolchain: bool,
    ) -> Result<Entry, NotBuilt> {
        let cache = self.machinery.cache;
        let draft = cache.draft()?;
        stage(&layout.files, &draft.folder).context("cannot write in the cache")?;
        if !language.compile.is_empty() {
            let mut words = command_words(&language.compile, language, layout, tools, &draft.folder);
            let mut footprint = blueprint.footprint.clone();
            let toolchain =
                Key::new("header").setting(language).setting(&tools.first().map(|tool| tool.identity)).finish();
            if let Some(folder) = self.precompiled(language, &layout.files, &words[0], toolchain, &footprint) {
                words.splice(1..1, ["-I".into(), folder.clone().into()]);
                footprint.paths.insert(folder);
            }
            let execution = self.run_compiler(words, language, &footprint, &draft.folder)?;
            if execution.succeeded() {
                // Where a compiler's `chmod` is ignored, its output is not executable yet.
                for output in tree::children(&draft.folder)?.into_iter().filter(|path| !path.is_symlink()) {
                    fs::set_permissions(output, Permissions::from_mode(0o755)).context("cannot write in the cache")?;
                }
            } else {
                let words = self.blame(&execution, language, doubt_toolchain)?;
                fs::write(draft.folder.join(FAILURE_FILE), words).context("cannot write in the cache")?;
            }
        }
        Ok(cache.keep("programs", blueprint.digest, draft)?)
    }

    pub(super) fn run_compiler(
        &self,
        words: Vec<OsString>,
        language: &Language,
        footprint: &Footprint,
        folder: &Path,
    ) -> Result<Execution> {
        let machinery = self.machinery;
        let mut view = self.view_of(footprint);
        view.write(folder);
        let mut shared = None;
        if language.environment.values().any(|value| value.contains("{shared}")) {
            let place =
                machinery.cache.place("shared", self.program_key().add(&language.id).setting(footprint).finish())?;
            fs::create_dir_all(&place)?;
            view.write(&place);
            shared = Some(place);
        }
        let environment = self.environment(footprint, Some(language), shared.as_deref());
        let spec = RunSpec {
            launch: Launch { words, environment, folder: Some(folder.into()), ..Launch::default() },
            caps: Caps { stack: 64 * MIB, ..Caps::new(&compile_limits(language), machinery.crowding) },
            stdin: File::open("/dev/null")?.into(),
            stdout: None,
            files: Vec::new(),
        };
        machinery
            .executor
            .shared(|| machinery.executor.run(&Arc::new(view.build(BUILD_SPACE)), spec, machinery.stopped))
    }

    /// The compiler's words, if the sources are at fault and always will be.
    fn blame(
        &self,
        execution: &Execution,
        language: &Arc<Language>,
        doubt_toolchain: bool,
    ) -> Result<String, NotBuilt> {
        let words = execution.stderr.text();
        let full = [self.machinery.cache.root(), &std::env::temp_dir()]
            .into_iter()
            .find(|f| tree::disk_is_full(f))
            .map(Path::to_owned);
        match (&execution.ending, full) {
            (Ending::Cancelled, _) => return Err(NotBuilt::Stopped),
            (_, Some(folder)) => {
                return Err(NotBuilt::Fault(format!("the disk that holds {} is full", folder.display())));
            }
            (ending @ (Ending::Starved | Ending::NotStarted(_) | Ending::Signalled(libc::SIGKILL)), _) => {
                return Err(NotBuilt::Fault(format!("the compiler {ending}")));
            }
            _ => {}
        }
        if let Some(fault) = doubt_toolchain.then(|| self.toolchain_fault(language)).flatten() {
            return Err(NotBuilt::Fault(fault));
        }
        match &execution.ending {
            Ending::Exited(_) if !words.trim().is_empty() => Ok(words),
            Ending::CpuLimit | Ending::IdleLimit => Err(NotBuilt::Rejected(format!(
                "compilation timed out: the compiler did not finish within {}",
                show_time(compile_limits(language).time)
            ))),
            ending => Err(NotBuilt::Rejected(format!("the compiler failed: {ending}\n{}", text::printable(&words)))),
        }
    }

    fn explain_failure(&self, blueprint: &Blueprint, layout: &Layout, words: &str) -> String {
        let staged = layout.entry.to_string_lossy();
        let is_single_file =
            layout.files.iter().filter(|file| file.is_code).count() == 1 && blueprint.name.contains('.');
        let own_name = if is_single_file { &blueprint.name } else { &*staged };
        let words = words.replace(&format!("./{staged}"), &staged).replace(&*staged, own_name);
        let mut lines: Vec<_> =
            words.trim_end().lines().take(MAX_MESSAGE_LINES + 1).map(|l| text::shorten(l, 200)).collect();
        if lines.len() > MAX_MESSAGE_LINES {
            lines[MAX_MESSAGE_LINES] = "...".into();
        }
        lines.extend(self.denial_hint(&self.view_of(&blueprint.footprint).build(0), &words));
        text::printable(&lines.join("\n"))
    }

    /// Why the language's probe fails on this machine, if it does. Worked out once.
    pub fn toolchain_fault(&self, language: &Arc<Language>) -> Option<String> {
        let text = language.probe.clone()?;
        let try_probe = || -> Result<(), NotBuilt> {
            let layout =
                entry::arrange(language, vec![SourceFile { name: "probe".into(), text, is_code: true }], None)?;
            let program = self.build_blaming(&self.code_blueprint(language.clone(), layout, "probe".into())?, false)?;
            let spec = program.spec(
                &Limits::TOOL,
                self.machinery.crowding,
                File::open("/dev/null").map_err(anyhow::Error::from)?.into(),
                None,
            );
            let executor = self.machinery.executor;
            match executor.shared(|| executor.run(&program.view, spec, self.machinery.stopped))? {
                run if run.succeeded() => Ok(()),
                run => Err(NotBuilt::Fault(format!("{}\n{}", run.ending, text::printable(&run.stderr.text())))),
            }
        };
        self.probes.get(language.id.clone(), || {
            let why = text::shorten(try_probe().err()?.to_string().trim_end(), 600);
            Some(format!(
                "the {} toolchain fails even on an empty program; if it needs files outside its own folders, grant \
                 them with --allow-read\n{why}",
                language.name
            ))
        })
    }
}

fn compile_limits(language: &Language) -> Limits {
    let time = language.compile_time.map_or(Limits::TOOL.time, |seconds| Duration::from_secs(seconds.into()));
    Limits { time, ..Limits::TOOL }
}

fn stage(files: &[SourceFile], folder: &Path) -> std::io::Result<()> {
    for file in files {
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, &file.text)?;
        // Any of them may be a script that another starts.
        fs::set_permissions(path, Permissions::from_mode(0o755))?;
    }
    Ok(())
}

/// Fills in a `compile` or `run` line, except for what depends on the limits.
fn command_words(
    line: &[String],
    language: &Language,
    layout: &Layout,
    tools: &[Arc<Installed>],
    folder: &Path,
) -> Vec<OsString> {
    // The leading `./` keeps a name such as `-o.cpp` from being an option.
    let relative = |name: &Path| Path::new(".").join(name).into_os_string();
    let mut words = Vec::new();
    for (index, word) in line.iter().enumerate() {
        match language.tools().iter().position(|tool| tool == word).filter(|_| index == 0) {
            Some(tool) => words.push(tools[tool].program.clone().into()),
            None if word == "{sources}" => {
                words.extend(layout.files.iter().filter(|file| file.is_code).map(|file| relative(&file.name)));
            }
            None if word == "{entry}" && line == language.compile => words.push(relative(&layout.entry)),
            None if word == "{entry}" => words.push(folder.join(&layout.entry).into()),
            None => {
                let values = [
                    ("{dir}", folder.as_os_str()),
                    ("{entry}", layout.entry.as_os_str()),
                    ("{class}", layout.class.as_ref()),
                ];
                words.push(fill(word.as_ref(), &values));
            }
        }
    }
    words
}
