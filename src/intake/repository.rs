//! `--due`: takes a student's git repository as it was at the deadline, and as it is at its last commit.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::identity::Handed;
use super::stage::Stage;
use super::students::Work;
use super::upload::HandedFile;
use crate::files::archive::Archive;
use crate::files::git::{Repository, Revision};
use crate::files::{text, tree};
use crate::model::{Commit, Content, Deadline, Decision, Finding, FindingKind, Submission, Verdict};

const BY_HAND: &str = "give --adjust a score, or an excuse that lets the newest work count";

/// A piece of work that is ready to be judged.
pub struct Staged {
    pub submission: Submission,
    /// Where it was unpacked, if it could be.
    pub folder: Option<PathBuf>,
    /// The repository's last commit, if that is late and has other files.
    pub late_commit: Option<Submission>,
    pub late_folder: Option<PathBuf>,
}

impl From<(Submission, Option<PathBuf>)> for Staged {
    fn from((submission, folder): (Submission, Option<PathBuf>)) -> Self {
        Self { submission, folder, late_commit: None, late_folder: None }
    }
}

pub struct Clones {
    git: PathBuf,
    due: Deadline,
    takes_late_commits: bool,
}

/// The folder with `.git` in it, which may be the only thing in the student's own folder.
fn clone_in(entry: &HandedFile) -> Option<HandedFile> {
    let mut folder = entry.clone();
    for _ in 0..tree::MAX_DEPTH {
        // A `.git` that is a file or a link could lead to somebody else's work.
        if folder.is_folder && HandedFile::on_disk(&folder.disk_path()?.join(".git")).is_folder {
            return Some(folder);
        }
        [folder] = folder.children().ok()?.try_into().ok()?;
    }
    None
}

fn clones_in(work: &Work) -> Vec<(&Handed, HandedFile)> {
    work.entries.iter().filter_map(|entry| Some((entry, clone_in(&entry.upload)?))).collect()
}

/// `start` and the commits before it, as far as the way leads through those that `goes_on` accepts. In `history`, every
/// commit comes before its parents.
fn predecessors<'a>(
    history: &'a [Revision],
    start: Option<&Revision>,
    goes_on: impl Fn(&Revision) -> bool,
) -> Vec<&'a Revision> {
    let mut wanted: HashSet<_> = start.map(|revision| &revision.id).into_iter().collect();
    let mut reached = Vec::new();
    for revision in history {
        if wanted.contains(&revision.id) {
            wanted.extend(revision.predecessors.iter().filter(|_| goes_on(revision)));
            reached.push(revision);
        }
    }
    reached
}

impl Clones {
    pub fn new(class: &[Work], due: Deadline, takes_late_commits: bool) -> Result<Self> {
        ensure!(
            class.iter().any(|work| !clones_in(work).is_empty()),
            "--due needs a folder with a git clone for each student, but there is no .git folder in {}",
            text::listed(class.iter().map(|work| &work.entries[0].upload.shown), 3)
        );
        let git = which::which("git").ok().context("--due needs git, which is not installed")?;
        Ok(Self { git, due, takes_late_commits })
    }

    pub fn stage(&self, work: &Work, stage: &mut Stage, findings: &mut Vec<Finding>) -> Staged {
        let [(entry, clone)] = &clones_in(work)[..] else {
            let mut staged = Staged::from(stage.submission(work));
            let why = "the work is not one git clone, so nothing shows what there was by the deadline";
            let doubt = Decision::without_path(FindingKind::UnknownCommit, why, BY_HAND);
            staged.submission.decisions.extend(staged.submission.label.is_none().then_some(doubt));
            return staged;
        };
        let folder = clone.disk_path().expect("a clone is on disk").join(".git");
        let history = History { clones: self, work, entry, clone, repository: Repository { git: &self.git, folder } };
        history.stage(stage, findings).unwrap_or_else(|error| {
            history.nothing(Verdict::Je, format!("cannot read the repository {}: {error:#}", clone.shown))
        })
    }
}

/// One student's repository.
struct History<'a> {
    clones: &'a Clones,
    work: &'a Work,
    entry: &'a Handed,
    clone: &'a HandedFile,
    repository: Repository<'a>,
}

impl History<'_> {
    fn nothing(&self, verdict: Verdict, why: String) -> Staged {
        let submission = Submission::new(&self.work.name, &self.clone.shown, Content::Nothing(verdict, why));
        Staged::from((submission, None))
    }

    fn stage(&self, stage: &mut Stage, findings: &mut Vec<Finding>) -> Result<Staged> {
        let (due, revisions) = (self.clones.due, self.repository.history()?);
        let reached = predecessors(&revisions, revisions.first(), |revision| !due.admits(revision.committed));
        let (on_time, late): (Vec<_>, Vec<_>) =
            reached.into_iter().partition(|revision| due.admits(revision.committed));
        let chosen = on_time.into_iter().rev().max_by_key(|revision| revision.committed);
        let earlier = &predecessors(&revisions, chosen, |_| true)[..];
        let mut staged = match chosen {
            Some(revision) => self.stage_commit(revision, late.len(), stage)?,
            None => self.nothing(Verdict::Ce, format!("the repository has no commit by the deadline, {due}")),
        };
        if let Some((why, remedy)) = self.doubt(earlier) {
            let settled_by = format!("{remedy}{BY_HAND}");
            staged.submission.decisions.push(Decision::without_path(FindingKind::UnknownCommit, why, settled_by));
        }
        if let Some(revision) = late.iter().find(|revision| due.admits(revision.written)) {
            let message = format!(
                "commit {} is late, though first made in time; a rebase or an amendment dates a commit anew",
                self.commit(revision, 0).short_id()
            );
            findings.push(Finding::new(FindingKind::Guess, Path::new(&self.clone.shown), message));
        }
        let is_new = |last: &&&Revision| chosen.is_none_or(|revision| revision.tree != last.tree);
        if let Some(last) = late.first().filter(is_new).filter(|_| self.clones.takes_late_commits) {
            let staged_late = self.stage_commit(last, 0, stage).unwrap_or_else(|error| {
                self.nothing(Verdict::Je, format!("cannot read the last commit of {}: {error:#}", self.clone.shown))
            });
            let commit = Some(self.commit(last, 0));
            staged.late_folder = staged_late.folder;
            staged.late_commit = Some(Submission { late: true, commit, ..staged_late.submission });
        }
        Ok(staged)
    }

    /// Why the first of these commits may not be what there was at the deadline, and what would show that.
    fn doubt(&self, earlier: &[&Revision]) -> Option<(String, &'static str)> {
        if earlier.is_empty() && self.repository.is_shallow() {
            let why = "the clone is shallow, and lacks the commits from before the deadline";
            return Some((why.into(), "run `git fetch --unshallow` in it, or "));
        }
        let parent = earlier.iter().find(|revision| !self.clones.due.admits(revision.committed))?;
        let [chosen, parent] = [earlier[0], parent].map(|revision| self.commit(revision, 0));
        let (id, other) = (chosen.short_id(), parent.short_id());
        Some((format!("commit {id} is dated before the deadline, but builds on {other} of {}", parent.date), ""))
    }

    fn commit(&self, revision: &Revision, later: usize) -> Commit {
        let due = self.clones.due;
        Commit {
            id: revision.id.clone(),
            date: due.show(revision.committed),
            is_late: !due.admits(revision.committed),
            later,
        }
    }

    fn stage_commit(&self, revision: &Revision, later: usize, stage: &mut Stage) -> Result<Staged> {
        let snapshot = self.repository.snapshot(revision)?;
        let upload = self.clone.holding(Archive::of_zip(self.clone.name.clone(), snapshot.zip)?)?;
        let mut decisions = self.work.decisions.clone();
        if !snapshot.missing.is_empty() {
            let why =
                format!("the commit only points to {}, by a submodule or Git LFS", text::listed(snapshot.missing, 3));
            decisions.push(Decision::without_path(FindingKind::PartialCommit, why, "give a score with --adjust"));
        }
        let entries = vec![Handed { upload, ..self.entry.clone() }];
        let (submission, folder) =
            stage.submission(&Work { name: self.work.name.clone(), id: None, entries, decisions });
        Ok(Staged::from((Submission { commit: Some(self.commit(revision, later)), ..submission }, folder)))
    }
}
