//! A temporary folder to work in, and the binary's results.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use zip::write::{SimpleFileOptions, ZipWriter};

pub const JUDGEKIT: &str = env!("CARGO_BIN_EXE_judgekit");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Says why a test is skipped, past the harness's capture. In CI nothing may be skipped.
#[expect(clippy::explicit_write, reason = "the harness would capture eprintln!")]
pub fn skip(why: &str) {
    assert!(std::env::var_os("CI").is_none(), "{why}, but CI must run every test");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    writeln!(std::io::stderr(), "SKIPPED {test}: {why}").unwrap();
}

/// Whether all these commands are installed. If not, the test should return, and is reported as skipped.
pub fn have(commands: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let installed = |command: &str| std::env::split_paths(&path).any(|folder| folder.join(command).is_file());
    let missing = commands.iter().find(|command| !installed(command));
    missing.inspect(|command| skip(&format!("{command} is not installed"))).is_none()
}

/// Whether judgekit finds this test framework. If not, the test should return, and is reported as skipped.
pub fn have_framework(id: &str) -> bool {
    static HEALTH: LazyLock<Value> = LazyLock::new(|| Desk::new().json("doctor").report());
    let found = HEALTH["frameworks"].as_array().unwrap().iter().find(|framework| framework["id"] == id).unwrap();
    if found["status"] != "ok" {
        skip(found["message"].as_str().unwrap());
    }
    found["status"] == "ok"
}

/// An archive of these files. A name with ` -> ` in it is a link.
pub fn zip(entries: &[(impl AsRef<str>, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        let name = name.as_ref();
        if let Some((name, target)) = name.split_once(" -> ") {
            zip.add_symlink(name, target, SimpleFileOptions::default()).unwrap();
        } else {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(content).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// A working folder, with a cache and a configuration folder of its own beside it.
pub struct Desk {
    top: tempfile::TempDir,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self { top: tempfile::tempdir().unwrap() };
        fs::create_dir(desk.path("")).unwrap();
        desk
    }

    /// With `cases/N.in` holding two numbers and `cases/N.out` their sum, for N from 1.
    pub fn with_sums(count: usize) -> Self {
        let desk = Self::new();
        for n in 1..=count {
            desk.write(&format!("cases/{n}.in"), format!("{n} {}\n", 10 * n));
            desk.write(&format!("cases/{n}.out"), format!("{}\n", 11 * n));
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.top.path().join("work").join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.top.path().join("cache")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn write_all(&self, files: &[(&str, &str)]) -> &Self {
        files.iter().fold(self, |desk, (name, content)| desk.write(name, content))
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names and contents of all that is in a folder.
    pub fn everything(&self, folder: &str) -> String {
        let entries = walkdir::WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        let describe = |path: &Path| {
            let content = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
            format!("{}\n{content}\n", path.strip_prefix(self.path("")).unwrap().display())
        };
        entries.map(|entry| describe(entry.path())).collect()
    }

    /// The names in a folder, hidden ones too, such as `a.txt b.txt`.
    pub fn names(&self, folder: &str) -> String {
        let entries = walkdir::WalkDir::new(self.path(folder)).min_depth(1).max_depth(1).sort_by_file_name();
        entries.into_iter().map(|entry| entry.unwrap().file_name().display().to_string()).collect::<Vec<_>>().join(" ")
    }

    /// These space-separated columns of a CSV file, such as `11|95, 12|100` for `id score`.
    pub fn cells(&self, name: &str, columns: &str) -> String {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        let headings = reader.headers().unwrap().clone();
        let place = |wanted| headings.iter().position(|own| own.replace(' ', "_") == wanted).expect(wanted);
        let places: Vec<_> = columns.split(' ').map(place).collect();
        let row = |row: csv::StringRecord| places.iter().map(|&place| &row[place]).collect::<Vec<_>>().join("|");
        reader.records().map(Result::unwrap).map(row).collect::<Vec<_>>().join(", ")
    }

    /// Copies a file or folder of the repository to the same place in the working folder.
    pub fn copy_from_repository(&self, folder: &str) -> &Self {
        for entry in walkdir::WalkDir::new(repository(folder))
            .into_iter()
            .map(Result::unwrap)
            .filter(|e| e.file_type().is_file())
        {
            let name = entry.path().strip_prefix(repository("")).unwrap();
            self.write(name.to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
        self
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(JUDGEKIT);
        self.settle(command.args(shlex::split(line).unwrap()));
        command
    }

    /// Makes a command work in this folder, with this cache and none of the caller's settings.
    pub fn settle(&self, command: &mut Command) {
        command.current_dir(self.path(""));
        command.env("JUDGEKIT_CACHE_DIR", self.cache()).env("XDG_CONFIG_HOME", self.top.path().join("config"));
        for inherited in ["GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "CLICOLOR_FORCE", "NO_COLOR", "LD_LIBRARY_PATH"] {
            command.env_remove(inherited);
        }
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    pub fn json(&self, line: &str) -> Ran {
        self.run(&format!("{line} --format json"))
    }
}

/// Right for [`Desk::with_sums`].
pub const SUM_SH: &str = "read a b\necho $((a + b))\n";

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("judgekit prints UTF-8");
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }

    /// Those of the first problem.
    pub fn submissions(&self) -> Vec<Value> {
        self.report()["problems"][0]["submissions"].as_array().unwrap().clone()
    }

    pub fn submission(&self) -> Value {
        self.submissions().remove(0)
    }

    /// The first submission's score, also if it is withheld because a stand-in checker always says the same.
    pub fn judged_score(&self) -> Option<f64> {
        let submission = self.submission();
        submission["score"].as_f64().or(submission["withheld"]["score"].as_f64())
    }

    /// The first submission's verdicts by case, such as `AC WA AC`.
    pub fn verdicts(&self) -> String {
        column(self.submission()["cases"].as_array().unwrap(), "verdict").join(" ")
    }

    /// The first problem's verdicts by submission, such as `ann AC, bo WA`.
    pub fn standings(&self) -> String {
        let rows = self.submissions();
        let pairs = column(&rows, "name").into_iter().zip(column(&rows, "verdict"));
        pairs.map(|(name, verdict)| format!("{name} {verdict}")).collect::<Vec<_>>().join(", ")
    }

    /// The first problem's verdicts by submission and case, such as `ann: AC WA`, with a line for each submission.
    pub fn grid(&self) -> String {
        let line = |row: &Value| {
            let verdicts = column(row["cases"].as_array().unwrap(), "verdict").join(" ");
            let verdicts = if verdicts.is_empty() { row["verdict"].as_str().unwrap() } else { &verdicts };
            format!("{}: {verdicts}\n", row["name"].as_str().unwrap())
        };
        self.submissions().iter().map(line).collect()
    }

    /// The names of the first problem's cases, with a star after each hidden one.
    pub fn case_names(&self) -> String {
        let name = |case: &Value| {
            format!("{}{}", case["name"].as_str().unwrap(), if case["hidden"] == true { "*" } else { "" })
        };
        self.report()["problems"][0]["cases"].as_array().unwrap().iter().map(name).collect::<Vec<_>>().join(", ")
    }

    /// The kinds of the first problem's findings.
    pub fn finding_kinds(&self) -> Vec<String> {
        column(self.report()["problems"][0]["findings"].as_array().unwrap(), "kind")
    }
}

pub fn column(rows: &[Value], field: &str) -> Vec<String> {
    rows.iter().map(|row| row[field].as_str().map_or_else(|| row[field].to_string(), str::to_owned)).collect()
}
