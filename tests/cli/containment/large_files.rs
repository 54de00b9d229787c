//! Large files, which the `namespaces` tier shows through an overlay, are to each run as fresh copies would be.

use super::arena::tiers;
use crate::support::{Desk, SUM_SH};

const CHECK: &str = "[ \"$(echo * data/*)\" = 'data data/big data/small' ] && [ $(cat data/small) = old ] || exit 1";

/// A kernel without this file system gives copies, as the other tests here require of it too.
fn has_overlay() -> bool {
    let known = std::fs::read_to_string("/proc/filesystems").unwrap_or_default();
    known.contains("overlay") && tiers().iter().any(|mode| mode.sandbox == "namespaces")
}

fn desk() -> Desk {
    let desk = Desk::with_sums(3);
    desk.write("data/big", vec![b'x'; 2 << 20]).write("data/small", "old\n");
    desk
}

#[test]
fn whatever_a_run_does_to_them_the_next_finds_them_as_they_were() {
    let desk = desk();
    for (name, deed) in [
        ("reads", ":"),
        ("adds", "echo note >new; mkdir folder; echo note >data/new"),
        ("appends", "echo note >>data/small"),
        ("removes", "rm -r data && mkdir data"),
        ("restores", "t=$(stat -c %y .); echo note >new; touch -d \"$t\" . || :"),
        ("moves", "mv data/small small; ln data/big link"),
        ("hides", "! { echo note >/tmp/.judgekit-overlay/note; } 2>/dev/null"),
    ] {
        desk.write(&format!("class/{name}.sh"), format!("set -e\n{CHECK}\n{deed}\n{SUM_SH}"));
    }
    // An overlay refuses this call, and `mv` would hide that.
    let rename = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); \
                  return rename(\"data\", \"moved\") || !printf(\"%d\", a + b); }";
    desk.write("class/renames.c", rename).write("class/wrong.sh", "echo 0");
    for mode in tiers() {
        let ran = desk.json(&format!("grade cases class --files data -j1 --time-limit 20 --sandbox {}", mode.sandbox));
        let verdicts = crate::support::column(&ran.submissions(), "verdict");
        assert_eq!(verdicts.join(" "), "AC AC AC AC AC AC AC AC WA", "{}", ran.stdout);
    }
    assert_eq!(desk.read("data/small"), "old\n");
}

#[test]
fn a_cases_own_files_lie_over_them_and_they_over_the_programs() {
    let desk = desk();
    desk.write("cases/2.files/data/small", "new\n").write("work/data/small", "own\n").write("work/out.txt", "stale\n");
    desk.write("work/main.sh", "[ -s data/big ] && cat data/small");
    desk.write_all(&[("cases/1.out", "old\n"), ("cases/2.out", "new\n"), ("cases/3.out", "old\n")]);
    for mode in tiers() {
        let line = format!("test cases work --files data -j1 --time-limit 20 --sandbox {}", mode.sandbox);
        assert_eq!(desk.json(&line).verdicts(), "AC AC AC");
    }
    // The program's own copy of the output file must not pass for its work.
    desk.write("work/out.txt", "old\n");
    assert_eq!(desk.json("test cases work --files data --output-file out.txt --time-limit 20").verdicts(), "WA WA WA");
}

#[test]
fn they_are_not_copied_for_each_run() {
    let desk = desk();
    desk.write("a.sh", format!("stat -f -c %T . >&2\n{SUM_SH}"));
    if has_overlay() {
        desk.run("test cases a.sh --files data -v --time-limit 20").exits(0).says("overlay");
    }
}

#[test]
fn a_program_that_passes_by_chance_gets_no_second_try() {
    if !has_overlay() {
        return;
    }
    let desk = desk();
    // The worker numbers its runs, so this fails on the first alone. The run with copies has another worker.
    let flaky = "[ $$ = 2 ] && stat -f -c %T . | grep -q overlay && exit 1";
    desk.write("a.sh", format!("{flaky}\n{SUM_SH}"));
    assert_eq!(desk.json("test cases a.sh --files data -j1 --time-limit 20").verdicts(), "RE AC AC");
}
