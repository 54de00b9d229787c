//! Tells by names alone whether a folder's cases are for one problem, and else which are a source's own. No I/O.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::regex;

/// These words say what a file is, and not which problem it is for.
const COMMON_WORDS: [&str; 16] = [
    "main", "sol", "solution", "test", "tests", "sample", "samples", "example", "case", "in", "input", "out", "output",
    "ans", "gen", "random",
];

/// A source with such a name solves whatever problem its folder holds.
const SOLUTION_WORDS: [&str; 8] = ["main", "sol", "solution", "brute", "force", "naive", "slow", "fast"];

#[derive(Debug, PartialEq)]
pub enum Owned {
    All,
    /// The folder is shared, and these files are named for the source. There may be none.
    Some(Vec<PathBuf>),
    /// The folder is shared, and its cases do not say whose they are.
    Unclear,
}

/// Splits a name into words: `abc300_A2.in` gives `abc`, `300`, `a` and `2`.
fn words(path: &Path) -> Vec<String> {
    let letters: Vec<_> = path.with_extension("").to_string_lossy().to_lowercase().chars().collect();
    let runs = letters.chunk_by(|a, b| (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric()));
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

fn is_number(word: &str) -> bool {
    word.starts_with(char::is_numeric)
}

fn is_letter(word: &str) -> bool {
    matches!(word.as_bytes(), [b'a'..=b'm'])
}

/// The words at the start of a source's name that identify a problem, as in `a2`, `1850A`, `abc300_a`, `p1` and `1000`.
fn problem_id(name: &[String]) -> Option<&[String]> {
    let id_pattern =
        regex!(r"^(?:(?:[a-z]+ )?\d+ )?[a-m] |^(?:[a-z]+ )?\d{3,} |^(?:(?:p|q|prob|problem|task|ex) )?\d+ ");
    Some(&name[..id_pattern.find(&(name.join(" ") + " "))?.as_str().matches(' ').count()])
}

/// Whether the file's words contain `name`. A small number at their end is a case number, and does not match.
fn is_named(file: &[String], name: &[String]) -> bool {
    let is_count = matches!(name, [only] if is_number(only) && only.len() < 3);
    let file = if is_count { file.split_last().map_or(file, |(_, rest)| rest) } else { file };
    let is_telling = || !name.iter().all(|word| COMMON_WORDS.contains(&&**word));
    !name.is_empty() && file.windows(name.len()).any(|part| part == name) && is_telling()
}

/// Whether a folder such as `a` or `A_tests` is named for the source.
pub fn is_own_folder(folder: &str, source: &Path) -> bool {
    let (mut folder, source_words) = (words(&Path::new(folder).with_added_extension("d")), words(source));
    folder.pop_if(|last| ["test", "tests", "samples", "cases", "data"].contains(&&**last));
    !folder.is_empty() && (folder == source_words || Some(&folder[..]) == problem_id(&source_words))
}

/// A file's name in words.
struct Name {
    path: PathBuf,
    words: Vec<String>,
    /// How many of the words identify a problem, if this is a source and any do.
    id_length: Option<usize>,
}

/// The names in a folder. They are split once, since each of hundreds of sources is held against all of them.
pub struct Names {
    folder: String,
    sources: Vec<Name>,
    files: Vec<Name>,
    inputs: Vec<Vec<String>>,
}

impl Names {
    /// Paths are relative to the folder named `folder`.
    pub fn new(folder: &str, sources: &[PathBuf], files: &[PathBuf], inputs: &[&PathBuf]) -> Self {
        let file = |path: &PathBuf| Name { path: path.clone(), words: words(path), id_length: None };
        let source = |name: Name| Name { id_length: problem_id(&name.words).map(<[_]>::len), ..name };
        Self {
            folder: folder.into(),
            sources: sources.iter().map(file).map(source).collect(),
            files: files.iter().map(file).collect(),
            inputs: inputs.iter().map(|path| words(path)).collect(),
        }
    }
}

/// Picks the source's files.
pub fn of(source: &Path, Names { folder, sources, files, inputs }: &Names) -> Owned {
    let own = words(source);
    let neighbours = || sources.iter().filter(|other| other.path.as_os_str() != source);
    let (id, others) = (problem_id(&own), neighbours().map(|other| &other.words[..]).collect::<Vec<_>>());
    let spelled = |name: &[String]| name.iter().filter(|word| !is_number(word)).count();
    // `sum_of_pairs-1.in` is not for `sum.cpp` if there is a `sum_of_pairs.cpp`.
    let is_anothers = |file: &[String]| {
        others.iter().any(|other| is_named(file, other) && (!is_named(file, &own) || spelled(other) > spelled(&own)))
    };
    // `a1-2.in` has a number more than `a1.cpp`, so it is a case of A1 and of no other A.
    let is_of_sibling = |file: &[String]| {
        let is_numbered_sibling =
            |other: &&&[String]| other.len() > 1 && **other != own && other.split_last().map(|(_, start)| start) == id;
        let before_last = file.split_last().map_or(file, |(_, start)| start);
        others.iter().filter(is_numbered_sibling).any(|other| is_named(before_last, other))
    };
    // The letter or the long number that a case starts with, as in `test/b-1.in` and `1001-1.in`.
    let tag = |file: &'_ [String]| {
        let rest = &file[file.iter().take_while(|word| COMMON_WORDS.contains(&&***word)).count()..];
        let is_like_own =
            |word: &str| word.len() >= 3 && is_number(word) && id.is_some_and(|id| id[0].len() == word.len());
        rest.first().filter(|word| is_letter(word) || (is_like_own(word) && rest.len() > 1)).cloned()
    };
    let is_foreign = |tag: &String| id.is_some_and(|id| !id.contains(tag));
    let tags: BTreeSet<_> = inputs.iter().filter_map(|file| tag(file)).collect();
    let ids: BTreeSet<_> = neighbours().filter_map(|other| Some(&other.words[..other.id_length?])).chain(id).collect();
    let is_shared = ids.len() > 1
        || tags.len() > 1
        || tags.iter().any(is_foreign)
        || inputs.iter().any(|file| is_anothers(file) || is_of_sibling(file));
    let is_general = own.iter().all(|word| is_number(word) || SOLUTION_WORDS.contains(&&**word)) && id.is_none();
    if !is_shared || is_own_folder(folder, source) || (is_general && ids.len() < 2 && tags.len() < 2) {
        return Owned::All;
    }
    // `a2.in` is the second case of A, unless A1 and A2 may be two problems.
    let is_numbered = id.is_some_and(|id| own.len() == id.len() + 1 && is_number(&own[id.len()]));
    let counts_cases = is_numbered && inputs.iter().any(|file| file.ends_with(&own));
    if counts_cases
        && others.iter().any(|other| problem_id(other) == id && *other != own)
        && !others.iter().any(|other| Some(*other) == id)
    {
        return Owned::Unclear;
    }
    // The letter alone will do for `abc300_b.cpp`, unless another contest has its B here too.
    let is_only_one =
        |letter: &&[String]| is_letter(&letter[0]) && ids.iter().filter(|id| id.ends_with(letter)).count() == 1;
    let letter = id.map(|id| &id[id.len() - 1..]).filter(is_only_one);
    for name in [Some(&own[..]).filter(|_| !counts_cases), id, letter].into_iter().flatten() {
        let is_own =
            |file: &[String]| is_named(file, name) && (name != own || !is_anothers(file)) && !is_of_sibling(file);
        if inputs.iter().any(|file| is_own(file)) {
            return Owned::Some(
                files.iter().filter(|file| is_own(&file.words)).map(|file| file.path.clone()).collect(),
            );
        }
    }
    match inputs.iter().all(|file| tag(file).as_ref().is_some_and(is_foreign) || is_anothers(file)) {
        true => Owned::Some(Vec::new()),
        false => Owned::Unclear,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_gets_its_own_cases_or_none() {
        // The first source is the one in question.
        for (sources, files, expected) in [
            ("main.cpp brute.cpp gen.py", "test/sample-1.in", "all"),
            ("a.cpp a1.cpp a_slow.py", "in1.txt in2.txt", "all"),
            ("a.cpp", "test/sample-1.in a.in", "all"),
            ("1.cpp", "1.in 2.in", "all"),
            ("100.py", "99.in 100.in", "all"),
            ("main.cpp greedy.cpp", "test/greedy_killer.in test/1.in", "all"),
            ("brute.cpp a.cpp", "a1.in a2.in", "all"),
            ("a.cpp b.cpp", "a1.in a1.out b1.in", "a1.in a1.out"),
            ("B.cpp", "test/A-1.in test/B-1.in", "test/B-1.in"),
            ("A_Two_Sum.cpp B_Trees.cpp", "in_a1.txt in_b1.txt", "in_a1.txt"),
            ("a2.cpp a1.cpp", "a1-1.in a2-1.in", "a2-1.in"),
            ("1000.py", "1000-1.in 1001-1.in", "1000-1.in"),
            ("1000.py 1001.py", "1000.in 1001.in", "1000.in"),
            ("sum.cpp sum_of_pairs.cpp", "sum-1.in sum_of_pairs-1.in", "sum-1.in"),
            ("abc300_b.py abc300_a.py", "test/a/1.in test/b/1.in", "test/b/1.in"),
            ("1850A.py 1851A.py", "A1.in", "unclear"),
            ("k.py", "j1.in k1.in", "k1.in"),
            ("a2.py a.py", "a1.in a2.in", "a1.in a2.in"),
            ("a2.py a1.py", "a1.in a2.in", "unclear"),
            ("a2.py a1.py", "a1-1.in", ""),
            ("a2.py a1.py", "a1-1.in a1-2.in a2-1.in", "a2-1.in"),
            ("a.py a2.py", "a-1.in a-2.in a2-1.in", "a-1.in a-2.in"),
            ("a.py a2.py", "test/a-1.in test/a-2.in", "all"),
            ("a.py a2.py b.py", "test/a1.in test/a2.in test/a2-1.in", "test/a1.in test/a2.in"),
            ("c.cpp a.cpp", "a1.in b1.in", ""),
            ("knapsack.cpp dice.cpp", "dice1.in", ""),
            ("a.cpp b.cpp", "test/sample-1.in", "unclear"),
            ("1.cpp 2.cpp", "1.in 2.in", "unclear"),
            ("main.cpp", "a1.in b1.in", "unclear"),
        ] {
            let [sources, files] = [sources, files].map(|list| list.split(' ').map(PathBuf::from).collect::<Vec<_>>());
            let inputs: Vec<_> = files.iter().filter(|file| !file.ends_with("a1.out")).collect();
            let found = match of(&sources[0], &Names::new("contest", &sources, &files, &inputs)) {
                Owned::All => "all".into(),
                Owned::Unclear => "unclear".into(),
                Owned::Some(files) => files.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(" "),
            };
            assert_eq!(found, expected, "{sources:?}");
        }
    }
}
