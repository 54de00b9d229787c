//! `--shard` and `merge`.

use serde_json::Value;

use crate::support::{Desk, Ran, SUM_SH, column};

/// Seven students and three labelled submissions, one of them mislabelled.
fn course() -> Desk {
    let desk = Desk::with_sums(3);
    for student in 1..=7 {
        desk.write(&format!("class/s{student}.sh"), format!("read a b; echo $((a == {student} ? 0 : a + b))"));
    }
    desk.write("problem.toml", "reference = \"submissions/accepted/a.sh\"").write("submissions/accepted/a.sh", SUM_SH);
    desk.write("submissions/accepted/b.sh", "echo 11").write("submissions/wrong_answer/c.sh", "echo 0");
    desk
}

fn run_shards(desk: &Desk, line: &str) -> Vec<usize> {
    (1..=3)
        .map(|part| desk.json(&format!("{line} --shard {part}/3 --report {part}.json")).submissions().len())
        .collect()
}

/// All that does not depend on the clock.
fn outcome(ran: &Ran) -> (Option<i32>, Vec<Vec<String>>, Value) {
    let rows = ran.submissions();
    let cases = rows.iter().map(|row| column(row["cases"].as_array().unwrap(), "verdict"));
    let columns = ["name", "verdict", "score", "message"].map(|field| column(&rows, field)).into_iter().chain(cases);
    (ran.code, columns.collect(), ran.report()["problems"][0]["findings"].clone())
}

#[test]
fn three_shards_merged_equal_one_run() {
    let desk = course();
    for (line, sizes, code) in [("grade . class", [3, 2, 2], 0), ("check", [1, 1, 1], 1)] {
        assert_eq!(run_shards(&desk, line), sizes);
        let merged = desk.json("merge 3.json 1.json 2.json 1.json").exits(code);
        assert_eq!(outcome(&merged), outcome(&desk.json(&format!("{line} --fresh"))));
        assert_eq!(merged.submission()["host"], merged.report()["host"]);
    }
}

#[test]
fn what_is_not_one_whole_run_is_refused_by_name() {
    let desk = course();
    run_shards(&desk, "grade . class");
    desk.run("merge 1.json 3.json").exits(2).says("missing shard 2/3");
    let refuses = |flags: &str, words: &str| {
        desk.run(&format!("grade . class {flags} --report other.json")).exits(0);
        desk.run("merge 1.json other.json 3.json").exits(2).says("other.json").says(words);
    };
    refuses("--shard 2/3 --time-limit 3", "different limits");
    refuses("--shard 2/3 --checker exact", "different checkers");
    refuses("--shard 2/4", "different numbers of shards");
    refuses("", "is not a shard");
    desk.write("class/s1.sh", "exit 1");
    refuses("--shard 2/3", "different submissions");
    desk.write("cases/1.in", "10 1\n");
    refuses("--shard 2/3", "different cases");
    desk.write("2.json", &desk.read("2.json")[..200]);
    desk.run("merge 1.json 2.json 3.json").exits(2).says("2.json, line ");
    for bad in ["0/3", "4/3", "1", "a/b"] {
        desk.run(&format!("grade . class --shard {bad}")).exits(2).says("I/N");
    }
}

#[test]
fn merge_reads_a_report_as_powershell_saves_it_and_warns_of_unlike_processors() {
    let desk = course();
    run_shards(&desk, "grade . class");
    let mut report: Value = serde_json::from_str(&desk.read("2.json")).unwrap();
    report["host"]["processor"] = "an abacus".into();
    desk.write(
        "2.json",
        format!("\u{feff}{report:#}")
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    desk.run("merge 1.json 2.json 3.json --report all.csv --feedback out")
        .exits(0)
        .says("different processors")
        .says("an abacus");
    assert_eq!(desk.read("all.csv").lines().count(), 8);
    assert!(desk.read("out/s2.txt").contains("WA on 2"));
}

#[test]
fn a_stored_report_of_version_1_opens() {
    let desk = Desk::new();
    let csv = desk
        .write("old.json", include_str!("../reports/version-1.json"))
        .run("merge old.json --format csv")
        .exits(0)
        .stdout;
    assert!(csv.contains("\r\nkim,,,,AC,100,100,2,2,") && csv.contains("\r\nlee,,,,WA,50,100,1,2,"), "{csv}");
}
