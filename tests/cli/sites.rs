//! The downloads and exports of Moodle in any language, Blackboard and Brightspace.

use crate::support::{Desk, SUM_SH};
use crate::upload::HALF_SH;

const UPLOAD: &str = "grade cases s --roster r.csv --upload up.csv";

/// Ann is right, and Bo is half right.
fn class(ann: &str, bo: &str) -> Desk {
    let desk = Desk::with_sums(2);
    desk.write(&format!("s/{ann}"), SUM_SH).write(&format!("s/{bo}"), HALF_SH);
    desk
}

fn moodle_class() -> Desk {
    class("Ann Alder_1_assignsubmission_file/a.sh", "Bo Birch_2_assignsubmission_file/a.sh")
}

/// The students are Ann, Bo, Cy and Di, and each has a status and says whether the grade can change.
fn worksheet(headings: &str, word: &str, maximum: &str, students: &[(&str, &str)]) -> String {
    let row = |(index, (name, (status, can_change))): (usize, (&str, &(&str, &str)))| {
        let date = if index < 2 { "2 March 2026" } else { "-" };
        format!("{word}{},{name},u{index}@x.test,\"{status}\",,\"{maximum}\",{can_change},{date},-\n", index + 1)
    };
    let rows = ["Ann Alder", "Bo Birch", "Cy Cedar", "Di Dale"].into_iter().zip(students).enumerate().map(row);
    format!("{headings}\n{}", rows.collect::<String>())
}

const ENGLISH: &str = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
                       Last modified (submission),Last modified (grade)";
const CZECH: &str =
    "Identifikátor,Celý název,E-mail,Stav,Známka,Nejvyšší známka,Lze změnit,Změna (úkol),Změna (známka)";

#[test]
fn a_worksheet_in_any_language_is_scaled_and_tells_who_was_late() {
    let german = "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Geändert";
    let korean = "식별자,이름,이메일 주소,상태,성적,최고 성적,성적 변경 가능,제출 수정,성적 수정";
    for (headings, word, maximum, [on_time, late, nothing], grades) in [
        (ENGLISH, "Participant ", "10.00", ["Submitted", "Submitted - 1 day late", "No submission"], "10, 2.5, 0"),
        (german, "Teilnehmer/in", "10,00", ["Abgegeben", "Abgegeben - 1 Tag zu spät", "Keine Abgabe"], "10, 2,5, 0"),
        (korean, "참여자 ", "10.00", ["제출됨", "제출됨 - 1 일 늦음", "제출 안 함"], "10, 2.5, 0"),
    ] {
        let desk = moodle_class();
        desk.write("r.csv", worksheet(headings, word, maximum, &[on_time, late, nothing].map(|status| (status, "Y"))));
        desk.run(&format!("{UPLOAD} --late-penalty 50%")).exits(0).says("out of 10");
        assert_eq!(desk.cells("up.csv", headings.split(',').nth(4).unwrap()), grades);
    }
}

#[test]
fn lateness_that_cannot_be_read_matters_only_with_a_penalty() {
    let (desk, statuses) = (moodle_class(), ["Odevzdáno", "Odevzdáno - 2 dny po termínu", "Neodesláno"]);
    desk.write("r.csv", worksheet(CZECH, "Účastník ", "10,00", &statuses.map(|status| (status, "Ano"))));
    desk.run(UPLOAD).exits(0);
    assert_eq!(desk.cells("up.csv", "Známka"), "10, 5, 0");
    let line = format!("{UPLOAD} --late-penalty 50%");
    desk.run(&line).exits(3).says("excuse it with --adjust");
    assert_eq!(desk.cells("up.csv", "Známka"), "10, 0");
    desk.write("a.csv", "id,late\n2,excused\n").run(&format!("{line} --adjust a.csv")).exits(0);
    desk.run("grade cases s --late-penalty 50%").exits(2).says("cannot tell who was late");
}

#[test]
fn a_draft_an_extension_and_a_locked_grade_are_left_out() {
    let students = [
        ("Submitted for grading", "Yes"),
        ("Draft (not submitted)", "Yes"),
        ("No submission - Extension granted until: 9 March 2026", "Yes"),
        ("No submission", "No"),
    ];
    let desk = moodle_class();
    desk.write("r.csv", worksheet(ENGLISH, "Participant ", "10.00", &students));
    let ran = desk.json(UPLOAD).exits(3).says("Di Dale: no grade is uploaded, as Moodle has locked");
    assert_eq!(ran.standings(), "Ann Alder AC, Bo Birch JE, Cy Cedar JE, Di Dale SKIP");
    assert_eq!(desk.cells("up.csv", "Full_name Grade"), "Ann Alder|10");
}

#[test]
fn blackboard_in_any_language_gets_one_column_on_its_scale() {
    for (word, names, total) in [
        ("attempt", "Last Name,First Name,Username", "Total Pts"),
        ("intento", "Apellidos,Nombre,Usuario", "Puntos totales"),
    ] {
        let file = |user| format!("HW1_{user}_{word}_2026-03-01-12-30-45_a.sh");
        let (desk, column) = (class(&file("cs_ann"), &file("cs_bo")), format!("HW1 [{total}: 20 Score] |7"));
        let rows = "Alder,Ann,cs_ann,9,Needs Grading\nBirch,Bo,cs_bo,8,Needs Grading\nCedar,Cy,cs_cy,7,Needs Grading\n";
        desk.write("r.csv", format!("{names},Quiz [{total}: 10 Score] |6,{column}\n{rows}"));
        desk.run(&format!("{UPLOAD} --column HW1")).exits(3).says("has work of theirs that the download lacks");
        assert_eq!(desk.read("up.csv"), format!("{names},{column}\nAlder,Ann,cs_ann,20\nBirch,Bo,cs_bo,10\n"));
    }
}

#[test]
fn brightspace_needs_a_maximum_and_takes_the_newest_attempt() {
    let desk = class("1-9 - Ann Alder - Mar 2, 2026 130 PM - a.sh", "2-9 - Bo Birch - Mar 2, 2026 900 AM/a.sh");
    desk.write("s/1-9 - Ann Alder - Mar 2, 2026 1130 AM - a.sh", "echo 0");
    let rows = "#1001,Alder,Ann,9,,#\n#1002,Birch,Bo,8,,#\n#1003,Cedar,Cy,7,,#\n";
    for (details, flag) in [(" <Numeric MaxPoints:20>", ""), ("", "--out-of 20")] {
        let head = format!(
            "OrgDefinedId,Last Name,First Name,Quiz Points Grade,HW1 Points Grade{details},End-of-Line Indicator"
        );
        desk.write("r.csv", format!("{head}\n{rows}")).run(&format!("{UPLOAD} --column HW1 {flag}")).exits(0);
        let filled = "#1001,Alder,Ann,20,#\n#1002,Birch,Bo,10,#\n#1003,Cedar,Cy,0,#\n";
        assert_eq!(desk.read("up.csv"), format!("{}\n{filled}", head.replace("Quiz Points Grade,", "")));
    }
    desk.run(&format!("{UPLOAD} --column HW1")).exits(2).says("say it with --out-of");
}

#[test]
fn a_file_that_is_added_on_brightspace_does_not_cost_the_work() {
    let file = |student, time, name| format!("s/{student} - Mar 2, 2026 {time} PM - {name}");
    let desk = Desk::with_sums(1);
    desk.write(&file("1-9 - Ann Alder", 130, "old.sh"), "true").write(&file("1-9 - Ann Alder", 131, "new.sh"), SUM_SH);
    desk.write(&file("2-9 - Bo Birch", 130, "main.sh"), ". ./lib.sh").write(&file("2-9 - Bo Birch", 131, "lib.sh"), "");
    assert_eq!(desk.json("grade cases s").exits(3).standings(), "Ann Alder AC, Bo Birch JE");
}
