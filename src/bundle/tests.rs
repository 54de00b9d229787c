use super::assemble::Bundle;
use super::file::BundleFile;
use crate::language::{Languages, NotBuilt};

const MAIN: &str = "int main() {}";
const JAVA_MAIN: &str = "public static void main(String[] a) {}";

/// The entry or class, then the sources. A name that starts with `+` is that of a file from the problem.
fn chosen(language: &str, files: &[(&str, &str)], stated: Option<&str>) -> Result<String, NotBuilt> {
    let file = |(name, text): &(&str, &str)| BundleFile {
        is_provided: name.starts_with('+'),
        ..BundleFile::source(name.trim_start_matches('+'), text)
    };
    let language = Languages::built_in().by_id(language).unwrap().clone();
    let bundle = Bundle::of_sources("test".into(), language, files.iter().map(file).collect(), stated)?;
    let sources: Vec<_> = bundle.sources().map(|file| file.name.display().to_string()).collect();
    let start = if bundle.start.class.is_empty() {
        bundle.entry().name.display().to_string()
    } else {
        bundle.start.class.clone()
    };
    Ok(format!("{start}: {}", sources.join(" ")))
}

#[test]
fn the_entry_is_guessed_from_mains_imports_and_names() {
    for (language, files, expected) in [
        ("c", &[("add.c", "/* main() */"), ("hw.c", MAIN)][..], "hw.c: add.c hw.c"),
        ("c", &[("hw.c", MAIN), ("test_hw.c", "int main(void) {}")], "hw.c: hw.c"),
        ("cpp", &[("a.cpp", "#include \"lib/b.cpp\"\nint main() {}"), ("lib/b.cpp", "")], "a.cpp: a.cpp"),
        ("python", &[("adder.py", "__name__ == ''"), ("hw.py", "import adder")], "hw.py: hw.py"),
        ("python", &[("gen.py", "__name__ == ''"), ("main.py", "")], "main.py: main.py"),
        ("python", &[("a.py", "1"), ("copy.py", "1")], "a.py: a.py copy.py"),
        ("java", &[("x.java", &format!("package p; public class B {{ {JAVA_MAIN} }}"))], "p.B: B.java"),
        (
            "java",
            &[
                ("B.java", "public class B {}"),
                ("M.java", &format!("class M {{ {JAVA_MAIN} }}")),
                ("old/B.java", "public class B { }"),
            ],
            "M: B.java Main.java",
        ),
    ] {
        assert_eq!(chosen(language, files, None).unwrap(), expected);
    }
}

#[test]
fn rivals_are_named_unless_the_entry_is_stated() {
    let rivals = [("a.py", "1"), ("b.py", "2")];
    assert!(matches!(chosen("python", &rivals, None), Err(NotBuilt::Fault(why)) if why.contains("a.py, b.py")));
    let doubtful = [("a.py", "1"), ("+lib.py", "__name__ == ''")];
    assert!(matches!(chosen("python", &doubtful, None), Err(NotBuilt::Fault(why)) if why.contains("a.py, lib.py")));
    assert_eq!(chosen("python", &rivals, Some("b.py")).unwrap(), "b.py: a.py b.py");
}

#[test]
fn the_problems_driver_wins_and_its_library_does_not() {
    let [own, driver, library] = ["Main", "Grader", "In"].map(|name| format!("public class {name} {{ {JAVA_MAIN} }}"));
    let caller = format!("public class Caller {{ Main main; {JAVA_MAIN} }}");
    for (language, files, expected) in [
        ("cpp", &[("main.cpp", MAIN), ("+grader.cpp", MAIN)][..], "grader.cpp: grader.cpp main.cpp"),
        ("cpp", &[("f.cpp", ""), ("main.cpp", MAIN), ("+grader.cpp", MAIN)], "grader.cpp: f.cpp grader.cpp"),
        ("python", &[("sol.py", "import run"), ("+run.py", "import sol")], "run.py: run.py sol.py"),
        ("python", &[("a.py", "import lib"), ("+lib.py", "__name__ == ''")], "a.py: a.py"),
        ("java", &[("Main.java", &own), ("+Grader.java", &driver)], "Grader: Grader.java Main.java"),
        ("java", &[("Main.java", &own), ("+In.java", &library)], "Main: In.java Main.java"),
        ("java", &[("Main.java", &own), ("+Caller.java", &caller)], "Caller: Caller.java Main.java"),
        ("python", &[("cheat.py", "print(3)"), ("+grader.py", "import sol")], "grader.py: cheat.py grader.py"),
        ("python", &[("a.py", ""), ("+t.py", "__name__ == __import__('a')")], "t.py: a.py t.py"),
        ("python", &[("main.py", ""), ("+lib.py", "__name__ == ''")], "main.py: main.py"),
    ] {
        assert_eq!(chosen(language, files, None).unwrap(), expected);
    }
}

#[test]
fn a_lone_file_keeps_its_name_unless_the_toolchain_refuses_it() {
    for (language, name, built_as) in
        [("cpp", "내 풀이 (1).cc", "내 풀이 (1).cc"), ("cpp", "a.c", "a.cpp"), ("go", "a_test.go", "main.go")]
    {
        assert_eq!(chosen(language, &[(name, "")], None).unwrap(), format!("{built_as}: {built_as}"));
    }
}
