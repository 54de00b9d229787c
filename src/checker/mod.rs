//! Compares an output with an answer, as streams and in constant memory.
//!
//! The comparison itself keeps nothing but byte offsets. Only after a failure are the streams read again, to turn
//! those into lines, tokens and excerpts.

pub mod convention;
mod cursor;
mod describe;
mod exact;
mod excerpt;
mod number;
mod ruling;
#[cfg(test)]
mod tests;
mod tokens;

use std::io::{self, Read};

use crate::files::digest::Digest;
use crate::files::text::{self, LineFeeds};
use crate::model::{Comparison, TokenRules, Verdict};
use cursor::{Cursor, is_space};
pub use excerpt::preview;
pub use ruling::{Feedback, Ruling};
use tokens::Spacing;

/// Opens the raw bytes from their start, as often as it is called.
pub type Open<'a> = &'a dyn Fn() -> io::Result<Box<dyn Read + 'a>>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    WrongToken,
    MissingToken,
    ExtraToken,
    Spacing,
}

/// Where two streams part, as an offset into each.
#[derive(Clone, Copy, Debug)]
struct Difference {
    fault: Fault,
    output: u64,
    answer: u64,
}

impl Difference {
    fn here(fault: Fault, output: &Cursor, answer: &Cursor) -> Self {
        Self { fault, output: output.offset(), answer: answer.offset() }
    }
}

pub fn compare<'a>(comparison: Comparison, output: Open<'a>, answer: Open<'a>) -> io::Result<Ruling> {
    let raw = || io::Result::Ok((Cursor::new(output()?), Cursor::new(answer()?)));
    if exact::identical(raw()?)? {
        return Ok(Ruling::accepted());
    }
    let keeps_raw = matches!(comparison, Comparison::Tokens(TokenRules { exact_spacing: true, .. }));
    let open = || {
        if keeps_raw {
            return raw();
        }
        Ok((Cursor::new(LineFeeds::new(output()?)), Cursor::new(text::plain(answer()?))))
    };
    let literal = TokenRules::default();
    let difference = match comparison {
        Comparison::Tokens(rules) if keeps_raw => tokens::compare(open()?, rules, Spacing::Exact)?,
        Comparison::Tokens(rules) => tokens::compare(open()?, rules, Spacing::Free)?,
        Comparison::Lines => tokens::compare(open()?, literal, Spacing::SameLines)?,
        Comparison::Exact if exact::identical(open()?)? => None,
        Comparison::Exact => match exact::compare_with_cleaned(open()?)? {
            Some(spacing) => tokens::compare(open()?, literal, Spacing::Free)?.or(Some(spacing)),
            None => None,
        },
    };
    let Some(difference) = difference else { return Ok(Ruling::accepted()) };
    let verdict = if difference.fault == Fault::Spacing && !keeps_raw { Verdict::Pe } else { Verdict::Wa };
    describe::ruling(verdict, difference, open()?)
}

/// The same for texts with the same tokens.
pub fn token_digest(mut text: Vec<u8>) -> String {
    text.iter_mut().filter(|byte| is_space(**byte)).for_each(|byte| *byte = b' ');
    text.dedup_by(|byte, before| (*byte, *before) == (b' ', b' '));
    Digest::of(text.trim_ascii()).to_string()
}
