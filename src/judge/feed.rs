//! The bytes of an input as a program gets them, and a tidier version to try after a failure.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use super::data::Data;
use crate::exec::{Spool, sealed_copy};
use crate::files::input::{self, Saved};
use crate::files::text;
use crate::model::Draft;

/// Passes bytes on, and notes whether they can need converting.
struct Scan<R> {
    source: R,
    is_start: bool,
    may_need_converting: bool,
}

impl<R: Read> Read for Scan<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.may_need_converting |= input::may_need_converting(&buffer[..length], std::mem::take(&mut self.is_start));
        Ok(length)
    }
}

/// The input as a program gets it.
pub fn feed(problem: &Draft, input: &Data) -> io::Result<File> {
    // Most inputs need nothing, and are read only this once.
    let mut scan = Scan { source: input.open()?, is_start: true, may_need_converting: false };
    let copy = sealed_copy(&mut scan)?;
    if problem.raw_input || !scan.may_need_converting {
        return Ok(copy);
    }
    match input::how_saved(Spool::new(&copy))? {
        Saved::AsItIs => Ok(copy),
        saved => sealed_copy(input::converted(Spool::new(&copy), saved)),
    }
}

/// A tidied copy of the input, and what was untidy. Returns `None` for an input that is tidy, or is not text.
pub fn tidied(problem: &Draft, input: &Data) -> Option<(Data, &'static str)> {
    let fed = feed(problem, input).ok()?;
    // A built-in problem knows that spaces at the ends of lines mean nothing. For others they may be data.
    if problem.builtin.is_some() {
        let whole = io::read_to_string(Spool::new(&fed).take(text::MAX_TEXT_BYTES)).ok()?;
        let tidy: String = whole.trim().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        if tidy.trim_end() != whole.strip_suffix('\n').unwrap_or(&whole) {
            let sentence = "the input has stray spaces or blank lines, and the program passes without them";
            return Some((Data::Bytes(tidy.as_bytes().into()), sentence));
        }
    }
    let mut last = [0];
    fed.read_exact_at(&mut last, fed.metadata().ok()?.len().checked_sub(1)?).ok()?;
    if last == *b"\n" || input::is_binary(last[0]) {
        return None;
    }
    let with_newline = sealed_copy(Spool::new(&fed).chain(&b"\n"[..])).ok()?;
    Some((Data::Anonymous(with_newline.into()), "the input has no final newline, and the program passes with one"))
}
