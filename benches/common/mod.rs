//! What the benchmarks share: interleaved timing, generated mazes, and the C++ submissions as baselines.

#[allow(dead_code)]
pub mod course;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

/// The binary that is measured. `JUDGEKIT_BENCH_BINARY` names another than Cargo's, such as the static one.
pub fn binary() -> PathBuf {
    let named =
        std::env::var_os("JUDGEKIT_BENCH_BINARY").map(|path| fs::canonicalize(path).expect("the binary exists"));
    named.unwrap_or_else(|| env!("CARGO_BIN_EXE_judgekit").into())
}

/// The median time of each job. They take turns, and take turns to go first, so that a busy spell slows all alike.
/// One more round, at the start, warms the caches and is not counted.
pub fn interleaved_medians<const JOBS: usize>(rounds: usize, jobs: [&mut dyn FnMut(); JOBS]) -> [Duration; JOBS] {
    let start = Instant::now();
    medians_by(|| start.elapsed(), rounds, jobs)
}

/// The same, in the CPU time of the processes that the jobs start.
#[allow(dead_code)]
pub fn interleaved_cpu_medians<const JOBS: usize>(rounds: usize, jobs: [&mut dyn FnMut(); JOBS]) -> [Duration; JOBS] {
    medians_by(cpu_of_children, rounds, jobs)
}

fn cpu_of_children() -> Duration {
    // SAFETY: `rusage` holds only integers, and `getrusage` writes no more than one.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
        .sum()
}

fn medians_by<const JOBS: usize>(
    clock: impl Fn() -> Duration,
    rounds: usize,
    jobs: [&mut dyn FnMut(); JOBS],
) -> [Duration; JOBS] {
    let mut times = [const { Vec::new() }; JOBS];
    for round in 0..=rounds {
        for turn in 0..JOBS {
            let job = (round + turn) % JOBS;
            let start = clock();
            jobs[job]();
            if round > 0 {
                times[job].push(clock() - start);
            }
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    })
}

/// Builds a file below `submissions/boj-2206` at -O2, and returns the program's path in `folder`.
pub fn compile_cpp(submission: &str, folder: &Path) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("submissions/boj-2206").join(submission);
    let program = folder.join(source.file_stem().expect("a submission has a file name"));
    stdout_of(Command::new("g++").args(["-O2", "-std=gnu++20", "-o"]).arg(&program).arg(&source));
    program
}

/// The product, with a cache of its own in `folder`.
pub fn judgekit(folder: &Path) -> Command {
    let mut command = Command::new(binary());
    command.env("JUDGEKIT_CACHE_DIR", folder.join("cache"));
    command
}

/// Makes `N.in` and `N.out` from the Nth maze recipe, counting from 0, and returns the folder that holds only them.
pub fn generate_mazes(recipes: impl IntoIterator<Item = impl AsRef<str>>, folder: &Path, name: &str) -> PathBuf {
    let (problem, cases) = (folder.join(format!("{name}-recipes")), folder.join(name));
    let lines: String =
        recipes.into_iter().enumerate().map(|(index, recipe)| format!("{index} = {:?}\n", recipe.as_ref())).collect();
    fs::create_dir(&problem).expect("the problem's folder is made");
    fs::write(problem.join("problem.toml"), format!("reference = \"boj-2206\"\n[recipes]\n{lines}"))
        .expect("problem.toml is written");
    stdout_of(judgekit(&problem).arg("gen").arg(&problem).arg("--out").arg(&cases));
    cases
}

/// Runs a command that must succeed.
pub fn stdout_of(command: &mut Command) -> String {
    // Cargo's library path would send every dynamic program searching through folders that a user's never does.
    let output = command.env_remove("LD_LIBRARY_PATH").output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
