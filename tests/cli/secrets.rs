//! Nothing hidden reaches a student: not in feedback, a handout, a working folder or the log of GitHub Actions.

use std::fs;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Desk, SUM_SH, have};

const MARKER: &str = "70707";
/// It prints each line with the marker that it can find: in its input, its arguments, and any file of the course.
const SPY: &str = "m=707; m=${m}07\n\
    { cat; echo \"$@\"; find . COURSE; grep -rah . . COURSE; } 2>/dev/null | grep $m | head -3 | tee /dev/stderr\n\
    echo spied";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hiding {
    Folder(&'static str),
    Key,
    Group,
    Kattis,
    Polygon,
}

#[derive(Clone, Debug)]
struct Course {
    hiding: Hiding,
    /// A line of `problem.toml` that gives programs something.
    giving: &'static str,
    /// How the hidden case gets its data file.
    data: &'static str,
    /// The whole assignment, or its first problem.
    graded: &'static str,
    sandbox: &'static str,
}

const POLYGON: &str = r#"<problem><judging><testset name="tests"><time-limit>9000</time-limit>
<memory-limit>268435456</memory-limit><input-path-pattern>tests/%d</input-path-pattern>
<answer-path-pattern>tests/%d.a</answer-path-pattern><tests><test sample="true"/><test/></tests></testset></judging>
<assets><checker name="std::wcmp.cpp" type="testlib"><source path="none.cpp"/></checker><solutions/></assets></problem>"#;

impl Course {
    /// Writes a problem whose first case is visible, and whose secrets all hold the marker.
    fn write_problem(&self, desk: &Desk, root: &str, giving: &str) {
        let write = |name: &str, content: &str| _ = desk.write(&format!("{root}/{name}"), content);
        let (open, hidden, settings) = match self.hiding {
            Hiding::Folder(name) => ("public/1".into(), format!("{name}/1"), ""),
            Hiding::Key => ("cases/1".into(), format!("cases/x{MARKER}"), "hidden = 'x*'"),
            Hiding::Group => ("a".into(), "b".into(), "groups = [{ name = 'b', points = 1, hidden = true }]"),
            Hiding::Kattis => ("data/sample/1".into(), "data/secret/1".into(), "time_limit = 9"),
            Hiding::Polygon => ("tests/1".into(), "tests/2".into(), ""),
        };
        let (open, hidden): (String, String) = (open, hidden);
        let (input, answer) = match self.hiding {
            Hiding::Kattis => (".in", ".ans"),
            Hiding::Polygon => ("", ".a"),
            _ => (".in", ".out"),
        };
        match self.hiding {
            Hiding::Kattis => write("problem.yaml", ""),
            Hiding::Polygon => write("problem.xml", POLYGON),
            _ => {}
        }
        let data = if input == ".in" && answer == ".out" { self.data } else { "input" };
        write(&format!("{open}{input}"), "1 2\n");
        write(&format!("{open}{answer}"), "3\n");
        write(
            &format!("{hidden}{input}"),
            &format!("{MARKER} 1\n{}", if data == "input" { "words/h.txt" } else { "" }),
        );
        write(&format!("{hidden}{answer}"), MARKER);
        match data {
            "arguments" => write(&format!("{hidden}.args"), &format!("--from=words/h.txt {MARKER}")),
            "files" => write(&format!("{hidden}.files/own.txt"), MARKER),
            _ => {}
        }
        match data {
            "arguments" | "input" => write("words/h.txt", MARKER),
            _ => write("words/hidden/more.txt", MARKER),
        }
        write("words/shared.txt", "for all");
        for program in ["undeclared.sh", "solutions/other.sh", "submissions/wrong_answer/a.sh"] {
            write(program, &format!("echo 0 # {MARKER}"));
        }
        write("problem.toml", &format!("# {MARKER}\n{giving}\n{settings}"));
    }
}

fn courses() -> impl Strategy<Value = Course> {
    let folders = ["hidden", "secret", "Private", "tests_hidden"].map(Hiding::Folder);
    let hiding = select([&folders[..], &[Hiding::Key, Hiding::Group, Hiding::Kattis, Hiding::Polygon]].concat());
    let giving = select(
        &[
            "",
            "files = '.'",
            "files = 'words'",
            "files = '../p2'",
            "files = '../p2/words'",
            "files = '..'",
            "files = '../..'",
            "provide = 'words'",
            "provide = '../p2'",
            "allow_read = '..'",
            "allow_read = '../p2'",
            "allow_read = '../..'",
        ][..],
    );
    let (data, graded) = (select(&["arguments", "input", "files"][..]), select(&["hw", "hw/p1"][..]));
    let sandbox = select(&["namespaces", "landlock"][..]);
    (hiding, giving, data, graded, sandbox).prop_map(|(hiding, giving, data, graded, sandbox)| Course {
        hiding,
        giving,
        data,
        graded,
        sandbox,
    })
}

#[test]
#[cfg(target_os = "linux")]
fn a_marker_in_everything_hidden_is_found_in_nothing_for_students() {
    if crate::containment::arena::tiers().len() < 2 {
        return;
    }
    let judged = std::cell::Cell::new(0);
    let config = Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&courses(), |course| {
        let (desk, Course { graded, sandbox, .. }) = (Desk::new(), &course);
        course.write_problem(&desk, "course/hw/p1", course.giving);
        course.write_problem(&desk, "course/hw/p2", "files = 'words'");
        let spy = SPY.replace("COURSE", &desk.path("course").display().to_string());
        desk.write("course/class/kim/p1.sh", &spy).write("course/class/kim/p2.sh", &spy);
        desk.write("course/class/lee/p1.sh", format!("echo 3 # {MARKER}")).write("out/summary.md", "");
        let flags = format!("--sandbox {sandbox} --time-limit 9");
        let grade = format!("grade course/{graded} course/class {flags}");
        // The staff's own report lies in the problem, and holds the marker.
        if desk.run(&format!("{grade} --report course/hw/p1/staff.json")).code == Some(2) {
            prop_assert!(
                course.giving.ends_with("'../p2'") && !course.giving.starts_with("files"),
                "{}",
                desk.run(&grade).stderr
            );
            return Ok(());
        }
        prop_assert!(desk.read("course/hw/p1/staff.json").contains(MARKER));
        for line in
            [format!("{grade} --feedback out/feedback -v"), format!("test course/{graded} course/class/kim {flags} -v")]
        {
            let mut command = desk.command(&line);
            let printed = command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", desk.path("out/summary.md"));
            let printed = printed.output().unwrap();
            desk.write(&format!("out/{}.log", &line[..4]), [printed.stdout, printed.stderr].concat());
            // Only `grade` knows which folder is the class.
            fs::remove_dir_all(desk.path("course/class/lee")).ok();
        }
        let handed_out = desk.run(&format!("gen course/{graded} --out out/handout --visible --time-limit 9"));
        let all = desk.everything("out");
        prop_assert!(
            !all.contains(MARKER),
            "{:?}",
            all.lines().filter(|line| line.contains(MARKER)).collect::<Vec<_>>()
        );
        judged.set(
            judged.get()
                + usize::from(desk.read("out/feedback/kim.txt").contains("spied") && handed_out.code == Some(0)),
        );
        Ok(())
    });
    outcome.unwrap();
    assert!(judged.get() >= 25, "only {} courses were judged and handed out", judged.get());
}

fn hidden_names(desk: &Desk, line: &str) -> String {
    let report = desk.write("a.sh", SUM_SH).json(line).report();
    let hidden = report["problems"][0]["cases"].as_array().unwrap().iter().filter(|case| case["hidden"] == true);
    hidden.map(|case| case["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn names_hide_cases_unless_the_key_is_about_those_cases() {
    let desk = Desk::new();
    for name in ["hidden/1", "hidden/2", "public/1"] {
        desk.write(&format!("p/{name}.in"), "1 2").write(&format!("p/{name}.out"), "3");
    }
    assert_eq!(hidden_names(&desk, "test p/hidden a.sh"), "1 2");
    assert_eq!(
        hidden_names(desk.write("hidden/q/1.in", "1 2").write("hidden/q/1.out", "3"), "test hidden/q a.sh"),
        "1"
    );
    for (settings, flags, expected) in [
        ("", "", "hidden/1 hidden/2"),
        ("", "--hidden public", "hidden/1 hidden/2 public/1"),
        ("hidden = 'public'", "", "hidden/1 hidden/2 public/1"),
        ("hidden = 'hidden/2'", "", "hidden/2"),
        ("cases = 'hidden'", "", "1 2"),
        ("hidden = []", "", ""),
        ("groups = [{ name = 'hidden', points = 1 }]", "", "hidden/1 hidden/2"),
        ("groups = [{ name = 'hidden', points = 1, hidden = false }]", "", ""),
    ] {
        assert_eq!(
            hidden_names(desk.write("p/problem.toml", settings), &format!("test p a.sh {flags}")),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn a_problem_toml_is_laid_over_a_package_unless_it_has_cases_of_its_own() {
    let desk = Desk::new();
    crate::kattis::write_package(&desk, "p", "validator_flags: float_tolerance 1e-6", &["sample/1", "secret/2"]);
    desk.write("near.sh", "read a b; echo $((a + b)).0");
    for (settings, hidden, verdict, most) in [
        ("points = 5", "secret/2", "AC", 100.0),
        ("groups = [{ name = 'all', cases = 'data/secret', points = 7 }]", "secret/2", "AC", 7.0),
        ("cases = 'data'", "secret/2", "WA", 100.0),
    ] {
        assert_eq!(hidden_names(desk.write("p/problem.toml", settings), "test p a.sh --time-limit 9"), hidden);
        let row = desk.json("test p near.sh --time-limit 9").submission();
        assert_eq!((row["verdict"].as_str(), row["max_score"].as_f64()), (Some(verdict), Some(most)), "{settings}");
    }
    desk.write("p/problem.yaml", "type: unheard-of").write("p/problem.toml", "");
    desk.run("test p a.sh").exits(2).says("set `cases` in problem.toml");
    desk.write("p/problem.toml", "checker = 'float'").run("test p near.sh").exits(2);
    desk.write("p/problem.toml", "cases = 'data'\nchecker = 'float'").run("test p near.sh").exits(0);
}

#[test]
fn hidden_cases_still_get_their_data_and_every_case_gets_what_is_shared() {
    let desk = Desk::new();
    desk.write_all(&[("p/data/h.txt", "h"), ("p/data/list.txt", "see data/both.txt"), ("p/data/both.txt", "b")]);
    desk.write_all(&[("p/open.args", ""), ("p/open.out", "both.txt list.txt")]);
    desk.write_all(&[
        ("p/h.args", "data/h.txt data/both.txt"),
        ("p/h.out", "both.txt h.txt list.txt"),
        ("s/kim.sh", "ls data"),
    ]);
    desk.write("p/problem.toml", "files = 'data'\nhidden = 'h'");
    assert_eq!(desk.json("grade p s").verdicts(), "AC AC");
    // A stored result does not outlast a change of what the case gets.
    assert_eq!(desk.write("p/problem.toml", "files = 'data'").json("grade p s").verdicts(), "AC WA");
    // A program that needs the file on a visible case is not blamed.
    desk.write("p/problem.toml", "files = 'data'\nhidden = 'h'").write("s/kim.sh", "cat data/h.txt && ls data");
    desk.run("grade p s").exits(3).says("only hidden cases name p/data/h.txt");
}

#[test]
fn another_problem_shares_its_data_and_a_named_program_is_given() {
    let desk = Desk::new();
    desk.write_all(&[
        ("p2/problem.toml", ""),
        ("p2/1.in", ""),
        ("p2/1.out", "x"),
        ("p2/words.txt", "w"),
        ("p2/tool.sh", ":"),
    ]);
    desk.write_all(&[
        ("p1/1.in", ""),
        ("p1/1.out", "./p2/1.in ./p2/words.txt ./tool.sh"),
        ("a.sh", "find . -type f | sort"),
    ]);
    desk.write("p1/problem.toml", "files = ['../p2', '../p2/tool.sh']").run("test p1 a.sh").exits(0);
}

#[test]
fn a_compile_error_quotes_the_driver_for_staff_and_not_for_students() {
    if !have(&["g++"]) {
        return;
    }
    let desk = Desk::with_sums(2);
    desk.write("driver.cpp", format!("#include \"add.h\"\nint main() {{\n\treturn add({MARKER}, 1);\n}}\n"));
    desk.write("s/kim/add.h", "int add(int a) { return a; }\n")
        .write("s/lee/add.h", "int add(int a, int b) { return 0; }\n");
    desk.write("problem.toml", "provide = 'driver.cpp'\nentry = 'add.h'\nhidden = '2'");
    desk.run("grade . s --report staff.json").exits(0);
    desk.run("merge staff.json --feedback out").exits(0);
    let feedback = desk.read("out/kim.txt");
    assert!(desk.read("staff.json").contains(MARKER) && !feedback.contains(MARKER), "{feedback}");
    assert!(feedback.contains("too many arguments") && feedback.contains("int add(int a) { return a; }"), "{feedback}");
    assert!(!desk.run("test . s/kim --hidden-cases mask").exits(1).stdout.contains(MARKER));
}

#[test]
fn a_handout_has_no_driver_that_holds_a_hidden_case() {
    let desk = Desk::new();
    desk.write("p/cases/open.in", "1\n").write("p/cases/open.out", "3\n");
    desk.write("p/cases/hidden/a.in", "2\n").write("p/cases/hidden/a.out", "80808\n");
    desk.write("p/problem.toml", "provide = 'driver.py'\nentry = 'add.py'");
    let plain = "from add import add\nk = int(input())\nif k == 1: print(add(1, 2))\n";
    for hidden in ["if k == 2: print(add(7, 1))", "else: assert add(70707, 10101) == 80808"] {
        desk.write("p/driver.py", format!("{plain}{hidden}"));
        desk.run("gen p --visible --out h").exits(2).says("driver.py:4: this seems to hold the hidden case hidden/a");
        assert!(!desk.path("h").exists());
    }
    desk.write("other.txt", "").run("gen p --visible --out h --provide other.txt").exits(2);
    desk.run("gen p --visible --out h --provide p/driver.py").exits(0);
    assert_eq!(desk.read("h/driver.py"), desk.read("p/driver.py"));
    desk.write("p/driver.py", plain).run("gen p --visible --out h").exits(0);
}

#[test]
fn hidden_cases_are_masked_in_what_is_printed_and_not_in_report_files() {
    let desk = Desk::with_sums(1);
    desk.write("cases/hidden/big.in", "70000 707").write("cases/hidden/big.out", MARKER).write("a.sh", "echo 11");
    desk.run("test cases a.sh").exits(1).says(MARKER);
    for format in ["table", "json", "junit", "csv", "markdown", "html"] {
        let ran = desk.run(&format!("test cases a.sh --hidden-cases mask --format {format} --report r.json")).exits(1);
        assert!(!ran.stdout.contains(MARKER) && !ran.stdout.contains("hidden/big"), "{}", ran.stdout);
        assert!(ran.stdout.contains("hidden 1") && desk.read("r.json").contains(MARKER), "{}", ran.stdout);
    }
    desk.write("cases/hidden/big.args", "-k 80808").run("test cases a.sh --explain").says("80808");
    let ran = desk.run("test cases a.sh --explain --hidden-cases mask").says("case 1: input");
    assert!(!ran.stderr.contains("80808") && !ran.stderr.contains("big"), "{}", ran.stderr);
    desk.write("cases/1.out", "12")
        .write("cases/hidden/big.out", "1")
        .write("cases/submissions/accepted/a.sh", "echo 12");
    let ran = desk
        .write("r.sh", SUM_SH)
        .run("check cases --reference r.sh --hidden-cases mask")
        .exits(1)
        .says("the file says 12");
    assert!(!ran.stdout.contains(MARKER) && !ran.stdout.contains("big"), "{}", ran.stdout);
    let mut command = desk.command("check cases --reference r.sh --hidden-cases show");
    assert!(String::from_utf8_lossy(&command.env("GITHUB_ACTIONS", "true").output().unwrap().stdout).contains(MARKER));
}

#[test]
fn a_file_that_only_a_hidden_input_names_by_its_stem_stays_out_of_the_handout() {
    let desk = Desk::new();
    desk.write_all(&[("p/1.in", "town"), ("p/1.out", "1"), ("p/hidden/1.in", "city words"), ("p/hidden/1.out", "2")]);
    desk.write_all(&[("p/maps/town.txt", "1"), ("p/maps/city.txt", "2"), ("p/words.txt", "for all")]);
    desk.write("p/problem.toml", "files = ['maps', 'words.txt']").run("gen p --visible --out h").exits(0);
    let given = ["maps/town.txt", "maps/city.txt", "words.txt"].map(|name| desk.path("h").join(name).exists());
    assert_eq!(given, [true, false, true]);
}

#[test]
fn a_visible_input_that_is_yet_to_be_generated_gets_the_file_that_it_names_and_no_other() {
    for (form, program) in [("@", "cat maps/$name.txt"), ("maps/@.txt", "cat $name")] {
        let (desk, named) = (Desk::new(), |map: &str| form.replace('@', map));
        for (case, map, answer) in [("1", "town", "1"), ("hidden/1", "city", "2"), ("hidden/2", "cave", MARKER)] {
            desk.write(&format!("p/{case}.in"), named(map)).write(&format!("p/{case}.out"), answer);
            desk.write(&format!("p/maps/{map}.txt"), answer);
        }
        // The generated input has this file's stem by chance.
        desk.write("p/maps/hidden/7.txt", MARKER).write("p/g.sh", "echo $1; echo 7").write("p/r.sh", "echo 2");
        let settings = "files = 'maps'\nreference = 'r.sh'\ngenerator = 'g.sh'";
        desk.write("p/problem.toml", format!("{settings}\nrecipes.made = '{}'", named("city")));
        desk.write("s/kim.sh", format!("read name; {program}"));
        assert_eq!(desk.json("grade p s").verdicts(), "AC AC AC AC");
        desk.run("gen p --visible --out h").exits(0);
        assert!(!desk.everything("h").contains(MARKER), "{}", desk.everything("h"));
        assert_eq!(desk.json("test h s/kim.sh").verdicts(), "AC AC");
        // A stored result does not outlast a change of the file.
        assert_eq!(desk.write("p/maps/city.txt", "3").json("grade p s --case made").verdicts(), "WA");
    }
}

#[test]
fn a_namesake_or_a_readme_does_not_release_a_hidden_file() {
    let desk = Desk::new();
    desk.write_all(&[
        ("p/open.args", "data.txt"),
        ("p/open.out", "1"),
        ("p/h.args", "more/data.txt"),
        ("p/h.out", "2"),
    ]);
    desk.write_all(&[("p/data.txt", "1"), ("p/more/README", "we grade with b.txt"), ("p/more/kept.txt", "")]);
    for name in ["data.txt", "hidden/b.txt", "expected_hidden.txt", "answer_key.py"] {
        desk.write(&format!("p/more/{name}"), MARKER);
    }
    desk.write("p/problem.toml", "files = ['data.txt', 'more']\nhidden = 'h'")
        .run("gen p --visible --out out")
        .exits(0);
    assert!(!desk.everything("out").contains(MARKER) && desk.path("out/more/kept.txt").exists());
}

#[test]
fn a_polygon_package_that_is_not_read_still_hides_its_tests() {
    let desk = Desk::new();
    desk.write_all(&[("p/problem.xml", "<problem>"), ("p/tests/01", "1 2"), ("p/tests/01.a", "3")]);
    for (settings, hidden) in [("cases = 'tests'", "01"), ("cases = '.'", "tests/01"), ("cases = '.'\nhidden = []", "")]
    {
        assert_eq!(hidden_names(desk.write("p/problem.toml", settings), "test p a.sh"), hidden);
    }
}
