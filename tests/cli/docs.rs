//! The commands in the docs are run, and their links followed.
//!
//! A block marked `sh` must succeed, and one marked `sh exit=1` or `sh exit=3` must end with that code. `sh slurm` needs a cluster,
//! and `sh checkout` is run by `.ci/run`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Desk, JUDGEKIT, Ran, SUM_SH, have, repository, zip};

const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().unwrap() == "md").chain([repository("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The files that the pages take for granted. Of the maze's submissions there are only a few quick ones.
fn desk_for(commands: &str) -> Desk {
    let desk = Desk::with_sums(2);
    for problem in fs::read_dir(repository("problems")).unwrap() {
        let folder = format!("problems/{}", problem.unwrap().file_name().display());
        if commands.contains(&folder) {
            desk.copy_from_repository(&folder);
        }
    }
    for file in ["accepted/bfs.rs", "wrong_answer/one_visited_array.cpp"] {
        desk.copy_from_repository(&format!("submissions/boj-2206/{file}"));
    }
    desk.copy_from_repository("submissions/week-1").copy_from_repository("submissions/practice");
    desk.write("sol.py", SUM_PY).write("map.in", "1 1\n0\n");
    desk.write("sol.cpp", fs::read(repository("submissions/boj-2206/accepted/array_queue.cpp")).unwrap());
    desk.write("submissions.zip", zip(&[("kim.py", SUM_PY.as_bytes())]));
    if commands.contains("canvas.zip") {
        write_canvas_downloads(&desk);
    }
    if commands.contains("moodle.zip") {
        write_moodle_downloads(&desk);
    }
    if commands.contains("--due") {
        desk.write("roster.csv", "Name,GitHub\nStudent 1,s1\nStudent 2,s2\n");
        (1..=2).for_each(|number| _ = crate::deadlines::commit(&desk, &format!("clones/hw1-s{number}"), 7, SUM_SH));
    }
    if commands.contains("contest/") {
        crate::kattis::write_package(&desk, "contest/sums", "", &["secret/1"]);
        desk.write("sums-7.zip", crate::polygon::zipped_package(""));
    }
    if commands.contains("--checker") {
        desk.write("check.sh", "cmp $2 $3").write("validate.sh", "cmp - $2 && exit 42");
        desk.write("files.py", "print(sum(map(int, open('input.txt').read().split())), file=open('output.txt', 'w'))");
    }
    desk
}

/// The example week's class as Canvas would give it, with the second student late and the fourth absent.
pub fn write_canvas_downloads(desk: &Desk) {
    let (mut files, mut export) = (Vec::new(), String::new());
    for number in 1..=4 {
        export += &format!("Student {number},10{number},s{number},A,9.00,\n");
        for file in fs::read_dir(repository(&format!("submissions/week-1/student-{number}"))).into_iter().flatten() {
            let (file, late) = (file.unwrap(), if number == 2 { "_LATE" } else { "" });
            let name = format!("student{number}{late}_10{number}_{}_{}", 900 + files.len(), file.file_name().display());
            files.push((name, fs::read(file.path()).unwrap()));
        }
    }
    desk.write("canvas.zip", zip(&files.iter().map(|(name, bytes)| (name, &bytes[..])).collect::<Vec<_>>()));
    let headings = "Student,ID,SIS Login ID,Section,Quiz (7),Week 1 (8)\n    Points Possible,,,,10.00,20.00\n";
    desk.write("export.csv", format!("{headings}{export}"));
    desk.write("adjust.csv", "id,problem,add,note\n101,,-5,style\n");
}

/// The same class as Moodle would give it.
fn write_moodle_downloads(desk: &Desk) {
    let mut files = Vec::new();
    let mut worksheet = "Identifier,Full name,Status,Grade,Maximum Grade,Feedback comments\n".to_owned();
    for (number, status) in (1..).zip(["Submitted", "Submitted - 2 hours late", "Submitted", "No submission"]) {
        worksheet += &format!("Participant 10{number},Student {number},{status},,20.00,\n");
        for file in fs::read_dir(repository(&format!("submissions/week-1/student-{number}"))).into_iter().flatten() {
            let file = file.unwrap();
            let name = format!("Student {number}_10{number}_assignsubmission_file/{}", file.file_name().display());
            files.push((name, fs::read(file.path()).unwrap()));
        }
    }
    desk.write("moodle.zip", zip(&files.iter().map(|(name, bytes)| (name, &bytes[..])).collect::<Vec<_>>()));
    desk.write("worksheet.csv", worksheet);
}

#[test]
fn the_moodle_week_gives_what_the_instructors_page_shows() {
    if !have(&["gcc", "python3"]) {
        return;
    }
    let page = fs::read_to_string(repository("docs/instructors.md")).unwrap();
    let week = page.split("## A week with Moodle").nth(1).unwrap().split("\n## ").next().unwrap();
    let blocks: Vec<_> = week.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
    let [grade, marks, merge, table, upload] = blocks[..] else { panic!("{blocks:?}") };
    let desk = desk_for(grade);
    let run = |command: &str| desk.run(&command.trim_start_matches("judgekit ").replace("\\\n", "")).exits(0);
    run(grade).says("wrote marks.csv");
    desk.write("marks.csv", marks);
    run(merge).says(table);
    assert!(desk.read("upload.csv").starts_with(upload));
    assert!(desk.path("feedback.zip").exists());
}

/// Runs the blocks whose mark is among `wanted`, each page in a folder of its own. Returns how many there were.
fn run_blocks(wanted: &[(&str, i32)]) -> usize {
    let mut count = 0;
    for (path, page) in pages() {
        let blocks =
            page.split("\n```sh").skip(1).map(|block| block.split("\n```").next().unwrap().split_once('\n').unwrap());
        let blocks: Vec<_> = blocks.collect();
        let desk = desk_for(&blocks.iter().map(|(_, commands)| *commands).collect::<String>());
        for (mark, commands) in blocks {
            assert!(
                ["", " exit=1", " exit=3", " slurm", " checkout"].contains(&mark),
                "{}: unknown mark {mark:?}",
                path.display()
            );
            let Some((_, code)) = wanted.iter().find(|(known, _)| *known == mark) else { continue };
            let folders = std::env::var_os("PATH").unwrap();
            let folders =
                [Path::new(JUDGEKIT).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&folders));
            let mut shell = Command::new("sh");
            desk.settle(shell.args(["-exc", commands]).env("PATH", std::env::join_paths(folders).unwrap()));
            Ran::from(shell.output().unwrap()).exits(*code);
            count += 1;
        }
    }
    count
}

#[test]
fn the_commands_work() {
    if have(&["g++", "git", "python3"]) {
        assert!(run_blocks(&[("", 0), (" exit=1", 1), (" exit=3", 3)]) >= 10);
    }
}

#[test]
fn the_contestants_page_shows_what_is_printed() {
    if have(&["g++"]) {
        let (desk, page) = (desk_for(""), fs::read_to_string(repository("docs/contestants.md")).unwrap());
        for line in ["test a.cpp", "test a.cpp --debug"] {
            let ran = Ran::from(desk.command(line).current_dir(desk.path("submissions/practice")).output().unwrap());
            let failure = ran.stdout.split("\n\n").nth(2).unwrap().split("  full ").next().unwrap();
            assert!(failure.lines().count() > 4 && page.contains(failure), "{}", ran.stdout);
        }
    }
}

#[test]
#[ignore = "needs Slurm: .ci/slurm cargo test -- --ignored slurm"]
fn the_slurm_commands_work() {
    assert!(run_blocks(&[(" slurm", 0)]) >= 1);
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    for (path, page) in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("(docs/{name})")), "the README does not list {name}");
        for link in
            page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{name} links to {link}");
            let slug = |heading: &str| {
                heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-").replace(['`', ',', '.'], "")
            };
            let has_heading = || {
                fs::read_to_string(&target).unwrap().lines().any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(anchor.is_empty() || has_heading(), "{name} links to {link}");
        }
    }
}

#[test]
fn completions_and_the_manual_cover_the_commands() {
    let desk = Desk::new();
    for line in ["completions bash", "completions zsh", "completions fish", "man"] {
        desk.run(line).exits(0).says("grade").says("stress").says("roster");
    }
    desk.run("grade --help").exits(0).says("Examples:");
}
