//! `check --solutions`: the solutions in a repository, each with the cases that lie with it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use glob::Pattern;

use super::check::Found;
use crate::files::{text, tree};
use crate::judge::{Event, Session};
use crate::language::Languages;
use crate::problem::{self, Located, Request, locate};

/// Problems with settings or labels of their own are checked as usual, with the solutions beside them.
pub fn load(session: &Session, folders: &[PathBuf], globs: &[String], request: &Request) -> Result<Vec<Found>> {
    let languages = Languages::load(None, request.languages.as_deref())?;
    let sources = matching(folders, globs, &languages)?;
    let (mut found, mut without_cases) = (Vec::new(), Vec::new());
    let mut by_place: HashMap<Located, Vec<PathBuf>> = HashMap::new();
    for source in &sources {
        match locate::cases_of(source, &languages) {
            Ok(Some(place)) => by_place.entry(place).or_default().push(source.clone()),
            Ok(None) if problem::is_enclosed(tree::folder_of(source)) => {}
            Ok(None) => without_cases.push(source.display()),
            Err(error) => found.push((source.clone(), Err(error))),
        }
    }
    ensure!(
        !by_place.is_empty() || !found.is_empty(),
        "--solutions matches {}, but no cases lie with any of them",
        text::listed(sources.iter().map(|path| path.display()), 5)
    );
    let checked: BTreeSet<_> = by_place.keys().map(|place| tree::real_path(&place.path)).collect();
    let mut unsolved = Vec::new();
    for folder in folders {
        let discovered = problem::discover(folder, &languages)?;
        let others = discovered.problems.into_iter().filter(|own| !checked.contains(&tree::real_path(own)));
        by_place.extend(others.map(|own| (Located::at(own), Vec::new())));
        unsolved.extend(discovered.passed_over.into_iter().filter(|own| own.is_dir()));
    }
    for (place, sources) in &by_place {
        let name = match sources.first() {
            Some(source) if place.is_shared => source.with_extension(""),
            _ => place.path.clone(),
        };
        let problem = place.load(request, &session.cache).map(|own| own.with_solutions(&name, sources));
        found.push((name, problem));
    }
    found.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_path(a, b));
    let cases = found.iter().flat_map(|(_, loaded)| loaded).flat_map(|own| &own.whole().cases);
    let used: BTreeSet<_> = cases.map(|case| tree::folder_of(&case.input)).collect();
    let used: BTreeSet<_> = used.into_iter().map(tree::real_path).collect();
    unsolved.retain(|own| !used.contains(&tree::real_path(own)));
    for (names, why) in [
        (text::listed(without_cases, 8), "they have no cases"),
        (text::listed(unsolved.iter().map(|own| own.display()), 8), "no solution matches"),
    ] {
        if !names.is_empty() {
            session.tell(Event::Note(format!("not checked, as {why}: {names}")));
        }
    }
    Ok(found)
}

/// The sources whose names match, or whose paths end in a match. Every glob must match one.
fn matching(folders: &[PathBuf], globs: &[String], languages: &Languages) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for folder in folders {
        ensure!(folder.is_dir(), "{} is not a folder; put the glob of --solutions in quotes", folder.display());
        let files = tree::files_below(folder, |inner| {
            !inner.is_symlink() && !inner.file_name().is_some_and(tree::is_build_folder)
        })?;
        let top = if folder == Path::new(".") { Path::new("") } else { folder };
        all.extend(files.iter().filter(|file| languages.is_source_of_any(file)).map(|file| top.join(file)));
    }
    let mut chosen = Vec::new();
    for glob in globs {
        let pattern = Pattern::new(glob.trim_start_matches("./"))
            .map_err(|error| anyhow!("--solutions {glob:?} is not a glob: {}", error.msg))?;
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        let is_match = |path: &&PathBuf| {
            let mut ends = (0..path.iter().count()).map(|skipped| path.iter().skip(skipped).collect::<PathBuf>());
            ends.any(|end| pattern.matches_path_with(&end, options))
        };
        // A glob such as `*.cpp` is not meant for `gen.cpp` or `slow_tle.cpp`, unless it spells them out.
        let is_meant = |path: &&PathBuf| problem::may_be_solution(path) || path.ends_with(glob);
        let (before, places) = (chosen.len(), text::listed(folders.iter().map(|own| own.display()), 5));
        chosen.extend(all.iter().filter(is_match).filter(is_meant).cloned());
        ensure!(chosen.len() > before, "no source file in {places} matches --solutions {glob:?}");
    }
    alphanumeric_sort::sort_path_slice(&mut chosen);
    let mut seen = BTreeSet::new();
    chosen.retain(|path| seen.insert(tree::real_path(tree::folder_of(path)).join(tree::name_of(path))));
    Ok(chosen)
}
