//! `test`, and the small commands: `solve`, `doctor` and `clean`.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::support::{Desk, JUDGEKIT, Ran, SUM_SH, column, repository};

const WRONG_ON_TWO_SH: &str = "read a b\n[ $a = 2 ] && a=0\necho $((a + b))\n";
const SAMPLE_MAZE: &str = "6 4\n0100\n1110\n1000\n0000\n0111\n0000\n";

fn sums(count: usize) -> Desk {
    let desk = Desk::with_sums(count);
    desk.write("sum.sh", SUM_SH).write("wrong.sh", WRONG_ON_TWO_SH);
    desk
}

/// Judges a program that prints `output` on one case.
fn compare(checker: &str, output: &[u8], answer: &str) -> Ran {
    let desk = Desk::new();
    desk.write("cases/1.in", "\n").write("cases/1.out", answer).write("output", output);
    desk.json(&format!("test cases --cmd 'cat output' --allow-read output --checker {checker}"))
}

fn ways_to_save(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    vec![
        format!("\u{feff}{text}").into(),
        format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.replace('\n', "  \n").into(),
        format!("{text}\n\n").into(),
        text.trim_end().into(),
        windows.into(),
    ]
}

fn solve(map: impl AsRef<[u8]>) -> Ran {
    let desk = Desk::new();
    desk.write("map", map);
    desk.command("solve boj-2206").stdin(File::open(desk.path("map")).unwrap()).output().unwrap().into()
}

#[track_caller]
fn assert_fits_80_columns(ran: &Ran) {
    assert_eq!(ran.stdout.lines().find(|line| line.width() > 80), None);
}

#[test]
fn the_table_has_the_default_limits_a_row_for_each_case_and_a_summary() {
    let ran = sums(10).run("test cases sum.sh").exits(0).says("10 cases, 2 s, 256 MiB").says("AC  10/10 passed");
    let rows = ran.stdout.lines().filter(|line| line.contains(" AC "));
    let names: Vec<_> = rows.map(|row| row.split(' ').next().unwrap()).collect();
    assert_eq!(names, ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10"]);
}

#[test]
fn a_thousand_cases_fit_a_screen_and_the_failure_is_on_it() {
    let ran = sums(1000).run("test cases wrong.sh").exits(1).says("WA on 2").says("999/1000 passed").says("-v lists");
    assert!(ran.stdout.lines().count() < 40, "{}", ran.stdout);
    assert_fits_80_columns(&ran);
}

#[test]
fn hangul_and_long_names_stay_aligned_within_80_columns() {
    let desk = Desk::new();
    for name in ["a", "작은 미로", &"벽부수고이동하기".repeat(6)] {
        desk.write(&format!("cases/{name}.in"), "1 2\n").write(&format!("cases/{name}.out"), "정답".repeat(9));
    }
    let ran = desk.write("sum.sh", SUM_SH).run("test cases sum.sh").exits(1).says("작은 미로");
    let starts: Vec<_> = ran.stdout.lines().filter_map(|row| Some(row.split_once("  WA  ")?.0.width())).collect();
    assert_eq!(starts, [starts[0]; 3]);
    assert_fits_80_columns(&ran);
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let ran = sums(5).json("test cases wrong.sh").exits(1);
    let (report, submission) = (ran.report(), ran.submission());
    assert_eq!(report["version"], 1);
    assert_eq!(report["problems"][0]["name"], "work", "a folder called cases is named after its parent");
    assert_eq!(report["problems"][0]["findings"], json!([]));
    let fields = ["name", "path", "language", "verdict", "score", "max_score"].map(|field| submission[field].clone());
    assert_eq!(json!(fields), json!(["wrong.sh", "wrong.sh", "shell", "WA", 80.0, 100.0]));
    assert!(submission["message"].as_str().unwrap().contains("case 2"));
    assert_eq!(ran.verdicts(), "AC WA AC AC AC");
    let case = &submission["cases"][1];
    assert_eq!(case["name"], "2");
    assert_eq!(case["message"], r#"line 1, token 1: expected "22", found "20""#);
    assert!(case["cpu_ms"].is_f64() && case["wall_ms"].as_f64() > Some(0.0) && case["memory_kib"].as_u64() > Some(0));
}

#[test]
fn bad_usage_and_unloadable_problems_exit_with_2_and_say_why() {
    let desk = sums(1);
    desk.write("empty/README.md", "nothing").write("unanswered/1.in", "1 2\n");
    desk.write("typo/1.in", "1 2\n").write("typo/1.out", "3\n").write("typo/problem.toml", "\ntimelimit = 1\n");
    for (line, words) in [
        ("test nowhere sum.sh", "nowhere does not exist"),
        ("test empty sum.sh", "no cases"),
        ("grade unanswered sum.sh", "1.in has no answer file"),
        ("test typo sum.sh", "line 2: unknown key `timelimit`"),
        ("test cases", "name a solution"),
        ("test cases missing.cpp", "missing.cpp does not exist"),
        ("test cases --debug --cmd true", "cannot be used with"),
        ("test cases sum.sh --language cobol", "no language is called \"cobol\""),
        ("test cases sum.sh --case zzz", "zzz"),
        ("test cases sum.sh --checker float:1e6", "tolerance"),
        ("test cases sum.sh --report out.xyz", "out.xyz"),
    ] {
        assert_eq!(desk.run(line).exits(2).says(words).stdout, "");
    }
}

#[test]
fn a_crash_shows_its_exit_code_and_the_end_of_stderr() {
    let desk = sums(1);
    desk.write("crash.sh", "seq 5000 >&2\necho last words >&2\nexit 7\n");
    let ran = desk.run("test cases crash.sh").exits(1).says("RE on 1").says("exit code 7").says("last words");
    assert!(ran.stdout.lines().count() < 60, "{}", ran.stdout);
}

#[test]
fn commands_and_scripts_are_judged() {
    let desk = sums(2);
    desk.write("script", format!("#!/bin/sh\n{SUM_SH}")).write("my dir/sum it.sh", SUM_SH);
    desk.write("saved-on-windows", format!("\u{feff}#!/usr/bin/env sh\n{SUM_SH}").replace('\n', "\r\n"));
    desk.write("runnable", format!("#!/bin/sh\n{SUM_SH}"));
    fs::set_permissions(desk.path("runnable"), fs::Permissions::from_mode(0o755)).unwrap();
    for solution in [
        "script",
        "saved-on-windows",
        "--cmd ./runnable",
        "--cmd 'sh sum.sh'",
        "--cmd 'sh ../work/sum.sh'",
        r#"--cmd 'sh "my dir/sum it.sh"'"#,
        "--cmd 'cat | sh sum.sh'",
        "--cmd 'read a b; echo $((a + b))'",
    ] {
        assert_eq!(desk.json(&format!("test cases {solution}")).exits(0).verdicts(), "AC AC", "{solution}");
    }
    desk.run("test cases --cmd no-such-command").exits(3).says("no-such-command");
}

#[test]
fn a_binary_is_judged_by_path_and_as_a_command() {
    let desk = Desk::new();
    desk.write("cases/problem.toml", "[[case]]\nname = '1'\noutput = ''");
    desk.write("maze/1.in", SAMPLE_MAZE).write("maze/1.out", "15\n");
    assert_eq!(desk.json("test cases /usr/bin/true").exits(0).verdicts(), "AC");
    assert_eq!(desk.json("test cases /usr/bin/false").exits(1).verdicts(), "RE");
    desk.run(&format!("test maze --cmd '\"{JUDGEKIT}\" solve boj-2206'")).exits(0);
}

#[test]
fn the_built_in_problem_works_from_an_empty_folder_and_leaves_it_empty() {
    let desk = Desk::new();
    let solution = repository("submissions/boj-2206/accepted/bfs.rs");
    let cases = "--case 'sample/*' --case large/tree";
    desk.run(&format!("test boj-2206 '{}' {cases}", solution.display())).exits(0).says("3/3 passed");
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 0);
}

#[test]
fn a_folder_wins_over_a_built_in_name() {
    let desk = sums(2);
    fs::rename(desk.path("cases"), desk.path("boj-2206")).unwrap();
    assert_eq!(desk.json("test boj-2206 sum.sh").exits(0).verdicts(), "AC AC");
}

#[test]
fn the_reference_stands_in_for_missing_answers_without_writing_them() {
    let desk = sums(3);
    fs::remove_file(desk.path("cases/2.out")).unwrap();
    assert_eq!(desk.json("test cases wrong.sh --reference sum.sh").exits(1).verdicts(), "AC WA AC");
    desk.run("test cases sum.sh --reference sum.sh").exits(0);
    assert!(!desk.path("cases/2.out").exists());
}

#[test]
fn without_a_solution_the_reference_is_judged() {
    let desk = sums(3);
    assert_eq!(desk.json("test cases --reference sum.sh").exits(0).verdicts(), "AC AC AC");
    desk.run("test boj-2206 --case 'sample/*'").exits(0).says("2/2 passed");
}

#[test]
fn an_outdated_answer_is_reported_as_stale() {
    let desk = sums(3);
    let ran = desk.write("cases/2.out", "99\n").json("test cases --reference sum.sh").exits(1);
    let finding = &ran.report()["problems"][0]["findings"][0];
    let fields = ["severity", "kind", "path"].map(|field| finding[field].clone());
    assert_eq!(fields, ["error", "stale-answer", "cases/2.out"]);
    ran.says("the file says 99, but the reference gives 22");

    let ran = desk.json("test cases sum.sh --reference sum.sh").exits(3);
    assert_eq!(ran.verdicts(), "AC JE AC");
    assert_eq!(ran.finding_kinds(), ["stale-answer"]);
}

#[test]
fn nested_cases_are_found_among_stray_files_and_chosen_by_glob() {
    let desk = sums(12);
    desk.write("cases/README.md", "notes").write("cases/big/1.in", "5 5\n").write("cases/big/1.ans", "10\n");
    let names = |flags: &str| {
        let submission = desk.json(&format!("test cases sum.sh {flags}")).exits(0).submission();
        column(submission["cases"].as_array().unwrap(), "name")
    };
    assert_eq!(names("").len(), 13);
    assert_eq!(names("--case '1?' --case big"), ["10", "11", "12", "big/1"]);
}

#[test]
fn fail_fast_skips_what_follows_the_first_failure_at_any_number_of_jobs() {
    let desk = sums(5);
    for jobs in [1, 4] {
        let ran = desk.json(&format!("test cases wrong.sh --fail-fast -j{jobs}")).exits(1);
        assert_eq!(ran.verdicts(), "AC WA SKIP SKIP SKIP");
    }
}

#[test]
fn reports_go_to_files_by_extension_and_an_unwritable_one_exits_with_3() {
    let desk = sums(2);
    desk.run("test cases wrong.sh --report r.json --report r.txt --color always").exits(1).says("1/2 passed");
    let report: serde_json::Value = serde_json::from_str(&desk.read("r.json")).unwrap();
    assert_eq!(report["problems"][0]["submissions"][0]["verdict"], "WA");
    assert!(desk.read("r.txt").contains("WA on 2") && !desk.read("r.txt").contains('\x1b'));
    desk.run("test cases sum.sh --report sum.sh/r.json").exits(3).says("sum.sh/r.json");
}

#[test]
fn colours_follow_the_flag_and_then_the_environment() {
    let desk = sums(1);
    let coloured = |flags: &str, variables: &[&str]| {
        let mut command = desk.command(&format!("test cases sum.sh {flags}"));
        let output = command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap();
        Ran::from(output).exits(0).stdout.contains('\x1b')
    };
    assert!(!coloured("", &[]));
    assert!(coloured("", &["CLICOLOR_FORCE"]));
    assert!(!coloured("", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!coloured("--color never", &["CLICOLOR_FORCE"]));
    assert!(coloured("--color always", &["NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_no_panic_and_keeps_the_exit_code() {
    let desk = sums(2);
    for (line, code) in [("test cases sum.sh", 0), ("test cases wrong.sh --format json", 1), ("clean", 0)] {
        let (_, writer) = std::io::pipe().unwrap();
        let ran = Ran::from(desk.command(line).stdout(writer).output().unwrap()).exits(code);
        assert!(!ran.stderr.contains("panic") && !ran.stderr.contains("pipe"), "{}", ran.stderr);
    }
}

#[test]
fn a_wrong_answer_on_a_small_maze_draws_the_route() {
    let ran = Desk::new().run("test boj-2206 --cmd 'echo 9' --case sample/1").exits(1);
    let drawing: Vec<_> = ran.stdout.lines().skip_while(|line| !line.contains("best route:")).skip(1).take(6).collect();
    let cells: Vec<_> = drawing.iter().flat_map(|row| row.split_whitespace()).collect();
    assert_eq!(cells.len(), 24, "{}", ran.stdout);
    assert_eq!(cells.iter().filter(|cell| !["#", "."].contains(cell)).count(), 15, "{}", ran.stdout);
    assert_eq!(cells[1], "X", "{}", ran.stdout);
}

#[test]
fn checkers_give_the_verdict_and_the_place() {
    for (checker, output, answer, verdict, words) in [
        ("tokens", &b"\xFF\n"[..], "1\n", "WA", r"\xFF"),
        ("tokens", b"2 4 4\n", "2 4 8\n", "WA", "line 1, token 3"),
        ("tokens", b"15\r\n", "15\n", "AC", ""),
        ("tokens", b"1\n2", "1 2\n", "AC", ""),
        ("lines", b"1\n2", "1 2\n", "PE", "line 1"),
        ("exact", b"1  2\n", "1 2\n", "PE", "line 1"),
        ("float:1e-6", b"nan\n", "1.0\n", "WA", "nan"),
        ("float:1e-6", b"1.0000001\n", "1.0\n", "AC", ""),
        ("float:1e-9", b"1.0000001\n", "1.0\n", "WA", "1.0000001"),
    ] {
        let case = compare(checker, output, answer).submission()["cases"][0].clone();
        assert_eq!(case["verdict"], verdict, "{checker}: {case}");
        assert!(case["message"].as_str().unwrap().contains(words), "{case}");
    }
}

#[test]
fn a_program_need_not_read_its_input() {
    let desk = Desk::new();
    desk.write("cases/1.in", "0123456\n".repeat(1 << 17)).write("cases/1.out", "1\n");
    assert_eq!(desk.json("test cases --cmd 'echo 1'").exits(0).verdicts(), "AC");
}

#[test]
fn cases_and_settings_may_be_saved_in_any_way() {
    let desk = Desk::new();
    desk.write("sum.sh", SUM_SH);
    for (n, (input, answer)) in ways_to_save("1 2\n").iter().zip(ways_to_save("3\n")).enumerate() {
        desk.write(&format!("cases/{n}.in"), input).write(&format!("cases/{n}.out"), answer);
    }
    for settings in ways_to_save("name = \"합\"\ntime_limit = 7\nchecker = \"exact\"\n") {
        desk.write("cases/problem.toml", settings).run("test cases sum.sh").exits(0).says("합: 7 cases, 7 s");
    }
}

#[test]
fn a_problem_can_ask_for_raw_input() {
    let desk = Desk::new();
    desk.write("cases/1.in", "\u{feff}a\r\n").write("cases/1.out", "6\n");
    desk.run("test cases --cmd 'wc -c'").exits(1).says(r#"found "2""#);
    desk.write("cases/problem.toml", "normalize_input = false\n").run("test cases --cmd 'wc -c'").exits(0);
}

#[test]
fn solve_answers_a_map_however_it_was_saved() {
    for map in ways_to_save(SAMPLE_MAZE) {
        assert_eq!(solve(map).exits(0).stdout, "15\n");
    }
    assert_eq!(solve("4 4\n0111\n1111\n1111\n1110\n").exits(0).stdout, "-1\n");
    assert_eq!(solve("1 1\n0\n").exits(0).stdout, "1\n");
}

#[test]
fn solve_names_the_line_and_the_cause_of_a_bad_map() {
    for (map, words) in [
        ("", "line 1: the input is empty"),
        ("2 4\n0000\n000\n", "line 3: this row has 3 cells, but line 1 says 4"),
        ("2 2\n00\n", "line 3: the input ends after 1 row"),
        ("2 2\n02\n00\n", "line 2: column 2 is `2`"),
        ("1 1\n1\n", "line 2: the start (1,1) is a wall"),
        ("1 1\n0\n0\n", "line 3: found `0` after the last row"),
    ] {
        assert_eq!(solve(map).exits(2).says(words).stdout, "");
    }
}

#[test]
fn solve_refuses_a_billion_rows_without_waiting_for_them() {
    let desk = Desk::new();
    let mut child = desk.command("solve boj-2206").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut still_open = child.stdin.take().unwrap();
    still_open.write_all(b"1000000000 1000\n").unwrap();
    Ran::from(child.wait_with_output().unwrap()).exits(2).says("line 1: N is `1000000000`");
}

#[test]
fn doctor_tells_working_missing_and_broken_toolchains_apart() {
    let desk = Desk::new();
    let absent = ["gcc", "g++", "rustc", "go", "python3", "pypy3", "javac", "kotlinc", "node"];
    let tools: String = absent.iter().map(|tool| format!("[tools.{tool:?}]\nfind = [\"not-installed\"]\n")).collect();
    desk.write("l.toml", tools + "[languages.faulty]\nrun = [\"false\"]\nprobe = \"anything\"\n");
    let report = desk.json("doctor --languages l.toml").exits(0).report();
    let status = |id| &report["languages"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap()["status"];
    assert_eq!(["shell", "kotlin", "faulty"].map(status), ["ok", "missing", "broken"]);
    desk.run("doctor --languages l.toml").exits(0).says(report["sandbox"].as_str().unwrap()).says("install kotlinc");
}

#[test]
fn clean_empties_the_cache_but_keeps_other_files_there() {
    let desk = sums(1);
    desk.run("clean").exits(0);
    desk.run("test cases sum.sh").exits(0);
    fs::write(desk.cache().join("mine.txt"), "keep").unwrap();
    desk.run("clean").exits(0).says("freed");
    let left: Vec<_> = fs::read_dir(desk.cache()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["mine.txt"]);
    desk.run("test cases sum.sh").exits(0);
}
