//! Cases that are more than standard input: arguments, files, exit codes and standard error.

#[cfg(target_os = "linux")]
use crate::containment::arena::{Mode, tiers};
use crate::support::{Desk, SUM_SH, have};

const CAT: &str = "cat \"$@\" 2>/dev/null || { echo 'cannot open' >&2; exit 1; }";

/// A file that is there and one that is not.
fn cat_course() -> Desk {
    let desk = Desk::new();
    desk.write_all(&[("c/1.args", "'my words'\n"), ("c/1.files/my words", "a b\n"), ("c/1.out", "a b\n")]);
    desk.write_all(&[("c/2.args", "absent\n"), ("c/2.out", ""), ("c/2.rc", "1\n"), ("c/2.err", "cannot open\n")]);
    desk.write("cat.sh", CAT);
    desk
}

#[test]
fn arguments_are_split_and_never_expanded_however_they_were_saved() {
    let desk = Desk::new();
    desk.write("c/1.out", "[a b][*][$HOME][][é]").write("a.sh", "printf '[%s]' \"$@\"");
    let line = "'a b' * $HOME\r\n\"\" é\r\n";
    let wide: Vec<u8> = format!("\u{feff}{line}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [line.into(), format!("\u{feff}{line}").into_bytes(), wide] {
        desk.write("c/1.args", saved).run("test c a.sh --checker lines").exits(0);
    }
    desk.write("c/1.args", "a\n'b").run("test c a.sh").exits(2).says("c/1.args, line 2: ");
    desk.write("c/1.args", "< words")
        .write("c/words", "")
        .run("test c a.sh")
        .says("like any other word")
        .says("will not find words");
    desk.write("c/1.rc", "one").run("test c a.sh").exits(2).says("c/1.rc, line 1: \"one\" is not an exit code");
}

#[test]
fn the_exit_code_must_be_that_of_the_case() {
    let desk = cat_course();
    desk.write_all(&[("s/ann.sh", CAT), ("s/bo.sh", "cat \"$@\"; true"), ("s/cy.sh", "cat \"$@\" || exit 2")]);
    desk.write("s/di.sh", "cat \"$@\" || kill -SEGV $$");
    let ran = desk.json("grade c s").says("exit code 0, but expected 1").says("exit code 2, but expected 1");
    assert_eq!(ran.standings(), "ann AC, bo WA, cy RE, di RE");
    assert_eq!(desk.json("grade c s --exit-code any").standings(), "ann AC, bo AC, cy AC, di RE");
    assert_eq!(desk.json("grade c s --exit-code any --check-stderr").standings(), "ann AC, bo WA, cy WA, di RE");
}

#[test]
fn an_allowed_exit_code_hides_no_crash_and_no_overrun() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write_all(&[("s/ann.py", "1 / 0"), ("s/bo.py", "raise MemoryError"), ("s/cy.py", "exit(3)")]);
    assert_eq!(desk.json("grade cases s --exit-code any").standings(), "ann RE, bo MLE, cy WA");
    desk.run("regen cases --reference s/ann.py --exit-code reference").exits(1).says("ZeroDivisionError");
    assert!(!desk.path("cases/1.rc").exists());
}

#[test]
fn all_of_standard_error_is_compared() {
    let desk = Desk::with_sums(1);
    let numbers: String = (1..=20_000).map(|number| format!("{number}\n")).collect();
    desk.write("cases/1.err", numbers).write("s/ann.sh", format!("seq 20000 >&2; {SUM_SH}"));
    desk.write("s/bo.sh", format!("seq 20000 | sed s/^9000$/0/ >&2; {SUM_SH}"));
    let ran = desk.json("grade cases s --check-stderr").says("on standard error: line 9000");
    assert_eq!(ran.standings(), "ann AC, bo WA");
    desk.write("cases/1.err", "").run("test cases s/ann.sh --check-stderr --checker contains").exits(1);
}

#[test]
#[cfg(target_os = "linux")]
fn files_are_fresh_for_each_run_in_every_tier() {
    let desk = Desk::with_sums(3);
    (0..300).for_each(|number| _ = desk.write(&format!("data/deep/{number}"), "0"));
    desk.write_all(&[("data/.zero", "0"), ("data/input.txt", ""), ("problem.toml", "files = 'data'\ncases = '.'")]);
    desk.write("cases/2.files/data/.zero", "1").write("cases/2.out", "23");
    // The submission's own file gives way to the folder.
    desk.write("s/data", "")
        .write("s/main.sh", "read a b; echo $((a + b + $(cat data/.zero) + $(cat data/deep/299))); rm -r data");
    for Mode { sandbox: tier, .. } in tiers() {
        assert_eq!(desk.json(&format!("test . s -j1 --sandbox {tier}")).verdicts(), "AC AC AC");
    }
}

#[test]
fn files_give_no_answer_and_no_hidden_input_away() {
    let desk = Desk::with_sums(2);
    desk.write("problem.toml", "files = '.'\nhidden = '2'").write("cases/1.out", "1.in").write("cases/2.out", "1.in");
    desk.write("cases/2.ans", "1.in");
    desk.write("a.sh", "ls cases").run("test . a.sh").exits(0).says("not copied for programs");
    desk.write("problem.toml", "files = 'cases'\nhidden = 'cases/2'\ncases = '.'");
    desk.write("sample/1.in", "").write("sample/1.out", "1.in").run("test . a.sh").exits(0).says("3/3 passed");
}

#[test]
fn a_failure_shows_how_to_repeat_it_unless_it_is_hidden() {
    let desk = cat_course();
    desk.write("c/1.in", "x\n").write("s/ann.sh", "echo no").write("s/bo.sh", "echo no");
    desk.run("test c s/ann.sh").says("bash ann.sh 'my words' < c/1.in").says("file my words:\n    a b");
    desk.run("grade c s --feedback out");
    assert!(desk.read("out/bo.txt").contains("bash bo.sh 'my words' < 1.in"));
    desk.run("grade c s --feedback out --hidden 1");
    assert!(!desk.read("out/bo.txt").contains("words") && desk.read("out/bo.txt").contains("bash bo.sh absent"));
}

#[test]
fn regen_writes_exit_codes_and_standard_error_and_check_finds_them_stale() {
    let desk = cat_course();
    desk.write("c/problem.toml", "reference = '../cat.sh'\nexit_code = 'reference'\ncheck_stderr = true");
    desk.run("check c --strict").exits(0);
    desk.write("c/2.rc", "3").run("check c").exits(1).says("c/2.rc: stale exit code");
    desk.run("test c cat.sh").exits(3).says("stale exit code");
    desk.write("c/2.err", "other").write("c/3.args", "gone").run("regen c --check").exits(1);
    assert_eq!(desk.read("c/2.rc"), "3");
    desk.run("regen c").exits(0);
    assert_eq!(
        ["c/1.rc", "c/2.rc", "c/2.err", "c/3.rc"].map(|name| desk.read(name)),
        ["0\n", "1\n", "cannot open\n", "1\n"]
    );
    desk.run("regen c --check").exits(0);
    desk.write("c/4.args", "lost").run("regen c --exit-code stated").exits(1).says("set exit_code = \"reference\"");
}

#[test]
fn gen_exports_the_whole_case() {
    let desk = cat_course();
    desk.run("gen c --out copy --check-stderr").exits(0);
    assert!(!desk.path("copy/1.in").exists());
    assert_eq!(
        ["1.files/my words", "2.rc", "2.err"].map(|name| desk.read(&format!("copy/{name}"))),
        ["a b\n", "1\n", "cannot open\n"]
    );
    desk.run("test copy cat.sh --check-stderr").exits(0).says("2/2 passed");
    desk.write("copy/1.files/my words", "mine").run("gen c --out copy").says("so it is kept");
    assert_eq!(desk.read("copy/1.files/my words"), "mine");
}

#[test]
fn stress_holds_a_solution_to_the_references_exit_code() {
    let desk = Desk::new();
    desk.write_all(&[("gen.sh", "echo $2"), ("right.sh", "read n; cat word; exit $((n > 2))"), ("wrong.sh", "echo a")]);
    let line =
        "stress . wrong.sh --generator gen.sh --reference right.sh --exit-code reference --files word --save x.in";
    desk.write("word", "a\n").run(line).exits(1).says("exit code 0, but expected 1");
    assert_eq!([desk.read("x.out"), desk.read("x.rc")], ["a\n", "1\n"]);
}
