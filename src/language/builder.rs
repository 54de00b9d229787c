//! Builds a bundle into a program, and keeps it in the cache under the fingerprint of all that it was made from.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use log::info;

use super::access::{Access, AccessRules};
use super::bundle::Bundle;
use super::compiler::Compiler;
use super::file::BundleFile;
use super::footprint::Footprint;
use super::headers::{Headers, missing_header};
use super::own_files::Kind;
use super::precompiled::Precompiled;
use super::program::{Program, fill};
use super::runtime::{NotBuilt, Runtime};
use super::table::{Language, Languages};
use super::toolchain::{Installed, Toolchains};
use super::{blame, command, entry};
use crate::exec::Launch;
use crate::files::cache::Cached;
use crate::files::contents;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::files::{text, tree};
use crate::model::{Limits, Source};

/// In the place of a program that did not compile: the compiler's words.
const FAILURE_FILE: &str = ".compile-error";
/// Beside a program that compiled in another than the first standard: that standard's place in the list.
const STANDARD_FILE: &str = ".standard";
const UNWRITABLE: &str = "cannot write in the cache";

/// Builds the programs of one problem.
pub struct Builder<'a> {
    pub runtime: Runtime<'a>,
    pub languages: Arc<Languages>,
    pub access: Access<'a>,
    pub toolchains: Toolchains<'a>,
    /// By language and compile line: why a program that is known to be right fails here, if it does.
    probes: Memo<(String, Vec<String>), Option<String>>,
    headers: Headers,
    precompiled: Precompiled,
}

/// A bundle with the tools that it needs on this machine.
pub struct Blueprint {
    owner: String,
    bundle: Bundle,
    tools: Vec<Arc<Installed>>,
    footprint: Footprint,
    /// Covers all that it is built from, apart from the headers that only the compiler can name.
    inputs: Digest,
    /// It is known to be right, so its failure casts doubt only on the toolchain.
    is_probe: bool,
}

impl<'a> Builder<'a> {
    pub fn new(runtime: Runtime<'a>, languages: Languages, rules: AccessRules<'a>) -> Result<Self> {
        let (languages, access) = (Arc::new(languages), Access::new(runtime, rules)?);
        let toolchains = Toolchains::new(runtime, languages.clone());
        let (probes, headers, precompiled) = Default::default();
        Ok(Self { runtime, languages, access, toolchains, probes, headers, precompiled })
    }

    /// Forgets what may have gone with the cache, or failed for want of it.
    pub fn forget_deleted(&self) {
        self.probes.forget(Option::is_some);
        self.precompiled.forget_deleted();
    }

    /// Of what programs may read besides their own files and the system's. It is the same on every machine.
    pub fn shared_files(&self) -> Digest {
        let for_tools = contents::digest(&self.languages.paths_read_by_tools(), self.runtime.cache, |_| true);
        Key::new("shared files").add(self.access.grants).add(for_tools).finish()
    }

    pub fn bundle(&self, source: &Source) -> Result<Bundle, NotBuilt> {
        Bundle::read(source, &self.languages, &|path| self.access.is_secret(path))
    }

    pub fn command(&self, line: &str) -> Result<Program, NotBuilt> {
        command::program(line, &self.languages, &self.toolchains, &self.access)
    }

    /// Finds the tools that a bundle needs. `owner` is whose program it is, for the log.
    pub fn blueprint(&self, owner: &str, mut bundle: Bundle) -> Result<Blueprint, NotBuilt> {
        bundle.explain(owner);
        let (mut tools, mut footprint) = (Vec::new(), Footprint::default());
        if let Kind::Code(language) = &bundle.kind {
            tools = self.toolchains.of(language, &bundle.name)?;
            tools.iter().for_each(|tool| footprint.merge(&tool.footprint));
            for script in bundle.files.iter().filter(|file| language.is_shell() && file.may_be_code()) {
                footprint.merge(&self.toolchains.named_in(&script.text()));
            }
        } else if let Kind::Script(_) = bundle.kind {
            footprint = self.toolchains.interpreter(&bundle.entry().text(), &bundle.name)?.1;
        }
        // Files are often named after their problem or their author, and `queue.py` would hide a library.
        if bundle.sources().count() == 1 && tools.iter().any(|tool| tool.has_module(&bundle.entry().stem())) {
            entry::rename_to_main(&mut bundle.files, bundle.start.entry);
        }
        let inputs =
            Key::new("program").add(bundle.fingerprint()).add(self.access.fingerprint).setting(&footprint).finish();
        Ok(Blueprint { owner: owner.into(), bundle, tools, footprint, inputs, is_probe: false })
    }

    /// The fingerprint that the program has if it was built before, without opening that build.
    pub fn fingerprint(&self, blueprint: &Blueprint) -> Digest {
        self.headers.fingerprint(blueprint.inputs, self.runtime.cache)
    }

    pub fn build(&self, blueprint: Blueprint) -> Result<Program, NotBuilt> {
        let Blueprint { bundle, footprint, inputs, .. } = &blueprint;
        let cache = self.runtime.cache;
        let (fingerprint, cached) = match &bundle.kind {
            Kind::Code(language) if !language.compile.is_empty() => self.compiled(&blueprint, language)?,
            _ => (
                self.fingerprint(&blueprint),
                cache.find_or_make("programs", *inputs, |folder| write_files(bundle, folder))?,
            ),
        };
        if let Ok(words) = fs::read_to_string(cached.folder.join(FAILURE_FILE)) {
            return Err(self.rejection(&blueprint, words));
        }
        let entry = cached.folder.join(&bundle.entry().name).into();
        let (words, language) = match &bundle.kind {
            Kind::Code(language) => {
                let number = fs::read_to_string(cached.folder.join(STANDARD_FILE)).map_or(Ok(0), |text| text.parse());
                let built_as = language.in_each_standard().get(number.unwrap_or(0)).cloned();
                (blueprint.words(&language.run, language, &cached.folder), built_as)
            }
            Kind::Script(language) => {
                let (interpreter, _) = self.toolchains.interpreter(&bundle.entry().text(), &bundle.name)?;
                ([interpreter, vec![entry]].concat(), language.clone())
            }
            Kind::Binary => (vec![entry], None),
        };
        let mut view = self.access.view_of(footprint);
        let environment = self.access.environment(footprint, language.as_deref(), None);
        let launch = Launch { words, environment, ..Launch::default() };
        Ok(Program::new(fingerprint, launch, view.read(&cached.folder), language).built_in(cached, bundle))
    }

    /// The fingerprint, and a folder with the program or the compiler's words.
    fn compiled(&self, blueprint: &Blueprint, language: &Arc<Language>) -> Result<(Digest, Cached), NotBuilt> {
        let cache = self.runtime.cache;
        let fingerprint = self.fingerprint(blueprint);
        match cache.find("programs", fingerprint) {
            Some(cached) if !(self.runtime.fresh && cached.folder.join(FAILURE_FILE).exists()) => {
                info!("{}: using the stored build, as its files, headers and toolchain are unchanged", blueprint.owner);
                return Ok((fingerprint, cached));
            }
            Some(_) => cache.remove("programs", fingerprint)?,
            None => {}
        }
        info!("{}: compiling, as no usable build of these files, headers and toolchain is stored", blueprint.owner);
        self.compile(blueprint, language)
    }

    /// Tries each standard in turn.
    fn compile(&self, blueprint: &Blueprint, language: &Arc<Language>) -> Result<(Digest, Cached), NotBuilt> {
        let Blueprint { bundle, footprint, inputs, is_probe, .. } = blueprint;
        let (runtime, cache) = (self.runtime, self.runtime.cache);
        let (mut complaints, mut headers) = (Vec::new(), BTreeSet::new());
        for (number, language) in language.in_each_standard().into_iter().enumerate() {
            let build = cache.draft()?;
            write_files(bundle, &build.folder)?;
            let compiler =
                Compiler { runtime, access: &self.access, language: &language, footprint: footprint.clone() };
            let words = blueprint.words(&language.compile, &language, &build.folder);
            let (execution, read) = compiler.compile(words, bundle, &build.folder, &self.precompiled)?;
            headers.extend(read);
            if execution.succeeded() {
                finish(&build.folder, number).context(UNWRITABLE)?;
                let fingerprint = self.headers.record(*inputs, &headers, cache)?;
                return Ok((fingerprint, cache.keep("programs", fingerprint, build)?));
            }
            if !bundle.files.iter().all(|file| build.folder.join(&file.name).exists()) && cache.was_deleted() {
                return Err(NotBuilt::Fault("the cache was deleted while the program was compiled; run again".into()));
            }
            match blame::complaint(runtime, &execution, &language) {
                Err(NotBuilt::Rejected(why)) if !is_probe => {
                    return Err(self.toolchain_fault(&language).map_or(NotBuilt::Rejected(why), NotBuilt::Fault));
                }
                words => complaints.push((language, blame::shortened(&words?, bundle, &build.folder))),
            }
        }
        let words = if *is_probe {
            complaints.remove(0).1
        } else {
            blame::fairest(complaints, |own| self.toolchain_fault(own))?
        };
        // The machine may be mended, or the header installed, with nothing in the fingerprint to show it.
        if *is_probe || missing_header(&words).is_some() {
            return Err(self.rejection(blueprint, words));
        }
        let fingerprint = self.headers.record(*inputs, &headers, cache)?;
        let store = |folder: &Path| fs::write(folder.join(FAILURE_FILE), words).context(UNWRITABLE);
        Ok((fingerprint, cache.find_or_make("programs", fingerprint, store)?))
    }

    fn rejection(&self, blueprint: &Blueprint, words: String) -> NotBuilt {
        // A compiler starts each complaint with the source's name, and that file was not denied to it.
        let own = blueprint.bundle.sources().map(|file| format!("{}:", file.own_name.display()));
        let complaints = own.fold(words.clone(), |words, name| words.replace(&name, ""));
        match self.access.denial_hint(&self.access.view_of(&blueprint.footprint).build(0), &complaints) {
            Some(hint) => NotBuilt::Rejected(format!("{words}\n{}", text::printable(&hint))),
            None => NotBuilt::Rejected(words),
        }
    }

    /// Why the language's probe fails on this machine, if it does. Worked out once.
    pub fn toolchain_fault(&self, language: &Arc<Language>) -> Option<String> {
        let text = language.probe.as_ref()?;
        self.probes.get((language.id.clone(), language.compile.clone()), || {
            let why = text::shorten(self.try_probe(language, text).err()?.to_string().trim_end(), 600);
            Some(format!("the {} toolchain fails even on an empty program; {why}", language.name))
        })
    }

    fn try_probe(&self, language: &Arc<Language>, text: &str) -> Result<(), NotBuilt> {
        let advised = |words: &str| {
            NotBuilt::Fault(format!("if it needs files outside its own folders, grant them with --allow-read\n{words}"))
        };
        let name = format!("the {} probe", language.name);
        let bundle = Bundle::of_sources(name.clone(), language.clone(), vec![BundleFile::source("main", text)], None)?;
        let program =
            self.build(Blueprint { is_probe: true, ..self.blueprint(&name, bundle)? }).map_err(|why| match why {
                NotBuilt::Rejected(words) => advised(&words),
                other => other,
            })?;
        let stdin = File::open("/dev/null").map_err(anyhow::Error::from)?;
        let run =
            self.runtime.run(&program.view, program.spec(&Limits::TOOL, self.runtime.crowding, stdin.into(), None))?;
        self.runtime.rule_out_noexec_cache(&run)?;
        match &run.shortage {
            _ if run.succeeded() => Ok(()),
            Some(shortage) => Err(NotBuilt::Fault(shortage.to_string())),
            None => Err(advised(&format!("{}\n{}", run.ending, text::printable(&run.stderr.text())))),
        }
    }
}

impl Blueprint {
    /// Fills in a `compile` or `run` line, except for what depends on the limits.
    fn words(&self, line: &[String], language: &Language, folder: &Path) -> Vec<OsString> {
        // The leading `./` keeps a name such as `-o.cpp` from being an option.
        let relative = |file: &BundleFile| Path::new(".").join(&file.name).into_os_string();
        let (entry, class) = (self.bundle.entry(), &self.bundle.start.class);
        let values = [("{dir}", folder.as_os_str()), ("{entry}", entry.name.as_os_str()), ("{class}", class.as_ref())];
        let mut words = Vec::new();
        for (index, word) in line.iter().enumerate() {
            match language.tools().iter().position(|tool| tool == word) {
                Some(tool) if index == 0 => words.push(self.tools[tool].program.clone().into()),
                _ if word == "{sources}" => words.extend(self.bundle.sources().map(relative)),
                _ if word == "{entry}" && line == language.compile => words.push(relative(entry)),
                _ if word == "{entry}" => words.push(folder.join(&entry.name).into()),
                _ => words.push(fill(word.as_ref(), &values)),
            }
        }
        words
    }
}

fn write_files(bundle: &Bundle, folder: &Path) -> Result<()> {
    let write = |file: &BundleFile| {
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, &file.bytes)?;
        // Any of them may be a script that another starts.
        fs::set_permissions(path, Permissions::from_mode(0o755))
    };
    bundle.files.iter().try_for_each(write).context(UNWRITABLE)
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
