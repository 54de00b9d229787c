//! What no student may see. Working folders, `files`, `provide`, grants and handouts all ask this.
//!
//! A path may lie in another problem, such as the next one of an assignment. That problem is then loaded, and asked too.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use anyhow::Result;
use regex::Regex;

use crate::files::archive::Archive;
use crate::files::ledger::Ledger;
use crate::files::memo::Memo;
use crate::files::tree::{self, Inode, name_and_size};
use crate::files::{export, own_output};
use crate::language::{LANGUAGES_FILE, Languages};
use crate::model::Draft;
use crate::problem::names::{named_programs, naming};

/// Reports that were edited, or that start with findings, give answers away no less than those that start as usual.
const REPORT_SIGNS: [&str; 3] = [
    r#""judgekit": ?""#,
    r"(?m)(^|: )\d+ cases?, [\d.]+ s, ",
    r"(?m)^(wrote .*: .* -> |(error|warning|note)\[[a-z-]+\] |[A-Z]{2,3} on generated)",
];
const SETTINGS_FILES: [&str; 4] = ["problem.toml", "problem.yaml", "problem.xml", LANGUAGES_FILE];
const SOLUTION_WORDS: [&str; 9] =
    ["solution", "solutions", "sol", "sols", "soln", "reference", "editorial", "answer", "answers"];

/// Loads the problem in a folder, if that has settings.
pub type LoadProblem = fn(&Path) -> Option<Result<Draft>>;

/// The secrets of one problem, by their real paths.
#[derive(Default)]
struct OfProblem {
    /// All that is below one of these is secret too.
    paths: HashSet<PathBuf>,
    inodes: HashSet<Inode>,
    /// The names and sizes of the secret files.
    copies: HashSet<(String, u64)>,
    /// Each case's `X`, and whether it is hidden. It may be there under a second naming, as `2.ans` beside `2.out`.
    stems: HashMap<PathBuf, bool>,
    /// The problem's folder and those of its cases, where the staff may keep anything.
    homes: HashSet<PathBuf>,
}

impl OfProblem {
    fn new(draft: &Draft) -> Self {
        let hidden = || draft.cases.iter().filter(|case| case.hidden);
        let answers = draft.cases.iter().flat_map(|case| case.answer_files());
        let programs = draft.programs().map(|source| &source.path).chain(draft.zip());
        let programs = programs.chain(draft.rules.hidden_tests()).cloned();
        let files: Vec<_> = answers.chain(hidden().map(|case| case.input.clone())).chain(programs).collect();
        // A hidden case's data may be the same as the data for all, and a file with settings as any other.
        let hidden_data = hidden().flat_map(|case| case.input_files().chain([case.companion("files")]));
        let hidden_data =
            hidden_data.chain(draft.hidden_files.iter().map(|(_, path)| path.clone()).filter(|path| path.is_file()));
        let others: Vec<_> = hidden_data.chain(SETTINGS_FILES.map(|name| draft.root.join(name))).collect();
        let with_files = || draft.cases.iter().filter(|case| case.texts.is_none());
        let case_folders: HashSet<_> = with_files().map(|case| tree::folder_of(&case.input)).collect();
        Self {
            paths: files.iter().chain(&others).map(|path| tree::real_path(path)).collect(),
            inodes: files.iter().chain(&others).filter_map(|path| tree::inode(path)).collect(),
            copies: files.iter().filter_map(|path| name_and_size(path)).collect(),
            stems: with_files().map(|case| (tree::real_path(&case.stem), case.hidden)).collect(),
            homes: case_folders.into_iter().chain([&*draft.root]).map(tree::real_path).collect(),
        }
    }

    fn holds(&self, real: &Path) -> bool {
        let is_of_case = self
            .stems
            .get(&real.with_extension(""))
            .is_some_and(|&is_hidden| real.is_file() && (is_hidden || naming::looks_like_answer(&tree::name_of(real))));
        is_of_case
            || real.ancestors().any(|above| self.paths.contains(above))
            || tree::inode(real).is_some_and(|inode| self.inodes.contains(&inode))
    }

    /// Python leaves `__pycache__/ref.cpython-311.pyc` beside a `ref.py` that was imported.
    fn holds_source_of(&self, real: &Path) -> bool {
        let Some(cache) = real.parent().filter(|folder| folder.ends_with("__pycache__")) else { return false };
        let module = tree::name_of(real).split('.').next().unwrap_or_default().to_owned();
        self.holds(&cache.with_file_name(module + ".py"))
    }

    /// Whether the file is a copy of a secret one, or a zip that may hold such a copy.
    fn has_copy_in(&self, real: &Path, head: &[u8]) -> bool {
        let entries = || Archive::open(real).and_then(|archive| archive.entries()).unwrap_or_default();
        name_and_size(real).is_some_and(|file| self.copies.contains(&file))
            || (head.starts_with(b"PK")
                && entries().into_iter().any(|mut entry| {
                    let name = entry.parts.pop().unwrap_or_default();
                    tree::has_extension(Path::new(&name), "zip") || self.copies.contains(&(name, entry.stated_size))
                }))
    }
}

/// What a folder other than the problem's own is.
#[derive(Clone)]
enum Folder {
    Plain,
    Problem(Arc<OfProblem>),
    /// A problem that cannot be loaded, a handout, or an unpacked class.
    Opaque,
}

pub struct Secrets<'a> {
    own: Arc<OfProblem>,
    root: PathBuf,
    private: Vec<PathBuf>,
    languages: &'a Languages,
    load: LoadProblem,
    folders: Memo<PathBuf, Folder>,
    ledger: Mutex<Ledger>,
}

impl<'a> Secrets<'a> {
    /// `private` are the paths of a class and of its grades.
    pub fn new(draft: &Draft, private: &[PathBuf], languages: &'a Languages, load: LoadProblem) -> Self {
        let (own, root) = (OfProblem::new(draft).into(), tree::real_path(&draft.root));
        let private = private.iter().map(|path| tree::real_path(path)).collect();
        Self { own, root, private, languages, load, folders: Memo::default(), ledger: Mutex::default() }
    }

    /// This problem, and the other folders that the path lies in.
    fn around(&self, real: &Path) -> Vec<Folder> {
        let examine = |folder: &Path| match (!export::is_export(folder)).then(|| (self.load)(folder)) {
            Some(None) => Folder::Plain,
            Some(Some(Ok(draft))) => Folder::Problem(OfProblem::new(&draft).into()),
            Some(Some(Err(_))) | None => Folder::Opaque,
        };
        let others = real.ancestors().skip(1).take_while(|folder| !self.root.starts_with(folder));
        let others = others.map(|folder| self.folders.get(folder.to_owned(), || examine(folder)));
        others.chain([Folder::Problem(self.own.clone())]).collect()
    }

    /// Whether the path is an answer, a hidden input, a program or the settings of a problem.
    pub fn hold(&self, path: &Path) -> bool {
        let real = tree::real_path(path);
        self.around(&real).iter().any(|folder| matches!(folder, Folder::Problem(problem) if problem.holds(&real)))
    }

    /// Whether a file that was found in the folder `top` may give answers or grades away. A user who names the file itself
    /// knows better.
    pub fn suspect(&self, path: &Path, top: &Path) -> bool {
        let real = tree::real_path(path);
        if !real.is_file() {
            return false;
        }
        // A library has thousands of these, and nobody calls a report or a zip by such a name.
        let is_library = self.languages.is_code(&real)
            || ["pyc", "so", "class", "jar"].iter().any(|extension| tree::has_extension(&real, extension));
        let head = if is_library { Vec::new() } else { own_output::head_of(&real) };
        let is_suspect = |folder: &Folder| match folder {
            Folder::Plain => false,
            Folder::Opaque => true,
            Folder::Problem(problem) => {
                problem.has_copy_in(&real, &head)
                    || problem.holds_source_of(&real)
                    || self.is_staff_work(problem, &real, top)
            }
        };
        let is_of_class = |folder: &PathBuf| real.starts_with(folder) && folder.starts_with(tree::real_path(top));
        let is_output = || !is_library && self.ledger.lock().expect("no panic holds this lock").knows(&real);
        self.private.iter().any(is_of_class)
            || is_report(&head)
            || is_output()
            || self.around(&real).iter().any(is_suspect)
    }

    /// A program that comes along with all of a problem's folder is more likely a solution than data.
    fn is_staff_work(&self, problem: &OfProblem, real: &Path, top: &Path) -> bool {
        let home =
            real.ancestors().find(|folder| problem.homes.contains(*folder) && folder.starts_with(tree::real_path(top)));
        home.is_some_and(|home| {
            self.is_program(real) || is_named_like_solution(real.strip_prefix(home).unwrap_or(real))
        })
    }

    fn is_program(&self, path: &Path) -> bool {
        self.languages.is_code(path) || self.languages.is_source_of_any(path) || tree::is_native_program(path)
    }

    /// Whether a file of the folder `top`, which is to be copied for students, may be a solution or the roster. A folder
    /// that holds the problem is the staff's, so there any program may be one.
    pub fn is_for_staff(&self, path: &Path, top: &Path) -> bool {
        let holds_problem = || self.root.starts_with(tree::real_path(top));
        match self.is_program(path) {
            true => path.strip_prefix(top).is_ok_and(is_named_like_solution) || holds_problem(),
            false => {
                named_programs::words(path).iter().any(|word| word == "roster" || word == "gradebook")
                    && holds_problem()
            }
        }
    }
}

/// By its own name or that of a folder above it. `test_solution.py` only calls one.
fn is_named_like_solution(name: &Path) -> bool {
    name.iter().any(|part| {
        let words = named_programs::words(part.as_ref());
        let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        part == "submissions" || (has_any(&SOLUTION_WORDS) && !has_any(&["test", "tests", "run", "driver"]))
    })
}

fn is_report(head: &[u8]) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&REPORT_SIGNS.map(|sign| format!("(?:{sign})")).join("|")).expect("the pattern is valid")
    });
    !head.is_empty() && (own_output::is_report_or_feedback(head) || SIGN.is_match(&String::from_utf8_lossy(head)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solutions_are_known_by_their_names() {
        for name in ["solution.py", "Sol2.cpp", "p1_solution.c", "model-soln.py", "solutions/a.py", "submissions/x/a.c"]
        {
            assert!(is_named_like_solution(name.as_ref()), "{name}");
        }
        for name in ["solver.h", "test_solution.py", "run_solution.sh", "console.c", "model.py", "lib/resolution.c"] {
            assert!(!is_named_like_solution(name.as_ref()), "{name}");
        }
    }
}
