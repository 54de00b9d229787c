//! Settings and case files that would take too much time or memory are refused, with their limit.

use crate::support::{Desk, SUM_SH};

#[test]
fn recipes_have_limits_on_their_names_and_their_arguments() {
    let desk = Desk::with_sums(1);
    for (name, line, limit) in [
        (format!("r{{{}1..2}}", "0".repeat(70_000)), "{n}".to_owned(), "more than 1000 bytes"),
        ("r{1..99999}".into(), format!("{{n}}{}", " a".repeat(1000)), "500000 arguments"),
        ("r{1..99999}".into(), format!("{{n}}{}", "a".repeat(2000)), "8 MiB"),
    ] {
        desk.write("problem.toml", format!("generator = 'a.sh'\n[recipes]\n'{name}' = '{line}'")).write("a.sh", SUM_SH);
        assert!(desk.run("test . a.sh --case 1").exits(2).says("problem.toml, line 3").says(limit).stderr.len() < 300);
    }
}

#[test]
fn arguments_have_a_limit() {
    let desk = Desk::with_sums(1);
    desk.write("a.sh", SUM_SH).write("cases/1.args", "a ".repeat(20_000)).run("test cases a.sh").exits(0);
    desk.write("cases/1.args", "a ".repeat(2 << 20))
        .run("test cases a.sh")
        .exits(2)
        .says("1.args is larger than the limit of 1 MiB");
}

#[test]
fn an_answers_patterns_have_a_limit_that_many_ordinary_ones_do_not_meet() {
    let desk = Desk::with_sums(1);
    let lines =
        |pattern: &str, count: usize| (0..count).map(|number| format!("{pattern} {number}\n")).collect::<String>();
    desk.write("a.sh", "seq -f 'word %g' 0 400").write("cases/1.out", lines(r"\w+", 400));
    desk.run("test cases a.sh --checker regex").exits(0);
    desk.write("cases/1.out", lines(r"\w{150}", 120)).run("test cases a.sh --checker regex").exits(3).says("32 MiB");
    desk.write("cases/1.out", lines(r"(?-u)\w{1,150}", 120)).run("test cases a.sh --checker regex").exits(0);
}
