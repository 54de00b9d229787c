//! `gen`: writes out the cases that recipes stand for.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use crate::files::{atomic, text};
use crate::judge::{Data, Defect, Judge, Session};
use crate::model::{Case, Finding, FindingKind, MissingAnswers, ProblemReport};
use crate::problem::Problem;

/// Lists the digests of the inputs that were written, which tells them from hand-made ones later.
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
    let writer = Writer { judge: &judge, export, ledger: Mutex::new(before.clone()) };
    super::for_each_case(&judge, |_, case| {
        if export.is_some() || case.recipe.is_some() {
            judge.data.despite_deletion(|| writer.write(case))
        } else {
            Ok(())
        }
    });
    let after = writer.ledger.into_inner().expect("no panic holds this lock");
    if after != before {
        atomic::write(&ledger_path, after.iter().flat_map(|line| [line, "\n"]).collect::<String>())?;
    }
    Ok(judge.report(Vec::new()))
}

struct Writer<'a> {
    judge: &'a Judge<'a>,
    export: Option<&'a Path>,
    ledger: Mutex<BTreeSet<String>>,
}

impl Writer<'_> {
    fn write(&self, case: &Case) -> Result<(), Defect> {
        let judge = self.judge;
        let input = match &case.recipe {
            Some(recipe) if self.export.is_none() => judge.data.generated(recipe)?,
            _ => judge.data.input(case)?,
        };
        judge.tools.validate(case, &input)?;
        let [input_path, answer_path] = match self.export {
            Some(folder) => ["in", "out"].map(|extension| folder.join(format!("{}.{extension}", case.name))),
            None => [case.input.clone(), case.answer.clone()],
        };
        if !self.replace(case, &input_path, &input)? {
            return Ok(());
        }
        match (case.has_answer, self.export) {
            (true, Some(_)) => {
                self.replace(case, &answer_path, &Data::case_file(&case.answer, judge.problem)).map(drop)
            }
            (false, _)
                if judge.problem.reference.is_some() && judge.problem.missing_answers != MissingAnswers::AreEmpty =>
            {
                self.replace(case, &answer_path, &judge.data.reference_answer(case, &input)?).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Returns false, and leaves the file alone, if somebody else made it.
    fn replace(&self, case: &Case, path: &Path, data: &Data) -> Result<bool, Defect> {
        // Line ends do not count, since git may have converted them.
        let entry = |data: &Data| data.text_digest().map(|digest| format!("{digest} {}", case.name));
        let ledger = || self.ledger.lock().expect("no panic holds this lock");
        let new = entry(data)?;
        if path.exists() {
            let old = entry(&Data::case_file(path, self.judge.problem))?;
            if old == new {
                ledger().insert(new);
                return Ok(true);
            }
            if !ledger().remove(&old) {
                let message = "this file was not written by `gen`, so it is kept; remove it to get the recipe's case";
                self.judge.note(Finding::new(FindingKind::HandMade, path, message));
                return Ok(false);
            }
        }
        data.save(path, self.judge.problem)?;
        ledger().insert(new);
        self.judge.note(Finding::new(FindingKind::Written, path, data.glimpse()));
        Ok(true)
    }
}
