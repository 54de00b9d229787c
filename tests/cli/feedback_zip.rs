//! Feedback that goes back into Moodle: the zip, and the worksheet's comments.

use std::collections::BTreeMap;
use std::fs::File;

use crate::support::{Desk, SUM_SH};

const HEADINGS: &str = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n";

fn unzipped(desk: &Desk, name: &str) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(File::open(desk.path(name)).unwrap()).unwrap();
    let count = zip.len();
    let entry = |index| {
        let file = zip.by_index(index).unwrap();
        (String::from_utf8(file.name_raw().into()).unwrap(), std::io::read_to_string(file).unwrap())
    };
    (0..count).map(entry).collect()
}

#[test]
fn each_file_lies_where_moodle_looks_for_its_student_and_shows_no_hidden_case() {
    let desk = Desk::with_sums(1);
    desk.write("cases/hidden/2.in", "4321 1").write("cases/hidden/2.out", "4322");
    desk.write("s/~Ann_Alder_101_assignsubmission_file_a.sh", "cat");
    desk.write("s/Bo Birch.sh", SUM_SH).write("s/Stranger_103_assignsubmission_file/a.sh", SUM_SH);
    let rows = "Participant 101,~Ann_Alder,Submitted,,10,-,\nParticipant 102,Bo Birch,No submission,,10,-,\n\
                Participant 103,Cy Cedar,No submission,,10,-,\n";
    desk.write("w.csv", format!("{HEADINGS}{rows}"));
    // The second run must not take the zip for a student.
    for _ in 0..2 {
        desk.run("grade cases s --roster w.csv --feedback s/f.zip").says("Stranger: Moodle will skip their feedback");
        let files = unzipped(&desk, "s/f.zip");
        let names =
            files.keys().map(|name| name.replace("_assignsubmission_file/feedback.txt", "")).collect::<Vec<_>>();
        assert_eq!(names, ["Ann Alder_101", "Bo Birch_102", "Cy Cedar_103", "Stranger.txt"]);
        assert!(files.values().all(|text| !text.contains("4321")));
        assert!(files.values().next().unwrap().contains(": ~Ann_Alder\n"));
    }
    assert!(!desk.names("s").contains("previous"));
}

#[test]
fn a_groups_file_has_the_groups_number_and_nothing_about_one_member() {
    let desk = Desk::with_sums(1);
    desk.write("s/Team A_102_assignsubmission_file/a.sh", SUM_SH).write("m.csv", "id,style,comment\n100,3,Lazy\n");
    let rows = "Participant 100,Ann,Submitted,Team A,,10\nParticipant 101,Bo,Submitted,Team A,,10\n\
                Participant 102,Cy,No submission,Team B,,10\n";
    desk.write("w.csv", format!("Identifier,Full name,Status,Group,Grade,Maximum Grade\n{rows}"));
    desk.run("grade cases s --roster w.csv --manual style=25 --marks m.csv --feedback f.zip").exits(0);
    let files: Vec<_> = unzipped(&desk, "f.zip").into_iter().collect();
    let [(name, text)] = &files[..] else { panic!("{files:?}") };
    assert_eq!(name, "Team A_102_assignsubmission_file/feedback.txt");
    assert!(text.contains("100/100") && !["Ann", "Lazy", "style"].iter().any(|word| text.contains(word)), "{text}");
    desk.write("m.csv", "name,style,comment\nTeam A,3,Well done\n");
    desk.run("grade cases s --roster w.csv --manual style=25 --marks m.csv --feedback f.zip").exits(0);
    let text = &unzipped(&desk, "f.zip")[name];
    assert!(text.contains("103/125") && text.contains("Well done") && !text.contains("Ann"), "{text}");
}

#[test]
fn another_class_gets_plain_files_and_no_zip_of_the_users_is_lost() {
    let desk = Desk::with_sums(1);
    desk.write("class.zip", crate::support::zip(&[("ann.sh", SUM_SH.as_bytes()), ("bo.sh", b"echo")]));
    desk.run("grade cases class.zip --feedback class.zip").exits(2).says("--feedback would overwrite class.zip");
    desk.write("f.zip", "mine").run("grade cases class.zip --feedback f.zip --report r.json").exits(0);
    assert_eq!(desk.read("f.previous.zip"), "mine");
    desk.run("merge r.json --feedback out").exits(0);
    let files = ["ann.txt", "bo.txt"].map(|name| (name.to_owned(), desk.read(&format!("out/{name}"))));
    assert_eq!(unzipped(&desk, "f.zip"), files.into());
}

#[test]
fn the_worksheet_gets_a_summary_and_keeps_the_teachers_own_words() {
    let desk = Desk::with_sums(2);
    desk.write("s/Ann_101_assignsubmission_file/a.sh", "echo 11")
        .write("m.csv", "id,style,comment\n101,5,\"a<b\nc\"\n");
    let german = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert \
                  (Bewertung),Feedback als Kommentar\nTeilnehmer/in101,Ann,Zur Bewertung abgegeben,,\"10,00\",1. März \
                  2026,-,";
    let summary = "Result: 55/125 points; passed 1 of 2 cases; style, 5 of 25. <br>a&lt;b <br>c (end of result)";
    for (start, column) in [
        (format!("{HEADINGS}Participant 101,Ann,Submitted,,10,-,"), "Feedback_comments"),
        (german.into(), "Feedback_als_Kommentar"),
    ] {
        for (old, new) in [
            ("", summary.to_owned()),
            ("See me", format!("{summary} <br>See me")),
            ("Result: ok. Result: 0/125 points; a. (end of result) See me", format!("Result: ok. {summary} See me")),
        ] {
            desk.write("w.csv", format!("{start}{old}\n"));
            desk.run("grade cases s --roster w.csv --manual style=25 --marks m.csv --upload up.csv").exits(0);
            assert_eq!(desk.cells("up.csv", column), new);
        }
    }
}
