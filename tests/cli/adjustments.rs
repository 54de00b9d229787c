//! `--late-penalty`, `--adjust` and `--previous`, in `grade` and in `merge`.

use crate::support::{Desk, SUM_SH, column, repository};
use crate::upload::{HALF_SH, canvas_course};

const GRADE: &str = "grade cases s --roster r.csv --report g.csv";

#[test]
fn the_penalty_comes_first_and_a_set_score_takes_none() {
    let desk = canvas_course();
    for (lines, scores) in [
        ("", "0, 100, 40"),
        ("12,,5,,\n11,,-200,,", "0, 0, 45"),
        ("12,,,excused,\n13,60,,,", "60, 100, 50"),
        ("12,,1,,\n12,80,,,\n12,,2,,", "0, 100, 83"),
        ("s12,,,,only a note\n7,,0.5,,", "0, 100.5, 40"),
    ] {
        desk.write("a.csv", format!("id,score,add,late,note\n{lines}"));
        desk.run(&format!("{GRADE} --late-penalty 20% --adjust a.csv")).exits(0);
        assert_eq!(desk.cells("g.csv", "score"), scores, "{lines}");
        assert_eq!(desk.cells("g.csv", "raw_score"), "0, 100, 50");
    }
    for penalty in ["25", "0.25", "-5%", "101%", "nan%"] {
        desk.run(&format!("{GRADE} --late-penalty={penalty}")).exits(2).says("with its sign");
    }
}

#[test]
fn the_file_may_be_saved_by_excel_anywhere() {
    let desk = canvas_course();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for saved in [
        "\u{feff}Name,Add,Note\r\n\"Birch, Bö\",-2.5,\"schön, aber\r\nspät\"\r\n,,\r\n".into(),
        encoding_rs::WINDOWS_1252.encode("name;add;note;;\rBö Birch;-2,5;schön, aber spät;;\r;;;;").0.into(),
        utf16("\u{feff}ID\tadd\tnote\r\n12.0\t\u{2212}2,5\tschön, aber spät\r\n"),
        "sep=;\nWeek 1\n\n id ; ADD ;note\n=\"012\";'-2.5;schön, aber spät\n".into(),
    ] {
        desk.write("a.csv", saved).run(&format!("{GRADE} --adjust a.csv")).exits(0);
        assert_eq!(desk.cells("g.csv", "score changes"), "0|, 100|, 47.5|adjusted (schön, aber spät): -2.5");
    }
}

#[test]
fn a_line_that_cannot_be_followed_is_refused_before_judging() {
    let desk = canvas_course();
    desk.write("s/e-d.sh", SUM_SH).write("s/ed.sh", SUM_SH);
    for (file, words) in [
        ("id,add\r\n11,1\r\n\r\n99,1", "line 4: nobody in the class has the id \"99\""),
        ("name,add\nDi,1", "line 2: nobody in the class is called \"Di\""),
        ("name,add\nEd,1", "line 2: it fits several students"),
        ("id,name,add\n12,Cy Cedar,1", "line 2: the id \"12\" is that of Birch, Bö"),
        ("id,name,add\n11,Bob Birch,1", "line 2: the id \"11\" is that of Alder, Ann"),
        ("id,add\n,1", "line 2: it has no id and no name"),
        ("id,socre\n11,1", "line 1: the heading \"socre\" is unknown"),
        ("add,note\n1,x", "line 1: the headings are"),
        ("id,add\n11,2,5", "line 2: \"5\" is under no heading"),
        ("id;add\n11;1,000", "line 2: add is \"1,000\""),
        ("id,add\n11,inf", "line 2: add is \"inf\""),
        ("id,score\n11,-1", "line 2: score is below 0"),
        ("id,score\n11,1\n007,2", "line 3: line 2 sets this score already"),
        ("id,late\n12,yes", "line 2: late is \"yes\""),
        ("id,problem,add\n11,p9,1", "line 2: no problem is called \"p9\""),
        ("id,note\n11,\"open\n12,lost", "line 2: a quote is never closed"),
    ] {
        let ran = desk.write("a.csv", file).run(&format!("{GRADE} --adjust a.csv")).exits(2);
        assert_eq!(ran.says(&format!("a.csv, {words}")).stdout, "");
        assert!(!desk.path("g.csv").exists());
    }
    ["s/e-d.sh", "s/ed.sh"].iter().for_each(|stray| std::fs::remove_file(desk.path(stray)).unwrap());
    desk.write("r.csv", desk.read("r.csv").replace("s13", "11")).write("a.csv", "id,add\n11,1");
    desk.run(&format!("{GRADE} --adjust a.csv")).exits(2).says("fits several students");
    desk.write("a.csv", "id,name,add\n11,Cy Cedar,1").run(&format!("{GRADE} --adjust a.csv")).exits(0);
    desk.run("grade cases s --adjust a.csv --report a.csv").exits(2).says("belongs to --adjust");
}

#[test]
fn reports_and_feedback_show_the_raw_score_and_each_change() {
    let desk = canvas_course();
    desk.write("a.csv", "id,add,note\n12,-5,=style \x1b[2J\n");
    let line = format!("{GRADE} --late-penalty 20% --adjust a.csv --feedback out --report r.md");
    let table = desk.run(&line).exits(0).stdout;
    let rows =
        "Birch, Bö   50     35     -10  late, 20% off\n                           -5  adjusted (=style \\x1B[2J)";
    assert!(table.contains(rows), "{table}");
    let score =
        "Score:   35/100\n       50  before these changes\n      -10  late, 20% off\n       -5  adjusted (=style";
    assert!(desk.read("out/birchbö.txt").contains(score));
    assert!(desk.read("r.md").contains("| Birch, Bö | 50 | 35 | late, 20% off: -10; adjusted"));
    let rows = desk.json(&line).submissions();
    assert_eq!(column(&rows, "raw_score"), ["null", "null", "50.0"]);
    assert_eq!(column(rows[2]["changes"].as_array().unwrap(), "points"), ["-10.0", "-5.0"]);
}

#[test]
fn merge_replaces_each_kind_of_change_and_applies_none_twice() {
    let desk = canvas_course();
    desk.write("a.csv", "id,add\n12,-5\n").write("b.csv", "id,add\n11,-1\n");
    desk.run(&format!("{GRADE} --late-penalty 20% --adjust a.csv --report r.json")).exits(0);
    for (flags, scores) in [
        ("", "0, 100, 35"),
        ("--late-penalty 20% --adjust a.csv", "0, 100, 35"),
        ("--late-penalty 0%", "0, 100, 45"),
        ("--adjust b.csv", "0, 99, 40"),
    ] {
        desk.run(&format!("merge r.json --report g.csv {flags}")).exits(0);
        assert_eq!(desk.cells("g.csv", "score"), scores, "{flags}");
    }
    desk.run("test cases s/alderann_11_901_a.sh --report t.json").exits(0);
    desk.run("merge t.json --late-penalty 5%").exits(2).says("for reports of `grade`");
}

#[test]
fn in_an_assignment_a_line_is_about_one_problem_or_the_total() {
    let desk = Desk::with_sums(2);
    for (problem, points) in [("p1", 40), ("p2", 60)] {
        desk.write(&format!("hw/{problem}/problem.toml"), format!("cases = '../../cases'\npoints = {points}"));
        desk.write(&format!("s/ann_LATE_1_{points}_{problem}.sh"), SUM_SH);
        desk.write(&format!("s/bo_LATE_2_{points}1_{problem}.sh"), HALF_SH);
    }
    desk.write("s/cy_3_text.html", "echo")
        .write("a.csv", "id,problem,add,score,late\n1,P2,,,excused\n1,,-1,,\n2,p1,,40,\n3,,,70,");
    let flags = "--late-penalty 50% --adjust a.csv --report g.csv";
    desk.run("grade hw s --report old.json").exits(3);
    for line in [
        format!("grade hw s {flags} --report new.json"),
        format!("merge old.json {flags}"),
        format!("merge new.json {flags}"),
    ] {
        desk.run(&line).exits(0);
        assert_eq!(desk.cells("g.csv", "p1 p2 raw_score score"), "20|60|100|79, 40|15|50|55, |||70");
        assert!(desk.cells("g.csv", "changes").starts_with("late, 50% off: -20; p2: lateness excused; adjusted: -1, "));
    }
    desk.run("merge new.json --previous old.json --report g.csv").exits(0).says("3 of 3 scores differ");
    assert_eq!(desk.cells("g.csv", "previous_score"), "100, 50, ");
}

#[test]
fn a_regrade_lists_who_changed_and_follows_a_student_who_was_absent() {
    let desk = canvas_course();
    desk.run(&format!("{GRADE} --report old.json")).exits(0);
    desk.write("s/cedarcy_13_905_a.sh", HALF_SH).write("s/birchbö_LATE_12_906_a.sh", SUM_SH);
    let table = desk.run(&format!("{GRADE} --previous old.json")).exits(0).stdout;
    let list = "regraded   before  now  change\nBirch, Bö      50  100     +50\nCedar, Cy       0   50     +50\n\
                2 of 3 scores differ from old.json";
    assert!(table.contains(list), "{table}");
    desk.write("t/alderann_99_1_a.sh", SUM_SH)
        .run("grade cases t --layout canvas --previous old.json")
        .exits(2)
        .says("none of this class's");
    desk.run("grade cases s --previous old.json --report old.json").exits(2).says("belongs to --previous");
}

#[test]
fn a_report_of_the_first_version_takes_all_of_this() {
    let desk = Desk::new();
    desk.write("old.json", std::fs::read(repository("tests/reports/version-1.json")).unwrap());
    let names = column(&desk.json("merge old.json").submissions(), "name");
    let (name, others) = (&names[0], names[1..].iter().map(|name| format!("{name},\n")).collect::<String>());
    desk.write("r.csv", format!("Name,HW\n{name},\n{others}nobody,\n"))
        .write("a.csv", format!("name,score\n{name},7\n"));
    desk.run("merge old.json --roster r.csv --adjust a.csv --previous old.json --upload up.csv --column HW")
        .says("differ");
    let cells = desk.cells("up.csv", "HW");
    assert!(cells.starts_with("7, ") && cells.ends_with(", 0"), "{cells}");
}
