//! `test SOURCE` and `check --solutions`: sources that find their own cases.

use crate::support::{Desk, Ran, SUM_SH, column};

fn case_names(ran: &Ran) -> String {
    column(ran.submission()["cases"].as_array().unwrap(), "name").join(" ")
}

/// Each input `X.in` or `inX` gets an answer that [`SUM_SH`] gives.
fn with_cases(desk: &Desk, inputs: &str) {
    for input in inputs.split(' ') {
        let answer = if input.ends_with(".in") { input.replace(".in", ".out") } else { input.replace("/in", "/ans") };
        desk.write(input, "1 2\n").write(&answer, "3\n");
    }
}

fn cph(limits: &str, tests: &[(&str, &str)]) -> String {
    let tests: Vec<_> =
        tests.iter().map(|(input, output)| serde_json::json!({"input": input, "output": output})).collect();
    format!(r#"{{"name": "A. Sum", {limits} "tests": {}}}"#, serde_json::json!(tests))
}

#[test]
fn cases_are_found_where_each_tool_leaves_them_and_the_place_is_told() {
    for (source, inputs, names, place) in [
        ("a/main.sh", "a/test/sample-1.in a/other/1.in", "test/sample-1", "a/test"),
        ("abc/a/main.sh", "abc/a/tests/sample-1.in abc/b/tests/sample-1.in", "tests/sample-1", "abc/a/tests"),
        ("1136/a/a.sh", "1136/a/in1.txt 1136/a/in2.txt", "in1 in2", "1136/a"),
        ("main.sh", "test/1.in my.in", "my test/1", "my.in, test/1.in"),
        ("A.sh", "a/1.in b/2.in", "1", "a"),
        ("b.sh", "tests/a/1.in tests/b/2.in", "2", "tests/b"),
        ("b.sh", "a1.in b1.in b2.in", "b1 b2", "b1.in, b2.in"),
        ("p/src/bin/a.sh", "p/tests/a/1.in", "1", "p/tests/a"),
    ] {
        let desk = Desk::new();
        with_cases(desk.write(source, SUM_SH), inputs);
        let ran = desk.json(&format!("test {source}")).exits(0).says(&format!("its cases are taken from {place}\""));
        assert_eq!(case_names(&ran), names, "{source}");
    }
}

#[test]
fn a_source_in_a_problem_gets_its_settings() {
    let desk = Desk::with_sums(2);
    desk.write("problem.toml", "time_limit = 7").write("a.sh", SUM_SH).write("submissions/accepted/b.sh", SUM_SH);
    desk.write("cases/c.sh", SUM_SH);
    for source in ["a.sh", "submissions/accepted/b.sh", "cases/c.sh"] {
        desk.run(&format!("test {source}")).exits(0).says("2 cases, 7 s");
    }
}

#[test]
fn scratch_files_are_no_cases_and_doubt_is_a_question() {
    let desk = Desk::new();
    desk.write("a.sh", SUM_SH).write("input.txt", "1 2").write("output.txt", "old");
    with_cases(&desk, "test/sample-1.in");
    assert_eq!(desk.json("test a.sh").exits(0).verdicts(), "AC");
    desk.write("b.sh", "echo 0").run("test b.sh").exits(2).says("judgekit test test b.sh");
    desk.run("test test a.sh").exits(0);
}

#[test]
fn cph_gives_cases_and_limits_that_flags_overrule() {
    let desk = Desk::new();
    let limits = r#""timeLimit": 1500, "memoryLimit": 64,"#;
    desk.write("A.sh", SUM_SH)
        .write(".cph/.A.sh_01.prob", cph(limits, &[("1 2", "3"), ("", ""), ("2 2\r\n", "4\r\n")]));
    desk.write(".cph/.B.sh_02.prob", cph("", &[("1 2", "9")]));
    desk.run("test A.sh").exits(0).says("A. Sum: 2 cases, 1.5 s, 64 MiB").says("from .cph/.A.sh_01.prob");
    desk.run("test A.sh --time-limit 3").exits(0).says("3 s, 64 MiB");

    desk.write(".cph/.A.sh_03.prob", cph(r#""memoryLimit": null,"#, &[("400 56", "")]));
    desk.run("test A.sh").exits(2).says("judgekit test .cph/.A.sh_01.prob A.sh");
    desk.run("test .cph/.A.sh_03.prob A.sh").exits(2).says("1 | 456").says("fill in its expected output");
    desk.write(".cph/.A.sh_04.prob", cph(&format!(r#""srcPath": {:?},"#, desk.path("A.sh")), &[("1 1", "2")]));
    desk.run("test A.sh").exits(0).says("from .cph/.A.sh_04.prob");
}

#[test]
fn a_cph_file_that_cannot_be_used_says_why() {
    let desk = Desk::new();
    desk.write("A.sh", SUM_SH);
    for (content, why) in [
        ("{\n\"tests\": [".to_owned(), "line 2"),
        (cph(r#""timeLimit": 1e12,"#, &[("1 2", "3")]), "out of range"),
        (cph(r#""interactive": true,"#, &[("1 2", "3")]), "--interactor"),
    ] {
        desk.write(".cph/.A.sh_01.prob", content).run("test A.sh").exits(2).says(".A.sh_01.prob").says(why);
    }
}

#[test]
fn stress_needs_no_folder() {
    let desk = Desk::new();
    desk.write_all(&[("a.sh", "echo 0"), ("b.sh", ""), ("brute.sh", SUM_SH), ("gen.sh", "echo $2 1")]);
    desk.run("stress a.sh --reference brute.sh --generator gen.sh").exits(1).says("expected \"2\", found \"0\"");
}

fn repository() -> Desk {
    let desk = Desk::new();
    with_cases(&desk, "r/1/test/1.in r/1/test/2.in r/2/test/1.in r/unsolved/test/1.in");
    desk.write_all(&[
        ("r/1/main.sh", SUM_SH),
        ("r/1/main.txt", "notes"),
        ("r/2/main.sh", "echo $((1 + 2))"),
        ("r/new/main.sh", ""),
    ]);
    desk
}

#[test]
fn a_repository_is_checked_and_only_what_changed_runs_again() {
    let desk = repository();
    let line = "check r --solutions 'main.*' --strict";
    let ran = desk.run(line).exits(0).says("0 of 3 results reused").says("2 problems checked: 0 errors, 0 warnings");
    ran.says("no cases: r/new/main.sh").says("no solution matches: r/unsolved/test");
    desk.write("r/2/main.sh", "echo 3").run(line).exits(0).says("2 of 3 results reused");
    desk.run("check r --solutions 'sol.*'").exits(2).says("no source file in r matches");
    desk.run("check r --solutions 'new/main.*'").exits(2).says("no cases lie with any");
}

#[test]
fn what_is_not_checked_is_named_and_a_scratch_input_is_only_a_warning() {
    let desk = repository();
    desk.write_all(&[
        ("r/1/test/mine.in", "4 4"),
        ("r/2/parity_check.sh", ""),
        ("r/new/.cph/.main.sh_0.prob", &cph("", &[])),
    ]);
    let ran = desk.run("check r --solutions '*.sh'").exits(0).says("warning[missing-answer] r/1/test/mine.in");
    ran.says("ok  r/1/main.sh").says("wrong programs: r/2/parity_check.sh").says("no cases: r/new/main.sh");
    desk.write("r/A_Generator.sh", SUM_SH).write("r/.cph/.A_Generator.sh_0.prob", cph("", &[("1 2", "3")]));
    desk.run("check r --solutions '*.sh'").exits(0).says("ok  r/A_Generator.sh");
    with_cases(desk.write("r/target/main.sh", "echo 0"), "r/target/1.in");
    desk.run("check r --solutions 'main.*'").exits(1).says("r/target/main.sh: got WA");
}

#[test]
fn solutions_that_agree_do_not_outvote_a_sample() {
    let desk = repository();
    desk.write("r/2/main.sh", "echo 0").write("r/2/main.bash", "echo 0 ");
    let ran = desk.run("check r --solutions 'main.*'").exits(1).says("r/2/main.sh: got WA on test/1");
    assert!(!ran.stdout.contains("stale"), "{}", ran.stdout);
}

#[test]
fn a_solution_that_cannot_be_judged_fails_the_check() {
    repository().write("r/2/main.zig", "x").run("check r --solutions 'main.*'").exits(3).says("no language is set up");
    let desk = repository();
    desk.write("r/2/a.sh", SUM_SH).write("r/2/b.sh", SUM_SH);
    desk.run("check r --solutions '[ab].sh'").exits(2).says("several problems share this folder");
}

#[test]
fn a_problem_with_settings_keeps_them_and_its_labels() {
    let desk = repository();
    desk.write("r/2/problem.toml", "checker = 'float:0.5'").write("r/2/main.sh", "echo 3.1");
    desk.write("r/2/submissions/wrong_answer/main.sh", "echo 9");
    let ran = desk.write("r/2/old/main.sh", "").run("check r --solutions 'main.*'").exits(0);
    ran.says("wrong_answer/main.sh").says("r/2/main.sh").says("no cases: r/2/old/main.sh, r/new/main.sh\n");
}

#[test]
fn shards_of_a_repository_merge_into_the_whole() {
    let desk = repository();
    desk.write("r/2/main.sh", "echo 0");
    (1..=2)
        .for_each(|part| _ = desk.run(&format!("check r --solutions 'main.*' --shard {part}/2 --report {part}.json")));
    desk.run("merge 1.json 2.json").exits(1).says("r/1/main.sh").says("2 problems checked: 1 error");
}
