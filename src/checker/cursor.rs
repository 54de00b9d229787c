//! A buffered stream that knows its offset.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

/// Small enough that clearing it costs a tiny case nothing.
const BUFFER_BYTES: usize = 16 << 10;

/// The output, then the answer.
pub type Pair<'a> = (Cursor<'a>, Cursor<'a>);

/// As C's `isspace`; Rust's own test leaves out the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub struct Cursor<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    offset: u64,
}

impl<'a> Cursor<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        Self { reader: BufReader::with_capacity(BUFFER_BYTES, Box::new(source)), offset: 0 }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Some of the bytes ahead; none only at the end.
    #[inline]
    pub fn ahead(&mut self) -> io::Result<&[u8]> {
        while self.reader.buffer().is_empty() {
            match self.reader.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
                Ok(_) => break,
            }
        }
        Ok(self.reader.buffer())
    }

    #[inline]
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.ahead()?.first().copied())
    }

    /// Passes over bytes that [`Cursor::ahead`] has shown.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.reader.consume(count);
        self.offset += count as u64;
    }

    /// Returns how many bytes it passed.
    #[inline]
    pub fn skip_while(&mut self, mut wanted: impl FnMut(u8) -> bool) -> io::Result<u64> {
        let start = self.offset;
        loop {
            let ahead = self.ahead()?;
            let (length, stop) = (ahead.len(), ahead.iter().position(|&byte| !wanted(byte)));
            self.advance(stop.unwrap_or(length));
            if stop.is_some() || length == 0 {
                return Ok(self.offset - start);
            }
        }
    }
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.offset += length as u64;
        Ok(length)
    }
}

/// Advances both streams while `agree` holds for their next bytes.
#[inline]
pub fn skip_together(first: &mut Cursor, second: &mut Cursor, mut agree: impl FnMut(u8, u8) -> bool) -> io::Result<()> {
    loop {
        let (left, right) = (first.ahead()?, second.ahead()?);
        let length = left.len().min(right.len());
        let stop = left.iter().zip(right).position(|(&left, &right)| !agree(left, right));
        first.advance(stop.unwrap_or(length));
        second.advance(stop.unwrap_or(length));
        if stop.is_some() || length == 0 {
            return Ok(());
        }
    }
}
