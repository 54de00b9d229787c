//! `check --solutions`: the solutions in a repository, each with the cases that lie with it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use glob::Pattern;

use crate::files::{text, tree};
use crate::judge::{Event, Session};
use crate::language::Languages;
use crate::model::{Finding, FindingKind, Severity, Submission};
use crate::problem::find::locate::{self, Locator};
use crate::problem::{self, Found, Located, Problem, Request, Resolved};

/// Problems with settings or labels of their own are checked as usual, with the solutions beside them.
pub fn load(session: &Session, folders: &[PathBuf], globs: &[String], request: &Request) -> Result<Vec<Found>> {
    let languages = Languages::load(None, request.languages.as_deref())?;
    let (sources, others) = matching(folders, globs, &languages)?;
    let (mut found, mut without_cases) = (Vec::new(), Vec::new());
    let mut by_place: HashMap<Located, Vec<PathBuf>> = HashMap::new();
    let mut locator = Locator::new(&languages);
    for source in &sources {
        match locator.cases_of(source) {
            Ok(Some(place)) => by_place.entry(place).or_default().push(source.clone()),
            Ok(None) => without_cases.push(source.clone()),
            Err(error) => found.push((source.clone(), Err(error))),
        }
    }
    let has_solutions = !by_place.is_empty() || !found.is_empty();
    let checked: BTreeSet<_> = by_place.keys().map(|place| tree::real_path(&place.path)).collect();
    let mut unsolved = Vec::new();
    for folder in folders {
        let discovered = problem::discover(folder, &languages)?;
        let others = discovered.problems.into_iter().filter(|path| !checked.contains(&tree::real_path(path)));
        by_place.extend(others.map(|path| (Located::at(path), Vec::new())));
        unsolved.extend(discovered.passed_over.into_iter().filter(|path| path.is_dir()));
    }
    for (place, sources) in &by_place {
        let name = match sources.first() {
            Some(source) if place.is_shared => source.with_extension(""),
            _ => place.path.clone(),
        };
        match place.load(request, session).map(|problem| with_solutions(problem, &name, sources)) {
            Ok(problem) if problem.cases.is_empty() => without_cases.extend_from_slice(sources),
            problem => found.push((name, problem)),
        }
    }
    ensure!(
        has_solutions && !found.is_empty(),
        "--solutions matches {}, but no cases lie with any of them",
        listed(&sources)
    );
    without_cases.sort();
    found.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_path(a, b));
    let problems = || found.iter().flat_map(|(_, loaded)| loaded).map(Problem::whole);
    let programs: BTreeSet<_> =
        problems().flat_map(|problem| problem.programs()).map(|source| tree::real_path(&source.path)).collect();
    without_cases.retain(|source| !tree::real_path(source).ancestors().any(|above| programs.contains(above)));
    let used: BTreeSet<_> =
        problems().flat_map(|problem| &problem.cases).map(|case| tree::folder_of(&case.input)).collect();
    let used: BTreeSet<_> = used.into_iter().map(tree::real_path).collect();
    unsolved.retain(|path| !used.contains(&tree::real_path(path)));
    for (names, why) in [
        (listed(&without_cases), "they have no cases"),
        (listed(&others), "they are named like tools or wrong programs"),
        (listed(&unsolved), "no solution matches"),
    ] {
        if !names.is_empty() {
            session.tell(Event::Note(format!("not checked, as {why}: {names}")));
        }
    }
    Ok(found)
}

/// Adds the `sources` as solutions, unless they are the problem's programs already. A bare folder takes the `name`.
fn with_solutions(Resolved { mut draft, mut kept }: Resolved, name: &Path, sources: &[PathBuf]) -> Problem {
    let provided = draft.rules.provided.iter().map(|file| &file.path);
    let known: Vec<_> =
        draft.programs().map(|program| &program.path).chain(provided).map(|path| tree::real_path(path)).collect();
    let is_new = |source: &&PathBuf| !known.iter().any(|program| tree::real_path(source).starts_with(program));
    draft.labelled.extend(sources.iter().filter(is_new).map(|source| Submission::solution(source)));
    let is_bare = draft.copy_of.is_some() || !problem::is_configured(&draft.root);
    if is_bare && !sources.is_empty() && name != Path::new(".") {
        draft.name = name.display().to_string();
    }
    if sources.iter().any(|source| source.file_stem() != sources[0].file_stem()) {
        let message = format!("{} are taken to solve this one problem", listed(sources));
        draft.findings.push(Finding::new(FindingKind::Guess, name, message).into_note());
    }
    // An input that somebody tried without an answer is no reason to fail a repository.
    if !draft.labelled.is_empty() && draft.labelled.iter().all(Submission::is_solution) {
        let unanswered: Vec<_> = kept.iter().filter_map(|&index| draft.missing_answer(&draft.cases[index])).collect();
        draft.findings.extend(unanswered.into_iter().map(|finding| Finding { severity: Severity::Warning, ..finding }));
        kept.retain(|&index| !draft.lacks_answer(&draft.cases[index]));
    }
    Resolved { draft, kept }.seal()
}

fn listed(paths: &[PathBuf]) -> String {
    text::listed(paths.iter().map(|path| path.display()), 8)
}

/// The sources whose names match, or whose paths end in a match: the solutions, and those that seem to be none.
/// Every glob must match a solution.
fn matching(folders: &[PathBuf], globs: &[String], languages: &Languages) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let mut all = Vec::new();
    for folder in folders {
        ensure!(folder.is_dir(), "{} is not a folder; put the glob of --solutions in quotes", folder.display());
        // A problem may be called `target`, and only Cargo's folder has this tag.
        let is_built = |inner: &Path| match inner.ends_with("target") {
            true => inner.join("CACHEDIR.TAG").exists(),
            false => inner.file_name().is_some_and(tree::is_build_folder),
        };
        let files = tree::files_below(folder, |inner| !inner.is_symlink() && !is_built(inner))?;
        let top = if folder == Path::new(".") { Path::new("") } else { folder };
        all.extend(files.iter().filter(|file| languages.is_source_of_any(file)).map(|file| top.join(file)));
    }
    let (mut chosen, mut others) = (Vec::new(), Vec::new());
    for glob in globs {
        let pattern = Pattern::new(glob.trim_start_matches("./"))
            .map_err(|error| anyhow!("--solutions {glob:?} is not a glob: {}", error.msg))?;
        let is_match = |path: &&PathBuf| tree::ends_in_match(path, &pattern, true);
        // A glob such as `*.cpp` is not meant for `gen.cpp` or `slow_tle.cpp`, unless it spells them out.
        let is_meant = |path: &&PathBuf| locate::may_be_solution(path) || path.ends_with(glob);
        let (before, places) = (chosen.len(), text::listed(folders.iter().map(|path| path.display()), 5));
        chosen.extend(all.iter().filter(is_match).filter(is_meant).cloned());
        others.extend(all.iter().filter(is_match).filter(|path| !is_meant(path)).cloned());
        ensure!(chosen.len() > before, "no source file in {places} matches --solutions {glob:?}");
    }
    alphanumeric_sort::sort_path_slice(&mut chosen);
    let mut seen = BTreeSet::new();
    chosen.retain(|path| seen.insert(tree::real_path(tree::folder_of(path)).join(tree::name_of(path))));
    others.retain(|path| !chosen.contains(path));
    Ok((chosen, others))
}
