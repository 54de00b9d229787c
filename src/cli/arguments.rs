//! Commands and flags. The doc comments are the `--help` text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand};

use crate::files::cache;
use crate::judge::Settings;
use crate::model::{Builtin, Checker, Comparison, Sandbox, Tier, parse_size, parse_time};
use crate::problem::{self, Overrides};
use crate::report::Format;

const EXAMPLES: &str = "\
Examples:
  judgekit test boj-2206 sol.cpp            judge a solution of the built-in problem
  judgekit test cases/ --cmd 'python3 a.py' judge a command on a folder of cases
  judgekit regen cases/ --reference ref.cpp write the answer files

Exit codes: 0 all well, 1 a verdict or check failed, 2 bad usage or problem,
3 the judge or the machine is at fault, 130 interrupted.";

/// Judges programs against a folder of test cases, on every core
#[derive(Parser)]
#[command(name = "judgekit", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub verb: Verb,
    /// When to use colours
    #[arg(long, global = true, value_name = "WHEN", default_value_t, display_order = 90)]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Judge one program, with a row for each case
    Test(Test),
    /// Judge many programs, with a row for each
    Grade(Grade),
    /// Rewrite the answer files from the reference
    Regen(Regen),
    /// Write out the cases that recipes stand for
    Gen(Gen),
    /// Run a built-in reference from standard input to standard output
    Solve {
        /// The built-in problem
        #[arg(value_parser = one_of(Builtin::ALL.map(|builtin| (builtin.name(), builtin))))]
        name: Builtin,
    },
    /// Show the toolchains and the containment of this machine
    Doctor(Doctor),
    /// Empty the cache
    Clean,
}

#[derive(Args)]
pub struct Test {
    /// A folder of cases, a folder with problem.toml, or a built-in name such as boj-2206
    pub problem: PathBuf,
    #[command(flatten)]
    pub solution: SolutionFlags,
    /// Skip the cases after the first failure
    #[arg(long)]
    pub fail_fast: bool,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
pub struct Grade {
    /// A folder of cases, a folder with problem.toml, or a built-in name such as boj-2206
    pub problem: PathBuf,
    /// Files, folders or zips, with a file, folder or zip for each student
    #[arg(required = true)]
    pub submissions: Vec<PathBuf>,
    /// Write a text file for each student into this folder
    #[arg(long, value_name = "FOLDER")]
    pub feedback: Option<PathBuf>,
    /// A CSV file of the class; those who handed in nothing get a row too
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// Finds the student in a file name, as in 'hw1_(?<name>[a-z]+)_(?<attempt>\d+)'
    #[arg(long, value_name = "REGEX")]
    pub name_pattern: Option<String>,
    /// Skip a submission's cases after its first failure; they score nothing
    #[arg(long)]
    pub fail_fast: bool,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
pub struct Regen {
    /// A folder of cases, or a folder with problem.toml
    pub problem: PathBuf,
    /// Only report what would change
    #[arg(long)]
    pub check: bool,
    /// Also rewrite samples that disagree with the reference
    #[arg(long, alias = "force")]
    pub samples: bool,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
pub struct Gen {
    /// A folder with problem.toml, or a built-in name
    pub problem: PathBuf,
    /// Write every case, with its answer, into this folder instead
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
pub struct Doctor {
    /// What to print
    #[arg(long, default_value = "table", value_parser = one_of([("table", Format::Table), ("json", Format::Json)]))]
    pub format: Format,
    #[command(flatten)]
    pub machine: MachineFlags,
}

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

#[derive(Args)]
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
    /// tokens, lines, exact or float:1e-6
    #[arg(long)]
    checker: Option<String>,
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
    pub fn overrides(&self) -> anyhow::Result<Overrides> {
        let checker = |text: &String| match Comparison::parse(text) {
            Some(parsed) => parsed.map(Checker::Compare).map_err(|why| anyhow::anyhow!("--checker: {why}")),
            None => Err(anyhow::anyhow!("--checker: {text:?} is not tokens, lines, exact or float:TOLERANCE")),
        };
        Ok(Overrides {
            time: self.time_limit,
            memory: self.memory_limit,
            output: self.output_limit,
            checker: self.checker.as_ref().map(checker).transpose()?,
            reference: self.reference.as_ref().map(|text| problem::tool(text, Path::new(""))).transpose()?,
            cases: self.case.clone(),
            readable: self.allow_read.clone(),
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
    /// Run every case again, but keep compiled programs
    #[arg(long)]
    pub fresh: bool,
    /// Trim the cache to this size afterwards [default: 2GiB]
    #[arg(long, value_name = "SIZE", env = "JUDGEKIT_CACHE_LIMIT", value_parser = parse_size)]
    cache_limit: Option<u64>,
}

impl MachineFlags {
    pub fn settings(&self) -> Settings {
        Settings {
            jobs: self.jobs.map(usize::from),
            sandbox: self.sandbox,
            languages: self.languages.clone(),
            cache_cap: self.cache_limit.unwrap_or(cache::DEFAULT_CAP),
            fresh: self.fresh,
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
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name))
        .map(move |chosen| choices.iter().find(|(name, _)| *name == chosen).expect("clap checked the name").1)
}
