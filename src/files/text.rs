//! Text as people save it: a BOM, UTF-16, CP949, CRLF.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::{EUC_KR, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The largest configuration or source file that is read whole.
pub const MAX_TEXT_BYTES: u64 = 16 << 20;

/// UTF-16 without a BOM shows as two ASCII characters, each beside a zero byte.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    match *head {
        [a, 0, b, 0, ..] if text(a) && text(b) => Some(UTF_16LE),
        [0, a, 0, b, ..] if text(a) && text(b) => Some(UTF_16BE),
        _ => None,
    }
}

/// The encoding that the first bytes show, and the length of its BOM.
pub fn encoding_of(head: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(head).or_else(|| Some((unmarked_utf16(head)?, 0)))
}

pub struct Decoded<'a> {
    pub stream: Box<dyn Read + 'a>,
    pub is_utf16: bool,
    pub has_bom: bool,
}

/// Streams `source` without a BOM, and as UTF-8 if it was UTF-16. Other bytes pass unchanged.
pub fn decoded<'a>(mut source: impl Read + 'a) -> io::Result<Decoded<'a>> {
    let mut head = Vec::with_capacity(4);
    source.by_ref().take(4).read_to_end(&mut head)?;
    let (encoding, bom_length) = encoding_of(&head).unwrap_or((UTF_8, 0));
    head.drain(..bom_length);
    let (source, is_utf16) = (Cursor::new(head).chain(source), encoding != UTF_8);
    let stream: Box<dyn Read> = if is_utf16 {
        Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(source))
    } else {
        Box::new(source)
    };
    Ok(Decoded { stream, is_utf16, has_bom: bom_length > 0 })
}

/// [`decoded`], with LF line ends.
pub fn plain<'a>(source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(Box::new(LineFeeds::new(decoded(source)?.stream)))
}

/// Turns CRLF and a lone CR into LF.
pub struct LineFeeds<R> {
    source: R,
    after_carriage_return: bool,
}

impl<R> LineFeeds<R> {
    pub fn new(source: R) -> Self {
        Self { source, after_carriage_return: false }
    }
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.source.read(buffer)?;
            let untouched = !self.after_carriage_return && memchr::memchr(b'\r', &buffer[..length]).is_none();
            if length == 0 || untouched {
                return Ok(length);
            }
            let mut kept = 0;
            for index in 0..length {
                let byte = buffer[index];
                if !(byte == b'\n' && self.after_carriage_return) {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.after_carriage_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

/// Decodes by BOM, else as UTF-8, else as CP949, else as Windows-1252, which accepts any bytes.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Some((encoding, length)) = Encoding::for_bom(bytes) {
        return encoding.decode_without_bom_handling(&bytes[length..]).0;
    }
    unmarked_utf16(bytes)
        .into_iter()
        .chain([UTF_8, EUC_KR])
        .find_map(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes))
        .unwrap_or_else(|| decode_mixed(bytes).into())
}

/// A file that went through two editors has some lines in UTF-8 and the rest in an older encoding.
fn decode_mixed(bytes: &[u8]) -> String {
    let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
    let is_korean = lines()
        .filter(|line| str::from_utf8(line).is_err())
        .all(|line| EUC_KR.decode_without_bom_handling_and_without_replacement(line).is_some());
    let older = if is_korean { EUC_KR } else { WINDOWS_1252 };
    lines()
        .map(|line| str::from_utf8(line).map_or_else(|_| older.decode_without_bom_handling(line).0, Cow::from))
        .collect()
}

/// [`decode`], with LF line ends.
pub fn decode_lines(bytes: &[u8]) -> String {
    decode(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

/// Reads a regular file of at most [`MAX_TEXT_BYTES`].
pub fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > MAX_TEXT_BYTES {
        return Err(io::Error::other(format!("larger than {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    std::fs::read(path)
}

/// Reads a configuration file, however it was saved.
pub fn read(path: &Path) -> anyhow::Result<String> {
    let bytes = read_small(path).map_err(|error| anyhow::anyhow!("cannot read {}: {error}", path.display()))?;
    Ok(decode_lines(&bytes))
}

/// Parses TOML, with an error of one line that names the file and the line.
pub fn parse_toml<T: serde::de::DeserializeOwned>(path: &Path, source: &str) -> anyhow::Result<T> {
    toml::from_str(source).map_err(|error| {
        let line = error.span().map(|span| format!(", line {}", line_at(source, span.start))).unwrap_or_default();
        anyhow::anyhow!("{}{line}: {}", path.display(), toml_complaint(source, &error))
    })
}

/// What is wrong, on one line. Text pasted from a web page has characters that only look like TOML's own.
pub fn toml_complaint(source: &str, error: &toml::de::Error) -> String {
    let message = error.message().trim().replace('\n', "; ").replace("unknown field", "unknown key");
    let line = error.span().and_then(|span| source.lines().nth(line_at(source, span.start) - 1)).unwrap_or_default();
    let is_lookalike = |c: &char| (c.is_whitespace() && !c.is_ascii()) || "\u{200b}‘’“”".contains(*c);
    match line.chars().find(is_lookalike) {
        Some(c) => format!("{message}; the line has U+{:04X}, so retype its spaces and quotes", c as u32),
        None => message,
    }
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_at(source: &str, offset: usize) -> usize {
    source.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// `text` with everything that could steer a terminal spelled out. Line feeds stay, and tabs become spaces.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => safe.push('\n'),
            '\t' => safe.push_str("    "),
            '\0'..='\x1f' | '\x7f' => safe.push_str(&format!("\\x{:02X}", character as u32)),
            '\u{80}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
                safe.extend(character.escape_unicode());
            }
            _ => safe.push(character),
        }
    }
    safe
}

/// At most `most` characters of a line, with "..." where it was cut.
pub fn shorten(line: &str, most: usize) -> String {
    match line.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}

/// `1 case`, `2 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Yields one byte at a time, so that every pair of bytes straddles two reads.
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let windows = "1 2\r\n벽\r\n\r\n";
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for saved in [
            windows.as_bytes().to_vec(),
            "1 2\r벽\r\r".as_bytes().to_vec(),
            [b"\xEF\xBB\xBF", windows.as_bytes()].concat(),
            [b"\xFF\xFE", &little[..]].concat(),
            [b"\xFE\xFF", &big[..]].concat(),
            little,
            big,
        ] {
            let streamed = io::read_to_string(plain(Trickle(&saved)).unwrap()).unwrap();
            assert_eq!(streamed, "1 2\n벽\n\n");
            assert_eq!(decode_lines(&saved), streamed);
        }
    }

    #[test]
    fn legacy_encodings_decode() {
        assert_eq!(decode(b"// \xBA\xAE"), "// 벽");
        assert_eq!(decode(b"caf\xE9 "), "café ");
        assert_eq!(decode(&[b"// \xBA\xAE\n", "길".as_bytes()].concat()), "// 벽\n길");
        assert_eq!(decode(&[b"caf\xE9\n", "길".as_bytes()].concat()), "café\n길");
    }
}
