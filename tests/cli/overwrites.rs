//! No file of the user's is lost to a report, to feedback, to `regen` or to `gen`.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use crate::support::{Desk, Ran, SUM_SH, column};

fn class() -> Desk {
    let desk = Desk::with_sums(1);
    desk.write("s/kim.sh", SUM_SH).write("s/lee/a.sh", SUM_SH);
    desk
}

#[test]
fn a_report_is_refused_where_an_input_of_the_run_lies() {
    let desk = class();
    desk.write("r.csv", "Name\nkim\n").write("s/kim.txt", "essay").write("s/lee/data.json", "[1]");
    desk.write("t/input1.txt", "1 2").write("t/output1.txt", "3").write("lib/table.csv", "1,2");
    desk.run("grade cases s --report all.json").exits(0);
    symlink("r.csv", desk.path("link.csv")).unwrap();
    std::fs::hard_link(desk.path("cases/1.out"), desk.path("hard.txt")).unwrap();
    for (line, file) in [
        ("grade cases s --roster r.csv", "r.csv"),
        ("grade cases s --roster r.csv", "link.csv"),
        ("grade cases s", "s/kim.txt"),
        ("grade cases s", "s/lee/data.json"),
        ("test cases s/lee", "s/lee/data.json"),
        ("test cases s/kim.sh", "hard.txt"),
        ("test cases s/kim.sh --allow-read lib", "lib/table.csv"),
        ("test cases --cmd 'cat r.csv'", "r.csv"),
        ("regen t --reference s/kim.sh", "t/../t/output1.txt"),
        ("check t --reference s/kim.sh", "t/input1.txt"),
        ("merge all.json", "all.json"),
    ] {
        let before = desk.read(file);
        desk.run(&format!("{line} --report {file}")).exits(2).says("would overwrite");
        assert_eq!(desk.read(file), before, "{line}");
    }
    desk.run("grade cases s --report s/lee/new.csv").exits(2).says("a student's work");
}

#[test]
fn feedback_replaces_only_feedback() {
    let desk = class();
    desk.run("grade cases s --report r.json").exits(0);
    desk.write("out/kim.txt", "my remarks");
    desk.run("grade cases s --feedback out").exits(2).says("would overwrite out/kim.txt");
    desk.run("merge r.json --feedback out").exits(2).says("would overwrite out/kim.txt");
    desk.run("grade cases s --feedback s/lee").exits(2).says("a student's work");
    assert_eq!(desk.read("out/kim.txt"), "my remarks");
    assert!(!desk.path("out/lee.txt").exists());
}

#[test]
fn our_own_output_is_no_student_in_this_run_or_a_later_one() {
    let desk = class();
    let reports = ["json", "xml", "csv", "md", "html", "txt"].map(|format| format!("--report s/r.{format}")).join(" ");
    for flags in [&*format!("--feedback s/out {reports}"), &reports, "--feedback s", "--feedback s", ""] {
        let ran = desk.json(&format!("grade cases s {flags}")).exits(0);
        assert_eq!(column(&ran.submissions(), "name"), ["kim", "lee"], "{flags}");
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    }
}

#[test]
fn an_interrupted_run_keeps_the_earlier_gradebook_and_feedback() {
    let desk = class();
    let line = "grade cases s --time-limit 60 --report g.csv --feedback out";
    desk.run(line).exits(0);
    let (book, feedback) = (desk.read("g.csv"), desk.read("out/kim.txt"));
    desk.write("s/kim.sh", "sleep 60");
    for copy in ["g.previous.csv", "g.previous-2.csv"] {
        let mut child = desk.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        lines.find(|line| line.starts_with("layout:")).unwrap();
        rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT).unwrap();
        assert!(lines.any(|line| line.contains(copy)));
        Ran::from(child.wait_with_output().unwrap()).exits(130);
        desk.write("g.csv", desk.read("g.csv") + "\n");
    }
    assert_eq!((desk.read("g.previous.csv"), desk.read("out/kim.txt")), (book, feedback));
    assert!(desk.read("g.csv").contains("kim,,,,SKIP"));
}

#[test]
fn regen_gives_cases_that_share_an_answer_file_each_their_own_answer() {
    for selection in ["", "--case 1", "--case 2", "--case 3"] {
        let desk = Desk::new();
        desk.write("ref.sh", SUM_SH).write("c/1.out", "10\n");
        for (name, input) in [("1", "1 2"), ("2", "5 5"), ("3", "4 4"), ("4", "1 2")] {
            desk.write(&format!("c/{name}.in"), input);
        }
        for (link, target) in [("2", "1"), ("3", "2"), ("4", "1")] {
            symlink(format!("{target}.out"), desk.path(&format!("c/{link}.out"))).unwrap();
        }
        desk.run(&format!("regen c --reference ref.sh {selection}")).exits(0);
        let answers = ["1", "2", "3", "4"].map(|name| desk.read(&format!("c/{name}.out")).trim().to_owned()).join(" ");
        let expected =
            [("", "3 10 8 3"), ("--case 1", "3 10 10 3"), ("--case 2", "10 10 10 10"), ("--case 3", "10 10 8 10")];
        assert!(expected.contains(&(selection, &answers)), "{selection}: {answers}");
        assert!(desk.path("c/4.out").is_symlink(), "a case with the same input keeps its link");
    }
}

#[test]
fn regen_writes_through_no_link_to_a_case_elsewhere() {
    let desk = Desk::with_sums(1);
    desk.write("ref.sh", SUM_SH).write("other/1.in", "2 2");
    symlink("../cases/1.out", desk.path("other/1.out")).unwrap();
    desk.run("regen other --reference ref.sh").exits(0);
    assert_eq!([desk.read("cases/1.out"), desk.read("other/1.out")], ["11\n", "4\n"]);
}

#[test]
fn regen_writes_nothing_once_a_sample_of_any_name_disagrees() {
    for sample in ["sample/1.X", "x_sample_1.X", "Example_00.X", "x.dummy.X.1"] {
        let desk = Desk::with_sums(1);
        desk.write(&format!("cases/{}", sample.replace('X', "in")), "1 2").write("bad.sh", "echo 0");
        desk.write(&format!("cases/{}", sample.replace('X', "out")), "3");
        for flags in ["", "--case 1"] {
            desk.run(&format!("regen cases --reference bad.sh {flags}")).exits(1).says("nothing is written");
            assert_eq!(desk.read("cases/1.out"), "11\n", "{sample}");
        }
        desk.run("regen cases --reference bad.sh --samples").exits(0).says("2 files written");
    }
}

#[test]
fn regen_writes_no_answer_that_the_checker_rejects() {
    let desk = Desk::with_sums(1);
    desk.write("cases/2.in", "2 2")
        .write("bad.sh", "echo 0")
        .write("k.sh", "read a b < $1; [ $(cat $2) = $((a + b)) ]");
    assert_eq!(
        desk.json("regen cases --reference bad.sh --checker k.sh").exits(1).finding_kinds(),
        ["reference-failed"; 2]
    );
    assert!(desk.read("cases/1.out") == "11\n" && !desk.path("cases/2.out").exists());
}

#[test]
fn regen_keeps_the_answers_from_a_reference_that_prints_nothing() {
    let desk = Desk::with_sums(1);
    desk.write("mute.sh", "echo").run("regen cases --reference mute.sh").exits(1).says("prints nothing");
    assert_eq!(desk.read("cases/1.out"), "11\n");
}

#[test]
fn gen_changes_an_input_and_its_answer_together_or_not_at_all() {
    let desk = Desk::new();
    let recipe = |number: u32| {
        desk.write(
            "p/problem.toml",
            format!("cases = 'c'\ngenerator = 'g.sh'\nreference = 'r.sh'\n[recipes]\ng = '{number}'"),
        )
    };
    let pair =
        |folder: &str| ["in", "out"].map(|end| desk.read(&format!("{folder}/g.{end}")).trim().to_owned()).join(" ");
    desk.write("p/g.sh", "echo $1").write("p/r.sh", "cat");
    for number in [1, 2] {
        recipe(number).run("gen p --out elsewhere").exits(0);
        assert_eq!(pair("elsewhere"), format!("{number} {number}"));
    }
    for number in [1, 2] {
        recipe(number).run("gen p").exits(0);
        assert_eq!(pair("p/c"), format!("{number} {number}"));
    }
    desk.write("p/r.sh", "read n; echo $((n * 10))").run("regen p").exits(0);
    recipe(3).run("gen p").exits(0);
    assert_eq!(pair("p/c"), "3 30", "what `regen` wrote is replaced too");
    std::fs::remove_file(desk.path("p/c/g.in")).unwrap();
    recipe(4).run("gen p").exits(0);
    assert_eq!(pair("p/c"), "4 40");
    recipe(5).write("p/c/g.out", "by hand").run("gen p").exits(1).says("would be stale");
    assert_eq!(pair("p/c"), "4 by hand");
}

#[test]
fn a_rerun_replaces_its_own_output_and_keeps_anything_else_beside_it() {
    let desk = class();
    desk.write("r.csv", "Name,HW\nkim,\nlee,\n").write("o/g.csv", "Name,Midterm\nkim,88\n").write("o/up.csv", "mine");
    let line = "grade cases s --roster r.csv --report o/g.csv --upload o/up.csv --column HW";
    desk.run(line).exits(0).says("kept as o/g.previous.csv").says("kept as o/up.previous.csv");
    let names = desk.names("o");
    assert_eq!(names, "g.csv g.previous.csv up.csv up.previous.csv");
    assert_eq!([desk.read("o/g.previous.csv"), desk.read("o/up.previous.csv")], ["Name,Midterm\nkim,88\n", "mine"]);

    // A copy has no attributes, as on a file system without them.
    std::fs::rename(desk.write("copy", desk.read("o/g.csv")).path("copy"), desk.path("o/g.csv")).unwrap();
    desk.write("s/kim.sh", "echo 0").run(line).exits(0);
    assert_eq!((desk.names("o"), desk.cells("o/g.csv", "score")), (names, "0, 100".into()));

    let edited = desk.read("o/g.csv").replace("\r\n", ",style\r\n");
    desk.write("o/g.csv", &edited).run(line).exits(0).says("kept as o/g.previous-2.csv");
    assert_eq!(desk.read("o/g.previous-2.csv"), edited);
}

#[test]
fn a_comment_in_feedback_stays_until_there_is_news_and_is_then_kept_away_from_students() {
    let desk = class();
    desk.run("grade cases s --feedback out").exits(0);
    let commented = format!("Well done!\n{}", desk.read("out/kim.txt"));
    desk.write("out/kim.txt", &commented).run("grade cases s --feedback out").exits(0);
    assert_eq!((desk.names("out"), desk.read("out/kim.txt")), ("kim.txt lee.txt".into(), commented.clone()));
    desk.write("s/kim.sh", "echo 0")
        .run("grade cases s --feedback out")
        .exits(0)
        .says("kept as out.previous/kim.previous.txt");
    assert!(
        desk.read("out/kim.txt").contains("Verdict: WA") && desk.read("out.previous/kim.previous.txt") == commented
    );
    assert_eq!(desk.names("out"), "kim.txt lee.txt");
}

#[test]
fn copies_of_feedback_within_the_class_are_no_student() {
    let desk = class();
    desk.run("grade cases s --feedback s/out/").exits(0);
    desk.write("s/out/kim.txt", desk.read("s/out/kim.txt") + "See me.").write("s/kim.sh", "echo 0");
    for _ in 0..2 {
        desk.run("grade cases s --feedback s/out/").exits(0);
        assert_eq!(
            (desk.names("s/out"), desk.names("s/out.previous")),
            ("kim.txt lee.txt".into(), "kim.previous.txt".into())
        );
    }
}

#[test]
fn a_student_keeps_one_feedback_file_whatever_they_hand_in() {
    let desk = Desk::with_sums(1);
    desk.write("r.csv", "Name\nAnn Alder\nBo Birch\nCy Cedar\n")
        .write("s/ann_alder.sh", SUM_SH)
        .write("s/cy_cedar.sh", "echo");
    let line = "grade cases s --roster r.csv --feedback out";
    desk.run(line).exits(0);
    std::fs::rename(desk.path("s/ann_alder.sh"), desk.path("s/bo_birch.sh")).unwrap();
    desk.run(line).exits(0);
    assert_eq!(desk.names("out"), "Bo Birch.txt ann_alder.txt cy_cedar.txt");
    assert!(
        desk.read("out/Bo Birch.txt").contains("Verdict: AC")
            && desk.read("out/ann_alder.txt").contains("Verdict: SKIP")
    );
}

#[test]
fn sources_are_whole_or_absent_after_a_kill() {
    let desk = class();
    (0..1500).for_each(|number| _ = desk.write(&format!("s/lee/data/{number}.txt"), "x"));
    let mut judge =
        desk.command("grade cases s --sources out").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !desk.path(".judgekit-new-out/lee").exists() && judge.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    judge.kill().and_then(|()| judge.wait()).unwrap();
    let count = || std::fs::read_dir(desk.path("out/lee/data")).unwrap().count();
    assert!(!desk.path("out").exists() || count() == 1500);
    desk.run("grade cases s --sources out").exits(0);
    assert_eq!((desk.names(""), count()), ("cases out s".into(), 1500));
}

#[test]
fn feedback_follows_the_rosters_id_and_an_older_text_does_not_stay() {
    let desk = Desk::with_sums(1);
    for id in ["ak1", "ak2"] {
        desk.write(&format!("{id}.csv"), format!("Name,ID\nAlex Kim,{id}\n")).write(&format!("{id}/{id}.sh"), "echo 0");
        desk.run(&format!("grade cases {id} --roster {id}.csv --feedback out")).exits(0);
    }
    assert_eq!(desk.names("out"), "ak1.txt ak2.txt");
    let (line, failed) = ("grade cases ak1 --roster ak1.csv --feedback out", desk.read("out/ak1.txt"));
    desk.write("ak1/ak1.py", "print(0)").run(line);
    std::fs::remove_file(desk.path("ak1/ak1.py")).unwrap();
    desk.write("ak1/ak1.sh", "echo 11").run(line).exits(0);
    assert_eq!(desk.names("out"), "ak1.txt ak2.txt");
    // An editor that was open all along saves the first text, with a comment.
    desk.write("out/ak1.txt", failed + "See me.").run(line).exits(0);
    assert!(
        desk.read("out/ak1.txt").contains("Verdict: AC")
            && desk.read("out.previous/ak1.previous.txt").contains("See me.")
    );
}

#[test]
fn shards_may_export_sources_to_one_folder_at_once() {
    let desk = class();
    let start = |shard| {
        desk.command(&format!("grade cases s --shard {shard}/4 --sources all"))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in [1, 2, 3, 4].map(start) {
        Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
    assert!(desk.path("all/kim").exists() && desk.path("all/lee").exists());
}
