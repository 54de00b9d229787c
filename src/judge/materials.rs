//! A case's input and answer, from files or from the problem's own programs.

use std::fs;
use std::io;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow};

use super::case::{Observed, Performance};
use super::checking::Question;
use super::run::{Contestant, Runnable};
use super::{Data, Defect, Judge};
use crate::builtin::SolveError;
use crate::files::digest::{Digest, Key};
use crate::model::{Builtin, Case, FindingKind, MissingAnswers, Recipe, Tool, Verdict};

pub(super) struct Materials {
    pub input: Data,
    pub answer: Data,
    /// Whether the reference disagrees with the answer file; asked only when that could change a verdict.
    pub staleness: OnceLock<Option<Defect>>,
    pub digest: OnceLock<Option<Digest>>,
}

impl Judge<'_> {
    pub(super) fn materials(&self, index: usize) -> Result<Arc<Materials>, Defect> {
        let case = &self.problem.cases[index];
        let prepare = || -> Result<Materials, Defect> {
            let input = self.input(case)?;
            let staleness = OnceLock::new();
            let answer = self.answer(case, &input)?;
            // The built-in reference is quick enough to vouch for every case.
            if case.has_answer && self.problem.builtin().is_some() {
                staleness.get_or_init(|| None);
                self.vouch(case, &input, &answer)?;
            }
            Ok(Materials { input, answer, staleness, digest: OnceLock::new() })
        };
        self.materials.get(index, || prepare().map(Arc::new))
    }

    /// Keeps a case from being judged.
    pub fn condemn(&self, index: usize, defect: Defect) {
        let _ = self.materials.get(index, || Err(defect));
    }

    /// Fails if the reference's output is not right by the case's answer.
    pub fn vouch(&self, case: &Case, input: &Data, answer: &Data) -> Result<(), Defect> {
        if self.problem.is_dialogue() {
            return Ok(());
        }
        let current = self.stored_reference_answer(case, input)?;
        let outcome = self.check(case, input, &current, answer)?;
        if outcome.verdict == Verdict::Ac {
            return Ok(());
        }
        Err(Self::stale(answer, &current, &outcome.message))
    }

    pub fn stale(answer: &Data, current: &Data, difference: &str) -> Defect {
        let (old, new) = (answer.glimpse(), current.glimpse());
        let place = if old == new { format!(" ({difference})") } else { String::new() };
        let message = format!("stale answer: the file says {old}, but the reference gives {new}{place}");
        Defect { kind: FindingKind::StaleAnswer, message }
    }

    /// The case's input file or, for a recipe, what that makes.
    pub fn input(&self, case: &Case) -> Result<Data, Defect> {
        match &case.recipe {
            Some(recipe) if !case.input.exists() => self.generated(recipe),
            _ => Ok(Data::File(case.input.clone())),
        }
    }

    pub fn generated(&self, recipe: &Recipe) -> Result<Data, Defect> {
        let mut key = Key::new("input");
        key.add(self.tool_digest(&recipe.generator)?).setting(&recipe.arguments);
        self.stored("inputs", &key, || self.generate(recipe))
    }

    fn stored(&self, kind: &str, key: &Key, make: impl FnOnce() -> Result<Data, Defect>) -> Result<Data, Defect> {
        let cache = &self.session.cache;
        let entry = match cache.find(kind, key.finish()) {
            Some(entry) => entry,
            None => {
                let (data, draft) = (make()?, cache.draft()?);
                let copied = fs::File::create(draft.folder.join("data"))
                    .and_then(|mut file| io::copy(&mut data.open()?, &mut file));
                copied.context("cannot write in the cache")?;
                cache.keep(kind, key.finish(), draft)?
            }
        };
        Ok(Data::File(entry.folder.join("data")))
    }

    fn reference(&self) -> Result<&Tool, Defect> {
        let message = "there is no answer file, and no reference to make one".into();
        self.problem.reference.as_ref().ok_or(Defect { kind: FindingKind::MissingAnswer, message })
    }

    /// Runs the reference now, under the problem's limits.
    pub fn reference_answer(&self, case: &Case, input: &Data) -> Result<Data, Defect> {
        let source = match self.reference()? {
            Tool::Builtin(builtin) => return solve(*builtin, input),
            Tool::Program(source) => source,
        };
        let program = self.tool(source, "reference")?;
        let limits = self.problem.limits_for(program.language_id());
        let question = Question { case, input, answer: &Data::empty(), feedback: &[] };
        let mut seen = Observed::new(case);
        let contestant = Contestant::new(Runnable::Program(program), limits);
        let stop = || self.session.stopped();
        match self.perform(&contestant, question, &stop, &mut seen)? {
            // Nothing checks this output, so it must be above suspicion.
            Performance::Output(output, _) => match seen.shortage.filter(|shortage| shortage.is_evident) {
                Some(shortage) => Err(anyhow!("the reference's output is in doubt, as {shortage}").into()),
                None => Ok(output),
            },
            Performance::Ruled(ruling) => {
                let last_line = seen.detail.stderr.as_ref().and_then(|stderr| stderr.lines().last());
                let stderr = last_line.map(|line| format!("; {}", line.trim())).unwrap_or_default();
                let passes = |contestant: &Contestant, input: &Data| {
                    let again =
                        self.perform(contestant, Question { input, ..question }, &stop, &mut Observed::new(case));
                    matches!(again, Ok(Performance::Output(..)))
                };
                let cause = self.blame_untidy_input(&contestant, input, ruling.verdict, passes);
                let cause = cause.map(|sentence| format!("; {sentence}")).unwrap_or_default();
                let message = format!("the reference got {}: {}{stderr}{cause}", ruling.verdict, ruling.message);
                Err(Defect { kind: FindingKind::ReferenceFailed, message })
            }
        }
    }

    pub(super) fn stored_reference_answer(&self, case: &Case, input: &Data) -> Result<Data, Defect> {
        let reference = self.reference()?;
        if let Tool::Builtin(builtin) = reference {
            return solve(*builtin, input);
        }
        let mut key = self.conditions(case)?;
        key.setting(&self.session.settings.fresh.then_some(self.session.started));
        key.add(self.tool_digest(reference)?).add(input.digest()?);
        self.stored("answers", &key, || self.reference_answer(case, input))
    }

    /// The answer file, or what stands in for it.
    pub fn answer(&self, case: &Case, input: &Data) -> Result<Data, Defect> {
        match self.problem.missing_answers {
            _ if case.has_answer => Ok(Data::File(case.answer.clone())),
            MissingAnswers::AreEmpty => Ok(Data::empty()),
            MissingAnswers::AreFaults | MissingAnswers::ComeFromReference => self.stored_reference_answer(case, input),
        }
    }
}

pub(super) fn solve(builtin: Builtin, input: &Data) -> Result<Data, Defect> {
    match builtin.solve(&mut input.open()?) {
        Ok(answer) => Ok(Data::Bytes(answer.as_bytes().into())),
        Err(SolveError::Invalid(why)) => Err(Defect { kind: FindingKind::InvalidInput, message: why.to_string() }),
        Err(SolveError::Io(error)) => Err(error.into()),
    }
}
