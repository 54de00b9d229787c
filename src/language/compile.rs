//! Compiles in containment, and keeps the result in the cache by sources, flags and compiler.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::entry::{self, Layout};
use super::footprint::Footprint;
use super::program::{Program, fill};
use super::sources::{self, SourceFile, Sources};
use super::table::Language;
use super::toolchain::Installed;
use super::{NotBuilt, Workshop, provisions};
use crate::exec::{Caps, Execution, Launch, RunSpec};
use crate::files::cache::Entry;
use crate::files::digest::{Digest, Key};
use crate::files::tree;
use crate::model::{Limits, MIB, Source};

const BUILD_SPACE: u64 = 1024 * MIB;
/// In the place of a program that did not compile: the compiler's words.
const FAILURE_FILE: &str = ".compile-error";
/// Beside a program that compiled in another than the first standard: that standard's place in the list.
const STANDARD_FILE: &str = ".standard";

/// A program that has been read and understood, but not yet built.
pub struct Blueprint {
    /// Covers everything that can change the program.
    pub digest: Digest,
    pub language: Option<Arc<Language>>,
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) footprint: Footprint,
    /// It is known to be right, so its failure casts no doubt on anything but the toolchain.
    pub(super) is_probe: bool,
}

pub(super) enum Kind {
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
                let language = match &source.standard {
                    Some(stated) => {
                        Arc::new(Language { standards: vec![stated.clone()], ..Language::clone(&language) })
                    }
                    None => language,
                };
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
                Ok(Blueprint {
                    digest,
                    language,
                    name,
                    kind: Kind::Script { text, interpreter },
                    footprint,
                    is_probe: false,
                })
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
                    is_probe: false,
                })
            }
        }
    }

    fn program_key(&self) -> Key {
        let mut key = Key::new("program");
        key.add(self.surroundings);
        key
    }

    pub(super) fn code_blueprint(
        &self,
        language: Arc<Language>,
        layout: Layout,
        name: String,
    ) -> Result<Blueprint, NotBuilt> {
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
        Ok(Blueprint { digest: key.finish(), language: Some(language), name, kind, footprint, is_probe: false })
    }

    pub fn build(&self, blueprint: &Blueprint) -> Result<Program, NotBuilt> {
        let cache = self.machinery.cache;
        let make_executable = |path: PathBuf| Ok(fs::set_permissions(path, Permissions::from_mode(0o755))?);
        let mut built_as = blueprint.language.clone();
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
                let entry = match self.compiled_before(blueprint)? {
                    Some(entry) => entry,
                    None => self.compile(blueprint, language, layout, tools)?,
                };
                if let Ok(words) = fs::read_to_string(entry.folder.join(FAILURE_FILE)) {
                    return Err(NotBuilt::Rejected(self.explain_failure(blueprint, layout, &words)));
                }
                let number =
                    fs::read_to_string(entry.folder.join(STANDARD_FILE)).ok().and_then(|text| text.parse().ok());
                built_as = language.in_each_standard().get(number.unwrap_or(0)).cloned();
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
            built_as,
            Some(entry),
        ))
    }

    /// The stored outcome of compiling, if it may be used.
    fn compiled_before(&self, blueprint: &Blueprint) -> Result<Option<Entry>> {
        let cache = self.machinery.cache;
        let entry = cache.find("programs", blueprint.digest);
        if self.machinery.fresh && entry.as_ref().is_some_and(|entry| entry.folder.join(FAILURE_FILE).exists()) {
            return cache.remove("programs", blueprint.digest).map(|()| None);
        }
        Ok(entry)
    }

    /// Tries each standard in turn. The entry holds the program, or the compiler's words.
    fn compile(
        &self,
        blueprint: &Blueprint,
        language: &Arc<Language>,
        layout: &Layout,
        tools: &[Arc<Installed>],
    ) -> Result<Entry, NotBuilt> {
        let cache = self.machinery.cache;
        let mut complaints = Vec::new();
        for (number, language) in language.in_each_standard().into_iter().enumerate() {
            let draft = cache.draft()?;
            stage(&layout.files, &draft.folder).context("cannot write in the cache")?;
            if language.compile.is_empty() {
                return Ok(cache.keep("programs", blueprint.digest, draft)?);
            }
            let execution = self.compile_in(&draft.folder, blueprint, &language, layout, tools)?;
            if execution.succeeded() {
                finish(&draft.folder, number).context("cannot write in the cache")?;
                return Ok(cache.keep("programs", blueprint.digest, draft)?);
            }
            if !layout.files.iter().all(|file| draft.folder.join(&file.name).exists()) && cache.was_deleted() {
                return Err(NotBuilt::Fault("the cache was deleted while the program was compiled; run again".into()));
            }
            match self.complaint(&execution, &language) {
                Err(NotBuilt::Rejected(why)) if !blueprint.is_probe => {
                    return Err(self.toolchain_fault(&language).map_or(NotBuilt::Rejected(why), NotBuilt::Fault));
                }
                complaint => complaints.push(complaint?),
            }
        }
        // A probe's failure is the machine's, so it is not stored.
        if blueprint.is_probe {
            return Err(NotBuilt::Rejected(self.explain_failure(blueprint, layout, &complaints[0].words)));
        }
        let words = self.fairest(complaints)?;
        let store = |folder: &Path| fs::write(folder.join(FAILURE_FILE), words).context("cannot write in the cache");
        Ok(cache.find_or_make("programs", blueprint.digest, store)?)
    }

    /// Runs the compiler of `language`, whose standard is settled, on the sources in `folder`.
    fn compile_in(
        &self,
        folder: &Path,
        blueprint: &Blueprint,
        language: &Language,
        layout: &Layout,
        tools: &[Arc<Installed>],
    ) -> Result<Execution> {
        let mut words = command_words(&language.compile, language, layout, tools, folder);
        let mut footprint = blueprint.footprint.clone();
        let toolchain = Key::new("header").setting(language).setting(&tools.first().map(|tool| tool.identity)).finish();
        let header = self.precompiled(language, &layout.files, &words[0], toolchain, &footprint);
        if let Some(header) = &header {
            words.splice(1..1, ["-I".into(), header.folder.clone().into()]);
            footprint.paths.insert(header.folder.clone());
        }
        let execution = self.run_compiler(words.clone(), language, &footprint, folder)?;
        ensure!(
            execution.succeeded() || header.is_none_or(|header| header.is_present()),
            "the cache was deleted while the program was compiled; run again"
        );
        if execution.succeeded() || !self.supply_missing_header(&execution.stderr.text(), &mut footprint)? {
            return Ok(execution);
        }
        self.run_compiler(words, language, &footprint, folder)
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
}

pub(super) fn compile_limits(language: &Language) -> Limits {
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

/// Readies what the compiler left in `folder`, in the standard with this number.
fn finish(folder: &Path, standard: usize) -> Result<()> {
    // Where a compiler's `chmod` is ignored, its output is not executable yet.
    for output in tree::children(folder)?.into_iter().filter(|path| !path.is_symlink()) {
        fs::set_permissions(output, Permissions::from_mode(0o755))?;
    }
    // What the compiler left under this name might be a link.
    tree::remove(&folder.join(STANDARD_FILE))?;
    if standard > 0 {
        fs::write(folder.join(STANDARD_FILE), standard.to_string())?;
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
