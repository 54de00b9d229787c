//! Runs a compiler once, in containment.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::access::Access;
use super::build_folder::CACHE_DISTURBED;
use super::errors::missing_header;
use super::headers;
use super::speedups::accelerators::Accelerators;
use super::speedups::class_archive;
use super::speedups::precompiled::{self, GNU_HEADER, Prefix};
use super::speedups::warm::{Build, WarmCompilers};
use crate::bundle::Bundle;
use crate::exec::{Caps, Ending, Execution, Launch, RunSpec};
use crate::files::cache::Cached;
use crate::files::digest::Key;
use crate::files::tree;
use crate::language::{Footprint, Language, Runtime};
use crate::model::MIB;

const BUILD_SPACE: u64 = 1024 * MIB;
/// Of what a compiler says. The first error, or the warning that matters, may come after pages of others.
const KEPT_BYTES: usize = 64 << 10;

pub struct Compiler<'a> {
    pub runtime: Runtime<'a>,
    pub access: &'a Access<'a>,
    /// Its standard is settled.
    pub language: &'a Language,
    pub footprint: Footprint,
}

impl Compiler<'_> {
    /// Runs `words` on the bundle's files in `folder`. Also returns the headers that it read from elsewhere.
    pub fn compile(
        mut self,
        mut words: Vec<OsString>,
        bundle: &Bundle,
        folder: &Path,
        accelerators: &Accelerators,
    ) -> Result<(Execution, BTreeSet<PathBuf>)> {
        let cache = self.runtime.cache;
        let mut ready = None;
        if let Some((made, options)) = self.accelerator(&words[0], bundle, accelerators) {
            words.splice(1..1, options);
            self.footprint.paths.insert(made.folder.clone());
            ready = Some(made);
        }
        let mut execution = self.run(words.clone(), folder, bundle)?;
        ensure!(execution.succeeded() || ready.is_none_or(|ready| ready.is_intact()), CACHE_DISTURBED);
        if !execution.succeeded() && missing_header(&execution.stderr.text()) == Some(GNU_HEADER) {
            precompiled::supply_gnu_header(&mut self.footprint, cache)?;
            execution = self.run(words, folder, bundle)?;
        }
        let view = self.access.view_of(&self.footprint).build(0);
        Ok((execution, headers::take_list(&bundle.root_in(folder), &view, cache)?))
    }

    /// Returns whether a compiler that is already running has built the program.
    pub fn compile_warm(
        &self,
        words: &[OsString],
        bundle: &Bundle,
        folder: &Path,
        all: &WarmCompilers,
    ) -> Result<bool> {
        let Self { runtime, access, language, footprint } = self;
        // The key marks a compiler on the JVM. One that keeps running cannot tell its warnings.
        if language.class_archive_sample.is_none() || language.warnings.is_some() || language.is_debug {
            return Ok(false);
        }
        let (view, environment) = (access.view_of(footprint), access.environment(footprint, Some(language), None, &[]));
        all.compile(*runtime, &Build { words, bundle, folder, footprint, view, environment, caps: self.caps() })
    }

    fn caps(&self) -> Caps {
        Caps { stack: 64 * MIB, ..Caps::new(&self.language.compile_limits(), self.runtime.crowding) }
    }

    /// What speeds up this build, if it is ready, and the options that put it to use.
    fn accelerator(&self, compiler: &OsString, bundle: &Bundle, all: &Accelerators) -> Option<(Cached, Vec<OsString>)> {
        let (language, cache) = (self.language, self.runtime.cache);
        let key = |prefix| Key::new("accelerator").setting(&(language, &self.footprint.tools, prefix)).finish();
        let run = |options, folder: &Path| {
            self.run([vec![compiler.clone()], options].concat(), folder, &Bundle::default())
                .map(|execution| execution.ending)
        };
        if let Some(sample) = &language.class_archive_sample {
            let made = all.find(key(None), class_archive::MADE_BY_BUILD, cache, |folder| {
                // A refusal is kept too, so that an old JVM is asked only once.
                match run(class_archive::prepare(language, sample, folder)?, folder)? {
                    Ending::Exited(0) => Ok(()),
                    // A JVM that failed may have left a part of the archive.
                    Ending::Exited(_) => Ok(tree::remove(&folder.join(class_archive::FILE))?),
                    ending => bail!("{ending}"),
                }
            })?;
            return Some((made.clone(), class_archive::options(&made.folder)));
        }
        // A granted folder may hold another header of the same name.
        if !self.access.rules.granted.is_empty() {
            return None;
        }
        let prefix = Prefix::of(language, bundle)?;
        let made = all.find(key(Some(&prefix)), prefix.made_by_build(), cache, |folder| {
            ensure!(run(prefix.prepare(language, folder)?, folder)? == Ending::Exited(0));
            Ok(())
        })?;
        Some((made.clone(), precompiled::options(&made.folder, language, bundle)))
    }

    fn run(&self, words: Vec<OsString>, folder: &Path, bundle: &Bundle) -> Result<Execution> {
        let Self { runtime, access, language, footprint } = self;
        let mut view = access.view_of(footprint);
        view.write(folder);
        let mut shared = None;
        if language.environment.values().any(|value| value.contains("{shared}")) {
            let key = Key::new("shared").add(access.fingerprint).add(&language.id).setting(footprint).finish();
            let place = shared.insert(runtime.cache.place("shared", key)?);
            fs::create_dir_all(&place)?;
            view.write(place);
        }
        let from_root = |name: &PathBuf| tree::without_dot(&bundle.path_from_root(name)).to_owned();
        let search_path: Vec<_> = bundle.followed.search_path.iter().map(from_root).collect();
        let mut environment = access.environment(footprint, Some(language), shared.as_deref(), &search_path);
        environment.extend(headers::VARIABLES.map(|(name, value)| (name.into(), value.into())));
        let folder = Some(bundle.root_in(folder).into());
        let launch = Launch { words, environment, folder, kept_stderr: KEPT_BYTES, ..Launch::default() };
        let stdin = File::open("/dev/null")?.into();
        let spec = RunSpec { launch, caps: self.caps(), stdin, stdout: None, packs: Vec::new(), files: Vec::new() };
        runtime.run(&Arc::new(view.build(BUILD_SPACE)), spec)
    }
}
