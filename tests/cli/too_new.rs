//! A program that is too new for the toolchain is not blamed, and an ordinary mistake that looks like one is.

use crate::support::{Desk, column, have};

/// Each program prints nothing, so it is AC with a toolchain that knows it.
fn verdicts(extension: &str, programs: &[String], flags: &str) -> Vec<String> {
    let desk = Desk::new();
    desk.write("c/problem.toml", "[[case]]\nname = '1'\noutput = ''").write(&format!("s/9999.{extension}"), "");
    for (number, program) in programs.iter().enumerate() {
        desk.write(&format!("s/{number}.{extension}"), format!("{program}\n"));
    }
    let rows = desk.json(&format!("grade c s --layout files --time-limit 30 {flags}")).submissions();
    let as_judged =
        |row: &serde_json::Value| if row["withheld"].is_null() { row.clone() } else { row["withheld"].clone() };
    let mut verdicts = column(&rows.iter().map(as_judged).collect::<Vec<_>>(), "verdict");
    verdicts.truncate(programs.len());
    verdicts
}

/// `frame` is the rest of a program, with `@` for a part that starts with one.
#[track_caller]
fn check(extension: &str, frame: &str, newer: &[&str], wrong: &[&str]) {
    let whole = |part: &&str| part.strip_prefix('@').map_or(part.to_string(), |part| frame.replace('@', part));
    let programs: Vec<_> = newer.iter().chain(wrong).map(whole).collect();
    for (number, (program, verdict)) in programs.iter().zip(verdicts(extension, &programs, "")).enumerate() {
        let allowed = if number < newer.len() { ["JE", "AC"] } else { ["CE", "RE"] };
        assert!(allowed.contains(&verdict.as_str()), "{verdict} for {program}");
    }
}

#[test]
fn c23() {
    if have(&["gcc"]) {
        let newer = [
            "@bool done = false;",
            "@while (false) {}",
            "@int *p = nullptr;",
            "@constexpr int n = 3;",
            "@int n = alignof(int);",
            "@auto half = 1 / 2.0;\n  return half != 0.5;",
            "#include <stdckdint.h>\nint main() {}",
        ];
        check(
            "c",
            "int main(void) {\n  @\n}",
            &newer,
            &["@auto int n = 1 / 1.0;\n  return n;", "@boolean done;", "@x = 1;", "@int a = 1", "#include <stdio.hh>"],
        );
    }
}

#[test]
fn cpp20_and_cpp23() {
    if !have(&["g++"]) {
        return;
    }
    let newer = [
        "#include <format>\nint main() {}",
        "#include <print>\nint main() {}",
        "#include <version>\n#if __has_include(<format>)\n#include <format>\n#endif\nint main() { std::format(\"{}\", 1); }",
        "#include <ranges>\nint main() { int a[2]; std::views::zip(a, a); }",
        "@auto f = [](this auto self) {};",
    ];
    let wrong = ["@print(3);", "@format(3);", "#include <formats>", "@int a = 1"];
    check("cpp", "namespace std {}\nint main() {\n  @\n}", &newer, &wrong);
}

#[test]
fn java_21_and_25() {
    if !have(&["javac"]) {
        return;
    }
    let frame = "import java.util.*;\npublic class Main {\n  record P(int x) {}\n  static class Own {}\n  \
                 public static void main(String[] a) {\n    Object o = 1;\n    @\n  }\n}";
    let newer = [
        "void main() {\n}",
        "class Main { void main() {} }",
        "@List.of(1).getFirst();",
        "@new ArrayList<>(List.of(1)).reversed();",
        "@Math.clamp(1, 2, 3);",
        "@List.of(List.of(1)).stream().map(List::getFirst);",
        "@List.of(1).forEach(_ -> {});",
        "@IO.print(\"\");",
        "@switch (o) { case Integer i -> {} default -> {} }",
        "@if (o instanceof P(int x)) {}",
        "@for (int _ : new int[1]) {}",
    ];
    let wrong = [
        "@new Own().getFirst();",
        "@}}\n  void extra() {",
        "@String.of(1);",
        "class Main {\n}\nstatic void extra() {}",
        "class Main {}",
    ];
    check("java", frame, &newer, &wrong);
}

#[test]
fn python_3_12_to_3_14() {
    if !have(&["python3"]) {
        return;
    }
    let newer = [
        r#"d = {"a": 1}; f"{d["a"]}""#,
        r#"f"{", ".join([])}""#,
        r"f'{'a'}'",
        r#"f"{'\n'.join([])}""#,
        "f\"{\n1}\"",
        "def first[T](items: list[T]): pass",
        "type Pair = tuple[int, int]",
        "from itertools import batched",
        "from itertools import *\nbatched",
        "class Node:\n    next: Node | None = None",
        "class Node:\n    def next(self) -> Node: pass",
    ];
    let wrong = [
        r#"print(f"{1")"#,
        r#"print(f"{1}"#,
        "print 1",
        "from itertools import batch",
        "def f(a=b): pass",
        "x = [1",
        "try: pass\nexcept OSError, e: pass",
        "try:\n    from itertools import batched\nfinally:\n    1 / 0",
    ];
    check("py", "", &newer, &wrong);
}

#[test]
fn an_older_stated_standard_makes_it_a_compile_error_which_names_the_compiler() {
    if !have(&["gcc"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write("a.c", "bool done;\nint main(void) {}")
        .run("test cases a.c --flags c=-std=c99")
        .exits(1)
        .says("(compiler: ");
    desk.write("cases/languages.toml", "languages.c.standards = ['c11']").run("test cases a.c").exits(1);
    desk.run("test cases a.c --build 'gcc -std=c99 a.c' --run ./a.out").exits(1).says("(compiler: ");
    let of_newer = verdicts("c", &["bool done;\nint main(void) {}".into()], "--flags c=-std=c2x");
    assert!(matches!(&*of_newer[0], "JE" | "AC"), "{of_newer:?}");
}
