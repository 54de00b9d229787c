//! The same program gets the same grade, and is told what may make it vary.

use crate::support::{Desk, column, have};

fn outputs(desk: &Desk, program: &str, sandbox: &str) -> Vec<String> {
    let cases =
        desk.json(&format!("test cases {program} --time-limit 20 --sandbox {sandbox}")).submission()["cases"].clone();
    let details: Vec<_> = cases.as_array().unwrap().iter().map(|case| case["detail"].clone()).collect();
    let mut outputs = column(&details, "actual");
    outputs.dedup();
    outputs
}

#[test]
#[cfg(target_os = "linux")]
fn hashes_and_addresses_are_the_same_in_every_run() {
    if !have(&["gcc", "python3"]) {
        return;
    }
    let desk = Desk::with_sums(4);
    desk.write("a.py", "print(hash('a'))");
    desk.write(
        "a.c",
        "#include <stdio.h>\n#include <stdlib.h>\nint main() { int n; printf(\"%p %p %p\", &n, main, malloc(1)); }",
    );
    let may_fix_addresses =
        std::process::Command::new("setarch").args(["-R", "true"]).status().is_ok_and(|status| status.success());
    for mode in crate::containment::arena::tiers() {
        for program in ["a.py"].into_iter().chain(may_fix_addresses.then_some("a.c")) {
            let outputs = outputs(&desk, program, mode.sandbox);
            assert!(matches!(&outputs[..], [only] if only != "null"), "{program}: {outputs:?}");
        }
    }
}

#[test]
fn feedback_shows_the_warning_that_explains_a_failure() {
    if !have(&["gcc", "g++"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    let unset = "#include <stdio.h>\nint main() { int sum, unused; printf(\"%d \", sum); puts(\"FIN\"); }";
    desk.write("s/kim.c", unset)
        .write("s/twin.c", unset)
        .write("s/right.c", "int f() {}\nint main() { puts(\"11\"); }");
    desk.write("s/lee.cpp", "int twice(int n) { n *= 2; }\nint main() { __builtin_trap(); }");
    // This one compiles only with the warnings off.
    desk.write("s/narrow.cpp", "#include <cstdio>\n#pragma GCC diagnostic error \"-Wunused-variable\"\nint main() { int n; std::puts(\"11\"); }");
    for _ in ["judged", "stored"] {
        let ran = desk.json("grade cases s --feedback out").exits(0);
        assert_eq!(ran.standings(), "kim WA, lee RE, narrow AC, right AC, twin WA");
        let [kim, lee, twin, right] = ["kim", "lee", "twin", "right"].map(|name| desk.read(&format!("out/{name}.txt")));
        assert!(kim.contains("kim.c:2:") && kim.contains("uninitialized") && !kim.contains("unused"), "{kim}");
        assert!(
            twin.contains("twin.c:2:") && lee.contains("-Wreturn-type") && !right.contains("warning"),
            "{twin}{lee}{right}"
        );
    }
}

#[test]
fn a_warning_about_an_included_entry_has_its_own_name_and_no_value_of_the_driver() {
    if !have(&["gcc"]) {
        return;
    }
    let desk = Desk::with_sums(2);
    desk.write(
        "cases/driver.c",
        "#include \"f.c\"\nint main(int count, char **_) { return count > 1 ? f(70707) : 0; }",
    );
    desk.write("cases/problem.toml", "provide = 'driver.c'\nentry = 'f.c'\nhidden = '2'");
    desk.write("s/kim.c", "int a[3];\nstatic inline int f(int i) { return a[i]; }")
        .run("grade cases s --feedback out")
        .exits(0);
    let feedback = desk.read("out/kim.txt");
    assert!(feedback.contains("kim.c:2:") && !feedback.contains("70707"), "{feedback}");
}
