//! A class graded by unit tests, against the framework run by hand once for each student.
//!
//! `JUDGEKIT_BENCH_CLASS` sets the number of students in Python (100); a fifth as many write C++.

#[allow(dead_code)]
mod common;

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use common::course::write;
use common::{interleaved_medians, judgekit, stdout_of};

const TESTS: usize = 20;
const ROUNDS: usize = 3;
const CATCH_HEADER: &str = "/usr/include/catch2/catch.hpp";

fn main() {
    let size = std::env::var("JUDGEKIT_BENCH_CLASS").map_or(100, |size| size.parse().expect("a number of students"));
    let folder = || tempfile::tempdir().expect("a temporary folder");
    python(folder().path(), size);
    cpp(folder().path(), size.div_ceil(5));
}

/// Every fifth student is wrong on one test. A constant of its own keeps each program from sharing another's results.
fn error_of(student: usize) -> usize {
    usize::from(student % 5 == 4)
}

/// Grades with an empty cache, whose number is counted in `runs`.
fn grade(folder: &Path, problem: &str, size: usize, runs: &Cell<usize>) {
    runs.set(runs.get() + 1);
    let mut command = judgekit(&folder.join(runs.get().to_string()));
    let table = stdout_of(command.args(["grade", problem, "class", "-j2"]).current_dir(folder));
    assert!(table.contains(&format!("{} AC", size - size / 5)) && table.contains("\n0 of "), "{table}");
}

/// Runs a shell line in each student's folder below `by-hand`, two at a time, and counts those in which it succeeds.
fn by_hand(folder: &Path, size: usize, line: &str) {
    let script =
        format!("ls -d by-hand/* | xargs -P2 -n1 sh -c 'cd $0 && {{ {line}; }} >/dev/null && echo passed; true'");
    let printed = stdout_of(Command::new("sh").args(["-c", &script]).current_dir(folder));
    assert_eq!(printed.lines().count(), size - size / 5);
}

fn print_row(title: &str, time: Duration, baseline: Duration) {
    println!("  {title:<28}{:8.2} s   {:.2}", time.as_secs_f64(), time.div_duration_f64(baseline));
}

fn python(folder: &Path, size: usize) {
    let test = |number| format!("def test_{number}(): assert add({number}, 1) == {}\n", number + 1);
    let halves = [0..TESTS / 2, TESTS / 2..TESTS]
        .map(|half| format!("from add import add\n{}", String::from_iter(half.map(test))));
    let write_tests = |place: &str| {
        write(&folder.join(place).join("tests/test_a.py"), &halves[0]);
        write(&folder.join(place).join("tests/test_b.py"), &halves[1]);
    };
    for (problem, hidden) in [("open", "[]"), ("half-hidden", "'test_b'")] {
        let settings = format!("tests = 'pytest'\nprovide = 'tests'\nreference = 'add.py'\nhidden = {hidden}");
        write(&folder.join(problem).join("problem.toml"), settings);
        write(&folder.join(problem).join("add.py"), "def add(a, b): return a + b\n");
        write_tests(problem);
    }
    for student in 0..size {
        let code = format!("ID = {student}\ndef add(a, b): return a + b + (a == 3) * {}\n", error_of(student));
        write(&folder.join(format!("class/s{student}/add.py")), &code);
        write(&folder.join(format!("by-hand/s{student}/add.py")), &code);
        write_tests(&format!("by-hand/s{student}"));
    }
    // A version manager's shim would slow only the baseline.
    let python = stdout_of(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]));
    let (line, runs) = (format!("{} -B -m pytest -q -p no:cacheprovider", python.trim()), Cell::new(0));
    let [baseline, open, hidden] = interleaved_medians(
        ROUNDS,
        [&mut || by_hand(folder, size, &line), &mut || grade(folder, "open", size, &runs), &mut || {
            grade(folder, "half-hidden", size, &runs)
        }],
    );
    println!("{size} students, {TESTS} tests of pytest, 2 jobs, empty cache");
    print_row("pytest for each", baseline, baseline);
    print_row("grade", open, baseline);
    print_row("grade, half of them hidden", hidden, baseline);
}

/// Each student has a header of their own, so the tests must be compiled for each.
fn cpp(folder: &Path, size: usize) {
    let test = |number| format!("TEST_CASE(\"adds {number}\") {{ CHECK(add({number}, 1) == {}); }}\n", number + 1);
    let tests = format!("#include \"catch.hpp\"\n#include \"add.h\"\n{}", String::from_iter((0..TESTS).map(test)));
    let catch = fs::read(CATCH_HEADER).expect("Catch2 2 is installed");
    let write_project = |place: &str, has_tests: bool, student: usize| {
        let place = folder.join(place);
        write(&place.join("add.h"), format!("const int id = {student};\nint add(int a, int b);\n"));
        write(
            &place.join("add.cpp"),
            format!("int add(int a, int b) {{ return a + b + (a == 3) * {}; }}\n", error_of(student)),
        );
        if has_tests {
            write(&place.join("test/catch.hpp"), &catch);
            write(&place.join("test/main.cpp"), "#define CATCH_CONFIG_MAIN\n#include \"catch.hpp\"\n");
            write(&place.join("test/adding.cpp"), &tests);
        }
    };
    write_project("problem", true, 0);
    write_project("problem/solution", false, 0);
    write(&folder.join("problem/problem.toml"), "tests = 'catch2'\nprovide = 'test'\nreference = 'solution'");
    for student in 0..size {
        write_project(&format!("class/s{student}"), false, student + 5);
        write_project(&format!("by-hand/s{student}"), true, student + 5);
        let rules = "CPPFLAGS = -I.\nunit: add.o test/main.o test/adding.o\n\t$(CXX) -o $@ $^\n";
        write(&folder.join(format!("by-hand/s{student}/Makefile")), rules);
    }
    // Each side takes so long that it needs neither a warm-up nor a second run.
    let start = Instant::now();
    by_hand(folder, size, "make && ./unit");
    let baseline = start.elapsed();
    grade(folder, "problem", size, &Cell::new(0));
    let graded = start.elapsed() - baseline;
    println!("{size} students, {TESTS} tests of Catch2, whose sources the course provides, 2 jobs, empty cache");
    print_row("make for each", baseline, baseline);
    print_row("grade", graded, baseline);
}
