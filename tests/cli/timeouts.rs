//! `grade --max-timeouts`, and the advice to use it.

use crate::support::{Desk, Ran, column};

const GRADE: &str = "grade cases class --time-limit 100ms";

/// Eight cases, and a student who never finishes those that are named.
fn class_that_loops_on(cases: &str) -> Desk {
    let desk = Desk::with_sums(8);
    desk.write("class/slow.sh", format!("read a b\ncase $a in [{cases}]) while :; do :; done;; esac\necho $((a + b))"));
    desk
}

fn reused(ran: &Ran) -> usize {
    column(ran.submission()["cases"].as_array().unwrap(), "reused").iter().filter(|own| *own == "true").count()
}

#[test]
fn the_same_cases_are_skipped_at_any_number_of_jobs_and_with_stored_results() {
    let desk = class_that_loops_on("2457");
    let cut = |flags: &str| {
        let ran = desk.json(&format!("{GRADE} --max-timeouts 2 {flags}")).exits(0);
        assert_eq!(ran.verdicts(), "AC TLE AC TLE SKIP SKIP SKIP SKIP", "{flags}");
        let row = ran.submission();
        assert_eq!((row["verdict"].as_str(), row["score"].as_f64()), (Some("TLE"), Some(25.0)));
        assert_eq!(row["cases"][4]["skip_reason"], "not-needed");
    };
    cut("-j1 --fresh");
    cut("-j8 --fresh");
    let whole = desk.json(GRADE);
    assert_eq!(whole.verdicts(), "AC TLE AC TLE TLE AC TLE AC");
    assert!(reused(&whole) >= 2);
    cut("");
}

#[test]
fn a_cut_score_is_marked_explained_to_the_student_and_not_uploaded() {
    let desk = class_that_loops_on("2");
    let export = "Student,ID,HW1 (8)\nPoints Possible,,20.00\nslow,11,\n";
    desk.write("r.csv", export);
    let ran = desk
        .run(&format!("{GRADE} --max-timeouts 1 --feedback out --roster r.csv --upload up.csv --column HW1"))
        .exits(3);
    ran.says(">=12.5").says("1 stopped early").says("not all of their cases were run").says("--max-timeouts");
    assert!(!desk.path("up.csv").exists());
    assert!(desk.read("out/slow.txt").contains("Skipped: 6 cases, not run after 1 time-out\n"));
}

#[test]
fn a_cut_score_is_marked_in_the_gradebook_and_beside_an_earlier_or_adjusted_one() {
    let desk = class_that_loops_on("2");
    desk.write("adjust.csv", "name,add\nslow,5\n");
    desk.run(&format!("{GRADE} --report full.json --report full.csv")).exits(0);
    let flags = "--max-timeouts 1 --previous full.json --adjust adjust.csv --report cut.csv --report cut.md";
    let ran = desk.run(&format!("{GRADE} {flags}")).exits(0);
    let rows: Vec<Vec<_>> = ran.stdout.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(rows.contains(&vec!["slow", "12.5", ">=17.5", "+5", "adjusted"]), "{}", ran.stdout);
    assert!(rows.contains(&vec!["slow", "87.5", ">=17.5"]), "{}", ran.stdout);
    assert_eq!(["full.csv", "cut.csv"].map(|file| desk.read(file).contains("lower bound")), [false, true]);
    let page = desk.read("cut.md");
    assert_eq!(page.matches("17.5").count(), page.matches("at least 17.5").count(), "{page}");
}

#[test]
fn a_time_out_on_the_last_case_cuts_nothing_and_the_count_must_be_positive() {
    let desk = class_that_loops_on("8");
    desk.run(&format!("{GRADE} --max-timeouts 1")).exits(0).says("mean score 87.5/100");
    desk.run(&format!("{GRADE} --max-timeouts 0")).exits(2).says("1 or more");
}

#[test]
fn shards_must_agree_on_the_count() {
    let desk = class_that_loops_on("1");
    desk.write("class/other.sh", "echo 11");
    for (part, flags, file) in [(1, "--max-timeouts 1", "a"), (2, "--max-timeouts 1", "b"), (2, "", "c")] {
        desk.run(&format!("{GRADE} --shard {part}/2 {flags} --report {file}.json")).exits(0);
    }
    desk.run("merge a.json b.json").exits(0).says(">=0");
    for files in ["a.json c.json", "c.json a.json"] {
        desk.run(&format!("merge {files}")).exits(2).says("different settings of --max-timeouts");
    }
}

#[test]
fn the_summary_names_the_flag_only_if_it_would_have_saved_much() {
    let desk = class_that_loops_on("1-7");
    let mut report = desk.json(GRADE).report();
    let mut summary_with = |wall_ms: f64, reused: bool| {
        for case in report["problems"][0]["submissions"][0]["cases"].as_array_mut().unwrap() {
            (case["wall_ms"], case["reused"]) = (wall_ms.into(), reused.into());
        }
        desk.write("r.json", report.to_string())
            .run("merge r.json")
            .stdout
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let advice = "--max-timeouts 3 would have saved 10 s of the 16 s that programs ran. \
                  It would also have skipped 1 case that passed, which can lower scores.";
    assert!(summary_with(2000.0, false).contains(advice));
    assert!(!summary_with(100.0, false).contains("--max-timeouts"));
    assert!(!summary_with(2000.0, true).contains("--max-timeouts"));
}
