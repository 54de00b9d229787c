//! Puts a difference into words.

use std::io;

use super::cursor::{Cursor, Pair, is_space};
use super::excerpt::{around, glyphs};
use super::{Difference, Fault, Ruling};
use crate::model::{Excerpt, Extent, Verdict};

/// Wider than any excerpt, so that a line which the window cuts is always marked as cut.
const WINDOW_BYTES: usize = 512;
const TOKEN_BYTES: usize = 40;
const LINE_BYTES: usize = 72;

/// A place in a stream, with the bytes on either side.
#[derive(Default)]
struct Spot {
    line: u64,
    /// Tokens that start on this line before the place.
    tokens_before: u64,
    is_first_text: bool,
    window: Vec<u8>,
    focus: usize,
    /// Some line starts after the window.
    has_later_line: bool,
}

impl Spot {
    fn find(mut stream: Cursor, offset: u64) -> io::Result<Self> {
        let mut spot = Self { line: 1, is_first_text: true, ..Self::default() };
        while stream.offset() < offset && stream.peek()?.is_some() {
            let left = usize::try_from(offset - stream.offset()).unwrap_or(usize::MAX);
            let ahead = stream.ahead()?;
            let length = ahead.len().min(left);
            spot.pass(&ahead[..length]);
            stream.advance(length);
        }
        spot.focus = spot.window.len();
        stream.skip_while(|byte| {
            spot.window.push(byte);
            spot.window.len() < spot.focus + WINDOW_BYTES
        })?;
        stream.skip_while(|byte| byte != b'\n')?;
        let line_break = usize::from(stream.peek()?.is_some());
        stream.advance(line_break);
        spot.has_later_line = stream.peek()?.is_some();
        Ok(spot)
    }

    fn pass(&mut self, bytes: &[u8]) {
        let mut after_space = self.window.last().is_none_or(|&byte| is_space(byte));
        let mut last_line = bytes;
        if let Some(index) = memchr::memrchr(b'\n', bytes) {
            self.line += memchr::memchr_iter(b'\n', bytes).count() as u64;
            (self.tokens_before, after_space, last_line) = (0, true, &bytes[index + 1..]);
        }
        for &byte in last_line {
            self.tokens_before += u64::from(after_space && !is_space(byte));
            after_space = is_space(byte);
        }
        self.is_first_text = self.is_first_text && bytes.iter().all(|&byte| is_space(byte));
        self.window.extend(&bytes[bytes.len().saturating_sub(WINDOW_BYTES)..]);
        self.window.drain(..self.window.len().saturating_sub(WINDOW_BYTES));
    }

    /// The run around `focus` that holds no byte for which `ends` is true.
    fn run_around(&self, focus: usize, ends: fn(u8) -> bool) -> (usize, usize) {
        let start = self.window[..focus].iter().rposition(|&byte| ends(byte)).map_or(0, |index| index + 1);
        let end = self.window[focus..].iter().position(|&byte| ends(byte));
        (start, end.map_or(self.window.len(), |length| focus + length))
    }

    fn place_of_token(&self) -> String {
        let starts_here = self.run_around(self.focus, is_space).0 == self.focus;
        format!("line {}, token {}", self.line, self.tokens_before + u64::from(starts_here))
    }

    fn token(&self) -> String {
        let (start, end) = self.run_around(self.focus, is_space);
        format!("\"{}\"", around(&self.window[start..end], self.focus - start, TOKEN_BYTES))
    }

    /// The whitespace that comes next or, without any, what does.
    fn spacing(&self, at_end: &str) -> String {
        let (_, end) = self.run_around(self.focus, |byte| !is_space(byte));
        match self.window.get(self.focus) {
            None => at_end.to_owned(),
            Some(_) if end == self.focus => self.token(),
            Some(_) => format!("\"{}\"", around(&self.window[self.focus..end], 0, TOKEN_BYTES)),
        }
    }

    /// This line, the one before and the one after.
    fn excerpt(&self) -> Option<Excerpt> {
        let line_at = |index| self.run_around(index, |byte| byte == b'\n');
        let (start, end) = line_at(self.focus);
        // Each line's place in the window, and the offset in it to keep in sight.
        let mut lines = Vec::new();
        if start > 0 {
            let above = line_at(start - 1).0..start - 1;
            let may_lack_start = self.focus == WINDOW_BYTES && above.start == 0;
            lines.push((above, if may_lack_start { start - 1 } else { 0 }));
        }
        if start < self.window.len() {
            lines.push((start..end, self.focus - start));
        }
        if end + 1 < self.window.len() {
            lines.push((end + 1..line_at(end + 1).1, 0));
        }
        let extent = Extent {
            first_line: self.line - u64::from(start > 0),
            has_more: lines.last()?.0.end + 1 < self.window.len() || self.has_later_line,
            has_cut_line: lines.iter().any(|(line, _)| glyphs(&self.window[line.clone()]).concat().len() > LINE_BYTES),
        };
        let shown: Vec<_> =
            lines.into_iter().map(|(line, focus)| around(&self.window[line], focus, LINE_BYTES)).collect();
        Some(Excerpt { text: shown.join("\n"), extent })
    }
}

/// The lines around this offset.
pub fn excerpt_at(stream: Cursor, offset: u64) -> io::Result<Option<Excerpt>> {
    Ok(Spot::find(stream, offset)?.excerpt())
}

pub fn ruling(verdict: Verdict, difference: Difference, (output, answer): Pair) -> io::Result<Ruling> {
    let (found, wanted) = (Spot::find(output, difference.output)?, Spot::find(answer, difference.answer)?);
    let message = match difference.fault {
        Fault::WrongToken => {
            format!("{}: expected {}, found {}", found.place_of_token(), wanted.token(), found.token())
        }
        Fault::MissingToken if found.is_first_text => format!("the output is empty; expected {}", wanted.token()),
        Fault::MissingToken => {
            format!("{}: expected {}, but the output ended", wanted.place_of_token(), wanted.token())
        }
        Fault::ExtraToken => format!("{}: extra output {}", found.place_of_token(), found.token()),
        Fault::Spacing => {
            // An answer saved without its final newline still asks for one.
            let wants_newline = verdict == Verdict::Pe
                && !wanted.is_first_text
                && found.window[..found.focus].last().is_some_and(|&byte| byte != b'\n');
            let end = "the end of the output";
            let expected = wanted.spacing(if wants_newline { "\"\\n\"" } else { end });
            format!("line {}: the spacing differs; expected {expected}, found {}", found.line, found.spacing(end))
        }
    };
    Ok(Ruling { expected: wanted.excerpt(), actual: found.excerpt(), ..Ruling::new(verdict, message) })
}
