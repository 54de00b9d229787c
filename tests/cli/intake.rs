//! Classes as they are handed in, rosters, and groups.

use std::collections::HashMap;
use std::os::unix::fs::symlink;

use crate::support::{Desk, Ran, SUM_SH, column, have, zip};

const RIGHT: &[u8] = SUM_SH.as_bytes();
/// Passes the first case only.
const WRONG: &[u8] = b"echo 11\n";
const PDF: &[u8] = b"%PDF-1.4\n\0\xff";

/// Overwrites the bytes at `offset` from each `marker`, for what the zip writer will not make.
fn patched(mut zip: Vec<u8>, marker: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    for start in memchr::memmem::find_iter(&zip, marker).collect::<Vec<_>>() {
        zip[start + offset..][..bytes.len()].copy_from_slice(bytes);
    }
    zip
}

/// A right solution with a field of its entry in the central directory changed.
fn zip_with_field(offset: usize, bytes: &[u8]) -> Vec<u8> {
    patched(zip(&[("a.sh", RIGHT)]), b"PK\x01\x02", offset, bytes)
}

fn utf16(text: &str) -> Vec<u8> {
    [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

fn cp949(text: &str) -> Vec<u8> {
    encoding_rs::EUC_KR.encode(text).0.into_owned()
}

struct Gradebook(Vec<HashMap<String, String>>);

impl Gradebook {
    fn of(desk: &Desk, arguments: &str, code: i32) -> (Self, Ran) {
        let ran = desk.run(&format!("grade {arguments} --report grades.csv")).exits(code);
        let text = desk.read("grades.csv");
        let reader = csv::Reader::from_reader(text.strip_prefix('\u{feff}').expect("a BOM").as_bytes());
        (Self(reader.into_deserialize().map(Result::unwrap).collect()), ran)
    }

    /// The given columns of each row, joined by `|`.
    fn rows(&self, columns: &str) -> Vec<String> {
        let cells = |row: &HashMap<String, String>| columns.split(' ').map(|c| row[c].clone()).collect::<Vec<_>>();
        self.0.iter().map(|row| cells(row).join("|")).collect()
    }

    #[track_caller]
    fn explains(&self, name: &str, words: &str) {
        let row = self.0.iter().find(|row| row["name"] == name).expect(name);
        assert!(row["message"].contains(words), "{row:?}");
    }
}

fn names(desk: &Desk, arguments: &str) -> String {
    column(&desk.json(&format!("grade cases {arguments}")).exits(0).submissions(), "name").join("|")
}

#[test]
fn every_student_of_a_messy_class_gets_one_right_row() {
    let desk = Desk::with_sums(2);
    let class = zip(&[
        ("__MACOSX/hw/._ahn.sh", PDF),
        ("hw/.DS_Store", PDF),
        ("hw/README.md", b"Homework 1"),
        ("hw/index.html", b"<p>"),
        ("hw/=1+1.sh", RIGHT),
        ("hw/ahn.sh", RIGHT),
        ("hw/ahn.pdf", PDF),
        ("hw/bae/deep/er/my 풀이 (1).sh", RIGHT),
        ("hw\\cho\\a.sh", RIGHT),
        ("hw/do.zip", &zip(&[("do/a.sh", RIGHT), ("__MACOSX/do/._a.sh", PDF)])),
        ("hw/empty.sh", b""),
        ("hw/essay.pdf", PDF),
        ("hw/gu_LATE_11_502_a-1.sh", RIGHT),
        ("hw/gu_11_501_a.sh", WRONG),
        ("hw/gu_12_503_a.sh", WRONG),
        ("hw/ha_13_504_work.zip", &zip(&[("a.sh", RIGHT)])),
        ("hw/Im Jun_21_assignsubmission_file_/work.zip", &zip(&[("a.sh", RIGHT)])),
        ("hw/Im Jun_21_assignsubmission_onlinetext_/onlinetext.html", b"<p>"),
        ("hw/notepad.sh.txt", &utf16(&SUM_SH.replace('\n', "\r\n"))),
        ("hw/s10.sh", &[b"\xEF\xBB\xBF", RIGHT].concat()),
        ("hw/s2.sh", &cp949(&format!("# 합\n{SUM_SH}"))),
        ("hw/CP49.sh", RIGHT),
        ("hw/\u{1112}\u{1161}\u{11ab}.sh", RIGHT),
    ]);
    desk.write("class.zip", patched(class, b"CP49", 0, &cp949("민수")));
    let (book, ran) = Gradebook::of(&desk, "cases class.zip", 0);
    assert_eq!(
        book.rows("name verdict score path"),
        [
            "'=1+1|AC|100|class.zip/hw/=1+1.sh",
            "Im Jun|AC|100|class.zip/hw/Im Jun_21_assignsubmission_file_/work.zip/a.sh",
            "ahn|AC|100|class.zip/hw/ahn.sh",
            "bae|AC|100|class.zip/hw/bae/deep/er/my 풀이 (1).sh",
            "cho|AC|100|class.zip/hw/cho/a.sh",
            "do|AC|100|class.zip/hw/do.zip/do/a.sh",
            "empty|CE|0|class.zip/hw/empty.sh",
            "essay|CE|0|class.zip/hw/essay.pdf",
            "gu (11)|AC|100|class.zip/hw/gu_LATE_11_502_a-1.sh",
            "gu (12)|WA|50|class.zip/hw/gu_12_503_a.sh",
            "ha|AC|100|class.zip/hw/ha_13_504_work.zip/a.sh",
            "notepad|AC|100|class.zip/hw/notepad.sh.txt",
            "s2|AC|100|class.zip/hw/s2.sh",
            "s10|AC|100|class.zip/hw/s10.sh",
            "민수|AC|100|class.zip/hw/민수.sh",
            "한|AC|100|class.zip/hw/한.sh",
        ]
    );
    book.explains("empty", "is empty");
    book.explains("essay", "not a source file");
    let late = book.rows("late");
    assert_eq!(late.iter().filter(|mark| **mark == late[8]).count(), 1, "only gu (11) is late");
    ran.says("README.md: ignored").says("index.html: ignored").says("gu_11_501_a.sh: not graded");
}

#[test]
fn names_and_encodings_fail_nobody_in_any_language() {
    if !have(&["g++", "javac", "java", "python3"]) {
        return;
    }
    let java = |sum: &str| {
        format!(
            "package hw.one;\n// public class Decoy 합\npublic class Homework {{ public static void main(String[] a) {{\n\
             java.util.Scanner s = new java.util.Scanner(System.in); System.out.println({sum}); }} }}"
        )
    };
    let cpp = b"#include <cstdio>\n#include \"add.h\"\n\
        int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }";
    let desk = Desk::with_sums(2);
    let class = zip(&[
        ("broken.cpp", b"int main() { return missing; }"),
        ("cpp/내 풀이.cpp", cpp),
        ("cpp/add.h", b"int add(int, int);"),
        ("cpp/add.cpp", b"int add(int a, int b) { return a + b; }"),
        ("java_1_10_Main.java", java("0").as_bytes()),
        ("java_1_11_Add.java", b"package hw.one; class Add { static int of(int a, int b) { return a + b; } }"),
        ("java_1_12_Main-1.java", &cp949(&java("Add.of(s.nextInt(), s.nextInt())"))),
        ("python_2_20_main.py", &utf16("import add\nprint(add.of(input()))\n")),
        ("python_2_21_add-2.py", b"def of(line): return sum(map(int, line.split()))\n"),
    ]);
    desk.write("class.zip", class);
    let (book, _) = Gradebook::of(&desk, "cases class.zip", 0);
    assert_eq!(book.rows("name verdict score"), ["broken|CE|0", "cpp|AC|100", "java|AC|100", "python|AC|100"]);
}

#[test]
fn a_bad_archive_costs_only_its_own_row() {
    let desk = Desk::with_sums(1);
    let many: Vec<_> = (0..5001).map(|n| format!("{n}.txt")).collect();
    let class = zip(&[
        ("../stray.sh", RIGHT),
        ("absolute.zip", &zip(&[("/a.sh", RIGHT)])),
        ("bzip.zip", &zip_with_field(10, &[12, 0])),
        ("climber/../good/a.sh", WRONG),
        ("copier.sh -> good/a.sh", b""),
        ("corrupt.zip", b"PK\x03\x04 and no more"),
        ("crc.zip", &zip_with_field(16, &[0; 4])),
        ("good/a.sh", RIGHT),
        ("good/notes.txt -> a.sh", b""),
        ("huge.zip", &zip_with_field(24, &(1u32 << 30).to_le_bytes())),
        ("linker/a.sh -> ../good/a.sh", b""),
        ("locked.zip", &zip_with_field(8, &[1, 0])),
        ("many.zip", &zip(&many.iter().map(|name| (name.as_str(), &b""[..])).collect::<Vec<_>>())),
        ("nested.zip", &(0..3).fold(zip(&[("a.sh", RIGHT)]), |inner, _| zip(&[("again.zip", &inner)]))),
        ("rar.rar", b"Rar!"),
    ]);
    desk.write("class.zip", class);
    let (book, ran) = Gradebook::of(&desk, "cases class.zip", 3);
    let expected = [
        ("absolute|CE|0", "leads out"),
        ("bzip|JE|", "not supported"),
        ("climber|CE|0", "leads out"),
        ("copier|CE|0", "leads out"),
        ("corrupt|CE|0", "damaged"),
        ("crc|CE|0", "damaged"),
        ("good|AC|100", ""),
        ("huge|CE|0", "128 MiB"),
        ("linker|CE|0", "leads out"),
        ("locked|CE|0", "password"),
        ("many|CE|0", "5000 files"),
        ("nested|CE|0", "3 deep"),
        ("rar|JE|", "unpack it by hand"),
    ];
    assert_eq!(book.rows("name verdict score"), expected.map(|(row, _)| row));
    for (row, reason) in expected {
        book.explains(row.split('|').next().unwrap(), reason);
    }
    ran.says("lead out of the zip");
    desk.write("cut.zip", "PK").run("grade cases cut.zip").exits(2).says("cut.zip is damaged");
}

#[test]
fn links_on_disk_reach_neither_classmates_nor_answers() {
    let desk = Desk::with_sums(1);
    desk.write("subs/kim/a.sh", RIGHT).write("subs/peek/a.sh", "cat answer\n");
    symlink("kim", desk.path("subs/copy")).unwrap();
    symlink(desk.path("subs/kim/a.sh"), desk.path("subs/file.sh")).unwrap();
    symlink("../../cases/1.out", desk.path("subs/peek/answer")).unwrap();
    for arguments in ["subs", "subs/copy/ subs/file.sh subs/kim/ subs/peek/"] {
        let (book, _) = Gradebook::of(&desk, &format!("cases {arguments}"), 0);
        assert_eq!(book.rows("name verdict"), ["copy|CE", "file|CE", "kim|AC", "peek|CE"]);
    }
}

#[test]
fn arguments_are_students_or_classes_as_the_user_meant() {
    let desk = Desk::with_sums(1);
    for file in ["subs/kim/2206.sh", "subs/lee/2206.sh", "mon/ahn.sh", "mon/bae.sh", "labels/accepted/a.sh"] {
        desk.write(file, RIGHT);
    }
    desk.write("tue.zip", zip(&[("ahn.sh", RIGHT), ("cho.sh", RIGHT)])).write("labels/wrong_answer/a.sh", "echo 0");
    assert_eq!(names(&desk, "subs/lee subs/kim"), "kim|lee");
    assert_eq!(names(&desk, "subs/kim/2206.sh subs/lee/2206.sh"), "kim|lee");
    assert_eq!(names(&desk, "mon/ahn.sh"), "ahn");
    assert_eq!(names(&desk, "mon tue.zip"), "ahn (mon/ahn.sh)|ahn (tue.zip/ahn.sh)|bae|cho");
    assert_eq!(names(&desk, "labels"), "accepted/a.sh|wrong_answer/a.sh");
    desk.write("late/kim/2206.sh", RIGHT).write("twice.zip", zip(&[("hw/hw/a.sh", RIGHT), ("hw/hw/b.sh", RIGHT)]));
    assert_eq!(names(&desk, "late"), "kim");
    assert_eq!(names(&desk, "twice.zip"), "a|b");
    desk.run("grade cases nowhere").exits(2).says("cannot read nowhere");
}

#[test]
fn a_pattern_gives_the_name_and_the_newest_attempt() {
    let desk = Desk::with_sums(2);
    desk.write("subs/hw_kim_v9.sh", WRONG).write("subs/hw_kim_v10.sh", RIGHT).write("subs/lee.sh", WRONG);
    let (book, ran) = Gradebook::of(&desk, r"cases subs --name-pattern 'hw_([a-z]+)_v(?<attempt>\d+)'", 0);
    assert_eq!(book.rows("name verdict"), ["kim|AC", "lee|WA"]);
    ran.says("lee.sh: --name-pattern does not match");
    desk.run("grade cases subs --name-pattern hw").exits(2).says("needs a group");
}

#[test]
fn a_roster_adds_the_absent_however_it_was_saved() {
    let desk = Desk::with_sums(1);
    desk.write("subs/kimminsu_7_70_a.sh", RIGHT).write("subs/02024.sh", RIGHT);
    for roster in [
        "\u{feff}Student,ID\r\n  Points Possible,\r\n\"Kim, Minsu\",1\r\n\"Lee, Jo\",2024\r\n박하나,3\r\n".into(),
        cp949("자료구조 1반;;\n;;\n번호;학번;이름\n1;1;Minsu Kim\n\n2;2024;Jo Lee\n3;3;박하나\n"),
        utf16("First name\tLast name\tEmail\nMinsu\tKim\tk@x.test\nJo\tLee\t02024@x.test\n박하나\t\tp@x.test\n"),
        "sep=;\n1;Kim, Minsu\n2024.0;Lee, Jo\n3;박하나\n".into(),
        "Name\nKim, Minsu\n02024\n박하나\n".into(),
    ] {
        desk.write("roster.csv", roster);
        let (book, _) = Gradebook::of(&desk, "cases subs --roster roster.csv", 0);
        assert_eq!(book.rows("name verdict score"), ["02024|AC|100", "kimminsu|AC|100", "박하나|SKIP|0"]);
        book.explains("박하나", "no submission");
    }
    desk.write("subs/guest.sh", RIGHT).run("grade cases subs --roster roster.csv").exits(3).says("guest is not on");
    desk.write("roster.csv", "Name,ID\nGuest,1\nGuest,2\n");
    desk.run("grade cases subs --roster roster.csv").exits(3).says("guest may be Guest");
    desk.write("roster.csv", "Name\n").run("grade cases subs --roster roster.csv").exits(2).says("names nobody");
}

#[test]
fn groups_score_with_their_dependencies_and_hide_cases() {
    let desk = Desk::with_sums(5);
    desk.write(
        "problem.toml",
        "hidden = ['1']\ngroups = [\n\
         { name = 'large', cases = ['3', '4'], points = 70, requires = ['small'], hidden = true },\n\
         { name = 'small', cases = '[12]', points = 30, scoring = 'per-case' },\n]",
    );
    let failing = |case: u32| format!("read a b\n[ $a = {case} ] || echo $((a + b))\n");
    desk.write("subs/a.sh", failing(5)).write("subs/b.sh", failing(2)).write("subs/c.sh", failing(4));
    let (book, ran) = Gradebook::of(&desk, ". subs", 0);
    assert_eq!(book.rows("name score max_score small large"), ["a|100|100|30|70", "b|15|100|15|0", "c|30|100|30|0"]);
    ran.says("1 case in no group: 5");
    let report = desk.json("grade . subs").report();
    let cases = report["problems"][0]["cases"].as_array().unwrap();
    assert_eq!(cases.iter().map(|case| case["hidden"] == true).collect::<Vec<_>>(), [true, false, true, true, false]);
}

#[test]
fn a_mistake_in_a_group_is_named_with_its_line() {
    let desk = Desk::with_sums(2);
    desk.write("a.sh", RIGHT);
    for (group, error) in [
        ("name = 'big', points = 1", "no case matches the group's name \"big\""),
        ("name = 'b', points = 1, cases = ['2', 'x*']", "no case matches cases = \"x*\""),
        ("name = '1', points = 1", "there is already a group named \"1\""),
        ("name = '2', points = 1, requires = ['3']", "no group is named \"3\""),
        ("name = '2', points = 1, requires = ['2']", "the group \"2\" requires itself"),
        ("name = '2', points = -1", "-1 is out of range"),
        ("name = '2', points = nan", "NaN is out of range"),
        ("name = '2', points = 1, scoring = 'sum'", "unknown variant"),
    ] {
        desk.write("problem.toml", format!("groups = [\n{{ name = '1', points = 1 }},\n{{ {group} }},\n]"));
        desk.run("test . a.sh").exits(2).says(&format!("problem.toml, line 3: {error}"));
    }
}

#[test]
fn the_layout_is_printed_and_list_judges_and_writes_nothing() {
    let desk = Desk::with_sums(1);
    desk.write("s/kim_1_10_main.sh", RIGHT).write("s/kim_1_11_notes.pdf", PDF).write("s/lee_2_12_a.sh", "sleep 60");
    let ran = desk.run("grade cases s --list --report g.csv --feedback out").exits(0).says("layout: canvas (a guess");
    ran.says("kim   1   main.sh  s/kim_1_11_notes.pdf")
        .says("s/kim_1_10_main.sh")
        .says("2 students; nothing was judged");
    assert!(!desk.path("g.csv").exists() && !desk.path("out").exists());
    let ran = desk.json("grade cases s --list --layout files").exits(0).says("layout: files\n");
    desk.write("list.json", &ran.stdout).run("merge list.json").exits(2).says("holds no results");
    assert_eq!((ran.submissions().len(), &ran.report()["problems"][0]["layout"]), (3, &"files".into()));
}

#[test]
fn sections_that_each_hold_a_solution_are_not_taken_for_two_students() {
    let desk = Desk::with_sums(1);
    for file in ["mon/ahn.sh", "mon/solution.sh", "tue/bae.sh", "tue/solution.sh"] {
        desk.write(file, RIGHT);
    }
    desk.run("grade cases mon tue").exits(2).says("--layout files").says("--layout folders");
    assert_eq!(names(&desk, "mon tue --layout files").split('|').count(), 4);
    assert_eq!(names(&desk, "mon tue --layout folders"), "mon|tue");
}

#[test]
fn folders_of_students_folders_are_refused_and_each_reading_can_be_stated() {
    let desk = Desk::with_sums(1);
    for folder in ["s/mon/ahn", "s/mon/bae", "s/tue/cho", "s/tue/do", "t/kim/a", "t/kim/b", "t/lee/a", "t/lee/b"] {
        desk.write(&format!("{folder}/main.sh"), RIGHT);
    }
    desk.run("grade cases s").exits(2).says("s/mon, s/tue can be read in two ways");
    assert_eq!(names(&desk, "s/mon s/tue --layout files"), "ahn|bae|cho|do");
    assert_eq!(names(&desk, "s --layout folders"), "mon|tue");
    assert_eq!(names(&desk, "t"), "kim|lee");
}

#[test]
fn stating_the_printed_layout_changes_nothing() {
    let desk = Desk::with_sums(1);
    desk.write("s/kim/main.sh", RIGHT).write("s/kim/util.sh", "").write("s/lee.sh", RIGHT);
    desk.run("grade cases s/kim s/lee.sh").exits(0).says("layout: files");
    assert_eq!(names(&desk, "s/kim s/lee.sh --layout files"), "kim|lee");
}

#[test]
fn a_folder_of_late_work_is_opened_and_a_class_in_one_zip_draws_a_warning() {
    let desk = Desk::with_sums(1);
    desk.write("s/kim.sh", RIGHT).write("s/late/park.sh", RIGHT).write("s/late/choi.sh", RIGHT);
    desk.run("grade cases s").exits(0).says("choi (late)").says("park (late)").says("3 AC");
    desk.write("download/class.zip", zip(&[("kim.sh", RIGHT), ("lee.sh", WRONG)]));
    desk.run("grade cases download --list").says("download/class.zip: read as one student's work");
}

#[test]
fn every_report_names_the_file_that_ran_and_a_choice_draws_a_warning() {
    if !have(&["python3"]) {
        return;
    }
    let (desk, sum) = (Desk::with_sums(1), "print(sum(map(int, input().split())))\n");
    desk.write("s/ann/p1.py", "print(0)").write("s/ann/p2.py", format!("if __name__ == '__main__': {sum}"));
    desk.write("s/bo/run.py", "import add").write("s/bo/add.py", sum).write("s/bo/test_add.py", "import add");
    desk.write("s/cy/main.py", sum).write("s/cy/old.c", "int main() {}").write("s/cy/Makefile", "");
    desk.write("s/di/first.py", sum).write("s/ed/second.py", sum);
    let files = ["r.json", "r.xml", "r.csv", "r.md", "r.html", "r.txt"];
    for _ in ["judged", "stored"] {
        let ran = desk.json(&format!("grade cases s --feedback out --report {}", files.join(" --report "))).exits(0);
        assert_eq!(column(&ran.submissions(), "entry"), ["p2.py", "run.py", "main.py", "first.py", "second.py"]);
        assert_eq!(ran.finding_kinds(), ["guess", "unread-file", "guess"]);
        ran.says("and not p1.py").says("and not old.c").says("Makefile is not read");
        assert!(files.into_iter().chain(["out/bo.txt"]).all(|file| desk.read(file).contains("run.py")));
    }
    desk.run("test cases s/bo").exits(0).says("bo: run.py");
}
