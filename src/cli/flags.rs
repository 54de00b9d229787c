//! Flags that mean the same in every command. The doc comments are the `--help` text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::files::cache;
use crate::judge::SessionOptions;
use crate::model::{
    Checker, CheckerProgram, Comparison, Convention, MissingAnswers, Problem, Sandbox, Source, Tier, parse_size,
    parse_time,
};
use crate::problem::{self, Overrides};
use crate::report::Format;

#[derive(Args)]
pub struct SolutionFlags {
    /// A source file, a folder of sources, a script or a binary
    pub solution: Option<PathBuf>,
    /// Judge this command line instead
    #[arg(long, value_name = "LINE", conflicts_with = "solution")]
    pub cmd: Option<String>,
    /// The solution's language, such as pypy, if its extension does not tell
    #[arg(long, value_name = "ID", requires = "solution")]
    pub language: Option<String>,
}

#[derive(Args)]
pub struct CommonFlags {
    #[command(flatten)]
    pub problem: ProblemFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Problem (these win over problem.toml)")]
pub struct ProblemFlags {
    /// CPU time for each case: 2, 1.5s or 500ms
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// Memory for each case: 192 (MiB), 192MB or 1GiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory_limit: Option<u64>,
    /// Output for each case: 64 (MiB) or 512KiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    output_limit: Option<u64>,
    /// tokens, lines, exact, float:1e-6, or the path of a checker program
    #[arg(long)]
    checker: Option<String>,
    /// A program that talks with the solution
    #[arg(long, value_name = "PROGRAM")]
    interactor: Option<PathBuf>,
    /// How the checker program and the interactor are called
    #[arg(long, value_name = "NAME", default_value = "testlib", value_parser = one_of([
        ("testlib", Convention::Testlib),
        ("kattis", Convention::Kattis),
        ("cms", Convention::Cms),
    ]))]
    convention: Convention,
    /// Programs read this file instead of standard input
    #[arg(long, value_name = "NAME", value_parser = plain_file_name)]
    input_file: Option<String>,
    /// Programs write this file instead of standard output
    #[arg(long, value_name = "NAME", value_parser = plain_file_name)]
    output_file: Option<String>,
    /// A solution that is right: a program, or a built-in name
    #[arg(long, value_name = "PROGRAM")]
    reference: Option<String>,
    /// Only the cases whose names match (repeatable)
    #[arg(long, value_name = "GLOB")]
    case: Vec<String>,
    /// Let programs read this file or folder too (repeatable)
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
}

impl ProblemFlags {
    fn checker(&self) -> anyhow::Result<Option<Checker>> {
        let program = |path: &Path| CheckerProgram {
            source: Source::at(path),
            convention: self.convention,
            arguments: Vec::new(),
        };
        let checker = self.checker.as_ref().map(|text| match Comparison::parse(text) {
            Some(parsed) => parsed.map(Checker::Compare).map_err(|why| anyhow!("--checker: {why}")),
            None if Path::new(text).exists() => Ok(Checker::Programs(vec![program(Path::new(text))])),
            None => {
                Err(anyhow!("--checker: {text:?} is not tokens, lines, exact, float:TOLERANCE or an existing program"))
            }
        });
        let checker = checker.transpose()?;
        let Some(path) = &self.interactor else { return Ok(checker) };
        ensure!(path.exists(), "--interactor: {} does not exist", path.display());
        ensure!(
            self.convention != Convention::Cms,
            "--interactor: only the testlib and kattis conventions are supported"
        );
        let then = match checker {
            Some(Checker::Programs(mut programs)) => programs.pop(),
            Some(_) => bail!("with --interactor, --checker must be a program that reads the interactor's log"),
            None => None,
        };
        Ok(Some(Checker::Interactive { interactor: program(path), then }))
    }

    /// The flags that no loader needs to know of.
    pub fn complete(&self, problem: &mut Problem) {
        problem.input_file = self.input_file.clone().or(problem.input_file.take());
        problem.output_file = self.output_file.clone().or(problem.output_file.take());
        if self.interactor.is_some() && problem.reference.is_none() {
            problem.missing_answers = MissingAnswers::AreEmpty;
        }
    }

    pub fn overrides(&self) -> anyhow::Result<Overrides> {
        Ok(Overrides {
            time: self.time_limit,
            memory: self.memory_limit,
            output: self.output_limit,
            checker: self.checker()?,
            reference: self.reference.as_ref().map(|text| problem::tool(text, Path::new(""))).transpose()?,
            cases: self.case.clone(),
            readable: self.allow_read.clone(),
            may_lack_cases: false,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct MachineFlags {
    /// Programs to run at once [default: one for each physical core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Containment: the strongest that works, refuse to run without, none, or one tier by name
    #[arg(long, value_name = "MODE", default_value = "auto", value_parser = one_of([
        ("auto", Sandbox::Auto),
        ("require", Sandbox::Require),
        ("off", Sandbox::Only(Tier::Limits)),
        ("namespaces", Sandbox::Only(Tier::Namespaces)),
        ("landlock", Sandbox::Only(Tier::Landlock)),
    ]))]
    sandbox: Sandbox,
    /// A languages.toml that adds to or overrides the built-in languages
    #[arg(long, value_name = "FILE")]
    languages: Option<PathBuf>,
    /// Run every case again and retry compile errors, but keep compiled programs
    #[arg(long)]
    pub fresh: bool,
    /// Record what the solution and the interactor say
    #[arg(long)]
    transcript: bool,
    /// Trim the cache to this size afterwards [default: 2GiB]
    #[arg(long, value_name = "SIZE", env = "JUDGEKIT_CACHE_LIMIT", value_parser = parse_size)]
    cache_limit: Option<u64>,
}

impl MachineFlags {
    pub fn settings(&self) -> SessionOptions {
        SessionOptions {
            jobs: self.jobs.map(usize::from),
            sandbox: self.sandbox,
            languages: self.languages.clone(),
            cache_cap: self.cache_limit.unwrap_or(cache::DEFAULT_CAP),
            fresh: self.fresh,
            transcript: self.transcript,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// What to print on standard output
    #[arg(long, default_value = "table", value_parser = one_of(Format::ALL.iter().map(|&(format, name, _)| (name, format))))]
    pub format: Format,
    /// Also write a report, in the format that its extension tells (repeatable)
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// Print only the summary and errors
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Print every row and every failure
    #[arg(short, long)]
    pub verbose: bool,
}

/// Parses names into values, which keeps clap's types out of the rest of the program.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name))
        .map(move |chosen| choices.iter().find(|(name, _)| *name == chosen).expect("clap checked the name").1)
}

fn plain_file_name(name: &str) -> Result<String, &'static str> {
    if Path::new(name).file_name().is_some_and(|plain| plain == name) {
        Ok(name.into())
    } else {
        Err("give a file name without a folder")
    }
}
