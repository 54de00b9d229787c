//! Finds the cases of a source file, where oj, atcoder-cli, cf-tool and cph leave them.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::ownership::{self, Names, Owned};
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Builtin, Draft, Finding, FindingKind};
use crate::problem::enclosing;
use crate::problem::formats::{self, cph, packed};
use crate::problem::load;
use crate::problem::names::{listing, named_programs, naming};
use crate::problem::resolve::Resolved;
use crate::problem::settings::request::{Request, Surroundings};
use crate::problem::workbench::Workbench;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Located {
    /// A problem, a folder of cases, or a file of cph.
    pub path: PathBuf,
    /// If this is set, the search for cases covers only these files of the folder.
    files: Option<Vec<PathBuf>>,
    surroundings: Option<Surroundings>,
    /// The folder holds other problems too.
    pub is_shared: bool,
    /// The case is an `input.txt`, which counts only where there is no other.
    pub is_lone_pair: bool,
}

impl Located {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), files: None, surroundings: None, is_shared: false, is_lone_pair: false }
    }

    pub fn without_cases(folder: &Path) -> Self {
        Self { files: Some(Vec::new()), ..Self::at(folder) }
    }

    pub fn load(&self, request: &Request, bench: &dyn Workbench) -> Result<Resolved> {
        match &self.files {
            None => load::load_unsealed(&self.path, request, bench),
            files => load::load_folder(
                &self.path,
                None,
                None,
                &Request { files: files.clone(), surroundings: self.surroundings.clone(), ..request.clone() },
                Some(bench),
            ),
        }
    }

    /// Whether other problems may have their cases in the same place.
    pub fn may_be_shared(&self) -> bool {
        self.files.is_some()
    }

    /// Whether this has all the files of the other.
    pub fn covers(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|located| located.files.as_ref().map(BTreeSet::from_iter));
        self.path == other.path && own.is_none_or(|own| others.is_some_and(|others| own.is_superset(&others)))
    }

    /// Returns the paths to watch for changed cases. Where the files are known, the whole folder is not watched.
    pub fn watched(&self) -> Vec<PathBuf> {
        match &self.files {
            None => vec![self.path.clone()],
            Some(files) => files.iter().map(|file| self.path.join(file)).collect(),
        }
    }

    /// Tells the user which cases were taken.
    pub fn note(&self, source: &Path, problem: &Draft) -> Finding {
        let inputs = problem.cases.iter().map(|case| tree::without_dot(&case.input));
        let folders: BTreeSet<_> = inputs.clone().map(tree::folder_of).collect();
        let place = match &self.files {
            None => self.path.display().to_string(),
            Some(_) if self.is_shared || folders.contains(Path::new(".")) => text::listed(inputs.map(Path::display), 3),
            Some(_) => text::listed(folders.iter().map(|folder| folder.display()), 3),
        };
        Finding::new(FindingKind::Guess, source, format!("its cases are taken from {place}")).into_note()
    }
}

/// If the source is named for a built-in problem, the advice to run the `command` on that problem.
pub fn builtin_advice(command: &str, source: &Path) -> Option<String> {
    let name = Builtin::named_in(&tree::real_path(source))?.name();
    let word = text::shell_word(&source.to_string_lossy());
    Some(format!("if it solves {name}, use the built-in cases: judgekit {command} {name} {word}"))
}

/// Whether this is a file that can only be meant as a program.
pub fn is_program(path: &Path) -> bool {
    path.is_file() && formats::of_file(path).is_none() && !packed::is_zip(path) && !cph::is_saved(path)
}

/// Whether the source is named neither as a tool nor as a failing program. A cph source may have any name.
pub fn may_be_solution(source: &Path) -> bool {
    named_programs::may_be_solution(source) || cph::find(source, cph::near(source)).is_ok_and(|saved| saved.is_some())
}

/// The sources in a folder that are not named as tools.
pub fn solutions_in(folder: &Path, languages: &Languages) -> Result<Vec<PathBuf>> {
    tree::children_named(folder, |name| languages.is_source_of_any(name) && !named_programs::is_tool(name))
}

/// Finds the cases of sources, and reads each folder once for all of those in it.
pub struct Locator<'a> {
    languages: &'a Languages,
    /// By the folder of the sources.
    saved_by_cph: HashMap<PathBuf, Vec<PathBuf>>,
    /// By the folder that is searched, and that of the sources.
    surveys: HashMap<(PathBuf, PathBuf), Survey>,
}

/// What a folder offers to the sources of one folder.
struct Survey {
    /// Those that may be named after a source, the nearest first.
    subfolders: Vec<PathBuf>,
    files: Vec<PathBuf>,
    first_input: Option<PathBuf>,
    names: Names,
    surroundings: Surroundings,
}

impl Survey {
    fn of(folder: &Path, home: &Path, languages: &Languages) -> Result<Self> {
        let mut subfolders = tree::subfolders(folder)?;
        for path in subfolders.clone().iter().filter(|path| is_case_folder(path)) {
            subfolders.extend(tree::subfolders(path)?);
        }
        let sources = solutions_in(home, languages)?;
        let sources: Vec<_> = sources.iter().map(|path| PathBuf::from(tree::name_of(path))).collect();
        let files = case_files(folder, languages)?;
        let inputs = inputs_among(&files, languages);
        let names = Names::new(&tree::name_of(&tree::real_path(folder)), &sources, &files, &inputs);
        Ok(Self {
            subfolders,
            first_input: inputs.first().map(|name| folder.join(name)),
            files,
            names,
            surroundings: formats::folder::surroundings(folder, languages),
        })
    }
}

impl<'a> Locator<'a> {
    pub fn new(languages: &'a Languages) -> Self {
        Self { languages, saved_by_cph: HashMap::new(), surveys: HashMap::new() }
    }

    /// Finds the source's cases. Returns `None` if there are none, and an error if it is unclear which are its own.
    pub fn cases_of(&mut self, source: &Path) -> Result<Option<Located>> {
        let home = tree::folder_of(source);
        let saved = self.saved_by_cph.entry(home.into()).or_insert_with(|| cph::near(source));
        if let Some(saved) = cph::find(source, saved.clone())? {
            return Ok(Some(Located { is_shared: true, ..Located::at(saved) }));
        }
        // The search climbs out of source folders, as from `src/bin/a.rs` to the folder that holds `src`.
        let above =
            |folder: &PathBuf| named_programs::holds_sources(&tree::real_path(folder)).then(|| listing::above(folder));
        for folder in std::iter::successors(Some(home.to_owned()), above) {
            if let Some(located) = self.in_folder(&folder, source)? {
                return Ok(Some(located));
            }
        }
        Ok(None)
    }

    /// Finds the source's cases, or else the problem that it lies in, as a labelled submission does, or else a lone pair.
    pub fn problem_of(&mut self, source: &Path) -> Result<Option<Located>> {
        let around = || enclosing::root_of(tree::folder_of(source)).map(Located::at);
        Ok(self.cases_of(source)?.or_else(around).or_else(|| lone_pair(source)))
    }

    fn in_folder(&mut self, folder: &Path, source: &Path) -> Result<Option<Located>> {
        if formats::is_configured(folder) {
            return Ok(Some(Located::at(folder)));
        }
        let (name, home) = (PathBuf::from(tree::name_of(source)), tree::folder_of(source));
        let survey = match self.surveys.entry((folder.into(), home.into())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Survey::of(folder, home, self.languages)?),
        };
        for candidate in survey.subfolders.iter().filter(|path| ownership::is_own_folder(&tree::name_of(path), &name)) {
            if formats::is_configured(candidate) || !case_files(candidate, self.languages)?.is_empty() {
                return Ok(Some(Located::at(tree::without_dot(candidate))));
            }
        }
        let Some(example) = survey.first_input.as_deref().map(tree::without_dot) else { return Ok(None) };
        let located = |files, is_shared| {
            Some(Located {
                path: folder.to_owned(),
                files: Some(files),
                surroundings: Some(survey.surroundings.clone()),
                is_shared,
                is_lone_pair: false,
            })
        };
        match ownership::of(&name, &survey.names) {
            // The settings of a problem around these cases apply to them.
            Owned::All if enclosing::is_enclosed(folder) => Ok(Some(Located::at(folder))),
            Owned::All => Ok(located(survey.files.clone(), false)),
            Owned::Some(own_files) if own_files.is_empty() => Ok(None),
            Owned::Some(own_files) => Ok(located(own_files, true)),
            Owned::Unclear => {
                let [place, source] =
                    [tree::folder_of(example), source].map(|path| text::shell_word(&path.to_string_lossy()));
                bail!(
                    "several problems share this folder, so cases such as {} may not be for {source}; if they are, \
                     start their names as the source's, or run `judgekit test {place} {source}`, with --case GLOB to \
                     take only some",
                    example.display()
                )
            }
        }
    }
}

/// Finds `input.txt` beside the source, with its answer if it has one. A file that the source names holds only what it
/// printed last, and an empty one is only there to be printed into.
fn lone_pair(source: &Path) -> Option<Located> {
    let (folder, code) = (tree::folder_of(source), text::read(source).unwrap_or_default());
    let filled = tree::children(folder).ok()?.into_iter().filter_map(|path| tree::name_and_size(&path));
    let mut names: Vec<_> = filled.map(|(name, _)| PathBuf::from(name)).collect();
    names.retain(|name| is_lone_input(name) || !code.contains(&*name.to_string_lossy()));
    let inputs = names.iter().filter(|name| is_lone_input(name) && tree::has_extension(name, "txt"));
    let files: Vec<_> =
        inputs.flat_map(|input| [Some(input.clone()), answer_of(input, &names_of(&names))]).flatten().collect();
    (!files.is_empty()).then(|| Located { files: Some(files), is_lone_pair: true, ..Located::at(folder) })
}

fn is_lone_input(file: &Path) -> bool {
    naming::input(&file.to_string_lossy()).is_some_and(|input| input.naming == naming::InputName::Lone)
}

fn is_case_folder(folder: &Path) -> bool {
    let name = tree::name_of(folder);
    listing::is_generic(folder)
        || naming::is_folder_apart(&name)
        || naming::SAMPLE_FOLDERS.contains(&&*name.to_lowercase())
}

fn names_of(files: &[PathBuf]) -> HashSet<&Path> {
    files.iter().map(PathBuf::as_path).collect()
}

fn answer_of(input: &Path, names: &HashSet<&Path>) -> Option<PathBuf> {
    let answers = naming::input(&input.to_string_lossy())?.answers;
    let present = answers.into_iter().filter(|(_, name)| names.contains(Path::new(name)));
    // Beside `expected.txt`, `output.txt` is what was printed last.
    present.min_by_key(|((_, word), _)| is_lone_input(input) && word.starts_with("out")).map(|(_, name)| name.into())
}

/// A name such as `test_in_1.txt` counts only if its answer is there.
fn inputs_among<'a>(files: &'a [PathBuf], languages: &Languages) -> Vec<&'a PathBuf> {
    let names = names_of(files);
    let is_input = |file: &Path| naming::may_be_input(&file.to_string_lossy()) || answer_of(file, &names).is_some();
    files.iter().filter(|file| !languages.is_source_of_any(file) && is_input(file)).collect()
}

/// The files in folders such as `test` and those in `folder` itself, if there is an input among them.
/// Other folders may be other problems.
fn case_files(folder: &Path, languages: &Languages) -> Result<Vec<PathBuf>> {
    let (mut inner, mut loose) = (Vec::new(), Vec::new());
    for path in tree::children(folder)? {
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        if !path.is_dir() {
            loose.push(name);
        } else if is_case_folder(&path) {
            inner.extend(listing::files(&path, Path::new(""))?.iter().map(|file| name.join(file)));
        }
    }
    // Beside other cases, or in a repository, `input.txt` is a scratch file, and `output.txt` what was printed last.
    loose.retain(|file| !is_lone_input(file));
    // The binary of `1000.cpp` is called `1000` or `a.out`, as an input or an answer may be.
    let may_be_binary = |file: &PathBuf| file.extension().is_none_or(|extension| extension == "out");
    loose.retain(|file| !may_be_binary(file) || !tree::is_native_program(&folder.join(file)));
    if inputs_among(&inner, languages).is_empty() {
        return Ok(if inputs_among(&loose, languages).is_empty() { Vec::new() } else { loose });
    }
    // Beside a folder of cases, an input without an answer is a scratch file too.
    let (names, mut answered) = (names_of(&loose), Vec::new());
    for input in inputs_among(&loose, languages) {
        answered.extend(answer_of(input, &names).into_iter().flat_map(|answer| [input.clone(), answer]));
    }
    Ok([inner, answered].concat())
}
