//! The choice of tier, and how it is reported.

use std::os::unix::process::CommandExt;

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::arena::{AUTO, Arena, LANDLOCK, Mode, NAMESPACES, OFF, tiers};
use crate::support::Ran;

/// The limit belongs to the new user namespace, so nothing outside it is touched.
const NO_NAMESPACES: &str = "echo 0 >/proc/sys/user/max_user_namespaces && exec \"$@\"";
/// As in a container: namespaces can be made, but a partly covered `/proc` cannot be mounted again.
const COVERED_PROC: &str = "mount -t tmpfs none /proc/sys && exec \"$@\"";

fn on_weaker_machine(script: &str, mode: Mode, line: &str) -> Ran {
    let arena = Arena::new(mode);
    arena.cases(&["nothing"; 3], "done");
    arena.complete(&mut arena.wrapped(&["unshare", "-Urm", "sh", "-c", script, "sh"], line))
}

#[track_caller]
fn assert_tier(ran: Ran, tier: &str) {
    let ran = ran.exits(0).earns("AC AC AC");
    let (report, is_weak) = (ran.report(), tier != "namespaces");
    assert_eq!(report["sandbox"], tier);
    assert_eq!(report["sandbox_warning"].is_string(), is_weak);
    assert_eq!(ran.stderr.matches("warning").count(), usize::from(is_weak), "{}", ran.stderr);
}

const TEST: &str = "test cases misbehave --format json";

#[test]
fn each_tier_is_named_and_a_weak_one_warns_once() {
    for mode in tiers().into_iter().chain([OFF]) {
        let ran = Arena::new(mode).cases(&["nothing"; 3], "done").judge("-j2");
        assert_tier(ran, if mode == OFF { "limits" } else { mode.sandbox });
    }
}

#[test]
fn the_strongest_tier_that_works_is_chosen() {
    if !NAMESPACES.is_available() || !LANDLOCK.is_available() {
        return;
    }
    assert_tier(on_weaker_machine("exec \"$@\"", AUTO, TEST), "namespaces");
    assert_tier(on_weaker_machine(NO_NAMESPACES, AUTO, TEST), "landlock");
    assert_tier(on_weaker_machine(COVERED_PROC, AUTO, TEST), "landlock");
    assert_tier(on_weaker_machine(NO_NAMESPACES, Mode { landlock_abi: Some("0"), ..AUTO }, TEST), "limits");
}

#[test]
fn require_takes_either_tier_and_refuses_to_run_without() {
    if !NAMESPACES.is_available() || !LANDLOCK.is_available() {
        return;
    }
    let require = Mode { sandbox: "require", ..AUTO };
    assert_tier(on_weaker_machine(NO_NAMESPACES, require, TEST), "landlock");
    let refused = on_weaker_machine(NO_NAMESPACES, Mode { landlock_abi: Some("0"), ..require }, TEST);
    assert_eq!(refused.exits(3).says("cannot create namespaces").says("no Landlock").stdout, "");
    on_weaker_machine(NO_NAMESPACES, NAMESPACES, TEST).exits(3).says("cannot create namespaces");
}

#[test]
fn auto_takes_the_strongest_tier_that_this_machine_has() {
    let best = tiers().first().map_or("limits", |mode| mode.sandbox);
    assert_tier(Arena::new(AUTO).cases(&["nothing"; 3], "done").judge(""), best);
}

/// Kills whoever makes one of these calls, as a service manager's filter does.
fn with_fatal_calls(calls: &[libc::c_long]) -> Ran {
    let calls = calls.iter().map(|&call| (call, Vec::new())).collect();
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    under_filter(SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::KillProcess, architecture).unwrap())
}

fn under_filter(filter: SeccompFilter) -> Ran {
    let (arena, program) = (Arena::new(AUTO), BpfProgram::try_from(filter).unwrap());
    let mut command = arena.cases(&["nothing"], "done").command(TEST);
    // SAFETY: installing a filter takes two system calls, and allocates nothing.
    unsafe {
        command.pre_exec(move || seccompiler::apply_filter(&program).map_err(|_| std::io::Error::last_os_error()))
    };
    arena.complete(&mut command)
}

#[test]
fn a_tier_that_crashes_is_named_with_its_cause_and_never_leads_to_no_containment() {
    const CAUSE: &str = "tier failed: a worker died: killed by SIGSYS";
    let refused = with_fatal_calls(&[libc::SYS_unshare, libc::SYS_landlock_create_ruleset]).exits(3);
    assert_eq!(
        refused.says(&format!("namespaces {CAUSE}")).says(&format!("landlock {CAUSE}")).says("--sandbox off").stdout,
        ""
    );
    if LANDLOCK.is_available() {
        let ran = with_fatal_calls(&[libc::SYS_unshare]).exits(0).says(&format!("warning: the namespaces {CAUSE}"));
        assert_eq!(ran.report()["sandbox"], "landlock");
    }
}

#[test]
fn a_run_without_containment_says_so_in_its_summary_and_in_every_report() {
    for mode in tiers().into_iter().take(1).chain([OFF]) {
        let arena = Arena::new(mode);
        arena.case(1, "", "1").desk.write("class/a.sh", "echo 1");
        let flags = "--reference class/a.sh -q";
        for line in [
            "test cases class/a.sh",
            "regen cases",
            "check cases",
            "stress cases class/a.sh --generator class/a.sh --seconds 0.01",
        ] {
            let ran = arena.run(&format!("{line} {flags}")).exits(0);
            assert_eq!(ran.stdout.ends_with("; not contained\n"), mode == OFF, "{}", ran.stdout);
        }
        arena.run("grade cases class --report r.json").exits(0);
        for format in ["table", "json", "junit", "csv", "markdown", "html"] {
            let ran = arena.desk.run(&format!("merge r.json --format {format}")).exits(0);
            assert_eq!(ran.stdout.contains("not contained"), mode == OFF, "{}", ran.stdout);
        }
    }
}

#[test]
fn a_class_runs_without_containment_only_on_request() {
    if !NAMESPACES.is_available() {
        return;
    }
    let (bare, line) = (Mode { landlock_abi: Some("0"), ..AUTO }, "grade cases misbehave --format json");
    assert_eq!(on_weaker_machine(NO_NAMESPACES, bare, line).exits(3).says("--sandbox off").stdout, "");
    on_weaker_machine(NO_NAMESPACES, bare, &format!("{line} --list")).exits(0);
    on_weaker_machine(NO_NAMESPACES, OFF, line).exits(0).earns("AC AC AC");
}

#[test]
fn a_kernel_without_a_call_that_every_tier_needs_is_named() {
    let refuse = |call: libc::c_long, rules, errno: i32| {
        let (refusal, architecture) = (SeccompAction::Errno(errno as u32), std::env::consts::ARCH.try_into().unwrap());
        under_filter(SeccompFilter::new([(call, rules)].into(), SeccompAction::Allow, refusal, architecture).unwrap())
    };
    refuse(libc::SYS_memfd_create, Vec::new(), libc::ENOSYS).exits(3).says("memfd_create").says("WSL1");
    let option =
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::PR_SET_CHILD_SUBREAPER as u64);
    let rule = SeccompRule::new(vec![option.unwrap()]).unwrap();
    refuse(libc::SYS_prctl, vec![rule], libc::EINVAL).exits(3).says("PR_SET_CHILD_SUBREAPER").says("gVisor");
}
