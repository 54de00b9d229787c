//! What of a program's own lies in its working folder when a run starts.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::regex;

use super::build_folder::{self, PLACE_FILE};
use crate::bundle::{Bundle, BundleFile, FileRole, Kind};
use crate::exec::Placed;

/// What a file may take there beyond its size, since space is given out in pages.
pub const FILE_OVERHEAD: u64 = 4 << 10;

/// Whether the program is a script that must be started from its copy in the working folder.
pub fn holds_script(bundle: &Bundle) -> bool {
    let is_script = matches!(bundle.kind, Kind::Script(_))
        || bundle.kind.language().is_some_and(|language| language.is_interpreted());
    is_script
        && bundle.lines.is_none()
        && bundle.files.iter().any(asks_where_it_lies)
        && !bundle.files.iter().any(|file| file.name.starts_with(".."))
}

fn asks_where_it_lies(file: &BundleFile) -> bool {
    let location = regex!(
        r"__file__|sys\.path\[0\]|__dir(?:name|__)|import\.meta|BASH_SOURCE|\$\{0%/|(?:dirname|[pP]ath|readlink).*(?:argv\[0\]|\$\{?0|__FILE__)"
    );
    location.is_match(&file.references().code)
}

/// The files that each run gets a copy of. A lone program needs none.
pub fn given_files(bundle: &Bundle) -> impl Iterator<Item = &BundleFile> {
    let is_own = |file: &&BundleFile| file.role != FileRole::Followed && !file.name.starts_with("..");
    let (gets_all, has_several) = (holds_script(bundle), bundle.files.iter().filter(is_own).count() > 1);
    bundle.files.iter().filter(move |file| gets_all || (has_several && is_own(file)))
}

/// Makes each of the run's files and folders with these `names` lie beside a script in the `folder` too.
pub fn link_beside(placed: &mut Vec<Placed>, folder: &Path, names: HashSet<&Path>) {
    let names: HashSet<_> = names.into_iter().filter(|name| !folder.starts_with(name)).collect();
    let first_part =
        |item: &Placed| Some(PathBuf::from(Path::new(item.name()).strip_prefix(folder).ok()?.iter().next()?));
    placed.retain(|item| !first_part(item).is_some_and(|part| names.contains(&*part)));
    // A link from the top into the folder would lead back to itself.
    placed.retain(|item| !matches!(item, Placed::Link { name, .. } if names.contains(Path::new(name))));
    let up: PathBuf = folder.iter().map(|_| "..").collect();
    placed
        .extend(names.iter().map(|name| Placed::Link { name: folder.join(name).into(), target: up.join(name).into() }));
}

/// Copies of all that a build left in `folder`, and the room that they take.
pub fn built_files(folder: &Path) -> (Vec<Placed>, u64) {
    let (mut placed, mut room) = (Vec::new(), 0);
    for entry in build_folder::contents(folder).into_iter().filter(|entry| entry.file_name() != PLACE_FILE) {
        let (path, name) = (entry.path(), entry.path().strip_prefix(folder).unwrap_or(entry.path()).into());
        room += entry.metadata().map_or(0, |file| file.len()) + FILE_OVERHEAD;
        placed.push(match path.read_link() {
            Ok(target) => Placed::Link { name, target: target.into() },
            Err(_) if entry.file_type().is_dir() => Placed::Folder(name),
            Err(_) => Placed::Copy { name, of: path.into() },
        });
    }
    (placed, room)
}

pub fn own_files(bundle: &Bundle, folder: &Path) -> Vec<Placed> {
    // A build may have put a link in a file's place, and the worker that copies can read more than the program.
    let is_plain = |path: &Path| path.is_file() && path.canonicalize().is_ok_and(|real| real == path);
    let mut names: Vec<_> =
        given_files(bundle).map(|file| &file.name).filter(|name| is_plain(&folder.join(name))).collect();
    let mut placed: Vec<_> =
        names.iter().map(|name| Placed::Copy { name: name.into(), of: folder.join(name).into() }).collect();
    // A provided file may have taken a folder's place.
    let is_free = |name: &&PathBuf| !bundle.files.iter().any(|file| name.starts_with(&file.name));
    for name in bundle.folders.iter().filter(is_free) {
        placed.push(Placed::Folder(name.into()));
        names.push(name);
    }
    let mut taken: HashSet<_> = names.iter().filter_map(|name| name.iter().next()).collect();
    // By hand, it might be started in any folder above its entry, so what those hold is linked to from the top.
    for above in bundle.entry().own_name.ancestors().skip(1) {
        let inside = names.iter().filter_map(|name| name.strip_prefix(above).ok()?.iter().next());
        let new = inside.filter(|name| taken.insert(name));
        placed.extend(new.map(|name| Placed::Link { name: name.into(), target: above.join(name).into() }));
    }
    placed
}
