//! Runs a tool of the user's own, such as `sbatch` or `gcc --version`, uncontained but with a time limit.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::{Spool, output_file};
use crate::files::text;

const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// The standard output and standard error of a command that succeeds within `timeout`. Gives up early once `stopped`.
pub fn output_of(command: &mut Command, timeout: Duration, stopped: &dyn Fn() -> bool) -> Result<(String, String)> {
    let name = command.get_program().display().to_string();
    let (stdout, stderr) = (output_file(0)?, output_file(0)?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if stopped() || start.elapsed() > timeout {
            let _ = child.kill().and_then(|()| child.wait());
            bail!("{name} did not answer");
        }
        std::thread::sleep(Duration::from_micros(500));
    };
    let read = |file| {
        let mut bytes = Vec::new();
        Spool::new(file).take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into())
    };
    let (stdout, stderr): (String, String) = (read(&stdout)?, read(&stderr)?);
    ensure!(status.success(), "{name} failed ({status}): {}", text::shorten(stderr.trim(), 1000));
    Ok((stdout, stderr))
}
