//! Flags that mean the same in every command. The doc comments are the `--help` text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::files::cache;
use crate::judge::Settings;
use crate::model::{Checker, Comparison, Sandbox, Tier, parse_size, parse_time};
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
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name))
        .map(move |chosen| choices.iter().find(|(name, _)| *name == chosen).expect("clap checked the name").1)
}
