//! `regen`: what it writes, and what it leaves alone.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::support::{Desk, SUM_SH, repository};

const REGEN: &str = "regen cases --reference sum.sh";

fn sums(count: usize) -> Desk {
    let desk = Desk::with_sums(count);
    desk.write("sum.sh", SUM_SH);
    desk
}

fn files_below(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|e| e.file_type().is_file());
    files.map(|file| (file.path().strip_prefix(folder).unwrap().into(), fs::read(file.path()).unwrap())).collect()
}

#[test]
fn deleted_answers_of_the_maze_come_back_byte_for_byte() {
    let desk = Desk::new();
    desk.copy_from_repository("problems/boj-2206");
    let (problem, committed) = (desk.path("problems/boj-2206"), files_below(&repository("problems/boj-2206")));
    let is_derived = |name: &&PathBuf| name.extension() == Some("out".as_ref()) && !name.starts_with("cases/sample");
    let derived: Vec<_> = committed.keys().filter(is_derived).collect();
    derived.iter().for_each(|name| fs::remove_file(problem.join(name)).unwrap());
    desk.run("regen problems/boj-2206").exits(0).says(&format!(" {} files written", derived.len()));
    assert!(files_below(&problem) == committed);
}

#[test]
fn only_what_changed_is_written_and_both_values_are_shown() {
    let desk = sums(4);
    desk.write("cases/2.out", "99\n").write("cases/4.out", "\u{feff}44\r\n");
    fs::remove_file(desk.path("cases/3.out")).unwrap();
    let inode = || fs::metadata(desk.path("cases/1.out")).unwrap().ino();
    let before = inode();
    desk.run(REGEN).exits(0).says("2.out: 99 -> 22").says("3.out: (none) -> 33").says("2 files written");
    assert_eq!([2, 3, 4].map(|n| desk.read(&format!("cases/{n}.out"))), ["22\n", "33\n", "\u{feff}44\r\n"]);
    assert_eq!(inode(), before);
    assert_eq!(files_below(&desk.path("cases")).len(), 8);
    desk.run(REGEN).exits(0).says("every file is current");
}

#[test]
fn check_reports_and_writes_nothing() {
    let desk = sums(3);
    desk.run(&format!("{REGEN} --check")).exits(0);
    fs::remove_file(desk.write("cases/1.out", "99\n").path("cases/3.out")).unwrap();
    let before = files_below(&desk.path(""));
    assert_eq!(desk.json(&format!("{REGEN} --check")).exits(1).finding_kinds(), ["stale-answer", "missing-answer"]);
    assert_eq!(files_below(&desk.path("")), before);
}

#[test]
fn the_output_of_a_failed_run_is_never_saved() {
    let desk = sums(2);
    fs::remove_file(desk.path("cases/2.out")).unwrap();
    let before = files_below(&desk.path("cases"));
    for (ending, why) in [("exit 3", "exit code 3"), ("kill -SEGV $$", "SIGSEGV"), ("yes", "OLE")] {
        let ran = desk.write("sum.sh", format!("echo 5\n{ending}\n")).json(&format!("{REGEN} --output-limit 1"));
        assert_eq!(ran.exits(1).says(why).finding_kinds(), ["reference-failed"; 2]);
        assert_eq!(files_below(&desk.path("cases")), before);
    }
}

#[test]
fn a_reference_that_does_not_compile_is_reported_once() {
    let ran = sums(3).write("broken.rs", "fn main() { oops }").json("regen cases --reference broken.rs");
    assert_eq!(ran.exits(3).says("oops").finding_kinds(), ["judge-error"]);
}

#[test]
fn a_disagreeing_sample_is_rewritten_only_on_request() {
    let desk = sums(1);
    let samples = ["cases/sample1", "cases/samples/a"];
    for sample in samples {
        desk.write(&format!("{sample}.in"), "1 2\n").write(&format!("{sample}.out"), "4\n");
    }
    let answers = || samples.map(|sample| desk.read(&format!("{sample}.out")));
    desk.run(REGEN).exits(1).says("sample1.out").says("a.out").says("--samples");
    assert_eq!(answers(), ["4\n"; 2]);
    desk.run(&format!("{REGEN} --samples")).exits(0);
    assert_eq!(answers(), ["3\n"; 2]);
}

#[test]
fn an_invalid_maze_is_named_and_gets_no_answer() {
    let desk = Desk::new();
    desk.write("cases/6.in", "1 2\n00\n").write("cases/7.in", "2 4\n0000\n000\n");
    let ran = desk.run("regen cases --reference boj-2206").exits(1);
    ran.says("cases/7.in, line 3: this row has 3 cells, but line 1 says 4");
    assert_eq!(desk.read("cases/6.out"), "2\n");
    assert!(!desk.path("cases/7.out").exists());
}

#[test]
fn an_input_that_the_validator_refuses_keeps_its_old_answer() {
    let desk = sums(2);
    desk.write("problem.toml", "reference = \"sum.sh\"\nvalidator = \"valid.sh\"\n").write("cases/2.out", "old\n");
    desk.write("valid.sh", "read a b\n[ $b -le 10 ] || { echo b is too large >&2; exit 1; }\n");
    assert_eq!(desk.json("regen .").exits(1).says("b is too large").finding_kinds(), ["invalid-input"]);
    assert_eq!(desk.read("cases/2.out"), "old\n");
}

#[test]
fn a_new_answer_is_named_like_the_others() {
    let desk = Desk::new();
    desk.write("sum.sh", SUM_SH).write("cases/1.in", "1 1\n").write("cases/1.ans", "2\n").write("cases/2.in", "2 2\n");
    desk.run(REGEN).exits(0);
    assert_eq!(desk.read("cases/2.ans"), "4\n");
}

#[test]
fn it_needs_a_reference_and_a_folder_to_write_in() {
    let desk = sums(1);
    desk.run("regen cases").exits(2).says("--reference");
    desk.run("regen boj-2206").exits(2).says("--check");
    desk.run("regen boj-2206 --check --case 'sample/*'").exits(0).says("every file is current");
}
