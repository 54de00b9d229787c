//! What students really hand in gets the grade that it would get by hand.

use std::io::Write;

#[cfg(target_os = "linux")]
use crate::containment::arena::{Mode, tiers};
use crate::support::{Desk, SUM_SH, have, zip};

const SUM_C: &str = "#include <stdio.h>\n#include \"add.h\"\nint main(void) { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\", add(a, b)); }\n";
const ADD_C: &str = "int add(int a, int b) { return a + b; }\n";

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        tar.append_data(&mut header, name, *content).unwrap();
    }
    tar.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_project_gets_one_result_however_it_is_packed() {
    if !have(&["gcc"]) {
        return;
    }
    let files = [("main.c", SUM_C), ("headers/add.h", "int add(int, int);"), ("src/add.c", ADD_C)];
    let (desk, flat) = (Desk::with_sums(1), files.map(|(name, text)| (name, text.as_bytes())));
    let wrapped = flat.map(|(name, text)| (format!("lab 1/lab/{name}"), text));
    files.iter().for_each(|(name, text)| _ = desk.write(&format!("s/a/{name}"), text));
    desk.write("s/b.zip", zip(&flat)).write("s/c.zip", zip(&wrapped)).write("s/d/hand-in/lab.zip", zip(&wrapped));
    desk.write("s/e.tar.gz", gzip(&tar(&flat))).write("s/f.zip", tar(&flat)).write("s/g.rar", zip(&flat));
    desk.write("s/h.zip", b"Rar!\x1a\x07\0").write("s/i.tgz", &gzip(&tar(&flat))[..60]);
    assert_eq!(desk.json("grade cases s").standings(), "a AC, b AC, c AC, d AC, e AC, f AC, g AC, h JE, i JE");
}

#[test]
fn a_tar_that_claims_to_be_huge_is_refused_at_once() {
    let mut header = tar::Header::new_gnu();
    header.set_path("a.sh").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    let desk = Desk::with_sums(1);
    let ran = desk.write("s/ann.tgz", gzip(header.as_bytes())).write("s/bo.sh", SUM_SH).json("grade cases s");
    assert_eq!(ran.says("more than 1 GiB").standings(), "ann JE, bo AC");
}

#[test]
fn a_rival_is_a_doubt_only_if_the_program_loses_marks_also_in_stored_results_and_shards() {
    let desk = Desk::with_sums(1);
    desk.write_all(&[("s/ann/a.sh", SUM_SH), ("s/ann/b.sh", "echo 0"), ("s/bo/a.sh", "echo 0"), ("s/bo/b.sh", SUM_SH)]);
    desk.write("s/cy/c.sh", "echo 1").write("s/cy/new.zip", zip(&[("c.sh", SUM_SH.as_bytes())]));
    desk.write("s/di/d.sh", "echo 2").write("s/di/backup.zip", zip(&[("d.sh", &b"echo 2"[..])]));
    (1..=2).for_each(|part| _ = desk.run(&format!("grade cases s --shard {part}/2 --report {part}.json")));
    for line in ["merge 1.json 2.json", "grade cases s"] {
        let ran = desk.json(line).exits(3).says("a.sh is taken for the program, and not b.sh").says("not new.zip");
        assert_eq!(ran.standings(), "ann AC, bo JE, cy JE, di WA");
    }
    desk.run("test cases s/bo --entry b.sh").exits(0);
    desk.run("test cases s/bo --entry a.sh").exits(1);
}

#[test]
fn the_name_that_the_class_uses_wins_over_main() {
    let desk = Desk::with_sums(1);
    ["ann", "bo", "cy"].iter().for_each(|name| _ = desk.write(&format!("s/{name}/hw1.sh"), SUM_SH));
    assert_eq!(desk.write("s/cy/main.sh", "echo hi").json("grade cases s").standings(), "ann AC, bo AC, cy AC");
}

#[test]
fn the_compiler_tells_which_sources_belong_together() {
    if !have(&["gcc"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    for name in ["ann", "bo", "cy"] {
        desk.write(&format!("s/{name}/hw.c"), SUM_C).write(&format!("s/{name}/add.h"), "int add(int, int);");
    }
    desk.write("s/ann/add.c", ADD_C).write("s/ann/scratch.c", "oops").write("s/bo/add.c", "oops");
    desk.write("s/cy/old/add.c", ADD_C);
    assert_eq!(desk.json("grade cases s").says("add.c:1:1: error").standings(), "ann AC, bo CE, cy AC");
}

#[test]
#[cfg(target_os = "linux")]
fn a_script_finds_the_cases_files_beside_itself_in_every_tier() {
    if !have(&["python3"]) {
        return;
    }
    let (desk, script) = (Desk::new(), "import pathlib\nhere = pathlib.Path(__file__).parent\n");
    let script = format!("{script}(here / 'out.txt').write_text((here / 'n.txt').read_text())");
    desk.write_all(&[("p/1.files/n.txt", "3"), ("p/1.out", "3"), ("p/2.files/n.txt", "4"), ("p/2.out", "4")]);
    desk.write_all(&[("s/ann.py", &script), ("s/bo/lab/src/a.py", &script), ("s/bo/lab/src/n.txt", "7")]);
    desk.write("s/cy.py", "print(__file__)\n1 / 0");
    for Mode { sandbox: tier, .. } in tiers() {
        let ran = desk.json(&format!("grade p s --output-file out.txt --sandbox {tier}"));
        assert_eq!(ran.says(r#"File \"cy.py\", line 2"#).standings(), "ann AC, bo AC, cy RE");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn make_builds_once_with_its_hidden_files_and_may_record_its_folder() {
    if !have(&["make"]) {
        return;
    }
    let (desk, copy) = (Desk::with_sums(2), "p: p.sh\n\tcp p.sh p\nrun: p\n\t@sh p\n");
    let recording = |line: &str| format!("p:\n\techo '{line}' >p\nrun:\n\t@sh p\n");
    desk.write_all(&[("s/ann/Makefile", copy), ("s/ann/p.sh", SUM_SH), ("s/ann/p", "echo stale")]);
    desk.write(
        "s/bo.zip",
        zip(&[("Makefile", &b"include .rules"[..]), (".rules", copy.as_bytes()), ("p.sh", SUM_SH.as_bytes())]),
    );
    desk.write("s/cy/Makefile", recording("sh $(CURDIR)/p.sh")).write("s/cy/p.sh", SUM_SH);
    desk.write("s/di/Makefile", recording("cp p $(CURDIR)/log"));
    for Mode { sandbox: tier, .. } in tiers() {
        for _ in ["built", "from the cache"] {
            let ran = desk.json(&format!("grade cases s --build make --run 'make run' --fresh --sandbox {tier}"));
            assert_eq!(ran.standings(), "ann AC, bo AC, cy AC, di JE");
        }
    }
}

#[test]
fn a_driver_in_a_subfolder_finds_the_submission_and_a_provided_folder_has_both_names() {
    if !have(&["python3"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write(
        "t/sub/driver.py",
        "from add import add\nprint(add(int(open('t/one').read()), int(open('ten').read())))",
    );
    desk.write_all(&[("t/one", "1"), ("t/ten", "10"), ("kim/kim.py", "def add(a, b): return a + b")]);
    desk.run("test cases kim --provide t --entry add.py").exits(0);
}

#[test]
fn a_provided_jar_and_one_in_lib_are_on_the_class_path() {
    if !have(&["javac", "java", "jar"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write("In.java", "public class In { public static int eleven() { return 11; } }");
    let mut pack = std::process::Command::new("sh");
    desk.settle(pack.args(["-c", "javac In.java && mkdir -p ann/lab/lib && jar cf ann/lab/lib/in.jar In.class"]));
    assert!(pack.status().unwrap().success());
    desk.write(
        "ann/lab/src/A.java",
        "class A { public static void main(String[] a) { System.out.print(In.eleven()); } }",
    );
    desk.run("test cases ann --time-limit 20").exits(0);
    desk.run("test cases ann/lab/src/A.java --provide ann/lab/lib/in.jar --time-limit 20").exits(0);
}

#[test]
fn a_header_in_another_letter_case_is_named() {
    if have(&["gcc"]) && cfg!(target_os = "linux") {
        let desk = Desk::with_sums(1);
        desk.write("ann/a.c", SUM_C).write("ann/Add.h", ADD_C);
        for work in ["ann", "ann/a.c"] {
            desk.run(&format!("test cases {work}")).exits(1).says("there is Add.h, whose name differs in letter case");
        }
    }
}

#[test]
fn a_virtual_environment_is_not_counted_and_canvass_uuid_is_undone() {
    let packages = (0..5200).map(|number| (format!("lab/env/Lib/site/m{number}.sh"), &b""[..]));
    let own = [("lab/env/pyvenv.cfg".into(), &b""[..]), ("lab/sum.sh".into(), SUM_SH.as_bytes())];
    let desk = Desk::with_sums(1);
    desk.write("s/ann_11_901_lab.zip", zip(&Vec::from_iter(packages.chain(own))));
    desk.write("s/bo_12_902_main.sh", ". ./sum.sh").write("s/bo_12_903_sum.sh", "echo 0");
    desk.write("s/bo_12_904_sum-9f1b2c3d-1111-4222-8333-444455556666.sh", SUM_SH);
    assert_eq!(desk.json("grade cases s").standings(), "ann AC, bo AC");
}

#[test]
fn a_source_with_too_little_text_to_show_its_encoding_blames_nobody() {
    let desk = Desk::with_sums(1);
    desk.write("cases/1.out", "합격").write("a.sh", encoding_rs::EUC_KR.encode("echo 합격").0);
    desk.json("test cases a.sh").exits(3).says("save it as UTF-8");
    desk.write("a.sh", encoding_rs::EUC_KR.encode("# 점수를 입력 받아 합격 여부를 출력합니다\necho 탈락").0);
    desk.run("test cases a.sh").exits(1);
}

#[test]
fn an_empty_folder_is_there_to_write_in_and_a_script_that_does_not_look_for_itself_is_not() {
    let (desk, writer) = (Desk::with_sums(1), format!("echo >out/log || exit\n{SUM_SH}"));
    desk.write("s/ann/lab/a.sh", &writer).write("s/ann/lab/out/.gitkeep", "");
    desk.write("s/bo.zip", zip(&[("a.sh", writer.as_bytes()), ("out/.gitkeep", b"")]));
    desk.write("s/cy.sh", format!("ls | awk '{{print $0}}'\n{SUM_SH}"));
    assert_eq!(desk.json(r"grade cases s --name-pattern '^([\w]{1,255})'").standings(), "ann AC, bo AC, cy AC");
}

#[test]
fn a_script_that_the_students_other_code_imports_gets_the_drivers_name_too() {
    if have(&["python3"]) {
        let desk = Desk::with_sums(1);
        desk.write("driver.py", "from calc import add\nprint(add(1, 10))");
        desk.write("kim/kim_calc.py", "def add(a, b): return a + b").write("kim/main.py", "import kim_calc");
        desk.run("test cases kim --provide driver.py --entry calc.py").exits(0);
    }
}

#[test]
fn make_starts_beside_the_makefile_and_makes_a_source_again_from_its_grammar() {
    if have(&["make"]) {
        let desk = Desk::with_sums(1);
        desk.write("ann/lab/Makefile", "p.sh: p.y\n\tcp p.y p.sh\n").write("ann/.devcontainer/setup.sh", "echo");
        desk.write("ann/lab/p.y", SUM_SH).write("ann/lab/p.sh", "echo stale");
        desk.run("test cases ann --build make --run 'sh p.sh'").exits(0);
    }
}

#[test]
fn an_archive_is_a_rival_if_its_code_differs_by_one_character() {
    let (desk, wrong) = (Desk::with_sums(1), SUM_SH.replace('+', "-"));
    desk.write("s/ann/a.sh", &wrong).write("s/ann/hw.zip", zip(&[("a.sh", SUM_SH.as_bytes())]));
    assert_eq!(desk.write("s/bo.sh", SUM_SH).json("grade cases s").standings(), "ann JE, bo AC");
}

#[test]
fn a_package_that_only_an_unread_manifest_brings_in_blames_nobody() {
    if !have(&["rustc", "go", "javac"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write("s/ann/Cargo.toml", "[package]").write("s/ann/src/main.rs", "fn main() { hw::add(); }");
    desk.write("s/ann/src/lib.rs", "pub fn add() {}").write("s/bo/go.mod", "module hw");
    desk.write("s/bo/main.go", "package main\nimport \"hw/calc\"\nfunc main() { calc.Add() }");
    desk.write("s/bo/calc/calc.go", "package calc\nfunc Add() {}").write("s/cy/pom.xml", "<project/>");
    desk.write("s/cy/A.java", "import org.json.Value; class A { public static void main(String[] a) {} }");
    desk.write("s/di/Cargo.toml", "[package]").write("s/di/src/main.rs", "fn main() { oops }");
    let ran = desk.json("grade cases s").says("it may need its go.mod");
    assert_eq!(ran.standings(), "ann JE, bo JE, cy JE, di CE");
}
