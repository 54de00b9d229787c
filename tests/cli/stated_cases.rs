//! Cases that stand in the settings or have a command of their own, points for compiling, and ignored lines.

use crate::support::{Desk, SUM_SH, have};

const SAVES: &str = "[[case]]\nname = 'saves'\nrun = 'echo 4 5 >in.txt && {program} saved.txt <in.txt'\noutput = 'done'\n\
                     writes = { 'saved.txt' = 'nine.out' }\n";
const SAVER: &str = "read a b; echo $((a + b)) >$1; echo done";

#[test]
fn each_key_of_a_case_has_its_effect() {
    let desk = Desk::new();
    desk.write("p/nine.out", "9\n").write("p/even.sh", "[ $(($(cat $2) % 2)) = 0 ] || exit 1");
    for (keys, right, wrong, verdict) in [
        ("input = '1 2'\noutput = '3'", SUM_SH, "echo 4", "WA"),
        ("args = \"'a b' c\"\noutput = 'a b'", "echo $1", "echo $2", "WA"),
        ("args = ['a b']\nrun = '{program} c | tr a x'\noutput = 'x b c'", "echo $1 $2", "echo $2 $1", "WA"),
        ("args = '--bad'\nexit_code = 2", "echo anything; exit 2", "exit 0", "WA"),
        ("run = '{program}; test $? = 3'", "exit 3", "exit 0", "RE"),
        ("run = '{program} && true'", "true", "kill -SEGV $$", "RE"),
        ("output = 'a b'\nchecker = 'exact'", "echo a b", "echo 'a  b'", "PE"),
        ("input = '1'\nchecker = 'even.sh'", "echo 8", "echo 7", "WA"),
        ("writes = { 'd/x' = 'nine.out' }", "mkdir d; echo 9 >d/x", "mkdir d; echo 8 >d/x", "WA"),
        ("writes = { x = 'nine.out' }", "echo 9 >x", "ln -s /dev/null x", "WA"),
        ("input = ''\ntime_limit = 0.1", "true", "sleep 1.5", "TLE"),
    ] {
        desk.write("p/problem.toml", format!("[[case]]\nname = 'c'\n{keys}"))
            .write("s/a.sh", right)
            .write("s/b.sh", wrong);
        let ran = desk.json("grade p s");
        assert_eq!(ran.grid(), format!("a: AC\nb: {verdict}\n"), "{keys}\n{}", ran.stdout);
    }
}

#[test]
fn points_add_up_with_those_for_compiling() {
    let desk = Desk::with_sums(2);
    desk.write("s/a.sh", SUM_SH).write("s/b.sh", "echo 11").write("s/c.txt", "");
    for (keys, scores) in [
        ("build_points = 10", "110|110, 60|110, 0|110"),
        ("[[case]]\nname = '2'\npoints = 2.5", "3.5|3.5, 1|3.5, 0|3.5"),
        ("build_points = 1\n[[case]]\nname = 'new'\ninput = '5 6'\noutput = '11'\npoints = 4", "7|7, 6|7, 0|7"),
        ("build_points = 1\n[[groups]]\nname = 'all'\ncases = '*'\npoints = 9", "10|10, 1|10, 0|10"),
    ] {
        desk.write("problem.toml", keys).run("grade . s --layout files --report marks.csv").exits(0);
        assert_eq!(desk.cells("marks.csv", "score max_score"), scores, "{keys}");
    }
}

#[test]
fn a_table_that_cannot_be_meant_is_refused_with_its_line() {
    let desk = Desk::with_sums(2);
    desk.write("a.sh", SUM_SH);
    for (keys, words) in [
        ("name = '22'\npoints = 3", "line 2: no case is named \"22\""),
        ("name = '1'\noutput = '3'", "line 2: the case \"1\" has its own input and answer"),
        ("name = '1'\n[[case]]\nname = '1'", "line 4: there is already a [[case]]"),
        ("name = 'c'\nrun = './a.out'", "line 3: write {program}"),
        ("name = 'c'\nargs = 'a \"b'", "line 3: \"a \\\"b\" has an unclosed quote"),
        ("name = 'c'\nwrites = { '../x' = 'a.sh' }", "line 3: \"../x\" must be a file in the program's working folder"),
        ("name = 'c'\nwrites = { x = 'absent' }", "is not a file"),
        ("name = 'c'\nchecker = 'exact'\ninput = '1'", "line 3: this checker has nothing to compare"),
        ("name = 'c'\nexit_code = 256", "line 3"),
        ("name = '1'\npoints = -1", "line 3: -1 is out of range"),
        ("name = '1'\npoints = 1\n[[groups]]\nname = '2'\npoints = 1", "line 3: with [[groups]]"),
        ("name = 'c'\nouput = '3'", "line 3: unknown key `ouput`"),
    ] {
        desk.write("problem.toml", format!("[[case]]\n{keys}")).run("test . a.sh").exits(2).says(words);
    }
}

#[test]
fn a_faulty_command_blames_nobody() {
    let desk = Desk::new();
    desk.write("a.sh", SAVER).write("p/nine.out", "9\n").write("p/words.txt", "4 5\n");
    desk.write("p/problem.toml", "[[case]]\nname = 'c'\nrun = 'valgrindd {program} | cat'");
    desk.run("test p a.sh").exits(3).says("needs the command valgrindd");
    desk.write("p/problem.toml", "[[case]]\nname = 'c'\nrun = '{program} x <words.txt'");
    desk.run("test p a.sh").exits(3).says("programs will not find words.txt");
    desk.run("test p a.sh --files p/words.txt").exits(0);
    desk.write("p/problem.toml", SAVES).write("p/nine.out", "10\n").write("ref.sh", SAVER);
    desk.run("test p a.sh").exits(1).says("in saved.txt");
    desk.run("test p a.sh --reference ref.sh").exits(3).says("the reference gets WA: in saved.txt");
    desk.run("regen p --reference ref.sh").exits(1).says("stale-answer");
}

#[test]
fn valgrind_is_given_the_program_itself() {
    if !have(&["gcc", "valgrind"]) {
        return;
    }
    let desk = Desk::new();
    let code = "#include <stdlib.h>\nint main(void) { void *volatile p = malloc(9); FREE; p = 0; }";
    desk.write("s/leaks/m.c", code.replace("FREE", "")).write("s/tidy/m.c", code.replace("FREE", "free(p)"));
    let case = "[[case]]\nname = 'memory'\nrun = 'valgrind -q --leak-check=full --error-exitcode=9 {program}'\ntime_limit = 20";
    for lines in ["", "build = 'gcc -o m m.c'\nrun = './m'\n"] {
        let ran = desk.write("p/problem.toml", format!("{lines}{case}")).json("grade p s").says("definitely lost");
        assert_eq!(ran.grid(), "leaks: RE\ntidy: AC\n");
    }
}

#[test]
fn a_handout_states_its_visible_cases_and_nothing_of_the_others() {
    let desk = Desk::new();
    let hidden =
        "[[case]]\nname = 'large'\ninput = '70707 1'\nargs = 'x'\nwrites = { x = 'large.txt' }\nhidden = true\n";
    desk.write("p/problem.toml", format!("files = '.'\nignore_lines = '^time'\n{SAVES}{hidden}"));
    desk.write_all(&[
        ("p/nine.out", "9\n"),
        ("p/large.txt", "70708\n"),
        ("a.sh", SAVER),
        ("s/spy.sh", "cat *; exit 1"),
    ]);
    assert_eq!(desk.json("test p a.sh").exits(0).case_names(), "saves, large*");
    desk.run("grade p s --feedback out");
    desk.run("gen p --visible --out out/handout").exits(0);
    assert!(!desk.everything("out").contains("7070"), "{}", desk.everything("out"));
    assert_eq!(desk.write("b.sh", format!("echo time 3; {SAVER}")).json("test out/handout b.sh").verdicts(), "AC");
    assert_eq!(desk.write("b.sh", "echo 8 >$1; echo done").json("test out/handout b.sh").verdicts(), "WA");
}

#[test]
fn a_command_line_in_a_file_is_run_among_the_files_that_it_names() {
    let desk = Desk::new();
    for (name, line, out, err, code) in [
        ("1", "./copy", "", "usage\n", "1"),
        ("2", "./copy tests/2.in tests-out/2.other", "", "", "0"),
        ("3", "cat tests/3a.in tests-out/made | ./copy /dev/stdin /dev/stdout | cat", "a\nb\n", "", "0"),
    ] {
        for (extension, text) in [("run", line), ("out", out), ("err", err), ("rc", code)] {
            desk.write(&format!("p/tests/{name}.{extension}"), text);
        }
    }
    desk.write_all(&[("p/tests/2.in", "x\n"), ("p/tests/2.other", "x\n"), ("p/tests/3a.in", "a\n")]);
    desk.write("p/tests/3.pre", "echo b >tests-out/made; echo noise");
    let right = "[ $# = 2 ] || { echo usage >&2; exit 1; }; cat $1 >$2";
    desk.write("s/right.sh", right).write("s/spaces.sh", right.replace("cat $1", "sed 's/$/ /' $1"));
    desk.write("s/silent.sh", right.replace("echo usage >&2;", ""));
    let expected = "right: AC AC AC\nsilent: WA AC AC\nspaces: AC PE PE\n";
    assert_eq!(desk.json("grade p s").exits(0).grid(), expected);
    desk.run("gen p --visible --out handout").exits(0);
    assert_eq!(desk.json("grade handout s").grid(), expected);
    desk.write("p/tests/1.run", "./copy | diff - tests/1.out").run("grade p s").exits(2).says("the case's own answer");
}

#[test]
fn ignored_lines_are_dropped_from_both_sides() {
    let desk = Desk::new();
    desk.write("p/1.in", "1 2\n").write("p/1.out", "CPU time: 10 ms\r\n3\r\n");
    desk.write("s/a.sh", format!("{SUM_SH}echo CPU time: 7 ms"))
        .write("s/b.sh", "echo 4")
        .write("s/c.sh", "echo 3 CPU time: 1 ms");
    assert_eq!(desk.json("grade p s --ignore-lines '^CPU time.*ms$' --checker exact").standings(), "a AC, b WA, c WA");
    desk.run("grade p s --ignore-lines '('").exits(2).says("no regular expression");
    desk.run("grade p s --ignore-lines 'CPU|'").exits(2).says("matches every line");
    desk.run("grade p s --ignore-lines .").exits(2).says("does nothing would pass");
}

#[test]
fn a_problem_that_a_program_passes_by_doing_nothing_is_refused() {
    let desk = Desk::new();
    desk.write_all(&[("p/1.in", "1\n"), ("p/1.out", "\n"), ("p/2.in", "2\n"), ("p/2.out", ""), ("s/a.sh", "exit")]);
    for line in ["test p s/a.sh", "grade p s"] {
        desk.run(line).exits(2).says("`tests`");
    }
    desk.write("p/2.rc", "1").run("test p s/a.sh").exits(1);
    desk.write("p/2.rc", "0").write("p/problem.toml", "[[case]]\nname = '1'").run("test p s/a.sh").exits(0);
    desk.write("p/problem.toml", "").write("ref.sh", "cat").run("regen p --reference ref.sh").exits(0);
    desk.write("q/1.in", "1\n")
        .write("quiet.sh", "true")
        .run("grade q s --reference quiet.sh")
        .exits(3)
        .says("`tests`");
}

#[test]
fn a_command_line_gets_the_files_of_its_patterns_but_never_other_cases() {
    let desk = Desk::new();
    desk.write_all(&[
        ("p/1.run", "./cat part*.txt '*' secret"),
        ("p/1.out", "a\nb\n"),
        ("p/part1.txt", "a\n"),
        ("p/part2.txt", "b\n"),
        ("p/secret/2.in", "c\n"),
        ("p/secret/2.out", "c\n"),
        ("cat.sh", "cat $1 $2 - secret/* 2>/dev/null; true"),
    ]);
    assert_eq!(desk.json("test p cat.sh").verdicts(), "AC AC");
    desk.write("p/1.run", "./cat */*.in").run("test p cat.sh").exits(2).says("the files of other cases");
}
