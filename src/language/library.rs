//! Finds the headers and modules that one of the problem's own programs takes from the folders around it.
//!
//! A language with an `include_pattern` says exactly which files it reads. Any other can import in too many ways to
//! parse, so every word of its code is tried as the name of a module or a package. Data files are never taken: a
//! reference that finds an `input.txt` might read that instead of its input.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::file::BundleFile;
use super::runtime::NotBuilt;
use super::table::{Language, Languages, Naming};
use crate::files::tree;
use crate::model::Source;

/// Adds to `files` what they name, and what that names in turn.
pub fn add(
    source: &Source,
    language: &Language,
    files: &mut Vec<BundleFile>,
    languages: &Languages,
) -> Result<(), NotBuilt> {
    let path = source.path.canonicalize().map_err(anyhow::Error::from)?;
    let home = if path.is_dir() { &*path } else { path.parent().unwrap_or(&path) };
    let library: Vec<_> = source.library.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let top = library.iter().find(|folder| home.starts_with(folder)).map_or(home, |folder| folder);
    // Each folder to search, with the place in the bundle of what is found there.
    let mut places = vec![(home.to_owned(), home.to_owned())];
    let outer = path.parent().into_iter().chain(library.iter().map(PathBuf::as_path));
    places.extend(outer.map(|folder| (folder.to_owned(), home.to_owned())));
    if language.include_pattern.is_none() && language.naming == Naming::Plain {
        let above = home.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        places.extend(above.map(|folder| (folder.to_owned(), folder.to_owned())));
    }

    // Until the end, a file's name is its whole path, so that `..` can be followed.
    let mut pending: Vec<_> = (0..files.len()).map(|index| (index, home.join(&files[index].own_name))).collect();
    files.iter_mut().for_each(|file| file.name = home.join(&file.name));
    while let Some((index, origin)) = pending.pop() {
        let beside = (origin.with_file_name(""), files[index].name.with_file_name(""));
        let places: Vec<_> = [&beside].into_iter().chain(&places).collect();
        for wanted in named_in(&files[index], language, languages) {
            for (folder, place) in &places {
                for name in expand(folder, &wanted, language, languages) {
                    let (found, name) = (folder.join(&name), normalised(&place.join(name)));
                    if name.starts_with(top) && found != path && files.iter().all(|file| file.name != name) {
                        let file = BundleFile::read(&found, Path::new(&tree::name_of(&name)), false, languages)?;
                        pending.push((files.len(), found));
                        files.push(BundleFile { name, ..file });
                    }
                }
            }
        }
    }
    let base = home.ancestors().find(|folder| files.iter().all(|file| file.name.starts_with(folder))).unwrap_or(top);
    files.iter_mut().for_each(|file| file.name = file.name.strip_prefix(base).unwrap_or(&file.name).to_owned());
    Ok(())
}

/// Relative paths that the file may mean.
fn named_in(file: &BundleFile, language: &Language, languages: &Languages) -> BTreeSet<String> {
    let text = file.text();
    if let Some(pattern) = &language.include_pattern {
        return pattern.captures_iter(&text).filter_map(|found| Some(found.get(1)?.as_str().to_owned())).collect();
    }
    if !file.is_source && !languages.is_code(&file.name) {
        return BTreeSet::new();
    }
    let words = |joints: &'static str| text.split(move |c: char| !c.is_alphanumeric() && !joints.contains(c));
    let words = words("_").chain(words("_-")).chain(words("_-."));
    words.filter(|word| word.contains(char::is_alphanumeric)).map(str::to_owned).collect()
}

/// The files in `folder` that a name stands for: itself, a module of that name, or the code in a package.
fn expand(folder: &Path, wanted: &str, language: &Language, languages: &Languages) -> Vec<PathBuf> {
    let mut names = vec![PathBuf::from(wanted)];
    if language.include_pattern.is_none() {
        let dialects = languages.all().iter().filter(|other| language.reads(other));
        let extensions: Vec<_> = dialects.flat_map(|dialect| &dialect.extensions).collect();
        names.retain(|name| languages.is_code(name));
        names.extend(extensions.iter().map(|extension| format!("{wanted}.{extension}").into()));
        let package = folder.join(wanted);
        if package.is_dir() {
            let inside = tree::files_below(&package, |inner| !inner.file_name().is_some_and(tree::is_build_folder));
            let is_module = |name: &PathBuf| extensions.iter().any(|extension| tree::has_extension(name, extension));
            names.extend(inside.into_iter().flatten().filter(is_module).map(|name| Path::new(wanted).join(name)));
        }
    }
    names.retain(|name| name.is_relative() && folder.join(name).is_file());
    names
}

fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
