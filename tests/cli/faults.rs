//! Whatever befalls the judge or the machine ends in a right result or a clear JE.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use rustix::process::Signal;

use crate::containment::arena::{AUTO, Arena, LANDLOCK, NAMESPACES, OFF};
use crate::containment::arena::{eventually, parent_of, signal, tiers, tiers_and_users};
use crate::support::{Ran, column, zip};

const PATIENT: &str = "-j1 --time-limit 60";
const SAYS_DONE: &str = "int puts(const char *);\nint main() { puts(\"done\"); }";

fn arenas() -> impl Iterator<Item = Arena> {
    tiers_and_users().into_iter().chain([OFF]).map(Arena::new)
}

#[test]
fn an_interruption_reports_what_is_known() {
    for interruption in [Signal::INT, Signal::TERM, Signal::HUP] {
        for arena in arenas() {
            let judge = arena.cases(&["nothing", "park", "nothing"], "done").start(PATIENT);
            arena.parked::<1>();
            signal(judge.id(), interruption);
            let ran = arena.finish(judge).exits(130).earns("AC SKIP SKIP");
            assert!(ran.report()["interrupted"] == true && ran.submission()["score"].is_null());
        }
    }
}

#[test]
fn a_hangup_writes_the_reports_and_leaves_no_copy_of_the_class_but_nohup_ignores_it() {
    for (wrapper, code, verdict) in [(&[][..], 130, "SKIP"), (&["nohup"], 0, "AC")] {
        let arena = Arena::new(AUTO);
        arena.case(1, "park", "done");
        let judge = arena.wrapped(wrapper, &format!("grade cases misbehave {PATIENT} --report g.csv")).spawn().unwrap();
        let [parked] = arena.parked();
        signal(judge.id(), Signal::HUP);
        if code == 0 {
            signal(parked, Signal::USR1);
        }
        arena.finish(judge).exits(code);
        assert!(arena.desk.read("g.csv").contains(&format!("misbehave,,,,{verdict},")));
    }
}

#[test]
fn nothing_runs_on_after_the_judge_is_killed() {
    for arena in arenas() {
        let mut judge = arena.cases(&["park", "park"], "done").start("-j2 --time-limit 60");
        arena.parked::<2>();
        judge.kill().unwrap();
        judge.wait().unwrap();
        eventually("nothing is left", || arena.leftovers().is_empty().then_some(()));
    }
}

#[test]
fn a_dead_worker_costs_one_je_and_no_score() {
    for arena in arenas() {
        let judge = arena.cases(&["park", "nothing"], "done").start(PATIENT);
        let [parked] = arena.parked();
        signal(parent_of(parked), Signal::KILL);
        let ran = arena.finish(judge).exits(3).earns("JE AC").says("a worker died: killed by SIGKILL");
        assert!(ran.submission()["score"].is_null());
    }
}

#[test]
fn a_run_killed_from_outside_is_rerun() {
    for arena in tiers().into_iter().map(Arena::new) {
        let judge = arena.case(1, "park", "done").start(PATIENT);
        let [first] = arena.parked();
        signal(first, Signal::KILL);
        let [second] = eventually("the rerun starts", || Some(arena.parked()).filter(|now| *now != [first]));
        signal(second, Signal::USR1);
        assert_eq!(arena.finish(judge).earns("AC").numbered_case(1)["rerun"], true);
    }
}

#[test]
fn a_case_that_vanishes_is_je() {
    let arena = Arena::new(AUTO);
    let judge = arena.cases(&["park", "nothing", "nothing", "nothing"], "done").start(PATIENT);
    let [parked] = arena.parked();
    for name in ["cases/2.in", "cases/3.out"] {
        fs::remove_file(arena.at(name)).unwrap();
    }
    signal(parked, Signal::USR1);
    arena.finish(judge).exits(3).earns("AC JE JE AC").says("2.in").says("3.out");
}

/// Runs `script` with a small file system of its own over `folder`; `"$@"` in it is the judge.
fn with_small_disk(arena: &Arena, folder: &str, script: &str, line: &str) -> Command {
    let script = format!("mkdir -p {folder} && mount -t tmpfs -o size=256k none {folder} || exit 99\n{script}");
    arena.wrapped(&["unshare", "-Urm", "sh", "-c", &script, "sh"], line)
}

fn on_small_disk(arena: &Arena, folder: &str, script: &str, line: &str) -> Ran {
    arena.complete(&mut with_small_disk(arena, folder, script, line))
}

#[test]
fn a_full_temporary_folder_is_not_the_contestants_fault() {
    if !NAMESPACES.is_available() || !LANDLOCK.is_available() {
        return;
    }
    for (mode, verdicts) in [(NAMESPACES, "AC AC"), (LANDLOCK, "JE AC")] {
        let arena = Arena::new(mode);
        arena.cases(&["need-scratch 8", "nothing"], "done");
        on_small_disk(&arena, "../tmp", "\"$@\"", "test cases misbehave -j1 --format json").earns(verdicts);
    }
}

#[test]
fn an_output_that_fills_the_disk_is_je_and_its_space_comes_back() {
    if !NAMESPACES.is_available() {
        return;
    }
    for arena in tiers().into_iter().map(Arena::new) {
        arena.cases(&["flood 1", "park"], "done");
        let line = format!("test cases misbehave {PATIENT} --output-limit 1GiB --format json");
        let judge = with_small_disk(&arena, "../tmp", "exec \"$@\"", &line).spawn().unwrap();
        let [parked] = arena.parked();
        let disk = format!("/proc/{}/root{}", judge.id(), arena.temporary().display());
        eventually("the output is freed", || (rustix::fs::statvfs(&disk).unwrap().f_bavail > 0).then_some(()));
        signal(parked, Signal::USR1);
        arena.finish(judge).exits(3).earns("JE AC").says("is full");
    }
}

#[test]
fn a_full_cache_is_never_a_compile_error() {
    if !NAMESPACES.is_available() {
        return;
    }
    for free_kib in [0, 8] {
        let arena = Arena::new(AUTO);
        arena.case(1, "", "done").desk.write("a.c", SAYS_DONE);
        let script = format!(
            "head -c {}k /dev/zero >../cache/ballast\n\"$@\" >first.json\nrm ../cache/ballast\n\"$@\"",
            256 - free_kib
        );
        on_small_disk(&arena, "../cache", &script, "test cases a.c --format json").earns("AC");
        let first = Ran { code: None, stdout: arena.desk.read("first.json"), stderr: String::new() };
        assert_eq!(first.submission()["verdict"], "JE", "{first:?}");
    }
}

#[test]
fn a_report_on_a_full_disk_is_not_half_written() {
    if !NAMESPACES.is_available() {
        return;
    }
    let arena = Arena::new(AUTO);
    arena.case(1, "nothing", "done");
    let script = "echo old >out/r.json\nhead -c 252k /dev/zero >out/ballast\n\
        \"$@\"\ncode=$?\n{ ls -A out; cat out/r.json; } >after\nexit $code";
    on_small_disk(&arena, "out", script, "test cases misbehave --report out/r.json").exits(3).says("r.json");
    assert_eq!(arena.desk.read("after"), "ballast\nr.json\nold\n");
}

#[test]
fn an_unwritable_cache_costs_only_a_warning() {
    for arena in tiers_and_users().into_iter().map(Arena::new) {
        fs::write(arena.desk.cache(), "a file, which stops root too").unwrap();
        arena.case(1, "nothing", "done").judge("").exits(0).earns("AC").says("cannot use the cache");
    }
}

#[test]
fn a_damaged_cache_is_repaired() {
    let arena = Arena::new(AUTO);
    arena.case(1, "", "done").desk.write("a.c", SAYS_DONE);
    arena.run("test cases a.c --format json").earns("AC");
    for only_programs in [true, false] {
        let files = walkdir::WalkDir::new(arena.desk.cache()).into_iter().flatten().filter(|e| e.file_type().is_file());
        let damaged = files.filter(|file| !only_programs || file.file_name() == "program");
        assert!(damaged.map(|file| fs::write(file.path(), "damage").unwrap()).count() > 0);
        arena.run("test cases a.c --format json").earns("AC");
    }
}

#[test]
fn deleting_the_cache_during_a_run_costs_no_verdict() {
    // The problem, its generated input, the reference's answer and the checker all lie in the cache.
    let problem: [(_, &[u8]); 6] = [
        ("problem.toml", b"checker = 'k.sh'\nreference = 'r.sh'\ngenerator = 'g.sh'\nrecipes = { 2 = '' }"),
        ("1.in", b"park\n"),
        ("1.out", b"done\n"),
        ("k.sh", b"cmp -s $2 $3"),
        ("r.sh", b"echo done"),
        ("g.sh", b"echo nothing"),
    ];
    for arena in arenas() {
        arena.desk.write("p.zip", zip(&problem)).write("a.sh", "echo done").write("z.sh", "echo done #");
        arena.desk.write("y.sh", "echo wrong");
        let judge =
            arena.command(&format!("grade p.zip a.sh misbehave y.sh z.sh {PATIENT} --format json")).spawn().unwrap();
        let [first] = arena.parked();
        fs::remove_dir_all(arena.desk.cache()).unwrap();
        signal(first, Signal::USR1);
        let [second] = eventually("it gets another turn", || Some(arena.parked()).filter(|now| *now != [first]));
        signal(second, Signal::USR1);
        assert_eq!(column(&arena.finish(judge).exits(0).submissions(), "verdict"), ["AC", "AC", "WA", "AC"]);
    }
}

#[test]
fn damage_to_the_cache_during_a_run_costs_no_verdict_then_or_later() {
    let problem: [(_, &[u8]); 6] = [
        ("problem.toml", b"checker = 'k.sh'"),
        ("k.sh", b"cmp -s $2 $3"),
        ("1.in", b"park\n"),
        ("1.out", b"done\n"),
        ("2.in", b"nothing\n"),
        ("2.out", b"wrong\n"),
    ];
    let modes = crate::containment::arena::tiers().into_iter();
    for (mode, name) in modes.flat_map(|mode| [(mode, "k.sh"), (mode, "1.out")]) {
        let arena = Arena::new(mode);
        arena.desk.write("p.zip", zip(&problem));
        let judge = arena.command(&format!("grade p.zip misbehave {PATIENT} --format json")).spawn().unwrap();
        let [first] = arena.parked();
        let files = walkdir::WalkDir::new(arena.desk.cache()).into_iter().flatten();
        assert!(
            files.filter(|file| file.file_name() == name).map(|file| fs::write(file.path(), "").unwrap()).count() > 0
        );
        signal(first, Signal::USR1);
        // The damaged answer fails the first run, which `landlock` then repeats under supervision.
        let (turns, mut last) = (if mode.sandbox == "landlock" && name == "1.out" { 2 } else { 1 }, first);
        for _ in 0..turns {
            [last] = eventually("it gets another turn", || Some(arena.parked()).filter(|now| *now != [last]));
            signal(last, Signal::USR1);
        }
        arena.finish(judge).exits(0).earns("AC WA");
    }
}

#[test]
fn a_build_that_met_a_full_disk_is_no_compile_error() {
    let arena = Arena::new(AUTO);
    arena.case(1, "", "done").desk.write("s/kim.sh", "echo done");
    let build = "--build 'echo cp: No space left on device; false' --run 'sh kim.sh'";
    let ran = arena.run(&format!("grade cases s {build} --format json")).exits(3).says("was full");
    assert_eq!(ran.standings(), "kim JE");
}

#[test]
fn a_noexec_cache_is_named() {
    if NAMESPACES.is_available() {
        let arena = Arena::new(AUTO);
        arena.case(1, "", "done").desk.write("a.c", SAYS_DONE);
        let script = "mkdir ../cache && mount -t tmpfs -o noexec none ../cache && exec \"$@\"";
        let mut command = arena.wrapped(&["unshare", "-Urm", "sh", "-c", script, "sh"], "test cases a.c --format json");
        arena.complete(&mut command).exits(3).earns("JE").says("mounted noexec").says("JUDGEKIT_CACHE_DIR");
    }
}

#[test]
fn judges_can_share_a_cache() {
    let arena = Arena::new(AUTO);
    arena.cases(&[""; 4], "done").desk.write("a.c", SAYS_DONE);
    let judges = [(); 3].map(|()| arena.command("test cases a.c --cache-limit 1B --format json").spawn().unwrap());
    for judge in judges {
        Ran::from(judge.wait_with_output().unwrap()).exits(0).earns_throughout("AC");
    }
    assert_eq!(arena.leftovers(), [""; 0]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let arena = Arena::new(AUTO);
    arena.cases(&["controls 0", "controls 1"], "done");
    arena.desk.write("cases/\x1b[2Jx.in", "nothing \x1b[2J\n").write("cases/\x1b[2Jx.out", "\x07other\n");
    arena.desk.write("cases/\x1b[2Jorphan.out", "").write("\x1b[2Ja.c", "#error \x1b[2J\x07\nint main() {}");
    for (solution, code) in [("misbehave", 1), ("'\x1b[2Ja.c'", 1), ("'\x1b[2Jmissing.c'", 2)] {
        // With colours off, escape sequences would be stripped on the way out whoever wrote them.
        let ran = arena.run(&format!("test cases {solution} -v --color always")).exits(code);
        let shown = format!("{}{}", ran.stdout, ran.stderr);
        let plain = regex::regex!("\x1b\\[[0-9;]*m").replace_all(&shown, "");
        assert!(plain.contains("[2J") && !plain.contains(|c: char| c.is_control() && c != '\n'), "{plain:?}");
    }
}
