//! `listen` and `add`: from a statement's samples to cases.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};

use serde_json::{Value, json};

use crate::support::{Desk, Ran, SUM_SH};

const JSON: &str = "Content-Type: application/json\r\n";

struct Listener {
    process: Child,
    port: u16,
    stderr: BufReader<ChildStderr>,
}

impl Listener {
    fn once(desk: &Desk) -> Self {
        let mut command = desk.command("listen --once --port 0");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut line) = (BufReader::new(process.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut line).unwrap();
        let port = line.split([' ', ';']).find_map(|word| word.parse().ok()).expect(&line);
        Self { process, port, stderr }
    }

    /// Returns the status of the answer.
    fn send(&self, headers: &str, length: usize, body: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), String::new());
        let request = format!("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n{headers}\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        BufReader::new(stream).read_line(&mut answer).unwrap();
        answer.split(' ').nth(1).unwrap().into()
    }

    fn post(&self, headers: &str, problem: &Value) -> String {
        self.send(headers, problem.to_string().len(), &problem.to_string())
    }

    fn end(&mut self) -> Ran {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.process.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        self.stderr.read_to_string(&mut stderr).unwrap();
        Ran { code: self.process.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn problem(changes: Value) -> Value {
    let mut problem = json!({
        "name": "A. Sum", "group": "Round 1", "url": "https://example.org/a", "timeLimit": 1500, "memoryLimit": 64,
        "tests": [{"input": "1 2\n", "output": "3\n"}], "input": {"type": "stdin"}, "output": {"type": "stdout"},
    });
    problem.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    problem
}

fn with_files() -> Value {
    let stream = |name| json!({"type": "file", "fileName": name});
    json!({"name": "Cow", "memoryLimit": 0, "input": stream("cow.in"), "output": stream("cow.out")})
}

const COW_SH: &str = "read a b <cow.in\necho $((a + b)) >cow.out\n";

#[test]
fn a_contest_arrives_as_a_folder_for_each_problem_and_replaces_nothing() {
    let desk = Desk::new();
    desk.write("a-sum/problem.toml", "# mine");
    let mut listener = Listener::once(&desk);
    let changes = [json!({}), json!({}), with_files(), json!({"name": "../../Guess", "interactive": true})];
    for mut problem in changes.map(problem) {
        problem["batch"] = json!({"id": "x", "size": 4});
        assert_eq!(listener.post(&format!("{JSON}Origin: moz-extension://a\r\n"), &problem), "200");
    }
    listener
        .end()
        .exits(0)
        .says("A. Sum: wrote a-sum-2 with 1 case")
        .says("a-sum-2 has this problem")
        .says("interactive");
    assert_eq!((desk.names(""), desk.read("a-sum/problem.toml")), ("a-sum a-sum-2 cow guess".into(), "# mine".into()));
    desk.write_all(&[("a-sum-2/a.sh", SUM_SH), ("cow/a.sh", COW_SH), ("guess/a.sh", SUM_SH)]);
    desk.run("test a-sum-2/a.sh").exits(0).says("A. Sum: 1 case, 1.5 s, 64 MiB");
    desk.run("test cow/a.sh").exits(0).says("256 MiB");
    desk.run("test guess/a.sh").exits(2);
}

#[test]
fn a_problem_that_came_without_samples_is_taken_again_with_them() {
    let desk = Desk::new();
    for changes in [json!({"tests": []}), json!({})] {
        let mut listener = Listener::once(&desk);
        assert_eq!(listener.post(JSON, &problem(changes)), "200");
        listener.end().exits(0);
    }
    assert_eq!(desk.read("a-sum-2/cases/sample-1.out").trim(), "3");
}

#[test]
fn a_bad_request_writes_nothing_and_the_listener_goes_on() {
    let desk = Desk::new();
    let mut listener = Listener::once(&desk);
    let _idle = TcpStream::connect(("127.0.0.1", listener.port)).unwrap();
    assert_eq!(listener.post(&format!("{JSON}Origin: https://example.org\r\n"), &problem(json!({}))), "403");
    assert_eq!(listener.post("Content-Type: text/plain\r\n", &problem(json!({}))), "403");
    assert_eq!(listener.send(JSON, 17 << 20, ""), "413");
    assert_eq!(listener.send(JSON, 2, "{}"), "400");
    assert_eq!(listener.post(JSON, &problem(json!({"output": {"type": "file", "fileName": "../x"}}))), "422");
    assert_eq!(desk.names(""), "");
    assert_eq!(listener.post(JSON, &problem(json!({}))), "200");
    listener.end().exits(0).says("web page").says("larger than 16 MiB").says("missing field `tests`").says("../x");
}

#[test]
fn a_prob_file_has_its_input_and_output_files_too() {
    let desk = Desk::new();
    desk.write(".cph/.a.sh_0.prob", problem(with_files()).to_string()).write("a.sh", COW_SH);
    desk.run("test a.sh").exits(0);
}

#[test]
fn a_case_is_added_wherever_the_others_are() {
    let saved = problem(json!({})).to_string();
    let pair = |input, answer| vec![(input, "1 2\n"), (answer, "3\n")];
    for (files, names) in [
        (vec![], "test/a-1 test/a-2"),
        (pair("test/sample-1.in", "test/sample-1.out"), "test/case-1 test/case-2 test/sample-1"),
        (pair("input.txt", "output.txt"), "a-1 a-2 a-3"),
        (pair("in/1.txt", "out/1.txt"), "in/1 in/case-1 in/case-2"),
        ([pair("a1.in", "a1.out"), pair("b1.in", "b1.out"), vec![("b.sh", "")]].concat(), "a1 a-1 a-2"),
        ([pair("cases/1.in", "cases/1.out"), vec![("problem.toml", "")]].concat(), "1 case-1 case-2"),
        (
            [pair("cases/hidden/1.in", "cases/hidden/1.out"), vec![("problem.toml", "")]].concat(),
            "case-1 case-2 hidden/1*",
        ),
        ([pair("test/b-1.in", "test/b-1.out"), vec![("b.sh", "")]].concat(), "test/a-1 test/a-2"),
        (vec![(".cph/.a.sh_0.prob", &*saved)], "1 2 3"),
    ] {
        let desk = Desk::new();
        desk.write_all(&files).write_all(&[("a.sh", SUM_SH), ("../pasted", "4 5\r\n"), ("../sum", "\u{feff}9")]);
        desk.run("add a.sh ../pasted ../sum").exits(0);
        desk.run("add a.sh ../pasted").exits(0);
        let mut found: Vec<_> = desk.json("test a.sh").exits(0).case_names().split(", ").map(String::from).collect();
        let mut wanted: Vec<_> = names.split(' ').collect();
        found.sort();
        wanted.sort();
        assert_eq!(found, wanted);
    }
}

#[test]
fn sources_in_one_folder_each_keep_their_own_cases() {
    let (desk, names) = (Desk::new(), ["a1", "a2", "b", "main"]);
    for name in names {
        desk.write_all(&[(&format!("{name}.sh"), &format!("echo {name}")), ("../answer", name)]);
        desk.run(&format!("add {name}.sh ../answer ../answer")).exits(0);
    }
    names.iter().for_each(|name| _ = desk.run(&format!("test {name}.sh")).exits(0).says("1/1 passed"));
}

#[test]
fn adding_a_case_takes_none_from_any_source() {
    for (sources, input, answer) in [
        ("a a_dp", "test/sample-1.in", "test/sample-1.out"),
        ("a a2", "test/a-1.in", "test/a-1.out"),
        ("1000 1000_v2", "1.in", "1.out"),
        ("1850A", "test/a-1.in", "test/a-1.out"),
        ("dp greedy", "test/sample-1.in", "test/sample-1.out"),
        ("Main sol", "input.txt", "output.txt"),
        ("a b", "input.txt", "output.txt"),
    ] {
        let desk = Desk::new();
        desk.write_all(&[(input, "1 2\n"), (answer, "3\n"), ("../pasted", "2 2\n"), ("../sum", "4\n")]);
        sources.split(' ').for_each(|name| _ = desk.write(&format!("{name}.sh"), "echo 4"));
        for name in sources.split(' ') {
            desk.run(&format!("add {name}.sh ../pasted ../sum")).exits(0);
            assert!(desk.json(&format!("test {name}.sh")).verdicts().contains("AC"), "{sources}");
            sources.split(' ').for_each(|name| _ = desk.run(&format!("test {name}.sh")).exits(1).says("WA"));
        }
    }
}

#[test]
fn a_case_that_cannot_be_added_leaves_nothing() {
    let desk = Desk::new();
    desk.write_all(&[("a.sh", SUM_SH), ("../empty", ""), ("../pasted", "1 2")]);
    desk.run("add a.sh ../empty").exits(2).says("empty");
    desk.run("add a.sh ../pasted absent").exits(2).says("cannot read absent");
    desk.run("add b.sh ../pasted").exits(2).says("b.sh does not exist");
    assert_eq!(desk.names(""), "a.sh");
}
