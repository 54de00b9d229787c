//! What programs may read, given that no grant must reveal a secret.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::session::{Event, Session};
use crate::build::AccessRules;
use crate::files::tree::{Inode, name_and_size};
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Draft, Submission, Tool};
use crate::problem::{self, Secrets};

/// `private` are the paths of a class, which is as secret as the problem.
pub fn rules<'a>(session: &Session, problem: &'a Draft, private: &[PathBuf], languages: &Languages) -> AccessRules<'a> {
    let case_files = problem.cases.iter().flat_map(|case| {
        [&case.input, &case.answer]
            .into_iter()
            .filter(|_| case.texts.is_none())
            .chain(case.writes.iter().map(|(_, path)| path))
    });
    let case_folders: BTreeSet<_> = case_files.clone().filter_map(|path| path.parent()).collect();
    let mut hidden: Vec<PathBuf> = case_folders.into_iter().map(PathBuf::from).collect();
    hidden.push(problem.root.clone());
    hidden.extend_from_slice(private);
    // Files that every run gets are not secret, but one case's own files are.
    hidden.extend(problem.cases.iter().filter(|case| !case.files.is_empty()).map(|case| case.companion("files")));
    let programs: BTreeSet<_> = problem.programs().map(|source| &source.path).collect();
    let mut withheld = Vec::new();
    if !problem.readable.is_empty() {
        hidden.extend(programs.iter().copied().chain(problem.zip()).cloned());
        let search =
            Search::new(problem, problem::secrets_of(problem, private, languages), &hidden, session.cache.root());
        for grant in &problem.readable {
            let found = search.find_in(grant);
            if !found.is_empty() {
                session.tell(Event::Note(format!(
                    "not granted, as it could reveal answers: {}",
                    text::listed(found.iter().map(|path| path.display()), 8)
                )));
            }
            withheld.extend(found);
        }
    }
    let solutions = problem.reference.iter().chain(problem.labelled.iter().filter_map(Submission::tool));
    AccessRules {
        hidden,
        granted: problem.readable.clone(),
        withheld,
        secret_files: case_files
            .chain(problem.zip())
            .chain(problem.rules.hidden_tests())
            .chain(problem.hidden_files.iter().map(|(_, path)| path))
            .collect(),
        solutions: solutions.filter_map(Tool::source).map(|source| tree::real_path(&source.path)).collect(),
        insiders: programs.into_iter().chain([&problem.root]).map(|path| tree::real_path(path)).collect(),
        case_commands: problem.cases.iter().filter_map(|case| case.command.as_deref()).collect(),
        hides_host_paths: !private.is_empty(),
    }
}

/// Looks through a granted folder for secrets, and for the inputs of cases, which no run gets but its own.
struct Search<'a> {
    secrets: Secrets<'a>,
    /// Canonical paths that are kept from programs anyway.
    hidden: Vec<PathBuf>,
    /// Canonical paths that were granted by name, and so are never withheld on a guess.
    named: Vec<PathBuf>,
    inputs: HashSet<Inode>,
    copies_of_inputs: HashSet<(String, u64)>,
}

impl<'a> Search<'a> {
    fn new(problem: &Draft, secrets: Secrets<'a>, hidden: &[PathBuf], cache: &Path) -> Self {
        let canonical =
            |paths: &[PathBuf]| paths.iter().filter_map(|path| path.canonicalize().ok()).collect::<Vec<_>>();
        Self {
            secrets,
            hidden: [canonical(hidden), vec![cache.to_owned()]].concat(),
            named: canonical(&problem.readable),
            inputs: problem.cases.iter().filter_map(|case| tree::inode(&case.input)).collect(),
            copies_of_inputs: problem.cases.iter().filter_map(|case| name_and_size(&case.input)).collect(),
        }
    }

    fn find_in(&self, grant: &Path) -> Vec<PathBuf> {
        let Ok(top) = grant.canonicalize() else { return Vec::new() };
        let mut found = Vec::new();
        let mut walk = WalkDir::new(&top).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let is_hidden = self.hidden.iter().any(|hidden| hidden == entry.path());
            let is_secret = !is_hidden && self.is_secret(&entry, &top);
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

    /// A link shows only what its target would, so it is no secret itself.
    fn is_secret(&self, entry: &DirEntry, top: &Path) -> bool {
        let (path, kind) = (entry.path(), entry.file_type());
        let is_suspect = || match kind.is_dir() {
            true => self.has_history_in(path),
            false => self.is_input(path) || self.secrets.suspect(path, top),
        };
        !kind.is_symlink()
            && (self.secrets.hold(path) || (self.named.iter().all(|named| named != path) && is_suspect()))
    }

    fn is_input(&self, path: &Path) -> bool {
        tree::inode(path).is_some_and(|inode| self.inputs.contains(&inode))
            || name_and_size(path).is_some_and(|file| self.copies_of_inputs.contains(&file))
    }

    /// Whether `folder` belongs to a repository that holds the problem or the class.
    fn has_history_in(&self, folder: &Path) -> bool {
        tree::VERSION_CONTROL.iter().any(|name| folder.ends_with(name))
            && folder.parent().is_some_and(|checkout| self.hidden.iter().any(|hidden| hidden.starts_with(checkout)))
    }
}
