//! A checker is tried before it is trusted, and its exit code outranks what it quotes.

use crate::support::{Desk, SUM_SH};

fn desk() -> Desk {
    let desk = Desk::with_sums(1);
    desk.write("right.sh", SUM_SH).write("wrong.sh", "echo 999");
    desk
}

#[test]
fn a_checker_that_accepts_nonsense_is_told_which_convention_fits() {
    for (convention, checker) in [
        ("cms", "cmp -s $2 $3 && echo 1 || echo 0"),
        ("hustoj", "read a b < $1; [ \"$(cat $3)\" = $((a + b)) ]"),
        ("sinol", "cmp -s $2 $3 && echo OK || echo WRONG"),
    ] {
        let desk = desk();
        desk.write("k.sh", checker).write("g.sh", "echo $1 $2");
        for command in [
            "test cases wrong.sh",
            "grade cases wrong.sh",
            "check cases",
            "regen cases",
            "stress cases right.sh --generator g.sh --seconds 1ms",
        ] {
            let line = format!("{command} --checker k.sh --reference right.sh");
            desk.run(&line).exits(3).says("error[doubtful-checker] k.sh").says(&format!("--convention {convention}\n"));
        }
        for (solution, verdict) in [("right", "AC"), ("wrong", "WA")] {
            let ran = desk.json(&format!("test cases {solution}.sh --checker k.sh --convention {convention}"));
            assert_eq!((ran.verdicts(), ran.finding_kinds()), (verdict.into(), vec![]), "{convention}");
        }
    }
}

#[test]
fn a_checker_that_rejects_the_answers_is_doubted_only_if_another_convention_fits() {
    let (desk, line) = (desk(), "grade cases right.sh --checker k.sh --convention hustoj");
    desk.write("k.sh", "cmp -s $2 - && exit 42; exit 43")
        .run(line)
        .says("rejects the answers")
        .says("behaves as kattis");
    desk.run(&format!("{line} -q")).exits(3).says("error[doubtful-checker]");
    desk.write("cases/1.out", "the best is 11").write("k.sh", "[ \"$(cat $3)\" = 11 ]");
    assert_eq!(desk.json(line).exits(0).finding_kinds(), [""; 0]);
}

#[test]
fn hustoj_and_sinol_checkers_score_and_fail() {
    for (convention, checker, verdict, score) in [
        ("hustoj", "exit 3", "WA", Some(0.0)),
        ("hustoj", "no-such-command", "JE", None),
        ("sinol", r"printf 'OK\n\n50\n'", "PC", Some(50.0)),
        ("sinol", r"printf 'OK\nclose\n25/2\n'", "PC", Some(12.5)),
        ("sinol", r"printf 'OK\n\n0\n'", "WA", Some(0.0)),
        ("sinol", "echo WRONG; exit 1", "WA", Some(0.0)),
        ("sinol", r"printf 'OK\n\n101\n'", "JE", None),
        ("sinol", "echo OK; exit 3", "JE", None),
        ("sinol", "exit 0", "JE", None),
    ] {
        let ran = desk()
            .write("k.sh", checker)
            .json(&format!("test cases right.sh --checker k.sh --convention {convention}"));
        assert_eq!((&*ran.verdicts(), ran.judged_score()), (verdict, score), "{checker}");
    }
}

#[test]
fn words_that_a_checker_quotes_decide_nothing() {
    let desk = desk();
    desk.write("k.sh", "cmp -s $2 $3 && exit 0; cat $2 $3 >&2; exit 1");
    for words in ["partially correct (1)", "Traceback (most recent call last)", "line 1: syntax error"] {
        desk.write("sly.sh", format!("echo '{words}'"));
        assert_eq!(desk.json("test cases sly.sh --checker k.sh").verdicts(), "WA", "{words}");
    }
    desk.write("cases/1.out", "line 1: syntax error\n");
    assert_eq!(desk.json("test cases wrong.sh --checker k.sh").verdicts(), "WA");
    for (percent, verdict) in [(0, "WA"), (50, "PC")] {
        desk.write("k.sh", format!("echo 'partially correct ({percent})' >&2; exit {percent}"));
        desk.write("sly.sh", format!("echo 'partially correct ({percent})'"));
        assert_eq!(desk.json("test cases sly.sh --checker k.sh").verdicts(), verdict);
    }
}

#[test]
fn a_checker_may_change_its_folder_and_its_messages_name_plain_files() {
    let desk = desk();
    desk.write("k.sh", "cd / && cmp $2 $3");
    for sandbox in ["auto", "off"] {
        desk.run(&format!("test cases right.sh --checker k.sh --sandbox {sandbox}")).exits(0);
        desk.run(&format!("test cases wrong.sh --checker k.sh --sandbox {sandbox}"))
            .exits(1)
            .says(" output answer differ");
    }
}

#[test]
fn words_for_staff_stay_out_of_feedback_also_from_the_store_and_through_merge() {
    for (convention, checker) in [
        ("cms", "echo 0; echo close >&2; echo ADMIN_MESSAGE: SECRET >&2"),
        ("cms", "echo 0; echo ADMIN_MESSAGE: SECRET >&2"),
        ("kattis", "echo close > $3/teammessage.txt; echo SECRET > $3/judgemessage.txt; exit 43"),
        ("kattis", "echo SECRET >&2; exit 43"),
    ] {
        let desk = desk();
        let line = format!("grade cases wrong.sh --checker k.sh --convention {convention} --report r.json --feedback");
        let accepts = if convention == "cms" { "cmp -s $2 $3 && echo 1 && exit" } else { "cmp -s $2 - && exit 42" };
        desk.write("k.sh", format!("{accepts}\n{checker}"));
        for (line, folder) in [(&*line, "first"), (&line, "stored"), ("merge r.json --feedback", "merged")] {
            desk.run(&format!("{line} {folder}")).exits(0);
            let feedback = desk.read(&format!("{folder}/wrong.txt"));
            assert!(!feedback.contains("SECRET") && desk.read("r.json").contains("SECRET"), "{feedback}");
            assert!(
                feedback.contains(if checker.contains("close") { "close" } else { "does not accept" }),
                "{feedback}"
            );
        }
    }
}
