//! Takes the files of hidden tests, and what only those use, out of what every run and every handout gets.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::helpers::{self, is_marked};
use super::rules;
use crate::bundle::is_build_file;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Case, Draft, Finding, FindingKind, Provided, Tool};

/// The hidden cases and the rules must be known by now.
pub fn apply(draft: &mut Draft, languages: &Languages) -> Result<()> {
    let tests = || draft.cases.iter().filter(|case| case.test.is_some());
    // A file of hidden tests is hidden even if all of them are skipped.
    let has_marked_code = draft.rules.provided.iter().any(|file| is_marked(file) && languages.is_code(&file.name));
    if !tests().any(|case| case.hidden || has_marked_code) {
        return Ok(());
    }
    let names = match draft.suite_fault {
        // Without a list, any of the files may have hidden tests.
        Some(_) => draft.rules.provided.iter().map(|file| file.name.clone()).collect(),
        None => {
            let hidden = hide_whole_files(draft)?;
            let visible = draft.cases.iter().filter(|case| !case.hidden).filter_map(file_of).cloned().collect();
            helpers::of_hidden_tests(&draft.rules.provided, [&hidden, &visible], &elsewhere(draft), languages)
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
