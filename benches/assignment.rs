//! An assignment against its problems graded one after another, and the memory of a huge one.
//!
//! `JUDGEKIT_BENCH_CLASS` sets the number of students (200); the huge class is five times that.

#[allow(dead_code)]
mod common;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use common::course::{peak_memory_of, summing_binary, summing_source, write, write_cases};
use common::{interleaved_medians, judgekit, stdout_of};

const PROBLEMS: usize = 5;
const HUGE_PROBLEMS: usize = 10;
const CASES: usize = 10;
const ROUNDS: usize = 3;

fn main() {
    let size = std::env::var("JUDGEKIT_BENCH_CLASS").map_or(200, |size| size.parse().expect("a number of students"));
    let folder = || tempfile::tempdir().expect("a temporary folder");
    // A constant of its own keeps each program from sharing another's results.
    let source = |student, problem| format!("int id = {student}{problem};\n{}", summing_source(0)).into();
    compare(folder().path(), size, "C sources", ".c", &source);
    let scratch = folder();
    let [right, wrong] = [0, 1].map(|error| summing_binary(scratch.path(), error));
    let marked = |binary: &[u8], student, problem| [binary, format!("{student} {problem}").as_bytes()].concat();
    compare(folder().path(), size, "binaries", "", &|student, problem| marked(&right, student, problem));
    weigh(folder().path(), 5 * size, &|student, problem| {
        marked(if student % 3 == 2 { &wrong } else { &right }, student, problem)
    });
}

/// By student and problem.
type Programs<'a> = &'a dyn Fn(usize, usize) -> Vec<u8>;

/// `class` has each student's hand-in, and `alone/pN` the same programs as a class for one problem.
fn write_course(folder: &Path, size: usize, problems: usize, extension: &str, programs: Programs) {
    for problem in 1..=problems {
        write_cases(&folder.join(format!("hw/p{problem}")), CASES);
        write(&folder.join(format!("hw/p{problem}/problem.toml")), "points = 10");
        for student in 1..=size {
            let program = programs(student, problem);
            write(&folder.join(format!("class/student{student}/p{problem}{extension}")), &program);
            write(&folder.join(format!("alone/p{problem}/student{student}{extension}")), &program);
        }
    }
}

fn grade(folder: &Path, problem: &str, class: &str) -> Command {
    let mut command = judgekit(folder);
    command.args(["grade", problem, class, "-j2", "--report", "report.json"]).current_dir(folder);
    command.env_remove("LD_LIBRARY_PATH");
    command
}

fn compare(folder: &Path, size: usize, kind: &str, extension: &str, programs: Programs) {
    write_course(folder, size, PROBLEMS, extension, programs);
    // Each run gets a new cache, and none pays for removing the last.
    let runs = std::cell::Cell::new(0);
    let run_cold = |commands: Vec<Command>, summary: &str| {
        runs.set(runs.get() + 1);
        for mut command in commands {
            let table = stdout_of(command.env("JUDGEKIT_CACHE_DIR", folder.join(format!("cache{}", runs.get()))));
            assert!(table.contains(summary) && table.contains("\n0 of "), "{table}");
        }
    };
    let each = |problem| grade(folder, &format!("hw/p{problem}"), &format!("alone/p{problem}"));
    let [apart, together] = interleaved_medians(
        ROUNDS,
        [&mut || run_cold((1..=PROBLEMS).map(each).collect(), "mean score 100/100"), &mut || {
            run_cold(vec![grade(folder, "hw", "class")], "mean score 50/50")
        }],
    );
    println!("{size} students, {PROBLEMS} problems of {CASES} cases, {kind}, 2 jobs, empty cache");
    println!("  one problem after another  {:8.2} s", apart.as_secs_f64());
    println!(
        "  as an assignment           {:8.2} s   {:.2} of that",
        together.as_secs_f64(),
        together.div_duration_f64(apart)
    );
}

fn weigh(folder: &Path, size: usize, programs: Programs) {
    write_course(folder, size, HUGE_PROBLEMS, "", programs);
    let start = Instant::now();
    let peak = peak_memory_of(grade(folder, "hw", "class").args(["--report", "grades.csv", "--feedback", "feedback"]));
    let (time, peak) =
        (start.elapsed(), peak.map_or("unknown".into(), |kib| format!("{:.1} MiB", kib as f64 / 1024.0)));
    let book = fs::read_to_string(folder.join("grades.csv")).expect("grade wrote a gradebook");
    assert_eq!(book.matches(",AC,100,100,").count(), (1..=size).filter(|student| student % 3 != 2).count());
    println!("{size} students, {HUGE_PROBLEMS} problems of {CASES} cases, binaries, a third of them wrong");
    println!("  as an assignment           {:8.2} s   judge's peak memory {peak}", time.as_secs_f64());
}
