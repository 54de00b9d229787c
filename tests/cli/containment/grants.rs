//! `--allow-read` opens what it names, and nothing of the problem.

use std::fs;
use std::os::unix::fs::symlink;

use super::arena::{Arena, every_mode, tiers, tiers_and_users};
use crate::support::{column, have, zip};

#[test]
fn a_denial_names_the_path_and_the_flag_that_grants_it() {
    for mode in tiers_and_users() {
        let arena = Arena::new(mode);
        let table = arena.at("data/table.txt");
        arena.case(1, "", "42").desk.write("data/table.txt", "42").write("a.sh", format!("cat {table}"));
        let hint = format!("denies access to {table}");
        arena.run("test cases a.sh --format json").earns("RE").says(&hint).says("--allow-read");
        arena.run("test cases a.sh --format json --allow-read data").earns("AC");
    }
}

#[test]
fn granting_a_folder_above_the_cases_does_not_grant_them() {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        arena.desk.write("table.txt", "42");
        arena.case(1, &format!("read {}", arena.at("table.txt")), "done");
        arena.case(2, &format!("read {}", arena.at("cases/2.out")), "denied");
        arena.judge("--allow-read .").earns("AC AC");
    }
}

#[test]
fn a_grant_withholds_links_programs_zips_and_history() {
    const SECRETS: [&str; 8] =
        ["store/a.txt", "store/b.txt", "store/c.txt", "ref.sh", "check.sh", "old.zip", ".git/index", "other/1.out"];
    for mode in tiers_and_users() {
        let arena = Arena::new(mode);
        let desk = &arena.desk;
        arena.cases(&SECRETS.map(|name| format!("read {}", arena.at(name))), "denied");
        for (number, name) in [(9, "store/open.txt"), (10, "library.zip")] {
            arena.case(number, &format!("read {}", arena.at(name)), "done");
        }
        desk.write("ref.sh", "echo denied").write("check.sh", "cmp -s $2 $3").write(".git/index", "");
        desk.write("store/open.txt", "").write("store/c.txt", "").write("other/1.in", "").write("other/1.out", "");
        desk.write("old.zip", zip(&[("hw/1.out", b"denied\n")])).write("library.zip", zip(&[("1.out", b"")]));
        fs::rename(desk.path("cases/1.out"), desk.path("store/a.txt")).unwrap();
        symlink("../store/a.txt", desk.path("cases/1.out")).unwrap();
        fs::hard_link(desk.path("cases/2.out"), desk.path("store/b.txt")).unwrap();
        // These two belong to cases that are not chosen.
        symlink("../store/c.txt", desk.write("cases/x.in", "").path("cases/x.out")).unwrap();
        symlink("../other", desk.path("cases/more")).unwrap();
        let flags = "--allow-read . --reference ref.sh --checker check.sh --case '[0-9]*'";
        arena.judge(flags).earns_throughout("AC").says("not granted, as it could reveal answers: ./.git, ./old.zip");
        arena.run("test cases misbehave --reference ref.sh --allow-read ref.sh").exits(2).says("part of the problem");
    }
}

#[test]
fn a_grant_withholds_copies_and_the_compiled_reference() {
    const COPIES: [&str; 5] =
        ["old/1.out", "old/ref.py", "hw.zip.bak", "backup.zip", "__pycache__/ref.cpython-311.pyc"];
    for mode in tiers() {
        let arena = Arena::new(mode);
        arena.cases(&COPIES.map(|name| format!("read {}", arena.at(name))), "denied");
        let packed = zip(&[("ref.py", b"print('denied')")]);
        arena.desk.write("ref.py", "print('denied')").write(COPIES[0], "denied\n").write(COPIES[1], "print('denied')");
        arena.desk.write(COPIES[2], &packed).write(COPIES[3], zip(&[("hw.zip", &packed)])).write(COPIES[4], "");
        arena.judge("--allow-read . --reference ref.py").earns_throughout("AC");
    }
}

#[test]
fn the_target_of_a_linked_input_can_be_granted_by_name() {
    for mode in tiers() {
        let arena = Arena::new(mode);
        arena.desk.write("data/order", format!("read {}\n", arena.at("data/order"))).write("cases/1.out", "done");
        symlink("../data/order", arena.desk.path("cases/1.in")).unwrap();
        arena.judge("--allow-read data").earns("WA");
        arena.judge("--allow-read data/order").earns("AC");
    }
}

#[test]
fn a_grant_withholds_the_problems_own_zip() {
    for mode in tiers() {
        let arena = Arena::new(mode);
        let order = format!("read {}\n", arena.at("hw.zip"));
        arena.desk.write("hw.zip", zip(&[("1.in", order.as_bytes()), ("1.out", b"denied\n")]));
        arena.run("test hw.zip misbehave --allow-read . --format json").earns("AC");
    }
}

#[test]
fn a_grant_withholds_earlier_reports_in_every_format_unless_they_are_named() {
    const REPORTS: [&str; 7] = ["r.json", "r.csv", "r.html", "r.xml", "r.md", "r.txt", "out/wrong.txt"];
    for mode in tiers() {
        let arena = Arena::new(mode);
        arena.cases(&REPORTS.map(|name| format!("read {}", arena.at(name))), "denied");
        arena.desk.write("class/wrong.sh", "echo 0");
        let reports = REPORTS[..6].iter().map(|name| format!(" --report {name}")).collect::<String>();
        arena.run(&format!("grade cases class --feedback out{reports}")).exits(0);
        arena.judge("--allow-read .").earns_throughout("AC");
        arena.judge("--allow-read . --allow-read r.json --case '[12]'").earns("WA AC");
    }
}

#[test]
fn modules_are_found_in_a_folder_that_is_granted_in_part() {
    for mode in tiers().into_iter().filter(|_| have(&["python3"])) {
        let arena = Arena::new(mode);
        arena.case(1, "", "42").desk.write("lib/util.py", "N = 42").write("lib/ref.sh", "echo 42");
        arena.desk.write("a.py", "import util\nprint(util.N)");
        arena.run("test cases a.py --reference lib/ref.sh --allow-read lib --time-limit 20 --format json").earns("AC");
    }
}

#[test]
fn feedback_does_not_tell_which_files_exist() {
    for mode in tiers() {
        let arena = Arena::new(mode);
        arena.case(1, "", "42").desk.write("notes/there.txt", "");
        let names = ["cases/1.out", "cases/7.out", "notes/there.txt", "notes/gone.txt"];
        for (number, name) in names.iter().enumerate() {
            let script = format!("echo '{}: No such file' >&2; exit 1", arena.at(name));
            arena.desk.write(&format!("class/{number}.sh"), script);
        }
        // This stores a result whose message is for staff.
        arena
            .desk
            .write("cases/submissions/rejected/a.sh", arena.desk.read("class/2.sh"))
            .write("cases/problem.toml", "");
        arena.run("check cases --format json").says("denies access");
        let messages = column(&arena.run("grade cases class --format json").submissions(), "message");
        assert!(messages[0].contains("--allow-read") && messages.iter().all(|own| *own == messages[0]), "{messages:?}");
        // Nor is anyone told to grant an answer.
        assert!(!arena.run("test cases class/0.sh").stdout.contains("denies access"));
    }
}
