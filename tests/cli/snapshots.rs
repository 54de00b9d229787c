//! Everything that each command prints and writes, with times and this machine's details redacted.
//! After a change that is meant, `INSTA_UPDATE=always cargo test snapshots` rewrites the snapshots.

use regex::Regex;

use crate::support::{Desk, SUM_SH};

const REDACTIONS: [(&str, &str); 11] = [
    (r"/\S*/judgekit-store-1/", "CACHE/"),
    (r#""(cpu_ms|wall_ms)": [\d.]+"#, r#""$1": TIME"#),
    (r#"("limit_needed": \{\s*"time_ms":) [\d.]+"#, "$1 TIME"),
    (r#"("wall_ms": TIME,\s*"memory_kib":) \d+"#, "$1 MEMORY"),
    (r#"("host": \{)[^}]*"#, "$1"),
    (r#" time="[\d.]+""#, ""),
    (r" +[\d.]+ ms", " TIME"),
    (r" +\d+\.\d MiB", " MEMORY"),
    (r" +- +-  ", " NO-TIME NO-MEMORY  "),
    (r"(?m) +time +(memory|caught by)", " time $1"),
    (r",\d+,\d+,shell,", ",TIME,MEMORY,shell,"),
];

fn redacted(text: &str) -> String {
    let text = text.replace('\r', "<CR>").replace('\u{feff}', "<BOM>");
    REDACTIONS.iter().fold(text, |text, (pattern, with)| Regex::new(pattern).unwrap().replace_all(&text, *with).into())
}

/// A scored problem with a hidden group, labelled submissions, a generator, and a class.
fn course() -> Desk {
    let desk = Desk::with_sums(2);
    let wrong = "read a b\necho $((a > 1 ? 0 : a + b))\n";
    desk.write("cases/large/1.in", "500 600\n").write("cases/large/1.out", "1100\n");
    desk.write("reference.sh", SUM_SH).write("generator.sh", "echo $2 1");
    desk.write(
        "problem.toml",
        "name = 'sum'\nreference = 'reference.sh'\ngenerator = 'generator.sh'\n\
         [[groups]]\nname = 'small'\ncases = ['1', '2']\npoints = 40\nscoring = 'per-case'\n\
         [[groups]]\nname = 'large'\npoints = 60\nhidden = true\n",
    );
    desk.write("submissions/accepted/sum.sh", SUM_SH).write("submissions/wrong_answer/small.sh", wrong);
    desk.write("class/ann.sh", SUM_SH).write("class/bo.sh", wrong).write("class/cy.sh", "echo oops >&2\nexit 3\n");
    desk.write("class/di.sh", "").write("roster.csv", "Name\nann\nbo\ncy\ndi\ned\n");
    desk
}

fn transcript(desk: &Desk, line: &str) -> String {
    let ran = desk.run(line);
    let code = ran.code.unwrap();
    redacted(&format!("$ judgekit {line}\nexit code {code}\n\n[stdout]\n{}\n[stderr]\n{}", ran.stdout, ran.stderr))
}

/// Each format gets a new folder and cache, so that none shows another's stored results.
fn in_every_format(name: &str, line: &str, prepare: impl Fn(&Desk)) {
    for format in ["table", "json", "csv", "junit"] {
        let desk = course();
        prepare(&desk);
        let shown = transcript(&desk, &format!("{line} --sandbox off -j 1 --format {format}"));
        insta::assert_snapshot!(format!("{name}-{format}"), shown);
    }
}

#[test]
fn test() {
    in_every_format("test", "test . class/bo.sh", |_| {});
}

#[test]
fn grade() {
    in_every_format("grade", "grade . class --roster roster.csv", |_| {});
}

#[test]
fn check() {
    in_every_format("check", "check .", |desk| _ = desk.write("cases/7.out", "7\n"));
}

#[test]
fn regen() {
    in_every_format("regen", "regen .", |desk| _ = desk.write("cases/2.out", "0\n").write("cases/3.in", "3 4\n"));
}

#[test]
fn generate() {
    in_every_format("gen", "gen .", |desk| {
        _ = desk.write("problem.toml", desk.read("problem.toml") + "[recipes]\n9 = '1 9'")
    });
}

#[test]
fn stress() {
    in_every_format("stress", "stress . class/bo.sh", |_| {});
}

#[test]
fn merge() {
    let desk = course();
    for part in 1..=2 {
        desk.run(&format!("grade . class --sandbox off --shard {part}/2 --report {part}.json")).exits(0);
    }
    for format in ["table", "json", "csv", "junit"] {
        let shown = transcript(&desk, &format!("merge 1.json 2.json --format {format}"));
        insta::assert_snapshot!(format!("merge-{format}"), shown);
    }
}

#[test]
fn feedback() {
    let desk = course();
    desk.run("grade . class --feedback out").exits(0);
    let files =
        ["ann", "bo", "cy", "di"].map(|name| format!("[{name}.txt]\n{}", desk.read(&format!("out/{name}.txt"))));
    insta::assert_snapshot!(redacted(&files.join("\n")));
}

#[test]
fn init() {
    let desk = Desk::with_sums(2);
    let shown = transcript(desk.write("sum.sh", SUM_SH), "init cases --reference sum.sh --time-limit 1.5");
    insta::assert_snapshot!(format!("{shown}\n[problem.toml]\n{}", desk.read("cases/problem.toml")));
}

#[test]
fn the_built_in_problem() {
    let desk = Desk::new();
    let line = "test boj-2206 no.sh --case 'sample*' --sandbox off";
    insta::assert_snapshot!(transcript(desk.write("no.sh", "echo -1"), line));
}
