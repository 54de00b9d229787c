//! Which problem is meant, and what is said of the files that were not read.

use crate::support::{Desk, SUM_SH, column, zip};

fn with_solution() -> Desk {
    let desk = Desk::with_sums(2);
    desk.write("a.sh", SUM_SH);
    desk
}

#[test]
fn submitted_files_are_no_cases() {
    let desk = Desk::with_sums(1);
    desk.write("kim/a.sh", SUM_SH).write("lee/a.sh", SUM_SH).write("lee/test.in", "5 5").write("lee/test.out", "999");
    for arguments in [". .", ". kim lee", ". kim/a.sh lee/a.sh"] {
        let ran = desk.json(&format!("grade {arguments}")).exits(0).says("lee/test.in");
        assert_eq!(
            [column(&ran.submissions(), "name"), column(&ran.submissions(), "verdict")],
            [["kim", "lee"], ["AC"; 2]]
        );
    }
    for solution in ["lee", "lee/a.sh", "kim"] {
        assert_eq!(desk.json(&format!("test . {solution}")).verdicts(), "AC");
    }
    desk.write("cases/make.sh", "").write("big/gen.sh", "").write("big/1.in", "1 1").write("big/1.out", "2");
    desk.json("grade . .").exits(0).says("lee/test.in");
    assert_eq!(desk.json("test . kim").verdicts(), "AC AC", "a tool among cases is no student's");
    assert_eq!(desk.json("test lee lee").verdicts(), "WA", "a folder that is both keeps its cases");
}

#[test]
fn a_case_folder_stands_for_the_problem_around_it() {
    let desk = with_solution();
    desk.write("cases/secret/1.in", "HIDDEN").write("cases/secret/1.out", "x").write("s/kim.sh", SUM_SH);
    desk.write(
        "problem.toml",
        "groups = [{ name = 'secret', points = 7, hidden = true }, { name = '[12]', points = 3 }]",
    );
    let row = desk.json("grade cases s --feedback out").exits(0).says("settings of the problem").submission();
    assert_eq!((row["score"].as_f64(), row["max_score"].as_f64()), (Some(3.0), Some(10.0)));
    desk.run("grade cases/secret s --feedback part").exits(0).says("1 of its 3 cases");
    assert!(!desk.read("out/kim.txt").contains("HIDDEN") && !desk.read("part/kim.txt").contains("HIDDEN"));
    for glob in ["1", "secret/1"] {
        assert_eq!(desk.json(&format!("test cases/secret a.sh --case {glob}")).verdicts(), "WA");
    }
    desk.run("check cases").exits(0).says("3 cases");
    desk.write("more/1.in", "1 1").write("more/1.out", "2").run("test more a.sh").exits(0).says("none of its cases");
    desk.write("problem.toml", "hiden = 1").run("test cases a.sh").exits(2).says("problem.toml, line 1");
}

#[test]
fn what_looks_like_settings_or_a_checker_is_named_and_costs_a_right_program_nothing() {
    for file in [
        "task.yaml",
        "cases/config.yaml",
        "config.yml",
        "init.yml",
        "info.toml",
        "problem.json",
        "problem.yaml",
        "cases/problem.toml",
        "cases/checker.cc",
        "check/checker",
        "prog/abcchk.cpp",
        "prog/abcsoc.cpp",
        "sol/grader.cpp",
    ] {
        let ran = with_solution().write(file, "").json("test . a.sh").exits(0).report();
        assert_eq!(column(ran["problems"][0]["findings"].as_array().unwrap(), "path"), [format!("./{file}")]);
    }
    for file in ["Problem.toml", "problem.toml.txt", "cases/problem.toml"] {
        with_solution().write(file, "time_limit = 1").run("test . a.sh").exits(2).says(file);
    }
    let desk = with_solution();
    desk.write("checker.py", "").run("test cases a.sh").exits(0).says("checker.py: this is named like a checker");
    std::fs::remove_file(desk.path("checker.py")).unwrap();
    desk.write("task.yaml", "").run("test cases a.sh --format csv").exits(0).says("task.yaml: not read");
    desk.write("problem.toml", "reference = 'a.sh'").run("check --strict").exits(0).says("note[unread-file]");
}

#[test]
fn a_zip_of_cases_is_named_until_it_is_unpacked() {
    let desk = with_solution();
    desk.write("p/data.zip", zip(&[("9.in", b"1 2"), ("9.out", b"3")])).write("p/init.yml", "");
    desk.run("test p a.sh").exits(2).says("p/data.zip: not read, though it holds 1 input").says("p/init.yml");
    desk.run("check p").exits(2).says("p/init.yml");
    desk.run("test p/data.zip a.sh").exits(0).says("p/init.yml: not read");
    desk.write("p/gen/9.in", "1 2").run("test p/gen a.sh --reference a.sh").exits(0).says("p/init.yml: not read");
    std::fs::remove_dir_all(desk.path("p/gen")).unwrap();
    desk.write("p/1.in", "1 1").write("p/1.out", "2").run("test p a.sh").exits(0).says("data.zip");
    assert!(!desk.write("p/9.in", "1 2").write("p/9.out", "3").run("test p a.sh").exits(0).stdout.contains("data.zip"));
}

#[test]
fn a_contest_is_told_from_a_problem_with_groups() {
    for (folders, is_contest) in [(["A", "B"], true), (["x/tests", "y/tests"], true), (["small/in", "large/in"], false)]
    {
        let desk = with_solution();
        for folder in folders {
            desk.write(&format!("p/{folder}/1.in"), "1 1").write(&format!("p/{folder}/1.out"), "2");
        }
        let ran = desk.run("test p a.sh").exits(if is_contest { 2 } else { 0 });
        assert_eq!(ran.stderr.contains("several problems"), is_contest, "{folders:?}");
    }
}

#[test]
fn further_names_of_answers_are_paired() {
    let desk = with_solution();
    for (input, answer) in [("1.in", "1.ok"), ("2.in", "2.exp"), ("3.in", "3.expected"), ("in/4.txt", "ans/4.txt")] {
        desk.write(&format!("p/{input}"), "1 1").write(&format!("p/{answer}"), "2");
    }
    desk.write("cases/1.ok", "").run("test cases a.sh").exits(0);
    assert_eq!(desk.json("test p a.sh").verdicts(), "AC AC AC AC");
    desk.write("q/in/1.in", "").write("q/out/1.out", "").run("test q/in a.sh").exits(2).says("give q as the problem");
    desk.write("q/config.yml", "").run("test q/in a.sh --reference a.sh").says("q/config.yml: not read");
    desk.write("p/in/5.txt", "2 2").run("regen p --reference a.sh").exits(0);
    assert_eq!(desk.read("p/ans/5.txt"), "4\n");
}
