//! What a student's feedback file shows.

use crate::support::{Desk, have};

#[test]
fn every_visible_case_is_listed_and_several_failures_are_explained() {
    let desk = Desk::with_sums(9);
    desk.write("problem.toml", "hidden = '9'")
        .write("s/ann.sh", "read a b; [ $a = 8 ] && exit 3; echo $((a == 2 ? 22 : 0))");
    desk.run("grade . s --feedback out").exits(0);
    let feedback = desk.read("out/ann.txt");
    let starting =
        |mark: &str| feedback.lines().filter(|line| line.get(2..).is_some_and(|own| own.starts_with(mark))).count();
    assert_eq!((starting("    "), starting("input:"), starting("expected:")), (8, 5, 5), "{feedback}");
    for words in ["AC    2\n", "1 hidden case: 1 WA", "WA on 5", "RE on 8", "    88\n", "... and 2 more failures"] {
        assert!(feedback.contains(words), "no {words:?} in {feedback}");
    }
    assert!(!feedback.contains("99") && !feedback.contains("9 90"));
}

#[test]
fn each_cut_is_marked_and_nothing_else_is() {
    let desk = Desk::new();
    let numbers: String = (1..=31).map(|number| format!("{number}\n")).collect();
    desk.write("c/long.in", &numbers).write("c/long.out", &numbers).write("s/ann.sh", "sed s/^9$/x/");
    desk.write("d/wide.in", "1\n").write("d/wide.out", "7 ".repeat(1100) + "\n");
    desk.run("grade c s --feedback out").exits(0);
    let feedback = desk.read("out/ann.txt");
    for words in [
        "    12 ...\n    (more lines follow)\n",
        "  expected, from line 8:\n    8\n    9\n    10\n    (more lines follow)\n",
        "  output, from line 8:\n    8\n    x\n    10\n    (more lines follow)\n",
    ] {
        assert!(feedback.contains(words), "no {words:?} in {feedback}");
    }
    desk.run("grade d s --feedback out").exits(0);
    let feedback = desk.read("out/ann.txt");
    assert!(feedback.contains("7 7...\n") && !feedback.contains("more lines"), "{feedback}");
}

#[test]
fn a_crash_shows_the_line_that_matters() {
    if !have(&["gcc", "python3", "node"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write("s/c.c", "#include <stdlib.h>\nint main(int n) {\nvolatile int *p = malloc(4);\nreturn p[n];\n}");
    desk.write("s/py.py", "def f(n):\n    return g(n - 1) // n\ndef g(n):\n    return n and f(n)\nprint({}[f(20)])");
    desk.write("s/js.js", "const f = (n) => n ? f(n - 1) : null.x;\nf(20)");
    desk.run("grade cases s --flags 'c=-fsanitize=address -g' --memory-limit 1GiB --feedback out").exits(0);
    for (student, words) in
        [("c", "ERROR: AddressSanitizer: heap-buffer-overflow"), ("py", "KeyError: 0"), ("js", "TypeError")]
    {
        let feedback = desk.read(&format!("out/{student}.txt"));
        assert!(feedback.contains(words) && !feedback.contains("redzone"), "{feedback}");
    }
}

#[test]
fn file_names_are_safe_on_windows() {
    let desk = Desk::with_sums(1);
    desk.write("s/aux.sh", "true").write("s/a\u{202e}b\u{200f}.sh", "false");
    desk.run("grade cases s --feedback out --sources src").exits(0);
    assert!(["out/_aux.txt", "out/ab.txt", "src/_aux/aux.sh", "src/ab"].iter().all(|name| desk.path(name).exists()));
}
