//! What gets built: `entry`, `provide`, `[flags]`, `build` and `run`.

#[cfg(target_os = "linux")]
use crate::containment::arena::{Mode, tiers};
use crate::support::{Desk, SUM_SH, have};

const DRIVER: &str = "#include <stdio.h>\nint add(int, int);\nint main(void) { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\", add(a, b)); return 0; }\n";
const ADD: &str = "int add(int a, int b) { return a + b; }\n";
const MAKEFILE: &str = "sum: driver.c add.c\n\tgcc -Werror=vla -o sum driver.c add.c\n";

fn course(settings: &str, files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.write_all(&[("p/1.in", "1 2\n"), ("p/1.out", "3\n"), ("p/problem.toml", settings)]).write_all(files);
    desk
}

#[test]
fn the_entry_picks_the_program_and_its_language() {
    let files = [
        ("s/ann/Sum.sh", SUM_SH),
        ("s/ann/main.c", "broken"),
        ("s/ann/old/sum.sh", "exit 1"),
        ("s/bo.sh", SUM_SH),
        ("s/cy/a.sh", SUM_SH),
        ("s/cy/b.sh", "exit 1"),
        ("s/di/sum (1).sh", SUM_SH),
        ("s/di/other.sh", "exit 1"),
    ];
    let ran = course("entry = 'sum.*'", &files).json("grade p s").says("there is no file sum.*, only a.sh, b.sh");
    assert_eq!(ran.standings(), "ann AC, bo AC, cy CE, di AC");
    ran.says("sum (1).sh is taken for sum.*");
}

#[test]
fn a_c_driver_always_runs_and_errors_stay_with_their_authors() {
    if !have(&["gcc", "g++"]) {
        return;
    }
    let cheat = "#include <stdio.h>\nint main(void) { puts(\"3\"); }";
    let files = [
        ("p/staff/driver.c", DRIVER),
        ("s/ann/hw/add.c", ADD),
        ("s/ann/hw/main.c", cheat),
        ("s/ann/hw/draft.c", "broken"),
        ("s/bo/add.c", "int add(int a, int b) { return 0; }"),
        ("s/bo/src/driver.c", cheat),
        ("s/cy.c", "int plus(void) { return 0; }"),
        ("s/di.c", "int add(int a, int b) { return *(volatile int *)0; }"),
        ("s/ed.sh", SUM_SH),
        ("s/flo/add.c", "int plus(int, int); int add(int a, int b) { return plus(a, b); }"),
        ("s/flo/helper.c", "int plus(int a, int b) { return a + b; }"),
        ("s/gus/add.cpp", ADD),
    ];
    let desk = course("provide = 'staff/driver.c'\nentry = 'add.*'", &files);
    let ran = desk.json("grade p s --report g.csv");
    assert_eq!(ran.standings(), "ann AC, bo WA, cy CE, di RE, ed CE, flo AC, gus AC");
    assert!(desk.read("g.csv").contains(",undefined reference to `add',") && !ran.stdout.contains("collect2"));
    desk.write("p/staff/driver.c", "int main(void) { oops }")
        .run("test p s/flo")
        .exits(3)
        .says("driver.c does not compile");
}

#[test]
fn a_python_driver_imports_the_submission_under_the_entrys_name() {
    if !have(&["python3"]) {
        return;
    }
    let add = "def add(a, b): return a + b\n";
    let files = [
        ("p/harness.py", "from maths import add\nprint(add(*map(int, input().split())))"),
        ("p/right.py", add),
        ("s/ann.py", add),
        ("s/bo/week/Maths.py", add),
        ("s/bo/week/main.py", "print(3)"),
        ("s/cy.py", "def add(a, b) return"),
        ("s/di/maths.py", "print(3)"),
        ("s/di/harness.py", "print(3)"),
    ];
    let desk = course("provide = 'harness.py'\nentry = 'maths.py'\nreference = 'right.py'", &files);
    assert_eq!(desk.json("grade p s").standings(), "ann AC, bo AC, cy CE, di RE");
    desk.write("p/2.in", "4 5\n").run("regen p").exits(0);
    assert_eq!(desk.read("p/2.out"), "9\n");
    desk.write("p/harness.py", "import maths\nprint(").run("test p s/ann.py").exits(3).says("driver harness.py");
}

#[test]
fn a_script_is_a_driver_by_its_code_and_not_by_its_comments() {
    if !have(&["python3", "node"]) {
        return;
    }
    let library = "# For main.py or p.py, which import p.\ndef three(): return 3\n";
    let desk = course("provide = 'lib.py'", &[("p/lib.py", library), ("main.py", "import lib\nprint(lib.three())")]);
    desk.run("test p main.py").exits(0).says("taken for a library");
    let driver = "import {\n  three\n} from './p.mjs';\nconsole.log(three());";
    let files = [("p/t.mjs", driver), ("s/ann.mjs", "export const three = () => 3;"), ("s/bo.mjs", "console.log(3)")];
    assert_eq!(
        course("provide = 't.mjs'", &files).json("grade p s").says("taken for the driver").standings(),
        "ann AC, bo RE"
    );
}

#[test]
fn two_entries_under_a_driver_are_rivals_and_its_crash_is_pointed_out() {
    let files = [("p/driver.sh", ". ./f.sh; f"), ("s/ann/a/f.sh", "f() { echo 3; }"), ("s/ann/b/f.sh", "f() { :; }")];
    let desk = course("provide = 'driver.sh'\nentry = 'f.sh'", &files);
    desk.run("test p s/ann").exits(0).says("a/f.sh is taken for the program, and not b/f.sh");
    desk.write("s/ann/a/f.sh", "f() { echo 0; }").run("test p s/ann").exits(3).says("b/f.sh");
    desk.write("p/driver.sh", "echo no such module >&2; exit 1")
        .run("grade p s/ann/a/f.sh s/ann/b/f.sh")
        .exits(3)
        .says("2 of 2 fail with one error (no such module)");
}

#[test]
fn a_java_driver_runs_whatever_mains_the_submission_has() {
    if !have(&["javac"]) {
        return;
    }
    let main = |body: &str| format!("public static void main(String[] a) {{ {body} }}");
    let driver = format!("public class Check {{ {} }}", main("System.out.println(Adder.add(1, 2));"));
    let adder = format!("public class Adder {{ static int add(int a, int b) {{ return a + b; }} {} }}", main(""));
    let broken = format!("public class Main {{ {} }}", main("oops"));
    let files = [("p/Check.java", &*driver), ("s/ann/src/Adder.java", &adder), ("s/ann/src/Main.java", &broken)];
    assert_eq!(course("provide = 'Check.java'", &files).json("test p s/ann").verdicts(), "AC");
}

#[test]
fn flags_act_as_they_do_by_hand() {
    if !have(&["gcc"]) {
        return;
    }
    // Only the optimiser would warn of `sum`.
    let doubtful = "#include <stdio.h>\nint main(void) { int a, b, sum; if (scanf(\"%d%d\", &a, &b) == 2) sum = a + b;\nprintf(\"%d\", sum); return 0; }\n";
    let (unused, comment) = (doubtful.replace("int a,", "int unused, a,"), format!("// new\n{doubtful}"));
    let files = [("s/ann.c", doubtful), ("s/bo.c", &unused), ("s/cy.c", &comment), ("s/di.sh", SUM_SH)];
    let desk = course("flags.c = ['-Wall', '-Werror', '-ansi']", &files);
    assert_eq!(desk.json("grade p s").standings(), "ann AC, bo CE, cy CE, di AC");
    desk.run("test p s/ann.c --flags -Wnonsense").exits(3).says("flags fail even on an empty program");
    desk.run("test p s/ann.c --flags 'c++=-Wall'").exits(2).says("these flags are not used");
}

#[test]
#[cfg(target_os = "linux")]
fn make_builds_each_submission_afresh_in_every_tier() {
    if !have(&["gcc", "make"]) {
        return;
    }
    let files = [
        ("p/driver.c", DRIVER),
        ("s/ann/hw/Makefile", &MAKEFILE.replace('\n', "\r\n")),
        ("s/ann/hw/add.c", ADD),
        ("s/ann/hw/sum", "\x7fELF stale"),
        ("s/ann/notes.txt", ""),
        ("s/bo/Makefile", MAKEFILE),
        ("s/bo/add.c", "oops"),
        ("s/cy/Makefile", "sum:\n\ttrue\n"),
        ("s/di/Makefile", "sum:\n\tgcc-999 x.c\n"),
        ("s/ed/add.c", ADD),
        ("s/flo/Makefile", "sum:\n\tgccc add.c\n"),
        ("s/gus/Makefile", "sum:\n\tgcc -o obj/sum *.c\n\tln -s $(CURDIR)/obj/sum sum\n"),
        ("s/gus/add.c", ADD),
        ("s/gus/obj/stale.o", ""),
    ];
    let desk = course("provide = 'driver.c'\nbuild = 'make sum'\nrun = './sum'", &files);
    for Mode { sandbox: tier, .. } in tiers() {
        let ran = desk.json(&format!("grade p s --sandbox {tier} --report g.csv")).says("the build made no ./sum");
        assert_eq!(ran.standings(), "ann AC, bo CE, cy CE, di JE, ed CE, flo CE, gus AC");
        assert!(desk.read("g.csv").contains("add.c:1:1: error"));
    }
    desk.write("p/Makefile", MAKEFILE).write("s/ed/GNUmakefile", "sum:\n\tfalse\n");
    desk.run("test p s/ed --provide p/Makefile").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_makefile_reaches_nothing_outside_its_folder() {
    if !have(&["make"]) {
        return;
    }
    let desk =
        course("build = 'make'\nrun = 'sh run.sh'", &[("p/1.out", "secret\n"), ("s/ann/run.sh", "cat copy link")]);
    let (answer, mark) = (desk.path("p/1.out"), desk.path("mark"));
    let links = ["link", ".compile-error"].map(|name| format!("ln -s {answer:?} {name}")).join("; ");
    desk.write("s/ann/Makefile", format!("all:\n\t-cp {answer:?} copy\n\t-touch {mark:?}\n\t{links}; mkfifo pipe\n"));
    for Mode { sandbox: tier, .. } in tiers() {
        let ran = desk.json(&format!("grade p s --layout folders --sandbox {tier}"));
        assert_eq!(ran.standings(), "ann RE");
        assert!(!ran.submission().to_string().contains("secret") && !mark.exists());
    }
    desk.write("s/ann/Makefile", "all:\n\tsleep 100\n").write("p/languages.toml", "languages.shell.compile_time = 1");
    assert_eq!(desk.json("test p s/ann").says("timed out").submission()["verdict"], "CE");
}

#[test]
fn a_run_line_gets_the_arguments_and_hides_no_signal() {
    let files =
        [("p/1.args", "'a b'"), ("s/ann/a.sh", "[ \"$1\" = 'a b' ] && echo 3"), ("s/bo/a.sh", "echo 3; kill -SEGV $$")];
    let desk = course("exit_code = 'any'", &files);
    for line in ["sh a.sh", "cd . && sh a.sh \"$@\" && true"] {
        assert_eq!(desk.json(&format!("grade p s --run '{line}'")).standings(), "ann AC, bo RE");
    }
    desk.run("test p s/ann --run 'sh a.sh | sort'").exits(2).says("where the case's arguments go");
    desk.write("t/ann/src/a.sh", "echo 3").write("t/bo/A.sh", "echo 3");
    assert_eq!(desk.json("grade p t --run 'sh src/a.sh'").standings(), "ann AC, bo WA");
    assert_eq!(desk.json("grade p t --run 'sh a.sh'").standings(), "ann AC, bo AC");
    desk.run("test p s/ann --run 'no-such-runtime a.sh'").exits(3).says("not installed");
}

#[test]
fn a_crash_behind_a_shell_is_no_exit_code_in_a_dialogue_either() {
    let desk = Desk::new();
    desk.write("p/1.in", "1\n");
    desk.write("p/i.sh", "echo 1; read reply; [ \"$reply\" = 1 ]");
    desk.write("p/problem.toml", "interactor = 'i.sh'\nexit_code = 'any'\nrun = 'sh a.sh; exit $?'");
    desk.write("a.sh", "read n; echo $n; exit 3");
    desk.run("test p a.sh").exits(0);
    desk.write("a.sh", "read n; echo $n; kill -SEGV $$");
    desk.run("test p a.sh").exits(1).says("killed by SIGSEGV");
}

#[test]
fn what_a_build_leaves_counts_wherever_it_lies() {
    let desk = Desk::with_sums(1);
    desk.write("s/README.md", "").write("s/src/a.sh", "echo 11").write("s/src/Makefile", "");
    desk.run("test cases s --build 'truncate -s 900M ../big' --run 'sh a.sh'")
        .exits(1)
        .says("the build left more than");
}

#[test]
fn a_provided_file_is_there_under_each_of_its_names() {
    let desk = Desk::with_sums(1);
    desk.write("lib/deep/five.txt", "5")
        .write("a.sh", "echo $(($(cat five.txt) + $(cat deep/five.txt) / $(cat link.txt) + 5))");
    std::os::unix::fs::symlink("deep/five.txt", desk.path("lib/link.txt")).unwrap();
    desk.run("test cases a.sh --provide lib --provide lib/deep/five.txt").exits(0);
}
