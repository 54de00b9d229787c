//! The HTML report of a large class: its size, and the time to load it with and without sources. Needs Chromium.

#[allow(dead_code)]
mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::course::{write, write_cases};
use common::{interleaved_medians, judgekit, stdout_of};
use serde_json::Value;

const STUDENTS: usize = 500;
const CASES: usize = 100;
const SOURCE_BYTES: usize = 8 << 10;
const ROUNDS: usize = 11;

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let folder = folder.path();
    write_cases(folder, CASES);
    for student in 0..STUDENTS {
        write(&folder.join(format!("class/student{student}.sh")), program(student));
    }
    let grade = ["grade", "cases", "class", "--report", "with.json", "--report", "with.html"];
    stdout_of(judgekit(folder).args(grade).current_dir(folder));

    let report = fs::read(folder.join("with.json")).expect("grade wrote a report");
    let mut report: Value = serde_json::from_slice(&report).expect("the report is JSON");
    let rows = report["problems"][0]["submissions"].as_array_mut().expect("the report has submissions");
    assert_eq!(rows.iter().filter(|row| row["verdict"] == "WA").count(), STUDENTS.div_ceil(3));
    for row in rows {
        assert!(row["code"].take()["sources"].is_array());
    }
    write(&folder.join("without.json"), report.to_string());
    stdout_of(judgekit(folder).args(["merge", "without.json", "--report", "without.html"]).current_dir(folder));

    let pages = ["with", "without"].map(|name| folder.join(format!("{name}.html")));
    let times = interleaved_medians(ROUNDS, [&mut || load(&pages[0]), &mut || load(&pages[1])]);
    println!("{STUDENTS} students on {CASES} cases, a third of them wrong on all");
    for ((name, page), time) in ["with", "without"].iter().zip(&pages).zip(times) {
        let size = page.metadata().expect("the page exists").len() as f64 / f64::from(1 << 20);
        println!("  {name:7} sources  {size:5.1} MiB  {:5.2} s", time.as_secs_f64());
    }
    println!("  ratio {:.2}", times[0].div_duration_f64(times[1]));
}

/// Each wrong one prints numbers of its own, and the comments have what JSON and HTML must escape.
fn program(student: usize) -> String {
    let error = if student.is_multiple_of(3) { student + 1 } else { 0 };
    let comment = format!("# for (int i = 0; i < {student}; i++) printf(\"%d\", values[i]);\n");
    let padding = comment.repeat(SOURCE_BYTES / comment.len());
    let summing = "for value in $values; do sum=$((sum + value)); done";
    format!("read count\nread values\nsum={error}\n{summing}\necho $sum\n{padding}")
}

fn load(page: &Path) {
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--disable-gpu", "--disable-background-networking", "--window-size=1400,900"]);
    // Chromium will not start as root otherwise.
    browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", page.with_extension("profile").display()));
    stdout_of(browser.arg(format!("--screenshot={}", page.with_extension("png").display())).arg(page));
}
