//! Builds the problem's own programs, and runs its generators and validators.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};

use super::data::{Data, Defect, Output};
use super::feed::feed;
use super::session::Session;
use super::{access, failure};
use crate::build::{Builder, Program, include_path_advice, missing_header};
use crate::builtin::SolveError;
use crate::exec::{Ending, Execution, Pack, RunSpec, Spool, output_file, sealed_copy};
use crate::files::cache::Unfinished;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::files::{archive, text, tree};
use crate::language::{Languages, NotBuilt};
use crate::model::{
    Builtin, Case, DataFiles, FindingKind, Limits, MIB, Recipe, Role, RunContext, Source, Tool, Validator, show_size,
};
use crate::problem::names::outputs::may_be_output;
use crate::problem::{Problem, hidden_files_named_in};

/// A checker's folder holds an input, an answer and an output.
const TOOL_SCRATCH_BYTES: u64 = 4096 * MIB;
const MAX_PRINTED_ANSWER: u64 = 64 * MIB;

type PackedFiles = Result<Option<(Pack, Digest)>, Defect>;

pub struct Tools<'a> {
    pub session: &'a Session,
    pub problem: &'a Problem,
    pub builder: Builder<'a>,
    built: Memo<Source, Result<Arc<Program>, NotBuilt>>,
    bundles: Memo<Source, Option<Digest>>,
    /// The problem's `files` in a folder, if they were needed there and could be written.
    pub layer_of_files: OnceLock<Option<Unfinished>>,
    /// Those for all cases, and those for hidden ones.
    data_files: [OnceLock<PackedFiles>; 2],
    tests: [OnceLock<Digest>; 2],
    /// By the digest of a generated input.
    named_files: Memo<Digest, DataFiles>,
}

impl<'a> Tools<'a> {
    /// Programs will see nothing of the problem, nor of the `private` paths.
    pub fn new(session: &'a Session, problem: &'a Problem, private: &[PathBuf]) -> Result<Self> {
        let languages = Languages::load(Some(&problem.root), session.options.languages.as_deref())?;
        let rules = access::rules(session, problem.whole(), private, &languages);
        let builder = Builder::new(session.runtime(), &session.listings, &session.warm_compilers, languages, rules)?;
        let (built, bundles, layer_of_files, data_files, tests, named_files) = Default::default();
        Ok(Self { session, problem, builder, built, bundles, layer_of_files, data_files, tests, named_files })
    }

    /// For checkers, interactors and validators.
    pub fn limits(&self) -> Limits {
        self.problem.tool_limits.unwrap_or(Limits::TOOL)
    }

    /// The problem's `files`, and their digest. They are read once, so that every run gets what the digest stands for.
    pub fn shared_files(&self) -> Result<Option<&(Pack, Digest)>, Defect> {
        Self::packed(&self.problem.files, &self.data_files[0])
    }

    /// The same for those of hidden cases.
    pub fn hidden_files(&self) -> Result<Option<&(Pack, Digest)>, Defect> {
        Self::packed(&self.problem.hidden_files, &self.data_files[1])
    }

    /// The digest of what the visible or the hidden unit tests share: who runs with whom, and the hidden files.
    pub fn tests_digest(&self, is_hidden: bool) -> Digest {
        *self.tests[usize::from(is_hidden)].get_or_init(|| {
            let (mut key, cases) = (Key::new("tests"), self.problem.cases.iter());
            cases.filter(|case| case.hidden == is_hidden).for_each(|case| _ = key.setting(&case.test));
            for file in self.problem.rules.suite.iter().flat_map(|suite| &suite.hidden).filter(|_| is_hidden) {
                key.path(&file.name).setting(&Digest::of_file(&file.path).ok());
            }
            key.finish()
        })
    }

    /// The hidden files that a visible case gets too, because the input that was generated for it names them.
    pub fn files_named_by(&self, case: &Case, input: &Data) -> Result<DataFiles, Defect> {
        if self.problem.hidden_files.is_empty() || !case.is_visible_and_generated() {
            return Ok(DataFiles::new());
        }
        let find = || hidden_files_named_in(self.problem, &input.bytes(text::MAX_TEXT_BYTES).unwrap_or_default());
        Ok(self.named_files.get(input.digest()?, find))
    }

    fn packed<'s>(files: &DataFiles, slot: &'s OnceLock<PackedFiles>) -> Result<Option<&'s (Pack, Digest)>, Defect> {
        let read = || {
            let Some(pack) = Pack::of(files)? else { return Ok(None) };
            let digest =
                Key::new("files").setting(&pack.entries).add(Digest::of_stream(Spool::new(&pack.bytes))?).finish();
            Ok(Some((pack, digest)))
        };
        slot.get_or_init(read).as_ref().map(Option::as_ref).map_err(Defect::clone)
    }

    /// Whether the source stands for outputs. A program is run only if its author is the user or the problem.
    pub fn takes_for_outputs(&self, source: &Source) -> bool {
        let is_output = |file: &Path| may_be_output(file, &self.builder.languages) && !tree::is_native_program(file);
        let has_outputs = |path: &Path| match path.is_dir() {
            true => tree::files_below(path, |_| true)
                .is_ok_and(|files| files.iter().any(|file| is_output(&path.join(file)))),
            false => archive::has_archive_name(path) || is_output(path),
        };
        self.problem.output_only && (source.role == Role::Student || has_outputs(&source.path))
    }

    /// Built once, on first use.
    pub fn built(&self, source: &Source) -> Result<Arc<Program>, NotBuilt> {
        let build = || {
            let bundle = self.builder.bundle(&self.problem.as_tool(source))?;
            let program = self.builder.build(self.builder.blueprint(&source.path.to_string_lossy(), bundle)?)?;
            Ok(Arc::new(program.with_scratch(TOOL_SCRATCH_BYTES)))
        };
        self.built.get(source.clone(), build)
    }

    /// The same, for a program whose failure to build is a fault of the case that needs it.
    pub fn program(&self, source: &Source, role: &str) -> Result<Arc<Program>, Defect> {
        self.built(source).map_err(|why| {
            let why = why.to_string();
            let place = |header| {
                let beside = source.path.with_file_name(header);
                format!("it needs {header}; put that file at {} or, {}", beside.display(), include_path_advice())
            };
            let why = missing_header(&why).map_or(why.clone(), place);
            anyhow!("cannot build the {role} {}: {why}", source.path.display()).into()
        })
    }

    /// Of a program's files, without building it.
    pub fn bundle_fingerprint(&self, source: &Source) -> Option<Digest> {
        self.bundles
            .get(source.clone(), || Some(self.builder.bundle(&self.problem.as_tool(source)).ok()?.fingerprint()))
    }

    /// Forgets what went with the cache, or failed for want of it.
    pub fn forget_lost(&self) {
        self.builder.forget_lost();
        self.built.forget(|built| match built {
            Ok(program) => !program.is_intact(),
            Err(why) => matches!(why, NotBuilt::Fault(_)),
        });
    }

    /// How to run a generator, a validator or a grader.
    pub fn spec(
        &self,
        program: &Program,
        limits: &Limits,
        arguments: &[String],
        context: &RunContext,
        input: &Data,
    ) -> Result<RunSpec, Defect> {
        let mut spec = program.spec(limits, self.session.crowding, feed(self.problem, input)?.into(), None);
        spec.launch.words.extend(arguments.iter().map(Into::into));
        spec.launch.environment.extend(context.environment.iter().map(|(name, value)| (name.into(), value.into())));
        spec.packs.extend(Pack::of(&context.files)?);
        Ok(spec)
    }

    /// Also returns what the program printed.
    pub fn run(&self, program: &Program, role: &str, spec: RunSpec) -> Result<(Execution, Data), Defect> {
        let output = output_file(0)?;
        let execution =
            self.builder.runtime.run(&program.view, RunSpec { stdout: Some(output.try_clone()?.into()), ..spec })?;
        if !matches!(execution.ending, Ending::Exited(0 | 42)) {
            failure::rule_out_machine_for_tool(&self.builder, program, role, &execution)?;
        }
        Ok((execution, Data::Anonymous(output.into())))
    }

    /// Makes an input now. Where the recipe makes the answer too, that stands in the place of standard error.
    pub fn generate(&self, recipe: &Recipe) -> Result<Output, Defect> {
        let file = |path: &Option<PathBuf>| path.clone().map_or(Data::empty(), |path| Data::File(path, None));
        let mut made = match &recipe.generator {
            Some(generator) => self.run_generator(generator, recipe, &file(&recipe.source))?,
            None => file(&recipe.source).into(),
        };
        if recipe.header.is_some() || recipe.footer.is_some() {
            let (header, footer) = (file(&recipe.header), file(&recipe.footer));
            let whole = sealed_copy(header.open()?.chain(made.text.open()?).chain(footer.open()?))?;
            made.text = Data::Anonymous(whole.into());
        }
        Ok(made)
    }

    fn run_generator(&self, generator: &Tool, recipe: &Recipe, input: &Data) -> Result<Output, Defect> {
        let failed = |why: String| anyhow!("the generator failed on {:?}: {why}", recipe.arguments.join(" "));
        let program = match generator {
            Tool::Builtin(builtin) => {
                return Ok(Data::Bytes(builtin.generate(&recipe.arguments).map_err(failed)?.into()).into());
            }
            Tool::Program(source) => self.program(source, "generator")?,
        };
        let mut spec = self.spec(&program, &Limits::TOOL, &recipe.arguments, &recipe.context, input)?;
        spec.launch.kept_stderr = if recipe.prints_answer { MAX_PRINTED_ANSWER as usize } else { 0 };
        let (execution, output) = self.run(&program, "generator", spec)?;
        match execution.stderr.whole() {
            _ if !execution.succeeded() => Err(failed(failure::last_words(&program, &execution)).into()),
            _ if !recipe.prints_answer => Ok(output.into()),
            Some(answer) => Ok(Output { stderr: Data::Bytes(answer.into()), ..output.into() }),
            None => Err(failed(format!("its answer is larger than {}", show_size(MAX_PRINTED_ANSWER))).into()),
        }
    }

    fn validators_of<'c>(&'c self, case: &'c Case) -> &'c [Validator] {
        if case.has_input { case.validators.as_deref().unwrap_or(&self.problem.validators) } else { &[] }
    }

    pub fn validate(&self, case: &Case, input: &Data) -> Result<(), Defect> {
        self.validators_of(case).iter().try_for_each(|validator| self.ask(validator, input))
    }

    /// For an input that the reference gets next. A built-in one validates as it solves, so it is not asked twice.
    pub fn validate_for_reference(&self, case: &Case, input: &Data) -> Result<(), Defect> {
        let is_reference =
            |tool: &Tool| matches!(tool, Tool::Builtin(_)) && self.problem.reference.as_ref() == Some(tool);
        let mut others = self.validators_of(case).iter().filter(|validator| !is_reference(&validator.program));
        others.try_for_each(|validator| self.ask(validator, input))
    }

    fn ask(&self, validator: &Validator, input: &Data) -> Result<(), Defect> {
        let (program, name) = match &validator.program {
            Tool::Builtin(builtin) => return solve(*builtin, input).map(drop),
            Tool::Program(source) => (self.program(source, "validator")?, tree::name_of(&source.path)),
        };
        let mut spec = self.spec(&program, &self.limits(), &validator.arguments, &validator.context, input)?;
        if let Some(name) = &validator.input_file {
            spec.files.push((name.clone(), feed(self.problem, input)?));
        }
        let (execution, output) = self.run(&program, "validator", spec)?;
        let words = match failure::stderr_end(&program, &execution) {
            None if output.len() > 0 => format!("{} ({})", output.glimpse(), execution.ending),
            _ => failure::last_words(&program, &execution),
        };
        match execution.ending {
            Ending::Exited(code) if validator.valid_codes.contains(&code) => Ok(()),
            // A failed assertion is how many validators refuse.
            Ending::Exited(_) | Ending::Signalled(libc::SIGABRT) => {
                Err(Defect::new(FindingKind::InvalidInput, format!("{name} refuses it: {words}")))
            }
            _ => Err(anyhow!("the validator {name} failed: {words}").into()),
        }
    }
}

pub fn solve(builtin: Builtin, input: &Data) -> Result<Data, Defect> {
    match builtin.solve(&mut input.open()?) {
        Ok(answer) => Ok(Data::Bytes(answer.as_bytes().into())),
        Err(SolveError::Invalid(why)) => {
            Err(Defect { line: Some(why.line), ..Defect::new(FindingKind::InvalidInput, why.to_string()) })
        }
        Err(SolveError::Io(error)) => Err(error.into()),
    }
}
