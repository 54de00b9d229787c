//! What `files` and `provide` give to programs, without what is secret.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::data_files;
use super::hidden::{self, Mentions};
use super::secrets::Secrets;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{DataFiles, Draft, Finding, FindingKind, Provided};
use crate::problem::settings::layers::{Layers, Origin, field};

/// Sets the data files, and returns what is provided. The hidden cases and the reference must be known by now.
pub fn apply<'a>(
    draft: &mut Draft,
    layers: &Layers,
    languages: &Languages,
    secrets: impl FnOnce(&Draft) -> Secrets<'a>,
) -> Result<Vec<Provided>> {
    let (mut files, withheld, mut provided) = read(draft, layers, secrets)?;
    if !withheld.is_empty() {
        let message = format!(
            "not copied for programs, as they could give answers away: {}; \
             to copy a program or a report, list its own path",
            text::listed(&withheld, 5)
        );
        draft.findings.push(Finding::new(FindingKind::IgnoredFiles, &draft.root, message).into_note());
    }

    let (code, data): (Vec<_>, Vec<_>) = provided.iter().partition(|file| languages.is_code(&file.path));
    let lines = [field!(build), field!(run)].map(|line| layers.plain(line).cloned().unwrap_or_default());
    let code = code.iter().filter_map(|file| text::read(&file.path).ok()).chain(lines).collect::<Vec<_>>();
    let named = files.iter().filter(|(_, path)| path.is_file()).map(|(name, path)| (Path::new(name), path.as_path()));
    let named: Vec<_> = named.chain(data.iter().map(|file| (&*file.full_name, &*file.path))).collect();
    let of_hidden = hidden::data_files(draft, &named, &code).into_iter();
    let of_hidden: HashMap<_, _> = of_hidden.map(|(path, is_by_stem)| (path.to_owned(), is_by_stem)).collect();
    draft.hidden_files = files.extract_if(.., |(_, path)| of_hidden.contains_key(path)).collect();
    for file in provided.extract_if(.., |file| of_hidden.contains_key(&file.path)) {
        // A provided file goes by one of two names, depending on the submission.
        let names = [Some(&file.name), Some(&file.full_name).filter(|name| **name != file.name)];
        for name in names.into_iter().flatten() {
            draft.hidden_files.push((name.display().to_string(), file.path.clone()));
        }
    }
    let by_stem = draft.hidden_files.iter().filter(|(_, path)| of_hidden[path]);
    draft.hidden_by_stem = by_stem.map(|(name, _)| name.clone()).collect();

    let removed: Vec<_> = withheld.iter().chain(draft.hidden_files.iter().map(|(name, _)| name)).collect();
    draft.files = without_emptied_folders(files, &removed);
    Ok(provided)
}

/// The data files, the names of those that were withheld, and the provided files.
fn read<'a>(
    draft: &Draft,
    layers: &Layers,
    secrets: impl FnOnce(&Draft) -> Secrets<'a>,
) -> Result<(DataFiles, Vec<String>, Vec<Provided>)> {
    let secrets = LazyCell::new(|| secrets(draft));
    let mut in_use = Mentions::default();
    if layers.plain(field!(files)).is_some() {
        in_use.add_arguments(draft.cases.iter());
        layers.plain(field!(run)).into_iter().for_each(|line| in_use.add(line));
    }
    let is_secret = |(name, path): &(String, PathBuf), top: &Path| {
        let may_guess = path != top && !in_use.has_file(name.as_ref());
        secrets.hold(path) || (may_guess && (secrets.suspect(path, top) || secrets.is_for_staff(path, top)))
    };
    let read_files = |given: &PathBuf, origin: Origin| {
        let (top, name) = data_files::locate(given, origin, &draft.root)?;
        anyhow::Ok(data_files::below(&top, &name)?.into_iter().partition::<Vec<_>, _>(|file| !is_secret(file, &top)))
    };
    let (files, withheld): (Vec<_>, Vec<_>) = layers.all(field!(files), read_files)?.into_iter().unzip();
    let files = files.concat();
    let withheld = withheld.concat().into_iter().filter(|file| !files.contains(file)).map(|(name, _)| name).collect();

    let named_alone = data_files::named(layers, &draft.root)?;
    let read_provided = |given: &PathBuf, origin: Origin| {
        let (top, name) = data_files::locate(given, origin, &draft.root)?;
        let files = data_files::below(&top, &name)?;
        let is_refused = |file: &&(String, PathBuf)| {
            is_secret(file, if named_alone.contains(&tree::real_path(&file.1)) { &file.1 } else { &top })
        };
        let found = text::listed(files.iter().filter(is_refused).map(|(_, path)| path.display()), 3);
        ensure!(
            found.is_empty(),
            "this would give answers away, as every submission would get {found}; list the files one by one"
        );
        let provided = |(full_name, path): (String, PathBuf)| {
            let name = if path == top { tree::name_of(&path).into() } else { path.strip_prefix(&top)?.to_owned() };
            Ok(Provided { path, name, full_name: full_name.into() })
        };
        files.into_iter().filter(|(_, path)| path.is_file()).map(provided).collect::<Result<Vec<_>>>()
    };
    let (mut provided, mut seen) = (layers.all(field!(provide), read_provided)?.concat(), HashSet::new());
    // A flag may repeat what the settings provide. The last mention stays, since it wins a clash of names.
    provided.reverse();
    provided.retain(|file| seen.insert((tree::real_path(&file.path), file.name.clone(), file.full_name.clone())));
    provided.reverse();
    Ok((files, withheld, provided))
}

/// Drops the folders that held only `removed` files, since a folder's name may tell what was in it.
fn without_emptied_folders(mut files: DataFiles, removed: &[&String]) -> DataFiles {
    let folders_of = |name: &String| Path::new(name).ancestors().skip(1).map(Path::to_owned).collect::<Vec<_>>();
    let mut emptied: HashSet<_> = removed.iter().flat_map(|name| folders_of(name)).collect();
    let kept =
        files.iter().filter(|(name, _)| !emptied.contains(Path::new(name))).flat_map(|(name, _)| folders_of(name));
    kept.collect::<Vec<_>>().iter().for_each(|folder| _ = emptied.remove(folder));
    files.retain(|(name, _)| !emptied.contains(Path::new(name)));
    files
}
