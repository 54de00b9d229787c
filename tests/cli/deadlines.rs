//! `--due`: a class of git repositories.

use std::process::Command;

use crate::support::{Desk, SUM_SH, have};

const HALF_RIGHT: &str = "echo 11\n";
const WRONG: &str = "echo 0\n";
const GRADE: &str = "grade cases s --due 2026-03-08T23:59Z --report g.csv";

fn git(desk: &Desk, repository: &str, day: u32, script: &str) -> String {
    let date = format!("2026-03-{day:02}T10:00:00Z");
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(desk.path(repository));
    shell.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
    for role in ["AUTHOR", "COMMITTER"] {
        let values = [("DATE", &*date), ("NAME", "s"), ("EMAIL", "s@example.org")];
        shell.envs(values.map(|(key, value)| (format!("GIT_{role}_{key}"), value)));
    }
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Commits `a.sh` on a day of March, and returns the commit's id.
pub fn commit(desk: &Desk, repository: &str, day: u32, program: &str) -> String {
    desk.write(&format!("{repository}/a.sh"), program);
    let script = "[ -d .git ] || git init -qb main; git add -A; git commit -qm work; git rev-parse HEAD";
    git(desk, repository, day, script).trim().into()
}

#[test]
fn the_last_commit_counts_only_with_a_penalty_or_an_excuse_and_only_if_it_earns_more() {
    if !have(&["git"]) {
        return;
    }
    let desk = Desk::with_sums(2);
    let mut ids = Vec::new();
    for (student, early, late) in [("ann", SUM_SH, WRONG), ("bo", HALF_RIGHT, SUM_SH), ("cy", WRONG, HALF_RIGHT)] {
        ids.push([(8, early), (12, late)].map(|(day, program)| commit(&desk, &format!("s/{student}"), day, program)));
    }
    commit(&desk, "s/di", 9, SUM_SH);
    desk.write("s/ann/a.sh", "not committed").write("a.csv", "name,late\nbo,excused\n");
    let before = desk.everything("s");
    for (flags, scores) in [
        ("", "100|, 50|, 0|, 0|"),
        ("--late-penalty 25%", "100|, 75|late, 37.5|late, 75|late"),
        ("--late-penalty 50%", "100|, 50|, 25|late, 50|late"),
        ("--adjust a.csv", "100|, 100|late, 0|, 0|"),
    ] {
        desk.run(&format!("{GRADE} {flags}")).exits(0);
        assert_eq!(desk.cells("g.csv", "score late"), scores, "{flags}");
        // Whatever the report was made with, `merge` arrives at the same.
        let made_with = if flags.contains("penalty") { "--late-penalty 1%" } else { "" };
        desk.run(&format!("{GRADE} {made_with} --report r.json")).exits(0);
        desk.run(&format!("merge r.json {flags} --report g.csv")).exits(0);
        assert_eq!(desk.cells("g.csv", "score late"), scores, "merge {flags}");
    }
    for part in 1..=2 {
        desk.run(&format!("{GRADE} --shard {part}/2 --report {part}.json")).exits(0);
    }
    desk.run("merge 1.json 2.json --late-penalty 25% --feedback out --report g.csv").exits(0);
    assert!(desk.cells("g.csv", "commit").starts_with(&format!("{}, {}", ids[0][0], ids[1][1])));
    let on_time = format!("Commit:  {} of 2026-03-08 10:00:00 +00:00,\n         the last by the", &ids[0][0][..10]);
    assert!(desk.read("out/ann.txt").contains(&on_time) && desk.read("out/bo.txt").contains(&ids[1][1][..10]));

    // A penalty would cost Bo more of his marks than the fix earns.
    desk.write("m.csv", "name,report\nbo,200\ncy,0\n");
    desk.run("merge 1.json 2.json --late-penalty 25% --manual report=200 --marks m.csv --report g.csv")
        .exits(0)
        .says("bo: with their marks, the commit by the deadline earns more");
    assert_eq!(desk.cells("g.csv", "score"), ", 250, 37.5, ");
    assert_eq!(desk.everything("s"), before);
}

#[test]
fn one_commit_counts_for_a_whole_assignment() {
    if !have(&["git"]) {
        return;
    }
    let desk = Desk::with_sums(2);
    desk.write("hw/a/problem.toml", "cases = '../../cases'\npoints = 40");
    desk.write("hw/b/problem.toml", "cases = '../../cases'\npoints = 60");
    for (student, early) in [("s/ann", SUM_SH), ("s/bo", WRONG)] {
        commit(&desk, student, 7, early);
        desk.write(&format!("{student}/b.sh"), SUM_SH);
        commit(&desk, student, 10, WRONG);
    }
    desk.write("a.csv", "name,problem,late\nann,b,excused\n");
    for (flags, scores) in [("--late-penalty 50%", "40|40|0, 30|0|30"), ("--adjust a.csv", "100|40|60, 0|0|0")] {
        desk.run(&format!("{} {flags}", GRADE.replace("cases", "hw"))).exits(0);
        assert_eq!(desk.cells("g.csv", "score a b"), scores);
    }
}

#[test]
fn nothing_of_a_repositorys_settings_runs_or_changes_its_files() {
    if !have(&["git"]) {
        return;
    }
    let desk = Desk::with_sums(2);
    desk.write("s/ann/.gitattributes", "* filter=x diff=x export-ignore export-subst eol=crlf\n");
    commit(&desk, "s/ann", 7, SUM_SH);
    commit(&desk, "s/bo", 7, SUM_SH);
    let script = format!(
        "printf '#!/bin/sh\\ntouch {}\\n' > .git/x; chmod +x .git/x
         for hook in post-checkout reference-transaction post-index-change; do cp .git/x .git/hooks/$hook; done
         git config remote.origin.url ../ann; git config remote.origin.promisor true
         for key in filter.x.smudge diff.x.textconv core.pager gpg.program remote.origin.uploadpack core.fsmonitor
         do git config $key $PWD/.git/x; done",
        desk.path("ran").display()
    );
    git(&desk, "s/ann", 7, &script);
    git(&desk, "s/bo", 7, &format!("rm -f .git/objects/$(git rev-parse HEAD:a.sh | sed 's|..|&/|'); {script}"));
    desk.run(GRADE).exits(3).says("cannot read the repository s/bo");
    assert_eq!(desk.cells("g.csv", "verdict"), "AC, JE");
    assert!(!desk.path("ran").exists());
}

#[test]
fn a_history_that_does_not_show_the_work_at_the_deadline_gives_no_score() {
    if !have(&["git"]) {
        return;
    }
    let desk = Desk::with_sums(2);
    desk.write("s/plain/a.sh", SUM_SH);
    desk.run(GRADE.replace(" s ", " s --layout folders ").as_str()).exits(2).says("there is no .git folder in s/plain");
    commit(&desk, "s/backdated", 12, WRONG);
    commit(&desk, "s/backdated", 7, SUM_SH);
    commit(&desk, "s/merged", 6, HALF_RIGHT);
    git(&desk, "s/merged", 7, "git checkout -qb fix");
    commit(&desk, "s/merged", 7, SUM_SH);
    git(&desk, "s/merged", 12, "git checkout -q main; git merge -q --no-ff -m merge fix");
    git(&desk, "s", 12, "git clone -q --depth 1 file://$PWD/merged shallow; git init -q empty; touch empty/a.sh");
    desk.write("s/pointer/data.txt", "version https://git-lfs.github.com/spec/v1\n");
    commit(&desk, "s/pointer", 7, WRONG);
    let ran = desk.run(GRADE).exits(3).says("fetch --unshallow").says("is dated before the deadline, but builds");
    ran.says("not one git clone").says("only points to data.txt");
    assert_eq!(desk.cells("g.csv", "name score"), "backdated|, empty|0, merged|50, plain|, pointer|, shallow|");
    desk.write("a.csv", "name,late\nbackdated,excused\nplain,excused\nshallow,excused\n");
    desk.run(&format!("{GRADE} --adjust a.csv")).exits(3);
    assert_eq!(desk.cells("g.csv", "score"), "100, 0, 50, 100, , 100");
}

#[test]
fn a_repository_is_matched_by_the_whole_account_after_the_assignments_name() {
    let desk = Desk::with_sums(1);
    let roster = "Name,github_username\nAnn,test-1\nBo,@Bob\nCy,https://github.com/b-ob\nDi,kim\nEd,joe-bob\n";
    for account in ["test-1", "bob", "b-ob", "kim-2", "joe-bob"] {
        desk.write(&format!("s/linked-list-{account}/a.sh"), SUM_SH);
    }
    desk.write("r.csv", roster).run("grade cases s --roster r.csv --report r.json").exits(3);
    for command in ["merge r.json", "merge r.json --roster r.csv"] {
        desk.run(&format!("{command} --report g.csv")).exits(3);
        let rows = desk.cells("g.csv", "name roster_name verdict").replace("linked-list-", "");
        assert_eq!(rows, "Di|Di|JE, b-ob|Cy|AC, bob|Bo|AC, joe-bob|Ed|AC, kim-2||AC, test-1|Ann|AC");
    }
}

#[test]
fn a_late_pull_takes_nothing_from_what_was_pushed_in_time() {
    if !have(&["git"]) {
        return;
    }
    let desk = Desk::with_sums(2);
    commit(&desk, "laptop", 1, WRONG);
    commit(&desk, "s/bo", 1, WRONG);
    git(&desk, "s", 2, "git clone -q ../laptop ann; cd ann; touch notes.txt; git add -A; git commit -qm notes");
    commit(&desk, "laptop", 6, SUM_SH);
    git(&desk, "s/ann", 10, "git pull -q --no-rebase --no-edit");
    desk.run(GRADE).exits(0).says("commits after the deadline were left out\n  ann\n");
    assert_eq!(desk.cells("g.csv", "score"), "100, 0");
}

#[test]
fn an_unsure_commit_counts_unless_the_other_is_surely_better() {
    if !have(&["git"]) {
        return;
    }
    let desk = Desk::with_sums(10);
    commit(&desk, "s/ann", 7, "read a b; echo $((a == 1 ? 0 : a + b))");
    desk.write("s/bo/data.txt", "version https://git-lfs.github.com/spec/v1\n");
    commit(&desk, "s/bo", 7, WRONG);
    for student in ["s/ann", "s/bo"] {
        commit(&desk, student, 10, SUM_SH);
    }
    desk.write("a.csv", "name,late\nbo,excused\n");
    for (flags, scores) in [("", "90|WA, |JE"), ("--fail-fast", "0|WA, |JE"), ("--adjust a.csv", "90|WA, 100|AC")] {
        desk.run(&format!("{GRADE} --late-penalty 25% {flags} --sources all"));
        assert_eq!(desk.cells("g.csv", "score verdict"), scores, "{flags}");
    }
    assert_eq!(desk.read("all/bo (late commit)/a.sh"), SUM_SH);
}
