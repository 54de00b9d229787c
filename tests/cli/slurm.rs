//! `grade --slurm`, against scripts that stand in for Slurm and against the real thing.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Desk, Ran, SUM_SH, column};

const GRADE: &str = "grade cases class --time-limit 20 --format json";
const AWKWARD: &str = "it's \"a\" 100%a $HOME `x`\r\n#SBATCH --bad";

/// Runs each task at once, unless a file says to `lose` it or to `hold` it in the queue.
const SBATCH: &str = r#"
printf '%s\n' "$@" >"$mock/options"
for word; do case $word in --array=*) array=${word#*=} ;; esac; done
if [ -e "$mock/refuse" ]; then echo 'invalid partition' >&2; exit 1; fi
cp "$word" "$mock/script"
for range in $(echo "$array" | tr , ' '); do
  for task in $(seq "${range%-*}" "${range#*-}"); do
    if [ -e "$mock/hold" ]; then echo "$task PENDING" >>"$mock/queue"
    elif [ ! -e "$mock/lose-$task" ]; then (cd / && SLURM_ARRAY_TASK_ID=$task sh "$mock/script")
    fi
  done
done
echo "$array" >>"$mock/arrays"
echo 42
"#;
const SQUEUE: &str = r#"
echo >>"$mock/looks"
if [ -e "$mock/down" ]; then echo 'no controller' >&2; exit 1; fi
cat "$mock/queue"
"#;
const SCANCEL: &str = r#"echo "$@" >>"$mock/cancelled"; : >"$mock/queue""#;

fn course() -> Desk {
    let desk = Desk::with_sums(3);
    for student in 1..=5 {
        desk.write(&format!("class/s{student}.sh"), format!("read a b; echo $((a == {student} ? 0 : a + b))"));
    }
    desk
}

fn mocked_course() -> Desk {
    let desk = course();
    for (name, body) in [("sbatch", SBATCH), ("squeue", SQUEUE), ("scancel", SCANCEL)] {
        let path = format!("mock/{name}");
        desk.write(&path, format!("#!/bin/sh\nmock=$(dirname \"$0\")\n{body}"));
        fs::set_permissions(desk.path(&path), Permissions::from_mode(0o755)).unwrap();
    }
    desk.write("mock/queue", "").write("mock/arrays", "").write("mock/looks", "");
    desk
}

/// The mocks, if the desk has any, hide the real commands.
fn command(desk: &Desk, line: &str) -> Command {
    let mut command = desk.command(line);
    command.env("PATH", format!("{}:{}", desk.path("mock").display(), std::env::var("PATH").unwrap()));
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn start(desk: &Desk, flags: &str) -> Child {
    command(desk, &format!("{GRADE} {flags}")).spawn().unwrap()
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

fn grade(desk: &Desk, flags: &str) -> Ran {
    finish(start(desk, flags))
}

fn signal(child: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&child), signal).unwrap();
    finish(child)
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn wait_for_looks(desk: &Desk) {
    let before = desk.read("mock/looks").len();
    wait_until(|| desk.read("mock/looks").len() >= before + 3);
}

fn outcome(ran: &Ran) -> (Option<i32>, Vec<Vec<String>>) {
    let rows = ran.submissions();
    let cases = rows.iter().map(|row| column(row["cases"].as_array().unwrap(), "verdict"));
    (ran.code, ["name", "verdict", "score"].map(|field| column(&rows, field)).into_iter().chain(cases).collect())
}

/// Grades in a folder, and from a class, of this name.
fn survives_the_name(desk: &Desk, name: &str) {
    desk.write(&format!("{name}/{name}/kim.sh"), SUM_SH);
    symlink(desk.path("cases"), desk.path(name).join("cases")).unwrap();
    let mut command = command(desk, "grade cases --format json --time-limit 20 --slurm 1 --slurm-grace 5");
    let ran = Ran::from(command.arg(name).current_dir(desk.path(name)).output().unwrap()).exits(0);
    assert_eq!(ran.verdicts(), "AC AC AC");
}

#[test]
fn the_merged_result_is_that_of_a_local_run_with_the_same_flags() {
    let desk = mocked_course();
    let flags = "--fail-fast --case 1 --case 2 -j 1";
    let ours = "--slurm 9 --report all.csv --feedback out --sbatch -pshort --sbatch=--mem=1G -- --time 5";
    assert_eq!(outcome(&grade(&desk, &format!("{flags} {ours}")).exits(0)), outcome(&grade(&desk, flags)));
    assert_eq!(desk.read("mock/arrays"), "1-5\n");
    assert!(desk.read("mock/options").starts_with("-pshort\n--mem=1G\n--time\n5\n"));
    assert_eq!(desk.read("all.csv").lines().count(), 6);
    assert!(desk.read("out/s2.txt").contains("WA on 2"));
    let script = desk.read("mock/script");
    assert!(["all.csv", "--feedback", "--format", "--slurm", "short"].iter().all(|word| !script.contains(word)));
}

#[test]
fn an_inferred_time_limit_is_the_same_for_every_shard() {
    let desk = mocked_course();
    let metadata = "problem_format_version: 2025-09\nlimits:\n  time_resolution: 7.5";
    crate::kattis::write_package(&desk, "sums", metadata, &["secret/1"]);
    let ran = finish(command(&desk, "grade sums class --slurm 2 --format json").spawn().unwrap()).exits(0);
    assert_eq!(ran.report()["problems"][0]["limits"]["time_ms"], 7500.0);
    assert!(desk.read("mock/script").contains("--time-limit=7.5"));
    desk.run("grade sums class --shard 1/2").exits(0).says("give every shard the same --time-limit");
}

#[test]
fn a_lost_shard_is_tried_three_times_and_a_new_run_does_only_what_is_missing() {
    let desk = mocked_course();
    desk.write("mock/lose-2", "");
    grade(&desk, "--slurm 3 --slurm-grace 1ms").exits(3).says("shard 2/3: its task left no report").says("/2.log");
    assert_eq!(desk.read("mock/arrays"), "1-3\n2\n2\n");
    fs::remove_file(desk.path("mock/lose-2")).unwrap();
    let submits = |flags: &str, arrays: &str| {
        assert_eq!(grade(desk.write("mock/arrays", ""), flags).exits(0).submissions().len(), 5);
        assert_eq!(desk.read("mock/arrays"), arrays, "{flags}");
    };
    submits("--slurm 3", "2\n");
    submits("--slurm 3", "");
    submits("--slurm 3 --fresh", "1-3\n");
    desk.write("class/s1.sh", SUM_SH);
    submits("--slurm 3", "1-3\n");
}

#[test]
fn a_shard_with_a_judge_error_is_delivered_and_then_redone() {
    let desk = mocked_course();
    desk.write("languages.toml", "[languages.ghost]\nname = 'Ghost'\nextensions = ['ghost']\nrun = ['no-such-tool']");
    desk.write("class/s6.ghost", "boo");
    for _ in 0..2 {
        let ran = grade(&desk, "--slurm 6 --languages languages.toml").exits(3);
        assert_eq!(column(&ran.submissions(), "verdict")[5], "JE");
    }
    assert_eq!(desk.read("mock/arrays"), "1-6\n1\n");
}

#[test]
fn queued_tasks_an_outage_and_a_late_report_cause_no_second_submission() {
    let desk = mocked_course();
    let flags = "--slurm 2 --slurm-grace 600";
    let first = start(desk.write("mock/hold", ""), flags);
    wait_until(|| desk.read("mock/arrays") == "1-2\n");
    grade(&desk, flags).exits(3).says("already grading");
    signal(first, Signal::KILL);

    let second = start(&desk, flags);
    wait_for_looks(&desk);
    wait_for_looks(desk.write("mock/down", "").write("mock/queue", ""));
    fs::remove_file(desk.path("mock/down")).unwrap();
    wait_for_looks(&desk);
    for task in ["1", "2"] {
        let mut script = Command::new("sh");
        script.arg(desk.path("mock/script")).env("SLURM_ARRAY_TASK_ID", task).env("JUDGEKIT_CACHE_DIR", desk.cache());
        assert!(script.status().unwrap().success());
    }
    assert_eq!(finish(second).exits(0).says("no controller").submissions().len(), 5);
    assert_eq!(desk.read("mock/arrays"), "1-2\n");
}

#[test]
fn a_signal_cancels_only_our_jobs() {
    for stop in [Signal::INT, Signal::TERM] {
        let desk = mocked_course();
        let child = start(desk.write("mock/hold", ""), "--slurm 2");
        wait_until(|| desk.read("mock/arrays") == "1-2\n");
        signal(child, stop).exits(130);
        let options = desk.read("mock/options");
        let name = options.lines().find_map(|line| line.strip_prefix("--job-name=")).unwrap();
        assert!(desk.read("mock/cancelled").starts_with(&format!("--name={name} --user=")));
    }
}

#[test]
fn awkward_paths_survive_the_job_script() {
    survives_the_name(&mocked_course(), AWKWARD);
}

#[test]
fn what_cannot_work_is_said_plainly() {
    let desk = mocked_course();
    for flags in ["--slurm 0", "--slurm 1001", "--slurm 2 --shard 1/2", "--sbatch=-pshort", "-- -pshort"] {
        grade(&desk, flags).exits(2).says("--slurm");
    }
    grade(&desk, "--slurm 2 -- --array=1-9").exits(2).says("--array cannot be used");
    let without = desk.command("grade cases class --slurm 2").env("PATH", desk.path("class")).output().unwrap();
    Ran::from(without).exits(3).says("sbatch is not on PATH");
    grade(desk.write("mock/refuse", ""), "--slurm 2").exits(3).says("invalid partition");
    grade(desk.write("mock/down", ""), "--slurm 2 --slurm-grace 1ms").exits(3).says("no controller");
}

fn slurm(program: &str, arguments: &[&str]) -> String {
    Ran::from(Command::new(program).args(arguments).output().unwrap()).exits(0).stdout
}

/// The id and state of each task that was submitted from this desk.
fn tasks(desk: &Desk) -> Vec<String> {
    let folder = format!(" {}", desk.path("").canonicalize().unwrap().display());
    let listing = slurm("squeue", &["--noheader", "--array", "--format=%i %T %Z"]);
    listing.lines().filter_map(|line| Some(line.strip_suffix(&folder)?.to_owned())).collect()
}

#[test]
#[ignore = "needs Slurm: .ci/slurm cargo test -- --ignored slurm"]
fn a_class_on_two_nodes_with_a_task_killed_midway_equals_a_local_run() {
    let desk = course();
    // Two students keep both tasks busy until the gate opens.
    let gate = desk.write("gate/closed", "").path("gate");
    for student in ["a", "b"] {
        let wait = format!("while [ -e '{}/closed' ]; do sleep 0.2; done # {student}", gate.display());
        desk.write(&format!("class/{student}.sh"), format!("{wait}\n{SUM_SH}"));
    }
    let grade = "grade cases class --time-limit 100 --allow-read gate --format json";
    let child = command(&desk, &format!("{grade} --slurm 2 --slurm-grace 2 -- --time=10")).spawn().unwrap();
    let log = |number: usize| {
        let mut logs = glob::glob(&format!("{}/*/{number}.log", desk.path(".judgekit-slurm").display())).unwrap();
        logs.next().map(|path| fs::read_to_string(path.unwrap()).unwrap()).unwrap_or_default()
    };
    wait_until(|| log(1).contains(" on node") && log(2).contains(" on node"));
    assert_ne!(log(1).contains("on node1"), log(2).contains("on node1"));
    let running = tasks(&desk);
    let victim = running[0].strip_suffix(" RUNNING").unwrap();
    slurm("scancel", &["--full", "--signal=KILL", victim]);
    wait_until(|| tasks(&desk).iter().all(|task| !task.starts_with(victim)));
    fs::remove_file(gate.join("closed")).unwrap();
    let ran = finish(child).exits(0).says("submitting it again");
    assert_eq!(outcome(&ran), outcome(&desk.run(&format!("{grade} --fresh"))));
}

#[test]
#[ignore = "needs Slurm: .ci/slurm cargo test -- --ignored slurm"]
fn ctrl_c_leaves_the_queue_empty() {
    let desk = course();
    for student in 1..=3 {
        desk.write(&format!("class/s{student}.sh"), format!("sleep 10{student}"));
    }
    let child = start(&desk, "--slurm 3");
    wait_until(|| tasks(&desk).iter().any(|task| task.ends_with("RUNNING")));
    signal(child, Signal::INT).exits(130);
    assert_eq!(tasks(&desk), [""; 0]);
}

#[test]
#[ignore = "needs Slurm: .ci/slurm cargo test -- --ignored slurm"]
fn awkward_paths_survive_sbatch() {
    for name in [AWKWARD, r"back\slash %j"] {
        survives_the_name(&course(), name);
    }
}

#[test]
fn an_assignment_is_shared_out_by_student() {
    let desk = mocked_course();
    for problem in ["p1", "p2"] {
        desk.write(&format!("hw/{problem}/problem.toml"), "cases = '../../cases'\npoints = 5");
        desk.write(&format!("week/ann/{problem}.sh"), SUM_SH);
    }
    desk.write("week/bo/p2.sh", SUM_SH);
    let ran = Ran::from(
        command(&desk, "grade hw week --slurm 2 --ignore-case --flags 'c=-Wall -O0' --format json").output().unwrap(),
    );
    assert_eq!(column(ran.exits(0).report()["assignment"]["totals"].as_array().unwrap(), "score"), ["10.0", "5.0"]);
}

#[test]
fn adjustments_and_the_upload_follow_the_merge() {
    let desk = mocked_course();
    desk.write("r.csv", "Name,HW\ns1,\ns2,\ns3,\ns4,\ns5,\nzed,\n").write("a.csv", "name,add\ns4,-5\n");
    let line = "grade cases class --slurm 2 --roster r.csv --adjust a.csv --upload up.csv --column HW --sources src";
    Ran::from(command(&desk, line).output().unwrap()).exits(0);
    assert_eq!(desk.cells("up.csv", "HW"), "66.67, 66.67, 66.67, 95, 100, 0");
    assert!(desk.path("src/s4/s4.sh").exists() && !desk.read("mock/script").contains("--adjust"));
}
