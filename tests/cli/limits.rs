//! Time, memory and output limits. Programs burn a set amount of their own CPU clock, so load changes nothing.
#![cfg(target_os = "linux")]

use crate::containment::arena::{AUTO, Arena, Mode, OFF, tiers, tiers_and_users};
use crate::support::{Ran, column};

fn arenas() -> impl Iterator<Item = Arena> {
    tiers_and_users().into_iter().chain([OFF]).map(Arena::new)
}

fn flags(ran: &Ran, name: &str) -> Vec<bool> {
    column(ran.submission()["cases"].as_array().unwrap(), name).iter().map(|flag| flag == "true").collect()
}

#[test]
fn an_endless_loop_is_stopped_with_its_child_and_costs_only_its_case() {
    for arena in arenas() {
        arena.cases(&["burn 20000", "spin-with-child", "nothing", "nothing"], "done");
        let ran = arena.judge("-j1 --time-limit 300ms").exits(1).earns("TLE TLE AC AC").says("case 1: stopped after");
        assert_eq!(ran.submission()["score"], 50.0);
    }
}

#[test]
fn a_sleeper_is_called_idle() {
    std::thread::scope(|scope| {
        for arena in arenas() {
            scope.spawn(move || arena.case(1, "sleep", "done").judge("--time-limit 300ms").earns("TLE").says("idle"));
        }
    });
}

#[test]
fn the_time_of_children_counts_though_nobody_waits_for_them() {
    for arena in arenas() {
        arena.cases(&["burn-in-child 2000", "burn-in-ignored-child 2000", "burn-in-child 30"], "done");
        let ran = arena.judge("-j1 --time-limit 400ms").earns("TLE TLE AC");
        assert!(ran.numbered_case(3)["cpu_ms"].as_f64().unwrap() >= 30.0);
    }
}

#[test]
fn memory_is_summed_over_children_but_shared_pages_count_once() {
    for arena in arenas() {
        arena.cases(&["touch 400", "touch-in-children 24", "share-with-children 32", "touch 32", "nothing"], "done");
        arena.case(6, "touch-in-threads 24", "done");
        let ran = arena.judge("-j1 --memory-limit 64 --time-limit 20").earns("MLE MLE AC AC AC MLE");
        let mebibytes = |number| ran.numbered_case(number)["memory_kib"].as_u64().unwrap() >> 10;
        assert!((32..40).contains(&mebibytes(4)) && mebibytes(5) < 16, "{}", ran.stdout);
    }
}

#[test]
fn a_crash_names_its_signal_and_deep_recursion_is_no_crash() {
    for arena in arenas() {
        arena.cases(&["null", "abort", "recurse 1000000"], "done");
        arena.judge("--memory-limit 192 --time-limit 20").earns("RE RE AC").says("SIGSEGV").says("SIGABRT");
    }
}

#[test]
fn recursion_past_the_memory_limit_is_mle() {
    for mode in tiers() {
        Arena::new(mode).case(1, "recurse 100000000", "done").judge("--memory-limit 32 --time-limit 20").earns("MLE");
    }
}

#[test]
fn output_is_capped_to_the_byte_and_the_batch_goes_on() {
    for arena in arenas() {
        arena.cases(&["flood 300", "print 1025", "print 1024"], "done");
        arena.judge("-j1 --output-limit 1KiB --time-limit 20").earns("OLE OLE AC");
    }
}

#[test]
fn a_large_input_need_not_be_read() {
    for arena in arenas() {
        arena.case(1, &format!("nothing\n{}", "x".repeat(1 << 20)), "done").judge("").earns("AC");
    }
}

#[test]
fn a_compiler_that_hangs_gives_ce_with_that_reason() {
    const LANGUAGE: &str = "[languages.slow]\nname = 'Slow'\nextensions = ['slow']\ncompile_time = 1\n\
        compile = ['sleep', '60']\nrun = ['{dir}/program']\n";
    let hang = |mode: Mode| {
        let arena = Arena::new(mode);
        arena.case(1, "", "done").desk.write("slow.toml", LANGUAGE).write("a.slow", "text");
        let ran = arena.run("test cases a.slow --languages slow.toml --format json").says("compilation timed out");
        assert_eq!(ran.submission()["verdict"], "CE");
    };
    std::thread::scope(|scope| tiers().into_iter().for_each(|mode| _ = scope.spawn(move || hang(mode))));
}

#[test]
fn a_near_miss_is_rerun_and_a_near_pass_is_flagged_at_any_number_of_jobs() {
    for jobs in [1, 8] {
        let arena = Arena::new(AUTO);
        arena.cases(&["burn 1020", "burn 810", "burn 10"], "done");
        let ran = arena.judge(&format!("-j{jobs} --time-limit 1s")).earns("TLE AC AC").says("took 1.");
        assert_eq!(flags(&ran, "rerun"), [true, false, false]);
        assert_eq!(flags(&ran, "near_limit"), [false, true, false]);
        assert!(ran.numbered_case(1)["cpu_ms"].as_f64().unwrap() >= 1020.0);
    }
}

#[test]
fn a_hopeless_program_is_rerun_once_at_most() {
    for (jobs, reruns) in [(1, 0), (4, 1)] {
        let arena = Arena::new(AUTO);
        let ran = arena.cases(&["burn 20000"; 6], "done").judge(&format!("-j{jobs} --time-limit 50ms"));
        assert_eq!(flags(&ran.earns_throughout("TLE"), "rerun").iter().filter(|&&rerun| rerun).count(), reruns);
    }
}

#[test]
fn a_program_keeps_its_overtime_on_smaller_inputs_and_once_it_has_finished_a_case() {
    let stopped_cases = |inputs: &[&str]| {
        let arena = Arena::new(AUTO);
        let ran = arena.cases(inputs, "done").judge("-j1 --time-limit 1s").earns_throughout("TLE");
        let messages = column(ran.submission()["cases"].as_array().unwrap(), "message");
        messages.iter().map(|message| message.starts_with("stopped after")).collect::<Vec<_>>()
    };
    assert_eq!(stopped_cases(&["burn 9000", "burn 9000", "burn 1150"]), [true, true, true]);
    assert_eq!(stopped_cases(&["burn 20000", "burn 20000", "burn 1150", "burn 1150  "]), [true, true, false, false]);
}
