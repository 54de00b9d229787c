//! Flags that mean the same in every command. The doc comments are the `--help` text.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::files::{cache, sheet};
use crate::grades::manual_part;
use crate::judge::{Audience, SessionOptions};
use crate::model::{ManualPart, Sandbox, Tier, parse_size, parse_time};
use crate::problem::Settings;
use crate::report::Format;
use crate::workflow::cluster::MAX_TASKS;

#[derive(Args)]
pub struct CommonFlags {
    #[command(flatten)]
    pub problem: ProblemFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
    /// Record what the solution and the interactor say
    #[arg(long, help_heading = "Running")]
    pub transcript: bool,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Problem (these override problem.toml)")]
pub struct ProblemFlags {
    /// Use only the cases whose names match (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub case: Vec<String>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct MachineFlags {
    /// Programs to run at once [default: one for each physical core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The sandbox: auto takes the strongest that works, require also refuses to run without one, as `grade` always
    /// does, and off uses none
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
    /// Trim the cache to this size afterwards [default: 2GiB]
    #[arg(long, value_name = "SIZE", env = "JUDGEKIT_CACHE_LIMIT", value_parser = parse_size)]
    cache_limit: Option<u64>,
}

impl MachineFlags {
    pub fn options(&self) -> SessionOptions {
        SessionOptions {
            jobs: self.jobs.map(usize::from),
            sandbox: self.sandbox,
            languages: self.languages.clone(),
            cache_cap: self.cache_limit.unwrap_or(cache::DEFAULT_CAP),
            fresh: self.fresh,
            transcript: false,
            audience: Audience::Others,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// What to print on standard output
    #[arg(long, default_value = "table")]
    #[arg(value_parser = one_of(Format::ALL.iter().map(|&(format, name, _)| (name, format))))]
    pub format: Format,
    /// Also write a report, in the format given by its extension (repeatable)
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// Whether the details of hidden cases are printed; report files always have them [default: mask under GitHub
    /// Actions, else show]
    #[arg(long = "hidden-cases", value_name = "show|mask", hide_possible_values = true)]
    #[arg(value_parser = one_of([("show", false), ("mask", true)]))]
    pub masks_hidden_cases: Option<bool>,
    /// Print only the summary and errors; warnings go to standard error
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Print every row and every failure
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Grades")]
pub struct GradeFlags {
    /// Write the scores here, for Canvas, Moodle, Blackboard or Brightspace to import
    #[arg(long, value_name = "FILE")]
    pub upload: Option<PathBuf>,
    /// The roster's column to fill, such as HW1 [default: the only one that takes scores, unless it has some]
    #[arg(long, value_name = "NAME", requires = "upload")]
    pub column: Option<String>,
    /// What a full score is worth in that column [default: what the roster says]
    #[arg(long, value_name = "POINTS", requires = "upload", value_parser = points)]
    pub out_of: Option<f64>,
    /// A part that is marked by hand, and the points that it adds to the maximum, such as style=25 (repeatable)
    #[arg(long, value_name = "NAME=POINTS", value_delimiter = ',', value_parser = manual_part)]
    pub manual: Vec<ManualPart>,
    /// A CSV file with each student's marks and a comment; if it is missing, it is written for you to fill in
    #[arg(long, value_name = "FILE")]
    pub marks: Option<PathBuf>,
    /// The share of its score that late work loses, such as 25%
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub late_penalty: Option<f64>,
    /// A CSV file of changes to scores: id or name, and any of problem, add, score, late (excused) and note
    #[arg(long, value_name = "FILE")]
    pub adjust: Option<PathBuf>,
    /// List the students whose score has changed since this earlier report
    #[arg(long, value_name = "REPORT.json")]
    pub previous: Option<PathBuf>,
}

fn points(text: &str) -> Result<f64, &'static str> {
    sheet::number(text).filter(|points| *points > 0.0).ok_or("write a number above 0")
}

/// The % sign is required, as a bare number might be points or a fraction.
fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').and_then(sheet::number);
    number.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("write a percentage from 0% to 100%, with its sign")
}

#[derive(Args)]
#[command(next_help_heading = "Slurm")]
pub struct SlurmFlags {
    /// Grade as a job array of up to N tasks, over a shared file system
    #[arg(long, value_name = "N", conflicts_with = "shard")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_TASKS)))]
    pub slurm: Option<u16>,
    /// Pass an option to sbatch, such as --time=30 (repeatable)
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, requires = "slurm")]
    pub sbatch: Vec<OsString>,
    /// Where the shards' reports and logs are kept
    #[arg(long, value_name = "FOLDER", default_value = ".judgekit-slurm", requires = "slurm")]
    pub slurm_dir: PathBuf,
    /// How long a report may take to appear after its task has ended
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = parse_time, requires = "slurm")]
    pub slurm_grace: Duration,
    /// More options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTIONS", requires = "slurm")]
    pub more_sbatch: Vec<OsString>,
}

pub fn at_least_one(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "write a whole number, 1 or more")
}

/// Parses names into values, which keeps clap's types out of the rest of the program.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name))
        .map(move |chosen| choices.iter().find(|(name, _)| *name == chosen).expect("clap checked the name").1)
}
