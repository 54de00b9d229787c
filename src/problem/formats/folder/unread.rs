//! The files that look as if they should decide something, and that no loader reads.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{foreign, several};
use crate::files::archive::Archive;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Checker, Decision, Draft, Finding, FindingKind};
use crate::problem::names::{listing, naming};
use crate::problem::settings::keys::{CONFIG_FILE, Settings};
use crate::problem::settings::layers::Layers;
use crate::problem::settings::request::Request;

/// These files describe one problem, so they also count when they lie beside a folder or zip of its cases.
const OF_ONE_PROBLEM: [&str; 5] = ["task.yaml", "init.yml", "info.toml", "problem.json", "problem.conf"];
const NOT_READ: &str = "not read";
const MOST_ZIPS_OPENED: usize = 20;

/// Whether the name is close to ours, like `Problem.toml`, `problems.toml` or `problem.toml.txt`.
fn is_like_ours(path: &Path) -> bool {
    let name = tree::name_of(path).to_lowercase();
    let name = name.trim_end_matches(".txt");
    name == "problem.toml.toml"
        || (name.starts_with('p')
            && !foreign::FILE_NAMES.contains(&name)
            && strsim::osa_distance(name, CONFIG_FILE) <= 1)
}

pub fn is_settings(path: &Path) -> bool {
    foreign::FILE_NAMES.contains(&&*tree::name_of(path).to_lowercase()) || is_like_ours(path)
}

pub fn settings_in(folder: &Path) -> Vec<PathBuf> {
    tree::children_named(folder, is_settings).unwrap_or_default()
}

/// Reports what was not read among `files`, which were searched for cases, and the settings `beside` them. The author
/// of a `problem.toml` has seen the folder, so with that file other settings, zips and subfolders need no decision.
pub fn findings(
    problem: &Draft,
    files: &[PathBuf],
    beside: &[PathBuf],
    layers: &Layers,
    languages: &Languages,
    request: &Request,
) -> Vec<Finding> {
    let (root, is_configured) = (&problem.root, layers.path.exists());
    let owner = listing::owner_of(root).filter(|_| !is_configured);
    let near: Vec<_> = beside.iter().cloned().chain(owner.iter().flat_map(|owner| settings_in(owner))).collect();
    let above_cases: HashSet<_> = problem.cases.iter().flat_map(|case| case.input.ancestors().skip(1)).collect();
    let governs_cases = |path: &&PathBuf| problem.cases.is_empty() || above_cases.contains(tree::folder_of(path));
    let settings: BTreeSet<_> = files.iter().filter(|path| is_settings(path)).filter(governs_cases).collect();

    let unread = settings.iter().copied().chain(near.iter().filter(|path| !settings.contains(path)));
    let about = |path: &PathBuf| match is_like_ours(path) {
        // The settings of a problem around the folder have been tried already.
        true if path.ends_with(CONFIG_FILE) && !path.starts_with(root) => None,
        _ if *path == layers.path => None,
        _ if is_configured => Some(Finding::new(FindingKind::UnreadFile, path, NOT_READ).into_note()),
        true => Some(misplaced(path, problem)),
        false => Some(foreign::finding(path, NOT_READ, root, &request.flags)),
    };
    let mut findings: Vec<_> = unread.filter_map(about).collect();
    let zips = files.iter().filter(|path| tree::has_extension(path, "zip")).take(MOST_ZIPS_OPENED);
    findings.extend(zips.filter_map(|zip| packed_cases(zip, problem, is_configured, languages)));
    if !is_configured {
        // Whoever gives `--case` has said which of the cases are meant.
        if request.selection.is_empty() {
            let are_compared = request.flags.checker.is_none()
                && request.flags.interactor.is_none()
                && problem.checker == Checker::default();
            findings.extend(several::in_folder(problem, &settings, are_compared).map(Finding::from));
        }
        findings.extend(answers_apart(problem));
        findings.extend(if owner.is_none() { settings_around(root, &request.flags) } else { Vec::new() });
    }
    findings
}

/// Reports a `problem.toml` that is misspelled, or that lies in a folder below the one that was given.
fn misplaced(path: &Path, problem: &Draft) -> Finding {
    let is_blank = text::read(path).is_ok_and(|source| source.trim().is_empty());
    if is_blank && problem.cases.iter().all(|case| case.input.starts_with(tree::folder_of(path))) {
        return Finding::new(FindingKind::UnreadFile, path, NOT_READ).into_note();
    }
    let settled_by = match path.ends_with(CONFIG_FILE) {
        true => "give its own folder as the problem or, in an assignment, give every problem such a file",
        false => "name it problem.toml",
    };
    Decision::new(FindingKind::UnreadSettings, path, NOT_READ, settled_by).into()
}

/// Reports another judge's settings beside a folder or a zip of cases.
pub fn settings_around(cases: &Path, flags: &Settings) -> Vec<Finding> {
    let paths = OF_ONE_PROBLEM.map(|name| listing::above(cases).join(name));
    paths.iter().filter(|path| path.is_file()).map(|path| foreign::finding(path, NOT_READ, cases, flags)).collect()
}

/// Reports an `out` folder beside an `in` folder that was given as the problem.
fn answers_apart(problem: &Draft) -> Option<Finding> {
    let above = listing::above(&problem.root);
    let names = naming::answer_folders(&tree::name_of(&tree::real_path(&problem.root)));
    let answers = names.into_iter().map(|(_, name)| above.join(name)).find(|folder| folder.is_dir())?;
    let message = format!("not read; if it holds the answers, give {} as the problem", above.display());
    problem.cases.iter().all(|case| !case.has_answer).then(|| Finding::new(FindingKind::UnreadFile, &answers, message))
}

/// Reports a zip of cases that have not been unpacked. A zip with a program in it is more likely a submission.
fn packed_cases(zip: &Path, problem: &Draft, is_configured: bool, languages: &Languages) -> Option<Finding> {
    let entries = Archive::open(zip).and_then(|archive| archive.entries()).ok()?;
    let known: HashSet<_> = problem.cases.iter().filter_map(|case| tree::name_and_size(&case.input)).collect();
    let inputs = entries.iter().filter(|entry| !entry.is_folder && naming::is_surely_input(&entry.parts.join("/")));
    let count = inputs
        .filter(|entry| entry.parts.last().is_some_and(|name| !known.contains(&(name.clone(), entry.stated_size))))
        .count();
    let why = format!("not read, though it holds {}", text::counted(count, "input"));
    let settled_by = "unpack it, give it as the problem, or move it away";
    let has_program = entries.iter().any(|entry| languages.is_source_of_any(entry.parts.join("/").as_ref()));
    (count > 0).then(|| match is_configured || has_program {
        true => Finding::new(FindingKind::UnreadFile, zip, format!("{why}; {settled_by}")),
        false => Decision::new(FindingKind::UnreadCases, zip, why, settled_by).into(),
    })
}
