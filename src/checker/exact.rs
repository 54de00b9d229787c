//! Comparing byte by byte.

use std::io;

use super::cursor::{Pair, skip_together};
use super::streams::{Difference, Fault};

pub fn identical((mut output, mut answer): Pair) -> io::Result<bool> {
    loop {
        let (found, wanted) = (output.ahead()?, answer.ahead()?);
        let length = found.len().min(wanted.len());
        if length == 0 || found[..length] != wanted[..length] {
            return Ok(found.is_empty() && wanted.is_empty());
        }
        output.advance(length);
        answer.advance(length);
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Compares as if the answer had no trailing spaces and no blank last lines, and ended in a newline. An answer
/// of nothing but blank lines is one empty line.
pub fn compare_with_cleaned((mut output, mut answer): Pair) -> io::Result<Option<Difference>> {
    let mut final_newlines = 0u64;
    let wanted_newlines = u64::from(answer.peek()?.is_some());
    let mut after_last_line = Difference::here(Fault::Spacing, &output, &answer);
    while output.peek()?.is_some() {
        // Whether these blanks trail is known only after them, and there may be too many to keep.
        let before_blanks = Difference::here(Fault::Spacing, &output, &answer);
        skip_together(&mut output, &mut answer, |found, wanted| found == wanted && is_blank(wanted))?;
        let after_shared = Difference::here(Fault::Spacing, &output, &answer);
        let unmatched_blanks = answer.skip_while(is_blank)?;
        let wanted = answer.peek()?;
        if matches!(wanted, None | Some(b'\n')) {
            if output.offset() > before_blanks.output || output.peek()? != Some(b'\n') {
                return Ok(Some(Difference { answer: answer.offset(), ..before_blanks }));
            }
            output.advance(1);
            answer.advance(usize::from(wanted.is_some()));
            final_newlines += 1;
            if final_newlines == 1 {
                after_last_line = Difference::here(Fault::Spacing, &output, &answer);
            }
        } else if unmatched_blanks > 0 || output.peek()? != wanted {
            return Ok(Some(after_shared));
        } else {
            skip_together(&mut output, &mut answer, |found, wanted| {
                found == wanted && !is_blank(wanted) && wanted != b'\n'
            })?;
            final_newlines = 0;
        }
    }
    if final_newlines > wanted_newlines {
        answer.skip_while(|_| true)?;
        return Ok(Some(Difference { answer: answer.offset(), ..after_last_line }));
    }
    let at_end = Difference::here(Fault::Spacing, &output, &answer);
    answer.skip_while(|byte| is_blank(byte) || byte == b'\n')?;
    Ok((answer.peek()?.is_some() || final_newlines < wanted_newlines).then_some(at_end))
}
