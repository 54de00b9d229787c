//! Puts a difference into words.

use std::io;
use std::iter::successors;

use super::cursor::{Cursor, Pair, is_space};
use super::excerpt::{OUTPUT_WIDTH, SHORT_BYTES, SHORT_LINES, around, around_part, glyphs, line_count};
use super::streams::{Difference, Fault};
use crate::model::{Excerpt, Extent, Mark, Verdict};

/// Wider than any excerpt, so that a line which the window cuts is always marked as cut.
const WINDOW_BYTES: usize = SHORT_BYTES + 1;
const TOKEN_BYTES: usize = 40;
/// Leaves room for line numbers in 80 columns.
const CLOSE_UP_BYTES: usize = 66;
const CLOSE_UP_LINES: usize = 3;

/// A place in a stream, with the bytes on either side.
#[derive(Debug, Default)]
pub(super) struct Spot {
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

    fn has_decimal_point(&self) -> bool {
        let (start, end) = self.run_around(self.focus, is_space);
        self.window[start..end].contains(&b'.')
    }

    /// This line and up to `context` on either side, each of at most `room` bytes, with the token at the focus marked.
    /// A short text loses no part of a line, and no line if it has at most `most_lines`.
    fn excerpt(&self, context: usize, room: usize, most_lines: usize) -> Option<Excerpt> {
        let is_short = self.window.len() <= SHORT_BYTES;
        let context = if is_short && line_count(&self.window) <= most_lines { most_lines } else { context };
        let room = if is_short { usize::MAX } else { room };
        let line_at = |index| self.run_around(index, |byte| byte == b'\n');
        let (own, length) = (line_at(self.focus), self.window.len());
        let lacks_start = |&(start, _): &(usize, usize)| start == 0 && self.focus == WINDOW_BYTES;
        let lacks_end = |&(_, end): &(usize, usize)| end == self.focus + WINDOW_BYTES;
        // A short piece of a line that the window cuts would pass for all of it.
        let is_shown = |line: &(usize, usize)| line.1 - line.0 > room || !(lacks_start(line) || lacks_end(line));
        let above = successors(Some(own), |&(start, _)| Some(line_at(start.checked_sub(1)?)));
        let below = successors(Some(own), |&(_, end)| (end + 1 < length).then(|| line_at(end + 1)));
        let mut lines: Vec<_> = above.skip(1).take(context).take_while(is_shown).collect();
        let first_line = self.line - lines.len() as u64;
        lines.reverse();
        lines.extend(
            (own.0 < length).then_some(own).into_iter().chain(below.skip(1).take(context).take_while(is_shown)),
        );

        let (mut shown, mut mark) = (Vec::new(), None);
        for line @ &(start, end) in &lines {
            let bytes = &self.window[start..end];
            if *line == own {
                let token = self.run_around(self.focus, is_space);
                let (text, part) = around_part(bytes, self.focus - start, token.0 - start..token.1 - start, room);
                mark = Some(Mark { line: self.line, start: part.start, length: part.len() });
                shown.push(text);
            } else {
                shown.push(around(bytes, if lacks_start(line) { bytes.len() } else { 0 }, room));
            }
        }
        lines.last().map(|&(_, end)| {
            let has_more = end + 1 < length || self.has_later_line;
            let has_cut_line = lines.iter().any(|&(start, end)| glyphs(&self.window[start..end]).concat().len() > room);
            Excerpt { text: shown.join("\n"), extent: Extent { first_line, has_more, has_cut_line }, mark }
        })
    }

    pub fn short_excerpt(&self) -> Option<Excerpt> {
        self.excerpt(1, OUTPUT_WIDTH, SHORT_LINES)
    }
}

/// Where an output and its answer part.
#[derive(Debug)]
pub struct Spots {
    fault: Fault,
    pub(super) found: Spot,
    pub(super) wanted: Spot,
}

/// A difference, for the program's author.
pub struct CloseUp {
    pub expected: Option<Excerpt>,
    pub actual: Option<Excerpt>,
    /// Starts with what was found, for a narrow column.
    pub brief: String,
    /// One of the two tokens has a decimal point.
    pub has_decimals: bool,
}

impl Spots {
    pub fn close_up(&self) -> CloseUp {
        let Self { fault, found, wanted } = self;
        let brief = match fault {
            Fault::WrongToken => format!("found {}, not {}", found.token(), wanted.token()),
            Fault::MissingToken if found.is_first_text => format!("found nothing, not {}", wanted.token()),
            Fault::MissingToken => format!("found the end, not {}", wanted.token()),
            Fault::ExtraToken => format!("found extra {}", found.token()),
            Fault::Spacing => format!("found {} on line {}", found.spacing("the end"), found.line),
        };
        let [expected, actual] =
            [wanted, found].map(|spot| spot.excerpt(CLOSE_UP_LINES, CLOSE_UP_BYTES, 2 * CLOSE_UP_LINES + 1));
        let has_decimals = found.has_decimal_point() || wanted.has_decimal_point();
        CloseUp { expected, actual, brief, has_decimals }
    }
}

/// The lines around this offset. The token there is marked if it `is_at_fault`.
pub fn excerpt_at(stream: Cursor, offset: u64, is_at_fault: bool) -> io::Result<Option<Excerpt>> {
    let excerpt = Spot::find(stream, offset)?.short_excerpt();
    Ok(excerpt.map(|excerpt| Excerpt { mark: excerpt.mark.filter(|_| is_at_fault), ..excerpt }))
}

/// The message for a difference, and where that lies.
pub fn difference(verdict: Verdict, difference: Difference, (output, answer): Pair) -> io::Result<(String, Spots)> {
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
    Ok((message, Spots { fault: difference.fault, found, wanted }))
}
