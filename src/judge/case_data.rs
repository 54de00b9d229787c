//! A case's input and answer, from files or from the problem's own programs.

use std::fs::File;
use std::io;
use std::sync::{Arc, OnceLock};

use anyhow::Context;
use log::info;

use super::attempt::reference_output;
use super::checking::{Question, check, ends_in_newline};
use super::data::{Data, Defect};
use super::fingerprint::{Aspect, Fingerprint};
use super::run::{Contestant, Runnable};
use super::session::Event;
use super::tools::{Tools, solve};
use crate::files::digest::Digest;
use crate::files::memo::Memo;
use crate::model::{Case, Checker, Comparison, FindingKind, MissingAnswers, Recipe, Tool, Verdict};
use crate::problem::{self, Problem};

#[derive(Clone)]
struct Prepared {
    input: Data,
    answer: Data,
    forbids_final_newline: bool,
}

pub struct CaseData<'a> {
    tools: Arc<Tools<'a>>,
    problem: &'a Problem,
    /// By case, prepared on first use.
    prepared: Memo<usize, Result<Prepared, Defect>>,
    /// By case: what the reference says of its answer file.
    verified: Memo<usize, Result<(), Defect>>,
    answers_omit_final_newline: OnceLock<bool>,
}

impl<'a> CaseData<'a> {
    pub fn new(tools: Arc<Tools<'a>>) -> Self {
        let (prepared, verified, answers_omit_final_newline) = Default::default();
        Self { problem: tools.problem, tools, prepared, verified, answers_omit_final_newline }
    }

    /// For one of the problem's cases.
    pub fn question(&self, index: usize) -> Result<Question<'a>, Defect> {
        let case = &self.problem.cases[index];
        let Prepared { input, answer, forbids_final_newline } = self.prepared.get(index, || {
            let input = self.input(case)?;
            let answer = self.answer(case, &input)?;
            Ok(Prepared { forbids_final_newline: self.forbids_final_newline(case, &input, &answer)?, input, answer })
        })?;
        Ok(Question { forbids_final_newline, ..Question::new(case, input, answer) })
    }

    pub fn forbids_final_newline(&self, case: &Case, input: &Data, answer: &Data) -> io::Result<bool> {
        // The answers may only have lost theirs, which a reference can tell.
        let reference_omits_it = || {
            let current = self.stored_reference_answer(case, input);
            current.is_ok_and(|own| ends_in_newline(&own).is_ok_and(|ends| ends != Some(true)))
        };
        Ok(self.omits_final_newline(case)
            && ends_in_newline(answer)? == Some(false)
            && (self.problem.reference.is_none() || reference_omits_it()))
    }

    /// Keeps a case from being judged.
    pub fn reject(&self, index: usize, defect: Defect) {
        let _ = self.prepared.get(index, || Err(defect));
    }

    /// [`Self::verify_answer`] for one of the problem's cases, worked out once.
    pub fn verify(&self, index: usize) -> Result<(), Defect> {
        self.verified.get(index, || self.verify_answer(&self.question(index)?))
    }

    /// Fails if there is a reference, and its output is not right by the answer file.
    pub fn verify_answer(&self, question: &Question) -> Result<(), Defect> {
        if !question.case.has_answer || self.problem.reference.is_none() || self.problem.is_dialogue() {
            return Ok(());
        }
        let current = self.stored_reference_answer(question.case, &question.input)?;
        let ruling = check(&self.tools, question, &current)?;
        if ruling.verdict == Verdict::Ac {
            Ok(())
        } else {
            Err(stale_answer(&question.answer, &current, &ruling.message))
        }
    }

    /// Fails if a checker program rejects the reference's output even with that as the answer.
    pub fn verify_new_answer(&self, case: &Case, input: &Data, answer: &Data) -> Result<(), Defect> {
        if self.problem.is_dialogue() || self.problem.checker_of(case).programs().is_empty() {
            return Ok(());
        }
        let ruling = check(&self.tools, &Question::new(case, input.clone(), answer.clone()), answer)?;
        if ruling.rejects() {
            let (answer, why) = (answer.glimpse(), ruling.message);
            let message =
                format!("the reference gives {answer}, which the checker rejects, so it is not written: {why}");
            return Err(Defect::new(FindingKind::ReferenceFailed, message));
        }
        Ok(())
    }

    /// The case's input file or, for a recipe, what that makes.
    pub fn input(&self, case: &Case) -> Result<Data, Defect> {
        match &case.recipe {
            Some(recipe) if !case.input.exists() => self.generated(recipe),
            _ => Ok(Data::case_file(&case.input, self.problem)),
        }
    }

    /// The answer file, or what stands in for it.
    pub fn answer(&self, case: &Case, input: &Data) -> Result<Data, Defect> {
        match self.problem.missing_answers {
            _ if case.has_answer => Ok(Data::case_file(&case.answer, self.problem)),
            MissingAnswers::AreEmpty => Ok(Data::empty()),
            MissingAnswers::AreFaults | MissingAnswers::ComeFromReference => self.stored_reference_answer(case, input),
        }
    }

    pub fn generated(&self, recipe: &Recipe) -> Result<Data, Defect> {
        let fingerprint = Fingerprint::local("input", &self.tools).recipe(recipe).key.finish();
        self.stored("inputs", fingerprint, || self.tools.generate(recipe))
    }

    /// Runs the reference now, under the problem's limits.
    pub fn reference_answer(&self, case: &Case, input: &Data) -> Result<Data, Defect> {
        let program = match &self.problem.reference {
            Some(Tool::Program(source)) => self.tools.program(source, "reference")?,
            Some(Tool::Builtin(builtin)) => return solve(*builtin, input),
            None => {
                return Err(Defect::new(
                    FindingKind::MissingAnswer,
                    "there is no answer file, and no reference to make one",
                ));
            }
        };
        let limits = self.problem.limits_for(program.language_id());
        let question = Question::new(case, input.clone(), Data::empty());
        reference_output(&self.tools, &Contestant::new(Runnable::Program(program), limits), &question)
    }

    fn stored_reference_answer(&self, case: &Case, input: &Data) -> Result<Data, Defect> {
        if !matches!(self.problem.reference, Some(Tool::Program(_))) {
            return self.reference_answer(case, input);
        }
        // An interactor has its part in what the reference leaves behind.
        let aspects = [Aspect::Limits, Aspect::Running, Aspect::Checking];
        let session = self.tools.session;
        let mut fingerprint = Fingerprint::local("answer", &self.tools);
        fingerprint.problem(&aspects).case(case, &aspects).value(&session.options.fresh.then_some(session.started));
        self.stored("answers", fingerprint.key.add(input.digest()?).finish(), || {
            info!("case {}: running the reference, as no answer of its under these settings is stored", case.name);
            self.reference_answer(case, input)
        })
    }

    fn stored(&self, kind: &str, key: Digest, make: impl FnOnce() -> Result<Data, Defect>) -> Result<Data, Defect> {
        let cache = &self.tools.session.cache;
        let cached = match cache.find(kind, key) {
            Some(cached) => cached,
            None => {
                let data = make()?;
                cache.find_or_make(kind, key, |folder| {
                    let copied =
                        File::create(folder.join("data")).and_then(|mut file| io::copy(&mut data.open()?, &mut file));
                    copied.map(drop).context("cannot write in the cache")
                })?
            }
        };
        Ok(Data::File(cached.folder.join("data"), None))
    }

    /// One answer without a final newline is an editor's doing. Several, and none with one, are the problem's format.
    fn omits_final_newline(&self, case: &Case) -> bool {
        let in_every_answer = || {
            let answers = self.problem.whole().cases.iter().map(|case| Data::case_file(&case.answer, self.problem));
            let mut ends = answers.filter_map(|answer| ends_in_newline(&answer).ok()?);
            let omits = ends.try_fold(0, |count, ends| (!ends).then_some(count + 1)) > Some(1);
            if omits && self.problem.reference.is_none() {
                let note = "no answer ends in a newline, so no output may; to allow one, add it to an answer, or use \
                            --checker lines";
                self.tools.session.tell(Event::Note(note.into()));
            }
            omits
        };
        *self.problem.checker_of(case) == Checker::Compare(Comparison::Exact)
            && *self.answers_omit_final_newline.get_or_init(in_every_answer)
    }

    /// Whether the cache was deleted. If so, whatever went with it will be made again when it is next needed.
    pub fn recover(&self) -> bool {
        let cache = &self.tools.session.cache;
        if !cache.was_deleted() {
            return false;
        }
        // If this fails, the cases say that their files are missing.
        self.problem.copy_of.iter().for_each(|original| _ = problem::restore(original, cache));
        self.tools.forget_deleted();
        let is_gone = |data: &Data| matches!(data, Data::File(path, _) if !path.exists());
        let is_ours = |defect: &Defect| defect.kind == FindingKind::JudgeError;
        self.prepared
            .forget(|own| own.as_ref().map_or_else(is_ours, |own| is_gone(&own.input) || is_gone(&own.answer)));
        self.verified.forget(|own| own.as_ref().is_err_and(is_ours));
        true
    }

    /// Does `work` a second time if the first may have failed because the cache was deleted.
    pub fn despite_deletion<T>(&self, work: impl Fn() -> Result<T, Defect>) -> Result<T, Defect> {
        match work() {
            Err(defect) if defect.kind == FindingKind::JudgeError && self.recover() => work(),
            outcome => outcome,
        }
    }
}

pub fn stale_answer(answer: &Data, current: &Data, difference: &str) -> Defect {
    let (old, new) = (answer.glimpse(), current.glimpse());
    let place = if old == new { format!(" ({difference})") } else { String::new() };
    let message = format!("stale answer: the file says {old}, but the reference gives {new}{place}");
    Defect::new(FindingKind::StaleAnswer, message)
}
