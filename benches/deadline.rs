//! What `--due` costs for each repository, in CPU time. Needs git.

#[allow(dead_code)]
mod common;

use std::path::Path;
use std::process::Command;

use common::course::{write, write_cases};
use common::{interleaved_cpu_medians, judgekit, milliseconds, stdout_of};

const STUDENTS: usize = 100;
const COMMITS: usize = 20;
const NOTES: usize = 10;
const ROUNDS: usize = 7;

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let folder = folder.path();
    write_cases(folder, 2);
    (0..STUDENTS).for_each(|student| make_repository(&folder.join(format!("class/hw1-s{student}")), student));
    let grade = |flags: &[&str]| {
        let table = stdout_of(judgekit(folder).args(["grade", "cases", "class"]).args(flags).current_dir(folder));
        assert!(table.contains(&format!("{STUDENTS} submissions: {STUDENTS} WA")), "{table}");
    };
    let due = "--due=2026-03-15T23:59Z";
    let [plain, on_time, both] = interleaved_cpu_medians(
        ROUNDS,
        [&mut || grade(&[]), &mut || grade(&[due]), &mut || grade(&[due, "--late-penalty=25%"])],
    );
    println!("{STUDENTS} repositories of {COMMITS} commits, with stored results: {:.0} ms", milliseconds(plain));
    for (what, time) in [("--due", on_time), ("--due --late-penalty", both)] {
        let extra = (milliseconds(time) - milliseconds(plain)) / STUDENTS as f64;
        println!("  {what:21} {extra:4.1} ms more for each, ratio {:.2}", time.div_duration_f64(plain));
    }
}

/// It has a commit on each day of March, and the program is always wrong.
fn make_repository(folder: &Path, student: usize) {
    (0..NOTES).for_each(|note| write(&folder.join(format!("notes/{note}.txt")), "A note.\n".repeat(100 + note)));
    let git = |day: usize, arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=s", "-c", "user.email=s@example.org"]).args(arguments).current_dir(folder);
        let date = format!("2026-03-{day:02}T10:00:00Z");
        stdout_of(git.env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date));
    };
    git(1, &["init", "-q"]);
    for day in 1..=COMMITS {
        write(&folder.join("main.sh"), format!("read count\necho -$((count + {student} + {day}))\n"));
        git(day, &["add", "-A"]);
        git(day, &["commit", "-qm", "Work"]);
    }
}
