//! The files that were handed in, without what the author's tools put among them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::owners::Owners;
use crate::files::memo::Memo;
use crate::files::tooling::Project;
use crate::files::tree;
use crate::language::NotBuilt;
use crate::model::{MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES, Role, Source, show_size};

#[derive(Default)]
pub struct Listing {
    pub top: PathBuf,
    /// The files, relative to `top` and sorted.
    pub names: Vec<PathBuf>,
    /// The hidden files, which only a build line may need.
    pub hidden: Vec<PathBuf>,
    /// The folders that a build or a run may write into, though no file of the program may lie there.
    pub folders: Vec<PathBuf>,
    pub owners: Owners,
}

/// An assignment's problems share the listing of each hand-in, by its path and by whether it has the hidden files.
pub type Listings = Memo<(PathBuf, bool), Result<Arc<Listing>, NotBuilt>>;

pub fn list(source: &Source, known: &Listings, is_secret: &dyn Fn(&Path) -> bool) -> Result<Arc<Listing>, NotBuilt> {
    // A Makefile may include a file such as `.depend`.
    let with_hidden = source.rules.lines.is_some();
    let make = || read(source, with_hidden, is_secret).map(Arc::new);
    // A student's files are a copy that nothing changes, and hold no secret of any problem.
    let is_shared = source.role == Role::Student && source.rules.has_other_problems();
    if is_shared { known.get((source.path.clone(), with_hidden), make) } else { make() }
}

fn read(source: &Source, with_hidden: bool, is_secret: &dyn Fn(&Path) -> bool) -> Result<Listing, NotBuilt> {
    let (top, rules) = (source.path.clone(), source.rules.entries());
    if let Some(name) = top.file_name().filter(|_| !top.is_dir()) {
        let names = vec![name.into()];
        return Ok(Listing {
            owners: Owners::new(&names, rules),
            top: top.with_file_name(""),
            names,
            ..Listing::default()
        });
    }
    let project = Project { exists: &|path| path.starts_with(&top) && path.exists(), keeps_hidden_files: with_hidden };
    let is_kept =
        |path: &Path, is_folder| !(project.is_tooling(path, is_folder) || is_generated(path) || is_secret(path));
    let is_hidden = |name: &PathBuf| name.iter().any(tree::is_litter);
    let (hidden, names): (Vec<_>, Vec<_>) = checked(&top, tree::walk(&top, is_kept)?)?.into_iter().partition(is_hidden);
    let walk = WalkDir::new(&top).min_depth(1).max_depth(tree::MAX_DEPTH).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.file_type().is_dir() && is_kept(entry.path(), true)).flatten();
    let is_needed = |folder: &PathBuf| with_hidden || tree::children(folder).is_ok_and(|children| children.is_empty());
    let needed = entries.map(DirEntry::into_path).take(MAX_SUBMISSION_FILES).filter(is_needed);
    let folders = needed.filter_map(|folder| Some(folder.strip_prefix(&top).ok()?.into())).collect();
    Ok(Listing { owners: Owners::new(&names, rules), top, names, hidden, folders })
}

/// The regular files among the `names`, if they are within the limits.
fn checked(folder: &Path, mut names: Vec<PathBuf>) -> Result<Vec<PathBuf>, NotBuilt> {
    names.retain(|name| folder.join(name).is_file());
    // VS Code leaves the lines that were last selected in such a file, beside the source that they are from.
    let is_scrap = |name: &Path| tree::stem_of(name) == "tempCodeRunnerFile";
    let extensions: HashSet<_> =
        names.iter().filter(|name| !is_scrap(name)).map(|name| name.extension().map(PathBuf::from)).collect();
    names.retain(|name| !is_scrap(name) || !extensions.contains(&name.extension().map(PathBuf::from)));
    let bytes: u64 = names.iter().filter_map(|name| Some(folder.join(name).metadata().ok()?.len())).sum();
    if names.len() > MAX_SUBMISSION_FILES {
        Err(NotBuilt::Rejected(format!("it has more than {MAX_SUBMISSION_FILES} files")))
    } else if bytes > MAX_SUBMISSION_BYTES {
        Err(NotBuilt::Rejected(format!("its files are larger than {}", show_size(MAX_SUBMISSION_BYTES))))
    } else {
        Ok(names)
    }
}

/// .NET and Gradle write sources of their own into these folders.
fn is_generated(folder: &Path) -> bool {
    let has_beside = |is_mark: fn(&Path) -> bool| {
        tree::children_named(tree::folder_of(folder), is_mark).is_ok_and(|marks| !marks.is_empty())
    };
    (folder.ends_with("obj") && has_beside(|name| tree::has_extension(name, "csproj")))
        || (folder.ends_with("build") && has_beside(|name| tree::name_of(name).starts_with("build.gradle")))
}
