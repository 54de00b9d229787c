//! The two texts of a comparison, and the place where they part.

use std::io::{self, Read};

use super::colours::WithoutColours;
use super::cursor::Cursor;
use crate::files::text::{self, LineFeeds};

/// Opens the raw bytes from their start, as often as it is called.
pub type Open<'a> = &'a dyn Fn() -> io::Result<Box<dyn Read + 'a>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    WrongToken,
    MissingToken,
    ExtraToken,
    Spacing,
}

/// Where two streams part, as an offset into each.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub fault: Fault,
    pub output: u64,
    pub answer: u64,
}

impl Difference {
    pub fn here(fault: Fault, output: &Cursor, answer: &Cursor) -> Self {
        Self { fault, output: output.offset(), answer: answer.offset() }
    }
}

/// The two texts of a comparison, with LF line ends and the answer without a BOM.
pub struct Streams<'a> {
    pub output: Open<'a>,
    pub answer: Open<'a>,
}

impl<'a> Streams<'a> {
    pub fn output(&self) -> io::Result<Cursor<'a>> {
        Ok(Cursor::new(LineFeeds::new((self.output)()?)))
    }

    pub fn answer(&self) -> io::Result<Cursor<'a>> {
        Ok(Cursor::new(text::plain((self.answer)()?)))
    }

    /// For a loose comparison, whose answer may be the coloured output of a reference.
    pub fn uncoloured_answer(&self) -> io::Result<Cursor<'a>> {
        Ok(Cursor::new(WithoutColours::new(self.answer()?)))
    }
}
