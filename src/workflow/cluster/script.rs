//! The shell script that each task runs.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result};

use super::folder::WorkFolder;

pub fn of(folder: &WorkFolder, arguments: &[OsString]) -> Result<Vec<u8>> {
    let here = std::env::current_dir().context("cannot tell the current folder")?;
    let binary = std::env::current_exe().context("cannot tell where judgekit is")?;
    let mut script = b"#!/bin/sh\nshard=".to_vec();
    script.extend(quoted(&folder.path));
    script.extend(b"/$SLURM_ARRAY_TASK_ID\nexec >>\"$shard.log\" 2>&1\n");
    script.extend(b"echo \"job $SLURM_JOB_ID on ${SLURMD_NODENAME:-$(uname -n)}\"\n");
    // Only the merged report belongs in a CI step's summary.
    script.extend(b"unset GITHUB_ACTIONS\ncd ");
    script.extend(quoted(here));
    script.extend(b" || exit\nexec ");
    script.extend(quoted(binary));
    for argument in arguments {
        script.push(b' ');
        script.extend(quoted(argument));
    }
    script.extend(format!(" --shard=\"$SLURM_ARRAY_TASK_ID/{}\" --report=\"$shard.json\"\n", folder.count).bytes());
    Ok(script)
}

fn quoted(word: impl AsRef<OsStr>) -> Vec<u8> {
    let mut quoted = vec![b'\''];
    for &byte in word.as_ref().as_bytes() {
        match byte {
            b'\'' => quoted.extend(br"'\''"),
            // sbatch refuses a script in which a newline follows a carriage return.
            b'\r' => quoted.extend(b"\r''"),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'\'');
    quoted
}
