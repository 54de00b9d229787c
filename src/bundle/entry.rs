//! The one ranker: picks the author's file that the program starts in, and names the others that it could be.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::regex;

use super::file::{BundleFile, FileRole, Form, usage, without_txt};
use super::references::paths_in;
use crate::files::{archive, text, tree};
use crate::language::NotBuilt;
use crate::model::Source;

const ENTRY_NAMES: [&str; 5] = ["main", "__main__", "solution", "sol", "index"];
const DRAFT_FOLDERS: [&str; 5] = ["old", "backup", "bak", "draft", "drafts"];
const PACKAGING_NAMES: [&str; 3] = ["__init__.py", "setup.py", "conftest.py"];

#[derive(Default)]
pub struct Choice {
    /// The index of the file. If there is a driver, that calls this file.
    pub lead: usize,
    /// The other files that could be the program, by their own names.
    pub rivals: Vec<PathBuf>,
    /// The steps that narrowed the choice.
    pub reasons: Vec<String>,
}

pub fn is_draft(path: &Path) -> bool {
    path.iter().any(|part| DRAFT_FOLDERS.iter().any(|draft| part.eq_ignore_ascii_case(draft)))
}

fn has_entry_name(file: &BundleFile) -> bool {
    ENTRY_NAMES.contains(&&*file.stem().to_lowercase())
        || file.references().outline.mains.iter().any(|class| class == "Main")
}

/// Whether the file is surely no part of the program: a unit test, a draft, or what an IDE starts a project with.
pub fn is_leftover(file: &BundleFile) -> bool {
    let code = &file.references().code;
    let framework = || {
        regex!(
            r"(?:import|from|include|using|require).*(?i-u:junit|testng|unittest|pytest|gtest|catch|doctest|[nx]unit|testing|node:test)|def test_"
        )
    };
    let is_unit_test = || {
        file.own_name.to_string_lossy().to_lowercase().contains("test")
            && framework().is_match(code)
            && !code.contains("input(")
    };
    let is_starter = || code.contains("print_hi('PyCharm')") && code.split_whitespace().count() < 15;
    !file.is_provided() && (is_draft(&file.own_name) || is_unit_test() || is_starter())
}

/// `main (1).py` and `main - Copy.py` are copies of `main.py`.
pub fn original_of(copy: &Path) -> Option<PathBuf> {
    let (stem, is_number) = (tree::stem_of(copy), |digits: &str| digits.parse::<u8>().is_ok());
    let numbered =
        stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).filter(|(_, number)| is_number(number));
    let original = numbered.map(|(start, _)| start).or(stem.strip_suffix(" - Copy")).or(stem.strip_suffix(" copy"))?;
    Some(copy.with_file_name(original.trim_end()).with_added_extension(copy.extension()?))
}

/// Whether a file is named as a test is, such as `test.py`, or `hw_test.py` and `HwTester.java` beside a source `hw`.
fn has_test_name(file: &BundleFile, stems: &HashSet<String>) -> bool {
    let stem = file.stem().to_lowercase();
    let subject = ["test", "tests", "tester"].iter().find_map(|end| stem.strip_suffix(end));
    stem.starts_with("test") || subject.is_some_and(|subject| stems.contains(subject.trim_end_matches(['_', '-', '.'])))
}

/// A script starts at its top, with or without a `main`.
fn can_start(file: &BundleFile) -> bool {
    let is_script = file.source_language().is_none_or(|language| language.is_interpreted());
    (is_script || file.has_main())
        && !file.bytes.trim_ascii().is_empty()
        && !PACKAGING_NAMES.contains(&&*tree::name_of(&file.name))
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
    candidates.prefer("is no unit test, draft or starter file", |_, file| !is_leftover(file));
    candidates.prefer("the driver uses", |_, file| drivers.iter().any(|driver| driver.uses(file)));
    candidates.prefer("`build` or `run` names", |_, file| {
        paths_in(&lines).any(|word| file.name.ends_with(tree::without_dot(word.as_ref())))
    });
    candidates.prefer("can start a program", |_, file| can_start(file));
    candidates.prefer("is not named like a test", |_, file| !has_test_name(file, &stems));
    // A script that tries the program imports it too, so a file with the expected name yields only to a `main`.
    let is_expected = |file: &BundleFile| file.role == FileRole::Named || file.stem().eq_ignore_ascii_case("main");
    let modules_of = |user: &usize| {
        uses[*user]
            .iter()
            .filter(|&&module| has_entry_name(&files[*user]) || !is_expected(&files[module]))
            .collect::<Vec<_>>()
    };
    let modules: HashSet<_> = candidates.left.iter().flat_map(modules_of).copied().collect();
    candidates.prefer("no other program uses", |index, _| !modules.contains(&index));
    candidates.prefer("has the problem's name", |_, file| file.role == FileRole::Named);
    candidates.prefer("has the name that most of the class uses", |_, file| usual_count(file));
    candidates.prefer("is named like an entry", |_, file| has_entry_name(file));
    candidates.prefer("has a main function", |_, file| file.has_main());
    candidates
        .prefer("lies least deep", |_, file| (Reverse(file.name.iter().count()), original_of(&file.name).is_none()));

    let lead = candidates.left[0];
    let rivals = if source.entry.is_some() {
        Vec::new()
    } else {
        rivals(files, lead, &uses, top, !drivers.is_empty() || rules.lines.is_some())
    };
    Some(Choice { lead, rivals, reasons: candidates.reasons })
}

/// The other files that the author may have meant. If the staff's code `is_in_charge`, only other versions count.
fn rivals(files: &[BundleFile], lead: usize, uses: &[Vec<usize>], top: &Path, is_in_charge: bool) -> Vec<PathBuf> {
    let chosen = &files[lead];
    let used: HashSet<_> =
        (0..files.len()).filter(|&user| !is_leftover(&files[user])).flat_map(|user| &uses[user]).collect();
    let names: HashSet<_> = files.iter().map(|file| &file.name).collect();
    let is_version = |file: &BundleFile| {
        let is_copy = original_of(&file.name).is_some_and(|original| names.contains(&original));
        is_copy
            || (file.role == FileRole::Named
                && file.stem().eq_ignore_ascii_case(&chosen.stem())
                && file.folder() != chosen.folder())
    };
    let is_program = |index: usize, file: &BundleFile| {
        let is_foreign =
            file.source_language().zip(chosen.source_language()).is_some_and(|(a, b)| !a.reads(b) && !b.reads(a));
        // A module may have a `main` only to test itself.
        let is_module =
            used.contains(&index) && (!file.has_main() || (has_entry_name(chosen) && uses[lead].contains(&index)));
        let is_peer = file.form == chosen.form || tree::has_extension(&file.name, "ipynb");
        is_peer
            && (can_start(file) || is_foreign)
            && !is_module
            && (chosen.role != FileRole::Named || file.role == FileRole::Named)
    };
    let is_rival = |(index, file): &(usize, &BundleFile)| match file.form {
        _ if *index == lead || file.role == FileRole::Spare || is_leftover(file) || file.bytes == chosen.bytes => false,
        None => {
            archive::has_archive_name(&file.name)
                && !used.contains(index)
                && may_hold_other_code(top, file, files, chosen)
        }
        Some(_) => is_version(file) || (!is_in_charge && is_program(*index, file)),
    };
    files.iter().enumerate().filter(is_rival).map(|(_, file)| file.own_name.clone()).collect()
}

/// An archive beside the sources stays shut. It is a mere backup if it has no other source of their kind.
fn may_hold_other_code(top: &Path, packed: &BundleFile, files: &[BundleFile], chosen: &BundleFile) -> bool {
    let Ok(entries) = archive::Archive::open(&top.join(&packed.own_name)).and_then(|archive| archive.entries()) else {
        return true;
    };
    let sizes: HashSet<_> = files.iter().filter_map(|file| tree::name_and_size(&top.join(&file.own_name))).collect();
    entries.iter().any(|entry| {
        let name = entry.parts.last().cloned().unwrap_or_default();
        Path::new(&name).extension() == without_txt(&chosen.name).extension()
            && entry.stated_size > 0
            && !sizes.contains(&(name, entry.stated_size))
    })
}

/// Why these files are no program. Code in a language that is not set up here is no fault of its author.
pub fn no_program(files: &[BundleFile]) -> NotBuilt {
    let may_be_code =
        |file: &&BundleFile| !file.is_data_or_note() && !file.is_code() && file.name.extension().is_some();
    if let Some(file) = files.iter().find(|file| archive::has_archive_name(&file.name)) {
        return NotBuilt::Fault(format!("{} was not opened; unpack it by hand", file.name.display()));
    }
    match files.iter().filter(may_be_code).max_by_key(|file| file.form) {
        Some(file) if tree::has_extension(&file.name, "ipynb") => NotBuilt::Fault(format!(
            "{} is a notebook; export it as a script, or give a score with --adjust",
            file.name.display()
        )),
        Some(file) => NotBuilt::NoToolchain(format!(
            "no language is set up for {}; add it in languages.toml",
            file.name.display()
        )),
        None if files.is_empty() => NotBuilt::Rejected("the folder is empty".into()),
        None => {
            let names = text::listed(files.iter().map(|file| file.name.display()), 3);
            NotBuilt::Rejected(format!("{names}: not a source file in a known language, a script or a binary"))
        }
    }
}
