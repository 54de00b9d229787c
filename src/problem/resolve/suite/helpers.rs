//! Tells from the tests' text which of the provided files only hidden tests use.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use regex::regex;

use crate::bundle::is_build_file;
use crate::files::{text, tree};
use crate::language::{Languages, Naming};
use crate::model::Provided;
use crate::problem::resolve::hidden::is_hiding_name;

pub fn words_of(text: &str) -> HashSet<&str> {
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| !word.is_empty()).collect()
}

/// The parts of a file's path that say that it is not for students.
fn marks(file: &Provided) -> Vec<String> {
    let parts = file.full_name.with_extension("");
    let parts = parts.iter().map(|part| part.to_string_lossy().into_owned());
    parts.filter(|part| is_hiding_name(&format!("{part}/"))).collect()
}

pub fn is_marked(file: &Provided) -> bool {
    !marks(file).is_empty()
}

/// What a text says that may be about other files.
struct Clues<'a> {
    words: HashSet<&'a str>,
    /// The pieces that paths may be put together from: `f"data/round{n}.csv"` has `data`, `round` and `.csv`.
    pieces: HashSet<&'a str>,
}

impl<'a> Clues<'a> {
    fn of(text: &'a str) -> Self {
        let quoted = regex!(r#""[^"\n]*"|'[^'\n]*'|`[^`\n]*`"#).find_iter(text);
        let paths = quoted.chain(regex!(r"[\w*-]*(?:[./][\w*-]+)+").find_iter(text));
        let gap = regex!(r#"["'`/\\*?]|\$?\{[^}]*\}|%\d*[ds]"#);
        Self { words: words_of(text), pieces: paths.flat_map(|path| gap.split(path.as_str())).collect() }
    }

    /// Code names other code without its extension.
    fn imports(&self, name: &Path) -> bool {
        let stem = tree::stem_of(name);
        let own = words_of(&stem);
        !own.is_empty() && own.is_subset(&self.words)
    }

    /// A word that a marked file is called by may be there by chance, but not together with the mark.
    fn has_marks_of(&self, file: &Provided) -> bool {
        marks(file).iter().all(|mark| words_of(mark).is_subset(&self.words))
    }
}

/// How many bytes of a file's name the texts spell out, from its start and from its end.
fn spelled(name: &str, texts: &[&Clues]) -> usize {
    let is_said = |piece: &str| texts.iter().any(|clues| clues.pieces.contains(piece));
    let runs = || regex!(r"[[:alpha:]]+|\d+|.").find_iter(name);
    let start = runs().map(|run| run.end()).filter(|&end| is_said(&name[..end])).max();
    let end = runs().map(|run| &name[run.start()..]).find(|end| is_said(end)).map(str::len);
    name.len().min(start.unwrap_or(0) + end.unwrap_or(0))
}

struct Text<'a> {
    file: &'a Provided,
    clues: Clues<'a>,
}

/// The provided files, as far as they are sorted.
struct Sorting<'a> {
    hidden: Vec<Text<'a>>,
    shown: Vec<Text<'a>>,
    open: Vec<Text<'a>>,
    /// What visible runs use besides the files that are shown.
    elsewhere: Clues<'a>,
}

/// Returns the files with `hidden` tests, their copies, the Java that cannot do without them, and what only they use.
pub fn of_hidden_tests(
    provided: &[Provided],
    [hidden, visible]: [&BTreeSet<PathBuf>; 2],
    elsewhere: &str,
    languages: &Languages,
) -> BTreeSet<PathBuf> {
    let contents: Vec<_> = provided.iter().map(|file| text::read(&file.path).unwrap_or_default()).collect();
    let mut open: Vec<_> =
        provided.iter().zip(&contents).map(|(file, text)| Text { file, clues: Clues::of(text) }).collect();
    let is_bound = |Text { file, clues }: &Text| {
        let is_class = languages.of_file(&file.name).is_some_and(|language| language.naming != Naming::Plain);
        let own = tree::name_of(&file.name);
        let is_copy = |test: &Path| own.trim_start_matches(['.', '#']).starts_with(&tree::name_of(test));
        hidden.iter().any(|test| is_copy(test) || (is_class && clues.imports(test)))
    };
    let mut sorting = Sorting {
        shown: open.extract_if(.., |text| visible.contains(&text.file.name)).collect(),
        hidden: open.extract_if(.., |text| is_bound(text)).collect(),
        open,
        elsewhere: Clues::of(elsewhere),
    };
    let homes = hidden.iter().chain(visible).map(|name| tree::folder_of(name)).collect();
    sorting.sort_code(hidden, languages);
    sorting.sort_data(provided, &homes, visible);
    sorting.hidden.iter().map(|text| text.file.name.clone()).collect()
}

impl<'a> Sorting<'a> {
    fn visible(&self) -> Vec<&Clues<'a>> {
        self.shown.iter().map(|text| &text.clues).chain([&self.elsewhere]).collect()
    }

    /// Leaves only data open.
    fn sort_code(&mut self, tests: &BTreeSet<PathBuf>, languages: &Languages) {
        let is_manifest = |name: &Path| is_build_file(name) || name.ends_with("package.json");
        self.shown.extend(self.open.extract_if(.., |text| is_manifest(&text.file.name)));
        let is_code = |name: &Path| languages.is_code(name) || tree::has_extension(name, "jar");
        let mut code: Vec<_> = self.open.extract_if(.., |text| is_code(&text.file.name)).collect();
        // Students may use any provided library, so code is a helper only if it lies with the tests.
        let homes: Vec<_> = tests.iter().filter_map(|name| name.parent()).filter(|home| *home != "").collect();
        let mut helpers: Vec<_> = code.extract_if(.., |text| is_marked(text.file)).collect();
        while let Some(index) = code.iter().position(|Text { file, .. }| {
            homes.iter().any(|home| file.name.starts_with(home))
                && self.hidden.iter().chain(&helpers).any(|user| user.clues.imports(&file.name))
        }) {
            helpers.push(code.swap_remove(index));
        }
        self.shown.extend(code);
        while let Some(index) = helpers.iter().position(|text| self.needs_code(text.file)) {
            self.shown.push(helpers.swap_remove(index));
        }
        self.hidden.extend(helpers);
    }

    fn needs_code(&self, file: &Provided) -> bool {
        // A package needs its `__init__.py`, and pytest finds a `conftest.py`, though no code names either.
        let is_implicit = ["__init__.py", "conftest.py", "mod.rs"].iter().any(|name| file.name.ends_with(name))
            && self.shown.iter().any(|user| file.name.parent().is_some_and(|top| user.file.name.starts_with(top)));
        is_implicit || self.visible().iter().any(|clues| clues.imports(&file.name) && clues.has_marks_of(file))
    }

    /// Tests may compute the names of their data, so a file goes to the side that comes closer to naming it.
    fn sort_data(&mut self, provided: &[Provided], homes: &HashSet<&Path>, visible_tests: &BTreeSet<PathBuf>) {
        // `near` may name the file's folder, and `texts` the file.
        let closeness = |file: &Provided, texts: &[&Clues], near: &[&Clues]| {
            let (name, folder) = (tree::name_of(&file.name), tree::folder_of(&file.name));
            let length = spelled(&name, texts);
            let is_unique = || provided.iter().filter(|other| other.name.ends_with(&name)).count() == 1;
            let has_folder = homes.contains(folder)
                || near.iter().any(|clues| clues.pieces.contains(&*tree::name_of(folder)))
                || (length == name.len() && is_unique());
            (has_folder, length)
        };
        let by_visible = |sorting: &Self, file: &Provided| {
            let mut texts = sorting.visible();
            texts.retain(|clues| clues.has_marks_of(file));
            (!texts.is_empty()).then(|| closeness(file, &texts, &texts))
        };
        // A data file may list further ones.
        self.move_while(false, |sorting, file| {
            by_visible(sorting, file) == Some((true, tree::name_of(&file.name).len()))
        });
        self.move_while(true, |sorting, file| {
            let own: Vec<_> = sorting.hidden.iter().map(|text| &text.clues).collect();
            let shared = sorting.shown.iter().filter(|text| !visible_tests.contains(&text.file.name));
            let near: Vec<_> = shared.map(|text| &text.clues).chain(own.iter().copied()).collect();
            let visible = by_visible(sorting, file);
            Some(closeness(file, &own, &near)) > visible
                || (is_marked(file) && visible.is_some_and(|(_, length)| length == 0))
        });
    }

    fn move_while(&mut self, hides: bool, is_moved: impl Fn(&Self, &Provided) -> bool) {
        loop {
            let (moved, open): (Vec<_>, _) =
                std::mem::take(&mut self.open).into_iter().partition(|text| is_moved(self, text.file));
            self.open = open;
            if moved.is_empty() {
                return;
            }
            if hides { &mut self.hidden } else { &mut self.shown }.extend(moved);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_goes_to_the_side_that_comes_closer_to_naming_it() {
        for (visible, hidden, files, expected) in [
            ("open('a.txt')", "open('a.txt'); open('b.txt')", "a.txt b.txt c.txt", "b.txt"),
            (
                "add(1); expected",
                "open('expected.json')",
                "expected.json hidden/add.json",
                "expected.json hidden/add.json",
            ),
            (
                "open('data/small.csv')",
                "open(f'data/round{n}.csv')",
                "data/small.csv data/round1.csv",
                "data/round1.csv",
            ),
            ("load('a', '.csv')", "'data/big' + str(n) + '.csv'", "data/a.csv data/big12.csv", "data/big12.csv"),
            ("glob('basic/*.json')", "glob('more/c*.json')", "basic/c1.json more/c1.json", "more/c1.json"),
            ("open('basic/1.in')", "open('more/1.in')", "basic/1.in more/1.in", "more/1.in"),
            ("expected = 1", "listdir('expected')", "expected/q notes/q", "expected/q"),
            ("glob('data/*.csv')", "open(name, 'r'); glob('data/*.csv')", "data/round.csv", ""),
            ("open('/x.csv')", "open('tests/resources/x.csv')", "resources/x.csv", ""),
            ("open('secret.txt')", "", "secret.txt secret/1.txt", "secret/1.txt"),
            ("import both; add(1)", "import both, own", "both.py own.py hidden/add.py", "hidden/add.py own.py"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let texts = files.split(' ').map(|name| (name, "")).chain([("test_a.py", visible), ("test_b.py", hidden)]);
            let write = |(index, (name, text)): (usize, (&str, &str))| {
                let (path, name) = (folder.path().join(index.to_string()), Path::new("tests").join(name));
                std::fs::write(&path, text).unwrap();
                Provided { path, full_name: name.clone(), name }
            };
            let provided: Vec<_> = texts.enumerate().map(write).collect();
            let [a, b] = ["tests/test_a.py", "tests/test_b.py"].map(|name| BTreeSet::from([name.into()]));
            let found = &of_hidden_tests(&provided, [&b, &a], "", &Languages::built_in()) - &b;
            let names: Vec<_> = found.iter().map(|name| &name.to_str().unwrap()["tests/".len()..]).collect();
            assert_eq!(names.join(" "), expected, "{visible} | {hidden}");
        }
    }
}
