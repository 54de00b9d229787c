//! A case's input and answer, and the problem's own programs that make and check them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow};

use super::case::{Contestant, Run, Runnable};
use super::{Judge, failure};
use crate::builtin::SolveError;
use crate::exec::{Ending, Spool, output_file, sealed_copy};
use crate::files::digest::{Digest, Key};
use crate::files::text;
use crate::language::{NotBuilt, Program};
use crate::model::{Builtin, Case, Finding, FindingKind, Limits, Recipe, Source, Tool, Verdict};

/// An input, an output or an answer, wherever it is.
#[derive(Clone, Debug)]
pub enum Data {
    File(PathBuf),
    Bytes(Arc<[u8]>),
    Anonymous(Arc<File>),
}

impl Data {
    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::File(path) => {
                Box::new(File::open(path).map_err(|error| {
                    io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
                })?)
            }
            Self::Bytes(bytes) => Box::new(&bytes[..]),
            Self::Anonymous(file) => Box::new(Spool::new(file)),
        })
    }

    /// All of it, unless that is more than `most` bytes.
    pub fn bytes(&self, most: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open().ok()?.take(most + 1).read_to_end(&mut bytes).ok()?;
        Some(bytes).filter(|bytes| bytes.len() as u64 <= most)
    }

    pub fn digest(&self) -> io::Result<Digest> {
        Digest::of_stream(self.open()?)
    }

    /// One line that stands for it in a message.
    pub fn glimpse(&self) -> String {
        let start =
            self.open().and_then(text::plain).and_then(|text| crate::checker::preview(text, 3)).unwrap_or_default();
        Some(text::shorten(start.trim().replace('\n', " / ").as_str(), 40))
            .filter(|s| !s.is_empty())
            .unwrap_or("nothing".into())
    }
}

/// What is wrong with a case, and so no contestant's fault.
#[derive(Clone, Debug)]
pub struct Defect {
    pub kind: FindingKind,
    pub message: String,
}

impl Defect {
    pub fn finding(&self, case: &Case) -> Finding {
        let about_answer = matches!(self.kind, FindingKind::StaleAnswer | FindingKind::MissingAnswer);
        Finding::new(self.kind, if about_answer { &case.answer } else { &case.input }, &self.message)
    }
}

impl From<anyhow::Error> for Defect {
    fn from(error: anyhow::Error) -> Self {
        Self { kind: FindingKind::JudgeError, message: format!("{error:#}") }
    }
}

impl From<io::Error> for Defect {
    fn from(error: io::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}

pub(super) struct Materials {
    pub input: Data,
    pub answer: Data,
    /// Whether the reference disagrees with the answer file; asked only when that could change a verdict.
    pub staleness: OnceLock<Option<Defect>>,
    pub digest: OnceLock<Option<Digest>>,
}

/// Text that ends in a line feed, unless it is empty.
struct FinalNewline<R> {
    source: R,
    open_line: bool,
}

impl<R: Read> Read for FinalNewline<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match self.source.read(buffer)? {
            0 if self.open_line => (&b"\n"[..]).read(buffer)?,
            length => length,
        };
        self.open_line = length > 0 && buffer[length - 1] != b'\n';
        Ok(length)
    }
}

impl Judge<'_> {
    pub(super) fn materials(&self, index: usize) -> Result<&Materials, Defect> {
        let case = &self.problem.cases[index];
        let prepare = || -> Result<Materials, Defect> {
            let input = self.input(case)?;
            let staleness = OnceLock::new();
            let answer = if !case.has_answer {
                self.stored_reference_answer(&input)?
            } else {
                let answer = Data::File(case.answer.clone());
                // The built-in reference is quick enough to vouch for every case.
                if self.problem.builtin().is_some() {
                    staleness.get_or_init(|| None);
                    self.vouch(case, &input, &answer)?;
                }
                answer
            };
            let input = self.without_stray_spaces(input);
            Ok(Materials { input, answer, staleness, digest: OnceLock::new() })
        };
        self.materials[index].get_or_init(prepare).as_ref().map_err(Clone::clone)
    }

    /// Fails if the reference's output is not right by the case's answer.
    pub fn vouch(&self, case: &Case, input: &Data, answer: &Data) -> Result<(), Defect> {
        let current = self.stored_reference_answer(input)?;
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

    /// A built-in problem knows that spaces at the ends of lines mean nothing. For others they may be data.
    fn without_stray_spaces(&self, input: Data) -> Data {
        let tidy = || {
            self.problem.builtin().filter(|_| !self.problem.raw_input)?;
            let mut source = text::plain(input.open().ok()?).ok()?;
            let (mut buffer, mut last, mut stray) = ([0; 16 << 10], b'\n', false);
            while let length @ 1.. = source.read(&mut buffer).ok()? {
                let chunk = &buffer[..length];
                let before = |index: usize| index.checked_sub(1).map_or(last, |index| chunk[index]);
                stray |= memchr::memchr_iter(b'\n', chunk).any(|index| before(index).is_ascii_whitespace());
                last = chunk[length - 1];
            }
            let whole = (stray || matches!(last, b' ' | b'\t')).then(|| input.bytes(text::MAX_TEXT_BYTES))??;
            let lines: String =
                text::decode_lines(&whole).trim().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
            Some(Data::Bytes(lines.as_bytes().into()))
        };
        tidy().unwrap_or(input)
    }

    /// The input as a program gets it.
    pub(super) fn feed(&self, input: &Data) -> io::Result<File> {
        match self.problem.raw_input {
            true => sealed_copy(input.open()?),
            false => sealed_copy(FinalNewline { source: text::plain(input.open()?)?, open_line: false }),
        }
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

    /// Runs a generator now.
    pub fn generate(&self, recipe: &Recipe) -> Result<Data, Defect> {
        let failed = |why: String| anyhow!("the generator failed on {:?}: {why}", recipe.arguments.join(" "));
        match &recipe.generator {
            Tool::Builtin(builtin) => Ok(Data::Bytes(builtin.generate(&recipe.arguments).map_err(failed)?.into())),
            Tool::Program(source) => {
                let run = self.run_tool(source, "generator", &recipe.arguments, &Data::Bytes([].into()))?;
                if run.execution.succeeded() {
                    Ok(run.output)
                } else {
                    Err(failed(failure::last_words(&run.execution)).into())
                }
            }
        }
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

    fn tool_digest(&self, tool: &Tool) -> Result<Digest, Defect> {
        match tool {
            Tool::Builtin(builtin) => Ok(Digest::of(builtin.name())),
            Tool::Program(source) => Ok(self.tool(source, "program")?.digest),
        }
    }

    pub fn tool(&self, source: &Source, role: &str) -> Result<Arc<Program>, Defect> {
        let build = || Ok(Arc::new(self.workshop.build(&self.workshop.blueprint(source)?)?));
        self.tools
            .get(source.clone(), build)
            .map_err(|why: NotBuilt| anyhow!("cannot build the {role} {}: {why}", source.path.display()).into())
    }

    fn run_tool(&self, source: &Source, role: &str, arguments: &[String], input: &Data) -> Result<Run, Defect> {
        let program = self.tool(source, role)?;
        let output = output_file(0)?;
        let mut spec = program.spec(
            &Limits::TOOL,
            self.session.crowding,
            self.feed(input)?.into(),
            Some(output.try_clone()?.into()),
        );
        spec.launch.words.extend(arguments.iter().map(Into::into));
        let executor = &self.session.executor;
        let execution = executor.shared(|| executor.run(&program.view, spec, &|| self.session.stopped()))?;
        Ok(Run { execution, output: Data::Anonymous(output.into()), rerun: false })
    }

    /// Asks every validator, the built-in one included.
    pub fn validate(&self, input: &Data) -> Result<(), Defect> {
        if let Some(builtin) = self.problem.builtin() {
            solve(builtin, input)?;
        }
        for validator in &self.problem.validators {
            let execution = self.run_tool(&validator.program, "validator", &[], input)?.execution;
            let name = crate::files::tree::name_of(&validator.program.path);
            let words = failure::last_words(&execution);
            match execution.ending {
                Ending::Exited(code) if validator.valid_codes.contains(&code) => {}
                // A failed assertion is how many validators refuse.
                Ending::Exited(_) | Ending::Signalled(libc::SIGABRT) => {
                    return Err(Defect {
                        kind: FindingKind::InvalidInput,
                        message: format!("{name} refuses it: {words}"),
                    });
                }
                _ => return Err(anyhow!("the validator {name} failed: {words}").into()),
            }
        }
        Ok(())
    }

    fn reference(&self) -> Result<&Tool, Defect> {
        let message = "there is no answer file, and no reference to make one".into();
        self.problem.reference.as_ref().ok_or(Defect { kind: FindingKind::MissingAnswer, message })
    }

    /// Runs the reference now, under the problem's limits.
    pub fn reference_answer(&self, input: &Data) -> Result<Data, Defect> {
        let source = match self.reference()? {
            Tool::Builtin(builtin) => return solve(*builtin, input),
            Tool::Program(source) => source,
        };
        let program = self.tool(source, "reference")?;
        let contestant =
            Contestant::new(Runnable::Program(program.clone()), self.problem.limits_for(program.language_id()));
        let run = self.run_fairly(&contestant, &program, input, &|| self.session.stopped())?;
        match self.failure(&program, &contestant.limits, &run.execution)? {
            None => Ok(run.output),
            Some((verdict, why)) => {
                let stderr = failure::last_line(&run.execution).map(|line| format!("; {line}")).unwrap_or_default();
                Err(Defect {
                    kind: FindingKind::ReferenceFailed,
                    message: format!("the reference got {verdict}: {why}{stderr}"),
                })
            }
        }
    }

    fn stored_reference_answer(&self, input: &Data) -> Result<Data, Defect> {
        let reference = self.reference()?;
        if let Tool::Builtin(builtin) = reference {
            return solve(*builtin, input);
        }
        let mut key = Key::new("answer");
        key.setting(&self.session.settings.fresh.then_some(self.session.started));
        key.add(self.tool_digest(reference)?).add(input.digest()?).setting(&self.problem.raw_input);
        self.stored("answers", &key, || self.reference_answer(input))
    }
}

pub(super) fn solve(builtin: Builtin, input: &Data) -> Result<Data, Defect> {
    match builtin.solve(&mut input.open()?) {
        Ok(answer) => Ok(Data::Bytes(answer.as_bytes().into())),
        Err(SolveError::Invalid(why)) => Err(Defect { kind: FindingKind::InvalidInput, message: why.to_string() }),
        Err(SolveError::Io(error)) => Err(error.into()),
    }
}
