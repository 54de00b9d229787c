//! Grading a class: cold against compiling and running by hand, an unchanged rerun, and the memory of a huge class.
//!
//! `JUDGEKIT_BENCH_CLASS` sets the number of C++ programs (100). The Java class is two fifths of that, the Kotlin
//! class one fifth, and the huge class ten times. Arguments such as `java` or `huge` choose among these.

#[allow(dead_code)]
mod common;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use common::course::{peak_memory_of, summing_binary, write, write_cases};
use common::{binary, interleaved_medians, milliseconds, stdout_of};

const JOBS: usize = 2;
const HUGE_CLASS_CASES: usize = 100;
const RERUNS: usize = 5;

/// How a class in one language is written, and graded by hand.
struct Course {
    language: &'static str,
    cases: usize,
    /// A student's file and its text.
    program: fn(usize) -> (String, String),
    /// Shell commands, in which `@` stands for a student's file or folder.
    compile: &'static str,
    run: &'static str,
}

const CPP: Course = Course {
    language: "C++",
    cases: 20,
    program: cpp_program,
    compile: "g++ -O2 -std=gnu++20 -o built/@ class/@",
    run: "built/@",
};
const JAVA: Course = Course {
    language: "Java",
    cases: 5,
    program: java_program,
    compile: "javac -d built/@ class/@/Main.java",
    run: "java -cp built/@ Main",
};

const KOTLIN: Course = Course {
    language: "Kotlin",
    cases: 5,
    program: kotlin_program,
    compile: "kotlinc class/@ -include-runtime -d built/@.jar",
    run: "java -jar built/@.jar",
};

fn main() {
    let size = std::env::var("JUDGEKIT_BENCH_CLASS").map_or(100, |size| size.parse().expect("a number of programs"));
    let folder = || tempfile::tempdir().expect("a temporary folder");
    let parts: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted.eq_ignore_ascii_case(part));
    for (course, size) in [(&CPP, size), (&JAVA, size * 2 / 5), (&KOTLIN, size / 5)] {
        if is_wanted(course.language) {
            time_class(folder().path(), course, size);
        }
    }
    if is_wanted("huge") {
        weigh_huge_class(folder().path(), 10 * size);
    }
}

fn time_class(folder: &Path, course: &Course, size: usize) {
    write_cases(folder, course.cases);
    let hand_in = |week: usize| {
        for (name, text) in (0..size).map(course.program) {
            write(&folder.join("class").join(name), format!("{text}// Week {week}\n"));
        }
    };
    hand_in(1);
    println!("{size} {} programs on {} cases, {JOBS} jobs", course.language, course.cases);

    let (by_hand, busy) = timed(|| compile_and_run_by_hand(folder, course));
    println!("  xargs to compile, then to run  {:8.2} s   cores {busy} busy", by_hand.as_secs_f64());

    let time_grading = |title: &str| {
        let (time, busy) = timed(|| _ = grade(folder));
        let share = time.div_duration_f64(by_hand);
        println!("  grade, {title:<24}{:8.2} s   cores {busy} busy, {share:.2} of that", time.as_secs_f64());
        assert_accepted(folder, size, size);
        time
    };
    let cold = time_grading("empty cache");
    hand_in(2);
    time_grading("every program changed");

    let [rerun] = interleaved_medians(RERUNS, [&mut || drop(stdout_of(&mut grade_command(folder)))]);
    let share = 100.0 * rerun.div_duration_f64(cold);
    println!("  grade, unchanged               {:8.0} ms  {share:.2}% of the cold time", milliseconds(rerun));
    assert_accepted(folder, size, size);
}

fn weigh_huge_class(folder: &Path, size: usize) {
    write_cases(folder, HUGE_CLASS_CASES);
    let [right, wrong] = [0, 1].map(|error| summing_binary(folder, error));
    let is_wrong = |student: &usize| student % 3 == 2;
    for student in 0..size {
        // The loader ignores a trailer, but it keeps the judge from running identical programs only once.
        let binary = if is_wrong(&student) { &wrong } else { &right };
        write(&folder.join(format!("class/student{student}")), [binary, student.to_string().as_bytes()].concat());
    }
    println!("{size} binaries on {HUGE_CLASS_CASES} cases, a third of them wrong");
    let start = Instant::now();
    let peak = grade(folder).map_or("unknown".into(), |kib| format!("{:.1} MiB", kib as f64 / 1024.0));
    println!("  grade, empty cache             {:8.2} s   judge's peak memory {peak}", start.elapsed().as_secs_f64());
    assert_accepted(folder, size, size - (0..size).filter(is_wrong).count());
}

/// Four in five include the whole library. Each has a constant of its own, so no two build to the same binary.
fn cpp_program(student: usize) -> (String, String) {
    let includes = match student % 5 {
        4 => "#include <algorithm>\n#include <iostream>\n#include <map>\n#include <queue>\n#include <vector>",
        _ => "#include <bits/stdc++.h>",
    };
    let summing = [
        "sort(values.begin(), values.end());\n    for (int value : values) sum += value;",
        "map<int, int> counts;\n    for (int value : values) counts[value]++;\n    \
         for (auto [value, count] : counts) sum += 1LL * value * count;",
        "queue<int> waiting;\n    for (int value : values) waiting.push(value);\n    \
         for (; !waiting.empty(); waiting.pop()) sum += waiting.front();",
    ][student % 3];
    let text = format!(
        r#"{includes}
using namespace std;

int main() {{
    int n;
    cin >> n;
    if (n > 1000 + {student}) return 1;
    vector<int> values(n);
    for (int &value : values) cin >> value;
    long long sum = 0;
    {summing}
    cout << sum << "\n";
}}
"#
    );
    (format!("student{student}.cpp"), text)
}

/// One in three reads with `Scanner`, which is slower to start.
fn java_program(student: usize) -> (String, String) {
    let (reader, next) = [
        ("Scanner in = new Scanner(System.in);", "in.nextInt()"),
        (
            "BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));\n        \
             StringTokenizer in = new StringTokenizer(lines.readLine().concat(\" \").concat(lines.readLine()));",
            "Integer.parseInt(in.nextToken())",
        ),
    ][(student % 3).min(1)];
    let text = format!(
        r#"import java.io.*;
import java.util.*;

public class Main {{
    public static void main(String[] arguments) throws IOException {{
        {reader}
        int n = {next};
        if (n > 1000 + {student}) return;
        List<Integer> values = new ArrayList<>();
        for (int i = 0; i < n; i++) values.add({next});
        Collections.sort(values);
        long sum = 0;
        for (int value : values) sum += value;
        System.out.println(sum);
    }}
}}
"#
    );
    (format!("student{student}/Main.java"), text)
}

fn kotlin_program(student: usize) -> (String, String) {
    let body =
        format!(r#"if (readln().toInt() < 1000 + {student}) println(readln().split(" ").sumOf {{ it.toLong() }})"#);
    (format!("student{student}.kt"), format!("fun main() {{\n    {body}\n}}\n"))
}

/// The runs are as parallel as the compiles, and nothing checks their output.
fn compile_and_run_by_hand(folder: &Path, Course { compile, run, .. }: &Course) {
    let script = format!(
        r#"set -e
mkdir built
ls class | xargs -P{JOBS} -I@ {compile}
ls class | xargs -P{JOBS} -I@ sh -ec 'for input in cases/*.in; do {run} < "$input" > /dev/null; done'"#
    );
    stdout_of(Command::new("sh").args(["-c", &script]).current_dir(folder));
}

fn grade_command(folder: &Path) -> Command {
    let mut command = Command::new(binary());
    command.args(["grade", "cases", "class", &format!("-j{JOBS}"), "--report", "report.json"]).current_dir(folder);
    command.env("JUDGEKIT_CACHE_DIR", folder.join("cache")).env("XDG_CONFIG_HOME", folder.join("config"));
    command.env_remove("LD_LIBRARY_PATH");
    command
}

fn grade(folder: &Path) -> Option<u64> {
    peak_memory_of(&mut grade_command(folder))
}

/// A quick run counts only if it judged rightly.
fn assert_accepted(folder: &Path, size: usize, accepted: usize) {
    let report = fs::read(folder.join("report.json")).expect("grade wrote a report");
    let report: serde_json::Value = serde_json::from_slice(&report).expect("the report is JSON");
    let rows = report["problems"][0]["submissions"].as_array().expect("the report has submissions");
    let count = |verdict: &str| rows.iter().filter(|row| row["verdict"] == verdict).count();
    assert_eq!((count("AC"), count("WA")), (accepted, size - accepted));
}

/// The time that a job takes, and how much of [`JOBS`] cores the machine used meanwhile.
fn timed(job: impl FnOnce()) -> (Duration, String) {
    let (before, start) = (busy_seconds(), Instant::now());
    job();
    let time = start.elapsed();
    let share = busy_seconds().zip(before).map(|(after, before)| (after - before) / time.as_secs_f64() / JOBS as f64);
    (time, share.map_or("?".into(), |share| format!("{:.0}%", 100.0 * share)))
}

/// Of all cores since the machine started; only Linux tells.
fn busy_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/stat").ok()?;
    let ticks: Vec<u64> = stat.lines().next()?.split_whitespace().filter_map(|field| field.parse().ok()).collect();
    let [user, nice, system, _idle, _waiting, interrupts, soft_interrupts, ..] = ticks[..] else { return None };
    Some((user + nice + system + interrupts + soft_interrupts) as f64 / rustix::param::clock_ticks_per_second() as f64)
}
