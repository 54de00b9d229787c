//! Marks by hand.

use crate::support::{Desk, SUM_SH};

const HALF_RIGHT: &str = "echo 11\n";
const EXPORT: &str =
    "Student,ID,Section,HW (8)\n    Points Possible,,,20\nAnn Alder,11,A,\nBo Birch,12,A,\nCy Cedar,13,A,\n";
const GRADE: &str = "grade cases s --roster r.csv --manual style=25 --marks m.csv";

/// Ann is right, Bo is late and half right, and Cy is absent.
fn class() -> Desk {
    let desk = Desk::with_sums(2);
    desk.write("s/AlderAnn_11_1_a.sh", SUM_SH).write("s/BirchBo_LATE_12_2_a.sh", HALF_RIGHT).write("r.csv", EXPORT);
    desk
}

#[test]
fn the_first_run_writes_the_sheet_and_the_second_uploads_those_who_are_marked() {
    let desk = class();
    let week = format!("{GRADE} --upload up.csv --feedback out --report g.csv");
    desk.run(&week).exits(0).says("wrote m.csv").says("2 not marked yet").says("up.csv is not written until");
    assert_eq!(
        desk.read("m.csv"),
        "\u{feff}id,name,style,comment\r\n11,Ann Alder,,\r\n12,Bo Birch,,\r\n13,Cy Cedar,,\r\n"
    );
    assert!(!desk.path("up.csv").exists());

    desk.write(
        "m.csv",
        "id;name;style;comment\r\n11;Ann Alder;12,5;\"Good.\r\n\r\n  But: name things; please\"\r\n12;Bo Birch;;\r\n",
    );
    desk.run(&week).exits(0).says("Bo Birch: no grade is uploaded, as they are not marked yet");
    assert_eq!(desk.cells("up.csv", "ID HW_(8)"), "|20, 11|18, 13|0");
    assert_eq!(
        desk.cells("g.csv", "id score max_score style raw_score"),
        "11|112.5|125|12.5|100, 12||125||50, 13|0|125||0"
    );
    let feedback = desk.read("out/AlderAnn.txt");
    assert!(feedback.contains("112.5/125\n      100  from the tests\n    +12.5  style, 12.5 of 25\n"), "{feedback}");
    assert!(feedback.contains("Comment: Good.\n\n           But: name things; please\n"), "{feedback}");
    assert!(
        desk.read("out/BirchBo.txt").contains("none yet\n       50  from the tests\n           style, not marked yet")
    );
}

#[test]
fn a_penalty_takes_its_share_of_the_marks_also_in_an_assignment() {
    let desk = class();
    desk.write("m.csv", "id,style\n11,20\n12,10\n");
    desk.run(&format!("{GRADE} --late-penalty 25% --report g.csv")).exits(0);
    assert_eq!(desk.cells("g.csv", "score"), "120, 45, 0");

    desk.write("hw/a/problem.toml", "cases = '../../cases'\npoints = 60");
    desk.write("hw/b/problem.toml", "cases = '../../cases'\npoints = 15").write("s/BirchBo_LATE_12_3_b.sh", SUM_SH);
    let week = GRADE.replace("cases", "hw") + " --late-penalty 20% --report g.csv";
    desk.run(&week).exits(0);
    assert_eq!(desk.cells("g.csv", "score max_score a b style"), "80|100|60|0|20, 44|100|24|12|10, 0|100|0|0|");
    assert!(desk.read("g.csv").contains("style, 10 of 25; late, 20% off: -11"));
    desk.write("a.csv", "id,late\n12,excused\n").run(&format!("{week} --adjust a.csv")).exits(0);
    assert_eq!(desk.cells("g.csv", "score"), "80, 55, 0");
}

#[test]
fn merge_adds_keeps_and_replaces_marks_and_never_counts_one_twice() {
    let desk = class();
    for part in 1..=2 {
        desk.run(&format!("grade cases s --roster r.csv --shard {part}/2 --report {part}.json")).exits(0);
    }
    desk.run(&format!("{GRADE} --shard 1/2")).exits(2).says("give them to `merge`");
    desk.write("m.csv", "id,style\n11,20\n12,10\n").write("a.csv", "id,add,note\n11,-5,copied\n12,1,\n");
    desk.run("merge 1.json 2.json --manual style=25 --marks m.csv --adjust a.csv --report all.json").exits(0);
    let scores = |flags: &str| {
        let ran = desk.run(&format!("merge all.json --report g.csv {flags}")).exits(0);
        (desk.cells("g.csv", "score max_score"), ran)
    };
    assert_eq!(scores("--roster r.csv").0, "115|125, 61|125, 0|125");
    for _ in 0..2 {
        assert_eq!(scores("--marks mistyped.csv").0, "115|125, 61|125, 0|125");
    }
    desk.write("a.csv", "id,add\n12,1\n");
    let (cells, ran) = scores("--adjust a.csv");
    assert_eq!(cells, "120|125, 61|125, 0|125");
    assert!(!ran.says("drops an earlier adjustment of Ann Alder: adjusted (copied): -5").stderr.contains("Bo Birch"));
    desk.run("merge all.json --manual style=20").exits(2).says("give their sheet with --marks");
    desk.write("m.csv", "id,style,report\n11,20,5\n12,10,\n13,,2\n");
    assert_eq!(scores("--manual style=20,report=10 --marks m.csv").0, "120|130, |130, 2|130");
}

#[test]
fn a_sheet_that_could_be_misread_is_refused_before_judging() {
    let desk = class();
    for (sheet, cause) in [
        ("id,style\n11,26\n", "m.csv, line 2: style is \"26\", but a mark is a number from 0 to 25"),
        ("id,style\n11,-1\n", "from 0 to 25"),
        ("id,style\n11,1 5\n", "from 0 to 25"),
        ("id;style\n11;07. Mai\n", "from 0 to 25"),
        ("id,style\n11,7,5\n", "it has 3 cells, but there are 2 headings"),
        ("id,style,comment\n11,7,5\n", "the comment is only 5"),
        ("id,style\n11,7\n11,8\n", "line 3: line 2 gives Ann Alder another mark"),
        ("id,stile\n11,7\n", "there is no heading style"),
        ("id,style,report\n11,7,3\n", "the column \"report\" is not a part of --manual"),
        ("id,style,style\n11,,3\n", "style is there twice"),
        ("id,style,comment\n11,1,#NAME?\n", "took it for a formula"),
        ("id,name,style\n11,Bo Birch,7\n", "the id \"11\" is that of Ann Alder"),
        ("id,style\n99,7\n", "nobody in the class has the id"),
        ("id,style\n1.1E+13,7\n", "the spreadsheet has rounded the id"),
        ("", "m.csv is empty"),
    ] {
        let ran = desk.write("m.csv", sheet).run(GRADE).exits(2).says(cause);
        assert_eq!((&*ran.stdout, &*desk.read("m.csv")), ("", sheet));
    }
    desk.write("m.csv", "Week 1\nID,Name,Style /25,# marker,Comments,To do\n1.1E+13,Ann Alder,7,2,,ask\n99,Gone,-,,\n");
    desk.run(&format!("{GRADE} --report g.csv"))
        .exits(0)
        .says("Bo Birch: no score without marks in m.csv")
        .says("\"To do\" is not read");
    assert_eq!(desk.cells("g.csv", "score"), "107, , 0");
    desk.run(&format!("{GRADE} --report m.csv")).exits(2).says("belongs to --marks");
    desk.run("grade cases s --manual style=1 --manual Style=2").exits(2).says("names Style twice");
    desk.run("grade cases s --manual comment=1").exits(2).says("choose another name");
}

#[test]
fn every_line_of_a_written_sheet_finds_its_own_student_again() {
    let desk = Desk::with_sums(1);
    for name in ["kim.sh", "kim.py", "=sum.sh", "Lee, Bo.sh", "lee bo.sh", "007.sh", "김철수.sh", "accepted/a.sh"] {
        desk.write(&format!("s/{name}"), if name.ends_with("py") { "print(11)" } else { SUM_SH });
    }
    let grade = "grade cases s --manual style=25 --marks m.csv --report g.csv";
    desk.run(grade);
    let sheet = desk.read("m.csv");
    assert!(sheet.contains(",'=sum,") && !sheet.contains("accepted"), "{sheet}");
    let lines = sheet.lines().enumerate().map(|(number, line)| line.replace(",,", &format!(",{number},")) + "\n");
    desk.write("m.csv", lines.collect::<String>()).run(grade);
    let mut marks: Vec<_> = desk.cells("g.csv", "style").split(", ").map(str::to_owned).collect();
    marks.sort();
    assert_eq!(marks, ["", "1", "2", "3", "4", "5", "6", "7"]);
}
