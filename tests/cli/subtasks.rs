//! What setters of scored problems use: validators of groups, several generators, ranges, and scores in `check`.

use crate::support::{Desk, SUM_SH, column};

const GROUPS: &str = "reference = 'sum.sh'\n\
    [[groups]]\nname = 'a'\npoints = 30\nvalidator = 'small.sh'\n\
    [[groups]]\nname = 'b'\npoints = 70\n";

fn scored() -> Desk {
    let desk = Desk::new();
    for (name, first) in [("a/1", 1), ("a/2", 2), ("a/3", 3), ("b/1", 500), ("b/2", 600)] {
        desk.write(&format!("cases/{name}.in"), format!("{first} 0\n"))
            .write(&format!("cases/{name}.out"), format!("{first}\n"));
    }
    desk.write_all(&[("sum.sh", SUM_SH), ("small.sh", "read a b; [ $a -le 100 ]"), ("problem.toml", GROUPS)]);
    desk
}

#[test]
fn a_groups_validator_sees_only_its_cases_and_adds_to_the_problems() {
    let desk = scored();
    desk.run("check").exits(0);
    desk.write("odd.sh", "read a b; [ $a != 2 ]")
        .run("check --validator odd.sh")
        .exits(1)
        .says("a/2.in: odd.sh refuses");
    desk.write("cases/a/4.in", "150 0\n").run("regen .").exits(1).says("a/4.in: small.sh refuses");
    assert!(!desk.path("cases/a/4.out").exists());
    desk.write("problem.toml", GROUPS.replace("small", "gone")).run("check").exits(2).says("problem.toml, line 5");
}

#[test]
fn check_gives_the_true_score_and_skips_what_cannot_change_it() {
    let desk = scored();
    desk.write("submissions/wrong_answer/large.sh", "read a b; echo $((a > 100 ? a : 0))");
    // What comes after the case that proves a label does not go against it.
    desk.write("submissions/wrong_answer/crashes.sh", "read a b; [ $a -le 100 ] && echo 0");
    for line in ["check -j 1", "check -j 4", "check -j 4 --fresh"] {
        let rows = desk.json(line).exits(0).submissions();
        assert_eq!(column(&rows, "score"), ["0.0", "70.0"]);
        assert_eq!(column(rows[1]["cases"].as_array().unwrap(), "verdict"), ["WA", "SKIP", "SKIP", "AC", "AC"]);
    }
    desk.run("check").says("large.sh    WA      70 ");
    desk.run("check --fail-fast").says(">=0");
}

#[test]
fn recipes_have_ranges_and_generators_of_their_own() {
    let desk = Desk::new();
    desk.write_all(&[("sum.sh", SUM_SH), ("one.sh", "echo $1 1"), ("two.sh", "echo $1 2")]);
    let settings = |recipes: &str| format!("reference = 'sum.sh'\ngenerator = 'one.sh'\n[recipes]\n{recipes}");
    let recipes = "'r/{09..11}' = '{n}'\n't{1..2}' = { generator = 'two.sh', args = '{n}0' }";
    desk.write("problem.toml", settings(recipes)).run("gen .").exits(0);
    assert_eq!(["r/09.in", "r/11.out", "t2.in"].map(|name| desk.read(name)), ["9 1\n", "12\n", "20 2\n"]);
    desk.write("two.sh", "echo $1 3").run("gen .").exits(0);
    assert_eq!(desk.read("t2.out"), "23\n");
    for (recipes, why) in [
        ("'{3..1}' = '{n}'", "ends before it starts"),
        ("'{1-3}' = '{n}'", "write one as {1..20}"),
        ("'{1..3}' = '5'", "put {n} in its arguments"),
        ("'{1..99999999999}' = '{n}'", "limit of 100000"),
        ("'{1..2}{1..2}' = '{n}'", "more than one range"),
        ("'{1..2}' = '{n}'\n2 = '0'", "as another recipe does"),
        ("x = { generator = 'gone.sh' }", "gone.sh does not exist"),
        ("x = { generator = 'two.sh', arg = '1' }", "or a table such as"),
    ] {
        desk.write("problem.toml", settings(recipes)).run("gen .").exits(2).says("problem.toml, line 4").says(why);
    }
}
