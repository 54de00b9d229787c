//! Turns files, folders and zips into one [`Submission`] for each student.
//!
//! `layout` finds the entries that students handed in, `naming` reads whose each is, `students` groups them, and
//! `stage` copies each student's work to a folder of its own, which is all that the rest of the judge sees.

mod layout;
mod naming;
mod roster;
mod roster_file;
mod stage;
mod students;
#[cfg(test)]
mod tests;
mod upload;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::tree::TemporaryFolder;
use crate::model::Submission;
use naming::NameReader;
use stage::Stage;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A regex for entries' names, with the group `name` (or else its first), and optionally `attempt`, `late`, `file`.
    pub name_pattern: Option<String>,
    pub roster: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Class {
    /// With unique names, in natural order. Their programs last as long as the class.
    pub submissions: Vec<Submission>,
    pub warnings: Vec<String>,
    arguments: Vec<PathBuf>,
    staged: TemporaryFolder,
}

impl Class {
    /// What no program may see.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        self.arguments.iter().cloned().chain([self.staged.path().to_owned()]).collect()
    }
}

/// `is_source` tells a file in a known language by its name.
pub fn gather(paths: &[PathBuf], options: &Options, is_source: &dyn Fn(&Path) -> bool) -> Result<Class> {
    let naming = NameReader::new(options.name_pattern.as_deref(), is_source)?;
    let mut warnings = Vec::new();
    let roster = options.roster.as_deref().map(|path| roster_file::read(path, &mut warnings)).transpose()?;
    let entries = layout::find(paths, options.roster.as_deref(), &naming, &mut warnings)?;
    let mut students = students::group(entries, &naming, &mut warnings);
    if let Some(roster) = &roster {
        let absent = roster::absentees(roster, &students, &mut warnings);
        students.extend(absent);
    }
    let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    ensure!(!students.is_empty(), "no submissions in {}; give a file or a folder for each student", places.join(", "));
    students::name_uniquely(&mut students);

    let staged = TemporaryFolder::new()?;
    let mut stage = Stage::new(staged.path(), &naming);
    let submissions = students.into_iter().map(|student| stage.submission(student)).collect();
    Ok(Class { submissions, warnings, arguments: paths.iter().chain(&options.roster).cloned().collect(), staged })
}
