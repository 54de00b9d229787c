//! A desk with `tests/programs/misbehave.c` on it, judged in a chosen tier as a chosen user.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Desk, JUDGEKIT, Ran, repository, skip};

const NOBODY: u32 = 65534;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    pub sandbox: &'static str,
    pub landlock_abi: Option<&'static str>,
    pub as_nobody: bool,
}

pub const OFF: Mode = Mode { sandbox: "off", landlock_abi: None, as_nobody: false };
pub const AUTO: Mode = Mode { sandbox: "auto", ..OFF };
pub const NAMESPACES: Mode = Mode { sandbox: "namespaces", ..OFF };
pub const LANDLOCK: Mode = Mode { sandbox: "landlock", ..OFF };

pub fn landlock_version() -> libc::c_long {
    // SAFETY: with this flag the call takes a null pointer and only returns a version.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1) }
}

/// `.ci/kernels` says which tiers each of its machines has. There, no other user or kernel needs imitating.
fn stated_tiers() -> Option<String> {
    std::env::var("JUDGEKIT_TEST_TIERS").ok()
}

impl Mode {
    /// Asks the kernel, not judgekit, so that a tier which judgekit breaks is not taken for one the machine lacks.
    pub fn is_available(self) -> bool {
        let works = match self.sandbox {
            "namespaces" => {
                let mut probe = Command::new("unshare");
                probe.args(["-Urmpnf", "--mount-proc", "true"]).current_dir("/");
                if self.as_nobody {
                    probe.uid(NOBODY).gid(NOBODY);
                }
                probe.output().is_ok_and(|output| output.status.success())
            }
            "landlock" => landlock_version() > 0,
            _ => true,
        };
        match stated_tiers() {
            Some(stated) if self.sandbox != "auto" && self.sandbox != "off" => {
                assert_eq!(works, stated.contains(self.sandbox), "JUDGEKIT_TEST_TIERS is wrong about {self:?}");
            }
            _ if !works => skip(&format!("this machine lacks {self:?}")),
            _ => {}
        }
        works
    }
}

/// Both Linux tiers, as the current user.
pub fn tiers() -> Vec<Mode> {
    [NAMESPACES, LANDLOCK].into_iter().filter(|mode| mode.is_available()).collect()
}

/// Under root, also as an ordinary user.
pub fn tiers_and_users() -> Vec<Mode> {
    let ordinary = [NAMESPACES, LANDLOCK].map(|mode| Mode { as_nobody: true, ..mode });
    let may_switch = rustix::process::geteuid().is_root() && stated_tiers().is_none();
    let ordinary = ordinary.into_iter().filter(|mode| may_switch && mode.is_available());
    tiers().into_iter().chain(ordinary).collect()
}

/// Also as on kernels with an older Landlock, or none.
pub fn every_mode() -> Vec<Mode> {
    let older = [(NAMESPACES, "0"), (LANDLOCK, "1"), (LANDLOCK, "4")];
    let older = older.map(|(mode, abi)| Mode { landlock_abi: Some(abi), ..mode });
    tiers_and_users()
        .into_iter()
        .chain(older.into_iter().filter(|mode| stated_tiers().is_none() && mode.is_available()))
        .collect()
}

fn compiled_fixture() -> &'static [u8] {
    static BINARY: OnceLock<Vec<u8>> = OnceLock::new();
    BINARY.get_or_init(|| {
        let folder = tempfile::tempdir().unwrap();
        let (source, binary) = (repository("tests/programs/misbehave.c"), folder.path().join("misbehave"));
        let built = Command::new("gcc").args(["-O1", "-w", "-pthread", "-o"]).args([&binary, &source]).status();
        assert!(built.expect("these tests need gcc").success());
        fs::read(binary).unwrap()
    })
}

/// The deadline only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

pub fn parent_of(pid: u32) -> u32 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap().trim().parse().unwrap()
}

pub struct Arena {
    pub desk: Desk,
    pub mode: Mode,
}

impl Arena {
    pub fn new(mode: Mode) -> Self {
        // The harness shows this only for a test that fails.
        println!("{mode:?}");
        let arena = Self { desk: Desk::new(), mode };
        arena.desk.write("misbehave", compiled_fixture());
        fs::create_dir(arena.temporary()).unwrap();
        arena
    }

    pub fn top(&self) -> PathBuf {
        self.desk.cache().parent().unwrap().into()
    }

    /// The judge's `TMPDIR`.
    pub fn temporary(&self) -> PathBuf {
        self.top().join("tmp")
    }

    /// The absolute path of a file on the desk.
    pub fn at(&self, name: &str) -> String {
        self.desk.path(name).display().to_string()
    }

    /// Writes a case for each order to the fixture, numbered from 1, all with one answer.
    pub fn cases(&self, orders: &[impl AsRef<str>], answer: &str) -> &Self {
        for (index, order) in orders.iter().enumerate() {
            self.case(index + 1, order.as_ref(), answer);
        }
        self
    }

    pub fn case(&self, number: usize, order: &str, answer: &str) -> &Self {
        self.desk.write(&format!("cases/{number}.in"), format!("{order}\n"));
        self.desk.write(&format!("cases/{number}.out"), format!("{answer}\n"));
        self
    }

    /// judgekit with `line`, as the last arguments of `wrapper` if there is one.
    pub fn wrapped(&self, wrapper: &[&str], line: &str) -> Command {
        let plain = self.desk.command(&format!("{line} --sandbox {}", self.mode.sandbox));
        // An ordinary user may have no way to the binary's folder, but can run it through an open descriptor.
        let binary = if self.mode.as_nobody { "/proc/self/fd/0" } else { JUDGEKIT };
        let words = [wrapper, &[binary]].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).args(plain.get_args()).current_dir(self.desk.path(""));
        for (name, value) in plain.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.env("TMPDIR", self.temporary()).envs(self.mode.landlock_abi.map(|abi| ("JUDGEKIT_LANDLOCK_ABI", abi)));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Under `nohup` the tests ignore SIGHUP, and the judge would inherit that.
        // SAFETY: `signal` is async-signal-safe, and the default action runs no code.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        if self.mode.as_nobody {
            for entry in walkdir::WalkDir::new(self.top()) {
                std::os::unix::fs::lchown(entry.unwrap().path(), Some(NOBODY), Some(NOBODY)).unwrap();
            }
            command.uid(NOBODY).gid(NOBODY).stdin(File::open(JUDGEKIT).unwrap());
            command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("HOME", self.top());
        }
        command
    }

    /// Runs judgekit with `line` after the shell has run `setup`, such as a `ulimit`.
    #[track_caller]
    pub fn run_after(&self, setup: &str, line: &str) -> Ran {
        self.complete(&mut self.wrapped(&["bash", "-c", &format!("{setup} && exec \"$@\""), "bash"], line))
    }

    pub fn command(&self, line: &str) -> Command {
        self.wrapped(&[], line)
    }

    /// Starts judging the fixture on the cases.
    pub fn start(&self, flags: &str) -> Child {
        self.command(&format!("test cases misbehave --format json {flags}")).spawn().unwrap()
    }

    /// Waits for the judge, and checks that it left nothing behind.
    #[track_caller]
    pub fn finish(&self, judge: Child) -> Ran {
        let ran = Ran::from(judge.wait_with_output().unwrap());
        assert_eq!(self.leftovers(), [""; 0], "{ran:?}");
        ran
    }

    #[track_caller]
    pub fn complete(&self, command: &mut Command) -> Ran {
        self.finish(command.spawn().unwrap())
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        self.complete(&mut self.command(line))
    }

    #[track_caller]
    pub fn judge(&self, flags: &str) -> Ran {
        self.finish(self.start(flags))
    }

    /// Those that run a file of this arena, or stand in it.
    fn processes(&self) -> Vec<u32> {
        let top = self.top();
        let is_ours = |pid: &u32| {
            let words = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            words.split('\0').any(|word| Path::new(word).starts_with(&top))
                || fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|folder| folder.starts_with(&top))
        };
        let all = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        all.filter(is_ours).collect()
    }

    /// The fixture's processes.
    pub fn contestants(&self) -> Vec<u32> {
        let is_fixture =
            |pid: &u32| fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|w| w.ends_with(b"/misbehave\0"));
        self.processes().into_iter().filter(is_fixture).collect()
    }

    pub fn leftovers(&self) -> Vec<String> {
        let files = fs::read_dir(self.temporary()).unwrap().flatten().map(|entry| entry.path().display().to_string());
        files.chain(self.processes().into_iter().map(|pid| format!("process {pid}"))).collect()
    }

    /// Waits until this many runs are in `park`. SIGUSR1 lets one go on.
    #[track_caller]
    pub fn parked<const COUNT: usize>(&self) -> [u32; COUNT] {
        let is_parked = |pid: &u32| fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name == b"parked\n");
        eventually("the runs are parked", || {
            self.processes().into_iter().filter(is_parked).collect::<Vec<_>>().try_into().ok()
        })
    }
}

impl Ran {
    /// Checks the verdicts by case, such as `AC WA AC`.
    #[track_caller]
    pub fn earns(self, verdicts: &str) -> Self {
        assert_eq!(self.verdicts(), verdicts, "\n{:#}\n{}", self.submission(), self.stderr);
        self
    }

    #[track_caller]
    pub fn earns_throughout(self, verdict: &str) -> Self {
        let count = self.submission()["cases"].as_array().unwrap().len().max(1);
        self.earns(&vec![verdict; count].join(" "))
    }

    /// Numbered from 1.
    pub fn numbered_case(&self, number: usize) -> serde_json::Value {
        self.submission()["cases"][number - 1].clone()
    }
}
