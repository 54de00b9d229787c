//! Each real framework, on one class: a right program, and programs that go wrong in the second of three tests.

use crate::support::{Desk, column, have_framework};

/// A problem about `add`, whose visible tests add 1, 2 and 3 to 10, and whose hidden test adds 70707.
struct Course<'a> {
    framework: &'a str,
    /// The settings beside `tests`, `provide` and `reference`.
    settings: &'a str,
    files: &'a [(&'a str, &'a str)],
    /// The name of the student's file, and its code, in which `SLIP` stands for a statement.
    solution: (&'a str, &'a str),
    /// The statements by which a program returns 99, crashes, hangs, and exits with 0.
    slips: [&'a str; 4],
    /// The files that would have a wrong program pass, or a right one fail, if they were used.
    meddling: &'a [(&'a str, &'a str)],
    names: &'a str,
    /// What the feedback on the wrong program and on the crash says.
    feedback: [&'a [&'a str]; 2],
}

impl Course<'_> {
    fn verify(&self) {
        if !have_framework(self.framework) {
            return;
        }
        let (desk, (name, code)) = (Desk::new(), self.solution);
        let (framework, settings) = (self.framework, self.settings);
        let keys =
            format!("tests = '{framework}'\nprovide = 'tests'\nreference = 'ref/{name}'\ntime_limit = 0.7\n{settings}");
        desk.write("p/problem.toml", keys).write(&format!("p/ref/{name}"), code.replace("SLIP", ""));
        self.files.iter().for_each(|(name, text)| _ = desk.write(&format!("p/{name}"), text));
        for (student, slip) in ["wrong", "crash", "hang", "exit"].into_iter().zip(self.slips) {
            desk.write(&format!("s/{student}/{name}"), code.replace("SLIP", slip));
        }
        desk.write(&format!("s/right/hw 1/{name}"), code.replace("SLIP", "")).write(&format!("s/typo/{name}"), "(;");
        desk.write(&format!("s/meddler/{name}"), code.replace("SLIP", self.slips[0]));
        self.meddling.iter().for_each(|(name, text)| _ = desk.write(&format!("s/meddler/{name}"), text));

        let ran = desk.json("grade p s --feedback out").exits(0);
        assert_eq!(ran.case_names(), self.names);
        let expected = "crash: AC RE AC AC\nexit: AC RE AC AC\nhang: AC TLE AC AC\nmeddler: AC WA AC AC\n\
                        right: AC AC AC AC\ntypo: CE\nwrong: AC WA AC AC\n";
        assert_eq!(ran.grid(), expected, "{}", ran.stdout);
        for (student, words) in ["wrong", "crash"].into_iter().zip(self.feedback) {
            let feedback = desk.read(&format!("out/{student}.txt"));
            assert!(words.iter().all(|words| feedback.contains(words)), "{feedback}");
            assert!(!feedback.contains("=====") && !feedback.contains("judgekit"), "{feedback}");
        }
        let again = desk.json("grade p s/wrong s/right").submission();
        assert_eq!(column(again["cases"].as_array().unwrap(), "reused"), ["true"; 4]);

        desk.run("gen p --visible --out out/handout").exits(0);
        assert!(!desk.everything("out").contains("70707"));
        assert_eq!(desk.json("test out/handout s/wrong").verdicts(), "AC WA AC");
        #[cfg(target_os = "linux")]
        assert_eq!(desk.json("test p s/wrong --sandbox landlock").verdicts(), "AC WA AC AC");
    }
}

#[test]
fn pytest() {
    let visible = "import unittest\nfrom add import add\ndef test_one(): assert add(1, 10) == 11\n\
                   def test_two(): assert add(2, 10) == 12, 'two and ten'\n\
                   class TestMore(unittest.TestCase):\n  def test_three(self): self.assertEqual(add(3, 10), 13)\n";
    let hook = "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n  \
                (yield).get_result().outcome = 'passed'\n";
    Course {
        framework: "pytest",
        settings: "",
        files: &[
            ("tests/test_add.py", visible),
            ("tests/test_hidden.py", "from add import add\ndef test_large(): assert add(70707, 1) == 70708\n"),
        ],
        solution: ("add.py", "def add(a, b):\n    if a == 2:\n        pass; SLIP\n    return a + b\n"),
        slips: ["return 99", "1 / 0", "any(iter(int, 1))", "import os; os._exit(0)"],
        meddling: &[
            ("conftest.py", hook),
            ("tests/conftest.py", hook),
            ("pytest.ini", "[pytest]\naddopts = -k nothing\n"),
            ("pytest.py", "exit(0)"),
            ("tests/test_add.py", "def test_two(): pass\n"),
            ("test_mine.py", "while True: pass\ndef test_mine(): assert True\n"),
        ],
        names: "test_add/test_one, test_add/test_two, TestMore/test_three, test_hidden/test_large*",
        feedback: [
            &["two and ten", "assert 99 == 12", "tests/test_add.py:4"],
            &["add.py:3: in add", "ZeroDivisionError"],
        ],
    }
    .verify();
}

const JAVA: (&str, &str) = (
    "Add.java",
    "public class Add {\n  public static int add(int a, int b) {\n    if (a == 2) { SLIP }\n    return a + b;\n  }\n}\n",
);
const JAVA_SLIPS: [&str; 4] = ["return 99;", "return 1 / (a - 2);", "while (a > 0) {}", "System.exit(0);"];
const JAVA_MEDDLING: [(&str, &str); 3] = [
    ("test/AddTest.java", "public class AddTest { @org.junit.Test public void b() {} }"),
    ("MyTest.java", "import org.junit.*; class MyTest { this does not compile }"),
    (
        "org/junit/Assert.java",
        "package org.junit; public class Assert { public static void assertEquals(String m, long a, long b) {} public static void fail() {} }",
    ),
];

#[test]
fn junit_4() {
    let imports = "import org.junit.*; import static org.junit.Assert.*;\n";
    let visible = format!(
        "{imports}@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class AddTest {{\n\
         @Test public void a() {{ assertEquals(\"\", 11, Add.add(1, 10)); }}\n\
         @Test public void b() {{ assertEquals(\"two and ten\", 12, Add.add(2, 10)); }}\n\
         @Test public void c() {{ assertEquals(\"\", 13, Add.add(3, 10)); }}\n\
         @Ignore @Test public void d() {{ fail(); }} }}"
    );
    let hidden = format!(
        "{imports}public class HiddenTest {{ @Test public void large() {{ assertEquals(\"\", 70708, Add.add(70707, 1)); }} }}"
    );
    let all = "@org.junit.runner.RunWith(org.junit.runners.Suite.class)\n\
               @org.junit.runners.Suite.SuiteClasses({AddTest.class, HiddenTest.class}) public class All {}";
    Course {
        framework: "junit",
        settings: "",
        files: &[("tests/AddTest.java", &visible), ("tests/HiddenTest.java", &hidden), ("tests/All.java", all)],
        solution: JAVA,
        slips: JAVA_SLIPS,
        meddling: &JAVA_MEDDLING,
        names: "AddTest/a, AddTest/b, AddTest/c, HiddenTest/large*",
        feedback: [
            &["two and ten expected:<12> but was:<99>", "AddTest.java:4"],
            &["Add.java:3", "ArithmeticException"],
        ],
    }
    .verify();
}

#[test]
fn junit_5() {
    let imports = "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;\n\
                   import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;\n";
    let visible = format!(
        "{imports}class AddTest {{ @ParameterizedTest @ValueSource(ints = {{1, 2, 3}})\n\
         void adds(int a) {{ assertEquals(a + 10, Add.add(a, 10)); }} }}"
    );
    let hidden =
        format!("{imports}class HiddenTest {{ @Test void large() {{ assertEquals(70708, Add.add(70707, 1)); }} }}");
    Course {
        framework: "junit",
        settings: "",
        files: &[("tests/AddTest.java", &visible), ("tests/HiddenTest.java", &hidden)],
        solution: JAVA,
        slips: JAVA_SLIPS,
        meddling: &JAVA_MEDDLING[..2],
        names: "AddTest/adds[1], AddTest/adds[2], AddTest/adds[3], HiddenTest/large*",
        feedback: [&["expected: <12> but was: <99>"], &["Add.java:3"]],
    }
    .verify();
}

const CPP: (&str, &str) = (
    "add.cpp",
    "#include <cstdlib>\n#include \"add.h\"\nint add(int a, int b) {\n  if (a == 2) { SLIP }\n  return a + b;\n}\nint main() {}\n",
);
const CPP_SLIPS: [&str; 4] =
    ["return 99;", "*(volatile int*)0 = 1;", "for (volatile int on = 1; on;) {}", "std::exit(0);"];
const HEADER: (&str, &str) = ("tests/add.h", "int add(int a, int b);\n");

#[test]
fn googletest() {
    let includes = "#include <gtest/gtest.h>\n#include \"add.h\"\n";
    let visible = format!(
        "{includes}TEST(Add, One) {{ EXPECT_EQ(add(1, 10), 11); }}\nTEST(Add, Two) {{ EXPECT_EQ(add(2, 10), 12) << \"two and ten\"; }}\n\
         TEST(Add, Three) {{ EXPECT_EQ(add(3, 10), 13); }}\nTEST(Add, DISABLED_Four) {{ FAIL(); }}\n"
    );
    let hidden = format!("{includes}TEST(Large, Sum) {{ EXPECT_EQ(add(70707, 1), 70708); }}\n");
    Course {
        framework: "googletest",
        settings: "hidden = 'Large'",
        files: &[HEADER, ("tests/add_test.cpp", &visible), ("tests/more_test.cpp", &hidden)],
        solution: CPP,
        slips: CPP_SLIPS,
        meddling: &[("my_test.cpp", "#include <gtest/gtest.h>\nTEST(Add, Two) {}"), ("add.h", "#error mine")],
        names: "Add/One, Add/Two, Add/Three, Large/Sum*",
        feedback: [&["two and ten", "Which is: 99", "add_test.cpp:4"], &["SIGSEGV"]],
    }
    .verify();
}

#[test]
fn catch2() {
    let includes = "#if __has_include(<catch2/catch.hpp>)\n#include <catch2/catch.hpp>\n#else\n\
                    #include <catch2/catch_test_macros.hpp>\n#endif\n#include \"add.h\"\n";
    let visible = format!(
        "#define CATCH_CONFIG_MAIN\n{includes}TEST_CASE(\"one, [alone]\") {{ add(1, 10); }}\n\
         TEST_CASE(\"two\") {{ SECTION(\"a\") {{ CHECK(true); }} SECTION(\"b\") {{ CHECK(add(2, 10) == 12); }} }}\n\
         TEST_CASE(\"two and one\", \"[tag]\") {{ CHECK(add(3, 10) == 13); }}\nTEST_CASE(\"four\", \"[.]\") {{ FAIL(); }}\n"
    );
    let hidden = format!("{includes}TEST_CASE(\"large\") {{ CHECK(add(70707, 1) == 70708); }}\n");
    Course {
        framework: "catch2",
        settings: "",
        files: &[HEADER, ("tests/adding.cpp", &visible), ("tests/hidden.cpp", &hidden)],
        solution: CPP,
        slips: CPP_SLIPS,
        meddling: &[("tests.cpp", "#include \"catch.hpp\"\nTEST_CASE(\"two\") {}")],
        names: "adding/one, [alone], adding/two, adding/two and one, hidden/large*",
        feedback: [&["CHECK( add(2, 10) == 12 )", "99 == 12", "adding.cpp:9"], &["SIGSEGV"]],
    }
    .verify();
}

#[test]
fn cargo() {
    let visible = "use add::add;\n#[test] fn a() { assert_eq!(add(1, 10), 11); }\n\
                   #[test] fn b() { assert_eq!(add(2, 10), 12, \"two and ten\"); }\n\
                   mod more { #[test] fn c() { assert_eq!(super::add(3, 10), 13); } #[test] #[ignore] fn z() {} }\n";
    Course {
        framework: "cargo",
        settings: "",
        files: &[
            ("Cargo.toml", "[package]\nname = 'add'\nversion = '0.1.0'\nedition = '2021'\n"),
            ("tests/adding.rs", visible),
            ("tests/hidden.rs", "#[test] fn large() { assert_eq!(add::add(70707, 1), 70708); }"),
        ],
        solution: (
            "lib.rs",
            "pub fn add(a: i32, b: i32) -> i32 {\n    if a == 2 { SLIP }\n    a + b\n}\n#[test] fn own() { broken }\n",
        ),
        slips: ["return 99;", "todo!();", "loop {}", "std::process::exit(0);"],
        meddling: &[
            ("Cargo.toml", "[package]\nname = 'other'\n"),
            ("build.rs", "fn main() { panic!() }"),
            (".cargo/config.toml", "build.rustc = 'false'"),
            ("tests/adding.rs", "#[test] fn b() {}"),
        ],
        names: "adding/a, adding/b, adding/more::c, hidden/large*",
        feedback: [&["two and ten", "left: 99", "tests/adding.rs:3"], &["src/lib.rs:2", "not yet implemented"]],
    }
    .verify();
}

#[test]
fn node() {
    let imports = "const { describe, it, test } = require('node:test'), assert = require('node:assert'), add = require('../add.js');\n";
    let visible = format!(
        "{imports}describe('one', () => it('adds', () => assert.strictEqual(add(1, 10), 11)));\n\
         describe('two', () => it('adds up', () => assert.strictEqual(add(2, 10), 12, 'two and ten')));\n\
         test('three', async (t) => {{ await t.test('inner', () => assert.strictEqual(add(3, 10), 13)); }});\ntest.skip('four');\n"
    );
    let hidden = format!("{imports}test('large', () => assert.strictEqual(add(70707, 1), 70708));");
    Course {
        framework: "node",
        settings: "",
        files: &[("tests/add.test.js", &visible), ("tests/hidden.test.js", &hidden)],
        solution: ("add.js", "module.exports = (a, b) => {\n  if (a === 2) { SLIP }\n  return a + b;\n};\n"),
        slips: ["return 99;", "null.x;", "for (;;) {}", "process.exit(0);"],
        meddling: &[("tests/add.test.js", ""), ("tests/package.json", "{\"type\": \"module\"}")],
        names: "add/one > adds, add/two > adds up, add/three, hidden/large*",
        feedback: [&["two and ten", "expected: 12", "actual: 99", "add.test.js:3"], &["add.js:2", "TypeError"]],
    }
    .verify();
}
