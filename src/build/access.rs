//! What the programs of one problem may read, and the variables that they get.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};

use super::program::fill;
use crate::exec::{View, ViewBuilder};
use crate::files::digest::{Digest, Key};
use crate::files::{contents, text, tree};
use crate::language::{Footprint, Language, Runtime};
use crate::model::Tier;

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
const REFUSALS: [&str; 6] =
    ["Permission denied", "not permitted", "Read-only file system", "Network is unreachable", "EACCES", "EPERM"];
const ABSENCES: [&str; 6] =
    ["No such file", "ENOENT", "not found", "No module named", "Cannot find module", "cannot open"];

#[derive(Default)]
pub struct AccessRules<'a> {
    /// No program sees these, nor what is in them.
    pub hidden: Vec<PathBuf>,
    /// Every program sees these, apart from what is hidden or withheld in them.
    pub granted: Vec<PathBuf>,
    /// Files and folders inside grants. Unlike hidden ones, they may be listed by name.
    pub withheld: Vec<PathBuf>,
    /// No hint tells of these files, and no bundle holds them.
    pub secret_files: Vec<&'a PathBuf>,
    /// The reference and the labelled submissions, by their real paths.
    pub solutions: Vec<PathBuf>,
    /// The problem's folder and its programs, by their real paths. Only what lies in these may use the solutions.
    pub insiders: Vec<PathBuf>,
    /// The shell lines of the cases, whose commands every program's run may start.
    pub case_commands: Vec<&'a str>,
    /// The programs' authors will read the messages, and must learn nothing about this machine's files.
    pub hides_host_paths: bool,
}

pub struct Access<'a> {
    /// What every program may read.
    common: ViewBuilder,
    tier: Tier,
    /// The granted paths in these are absolute.
    pub rules: AccessRules<'a>,
    /// The secret files as canonical paths, listed on first use.
    real_secret_files: OnceLock<HashSet<PathBuf>>,
    /// Of the granted files. It is the same on every machine.
    pub grants: Digest,
    /// Changes when a granted file, the containment or a limit of the machine does.
    pub fingerprint: Digest,
}

impl<'a> Access<'a> {
    pub fn new(runtime: Runtime, mut rules: AccessRules<'a>) -> Result<Self> {
        let mut common = ViewBuilder::system(rules.hidden.iter().cloned().chain([runtime.cache.root().to_owned()]));
        common.withhold(rules.withheld.clone());
        rules.granted = rules.granted.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        for path in &rules.granted {
            ensure!(path.exists(), "cannot let programs read {}: it does not exist", path.display());
            ensure!(
                !common.hides(path),
                "cannot let programs read {}: it is part of the problem, or holds submissions; name other files or folders",
                path.display()
            );
            common.read(path);
        }
        let (tier, view) = (runtime.executor.tier(), common.build(0));
        let grants = contents::digest(&rules.granted, runtime.cache, |path| {
            if path.is_dir() { !common.hides(path) } else { view.shows(path) }
        });
        let machine = (&rules.granted, runtime.executor.inherited_limits());
        let fingerprint = Key::new(tier.name()).add(grants).setting(&machine).finish();
        Ok(Self { common, tier, rules, real_secret_files: OnceLock::new(), grants, fingerprint })
    }

    /// Whether this is a secret file, or a folder that no program may see.
    pub fn is_secret(&self, path: &Path) -> bool {
        let real = || self.rules.secret_files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        match path.is_dir() {
            true => self.common.hides(path),
            false => path.canonicalize().is_ok_and(|target| self.real_secret_files.get_or_init(real).contains(&target)),
        }
    }

    /// The solutions that the program at this path may not include or import.
    pub fn solutions_hidden_from(&self, program: &Path) -> &[PathBuf] {
        let real = tree::real_path(program);
        let is_insider = || self.rules.insiders.iter().any(|insider| real.starts_with(insider));
        if self.rules.solutions.is_empty() || is_insider() { &[] } else { &self.rules.solutions }
    }

    pub fn view_of(&self, footprint: &Footprint) -> ViewBuilder {
        let mut view = self.common.clone();
        for path in &footprint.paths {
            view.read(path);
        }
        view
    }

    /// Nothing of the judge's own environment gets through but what the toolchain was found to need.
    pub fn environment(
        &self,
        footprint: &Footprint,
        language: Option<&Language>,
        shared: Option<&Path>,
        followed: &[PathBuf],
    ) -> Vec<(OsString, OsString)> {
        let joined = |folders: Vec<PathBuf>| std::env::join_paths(folders).unwrap_or_default();
        // The system's folders go last, or their `java` would hide the one that was found.
        let own =
            footprint.program_folders.iter().filter(|folder| !SYSTEM_PATH.map(Path::new).contains(&folder.as_path()));
        let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
        let mut variables = BTreeMap::from([
            ("PATH".to_owned(), joined(own.cloned().chain(SYSTEM_PATH.map(PathBuf::from)).collect())),
            ("LANG".into(), locale.into()),
            // Numeric libraries would start a thread for each core, and all their time counts.
            ("OMP_NUM_THREADS".into(), "1".into()),
            ("OPENBLAS_NUM_THREADS".into(), "1".into()),
            // The order of a set of strings would otherwise change from run to run.
            ("PYTHONHASHSEED".into(), "0".into()),
        ]);
        variables.extend(footprint.environment.clone());
        for (name, value) in language.iter().flat_map(|language| &language.environment) {
            if shared.is_some() || !value.contains("{shared}") {
                let folder = shared.unwrap_or(Path::new("")).as_os_str();
                variables.insert(name.clone(), fill(value.as_ref(), &[("{shared}", folder)]));
            }
        }
        if let Some((language, name)) = language.and_then(|language| Some((language, language.search_path.clone()?))) {
            let folders = [followed, &self.search_path(footprint, language)].concat();
            variables.extend((!folders.is_empty()).then(|| (name, joined(folders))));
        }
        variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    /// The granted folders, and those of the user's own search path that the toolchain reads.
    pub fn search_path(&self, footprint: &Footprint, language: &Language) -> Vec<PathBuf> {
        let Some(name) = &language.search_path else { return Vec::new() };
        let granted =
            self.rules.granted.iter().filter_map(|path| if path.is_dir() { Some(&**path) } else { path.parent() });
        let inherited = std::env::var_os(name).unwrap_or_default();
        let inherited = std::env::split_paths(&inherited).filter(|folder| footprint.paths.contains(folder));
        granted.map(Path::to_owned).chain(inherited).collect()
    }

    /// A sentence for a failure whose `words` suggest that containment caused it. A file that `is_data` is sought in
    /// the working folder, and not on a search path.
    pub fn denial_hint(&self, view: &View, words: &str, is_data: impl Fn(&Path) -> bool) -> Option<String> {
        if self.tier == Tier::Limits {
            return None;
        }
        let complaints = words.lines().filter(|line| REFUSALS.iter().chain(&ABSENCES).any(|sign| line.contains(sign)));
        let mut names = complaints
            .flat_map(|line| line.split(|c: char| c.is_whitespace() || "'\"`‘’():,".contains(c)))
            .take(200)
            .filter(|name| name.len() > 2 && !name.starts_with("/dev/") && !name.starts_with("/proc/"));
        let about_path = if self.rules.hides_host_paths {
            // A program chooses its own words, so this must not depend on which files exist.
            names.any(is_somebodys_path).then(|| {
                "a program sees only its own files, the system's, and those that --allow-read grants".to_owned()
            })
        } else {
            names
                .flat_map(|name| ["", ".py", ".js"].map(|extension| PathBuf::from(format!("{name}{extension}"))))
                .filter(|path| path.exists() && !self.common.hides(path) && !self.is_secret(path))
                .filter(|path| !self.rules.solutions.iter().any(|solution| tree::real_path(path).starts_with(solution)))
                .find_map(|path| {
                    let name = path.display();
                    if path.is_relative() && is_data(&path) {
                        let word = text::shell_word(&name.to_string());
                        let hint = format!("its working folder has no {name}; to copy it there, add --files {word}");
                        return (!path.starts_with("..")).then_some(hint);
                    }
                    let advice = "if the program needs to read it, grant it with --allow-read";
                    (!view.shows(&path)).then(|| format!("the sandbox denies access to {name}; {advice}"))
                })
        };
        about_path.or_else(|| {
            REFUSALS.iter().any(|sign| words.contains(sign)).then(|| {
                "the sandbox probably denied this: a program has no network, and writes only in its scratch folder"
                    .into()
            })
        })
    }
}

/// Whether a word is an absolute path, other than that of a system program which signs its message.
fn is_somebodys_path(word: &str) -> bool {
    word.starts_with('/')
        && !["/usr/", "/bin/", "/lib"].iter().any(|system| word.starts_with(system))
        && !word.contains("/judgekit-")
}
