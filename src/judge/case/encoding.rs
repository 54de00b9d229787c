//! Keeps a case file in an encoding that nobody stated from costing a contestant a verdict.

use std::io::Read;

use crate::files::{input, text};
use crate::judge::data::{Data, Defect};
use crate::model::{Draft, FindingKind};

fn start_of(data: &Data, most: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = data.open().and_then(|source| text::decoded(source, None).take(most).read_to_end(&mut bytes));
    bytes
}

fn unknown(what: &str, example: &str) -> Defect {
    let message = format!(
        "the {what}, so this cannot be judged; state its encoding, as in --encoding {example}, or take its bytes as \
         they are with --encoding utf-8"
    );
    Defect::new(FindingKind::UnknownEncoding, message)
}

/// For a failed case: fails if the file starts as UTF-16 does, with two ASCII characters that each have a zero byte.
pub fn rule_out_utf16(problem: &Draft, role: &str, file: &Data) -> Result<(), Defect> {
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let encoding = match start_of(file, 4)[..] {
        _ if problem.encoding.is_some() || !matches!(file, Data::File(..)) => return Ok(()),
        [a, 0, b, 0] if is_text(a) && is_text(b) => "utf-16le",
        [0, a, 0, b] if is_text(a) && is_text(b) => "utf-16be",
        _ => return Ok(()),
    };
    Err(unknown(&format!("{role} looks like UTF-16 without a BOM"), encoding))
}

/// Fails if a rejected output may be the answer in another encoding. An ASCII output is wrong in any encoding.
pub fn rule_out_legacy_answer(problem: &Draft, output: &[u8], answer: &Data) -> Result<(), Defect> {
    rule_out_utf16(problem, "answer", answer)?;
    if output.is_ascii() {
        return Ok(());
    }
    if let Data::File(path, Some(stated)) = answer
        && let Ok(saved) = std::fs::read_to_string(path)
        && !saved.is_ascii()
        && !saved.starts_with('\u{feff}')
    {
        let message =
            format!("the answer looks like UTF-8, but the encoding is set to {}; save it with a BOM", stated.name());
        return Err(Defect::new(FindingKind::UnknownEncoding, message));
    }
    let answer = start_of(answer, text::MAX_TEXT_BYTES);
    let is_utf8 = str::from_utf8(&answer).err().is_none_or(|error| error.error_len().is_none());
    if is_utf8 || problem.encoding.is_some() || answer.iter().any(|&byte| input::is_binary(byte)) {
        return Ok(());
    }
    Err(unknown("answer is not UTF-8", &text::guessed_encoding(&answer).unwrap_or("cp949").to_lowercase()))
}
