//! Which files a program is built from and runs among, and what they are called.

use crate::support::{Desk, SUM_SH, column, have};

fn package() -> Desk {
    let desk = Desk::new();
    desk.write("k/problem.yaml", "limits: {time_limit: 10}\n");
    desk.write("k/data/secret/1.in", "1 10\n").write("k/data/secret/1.ans", "11\n");
    desk
}

#[test]
fn every_run_starts_among_fresh_copies_of_the_submissions_files() {
    let desk = Desk::with_sums(3);
    let code = format!(
        "[ $(cksum <d.bin | cut -d' ' -f2) = 3145730 ] && [ $(cat log) = new ] || exit 1\necho x >>log\n{SUM_SH}"
    );
    for folder in ["class/ann", "class/bo/wrapped/hw"] {
        desk.write(&format!("{folder}/main.sh"), &code).write(&format!("{folder}/log"), "new");
        desk.write(&format!("{folder}/d.bin"), [&b"\r\n"[..], &vec![0xFF; 3 << 20]].concat());
    }
    (0..1200).for_each(|number| _ = desk.write(&format!("class/ann/many/{number}.txt"), ""));
    for sandbox in ["auto", "landlock", "off"].into_iter().filter(|&own| cfg!(target_os = "linux") || own != "landlock")
    {
        let ran = desk.json(&format!("grade cases class -j1 --sandbox {sandbox}"));
        assert_eq!(column(&ran.submissions(), "verdict"), ["AC", "AC"], "{}", ran.stdout);
    }
}

#[test]
fn a_submissions_files_never_stand_in_for_the_input_or_the_output() {
    let desk = Desk::with_sums(1);
    desk.write("ann/in.txt", "0 0\n").write("ann/out.txt", "11\n");
    let line = "test cases ann --input-file in.txt --output-file out.txt";
    desk.write("ann/main.sh", "true").run(line).exits(1).says("did not write the file out.txt");
    desk.write("ann/main.sh", "read a b <in.txt; echo $((a + b)) >out.txt").run(line).exits(0);
}

#[test]
fn a_solution_in_the_problems_folder_gets_none_of_its_cases() {
    let desk = Desk::with_sums(1);
    desk.write("main.sh", "cat cases/1.out").run("test cases .").exits(1).says("No such file");
    desk.write("cases/main.sh", "cat 1.out").run("test cases cases").exits(1).says("No such file");
}

#[test]
fn a_script_without_an_extension_has_its_data_too() {
    let desk = Desk::with_sums(1);
    desk.write("ann/solve", "#!/bin/sh\ncat answer.txt").write("ann/answer.txt", "11").run("test cases ann").exits(0);
}

#[test]
fn traces_name_each_authors_own_file() {
    if have(&["python3", "javac", "java"]) {
        let desk = Desk::with_sums(1);
        ["ann.py", "bo.py", "queue.py"]
            .iter()
            .for_each(|name| _ = desk.write(&format!("class/{name}"), "import queue\nqueue.Queue().x"));
        desk.write("class/zed.java", "public class Main { public static void main(String[] a) { a[0] = null; } }");
        let rows = desk.json("grade cases class --time-limit 20").submissions();
        let traces = rows.iter().map(|row| row["cases"][0]["detail"]["stderr"].as_str().unwrap());
        for (trace, name) in traces.zip(["File \"ann.py\"", "File \"bo.py\"", "File \"queue.py\"", "(zed.java:1)"]) {
            assert!(trace.contains(name) && !trace.contains("circular"), "{trace}");
        }
    }
}

#[test]
fn a_language_gets_a_file_called_main_only_if_its_name_pattern_asks() {
    let desk = Desk::with_sums(1);
    desk.write("l.toml", "[languages.x]\nextensions = ['x']\nrun = ['sh', '{dir}/main.x']\nname_pattern = '^main[.]'");
    desk.write("my try.x", SUM_SH).run("test cases 'my try.x' --languages l.toml").exits(0);
    desk.write("l.toml", "[languages.x]\nextensions = ['x']\nrun = ['sh', '{dir}/my try.x']");
    desk.run("test cases 'my try.x' --languages l.toml").exits(0);
}

#[test]
fn a_maven_folder_has_its_resources_but_not_its_unit_tests() {
    if have(&["javac", "java"]) {
        let desk = Desk::with_sums(1);
        let print = "System.out.print(new java.util.Scanner(A.class.getResourceAsStream(\"/n\")).next());";
        desk.write(
            "a/src/main/java/A.java",
            format!("class A {{ public static void main(String[] a) {{ {print} }} }}"),
        );
        desk.write("a/src/main/resources/n", "11").write("a/build.gradle", "").write("a/build/report.js", "1");
        desk.write("a/src/test/java/ATest.java", "import org.junit.Test;\npublic class ATest { @Test void t() {} }");
        desk.run("test cases a --time-limit 20").exits(0);
    }
}

#[test]
fn an_included_driver_always_runs_and_included_data_can_be_opened() {
    if have(&["g++", "python3"]) {
        let desk = package();
        desk.write("k/include/cpp/n.txt", "10").write("k/include/python3/main.py", "import a\nprint(a.f(10))");
        desk.write("k/include/cpp/grader.cpp", "#include <fstream>\n#include <cstdio>\nint f(int);\nint main() { int n; std::ifstream(\"n.txt\") >> n; printf(\"%d\", f(n)); }");
        for (file, code, verdict) in [
            ("a.cpp", "int f(int n) { return n + 1; }", "AC"),
            ("a.cpp", "#include <cstdio>\nint f(int) { return 0; }\nint main() { puts(\"11\"); }", "CE"),
            ("a.py", "def f(n): return n + 1", "AC"),
            ("a", "#!/usr/bin/env python3\nprint(11)", "RE"),
        ] {
            assert_eq!(
                desk.write(file, code).json(&format!("test k {file}")).submission()["verdict"],
                verdict,
                "{code}"
            );
        }
    }
}

#[test]
fn the_list_of_languages_holds_for_scripts_and_binaries() {
    let desk = package();
    desk.write("k/problem.yaml", "languages: [c]\nlimits: {time_limit: 2}").write("a", format!("#!/bin/sh\n{SUM_SH}"));
    for program in ["a", "/bin/sh"] {
        desk.run(&format!("test k {program}")).exits(1).says("this problem allows c, not");
    }
}

#[test]
fn a_checker_gets_its_modules_however_it_imports_them() {
    if !have(&["python3", "node", "gcc", "javac", "java"]) {
        return;
    }
    let above = "import sys, pathlib\nsys.path.append(str(pathlib.Path(__file__).parent.parent / 'lib'))\nimport deep";
    for (checker, code, module, text) in [
        ("k.py", "from main import x", "main.py", "x = 0"),
        ("k.py", "import sys, rule", "rule.py", ""),
        ("k.py", "from pkg.inner.x import y", "pkg/inner/x.py", "y = 0"),
        ("k.py", "import importlib\nimportlib.import_module('my-rule')", "my-rule.py", ""),
        ("tools/k.py", "import rule", "rule.py", ""),
        ("tools/k.py", above, "lib/deep.py", ""),
        ("k.js", "require('./lib/rule')", "lib/rule.js", ""),
        ("k.js", "const x = require('./lib/limit.json')", "lib/limit.json", "1"),
        ("k.js", "require('left-pad')", "node_modules/left-pad/index.js", ""),
        ("k.sh", "awk -f $(dirname $0)/rule.awk", "rule.awk", "BEGIN {}"),
        ("k.rs", "mod rule;\nfn main() {}", "rule/mod.rs", ""),
        ("K.java", "class K { public static void main(String[] a) { new Rule(); } }", "Rule.java", "class Rule {}"),
        ("tools/k.c", "#include \"../common/rule.h\"", "common/rule.h", "int main() {}"),
        ("k.sh", ". ./rule.sh", "rule.sh", "true"),
    ] {
        let desk = Desk::with_sums(1);
        desk.write("problem.toml", format!("checker = '{checker}'")).write(checker, code).write(module, text);
        assert_eq!(desk.json("test . --cmd true").verdicts(), "AC", "{code}");
    }
    let desk = Desk::with_sums(1);
    desk.write("main.py", "")
        .write("k.py", "import main, sys\nexit(open(sys.argv[2]).read() != open(sys.argv[3]).read())")
        .run("test cases --cmd true --checker k.py")
        .exits(1);
}

#[test]
fn a_reference_gets_no_data_file_that_it_might_take_for_its_input() {
    let desk = Desk::with_sums(1);
    desk.write("ref.sh", format!("[ -e input.txt ] && exec <input.txt\n{SUM_SH}")).write("input.txt", "0 0\n");
    desk.run("check cases --reference ref.sh").exits(0);
}

#[test]
fn a_program_that_may_have_read_its_own_sample_is_told_so() {
    let desk = Desk::with_sums(1);
    desk.write("ann/main.sh", format!("[ -e input.txt ] && exec <input.txt\n{SUM_SH}")).write("ann/input.txt", "0 0\n");
    desk.run("test cases ann -v").exits(1).says("its own input.txt");
}

#[test]
fn the_problems_zip_is_no_file_of_a_solution_beside_it() {
    let desk = Desk::new();
    desk.write("w/p.zip", crate::support::zip(&[("1.in", b""), ("1.out", b"data main.sh")]));
    desk.write("w/main.sh", "ls").write("w/data", "").run("test w/p.zip w").exits(0);
}

#[test]
fn a_twin_never_shows_another_students_name() {
    let desk = Desk::with_sums(1);
    desk.write("class/kim.sh", "basename $0 .sh")
        .write("class/lee.sh", "basename $0 .sh")
        .run("grade cases class --feedback out");
    assert!(desk.read("out/lee.txt").contains("found \"lee\"") && !desk.read("out/lee.txt").contains("kim"));
}
