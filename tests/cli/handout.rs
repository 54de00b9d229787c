//! `gen --visible`: a problem for students, which judges as the staff's does and gives nothing away.

use crate::support::{Desk, SUM_SH, have};

#[test]
fn it_has_the_settings_that_judge_and_nothing_hidden_even_from_an_earlier_run() {
    let desk = Desk::with_sums(1);
    let settings = "reference = 'ref.sh'\ngenerator = 'gen.sh'\ntime_limit = '1500ms'\nchecker = 'numbers:0.5'\n\
                    files = 'data'\nallowances.shell.time_factor = 2\nrecipes.made = '4'\nrecipes.unseen = '70707'\n";
    desk.write("ref.sh", format!("{SUM_SH}# model")).write("gen.sh", "echo $1 $1").write("data/word", "sum");
    desk.write("a.sh", "read a b; echo $(cat data/word) $((a + b)).1");
    desk.write("problem.toml", settings).run("gen . --out ../h --visible").exits(0);
    assert!(desk.read("../h/cases/unseen.in").contains("70707"));
    desk.write("problem.toml", format!("hidden = 'unseen'\n{settings}")).run("gen . --out ../h --visible").exits(0);
    std::fs::rename(desk.path("../h"), desk.path("h")).unwrap();
    let all = desk.everything("h");
    assert!(["70707", "unseen", "model", "ref.sh", "gen.sh"].iter().all(|secret| !all.contains(secret)), "{all}");
    let ran = desk.json("test h a.sh").exits(0);
    assert_eq!((ran.verdicts(), &ran.submission()["limits"]["time_ms"]), ("AC AC".into(), &3000.0.into()));
}

#[test]
fn the_example_week_gives_students_the_verdicts_of_its_visible_cases() {
    if have(&["gcc", "python3"]) {
        let desk = Desk::new();
        desk.copy_from_repository("problems/week-1").copy_from_repository("submissions/week-1");
        desk.run("gen problems/week-1 --out h --visible").exits(0);
        let all = desk.everything("h");
        assert!(all.contains("h/median/driver.c") && !all.contains("blank-lines") && !all.contains("submissions"));
        desk.run("grade h submissions/week-1 --report g.csv").exits(0);
        assert_eq!(desk.cells("g.csv", "change count median"), "20|40|40, 13.33|26.67|30, 0|40|0");
    }
}

#[test]
fn a_checker_or_an_interactor_comes_with_what_it_reads_unless_that_is_a_solution() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::new();
    desk.write_all(&[("p/1.in", "1 10\n"), ("p/1.out", "11\n"), ("a.sh", SUM_SH), ("p/eleven.py", "N = 11")]);
    desk.write("p/check.py", "import sys, eleven\nsys.exit(int(open(sys.argv[2]).read()) != eleven.N)");
    desk.write("p/talk.sh", "cat $1; read sum; [ $sum = 11 ]").write("b.sh", "read a b; echo 0");
    for settings in ["checker = 'check.py'", "interactor = 'talk.sh'"] {
        desk.write("p/problem.toml", settings).run("gen p --out h --visible").exits(0).says("gives nothing away");
        assert_eq!(["a", "b"].map(|own| desk.json(&format!("test h {own}.sh")).verdicts()), ["AC", "WA"]);
    }
    desk.write("p/problem.toml", "checker = 'check.py'\nreference = 'eleven.py'");
    desk.run("gen p --out new --visible").exits(2).says("uses the solution p/eleven.py");
    assert!(!desk.path("new").exists());
}

#[test]
fn a_kattis_package_hands_out_its_samples() {
    let desk = Desk::new();
    crate::kattis::write_package(&desk, "p", "", &["sample/1", "secret/2"]);
    desk.write("a.sh", SUM_SH).run("gen p --out h --visible").exits(0);
    assert!(!desk.everything("h").contains("secret"));
    assert_eq!(desk.json("test h a.sh").verdicts(), "AC");
}

#[test]
fn a_folder_with_other_files_is_not_replaced() {
    let desk = Desk::with_sums(2);
    desk.run("gen cases --out full").exits(0);
    desk.run("gen cases --out full --visible").exits(2).says("choose a new folder");
    desk.run("gen cases --out . --visible").exits(2).says("holds the problem itself");
    desk.run("gen cases --out h --visible --hidden '*'").exits(2).says("nothing to hand out");
    desk.run("gen cases --visible").exits(2).says("--out");
}

#[test]
fn inside_its_problem_it_adds_no_cases_and_a_hidden_cases_data_stays_out() {
    let desk = Desk::new();
    desk.write("p/problem.toml", "files = 'data'\nhidden = 'b'").write("a.sh", "cat $1");
    for (case, content) in [("a", "open"), ("b", "70707")] {
        desk.write(&format!("p/{case}.args"), format!("./data/{case}")).write(&format!("p/{case}.out"), content);
        desk.write(&format!("p/data/{case}"), content);
    }
    (0..2).for_each(|_| _ = desk.run("gen p --out p/handout --visible").exits(0));
    assert!(!desk.everything("p/handout").contains("70707"));
    assert_eq!(["p", "p/handout"].map(|own| desk.json(&format!("test {own} a.sh")).verdicts()), ["AC AC", "AC"]);
}

#[test]
fn it_has_the_languages_and_the_entry_of_its_problem_and_says_how_to_run_it() {
    let desk = Desk::new();
    desk.write_all(&[
        ("sum/hidden/1.in", "1 2"),
        ("sum/hidden/1.out", "3"),
        ("kim.sh", "add() { echo $(($1 $SIGN $2)); }"),
    ]);
    desk.write("sum/languages.toml", "languages.shell.environment.SIGN = '+'");
    desk.write("sum/driver.sh", ". ./sum.sh; read a b; add $a $b");
    desk.write("sum/problem.toml", "provide = 'driver.sh'\nhidden = []").run("test sum kim.sh").exits(0);
    desk.run("gen sum --out h --visible").exits(0).says("h/README.md");
    assert!(desk.read("h/README.md").contains("judgekit test . "));
    assert_eq!(
        desk.json("test h kim.sh").exits(0).report()["problems"][0]["cases"][0]["hidden"],
        serde_json::Value::Null
    );
}

#[test]
fn one_that_cannot_be_finished_leaves_the_earlier_one_whole() {
    let desk = Desk::with_sums(1);
    let settings = "generator = 'g.sh'\nreference = 'r.sh'\nrecipes.made = ''";
    desk.write("problem.toml", settings).write("r.sh", SUM_SH).write("g.sh", "echo 1 2");
    for is_repository in [false, true] {
        if is_repository {
            desk.write("../h/.git/HEAD", "main");
        }
        desk.write("g.sh", "echo 1 2").run("gen . --out ../h --visible").exits(0);
        let before = (desk.names("../h"), desk.names("../h/cases"));
        desk.write("g.sh", "exit 1").run("gen . --out ../h --visible").exits(3).says("was not written");
        assert_eq!((desk.names("../h"), desk.names("../h/cases")), before);
        assert_eq!((desk.names(".."), before.0.contains(".git ")), ("cache h work".into(), is_repository));
    }
}
