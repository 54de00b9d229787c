//! Runs a compiler once, in containment.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::access::Access;
use super::bundle::Bundle;
use super::definition::Language;
use super::follow::Followed;
use super::footprint::Footprint;
use super::headers;
use super::precompiled::{self, GNU_HEADER, Precompiled};
use super::runtime::Runtime;
use crate::exec::{Caps, Execution, Launch, RunSpec};
use crate::files::digest::Key;
use crate::model::MIB;

const BUILD_SPACE: u64 = 1024 * MIB;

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
        precompiled: &Precompiled,
    ) -> Result<(Execution, BTreeSet<PathBuf>)> {
        let cache = self.runtime.cache;
        // A granted folder may hold another header of the same name.
        let header =
            if self.access.granted.is_empty() { precompiled::usable_header(self.language, bundle) } else { None };
        let ready = header.and_then(|header| {
            let toolchain = Key::new("header").setting(&(self.language, &self.footprint.tools)).finish();
            let compile = |options: Vec<_>, folder: &Path| {
                Ok(self.run([&words[..1], &options].concat(), folder, &Followed::default())?.succeeded())
            };
            precompiled.find(header, self.language, toolchain, cache, compile)
        });
        if let Some(ready) = &ready {
            words.splice(1..1, ["-I".into(), ready.folder.clone().into()]);
            self.footprint.paths.insert(ready.folder.clone());
        }
        let mut execution = self.run(words.clone(), folder, &bundle.followed)?;
        ensure!(
            execution.succeeded() || ready.is_none_or(|ready| ready.is_present()),
            "the cache was deleted while the program was compiled; run again"
        );
        if !execution.succeeded() && headers::missing_header(&execution.stderr.text()) == Some(GNU_HEADER) {
            precompiled::supply_gnu_header(&mut self.footprint, cache)?;
            execution = self.run(words, folder, &bundle.followed)?;
        }
        let view = self.access.view_of(&self.footprint).build(0);
        Ok((execution, headers::take_list(&bundle.home_in(folder), &view, cache)?))
    }

    fn run(&self, words: Vec<OsString>, folder: &Path, followed: &Followed) -> Result<Execution> {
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
        let search_path: Vec<_> =
            followed.search_path.iter().map(|folder| folder.join(".").components().collect()).collect();
        let mut environment = access.environment(footprint, Some(language), shared.as_deref(), &search_path);
        environment.extend(headers::VARIABLES.map(|(name, value)| (name.into(), value.into())));
        let spec = RunSpec {
            launch: Launch {
                words,
                environment,
                folder: Some(folder.join(&followed.home).into()),
                ..Launch::default()
            },
            caps: Caps { stack: 64 * MIB, ..Caps::new(&language.compile_limits(), runtime.crowding) },
            stdin: File::open("/dev/null")?.into(),
            stdout: None,
            packs: Vec::new(),
            files: Vec::new(),
        };
        runtime.run(&Arc::new(view.build(BUILD_SPACE)), spec)
    }
}
