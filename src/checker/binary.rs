//! An answer that is no text has no tokens, line ends or letter case, so every comparison takes it byte for byte.

use std::io;

use super::Ruling;
use super::cursor::{Pair, skip_together};
use crate::model::Verdict;

pub fn compare((mut output, mut answer): Pair) -> io::Result<Ruling> {
    skip_together(&mut output, &mut answer, |found, wanted| found == wanted)?;
    let difference = match (output.peek()?, answer.peek()?) {
        (None, None) => return Ok(Ruling::accepted()),
        (Some(found), Some(wanted)) => format!("expected 0x{wanted:02x}, found 0x{found:02x}"),
        (None, Some(wanted)) => format!("expected 0x{wanted:02x}, but the output ended"),
        (Some(found), None) => format!("expected the end, found 0x{found:02x}"),
    };
    Ok(Ruling::new(Verdict::Wa, format!("binary answer, offset {}: {difference}", output.offset())))
}
