//! What a contestant has beside a source: scratch files, a generator, a contest's tool, a Cargo project.

use crate::containment::arena::tiers;
use crate::support::{Desk, Ran, SUM_SH, have};

#[test]
fn a_lone_pair_is_a_case_unless_the_program_wrote_it() {
    let desk = Desk::new();
    desk.write_all(&[("a.sh", SUM_SH), ("input.txt", "1 2\n"), ("output.txt", "4\n")]);
    assert_eq!(desk.json("test a.sh").exits(1).verdicts(), "WA");
    desk.run("check --solutions a.sh").exits(2).says("no cases lie with");
    desk.write("a.sh", "echo 4 | tee output.txt")
        .run("test a.sh")
        .exits(2)
        .says("nothing was compared")
        .says("add answer.txt");
    desk.write("a.sh", "echo 4").write("expected.txt", "3\n");
    assert_eq!(desk.json("test a.sh").verdicts(), "WA");
    desk.write_all(&[("a-1.in", "2 2\n"), ("a-1.out", "4\n")]);
    assert_eq!(desk.json("test a.sh").verdicts(), "AC");
}

#[test]
fn an_own_input_fails_only_by_a_crash_and_passes_for_no_answer() {
    let desk = Desk::with_sums(1);
    desk.write_all(&[
        ("a.sh", SUM_SH),
        ("cases/mine.in", "20 22\n"),
        ("wrong.sh", "echo 0"),
        ("b.sh", "read a b; [ $a != 20 ] && echo 11"),
    ]);
    desk.run("test cases a.sh").exits(0).says("42").says("AC  1/1 passed");
    desk.run("test cases a.sh --case mine").exits(0).says("nothing was compared");
    desk.run("test cases wrong.sh").exits(1);
    desk.run("test cases b.sh").exits(1).says("RE on mine");
    desk.run("grade cases a.sh").exits(2);
    desk.run("test cases a.sh --hidden mine").exits(2).says("has no answer file");
    std::fs::remove_file(desk.path("cases/1.out")).unwrap();
    desk.run("test cases a.sh").exits(2);
}

#[test]
fn an_input_whose_answer_is_misnamed_is_no_own_input() {
    let desk = Desk::with_sums(1);
    desk.write_all(&[("a.sh", SUM_SH), ("cases/2.in", "1 2\n"), ("cases/2.md", "notes"), ("cases/out.txt", "4\n")]);
    desk.run("test cases a.sh").exits(0);
    desk.write("cases/2.otu", "4\n").run("test a.sh").exits(2).says("if 2.otu is its answer");
}

#[test]
fn a_program_that_opens_a_file_is_told_the_flags_however_it_fails() {
    if !have(&["gcc", "python3"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    let c =
        |start: &str| format!("#include <stdio.h>\nint main() {{ int a = 0, b = 0; {start} printf(\"%d\", a + b); }}");
    let (both, scan) = ("--input-file cow.in --output-file cow.out", r#"scanf("%d %d", &a, &b);"#);
    for (name, code, flags) in [
        ("crash.py", "print(sum(map(int, open('cow.in').read().split())), file=open('cow.out', 'w'))".into(), both),
        (
            "joined.c",
            c(&format!(
                "\n#define TASK \"cow\"\nfreopen(TASK \".in\", \"r\", stdin); freopen(TASK \".out\", \"w\", stdout); {scan}"
            )),
            both,
        ),
        ("garbage.c", c(&format!(r#"freopen("cow.in", "r", stdin); {scan}"#)), "--input-file cow.in"),
        ("loops.c", c(r#"freopen("cow.in", "r", stdin); while (scanf("%d %d", &a, &b) != 2);"#), "--input-file cow.in"),
    ] {
        let hint =
            desk.write(name, code).json(&format!("test cases {name} --time-limit 0.5")).submission()["hint"].clone();
        assert!(hint.as_str().unwrap().ends_with(&format!("add {flags}")), "{name}: {hint}");
        desk.run(&format!("test cases {name} {flags}")).exits(0);
    }
    desk.write("local.c", c("\n#ifdef LOCAL\nfreopen(\"cow.in\", \"r\", stdin);\n#endif\n"));
    assert!(desk.json("test cases local.c").exits(1).submission()["hint"].is_null());
}

#[test]
fn stress_takes_the_tools_beside_the_source_and_does_without_a_reference() {
    let desk = Desk::new();
    desk.write_all(&[
        ("gen.sh", "echo $2"),
        ("a.sh", "read n; [ $n != 3 ] && echo $n"),
        ("b.sh", "read n; echo $((n % 5))"),
    ]);
    desk.run("stress a.sh --save found.in").exits(1).says("the generator is gen.sh").says("RE on generated");
    assert_eq!(desk.read("found.in"), "3\n");
    assert!(!desk.path("found.out").exists());
    desk.run("stress b.sh --seconds 0.2 --max-size 9")
        .exits(0)
        .says("only crashes")
        .says("AC  no crash found, and no output compared");
    desk.write("tools/check.sh", "cmp $1 $2")
        .run("stress b.sh --checker tools/check.sh")
        .exits(1)
        .says("WA on generated");
    let strict = "cmp $1 $3 || exit 3";
    desk.write("tools/check.sh", strict)
        .run("stress b.sh --checker tools/check.sh --save odd.in")
        .exits(3)
        .says("input:");
    assert_eq!(desk.read("odd.in"), "5\n");
    desk.write("brute.sh", "cat").run("stress b.sh").exits(1).says("the reference is brute.sh").says("WA on generated");
    desk.write("naive.sh", "cat").run("stress b.sh").exits(2).says("name one with --reference");
    desk.write("b_brute.sh", desk.read("b.sh")).run("stress b.sh --seconds 0.2 --max-size 9").exits(0);
}

#[test]
fn the_advice_for_a_cargo_project_works() {
    let desk = Desk::with_sums(1);
    desk.write_all(&[
        (
            "Cargo.toml",
            "[package]\nname = 'abc'\nedition = '2021'\n[dependencies]\nlib = { path = 'lib' }\n[workspace]\n",
        ),
        ("lib/Cargo.toml", "[package]\nname = 'lib'\nedition = '2021'\n"),
        ("lib/src/lib.rs", "pub const SUM: u8 = 11;"),
        ("src/main.rs", "fn main() { println!(\"{}\", lib::SUM) }"),
    ]);
    desk.run("test src/main.rs").exits(3).says("run `cargo build --release`, and add --cmd target/release/abc");
    let mut cargo = std::process::Command::new("cargo");
    desk.settle(cargo.args(["build", "--release", "--offline"]).env_remove("CARGO_TARGET_DIR"));
    Ran::from(cargo.output().unwrap()).exits(0);
    desk.run("test src/main.rs --cmd target/release/abc").exits(0);
    desk.run("test cases . --cmd target/release/abc").exits(0);
    save_later(&desk, "lib/src/lib.rs");
    let absolute = desk.path("target/release/abc");
    for binary in ["target/release/abc", absolute.to_str().unwrap(), "'A=1 timeout 5 target/release/abc'"] {
        desk.run(&format!("test src/main.rs --cmd {binary}")).exits(2).says("lib.rs has changed since");
    }
}

#[test]
fn a_binary_that_is_older_than_its_source_is_refused_but_an_interpreter_is_not() {
    let desk = Desk::with_sums(1);
    std::fs::copy("/bin/sh", desk.path("sh")).unwrap();
    ["a.sh", "a.c"].iter().for_each(|name| save_later(desk.write(name, SUM_SH), name));
    desk.run("test a.c --cmd './sh -e'").exits(2).says("build it again");
    desk.run("test a.c --cmd '/bin/sh a.sh'").exits(0);
    desk.run("test a.sh --cmd './sh a.sh'").exits(0);
    std::fs::copy("/bin/sh", desk.path("a")).unwrap();
    save_later(&desk, "a");
    desk.run("test a.c --cmd './sh a.sh ./a'").exits(0);
}

fn save_later(desk: &Desk, name: &str) {
    let file = std::fs::File::options().write(true).open(desk.path(name)).unwrap();
    file.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(5)).unwrap();
}

#[test]
fn a_command_reads_the_modules_and_headers_that_its_source_uses() {
    if !have(&["gcc", "python3"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write_all(&[
        ("a.py", "import helper, lib.more; print(helper.A + lib.more.B)"),
        ("helper.py", "A = 10"),
        ("lib/more.py", "B = 1"),
        ("a.c", "#include \"h.h\"\nint main(void) { puts(SUM); }"),
        ("h.h", "#include <stdio.h>\n#define SUM \"11\""),
        ("b.py", "print(open('cases/1.out').read())"),
    ]);
    for mode in tiers() {
        let test =
            |line: &str| desk.run(&format!("test cases --time-limit 20 --sandbox {} --cmd '{line}'", mode.sandbox));
        test("python3 a.py").exits(0);
        test("python3 ./a.py | cat").exits(0);
        test("gcc -fsyntax-only a.c && echo 11").exits(0);
        test("python3 b.py").exits(1).says("RE");
    }
}

#[test]
fn the_advice_for_a_contests_testing_tool_works() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::new();
    let tool = "import argparse, subprocess\np = argparse.ArgumentParser()\np.add_argument('-f')\n\
                p.add_argument('program', nargs='+')\na = p.parse_args()\nn = open(a.f).read()\n\
                said = subprocess.run(a.program, input=n, text=True, capture_output=True).stdout\n\
                print('Well done' if said == n else 'No')\n";
    desk.write_all(&[("testing_tool.py", tool), ("a.py", "print(input())"), ("slow.py", "print(0)")]);
    let advice = desk.run("test a.py").exits(2).stderr;
    let settings = advice.split_once("two lines:\n").expect(&advice).1;
    let settings = settings.replace("an input in the tool's format", "5");
    desk.write("problem.toml", settings.replace("words that it prints only on success", "Well done"));
    desk.run("test a.py").exits(0);
    desk.run("test slow.py").exits(1);
}

#[test]
fn a_source_named_for_2206_is_pointed_to_the_built_in_cases_and_a_route_is_drawn() {
    let desk = Desk::new();
    desk.write("2206/a.sh", "echo 1").run("test 2206/a.sh").exits(2).says("judgekit test boj-2206 2206/a.sh");
    desk.run("stress 2206/a.sh").exits(2).says("judgekit stress boj-2206 2206/a.sh");
    desk.write_all(&[("2206/1.in", "1 1\n0\n"), ("2206/1.out", "1\n")]);
    desk.run("test 2206/a.sh").exits(0).says("use the built-in cases");
    let draw = |map: &str| {
        let input = std::fs::File::open(desk.write("map", map).path("map")).unwrap();
        Ran::from(desk.command("solve boj-2206 --draw").stdin(input).output().unwrap())
    };
    draw("1 3\n010\n").exits(0).says("3\n* X *\n");
    draw("1 4\n0110\n").exits(0).says("-1\n. # # .\nno route");
    draw(&format!("1 100\n{}\n", "0".repeat(100))).exits(0).says(&"*".repeat(100));
    draw("1 3\n01\n").exits(2).says("line 2");
}

#[test]
fn a_script_shares_accepted_results_with_a_copy_only_if_it_cannot_tell_its_name() {
    let desk = Desk::with_sums(1);
    let reused = |name: &str, code: &str| {
        let row = desk.write(name, code).json(&format!("grade cases {name}")).submission();
        format!("{} {}", row["verdict"].as_str().unwrap(), row["cases"][0]["reused"] == true)
    };
    assert_eq!([reused("kim.sh", SUM_SH), reused("lee.sh", SUM_SH)], ["AC false", "AC true"]);
    assert_eq!([reused("a.sh", "oops"), reused("b.sh", "oops")], ["RE false", "RE false"]);
    let named = ": kim.sh; echo 11";
    assert_eq!([reused("kim.sh", named), reused("lee.sh", named)], ["AC false", "AC false"]);
    let picky = "case $0 in *a.sh) echo 11;; esac";
    assert_eq!([reused("a.sh", picky), reused("b.sh", picky)], ["AC false", "WA false"]);
}
