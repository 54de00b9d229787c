//! Keeps javac and kotlinc running between builds, since a new JVM spends most of its time on starting.
//!
//! Only a success counts: whatever fails here is compiled again as usual, so an error is always that of a new compiler.
//! The JVM's folder holds one program at a time, and it never gets code of a student's that it could load and run.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use log::info;

use crate::build::build_folder::{CACHE_DISTURBED, has_sources, write_files};
use crate::bundle::Bundle;
use crate::exec::{Caps, Idle, Launch, Server, ViewBuilder};
use crate::files::cache::Unfinished;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::files::tree;
use crate::language::{Footprint, Runtime};

const SOURCE: &str = include_str!("WarmCompiler.java");
/// For so few builds, a JVM of ours would cost more than it saves.
const BUILDS_WITHOUT: usize = 2;
/// Any higher exit code tells of a fault in the compiler, which may have left the JVM in a bad state.
const COMPILE_ERROR: u8 = 1;

/// The compilers of a whole run, since the problems of an assignment would otherwise keep some each.
pub struct WarmCompilers {
    idle: Idle<(Digest, Jvm)>,
    /// Each compiler has a record under its path.
    records: Memo<OsString, Arc<Record>>,
}

#[derive(Default)]
struct Record {
    builds: AtomicUsize,
    /// A JVM ended, or took too long, before its first answer. Java 10 and older cannot run ours.
    is_unusable: AtomicBool,
}

struct Jvm {
    server: Server,
    place: Unfinished,
}

/// A build, as a new compiler would be given it.
pub struct Build<'a> {
    pub words: &'a [OsString],
    pub bundle: &'a Bundle,
    pub folder: &'a Path,
    pub footprint: &'a Footprint,
    pub view: ViewBuilder,
    pub environment: Vec<(OsString, OsString)>,
    pub caps: Caps,
}

impl Build<'_> {
    /// Whether a compiler finds no plug-in among the program's own files, and needs none from above its folder.
    fn is_plain(&self) -> bool {
        let may_be_loaded = |name: &Path| {
            ["class", "jar", "zip"].iter().any(|extension| tree::has_extension(name, extension))
                || name.iter().any(|part| part.eq_ignore_ascii_case("META-INF"))
        };
        self.bundle.root_in(self.folder) == self.folder
            && self.request(self.folder).is_some()
            && self.bundle.files.iter().all(|file| file.is_provided() || !may_be_loaded(&file.name))
    }

    /// The command that starts a JVM with this very compiler, up to the name of our class, if it is one that we know.
    fn jvm_command(&self) -> Option<Vec<OsString>> {
        let compiler = tree::real_path(self.words[0].as_ref());
        let mut command = match &*tree::name_of(&compiler) {
            "javac" => vec![Some(compiler.with_file_name("java")).filter(|java| java.is_file())?.into()],
            "kotlinc" => {
                // The command may be a wrapper, and the footprint has what that starts.
                let homes =
                    [&compiler].into_iter().chain(&self.footprint.paths).filter(|path| path.ends_with("bin/kotlinc"));
                let jar_of = |path: &PathBuf| tree::real_path(path).with_file_name("../lib/kotlin-compiler.jar");
                let jar = homes.map(jar_of).find_map(|jar| jar.canonicalize().ok())?;
                vec!["/usr/bin/env".into(), "java".into(), "-cp".into(), jar.into()]
            }
            _ => return None,
        };
        command.extend(self.words.iter().filter_map(|word| Some(word.to_str()?.strip_prefix("-J")?.into())));
        Some(command)
    }

    /// The line that asks for this build, once its files lie in `place`.
    fn request(&self, place: &Path) -> Option<String> {
        let (old, new) = (self.folder.to_str()?, place.to_str()?);
        let words = self.words[1..].iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?;
        let words: Vec<_> = words.into_iter().filter(|word| !word.starts_with("-J")).collect();
        Some(words.join("\0").replace(old, new)).filter(|line| !line.contains(['\n', '\r'])).map(|line| line + "\n")
    }
}

impl WarmCompilers {
    pub fn new(jobs: usize) -> Self {
        Self { idle: Idle::new(jobs), records: Memo::default() }
    }

    /// Returns whether the program was built. If not, its folder is as it was.
    pub fn compile(&self, runtime: Runtime, build: &Build) -> Result<bool> {
        let Some(command) = build.jvm_command().filter(|_| build.is_plain() && !runtime.is_alone) else {
            return Ok(false);
        };
        let record = self.records.get(build.words[0].clone(), Arc::default);
        if record.builds.fetch_add(1, Ordering::Relaxed) < BUILDS_WITHOUT || record.is_unusable.load(Ordering::Relaxed)
        {
            return Ok(false);
        }
        // A compiler may remember what a jar of some name held.
        let mut key = Key::new("jvm");
        key.setting(&(&command, &build.environment, build.view.build(0)));
        build
            .bundle
            .files
            .iter()
            .filter(|file| tree::has_extension(&file.name, "jar"))
            .for_each(|jar| _ = key.add(&jar.bytes));
        let key = key.finish();
        let known = self.idle.take(|(known, _)| *known == key).map(|(_, jvm)| jvm);
        let is_new = known.is_none();
        let answered = known.map_or_else(|| Jvm::start(runtime, build, command), Ok).and_then(|mut jvm| {
            let code = runtime.executor.shared(|| jvm.compile(runtime, build))?;
            Ok((jvm, code))
        });
        let (jvm, code) = match answered {
            Ok(answered) => answered,
            Err(error) => {
                info!("a running compiler failed, so a new one is started: {error:#}");
                record.is_unusable.fetch_or(is_new, Ordering::Relaxed);
                return Ok(false);
            }
        };
        if code == 0 {
            info!("compiled by a {} that keeps running", tree::name_of(build.words[0].as_ref()));
            jvm.hand_over(build.folder)?;
        }
        if code <= COMPILE_ERROR {
            self.idle.put_back((key, jvm));
        }
        Ok(code == 0)
    }
}

impl Jvm {
    fn start(runtime: Runtime, build: &Build, mut words: Vec<OsString>) -> Result<Self> {
        let write = |folder: &Path| Ok(fs::write(folder.join("WarmCompiler.java"), SOURCE)?);
        let code = runtime.cache.find_or_make("accelerators", Digest::of(SOURCE), write)?.folder;
        let compiler = tree::name_of(&tree::real_path(build.words[0].as_ref()));
        words.extend([code.join("WarmCompiler.java").into(), compiler.into()]);
        let (place, environment) = (runtime.cache.draft()?, build.environment.clone());
        let view = build.view.clone().read(&code).write(&place.folder).build(build.caps.output).into();
        let launch = Launch { words, environment, folder: Some(place.folder.clone().into()), ..Launch::default() };
        Ok(Self { server: Server::start(runtime.executor.tier(), &view, launch, build.caps)?, place })
    }

    /// Compiles a copy of the program, and returns the exit code.
    fn compile(&mut self, runtime: Runtime, build: &Build) -> Result<u8> {
        let folder = &self.place.folder;
        tree::all_children(folder)?.iter().try_for_each(|path| tree::remove(path))?;
        write_files(build.bundle, folder)?;
        let request = build.request(folder).context("an argument is not one line of text")?;
        // A new compiler may be twice as slow, and whether that ends in time must still be found out.
        let deadline = Instant::now() + build.caps.cpu / 2;
        let code = self.server.ask(request.as_bytes(), &|| (runtime.stopped)() || Instant::now() > deadline)?;
        ensure!(has_sources(build.bundle, folder), CACHE_DISTURBED);
        Ok(code)
    }

    /// Moves what was compiled into the place of the sources in `folder`.
    fn hand_over(&self, folder: &Path) -> Result<()> {
        for path in tree::all_children(&self.place.folder)? {
            let place = folder.join(path.strip_prefix(&self.place.folder)?);
            tree::remove(&place).and_then(|()| fs::rename(path, place))?;
        }
        Ok(())
    }
}
