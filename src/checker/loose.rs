//! What the loose comparisons have in common: they read an output as a person at a terminal would.

use std::io::{self, Read};

use super::colours::WithoutColours;
use super::streams::{Open, Streams};
use super::{Ruling, prompts};

/// Programs that prompt print little, so a longer output is not searched for prompts.
const MAX_PROMPTED_BYTES: u64 = 1 << 20;

/// `search` is one of the comparisons. An output that it rejects gets another try with its prompts set apart.
pub fn compare<'a>(
    output: Open<'a>,
    answer: Open<'a>,
    search: impl Fn(&Streams) -> io::Result<Ruling>,
) -> io::Result<Ruling> {
    let search =
        |output: Open| search(&Streams { output: &|| Ok(Box::new(output()?)), answer: &|| Ok(Box::new(answer()?)) });
    let ruling = search(&|| Ok(Box::new(WithoutColours::new(output()?))))?;
    if !ruling.rejects() {
        return Ok(ruling);
    }
    let mut start = Vec::new();
    WithoutColours::new(output()?).take(MAX_PROMPTED_BYTES + 1).read_to_end(&mut start)?;
    let whole = str::from_utf8(&start).ok().filter(|text| text.len() as u64 <= MAX_PROMPTED_BYTES);
    let Some(separated) = whole.map(prompts::ended).filter(|text| text.len() > start.len()) else { return Ok(ruling) };
    let second = search(&|| Ok(Box::new(separated.as_bytes())))?;
    Ok(if second.rejects() { ruling } else { second })
}
