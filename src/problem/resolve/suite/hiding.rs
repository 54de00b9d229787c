//! Takes the files of hidden tests, and what only those use, out of what every run and every handout gets.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::rules;
use crate::bundle::is_build_file;
use crate::files::{text, tree};
use crate::language::{Languages, Naming};
use crate::model::{Case, Draft, Finding, FindingKind, Provided, Tool};
use crate::problem::resolve::hidden;

pub fn words_of(text: &str) -> HashSet<&str> {
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| !word.is_empty()).collect()
}

/// The hidden cases and the rules must be known by now.
pub fn apply(draft: &mut Draft, languages: &Languages) -> Result<()> {
    if !draft.cases.iter().any(|case| case.hidden && case.test.is_some()) {
        return Ok(());
    }
    let names = match draft.suite_fault {
        // Without a list, any of the files may have hidden tests.
        Some(_) => draft.rules.provided.iter().map(|file| file.name.clone()).collect(),
        None => {
            let tests = hide_whole_files(draft)?;
            with_helpers(draft, tests, languages)
        }
    };
    let rules = Arc::make_mut(&mut draft.rules);
    let hidden: Vec<_> = rules.provided.extract_if(.., |file| names.contains(&file.name)).collect();
    // `files` may name the same folder.
    let real: HashSet<_> = hidden.iter().map(|file| tree::real_path(&file.path)).collect();
    draft.files.retain(|(_, path)| !real.contains(&tree::real_path(path)));
    let stubs = stubs(draft, &hidden, languages);
    if let Some(suite) = &mut Arc::make_mut(&mut draft.rules).suite {
        (suite.hidden, suite.stubs) = (hidden, stubs);
    }
    rules::share_with_reference(draft);
    Ok(())
}

/// The `hidden` sources that the visible build names, in a line, a Makefile or a declaration of a module.
fn stubs(draft: &Draft, hidden: &[Provided], languages: &Languages) -> Vec<PathBuf> {
    let is_compiled = |name: &Path| languages.of_file(name).is_some_and(|language| !language.is_interpreted());
    let builders = draft.rules.provided.iter().filter(|file| is_build_file(&file.name) || is_compiled(&file.name));
    let text: String = builders.map(|file| read(&file.path) + "\n").chain([elsewhere(draft)]).collect();
    let is_named = |name: &&PathBuf| {
        let stem = tree::stem_of(name);
        [tree::name_of(name), format!("{stem}.o"), format!("mod {stem};")].iter().any(|sign| text.contains(sign))
    };
    hidden.iter().map(|file| &file.name).filter(|name| is_compiled(name)).filter(is_named).cloned().collect()
}

fn read(path: &Path) -> String {
    text::read(path).unwrap_or_default()
}

fn file_of(case: &Case) -> Option<&PathBuf> {
    case.test.as_ref()?.file.as_ref()
}

/// Returns the files that have a hidden test. The other tests in them cannot run without them, so are hidden too.
fn hide_whole_files(draft: &mut Draft) -> Result<BTreeSet<PathBuf>> {
    let hidden = || draft.cases.iter().filter(|case| case.hidden && case.test.is_some());
    if let Some(case) = hidden().find(|case| file_of(case).is_none()) {
        bail!(
            "cannot tell which provided file has the hidden test {}, so it cannot be kept from students; \
             give it a file attribute in the XML, or name its file after its class",
            case.name
        );
    }
    let files: BTreeSet<_> = hidden().filter_map(file_of).cloned().collect();
    for file in draft.rules.provided.iter().filter(|file| files.contains(&file.name)) {
        let visible = draft.cases.iter_mut().filter(|case| !case.hidden && file_of(case) == Some(&file.name));
        let count = visible.map(|case| case.hidden = true).count();
        if count > 0 {
            let others = text::counted(count, "other test");
            let message = format!("this file has a hidden test, so it is hidden whole, with its {others}");
            draft.findings.push(Finding::new(FindingKind::Guess, &file.path, message));
        }
    }
    Ok(files)
}

struct Text<'a> {
    file: &'a Provided,
    words: HashSet<&'a str>,
}

fn mentions(words: &HashSet<&str>, name: &Path) -> bool {
    let stem = tree::stem_of(name);
    let own = words_of(&stem);
    !own.is_empty() && own.is_subset(words)
}

/// Adds to the files of hidden `tests` their copies, the files that only they use, and the Java that cannot do without.
fn with_helpers(draft: &Draft, tests: BTreeSet<PathBuf>, languages: &Languages) -> BTreeSet<PathBuf> {
    let contents: Vec<_> = draft.rules.provided.iter().map(|file| read(&file.path)).collect();
    let texts = draft.rules.provided.iter().zip(&contents).map(|(file, text)| Text { file, words: words_of(text) });
    let visible: HashSet<_> = draft.cases.iter().filter(|case| !case.hidden).filter_map(file_of).collect();
    let (of_tests, others): (Vec<_>, Vec<_>) =
        texts.partition(|text| tests.contains(&text.file.name) || visible.contains(&text.file.name));
    let (mut hidden, mut shown): (Vec<_>, Vec<_>) =
        of_tests.into_iter().partition(|text| tests.contains(&text.file.name));

    let is_bound = |text: &Text| {
        let is_class = languages.of_file(&text.file.name).is_some_and(|language| language.naming != Naming::Plain);
        let is_copy = |test: &PathBuf| {
            let (name, own) = (tree::name_of(test), tree::name_of(&text.file.name));
            own.trim_start_matches(['.', '#']).starts_with(&name)
        };
        tests.iter().any(|test| is_copy(test) || (is_class && mentions(&text.words, test)))
    };
    let (bound, mut open): (Vec<_>, Vec<_>) = others.into_iter().partition(is_bound);
    hidden.extend(bound);

    // Students may use any provided library, so code is a helper only if it lies with the tests.
    let homes: HashSet<_> =
        tests.iter().filter_map(|name| name.parent()).filter(|home| home.iter().count() > 0).collect();
    let is_marked =
        |file: &Provided| hidden::is_hiding_name(&format!("{}/", file.full_name.with_extension("").display()));
    let may_be_helper = |file: &Provided| {
        let is_library = languages.is_code(&file.name) || tree::has_extension(&file.name, "jar");
        is_marked(file) || !is_library || homes.iter().any(|home| file.name.starts_with(home))
    };
    let mut candidates = Vec::new();
    loop {
        let is_used =
            |text: &Text| hidden.iter().chain(&candidates).any(|user: &Text| mentions(&user.words, &text.file.name));
        let found = open.iter().position(|text| may_be_helper(text.file) && (is_marked(text.file) || is_used(text)));
        let Some(index) = found else { break };
        candidates.push(open.swap_remove(index));
    }
    shown.extend(open.into_iter().filter(|text| languages.is_code(&text.file.name) || is_build_file(&text.file.name)));
    let elsewhere = elsewhere(draft);
    let elsewhere = words_of(&elsewhere);
    let is_needed = |text: &Text, shown: &[Text]| {
        let name = &text.file.name;
        // A package needs its `__init__.py`, and pytest finds a `conftest.py`, though no code names either.
        let is_implicit = ["__init__.py", "conftest.py", "mod.rs"].iter().any(|file| name.ends_with(file))
            && shown.iter().any(|user| name.parent().is_some_and(|folder| user.file.name.starts_with(folder)));
        let is_manifest = is_build_file(name) || name.ends_with("package.json");
        is_implicit
            || is_manifest
            || shown.iter().map(|user| &user.words).chain([&elsewhere]).any(|words| mentions(words, name))
    };
    while let Some(index) = candidates.iter().position(|text| is_needed(text, &shown)) {
        shown.push(candidates.swap_remove(index));
    }
    hidden.iter().chain(&candidates).map(|text| text.file.name.clone()).collect()
}

/// What else may name a provided file: the problem's lines, the visible cases' commands, and the reference.
fn elsewhere(draft: &Draft) -> String {
    let rules = &draft.rules;
    let lines =
        rules.lines.iter().map(|lines| lines.text()).chain(rules.suite.iter().flat_map(|suite| suite.run.clone()));
    let commands = draft.cases.iter().filter(|case| !case.hidden).flat_map(|case| case.command.clone());
    let reference = draft.reference.iter().filter_map(Tool::source).flat_map(|source| match source.path.is_dir() {
        true => rules.suite.iter().flat_map(|suite| &suite.layout).map(|name| source.path.join(name)).collect(),
        false => vec![source.path.clone()],
    });
    lines.chain(commands).chain(reference.map(|path| read(&path))).collect::<Vec<_>>().join("\n")
}
