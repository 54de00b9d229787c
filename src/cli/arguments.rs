//! The commands. The doc comments are the `--help` text.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use super::flags::{
    CommonFlags, GradeFlags, MachineFlags, OutputFlags, ProblemFlags, SlurmFlags, at_least_one, one_of,
};
use super::solution::SolutionFlags;
use crate::model::{Builtin, ClassLayout, Deadline, Part, parse_time};
use crate::report::Format;

const EXAMPLES: &str = "\
Examples:
  judgekit test a.cpp
  judgekit test cases/ --cmd 'python3 a.py' --time-limit 1.5s
  judgekit grade cases/ class.zip --report grades.csv --feedback out/
  judgekit check --strict

Exit codes:
  0    Success
  1    A solution or a check failed
  2    The command line or the problem is wrong
  3    The judge or the machine is at fault
  130  Interrupted";

/// Judges programs against a folder of test cases, on every core
#[derive(Parser)]
#[command(name = "judgekit", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub verb: Verb,
    /// When to use colours
    #[arg(long, global = true, value_name = "WHEN", default_value_t, display_order = 90)]
    pub color: ColorChoice,
    /// Explain each guess, and which stored results were used, on standard error
    #[arg(long, global = true, display_order = 91)]
    pub explain: bool,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Test one solution, and show a verdict for each case
    Test(Test),
    /// Grade a class, and show a score for each student
    Grade(Box<Grade>),
    /// Update the answer files by running the reference solution
    Regen(Regen),
    /// Generate the case files from the recipes in problem.toml
    Gen(Gen),
    /// Check problems or solutions, as in CI: inputs are valid, answers are current, verdicts are as expected
    Check(Check),
    /// Search generated inputs for one that a solution gets wrong, and shrink it
    Stress(Stress),
    /// Receive problems from the browser extension Competitive Companion, each into a folder
    Listen(Listen),
    /// Save a case for a source file, from files or pasted
    Add(Add),
    /// Start a problem from an example, or give a folder of cases its problem.toml
    Init(Init),
    /// Run a built-in reference from standard input to standard output
    Solve {
        /// The built-in problem
        #[arg(value_parser = one_of(Builtin::ALL.map(|builtin| (builtin.name(), builtin))))]
        name: Builtin,
        /// Print the route below the answer
        #[arg(long)]
        draw: bool,
    },
    /// Join the JSON reports of shards, or convert or adjust one report without judging again
    Merge(Merge),
    /// Show which compilers and which sandbox this machine has
    Doctor(Doctor),
    /// Empty the cache
    Clean,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Print a JSON Schema
    Schema { of: Schema },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Schema {
    /// The schema of problem.toml
    Problem,
    /// The schema of the JSON report
    Report,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit test a.cpp
  judgekit test a.cpp --debug -D LOCAL
  judgekit test boj-2206 sol.cpp
  judgekit test cases/ sol.py --checker float:1e-6 --watch
  judgekit test cases/ --cmd 'python3 a.py' --case 'small/*'")]
pub struct Test {
    #[command(flatten)]
    pub solution: SolutionFlags,
    /// Judge again on every save, starting with the cases that failed
    #[arg(long)]
    pub watch: bool,
    /// Skip the cases after the first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Run the rest of a group that is already lost, though that cannot change the score
    #[arg(long, conflicts_with = "fail_fast")]
    pub all_cases: bool,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit grade cases/ class.zip --report grades.csv --report report.html --feedback out/
  judgekit grade hw1/ class.zip --roster export.csv --upload upload.csv --column HW1 --late-penalty 25%
  judgekit grade hw1/ class.zip --manual style=25 --marks marks.csv --feedback feedback.zip
  judgekit grade hw1/ repositories/ --roster roster.csv --due 2026-03-08T23:59Z
  judgekit grade cases/ class.zip --layout canvas --list
  judgekit grade cases/ class.zip --shard 1/3 --report 1.json")]
pub struct Grade {
    /// A folder of cases, a problem, an assignment (a folder of problems), or a built-in name such as boj-2206
    pub problem: PathBuf,
    /// The students' work: a folder or zip of the class, or a file or folder for each student
    #[arg(required = true)]
    pub submissions: Vec<PathBuf>,
    /// Write each student's feedback as a text file in this folder, or in a zip such as Moodle imports
    #[arg(long, value_name = "FOLDER|NAME.zip")]
    pub feedback: Option<PathBuf>,
    /// Unpack the class into this folder, with a folder for each student, as JPlag and Dolos take it
    #[arg(long, value_name = "FOLDER")]
    pub sources: Option<PathBuf>,
    /// A CSV file that lists the class; students who handed in nothing get a row too
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// Grade each git repository at its last commit by this time, such as 2026-03-08T23:59+09:00
    #[arg(long, value_name = "TIME")]
    pub due: Option<Deadline>,
    /// How file names identify the students [default: a guess, which is printed]
    #[arg(long, value_name = "NAME")]
    pub layout: Option<ClassLayout>,
    /// Only show who handed in what, and which file would run
    #[arg(long)]
    pub list: bool,
    /// A regex that finds the student in a file name, such as 'hw1_(?<name>[a-z]+)_(?<attempt>\d+)'
    #[arg(long, value_name = "REGEX")]
    pub name_pattern: Option<String>,
    /// Judge only part I of N, for `merge` to join
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Part>,
    /// Skip a submission's cases after its first failure; they score nothing
    #[arg(long)]
    pub fail_fast: bool,
    /// Run the rest of a group that is already lost, though that cannot change the score
    #[arg(long, conflicts_with = "fail_fast")]
    pub all_cases: bool,
    /// Skip a submission's remaining cases after N time-outs; its score is then only a lower bound
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub max_timeouts: Option<NonZeroUsize>,
    #[command(flatten)]
    pub grades: GradeFlags,
    #[command(flatten)]
    pub common: CommonFlags,
    #[command(flatten)]
    pub slurm: SlurmFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit regen cases/ --reference solution.cpp
  judgekit regen problems/sum --check")]
pub struct Regen {
    /// A folder of cases, or a folder with problem.toml
    pub problem: PathBuf,
    /// Only report what would change
    #[arg(long)]
    pub check: bool,
    /// Rewrite a sample's answer too, instead of stopping when the reference disagrees with it
    #[arg(long)]
    pub samples: bool,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit gen problems/sum
  judgekit gen boj-2206 --out cases/
  judgekit gen hw1/ --out handout/ --visible")]
pub struct Gen {
    /// A folder with problem.toml, or a built-in name
    pub problem: PathBuf,
    /// Write every case, with its answer, into this folder instead
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// With --out: write a problem for students, with no hidden case and no solution
    #[arg(long, requires = "out")]
    pub visible: bool,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit check --strict --report junit.xml
  judgekit check --solutions 'main.*'
  judgekit check cases/ --reference solution.cpp")]
pub struct Check {
    /// Where to look for problems
    #[arg(default_value = ".")]
    pub folders: Vec<PathBuf>,
    /// Source files that must pass the cases near them, such as 'main.*' (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub solutions: Vec<String>,
    /// Judge only part I of N, for `merge` to join
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Part>,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Skip a submission's cases after the first verdict that its label does not allow
    #[arg(long)]
    pub fail_fast: bool,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit stress a.cpp      (with gen.py and, if you have one, brute.py beside it)
  judgekit stress boj-2206 sol.cpp --save found.in
  judgekit stress sol.cpp --reference brute.py --generator gen.py --seconds 60")]
pub struct Stress {
    #[command(flatten)]
    pub solution: SolutionFlags,
    /// How long to search before going on to the largest size
    #[arg(long, value_name = "TIME", default_value = "10", value_parser = parse_time)]
    pub seconds: Duration,
    /// The random seed; the same seed gives the same inputs
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Write the failing input here, and its answer beside it
    #[arg(long, value_name = "FILE.in")]
    pub save: Option<PathBuf>,
    /// The arguments for a generator program
    #[arg(long, value_name = "LINE", default_value = "{seed} {size}", allow_hyphen_values = true)]
    pub generator_args: String,
    /// The largest size that a generator program is asked for
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    pub max_size: u64,
    #[command(flatten)]
    pub common: CommonFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit init my-problem
  judgekit init my-lab --tests pytest
  judgekit init cases/ --reference solution.cpp")]
pub struct Init {
    /// A new or empty folder, or one that holds cases
    #[arg(default_value = ".")]
    pub folder: PathBuf,
    #[command(flatten)]
    pub problem: ProblemFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit merge 1.json 2.json 3.json --report grades.csv
  judgekit merge report.json --adjust adjust.csv --upload upload.csv --column HW1
  judgekit merge report.json --format html > report.html")]
pub struct Merge {
    /// One JSON report, or those of `grade --shard` or `check --shard`
    #[arg(required = true, value_name = "REPORT.json")]
    pub reports: Vec<PathBuf>,
    /// Write each student's feedback as a text file in this folder, or in a zip such as Moodle imports
    #[arg(long, value_name = "FOLDER|NAME.zip")]
    pub feedback: Option<PathBuf>,
    /// A CSV file that lists the class [default: the one that the report was made with]
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    #[command(flatten)]
    pub grades: GradeFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Args)]
pub struct Listen {
    /// The port on this machine [default: the first free one that the extension sends to]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// End after one problem, or after all of one contest
    #[arg(long)]
    pub once: bool,
}

#[derive(Args)]
#[command(after_help = "Examples:
  judgekit add a.cpp
  judgekit add a.cpp in.txt answer.txt
  judgekit add a.cpp <(python3 gen.py)")]
pub struct Add {
    /// The program that the case is for
    pub source: PathBuf,
    /// A file with the input [default: ask for it to be pasted]
    pub input: Option<PathBuf>,
    /// A file with the answer; without one, `test` shows what the program prints
    pub answer: Option<PathBuf>,
}

#[derive(Args)]
pub struct Doctor {
    /// What to print
    #[arg(long, default_value = "table", value_parser = one_of([("table", Format::Table), ("json", Format::Json)]))]
    pub format: Format,
    #[command(flatten)]
    pub machine: MachineFlags,
}
