//! Judges submissions against a problem: one case, the plan over all of them, reruns and scores.

mod case;
mod checking;
mod data;
mod dialogue;
mod failure;
mod feed;
mod final_newline;
mod grading;
mod hint;
mod materials;
mod plan;
mod recovery;
mod run;
mod score;
mod secrets;
mod session;
mod store;
mod tools;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;

pub use self::data::{Data, Defect};
pub use self::grading::BuiltAs;
use self::materials::Materials;
pub use self::plan::Policy;
pub use self::run::Contestant;
pub use self::session::{Event, Session, SessionOptions};
use crate::files::memo::Memo;
use crate::language::{Builder, Languages, NotBuilt, Program};
use crate::model::{CaseInfo, Finding, Problem, ProblemReport, Source, SubmissionReport};
use crate::{checker, files};

const INPUT_LINES_SHOWN: usize = 12;

pub struct Judge<'a> {
    pub session: &'a Session,
    pub problem: &'a Problem,
    pub builder: Builder<'a>,
    /// By case, prepared on first use.
    materials: Memo<usize, Result<Arc<Materials>, Defect>>,
    /// The problem's own programs.
    tools: Memo<Source, Result<Arc<Program>, NotBuilt>>,
    /// What a known mistake prints, by mistake and case.
    predictions: Memo<(usize, usize), Option<Arc<str>>>,
    answers_omit_final_newline: OnceLock<bool>,
    findings: Mutex<HashSet<Finding>>,
}

impl<'a> Judge<'a> {
    /// Programs will see nothing of the problem, nor of the `private` paths.
    pub fn new(session: &'a Session, problem: &'a Problem, private: &[PathBuf]) -> Result<Self> {
        let languages = Languages::load(Some(&problem.root), session.settings.languages.as_deref())?;
        let builder = Builder::new(session.runtime(), languages, secrets::access(session, problem, private))?;
        Ok(Self {
            session,
            problem,
            builder,
            materials: Memo::default(),
            tools: Memo::default(),
            predictions: Memo::default(),
            answers_omit_final_newline: OnceLock::new(),
            findings: Mutex::new(problem.findings.iter().cloned().collect()),
        })
    }

    pub fn note(&self, finding: Finding) {
        self.findings.lock().expect("no panic holds this lock").insert(finding);
    }

    pub fn report(&self, submissions: Vec<SubmissionReport>) -> ProblemReport {
        let describe = |(index, case): (usize, &crate::model::Case)| {
            let failed =
                submissions.iter().any(|entry| entry.cases.get(index).is_some_and(|run| run.verdict.is_failure()));
            let input = failed.then(|| self.input(case).ok()).flatten();
            let (input, explanation) = input.map_or((None, None), |input| self.describe_input(&input));
            CaseInfo { name: case.name.clone(), hidden: case.hidden, input, explanation }
        };
        let cases = self.problem.cases.iter().enumerate().map(describe).collect();
        let mut findings = self.findings.lock().expect("no panic holds this lock").iter().cloned().collect();
        Finding::put_in_order(&mut findings);
        ProblemReport {
            name: self.problem.name.clone(),
            limits: self.problem.limits.into(),
            checker: self.problem.checker.to_string(),
            cases,
            findings,
            submissions,
            stress: None,
        }
    }

    /// The start of an input, and a drawing of it if the problem is built in and the input small.
    pub fn describe_input(&self, input: &Data) -> (Option<String>, Option<String>) {
        let start = input.open().map(files::text::plain).and_then(|text| checker::preview(text, INPUT_LINES_SHOWN));
        let drawing = self.problem.builtin().and_then(|builtin| builtin.explain(&input.bytes(16 << 10)?));
        (start.ok(), drawing)
    }
}
