//! Turns files, folders and zips into one [`Submission`] for each student.
//!
//! `arguments` finds the entries that students handed in, `layout` reads whose each is, `students` groups them, and
//! `stage` copies each student's work to a folder of its own, which is all that the rest of the judge sees.

mod arguments;
mod identity;
mod layout;
mod listing;
mod naming;
mod options;
mod platform;
mod remarks;
mod repository;
mod resubmission;
mod stage;
mod students;
#[cfg(test)]
mod tests;
mod typed;
mod upload;
mod wrapper;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::text;
use crate::files::tree::TemporaryFolder;
use crate::grades::{self, Claim, Roster, Seat};
use crate::model::{ClassLayout, Content, Deadline, Finding, IgnoredFile, Submission, Tool};
use listing::Lister;
use naming::NameReader;
pub use options::Options;
use remarks::Remarks;
use repository::{Clones, Staged};
use stage::Stage;
use students::Work;
use upload::HandedFile;

#[derive(Debug)]
pub struct Class {
    pub layout: ClassLayout,
    /// With unique names, in natural order. Their programs last as long as the class.
    pub submissions: Vec<Submission>,
    /// For each submission: its repository's last commit, if that is late and may count.
    pub late_commits: Vec<Option<Submission>>,
    pub due: Option<Deadline>,
    /// For each submission: what was handed in, as the user would look for it.
    pub files: Vec<Vec<String>>,
    /// Those of the files and folders that lie in no zip.
    pub on_disk: Vec<PathBuf>,
    /// Each piece of work that could be unpacked: the name of its student or team, and its folder.
    pub unpacked: Vec<(String, PathBuf)>,
    pub roster: Option<Roster>,
    /// For each submission: its student's place on the roster, if it is surely theirs.
    pub places: Vec<Option<usize>>,
    pub findings: Vec<Finding>,
    pub ignored: Vec<IgnoredFile>,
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
    let mut remarks = Remarks::default();
    let roster = options.roster.as_deref().map(|path| Roster::read(path, &mut remarks.findings)).transpose()?;
    let naming = NameReader::new(options, roster.as_ref(), is_source)?;
    let entries = arguments::entries(paths, &Lister::new(&naming, options), &mut remarks)?;
    let choice = layout::choose(&entries, options.layout, &naming)?;
    let on_disk = entries.iter().filter_map(|entry| entry.upload.disk_path()).map(PathBuf::from).collect();
    let entries = layout::read(entries, &choice, &naming, &mut remarks);
    let work = students::group(entries, &naming, &mut remarks);
    let Remarks { mut findings, ignored } = remarks;
    ensure!(
        !work.is_empty(),
        "no submissions in {}; give a file or a folder for each student{}",
        text::listed(paths.iter().map(|path| path.display()), 8),
        findings.last().map(|finding| format!(" ({})", finding.sentence())).unwrap_or_default()
    );
    let ignored: Vec<_> = ignored.iter().map(|upload| ignored_file(upload, &naming)).collect();
    let claims: Vec<_> = work.iter().map(Work::claim).chain(ignored.iter().map(Claim::from)).collect();
    let seats = grades::seats(roster.as_ref(), &claims, &mut findings);
    let places = seats.iter().map(|seat| seat.student).collect();

    let shown = |claim: usize| work[claim].entries.iter().map(|entry| entry.upload.shown.clone()).collect();
    let files = seats.iter().map(|seat| seat.claim.map(shown).unwrap_or_default()).collect();
    let staged = TemporaryFolder::new()?;
    let mut stage = Stage::new(staged.path(), &naming, options);
    let clones = options.due.map(|due| Clones::new(&work, due, options.takes_late_commits)).transpose()?;
    let (mut programs, mut unpacked) = (HashMap::new(), Vec::new());
    let (mut submissions, mut late_commits) = (Vec::new(), Vec::new());
    for seat in &seats {
        let staged = seat.claim.map(|claim| {
            &*programs.entry(claim).or_insert_with(|| {
                let staged = match &clones {
                    Some(clones) => clones.stage(&work[claim], &mut stage, &mut findings),
                    None => Staged::from(stage.submission(&work[claim])),
                };
                let owner = seat.person.team.as_ref().unwrap_or(&seat.name);
                unpacked.extend(staged.folder.clone().map(|folder| (owner.clone(), folder)));
                unpacked.extend(staged.late_folder.clone().map(|folder| (format!("{owner} (late commit)"), folder)));
                staged
            })
        });
        submissions.push(seated(staged.map_or(&Submission::absent(), |staged| &staged.submission), seat));
        late_commits.push(staged.and_then(|staged| staged.late_commit.as_ref()).map(|commit| seated(commit, seat)));
    }
    let usual_names = stage.usual_names();
    for submission in submissions.iter_mut().chain(late_commits.iter_mut().flatten()) {
        if let Content::Tool(Tool::Program(source)) = &mut submission.content {
            source.usual_names.clone_from(&usual_names);
        }
    }
    let arguments = paths.iter().chain(&options.roster).cloned().collect();
    Ok(Class {
        layout: choice.layout,
        submissions,
        late_commits,
        due: options.due,
        files,
        on_disk,
        unpacked,
        roster,
        places,
        findings,
        ignored,
        arguments,
        staged,
    })
}

/// The work, as that of the student in this seat.
fn seated(work: &Submission, seat: &Seat) -> Submission {
    let (name, person) = (seat.name.clone(), seat.person.clone());
    let decisions = [&seat.decisions[..], &work.decisions].concat();
    Submission { name, person, late: seat.late || work.late, decisions, ..work.clone() }
}

fn ignored_file(upload: &HandedFile, naming: &NameReader) -> IgnoredFile {
    let may_hold_program = naming.may_hold_program(upload);
    IgnoredFile { name: naming.stem(upload).to_owned(), path: upload.shown.clone(), may_hold_program }
}
