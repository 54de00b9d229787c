//! Reads and validates a map as a stream, through one small buffer.

use std::io::{ErrorKind, Read};

use super::grid::{Grid, MAX_SIDE, START, WORD_BITS};
use super::pack::pack_row;
use crate::builtin::error::{InvalidInput, SolveError};
use crate::files::text::{self, counted};

/// Also the longest line. A larger buffer would cost more in page faults than it saves in reads.
const BUFFER_BYTES: usize = 32 << 10;
/// Keeps an endless stream of blank lines from being read for ever.
const MAX_BLANK_LINES: usize = 10_000;
const MAX_QUOTED_BYTES: usize = 24;

pub fn read_grid(input: &mut dyn Read) -> Result<Grid, SolveError> {
    let mut lines = Lines::new(text::plain(input));
    let header = lines.next()?.ok_or_else(|| invalid(1, "the input is empty; expected `N M`"))?;
    let (rows, columns) = parse_header(header).map_err(|cause| invalid(1, cause))?;

    let mut grid = Grid::solid(rows, columns);
    let words = &mut [0; MAX_SIDE.div_ceil(WORD_BITS)][..columns.div_ceil(WORD_BITS)];
    for row in 0..rows {
        let line = row + 2;
        let ended = || invalid(line, format!("the input ends after {}, but line 1 says {rows}", counted(row, "row")));
        let digits = lines.next()?.ok_or_else(ended)?;
        if digits.len() != columns || !pack_row(digits, words) {
            return Err(invalid(line, row_fault(digits, columns)));
        }
        grid.set_row(row, words);
        if row == 0 && grid.is_wall(START) {
            return Err(invalid(line, "the start (1,1) is a wall, but must be 0"));
        }
    }
    if grid.is_wall(grid.goal()) {
        return Err(invalid(rows + 1, format!("the goal ({rows},{columns}) is a wall, but must be 0")));
    }

    while let Some(extra) = lines.next()? {
        if !extra.is_empty() {
            let cause = format!("found {} after the last row; line 1 says {}", quote(extra), counted(rows, "row"));
            return Err(invalid(lines.number, cause));
        }
        if lines.number > rows + 1 + MAX_BLANK_LINES {
            return Err(invalid(lines.number, format!("more than {MAX_BLANK_LINES} blank lines follow the last row")));
        }
    }
    Ok(grid)
}

fn parse_header(header: &[u8]) -> Result<(usize, usize), String> {
    let mut fields = header.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    match (fields.next(), fields.next(), fields.next()) {
        (Some(rows), Some(columns), None) => Ok((parse_side("N", rows)?, parse_side("M", columns)?)),
        (None, ..) => Err("expected two numbers, `N M`, but the line is blank".to_owned()),
        _ => Err(format!("expected two numbers, `N M`, but found {}", quote(header))),
    }
}

pub fn parse_side(name: &str, field: &[u8]) -> Result<usize, String> {
    str::from_utf8(field)
        .ok()
        .filter(|text| !text.starts_with('+'))
        .and_then(|text| text.parse().ok())
        .filter(|side| (1..=MAX_SIDE).contains(side))
        .ok_or_else(|| format!("{name} is {}, but must be a number from 1 to {MAX_SIDE}", quote(field)))
}

#[cold]
fn row_fault(digits: &[u8], columns: usize) -> String {
    match digits.iter().position(|byte| !b"01".contains(byte)) {
        Some(index) if digits[index] == b' ' => {
            format!("column {} is a space, but a row is digits with nothing between them", index + 1)
        }
        Some(index) => format!("column {} is {}, but a cell is 0 or 1", index + 1, quote(&digits[index..=index])),
        None => format!("this row has {}, but line 1 says {columns}", counted(digits.len(), "cell")),
    }
}

fn quote(bytes: &[u8]) -> String {
    let shown = &bytes[..bytes.len().min(MAX_QUOTED_BYTES)];
    format!("`{}{}`", shown.escape_ascii(), if shown.len() < bytes.len() { "..." } else { "" })
}

fn invalid(line: usize, cause: impl Into<String>) -> SolveError {
    InvalidInput { line, cause: cause.into() }.into()
}

/// Lends out lines where they lie in the buffer, which `BufRead` cannot do across a refill.
struct Lines<R> {
    source: R,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    exhausted: bool,
    /// Of the line last returned, from one.
    number: usize,
}

impl<R: Read> Lines<R> {
    fn new(source: R) -> Self {
        Self { source, buffer: vec![0; BUFFER_BYTES], start: 0, end: 0, exhausted: false, number: 0 }
    }

    /// The next line, without trailing white space.
    fn next(&mut self) -> Result<Option<&[u8]>, SolveError> {
        let length = loop {
            let unread = &self.buffer[self.start..self.end];
            match memchr::memchr(b'\n', unread) {
                Some(newline) => break newline + 1,
                None if !self.exhausted => self.refill()?,
                None if unread.is_empty() => return Ok(None),
                None => break unread.len(),
            }
        };
        let line = &self.buffer[self.start..][..length];
        self.start += length;
        self.number += 1;
        Ok(Some(line.trim_ascii_end()))
    }

    fn refill(&mut self) -> Result<(), SolveError> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end == BUFFER_BYTES {
            let cause = format!("this line has {BUFFER_BYTES} bytes or more, but a row has at most {MAX_SIDE} cells");
            return Err(invalid(self.number + 1, cause));
        }
        match self.source.read(&mut self.buffer[self.end..]) {
            Ok(0) => self.exhausted = true,
            Ok(length) => self.end += length,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}
