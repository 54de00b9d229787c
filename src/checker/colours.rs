//! Drops the escape sequences that colour a terminal or move its cursor, since a reader never sees them.

use std::io::{self, Read};

const ESCAPE: u8 = 0x1b;

/// How much of a sequence such as `ESC [ 3 2 m` has been read.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Text,
    AfterEscape,
    InSequence,
}

pub struct WithoutColours<R> {
    source: R,
    state: State,
}

impl<R> WithoutColours<R> {
    pub fn new(source: R) -> Self {
        Self { source, state: State::Text }
    }

    /// Whether the next byte is text. Every byte past ASCII is, so that no encoding loses a letter.
    fn keeps(&mut self, byte: u8) -> bool {
        let (state, is_text) = match (self.state, byte) {
            (_, ESCAPE) => (State::AfterEscape, false),
            (State::AfterEscape, b'[' | b'(') | (State::InSequence, b' '..=b'?') => (State::InSequence, false),
            (State::AfterEscape | State::InSequence, b'0'..=b'~') => (State::Text, false),
            _ => (State::Text, true),
        };
        self.state = state;
        is_text
    }
}

impl<R: Read> Read for WithoutColours<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.source.read(buffer)?;
            if length == 0 || (self.state == State::Text && memchr::memchr(ESCAPE, &buffer[..length]).is_none()) {
                return Ok(length);
            }
            let mut kept = 0;
            for index in 0..length {
                buffer[kept] = buffer[index];
                kept += usize::from(self.keeps(buffer[index]));
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
