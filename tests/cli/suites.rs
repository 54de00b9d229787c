//! Unit tests as cases, whatever their framework: what fixes the list, who is blamed, and what stays hidden.

use crate::support::{Desk, Ran, SUM_SH, have, have_framework};

const RIGHT: &str = "def add(a, b): return a + b\n";
const SETTINGS: &str = "tests = 'pytest'\nprovide = 'tests'\nreference = 'ref/add.py'\n";

/// With two visible tests and a hidden one. Ann is right, and Bo fails the second.
fn course() -> Option<Desk> {
    let desk = have_framework("pytest").then(Desk::new)?;
    desk.write_all(&[
        ("p/problem.toml", SETTINGS),
        ("p/ref/add.py", RIGHT),
        (
            "p/tests/test_a.py",
            "from add import add\ndef test_one(): assert add(1, 2) == 3\ndef test_minus(): assert add(-1, 0) == -1\n",
        ),
        ("p/tests/test_secret.py", "from add import add\ndef test_large(): assert add(70707, 1) == 70708\n"),
        ("s/ann.py", RIGHT),
        ("s/bo.py", "def add(a, b): return abs(a + b)\n"),
    ]);
    Some(desk)
}

fn with_keys<'a>(desk: &'a Desk, keys: &str) -> &'a Desk {
    desk.write("p/problem.toml", format!("{SETTINGS}{keys}"))
}

#[test]
fn a_test_that_is_skipped_or_never_reached_earns_nothing() {
    let Some(desk) = course() else { return };
    desk.write_all(&[
        ("s/empty.py", "pass"),
        ("s/leaves.py", "import os\nos._exit(0)"),
        ("s/skips.py", "import pytest\ndef add(a, b): pytest.skip()"),
        ("s/skips_all.py", "import pytest\npytest.skip(allow_module_level=True)"),
        ("s/stops.py", "import pytest\ndef add(a, b): return a + b if a != 1 else pytest.exit('', 0)"),
        ("s/xfails.py", "import pytest\ndef add(a, b): pytest.xfail()"),
    ]);
    let expected = "ann: AC AC AC\nbo: AC WA AC\nempty: RE RE RE\nleaves: RE RE RE\nskips: WA WA WA\n\
                    skips_all: RE RE RE\nstops: RE AC AC\nxfails: WA WA WA\n";
    assert_eq!(desk.json("grade p s --feedback out").grid(), expected);
    assert_eq!(desk.read("out/empty.txt").matches("\n  ImportError: cannot import name 'add'").count(), 1);
}

#[test]
fn later_tests_keep_what_earlier_ones_did_in_spite_of_a_crash_between_them() {
    let Some(desk) = course() else { return };
    let tests = "from add import add\nseen = []\ndef test_one(): seen.append(add(1, 2))\ndef test_two(): add(2, 2)\n\
                 def test_three(): assert seen == [3]\n";
    desk.write("p/tests/test_a.py", tests)
        .write("s/bo.py", "import os\ndef add(a, b): return os.abort() if a == 2 else a + b");
    assert_eq!(desk.json("grade p s").grid(), "ann: AC AC AC AC\nbo: AC RE AC AC\n");
}

#[test]
fn a_test_that_breaks_the_run_only_after_others_fails() {
    let Some(desk) = course() else { return };
    desk.write(
        "s/bo.py",
        "import os\nseen = []\ndef add(a, b): return os.abort() if seen else seen.append(a) or a + b",
    );
    assert_eq!(desk.json("grade p s").grid(), "ann: AC AC AC\nbo: AC RE AC\n");
}

#[test]
fn tests_that_wait_get_the_time_to_run_together() {
    let Some(desk) = course() else { return };
    let tests = "import pytest\nfrom add import add\nseen = []\n@pytest.mark.parametrize('a', range(8))\n\
                 def test_waits(a): seen.append(add(a, 0)); assert len(seen) == a + 1\n";
    with_keys(&desk, "time_limit = 1").write("p/tests/test_a.py", tests);
    desk.write("s/bo.py", "import time\ndef add(a, b): return time.sleep(0.7) or a + b");
    assert_eq!(desk.json("test p s/bo.py").verdicts(), ["AC"; 9].join(" "));
}

#[test]
fn a_list_with_a_skipped_test_is_not_stored() {
    let Some(desk) = course() else { return };
    let lists_again = || {
        desk.run("test p s/ann.py").exits(0);
        desk.run("test p s/ann.py --explain").stderr.contains("no list of these tests is stored")
    };
    assert!(!lists_again());
    desk.write("p/tests/test_b.py", "import pytest\ndef test_plot(): pytest.importorskip('not_yet_installed')");
    assert!(lists_again());
}

#[test]
fn the_marks_of_gradescope_hold_beside_other_settings() {
    let Some(desk) = course() else { return };
    desk.write_all(&[
        ("p/tests/test_b.py", "def test_late(): pass\ntest_late.__visibility__ = 'hidden'\ntest_late.__weight__ = 3"),
        ("p/tests/test_hidden.py", "import pytest\n@pytest.mark.skip\ndef test_off(): pass"),
    ]);
    with_keys(&desk, "hidden = ['test_secret/*']\n[[case]]\nname = 'plain'\nrun = '! grep -q abs add.py'");
    desk.run("test p s/bo.py").says("score 75/100");
    desk.run("gen p --visible --out handout");
    let kept = ["test_a", "test_b", "test_hidden"].map(|name| desk.path(&format!("handout/tests/{name}.py")).exists());
    assert_eq!(kept, [true, false, false]);
}

#[test]
fn provided_results_of_an_earlier_run_count_for_nothing() {
    let Some(desk) = course() else { return };
    let run = "{ run = 'python3 -m pytest tests/test_a.py --junitxml tests/a.xml', results = 'tests/*.xml' }";
    desk.write("p/problem.toml", SETTINGS.replace("'pytest'", run)).write("s/bo.py", "import os\nos._exit(0)");
    desk.write("p/tests/a.xml", "<testsuite><testcase classname='tests.test_a' name='test_one'/></testsuite>");
    assert_eq!(desk.json("grade p s").grid(), "ann: AC AC\nbo: RE RE\n");
}

#[test]
fn node_loses_no_late_error_and_no_test_to_an_open_promise() {
    let Some(desk) = have_framework("node").then(Desk::new) else { return };
    let tests = "const test = require('node:test'), assert = require('assert'), add = require('../add');\n\
                 test('late', () => { setTimeout(() => assert.equal(add(1), 1), 20) });\n\
                 test('waits', async () => { await add(2) });\ntest('last', () => { add(3) });";
    desk.write_all(&[
        ("p/problem.toml", "tests = 'node'\nprovide = 'test'\nreference = 'ref/add.js'"),
        ("p/test/add.js", tests),
        ("p/ref/add.js", "module.exports = a => a"),
        ("s/open.js", "module.exports = a => a == 2 ? new Promise(() => {}) : a"),
        ("s/zero.js", "module.exports = a => 0"),
    ]);
    assert_eq!(desk.json("grade p s").grid(), "open: AC RE AC\nzero: WA AC AC\n");
}

#[test]
fn the_resources_of_a_maven_project_are_on_the_class_path() {
    let Some(desk) = have_framework("junit").then(Desk::new) else { return };
    let tests = "public class ATest { @org.junit.Test public void finds() {\n\
                 A.class.getResource(\"/a.txt\").getPath(); A.class.getResource(\"/b.txt\").getPath(); } }";
    desk.write_all(&[
        ("p/problem.toml", "tests = 'junit'\nprovide = 'src/test'\nreference = 'ref'"),
        ("p/src/test/java/ATest.java", tests),
        ("p/src/test/resources/a.txt", "a"),
        ("p/ref/src/main/java/A.java", "public class A {}"),
        ("p/ref/src/main/resources/b.txt", "b"),
    ]);
    assert_eq!(desk.json("test p p/ref").verdicts(), "AC");
}

#[test]
fn a_students_main_function_draws_no_warning_of_its_own() {
    let Some(desk) = have_framework("googletest").then(Desk::new) else { return };
    desk.write_all(&[
        ("p/problem.toml", "tests = 'googletest'\nprovide = 'tests'\nreference = 'a.cpp'\nflags.cpp = '-Wall -Werror'"),
        ("p/tests/t.cpp", "#include <gtest/gtest.h>\nint one();\nTEST(A, One) { EXPECT_EQ(one(), 1); }"),
        ("p/a.cpp", "int one() { return 1; }"),
        ("s/ann.cpp", "int one() { return 1; }\nint main() {}"),
        ("s/bo.cpp", "int one() { int unused; return 1; }\nint main() {}"),
    ]);
    desk.run("test p s/ann.cpp").exits(0);
    desk.run("test p s/bo.cpp").exits(1).says("unused");
}

#[test]
fn the_time_limit_is_for_each_test() {
    let Some(desk) = course() else { return };
    let tests = "import pytest, time\nfrom add import add\n@pytest.mark.parametrize('a', range(8))\ndef test_slow(a):\n  \
                 end = time.process_time() + add(0.25, 0 if a else 0.5)\n  while time.process_time() < end: pass\n";
    with_keys(&desk, "time_limit = 0.5").write("p/tests/test_a.py", tests);
    desk.write("p/ref/add.py", "def add(a, b): return a + b if a > 1 else 0");
    assert_eq!(desk.json("test p s/ann.py").verdicts(), "TLE AC AC AC AC AC AC AC AC");
    with_keys(&desk, "time_limit = 0.5\n[[case]]\nname = 'test_a/test_slow[0]'\ntime_limit = 2");
    assert_eq!(desk.json("test p s/ann.py --case '*0]'").verdicts(), "AC");
}

#[test]
fn nobody_is_blamed_for_tests_that_do_not_work_with_the_reference() {
    let Some(desk) = course() else { return };
    desk.write("p/ref/add.py", "def add(a, b): return a + b if a > 0 else 5");
    let ran = desk.json("grade p s").exits(3).says("the reference gets WA on test_a/test_minus");
    assert_eq!(ran.grid(), "ann: AC AC AC\nbo: AC JE AC\n");
    desk.run("check p").exits(1).says("reference-failed");

    desk.write("p/ref/add.py", RIGHT).write("p/tests/test_secret.py", "import absent_70707\ndef test_x(): pass");
    let ran = desk.json("grade p s --feedback out").exits(3).says("No module named 'absent_70707'");
    assert_eq!(ran.grid(), "ann: JE\nbo: JE\n");
    assert!(!desk.everything("out").contains("70707"));
    assert!(!desk.run("grade p s --hidden-cases mask").stdout.contains("70707"));
    desk.run("gen p --visible --out handout").exits(2).says("its tests do not run");

    // The visible tests lack a file that only the hidden ones get.
    desk.write("p/tests/test_secret.py", "VALUE = 3\ndef test_x(): pass");
    desk.write("p/tests/test_a.py", "from test_secret import VALUE\ndef test_one(): pass");
    assert_eq!(desk.json("grade p s").exits(3).grid(), "ann: JE AC\nbo: JE AC\n");
}

#[test]
fn a_missing_framework_is_je_and_names_its_package() {
    let Some(desk) = course() else { return };
    Ran::from(
        std::process::Command::new("python3")
            .args(["-m", "venv", "--without-pip"])
            .arg(desk.path("bare"))
            .output()
            .unwrap(),
    )
    .exits(0);
    desk.write("bare.toml", format!("tools.python3.find = [{:?}]", desk.path("bare/bin/python3")));
    desk.run("grade p s").exits(0);
    let ran = desk.json("grade p s --languages bare.toml").exits(3).says("python3-pytest");
    assert_eq!(ran.standings(), "ann JE, bo JE");
    desk.run("doctor --languages bare.toml").says("pytest is not installed");
}

#[test]
fn what_only_hidden_tests_use_is_hidden_with_them() {
    let Some(desk) = course() else { return };
    let hidden = "from add import add\nimport oracle, shared\ndef test_large(): assert add(oracle.A, 1) == int(open('tests/sum.txt').read())\n";
    desk.write_all(&[
        ("p/tests/test_secret.py", hidden),
        ("p/tests/test_secret.py.orig", "70707"),
        ("p/tests/oracle.py", "A = 70707"),
        ("p/tests/sum.txt", "70708"),
        ("p/tests/shared.py", "B = 2"),
        ("p/tests/test_a.py", "from add import add\nimport shared\ndef test_one(): assert add(1, shared.B) == 3\n"),
        (
            "s/bo.py",
            "import glob\ndef add(a, b): raise Exception([n for n in glob.glob('**', recursive=True) if '.' in n])",
        ),
    ]);
    with_keys(&desk, "files = 'tests'");
    assert_eq!(desk.json("grade p s --feedback out").grid(), "ann: AC AC\nbo: RE RE\n");
    desk.run("gen p --visible --out out/handout").exits(0);
    assert_eq!(desk.names("out/handout/tests"), "shared.py test_a.py");
    let shown = desk.everything("out");
    assert!(
        shown.contains("'tests/shared.py'")
            && !["7070", "secret", "oracle", "sum.txt"].iter().any(|word| shown.contains(word)),
        "{shown}"
    );
}

#[test]
fn a_file_with_one_hidden_test_is_hidden_whole() {
    let Some(desk) = course() else { return };
    let ran = with_keys(&desk, "hidden = '*/test_minus'").json("grade p s").says("hidden whole, with its 1 other test");
    assert_eq!(ran.case_names(), "test_a/test_one*, test_a/test_minus*, test_secret/test_large*");
    let ran = with_keys(&desk, "hidden = []").json("grade p s");
    assert_eq!(ran.case_names(), "test_a/test_one, test_a/test_minus, test_secret/test_large");
    let ran = with_keys(&desk, "hidden = ['tests/test_a.py', 'test_secret']").json("grade p s --case test_one");
    assert_eq!(ran.case_names(), "test_a/test_one*");
}

#[test]
fn tests_take_groups_points_and_other_cases() {
    let Some(desk) = course() else { return };
    let scores = |keys| {
        with_keys(&desk, keys).run("grade p s --report marks.csv").exits(0);
        desk.cells("marks.csv", "score")
    };
    assert_eq!(scores("[[groups]]\nname = 'test_a'\npoints = 7\n[[groups]]\nname = 'test_secret'\npoints = 2"), "9, 2");
    assert_eq!(scores("build_points = 10\n[[case]]\nname = 'test_a/test_minus'\npoints = 5"), "17, 12");
    assert_eq!(scores("[[case]]\nname = 'style'\nrun = '! grep -q abs add.py'\npoints = 2"), "5, 2");
    assert_eq!(
        scores("run = 'python3 -i add.py'\n[[case]]\nname = 'shell'\ninput = 'add(-2, 0)'\noutput = '-2'"),
        "100, 50"
    );
    let weighted = "from add import add\ndef test_one(): pass\ndef test_minus(): assert add(-1, 0) == -1\n\
                    test_one.__weight__, test_minus.__weight__ = 1, 4\n";
    desk.write("p/tests/test_a.py", weighted);
    assert_eq!(scores(""), "100, 20");
}

#[test]
fn stored_results_and_shards_follow_the_tests() {
    let Some(desk) = course() else { return };
    desk.run("grade p s --shard 1/2 --report 1.json").exits(0);
    desk.run("grade p s --shard 2/2 --report 2.json").exits(0);
    assert_eq!(desk.json("merge 1.json 2.json").exits(0).grid(), "ann: AC AC AC\nbo: AC WA AC\n");
    desk.run("grade p s").says("6 of 6 results reused");
    desk.write("p/tests/test_secret.py", "from add import add\ndef test_large(): assert add(-70707, 1) == -70706\n");
    assert_eq!(desk.json("grade p s --shard 2/2 --report 2.json").grid(), "bo: AC WA WA\n");
    desk.run("merge 1.json 2.json").exits(2).says("they had different");
}

#[test]
fn a_suite_is_one_problem_of_an_assignment() {
    let Some(desk) = course() else { return };
    std::fs::create_dir(desk.path("week")).unwrap();
    std::fs::rename(desk.path("p"), desk.path("week/add")).unwrap();
    desk.write("week/sum/problem.toml", "[[case]]\nname = 'one'\ninput = '1 2'\noutput = '3'");
    desk.write_all(&[("class/ann/add.py", RIGHT), ("class/ann/sum.sh", SUM_SH), ("class/bo/sum.sh", SUM_SH)]);
    desk.run("grade week class --report marks.csv").exits(0);
    assert_eq!(desk.cells("marks.csv", "score"), "200, 100");
    desk.run("gen week --visible --out handout").exits(0);
    desk.run("test handout class/ann").exits(0).says("2/2 passed");
}

#[test]
fn provided_files_lie_where_the_reference_passes_and_never_replace_the_students() {
    let Some(desk) = course() else { return };
    desk.write(
        "p/tests/test_a.py",
        "from add import add\ndef test_one(): assert add(-1, 0) == int(open('sum.txt').read())\n",
    );
    desk.write("p/tests/sum.txt", "-1").write("p/tests/add.py", "def add(a, b): pass");
    assert_eq!(desk.json("grade p s").grid(), "ann: AC AC\nbo: WA AC\n");
    desk.run("gen p --visible --out handout").exits(0);
    assert_eq!(desk.json("test handout s/ann.py").verdicts(), "AC");
}

#[test]
fn any_command_that_writes_junit_xml_is_a_suite() {
    let script = "mkdir -p out; for n in ${@:-sum.1 sum.2 sum.3}; do n=${n#sum.}; r=$(echo $n 1 | bash a.sh)\n\
                  [ \"$r\" = $((n + 1)) ] && r= || r=\"<failure message='got $r'/>\"\n\
                  echo \"<testcase classname='sum' name='$n'>$r</testcase>\" >>out/all.xml; done";
    let desk = Desk::new();
    desk.write_all(&[("p/t.sh", script), ("p/ref/a.sh", SUM_SH), ("s/ann.sh", SUM_SH), ("s/bo/a.sh", "echo 3")]);
    desk.write("s/bo/out/old.xml", "<testcase classname='sum' name='1'/>");
    desk.write("s/cy.sh", "read a b; while [ $a = 2 ]; do :; done; echo $((a + b))");
    for (line, results, hang) in
        [("bash t.sh", "out/all.xml", "AC TLE TLE"), ("bash t.sh {tests}", "out/*.xml", "AC TLE AC")]
    {
        let keys = "provide = 't.sh'\nreference = 'ref/a.sh'\ntime_limit = 0.2";
        desk.write("p/problem.toml", format!("tests = {{ run = '{line}', results = '{results}' }}\n{keys}"));
        let ran = desk.json("grade p s").says("got 3");
        assert_eq!(ran.grid(), format!("ann: AC AC AC\nbo: WA AC WA\ncy: {hang}\n"), "{line}");
    }
}

#[test]
fn a_makefile_can_build_the_tests() {
    if !have_framework("googletest") || !have(&["make"]) {
        return;
    }
    let desk = Desk::new();
    desk.write_all(&[
        ("p/problem.toml", "tests = { framework = 'googletest', run = './unit' }\nbuild = 'make'\nprovide = ['Makefile', 't.cpp']\nreference = 'one.h'"),
        ("p/Makefile", "unit: t.cpp\n\tg++ -o unit t.cpp -lgtest -lgtest_main -pthread"),
        ("p/t.cpp", "#include <gtest/gtest.h>\n#include \"one.h\"\nTEST(One, Is) { EXPECT_EQ(one(), 1); }"),
        ("p/one.h", "int one() { return 1; }"),
        ("s/ann/one.h", "int one() { return 2 - 1; }"),
        ("s/bo/one.h", "int one() { throw 1; }"),
    ]);
    assert_eq!(desk.json("grade p s").grid(), "ann: AC\nbo: RE\n");
}

#[test]
fn a_hidden_module_of_a_crate_is_empty_while_visible_tests_run() {
    if !have_framework("cargo") {
        return;
    }
    let desk = Desk::new();
    desk.write_all(&[
        ("p/problem.toml", "tests = 'cargo'\nprovide = 'src'\nreference = 'ref'"),
        ("p/Cargo.toml", "[package]\nname = 'one'\nversion = '0.1.0'\nedition = '2021'"),
        ("p/src/lib.rs", "pub mod one;\nmod open_grade;\nmod hidden_grade;"),
        ("p/src/one.rs", "pub fn one() -> u32 { todo!() }"),
        ("p/src/open_grade.rs", "#[test] fn positive() { assert!(crate::one::one() > 0) }"),
        ("p/src/hidden_grade.rs", "#[test] fn small() { assert!(crate::one::one() < 70707) }"),
        ("p/ref/src/one.rs", "pub fn one() -> u32 { 1 }\n#[test] fn own() {}"),
        ("one.rs", "pub fn one() -> u32 { u32::MAX }"),
    ]);
    let ran = desk.json("test p one.rs");
    assert_eq!((&*ran.case_names(), &*ran.verdicts()), ("hidden_grade/small*, open_grade/positive", "WA AC"));
    desk.run("gen p --visible --out handout").exits(0);
    assert_eq!(desk.read("handout/src/hidden_grade.rs"), "");
    assert_eq!(desk.json("test handout one.rs").verdicts(), "AC");
}

#[test]
fn settings_that_cannot_work_are_refused_with_their_line() {
    let desk = Desk::new();
    desk.write_all(&[("p/tests/test_a.py", ""), ("p/add.py", RIGHT)]);
    let rest = "provide = 'tests'\nreference = 'add.py'";
    for (tests, rest, words) in [
        ("'unittest'", rest, "pytest runs unittest"),
        ("'pytest'", "reference = 'add.py'", "provide = "),
        ("'pytest'", "provide = 'tests'", "name a right solution"),
        ("3", rest, "expected a framework in quotes"),
        ("{ run = 'make' }", rest, "give both run and results"),
        ("{ run = 'make', result = 'r.xml' }", rest, "unknown key `result`"),
        ("{ run = 'make', results = '../r.xml' }", rest, "must lie in the folder"),
        ("{ framework = 'pytest', run = 'pytest -x' }", rest, "give its arguments as args"),
    ] {
        desk.write("p/problem.toml", format!("tests = {tests}\n{rest}"));
        desk.run("test p p/add.py").exits(2).says("problem.toml, line 1").says(words);
    }
}

#[test]
fn init_starts_a_suite_that_passes_its_check() {
    let Some(desk) = course() else { return };
    desk.run("init new --tests pytest").exits(0);
    desk.run("check new --strict").exits(0).says("wrong_answer/shared_items.py");
    std::fs::remove_file(desk.path("p/problem.toml")).unwrap();
    desk.run("init p --tests pytest --provide p/tests --reference p/ref/add.py").exits(0);
    assert_eq!(desk.json("grade p s").standings(), "ann AC, bo WA");
    desk.run("regen p").exits(2).says("only unit tests");
    desk.run("test p --cmd true").exits(3).says("source files");
}
