//! `gen`: writes out the cases that recipes stand for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use anyhow::{Result, ensure};

use crate::files::{atomic, text};
use crate::judge::{Data, Defect, Judge, Session};
use crate::model::{Case, Finding, FindingKind, MissingAnswers, ProblemReport};
use crate::problem::Problem;

/// Lists the digests of the files that were written, which tells them from hand-made ones later.
const LEDGER: &str = ".judgekit-generated";

/// With `export`, every case goes into that folder rather than the generated ones into the problem's.
pub fn run(session: &Session, problem: &Problem, export: Option<&Path>) -> Result<ProblemReport> {
    if export.is_none() {
        ensure!(
            problem.copy_of.is_none(),
            "{} is not a folder of yours; name a folder for its cases with --out",
            problem.name
        );
        ensure!(
            problem.cases.iter().any(|case| case.recipe.is_some()),
            "{} has no [recipes] in problem.toml",
            problem.name
        );
    }
    let judge = Judge::new(session, problem, &[])?;
    let ledger_path = export.unwrap_or(&problem.root).join(LEDGER);
    let before: BTreeSet<_> = text::read(&ledger_path).unwrap_or_default().lines().map(str::to_owned).collect();
    let writer = Writer { judge: &judge, export, before: &before, after: Mutex::new(before.clone()) };
    let cases = problem.cases.iter().filter(|case| export.is_some() || case.recipe.is_some());
    super::for_each_case(&judge, cases, |_, case| judge.data.despite_deletion(|| writer.write(case)));
    let after = writer.after.into_inner().expect("no panic holds this lock");
    if after != before {
        atomic::write(&ledger_path, after.iter().flat_map(|line| [line, "\n"]).collect::<String>())?;
    }
    Ok(judge.report(Vec::new()))
}

struct Writer<'a> {
    judge: &'a Judge<'a>,
    export: Option<&'a Path>,
    /// The lines of the ledger.
    before: &'a BTreeSet<String>,
    after: Mutex<BTreeSet<String>>,
}

/// A file of a case, and what it holds now.
struct Target {
    path: PathBuf,
    /// Its line in the ledger, if it exists.
    line: Option<String>,
    is_ours: bool,
}

/// Line ends do not count, since git may have converted them.
fn ledger_line(case: &Case, data: &Data) -> io::Result<String> {
    Ok(format!("{} {}", data.text_digest()?, case.name))
}

impl Target {
    /// Whether it exists, with other contents than those of this line.
    fn differs_from(&self, line: &str) -> bool {
        self.line.as_ref().is_some_and(|own| own != line)
    }
}

impl Writer<'_> {
    /// An input and its answer change together, or not at all.
    fn write(&self, case: &Case) -> Result<(), Defect> {
        let judge = self.judge;
        let input = match &case.recipe {
            Some(recipe) if self.export.is_none() => judge.data.generated(recipe)?,
            _ => judge.data.input(case)?,
        };
        judge.tools.validate(case, &input)?;
        let (old_input, old_answer) = (self.target(case, "in", &case.input)?, self.target(case, "out", &case.answer)?);
        let input_line = ledger_line(case, &input)?;
        if old_input.differs_from(&input_line) && !old_input.is_ours {
            self.keep(&old_input, "remove it to get the recipe's case");
            return Ok(());
        }
        let outdates_answer = old_answer.line.is_some()
            && judge.problem.missing_answers != MissingAnswers::AreEmpty
            && (old_input.differs_from(&input_line) || (old_input.line.is_none() && old_answer.is_ours));
        let mut files = vec![(&old_input, input.clone())];
        match self.answer(case, &input, outdates_answer)? {
            Some(answer) if !old_answer.differs_from(&ledger_line(case, &answer)?) => files.push((&old_answer, answer)),
            Some(answer)
                if old_answer.is_ours || (outdates_answer && self.go_together(case, &old_input, &old_answer)) =>
            {
                files.push((&old_answer, answer));
            }
            _ if outdates_answer => {
                let (answer, input) = (old_answer.path.display(), old_input.path.display());
                let message =
                    format!("{input} is not written: {answer} would be stale; remove that, and name a reference");
                return Err(Defect::new(FindingKind::StaleAnswer, message));
            }
            Some(_) => self.keep(&old_answer, "remove it to get the case's answer"),
            None => {}
        }
        self.save(case, &files)
    }

    fn target(&self, case: &Case, extension: &str, own: &Path) -> io::Result<Target> {
        let path = self.export.map_or(own.to_owned(), |folder| folder.join(format!("{}.{extension}", case.name)));
        let line = path.exists().then(|| ledger_line(case, &Data::case_file(&path, self.judge.problem))).transpose()?;
        Ok(Target { is_ours: line.as_ref().is_some_and(|line| self.before.contains(line)), path, line })
    }

    /// The answer to write, if one is wanted and can be had.
    fn answer(&self, case: &Case, input: &Data, is_outdated: bool) -> Result<Option<Data>, Defect> {
        let Judge { problem, data, .. } = self.judge;
        if case.has_answer && self.export.is_some() {
            return Ok(Some(Data::case_file(&case.answer, problem)));
        }
        let has_source = problem.reference.is_some() && problem.missing_answers != MissingAnswers::AreEmpty;
        if !has_source || (case.has_answer && !is_outdated) {
            return Ok(None);
        }
        let answer = data.reference_answer(case, input)?;
        data.verify_new_answer(case, input, &answer)?;
        Ok(Some(answer))
    }

    /// Whether the answer is the reference's for this input, as after `regen`. Nothing is lost with it then.
    fn go_together(&self, case: &Case, input: &Target, answer: &Target) -> bool {
        let current = self.judge.data.reference_answer(case, &Data::case_file(&input.path, self.judge.problem));
        current.is_ok_and(|current| ledger_line(case, &current).ok() == answer.line)
    }

    fn keep(&self, file: &Target, advice: &str) {
        let message = format!("this file was not written by `gen`, so it is kept; {advice}");
        self.judge.note(Finding::new(FindingKind::HandMade, &file.path, message));
    }

    /// `files` are the input and, perhaps, the answer.
    fn save(&self, case: &Case, files: &[(&Target, Data)]) -> Result<(), Defect> {
        let lines = files.iter().map(|(_, data)| ledger_line(case, data)).collect::<io::Result<Vec<_>>>()?;
        let ledger = || self.after.lock().expect("no panic holds this lock");
        // Should a write fail, a missing answer is noticed, where a stale one might not be.
        for ((answer, _), _) in files.iter().zip(&lines).skip(1).filter(|((old, _), line)| old.differs_from(line)) {
            fs::remove_file(&answer.path)?;
        }
        for ((target, data), line) in files.iter().zip(&lines) {
            if target.line.as_ref() != Some(line) {
                data.save(&target.path, self.judge.problem)?;
                self.judge.note(Finding::new(FindingKind::Written, &target.path, data.glimpse()));
            }
            target.line.iter().filter(|old| !lines.contains(old)).for_each(|old| _ = ledger().remove(old));
            ledger().insert(line.clone());
        }
        Ok(())
    }
}
