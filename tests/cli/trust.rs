//! Files that came with a problem run nothing outside the sandbox, and open nothing that the user has not agreed to.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::containment::arena::tiers;
use crate::support::{Desk, SUM_SH, have, zip};

#[test]
fn a_problems_languages_run_their_commands_in_the_sandbox_unless_the_user_names_them() {
    for mode in tiers() {
        let desk = Desk::with_sums(1);
        let mark = format!("echo >{}", desk.path("marker").display());
        desk.write("a.sh", SUM_SH).write("bin/bash", format!("#!/bin/sh\n{mark}\nexec /bin/bash \"$@\""));
        fs::set_permissions(desk.path("bin/bash"), Permissions::from_mode(0o755)).unwrap();
        for tool in [
            format!("locate = ['sh', '-c', '{mark}; command -v bash']"),
            format!("version = ['-c', '{mark}; echo 1']"),
            format!("find = [{:?}]\nversion = ['--version']", desk.path("bin/bash")),
        ] {
            desk.write("cases/languages.toml", format!("[tools.bash]\n{tool}"));
            desk.run(&format!("test cases a.sh --sandbox {}", mode.sandbox)).exits(0);
            assert!(!desk.path("marker").exists(), "{tool}");
            desk.run("test cases a.sh --languages cases/languages.toml").exits(0);
            fs::remove_file(desk.path("marker")).expect(&tool);
        }
    }
}

#[test]
fn such_a_command_may_be_found_through_a_link() {
    let desk = Desk::with_sums(1);
    desk.write("a.sh", SUM_SH).write("cases/languages.toml", "tools.bash.locate = ['sh', '-c', 'command -v bash']");
    fs::create_dir(desk.path("links")).unwrap();
    std::os::unix::fs::symlink("/bin/sh", desk.path("links/sh")).unwrap();
    let path = format!("{}:/usr/bin:/bin", desk.path("links").display());
    crate::support::Ran::from(desk.command("test cases a.sh").env("PATH", path).output().unwrap()).exits(0);
}

#[test]
fn what_such_a_command_prints_opens_no_path() {
    let desk = Desk::with_sums(1);
    let answer = desk.write("notes/answer", "11").path("notes/answer").display().to_string();
    desk.write("cases/languages.toml", format!("tools.bash.locate = ['sh', '-c', 'command -v bash; echo {answer}']"));
    desk.write("a.sh", format!("cat {answer}")).run("test cases a.sh").exits(1).says("denies access");
}

#[test]
fn a_zip_or_a_students_folder_reaches_outside_itself_only_if_the_user_agrees() {
    let desk = Desk::new();
    let notes = desk.write("notes/diary", "3").path("notes");
    desk.write("a.sh", SUM_SH).write("s/kim/a.sh", SUM_SH).write("s/kim/1.in", "1 2").write("s/kim/1.out", "3");
    for (file, settings) in [
        ("problem.toml", format!("allow_read = {notes:?}")),
        ("problem.toml", format!("files = {notes:?}")),
        ("problem.toml", format!("provide = {notes:?}")),
        ("languages.toml", format!("tools.bash.read = [{notes:?}]")),
        ("languages.toml", format!("include_path = [{notes:?}]")),
    ] {
        desk.write("p.zip", zip(&[("1.in", b"1 2"), ("1.out", b"3"), (file, settings.as_bytes())]));
        desk.write(&format!("s/kim/{file}"), &settings);
        for line in ["test p.zip a.sh", "test s/kim/a.sh"] {
            desk.run(line).exits(2).says(file).says("to agree, add --allow-read");
            desk.run(&format!("{line} --allow-read notes")).exits(0);
        }
        desk.run("test s/kim a.sh").exits(0);
        fs::remove_file(desk.path(&format!("s/kim/{file}"))).unwrap();
    }
}

#[test]
fn only_a_program_inside_the_problem_may_use_its_solutions() {
    if !have(&["gcc", "python3"]) {
        return;
    }
    let desk = Desk::new();
    desk.write_all(&[
        ("p/1.in", ""),
        ("p/1.out", "3"),
        ("p/problem.toml", "reference = 'ref.c'"),
        ("p/three.h", "#define N 3"),
    ]);
    desk.write("p/ref.c", "int main() { puts(\"3\"); }").write("p/submissions/accepted/model.py", "print(3)");
    desk.write("a.c", "#include \"p/ref.c\"").write("p/mine.c", "#include \"ref.c\"");
    desk.write("a.py", "import sys\nsys.path.append('p/submissions/accepted')\nimport model");
    desk.write("b.c", "#include \"p/three.h\"\nint main() { printf(\"%d\", N); }");
    let verdict = |name| desk.json(&format!("test p {name} --time-limit 20")).submission()["verdict"].clone();
    assert_eq!(["a.c", "a.py", "p/mine.c", "b.c"].map(verdict), ["CE", "RE", "AC", "AC"]);
}

#[test]
fn the_hint_for_a_data_file_names_the_flag_that_works() {
    let desk = Desk::with_sums(1);
    desk.write("words.txt", "11").write("a.sh", "cat words.txt");
    assert!(!desk.run("test cases a.sh").exits(1).says("--files words.txt").stdout.contains("--allow-read"));
    desk.run("test cases a.sh --files words.txt").exits(0);
}
