//! Loose matching, and the advice to use it.

use crate::support::{Desk, SUM_SH};

#[test]
fn advice_names_the_strictest_setting_that_accepts_most_of_the_class() {
    for (line, advice) in [
        ("echo Numbers? Sum: 11", Some("--checker contains,")),
        ("echo SUM: 11", Some("--ignore-case,")),
        ("echo Numbers? sum: 11", Some("--checker contains --ignore-case,")),
        ("echo 11", Some("--checker numbers,")),
        ("echo Sum: 11; exit 5", Some("or --exit-code any,")),
        ("echo Hi. Sum: 11; exit 5", Some("--checker contains --exit-code any,")),
        ("echo Sum: 12", None),
    ] {
        let desk = Desk::with_sums(1);
        desk.write("cases/1.out", "Sum: 11\n").write("s/ann.sh", "echo Sum: 11").write("s/bo.sh", line);
        assert!(desk.json("grade cases s").finding_kinds().is_empty(), "half is not most");
        desk.write("s/cy.sh", format!("{line} # too"));
        let whole = desk.run("grade cases s").exits(0).stdout;
        assert!(advice.map_or(!whole.contains("strict-checker"), |own| whole.contains(own)), "{whole}");
        (1..=2).for_each(|part| _ = desk.run(&format!("grade cases s --shard {part}/2 --report {part}.json")));
        assert_eq!(desk.json("merge 1.json 2.json").finding_kinds().len(), usize::from(advice.is_some()));
    }
}

#[test]
fn regen_leaves_written_answers_alone() {
    for checker in ["contains", "regex"] {
        let desk = Desk::with_sums(2);
        desk.write("cases/2.out", "5\n").write("a.sh", format!("echo Sum:; {SUM_SH}"));
        desk.run(&format!("regen cases --reference a.sh --checker {checker}")).exits(1).says("left to you");
        assert_eq!([desk.read("cases/1.out"), desk.read("cases/2.out")], ["11\n", "5\n"]);
    }
}

#[test]
fn an_answer_that_asks_for_nothing_or_is_no_pattern_blames_nobody() {
    let desk = Desk::with_sums(1);
    desk.write("a.sh", SUM_SH).write("cases/1.out", "no\n(1\n");
    desk.run("test cases a.sh --checker regex")
        .exits(3)
        .says("cases/1.out, line 2: \"(1\" is not a regular expression");
    desk.write("cases/1.out", "none").run("test cases a.sh --checker numbers").exits(3).says("nothing to look for");
}

#[test]
fn a_file_hides_no_built_in_checker_and_its_path_still_names_it() {
    let desk = Desk::with_sums(1);
    desk.write("a.sh", "echo it is 11").write("contains", "#!/bin/sh\necho mine >&2; cmp -s $2 $3");
    desk.run("test cases a.sh --checker contains").exits(0);
    desk.run("test cases a.sh --checker ./contains").exits(1).says("mine");
}
