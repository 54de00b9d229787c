//! `contains`: finds each line of the answer in the output, in order and piece by piece.

use std::collections::VecDeque;
use std::io;

use super::Ruling;
use super::cursor::Cursor;
use super::fold::folded_if;
use super::pieces::{Piece, PieceKind, Pieces};
use super::sought::{self, Sought};
use super::streams::Streams;

/// What the pieces so far on a line do to the next word.
#[derive(Clone, Copy, PartialEq)]
enum Negation {
    None,
    /// The `not` of `prime or not` denies nothing.
    AfterOr,
    AfterApostrophe,
    /// The word is denied, as in `not prime`, `isn't a prime` and `non-prime`.
    Denied,
}

impl Negation {
    fn after(self, text: &str) -> Self {
        let is_any = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        match self {
            Self::AfterOr => Self::None,
            Self::AfterApostrophe if is_any(&["t"]) => Self::Denied,
            Self::Denied if is_any(&["a", "an", "-"]) => Self::Denied,
            _ if is_any(&["not", "non", "nicht", "não"]) => Self::Denied,
            _ if is_any(&["or"]) => Self::AfterOr,
            _ if is_any(&["'", "’"]) => Self::AfterApostrophe,
            _ => Self::None,
        }
    }

    fn denies(self, piece: &Piece) -> bool {
        self == Self::Denied && piece.kind == PieceKind::Word
    }
}

/// A line's pieces, ready for Knuth-Morris-Pratt search.
struct Needle {
    hashes: Vec<u64>,
    /// For each start of it: the length of the longest shorter start that it ends in.
    fallbacks: Vec<usize>,
    /// It starts with a negative number, which a hyphen or a dash before the digits does not make.
    starts_with_sign: bool,
}

impl Needle {
    fn new(line: &Sought, ignore_case: bool) -> io::Result<Self> {
        let mut pieces = pieces(Cursor::new(&line.text[..]), ignore_case)?;
        let mut needle = Self { hashes: Vec::new(), fallbacks: Vec::new(), starts_with_sign: false };
        while let Some(piece) = pieces.next()? {
            let fallback = needle.fallbacks.last().map_or(0, |&matched| needle.step(matched, piece.hash));
            needle.starts_with_sign |= needle.hashes.is_empty() && piece.kind == PieceKind::Sign;
            needle.hashes.push(piece.hash);
            needle.fallbacks.push(fallback);
        }
        Ok(needle)
    }

    /// How much is matched after one more piece.
    fn step(&self, mut matched: usize, hash: u64) -> usize {
        while matched > 0 && self.hashes.get(matched) != Some(&hash) {
            matched = self.fallbacks[matched - 1];
        }
        matched + usize::from(self.hashes[matched] == hash)
    }

    /// Passes over the next match that is no part of a longer word and is not denied, and returns the offset of its end.
    fn find(&self, output: &mut Pieces) -> io::Result<Option<u64>> {
        // For each piece that is matched: whether a match may start with it.
        let (mut matched, mut starts, mut negation) = (0, VecDeque::new(), Negation::None);
        while let Some(piece) = output.next()? {
            if piece.starts_line {
                negation = Negation::None;
            }
            matched = self.step(matched, piece.hash);
            let has_right_sign = piece.kind == PieceKind::Sign || !self.starts_with_sign;
            starts.push_back(!piece.is_joined && has_right_sign && !negation.denies(&piece));
            negation = negation.after(&output.text);
            starts.drain(..starts.len() - matched);
            if matched == self.hashes.len() && starts[0] && !output.is_next_joined() {
                return Ok(Some(piece.end));
            }
        }
        Ok(None)
    }
}

fn pieces(stream: Cursor, ignore_case: bool) -> io::Result<Pieces> {
    Pieces::new(folded_if(ignore_case, stream), true)
}

pub fn compare(streams: &Streams, ignore_case: bool) -> io::Result<Ruling> {
    let (mut output, mut last) = (pieces(streams.output()?, ignore_case)?, None);
    for line in sought::lines(streams.uncoloured_answer()?) {
        let line = line?;
        let needle = Needle::new(&line, ignore_case)?;
        if needle.hashes.is_empty() {
            continue;
        }
        let Some(end) = needle.find(&mut output)? else {
            let message = explain(&line, last.as_ref().map(|(before, _)| before), streams, ignore_case)?;
            return line.missing(message, streams, last.map_or(0, |(_, end)| end));
        };
        last = Some((line, end));
    }
    Ok(Ruling::accepted())
}

fn explain(line: &Sought, before: Option<&Sought>, streams: &Streams, ignore_case: bool) -> io::Result<String> {
    let is_anywhere = |ignore_case| -> io::Result<bool> {
        Ok(Needle::new(line, ignore_case)?.find(&mut pieces(streams.output()?, ignore_case)?)?.is_some())
    };
    let wanted = line.quoted();
    Ok(match before {
        Some(before) if is_anywhere(ignore_case)? => {
            format!("{wanted} is missing after {}; it is only earlier in the output", before.quoted())
        }
        _ if !ignore_case && is_anywhere(true)? => format!("{wanted} is missing; check capital and small letters"),
        // Only the start of the output is searched for the very bytes.
        _ if memchr::memmem::find(streams.output()?.ahead()?, line.text.trim_ascii()).is_some() => {
            format!("{wanted} is missing; it is there only after \"not\", or in a longer word or number")
        }
        Some(before) => format!("{wanted} is missing after {}", before.quoted()),
        None => format!("{wanted} is missing from the output"),
    })
}
