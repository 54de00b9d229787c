//! A limit or a load of the judge's own machine is never charged to a contestant, and never stored.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::containment::arena::{AUTO, Arena, Mode, OFF, tiers};
use crate::support::Ran;

const GRADE: &str = "grade cases misbehave -j1 --time-limit 60 --format json";

fn arenas() -> impl Iterator<Item = Arena> {
    tiers().into_iter().chain([OFF]).map(Arena::new)
}

#[test]
fn a_ulimit_that_a_program_meets_is_je_and_does_not_outlast_the_limit() {
    for (ulimit, order) in [
        ("ulimit -s 8192", "recurse 400000"),
        ("ulimit -v 200000", "big-stack 10"),
        ("ulimit -d 100000", "touch 120"),
        ("ulimit -t 2", "burn 2500"),
        ("ulimit -f 2048", "fill-scratch 8"),
    ] {
        for arena in arenas() {
            arena.cases(&[order, "nothing"], "done");
            let ran = arena.run_after(ulimit, GRADE).exits(3).earns("JE AC").says(&format!("`{}`", &ulimit[..9]));
            assert!(ran.submission()["score"].is_null());
            arena.run(GRADE).earns("AC AC");
        }
    }
}

#[test]
fn a_je_for_a_ulimit_still_tells_what_the_program_did() {
    let arena = Arena::new(AUTO);
    arena.cases(&["null", "read nothing"], "done");
    let ran = arena.run_after("ulimit -f 2048", GRADE).earns("JE JE");
    ran.says("the failure was: killed by SIGSEGV").says("the failure was: line 1, token 1");
}

#[test]
fn a_child_that_a_ulimit_kills_is_noticed_and_spoils_no_answer() {
    let arena = Arena::new(AUTO);
    arena.case(1, "burn-in-child 9000", "right").desk.write("a.sh", "echo $(while :; do :; done)");
    arena.run_after("ulimit -t 2", "test cases a.sh --time-limit 60 --format json").earns("JE").says("`ulimit -t`");
    arena.run_after("ulimit -t 2", "regen cases --reference misbehave --time-limit 60").exits(3).says("`ulimit -t`");
    assert_eq!(arena.desk.read("cases/1.out"), "right\n");
}

#[test]
fn a_soft_limit_is_lifted() {
    for arena in arenas() {
        arena.cases(&["recurse 400000", "big-stack 10", "fill-scratch 8"], "done");
        arena.run_after("ulimit -S -s 8192 -v 200000 -f 2048", GRADE).earns("AC AC AC");
    }
}

#[test]
fn a_failure_that_no_ulimit_explains_is_still_the_programs() {
    let arena = Arena::new(AUTO);
    arena.cases(&["abort", "touch 100", "read nothing", "burn 20000", "null"], "done");
    arena.desk.write("a.c", "int main() { cannot allocate memory; }");
    arena.run_after("ulimit -v 16000000", "test cases misbehave --case 5 --format json").earns("RE");
    let ulimit = "ulimit -s 8192 -v 16000000 -t 100";
    arena.run_after(ulimit, "test cases misbehave --memory-limit 32 --case '[123]' --format json").earns("RE MLE WA");
    arena.run_after(ulimit, "test cases misbehave --time-limit 0.1 --case 4 --format json").earns("TLE");
    assert_eq!(arena.run_after(ulimit, "test cases a.c --format json").submission()["verdict"], "CE");
}

#[test]
fn a_cap_on_processes_is_je() {
    // The cap does not bind root.
    let as_nobody = rustix::process::geteuid().is_root();
    let arena = Arena::new(Mode { as_nobody, ..AUTO });
    arena.cases(&["need-processes 200", "nothing"], "done");
    let count = "$(($(cat /proc/[0-9]*/task/*/status 2>/dev/null | grep -c \"^Uid:.$UID\\b\") + 100))";
    arena.run_after(&format!("ulimit -u {count}"), GRADE).exits(3).earns("JE AC").says("`ulimit -u`");
    arena.run(GRADE).earns("AC AC");
}

/// A language whose compiler is this shell line.
fn with_compiler(arena: &Arena, line: &str) {
    let language =
        format!("[languages.x]\nextensions = ['x']\ncompile = ['bash', '-c', '{line}']\nrun = ['echo', 'done']");
    arena.case(1, "", "done").desk.write("cases/languages.toml", language).write("a.x", "text");
}

#[test]
fn a_compiler_that_meets_a_ulimit_is_je() {
    let arena = Arena::new(AUTO);
    with_compiler(&arena, "dd if=/dev/zero of=/dev/null bs=300M count=1");
    let ran = arena.run_after("ulimit -v 250000", "grade cases a.x -j1 --format json").exits(3).says("`ulimit -v`");
    assert_eq!(ran.submission()["verdict"], "JE");
    arena.run("grade cases a.x --format json").earns("AC");
}

#[test]
fn a_stored_compile_error_goes_with_fresh() {
    let arena = Arena::new(AUTO);
    with_compiler(&arena, "od -An -N8 -tx8 /dev/urandom; exit 1");
    let message =
        |flags: &str| arena.run(&format!("grade cases a.x --format json {flags}")).submission()["message"].clone();
    let first = message("");
    assert_eq!(message(""), first);
    assert_ne!(message("--fresh"), first);
}

#[test]
fn a_tle_on_a_busy_machine_says_so_and_is_tried_again() {
    let arena = Arena::new(AUTO);
    arena.cases(&["burn 20000", "nothing"], "done");
    let grade = |flags: &str| arena.run(&format!("grade cases misbehave -j1 --time-limit 0.5 {flags}"));
    let is_done = AtomicBool::new(false);
    let [first, second] = std::thread::scope(|scope| {
        for _ in 0..4 * std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let runs = std::panic::catch_unwind(|| [grade(""), grade("--format json")]);
        is_done.store(true, Ordering::Relaxed);
        runs.unwrap()
    });
    first.says("1 TLE measured on a busy machine");
    let second = second.earns("TLE AC").says("other work kept the machine busy");
    let [slow, quick] = [1, 2].map(|number| second.numbered_case(number));
    assert!(slow["busy_machine"] == true && slow["reused"].is_null() && quick["reused"] == true, "{slow}");
}

#[test]
#[ignore = "needs an idle machine of its own: .ci/kernels"]
fn a_tle_beside_the_judges_own_jobs_is_stored() {
    let arena = Arena::new(AUTO);
    arena.cases(&["burn 20000"; 3], "done");
    let grade = || arena.run("grade cases misbehave -j2 --time-limit 1 --format json").earns("TLE TLE TLE");
    assert!(!grade().stdout.contains("busy"));
    assert_eq!(grade().stdout.matches(r#""reused": true"#).count(), 3);
}

/// Grades the fixture in a new control group with this setting.
fn in_cgroup(arena: &Arena, setting: &str, value: &str) -> Ran {
    let top = std::env::var("JUDGEKIT_TEST_CGROUP").expect("a control group that the tests may write in");
    let group = tempfile::tempdir_in(top).unwrap().keep();
    fs::write(group.join(setting), value).unwrap();
    let ran = arena.run_after(&format!("echo $$ >{}/cgroup.procs", group.display()), GRADE);
    fs::remove_dir(group).unwrap();
    ran
}

#[test]
#[ignore = "writes to control groups: .ci/kernels"]
fn a_cgroups_caps_on_memory_and_processes_are_je() {
    for arena in arenas() {
        arena.cases(&["touch 200", "nothing", "abort"], "done");
        in_cgroup(&arena, "memory.max", "100M").exits(3).earns("JE AC RE").says("capped at 100 MiB of memory");
        arena.run(GRADE).earns("AC AC RE");
        arena.cases(&["need-processes 100", "nothing", "nothing"], "done");
        in_cgroup(&arena, "pids.max", "60").exits(3).earns("JE AC AC").says("capped at 60 processes");
    }
}

#[test]
fn an_input_file_takes_no_scratch_space_from_the_program_unless_it_cannot_fit() {
    for arena in tiers().into_iter().map(Arena::new) {
        arena.cases(&["", ""], "done").desk.write("a.sh", "head -c 240M /dev/zero >copy && echo done");
        for (name, mebibytes) in [("cases/1.in", 32), ("cases/2.in", 257)] {
            File::create(arena.at(name)).unwrap().set_len(mebibytes << 20).unwrap();
        }
        let ran = arena.run("test cases a.sh --input-file in.txt -j1 --time-limit 60 --format json").earns("AC JE");
        ran.says("the input file in.txt (257 MiB) does not fit in the scratch space of 256 MiB");
    }
}
