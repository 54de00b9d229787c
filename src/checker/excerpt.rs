//! Short, printable pieces of text that may hold any bytes.

use std::io::{self, Read};
use std::ops::Range;

use super::cursor::Cursor;
use crate::files::text;
use crate::model::{Excerpt, Extent};

const PREVIEW_WIDTH: usize = 70;
/// An output or an answer within both limits is shown whole.
pub const SHORT_BYTES: usize = 2000;
pub const SHORT_LINES: usize = 30;
const LINES_OF_LONG_OUTPUT: usize = 12;
/// A line of a longer output has room for a few prompts and what follows them.
pub const OUTPUT_WIDTH: usize = 200;
pub const CUT: &str = "...";

/// How each character or invalid byte is shown, so that a cut never splits an escape.
pub fn glyphs(bytes: &[u8]) -> Vec<String> {
    let show = |character: char| match character {
        '\n' | '\r' | '\t' => character.escape_default().to_string(),
        _ if character.is_ascii_control() => format!("\\x{:02X}", u32::from(character)),
        ' '..='~' => character.to_string(),
        // This escapes what cannot be seen, such as a BOM or a no-break space.
        _ => character.escape_debug().to_string(),
    };
    let mut glyphs = Vec::new();
    for chunk in bytes.utf8_chunks() {
        glyphs.extend(chunk.valid().chars().map(show));
        glyphs.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    glyphs
}

fn count_fitting<'a>(sizes: impl Iterator<Item = &'a String>, room: usize, size: fn(&str) -> usize) -> usize {
    let mut used = 0;
    sizes
        .take_while(|glyph| {
            used += size(glyph);
            used <= room
        })
        .count()
}

/// At most `room` bytes of `bytes`, the marks of a cut included, around the offset `focus`.
pub fn around(bytes: &[u8], focus: usize, room: usize) -> String {
    around_part(bytes, focus, focus..focus, room).0
}

/// [`around`], and which of its characters show a `part` of the bytes that holds the focus.
pub fn around_part(bytes: &[u8], mut focus: usize, part: Range<usize>, room: usize) -> (String, Range<usize>) {
    let is_continuation = |index: usize| bytes.get(index).is_some_and(|byte| byte & 0xC0 == 0x80);
    for _ in 0..3 {
        focus -= usize::from(focus > 0 && is_continuation(focus));
    }
    let (before, after) = (glyphs(&bytes[..focus]), glyphs(&bytes[focus..]));
    let (mut head, mut tail) = (before.concat(), after.concat());
    let head_room = (room / 2).max(room.saturating_sub(tail.len()));
    if head.len() > head_room {
        let kept = count_fitting(before.iter().rev(), head_room - CUT.len(), str::len);
        head = CUT.to_owned() + &before[before.len() - kept..].concat();
    }
    if head.len() + tail.len() > room {
        tail = after[..count_fitting(after.iter(), room - head.len() - CUT.len(), str::len)].concat() + CUT;
    }
    let length = |part: Range<usize>| glyphs(bytes.get(part).unwrap_or_default()).concat().chars().count();
    let middle = head.chars().count();
    let shown =
        middle.saturating_sub(length(part.start..focus))..middle + length(focus..part.end).min(tail.chars().count());
    (head + &tail, shown)
}

/// The start of a stream for display: at most `lines` lines of at most 70 characters, with "..." where cut.
pub fn preview(source: impl Read, lines: usize) -> io::Result<Excerpt> {
    start_of(source, lines, PREVIEW_WIDTH)
}

/// An output or an answer in which no one place is at fault: all of a short one, or else its start.
pub fn shown_output(mut source: impl Read) -> io::Result<Excerpt> {
    let mut start = Vec::new();
    source.by_ref().take(SHORT_BYTES as u64 + 1).read_to_end(&mut start)?;
    let is_short = start.len() <= SHORT_BYTES && line_count(&start) <= SHORT_LINES;
    let (lines, width) = if is_short { (SHORT_LINES, usize::MAX) } else { (LINES_OF_LONG_OUTPUT, OUTPUT_WIDTH) };
    start_of(start.chain(source), lines, width)
}

pub fn line_count(text: &[u8]) -> usize {
    text.split_inclusive(|&byte| byte == b'\n').count()
}

fn start_of(source: impl Read, lines: usize, width: usize) -> io::Result<Excerpt> {
    let mut stream = Cursor::new(text::plain(source));
    let (mut shown, mut has_cut_line) = (Vec::<String>::new(), false);
    while shown.len() < lines && stream.peek()?.is_some() {
        let mut line = Vec::new();
        stream.skip_while(|byte| {
            // Enough for one character more than fits, at four bytes each.
            if byte != b'\n' && line.len() / 4 <= width {
                line.push(byte);
            }
            byte != b'\n'
        })?;
        let line_break = usize::from(stream.peek()?.is_some());
        stream.advance(line_break);
        let glyphs = glyphs(&line);
        let fitting = |room| count_fitting(glyphs.iter(), room, |glyph| glyph.chars().count());
        let is_last_of_more = shown.len() + 1 == lines && stream.peek()?.is_some();
        has_cut_line |= fitting(width) < glyphs.len();
        shown.push(if fitting(width) < glyphs.len() || is_last_of_more {
            let kept = fitting(width - CUT.len() - 1);
            let gap = if kept == glyphs.len() && kept > 0 { " " } else { "" };
            glyphs[..kept].concat() + gap + CUT
        } else {
            glyphs.concat()
        });
    }
    let extent = Extent { first_line: 1, has_more: stream.peek()?.is_some(), has_cut_line };
    Ok(Excerpt { text: shown.join("\n"), extent, mark: None })
}
