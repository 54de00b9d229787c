//! The lines of an answer that `contains` and `regex` look for, and what is said of one that is missing.

use std::io::{self, BufRead, BufReader, Read};

use super::excerpt::{around, shown_output};
use super::streams::Streams;
use super::{Ruling, describe};
use crate::model::{Excerpt, Extent, Verdict};

const MAX_LINE_BYTES: u64 = 1 << 20;
const QUOTED_BYTES: usize = 72;

/// An answer that no output can be held against.
#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct BadAnswer {
    pub line: usize,
    pub why: String,
}

pub struct Sought {
    /// From 1.
    pub number: usize,
    /// Without spaces at its end.
    pub text: Vec<u8>,
}

/// Those that are not blank.
pub fn lines(answer: impl Read) -> impl Iterator<Item = io::Result<Sought>> {
    let mut answer = BufReader::new(answer);
    let read = move |number| {
        let mut text = Vec::new();
        match answer.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut text) {
            Ok(0) => None,
            Ok(length) if length as u64 > MAX_LINE_BYTES => {
                Some(Err(io::Error::other(BadAnswer { line: number, why: "a line may have at most 1 MiB".into() })))
            }
            Ok(_) => Some(Ok(Sought { number, text: text.trim_ascii_end().into() })),
            Err(error) => Some(Err(error)),
        }
    };
    (1..).map_while(read).filter(|line| !line.as_ref().is_ok_and(|line| line.text.is_empty()))
}

impl Sought {
    pub fn quoted(&self) -> String {
        format!("\"{}\"", around(self.text.trim_ascii(), 0, QUOTED_BYTES))
    }

    /// `searched_from` is where in the output the line before it was found to end.
    pub fn missing(&self, message: String, streams: &Streams, searched_from: u64) -> io::Result<Ruling> {
        let start = shown_output(streams.output()?)?;
        let message = if start.text.trim().is_empty() && !start.extent.has_more {
            format!("the output is empty; expected {}", self.quoted())
        } else {
            message
        };
        // Nothing in the output is marked: what is missing has no place there, and the prompts are no error.
        // Before any match, the end of a long output is the likeliest place for an answer.
        let place = if searched_from == 0 { u64::MAX } else { searched_from };
        let actual =
            if start.extent.is_whole() { Some(start) } else { describe::excerpt_at(streams.output()?, place, false)? };
        let line = shown_output(&self.text[..])?;
        let expected = Some(Excerpt { extent: Extent { first_line: self.number as u64, ..line.extent }, ..line });
        Ok(Ruling { expected, actual, ..Ruling::new(Verdict::Wa, message) })
    }
}
