//! `stress`: generated inputs, small first, until a solution fails on one.

mod cuts;
mod sizes;
mod variety;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use rayon::prelude::*;

use self::sizes::{FIRST_CLOSING_INDEX, Sizes};
use self::variety::Variety;
use crate::files::{text, tree};
use crate::judge::{
    Contestant, Data, Defect, Event, Expected, Judge, MistakeFinder, Output, Session, attempt, debug, endings,
    try_checker_on,
};
use crate::model::{
    Builtin, Case, CaseResult, Comparison, Finding, FindingKind, MissingAnswers, ProblemReport, Recipe, Stress,
    Submission, Tool, Verdict,
};
use crate::problem::Problem;
use crate::problem::find::locate;

/// Further seeds that shrinking tries at each smaller size.
const RETRIES_PER_SIZE: u64 = 40;
const LEAST_TIME_TO_SHRINK: Duration = Duration::from_secs(10);
const LARGEST_INPUT_REPORTED: u64 = 64 << 10;
/// The problem's cases up to this size, and so many generated inputs, tell one known mistake from another.
const LARGEST_WITNESS: u64 = 2 << 10;
const GENERATED_WITNESSES: u64 = 24;

pub struct Options {
    pub budget: Duration,
    pub seed: u64,
    pub max_size: u64,
    /// The arguments for a generator program, with `{seed}` and `{size}`.
    pub arguments: Vec<String>,
    pub save: Option<PathBuf>,
}

struct Trial {
    input: Data,
    answer: Output,
    result: CaseResult,
}

struct Search<'a> {
    judge: &'a Judge<'a>,
    generator: &'a Tool,
    contestant: Contestant,
    /// One placeholder case stands for every generated input.
    case: Case,
    options: &'a Options,
}

pub fn run(session: &Session, problem: &Problem, solution: &Submission, options: &Options) -> Result<ProblemReport> {
    let name = &problem.name;
    ensure!(
        problem.checker.comparison() != Some(Comparison::Regex),
        "a generated input has no patterns for the regex checker; name another with --checker"
    );
    let Some(generator) = &problem.generator else {
        let usual = "put one such as gen.py beside the source, or name one with --generator";
        bail!(
            "{name} has no generator; {}",
            locate::builtin_advice("stress", solution.path.as_ref()).as_deref().unwrap_or(usual)
        )
    };
    if let Some(input) = &options.save {
        ensure!(
            input.extension().is_some_and(|extension| extension == "in"),
            "--save {}: the name must end in .in",
            input.display()
        );
        for path in ["in", "out", "rc", "err"].map(|extension| input.with_extension(extension)) {
            ensure!(!path.exists(), "--save: {} exists already; remove it or choose another name", path.display());
        }
    }
    let judge = Judge::new(session, problem, &[])?;
    let sought = match Answers::of(problem) {
        Answers::None => Some("only crashes and exceeded limits are found"),
        Answers::Own => Some("the checker gets the program's own output as the answer"),
        Answers::Empty | Answers::OfReference => None,
    };
    if let Some(sought) = sought {
        let message = format!("there is no reference such as brute.py, so {sought}");
        judge.note(Finding::new(FindingKind::Guess, Path::new(&solution.path), message).into_note());
    }
    Ok(search(&judge, generator, solution, options))
}

/// What the output on a generated input is held against.
#[derive(Clone, Copy, PartialEq)]
enum Answers {
    OfReference,
    /// The checker needs none.
    Empty,
    /// With these, a checker program can still tell an output that is invalid.
    Own,
    None,
}

impl Answers {
    fn of(problem: &Problem) -> Self {
        match problem.missing_answers {
            MissingAnswers::AreEmpty => Self::Empty,
            _ if problem.reference.is_some() => Self::OfReference,
            _ if problem.checker.programs().is_empty() => Self::None,
            _ => Self::Own,
        }
    }
}

fn search(judge: &Judge, generator: &Tool, solution: &Submission, options: &Options) -> ProblemReport {
    let (session, problem) = (judge.session, judge.problem);
    let compared_nothing = Answers::of(problem) == Answers::None;
    let (mut stress, mut cases) = (Stress { seed: options.seed, compared_nothing, ..Stress::default() }, Vec::new());
    let lighter = debug::without_slow_checks(judge, solution);
    let submission = match judge.contestant(solution, false) {
        Err(report) => *report,
        Ok(contestant) => {
            let case = Case::new("generated", PathBuf::new(), PathBuf::new(), Answers::of(problem) == Answers::Own);
            let search = Search { judge, generator, contestant, case, options };
            let mut report = judge.graded(solution, search.contestant.built_as(), Vec::new());
            report.score = None;
            match search.find(&mut stress) {
                Err(_) | Ok(None) if session.stopped() => report.verdict = Verdict::Skip,
                Err(defect) => (report.verdict, report.message) = (Verdict::Je, defect.message),
                Ok(None) => {}
                Ok(Some(trial)) => {
                    let is_final = lighter.is_none() || debug::objection_to_case(&trial.result).is_none();
                    if let Some(Err(defect)) =
                        options.save.as_deref().filter(|_| is_final).map(|path| search.save(&trial, path))
                    {
                        judge.note(Finding::new(defect.kind, &problem.root, defect.message));
                    }
                    cases.push(judge.describe(&search.case, Some(trial.input.clone())));
                    stress.input = trial.input.bytes(LARGEST_INPUT_REPORTED).map(|bytes| text::decode_lines(&bytes));
                    (report.verdict, report.message) = (trial.result.verdict, trial.result.message.clone());
                    report.hint = search.hint(&trial).or_else(|| trial.result.detail.as_ref()?.hint.clone());
                    report.cases = vec![trial.result];
                }
            }
            report
        }
    };
    if let (Some(lighter), Some(finding)) = (lighter, debug::objection(&submission)) {
        judge.note(finding);
        return search(judge, generator, &lighter, options);
    }
    ProblemReport { cases, stress: Some(stress), submissions: vec![submission], ..judge.report(Vec::new()) }
}

impl Search<'_> {
    fn generate(&self, index: u64, size: u64) -> Result<Data, Defect> {
        if let Tool::Builtin(builtin) = self.generator {
            let make = if index < FIRST_CLOSING_INDEX { Builtin::stress_input } else { Builtin::largest_input };
            return Ok(Data::Bytes(make(*builtin, self.options.seed, index).into()));
        }
        // The seed stays below 2^31, so that any generator can parse it.
        let seed = self.options.seed.wrapping_mul(1_000_003).wrapping_add(index) % (1 << 31);
        let fill = |word: &String| word.replace("{seed}", &seed.to_string()).replace("{size}", &size.to_string());
        let recipe = Recipe::new(self.generator.clone(), self.options.arguments.iter().map(fill).collect());
        let input = self.judge.tools.generate(&recipe)?.text;
        if let Err(defect) = self.judge.tools.validate(&self.case, &input) {
            let arguments = recipe.arguments.join(" ");
            let message = format!("the generator's input for {arguments:?} is invalid: {}", defect.message);
            return Err(Defect { message, ..defect });
        }
        Ok(input)
    }

    fn answer(&self, input: &Data) -> Result<Output, Defect> {
        match Answers::of(self.judge.problem) {
            Answers::OfReference => self.judge.data.reference_output(&self.case, input),
            // A program that fails here will fail in its trial too.
            Answers::Own => {
                Ok(self.judge.data.output_of(&self.contestant, &self.case, input).unwrap_or(Data::empty().into()))
            }
            Answers::Empty | Answers::None => Ok(Data::empty().into()),
        }
    }

    fn attempt(&self, input: Data, stop: &(dyn Fn() -> bool + Sync)) -> Result<Trial, Defect> {
        let answer = self.answer(&input)?;
        let expected = self.judge.data.expected_from_output(&self.case, input.clone(), answer.clone())?;
        let result = match attempt(&self.judge.tools, &self.contestant, &expected, stop) {
            // Many checkers give up on an invalid answer, so this input may well be the one that is sought.
            Err(defect) if Answers::of(self.judge.problem) == Answers::Own && !stop() => {
                let message = format!("with the program's output as the answer, {}", defect.message);
                self.judge.defective(&self.case, Defect { message, ..defect })
            }
            result => result?,
        };
        Ok(Trial { input, answer, result })
    }

    /// Builds the generator and the reference outside the time budget, and tries them and the checker.
    fn prepare(&self) -> Result<(), Defect> {
        let input = self.generate(0, 1)?;
        let is_blank_at = |index| self.generate(index, self.options.max_size).is_ok_and(|input| input.is_blank());
        if input.is_blank() && (1..4).all(is_blank_at) {
            return Err(anyhow!("the generator prints nothing; it must print an input on standard output").into());
        }
        match self.answer(&input) {
            // The program's own output may be wrong, and would then cast doubt on the checker.
            Ok(_) if Answers::of(self.judge.problem) == Answers::Own => {}
            Ok(answer) => try_checker_on(self.judge, [Expected::new(&self.case, input, answer.text)].into_iter()),
            Err(defect) if !sizes::is_overrun(&defect) => return Err(defect),
            Err(_) => {}
        }
        Ok(())
    }

    /// The first failure, shrunk. When the time is up, the sizes that were not reached still get their turn.
    fn find(&self, stress: &mut Stress) -> Result<Option<Trial>, Defect> {
        let (session, budget) = (self.judge.session, self.options.budget);
        self.prepare()?;
        let deadline = Instant::now() + budget;
        let (sizes, variety, seconds_shown) =
            (Sizes::up_to(self.options.max_size), Variety::default(), AtomicU64::new(0));
        session.tell(Event::Planned(budget.as_secs().max(1) as usize));
        let mut failure = self.try_inputs(&sizes, &variety, &mut stress.passed, |turn| {
            let seconds = (budget - deadline.saturating_duration_since(Instant::now())).as_secs();
            if let step @ 1.. = seconds.saturating_sub(seconds_shown.fetch_max(seconds, Ordering::Relaxed)) {
                session.tell(Event::Advanced(step as usize));
                session.tell(Event::Doing(format!("{turn} inputs")));
            }
            (turn == 0 || Instant::now() < deadline).then(|| (turn, sizes.at(turn)))
        });
        if failure.is_none() {
            session.tell(Event::Doing("the largest sizes".into()));
            // A built-in generator chooses its own sizes, and has one largest.
            let closing = match self.generator {
                Tool::Builtin(_) => Sizes::up_to(1).closing(0),
                Tool::Program(_) => sizes.closing(stress.passed),
            };
            let next = |turn: u64| closing.get(turn as usize).copied().filter(|&(_, size)| sizes.allows(size));
            failure = self.try_inputs(&sizes, &variety, &mut stress.passed, next);
        }
        stress.distinct = Some(variety.distinct_before(if failure.is_some() { stress.passed } else { u64::MAX }));
        let Some((size, outcome)) = failure else { return self.review(stress, sizes).map(|()| None) };
        let trial = outcome?;
        session.tell(Event::Doing("shrinking".into()));
        stress.found_bytes = Some(trial.input.len());
        Ok(Some(self.shrink(trial, size)))
    }

    /// Tries the index and size that `next` gives for each turn, on all cores, and counts those that pass. Returns the
    /// size and outcome of the earliest turn that fails, so that a seed gives one result at any number of jobs.
    fn try_inputs(
        &self,
        sizes: &Sizes,
        variety: &Variety,
        passed: &mut u64,
        next: impl Fn(u64) -> Option<(u64, u64)> + Sync,
    ) -> Option<(u64, Result<Trial, Defect>)> {
        let (session, passed_before) = (self.judge.session, *passed);
        let (turns, passes, earliest) = (AtomicU64::new(0), AtomicU64::new(0), AtomicU64::new(u64::MAX));
        let found = Mutex::new(Vec::new());
        session.pool.broadcast(|_| {
            while let turn = turns.fetch_add(1, Ordering::Relaxed)
                && let stop = (|| session.stopped() || turn > earliest.load(Ordering::Relaxed))
                && !stop()
                && let Some((index, size)) = next(turn)
            {
                match self.generate(index, size).and_then(|input| self.attempt(input, &stop)) {
                    Ok(trial) if matches!(trial.result.verdict, Verdict::Ac | Verdict::Skip) => {
                        passes.fetch_add(1, Ordering::Relaxed);
                        variety.add(&trial.input, passed_before + turn);
                    }
                    Err(defect) if sizes::is_overrun(&defect) => sizes.stay_below(size, defect),
                    outcome => {
                        earliest.fetch_min(turn, Ordering::Relaxed);
                        found.lock().expect("no panic holds this lock").push((turn, size, outcome));
                    }
                }
            }
        });
        *passed += passes.into_inner().min(earliest.into_inner());
        let found = found.into_inner().expect("no panic holds this lock").into_iter();
        found.min_by_key(|(turn, ..)| *turn).map(|(_, size, outcome)| (size, outcome))
    }

    /// After a search that found nothing, warns if the search was weak, and fails if it tested nothing.
    fn review(&self, stress: &Stress, sizes: Sizes) -> Result<(), Defect> {
        let place = |tool: Option<&Tool>| PathBuf::from(tool.map(Tool::name).unwrap_or_default());
        match sizes.smallest_overrun() {
            Some((_, defect)) if stress.passed == 0 => return Err(defect),
            Some((size, Defect { kind, message, .. })) => {
                let message = format!("sizes stopped growing, as at size {size} {message}");
                self.judge.note(Finding::new(kind, &place(self.judge.problem.reference.as_ref()), message).into_note());
            }
            None => {}
        }
        if let Some(warning) = variety::objection(stress)?.filter(|_| self.generator.builtin().is_none()) {
            self.judge.note(Finding::new(FindingKind::WeakGenerator, &place(Some(self.generator)), warning));
        }
        Ok(())
    }

    fn shrink(&self, mut best: Trial, mut size: u64) -> Trial {
        let (session, verdict) = (self.judge.session, best.result.verdict);
        let deadline = Instant::now() + self.options.budget.max(LEAST_TIME_TO_SHRINK);
        let stop = || session.stopped() || Instant::now() > deadline;
        let fails_alike = |input: Data| self.attempt(input, &stop).ok().filter(|trial| trial.result.verdict == verdict);
        if matches!(self.generator, Tool::Program(_)) {
            // Indices far past any that the search reached give new seeds.
            let smaller = |size: u64, bytes: u64| {
                let retries = (0..RETRIES_PER_SIZE).into_par_iter().filter(|_| !stop());
                let inputs =
                    retries.filter_map(|retry| self.generate((1 << 30) + size * RETRIES_PER_SIZE + retry, size).ok());
                inputs.filter(|input| input.len() < bytes).find_map_first(fails_alike)
            };
            while let Some((trial, at)) = [size / 2, size - 1]
                .into_iter()
                .filter(|&at| at > 0)
                .find_map(|at| Some((session.pool.install(|| smaller(at, best.input.len()))?, at)))
            {
                (best, size) = (trial, at);
            }
        }
        while let Some(input) = best.input.bytes(text::MAX_TEXT_BYTES) {
            let decoded = text::decode_lines(&input);
            let mut candidates = match self.judge.problem.validators.first().map(|validator| &validator.program) {
                Some(Tool::Builtin(builtin)) => builtin.smaller(&input),
                Some(Tool::Program(_)) => cuts::of(&decoded),
                // Only a validator can tell whether a cut input is still an input.
                None => break,
            };
            let batches = std::iter::repeat_with(|| candidates.by_ref().take(2 * session.jobs).collect::<Vec<_>>());
            let smaller = batches.take_while(|batch| !batch.is_empty() && !stop()).find_map(|batch| {
                let inputs = batch.into_par_iter().map(|bytes| Data::Bytes(bytes.into()));
                session.pool.install(|| {
                    inputs
                        .filter(|input| self.judge.tools.validate(&self.case, input).is_ok())
                        .find_map_first(fails_alike)
                })
            });
            let Some(trial) = smaller else { break };
            best = trial;
        }
        best
    }

    fn hint(&self, failure: &Trial) -> Option<String> {
        let judge = self.judge;
        let builtin = if failure.result.verdict == Verdict::Wa { judge.problem.builtin? } else { return None };
        let cases = judge.problem.cases.iter();
        let written = cases.filter_map(|case| Data::case_file(&case.input, judge.problem).bytes(LARGEST_WITNESS));
        let generated = (0..GENERATED_WITNESSES).map(|index| builtin.stress_input(self.options.seed, index));
        let inputs: Vec<_> =
            failure.input.bytes(text::MAX_TEXT_BYTES).into_iter().chain(written).chain(generated).collect();
        let witness = |(number, input): (usize, Vec<u8>)| {
            let trial = self.attempt(Data::Bytes(input.into()), &|| judge.session.stopped()).ok()?;
            Some((Case { name: number.to_string().into(), ..self.case.clone() }, trial))
        };
        let trials: Vec<_> =
            judge.session.pool.install(|| inputs.into_par_iter().enumerate().map(witness).collect::<Option<_>>())?;
        let trials = trials
            .iter()
            .map(|(case, trial)| (Expected::new(case, trial.input.clone(), trial.answer.text.clone()), &trial.result));
        MistakeFinder::new(builtin).hint(trials.collect())
    }

    fn save(&self, trial: &Trial, path: &Path) -> Result<(), Defect> {
        let mut files = vec![("in", trial.input.clone())];
        if matches!(Answers::of(self.judge.problem), Answers::OfReference | Answers::Empty) {
            files.push(("out", trial.answer.text.clone()));
            files.extend(endings::files(self.judge.problem, &trial.answer));
        }
        for (extension, data) in files {
            let path = &path.with_extension(extension);
            data.save(path, self.judge.problem)?;
            self.judge.note(Finding::new(FindingKind::Written, path, data.glimpse()));
        }
        let folder = tree::real_path(tree::folder_of(path));
        let mut inputs = self.judge.problem.cases.iter().map(|case| &case.input);
        if self.judge.problem.builtin.is_none()
            && !inputs.any(|input| folder.starts_with(tree::real_path(tree::folder_of(input))))
        {
            let message = "it lies apart from the cases; `judgekit add` makes it one of them";
            self.judge.note(Finding::new(FindingKind::IgnoredFiles, path, message).into_note());
        }
        Ok(())
    }
}
