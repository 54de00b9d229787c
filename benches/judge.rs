//! What `judgekit test` costs on top of only running a program, and how its memory and time grow.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use common::{compile_cpp, generate_mazes, interleaved_medians, judgekit, milliseconds, stdout_of};

const ROUNDS: usize = 11;
const GROWTH_ROUNDS: usize = 3;
const LOOP_CASES: usize = 24;
const LOOP_LIMIT: Duration = Duration::from_millis(500);
const SANDBOXES: [&str; 2] = ["namespaces", "landlock"];
/// Runs `$0` on every other case of the folder `$1` in each of two loops.
const TWO_LOOPS: &str = r#"
    for file in "$1"/*[02468].in; do "$0" < "$file" > /dev/null; done &
    for file in "$1"/*[13579].in; do "$0" < "$file" > /dev/null; done
    wait"#;

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let bench = Bench { folder: folder.path(), program: compile_cpp("accepted/sentinel_queue.cpp", folder.path()) };
    let mazes = |count: usize, shape: &str| {
        let recipes = (0..count).map(|seed| format!("random {shape} seed={seed}"));
        generate_mazes(recipes, folder.path(), &count.to_string())
    };
    let (thousand, full_size) = (mazes(1_000, "8 8 walls=30"), mazes(40, "1000 1000 walls=30 clear=20"));

    println!("Wall time in ms at -j2, median of {ROUNDS} interleaved runs");
    println!("{:<20}{:<12}{:>12}{:>10}{:>8}", "cases", "sandbox", "shell loops", "judgekit", "ratio");
    for (name, cases) in [("1,000 tiny", &thousand), ("40 full-size", &full_size)] {
        for sandbox in SANDBOXES {
            bench.overhead(name, cases, sandbox);
        }
    }

    bench.endless_loop(&mazes(LOOP_CASES, "8 8 walls=30"));

    let ten_thousand = mazes(10_000, "8 8 walls=30");
    bench.growth(&thousand, &ten_thousand);
    bench.memory(&ten_thousand);
}

struct Bench<'a> {
    folder: &'a Path,
    program: PathBuf,
}

impl Bench<'_> {
    fn test(&self, cases: &Path) -> Command {
        let mut command = judgekit(self.folder);
        command.arg("test").arg(cases).args(["-j2", "--fresh"]);
        command
    }

    fn overhead(&self, name: &str, cases: &Path, sandbox: &str) {
        let mut judge = self.test(cases);
        judge.arg(&self.program).args(["--sandbox", sandbox]);
        let trial = judge.output().expect("judgekit starts");
        if trial.status.code() == Some(3) {
            return println!("{name:<20}{sandbox:<12}not measured: {}", String::from_utf8_lossy(&trial.stderr).trim());
        }
        let mut loops = Command::new("sh");
        loops.args(["-c", TWO_LOOPS]).arg(&self.program).arg(cases);
        let [bare, ours] =
            interleaved_medians(ROUNDS, [&mut || drop(stdout_of(&mut loops)), &mut || drop(stdout_of(&mut judge))])
                .map(milliseconds);
        println!("{name:<20}{sandbox:<12}{bare:>12.0}{ours:>10.0}{:>7.2}x", ours / bare);
    }

    fn endless_loop(&self, cases: &Path) {
        let mut judge = self.test(cases);
        judge.args(["--cmd", "while :; do :; done", "--time-limit", &LOOP_LIMIT.as_secs_f64().to_string()]);
        let mut run = || {
            let table = judge.output().expect("judgekit starts").stdout;
            let table = String::from_utf8_lossy(&table);
            assert!(table.contains(&format!("TLE  0/{LOOP_CASES} passed")), "{table}");
        };
        let ([ours], least) = (interleaved_medians(GROWTH_ROUNDS, [&mut run]), LOOP_LIMIT * LOOP_CASES as u32 / 2);
        let ratio = ours.div_duration_f64(least);
        println!("\nAn endless loop on {LOOP_CASES} cases takes {ours:.2?}: {ratio:.2}x cases x limit / jobs");
    }

    fn growth(&self, thousand: &Path, ten_thousand: &Path) {
        let judge = |cases| drop(stdout_of(self.test(cases).arg(&self.program)));
        let [few, many] = interleaved_medians(GROWTH_ROUNDS, [&mut || judge(thousand), &mut || judge(ten_thousand)])
            .map(milliseconds);
        println!("\n1,000 cases take {few:.0} ms and 10,000 take {many:.0} ms: {:.1}x", many / few);
    }

    fn memory(&self, ten_thousand: &Path) {
        if !cfg!(target_os = "linux") {
            return println!("\nThe judge's own memory is measured only on Linux");
        }
        println!("\nThe judge's own peak memory");
        println!("{:<20}{:>6.1} MiB", "10,000 cases", own_peak_mib(self.test(ten_thousand).arg(&self.program)));

        let flood = self.folder.join("flood");
        fs::create_dir(&flood).expect("the folder is made");
        fs::write(flood.join("1.in"), "\n").expect("the input is written");
        fs::write(flood.join("1.out"), "end\n").expect("the answer is written");
        // The only token comes last, so the checker has to read everything.
        let line = "yes \"$(printf %63s)\" | head -c 1073741824; echo end";
        let mut judge = self.test(&flood);
        judge.args(["--cmd", line, "--output-limit", "2GiB", "--time-limit", "60"]);
        println!("{:<20}{:>6.1} MiB", "a 1 GiB output", own_peak_mib(&mut judge));
    }
}

/// Polls the kernel's high-water mark, because the figure from `wait4` would include the programs that were judged.
fn own_peak_mib(command: &mut Command) -> f64 {
    let mut judge = command.stdout(Stdio::null()).spawn().expect("judgekit starts");
    let mut peak_kib = 0.0;
    loop {
        let status = fs::read_to_string(format!("/proc/{}/status", judge.id())).unwrap_or_default();
        let mark = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        peak_kib = mark.unwrap_or(peak_kib);
        if let Some(exit) = judge.try_wait().expect("judgekit can be waited for") {
            assert!(exit.success(), "{command:?}: {exit}");
            return peak_kib / 1024.0;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
