//! Compares an output with an answer, as streams and in bounded memory.
//!
//! The comparison itself keeps nothing but byte offsets. Only after a failure are the streams read again, to turn
//! those into lines, tokens and excerpts.

mod binary;
mod colours;
mod contains;
pub mod convention;
mod cursor;
mod describe;
mod exact;
mod excerpt;
mod fold;
mod loose;
#[cfg(test)]
mod loose_tests;
mod number;
mod numbers;
mod patterns;
mod pieces;
mod prompts;
mod ruling;
mod sorted;
mod sought;
mod streams;
#[cfg(test)]
mod tests;
mod tokens;

use std::io;

use crate::files::digest::Digest;
use crate::files::{input, text};
use crate::model::{Comparison, Spacing, TokenRules, Verdict};
use cursor::{Cursor, is_space};
pub use describe::CloseUp;
pub use excerpt::{preview, shown_output};
use fold::folded_if;
pub use ruling::{Feedback, Ruling};
pub use sought::BadAnswer;
use streams::{Fault, Open, Streams};

pub fn compare<'a>(
    comparison: Comparison,
    ignore_case: bool,
    output: Open<'a>,
    answer: Open<'a>,
) -> io::Result<Ruling> {
    let (streams, raw) =
        (Streams { output, answer }, || io::Result::Ok((Cursor::new(output()?), Cursor::new(answer()?))));
    if comparison != Comparison::Regex && exact::identical(raw()?)? {
        return Ok(Ruling::accepted());
    }
    if comparison != Comparison::Regex && input::is_binary_answer(answer()?)? {
        return binary::compare(raw()?);
    }
    let keeps_raw = matches!(comparison, Comparison::Tokens(TokenRules { spacing: Spacing::Exact, .. }));
    let as_written = || if keeps_raw { raw() } else { Ok((streams.output()?, streams.answer()?)) };
    let open = || as_written().map(|(output, answer)| (folded_if(ignore_case, output), folded_if(ignore_case, answer)));
    let difference = match comparison {
        Comparison::Contains => return loose::compare(output, answer, |texts| contains::compare(texts, ignore_case)),
        Comparison::Numbers(tolerance) => {
            return loose::compare(output, answer, |texts| numbers::compare(texts, tolerance));
        }
        // A pattern may ask for the colours themselves.
        Comparison::Regex if !patterns::compare(&streams, ignore_case)?.rejects() => None,
        Comparison::Regex => return loose::compare(output, answer, |texts| patterns::compare(texts, ignore_case)),
        Comparison::SortedLines => return sorted::compare(open()?, "line", |byte| byte == b'\n'),
        Comparison::SortedTokens => return sorted::compare(open()?, "token", is_space),
        Comparison::Tokens(rules) => tokens::compare(open()?, rules)?,
        Comparison::Exact if exact::identical(open()?)? => None,
        Comparison::Exact => match exact::compare_with_cleaned(open()?)? {
            Some(spacing) => tokens::compare(open()?, TokenRules::default())?.or(Some(spacing)),
            None => None,
        },
    };
    let Some(difference) = difference else { return Ok(Ruling::accepted()) };
    let verdict = if difference.fault == Fault::Spacing && !keeps_raw { Verdict::Pe } else { Verdict::Wa };
    let (message, spots) = describe::difference(verdict, difference, as_written()?)?;
    let (expected, actual) = (spots.wanted.short_excerpt(), spots.found.short_excerpt());
    Ok(Ruling { expected, actual, spots: Some(spots.into()), ..Ruling::new(verdict, message) })
}

/// Fails with a [`BadAnswer`] if the comparison cannot use this answer.
pub fn validate(comparison: Comparison, answer: Open) -> io::Result<()> {
    match comparison {
        Comparison::Regex => patterns::validate(text::plain(answer()?)),
        Comparison::Contains => sought::lines(text::plain(answer()?)).try_for_each(|line| line.map(drop)),
        _ => Ok(()),
    }
}

/// The same for texts with the same tokens.
pub fn token_digest(mut text: Vec<u8>) -> String {
    text.iter_mut().filter(|byte| is_space(**byte)).for_each(|byte| *byte = b' ');
    text.dedup_by(|byte, before| (*byte, *before) == (b' ', b' '));
    Digest::of(text.trim_ascii()).to_string()
}
