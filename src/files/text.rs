//! Text as people save it: with a BOM, in UTF-16 or a legacy encoding, with CRLF.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::UnicodeNormalization;

/// The largest configuration or source file that is read whole.
pub const MAX_TEXT_BYTES: u64 = 16 << 20;

/// Streams a case file as UTF-8, by its BOM or else by `encoding`. With neither, its bytes pass unchanged.
pub fn decoded(source: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding).bom_override(true).strip_bom(true).utf8_passthru(encoding.is_none()).build(source)
}

/// Streams a case file without a BOM, and with LF line ends.
pub fn plain(source: impl Read) -> impl Read {
    LineFeeds::new(decoded(source, None))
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

fn likeliest_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

/// The name of the encoding that [`decode`] takes these bytes to be in, if it has to guess.
pub fn guessed_encoding(bytes: &[u8]) -> Option<&'static str> {
    (str::from_utf8(bytes).is_err() && Encoding::for_bom(bytes).is_none()).then(|| likeliest_encoding(bytes).name())
}

/// Decodes a source, a settings file or a roster, by its BOM or else in its likeliest encoding.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    likeliest_encoding(bytes).decode(bytes).0
}

/// Decodes a source in the encoding that its first lines declare, as `# coding: cp949` does.
pub fn decode_as_declared(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).to_lowercase().replace('_', "-");
    let declared = regex::regex!(r"coding[:=][ \t]*([-a-z0-9]+)").captures(&start).and_then(|found| match &found[1] {
        // The web's labels lack these names of Python's and Ruby's.
        "cp949" | "ms949" | "euckr" => Some(encoding_rs::EUC_KR),
        "cp932" => Some(encoding_rs::SHIFT_JIS),
        "cp936" => Some(encoding_rs::GBK),
        "cp950" => Some(encoding_rs::BIG5),
        label => Encoding::for_label(label.replace("latin-", "latin").as_bytes()),
    });
    declared.unwrap_or_else(|| likeliest_encoding(bytes)).decode(bytes).0.replace("\r\n", "\n").into()
}

/// File names as composed Unicode. One name is too short to show its encoding, so those that are not UTF-8 share one.
pub fn decode_names<'a>(names: impl Iterator<Item = &'a [u8]> + Clone) -> Vec<String> {
    let legacy: Vec<_> = names.clone().filter(|name| str::from_utf8(name).is_err()).collect();
    let encoding = likeliest_encoding(&legacy.join(&b'\n'));
    names.map(|name| str::from_utf8(name).map_or_else(|_| encoding.decode(name).0, Cow::from).nfc().collect()).collect()
}

pub fn decode_name(name: &[u8]) -> String {
    decode_names([name].into_iter()).concat()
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

/// Plain text without the lines that match.
pub fn without_lines(source: impl Read, pattern: Option<&regex::bytes::Regex>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    plain(source).read_to_end(&mut bytes)?;
    let is_kept =
        |line: &&[u8]| pattern.is_none_or(|pattern| !pattern.is_match(line.strip_suffix(b"\n").unwrap_or(line)));
    Ok(bytes.split_inclusive(|&byte| byte == b'\n').filter(is_kept).flatten().copied().collect())
}

/// Parses TOML, with an error of one line that names the file and the line.
pub fn parse_toml<T: serde::de::DeserializeOwned>(path: &Path, source: &str) -> anyhow::Result<T> {
    toml::from_str(source).map_err(|error| {
        let line = error.span().map(|span| format!(", line {}", line_at(source, span.start))).unwrap_or_default();
        anyhow::anyhow!("{}{line}: {}", path.display(), toml_complaint(source, &error))
    })
}

/// What is wrong, on one line. Text pasted from a web page has characters that only look like TOML's own.
fn toml_complaint(source: &str, error: &toml::de::Error) -> String {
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

/// The word as it is typed in a shell.
pub fn shell_word(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).map(String::from).unwrap_or_default()
}

/// Such as `a, b and 3 more`.
pub fn listed(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter();
    let named = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// As [`listed`], with quotes around a name that has a comma of its own, as `Kim, Minsu` does.
pub fn listed_names(names: &[&str], most: usize) -> String {
    listed(names.iter().map(|name| if name.contains(',') { format!("\"{name}\"") } else { (*name).to_owned() }), most)
}

/// `1 case`, `2 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `\w` covers all of Unicode, so a pattern such as `\w{1,255}` needs more room than the default.
pub fn users_regex(pattern: &str) -> Result<regex::Regex, regex::Error> {
    regex::RegexBuilder::new(pattern).size_limit(64 << 20).build()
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
        ] {
            let streamed = io::read_to_string(plain(Trickle(&saved))).unwrap();
            assert_eq!(streamed, "1 2\n벽\n\n");
            assert_eq!(decode_lines(&saved), streamed);
        }
    }

    #[test]
    fn legacy_encodings_decode() {
        use encoding_rs::{EUC_KR, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
        let samples = [
            (EUC_KR, "짝수입니다"),
            (EUC_KR, "합계: %d"),
            (WINDOWS_1252, "ação"),
            (WINDOWS_1252, "Größe 20°C"),
            (SHIFT_JIS, "答えは"),
            (WINDOWS_1251, "Ответ"),
        ];
        for (encoding, text) in samples {
            let source = format!("puts(\"{text}\");");
            assert_eq!(decode(&encoding.encode(&source).0), source);
        }
    }
}
