//! Every built-in language, sources as people hand them in, and `languages.toml`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Desk, SUM_SH, have};

const C: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }\n";
const CPP: &str = "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }\n";
const RUST: &str = r#"fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", input.split_whitespace().map(|word| word.parse::<i32>().unwrap()).sum::<i32>());
}"#;
const GO: &str = "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }\n";
const PYTHON: &str = "print(sum(map(int, input().split())))\n";
const JAVA_MAIN: &str = "public static void main(String[] arguments) {
    java.util.Scanner in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); }";
const NODE_INPUT: &str = "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' ').map(Number);\n";

/// Judges `files`, of which the first is the solution or lies in its folder, on one sum.
#[track_caller]
fn accepts(language: &str, files: &[(&str, &[u8])]) {
    let desk = Desk::with_sums(1);
    files.iter().for_each(|(name, content)| _ = desk.write(name, content));
    let solution = files[0].0.split('/').next().unwrap();
    let ran = desk.json(&format!("test cases './{solution}' --time-limit 20")).exits(0);
    assert_eq!((ran.verdicts(), &ran.submission()["language"]), ("AC".into(), &language.into()));
}

fn cp949(text: &str) -> Vec<u8> {
    encoding_rs::EUC_KR.encode(text).0.into_owned()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A program that `deep` stands for recurses a million calls deep, and `greedy` allocates without end.
#[track_caller]
fn recursion_passes_and_greed_is_mle(extension: &str, deep: &str, greedy: &str) {
    let desk = Desk::with_sums(1);
    desk.write(&format!("deep.{extension}"), deep).write(&format!("greedy.{extension}"), greedy);
    assert_eq!(desk.json(&format!("test cases deep.{extension} --time-limit 20")).exits(0).verdicts(), "AC");
    let ran = desk.json(&format!("test cases greedy.{extension} --time-limit 20 --memory-limit 64"));
    assert_eq!(ran.exits(1).verdicts(), "MLE");
}

#[test]
fn c_alone_and_in_several_files() {
    if have(&["gcc"]) {
        accepts("c", &[("sum.c", C.as_bytes())]);
        accepts("c", &[("sum.c.txt", &utf16(C))]);
        let main = format!("#include \"lib/add.h\"\n{}", C.replace("a + b", "add(a, b)"));
        let add = b"int add(int a, int b) { return a + b; }";
        accepts(
            "c",
            &[("kim/hw1.c", main.as_bytes()), ("kim/lib/add.h", b"int add(int, int);"), ("kim/lib/add.c", add)],
        );
    }
}

#[test]
fn main_in_a_comment_or_a_string_does_not_make_a_rival_program() {
    if have(&["gcc"]) {
        let main = format!("int add(int, int);\n{}", C.replace("a + b", "add(a, b)"));
        let add =
            b"/*\n main() calls it\n*/ char *s = \"main()\";\nint add(int a, int b) { return a + b; } // see main()";
        accepts("c", &[("kim/hw.c", main.as_bytes()), ("kim/add.c", add)]);
    }
}

#[test]
fn a_students_own_tests_and_generators_are_not_taken_for_the_program() {
    if have(&["python3"]) {
        let sum = PYTHON.as_bytes();
        accepts("python", &[("kim/main.py", sum), ("kim/gen.py", b"if __name__ == '__main__': print(1, 2)")]);
        accepts("python", &[("kim/hw.py", sum), ("kim/test_hw.py", b"import hw\nprint('ok')")]);
    }
}

#[test]
fn cpp_with_an_awkward_name_and_pragma_once_in_cp949() {
    if have(&["g++"]) {
        accepts("cpp", &[("my solution (1).cpp", &cp949(&format!("#pragma once\r\n// 벽 부수고 이동하기\r\n{CPP}")))]);
    }
}

#[test]
fn cpp_in_a_folder_with_an_included_source() {
    if have(&["g++"]) {
        let main = format!("#include \"add.cpp\"\n{}", C.replace("a + b", "add(a, b)"));
        accepts(
            "cpp",
            &[("kim/2206.cpp", main.as_bytes()), ("kim/add.cpp", b"int add(int a, int b) { return a + b; }")],
        );
    }
}

#[test]
fn rust_with_spaces_in_its_name_and_in_several_files() {
    accepts("rust", &[("내 풀이 (1).rs", format!("\u{feff}{RUST}").as_bytes())]);
    let module = format!("pub {RUST}");
    accepts(
        "rust",
        &[("kim/src/main.rs", b"mod sum;\nfn main() { sum::main() }"), ("kim/src/sum.rs", module.as_bytes())],
    );
}

#[test]
fn go_under_a_name_that_its_compiler_would_ignore() {
    if have(&["go"]) {
        accepts("go", &[("sum_test.go", GO.as_bytes())]);
    }
}

#[test]
fn go_outside_package_main_is_ce() {
    if have(&["go"]) {
        let ran = Desk::with_sums(1).write("a.go", "package boj\nfunc main() {}\n").json("test cases a.go");
        assert_eq!(ran.exits(1).says("main package").submission()["verdict"], "CE");
    }
}

#[test]
fn python_in_any_encoding_under_any_name_and_in_several_files() {
    if have(&["python3"]) {
        accepts("python", &[("queue.py", format!("import queue\nqueue.Queue()\n{PYTHON}").as_bytes())]);
        accepts("python", &[("합.py", &cp949(&format!("# coding: cp949\nassert ord('벽') == 0xBCBD\n{PYTHON}")))]);
        accepts("python", &[("SUM.PY", &utf16(PYTHON))]);
        accepts("python", &[("kim/hw.py", b"import adder"), ("kim/adder.py", PYTHON.as_bytes())]);
    }
}

#[test]
fn pypy_by_its_first_line_or_by_flag() {
    if have(&["pypy3"]) {
        let source = format!("import __pypy__\n{PYTHON}");
        accepts("pypy", &[("sum.py", format!("#!/usr/bin/env pypy3\n{source}").as_bytes())]);
        Desk::with_sums(1).write("sum.py", source).run("test cases sum.py --language pypy --time-limit 20").exits(0);
    }
}

#[test]
fn java_whatever_its_file_class_and_package_are_called() {
    if have(&["javac", "java"]) {
        accepts("java", &[("kim.java", &cp949(&format!("// 벽 부수기\r\npublic class Main {{ {JAVA_MAIN} }}")))]);
        let packaged = format!("package 백준.bfs;\n// public class Main\npublic class 벽_2206 {{ {JAVA_MAIN} }}");
        accepts("java", &[("Main-1.java", &utf16(&packaged))]);
        accepts("java", &[("2206.java", format!("\u{feff}class Point {{}}\nclass Maze {{ {JAVA_MAIN} }}").as_bytes())]);
    }
}

#[test]
fn java_in_several_packages() {
    if have(&["javac", "java"]) {
        let main = format!("package app;\nclass App {{ {} }}", JAVA_MAIN.replace("(in.n", "(util.Zero.VALUE + in.n"));
        let zero = b"package util;\npublic class Zero { public static int VALUE; }";
        accepts("java", &[("kim/src/App.java", main.as_bytes()), ("kim/src/Zero-1.java", zero)]);
    }
}

#[test]
fn java_recurses_deeply_and_runs_out_of_memory() {
    if have(&["javac", "java"]) {
        let deep = "class Main { static int down(int n) { return n == 0 ? 0 : down(n - 1) + 1; }
            public static void main(String[] a) { System.out.println(down(1000000) - 999989); } }";
        let greedy = "class Main { public static void main(String[] a) {
            java.util.List<int[]> all = new java.util.ArrayList<>(); while (true) all.add(new int[1 << 18]); } }";
        recursion_passes_and_greed_is_mle("java", deep, greedy);
    }
}

#[test]
fn kotlin_in_a_hangul_package_in_backticks() {
    if have(&["kotlinc", "java"]) {
        let source = "package `백준 문제`.bfs\n// 벽\nfun main() = println(readln().split(' ').sumOf { it.toInt() })";
        accepts("kotlin", &[("2206 벽 부수기.kt", &cp949(source))]);
    }
}

#[test]
fn javascript_reads_dev_stdin_alone_and_in_several_files() {
    if have(&["node"]) {
        accepts("javascript", &[("sum.js", format!("{NODE_INPUT}console.log(a + b)").as_bytes())]);
        let main = format!("{NODE_INPUT}console.log(require('./add')(a, b))");
        accepts("javascript", &[("kim/hw.js", main.as_bytes()), ("kim/add.js", b"module.exports = (a, b) => a + b")]);
    }
}

#[test]
fn javascript_recurses_deeply_and_runs_out_of_memory() {
    if have(&["node"]) {
        let deep = "const down = n => n && down(n - 1) + 1; console.log(down(1000000) - 999989)";
        recursion_passes_and_greed_is_mle("js", deep, "for (const all = []; ; ) all.push(Array(1 << 16).fill(0.5))");
    }
}

/// `programs` are a right one, one that does not compile, a deep one and a greedy one.
#[track_caller]
fn gets_every_verdict(language: &str, extension: &str, programs: [&str; 4]) {
    let [right, broken, deep, greedy] = programs;
    accepts(language, &[(&format!("2206 내 풀이.{extension}"), format!("\u{feff}{right}\r\n").as_bytes())]);
    let desk = Desk::with_sums(1);
    desk.write(&format!("class/ann.{extension}"), right).write(&format!("class/bo.{extension}"), broken);
    assert_eq!(desk.json("grade cases class --time-limit 20 --sandbox landlock").standings(), "ann AC, bo CE");
    let ran = desk.run(&format!("test cases class/bo.{extension}")).exits(1).says(&format!("bo.{extension}"));
    assert!(!ran.stdout.contains("sandbox"), "{}", ran.stdout);
    recursion_passes_and_greed_is_mle(extension, deep, greedy);
}

#[test]
fn csharp_gets_every_verdict_and_is_not_blamed_for_an_old_compiler() {
    if have(&["mcs", "mono"]) {
        let main = |body: &str| {
            format!(
                "using System; using System.Linq; using System.Numerics; using System.Collections.Generic;
                class P {{ static int Down(int n) => n == 0 ? 0 : Down(n - 1) + 1; static void Main() {{ {body} }} }}"
            )
        };
        let programs = [
            "Console.WriteLine(new BigInteger(Console.ReadLine().Split().Sum(int.Parse)));",
            "oops();",
            "Console.WriteLine(Down(1000000) - 999989);",
            "for (var all = new List<int[]>(); ; ) all.Add(Enumerable.Repeat(1, 1 << 18).ToArray());",
        ]
        .map(main);
        gets_every_verdict("csharp", "cs", programs.each_ref().map(String::as_str));
        let project =
            [("kim/Program.cs", programs[0].as_bytes()), ("kim/a.csproj", b"<a/>"), ("kim/obj/Info.cs", b"oops")];
        accepts("csharp", &project);
        for newer in [
            "using System;\nConsole.WriteLine(11);".into(),
            main("List<int> all = new();"),
            main("\n int Add(int a) { return a; }"),
            main("new[] { 1 }.MaxBy(x => x);"),
            "class P { static void Main() { Console.Write(11); } }".into(),
        ] {
            Desk::with_sums(1).write("a.cs", newer).run("test a.cs").exits(3).says("newer C#");
        }
        Desk::with_sums(1)
            .write("s/ann.cs", main("int a = 1"))
            .json("grade cases s")
            .exits(0)
            .says("(compiler: Mono C# compiler");
    }
}

#[test]
fn ruby_gets_every_verdict() {
    if have(&["ruby"]) {
        let deep = "def down(n)\n n == 0 ? 0 : down(n - 1) + 1\nend\nputs down(1_000_000) - 999_989";
        let greedy = "all = []\nloop { all << 'x' * (1 << 20) }";
        gets_every_verdict("ruby", "rb", ["puts gets.split.sum(&:to_i)", "def (", deep, greedy]);
    }
}

#[test]
fn haskell_gets_every_verdict() {
    if have(&["ghc"]) {
        let right = "import qualified Data.Map\nmain = interact (show . sum . map read . words)";
        let deep = "down :: Int -> Int\ndown 0 = 0\ndown n = down (n - 1) + 1\nmain = print (down 1000000 - 999989)";
        gets_every_verdict("haskell", "hs", [right, "main = oops", deep, "main = print (head (reverse [1 ..]))"]);
    }
}

#[test]
fn pascal_gets_every_verdict() {
    if have(&["fpc"]) {
        let right = "uses math, sysutils; var a, b: longint; begin read(a, b); writeln(a + b) end.";
        let deep = "function down(n: longint): longint; begin if n = 0 then down := 0 else down := down(n - 1) + 1 end;
            begin writeln(down(1000000) - 999989) end.";
        let greedy = "var p: pointer; begin repeat getmem(p, 1048576); fillchar(p^, 1048576, 1) until false end.";
        gets_every_verdict("pascal", "pas", [right, "begin oops end.", deep, greedy]);
        Desk::with_sums(1).write("a.pas", "begin ? end.").run("test a.pas -q").exits(1).says("CE  a.pas(1,7) Fatal");
    }
}

#[test]
fn a_stored_file_with_retired_keys_still_opens() {
    let desk = Desk::with_sums(1);
    let own = "[languages.csharp]\ncompile = []\nrun = ['sh', '{dir}/{entry}']\ninclude_pattern = '^use (.*)'";
    desk.write("a.cs", SUM_SH).write("l.toml", format!("replaceable = ['csharp']\n{own}"));
    desk.run("test a.cs --languages l.toml").exits(0);
}

#[test]
fn a_compile_error_shows_the_compilers_words_under_the_files_own_name() {
    let desk = Desk::with_sums(1);
    desk.write("my try.rs", "fn main() { oops }");
    desk.run("test cases 'my try.rs'").exits(1).says("CE").says("`oops`").says("my try.rs:1");
    assert_eq!(desk.json("test cases 'my try.rs'").submission()["score"], 0.0);
}

#[test]
fn what_is_no_program_is_ce_with_the_reason() {
    let desk = Desk::with_sums(1);
    desk.write("blank.cpp", "\n").write("report.pdf", b"%PDF-1.7\n\0\xFF");
    for (file, why) in [("blank.cpp", "is empty"), ("report.pdf", "not a source file")] {
        assert_eq!(desk.json(&format!("test cases {file}")).exits(1).says(why).submission()["verdict"], "CE");
    }
}

#[test]
fn a_missing_compiler_is_je_with_a_hint_and_no_score() {
    let desk = Desk::with_sums(1);
    desk.write("sol.kt", "fun main() {}").write("l.toml", "[tools.kotlinc]\nfind = [\"not-installed\"]\n");
    let ran = desk.json("test cases sol.kt --languages l.toml").exits(3);
    assert_eq!(ran.submission()["verdict"], "JE");
    assert_eq!(ran.submission().get("score"), Some(&serde_json::Value::Null));
    ran.says("no Kotlin compiler found for sol.kt; install kotlinc");
}

#[test]
fn a_hanging_compiler_is_ce_with_that_reason() {
    let desk = Desk::with_sums(1);
    let language = "[languages.x]\nextensions = ['x']\ncompile = ['sleep', '600']\ncompile_time = 1\nrun = ['true']";
    let ran = desk.write("a.x", "x").write("l.toml", language).json("test cases a.x --languages l.toml");
    assert_eq!(ran.exits(1).says("compilation timed out").submission()["verdict"], "CE");
}

#[test]
fn language_files_extend_and_override_in_order() {
    let desk = Desk::with_sums(1);
    let run = |words: &str| format!("[languages.mine]\nrun = [{words}]\n");
    let mine = run("'sh', '{dir}/{entry}'") + "extensions = ['py']";
    desk.write("sum.py", SUM_SH).write("../config/judgekit/languages.toml", utf16(&mine));
    assert_eq!(desk.json("test cases sum.py").exits(0).submission()["language"], "mine");
    desk.write("cases/languages.toml", run("'echo', 'problem'")).write("l.toml", run("'echo', 'flag', '{memory_mib}'"));
    desk.run("test cases sum.py").exits(1).says("found \"problem\"");
    desk.run("test cases sum.py --languages l.toml --memory-limit 99").exits(1).says("flag 99");
}

#[test]
fn mistakes_in_a_language_file_are_named() {
    let desk = Desk::with_sums(1);
    desk.write("sum.sh", SUM_SH).run("test cases sum.sh --languages l.toml").exits(2).says("cannot read l.toml");
    for (keys, words) in [
        ("compiler = ['x']", "l.toml, line 2: unknown key `compiler`"),
        ("run\u{a0}= ['x']", "the line has U+00A0"),
        ("run = 'ruby a.rb'", "l.toml, line 2"),
        ("extensions = ['x']", "[languages.x]: `run` is missing"),
        ("run = ['x']\nextensions = ['.x']", "without its dot"),
        ("run = ['x', '{file}']", "{file} is not one of"),
    ] {
        desk.write("l.toml", format!("[languages.x]\n{keys}\n"));
        desk.run("test cases sum.sh --languages l.toml").exits(2).says(words);
    }
}

#[test]
fn a_program_is_compiled_again_only_when_its_source_flags_or_compiler_change() {
    let desk = Desk::with_sums(1);
    // Each compilation makes a program that prints another number.
    let compiler = r#"#!/bin/sh
        [ "$1" = --version ] && exec cat version
        echo "echo $(od -An -N8 -tx8 /dev/urandom)" > program"#;
    desk.write("tools/xc", compiler).write("version", "1").write("a.x", "first");
    fs::set_permissions(desk.path("tools/xc"), fs::Permissions::from_mode(0o755)).unwrap();
    let build = |flag: &str, line: &str| {
        let tool = format!("[tools.xc]\nfind = [{:?}]\nversion = ['--version']\n", desk.path("tools/xc"));
        let language = format!("extensions = ['x']\ncompile = ['xc', '{flag}']\nrun = ['sh', '{{dir}}/program']");
        desk.write("own.toml", format!("{tool}[languages.x]\n{language}"));
        let ran = desk.json(&format!("test cases {line} --languages own.toml"));
        assert_eq!(ran.verdicts(), "WA", "{}", ran.stdout);
        ran.submission()["message"].to_string()
    };
    let first = build("-O1", "a.x");
    desk.write("moved/a.x", "first");
    assert_eq!([build("-O1", "a.x --fresh"), build("-O1", "moved/a.x")], [&*first; 2]);
    assert_ne!(build("-O2", "a.x"), first);
    desk.write("moved/a.x", "second");
    assert_ne!(build("-O1", "moved/a.x"), first);
    desk.write("version", "2");
    assert_ne!(build("-O1", "a.x"), first);
}
