//! Compiles a blueprint in each standard in turn, and words the rejection if none will do.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::blame;
use super::build_folder::{self, CACHE_DISTURBED, FAILURE_FILE, UNWRITABLE, WARNINGS_FILE, finish, write_files};
use super::builder::{Blueprint, Builder};
use super::compiler::Compiler;
use super::errors::missing_header;
use super::headers::include_path_advice;
use super::too_new::{self, TooNew};
use crate::bundle::Bundle;
use crate::exec::{Ending, Execution};
use crate::files::cache::{Cached, Unfinished};
use crate::files::digest::Digest;
use crate::files::{text, tree};
use crate::language::{Language, NotBuilt, Runtime};

/// One run of a compiler.
struct Attempt {
    build: Unfinished,
    execution: Execution,
    /// The headers that it read from outside the bundle.
    read: BTreeSet<PathBuf>,
}

impl Builder<'_> {
    /// Tries each standard in turn.
    pub fn compile(&self, blueprint: &Blueprint, language: &Arc<Language>) -> Result<(Digest, Cached), NotBuilt> {
        let Blueprint { bundle, inputs, is_probe, .. } = blueprint;
        let (runtime, cache) = (self.runtime, self.runtime.cache);
        let (mut complaints, mut headers) = (Vec::new(), BTreeSet::new());
        if let Some(fault) = self.driver_fault(bundle, language).filter(|_| !is_probe) {
            return Err(NotBuilt::Fault(fault));
        }
        let (newer, variants) = (TooNew::of(bundle, &self.languages), Vec::from_iter(bundle.variants()));
        let mut standards: Vec<_> = language.in_each_standard().into_iter().enumerate().collect();
        standards.retain(|(_, language)| !newer.is_misread(bundle, language, &self.toolchains));
        if standards.is_empty() {
            return Err(NotBuilt::NoToolchain(too_new::message("the program", Some(language), &self.toolchains)));
        }
        let attempts = [bundle]
            .into_iter()
            .chain(&variants)
            .flat_map(|variant| standards.iter().cloned().map(move |standard| (variant, standard)));
        for (turn, (bundle, (number, language))) in attempts.enumerate() {
            let attempt = |shows_warnings| self.attempt(blueprint, bundle, &language, shows_warnings);
            // Warnings cost nothing in a build that succeeds. One that fails with them may succeed without.
            let with_warnings = (turn == 0 && !is_probe && may_show_warnings(bundle, &language)).then(|| attempt(true));
            let Attempt { build, execution, read } = match with_warnings.transpose()? {
                Some(first) if !matches!(first.execution.ending, Ending::Exited(1..)) => first,
                _ => attempt(false)?,
            };
            headers.extend(read);
            if execution.succeeded() {
                finish(bundle, &build.folder, number).context(UNWRITABLE)?;
                if let Some(flaw) = blame::flaw_of_build(bundle, &build.folder) {
                    complaints.push((language, flaw));
                    continue;
                }
                build_folder::remove_provided_code(bundle, &build.folder).context(UNWRITABLE)?;
                let pick = if language.is_debug { blame::shortened } else { blame::telling_warnings };
                let warnings = pick(&execution.stderr.text(), bundle, &build.folder);
                if !warnings.is_empty() {
                    fs::write(build.folder.join(WARNINGS_FILE), warnings).context(UNWRITABLE)?;
                }
                let fingerprint = self.headers.record(*inputs, &headers, cache)?;
                return Ok((fingerprint, cache.keep("programs", fingerprint, build)?));
            }
            match blame::complaint(runtime, &execution, &language) {
                Err(NotBuilt::Rejected(why)) if !is_probe => {
                    let rejection = NotBuilt::Rejected(why + &self.compiler_line(bundle));
                    return Err(self.toolchain_fault(&language).map_or(rejection, NotBuilt::Fault));
                }
                words => complaints.push((language, blame::shortened(&words?, bundle, &build.folder))),
            }
        }
        // Only the errors of the first set of sources are shown, since the others are mere tries.
        complaints.truncate(standards.len());
        let words = if *is_probe {
            complaints.remove(0).1
        } else {
            blame::pick_error_to_show(complaints, |language| self.toolchain_fault(language))?
        };
        blame::rule_out_staff(bundle, &words)?;
        // The machine may be mended, or the header installed, with nothing in the fingerprint to show it.
        if *is_probe || missing_header(&words).is_some() {
            return Err(self.rejection(blueprint, words));
        }
        let fingerprint = self.headers.record(*inputs, &headers, cache)?;
        let store = |folder: &Path| fs::write(folder.join(FAILURE_FILE), words).context(UNWRITABLE);
        Ok((fingerprint, cache.find_or_make("programs", fingerprint, store)?))
    }

    /// Compiles once, in a new folder.
    fn attempt(
        &self,
        blueprint: &Blueprint,
        bundle: &Bundle,
        language: &Language,
        shows_warnings: bool,
    ) -> Result<Attempt> {
        let compile = |runtime: Runtime| {
            let build = runtime.cache.draft()?;
            write_files(bundle, &build.folder)?;
            // An interpreter checks one file, and the driver has been checked already.
            let checked = if language.is_interpreted() { bundle.lead() } else { bundle.entry() };
            let entry = bundle.path_from_root(&checked.name).into();
            let mut words = blueprint.words(bundle, &language.compile, language, &build.folder, entry);
            if let Some(warnings) = language.warnings.as_ref().filter(|_| shows_warnings) {
                words.retain(|word| *word != *warnings.hidden_by);
                words.extend(warnings.options.iter().map(OsString::from));
            }
            let mut footprint = blueprint.footprint.clone();
            if !blueprint.shared.is_empty() {
                footprint.paths.extend(blueprint.shared.iter().cloned());
                footprint.environment.insert("JUDGEKIT_SHARED".into(), std::env::join_paths(&blueprint.shared)?);
            }
            let compiler = Compiler { runtime, access: &self.access, language, footprint };
            let (execution, read) = match compiler.compile_warm(&words, bundle, &build.folder, self.warm_compilers)? {
                true => Default::default(),
                false => compiler.compile(words, bundle, &build.folder, &self.accelerators)?,
            };
            let is_disturbed = !build_folder::has_sources(bundle, &build.folder)
                || (bundle.files.iter().any(|file| !bundle.top_in(&build.folder).join(&file.name).exists())
                    && runtime.cache.was_disturbed());
            ensure!(!is_disturbed, CACHE_DISTURBED);
            Ok(Attempt { build, execution, read })
        };
        let first = compile(self.runtime)?;
        if !first.execution.lacked_disk_space() {
            return Ok(first);
        }
        // Another student's build may have filled the disk.
        drop(first);
        compile(Runtime { is_alone: true, ..self.runtime })
    }

    /// The last line of a compile error.
    fn compiler_line(&self, bundle: &Bundle) -> String {
        let compiler = bundle.kind.language().and_then(|language| self.toolchains.compiler_of(language));
        compiler.map(|compiler| format!("\n(compiler: {compiler})")).unwrap_or_default()
    }

    pub fn rejection(&self, blueprint: &Blueprint, words: String) -> NotBuilt {
        let bundle = &blueprint.bundle;
        if let Some(place) = TooNew::of(bundle, &self.languages).place_of_error(bundle, &words, &self.toolchains) {
            let message = too_new::message(&place, bundle.kind.language(), &self.toolchains);
            return NotBuilt::NoToolchain(format!("{message}\n{words}"));
        }
        if let Some(name) = blame::needed_manifest(bundle, &words) {
            let advice = "set `build` and `run`, or give a score with --adjust";
            return NotBuilt::Fault(format!("it may need its {name}, which is not read; {advice}\n{words}"));
        }
        // A compiler starts each complaint with a file's name and a place, and that file was not denied to it.
        let names = bundle.files.iter().map(|file| tree::name_of(&file.own_name));
        let places = names.flat_map(|name| [format!("{name}:"), format!("{name}(")]);
        let header = missing_header(&words);
        let complaints = match header {
            Some(header) => format!("{header} not found"),
            None => places.fold(words.clone(), |words, name| words.replace(&name, "")),
        };
        let may_be_in_library = header.is_some() && !bundle.followed.sought.is_empty();
        let view = || self.access.view_of(&blueprint.footprint).build(0);
        let hint = header
            .and_then(|header| blame::header_in_other_case(bundle, header))
            .or_else(|| self.access.denial_hint(&view(), &complaints, |_| false))
            .or_else(|| may_be_in_library.then(include_path_advice));
        let hint = hint.map(|hint| format!("\n{}", text::printable(&hint))).unwrap_or_default();
        NotBuilt::Rejected(format!("{words}{hint}{}", self.compiler_line(bundle)))
    }
}

/// Whether the compile line is one that the language's options for warnings are known to suit.
fn may_show_warnings(bundle: &Bundle, language: &Language) -> bool {
    let usual = &language.base.as_deref().unwrap_or(language).compile;
    let is_suited = language.warnings.as_ref().is_some_and(|warnings| usual.contains(&warnings.hidden_by));
    is_suited && bundle.lines.is_none() && !language.is_debug
}
