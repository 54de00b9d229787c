//! Turns the tests that a run of the reference lists into cases.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use log::info;

use super::helpers::{is_marked, words_of};
use crate::files::{text, tree};
use crate::model::{Case, Draft, Finding, FindingKind, HIDDEN_CASE_LOG, ListedTest, Provided, Texts, UnitTest};
use crate::problem::resolve::hidden;
use crate::problem::settings::tests_table::TestConfig;

/// Puts the `listed` tests before the draft's other cases. They were run among the `provided` files.
pub fn add(draft: &mut Draft, mut listed: Vec<ListedTest>, provided: &[Provided]) {
    // JUnit finds classes in the order of a folder's entries, which differs between machines.
    listed.sort_by(|a, b| a.file.cmp(&b.file));
    let mut selectors = HashSet::new();
    listed.retain(|test| selectors.insert(test.selector.clone()));
    let (skipped, listed): (Vec<_>, Vec<_>) = listed.into_iter().partition(|test| test.is_skipped);
    if !skipped.is_empty() {
        let count = text::counted(skipped.len(), "test");
        let message = format!("the reference skips {count}, which nobody is graded on; --explain names them");
        draft.findings.push(Finding::new(FindingKind::IgnoredFiles, &draft.root, message));
        skipped.iter().for_each(|test| info!(target: HIDDEN_CASE_LOG, "skipped: {}", test.selector));
    }
    let texts: Vec<_> = provided.iter().map(|file| (file, text::read(&file.path).unwrap_or_default())).collect();
    let words: Vec<_> = texts.iter().map(|(_, text)| words_of(text)).collect();
    let case = |(test, name): (&ListedTest, String)| {
        let file = file_of(test, &texts, &words);
        let class = test.class.rsplit('.').next().unwrap_or_default();
        let hidden = test.is_hidden || hidden::is_hiding_name(&format!("{class}/")) || file.is_some_and(is_marked);
        let home = file.map_or(&draft.root, |file| &file.path);
        let ListedTest { selector, weight, is_hidden, .. } = test.clone();
        let test = UnitTest { selector, file: file.map(|file| file.name.clone()), weight, is_hidden };
        Case { hidden, ..of_test(home, &name, test) }
    };
    let cases: Vec<_> = listed.iter().zip(names(&listed)).map(case).collect();
    draft.cases.splice(..0, cases);
}

/// The same for the tests that a handout lists.
pub fn add_stated(draft: &mut Draft, list: &[TestConfig]) -> Result<()> {
    let mut names = HashSet::new();
    for TestConfig { name, selector, file } in list.iter().rev() {
        let is_plain = !name.is_empty() && !name.contains(char::is_control) && !selector.contains('\0');
        ensure!(is_plain && names.insert(name), "{name:?} cannot be the name of a test");
        let home = draft.root.join(file.as_deref().unwrap_or(Path::new("")));
        let test = UnitTest { selector: selector.clone(), file: file.clone(), ..UnitTest::default() };
        draft.cases.insert(0, of_test(&home, name, test));
    }
    Ok(())
}

pub fn of_test(home: &Path, name: &str, test: UnitTest) -> Case {
    Case { test: Some(test), ..Case::written_in(home, name, Texts::default()) }
}

/// `FILE_OR_CLASS/TEST` for each, with as much more as it takes to tell them apart.
fn names(tests: &[ListedTest]) -> Vec<String> {
    let name = |test: &ListedTest, owner: &str| {
        let name = if owner.is_empty() { test.name.clone() } else { format!("{owner}/{}", test.name) };
        text::printable(name.trim()).replace('\n', " ")
    };
    let short = |test: &ListedTest| name(test, test.class.rsplit('.').next().unwrap_or_default());
    let mut owners: HashMap<_, HashSet<_>> = HashMap::new();
    tests.iter().for_each(|test| _ = owners.entry(short(test)).or_default().insert(&test.class));
    let mut taken = HashSet::new();
    let distinct = |test: &ListedTest| {
        let usual = if owners[&short(test)].len() > 1 { name(test, &test.class) } else { short(test) };
        let numbered = (2..).map(|number| format!("{usual} ({number})"));
        let mut tries = [usual.clone()].into_iter().chain(numbered);
        tries.find(|name| !name.is_empty() && taken.insert(name.clone())).unwrap_or_default()
    };
    tests.iter().map(distinct).collect()
}

/// The provided file that a test is in: the one that its runner names, else one that is named after it, else the only
/// one that mentions it.
fn file_of<'a>(test: &ListedTest, texts: &[(&'a Provided, String)], words: &[HashSet<&str>]) -> Option<&'a Provided> {
    let only = |is_meant: &dyn Fn(usize, &Provided) -> bool| {
        let mut found = texts.iter().enumerate().filter(|(index, (file, _))| is_meant(*index, file));
        found.next().filter(|_| found.next().is_none()).map(|(_, (file, _))| *file)
    };
    let stated: PathBuf = tree::normalised(test.file.as_ref());
    let parts: Vec<_> = test.class.split(['.', '$', '/']).filter(|part| !part.is_empty()).collect();
    let mentions = |index: usize, name: &str| !name.is_empty() && words_of(name).is_subset(&words[index]);
    only(&|_, file| file.name == stated)
        .or_else(|| only(&|_, file| !test.file.is_empty() && stated.ends_with(&file.name)))
        .or_else(|| only(&|_, file| parts.contains(&&*tree::stem_of(&file.name))))
        .or_else(|| only(&|_, file| tree::stem_of(&file.name) == tree::stem_of(test.name.as_ref())))
        .or_else(|| only(&|index, _| mentions(index, &test.name)))
        .or_else(|| {
            only(&|index, _| mentions(index, &test.name) && parts.last().is_some_and(|last| mentions(index, last)))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_as_short_as_tells_its_test_apart() {
        for (listed, expected) in [
            ("tests.test_a:one tests.test_a.TestB:one", "test_a/one, TestB/one"),
            ("a.Test:one b.Test:one b.Test:two", "a.Test/one, b.Test/one, Test/two"),
            (":one :one", "one, one (2)"),
            ("Sizes/Fits:grows/0 c:a\x1bb", "Sizes/Fits/grows/0, c/a\\x1Bb"),
        ] {
            let test = |(class, name): (&str, &str)| ListedTest {
                class: class.into(),
                name: name.into(),
                ..Default::default()
            };
            let tests: Vec<_> = listed.split(' ').filter_map(|pair| pair.split_once(':')).map(test).collect();
            assert_eq!(names(&tests).join(", "), expected);
        }
    }
}
