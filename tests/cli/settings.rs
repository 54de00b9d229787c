//! Settings mean the same as flags, as keys, in every command and in `init`.

use crate::support::{Desk, SUM_SH};

#[test]
fn a_comparison_does_not_replace_an_interactor_or_further_passes() {
    let desk = Desk::with_sums(1);
    desk.write("problem.toml", "interactor = 'i.sh'").write("i.sh", "read x");
    desk.run("test . --cmd true --checker tokens").exits(2).says("--checker: this problem is interactive");
    desk.write("k/problem.yaml", "problem_format_version: 2025-09\ntype: multi-pass\nlimits: {time_limit: 1}");
    desk.write("k/output_validator/v.sh", "exit 42").write("k/data/secret/1.in", "").write("k/data/secret/1.ans", "");
    desk.run("test k --cmd true --checker tokens").exits(2).says("several passes");
}

#[test]
fn a_flag_replaces_a_checker_whose_other_settings_then_mean_nothing() {
    let desk = Desk::with_sums(1);
    desk.write("problem.toml", "checker = 'k.sh'\nconvention = 'kattis'\nchecker_scale = 5").write("k.sh", "exit 43");
    desk.write("a.sh", SUM_SH).run("test . a.sh --checker tokens").exits(0);
    desk.write("testlib.sh", "cmp -s $2 $3").run("test . a.sh --checker testlib.sh").exits(0);
    desk.write("problem.toml", "checker = 'lines'")
        .write("i.sh", "! read reply")
        .run("test . --cmd true --interactor i.sh")
        .exits(0);
}

#[test]
fn stress_scores_on_the_problems_scale() {
    let desk = Desk::with_sums(1);
    desk.write("problem.toml", "checker = 'k.sh'\nchecker_scale = 100\nreference = 'a.sh'\ngenerator = 'g.sh'");
    desk.write("k.sh", "cmp -s $2 $3 || exit 1; echo points 100 >&2; exit 7")
        .write("g.sh", "echo $1 $2")
        .write("a.sh", SUM_SH);
    desk.run("stress . a.sh --seconds 0.1").exits(0);
}

#[test]
fn regen_writes_the_answers_from_which_a_time_limit_is_then_inferred() {
    let desk = Desk::new();
    desk.write("problem.yaml", "name: x").write("data/secret/1.in", "1 2\n").write("submissions/accepted/a.sh", SUM_SH);
    desk.run("regen .").exits(0);
    assert_eq!(desk.read("data/secret/1.ans"), "3\n");
    desk.run("check .").exits(0).says("inferred a time limit");
}

#[test]
fn init_writes_every_flag_with_paths_from_its_folder() {
    let desk = Desk::with_sums(1);
    desk.write("tools/v.sh", "true").write("cases/exact", "#!/bin/sh\ncmp -s $2 $3").write("lib/x", "");
    let flags = "--output-limit 1KiB --validator tools/v.sh --checker cases/exact --allow-read lib --hidden 1 --generator boj-2206";
    desk.run(&format!("init cases {flags}")).exits(0);
    let written = desk.read("cases/problem.toml");
    let keys: Vec<_> = written.lines().take_while(|line| !line.is_empty()).collect();
    let expected = [
        r#"allow_read = ["../lib"]"#,
        r#"cases = ".""#,
        r#"checker = "./exact""#,
        r#"generator = "boj-2206""#,
        r#"hidden = ["1"]"#,
        r#"output_limit = "1KiB""#,
        r#"validator = ["../tools/v.sh"]"#,
    ];
    assert_eq!(keys, expected);
    desk.run("test cases --cmd 'echo 11'").exits(0).says("custom checker");
}

#[test]
fn an_allowance_for_no_known_language_is_named() {
    let desk = Desk::with_sums(1);
    desk.write("problem.toml", "\n[allowances.pyhton]\ntime_factor = 5").write("a.sh", SUM_SH);
    desk.run("test . a.sh").exits(0).says("problem.toml, line 2: this allowance is not used").says("pyhton");
}

#[test]
fn what_is_shown_is_not_taken_for_data() {
    let desk = Desk::new();
    desk.write("cases/1.in", "#...#\n").write("cases/1.out", "1\n2\n3\n4\n5\n6\n");
    desk.run("test cases --cmd true").exits(1).says("#...#");
    desk.write("problem.toml", "checker = 'k.sh'").write("k.sh", "cmp -s $2 $3");
    desk.write("submissions/accepted/a.sh", "seq 5; echo 7").write("submissions/accepted/b.sh", "seq 5; echo 8");
    assert_eq!(desk.json("check .").finding_kinds(), ["unexpected-verdict"; 2]);
    desk.write("submissions/accepted/b.sh", "echo 1 2 3 4 5 7");
    assert_eq!(desk.json("check .").finding_kinds(), ["stale-answer"]);
    desk.write("k.sh", "cat $2 >&2; exit 1");
    assert_eq!(desk.json("test . --cmd 'echo \"partially correct (100)\"'").verdicts(), "WA");
}
