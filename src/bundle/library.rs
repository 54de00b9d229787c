//! Finds the headers and modules that one of the problem's own programs takes from the folders around it.
//!
//! A language with an `include_pattern` says exactly which files it reads. Any other can import in too many ways to
//! parse, so every word that might name a module or a package is tried. Data is taken only if it is imported: a
//! reference that finds an `input.txt` might read that instead of its input.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::file::BundleFile;
use crate::files::tree;
use crate::language::{Language, Languages, Naming, NotBuilt};
use crate::model::Source;

pub struct Library<'a> {
    pub language: &'a Language,
    pub languages: &'a Languages,
    /// No package is taken from such a folder.
    pub is_secret: &'a dyn Fn(&Path) -> bool,
}

impl Library<'_> {
    /// Adds to `files` what they name, and what that names in turn. Returns the folder that their names now start from.
    pub fn add(&self, source: &Source, files: &mut Vec<BundleFile>) -> Result<PathBuf, NotBuilt> {
        let path = source.path.canonicalize().map_err(anyhow::Error::from)?;
        let home = if path.is_dir() { &*path } else { path.parent().unwrap_or(&path) };
        let library: Vec<_> = source.library().iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let top = library.iter().find(|folder| home.starts_with(folder)).map_or(home, |folder| folder);
        // Each folder to search, with the place in the bundle of what is found there.
        let mut places = vec![(home.to_owned(), home.to_owned())];
        let outer = path.parent().into_iter().chain(library.iter().map(PathBuf::as_path));
        places.extend(outer.map(|folder| (folder.to_owned(), home.to_owned())));
        if self.language.include_pattern.is_none() && self.language.naming == Naming::Plain {
            let above = home.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
            places.extend(above.map(|folder| (folder.to_owned(), folder.to_owned())));
        }

        // Until the end, a file's name is its whole path, so that `..` can be followed.
        let mut pending: Vec<_> = (0..files.len()).map(|index| (index, home.join(&files[index].own_name))).collect();
        files.iter_mut().for_each(|file| file.name = home.join(&file.name));
        let mut taken: HashSet<_> = files.iter().map(|file| file.name.clone()).collect();
        while let Some((index, origin)) = pending.pop() {
            let beside = (origin.with_file_name(""), files[index].name.with_file_name(""));
            let places: Vec<_> = [&beside].into_iter().chain(&places).collect();
            for (wanted, is_imported) in self.named_in(&files[index]) {
                for (folder, place) in &places {
                    for name in self.expand(folder, &wanted, is_imported) {
                        let (found, name) = (folder.join(&name), tree::normalised(&place.join(name)));
                        if name.starts_with(top) && found != path && taken.insert(name.clone()) {
                            let file =
                                BundleFile::read(&found, Path::new(&tree::name_of(&name)), false, self.languages)?;
                            pending.push((files.len(), found));
                            files.push(BundleFile { name, ..file });
                        }
                    }
                }
            }
        }
        let base =
            home.ancestors().find(|folder| files.iter().all(|file| file.name.starts_with(folder))).unwrap_or(top);
        files.iter_mut().for_each(|file| file.name = file.name.strip_prefix(base).unwrap_or(&file.name).to_owned());
        Ok(base.to_owned())
    }

    /// Relative paths that the file may mean, each with whether it stands in an import.
    fn named_in(&self, file: &BundleFile) -> BTreeSet<(String, bool)> {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [
                r"(?m)(?:^|[;:=(])[ \t]*(?:pub[ \t]+)?(?:import|from|mod|use|uses|require)\b(?:[^#\n\\]|\\\n)*",
                r#"["'][^"'\s]+["']"#,
            ]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        if !file.is_source
            && !self.languages.is_code(&file.name)
            && (self.language.include_pattern.is_none() || !file.may_be_code())
        {
            return BTreeSet::new();
        }
        let ([import, quoted_word], text) = (&*PATTERNS, file.text());
        if let Some(pattern) = &self.language.include_pattern {
            return pattern
                .captures_iter(&text)
                .filter_map(|found| Some((found.get(1)?.as_str().into(), true)))
                .collect();
        }
        let imported = import.find_iter(&text).flat_map(|line| words_in(line.as_str())).map(|word| (word, true));
        let quoted = quoted_word.find_iter(&text).flat_map(|word| words_in(word.as_str()));
        // A class needs no import, and a script starts another by its whole name.
        let anywhere = words_in(&text)
            .filter(|word| self.language.naming != Naming::Plain || self.languages.is_source_of_any(word.as_ref()));
        imported
            .chain(quoted.chain(anywhere).map(|word| (word, false)))
            .map(|(word, is_imported)| (word.into(), is_imported))
            .collect()
    }

    /// The files in `folder` that a name stands for: itself, a module of that name, or the code in a package.
    fn expand(&self, folder: &Path, wanted: &str, is_imported: bool) -> Vec<PathBuf> {
        let mut names = vec![PathBuf::from(wanted)];
        if self.language.include_pattern.is_none() {
            let dialects = self.languages.all().iter().filter(|other| self.language.reads(other));
            let extensions: Vec<_> = dialects.flat_map(|dialect| &dialect.extensions).collect();
            let is_module = |name: &PathBuf| extensions.iter().any(|extension| tree::has_extension(name, extension));
            names.retain(|name| (is_imported && name.extension().is_some()) || self.languages.is_source_of_any(name));
            names.extend(extensions.iter().map(|extension| format!("{wanted}.{extension}").into()));
            names.extend(self.files_in(folder, wanted.as_ref()).filter(is_module));
            if is_imported {
                names.extend(self.files_in(folder, &Path::new("node_modules").join(wanted)));
            }
        }
        names.retain(|name| name.is_relative() && folder.join(name).is_file());
        names
    }

    fn files_in(&self, folder: &Path, package: &Path) -> impl Iterator<Item = PathBuf> {
        let enter = |inner: &Path| inner.is_dir() && !(self.is_secret)(inner);
        let is_below = package.components().all(|part| matches!(part, Component::Normal(_)));
        let top = folder.join(package);
        let names =
            if is_below && enter(&top) { tree::files_below(&top, enter).unwrap_or_default() } else { Vec::new() };
        names.into_iter().map(move |name| package.join(name))
    }
}

/// Every way to cut a text into names: `a-b.c` holds itself, `a-b`, `a`, `b` and `c`.
fn words_in(text: &str) -> impl Iterator<Item = &str> {
    let split = |joints: &'static str| text.split(move |c: char| !c.is_alphanumeric() && !joints.contains(c));
    ["_", "_-", "_-.", "_-./@"].into_iter().flat_map(split).filter(|word| word.contains(char::is_alphanumeric))
}
