//! What programs may read, given that no grant must reveal anything of the problem.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use walkdir::{DirEntry, WalkDir};

use super::session::{Event, Session};
use crate::files::archive::Archive;
use crate::files::tree::{Inode, inode};
use crate::files::{own_output, text, tree};
use crate::language::{AccessRules, Languages};
use crate::model::Draft;

/// Reports that were edited, or that start with findings, give answers away no less than those that start as usual.
const REPORT_SIGNS: [&str; 3] = [
    r#""judgekit": ?""#,
    r"(?m)(^|: )\d+ cases?, [\d.]+ s, ",
    r"(?m)^(wrote .*: .* -> |(error|warning|note)\[[a-z-]+\] |[A-Z]{2,3} on generated)",
];

/// `private` are the paths of a class, which is as secret as the problem.
pub fn access<'a>(
    session: &Session,
    problem: &'a Draft,
    private: &[PathBuf],
    languages: &Languages,
) -> AccessRules<'a> {
    let case_files = problem.cases.iter().flat_map(|case| [&case.input, &case.answer]);
    let case_folders: BTreeSet<_> = case_files.clone().filter_map(|path| path.parent()).collect();
    let mut hidden: Vec<PathBuf> = case_folders.into_iter().map(PathBuf::from).collect();
    hidden.push(problem.root.clone());
    hidden.extend_from_slice(private);
    // What every run gets is no secret, but one case's files are.
    hidden.extend(problem.cases.iter().filter(|case| !case.files.is_empty()).map(|case| case.companion("files")));
    let mut withheld = Vec::new();
    if !problem.readable.is_empty() {
        hidden.extend(own_files(problem));
        let secrets = Secrets::new(problem, &hidden, session.cache.root(), languages);
        for grant in &problem.readable {
            let found = secrets.find_in(grant);
            if !found.is_empty() {
                session.tell(Event::Note(format!(
                    "not granted, as it could reveal answers: {}",
                    text::listed(found.iter().map(|path| path.display()), 8)
                )));
            }
            withheld.extend(found);
        }
    }
    AccessRules {
        hidden,
        granted: problem.readable.clone(),
        withheld,
        secret_files: case_files.chain(problem.zip()).collect(),
        is_for_strangers: !private.is_empty(),
    }
}

/// The problem's zip and its programs, wherever they lie.
fn own_files(problem: &Draft) -> BTreeSet<PathBuf> {
    problem.programs().map(|source| &source.path).chain(problem.zip()).cloned().collect()
}

/// Tells the files that give the problem away, under whatever name.
struct Secrets<'a> {
    languages: &'a Languages,
    /// Canonical. They are kept from programs anyway.
    hidden: Vec<PathBuf>,
    /// Canonical. What is granted by its own name is not guessed about.
    named: Vec<PathBuf>,
    /// Of the answers and the problem's programs.
    certain: HashSet<Inode>,
    inputs: HashSet<Inode>,
    /// The names and sizes of all of those.
    copies: HashSet<(String, u64)>,
}

impl<'a> Secrets<'a> {
    fn new(problem: &Draft, hidden: &[PathBuf], cache: &Path, languages: &'a Languages) -> Self {
        let canonical =
            |paths: &[PathBuf]| paths.iter().filter_map(|path| path.canonicalize().ok()).collect::<Vec<_>>();
        let name_and_size = |path: &PathBuf| {
            let size = path.metadata().ok().filter(|file| file.is_file() && file.len() > 0)?.len();
            Some((tree::name_of(path), size))
        };
        let case_files = problem.cases.iter().flat_map(|case| [&case.input, &case.answer]);
        Self {
            languages,
            hidden: [canonical(hidden), vec![cache.to_owned()]].concat(),
            named: canonical(&problem.readable),
            certain: problem
                .cases
                .iter()
                .map(|case| &case.answer)
                .chain(hidden)
                .filter_map(|path| inode(path))
                .collect(),
            inputs: problem.cases.iter().filter_map(|case| inode(&case.input)).collect(),
            copies: case_files.chain(hidden).filter_map(name_and_size).collect(),
        }
    }

    fn find_in(&self, grant: &Path) -> Vec<PathBuf> {
        let Ok(top) = grant.canonicalize() else { return Vec::new() };
        let mut found = Vec::new();
        let mut walk = WalkDir::new(&top).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let is_hidden = self.hidden.iter().any(|hidden| hidden == entry.path());
            let is_secret = !is_hidden && self.is_secret(&entry);
            if is_secret {
                let inner = entry.path().components().skip(top.components().count());
                found.push(grant.components().chain(inner).collect());
            }
            if entry.file_type().is_dir() && (is_hidden || is_secret) {
                walk.skip_current_dir();
            }
        }
        found
    }

    fn is_secret(&self, entry: &DirEntry) -> bool {
        let (path, kind) = (entry.path(), entry.file_type());
        let may_guess = !self.named.iter().any(|named| named == path);
        if !kind.is_file() {
            return kind.is_dir() && may_guess && self.has_history_in(path);
        }
        let Ok(file) = entry.metadata() else { return false };
        let own = (file.dev(), file.ino());
        self.certain.contains(&own)
            || (may_guess && (self.inputs.contains(&own) || self.looks_secret(path, file.len())))
    }

    /// Whether the file is a copy of one of the problem's, a report, or a zip that may hold such a copy.
    fn looks_secret(&self, path: &Path, size: u64) -> bool {
        // A library has thousands of these, and nobody calls a report or a zip by such a name.
        let is_code = self.languages.is_code(path)
            || ["pyc", "so", "class", "jar"].iter().any(|own| tree::has_extension(path, own));
        if self.copies.contains(&(tree::name_of(path), size)) || self.is_compiled_secret(path) {
            return true;
        }
        if is_code {
            return false;
        }
        let head = own_output::head_of(path);
        if !head.starts_with(b"PK") {
            return is_report(&head);
        }
        let entries = Archive::open(path).and_then(|archive| archive.entries()).unwrap_or_default();
        entries.into_iter().any(|mut entry| {
            let name = entry.parts.pop().unwrap_or_default();
            tree::has_extension(Path::new(&name), "zip") || self.copies.contains(&(name, entry.stated_size))
        })
    }

    /// Python leaves `__pycache__/ref.cpython-311.pyc` beside a `ref.py` that was imported.
    fn is_compiled_secret(&self, path: &Path) -> bool {
        let Some(cache) = path.parent().filter(|folder| folder.ends_with("__pycache__")) else { return false };
        let module = tree::name_of(path).split('.').next().unwrap_or_default().to_owned();
        inode(&cache.with_file_name(module + ".py")).is_some_and(|source| self.certain.contains(&source))
    }

    /// Whether `folder` belongs to a repository that holds the problem or the class.
    fn has_history_in(&self, folder: &Path) -> bool {
        tree::VERSION_CONTROL.iter().any(|name| folder.ends_with(name))
            && folder.parent().is_some_and(|checkout| self.hidden.iter().any(|hidden| hidden.starts_with(checkout)))
    }
}

fn is_report(head: &[u8]) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&REPORT_SIGNS.map(|sign| format!("(?:{sign})")).join("|")).expect("the pattern is valid")
    });
    own_output::is_report_or_feedback(head) || SIGN.is_match(&String::from_utf8_lossy(head))
}
