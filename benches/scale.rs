//! Work that must cost little more when it grows: data files, a submission's files, a folder's solutions, patterns.

#[allow(dead_code)]
mod common;

use std::fs;
use std::path::Path;

use common::course::{summing_binary, summing_source, write, write_cases};
use common::{interleaved_cpu_medians, interleaved_medians, judgekit, milliseconds, stdout_of};

const ROUNDS: usize = 5;

fn main() {
    println!("Medians of {ROUNDS} interleaved runs at -j2 with an empty cache, in ms");
    println!("{:<52}{:>9}{:>9}{:>8}{:>13}", "work", "baseline", "with it", "ratio", "ratio of CPU");
    for measure in [data_files, own_files, solutions, patterns] {
        measure(tempfile::tempdir().expect("a temporary folder").path());
    }
}

/// Each of the two lines is the arguments of a command that must succeed, and judge every case right.
fn compare(title: &str, folder: &Path, lines: [&str; 2]) {
    let run = |line: &str| {
        let _ = fs::remove_dir_all(folder.join("cache"));
        let table = stdout_of(judgekit(folder).args(line.split(' ')).arg("-j2").current_dir(folder));
        assert!(!table.contains("WA") && !table.contains("RE "), "{table}");
    };
    let [before, after] = interleaved_medians(ROUNDS, [&mut || run(lines[0]), &mut || run(lines[1])]).map(milliseconds);
    let cpu = interleaved_cpu_medians(ROUNDS, [&mut || run(lines[0]), &mut || run(lines[1])]);
    println!("{title:<52}{before:>9.0}{after:>9.0}{:>7.2}x{:>12.2}x", after / before, cpu[1].div_duration_f64(cpu[0]));
}

/// Students with distinct copies of one binary.
fn write_class(folder: &Path, size: usize) {
    let binary = summing_binary(folder, 0);
    for student in 0..size {
        write(&folder.join(format!("class/student{student}")), [&binary, student.to_string().as_bytes()].concat());
    }
}

fn data_files(folder: &Path) {
    write(&folder.join("data.bin"), vec![b'x'; 100_000_000]);
    write_class(folder, 25);
    write_cases(folder, 20);
    compare(
        "25 students on 20 cases, with 100 MB of files",
        folder,
        ["grade cases class", "grade cases class --files data.bin"],
    );
    write_cases(folder, 500);
    compare(
        "one program on 500 cases, with 100 MB of files",
        folder,
        ["test cases sum", "test cases sum --files data.bin"],
    );
}

fn own_files(folder: &Path) {
    write_cases(folder, 500);
    ["few", "many"].iter().for_each(|name| write(&folder.join(name).join("sum.c"), summing_source(0)));
    (0..2000).for_each(|number| write(&folder.join(format!("many/data/{number}.txt")), number.to_string()));
    compare("500 cases, with 2,000 files in the submission", folder, ["test cases few", "test cases many"]);
}

fn solutions(folder: &Path) {
    for number in 1000..1500 {
        // No two are alike, so that none can take the results of another.
        let program = format!("read a b; echo $((a + b)) # {number}\n");
        for (ending, text) in [(".sh", &*program), ("-1.in", "1 2\n"), ("-1.out", "3\n")] {
            write(&folder.join(format!("one/{number}{ending}")), text);
            write(&folder.join(format!("each/{number}/a{ending}")), text);
        }
    }
    compare(
        "500 solutions in one folder, against a folder each",
        folder,
        ["check each --solutions *.sh", "check one --solutions *.sh"],
    );
}

fn patterns(folder: &Path) {
    write(&folder.join("echo.sh"), "exec cat\n");
    for (count, case) in [120, 200].into_iter().flat_map(|count| (0..200).map(move |case| (count, case))) {
        let lines = |end: &str| (0..count).map(|line| format!("item {line} is {end}\n")).collect::<String>();
        write(&folder.join(format!("{count}/{case}.in")), lines("42"));
        write(&folder.join(format!("{count}/{case}.out")), lines(r"\d+"));
    }
    compare(
        "200 cases of 200 patterns, against 120 patterns",
        folder,
        ["test 120 echo.sh --checker regex", "test 200 echo.sh --checker regex"],
    );
}
