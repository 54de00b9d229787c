//! `grade`: the table, the gradebook, feedback and stored results.

use std::process::Stdio;
use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use crate::support::{Desk, SUM_SH, column};

const WRONG_ON_2: &str = "read a b\nif [ $a = 2 ]; then echo 0; else echo $((a + b)); fi\n";

fn class() -> Desk {
    let desk = Desk::with_sums(4);
    desk.write("class/김철수.sh", SUM_SH).write("class/lee.sh", WRONG_ON_2).write("class/=1+1.sh", "exit 3");
    desk
}

#[test]
fn the_table_lines_up_and_names_the_hardest_case() {
    let ran = class().run("grade cases class").exits(0).says("3 submissions: 1 AC, 1 WA, 1 RE");
    let column_of = |strip: &str| {
        let row = ran.stdout.lines().find(|line| line.ends_with(strip)).unwrap();
        assert!(row.width() <= 80);
        row.width() - strip.len()
    };
    assert_eq!([column_of(".W.."), column_of("RRRR")], [column_of("...."); 2]);
    let hardest = ran.stdout.lines().skip_while(|line| !line.starts_with("most failed")).nth(1).unwrap();
    assert_eq!(hardest.split_whitespace().collect::<Vec<_>>().join(" "), "2 2 of 3 1 WA, 1 RE");
}

#[test]
fn the_gradebook_has_a_bom_and_keeps_formulas_as_text() {
    let desk = class();
    desk.run("grade cases class --report grades.csv").exits(0);
    let gradebook = desk.read("grades.csv");
    assert!(gradebook.starts_with("\u{feff}name,id,roster_name,team,verdict,score,"));
    for row in ["\r\n'=1+1,,,,RE,0,100,0,4,", "\r\nlee,,,,WA,75,100,3,4,", "\r\n김철수,,,,AC,100,100,4,4,"] {
        assert!(gradebook.contains(row), "{gradebook}");
    }
}

#[test]
fn feedback_shows_the_first_failure_but_nothing_of_a_hidden_case() {
    let desk = Desk::with_sums(1);
    desk.write("cases/0-secret.in", "77777 88888\n").write("cases/0-secret.out", "166665\n");
    desk.write("problem.toml", "hidden = [\"0-*\"]\n");
    desk.write("class/spy.sh", "read a b; cat ~/kept /tmp/kept; echo $a >~/kept; echo $a $b; echo $b >&2");
    desk.run("grade . class -j1 --feedback out").exits(0);
    let feedback = desk.read("out/spy.txt");
    assert!(
        feedback.contains("WA on a hidden case") && feedback.contains("expected \"11\", found \"1\""),
        "{feedback}"
    );
    for secret in ["77777", "88888", "166665", "secret"] {
        assert!(!feedback.contains(secret), "{feedback}");
    }
}

#[test]
fn only_what_changed_is_judged_again() {
    let desk = class();
    desk.run("grade cases class").says("0 of 12 results reused");
    desk.run("grade cases class").says("12 of 12 results reused");
    desk.write("class/late.sh", format!("# mine\n{SUM_SH}"));
    desk.run("grade cases class").says("12 of 16 results reused");
    desk.write("cases/2.out", "0\n");
    let ran = desk.json("grade cases class");
    assert_eq!(column(&ran.submissions(), "verdict"), ["RE", "WA", "AC", "WA"]);
    assert_eq!(column(ran.submission()["cases"].as_array().unwrap(), "reused"), ["true", "null", "true", "true"]);
    for change in ["--fresh", "--time-limit 3", "--checker exact"] {
        desk.run(&format!("grade cases class {change}")).says("0 of 16 results reused");
    }
}

#[test]
fn identical_programs_run_once() {
    let desk = Desk::with_sums(3);
    desk.write("class/a.sh", SUM_SH).write("class/b.sh", SUM_SH.replace('\n', "\r\n"));
    desk.run("grade cases class").exits(0).says("2 AC").says("3 of 6 results reused");
}

#[test]
fn a_killed_run_resumes_to_the_same_gradebook() {
    let desk = Desk::with_sums(8);
    for (name, program) in [("a", SUM_SH), ("b", WRONG_ON_2), ("c", "exit 1")] {
        desk.write(&format!("class/{name}.sh"), format!("sleep 0.2\n{program}"));
    }
    let line = "grade cases class -j1 --report grades.csv";
    let mut judge = desk.command(line).stdout(Stdio::null()).spawn().unwrap();
    let logs = || {
        walkdir::WalkDir::new(desk.cache())
            .into_iter()
            .flatten()
            .filter(|e| e.path().parent().unwrap().ends_with("results"))
    };
    while logs().count() < 2 {
        assert!(judge.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    judge.kill().unwrap();
    judge.wait().unwrap();
    assert!(!desk.path("grades.csv").exists());

    let resumed = desk.json(line).exits(0).submissions();
    assert_eq!(column(resumed[0]["cases"].as_array().unwrap(), "reused"), ["true"; 8]);
    let grades = || {
        desk.read("grades.csv")
            .lines()
            .map(|row| row.split(',').take(9).collect::<Vec<_>>().join(","))
            .collect::<Vec<_>>()
    };
    let after_resuming = grades();
    desk.run("grade cases class -j4 --fresh --report grades.csv").exits(0);
    assert_eq!(after_resuming, grades());
    assert_eq!(after_resuming[1..], ["a,,,,AC,100,100,8,8", "b,,,,WA,87.5,100,7,8", "c,,,,RE,0,100,0,8"]);
}
