//! Whatever can change a verdict misses the store and splits the shards, and nothing else does.

use crate::support::{Desk, Ran, SUM_SH, have};

const SETTINGS: &str = "checker = 'check.sh'\nreference = 'reference.sh'\nallow_read = '../granted'\n";

fn course() -> Desk {
    let desk = Desk::new();
    desk.write("p/1.in", "1 2\n").write("p/1.out", "3\n").write("p/problem.toml", SETTINGS);
    desk.write("p/check.sh", ". ./rule.sh").write("p/rule.sh", "cmp -s $2 $3").write("p/reference.sh", SUM_SH);
    desk.write("granted/table", "1").write("for-bash/table", "1");
    desk.write("p/languages.toml", format!("tools.bash.read = [{:?}]\n", desk.path("for-bash")));
    desk.write("class/ann/main.sh", SUM_SH).write("class/ann/data", "1").write("class/bo.sh", "echo 3");
    desk
}

/// The same course as a Kattis package.
fn package() -> Desk {
    let desk = course();
    std::fs::remove_file(desk.path("p/problem.toml")).unwrap();
    desk.write("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 2}\n");
    desk.write("p/data/secret/1.in", "1 2\n").write("p/data/secret/1.ans", "3\n").write("p/include/default/n", "1");
    desk.write("p/data/secret/1.files/extra", "1");
    desk
}

/// Whether ann's result was reused after `text` was appended to `file`, and whether the shards still merged.
fn survives(desk: &Desk, file: &str, text: &str) -> (bool, bool) {
    desk.run("grade p class --shard 1/2 --report 1.json");
    let first = desk.json("grade p class");
    assert_eq!(first.verdicts(), "AC", "{}", first.stdout);
    desk.write(file, std::fs::read_to_string(desk.path(file)).unwrap_or_default() + text);
    let again = desk.json("grade p class").submission();
    desk.run("grade p class --shard 2/2 --report 2.json");
    let merged = desk.run("merge 1.json 2.json");
    assert!(merged.code == Some(0) || merged.stderr.contains("they had different"), "{}", merged.stderr);
    (again["cases"][0]["reused"] == true, merged.code == Some(0))
}

#[test]
fn each_thing_that_can_change_a_verdict_misses_the_store_and_splits_the_shards() {
    let keys = [
        "time_limit = 3",
        "memory_limit = 100",
        "output_limit = 1",
        "checker_scale = 5",
        "checker_time_limit = 9",
        "convention = 'cms'",
        "interactor = 'rule.sh'",
        "input_file = 'in'",
        "output_file = 'out'",
        "encoding = 'cp949'",
        "normalize_input = false",
        "allowances.shell.extra_time = 1",
        "ignore_case = true",
        "ignore_lines = '^time'",
        "[[case]]\nname = '1'\ntime_limit = 3",
        "[[case]]\nname = '1'\nrun = '{program} | cat'",
        "[[case]]\nname = '1'\nwrites = { out = '1.out' }",
        "exit_code = 'any'",
        "check_stderr = true",
        "files = '../granted/table'",
        "provide = '../granted/table'",
        "run = 'bash main.sh'",
        "entry = 'main.sh'",
    ];
    let files = [
        "p/1.in",
        "p/1.out",
        "p/check.sh",
        "p/rule.sh",
        "p/reference.sh",
        "granted/table",
        "granted/.hidden/table",
        "for-bash/table",
    ];
    let edits =
        files.into_iter().chain(["class/ann/main.sh", "class/ann/data", "class/ann/new"]).map(|file| (file, " "));
    let language = ("p/languages.toml", "languages.shell.environment.X = '1'");
    let others = [language, ("p/1.args", "x"), ("p/1.files/x", ""), ("p/1.rc", "1")];
    for (file, text) in keys.map(|key| ("p/problem.toml", key)).into_iter().chain(edits).chain(others) {
        assert_eq!(survives(&course(), file, text), (false, false), "{text:?} in {file}");
    }
    for (file, text) in [
        ("p/include/default/n", "2"),
        ("p/data/secret/1.files/extra", "2"),
        ("p/data/secret/1.yaml", "args: [x]"),
        ("p/data/secret/1.yaml", "output_validator_args: [case_sensitive]"),
        ("p/problem.yaml", "languages: [c]"),
    ] {
        assert_eq!(survives(&package(), file, text), (false, false), "{text:?} in {file}");
    }
}

#[test]
fn what_changes_only_the_report_keeps_the_stored_results() {
    for (file, text, merges) in [
        ("p/README.md", "words", true),
        ("p/unrelated.sh", "true", true),
        ("p/problem.toml", "hidden = '1'", false),
        ("p/problem.toml", "build_points = 2", false),
        ("p/problem.toml", "[[groups]]\nname = '1'\npoints = 7", false),
    ] {
        assert_eq!(survives(&course(), file, text), (true, merges), "{text:?} in {file}");
    }
}

#[test]
fn a_copy_of_a_course_elsewhere_gives_shards_that_merge() {
    let (here, there) = (course(), course());
    here.run("grade p class --shard 1/2 --report 1.json").exits(0);
    there.run(&format!("grade {} class --shard 2/2 --report 2.json", there.path("p").display())).exits(0);
    here.write("2.json", there.read("2.json")).run("merge 1.json 2.json").exits(0);
}

#[test]
fn a_header_that_only_the_compiler_knows_of_is_followed() {
    for compiler in ["gcc", "clang"].into_iter().filter(|compiler| have(&[compiler])) {
        // Everything under the prefix of a tool's `bin` is visible to it, and none of that is otherwise watched.
        let desk = Desk::with_sums(1);
        let wrapper = format!("#!/bin/sh\nexec {compiler} -I'{}' \"$@\"", desk.path("sdk kit/include").display());
        desk.write("sdk kit/bin/cc", wrapper)
            .write("l.toml", format!("tools.gcc.find = [{:?}]", desk.path("sdk kit/bin/cc")));
        std::process::Command::new("chmod").arg("+x").arg(desk.path("sdk kit/bin/cc")).status().unwrap();
        desk.write("a.c", "#include <stdio.h>\n#include <k.h>\nint main() { printf(\"%d\", K); }")
            .write("sdk kit/include/x", "");
        let verdict = || desk.json("grade cases a.c --languages l.toml").submission()["verdict"].clone();
        assert_eq!(verdict(), "CE");
        for (value, expected) in [("11", "AC"), ("12", "WA"), ("?", "CE"), ("1+10", "AC")] {
            desk.write("sdk kit/include/k.h", format!("#define K {value}\n"));
            assert_eq!(verdict(), expected, "{compiler} with {value}");
        }
    }
}

#[test]
fn the_references_answers_follow_its_limits() {
    let desk = Desk::with_sums(1);
    desk.write("ref.sh", format!("{SUM_SH}printf '%2000s'")).run("check cases --reference ref.sh").exits(0);
    desk.run("check cases --reference ref.sh --output-limit 1KiB").exits(1).says("the reference got OLE");
}

#[test]
fn a_result_is_not_stored_if_its_answer_changed_meanwhile() {
    let desk = Desk::with_sums(1);
    let answer = desk.path("cases/1.out");
    desk.write("a.sh", format!("[ -e {0}.done ] || echo 12 | tee {0}.done >{0}\n{SUM_SH}", answer.display()));
    assert_eq!(desk.json("grade cases a.sh --sandbox off").verdicts(), "WA");
    assert_eq!(desk.write("cases/1.out", "11\n").json("grade cases a.sh --sandbox off").verdicts(), "AC");
}

#[test]
fn explain_tells_what_was_chosen_and_why_a_result_was_or_was_not_reused() {
    let desk = course();
    let explains = |lines: &[&str]| {
        let ran = desk.json("grade p class --explain").exits(0);
        lines.iter().for_each(|line| assert!(ran.stderr.contains(line), "no {line:?} in\n{}", ran.stderr));
        assert_eq!(ran.verdicts(), "AC");
    };
    desk.write("class/ann/other.sh", "true");
    explains(&[
        "p: read as a judgekit problem, as it has problem.toml",
        "case 1: input from p/1.in, answer from p/1.out",
        "class: read as a class",
        "preferring what is named like an entry: main.sh",
        "ann: Shell, starting in main.sh",
        "ann: no result is stored",
    ]);
    explains(&["ann: using 1 stored result"]);
    desk.write("p/1.in", "2 1\n");
    explains(&["ann: case 1 is new, its input or answer has changed"]);
    desk.write("p/rule.sh", "cmp -s $3 $2");
    explains(&["ann: no stored result is used, as this has changed: the checker\n"]);
    assert!(!desk.run("grade p class").stderr.contains("explain"));
}

#[test]
fn a_module_on_the_users_search_path_is_followed() {
    if have(&["python3"]) {
        let desk = Desk::with_sums(1);
        desk.write("a.py", "import k\nprint(k.K)");
        for (value, verdict) in [(11, "AC"), (12, "WA")] {
            let mut grade = desk.write("lib/k.py", format!("K = {value}")).command("grade cases a.py --format json");
            assert_eq!(Ran::from(grade.env("PYTHONPATH", desk.path("lib")).output().unwrap()).verdicts(), verdict);
        }
    }
}

#[test]
fn a_checker_takes_nothing_for_a_word_that_it_does_not_import() {
    if have(&["python3"]) {
        let desk = Desk::with_sums(1);
        desk.write("problem.toml", "checker = 'k.py'").write(
            "k.py",
            "import random, sys # no bisect\nclass R: name = 'class'\nexit(open(sys.argv[2]).read().split() != ['11'])",
        );
        desk.write("bisect.py", "exit(1)")
            .write("class/ann.py", "print(11)")
            .run("grade . class")
            .exits(0)
            .says("1 AC");
        desk.write("class/late.py", "print(11 )").run("grade . class").says("1 of 2 results reused");
    }
}
