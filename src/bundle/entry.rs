//! The one ranker: picks the author's file that the program starts in.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::file::{BundleFile, FileRole, Form, usage};
use super::references::paths_in;
use super::rivals;
use crate::files::{archive, text, tree};
use crate::language::NotBuilt;
use crate::model::Source;

#[derive(Default)]
pub struct Choice {
    /// The index of the file. If there is a driver, that calls this file.
    pub lead: usize,
    /// The other files that could be the program, by their own names.
    pub rivals: Vec<PathBuf>,
    /// The steps that narrowed the choice.
    pub reasons: Vec<String>,
}

/// Whether a file is named as a test is, such as `test.py`, or `hw_test.py` and `HwTester.java` beside a source `hw`.
fn has_test_name(file: &BundleFile, stems: &HashSet<String>) -> bool {
    let stem = file.stem().to_lowercase();
    let subject = ["test", "tests", "tester"].iter().find_map(|end| stem.strip_suffix(end));
    stem.starts_with("test") || subject.is_some_and(|subject| stems.contains(subject.trim_end_matches(['_', '-', '.'])))
}

/// The files that may still be the entry, by index.
struct Candidates<'a> {
    files: &'a [BundleFile],
    left: Vec<usize>,
    reasons: Vec<String>,
}

impl Candidates<'_> {
    /// Keeps those with the greatest value.
    fn prefer<K: Ord>(&mut self, why: &str, value: impl Fn(usize, &BundleFile) -> K) {
        let before = self.left.len();
        if before > 1 {
            let best = self.left.iter().map(|&index| value(index, &self.files[index])).max();
            self.left.retain(|&index| Some(value(index, &self.files[index])) == best);
        }
        if self.left.len() < before {
            let names = text::listed(self.left.iter().map(|&index| self.files[index].own_name.display()), 5);
            self.reasons.push(format!("for the entry, preferring what {why}: {names}"));
        }
    }
}

/// `None` if no file could be a program. `top` is the folder that the files' names start from.
pub fn choose(files: &[BundleFile], source: &Source, top: &Path, drivers: &[&BundleFile]) -> Option<Choice> {
    let is_candidate = |file: &BundleFile| file.form.is_some() && file.role != FileRole::Spare;
    let all: Vec<_> = (0..files.len()).filter(|&index| is_candidate(&files[index])).collect();
    if files.len() == 1 || all.is_empty() {
        return all.first().map(|_| Choice::default());
    }
    let (rules, uses) = (&source.rules, usage(files));
    let lines = rules.lines.as_ref().map(|lines| lines.text()).unwrap_or_default();
    let is_stated =
        |file: &BundleFile| source.entry.as_deref().is_some_and(|stated| file.own_name == Path::new(stated));
    // The problem's name alone states nothing: `stack.c` may be a module of `main.c`.
    let name_is_stated = !drivers.is_empty() || rules.entry.as_ref().is_some_and(|rule| rule.glob.is_some());
    let stems: HashSet<_> = all.iter().map(|&index| files[index].stem().to_lowercase()).collect();
    let usual_count = |file: &BundleFile| {
        source.usual_names.iter().find(|(stem, _)| *stem == file.stem().to_lowercase()).map(|(_, count)| *count)
    };

    let mut candidates = Candidates { files, left: all.clone(), reasons: Vec::new() };
    candidates.prefer("is stated", |_, file| (is_stated(file), name_is_stated && file.role == FileRole::Named));
    candidates.prefer("is in the stated language", |_, file| {
        file.source_language().is_some_and(|language| source.language.as_ref() == Some(&language.id))
    });
    candidates.prefer("is a source", |_, file| {
        Reverse(if file.role == FileRole::Named { Some(Form::Source) } else { file.form })
    });
    candidates.prefer("is no unit test, draft or starter file", |_, file| !file.is_leftover);
    candidates.prefer("the driver uses", |_, file| drivers.iter().any(|driver| driver.uses(file)));
    candidates.prefer("`build` or `run` names", |_, file| {
        paths_in(&lines).any(|word| file.name.ends_with(tree::without_dot(word.as_ref())))
    });
    candidates.prefer("can start a program", |_, file| {
        (file.can_start(), !file.can_start() && file.references().main_guard.is_some())
    });
    candidates.prefer("is not named like a test", |_, file| !has_test_name(file, &stems));
    // A script that tries the program imports it too, so a file with the expected name yields only to a `main`.
    let is_expected = |file: &BundleFile| file.role == FileRole::Named || file.stem().eq_ignore_ascii_case("main");
    let modules_of = |user: usize| {
        let is_entry = files[user].has_entry_name();
        uses[user].iter().filter(move |&&module| is_entry || !is_expected(&files[module]))
    };
    let modules: HashSet<_> = candidates.left.iter().copied().flat_map(modules_of).collect();
    candidates.prefer("no other program uses", |index, _| !modules.contains(&index));
    candidates.prefer("has the problem's name", |_, file| file.role == FileRole::Named);
    candidates.prefer("has the name that most of the class uses", |_, file| usual_count(file));
    candidates.prefer("is named like an entry", |_, file| file.has_entry_name());
    candidates.prefer("has a main function", |_, file| file.has_main());
    candidates.prefer("lies least deep", |_, file| (Reverse(file.name.iter().count()), !file.is_copy));

    let lead = candidates.left[0];
    let is_in_charge = !drivers.is_empty() || rules.lines.is_some();
    let rivals = if source.entry.is_some() { Vec::new() } else { rivals::find(files, lead, &uses, top, is_in_charge) };
    Some(Choice { lead, rivals, reasons: candidates.reasons })
}

/// Why these files are no program. Code in a language that is not set up here is no fault of its author.
pub fn no_program(files: &[BundleFile]) -> NotBuilt {
    if let Some(file) = files.iter().find(|file| archive::has_archive_name(&file.name)) {
        return NotBuilt::Fault(format!("{} was not opened; unpack it by hand", file.name.display()));
    }
    let Some(code) = files.iter().filter(|file| file.may_be_other_code()).max_by_key(|file| file.form) else {
        let names = text::listed(files.iter().map(|file| file.name.display()), 3);
        let message = format!("{names}: not a source file in a known language, a script or a binary");
        return NotBuilt::Rejected(if files.is_empty() { "the folder is empty".into() } else { message });
    };
    let name = code.name.display();
    match tree::has_extension(&code.name, "ipynb") {
        true => NotBuilt::Fault(format!("{name} is a notebook; export it as a script, or give a score with --adjust")),
        false => NotBuilt::NoToolchain(format!("no language is set up for {name}; add it in languages.toml")),
    }
}
