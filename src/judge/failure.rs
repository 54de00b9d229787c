//! What the way a process ended earns, and whether the contestant is to blame for it.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::stderr;
use crate::build::{Builder, Program, SCRATCH_BYTES, missing_command};
use crate::checker::convention::CRASH_REPORTS;
use crate::exec::{Ending, Execution, MAX_IN_MEMORY, Shortage};
use crate::files::tree;
use crate::model::{Case, Limits, Tier, Verdict, shell_words, show_size, show_time};

/// The few lines of standard error that matter, safe to print.
pub fn stderr_end(program: &Program, execution: &Execution) -> Option<String> {
    stderr::excerpt(&program.stderr_of(execution), stderr::LINES_SHOWN)
}

/// How one of the problem's own programs ended, with the error that it named.
pub fn last_words(program: &Program, execution: &Execution) -> String {
    match stderr_end(program, execution).as_deref().and_then(stderr::error_line) {
        Some(line) => format!("{line} ({})", execution.ending),
        None => execution.ending.to_string(),
    }
}

/// The memory that a 64-bit ELF program asks for before its first instruction.
fn static_size(executable: &Path) -> Option<u64> {
    let file = File::open(executable).ok()?;
    let number = |offset: u64, width: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..width], offset).ok().map(|()| u64::from_le_bytes(bytes))
    };
    (number(0, 6)? == u64::from_le_bytes(*b"\x7fELF\x02\x01\0\0")).then_some(())?;
    let (table, entry_size, entries) = (number(32, 8)?, number(54, 2)?, number(56, 2)?);
    let segments = (0..entries).filter_map(|index| table.checked_add(index * entry_size));
    segments.filter(|&segment| number(segment, 4) == Some(1)).filter_map(|segment| number(segment + 40, 8)).max()
}

/// Whether a runtime reported an uncaught exception, or a sanitizer an error.
pub fn shows_crash(execution: &Execution) -> bool {
    let is_sign = |line: &str| {
        CRASH_REPORTS.iter().any(|sign| line.starts_with(sign))
            || line.contains("panicked at")
            || line.contains("Sanitizer:")
            || line.contains(": runtime error: ")
    };
    execution.stderr.text().lines().any(is_sign)
}

/// `None` if the output decides, as it does after an exit that `is_normal`. An error if the contestant cannot be blamed.
pub fn verdict(
    builder: &Builder,
    program: &Program,
    limits: &Limits,
    execution: &Execution,
    is_normal: bool,
) -> Result<Option<(Verdict, String)>> {
    let (time, memory) = (show_time(limits.time), show_size(limits.memory));
    let (cpu, wall) = (execution.cpu.as_secs_f64(), execution.wall.as_secs_f64());
    let rule_out = |shortage| rule_out_machine(program, shortage, || last_words(program, execution));
    match execution.ending {
        _ if is_normal => {}
        Ending::Cancelled => {}
        // A low limit can make a program fail without a trace, but leaves signs where it makes one slow.
        Ending::CpuLimit | Ending::IdleLimit => rule_out(execution.evident_shortage())?,
        _ if execution.cpu > limits.time => {}
        _ => {
            builder.runtime.rule_out_noexec_cache(execution)?;
            rule_out(execution.shortage.as_ref())?;
        }
    }
    Ok(Some(match &execution.ending {
        Ending::Cancelled => bail!("the run was stopped"),
        Ending::Starved => bail!("the machine is too busy to time this run: {cpu:.2} s of CPU in {wall:.1} s"),
        Ending::NotStarted(libc::ENOMEM) => (Verdict::Mle, format!("too large to load; the limit is {memory}")),
        ending @ Ending::NotStarted(_) => bail!("{} {ending}", tree::name_of(program.executable())),
        Ending::MemoryLimit => (Verdict::Mle, format!("used more than the limit of {memory}")),
        Ending::OutputLimit => {
            let counted = if limits.counts_stderr { ", standard error included" } else { "" };
            (Verdict::Ole, format!("printed more than the limit of {}{counted}", show_size(limits.output)))
        }
        Ending::ScratchLimit => (Verdict::Ole, format!("wrote more than {} of files", show_size(SCRATCH_BYTES))),
        ending @ Ending::TaskLimit => (Verdict::Re, ending.to_string()),
        Ending::CpuLimit => (Verdict::Tle, format!("stopped after {cpu:.2} s; the limit is {time}")),
        _ if execution.cpu > limits.time => (Verdict::Tle, format!("took {cpu:.3} s; the limit is {time}")),
        Ending::IdleLimit => (Verdict::Tle, format!("idle (asleep or blocked): {cpu:.2} s of CPU in {wall:.1} s")),
        _ if is_normal => return Ok(None),
        Ending::Signalled(libc::SIGXFSZ) => (Verdict::Ole, "wrote a file past the size limit".into()),
        Ending::Exited(_) | Ending::Signalled(_) => crash(builder, program, limits, execution)?,
    }))
}

fn crash(builder: &Builder, program: &Program, limits: &Limits, execution: &Execution) -> Result<(Verdict, String)> {
    let stderr = execution.stderr.text();
    // A binary or a wrapper may be in any language.
    let known = program.language.as_ref().filter(|language| !language.is_shell());
    let possible = builder.languages.all().iter().filter(|language| known.is_none_or(|known| known.id == language.id));
    let refused = possible.flat_map(|language| &language.out_of_memory).any(|sign| stderr.contains(sign));
    let never_ran = execution.ending == Ending::Signalled(libc::SIGSEGV) && execution.peak_memory < 8 << 20;
    if refused || (never_ran && static_size(program.executable()).is_some_and(|size| size > limits.memory.max(4 << 30)))
    {
        return Ok((Verdict::Mle, format!("asked for more memory than the limit of {}", show_size(limits.memory))));
    }
    let shell_exited_with = |code| program.is_behind_shell && execution.ending == Ending::Exited(code);
    if let Some(command) = missing_command(&stderr).filter(|_| shell_exited_with(127)) {
        bail!("the run line needs the command {command}, which is not installed");
    }
    ensure!(
        !shell_exited_with(126) || builder.runtime.scratch_allows_execution(),
        "{} is mounted noexec, so the run line cannot start a program there; set TMPDIR to another folder",
        std::env::temp_dir().display()
    );
    if let Some(folder) = program.build_folder.as_ref().filter(|folder| stderr.contains(&*folder.to_string_lossy())) {
        let words = last_words(program, execution).replace(&*folder.to_string_lossy(), "BUILD");
        bail!("the program uses the folder that it was built in, but runs in a copy; the failure was: {words}");
    }
    // A shell reports its child's signal as an exit code.
    let is_sigsys = execution.ending == Ending::Signalled(libc::SIGSYS) || shell_exited_with(128 + libc::SIGSYS);
    ensure!(
        !is_sigsys || builder.runtime.executor.tier() == Tier::Limits,
        "the sandbox has no System V IPC and no message queues; if you trust the program, add --sandbox off"
    );
    rule_out_full_disk(builder, limits)?;
    // A native program needs nothing of its toolchain to run.
    let runtime = program.language.as_ref().filter(|language| !language.run[0].contains('{'));
    if let Some(fault) = runtime.and_then(|language| builder.toolchain_fault(language)) {
        bail!(fault);
    }
    if let Some(message) = program.too_new_for_runtime(&stderr, &builder.toolchains) {
        bail!("{message}; the failure was: {}", last_words(program, execution));
    }
    let is_data = |path: &Path| path.is_file() && !builder.languages.is_code(path);
    let hint = builder.access.denial_hint(&program.view, &stderr, is_data);
    let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
    Ok((Verdict::Re, format!("{}{hint}", execution.ending)))
}

/// Fails if the shell of a case's command could not find one of its commands, whatever the line then ended with.
pub fn rule_out_missing_command(case: &Case, stderr: &str) -> Result<()> {
    let Some(line) = &case.command else { return Ok(()) };
    match missing_command(stderr).filter(|command| shell_words(line).any(|word| word == *command)) {
        Some(command) => bail!("the case needs the command {command}, which is not installed"),
        None => Ok(()),
    }
}

/// Fails if a limit of the machine, or damage to the cache, may be why `program` failed as `failure` says.
pub fn rule_out_machine(
    program: &Program,
    shortage: Option<&Shortage>,
    failure: impl FnOnce() -> String,
) -> Result<()> {
    if let Some(shortage) = shortage {
        bail!("{shortage}; the failure was: {}", failure());
    }
    ensure!(program.is_intact(), "the program was deleted from the cache, or changed there, during the run; run again");
    Ok(())
}

/// For one of the problem's own programs that refused something, or failed.
pub fn rule_out_machine_for_tool(
    builder: &Builder,
    program: &Program,
    role: &str,
    execution: &Execution,
) -> Result<()> {
    let rule_out = || {
        builder.runtime.rule_out_noexec_cache(execution)?;
        rule_out_machine(program, execution.evident_shortage(), || last_words(program, execution))
    };
    rule_out().with_context(|| format!("the {role} failed"))
}

/// Where scratch files or output go to the disk, a full one makes any failure doubtful.
pub fn rule_out_full_disk(builder: &Builder, limits: &Limits) -> Result<()> {
    let uses_disk = builder.runtime.executor.tier() != Tier::Namespaces || limits.output > MAX_IN_MEMORY;
    let folder = std::env::temp_dir();
    ensure!(!(uses_disk && tree::disk_is_full(&folder)), "the disk that holds {} is full", folder.display());
    Ok(())
}
