//! Cases may share a file through links. Writing one case's answer must not change what another is judged by.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::anyhow;

use crate::files::{atomic, tree};
use crate::judge::{Data, Defect, Judge};
use crate::model::{Case, Draft, Finding, FindingKind};

pub struct Links<'a> {
    /// Where each answer led before any link was replaced.
    targets: HashMap<&'a Path, PathBuf>,
    /// By real path: the cases that have it as their input or their answer, and under which name.
    users: HashMap<PathBuf, Vec<(&'a Case, &'a Path)>>,
    /// This lock is held while a shared file or its links change.
    turn: Mutex<()>,
}

impl<'a> Links<'a> {
    pub fn of(problem: &'a Draft) -> Self {
        let mut users: HashMap<_, Vec<_>> = HashMap::new();
        for case in &problem.cases {
            for path in [&case.input, &case.answer] {
                users.entry(tree::real_path(path)).or_default().push((case, path.as_path()));
            }
        }
        let targets = problem.cases.iter().map(|case| (&*case.answer, tree::real_path(&case.answer))).collect();
        Self { targets, users, turn: Mutex::default() }
    }

    /// Writes the answer of `case`. Links to it from cases with the same input stay, and others become copies.
    pub fn save_answer(&self, judge: &Judge, case: &Case, answer: &Data) -> Result<(), Defect> {
        let users = &self.users[&self.targets[&*case.answer]];
        // A link may also lead to a case of another problem, or to one outside the folder that was named.
        if users.len() < 2 && !case.answer.is_symlink() {
            return answer.save(&case.answer, judge.problem);
        }
        let _turn = self.turn.lock().expect("no panic holds this lock");
        let given = |case: &Case| {
            Ok::<_, Defect>((judge.data.input(case)?.text_digest()?, case.arguments.clone(), case.files.clone()))
        };
        let own_input = given(case)?;
        for &(other, path) in users.iter().filter(|(_, path)| *path != case.answer) {
            let follows = path == other.answer && given(other)? == own_input;
            if follows || !leads_through(path, &case.answer) {
                continue;
            }
            if !path.is_symlink() {
                let (answer, other) = (case.answer.display(), path.display());
                return Err(anyhow!("{answer} is not written, as a linked folder makes it {other} too").into());
            }
            atomic::replace_link(path, File::open(path)?)?;
            judge.note(Finding::new(FindingKind::Written, path, "a copy in place of the link, whose target changes"));
        }
        if case.answer.is_symlink() {
            atomic::replace_link(&case.answer, File::open(&case.answer)?)?;
        }
        answer.save(&case.answer, judge.problem)
    }
}

/// Whether `path` is `file`, or a link that reaches it before or at its end.
fn leads_through(path: &Path, file: &Path) -> bool {
    let place = |path: &Path| tree::real_path(tree::folder_of(path)).join(path.file_name().unwrap_or_default());
    let next = |link: &PathBuf| Some(tree::folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(tree::MAX_DEPTH).any(|step| place(&step) == place(file))
}
