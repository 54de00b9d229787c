//! A program gets its input's bytes, and is told when their untidiness is what it fails on.

use crate::support::{Desk, Ran};

/// Prints the last line only if that ends in a newline.
const NEEDS_NEWLINE: &str = "while read line; do echo $line; done";

fn message(ran: &Ran, case: usize) -> String {
    ran.submission()["cases"][case]["message"].as_str().unwrap().to_owned()
}

#[test]
fn nothing_is_appended_and_only_text_is_converted() {
    let desk = Desk::new();
    for (number, (input, fed)) in [
        (&b"ab"[..], "61 62"),
        (b"", ""),
        (b"a \r\n\r\nb", "61 20 0a 0a 62"),
        (b"\xFF\xFEa\0\r\0\n\0", "61 0a"),
        (b"\x01\r\n\0\xFF", "01 0d 0a 00 ff"),
        (b"\xFF\xFE\x01\0", "ff fe 01 00"),
    ]
    .into_iter()
    .enumerate()
    {
        desk.write(&format!("cases/{number}.in"), input).write(&format!("cases/{number}.out"), fed);
    }
    desk.write("a.sh", "od -An -tx1").run("test cases a.sh").exits(0);
    desk.write("b.sh", "od -An -tx1 in.txt").run("test cases b.sh --input-file in.txt").exits(0);
}

#[test]
fn the_reference_the_validator_and_the_checker_get_the_same_bytes() {
    let desk = Desk::new();
    desk.write("p/1.in", "abc").write("p/r.sh", "wc -c").write("p/v.sh", "[ $(wc -c) = 3 ]");
    desk.write("p/k.sh", "[ $(wc -c <$1) = 3 ] && cmp $2 $3");
    desk.write("p/problem.toml", "reference = 'r.sh'\nvalidator = 'v.sh'\nchecker = 'k.sh'").run("regen p").exits(0);
    assert_eq!(desk.read("p/1.out"), "3\n");
    desk.run("check p").exits(0);
}

#[test]
fn a_missing_final_newline_is_named_only_where_it_is_the_cause() {
    let desk = Desk::new();
    for (number, input, answer) in [(1, "a", "a"), (2, "a", "b"), (3, "a\n", "b"), (4, "a\n", "a")] {
        desk.write(&format!("cases/{number}.in"), input).write(&format!("cases/{number}.out"), answer);
    }
    desk.write("a.sh", NEEDS_NEWLINE).write("endless.sh", "until read line; do :; done; echo $line");
    for (program, verdicts) in [("a.sh", "WA WA WA AC"), ("endless.sh", "TLE TLE WA AC")] {
        let ran = desk.json(&format!("test cases {program} --time-limit 0.4"));
        assert_eq!(ran.verdicts(), verdicts);
        assert_eq!([0, 1, 2].map(|case| message(&ran, case).contains("no final newline")), [true, false, false]);
    }
    desk.run("grade cases a.sh --feedback out").exits(0);
    assert!(desk.read("out/a.txt").contains("final newline"));
}

#[test]
fn a_reference_that_fails_for_want_of_a_final_newline_is_told_so() {
    let desk = Desk::new();
    desk.write("cases/1.in", "a").write("r.sh", "read line && echo $line");
    desk.run("regen cases --reference r.sh").exits(1).says("the input has no final newline");
}

#[test]
fn stray_spaces_in_a_map_are_fed_and_named() {
    let desk = Desk::new();
    desk.write("cases/1.in", "1 1\n0 \n").write("cases/1.out", "1\n").write("a.sh", "echo $(($(wc -c) - 5))");
    desk.run("test cases a.sh --reference boj-2206").exits(1).says(r#"found "2""#).says("stray spaces");
}

#[test]
fn exact_holds_a_program_to_a_final_newline_that_every_answer_omits() {
    let desk = Desk::new();
    desk.write("cases/1.in", "1\n").write("cases/1.out", "1").write("cases/2.in", "2\n").write("cases/2.out", "2");
    desk.write("with.sh", "cat").write("without.sh", "tr -d '\\n'");
    let grade = |program: &str, flags: &str| desk.json(&format!("grade cases {program} --checker exact {flags}"));
    assert_eq!(grade("without.sh", "").verdicts(), "AC AC");
    assert_eq!(grade("with.sh", "").says("no answer of this problem does").says("--checker lines").verdicts(), "PE PE");
    assert_eq!(grade("with.sh", "--case 1").verdicts(), "PE");
    assert_eq!(grade("with.sh", "--reference without.sh").verdicts(), "PE PE");
    assert_eq!(grade("with.sh", "--reference with.sh").verdicts(), "AC AC");
    desk.write("broken.sh", "exit 1");
    assert_eq!(grade("with.sh", "--reference broken.sh").verdicts(), "AC AC");
    // The stored PE of the unchanged case must go too.
    desk.write("cases/2.out", "2\n");
    assert_eq!(grade("with.sh", "").verdicts(), "AC AC");
}

#[test]
fn exact_tells_an_empty_line_from_no_output() {
    let desk = Desk::new();
    desk.write("cases/1.in", "").write("cases/1.out", "\n").write("cases/2.in", "").write("cases/2.out", "");
    assert_eq!(desk.json("test cases --cmd echo --checker exact").verdicts(), "AC PE");
    assert_eq!(desk.json("test cases --cmd true --checker exact").verdicts(), "PE AC");
}
