//! `test --watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Desk, SUM_SH, have};

/// What is printed at the start, and after each of these files is saved as editors do it.
fn rounds(desk: &Desk, line: &str, saves: &[(&str, &str)]) -> Vec<String> {
    let (reader, writer) = std::io::pipe().unwrap();
    let mut judge =
        desk.command(line).stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let mut lines = BufReader::new(reader).lines().map(Result::unwrap);
    let mut round = || lines.by_ref().take_while(|line| !line.starts_with("watching")).collect::<Vec<_>>().join("\n");
    let mut all = vec![round()];
    for (name, content) in saves {
        desk.write("../saving", content);
        std::fs::rename(desk.path("../saving"), desk.path(name)).unwrap();
        all.push(round());
    }
    rustix::process::kill_process(rustix::process::Pid::from_child(&judge), rustix::process::Signal::INT).unwrap();
    assert_eq!(judge.wait().unwrap().code(), Some(130));
    all
}

#[test]
fn a_save_is_judged_with_the_last_failure_first() {
    let desk = Desk::with_sums(3);
    desk.write("sol.sh", "read a b; echo $((a == 3 ? 0 : a + b))");
    let all = rounds(&desk, "test cases sol.sh --watch -j1", &[("sol.sh", SUM_SH)]);
    assert!(all[0].contains("2/3 passed"), "{all:?}");
    assert!(all[1].contains("3 failed last time; now AC") && all[1].contains("3/3 passed"), "{all:?}");
}

#[test]
fn a_header_that_appears_or_changes_and_a_new_case_are_noticed() {
    if have(&["gcc"]) {
        let desk = Desk::new();
        desk.write_all(&[("v/test/1.in", ""), ("v/test/1.out", "3"), ("lib/other.h", "")]);
        desk.write("v/a.c", "#include <stdio.h>\n#include \"../lib/n.h\"\nint main() { printf(\"%d\", N); }");
        let saves = [("lib/n.h", "#define N 2"), ("lib/n.h", "#define N 3"), ("v/test/2.in", "")];
        let all = rounds(&desk, "test v/a.c --watch", &saves);
        for (round, summary) in all.iter().zip(["CE  no case", "WA  0/1", "AC  1/1", "1 without an answer"]) {
            assert!(round.contains(summary), "{all:?}");
        }
    }
}
