//! Precompiled headers, class archives and compilers that keep running change no result.
#![cfg(target_os = "linux")]

use std::path::PathBuf;

use crate::containment::arena::tiers;
use crate::support::{Desk, column, have};

fn in_cache(desk: &Desk, name: &str) -> Option<PathBuf> {
    let mut entries = walkdir::WalkDir::new(desk.cache()).into_iter().flatten();
    entries.find(|entry| entry.file_name() == name).map(walkdir::DirEntry::into_path)
}

fn verdicts(desk: &Desk, line: &str) -> Vec<String> {
    column(&desk.json(line).submissions(), "verdict")
}

#[test]
fn the_precompiled_header_changes_no_meaning() {
    if !have(&["g++"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    let program =
        "#include <bits/stdc++.h>\nint main() { int a, b; std::cin >> a >> b; assert(CHECK); std::cout << a + b; }";
    desk.write("class/a.cpp", program.replace("CHECK", "true")).write("class/b.cpp", program.replace("CHECK", "false"));
    desk.write("class/c.cpp", format!("#define NDEBUG\n{}", program.replace("CHECK", "false")));
    assert_eq!(verdicts(&desk, "grade cases class -j1"), ["AC", "RE", "AC"]);
    assert!(in_cache(&desk, "stdc++.h.gch").is_some());
}

#[test]
fn a_program_gets_only_the_headers_that_it_includes() {
    if !have(&["g++"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    let program = |includes: &str, own: &str| {
        format!("{includes}\nint main() {{ {own}; int a, b; std::cin >> a >> b; std::cout << a + b; }}")
    };
    let both = "#include <map>\n#include <iostream>";
    for student in 1..=3 {
        desk.write(&format!("first/{student}.cpp"), program(both, &format!("std::map<int, int> m{student}")));
    }
    assert_eq!(verdicts(&desk, "grade cases first -j1"), ["AC"; 3]);
    assert!(in_cache(&desk, "map.gch").is_some());

    desk.write("class/a.cpp", program(both, "std::set<int> s"));
    desk.write("class/b.cpp", program("#include <map>", ""));
    desk.write("class/c.cpp", program(&format!("{both}\n#include <set>"), "std::set<int> s"));
    // The library reads this file in the place of the system's, with or without a precompiled header.
    desk.write("class/d/main.cpp", program(both, "")).write("class/d/wchar.h", "#error mine\n");
    assert_eq!(verdicts(&desk, "grade cases class -j1"), ["CE", "CE", "AC", "CE"]);
}

#[test]
fn a_header_from_the_users_own_folders_is_not_replaced_by_a_precompiled_one() {
    if !have(&["g++"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write("lib/bits/stdc++.h", "#include <cstdio>\n#define MINE 11\n").write("own.toml", "include_path = ['lib']");
    for build in 1..=3 {
        desk.write("a.cpp", format!("#include <bits/stdc++.h>\nint main() {{ printf(\"%d\", MINE); }} // {build}"));
        desk.run("test cases a.cpp --languages own.toml").exits(0);
    }
    assert!(in_cache(&desk, "stdc++.h.gch").is_some());
}

#[test]
fn pedantic_flags_find_no_fault_with_the_precompiled_header() {
    for compiler in ["g++", "clang++"].into_iter().filter(|own| have(&[own])) {
        let desk = Desk::with_sums(1);
        let compile = format!("['{compiler}', '-pedantic-errors', '-Wall', '-Werror', '-o', 'program', '{{sources}}']");
        desk.write("own.toml", format!("languages.cpp.compile = {compile}"));
        for student in 1..=4 {
            let main =
                format!("#include <iostream>\n#include \"io.h\"\nint main() {{ std::cout << 11; }} // {student}\n");
            desk.write(&format!("class/{student}/main.cpp"), main);
            desk.write(&format!("class/{student}/io.h"), "#include <iostream>\n");
        }
        assert_eq!(verdicts(&desk, "grade cases class -j1 --languages own.toml"), ["AC"; 4], "{compiler}");
        assert!(in_cache(&desk, "iostream.gch").is_some());
    }
}

fn java_class() -> Desk {
    let desk = Desk::with_sums(1);
    for (student, sum) in ["a + b", "b + a", "a - b", "a + b + 0", "0 + a + b", "a + c"].iter().enumerate() {
        let body = "java.util.Scanner in = new java.util.Scanner(System.in); int a = in.nextInt(), b = in.nextInt();";
        let source =
            format!("class Main {{ public static void main(String[] x) {{ {body} System.out.println({sum}); }} }}");
        desk.write(&format!("class/{student}.java"), source);
    }
    desk
}

#[test]
fn the_class_archive_changes_no_verdict_and_no_message() {
    if !have(&["javac"]) {
        return;
    }
    for mode in tiers() {
        let (desk, flags) = (java_class(), format!("-j1 --sandbox {}", mode.sandbox));
        let without = desk.json(&format!("grade cases class/5.java {flags}")).submission()["message"].clone();
        assert!(in_cache(&desk, "classes.jsa").is_none());
        // Lone builds make the archive, since those of a class go to a compiler that keeps running.
        (0..3).for_each(|student| _ = desk.run(&format!("grade cases class/{student}.java {flags}")));
        let rows = desk.json(&format!("grade cases class --fresh {flags}")).submissions();
        assert_eq!(column(&rows, "verdict"), ["AC", "AC", "WA", "AC", "AC", "CE"]);
        assert_eq!(rows[5]["message"], without);
        assert!(in_cache(&desk, "classes.jsa").is_some());
    }
}

#[test]
fn a_compiler_that_refuses_the_archive_builds_without_it() {
    if !have(&["javac"]) {
        return;
    }
    let desk = java_class();
    let compile = r#"["sh", "-c", "exec javac -d . \"$@\"", "sh", "{sources}"]"#;
    desk.write("own.toml", format!("[languages.java]\ncompile = {compile}\nneeds = [\"javac\"]\n"));
    assert_eq!(verdicts(&desk, "grade cases class -j1 --languages own.toml"), ["AC", "AC", "WA", "AC", "AC", "CE"]);
    assert!(in_cache(&desk, "classes.jsa").is_none());
}

const KEPT_RUNNING: &str = "that keeps running";

/// The bytes of every built file with this ending, in order.
fn built(desk: &Desk, ending: &str) -> Vec<Vec<u8>> {
    let entries = walkdir::WalkDir::new(desk.cache().join("judgekit-store-1/programs")).into_iter().flatten();
    let paths = entries.map(walkdir::DirEntry::into_path).filter(|path| path.to_string_lossy().ends_with(ending));
    let mut files: Vec<_> = paths.map(|path| std::fs::read(path).unwrap()).collect();
    files.sort();
    files
}

#[test]
fn a_compiler_that_keeps_running_builds_the_same_and_remembers_nobody() {
    if !have(&["javac"]) {
        return;
    }
    let class = || {
        let desk = java_class();
        let main = "class Main { public static void main(String[] x) { System.out.println(new Secret().n); } }";
        desk.write("class/6/Main.java", main).write("class/6/Secret.java", "class Secret { int n = 11; }");
        desk.write("class/7/Main.java", main);
        desk
    };
    let (alone, mut messages) = (class(), Vec::new());
    for student in ["0.java", "1.java", "2.java", "3.java", "4.java", "5.java", "6", "7"] {
        messages.push(alone.json(&format!("test cases class/{student}")).submission()["message"].clone());
    }
    for mode in tiers() {
        let desk = class();
        let ran = desk.json(&format!("grade cases class -j1 --explain --sandbox {}", mode.sandbox));
        assert_eq!(ran.stderr.matches(KEPT_RUNNING).count(), 5, "{}", ran.stderr);
        assert_eq!(column(&ran.submissions(), "verdict"), ["AC", "AC", "WA", "AC", "AC", "CE", "AC", "CE"]);
        assert_eq!(
            [5, 7].map(|row| ran.submissions()[row]["message"].clone()),
            [5, 7].map(|row| messages[row].clone())
        );
        assert!(built(&desk, ".class").len() >= 7 && built(&desk, ".class") == built(&alone, ".class"));
    }
}

#[test]
fn a_compiler_that_keeps_running_gets_nothing_that_it_could_load() {
    if !have(&["javac"]) {
        return;
    }
    let desk = java_class();
    for student in 0..5 {
        desk.write(&format!("folders/{student}/Main.java"), desk.read(&format!("class/{student}.java")));
        desk.write(&format!("folders/{student}/META-INF/services/com.sun.source.util.Plugin"), "");
    }
    let ran = desk.run("grade cases folders -j1 --explain").exits(0);
    assert!(!ran.stderr.contains(KEPT_RUNNING), "{}", ran.stderr);
}

#[test]
fn kotlins_compiler_keeps_running_too() {
    if !have(&["kotlinc"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    for (student, source) in [
        "fun main() = println(11)",
        "fun main() = println(12)",
        "fun secret() = 11\nfun main() = println(secret())",
        "fun main() = println(secret())",
    ]
    .iter()
    .enumerate()
    {
        desk.write(&format!("class/{student}/a.kt"), source);
    }
    let ran = desk.json("grade cases class -j1 --explain").says(KEPT_RUNNING);
    assert_eq!(column(&ran.submissions(), "verdict"), ["AC", "WA", "AC", "CE"]);
}
