//! Finds the headers and modules that a program names: among its own files and, unless it is a student's, elsewhere.
//!
//! Files from elsewhere are copied, so that the compiler sees nothing else of their folders. Each keeps its place
//! relative to the program, under a name such as `../../lib/x.hpp`, and the build folder is made deep enough for that.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use regex::regex;

use super::file::{BundleFile, FileRole};
use super::list::Listings;
use super::references::{self, Import, Lookup};
use crate::files::{own_output, tree};
use crate::language::{Language, Languages, Modules, Naming, NotBuilt};
use crate::model::{Label, MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES, Role, Source, show_size};

/// What bundling needs to know of the problem and of this machine.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub languages: &'a Languages,
    pub listings: &'a Listings,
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
    pub top: PathBuf,
    /// The folders to search for headers and modules, relative to that one.
    pub search_path: Vec<PathBuf>,
    /// Those of them that lie outside the program, and that nobody named.
    pub guessed: BTreeSet<PathBuf>,
    /// Every path outside the program that was tried, whether or not it exists.
    pub sought: Vec<PathBuf>,
}

/// Why a folder is searched. Folders are searched in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    /// Python code puts it before its own folder.
    Inserted,
    /// It holds the file that has the import.
    Beside,
    Appended,
    /// It is one of the program's own, as an IDE's folder of headers is.
    Own,
    /// It belongs to the problem. Its files are copied into the program's root.
    Library,
    IncludePath,
    /// It lies above the source.
    Guess,
}

struct Follower<'a> {
    around: Surroundings<'a>,
    language: &'a Language,
    /// The real folder that the bundle's names start from.
    top: &'a Path,
    root: &'a Path,
    library: Vec<PathBuf>,
    folders: Vec<(Reason, PathBuf)>,
    /// The highest folder that a name leads through.
    highest: PathBuf,
    /// By name in the bundle: where a followed file really lies, and nothing for the program's own.
    taken: HashMap<PathBuf, Option<PathBuf>>,
    /// The paths of the program's own files, by their last parts.
    own_by_name: HashMap<OsString, Vec<PathBuf>>,
    followed: Followed,
}

/// A file whose imports are looked up.
struct Importer<'a> {
    /// The folder that it was found in, and the one that it has in the bundle.
    folders: (PathBuf, PathBuf),
    script_folder: &'a Path,
    may_look_outside: bool,
}

/// `top` is the real folder that the names of the `files` start from.
pub fn add(
    around: Surroundings,
    source: &Source,
    language: &Language,
    top: &Path,
    files: &mut Vec<BundleFile>,
    [entry, lead]: [usize; 2],
    root: &Path,
) -> Result<Followed, NotBuilt> {
    let library: Vec<_> = source.library().iter().map(|folder| tree::real_path(folder)).collect();
    if (language.modules.is_none() && library.is_empty()) || (source.role == Role::Student && files.len() == 1) {
        return Ok(Followed::default());
    }
    let is_header =
        |file: &&BundleFile| file.language.is_some() && !file.is_source && language.has_headers() && !file.is_leftover;
    let searched = files.iter().filter(is_header).chain([&files[entry], &files[lead]]);
    let own: BTreeSet<_> = searched.flat_map(|file| file.folder().ancestors()).collect();
    let mut folders: Vec<_> = own.into_iter().map(|folder| (Reason::Own, top.iter().chain(folder).collect())).collect();
    if source.role != Role::Student {
        let above = top.ancestors().filter(|above| library.iter().any(|folder| above.starts_with(folder)));
        let of_problem = above.chain(library.iter().map(PathBuf::as_path));
        folders.extend(of_problem.map(|folder| (Reason::Library, folder.into())));
        folders.extend(around.languages.include_path(language).into_iter().map(|folder| (Reason::IncludePath, folder)));
        folders.extend(project_folders(top).map(|folder| (Reason::Guess, folder.into())));
    }
    let script = top.join(&files[entry].own_name);
    // Python starts from where a linked script really lies.
    if language.modules == Some(Modules::Python) && script.is_symlink() {
        let folder = tree::real_path(&script).with_file_name("");
        folders.extend((!holds_programs(&folder)).then_some((Reason::Inserted, folder)));
    }
    let taken = files.iter().map(|file| (file.name.clone(), None)).collect();
    let mut own_by_name: HashMap<_, Vec<_>> = HashMap::new();
    for file in files.iter() {
        own_by_name.entry(tree::name_of(&file.name).into()).or_default().push(top.iter().chain(&file.name).collect());
    }
    let (highest, followed) = (top.into(), Followed::default());
    let mut follower =
        Follower { around, language, top, root, library, folders, highest, taken, own_by_name, followed };
    follower.follow(files, &script.with_file_name(""), source.role != Role::Student)?;
    let Follower { highest, mut followed, mut folders, .. } = follower;
    followed.sought.sort();
    followed.sought.dedup();
    // The compiler must try the folders in the order in which they were searched.
    folders.sort_by_key(|(reason, _)| *reason);
    let place_of = |name: &PathBuf| folders.iter().position(|(_, folder)| tree::relative(folder, top) == *name);
    followed.search_path.sort_by_key(place_of);
    followed.search_path.dedup();
    Ok(Followed { top: tree::relative(top, &highest), ..followed })
}

/// `top` and the folders above it, up to that of its repository or, without one, up to the working folder.
fn project_folders(top: &Path) -> impl Iterator<Item = &Path> {
    let is_checkout = |folder: &&Path| tree::VERSION_CONTROL.iter().any(|name| folder.join(name).exists());
    let here = tree::real_path(Path::new("."));
    let last = top.ancestors().find(is_checkout).unwrap_or(if top.starts_with(&here) { &here } else { top }).to_owned();
    top.ancestors().take_while(move |folder| folder.starts_with(&last))
}

/// Each file in a folder such as `accepted` is a program of its own, even if it is called `heapq.py`.
fn holds_programs(folder: &Path) -> bool {
    Label::of_folder(&tree::name_of(folder)).is_some()
}

impl Follower<'_> {
    fn follow(
        &mut self,
        files: &mut Vec<BundleFile>,
        script_folder: &Path,
        may_look_outside: bool,
    ) -> Result<(), NotBuilt> {
        let code = files.iter().enumerate().filter(|(_, file)| file.is_code());
        let mut pending: Vec<_> = code.map(|(index, file)| (index, self.top.join(&file.own_name))).collect();
        let mut bytes = 0;
        while let Some((index, origin)) = pending.pop() {
            let may_look_outside = may_look_outside && !files[index].is_provided();
            let folders = (origin.with_file_name(""), self.top.join(files[index].folder()));
            let importer = Importer { folders, script_folder, may_look_outside };
            if may_look_outside && self.language.modules == Some(Modules::Python) {
                self.add_folders(&files[index].references().code, &origin);
            }
            for import in self.imports_of(&files[index], &origin) {
                for (found, name) in self.find(&import, &importer) {
                    if import.files[0].is_absolute() {
                        point_at(&mut files[index], &import.files[0], &name, self.top);
                    }
                    if self.take(&name, &found)? {
                        let role = if self.is_in_library(&found) { FileRole::Library } else { FileRole::Followed };
                        let mut file = BundleFile::read(&found, &name, role, self.around.languages)?;
                        // A header may have no extension, or any.
                        let includer = files[index].language.clone().filter(|language| language.has_headers());
                        file.language = file.language.or(includer);
                        bytes += file.bytes.len() as u64;
                        pending.push((files.len(), found));
                        files.push(file);
                    }
                }
            }
            if files.len() > 2 * MAX_SUBMISSION_FILES || bytes > MAX_SUBMISSION_BYTES {
                let (most, size) = (2 * MAX_SUBMISSION_FILES, show_size(MAX_SUBMISSION_BYTES));
                return Err(NotBuilt::Fault(format!("it includes more than {most} files or {size}")));
            }
        }
        Ok(())
    }

    /// One of the problem's own programs also gets the sources, classes and packages that it merely names. It gets data
    /// only by an import, since a reference that finds an `input.txt` might read that instead of its input.
    fn imports_of(&self, file: &BundleFile, origin: &Path) -> Vec<Import> {
        let references = file.references();
        let mut imports = references.imports.clone();
        if self.library.is_empty() || self.language.has_headers() {
            return imports;
        }
        let words: BTreeSet<_> =
            references::paths_in(&references.code).map(|word| word.trim_start_matches('/')).collect();
        let sources = words.iter().filter(|word| self.around.languages.is_source_of_any(word.as_ref()));
        imports.extend(sources.map(|word| Import::of(word, Lookup::BesideThenPath)));
        if self.language.naming != Naming::Plain {
            let classes: BTreeSet<_> = references.names.iter().filter(|word| !word.contains('.')).collect();
            imports.extend(classes.into_iter().map(|class| references::module(class, self.language)));
        }
        let packages = references.imports.iter().filter_map(|import| import.files[0].iter().next());
        for package in packages.map(|name| Path::new("node_modules").join(name).with_extension("")) {
            let mut places = origin.ancestors().map(|above| above.join(&package));
            let Some(folder) = places.find(|folder| folder.is_dir() && self.is_in_library(folder)) else { continue };
            let files = tree::files_below(&folder, |_| true).unwrap_or_default();
            let files: Vec<_> = files.iter().map(|file| package.join(file)).collect();
            imports.extend((!files.is_empty()).then_some(Import { files, lookup: Lookup::BesideThenPath }));
        }
        imports
    }

    /// Whether the file is new. Through a linked folder, `..` can give two files one name.
    fn take(&mut self, name: &Path, found: &Path) -> Result<bool, NotBuilt> {
        let real = tree::real_path(found);
        match self.taken.get(name) {
            Some(Some(other)) if *other != real && !self.is_in_library(found) => {
                let (both, cause) =
                    (format!("{} and {}", other.display(), real.display()), "a linked folder gives them one name");
                Err(NotBuilt::Fault(format!(
                    "{both} cannot both be followed, as {cause}; include them without the link"
                )))
            }
            Some(_) => Ok(false),
            None => Ok(self.taken.insert(name.into(), Some(real)).is_none()),
        }
    }

    /// Adds the folders that Python code puts on `sys.path`, each made of the quoted words of its line. A relative one
    /// may start from the script, or from wherever in the project it is run.
    fn add_folders(&mut self, code: &str, origin: &Path) {
        for line in code.lines().filter(|line| line.contains("sys.path")) {
            let words: Vec<_> =
                regex!(r#"["']([^"']*)["']"#).captures_iter(line).map(|found| found[1].to_owned()).collect();
            let named = PathBuf::from(words.join("/"));
            // A word that is appended to the name of another folder starts with a slash.
            let relative = named.strip_prefix("/").unwrap_or(&named);
            let below = origin.ancestors().skip(1).map(|above| tree::normalised(&above.join(relative)));
            let whole = (named.is_absolute() && named.iter().count() > 2).then(|| tree::normalised(&named));
            let folder =
                whole.into_iter().chain(below).find(|folder| folder.is_dir() && !tree::is_system_folder(folder));
            let reason = if line.contains("sys.path.insert(0") { Reason::Inserted } else { Reason::Appended };
            self.folders.splice(..0, folder.map(|folder| (reason, folder)));
        }
    }

    /// The files for an import, from the first folder that has any: where each is, and its name in the bundle.
    fn find(&mut self, import: &Import, importer: &Importer) -> Vec<(PathBuf, PathBuf)> {
        let is_python = self.language.modules == Some(Modules::Python);
        let place_of = |(reason, folder): &(Reason, PathBuf)| match reason {
            Reason::Library => (*reason, folder.clone(), self.top.join(self.root)),
            _ => (*reason, folder.clone(), folder.clone()),
        };
        let namesakes = import.files.iter().filter_map(|name| self.own_by_name.get(name.file_name()?)).flatten();
        let holders: HashSet<_> = namesakes.flat_map(|path| path.ancestors().map(Path::as_os_str)).collect();
        let may_hold =
            |(reason, folder): &&(Reason, PathBuf)| *reason != Reason::Own || holders.contains(folder.as_os_str());
        let mut places: Vec<_> =
            self.folders.iter().filter(|_| import.lookup != Lookup::Beside).filter(may_hold).map(place_of).collect();
        if import.lookup != Lookup::Path {
            places.push((Reason::Beside, importer.folders.0.clone(), importer.folders.1.clone()));
        } else if is_python {
            places.push((Reason::Beside, importer.script_folder.into(), importer.script_folder.into()));
        }
        places.retain(|(_, folder, _)| !is_python || import.lookup == Lookup::Beside || !holds_programs(folder));
        places.sort_by_key(|(reason, ..)| *reason);
        // A copy would hide the original, whose data files and compiled parts are not copied.
        let may_be_granted = importer.may_look_outside && import.lookup != Lookup::Beside;
        let mut names = import.files.iter().filter(|_| may_be_granted);
        let readable = names.find_map(|name| Some(((self.around.finds_in)(self.language, name)?, name)));
        if let Some((folder, name)) = &readable {
            let package = name.iter().next().filter(|first| *first != "..");
            self.followed.sought.extend(package.map(|package| folder.join(package)));
        }
        for (reason, folder, place) in places {
            let is_original =
                |(other, name): &(PathBuf, &PathBuf)| tree::inode(&folder.join(name)) == tree::inode(&other.join(name));
            let is_outside = matches!(reason, Reason::Appended | Reason::IncludePath | Reason::Guess);
            if readable.as_ref().is_some_and(|readable| is_outside || is_original(readable)) {
                break;
            }
            let is_there = |name: &&PathBuf| {
                let is_own =
                    self.taken.get(&tree::relative(&tree::normalised(&place.join(name)), self.top)) == Some(&None);
                (is_own && reason != Reason::Library)
                    || (importer.may_look_outside && reason != Reason::Own && self.may_take(&folder.join(name)))
            };
            let found: Vec<_> = import.files.iter().filter(is_there).collect();
            let tried = import.files.iter().filter(|_| importer.may_look_outside);
            self.followed.sought.extend(tried.map(|name| folder.join(name)));
            if found.is_empty() || self.may_be_standard(import, reason) {
                continue;
            }
            if !matches!(reason, Reason::Beside | Reason::Library) && !import.files[0].is_absolute() {
                let name = self.name_of(&folder);
                self.followed.guessed.extend((reason == Reason::Guess && folder != self.top).then(|| name.clone()));
                self.followed.search_path.push(name);
            }
            return found.into_iter().map(|name| (folder.join(name), self.name_of(&place.join(name)))).collect();
        }
        Vec::new()
    }

    /// A file that happens to have the name of one of the language's must not take its place on a guess.
    fn may_be_standard(&self, import: &Import, reason: Reason) -> bool {
        let name = &import.files[0];
        match (reason, self.language.modules) {
            (Reason::Inserted | Reason::Beside | Reason::IncludePath, _) => false,
            (_, Some(Modules::Python)) => (self.around.is_installed)(self.language, &tree::stem_of(name)),
            (Reason::Library, _) => false,
            _ => {
                self.language.precompiled_header.as_ref().is_some_and(|header| name == header)
                    || (name.is_relative() && Path::new("/usr/include").join(name).is_file())
                    || (import.lookup == Lookup::Path
                        && name.components().count() == 1
                        && (reason != Reason::Own || name.extension().is_none()))
            }
        }
    }

    fn is_in_library(&self, path: &Path) -> bool {
        self.library.iter().any(|folder| tree::normalised(path).starts_with(folder))
    }

    /// Outside the library, only code is taken. A link is judged by both of its names.
    fn may_take(&self, path: &Path) -> bool {
        let is_code = |path: &Path| match path.extension() {
            Some(_) => self.around.languages.is_code(path),
            // The AtCoder Library has headers without an extension.
            None => regex!(
                r"\A\x{feff}?(?:[ \t\r\n]|//.*|/\*(?s:.*?)\*/)*#[ \t]*(?:include[ \t]*[<\x22]|ifndef |define |pragma )"
            )
            .is_match(&String::from_utf8_lossy(&own_output::head_of(path))),
        };
        let is_library_file = || self.is_in_library(path) && path.extension().is_some();
        path.is_file()
            && !tree::is_system_folder(path)
            && (is_library_file()
                || (self.language.modules.is_some() && is_code(path) && is_code(&tree::real_path(path))))
            && !(self.around.is_secret)(path)
    }

    fn name_of(&mut self, path: &Path) -> PathBuf {
        let climbs = path.ancestors().filter(|part| part.components().next_back() == Some(Component::ParentDir));
        for visited in climbs.chain([path]).map(tree::normalised) {
            while !visited.starts_with(&self.highest) && self.highest.pop() {}
        }
        tree::relative(&tree::normalised(path), self.top)
    }
}

/// The compiler cannot see an absolute path, so the line names the copy instead.
fn point_at(file: &mut BundleFile, absolute: &Path, name: &Path, top: &Path) {
    let [from, to] = [file.folder(), name].map(|path| tree::normalised(&top.join(path)));
    let (old, new) = (absolute.display(), format!("\"{}\"", tree::relative(&to, &from).display()));
    file.bytes = file.text().replace(&format!("\"{old}\""), &new).replace(&format!("<{old}>"), &new).into();
}
