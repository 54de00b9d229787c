//! Identical programs, the sources in a report, and `--sources`.

use serde_json::json;

use crate::support::{Desk, SUM_SH, zip};

#[test]
fn identical_code_is_listed_whatever_its_name_notes_and_line_ends() {
    let desk = Desk::with_sums(1);
    desk.write("s/ann.sh", SUM_SH).write("s/bo/main.sh", SUM_SH.replace('\n', "\r\n")).write("s/bo/README.md", "Bo's");
    desk.write("s/cy.sh", format!("{SUM_SH}#\n")).write("s/di.sh", "").write("s/ed.sh", "");
    desk.write("s/fay/main.sh", SUM_SH).write("s/fay/rules.y", "a grammar");
    desk.run("grade cases s --report g.csv").exits(0).says("identical programs\n  ann, bo\n\n");
    assert_eq!(desk.cells("g.csv", "identical"), "set 1, set 1, , , , ");
    (1..=3).for_each(|part| _ = desk.run(&format!("grade cases s --shard {part}/3 --report {part}.json")).exits(0));
    let merged = desk.json("merge 1.json 2.json 3.json").exits(0);
    assert_eq!(merged.report()["problems"][0]["identical"], json!([["ann", "bo"]]));
    assert_eq!(merged.submission()["code"]["sources"], json!([{"name": "ann.sh", "text": SUM_SH}]));
}

#[test]
fn the_staffs_files_are_neither_compared_nor_shown() {
    let desk = Desk::with_sums(1);
    desk.write("problem.toml", "provide = 'main.sh'\nentry = 'add.sh'").write("main.sh", ". ./add.sh");
    desk.write("s/ann/add.sh", SUM_SH).write("s/bo/add.sh", "echo 11");
    let ran = desk.json("grade . s").exits(0);
    assert_eq!(ran.submission()["code"]["sources"], json!([{"name": "add.sh", "text": SUM_SH}]));
    assert!(ran.report()["problems"][0]["identical"].is_null());
}

#[test]
fn past_its_limit_a_report_keeps_the_sources_of_those_who_failed_and_so_does_a_merge() {
    let desk = Desk::with_sums(1);
    for number in 10..35 {
        let program = if number > 30 { "false\n" } else { SUM_SH };
        desk.write(&format!("s/s{number}.sh"), format!("{program}#{number}{}", "x".repeat(250 << 10)));
    }
    let kept = |line: &str| -> String {
        let rows = desk.json(line).exits(0).submissions();
        rows.iter().map(|row| if row["code"]["sources"].is_null() { '-' } else { '+' }).collect()
    };
    assert_eq!(kept("grade cases s"), "++++++++++++++++-----++++");
    (1..=2).for_each(|part| _ = desk.run(&format!("grade cases s --shard {part}/2 --report {part}.json")).exits(0));
    assert_eq!(kept("merge 1.json 2.json"), kept("grade cases s"));
}

#[test]
fn sources_are_unpacked_afresh_and_never_over_somebodys_files() {
    let desk = Desk::with_sums(1);
    desk.write("s/ann_1_10_main-1.sh", SUM_SH)
        .write("s/bo_LATE_2_11_work.zip", zip(&[("lib/a.sh", SUM_SH.as_bytes())]));
    desk.write("r.csv", "Name\nann\nbo\ncy\n").run("grade cases s --roster r.csv --sources src").exits(0);
    assert_eq!([desk.read("src/ann/main.sh"), desk.read("src/bo/work.zip/lib/a.sh")], [SUM_SH; 2]);
    assert!(!desk.path("src/cy").exists());
    desk.write("t/ann.sh", SUM_SH).run("grade cases t --sources src").exits(0);
    assert!(
        desk.path("src/ann/ann.sh").exists() && !desk.path("src/ann/main.sh").exists() && !desk.path("src/bo").exists()
    );

    desk.write("src/ann/.notes", "mine").run("grade cases t --sources src").exits(2);
    std::fs::remove_file(desk.path("src/ann/.notes")).unwrap();
    desk.write("src/ann/ann.sh", "# marked").run("grade cases t --sources src").exits(2).says("changed by hand");
    assert_eq!(desk.read("src/ann/ann.sh"), "# marked");
    desk.run("grade cases t --sources cases").exits(2);
    for flags in ["--sources t/src", "--sources .", "--sources new --feedback new/out"] {
        desk.run(&format!("grade cases t {flags}")).exits(2).says("a folder of its own");
    }
}
