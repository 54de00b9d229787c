//! Cuts a stream into words, numbers and marks, as a reader would: `Sum:-3.5.` is `Sum`, `:`, `-3.5` and `.`.

use std::hash::{DefaultHasher, Hasher};
use std::io;

use super::cursor::Cursor;

/// Of a longer piece, only the start is kept.
const KEPT_BYTES: usize = 1 << 10;
/// As far as the digit in `e-5`, or in `-.5`.
const LOOKAHEAD: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PieceKind {
    Word,
    Number,
    /// The minus of a negative number, where that is a piece of its own.
    Sign,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub kind: PieceKind,
    /// Stands for all of its text.
    pub hash: u64,
    /// It goes on from the piece before it, as the `3` of `x3` does.
    pub is_joined: bool,
    pub starts_line: bool,
    pub start: u64,
    pub end: u64,
}

pub struct Pieces<'a> {
    stream: Cursor<'a>,
    /// The characters to come, each with its offset. Past the end there are none.
    ahead: [(Option<char>, u64); LOOKAHEAD],
    last: char,
    /// Signs are pieces of their own, so that `5 -3` is made of the same ones as `5 - 3`.
    splits_signs: bool,
    is_after_sign: bool,
    /// The start of the latest piece.
    pub text: String,
    hasher: DefaultHasher,
}

/// Chinese and Japanese put no spaces between words, so each of their characters is a mark.
fn is_letter(character: char) -> bool {
    let is_unspaced = matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let is_accent = matches!(character, '\u{300}'..='\u{36f}');
    (character.is_alphabetic() && !is_unspaced) || is_accent || character == '_'
}

/// Korean hangs its particles on numbers and foreign words, which end there all the same.
fn is_hangul(character: char) -> bool {
    matches!(character, '\u{ac00}'..='\u{d7a3}')
}

fn joins(before: char, after: char) -> bool {
    let is_in_word = |own: char| is_letter(own) || own.is_ascii_digit();
    is_in_word(before) && is_in_word(after) && is_hangul(before) == is_hangul(after)
}

impl<'a> Pieces<'a> {
    pub fn new(stream: Cursor<'a>, splits_signs: bool) -> io::Result<Self> {
        let (ahead, hasher) = ([(None, 0); LOOKAHEAD], DefaultHasher::new());
        let mut pieces =
            Self { stream, ahead, last: ' ', splits_signs, is_after_sign: false, text: String::new(), hasher };
        for index in 0..LOOKAHEAD {
            pieces.ahead[index] = pieces.decode()?;
        }
        Ok(pieces)
    }

    /// A byte that is not UTF-8 becomes a private character of its own.
    fn decode(&mut self) -> io::Result<(Option<char>, u64)> {
        let offset = self.stream.offset();
        let Some(first) = self.stream.peek()? else { return Ok((None, offset)) };
        self.stream.advance(1);
        if first.is_ascii() {
            return Ok((Some(first.into()), offset));
        }
        let mut bytes = vec![first];
        self.stream.skip_while(|byte| {
            let goes_on = bytes.len() < first.leading_ones().min(4) as usize && byte & 0xC0 == 0x80;
            bytes.extend(goes_on.then_some(byte));
            goes_on
        })?;
        let stand_in = || char::from_u32(0xF0000 + bytes.iter().fold(0, |sum, &own| (sum * 64 + own as u32) % 0xFFFE));
        let character = str::from_utf8(&bytes).ok().and_then(|text| text.chars().next()).or_else(stand_in);
        // The typographer's minus is a minus.
        Ok((if character == Some('\u{2212}') { Some('-') } else { character }, offset))
    }

    fn at(&self, index: usize) -> char {
        self.ahead[index].0.unwrap_or(' ')
    }

    fn skip(&mut self) -> io::Result<()> {
        self.last = self.at(0);
        self.ahead = [self.ahead[1], self.ahead[2], self.decode()?];
        Ok(())
    }

    fn take(&mut self) -> io::Result<()> {
        let character = self.at(0);
        if self.text.len() < KEPT_BYTES {
            self.text.push(character);
        } else {
            self.hasher.write_u32(character.into());
        }
        self.skip()
    }

    fn has_digit_at(&self, index: usize) -> bool {
        self.at(index).is_ascii_digit()
    }

    fn has_fraction_at(&self, index: usize) -> bool {
        self.at(index) == '.' && self.has_digit_at(index + 1)
    }

    /// The hyphen of `5-3` is none. One after a letter is, since a prompt may end there.
    fn starts_with_sign(&self) -> bool {
        self.at(0) == '-' && !self.last.is_ascii_digit() && (self.has_digit_at(1) || self.has_fraction_at(1))
    }

    /// The last dot of `wait...5` or `No.5` starts no fraction.
    fn starts_number(&self) -> bool {
        let is_free = !(self.last.is_ascii_alphanumeric() || matches!(self.last, ')' | ']' | '.'));
        self.has_digit_at(0) || (is_free && self.has_fraction_at(0)) || self.starts_with_sign()
    }

    fn take_number(&mut self) -> io::Result<()> {
        self.take()?;
        while self.has_digit_at(0) || self.has_fraction_at(0) {
            self.take()?;
        }
        let is_signed = matches!(self.at(1), '+' | '-');
        if matches!(self.at(0), 'e' | 'E') && self.has_digit_at(1 + usize::from(is_signed)) {
            self.take()?;
            self.take()?;
            while self.has_digit_at(0) {
                self.take()?;
            }
        }
        Ok(())
    }

    /// Whether [`Self::text`] holds all of the latest piece.
    pub fn is_whole(&self) -> bool {
        self.text.len() < KEPT_BYTES
    }

    /// Whether the next piece goes on from the latest.
    pub fn is_next_joined(&self) -> bool {
        self.is_after_sign || joins(self.last, self.at(0))
    }

    pub fn next(&mut self) -> io::Result<Option<Piece>> {
        let mut starts_line = false;
        while self.ahead[0].0.is_some_and(char::is_whitespace) {
            starts_line |= self.at(0) == '\n';
            self.skip()?;
        }
        let (Some(first), start) = self.ahead[0] else { return Ok(None) };
        let is_joined = self.is_next_joined();
        self.text.clear();
        self.hasher = DefaultHasher::new();
        self.is_after_sign = self.splits_signs && self.starts_with_sign();
        let kind = if self.is_after_sign {
            self.take()?;
            PieceKind::Sign
        } else if self.starts_number() {
            self.take_number()?;
            PieceKind::Number
        } else if is_letter(first) {
            self.take()?;
            while is_letter(self.at(0)) && self.is_next_joined() {
                self.take()?;
            }
            PieceKind::Word
        } else {
            self.take()?;
            PieceKind::Mark
        };
        self.hasher.write(self.text.as_bytes());
        Ok(Some(Piece { kind, hash: self.hasher.finish(), is_joined, starts_line, start, end: self.ahead[0].1 }))
    }
}
