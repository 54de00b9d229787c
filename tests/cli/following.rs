//! A solution's own headers and modules, wherever its author keeps them.

use std::os::unix::fs::symlink;

use crate::support::{Desk, have};

const SUM_PY: &str = "def solve(): print(sum(map(int, input().split())))\n";
const ADD: &str = "#pragma once\nint add(int a, int b) { return a + b; }\n";

fn c_with(includes: &str) -> String {
    format!(
        "#include <stdio.h>\n{includes}\nint main() {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", add(a, b)); }}"
    )
}

fn followed(desk: &Desk, line: &str) -> String {
    desk.json(line).exits(0).submission()["followed_files"].to_string().replace('"', "")
}

#[test]
fn includes_are_followed_at_any_depth_in_both_tiers_and_each_file_is_one() {
    if have(&["g++"]) {
        let desk = Desk::with_sums(1);
        desk.write("v/a/m.cpp", c_with("#include \"../../lib/x/outer.hpp\"\n#include \"lib/add.hpp\""));
        desk.write("lib/x/outer.hpp", "\u{feff}#include \"../add.hpp\"\r\n").write("lib/add.hpp", ADD);
        for tier in ["namespaces", "landlock"] {
            let line = format!("test cases v/a/m.cpp --sandbox {tier}");
            assert_eq!(followed(&desk, &line), "[../../lib/x/outer.hpp,../../lib/add.hpp]");
        }
        desk.write("lib/add.hpp", ADD.replace('+', "-")).run("test cases v/a/m.cpp").exits(1).says("WA");
        desk.write("lib/add.hpp", "oops").run("test cases v/a/m.cpp").exits(1).says("../../lib/x/../add.hpp:1:");
    }
}

#[test]
fn the_include_path_is_a_setting_or_a_variable_and_an_absolute_path_works_too() {
    if have(&["gcc"]) {
        let desk = Desk::with_sums(1);
        desk.write("../acl/atcoder/all", "#include <atcoder/add.h>").write("../acl/atcoder/add.h", ADD);
        desk.write("a.c", c_with("#include <atcoder/all>")).run("test cases a.c").exits(1).says("include_path");
        let with_variable = desk.command("test cases a.c").env("C_INCLUDE_PATH", desk.path("../acl")).status();
        assert!(with_variable.unwrap().success());
        desk.write("b.c", c_with(&format!("#include {:?}", desk.path("../acl/atcoder/add.h"))))
            .run("test cases b.c")
            .exits(0);

        desk.write("../config/judgekit/languages.toml", "include_path = ['../../acl']").run("test cases a.c").exits(0);
        desk.write("../config/judgekit/languages.toml", "\ninclude_path = ['gone']");
        desk.run("test cases a.c").exits(2).says("languages.toml, line 2").says("gone in include_path");
    }
}

#[test]
fn no_answer_is_followed_under_any_name_and_nothing_is_in_grade() {
    if have(&["gcc"]) {
        let desk = Desk::with_sums(1);
        symlink("cases/1.out", desk.path("answer.h")).unwrap();
        desk.write("notes.txt", "11")
            .write("plain", "# notes\n11")
            .write("cases/in/2", "1 10")
            .write("cases/out/2", "//\n11");
        for name in ["cases/1.out", "answer.h", "notes.txt", "plain", "cases/out/2"] {
            desk.write("a.c", format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{name}\"\n); }}"));
            assert_eq!(desk.json("test cases a.c").exits(1).submission()["verdict"], "CE", "{name}");
        }
        desk.write("class/ann.c", c_with("#include \"../add.h\"")).write("add.h", ADD);
        desk.run("test cases class/ann.c --case 1").exits(0);
        assert_eq!(desk.json("grade cases class").standings(), "ann CE");
    }
}

#[test]
fn a_missing_header_is_no_denial() {
    if have(&["gcc"]) {
        let ran = Desk::with_sums(1).write("a.c", "#include <conio.h>\n").run("test cases a.c").exits(1);
        assert!(!ran.says("conio.h").stdout.contains("denies"));
    }
}

#[test]
fn python_takes_only_the_modules_that_it_imports() {
    if have(&["python3"]) {
        let desk = Desk::with_sums(1);
        desk.write_all(&[("lib/__init__.py", ""), ("lib/io.py", "from .sum import solve"), ("lib/sum.py", SUM_PY)]);
        desk.write_all(&[("lib/unused.py", "oops"), ("random.py", "oops"), ("../far/adder.py", SUM_PY)]);
        desk.write("v/a.py", "import random\nfrom lib.io import solve\nsolve()");
        assert_eq!(followed(&desk, "test cases v/a.py"), "[../lib/__init__.py,../lib/io.py,../lib/sum.py]");
        desk.write("v/b.py", "import sys\nsys.path.append('../../far')\nimport adder\nadder.solve()");
        assert_eq!(followed(&desk, "test cases v/b.py"), "[../../far/adder.py]");
        desk.write("lib/sum.py", "1 / 0").run("test cases v/a.py").exits(1).says("File \"../lib/sum.py\", line 1");
    }
}

#[test]
fn rust_modules_are_followed_by_name_and_by_path() {
    let desk = Desk::with_sums(1);
    desk.write(
        "v/a.rs",
        "mod own;\n#[path = \"../lib/ten.rs\"] mod ten;\nfn main() { print!(\"{}\", own::one::N + ten::N) }",
    );
    desk.write_all(&[
        ("v/own.rs", "pub mod one;"),
        ("v/own/one.rs", "pub const N: u8 = 1;"),
        ("lib/ten.rs", "pub const N: u8 = 10;"),
    ]);
    assert_eq!(followed(&desk, "test cases v/a.rs"), "[own.rs,../lib/ten.rs,own/one.rs]");
}

#[test]
fn stress_and_check_follow_too_and_an_edit_reruns_only_who_includes_it() {
    if have(&["gcc"]) {
        let desk = Desk::new();
        for (name, header) in [("a", "add.h"), ("b", "other.h")] {
            desk.write(&format!("{name}/main.c"), c_with(&format!("#include \"../lib/{header}\"")));
            desk.write(&format!("lib/{header}"), ADD)
                .write(&format!("{name}/1.in"), "1 2")
                .write(&format!("{name}/1.out"), "3");
        }
        desk.run("check --solutions main.c").exits(0).says("0 of 2 results reused");
        desk.write("lib/add.h", ADD.replace('+', "*"))
            .run("check --solutions main.c")
            .exits(1)
            .says("1 of 2 results reused");
        desk.write("gen.sh", "echo $2 1")
            .run("stress a/main.c --reference b/main.c --generator gen.sh")
            .exits(1)
            .says("WA");
    }
}

#[test]
fn a_labelled_program_is_no_module_of_its_neighbour() {
    if have(&["python3"]) {
        let desk = Desk::with_sums(2);
        desk.write("problem.toml", "").write("submissions/accepted/heapq.py", format!("{SUM_PY}solve()"));
        desk.write("submissions/accepted/b.py", format!("from heapq import heappush\n{SUM_PY}solve()"))
            .run("check")
            .exits(0);
    }
}

#[test]
fn a_name_from_the_top_of_the_project_is_a_guess_that_is_told() {
    if have(&["gcc"]) {
        let desk = Desk::with_sums(1);
        desk.write("graph/verify/a.c", c_with("#include \"graph/add.h\"\n#include \"math.h\""));
        desk.write("graph/add.h", ADD).write("math.h", "oops");
        desk.run("test cases graph/verify/a.c").exits(0).says("takes headers or modules from ../..");
    }
}

#[test]
fn python_finds_the_module_that_it_would_by_hand() {
    if have(&["python3"]) {
        let desk = Desk::with_sums(1);
        desk.write("ext/adder.py", SUM_PY)
            .write("v/adder.py", "1 / 0")
            .write("ext/real.py", "import adder\nadder.solve()");
        symlink("../ext/real.py", desk.path("v/linked.py")).unwrap();
        desk.run("test cases v/linked.py").exits(0);
        for folder in ["'../ext'", "TOP + '/ext'", "os.path.join(TOP, 'ext')"] {
            let start = "import os, sys\nTOP = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))";
            desk.write("v/a.py", format!("{start}\nsys.path.insert(0, {folder})\nimport adder\nadder.solve()"));
            desk.run("test cases v/a.py").exits(0);
        }
    }
}

#[test]
fn what_a_program_may_read_anyway_is_not_hidden_by_a_copy() {
    if have(&["python3"]) {
        let desk = Desk::with_sums(1);
        desk.write("lib/pkg/__init__.py", "print(open(__file__[:-11] + 'table.txt').read())")
            .write("lib/pkg/table.txt", "11");
        desk.write("lib/a.py", "import pkg").write("v/a.py", "import pkg");
        desk.run("test cases lib/a.py --allow-read lib").exits(0);
        assert!(desk.command("test cases v/a.py").env("PYTHONPATH", desk.path("lib")).status().unwrap().success());
    }
}

#[test]
fn two_files_under_one_name_blame_nobody() {
    if have(&["gcc"]) {
        let desk = Desk::with_sums(1);
        desk.write_all(&[("lib/ds/x.h", "#include \"../base.h\""), ("lib/base.h", ADD), ("v/base.h", "")]);
        symlink("../lib/ds", desk.path("v/ds")).unwrap();
        desk.write("v/a.c", c_with("#include \"ds/x.h\"")).run("test cases v/a.c").exits(0);
        desk.write("v/a.c", c_with("#include \"ds/x.h\"\n#include \"base.h\""))
            .run("test cases v/a.c")
            .exits(3)
            .says("one name");
    }
}

#[test]
fn shards_from_two_checkouts_that_share_a_library_merge() {
    if have(&["gcc"]) {
        let desk = Desk::new();
        desk.write("acl/add.h", ADD).write("../config/judgekit/languages.toml", "include_path = ['../../work/acl']");
        for part in 1..=2 {
            desk.write(&format!("m{part}/p/main.c"), c_with("#include <add.h>"));
            desk.write(&format!("m{part}/p/1.in"), "1 2").write(&format!("m{part}/p/1.out"), "3");
            let mut check = desk.command(&format!("check --solutions main.c --shard {part}/2 --report ../{part}.json"));
            assert!(check.current_dir(desk.path(&format!("m{part}"))).status().unwrap().success());
        }
        desk.run("merge 1.json 2.json").exits(0);
    }
}

#[test]
fn a_problems_own_programs_follow_too_but_a_handout_takes_nothing_from_outside() {
    if have(&["gcc"]) {
        let desk = Desk::new();
        desk.write_all(&[
            ("p/1.in", "1 2"),
            ("lib/add.h", ADD),
            ("p/problem.toml", "reference = 'r.c'\nchecker = 'c.c'"),
        ]);
        desk.write("p/r.c", c_with("#include \"../lib/add.h\""));
        let is_three = "int main(int n, char **v) { return fgetc(fopen(v[2], \"r\")) != add('1', 2); }";
        desk.write("p/c.c", format!("#include <stdio.h>\n#include \"../lib/add.h\"\n{is_three}"))
            .run("regen p")
            .exits(0);
        assert_eq!(desk.read("p/1.out"), "3");
        desk.run("gen p --out out --visible").exits(2).says("../lib/add.h from outside the problem");
        assert!(!desk.path("out").exists());
    }
}
