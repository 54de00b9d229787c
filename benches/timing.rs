//! Whether verdicts hold under load, and whether time and memory agree with GNU time.

#[allow(dead_code)]
mod common;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use serde_json::Value;

use common::{binary, milliseconds, stdout_of};

const RUNS: usize = 200;
const LIMIT_MS: f64 = 200.0;
const BUSY_LOOPS: usize = 2;
const ROUNDS_COMPARED: usize = 7;
/// Its bare runs alone can differ by a factor of two.
const PYTHON_ROUNDS: usize = 141;

struct Bench {
    folder: tempfile::TempDir,
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The results of `count` cases with this input.
    fn judge(&self, program: &Path, input: &str, count: usize, flags: &[&str]) -> Vec<Value> {
        let cases = tempfile::tempdir_in(self.folder.path()).unwrap();
        for number in 0..count {
            // No two inputs are the same, so that no result can stand for another.
            fs::write(cases.path().join(format!("{number}.in")), format!("{input} {number}\n")).unwrap();
            fs::write(cases.path().join(format!("{number}.out")), "done\n").unwrap();
        }
        let mut command = Command::new(binary());
        command.arg("test").args([cases.path(), program]).args(["--fresh", "--format", "json"]).args(flags);
        let output =
            command.env("JUDGEKIT_CACHE_DIR", self.path("cache")).env_remove("LD_LIBRARY_PATH").output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        report["problems"][0]["submissions"][0]["cases"].as_array().unwrap().clone()
    }

    /// CPU milliseconds and KiB.
    fn by_judgekit(&self, program: &Path, input: &str) -> [f64; 2] {
        let case = &self.judge(program, input, 1, &["--time-limit", "20"])[0];
        assert_eq!(case["verdict"], "AC", "{case}");
        ["cpu_ms", "memory_kib"].map(|field| case[field].as_f64().unwrap())
    }

    /// GNU time cuts CPU time to 10 ms, which is coarser than the tolerance, so that counter is read directly from a
    /// second run.
    fn by_gnu_time(&self, words: &[&Path], input: &str) -> [f64; 2] {
        fs::write(self.path("input"), input).unwrap();
        let run = |command: &mut Command| stdout_of(command.stdin(File::open(self.path("input")).unwrap()));
        run(Command::new("/usr/bin/time").args(["-f", "%M", "-o"]).arg(self.path("peak")).args(words));
        let before = children_cpu_ms();
        run(Command::new(words[0]).args(&words[1..]));
        [children_cpu_ms() - before, fs::read_to_string(self.path("peak")).unwrap().trim().parse().unwrap()]
    }
}

fn children_cpu_ms() -> f64 {
    // SAFETY: `rusage` is plain integers, for which zero is valid, and the call gets a live one.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3).sum()
}

/// A competing process, ended when dropped. Its work is finite in case the benchmark is killed.
struct BusyLoop(Child);

impl Drop for BusyLoop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn compare_with_gnu_time(bench: &Bench, workload: &Path, rounds_per_ms: f64) {
    let python =
        PathBuf::from(stdout_of(Command::new("python3").args(["-c", "import sys; print(sys.executable)"])).trim());
    let script = bench.path("squares.py");
    fs::write(&script, "squares = [n * n for n in range(2_000_000)]\nprint('done')\n").unwrap();
    let programs: [(&str, &[&Path], String, usize); 4] = [
        ("tiny static C", &[workload], "0 0".into(), ROUNDS_COMPARED),
        ("100 MiB", &[workload], "100 0".into(), ROUNDS_COMPARED),
        ("CPU-bound", &[workload], format!("0 {:.0}", 500.0 * rounds_per_ms), ROUNDS_COMPARED),
        ("Python", &[&python, &script], String::new(), PYTHON_ROUNDS),
    ];
    println!(
        "Medians of {ROUNDS_COMPARED}, and of {PYTHON_ROUNDS} for Python; close is within 5% or 5 ms, and 5% or 2 MiB"
    );
    println!("{:14} {:>12} {:>9} {:>13} {:>9}  close", "program", "judgekit ms", "time ms", "judgekit KiB", "time KiB");
    for (name, words, input, count) in programs {
        let (ours, theirs) =
            (|| bench.by_judgekit(words[words.len() - 1], &input), || bench.by_gnu_time(words, &input));
        // They take turns to go first, so that a busy spell slows both alike.
        let measure = |round: usize| {
            if round.is_multiple_of(2) {
                return [ours(), theirs()];
            }
            let first = theirs();
            [ours(), first]
        };
        let rounds: Vec<_> = (0..count).map(measure).collect();
        let [[our_ms, our_kib], [their_ms, their_kib]] =
            [0, 1].map(|tool| [0, 1].map(|figure| median(rounds.iter().map(|round| round[tool][figure]))));
        let close = |ours: f64, theirs: f64, slack: f64| (ours - theirs).abs() <= slack.max(0.05 * theirs);
        let met = close(our_ms, their_ms, 5.0) && close(our_kib, their_kib, 2048.0);
        println!("{name:14} {our_ms:12.1} {their_ms:9.1} {our_kib:13} {their_kib:9}  {met}");
    }
}

fn judge_under_load(bench: &Bench, workload: &Path, rounds_per_ms: f64) {
    fs::write(bench.path("endless"), format!("0 {:.0}", 600e3 * rounds_per_ms)).unwrap();
    let start_loop = |()| {
        let input = File::open(bench.path("endless")).unwrap();
        BusyLoop(Command::new(workload).stdin(input).stdout(Stdio::null()).spawn().unwrap())
    };
    let _load = [(); BUSY_LOOPS].map(start_loop);
    println!("\n{RUNS} runs at -j16 beside {BUSY_LOOPS} busy loops, with a limit of {LIMIT_MS} ms");
    println!(
        "{:>5} {:>4} {:>4} {:>6} {:>9} {:>8} {:>8}  met",
        "needs", "AC", "TLE", "rerun", "least ms", "most ms", "total s"
    );
    for (percent, expected) in [(70.0, "AC"), (150.0, "TLE")] {
        let input = format!("0 {:.0}", LIMIT_MS * percent / 100.0 * rounds_per_ms);
        let started = Instant::now();
        let cases = bench.judge(workload, &input, RUNS, &["-j16", "--time-limit", &format!("{LIMIT_MS}ms")]);
        let seconds = milliseconds(started.elapsed()) / 1e3;
        let count = |verdict: &str| cases.iter().filter(|case| case["verdict"] == verdict).count();
        let reruns = cases.iter().filter(|case| case["rerun"] == true).count();
        let times = cases.iter().map(|case| case["cpu_ms"].as_f64().unwrap());
        let (least, most) = (times.clone().fold(f64::MAX, f64::min), times.fold(0.0, f64::max));
        let (passed, late, met) = (count("AC"), count("TLE"), count(expected) == RUNS);
        println!("{percent:4}% {passed:4} {late:4} {reruns:6} {least:9.1} {most:8.1} {seconds:8.1}  {met}");
    }
}

fn main() {
    let bench = Bench { folder: tempfile::tempdir().unwrap() };
    let (source, workload) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/workload.c"), bench.path("workload"));
    stdout_of(Command::new("gcc").args(["-O2", "-static", "-o"]).args([&workload, &source]));

    // Calibrated without judgekit, whose own figures are what is in question.
    const TRIAL_ROUNDS: f64 = 1e8;
    let trial = |_| bench.by_gnu_time(&[&workload], &format!("0 {TRIAL_ROUNDS}"))[0];
    let rounds_per_ms = TRIAL_ROUNDS / median((0..ROUNDS_COMPARED).map(trial));

    compare_with_gnu_time(&bench, &workload, rounds_per_ms);
    judge_under_load(&bench, &workload, rounds_per_ms);
}
