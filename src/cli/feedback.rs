//! The folder of `--feedback`, in which each student has one file.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::exit::{Failure, OurFault};
use crate::files::ledger::{Earlier, Ledger};
use crate::files::{atomic, names, own_output, text, tree};
use crate::model::Report;
use crate::report::feedback;

const EXTENSION: &str = ".txt";

/// Fails if these students' feedback cannot be written, or would overwrite a file that is not feedback.
pub fn prepare<'a>(folder: &Path, students: impl Iterator<Item = &'a String>) -> Result<(), Failure> {
    let mut ledger = Ledger::default();
    for path in names::safe_and_distinct(students, EXTENSION).into_iter().map(|name| folder.join(name)) {
        let head = own_output::head_of(&path);
        if !(head.is_empty() || own_output::is_feedback(&head) || ledger.knows(&path)) {
            let advice = "which is not feedback from judgekit; choose another folder";
            return Err(anyhow!("--feedback would overwrite {}, {advice}", path.display()).into());
        }
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display())).our_fault()?;
    atomic::check_writable(&folder.join("feedback.txt")).our_fault()
}

/// For each student: the file to write, and then any others that hold their earlier feedback.
///
/// A row's name changes with what is handed in. So a student on the roster keeps the file that they have.
fn files(report: &Report, folder: &Path, ledger: &mut Ledger) -> Vec<Vec<PathBuf>> {
    let students = report.students();
    let usual = names::safe_and_distinct(students.iter().map(|row| &row.name), EXTENSION);
    let mut files: Vec<_> = usual.iter().map(|name| vec![folder.join(name)]).collect();
    let rostered: Vec<_> =
        (0..students.len()).filter(|&student| students[student].person.roster_name.is_some()).collect();
    let taken: HashSet<_> = usual.iter().map(|name| name.to_lowercase()).collect();
    let is_other = |name: &Path| {
        let is_feedback = !rostered.is_empty() && tree::has_extension(name, "txt");
        is_feedback && !taken.contains(&tree::name_of(name).to_lowercase())
    };
    for path in tree::children_named(folder, is_other).unwrap_or_default() {
        // A copy that somebody made under a name of their own is not judgekit's to touch.
        let head = text::decode(&own_output::head_of(&path)).into_owned();
        if let Some(&student) = rostered.iter().find(|&&student| feedback::is_for(report, student, &head))
            && (ledger.knows(&path) || is_named_after(&path, students[student].shown_name()))
        {
            files[student].push(path);
        }
    }
    for paths in files.iter_mut().filter(|paths| paths.len() > 1 && !paths[0].exists()) {
        paths.remove(0);
    }
    files
}

fn is_named_after(path: &Path, student: &str) -> bool {
    names::safe_and_distinct([student.to_owned()].iter(), EXTENSION) == [tree::name_of(path)]
}

/// Earlier feedback may show a case that is hidden by now, so its copies stay out of the folder that students get.
pub fn folder_of_copies(folder: &Path) -> PathBuf {
    let named = if folder.file_name().is_some() { folder.components().collect() } else { tree::real_path(folder) };
    named.with_added_extension("previous")
}

/// Returns the names under which earlier files were kept, and what could not be written. An interrupted run leaves
/// the earlier feedback of unfinished students alone.
pub fn write(report: &Report, folder: &Path) -> Vec<Result<Option<PathBuf>>> {
    let (mut ledger, mut outcomes) = (Ledger::keeping_copies_in(folder_of_copies(folder)), Vec::new());
    for (student, paths) in files(report, folder, &mut ledger).iter().enumerate() {
        let is_unfinished = report.interrupted && report.standing(student).raw_score().is_none();
        if !(is_unfinished && paths[0].exists()) {
            outcomes.push(ledger.write(&paths[0], Earlier::LeftIfCurrent, |out| feedback::write(report, student, out)));
            outcomes.extend(paths[1..].iter().map(|path| ledger.retire(path)));
        }
    }
    outcomes
}
