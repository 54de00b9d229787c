//! A case's input and answer, from files or from the problem's own programs.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow};
use log::info;

use super::case::checking::{Expected, check, check_files, check_stderr, ends_in_newline, stderr_comparison};
use super::case::passes::reference_output;
use super::case::run::{Contestant, Runnable};
use super::data::{Data, Defect, Output};
use super::fingerprint::{Aspect, Fingerprint};
use super::session::Event;
use super::suite::Trial;
use super::tools::{Tools, solve};
use crate::checker;
use crate::exec::sealed_copy;
use crate::files::digest::Digest;
use crate::files::memo::Memo;
use crate::files::{text, tree};
use crate::model::{
    Case, Checker, Comparison, ExitCodes, FindingKind, MissingAnswers, Original, Recipe, Tool, Verdict,
};
use crate::problem::{self, Problem};

/// An [`Expected`] without its case.
#[derive(Clone)]
struct Prepared {
    input: Data,
    answer: Data,
    exit_code: Option<i32>,
    stderr: Option<Data>,
    forbids_final_newline: bool,
}

pub struct CaseData<'a> {
    tools: Arc<Tools<'a>>,
    problem: &'a Problem,
    /// By case: the input and the answers, prepared on first use.
    prepared: Memo<usize, Result<Prepared, Defect>>,
    /// By case: what the reference says of its answer file.
    verified: Memo<usize, Result<(), Defect>>,
    answers_omit_final_newline: OnceLock<bool>,
    /// The reference on the unit tests.
    reference: Memo<(), Result<Arc<Trial>, Defect>>,
}

impl<'a> CaseData<'a> {
    pub fn new(tools: Arc<Tools<'a>>) -> Self {
        let (prepared, verified, answers_omit_final_newline, reference) = Default::default();
        Self { problem: tools.problem, tools, prepared, verified, answers_omit_final_newline, reference }
    }

    /// What is expected on the problem's case at `index`.
    pub fn expected(&self, index: usize) -> Result<Expected<'a>, Defect> {
        let case = &self.problem.cases[index];
        let Prepared { input, answer, exit_code, stderr, forbids_final_newline } = self.prepared.get(index, || {
            let Expected { input, answer, exit_code, stderr, forbids_final_newline, .. } =
                self.expected_from_files(case, self.input(case)?)?;
            Ok(Prepared { input, answer, exit_code, stderr, forbids_final_newline })
        })?;
        Ok(Expected { exit_code, stderr, forbids_final_newline, ..Expected::new(case, input, answer) })
    }

    /// What the case's files expect. The reference stands in for missing files.
    pub fn expected_from_files<'c>(&self, case: &'c Case, input: Data) -> Result<Expected<'c>, Defect> {
        if case.test.is_some() {
            return Ok(Expected::new(case, input, Data::empty()));
        }
        let problem = self.problem;
        let may_ask = problem.can_ask_reference();
        let reference = || self.stored_reference_output(case, &input);
        let exit_code = match (problem.exit_codes, case.exit_code) {
            (ExitCodes::Any, _) => problem.stated_exit_code(case),
            (ExitCodes::Reference, None) if may_ask => Some(reference()?.exit_code),
            (_, stated) => Some(stated.unwrap_or(0)),
        };
        let stderr = match &case.stderr {
            Some(path) => Some(Data::case_file(path, problem)),
            None if problem.check_stderr && may_ask && !case.has_answer => Some(reference()?.stderr),
            None => None,
        };
        let answer = self.answer(case, &input)?;
        if let Some(comparison) = problem.checker_of(case).comparison() {
            checker::validate(comparison, &|| answer.open())?;
        }
        if let Some(stderr) = &stderr {
            let validated = checker::validate(stderr_comparison(&self.tools, case), &|| stderr.open());
            validated.map_err(|error| Defect::from(error).about(case.companion("err")))?;
        }
        let forbids_final_newline = self.forbids_final_newline(case, &input, &answer)?;
        Ok(Expected { exit_code, stderr, forbids_final_newline, ..Expected::new(case, input, answer) })
    }

    /// Expects exactly this output of the reference.
    pub fn expected_from_output<'c>(
        &self,
        case: &'c Case,
        input: Data,
        output: Output,
    ) -> Result<Expected<'c>, Defect> {
        Ok(Expected {
            exit_code: (self.problem.exit_codes != ExitCodes::Any).then_some(output.exit_code),
            stderr: self.problem.check_stderr.then_some(output.stderr),
            forbids_final_newline: self.forbids_final_newline(case, &input, &output.text)?,
            ..Expected::new(case, input, output.text)
        })
    }

    fn forbids_final_newline(&self, case: &Case, input: &Data, answer: &Data) -> io::Result<bool> {
        // The answers may have lost their final newline by accident, which a reference can tell.
        let reference_omits_it = || {
            let current = self.stored_reference_output(case, input);
            current.is_ok_and(|output| ends_in_newline(&output.text).is_ok_and(|ends| ends != Some(true)))
        };
        Ok(self.omits_final_newline(case)
            && ends_in_newline(answer)? == Some(false)
            && (self.problem.reference.is_none() || reference_omits_it()))
    }

    /// Fails if the case's files in the cache have changed since they were checked.
    pub fn rule_out_damage(&self, expected: &Expected) -> Result<(), Defect> {
        match expected.files().any(|path| self.tools.session.cache.has_changed(path)) {
            true => Err(anyhow!("the case's files in the cache changed during the run; run again").into()),
            false => Ok(()),
        }
    }

    /// Keeps a case from being judged.
    pub fn reject(&self, index: usize, defect: Defect) {
        let _ = self.prepared.get(index, || Err(defect));
    }

    /// [`Self::verify_answer`] for one of the problem's cases, worked out once.
    pub fn verify(&self, index: usize) -> Result<(), Defect> {
        self.verified.get(index, || self.verify_answer(&self.expected(index)?))
    }

    /// Fails if there is a reference, and its output is not right by the answer files.
    pub fn verify_answer(&self, expected: &Expected) -> Result<(), Defect> {
        if expected.case.test.is_some() {
            return self.verify_test(expected.case);
        }
        let is_beyond_builtin = self.problem.builtin.is_some() && !expected.case.is_plain();
        if !expected.case.has_answer || !self.problem.can_ask_reference() || is_beyond_builtin {
            return Ok(());
        }
        let current = self.stored_reference_output(expected.case, &expected.input)?;
        self.verify_files(expected, &current)?;
        let ruling = check(&self.tools, expected, &current.text)?;
        if ruling.verdict != Verdict::Ac {
            return Err(stale_answer(&expected.answer, &current.text, &ruling.message));
        }
        if let (Some(ruling), Some(old)) = (check_stderr(&self.tools, expected, &current)?, &expected.stderr) {
            return Err(stale_answer(old, &current.stderr, &ruling.message).about(expected.case.companion("err")));
        }
        match expected.exit_code {
            Some(old) if old != current.exit_code => Err(stale_exit_code(expected.case, old, current.exit_code)),
            _ => Ok(()),
        }
    }

    /// Fails if there is a reference, and it does not pass this unit test as a submission would have to.
    fn verify_test(&self, case: &Case) -> Result<(), Defect> {
        let Some(Tool::Program(source)) =
            self.problem.reference.as_ref().filter(|_| self.problem.suite_fault.is_none())
        else {
            return Ok(());
        };
        let start = || Ok(Trial::new(self.problem.as_tool(source), self.tools.program(source, "reference")?).into());
        let result = self.reference.get((), start)?.result(&self.tools, case, &|| self.tools.session.stopped())?;
        if result.verdict == Verdict::Ac {
            return Ok(());
        }
        let why = result.message.lines().next().unwrap_or_default();
        let message = format!(
            "the reference gets {} on {} ({why}); mend one of the two, or leave the test out",
            result.verdict, case.name
        );
        let file = tree::folder_of(&case.input).to_owned();
        Err(Defect { verdict: Some(result.verdict), ..Defect::new(FindingKind::ReferenceFailed, message).about(file) })
    }

    /// Fails if the reference, whose output this is, does not write what the case's `writes` ask for.
    pub fn verify_files(&self, expected: &Expected, output: &Output) -> Result<(), Defect> {
        let Some(ruling) = check_files(&self.tools, expected, output)? else { return Ok(()) };
        Err(Defect::new(FindingKind::StaleAnswer, format!("the reference gets {}: {}", ruling.verdict, ruling.message)))
    }

    /// Fails if a checker program rejects the reference's output even with that as the answer.
    pub fn verify_new_answer(&self, case: &Case, input: &Data, answer: &Data) -> Result<(), Defect> {
        if self.problem.is_dialogue() || self.problem.checker_of(case).programs().is_empty() {
            return Ok(());
        }
        let ruling = check(&self.tools, &Expected::new(case, input.clone(), answer.clone()), answer)?;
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
        let input = match (&case.texts, &case.recipe) {
            (Some(texts), _) => Data::of_text(&texts.input),
            (None, Some(recipe)) if !case.input.exists() => self.generated(recipe)?,
            _ if !case.has_input => Data::empty(),
            _ => Data::case_file(&case.input, self.problem),
        };
        Ok(self.in_whole_lines(input)?)
    }

    /// The data with LF after each line, if the problem asks for that.
    fn in_whole_lines(&self, data: Data) -> io::Result<Data> {
        let lacks_newline = self.problem.adds_final_newline && ends_in_newline(&data)? == Some(false);
        if !(lacks_newline || (self.problem.adds_final_newline && data.holds("\r"))) {
            return Ok(data);
        }
        let end: &[u8] = if lacks_newline { b"\n" } else { b"" };
        Ok(Data::Anonymous(sealed_copy(text::plain(data.open()?).chain(end))?.into()))
    }

    /// The answer file, or what stands in for it.
    pub fn answer(&self, case: &Case, input: &Data) -> Result<Data, Defect> {
        match (case.recipe_of_answer(), self.problem.missing_answers) {
            _ if case.has_answer => Ok(self.in_whole_lines(Data::answer_of(case, self.problem))?),
            (Some(recipe), _) => Ok(self.in_whole_lines(self.made_by(recipe)?.stderr)?),
            (None, MissingAnswers::AreEmpty) => Ok(Data::empty()),
            (None, MissingAnswers::AreFaults | MissingAnswers::ComeFromReference) => {
                self.ensure_output_can_be_answer(case)?;
                Ok(self.stored_reference_output(case, input)?.text)
            }
        }
    }

    /// Fails where an answer is a list of patterns, which the reference's output is not.
    pub fn ensure_output_can_be_answer(&self, case: &Case) -> Result<(), Defect> {
        if self.problem.checker_of(case).comparison() == Some(Comparison::Regex) {
            let message = "there is no answer file, and no reference can write the patterns of the regex checker";
            return Err(Defect::new(FindingKind::MissingAnswer, message));
        }
        Ok(())
    }

    pub fn generated(&self, recipe: &Recipe) -> Result<Data, Defect> {
        Ok(self.made_by(recipe)?.text)
    }

    fn made_by(&self, recipe: &Recipe) -> Result<Output, Defect> {
        let fingerprint = Fingerprint::local("input", &self.tools).recipe(recipe).key.finish();
        self.stored("generated", fingerprint, || self.tools.generate(recipe))
    }

    /// Runs the reference now, under the problem's limits.
    pub fn reference_output(&self, case: &Case, input: &Data) -> Result<Output, Defect> {
        let program = match &self.problem.reference {
            Some(Tool::Program(source)) => self.tools.program(source, "reference")?,
            Some(Tool::Builtin(builtin)) => return solve(*builtin, input).map(Output::from),
            None => {
                let message = "there is no answer file, and no reference to make one";
                return Err(Defect::new(FindingKind::MissingAnswer, message));
            }
        };
        let limits = self.problem.limits_for(program.language_id());
        self.output_of(&Contestant::new(Runnable::Program(program), limits), case, input)
    }

    /// The output of a program that stands for the reference.
    pub fn output_of(&self, program: &Contestant, case: &Case, input: &Data) -> Result<Output, Defect> {
        let exit_code = self.problem.stated_exit_code(case);
        reference_output(
            &self.tools,
            program,
            &Expected { exit_code, ..Expected::new(case, input.clone(), Data::empty()) },
        )
    }

    pub fn stored_reference_output(&self, case: &Case, input: &Data) -> Result<Output, Defect> {
        // Written files are not stored.
        if !matches!(self.problem.reference, Some(Tool::Program(_))) || !case.writes.is_empty() {
            return self.reference_output(case, input);
        }
        // An interactor affects the reference's output, so checking is part of the key.
        let aspects = [Aspect::Limits, Aspect::Running, Aspect::Checking];
        let session = self.tools.session;
        let mut fingerprint = Fingerprint::local("answer", &self.tools);
        fingerprint.problem(&aspects).case(case, &aspects).value(&session.options.fresh.then_some(session.started));
        self.stored("outputs", fingerprint.key.add(input.digest()?).finish(), || {
            info!(
                target: case.log(),
                "case {}: running the reference, as no answer for these settings is stored",
                case.name
            );
            self.reference_output(case, input)
        })
    }

    fn stored(&self, kind: &str, key: Digest, make: impl FnOnce() -> Result<Output, Defect>) -> Result<Output, Defect> {
        let cache = &self.tools.session.cache;
        let cached = match cache.find(kind, key) {
            Some(cached) => cached,
            None => {
                let Output { text, exit_code, stderr, .. } = make()?;
                let write = |folder: &Path| {
                    io::copy(&mut text.open()?, &mut File::create(folder.join("data"))?)?;
                    io::copy(&mut stderr.open()?, &mut File::create(folder.join("stderr"))?)?;
                    fs::write(folder.join("exit code"), exit_code.to_string())
                };
                cache.find_or_make(kind, key, |folder| write(folder).context("cannot write in the cache"))?
            }
        };
        let exit_code = fs::read_to_string(cached.folder.join("exit code"))?.parse().map_err(anyhow::Error::from)?;
        let [text, stderr] = ["data", "stderr"].map(|name| Data::File(cached.folder.join(name), None));
        Ok(Output { text, exit_code, stderr, files: Vec::new() })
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
            && case.texts.is_none()
            && *self.answers_omit_final_newline.get_or_init(in_every_answer)
    }

    /// Whether the cache was deleted or damaged. If so, whatever was lost will be made again when it is next needed.
    pub fn recover(&self) -> bool {
        let cache = &self.tools.session.cache;
        if !cache.was_disturbed() {
            return false;
        }
        // If this fails, the cases say that their files are missing.
        let originals = self.problem.copy_of.clone().into_iter().chain(self.problem.archive.clone().map(Original::Zip));
        originals.for_each(|original| _ = problem::restore(&original, cache));
        self.tools.forget_lost();
        self.reference.forget(|_| true);
        let is_gone = |data: &Data| matches!(data, Data::File(path, _) if !path.exists() || cache.has_changed(path));
        let is_ours = |defect: &Defect| defect.kind == FindingKind::JudgeError;
        self.prepared.forget(|prepared| {
            prepared.as_ref().map_or_else(is_ours, |prepared| {
                [&prepared.input, &prepared.answer].into_iter().chain(&prepared.stderr).any(is_gone)
            })
        });
        self.verified.forget(|outcome| outcome.as_ref().is_err_and(is_ours));
        true
    }

    /// Does `work` a second time if the first may have failed because the cache was deleted or damaged.
    pub fn despite_damage<T>(&self, work: impl Fn() -> Result<T, Defect>) -> Result<T, Defect> {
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

pub fn stale_exit_code(case: &Case, old: i32, new: i32) -> Defect {
    let message = format!("stale exit code: the file says {old}, but the reference ends with {new}");
    Defect::new(FindingKind::StaleAnswer, message).about(case.companion("rc"))
}
