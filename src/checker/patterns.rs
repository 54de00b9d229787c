//! `regex`: finds a match for each line of the answer in the output, in order. A window slides over the output.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Read};
use std::rc::Rc;

use regex::bytes::{Regex, RegexBuilder};

use super::cursor::Cursor;
use super::sought::{self, BadAnswer, Sought};
use super::{Ruling, Streams};

/// A longer match may be missed.
const MAX_MATCH_BYTES: usize = 1 << 20;
/// So much stays in front of a search, for `^` and `\b` to look at.
const CONTEXT_BYTES: usize = 4;
const MOST_PATTERNS_KEPT: usize = 128;

/// A pattern, and whether it ignores letter case.
type Source = (Vec<u8>, bool);

thread_local! {
    /// Compiling a pattern can take longer than a student's program, and each is used for a whole class.
    static COMPILED: RefCell<HashMap<Source, Rc<Regex>>> = RefCell::default();
}

fn compile(line: &Sought, ignore_case: bool) -> io::Result<Rc<Regex>> {
    let source = (line.text.clone(), ignore_case);
    if let Some(known) = COMPILED.with_borrow(|all| all.get(&source).cloned()) {
        return Ok(known);
    }
    let refuse = |why: &str| {
        let why = format!("{} is not a regular expression: {why}", line.quoted());
        io::Error::other(BadAnswer { line: line.number, why })
    };
    let pattern = str::from_utf8(&line.text).map_err(|_| refuse("it is not UTF-8; state its encoding"))?;
    let built = RegexBuilder::new(pattern).multi_line(true).case_insensitive(ignore_case).build();
    let last_line = |words: String| refuse(words.lines().last().unwrap_or_default().trim_start_matches("error: "));
    let regex = Rc::new(built.map_err(|error| last_line(error.to_string()))?);
    COMPILED.with_borrow_mut(|all| {
        if all.len() == MOST_PATTERNS_KEPT {
            all.clear();
        }
        all.insert(source, regex.clone());
    });
    Ok(regex)
}

/// Fails if a line is no pattern, though a comparison might never reach it.
pub fn validate(answer: impl Read) -> io::Result<()> {
    sought::lines(answer).try_for_each(|line| compile(&line?, false).map(drop))
}

struct Window<'a> {
    source: Cursor<'a>,
    bytes: Vec<u8>,
    /// The next search starts here in `bytes`.
    position: usize,
    is_at_end: bool,
}

impl Window<'_> {
    /// Passes over the next match, and returns the offset of its end.
    fn find(&mut self, regex: &Regex) -> io::Result<Option<u64>> {
        loop {
            if !self.is_at_end && self.bytes.len() - self.position < 2 * MAX_MATCH_BYTES {
                self.slide()?;
            }
            // A match that starts later may be cut short by the window's end.
            let sure = if self.is_at_end { usize::MAX } else { self.bytes.len() - MAX_MATCH_BYTES };
            match regex.find_at(&self.bytes, self.position) {
                Some(found) if found.start() < sure => {
                    self.position = found.end();
                    return Ok(Some(self.source.offset() - (self.bytes.len() - found.end()) as u64));
                }
                _ if self.is_at_end => return Ok(None),
                _ => self.position = sure,
            }
        }
    }

    fn slide(&mut self) -> io::Result<()> {
        let passed = self.position.saturating_sub(CONTEXT_BYTES);
        self.bytes.drain(..passed);
        self.position -= passed;
        let wanted = 2 * MAX_MATCH_BYTES;
        self.is_at_end = self.source.by_ref().take(wanted as u64).read_to_end(&mut self.bytes)? < wanted;
        Ok(())
    }
}

pub fn compare(streams: &Streams, ignore_case: bool) -> io::Result<Ruling> {
    let mut window = Window { source: streams.output()?, bytes: Vec::new(), position: 0, is_at_end: false };
    let mut last = None;
    for line in sought::lines(streams.answer()?) {
        let line = line?;
        match window.find(&*compile(&line, ignore_case)?)? {
            Some(end) => last = Some((line, end)),
            None => {
                let after = last.as_ref().map(|(before, _)| format!(" after the match of {}", before.quoted()));
                let message =
                    format!("nothing in the output{} matches the pattern {}", after.unwrap_or_default(), line.quoted());
                return line.missing(message, || streams.output(), last.map_or(0, |(_, end)| end));
            }
        }
    }
    Ok(Ruling::accepted())
}
