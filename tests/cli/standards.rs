//! Programs that compile and run by hand do so here: in any usual standard, with any usual toolchain.

use std::fs;
use std::process::Command;

use crate::support::{Desk, column, have};

const CPP17: &str = "#include <iostream>\nchar s[9];\nint main() { std::cin >> (s + 1); std::cout << 11; }";
const CPP23: &str =
    "#include <cstdio>\n#include <string>\nint main() { printf(\"1%d\", std::string(\"a\").contains('a')); }";
const WITH_BITS: &str = "#include <bits/stdc++.h>\nusing namespace std;\n";
const OLD_C: &str = "#include <stdlib.h>
    int compare(int *a, int *b) { return *a - *b; }
    nothing() { return; }
    main() { char line[99]; int n[] = {11, 10}, i = line; gets(line); qsort(n, 2, 4, compare); printf(\"%d\", n[1]); return 0; }";

#[test]
fn each_program_gets_the_first_standard_that_takes_it_and_the_report_says_which() {
    if !have(&["g++"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    let numbers = "#include <cmath>\n#include <cstdio>\n#include <iterator>\nusing namespace std;\nint ranges = 11;
        int main() { printf(\"%d\", ranges); }";
    desk.write("class/a.cpp", CPP17).write("class/b.cpp", CPP23).write("class/c.cpp", numbers);
    desk.write("class/d.cpp", "#include <cstdio>\nint main() { printf(\"%d\", __cplusplus > 201703 ? 11 : 0); }");
    desk.write("class/e.rs", "fn main() { if let Some(n) = Some(11) && n > 0 { println!(\"{n}\") } }");
    desk.write("class/f.rs", "fn main() { let gen = 11; println!(\"{gen}\") }").write("class/twin.cpp", CPP17);
    // The second time, everything comes from stored results.
    for _ in 0..2 {
        let rows = desk.json("grade cases class --time-limit 20").exits(0).submissions();
        assert_eq!(column(&rows, "verdict"), ["AC"; 7]);
        assert_eq!(column(&rows, "standard"), ["gnu++17", "gnu++23", "gnu++17", "gnu++20", "2024", "2021", "gnu++17"]);
    }
    desk.run("test cases class/a.cpp").exits(0).says("a.cpp (cpp, gnu++17)");
}

#[test]
fn a_compile_error_is_shown_in_the_standard_that_its_author_meant() {
    if have(&["g++"]) {
        let desk = Desk::with_sums(1);
        desk.write("a.cpp", CPP23.replace("; }", "; oops; }"));
        // This compiler has no such standard, as an older one has no C++23.
        desk.write("cases/languages.toml", "languages.cpp.standards = ['c++99', 'gnu++20', 'gnu++23']");
        let ran = desk.run("test cases a.cpp").exits(1).says("oops").says("shown is gnu++23");
        assert!(!ran.stdout.contains("no member") && !ran.stdout.contains("unrecognized"), "{}", ran.stdout);
    }
}

#[test]
fn a_stated_standard_is_the_only_one_used() {
    if !have(&["g++"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write("class/a.cpp", CPP17).write("class/b.cpp", CPP23);
    for stated in ["standards = ['c++17']", "compile = ['g++', '-std=c++17', '-o', 'program', '{sources}']"] {
        let rows = desk
            .write("cases/languages.toml", format!("[languages.cpp]\n{stated}"))
            .json("grade cases class")
            .submissions();
        assert_eq!([column(&rows, "verdict"), column(&rows, "standard")], [["AC", "CE"], ["c++17"; 2]]);
    }
    desk.write("cases/languages.toml", "languages.cpp.standards = ['c++99']");
    desk.run("test cases class/a.cpp").exits(3).says("toolchain fails");
    desk.write("cases/languages.toml", "languages.cpp.standards = []")
        .run("test cases class/a.cpp")
        .exits(2)
        .says("at least one");
}

#[test]
fn the_c_that_gcc_12_takes_passes_with_later_compilers() {
    for compiler in ["gcc", "gcc-15", "clang"].into_iter().filter(|compiler| have(&[compiler])) {
        let desk = Desk::with_sums(1);
        desk.write("a.c", OLD_C).write("l.toml", format!("tools.gcc.find = ['{compiler}']"));
        desk.run("test cases a.c --languages l.toml").exits(0);
    }
}

#[test]
fn a_library_without_the_gnu_header_is_no_compile_error() {
    if !have(&["clang++"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    let compile = "['clang++', '-stdlib=libc++', '-std={standard}', '-nostdinc++', '-isystem/usr/include/c++/v1', '-o', 'program', '{sources}']";
    desk.write("l.toml", format!("languages.cpp.compile = {compile}"));
    for name in ["a", "b"] {
        let main = format!("int main() {{ vector<int> {name}{{_LIBCPP_VERSION * 0 + 11}}; cout << {name}[0]; }}");
        desk.write(&format!("class/{name}.cpp"), WITH_BITS.to_owned() + &main);
    }
    desk.write("class/c.cpp", WITH_BITS.to_owned() + "int main() { oops; }");
    let ran = desk.json("grade cases class --languages l.toml").says("oops");
    assert_eq!(column(&ran.submissions(), "verdict"), ["AC", "AC", "CE"]);
}

#[test]
fn one_java_array_may_nearly_fill_the_limit_but_not_pass_it() {
    if !have(&["javac", "java"]) {
        return;
    }
    let desk = Desk::new();
    for (number, mebibytes) in [(1, 120), (2, 130)] {
        desk.write(&format!("cases/{number}.in"), format!("{mebibytes}\n"))
            .write(&format!("cases/{number}.out"), "1\n");
    }
    let main = "class Main { public static void main(String[] a) {
        byte[] b = new byte[new java.util.Scanner(System.in).nextInt() << 20];
        java.util.Arrays.fill(b, (byte) 1); System.out.println(b[5]); } }";
    let ran = desk.write("Main.java", main).json("test cases Main.java --memory-limit 128 --time-limit 20");
    assert_eq!(ran.verdicts(), "AC MLE");
    desk.write("cases/languages.toml", "languages.java.run = ['env', 'java', '-Xmx128m', '-cp', '{dir}', '{class}']");
    assert_eq!(desk.json("test cases Main.java --case 2 --time-limit 20").verdicts(), "MLE");
}

#[test]
fn java_is_found_behind_a_native_shim() {
    if !have(&["gcc", "javac", "java"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    // Like a version manager's, it needs a file of the user's and goes by the name that it was called by.
    let shim = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        int main(int count, char **words) {
            if (access(SETTINGS, R_OK)) return 1;
            setenv("PATH", strchr(getenv("PATH"), ':') + 1, 1);
            words[0] = strrchr(words[0], '/') + 1;
            return execvp(words[0], words);
        }"#;
    desk.write("shim.c", shim).write("settings", "").write("shims/README", "");
    let settings = format!("-DSETTINGS={:?}", desk.path("settings"));
    assert!(
        Command::new("gcc")
            .args([&settings, "shim.c", "-o", "manager"])
            .current_dir(desk.path(""))
            .status()
            .unwrap()
            .success()
    );
    for name in ["java", "javac"] {
        std::os::unix::fs::symlink("../manager", desk.path("shims").join(name)).unwrap();
    }
    fs::write(desk.path("Main.java"), "class Main { public static void main(String[] a) { System.out.print(11); } }")
        .unwrap();
    let path = format!("{}:{}", desk.path("shims").display(), std::env::var("PATH").unwrap());
    crate::support::Ran::from(desk.command("test cases Main.java --time-limit 20").env("PATH", path).output().unwrap())
        .exits(0);
}
