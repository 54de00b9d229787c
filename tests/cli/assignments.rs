//! Several problems in one hand-in.

use crate::support::{Desk, column, have, repository, zip};

/// The problems `p1`, `p2` and `p10` want 1, 2 and 10, and are worth 10, 30 and 60.
fn week() -> Desk {
    let desk = Desk::new();
    for (number, points) in [(1, 10), (2, 30), (10, 60)] {
        desk.write(&format!("hw/p{number}/1.in"), "\n").write(&format!("hw/p{number}/1.out"), format!("{number}\n"));
        desk.write(&format!("hw/p{number}/problem.toml"), format!("points = {points}"));
    }
    desk
}

fn class(desk: &Desk) {
    desk.write_all(&[("s/ann/p1.sh", "echo 1"), ("s/ann/P2.sh", "echo 2"), ("s/ann/p10.sh", "echo 10")]);
    desk.write_all(&[("s/bo/p1.sh", "echo 0"), ("s/bo/p2.sh", "echo 2"), ("s/cy/p10.sh", "echo 10")]);
}

fn totals(desk: &Desk, line: &str) -> String {
    let report = desk.json(line).report();
    let rows = report["assignment"]["totals"].as_array().unwrap();
    let pairs = column(rows, "name").into_iter().zip(column(rows, "score"));
    pairs.map(|(name, score)| format!("{name} {}", score.trim_end_matches(".0"))).collect::<Vec<_>>().join(", ")
}

#[test]
fn one_table_one_gradebook_and_one_feedback_file_for_each_student() {
    let desk = week();
    class(&desk);
    let ran = desk
        .write("roster.csv", "Name\nann\nbo\ncy\ndi\n")
        .run("grade hw s --roster roster.csv --report g.csv --feedback out");
    insta::assert_snapshot!("assignment", ran.exits(0).stdout);
    let book = desk.read("g.csv");
    let lines: Vec<_> = book.lines().collect();
    assert!(lines[0].contains("score,max_score,p1,p2,p10,passed,") && lines.len() == 5);
    assert!(lines[2].starts_with("bo,,bo,,WA,30,100,0,30,0,1,3,"), "{book}");
    assert!(lines[3].starts_with("cy,,cy,,PC,60,100,") && lines[4].starts_with("di,,di,,SKIP,0,100,"), "{book}");
    insta::assert_snapshot!("assignment-feedback", desk.read("out/bo.txt"));
    // Its own output is no student the next time.
    (0..2).for_each(|_| _ = desk.run("grade hw s --report s/t.txt --report s/t.md --feedback s/out"));
    assert_eq!(totals(&desk, "grade hw s"), "ann 100, bo 30, cy 60");
}

#[test]
fn each_way_of_handing_in_earns_the_same() {
    let packed = zip(&[("main.sh", &b"echo 2"[..])]);
    for names in [
        ["s/ann/week/p1.sh", "s/ann/week/p2.sh.txt", "s/ann/week/p10.sh"],
        ["s/ann/p1/main.sh", "s/ann/P2/main.sh", "s/ann/p10/x.sh"],
        ["s/ann/p1/p1.sh", "s/ann/p1/p2.sh", "s/ann/p1/p10.sh"],
        ["s/ann/ann_p1.sh", "s/ann/p2 (1).sh", "s/ann/hw1-P_10.sh"],
        ["s/ann/p1.sh", "s/ann/p2.zip", "s/ann/p10.sh"],
        ["s/ann_48211_9120021_p1-1.sh", "s/ann_48211_9120022_p2.sh", "s/ann_48211_9120023_p10-2.sh"],
        ["s/ann_p1_final.sh", "s/p2-ann (1).sh", "s/Ann_P10.sh"],
    ] {
        let desk = week();
        for (name, number) in names.into_iter().zip([1, 2, 10]) {
            desk.write(name, if name.ends_with("zip") { packed.clone() } else { format!("echo {number}").into() });
        }
        // The names of one student alone do not show that Canvas made them.
        desk.write(if names[0].contains("48211") { "s/bo_48307_9120140_p1.sh" } else { "s/bo/p1.sh" }, "echo 1");
        assert_eq!(totals(&desk, "grade hw s"), "ann 100, bo 10", "{names:?}");
    }
}

#[test]
fn one_problems_files_do_not_spoil_another() {
    if !have(&["gcc"]) {
        return;
    }
    let desk = week();
    let main = "#include <stdio.h>\nint one(void);\nint main(void) { int p2 = one(); printf(\"%d\", p2); }";
    desk.write_all(&[("s/ann/p1.c", main), ("s/ann/one.c", "int one(void) { return 1; }"), ("s/ann/p2.c", "oops")]);
    desk.write("s/ann/p10.sh", "echo 10").write("s/bo/p1.sh", "echo 1").write("s/bo/second.sh", "echo 2");
    assert_eq!(totals(&desk, "grade hw s"), "ann 70, bo null");
    desk.run("grade hw s").exits(3).says("second.sh: there is no file for p2");
    let report = desk.write("s/ann/p2.c", "mended?").json("grade hw s").report();
    assert_eq!(report["problems"][0]["submissions"][0]["cases"][0]["reused"], true);
}

#[test]
fn problems_may_share_an_entry_and_a_build_line() {
    let desk = week();
    for number in [1, 2, 10] {
        desk.write(&format!("hw/p{number}/problem.toml"), "entry = 'main.sh'\nbuild = 'cp main.sh go'\nrun = 'sh go'");
    }
    desk.write_all(&[("s/ann/p1/main.sh", "echo 1"), ("s/ann/p2/main.sh", "echo 2"), ("s/bo/p2/main.sh", "echo 2")]);
    desk.write("s/bo/p2/main.sh", "echo 1");
    assert_eq!(totals(&desk, "grade hw s"), "ann 200, bo 0", "the program for p2 is none for p1");
    [1, 2, 10].iter().for_each(|number| _ = desk.write(&format!("hw/p{number}/problem.toml"), "entry = '*.sh'"));
    desk.write_all(&[("t/ann/p1.sh", "echo 1"), ("t/ann/p2.sh", "echo 2"), ("t/bo/p2.sh", "echo 1")]);
    assert_eq!(totals(&desk, "grade hw t"), "ann 200, bo 0");
}

#[test]
fn a_module_a_header_or_a_binary_with_the_problems_name_does_not_displace_the_program() {
    if !have(&["gcc"]) {
        return;
    }
    let (desk, main) = (week(), "#include <stdio.h>\nint one(void);\nint main(void) { printf(\"%d\", one()); }");
    let one = "int one(void) { return 1; }";
    let whole = format!("{main}\n{one}");
    desk.write_all(&[("s/ann/p1/p1.c", one), ("s/ann/p1/main.c", main), ("s/bo/p1.h", ""), ("s/bo/main.c", &whole)]);
    desk.write_all(&[("s/cy/p1", "\x7fELF stale"), ("s/cy/p1_cy.c", &whole)]);
    assert_eq!(totals(&desk, "grade hw s"), "ann 10, bo 10, cy 10");
}

#[test]
fn a_fault_of_the_judge_leaves_the_total_open() {
    let desk = week();
    class(&desk);
    desk.write("s/cy/p1.zig", "pub fn main() void {}").run("grade hw s --feedback out").exits(3).says("p1: cy");
    assert_eq!(totals(&desk, "grade hw s"), "ann 100, bo 30, cy null");
    assert!(desk.read("out/cy.txt").contains("Score:   none yet"));
}

#[test]
fn shards_merge_into_the_whole_unless_the_points_differ() {
    let desk = week();
    class(&desk);
    (1..=4).for_each(|part| _ = desk.run(&format!("grade hw s --shard {part}/4 --report {part}.json")).exits(0));
    assert_eq!(totals(&desk, "merge 4.json 2.json 1.json 3.json --feedback merged"), "ann 100, bo 30, cy 60");
    desk.run("grade hw s --feedback whole").says("6 of 6 results reused");
    assert_eq!(desk.read("merged/bo.txt"), desk.read("whole/bo.txt"));
    desk.write("hw/p1/problem.toml", "points = 5").run("grade hw s --shard 1/4 --report 1.json");
    desk.run("merge 1.json 2.json 3.json 4.json").exits(2).says("different problems or points");
}

#[test]
fn other_commands_and_a_zip_take_an_assignment_too() {
    let desk = week();
    class(&desk);
    assert_eq!(
        column(desk.json("test hw s/ann").exits(0).report()["problems"].as_array().unwrap(), "name"),
        ["p1", "p2", "p10"]
    );
    assert_eq!(
        column(desk.json("test hw s/bo/p2.sh").exits(0).report()["problems"].as_array().unwrap(), "name"),
        ["p2"]
    );
    assert_eq!(totals(&desk, "grade hw s --case p2"), "ann 30, bo 30, cy 0");
    desk.run("grade hw s --list").exits(0).says("p2: P2.sh");
    desk.run("gen hw --out copy").exits(0);
    assert_eq!(desk.read("copy/p10/1.out"), "10\n");
    desk.write("hw/p3/1.in", "").run("grade hw s").says("hw/p3: this is no problem of the assignment");
    let files = ["p1/problem.toml", "p1/1.in", "p1/1.out", "p2/problem.toml", "p2/1.in", "p2/1.out"];
    desk.write(
        "hw.zip",
        zip(&files.map(|name| (format!("hw/{name}"), desk.read(&format!("hw/{name}")).leak().as_bytes()))),
    );
    assert_eq!(totals(&desk, "grade hw.zip s"), "ann 40, bo 30, cy null");
}

#[test]
fn the_example_is_as_labelled_and_as_the_manual_shows() {
    if have(&["gcc", "python3"]) {
        let desk = Desk::new();
        desk.copy_from_repository("problems/week-1").copy_from_repository("submissions/week-1");
        desk.run("check --strict problems").exits(0).says("3 problems checked");
        crate::docs::write_canvas_downloads(&desk);
        let page = std::fs::read_to_string(repository("docs/instructors.md")).unwrap();
        let line = page.split("\njudgekit grade problems/week-1").nth(2).unwrap().split("\n```").next().unwrap();
        desk.run(&format!("grade problems/week-1 {}", line.replace("\\\n", ""))).exits(0).says("1 absent");
        assert!(page.contains(&desk.read("upload.csv")), "{}", desk.read("upload.csv"));
        assert!(desk.read("feedback/student2.txt").contains("Score:   55/100\n    73.33  before these changes\n"));
        assert!(desk.read("report.html").contains("int median("));
    }
}
