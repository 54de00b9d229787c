//! Makes all letters of a stream small. Every character keeps its length, so offsets still fit the original.

use std::io::{self, Read};

use super::cursor::Cursor;

pub fn folded_if(ignore_case: bool, stream: Cursor) -> Cursor {
    if !ignore_case {
        return stream;
    }
    Cursor::new(Folded { source: stream, ready: io::Cursor::default(), unfinished: Vec::new() })
}

pub fn fold(character: char) -> char {
    // By way of the capital, the two small sigmas become one.
    let alone = |all: &mut dyn Iterator<Item = char>| {
        all.next().filter(|folded| folded.len_utf8() == character.len_utf8() && all.next().is_none())
    };
    let capital = alone(&mut character.to_uppercase()).unwrap_or(character);
    alone(&mut capital.to_lowercase()).unwrap_or(character)
}

struct Folded<R> {
    source: R,
    ready: io::Cursor<Vec<u8>>,
    /// The start of a character that the last read cut in two.
    unfinished: Vec<u8>,
}

impl<R: Read> Read for Folded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.position() == self.ready.get_ref().len() as u64 {
            let mut bytes = std::mem::take(&mut self.unfinished);
            if self.source.by_ref().take(16 << 10).read_to_end(&mut bytes)? > 0 {
                let cut = bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
                self.unfinished = bytes.split_off(bytes.len() - cut);
            } else if bytes.is_empty() {
                break;
            }
            self.ready = io::Cursor::new(folded(bytes));
        }
        self.ready.read(buffer)
    }
}

fn folded(mut bytes: Vec<u8>) -> Vec<u8> {
    if bytes.is_ascii() {
        bytes.make_ascii_lowercase();
        return bytes;
    }
    let mut small = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        small.extend(chunk.valid().chars().map(fold).collect::<String>().bytes());
        small.extend(chunk.invalid());
    }
    small
}
