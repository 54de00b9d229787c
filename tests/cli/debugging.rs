//! `--debug`, `-D`, and what the author of a program is shown of a failure.

use crate::support::{Desk, Ran, SUM_SH, have};

/// `statement` is on line 4, and `a` and `b` are 1 and 10.
fn cpp(statement: &str) -> String {
    let headers = "#include <cassert>\n#include <cstdio>\n#include \"lib.hpp\"";
    format!("{headers}\nint main() {{ int a, b; scanf(\"%d %d\", &a, &b); {statement}\nprintf(\"%d\", a + b); }}")
}

fn desk_with_library() -> Desk {
    let desk = Desk::with_sums(1);
    desk.write("lib.hpp", "#include <vector>\ninline int at(std::vector<int> &v, int i) { return v[i]; }");
    desk
}

fn in_columns(desk: &Desk, line: &str, columns: usize) -> Ran {
    desk.command(line).env("COLUMNS", columns.to_string()).output().unwrap().into()
}

#[test]
fn a_debug_build_names_the_error_and_the_line_in_both_tiers() {
    if !have(&["g++"]) {
        return;
    }
    let desk = desk_with_library();
    for (statement, headline) in [
        ("int *p = new int[2]; p[a + 1] = b;", "heap-buffer-overflow at my a.cpp:4"),
        (
            "a += 2147483647;",
            "signed integer overflow: 1 + 2147483647 cannot be represented in type 'int' at my a.cpp:4",
        ),
        ("std::vector<int> v(2); at(v, b);", "only holds 2 elements at lib.hpp:2, called from my a.cpp:4"),
        ("assert(a == b);", "the assertion `a == b' failed at my a.cpp:4"),
        ("for (int i = 0; i < 9999; i++) fputs(\"noise\\n\", stderr); a /= b - 10;", "division by zero at my a.cpp:4"),
    ] {
        desk.write("my a.cpp", cpp(statement));
        for tier in ["namespaces", "landlock"] {
            let ran = desk.json(&format!("test cases 'my a.cpp' --debug --sandbox {tier}")).exits(1);
            assert!(ran.submission()["message"].as_str().unwrap().ends_with(headline), "{}", ran.stdout);
        }
    }
}

#[test]
fn a_debug_build_shows_warnings_and_its_limits_and_a_leak_is_no_error() {
    if have(&["g++"]) {
        let desk = desk_with_library();
        desk.write("a.cpp", cpp("int *unused = new int;"));
        for _ in ["compiled", "from the cache"] {
            let ran = desk.run("test cases a.cpp --debug").exits(0).says("a.cpp:4:").says("unused variable");
            ran.says("10 s, 1024 MiB").says("the limits are raised from 2 s, 256 MiB");
        }
        assert!(!desk.run("test cases a.cpp").exits(0).stdout.contains("unused"));
    }
}

#[test]
fn checks_that_cost_the_time_limit_are_dropped() {
    if have(&["g++"]) {
        let desk = Desk::with_sums(1);
        let heap = "std::priority_queue<int> heap; for (int i = 0; i < 200000; i++) heap.push(i);";
        desk.write("lib.hpp", "#include <queue>").write("a.cpp", cpp(heap));
        desk.run("test cases a.cpp --debug").exits(0).says("iterators are not checked");
        desk.write("sum.sh", SUM_SH).write("gen.sh", "echo $2 1");
        let stress =
            "stress a.cpp --debug --reference sum.sh --generator gen.sh --time-limit 0.3 --seconds 1ms --save x.in";
        desk.run(stress).exits(0).says("iterators are not checked");
        assert!(!desk.path("x.in").exists());

        desk.write("cases/0.in", "0 0").write("cases/0.out", "0").write("lib.hpp", "#include <queue>\n#include <set>");
        desk.write("a.cpp", cpp(&format!("std::set<int> none; if (!a) b = *none.end() * 0; {heap}")));
        assert_eq!(desk.json("test cases a.cpp --debug").verdicts(), "RE AC");
    }
}

#[test]
fn what_passes_without_debug_is_not_failed_for_the_way_it_is_built() {
    if have(&["g++", "gcc"]) {
        let desk = Desk::with_sums(1);
        let tree =
            "using namespace __gnu_pbds; tree<int, null_type, std::less_equal<int>> t; t.insert(1); t.insert(1);";
        desk.write("lib.hpp", "#include <ext/pb_ds/assoc_container.hpp>");
        desk.write("a.cpp", cpp(tree)).run("test cases a.cpp --debug").exits(0);
        desk.write("a.c", "int printf(const char *, ...);\nint main(int count, char **words) { printf(\"11\"); }");
        let ran = desk.run("test cases a.c --debug --flags 'c=-Wall -Werror'").exits(0);
        assert!(!ran.stdout.contains("warning") && !desk.run("test cases a.c --debug").stdout.contains("cc1"));
    }
}

#[test]
fn c_and_rust_have_debug_builds_and_macros_also_in_stress() {
    if !have(&["gcc"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write("a.c", "#include <stdio.h>\nint main(void) { int v[N], a, b; scanf(\"%d %d\", &a, &b);\nv[a] = b; printf(\"%d\", a + v[a]); }");
    desk.run("test cases a.c --debug -D N=2").exits(0);
    desk.write("sum.sh", SUM_SH).write("gen.sh", "echo $2 1");
    desk.run("stress a.c --debug -DN=2 --reference sum.sh --generator gen.sh")
        .exits(1)
        .says("index 2 out of bounds")
        .says("a.c:3");
    desk.write(
        "a.rs",
        "fn main() { let n = std::env::args().count() as u8;\nprint!(\"{}\", n + if cfg!(LOCAL) { 255 } else { 10 }) }",
    );
    desk.run("test cases a.rs --debug").exits(0);
    desk.run("test cases a.rs --debug -D LOCAL").exits(1).says("attempt to add with overflow at a.rs:2");
    desk.run("test cases sum.sh --debug -D LOCAL").exits(0).says("-D LOCAL --debug has no effect for Shell");
    desk.run("test cases a.c -D '-o x'").exits(2);
}

fn long_failure() -> Desk {
    let desk = Desk::new();
    let lines: String = (1..=40).map(|n| format!("row {n}\n")).collect();
    let name = "test/a-case-with-a-very-long-name-from-some-contest";
    desk.write(&format!("{name}.in"), &lines).write(&format!("{name}.out"), &lines);
    desk.write("a.sh", "sed 's/ 20$/ twenty/'");
    desk
}

#[test]
fn a_failure_has_line_numbers_marks_and_paths() {
    let desk = long_failure();
    let ran = desk.run("test a.sh").exits(1).says("found \"twenty\", not \"20\"").says("     1 | row 1\n");
    let ran = ran
        .says("    20 | row twenty\n       |     ^^^^^^\n")
        .says("(earlier lines left out)")
        .says("(more lines follow)");
    let ran = ran.says("full input: test/a-case-with-a-very-long-name-from-some-contest.in");
    assert!(ran.stdout.lines().all(|line| line.len() <= 80 || line.contains("full ")), "{}", ran.stdout);
    let path = desk.json("test a.sh").submission()["cases"][0]["detail"]["output_path"].as_str().unwrap().to_owned();
    assert_eq!(std::fs::read_to_string(path).unwrap().lines().count(), 40);

    let wide = in_columns(&desk, "test a.sh", 120).stdout;
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(wide.lines().any(|line| words(line) == "5 | row 5 20 | row 20 20 | row twenty"), "{wide}");
}

#[test]
fn a_class_report_has_no_paths() {
    let ran = long_failure().json("grade test a.sh");
    assert!(!ran.stdout.contains("_path") && ran.stdout.contains("twenty"));
}

#[test]
fn verbose_shows_what_an_accepted_case_printed_on_standard_error() {
    let desk = Desk::with_sums(1);
    desk.write("a.sh", format!("echo my trace >&2\n{SUM_SH}"));
    assert!(!desk.run("test a.sh").exits(0).stdout.contains("my trace"));
    desk.run("test a.sh -v").exits(0).says("AC on cases/1\n  stderr:\n    my trace");
}

#[test]
fn an_input_without_an_answer_is_shown_and_the_rest_judged() {
    let desk = Desk::with_sums(1);
    desk.write("cases/mine.in", "400 56\n").write("a.sh", SUM_SH).run("test a.sh").exits(0).says("1 | 456");
    let ran = desk.json("test a.sh").exits(0);
    assert_eq!((ran.verdicts(), ran.submission()["score"].is_null()), ("AC SKIP".into(), true));
    assert_eq!(desk.write("a.sh", "exit 1").json("test a.sh").exits(1).verdicts(), "RE RE");
    desk.write("a.sh", SUM_SH).run("test a.sh --case 1").exits(0);
}

#[test]
fn a_hint_names_the_flag_that_would_pass_and_only_then() {
    let desk = Desk::new();
    desk.write("1.in", "");
    for (answer, program, flag) in [
        ("0.333333333", "echo 0.3333333333333", Some("--checker float")),
        ("0.3333", "echo 0.33333333", Some("--checker float:1e-4")),
        ("YES", "echo Yes", Some("--ignore-case")),
        ("3", "echo 3 >div.out", Some("--output-file div.out")),
        ("1000000007", "echo 1000000008", None),
        ("0.5", "echo 0.7", None),
        ("3", "true", None),
    ] {
        let ran = desk.write("1.out", answer).write("a.sh", program).json("test a.sh").exits(1);
        let hint = ran.submission()["hint"].as_str().map(str::to_owned);
        assert_eq!(hint.is_some(), flag.is_some(), "{program}: {hint:?}");
        if let Some(flag) = flag {
            ran.says(flag);
            desk.run(&format!("test a.sh {flag}")).exits(0);
        }
    }
}

#[test]
fn a_case_is_chosen_by_the_end_of_its_name_or_by_its_file_unless_a_whole_name_matches() {
    let desk = Desk::with_sums(2);
    desk.write("a.sh", SUM_SH).write("2.in", "1 1").write("2.out", "0");
    for (glob, verdicts) in [("1", "AC"), ("cases/2.in", "AC"), ("2", "WA")] {
        assert_eq!(desk.json(&format!("test . a.sh --case {glob}")).verdicts(), verdicts, "{glob}");
    }
}
