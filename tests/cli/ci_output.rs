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
    let table = under_actions(&desk, "test cases 'a<&\"|.sh'").exits(1).stdout;
    let token = table.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let (_, obeyed) = table.split_once(&format!("\n::{token}::\n")).unwrap();
    assert!(obeyed.starts_with("::error file=a<&\"|.sh,title=WA::case 1") && obeyed.lines().count() == 1, "{obeyed}");

    desk.write("maps/a,b.in", "2 2\n00\n0\n").write("maps/a,b.out", "3\n");
    let ran = under_actions(&desk, "check maps --reference boj-2206 --format json").exits(1);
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

fn under_actions(desk: &Desk, line: &str) -> Ran {
    let mut command = desk.command(line);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", desk.path(""));
    command.env("GITHUB_STEP_SUMMARY", desk.path("summary.md")).output().unwrap().into()
}

#[test]
fn no_format_and_neither_stream_lets_a_program_issue_a_command() {
    let desk = Desk::with_sums(1);
    let noise = r"printf '##[error]forged\n  ::error::forged\n'";
    desk.write("s/::forged.sh", format!("{noise}; {noise} >&2")).write("s/##[forged].csv", "");
    for format in ["json", "junit", "csv", "markdown", "html"] {
        for command in ["test cases s/::forged.sh", "grade cases s --explain"] {
            let Ran { stdout, stderr, .. } = under_actions(&desk, &format!("{command} --format {format}"));
            let is_forged =
                |line: &str| line.contains("##[") || line.trim_start().starts_with("::") && line.contains("forged");
            let mut lines = stdout.lines().chain(stderr.lines().filter(|line| !line.starts_with("::error file=")));
            assert!(!lines.any(is_forged) && !stderr.contains("##["), "{format}\n{stdout}\n{stderr}");
        }
    }
    let message = under_actions(&desk, "test cases s/::forged.sh --format json").submission()["message"].to_string();
    assert!(message.contains("##[error]forged"), "JSON reads as it would elsewhere");
}

#[test]
fn the_step_summary_stays_under_a_mebibyte_and_closes_its_fences() {
    let desk = Desk::with_sums(1);
    desk.write("a.sh", "seq 100");
    under_actions(&desk, "test cases a.sh").exits(1);
    let page = desk.read("summary.md").len();
    for room in [0, 120, page - 20] {
        desk.write("summary.md", "\n".repeat(1_000_000 - room));
        under_actions(&desk, "test cases a.sh").exits(1);
        let summary = desk.read("summary.md");
        assert!(summary.len() <= 1_000_000 && !summary.contains("```"));
        assert_eq!(summary.contains("The rest is left out"), room > 0);
    }
}

#[test]
fn a_failure_of_check_has_a_body_in_junit() {
    let desk = Desk::with_sums(1);
    desk.write("problem.toml", "").write("submissions/accepted/a.sh", "echo 12");
    let xml = desk.run("check --format junit").exits(1).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let body = document.descendants().find(|node| node.has_tag_name("failure")).unwrap().text().unwrap();
    assert!(body.contains("labelled accepted, but got WA") && body.contains("expected:"), "{body}");
}
