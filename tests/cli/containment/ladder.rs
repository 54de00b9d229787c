//! The choice of tier, and how it is reported.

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
