//! Finds the cases in a folder, whatever their naming. Files are read only to settle a doubt.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::companions::Companions;
use crate::files::digest::Digest;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Case, Finding, FindingKind, Recipe};
use crate::problem::names::naming::{self, Input, InputName, Style};

/// The search for a misnamed answer reads every name, so only this many inputs get one.
const MOST_ANSWERS_SOUGHT: usize = 100;

/// Maps each byte to one character, so that names in any encoding can be split as text and joined again.
fn spell(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

fn unspell(spelled: &str) -> Vec<u8> {
    spelled.chars().map(|character| character as u8).collect()
}

fn path_in(folder: &Path, spelled: &str) -> PathBuf {
    folder.join(OsString::from_vec(unspell(spelled)))
}

/// An input, and those of its possible answers that exist.
struct Candidate<'a> {
    path: &'a str,
    name: String,
    naming: InputName,
    answers: Vec<(Style, &'a str)>,
    recipe: Option<&'a Recipe>,
}

/// The cases among the `files` of a folder, in natural order, and what was ignored.
pub fn find(
    folder: &Path,
    mut files: Vec<PathBuf>,
    recipes: &BTreeMap<String, Recipe>,
    languages: &Languages,
) -> Result<(Vec<Case>, Vec<Finding>)> {
    let companions = Companions::take(&mut files, recipes.keys());
    let stand_ins: Vec<_> = companions.stems().map(|stem| spell(stem.as_os_str().as_bytes()) + ".in").collect();
    let files: Vec<_> = files.iter().map(|path| spell(path.as_os_str().as_bytes())).collect();
    let all: HashSet<&str> = files.iter().map(String::as_str).collect();
    let data: Vec<&str> =
        files.iter().map(String::as_str).filter(|path| is_data(folder, path, &all, languages)).collect();
    let present: HashSet<&str> = data.iter().copied().collect();
    let recipes: BTreeMap<_, _> =
        recipes.iter().map(|(name, recipe)| (spell(name.as_bytes()) + ".in", recipe)).collect();
    let unmade = recipes.keys().map(String::as_str).filter(|path| !present.contains(path));

    let candidate = |path| {
        let Input { name, naming, answers } = naming::input(path)?;
        let answers = answers.iter().filter_map(|(style, answer)| Some((*style, *present.get(&**answer)?))).collect();
        Some(Candidate { path, name, naming, answers, recipe: recipes.get(path).copied() })
    };
    let mut candidates: Vec<_> = data.iter().copied().chain(unmade).filter_map(candidate).collect();
    let mut claimed: HashSet<&str> =
        candidates.iter().flat_map(|found| &found.answers).map(|(_, path)| *path).collect();
    candidates.retain(|found| match found.naming {
        _ if claimed.contains(found.path) => false,
        InputName::NeedsAnswer => !found.answers.is_empty(),
        InputName::Number => !found.answers.is_empty() || !naming::looks_like_answer(found.path),
        _ => true,
    });
    let without_input = without_input(&candidates, stand_ins.iter().filter_map(|path| candidate(path)).collect());
    claimed.extend(without_input.iter().flat_map(|found| &found.answers).map(|(_, path)| *path));
    candidates.extend(without_input);

    let inputs: HashSet<&str> = candidates.iter().map(|found| found.path).collect();
    let unused: Vec<&str> =
        data.iter().copied().filter(|path| !claimed.contains(path) && !inputs.contains(path)).collect();
    let orphan =
        |path: &&str| Finding::new(FindingKind::OrphanAnswer, &path_in(folder, path), "this answer has no input");
    let mut findings: Vec<_> = unused.iter().filter(|path| naming::looks_like_answer(path)).map(orphan).collect();
    drop_unlikely(folder, &mut candidates, &mut findings);

    let holds_samples = naming::SAMPLE_FOLDERS.iter().any(|name| folder.ends_with(name));
    let habits = Habits::of(&candidates);
    let (mut cases, mut searches) = (Vec::with_capacity(candidates.len()), 0..MOST_ANSWERS_SOUGHT);
    for found in &candidates {
        let (input, has_answer) = (path_in(folder, found.path), !found.answers.is_empty());
        if all.contains(found.path) {
            ensure_regular(&input)?;
        }
        let place = (!has_answer).then(|| habits.place_for(folder, found, &all));
        let answer = place.as_ref().map_or_else(|| only_answer(folder, found), |place| Ok(path_in(folder, place)))?;
        let misnamed = place
            .filter(|_| searches.next().is_some())
            .and_then(|place| unused.iter().find(|path| naming::may_be_meant_as(path, &place, &found.name)));
        let name = text::decode(&unspell(&found.name)).into_owned();
        let sample = holds_samples || naming::is_sample(&name);
        let case = Case {
            sample,
            has_input: found.recipe.is_some() || all.contains(found.path),
            recipe: found.recipe.cloned(),
            stem: path_in(folder, &found.name),
            misnamed_answer: misnamed.map(|path| path_in(folder, path)),
            ..Case::new(&name, input, answer, has_answer)
        };
        cases.push((found.naming, case));
    }
    // Of two copies of a case, the one that is kept comes first.
    let rank =
        |naming: InputName, case: &Case| (case.recipe.is_none(), !case.has_answer, naming != InputName::Extension);
    cases.sort_by(|(a_naming, a), (b_naming, b)| {
        let by_name = alphanumeric_sort::compare_str(&a.name, &b.name).then_with(|| a.name.cmp(&b.name));
        by_name.then_with(|| rank(*a_naming, a).cmp(&rank(*b_naming, b)))
    });
    let mut cases = without_copies(folder, cases.into_iter().map(|(_, case)| case), &mut findings)?;
    findings.extend(companions.attach(folder, &mut cases)?);
    Ok((cases, findings))
}

/// Returns the cases that have `X.args` or `X.files`, but no input file. A lone `jvm.args` is not a case.
fn without_input<'a>(others: &[Candidate], mut named: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
    let (taken, is_usual): (HashSet<_>, _) = (others.iter().map(|found| &found.name).collect(), named.len() > 1);
    named.retain(|found| {
        let is_numbered = naming::split(&found.name).1.contains(|c: char| c.is_ascii_digit());
        !taken.contains(&found.name) && (is_usual || is_numbered || others.is_empty() || !found.answers.is_empty())
    });
    named
}

/// The folder's name or, if that only says that it holds cases, its parent's.
pub fn problem_name(root: &Path) -> String {
    let folder = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let is_generic = naming::GENERIC_FOLDERS.contains(&&*tree::name_of(&folder));
    tree::name_of(folder.parent().filter(|parent| is_generic && parent.file_name().is_some()).unwrap_or(&folder))
}

fn is_data(folder: &Path, path: &str, all: &HashSet<&str>, languages: &Languages) -> bool {
    if naming::split(path).1 == "a.out" {
        return !tree::is_native_program(&path_in(folder, path));
    }
    // Among `input.a` and `input.b`, `input.c` is no C source.
    let is_lettered = |(stem, letter): (&str, &str)| {
        letter.len() == 1 && stem.ends_with("put") && all.contains(&*format!("{stem}.b"))
    };
    // `input.m` is not a source either, unless a language that is set up uses that extension.
    let is_foreign_source =
        languages.is_source_of_any(path.as_ref()) && path.rsplit('.').next().is_some_and(|end| end.len() > 1);
    let is_stray = languages.is_code(path.as_ref()) || is_foreign_source || naming::is_stray(path);
    !is_stray || path.rsplit_once('.').is_some_and(is_lettered)
}

/// Drops an unanswered `input.txt` or `1` from among real cases, unless an answered case is named the same way.
fn drop_unlikely(folder: &Path, candidates: &mut Vec<Candidate>, findings: &mut Vec<Finding>) {
    let sure = candidates.iter().filter(|found| found.naming.is_certain() || !found.answers.is_empty());
    let namings: HashSet<InputName> = sure.map(|found| found.naming).collect();
    candidates.retain(|found| {
        let is_case = namings.is_empty() || namings.contains(&found.naming);
        if !is_case {
            let message = "not judged: it has no answer, and is not named like the cases";
            findings.push(Finding::new(FindingKind::IgnoredFiles, &path_in(folder, found.path), message));
        }
        is_case
    });
}

/// How often each style of answer is used, in each folder and (under `None`) in all.
struct Habits<'a>(HashMap<(Option<&'a str>, InputName, Style), usize>);

impl<'a> Habits<'a> {
    fn of(candidates: &[Candidate<'a>]) -> Self {
        let mut counts = HashMap::new();
        for found in candidates {
            let Some(&(style, _)) = found.answers.first() else { continue };
            for scope in [Some(naming::split(found.path).0), None] {
                *counts.entry((scope, found.naming, style)).or_default() += 1;
            }
        }
        Self(counts)
    }

    /// Picks the path for a missing answer, which is never that of another file, such as the binary `a.out`.
    fn place_for(&self, folder: &Path, found: &Candidate<'a>, taken: &HashSet<&str>) -> String {
        if found.recipe.is_some() && !taken.contains(&*format!("{}.out", found.name)) {
            return format!("{}.out", found.name);
        }
        let scopes = [Some(naming::split(found.path).0), None];
        let uses = |style| scopes.map(|scope| self.0.get(&(scope, found.naming, style)).copied());
        let places = naming::input(found.path).map(|input| input.answers).unwrap_or_default();
        // The listing around a lone input leaves out what its program writes.
        let is_taken =
            |path: &str| taken.contains(path) || (found.naming == InputName::Lone && path_in(folder, path).exists());
        let blocked = places.iter().find(|(_, path)| is_taken(path)).map(|(style, _)| *style);
        let free = places.into_iter().filter(|(style, _)| Some(*style) != blocked);
        free.rev().max_by_key(|(style, _)| uses(*style)).map_or_else(|| format!("{}.ans", found.path), |(_, path)| path)
    }
}

fn ensure_regular(path: &Path) -> Result<()> {
    match path.metadata() {
        Ok(metadata) => ensure!(metadata.is_file(), "{} is not a regular file, so it cannot be a case", path.display()),
        Err(_) if path.is_symlink() => bail!("{} is a link that leads nowhere; mend or remove it", path.display()),
        Err(error) => bail!("cannot read {}: {error}", path.display()),
    }
    Ok(())
}

fn same_text(first: &Path, second: &Path) -> Result<bool> {
    let digest = |path: &Path| {
        let read = || -> io::Result<_> { Digest::of_stream(text::plain(File::open(path)?)) };
        read().with_context(|| format!("cannot read {}", path.display()))
    };
    Ok(digest(first)? == digest(second)?)
}

fn only_answer(folder: &Path, found: &Candidate) -> Result<PathBuf> {
    let first = path_in(folder, found.answers[0].1);
    ensure_regular(&first)?;
    for other in found.answers[1..].iter().map(|(_, path)| path_in(folder, path)) {
        ensure_regular(&other)?;
        // A Makefile marks a case that passed with an empty `1.ok`.
        let is_stamp = tree::has_extension(&other, "ok") && other.metadata().is_ok_and(|metadata| metadata.len() == 0);
        ensure!(
            is_stamp || same_text(&first, &other)?,
            "{} and {} could both be the answer to {}, but they differ; remove one",
            first.display(),
            other.display(),
            path_in(folder, found.path).display()
        );
    }
    Ok(first)
}

fn without_copies(folder: &Path, sorted: impl Iterator<Item = Case>, findings: &mut Vec<Finding>) -> Result<Vec<Case>> {
    let (mut cases, mut copies) = (Vec::<Case>::new(), Vec::new());
    for case in sorted {
        let Some(kept) = cases.last().filter(|kept| kept.name == case.name) else {
            cases.push(case);
            continue;
        };
        let inputs_agree = kept.input.exists() && same_text(&kept.input, &case.input)?;
        ensure!(
            inputs_agree && (!(kept.has_answer && case.has_answer) || same_text(&kept.answer, &case.answer)?),
            "{} and {} are both the case {:?}, but they or their answers differ; rename or remove one",
            kept.input.display(),
            case.input.display(),
            case.name
        );
        copies.push(case.input);
    }
    if let Some(first) = copies.first() {
        let repeats = text::counted(copies.len(), "case");
        let message = format!("{repeats} under two names, such as {}, will be judged once", first.display());
        findings.push(Finding::new(FindingKind::IgnoredFiles, folder, message));
    }
    Ok(cases)
}
