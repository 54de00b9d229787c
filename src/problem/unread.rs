//! Names the files that look as if they should decide something, and that no loader reads.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::settings::CONFIG_FILE;
use super::{listing, named_programs, naming};
use crate::files::archive::Archive;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Draft, Finding, FindingKind};

/// Of CMS, Hydro, sinol, Luogu, DMOJ, Library Checker, UOJ and others.
const SETTINGS: [&str; 16] = [
    "task.json",
    "config.toml",
    "problem.ini",
    "autograding.json",
    "task.yaml",
    "contest.yaml",
    "config.yaml",
    "config.yml",
    "config.json",
    "init.yml",
    "info.toml",
    "problem.json",
    "problem.conf",
    "problem.yaml",
    "problem.yml",
    "problem.xml",
];
/// These describe one problem, so they also count in the folder around a folder or zip of its cases.
const OF_ONE_PROBLEM: [&str; 5] = ["task.yaml", "init.yml", "info.toml", "problem.json", "problem.conf"];
const NOT_APPLIED: &str =
    "not read, so its limits, checker and points do not apply; state them in problem.toml or as flags";
const MOST_ZIPS_OPENED: usize = 20;

/// Such as `Problem.toml`, `problems.toml` and `problem.toml.txt`.
fn is_like_ours(path: &Path) -> bool {
    let name = tree::name_of(path).to_lowercase();
    let name = name.trim_end_matches(".txt");
    name.starts_with('p')
        && name.ends_with('l')
        && !SETTINGS.contains(&name)
        && strsim::osa_distance(name, CONFIG_FILE) <= 1
}

pub fn is_settings(path: &Path) -> bool {
    SETTINGS.contains(&&*tree::name_of(path).to_lowercase()) || is_like_ours(path)
}

/// `files` are those that the cases were sought among. Whoever wrote a `problem.toml` has seen the rest, so for a
/// problem that `is_configured` most findings are only notes.
pub fn findings(problem: &Draft, files: &[PathBuf], is_configured: bool, languages: &Languages) -> Vec<Finding> {
    let (root, owner) = (&problem.root, listing::owner_of(&problem.root).filter(|_| !is_configured));
    let tops = [root].into_iter().chain(&owner);
    let near: Vec<_> = tops.flat_map(|top| tree::children_named(top, is_settings).unwrap_or_default()).collect();
    let case_folders: BTreeSet<_> = problem.cases.iter().map(|case| tree::folder_of(&case.input)).collect();
    let above_cases: HashSet<_> = case_folders.iter().flat_map(|folder| folder.ancestors()).collect();
    let governs_cases = |path: &&PathBuf| problem.cases.is_empty() || above_cases.contains(tree::folder_of(path));
    let settings: BTreeSet<_> = files.iter().filter(|path| is_settings(path)).filter(governs_cases).collect();

    let mut findings = Vec::new();
    let mut name = |path: &Path, message: &str| findings.push(Finding::new(FindingKind::UnreadFile, path, message));
    for path in settings.iter().copied().chain(near.iter().filter(|path| !settings.contains(path))) {
        if !is_like_ours(path) {
            name(path, NOT_APPLIED);
        } else if !path.ends_with(CONFIG_FILE) {
            name(path, "not read; to make it count, name it problem.toml");
        } else if *path != root.join(CONFIG_FILE) {
            name(path, "not read; to make it count, give its own folder as the problem");
        }
    }
    for path in files.iter().filter(|path| named_programs::is_grader(path, languages)) {
        name(path, "not used: submissions are built without it, unless `provide` names it");
    }
    let mut findings: Vec<_> =
        findings.into_iter().map(|own| if is_configured { own.into_note() } else { own }).collect();
    findings.extend(command_lines(files));
    let zips = files.iter().filter(|path| tree::has_extension(path, "zip")).take(MOST_ZIPS_OPENED);
    findings.extend(zips.filter_map(|zip| packed_cases(zip, problem)));
    if !is_configured {
        findings.extend(several_problems(root, &case_folders, &settings));
        findings.extend(answers_apart(problem));
        findings.extend(if owner.is_none() { settings_around(root) } else { Vec::new() });
    }
    findings
}

/// Some courses keep a whole command line for each case, in `X.run` or `X.cmd`.
fn command_lines(files: &[PathBuf]) -> Option<Finding> {
    let is_line = |path: &&PathBuf| {
        ["run", "cmd"].iter().any(|own| tree::has_extension(path, own))
            && ["out", "rc", "in"].iter().any(|own| path.with_extension(own).exists())
            && !path.with_extension("args").exists()
    };
    let message = "not read, nor are others like it; a case's arguments go in X.args, and its input in X.in";
    Some(Finding::new(FindingKind::UnreadFile, files.iter().find(is_line)?, message))
}

/// Another judge's settings beside a folder or a zip of cases.
pub fn settings_around(cases: &Path) -> Vec<Finding> {
    let paths = OF_ONE_PROBLEM.map(|name| listing::above(cases).join(name));
    paths
        .iter()
        .filter(|path| path.is_file())
        .map(|path| Finding::new(FindingKind::UnreadFile, path, NOT_APPLIED))
        .collect()
}

/// The `out` beside an `in` that was given as the problem.
fn answers_apart(problem: &Draft) -> Option<Finding> {
    let above = listing::above(&problem.root);
    let names = naming::answer_folders(&tree::name_of(&tree::real_path(&problem.root)));
    let answers = names.into_iter().map(|(_, name)| above.join(name)).find(|folder| folder.is_dir())?;
    let message = format!("not read; if it holds the answers, give {} as the problem", above.display());
    problem.cases.iter().all(|case| !case.has_answer).then(|| Finding::new(FindingKind::UnreadFile, &answers, message))
}

/// Unless they have been unpacked too.
fn packed_cases(zip: &Path, problem: &Draft) -> Option<Finding> {
    let entries = Archive::open(zip).and_then(|archive| archive.entries()).ok()?;
    let name_and_size = |input: &Path| Some((tree::name_of(input), input.metadata().ok()?.len()));
    let known: HashSet<_> = problem.cases.iter().filter_map(|case| name_and_size(&case.input)).collect();
    let inputs = entries.iter().filter(|entry| !entry.is_folder && naming::is_surely_input(&entry.parts.join("/")));
    let count = inputs
        .filter(|own| own.parts.last().is_some_and(|name| !known.contains(&(name.clone(), own.stated_size))))
        .count();
    let message =
        format!("not read, though it holds {}; unpack it, or give it as the problem", text::counted(count, "input"));
    (count > 0).then(|| Finding::new(FindingKind::UnreadFile, zip, message))
}

/// A folder is a problem of its own if it has settings or a folder such as `tests`, or if a capital letter names it.
fn several_problems(root: &Path, case_folders: &BTreeSet<&Path>, settings: &BTreeSet<&PathBuf>) -> Option<Finding> {
    let configured: HashSet<_> = settings.iter().map(|path| tree::folder_of(path)).collect();
    let is_letter = |folder: &Path| matches!(tree::name_of(folder).as_bytes(), [b'A'..=b'Z']);
    let problem_of = |folder: &&Path| {
        let below: Vec<_> = folder.ancestors().take_while(|above| *above != root).map(PathBuf::from).collect();
        let is_problem = |(index, own): &(usize, &PathBuf)| {
            configured.contains(own.as_path())
                || is_letter(own)
                || (*index > 0 && listing::is_generic(&below[index - 1]))
        };
        below.iter().enumerate().rev().find(is_problem).map(|(_, own)| own.clone())
    };
    let problems: BTreeSet<_> = case_folders.iter().filter_map(problem_of).collect();
    let names = text::listed(problems.iter().map(|own| own.strip_prefix(root).unwrap_or(own).display()), 4);
    let message = format!(
        "this seems to hold several problems ({names}), whose cases are judged as one; give one of them, or give each a problem.toml to make an assignment"
    );
    (problems.len() > 1).then(|| Finding::new(FindingKind::Guess, root, message))
}
