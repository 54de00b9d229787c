//! JUnit, Markdown and GitHub Actions.

use std::process::Command;

use crate::support::{Desk, Ran, have, repository};

fn unruly() -> Desk {
    let desk = Desk::with_sums(1);
    let noise = r"'\377\001\033[2J]]></testcase><b>|```\357\277\276\n::error::forged\n'";
    desk.write("a<&\"|.sh", format!("printf {noise}; printf {noise} >&2"));
    desk
}

#[test]
fn junit_is_valid_whatever_a_program_prints() {
    let desk = unruly();
    let xml = desk.run("test cases 'a<&\"|.sh' --format junit").exits(1).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failures: Vec<_> = document.descendants().filter(|node| node.has_tag_name("failure")).collect();
    assert_eq!(failures.iter().map(|failure| failure.attribute("type")).collect::<Vec<_>>(), [Some("WA")]);
    assert!(failures[0].text().unwrap().contains("]]></testcase>"));
}

#[test]
fn an_endless_loop_is_tle_in_every_format() {
    let desk = Desk::with_sums(1);
    let files = ["r.json", "r.xml", "r.csv", "r.md", "r.html", "r.txt"];
    let reports = files.map(|file| format!("--report {file}")).join(" ");
    desk.write("loop.sh", "while :; do :; done")
        .run(&format!("test cases loop.sh --time-limit 100ms {reports}"))
        .exits(1);
    for (file, mark) in
        files.into_iter().zip(["\"TLE\"", "type=\"TLE\"", ",TLE,", "| TLE |", "stopped after", "TLE on 1"])
    {
        assert!(desk.read(file).contains(mark), "{file}");
    }
}

#[test]
fn markdown_keeps_output_inside_its_cell_and_fence() {
    let page = unruly().run("test cases 'a<&\"|.sh' --format markdown").exits(1).stdout;
    let (prose, code) = page.split_once("````text").unwrap();
    assert!(!prose.contains('<') && code.contains("<b>"), "{page}");
    let row = prose.lines().find(|line| line.starts_with("| 1 |")).unwrap();
    assert_eq!(row.replace("\\|", "").matches('|').count(), 6, "{row}");
}

#[test]
fn actions_gets_annotations_and_a_summary_but_no_forged_command() {
    let desk = unruly();
    let under_actions = |line: &str| {
        let mut command = desk.command(line);
        command
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_STEP_SUMMARY", desk.path("summary.md"))
            .env("GITHUB_WORKSPACE", desk.path(""));
        Ran::from(command.output().unwrap())
    };
    let table = under_actions("test cases 'a<&\"|.sh'").exits(1).stdout;
    let token = table.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let (_, obeyed) = table.split_once(&format!("\n::{token}::\n")).unwrap();
    assert!(obeyed.starts_with("::error file=a<&\"|.sh,title=WA::case 1") && obeyed.lines().count() == 1, "{obeyed}");

    desk.write("maps/a,b.in", "2 2\n00\n0\n").write("maps/a,b.out", "3\n");
    let ran = under_actions("check maps --reference boj-2206 --format json").exits(1);
    assert_eq!(ran.finding_kinds(), ["invalid-input"]);
    ran.says("::error file=maps/a%2Cb.in,line=3,title=invalid-input::");
    assert!(desk.read("summary.md").contains("| 1 | WA |") && desk.read("summary.md").contains("invalid-input"));
}

#[test]
fn the_workflows_in_the_docs_pass_actionlint() {
    if !have(&["actionlint"]) {
        return;
    }
    let desk = Desk::new();
    let pages = std::fs::read_dir(repository("docs"))
        .unwrap()
        .filter_map(|page| std::fs::read_to_string(page.unwrap().path()).ok());
    let all = pages.collect::<String>();
    let workflows: Vec<_> = all
        .split("```yaml\n")
        .filter_map(|block| block.split("```").next())
        .filter(|yaml| yaml.contains("runs-on:"))
        .collect();
    assert!(!workflows.is_empty());
    for workflow in workflows {
        desk.write("workflow.yml", workflow);
        Ran::from(Command::new("actionlint").arg(desk.path("workflow.yml")).output().unwrap()).exits(0);
    }
}
