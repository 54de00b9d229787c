//! Builds a bundle into a program, and keeps it in the cache under the fingerprint of all that it was made from.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use log::info;

use super::access::{Access, AccessRules};
use super::blame;
use super::build_folder::{self, CACHE_DISTURBED, FAILURE_FILE, STANDARD_FILE, write_files};
use super::frameworks::{Frameworks, Machine};
use super::headers::Headers;
use super::program::{Program, fill};
use super::speedups::accelerators::Accelerators;
use super::speedups::warm::WarmCompilers;
use super::working_folder;
use crate::bundle::{Bundle, BundleFile, FileRole, Kind, Listings, Surroundings, is_build_file};
use crate::exec::Launch;
use crate::files::cache::Cached;
use crate::files::contents;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::files::{text, tree};
use crate::language::{FLAGS, Footprint, Framework, Installed, Language, Languages, NotBuilt, Runtime, Toolchains};
use crate::model::{Limits, Source};

const GRANT_ADVICE: &str = "if it needs files outside its own folders, grant them with --allow-read";

/// Builds the programs of one problem.
pub struct Builder<'a> {
    pub runtime: Runtime<'a>,
    listings: &'a Listings,
    pub languages: Arc<Languages>,
    pub access: Access<'a>,
    pub toolchains: Toolchains<'a>,
    /// By language and compile line: why a program that is known to be right fails here, if it does.
    pub probes: Memo<(String, Vec<String>), Option<String>>,
    pub headers: Headers,
    pub accelerators: Accelerators,
    pub warm_compilers: &'a WarmCompilers,
    of_cases: OnceLock<Footprint>,
    frameworks: Frameworks,
    /// The builds that a class shares, by the fingerprints of their bundles.
    shared: Memo<Digest, Option<(Digest, Cached)>>,
}

/// A bundle with the tools that it needs on this machine.
pub struct Blueprint {
    pub owner: String,
    pub bundle: Bundle,
    pub tools: Vec<Arc<Installed>>,
    pub footprint: Footprint,
    /// The folders of the shared builds, which only its compiler reads.
    pub shared: Vec<PathBuf>,
    /// Covers all that it is built from, apart from the headers that only the compiler can name.
    pub inputs: Digest,
    /// A script has this digest in common with its copies under other names.
    pub likeness: Option<Digest>,
    /// It is known to be right, so its failure casts doubt only on the toolchain.
    pub is_probe: bool,
}

impl<'a> Builder<'a> {
    pub fn new(
        runtime: Runtime<'a>,
        listings: &'a Listings,
        warm_compilers: &'a WarmCompilers,
        languages: Languages,
        rules: AccessRules<'a>,
    ) -> Result<Self> {
        let (languages, access) = (Arc::new(languages), Access::new(runtime, rules)?);
        let toolchains = Toolchains::new(runtime, languages.clone());
        let (probes, headers, accelerators, of_cases, frameworks, shared) = Default::default();
        Ok(Self {
            runtime,
            listings,
            languages,
            access,
            toolchains,
            probes,
            headers,
            accelerators,
            warm_compilers,
            of_cases,
            frameworks,
            shared,
        })
    }

    /// Forgets what may have gone with the cache, or failed for want of it.
    pub fn forget_lost(&self) {
        self.probes.forget(Option::is_some);
        self.accelerators.forget_lost();
        self.shared.forget(|built| !built.as_ref().is_some_and(|(_, cached)| cached.is_intact()));
    }

    /// Of what programs may read besides their own files and the system's. It is the same on every machine.
    pub fn shared_files(&self) -> Digest {
        let for_tools = contents::digest(&self.languages.paths_read_by_tools(), self.runtime.cache, |_| true);
        Key::new("shared files").add(self.access.grants).add(for_tools).finish()
    }

    pub fn bundle(&self, source: &Source) -> Result<Bundle, NotBuilt> {
        let solutions = self.access.solutions_hidden_from(&source.path);
        let is_solution = |path: &Path| solutions.iter().any(|solution| tree::real_path(path).starts_with(solution));
        let is_secret = &|path: &Path| self.access.is_secret(path) || is_solution(path);
        let is_installed = &|language: &Language, module: &str| {
            self.toolchains.of(language, "").is_ok_and(|tools| tools.iter().any(|tool| tool.has_module(module)))
        };
        let finds_in = &|language: &Language, name: &Path| self.folder_with(language, name);
        let Self { languages, listings, .. } = self;
        Bundle::assemble(source, Surroundings { languages, listings, is_secret, is_installed, finds_in })
    }

    /// The folder on the language's own search path in which it can read a file of this name.
    fn folder_with(&self, language: &Language, name: &Path) -> Option<PathBuf> {
        if self.access.rules.granted.is_empty() && std::env::var_os(language.search_path.as_ref()?).is_none() {
            return None;
        }
        let footprint = Footprint::of(&self.toolchains.of(language, "").ok()?);
        let is_readable = |path: PathBuf| path.is_file() && self.access.view_of(&footprint).build(0).shows(&path);
        self.access.search_path(&footprint, language).into_iter().find(|folder| is_readable(folder.join(name)))
    }

    /// What the commands of the problem's cases need.
    pub fn footprint_of_cases(&self) -> &Footprint {
        self.of_cases.get_or_init(|| {
            let lines = self.access.rules.case_commands.join("\n");
            let mut footprint = self.toolchains.started_by(&lines);
            footprint.merge(&self.toolchains.named_in(&lines));
            footprint
        })
    }

    /// Finds the tools that a bundle needs. `owner` is whose program it is, for the log.
    pub fn blueprint(&self, owner: &str, mut bundle: Bundle) -> Result<Blueprint, NotBuilt> {
        bundle.explain(owner);
        let (mut tools, mut footprint) = (Vec::new(), Footprint::default());
        let installed = bundle.harness.as_ref().filter(|harness| !harness.is_self_contained);
        let framework = installed.map(|harness| self.version_of(harness.framework)).transpose()?;
        if let Kind::Code(language) = &bundle.kind {
            tools = self.toolchains.of(language, &bundle.name)?;
            footprint = Footprint::of(&tools);
            let is_script = |file: &&BundleFile| {
                let is_of_tests = file.is_provided() && file.language.as_ref().is_some_and(|own| own.is_shell());
                language.is_shell() || (bundle.lines.is_some() && (is_build_file(&file.name) || is_of_tests))
            };
            for script in bundle.files.iter().filter(is_script).filter(|file| file.is_code()) {
                footprint.merge(&self.toolchains.named_in(&script.text()));
            }
            bundle.lines.iter().for_each(|lines| footprint.merge(&self.toolchains.started_by(&lines.text())));
        } else if let Kind::Script(_) = bundle.kind {
            footprint = self.toolchains.interpreter(&bundle.entry().text(), &bundle.name)?.1;
        }
        footprint.merge(self.footprint_of_cases());
        // Files are often named after their problem or their author, and `queue.py` would hide a library.
        if bundle.lines.is_none()
            && bundle.sources().count() == 1
            && tools.iter().any(|tool| tool.has_module(&bundle.entry().stem()))
        {
            bundle.rename_entry_to_main();
        }
        let parts = bundle.harness.iter().flat_map(|harness| &harness.shared);
        let (of_shared, shared): (Vec<_>, Vec<_>) = parts.filter_map(|part| self.shared_build(part)).unzip();
        let mut key = Key::new("program");
        key.path(&bundle.followed.top).add(self.access.fingerprint).setting(&(&footprint, framework, of_shared));
        let with = |files: Digest| Key::new("inputs").add(key.finish()).add(files).finish();
        let is_script =
            bundle.lines.is_none() && bundle.kind.language().is_some_and(|language| language.is_interpreted());
        let (inputs, likeness) = (with(bundle.fingerprint()), is_script.then(|| with(bundle.likeness())));
        Ok(Blueprint { owner: owner.into(), bundle, tools, footprint, shared, inputs, likeness, is_probe: false })
    }

    /// The version of a framework, if it is installed.
    pub fn version_of(&self, framework: &'static Framework) -> Result<String, NotBuilt> {
        let Self { runtime, access, toolchains, languages, .. } = self;
        self.frameworks.version_of(framework, Machine { runtime: *runtime, access, toolchains, languages })
    }

    /// The fingerprint and the folder of a part that a class shares. Without it, each build compiles that code itself.
    fn shared_build(&self, part: &Bundle) -> Option<(Digest, PathBuf)> {
        let build = || self.compiled(&self.blueprint("the tests", part.clone()).ok()?, part.kind.language()?).ok();
        self.shared.get(part.fingerprint(), build).map(|(fingerprint, cached)| (fingerprint, cached.folder))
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
        // A script that looks for files beside itself must run among the case's files.
        let top = if working_folder::holds_script(bundle) { PathBuf::from(".") } else { bundle.top_in(&cached.folder) };
        let entry = top.join(&bundle.entry().name).into_os_string();
        let (words, language) = match &bundle.kind {
            Kind::Code(language) => {
                let number = fs::read_to_string(cached.folder.join(STANDARD_FILE)).map_or(Ok(0), |text| text.parse());
                let number = number.map_err(|_| NotBuilt::Fault(CACHE_DISTURBED.into()))?;
                let built_as = language.in_each_standard().get(number).cloned();
                (blueprint.words(bundle, &language.run, language, &cached.folder, entry), built_as)
            }
            Kind::Script(language) => {
                let (interpreter, _) = self.toolchains.interpreter(&bundle.entry().text(), &bundle.name)?;
                ([interpreter, vec![entry]].concat(), language.clone())
            }
            Kind::Binary => (vec![entry], None),
        };
        let mut view = self.access.view_of(footprint);
        let built_in = build_folder::link_old_place(&cached.folder, cache);
        built_in.iter().filter(|link| tree::real_path(link) == cached.folder).for_each(|link| _ = view.read(link));
        let search_path: Vec<_> =
            bundle.followed.search_path.iter().map(|folder| tree::normalised(&top.join(folder))).collect();
        let environment = self.access.environment(footprint, language.as_deref(), None, &search_path);
        let launch = Launch { words, environment, ..Launch::default() };
        let mut program = Program::new(fingerprint, launch, view.read(&cached.folder), language);
        (program.build_folder, program.likeness) = (built_in, blueprint.likeness);
        Ok(program.built_in(cached, bundle, &self.languages))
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

    /// Why the language's probe fails on this machine, if it does. Worked out once.
    pub fn toolchain_fault(&self, language: &Arc<Language>) -> Option<String> {
        let of_base = || self.toolchain_fault(&language.base.as_ref()?.in_each_standard()[0]);
        let Some(text) = &language.probe else { return of_base() };
        let why = self.probes.get((language.id.clone(), language.compile.clone()), || {
            Some(text::shorten(self.try_probe(language, text).err()?.to_string().trim_end(), 600))
        })?;
        match &language.base {
            None => Some(format!("the {} toolchain fails even on an empty program; {why}", language.name)),
            // Flags that the compiler knows may still refuse the probe, as one that asks for comments does.
            Some(_) if blame::is_about_probe(&why) => of_base(),
            Some(_) => of_base().or(Some(format!(
                "the problem's {} flags fail even on an empty program: {}",
                language.name,
                why.trim_start_matches(GRANT_ADVICE).trim_start()
            ))),
        }
    }

    /// Why a driver that is a script fails the language's check of its syntax, if it does. Worked out once.
    pub fn driver_fault(&self, bundle: &Bundle, language: &Arc<Language>) -> Option<String> {
        let driver = Some(bundle.entry()).filter(|file| file.role == FileRole::Driver && language.is_interpreted())?;
        let name = tree::name_of(&driver.name);
        self.probes.get((name.clone(), language.compile.clone()), || {
            let why = self.build_probe(&name, Bundle::of_text(&name, &driver.text(), language)).err()?;
            Some(format!("the problem's driver {name} does not compile: {why}"))
        })
    }

    fn build_probe(&self, owner: &str, bundle: Bundle) -> Result<Program, NotBuilt> {
        self.build(Blueprint { is_probe: true, ..self.blueprint(owner, bundle)? })
    }

    fn try_probe(&self, language: &Arc<Language>, text: &str) -> Result<(), NotBuilt> {
        let advised = |words: &str| NotBuilt::Fault(format!("{GRANT_ADVICE}\n{words}"));
        let name = format!("the {} probe", language.name);
        let program = self.build_probe(&name, Bundle::of_text("main", text, language)).map_err(|why| match why {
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
    /// Fills in a `compile` or `run` line for a build in `folder`, except for what depends on the limits.
    pub fn words(
        &self,
        bundle: &Bundle,
        line: &[String],
        language: &Language,
        folder: &Path,
        entry: OsString,
    ) -> Vec<OsString> {
        let (root, mut jars) = (bundle.root_in(folder), OsString::new());
        // A student's other jars hold an earlier build of the program.
        let is_library =
            |file: &&BundleFile| file.is_provided() || file.folder().iter().any(|part| part == "lib" || part == "libs");
        let mut libraries: Vec<_> =
            bundle.files.iter().filter(|file| tree::has_extension(&file.name, "jar")).filter(is_library).collect();
        libraries.sort_by_key(|jar| !jar.is_provided());
        for jar in libraries {
            jars.extend([":".as_ref(), root.join(&jar.name).as_os_str()]);
        }
        let entry_in_root = tree::relative(&bundle.entry().name, &bundle.root);
        let values = [
            ("{dir}/{entry}", &*entry),
            ("{dir}", root.as_os_str()),
            ("{entry}", entry_in_root.as_os_str()),
            ("{class}", bundle.class.as_ref()),
            ("{jars}", &jars),
        ];
        let mut words = Vec::new();
        for (index, word) in line.iter().enumerate() {
            match language.tools().iter().position(|tool| tool == word) {
                Some(tool) if index == 0 || bundle.harness.is_some() => {
                    words.push(self.tools[tool].program.clone().into())
                }
                _ if bundle.lines.is_some() && bundle.harness.is_none() => words.push(word.into()),
                _ if word == FLAGS => {}
                _ if word == "{sources}" => {
                    words.extend(bundle.sources().map(|file| bundle.path_from_root(&file.name).into()))
                }
                _ if word == "{entry}" => words.push(entry.clone()),
                _ => words.push(fill(word.as_ref(), &values)),
            }
        }
        words
    }
}
