//! `add`: reads a case from files or from the terminal.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::arguments::Add;
use super::exit::{Exit, Failure, OurFault};
use super::output;
use crate::files::cache::{self, Cache};
use crate::files::text::shell_word;
use crate::model::{MIB, show_size};
use crate::report::workflow_commands::tell;
use crate::workflow::add::Place;

const MOST_BYTES: u64 = 256 * MIB;
/// Linux drops the rest of a longer line that is typed or pasted.
const LONGEST_PASTED_LINE: usize = 4095;

pub fn run(arguments: &Add) -> Result<Exit, Failure> {
    let (cache, _) = Cache::open(cache::DEFAULT_CAP).our_fault()?;
    // Nobody should paste a case that then cannot be saved.
    let place = Place::of(&arguments.source, &cache)?;
    let (input, answer) = match &arguments.input {
        Some(input) => (of_file(input)?, arguments.answer.as_deref().map(of_file).transpose()?),
        None if io::stdin().is_terminal() => {
            let input = pasted("the input")?;
            (input, Some(pasted("the answer, or nothing")?).filter(|text| !text.trim_ascii().is_empty()))
        }
        None => (whole(io::stdin()).context("cannot read standard input")?, None),
    };
    let written = place.save(input, answer)?;
    written.iter().try_for_each(|path| output::say(&format!("wrote {}", path.display())))?;
    output::say(&format!("next: judgekit test {}", shell_word(&arguments.source.to_string_lossy())))?;
    Ok(Exit::Fine)
}

fn whole(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is larger than {}", show_size(MOST_BYTES));
    Ok(bytes)
}

fn of_file(path: &Path) -> Result<Vec<u8>> {
    File::open(path).map_err(Into::into).and_then(whole).with_context(|| format!("cannot read {}", path.display()))
}

fn pasted(what: &str) -> Result<Vec<u8>> {
    tell(&format!("Paste {what}, then press Enter and Ctrl-D:"));
    let mut bytes = whole(io::stdin()).context("cannot read the terminal")?;
    ensure!(
        bytes.split(|&byte| byte == b'\n').all(|line| line.len() < LONGEST_PASTED_LINE),
        "a terminal cuts lines of {LONGEST_PASTED_LINE} characters or more, so nothing was saved; give the case as files"
    );
    // A copied sample may or may not end in a newline, and Enter has added one.
    while bytes.pop_if(|last| *last == b'\n').is_some() {}
    bytes.extend((!bytes.is_empty()).then_some(b'\n'));
    Ok(bytes)
}
