//! Adds to a bundle the headers and modules that its author keeps elsewhere.
//!
//! They are copied, so that the compiler sees nothing else of their folders. Each keeps its place relative to the
//! program, under a name such as `../../lib/x.hpp`, and the build folder is made deep enough for that.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use super::file::BundleFile;
use super::imports::{self, Import, Lookup};
use crate::files::{own_output, tree};
use crate::language::{Language, Languages, Modules, NotBuilt};
use crate::model::{Label, MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES, show_size};

/// What following needs to know of the problem and of this machine.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub languages: &'a Languages,
    pub is_secret: &'a dyn Fn(&Path) -> bool,
    /// Whether a language's own library has a module of this name.
    pub is_installed: &'a dyn Fn(&Language, &str) -> bool,
    /// The folder in which a language finds a file of this name by itself, as it does in one that is granted.
    pub finds_in: &'a dyn Fn(&Language, &Path) -> Option<PathBuf>,
}

/// How the followed files lie around the program.
#[derive(Clone, Debug, Default)]
pub struct Followed {
    /// The folder, inside the build folder, that the bundle's names start from.
    pub home: PathBuf,
    /// The folders to search for them, relative to that one.
    pub search_path: Vec<PathBuf>,
    /// Those of them that nobody named.
    pub guessed: BTreeSet<PathBuf>,
    /// Every path that was tried, whether or not it exists.
    pub sought: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    /// Python code puts it before its own folder.
    Inserted,
    Appended,
    IncludePath,
    /// It lies above the source.
    Guess,
}

struct Follower<'a> {
    around: Surroundings<'a>,
    language: &'a Language,
    home: &'a Path,
    /// In the order in which they are searched.
    folders: Vec<(PathBuf, Reason)>,
    /// The highest folder that a name leads through.
    top: PathBuf,
    /// By name in the bundle: where a followed file really lies, and nothing for the program's own.
    taken: HashMap<PathBuf, Option<PathBuf>>,
    followed: Followed,
}

/// `home` is the real folder that the names of the `files` start from.
pub fn add(
    around: Surroundings,
    language: &Language,
    home: &Path,
    files: &mut Vec<BundleFile>,
) -> Result<Followed, NotBuilt> {
    let stated = around.languages.include_path(language).into_iter().map(|path| (path, Reason::IncludePath));
    let above = project_folders(home).into_iter().map(|path| (path, Reason::Guess));
    let (folders, taken) =
        (stated.chain(above).collect(), files.iter().map(|file| (file.name.clone(), None)).collect());
    let mut follower =
        Follower { around, language, home, folders, top: home.into(), taken, followed: Followed::default() };
    follower.follow(files)?;
    let Follower { top, followed, .. } = follower;
    Ok(Followed { home: tree::relative(home, &top), ..followed })
}

/// `home` and the folders above it, up to the top of its repository or, without one, up to the working folder.
fn project_folders(home: &Path) -> Vec<PathBuf> {
    let is_checkout = |folder: &&Path| tree::VERSION_CONTROL.iter().any(|name| folder.join(name).exists());
    let here = tree::real_path(Path::new("."));
    let top = home.ancestors().find(is_checkout).unwrap_or(if home.starts_with(&here) { &here } else { home });
    home.ancestors().take_while(|folder| folder.starts_with(top)).map(PathBuf::from).collect()
}

/// Each file in a folder such as `accepted` is a program of its own, even if it is called `heapq.py`.
fn holds_programs(folder: &Path) -> bool {
    Label::of_folder(&tree::name_of(folder)).is_some()
}

impl Follower<'_> {
    fn follow(&mut self, files: &mut Vec<BundleFile>) -> Result<(), NotBuilt> {
        let languages = self.around.languages;
        let has_code = |file: &BundleFile| !file.is_provided && (file.is_source || languages.is_code(&file.name));
        // Each file to read, with the path that it was found under.
        let mut pending: Vec<_> = (0..files.len())
            .filter(|&index| has_code(&files[index]))
            .map(|index| (index, self.home.join(&files[index].name)))
            .collect();
        let script_folder = pending.first().map_or(self.home.into(), |(_, path)| path.with_file_name(""));
        // Python starts from where a linked script really lies.
        if let (Some(Modules::Python), [(_, script)]) = (self.language.modules, &pending[..])
            && script.is_symlink()
            && let Some(folder) = tree::real_path(script).parent().filter(|folder| !holds_programs(folder))
        {
            self.folders.insert(0, (folder.into(), Reason::Inserted));
        }
        let mut bytes = 0;
        while let Some((index, origin)) = pending.pop() {
            let text = files[index].text().into_owned();
            self.add_folders(&text, &origin);
            for import in imports::find(self.language, &origin, &text) {
                for found in self.find(&import, &origin, &script_folder) {
                    let name = self.name_of(&found);
                    if import.files[0].is_absolute() {
                        point_at(&mut files[index], &import.files[0], &name, self.home);
                    }
                    if self.take(&name, &found)? {
                        let file = BundleFile::read(&found, &name, false, languages)?;
                        bytes += file.bytes.len() as u64;
                        pending.push((files.len(), found));
                        files.push(BundleFile { is_followed: true, ..file });
                    }
                }
            }
            if files.len() > 2 * MAX_SUBMISSION_FILES || bytes > MAX_SUBMISSION_BYTES {
                let (most, size) = (2 * MAX_SUBMISSION_FILES, show_size(MAX_SUBMISSION_BYTES));
                return Err(NotBuilt::Fault(format!("it includes more than {most} files or {size}")));
            }
        }
        self.followed.sought.sort();
        self.followed.sought.dedup();
        // The compiler must try the folders in the order in which they were searched.
        let rank =
            |own: &PathBuf| self.folders.iter().position(|(folder, _)| tree::relative(folder, self.home) == *own);
        self.followed.search_path.sort_by_key(rank);
        self.followed.search_path.dedup();
        Ok(())
    }

    /// Whether the file is new. Through a linked folder, `..` can give two files one name.
    fn take(&mut self, name: &Path, found: &Path) -> Result<bool, NotBuilt> {
        let real = tree::real_path(found);
        match self.taken.get(name) {
            Some(Some(other)) if *other != real => Err(NotBuilt::Fault(format!(
                "{} and {} cannot both be followed, as a linked folder gives them one name; include them without the link",
                other.display(),
                real.display()
            ))),
            Some(_) => Ok(false),
            None => Ok(self.taken.insert(name.into(), Some(real)).is_none()),
        }
    }

    /// A relative path may start from the script, or from wherever in the project it is run.
    fn add_folders(&mut self, text: &str, origin: &Path) {
        for (named, is_inserted) in imports::added_folders(self.language, text) {
            // A word that is appended to the name of another folder starts with a slash.
            let relative = named.strip_prefix("/").unwrap_or(&named);
            let below = origin.ancestors().skip(1).map(|above| tree::normalised(&above.join(relative)));
            let is_whole = named.is_absolute() && named.iter().count() > 2;
            let mut candidates = is_whole.then(|| tree::normalised(&named)).into_iter().chain(below);
            let path = candidates.find(|path| path.is_dir() && !tree::is_system_folder(path));
            self.folders
                .splice(..0, path.map(|path| (path, if is_inserted { Reason::Inserted } else { Reason::Appended })));
        }
    }

    /// The files for an import, from the first folder that has any.
    fn find(&mut self, import: &Import, origin: &Path, script_folder: &Path) -> Vec<PathBuf> {
        let is_python = self.language.modules == Some(Modules::Python);
        let near = match import.lookup {
            Lookup::Beside => return self.files_in(&origin.with_file_name(""), import),
            Lookup::BesideThenPath => Some(origin.with_file_name("")),
            Lookup::Path => is_python.then(|| script_folder.to_owned()),
        };
        let near = near.filter(|folder| !is_python || !holds_programs(folder));
        let mut places: Vec<_> = self.folders.iter().map(|(folder, reason)| (folder.clone(), Some(*reason))).collect();
        places.splice(..0, near.map(|folder| (folder, None)));
        places.sort_by_key(|(_, reason)| *reason != Some(Reason::Inserted));
        // A copy would hide the original, whose data files and compiled parts are not copied.
        let readable = import.files.iter().find_map(|name| Some(((self.around.finds_in)(self.language, name)?, name)));
        if let Some((folder, name)) = &readable {
            self.followed
                .sought
                .extend(name.iter().next().filter(|first| *first != "..").map(|first| folder.join(first)));
        }
        for (folder, reason) in places {
            let found = self.files_in(&folder, import);
            if let Some((other, name)) = &readable
                && (!matches!(reason, None | Some(Reason::Inserted))
                    || tree::inode(&folder.join(name)) == tree::inode(&other.join(name)))
            {
                break;
            }
            if found.is_empty()
                || (matches!(reason, Some(Reason::Guess | Reason::Appended)) && self.may_be_standard(import))
            {
                continue;
            }
            if reason.is_some() && !import.files[0].is_absolute() {
                let name = self.name_of(&folder);
                self.followed
                    .guessed
                    .extend((reason == Some(Reason::Guess) && folder != self.home).then(|| name.clone()));
                self.followed.search_path.push(name);
            }
            return found;
        }
        Vec::new()
    }

    /// A file that happens to have the name of one of the language's must not take its place on a guess.
    fn may_be_standard(&self, import: &Import) -> bool {
        let (name, first) = (&import.files[0], import.files[0].with_extension(""));
        match self.language.modules {
            Some(Modules::Python) => (self.around.is_installed)(self.language, &tree::name_of(&first)),
            _ => {
                let is_precompiled = self.language.precompiled_header.as_ref().is_some_and(|own| name == own);
                is_precompiled
                    || (name.is_relative() && Path::new("/usr/include").join(name).is_file())
                    || (import.lookup == Lookup::Path && name.components().count() == 1)
            }
        }
    }

    fn files_in(&mut self, folder: &Path, import: &Import) -> Vec<PathBuf> {
        let mut paths: Vec<_> = import.files.iter().map(|name| folder.join(name)).collect();
        self.followed.sought.extend(paths.iter().cloned());
        let is_own = |path: &Path| self.taken.get(&tree::relative(&tree::normalised(path), self.home)) == Some(&None);
        paths.retain(|path| is_own(path) || self.is_source(path));
        paths
    }

    /// A link is judged by both of its names. The AtCoder Library has headers without an extension.
    fn is_source(&self, path: &Path) -> bool {
        let Surroundings { languages, is_secret, .. } = self.around;
        let is_code = |path: &Path| match path.extension() {
            Some(_) => languages.is_code(path),
            None => imports::starts_like_header(&String::from_utf8_lossy(&own_output::head_of(path))),
        };
        path.is_file()
            && !tree::is_system_folder(path)
            && is_code(path)
            && is_code(&tree::real_path(path))
            && !is_secret(path)
    }

    fn name_of(&mut self, path: &Path) -> PathBuf {
        let climbs = path.ancestors().filter(|part| part.components().next_back() == Some(Component::ParentDir));
        for visited in climbs.chain([path]).map(tree::normalised) {
            while !visited.starts_with(&self.top) && self.top.pop() {}
        }
        tree::relative(&tree::normalised(path), self.home)
    }
}

/// The compiler cannot see an absolute path, so the line names the copy instead.
fn point_at(file: &mut BundleFile, absolute: &Path, name: &Path, home: &Path) {
    let [from, to] = [&file.name.with_file_name(""), name].map(|own| tree::normalised(&home.join(own)));
    let (old, new) = (absolute.display(), tree::relative(&to, &from));
    let new = format!("\"{}\"", new.display());
    file.bytes = file.text().replace(&format!("\"{old}\""), &new).replace(&format!("<{old}>"), &new).into();
}
