//! What the judge decided about a submission's files, and its author may have meant otherwise.

use std::path::Path;

use crate::bundle::{Bundle, FileRole, is_build_file};
use crate::files::{text, tree};
use crate::language::NotBuilt;
use crate::model::{Decision, Finding, FindingKind, Provided, Submission, Tuning};

pub fn findings(submission: &Submission, bundle: &Bundle, provided: &[Provided]) -> Vec<Finding> {
    let (path, mut findings) = (Path::new(&submission.path), Vec::new());
    if let Some(doubt) = rivals(bundle) {
        findings.push(Finding::new(FindingKind::Guess, path, format!("{}; --entry names another", doubt.why)));
    }
    // A file such as `kim.py` is named after its student, so no warning says that it lacks the problem's name.
    let is_lone = Path::new(&submission.name).file_stem() == bundle.lead().own_name.file_stem();
    if let Some(guess) = bundle.guess.as_ref().filter(|_| !is_lone) {
        let finding = Finding::new(FindingKind::Guess, path, &guess.message);
        findings.push(if guess.is_near { finding.into_note() } else { finding });
    }
    findings.extend(about_provided_script(bundle, provided));
    findings.extend(unused_tuning(submission, bundle));
    if !bundle.followed.guessed.is_empty() {
        let folders = text::listed(bundle.followed.guessed.iter().map(|folder| folder.display()), 3);
        let message = format!("it takes headers or modules from {folders}, which by hand must be on the search path");
        findings.push(Finding::new(FindingKind::Guess, path, message).into_note());
    }
    // A script may call on a Makefile.
    let is_scripted = bundle.lines.is_some() || bundle.kind.language().is_none_or(|language| language.is_shell());
    let unused: Vec<_> = bundle.files.iter().filter(|file| !file.is_provided() && is_build_file(&file.name)).collect();
    if !is_scripted && !unused.is_empty() {
        let message = format!(
            "{} is not read, so its flags and dependencies do not apply; to use it, set `build` and `run`",
            text::listed(unused.iter().map(|file| file.own_name.display()), 5)
        );
        findings.push(Finding::new(FindingKind::UnreadFile, path, message));
    }
    // A label tells whether the choice was right.
    if submission.label.is_some() { findings.into_iter().map(Finding::into_note).collect() } else { findings }
}

/// The doubt about a hand-in that has further programs, which were not tried.
pub fn rivals(bundle: &Bundle) -> Option<Decision> {
    let rivals = text::listed(bundle.rivals.iter().map(|rival| rival.display()), 5);
    let (taken, settled_by) = match bundle.rivals.contains(&bundle.lead().own_name) {
        true => (bundle.entry(), "call the provided file driver if it is one, or set `entry`"),
        false if bundle.lead().role == FileRole::Named => (bundle.lead(), "remove the files that do not count"),
        false => (bundle.lead(), "remove the files that do not count, or name the program with --entry"),
    };
    let why = format!("{} is taken for the program, and not {rivals}", taken.own_name.display());
    (!rivals.is_empty()).then(|| Decision::without_path(FindingKind::RivalProgram, why, settled_by))
}

/// Names the `--debug` or `-D` that the program's build has no place for.
fn unused_tuning(submission: &Submission, bundle: &Bundle) -> Option<Finding> {
    let Tuning { debug, macros, .. } = &submission.tool()?.source()?.tuning;
    let language = bundle.kind.language().filter(|_| bundle.lines.is_none() || bundle.harness.is_some());
    let is_unused = |name: &&String| language.and_then(|known| known.word_for_macro(name)).is_none();
    let mut unused: Vec<_> = macros.iter().filter(is_unused).map(|name| format!("-D {name}")).collect();
    unused.extend((*debug && !language.is_some_and(|language| language.is_debug)).then(|| "--debug".to_owned()));
    let what = language.map_or("a program that is built in this way", |language| &language.name);
    let message = format!("{} has no effect for {what}", unused.join(" "));
    (!unused.is_empty()).then(|| Finding::new(FindingKind::IgnoredSetting, submission.path.as_ref(), message))
}

/// A problem that seems to be left out may have been handed in under another name.
pub fn misnamed(why: &NotBuilt) -> Option<Decision> {
    let NotBuilt::LeftOut { wanted, unclaimed } = why else { return None };
    let (path, names) = match &unclaimed[..] {
        [] => return None,
        [only] => (only.as_path(), "this one".into()),
        several => (Path::new(""), text::listed(several.iter().map(|name| name.display()), 5)),
    };
    let why = format!("there is no file for {wanted}, and no problem uses {names}");
    let settled_by = "rename the file if it is the one, or give a score with --adjust";
    Some(Decision::new(FindingKind::UngradedFile, path, why, settled_by))
}

/// Any script can be started, so whether a provided one is a driver is a guess. It is the same for the whole class.
fn about_provided_script(bundle: &Bundle, provided: &[Provided]) -> Option<Finding> {
    let language = bundle.kind.language().filter(|language| language.is_interpreted() && bundle.lines.is_none())?;
    let is_script = |file: &&Provided| language.extensions.iter().any(|known| tree::has_extension(&file.name, known));
    let mut scripts = provided.iter().filter(is_script);
    let (script, message) = match bundle.entry() {
        entry if entry.is_provided() => (
            scripts.find(|file| entry.name.ends_with(&file.name))?,
            "taken for the driver, which runs in each submission's place",
        ),
        _ => (
            scripts.next()?,
            "taken for a library, so each submission runs on its own; to make it the driver, call it driver",
        ),
    };
    Some(Finding::new(FindingKind::Guess, &script.path, message).into_note())
}
