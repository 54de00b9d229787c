//! Tells an input that is text, saved with a BOM, as UTF-16 or with other line ends, from one that is binary.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_8};

use super::text;

/// How an input was saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Saved {
    /// Plain text, or no text at all: a program gets every byte.
    AsItIs,
    /// Text whose lines end in LF or CRLF. Any other CR in it is data.
    WithLineFeeds,
    /// Text whose lines end in CR alone.
    WithCarriageReturns,
}

/// Whether these bytes can need converting: they hold a CR, or start the input with the first byte of a BOM.
pub fn may_need_converting(bytes: &[u8], is_start: bool) -> bool {
    (is_start && bytes.first().is_some_and(|&byte| byte >= 0xEF)) || memchr::memchr(b'\r', bytes).is_some()
}

/// Escape colours terminals, and old Windows editors end a file with Ctrl-Z.
pub fn is_binary(byte: u8) -> bool {
    byte < b' ' && !matches!(byte, b'\t'..=b'\r' | 0x1a | 0x1b)
}

/// Whether an answer is no text. One for a terminal may ring the bell or step back, and is text all the same.
pub fn is_binary_answer(source: impl Read) -> io::Result<bool> {
    let (mut stream, mut buffer) = (text::decoded(source, None), [0; 16 << 10]);
    while let length @ 1.. = stream.read(&mut buffer)? {
        // Without an early exit, the compiler tests many bytes at once.
        if buffer[..length].iter().fold(false, |found, &byte| found | (is_binary(byte) && !matches!(byte, 7 | 8))) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Reads all of an input.
pub fn how_saved(source: impl Read) -> io::Result<Saved> {
    let mut source = BufReader::new(source);
    let bom = Encoding::for_bom(source.fill_buf()?);
    let (has_bom, is_utf16) = (bom.is_some(), bom.is_some_and(|(encoding, _)| encoding != UTF_8));
    let mut stream = text::decoded(source, None);
    let (mut has_line_feed, mut has_carriage_return, mut is_ascii) = (false, false, true);
    let (mut buffer, mut last_three) = ([0; 16 << 10], [0; 3]);
    while let length @ 1.. = stream.read(&mut buffer)? {
        for &byte in &buffer[..length] {
            last_three = [last_three[1], last_three[2], byte];
            // The decoder puts this character in the place of what is not UTF-16.
            if is_binary(byte) || (is_utf16 && last_three == "\u{fffd}".as_bytes()) {
                return Ok(Saved::AsItIs);
            }
            has_line_feed |= byte == b'\n';
            has_carriage_return |= byte == b'\r';
            is_ascii &= byte.is_ascii();
        }
    }
    // Without a BOM, only ASCII text tells a line end from a byte that happens to be CR.
    Ok(if has_line_feed || (has_bom && !has_carriage_return) {
        Saved::WithLineFeeds
    } else if has_carriage_return && (has_bom || is_ascii) {
        Saved::WithCarriageReturns
    } else {
        Saved::AsItIs
    })
}

/// The bytes that a program gets.
pub fn converted<'a>(source: impl Read + 'a, saved: Saved) -> Box<dyn Read + 'a> {
    match saved {
        Saved::AsItIs => Box::new(source),
        Saved::WithLineFeeds => Box::new(WithoutCrlf(BufReader::new(text::decoded(source, None)))),
        Saved::WithCarriageReturns => Box::new(text::plain(source)),
    }
}

/// Drops each CR that comes right before an LF.
struct WithoutCrlf<R>(BufReader<R>);

impl<R: Read> Read for WithoutCrlf<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let following = self.0.fill_buf()?.first().copied();
        let mut kept = 0;
        for index in 0..length {
            let next = buffer[..length].get(index + 1).copied().or(following);
            if (buffer[index], next) != (b'\r', Some(b'\n')) {
                buffer[kept] = buffer[index];
                kept += 1;
            }
        }
        // Returning nothing would mean the end.
        if kept == 0 && length > 0 { self.read(buffer) } else { Ok(kept) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fed(bytes: &[u8]) -> Vec<u8> {
        // A byte at a time, so that every CRLF straddles two reads.
        let mut source = converted(bytes, how_saved(bytes).unwrap());
        let mut byte = [0];
        std::iter::from_fn(|| (source.read(&mut byte).unwrap() == 1).then_some(byte[0])).collect()
    }

    #[test]
    fn text_loses_its_bom_and_gets_line_feeds_and_nothing_more() {
        for (saved, plain) in [
            (&b"a\r\nb"[..], &b"a\nb"[..]),
            (b"a\rb\r", b"a\nb\n"),
            (b"a\rb\r\n", b"a\rb\n"),
            (b"\xEF\xBB\xBFa", b"a"),
            (b"\xFF\xFEa\0", b"a"),
            (b"\xFE\xFF\0a\0\r\0\n", b"a\n"),
            (b"\xBA\xAE\r\n", b"\xBA\xAE\n"),
        ] {
            assert_eq!(fed(saved), plain, "{saved:?}");
        }
    }

    #[test]
    fn binary_input_is_untouched_however_it_starts() {
        let late_zero = [b"line\r\n".repeat(10_000), vec![0]].concat();
        for bytes in [
            &b"\x01\x02\0\xFF\r\x03"[..],
            b"\x89PNG\r\n\x1a\n\0",
            b"\xFF\xFE\x01\0\r\0\n\0",
            b"\xFF\xFEa\0b",
            b"\xFF\xFE\x41\xD8\n\0",
            b"\xEF\xBB\xBF\0\r\n",
            b"a\0b\0c\0",
            b"\x80\r\xFF",
            &late_zero,
        ] {
            assert_eq!(fed(bytes), bytes);
        }
    }
}
