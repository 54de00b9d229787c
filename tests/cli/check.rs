//! `check`, `gen` and `init`: each kind of damage to a sound problem gives its finding.

use crate::support::{Desk, SUM_SH, column, have, repository};

/// A problem in which nothing is wrong.
fn sound() -> Desk {
    let desk = Desk::with_sums(3);
    desk.write(
        "problem.toml",
        "reference = \"ref.sh\"\nvalidator = \"valid.sh\"\ngenerator = \"gen.sh\"\ntime_limit = 1\n",
    );
    desk.write("ref.sh", SUM_SH).write("gen.sh", "echo $1 $2");
    desk.write("valid.sh", "read a b c\n[ -n \"$b\" ] && [ -z \"$c\" ] || { echo two numbers, please >&2; exit 1; }");
    desk.write("submissions/accepted/sum.sh", SUM_SH).write("submissions/wrong_answer/eleven.sh", "echo 11");
    desk
}

#[test]
fn a_sound_problem_passes_and_shows_what_catches_the_wrong_solution() {
    let desk = sound();
    let ran = desk.run("check --strict").exits(0).says("1 problem checked: 0 errors, 0 warnings");
    assert!(
        ran.stdout.lines().any(|row| row.starts_with("ok  wrong_answer/eleven.sh") && row.ends_with(" 2")),
        "{}",
        ran.stdout
    );
    let wrong = desk.json("check").submissions().remove(1);
    assert_eq!(column(wrong["cases"].as_array().unwrap(), "verdict"), ["AC", "WA", "SKIP"]);
    desk.run("check").says("5 of 5 results reused");
}

#[test]
fn each_error_is_found_and_blames_no_other() {
    for (file, content, kind, words) in [
        ("cases/2.in", "1 2 3\n", "invalid-input", "two numbers, please"),
        ("cases/4.in", "5 5\n", "missing-answer", "cases/4.out"),
        ("cases/2.out", "23\n", "stale-answer", "the file says 23, but the reference gives 22"),
        ("submissions/accepted/no.sh", "echo 11", "unexpected-verdict", "labelled accepted, but got WA on 2"),
        ("submissions/wrong_answer/yes.sh", SUM_SH, "unexpected-verdict", "no case gives it WA"),
        ("submissions/wrong_answer/crash.sh", "exit 1", "unexpected-verdict", "got RE on 1"),
    ] {
        let desk = sound();
        assert_eq!(desk.write(file, content).json("check").exits(1).says(words).finding_kinds(), [kind], "{file}");
    }
}

#[test]
fn warnings_fail_only_when_strict() {
    for (files, kind) in [
        (&[("cases/4.in", "1 10\r\n"), ("cases/4.out", "11")][..], "duplicate-input"),
        (&[("cases/9.out", "1\n")], "orphan-answer"),
        (
            &[
                ("languages.toml", "[languages.x]\nextensions = [\"x\"]\nrun = [\"no-such-tool\"]"),
                ("submissions/accepted/a.x", "1"),
            ],
            "missing-toolchain",
        ),
    ] {
        let desk = sound();
        files.iter().for_each(|(file, content)| _ = desk.write(file, content));
        assert_eq!(desk.json("check").exits(0).finding_kinds(), [kind]);
        desk.run("check --strict").exits(1);
    }
    let desk = Desk::new();
    desk.write("1.in", "1 2").write("1.out", "3").write("2.in", "2 1").write("2.out", "3").write("ref.sh", SUM_SH);
    assert_eq!(desk.json("check --reference ref.sh").exits(0).finding_kinds(), ["same-answers"]);
}

#[test]
fn time_limits_are_bounded_by_accepted_and_slow_solutions() {
    if !have(&["python3"]) {
        return;
    }
    let desk = sound();
    let burning = |seconds: f64| {
        format!("import time\nwhile time.process_time() < {seconds}: pass\nprint(sum(map(int, input().split())))")
    };
    desk.write("submissions/accepted/slowish.py", burning(0.6))
        .write("submissions/time_limit_exceeded/slow.py", burning(9.0));
    assert_eq!(desk.json("check").exits(0).finding_kinds(), ["near-limit"]);
    desk.run("check").says(" ms to at least 1.").says("separate accepted from too slow");
}

#[test]
fn accepted_solutions_outvote_an_answer_when_there_is_no_reference() {
    let desk = sound();
    desk.write("problem.toml", "")
        .write("cases/3.out", "0\n")
        .write("submissions/accepted/too.sh", format!("# too\n{SUM_SH}"));
    assert_eq!(desk.json("check").exits(1).finding_kinds(), ["stale-answer"]);
}

#[test]
fn no_problem_is_bad_usage_and_a_broken_one_does_not_stop_the_others() {
    let desk = Desk::with_sums(2);
    desk.run("check").exits(2).says("no problem in .");
    desk.write("a/problem.toml", "time_limt = 1")
        .write("b/problem.toml", "")
        .write("b/1.in", "1")
        .write("b/1.out", "1");
    let report = desk.json("check").exits(2).says("time_limt").report();
    assert_eq!(column(report["problems"].as_array().unwrap(), "name"), ["a", "b"]);
}

#[test]
fn a_bad_map_is_named_with_its_line() {
    let desk = Desk::new();
    desk.write("7.in", "2 4\n0000\n000\n").write("7.out", "5\n");
    desk.run("check --reference boj-2206").exits(1).says("7.in, line 3: this row has 3 cells");
}

#[test]
fn gen_rewrites_its_own_files_and_no_others() {
    let desk = sound();
    let with_recipes = |first: &str| {
        let settings =
            format!("reference = \"ref.sh\"\ngenerator = \"gen.sh\"\n[recipes]\nmade = \"{first}\"\n\"1\" = \"0 0\"\n");
        desk.write("problem.toml", settings).json("gen .").exits(0).finding_kinds()
    };
    assert_eq!(with_recipes("4 5"), ["hand-made", "written", "written"]);
    assert_eq!(
        [desk.read("cases/made.in"), desk.read("cases/made.out"), desk.read("cases/1.in")],
        ["4 5\n", "9\n", "1 10\n"]
    );
    with_recipes("6 7");
    assert_eq!(desk.read("cases/made.in"), "6 7\n");
    desk.write("cases/made.in", "edited\n");
    assert_eq!(with_recipes("8 9"), ["hand-made", "hand-made"]);
    assert_eq!(desk.read("cases/made.in"), "edited\n");
}

#[test]
fn init_leads_to_a_green_check() {
    let desk = Desk::with_sums(2);
    desk.write("ref.sh", SUM_SH).run("init cases --reference ref.sh --time-limit 500ms").exits(0).says("2 cases");
    desk.run("check cases --strict").exits(0).says("0.5 s");
    desk.write("more/1.in", "1")
        .write("more/1.out", "1")
        .write("accept.sh", "grep -qE '^(1|anything)$' && exit 42; exit 43");
    desk.run("init more --checker accept.sh --convention kattis").exits(0);
    desk.run("test more --cmd 'echo anything'").exits(0);
    desk.run("init cases").exits(2).says("is a problem already");
    if have(&["python3"]) {
        desk.run("init new").exits(0);
        desk.run("check new --strict").exits(0).says("new: 3 cases");
    }
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    for name in ["problem", "report"] {
        let published = std::fs::read_to_string(repository(&format!("docs/{name}.schema.json"))).unwrap();
        let current = Desk::new().run(&format!("schema {name}")).exits(0).stdout;
        assert!(current == published, "rewrite docs/{name}.schema.json with `judgekit schema {name}`");
    }
}

#[test]
fn check_says_what_it_did_not_run() {
    let desk = Desk::new();
    desk.write("a/problem.toml", "")
        .write("a/1.in", "1 2")
        .write("a/1.out", "3")
        .write("b/1.in", "1")
        .write("b/1.out", "1");
    desk.write("a/submissions/acepted/a.sh", SUM_SH);
    let ran =
        desk.json("check --strict").exits(1).says("meant to be accepted?").says("for want of a problem.toml: b\n");
    assert_eq!(ran.finding_kinds(), ["nothing-ran", "ignored-files"]);
    desk.write("a/submissions/accepted/a.sh", SUM_SH).write("a/submissions/slow/a.sh", SUM_SH);
    assert_eq!(desk.json("check a").exits(0).finding_kinds(), ["ignored-files"; 2]);
}

#[test]
fn no_label_is_proven_by_cases_that_never_ran() {
    let desk = Desk::with_sums(2);
    desk.write("problem.toml", "").write("submissions/time_limit_exceeded/fast.sh", "echo 0");
    desk.run("check --fail-fast").exits(1).says("no case gives it TLE");
    desk.write("no.sh", "exit 1").write("submissions/accepted/a.sh", SUM_SH);
    assert_eq!(column(&desk.json("check --validator no.sh").exits(1).submissions(), "as_labelled"), ["null"; 2]);
}
