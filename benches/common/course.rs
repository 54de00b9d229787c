//! Cases and programs for the benchmarks of `grade`, and the judge's memory while it runs.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::stdout_of;

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a folder can be made");
    fs::write(path, content).expect("a file can be written");
}

/// A count and that many numbers; the answer is their sum.
pub fn write_cases(folder: &Path, count: usize) {
    for case in 1..=count {
        let numbers = (0..10 + case).map(|index| (case * 7919 + index * 104_729) % 1000);
        let line = numbers.clone().map(|number| number.to_string()).collect::<Vec<_>>().join(" ");
        write(&folder.join(format!("cases/{case}.in")), format!("{}\n{line}\n", numbers.len()));
        write(&folder.join(format!("cases/{case}.out")), format!("{}\n", numbers.sum::<usize>()));
    }
}

/// In C. Its sums are too large by `error`.
pub fn summing_source(error: u8) -> String {
    let body = r#"scanf("%d", &value); while (scanf("%d", &value) == 1) sum += value; printf("%d\n", sum);"#;
    format!("#include <stdio.h>\nint main(void) {{ int value, sum = {error}; {body} }}\n")
}

pub fn summing_binary(folder: &Path, error: u8) -> Vec<u8> {
    write(&folder.join("sum.c"), summing_source(error));
    stdout_of(Command::new("gcc").args(["-O2", "-o", "sum", "sum.c"]).current_dir(folder));
    fs::read(folder.join("sum")).expect("gcc wrote a program")
}

fn peak_memory_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}

/// Returns the judge's own peak memory in KiB. It is polled, since `wait4` would count compilers and programs too.
pub fn peak_memory_of(command: &mut Command) -> Option<u64> {
    let mut judge = command.stdout(Stdio::null()).spawn().expect("judgekit starts");
    let mut peak = None;
    loop {
        peak = peak.max(peak_memory_kib(judge.id()));
        if let Some(status) = judge.try_wait().expect("judgekit can be waited for") {
            assert!(status.success(), "{command:?}: {status}");
            return peak;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
