//! The round trip: ids, groups, typed answers, and the roster written back for Canvas or Moodle.

use crate::support::{Desk, SUM_SH};

pub const HALF_SH: &str = "read a b\necho $((a == 1 ? 0 : a + b))\n";
const EXPORT: &str = "Student,ID,SIS User ID,Section,HW10 (7),HW1 (8),Final Score\n\
                      ,,,,,Manual Posting,\n    Points Possible,,,,10.00,20.00,(read only)\n\
                      \"Alder, Ann\",11,007,A,9.00,@11,90\n\"Birch, Bö\",12,s12,A,EX,@12,\n\
                      \"Cedar, Cy\",13,s13,\"B, \"\"late\"\"\",,@13,\n\"Student, Test\",14,,A,,,\n";
const WORKSHEET: &str =
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments\n";

/// With these cells for Ann, Bö and Cy.
fn export(cells: [&str; 3]) -> String {
    EXPORT.replace("@11", cells[0]).replace("@12", cells[1]).replace("@13", cells[2])
}

/// The upload with these cells. A student with an empty one is left out.
fn upload(cells: [&str; 3]) -> String {
    let students = ["\"Alder, Ann\",11,007,A", "\"Birch, Bö\",12,s12,A", "\"Cedar, Cy\",13,s13,\"B, \"\"late\"\"\""];
    let rows = students.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
    let rows: String = rows.map(|(student, cell)| format!("{student},{cell}\n")).collect();
    format!("Student,ID,SIS User ID,Section,HW1 (8)\n    Points Possible,,,,20.00\n{rows}")
}

/// Ann is right, Bö is half right and late, and Cy is absent.
pub fn canvas_course() -> Desk {
    let desk = Desk::with_sums(2);
    desk.write("s/alderann_11_901_a.sh", SUM_SH).write("s/birchbö_LATE_12_902_a.sh", HALF_SH);
    desk.write("r.csv", export([""; 3]));
    desk
}

const UPLOAD: &str = "grade cases s --roster r.csv --upload up.csv --column HW1";

#[test]
fn every_row_has_its_id_and_the_rosters_name() {
    let desk = canvas_course();
    let ran = desk.run("grade cases s --roster r.csv --report g.csv").exits(0);
    ran.says("\nAlder, Ann  ")
        .says("\nBirch, Bö (late)")
        .says("2 submissions: 1 AC, 1 WA; 1 absent; mean score 75/100");
    let rows = "Cedar, Cy|13|Cedar, Cy, alderann|11|Alder, Ann, birchbö|12|Birch, Bö";
    assert_eq!(desk.cells("g.csv", "name id roster_name"), rows);
    desk.write("bb/HW_ann_attempt_2026-03-01-12-30-45_a.sh", SUM_SH).write("anon/anon_aB3xY_1_a.sh", SUM_SH);
    desk.write("quiz/alder_ann11_question_5_901_a.sh", SUM_SH);
    for (class, ids) in [("s", "11, 12"), ("bb", "ann"), ("anon", "aB3xY"), ("quiz", "11")] {
        desk.run(&format!("grade cases {class} --report g.csv")).exits(0);
        assert_eq!(desk.cells("g.csv", "id"), ids);
    }
}

#[test]
fn only_one_column_is_uploaded_however_the_export_was_saved() {
    let desk = canvas_course();
    let (before, after) = (export([""; 3]), upload(["20", "7.5", "0"]));
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let european = |text: &str| text.replace(',', ";").replace("; ", ", ").replace('.', ",");
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (saved, expected) in [
        (format!("Section A\n{before}").into_bytes(), after.clone()),
        (windows(&before).into(), windows(&after)),
        (encoding_rs::WINDOWS_1252.encode(&before).0.into(), after.clone()),
        (utf16(format!("\u{feff}{}", before.replace(',', "\t").replace("\t ", ", "))), after.clone()),
        (format!("sep=;\n{}", european(&before)).into(), european(&after)),
    ] {
        desk.write("r.csv", saved).run(&format!("{UPLOAD} --late-penalty 25%")).exits(0).says("3 grades in HW1 (8)");
        let cells = |text: &str| text.replace('"', "");
        assert_eq!(cells(&desk.read("up.csv")), cells(&expected));
    }
    desk.write("r.csv", &before).run(UPLOAD).exits(0);
    assert_eq!(desk.read("up.csv"), upload(["20", "10", "0"]));
}

#[test]
fn a_cell_is_left_out_unless_the_score_is_sure() {
    let desk = canvas_course();
    desk.write("r.csv", export(["3", "4", "EX"]))
        .run(UPLOAD)
        .exits(0)
        .says("replaces another grade")
        .says("they are excused");
    assert_eq!(desk.read("up.csv"), upload(["20", "10", ""]));
    desk.run(&format!("{UPLOAD} --fail-fast")).exits(0).says("not all of their cases were run");
    assert_eq!(desk.read("up.csv"), upload(["20", "", ""]));

    desk.write("r.csv", export(["3", "4", "5"])).write("s/cedarcy_13_text.html", "<p>echo 3</p>");
    desk.write("s/Ann Alder.sh", HALF_SH).run(UPLOAD).exits(3).says("they have no score").says("several submissions");
    assert_eq!(desk.read("up.csv"), upload(["", "10", ""]));
    desk.write("a.csv", "id,score\n13,50\n007,100\n").run(&format!("{UPLOAD} --adjust a.csv")).exits(0);
    assert_eq!(desk.read("up.csv"), upload(["20", "10", "10"]));
}

#[test]
fn nobody_gets_a_namesakes_grade() {
    let desk = Desk::with_sums(2);
    desk.write("r.csv", "Student,ID,Section,HW1 (8)\nPoints Possible,,,10\nKim,1,A,\nKim,2,A,\nLee,3,A,\nNew,4,A,\n");
    desk.write("s/kim_2_90_a.sh", SUM_SH).write("s/lee_9_91_a.sh", SUM_SH).write("s/newman_4_92_a.sh", HALF_SH);
    desk.run(UPLOAD).exits(3).says("lee may be Lee").says("\nKim (1) ").says("\nKim (2) ");
    assert_eq!(desk.cells("up.csv", "ID HW1_(8)"), "|10, 2|10, 4|5");
    desk.write("t/kim.sh", SUM_SH).write("t/lee.sh", SUM_SH);
    desk.run("grade cases t --roster r.csv --upload up.csv").exits(3).says("kim may be Kim");
    assert_eq!(desk.cells("up.csv", "ID HW1_(8)"), "|10, 3|10");
}

#[test]
fn on_moodle_a_name_and_a_number_must_both_agree() {
    let desk = Desk::with_sums(2);
    let students =
        ["4,Cy Cedar", "5,Ann Lee", "6,Bo Birch", "7,Di Dale"].map(|own| format!("Participant {own},,,,10,-,\n"));
    desk.write("r.csv", format!("{WORKSHEET}{}", students.concat()));
    for folder in ["Cy Cedar_4", "Ann Lee_77", "Bobby Birch_6", "Lions_7"] {
        desk.write(&format!("s/{folder}_assignsubmission_file/a.sh"), SUM_SH);
    }
    desk.run("grade cases s --roster r.csv --upload up.csv").exits(3);
    assert_eq!(desk.cells("up.csv", "Full_name Grade"), "Cy Cedar|10");
    desk.write("ids.csv", "ID\n4\n77\n6\n7\n")
        .run("grade cases s --roster ids.csv")
        .exits(0)
        .says("4 submissions: 4 AC; mean");
}

#[test]
fn a_plain_rosters_sections_and_status_change_no_grade() {
    let desk = Desk::with_sums(2);
    desk.write("r.csv", "ID,Name,Group,Status\n1,Ann,2,Registered late\n2,Bo,1,\n3,Cy,2,\n4,Di,2,\n");
    desk.write("s/1.sh", SUM_SH).write("s/3.sh", HALF_SH);
    desk.run("grade cases s --roster r.csv --late-penalty 50% --report g.csv").exits(0);
    assert_eq!(desk.cells("g.csv", "roster_name score"), "Ann|100, Cy|50, Bo|0, Di|0");
    desk.write("t/zedzoe_2_90_a.sh", SUM_SH);
    assert_eq!(
        desk.json("grade cases t --roster r.csv --layout canvas").standings(),
        "Ann JE, Bo JE, Cy JE, Di JE, zedzoe AC"
    );
}

#[test]
fn a_newer_roster_tells_merge_who_has_joined_and_who_was_late() {
    let desk = Desk::with_sums(2);
    desk.write("s/Ann Lee_5_assignsubmission_file/a.sh", SUM_SH)
        .write("s/Bo Birch_6_assignsubmission_file/a.sh", SUM_SH);
    desk.write("old.csv", "Name\nAnn Lee\n").run("grade cases s --roster old.csv --report r.json").exits(0);
    let rows = "Participant 5,Ann Lee,Submitted - 1 day late,,,10,-,\nParticipant 6,Bo Birch,Submitted,,A-,10,-,\n";
    desk.write("r.csv", format!("{WORKSHEET}{rows}"));
    let line = "merge r.json --roster r.csv --late-penalty 50% --upload up.csv";
    desk.run(line).exits(2).says("has grades in Grade already");
    desk.run(&format!("{line} --column Grade")).exits(0).says("Bo Birch: this replaces");
    assert_eq!(desk.cells("up.csv", "Grade"), "5, 10");
    desk.run("grade cases s --roster r.csv --late-penalty 50% --report r.json").exits(0);
    desk.write("new.csv", format!("{WORKSHEET}{}", rows.replace("1 day late", "Extension granted")));
    desk.run("merge r.json --roster new.csv --upload up.csv --column Grade").exits(0);
    assert_eq!(desk.cells("up.csv", "Grade"), "10, 10");
    desk.run("merge r.json --report r.csv").exits(2).says("belongs to the roster");
}

#[test]
fn what_cannot_be_uploaded_is_refused_before_judging() {
    let desk = canvas_course();
    desk.write("anon/anon_aB3xY_1_a.sh", SUM_SH).write("zero.csv", export([""; 3]).replace("20.00", "0.00"));
    for (flags, words) in [
        ("s --upload up.csv", "needs --roster"),
        ("s --roster r.csv --upload up.xlsx", "in .csv"),
        ("s --roster r.csv --upload up.csv", "\"HW10 (7)\", \"HW1 (8)\""),
        ("s --roster r.csv --upload up.csv --column HW", "no column \"HW\""),
        ("s --roster r.csv --upload up.csv --column 'Final Score'", "no column"),
        ("s --roster r.csv --upload up.csv --column ID", "no column"),
        ("s --roster zero.csv --upload up.csv --column HW1", "zero.csv, line 3"),
        ("s --roster r.csv --upload ./r.csv --column HW1", "belongs to the roster"),
        ("s --roster r.csv --upload up.csv --column HW1 --report up.csv", "another output"),
        ("s --roster r.csv --upload up.csv --column HW1 --shard 1/2", "give them to `merge`"),
        ("anon --roster r.csv --upload up.csv --column HW1", "not anonymous"),
    ] {
        assert_eq!(desk.run(&format!("grade cases {flags}")).exits(2).says(words).stdout, "");
        assert!(!desk.path("up.csv").exists());
    }
}

#[test]
fn a_moodle_group_earns_for_each_member_and_its_number_is_nobodys() {
    let desk = Desk::with_sums(2);
    let rows = "Participant 5,Ann Alder,No submission,Team B,,10.00,-,\"two\r\nlines\"\n\
                Participant 6,Bo Birch,Submitted for grading - 2 hours late,Team_A,,10.00,-,\n\
                Participant 7,Cy Cedar,Submitted for grading,Team_A,,10.00,-,\n\
                Participant 8,Di Dale,Submitted for grading,Default group,,10.00,-,\n";
    desk.write("r.csv", format!("{WORKSHEET}{rows}")).write("s/Team A_5_assignsubmission_file/a.sh", SUM_SH);
    desk.write("s/Default group_assignsubmission_file/a.sh", HALF_SH).write("a.csv", "name,add\nCy Cedar,30\n");
    let line = "grade cases s --roster r.csv --upload up.csv --late-penalty 10% --adjust a.csv";
    let ran =
        desk.run(&format!("{line} --report g.csv --feedback out")).exits(0).says("as Moodle ignores a higher one");
    assert!(!ran.stdout.contains("identical") && desk.read("out/Bo Birch.txt").contains("Group:   Team A"));
    assert_eq!(desk.cells("up.csv", "Grade"), "0, 9, 10, 5");
    assert!(desk.read("up.csv").contains("(end of result) <br>two\nlines"));
    assert_eq!(desk.cells("g.csv", "id team score"), "5||0, 6|Team A|90, 7|Team A|130, 8|Default group|50");

    let without_groups = format!("{WORKSHEET}{rows}").replace(",Group,", ",Other,");
    desk.write("r.csv", without_groups).run("grade cases s --roster r.csv --report g.csv").says("Team A is not on");
    assert!(desk.cells("g.csv", "roster_name score").starts_with("Ann Alder|, Bo Birch|, "));
    desk.run(line).exits(2).says("nobody who handed in work is on the roster");
}

#[test]
fn moodles_own_work_goes_by_name_and_number_even_when_marking_is_blind() {
    let desk = Desk::with_sums(2);
    desk.write("s/Participant_5_assignsubmission_file/a.sh", SUM_SH);
    desk.write("s/Participant_5_assignsubmission_onlinetext/onlinetext.html", "<p>See the file.</p>");
    desk.write("s/Participant_6_assignsubmission_onlinetext/onlinetext.html", "<p>echo 3</p>");
    desk.write("r.csv", "Identifier,Grade,Maximum Grade\nParticipant 5,,5\nParticipant 6,2,5\nParticipant 7,,5\n");
    desk.run("grade cases s --roster r.csv --upload up.csv --column Grade --report g.csv").exits(3);
    assert_eq!(desk.cells("up.csv", "Identifier Grade"), "Participant 5|5, Participant 7|0");
    assert_eq!(desk.cells("g.csv", "id verdict"), "5|AC, 6|JE, 7|SKIP");
}

#[test]
fn canvas_groups_reach_their_members_through_a_roster_of_groups() {
    let desk = Desk::with_sums(2);
    desk.write("s/teama_11_901_a.sh", SUM_SH).write("s/birchbö_12_902_a.sh", HALF_SH).write("r.csv", export([""; 3]));
    desk.run(UPLOAD).exits(3).says("teama is taken for a group");
    assert_eq!(desk.read("up.csv"), upload(["20", "10", ""]));
    let teams = ["Group", "", "", "Team A", "Team B", "Team A", ""];
    let with_groups: String = export([""; 3]).lines().zip(teams).map(|(row, team)| format!("{row},{team}\n")).collect();
    desk.write("more.csv", with_groups).run(&UPLOAD.replace("r.csv", "more.csv")).exits(0);
    assert_eq!(desk.read("up.csv"), upload(["20", "10", "20"]));
    desk.write(
        "groups.csv",
        "name,canvas_user_id,group_name\nAnn Alder,11,Team A\nBö Birch,12,Team B\nCy Cedar,13,Team A",
    );
    desk.run("grade cases s --roster groups.csv --report r.json").exits(0);
    desk.run("merge r.json --roster r.csv --upload up.csv --column HW1").exits(0);
    assert_eq!(desk.read("up.csv"), upload(["20", "10", "20"]));
}

#[test]
fn blackboards_receipt_alone_is_a_typed_answer() {
    let desk = Desk::with_sums(1);
    desk.write("s/HW_ann_attempt_2026-03-01-12-30-45.txt", "Submission Field:\necho 11");
    desk.write("s/HW_bo_attempt_2026-03-01-12-30-45.txt", "").write("s/HW_bo_attempt_2026-03-01-12-30-45_a.sh", SUM_SH);
    assert_eq!(desk.json("grade cases s").exits(3).standings(), "ann JE, bo AC");
}

#[test]
fn merge_uploads_from_shards_and_from_a_report_that_had_no_roster() {
    let desk = canvas_course();
    for line in [
        "--report plain.json",
        "--roster r.csv --shard 1/2 --report 1.json",
        "--roster r.csv --shard 2/2 --report 2.json",
    ] {
        desk.run(&format!("grade cases s {line}")).exits(0);
    }
    for reports in ["1.json 2.json", "plain.json --roster r.csv"] {
        desk.run(&format!("merge {reports} --upload up.csv --column 8 --late-penalty 50%")).exits(0);
        assert_eq!(desk.read("up.csv"), upload(["20", "5", "0"]));
    }
    desk.run("merge 1.json 2.json --upload r.csv --column 8").exits(2).says("belongs to the roster");
    desk.run("merge plain.json --upload up.csv").exits(2).says("needs --roster");
}

#[test]
fn a_spreadsheets_maximum_is_read_or_asked_for() {
    let desk = Desk::with_sums(2);
    desk.write("s/stu001.sh", HALF_SH);
    for (roster, cells) in [
        ("Username,HW1 /20\nstu001,\nxyz,", Some("10, 0")),
        ("Username,HW1 (20 Punkte)\nstu001,\nAverage,", Some("10, ")),
        ("Username,HW1\nMax points,20\nstu001,", Some("20, 10")),
        ("Username,HW1,Max points\nstu001,,20\nstu002,,20\nxyz,,20", Some("10, 0, 0")),
        ("Username,HW1,Year,Credits\nstu001,,2,3.00\nstu002,,1,3.00", Some("50, 0")),
        ("Username,HW1 (20)\nstu001,", None),
        ("Username,HW1\n,20\nstu001,", None),
    ] {
        let ran = desk.write("r.csv", roster).run(UPLOAD).exits(if cells.is_some() { 0 } else { 2 });
        let heading = roster.split([',', '\n']).nth(1).unwrap().replace(' ', "_");
        match cells {
            Some(cells) => assert_eq!(desk.cells("up.csv", &heading), cells, "{roster}"),
            None => _ = ran.says("--out-of"),
        }
    }
}

#[test]
fn a_member_is_not_absent_while_a_partner_has_work_under_their_own_name() {
    let desk = Desk::with_sums(1);
    desk.write("r.csv", "Name,Group\nAda,Owls\nBo,Owls\nCy,Cats\nDi,Cats\nEd,Elks\n");
    let ran = desk.write("s/ada.sh", SUM_SH).write("s/cats.sh", SUM_SH).json("grade cases s --roster r.csv");
    assert_eq!(ran.exits(3).standings(), "Bo JE, Cy AC, Di AC, Ed SKIP, ada AC");
}

#[test]
fn merge_matches_again_and_knows_what_was_ignored_or_lay_in_the_late_folder() {
    let (desk, merge) = (Desk::with_sums(1), "merge r.json --roster r.csv --upload up.csv");
    desk.write("s/john.sh", SUM_SH).write("s/al.sh", SUM_SH).write("r.csv", "Name,Login,HW\nSam Yew,john,\nAl,al,\n");
    desk.run("grade cases s --roster r.csv --report r.json").exits(0);
    desk.write("r.csv", desk.read("r.csv") + "John Ash,ja,\n").run(&format!("{merge} --column HW")).exits(3);
    assert_eq!(desk.cells("up.csv", "HW"), ", 100, ");

    desk.write("t/al/a.sh", SUM_SH).write("t/syew.sh", SUM_SH).run("grade cases t --layout folders --report r.json");
    desk.run(&format!("{merge} --column HW")).exits(3).says("syew.sh");
    assert_eq!(desk.cells("up.csv", "HW"), ", 100, ");

    desk.write("m/late/Ann Lee_5_assignsubmission_file/a.sh", SUM_SH)
        .write("m/Bo Yu_6_assignsubmission_file/a.sh", SUM_SH);
    desk.write(
        "r.csv",
        format!("{WORKSHEET}Participant 5,Ann Lee,Submitted,,,10,-,\nParticipant 6,Bo Yu,Submitted,,,10,-,\n"),
    );
    desk.run("grade cases m --roster r.csv --late-penalty 50% --report r.json").exits(0);
    desk.run(merge).exits(0);
    assert_eq!(desk.cells("up.csv", "Grade"), "5, 10");
}

#[test]
fn a_timeout_on_a_busy_machine_is_not_uploaded() {
    let desk = canvas_course();
    let mut report = desk.json("grade cases s --roster r.csv").report();
    let case = &mut report["problems"][0]["submissions"][2]["cases"][0];
    (case["verdict"], case["busy_machine"]) = ("TLE".into(), true.into());
    let line = "merge r.json --upload up.csv --column HW1";
    desk.write("r.json", report.to_string()).run(line).exits(3).says("grade again when it is quiet");
    assert_eq!(desk.read("up.csv"), upload(["20", "", "0"]));
    desk.write("a.csv", "id,score\n12,50\n").run(&format!("{line} --adjust a.csv")).exits(0);
}
