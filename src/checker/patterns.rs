//! `regex`: finds a match for each line of the answer in the output, in order. A window slides over the output.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::rc::Rc;

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::Ruling;
use super::cursor::Cursor;
use super::sought::{self, BadAnswer, Sought};
use super::streams::Streams;

/// A longer match may be missed.
const MAX_MATCH_BYTES: usize = 1 << 20;
/// So much stays in front of a search, for `^` and `\b` to look at.
const CONTEXT_BYTES: usize = 4;
/// What a kept pattern may come to need for searching, which its own size does not tell.
const SEARCH_BYTES: usize = 8 << 10;
/// The memory for the large patterns of one answer, and for all those that a thread keeps.
const MOST_BYTES: usize = 32 << 20;
/// Compiling a pattern takes time in proportion to its size, and one of up to this size takes little.
const SMALL_PATTERN_BYTES: usize = 512 << 10;

/// A pattern, and whether it ignores letter case.
type Source = (Vec<u8>, bool);

thread_local! {
    /// Compiling a pattern can take longer than a student's program, and each is used for a whole class.
    static COMPILED: RefCell<Kept> = RefCell::default();
}

#[derive(Default)]
struct Kept {
    patterns: HashMap<Source, Rc<Regex>>,
    bytes: usize,
}

impl Kept {
    /// Makes room by dropping arbitrary patterns. An answer goes through its lines in turn, so dropping the oldest, or
    /// all, would leave none for its next use.
    fn add(&mut self, source: Source, regex: Rc<Regex>) {
        let size = |regex: &Regex| regex.memory_usage() + SEARCH_BYTES;
        self.bytes += size(&regex);
        let mut dropped = self.patterns.extract_if(|_, _| true);
        while self.bytes > MOST_BYTES
            && let Some((_, old)) = dropped.next()
        {
            self.bytes -= size(&old);
        }
        self.patterns.insert(source, regex);
    }
}

fn compile(line: &Sought, ignore_case: bool) -> io::Result<Rc<Regex>> {
    let source = (line.text.clone(), ignore_case);
    if let Some(known) = COMPILED.with_borrow(|kept| kept.patterns.get(&source).cloned()) {
        return Ok(known);
    }
    let refuse = |why: &str| {
        let why = format!("{} is not a regular expression: {why}", line.quoted());
        io::Error::other(BadAnswer { line: line.number, why })
    };
    let pattern = str::from_utf8(&line.text).map_err(|_| refuse("it is not UTF-8; state its encoding"))?;
    let syntax = syntax::Config::new().utf8(false).multi_line(true).case_insensitive(ignore_case);
    let built = Regex::builder().configure(Regex::config().utf8_empty(false)).syntax(syntax).build(pattern);
    let regex = Rc::new(built.map_err(|error| match error.syntax_error() {
        Some(error) => refuse(error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ")),
        None => too_large(line),
    })?);
    COMPILED.with_borrow_mut(|kept| kept.add(source, regex.clone()));
    Ok(regex)
}

fn too_large(line: &Sought) -> io::Error {
    let why = format!(
        "with {}, the patterns pass the limit of {} MiB; write (?-u) before a long repetition of \\w, \\d or \\s",
        line.quoted(),
        MOST_BYTES >> 20
    );
    io::Error::other(BadAnswer { line: line.number, why })
}

/// Fails if a line is no pattern, though a comparison might never reach it, or if the patterns are too large.
pub fn validate(answer: impl Read) -> io::Result<()> {
    let (mut large, mut bytes) = (HashSet::new(), 0);
    for line in sought::lines(answer) {
        let line = line?;
        let size = compile(&line, false)?.memory_usage();
        if size > SMALL_PATTERN_BYTES && large.insert(line.text.clone()) {
            bytes += size;
        }
        if bytes > MOST_BYTES {
            return Err(too_large(&line));
        }
    }
    Ok(())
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
            match regex.find(Input::new(&self.bytes).range(self.position..)) {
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
    let mut last: Option<(Sought, u64)> = None;
    for line in sought::lines(streams.answer()?) {
        let line = line?;
        let Some(end) = window.find(&*compile(&line, ignore_case)?)? else {
            let after = last.as_ref().map(|(before, _)| format!(" after the match of {}", before.quoted()));
            let message =
                format!("nothing in the output{} matches the pattern {}", after.unwrap_or_default(), line.quoted());
            return line.missing(message, streams, last.map_or(0, |(_, end)| end));
        };
        last = Some((line, end));
    }
    Ok(Ruling::accepted())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hundreds_of_patterns_are_compiled_once() {
        let all = || (0..500).map(|number| format!("item {number}\n")).collect::<String>();
        let first = || compile(&sought::lines(all().as_bytes()).next().unwrap().unwrap(), false).unwrap();
        let before = first();
        validate(all().as_bytes()).unwrap();
        assert!(Rc::ptr_eq(&before, &first()));
    }
}
