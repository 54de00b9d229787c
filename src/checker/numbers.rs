//! `numbers`: compares the numbers of two texts, and nothing else.

use std::io;

use super::cursor::{Cursor, is_space};
use super::number::Number;
use super::pieces::{Piece, PieceKind, Pieces};
use super::streams::Streams;
use super::{Ruling, describe};
use crate::files::text::{counted, shorten};
use crate::model::Verdict;

const QUOTED_CHARACTERS: usize = 40;

fn next_number(pieces: &mut Pieces) -> io::Result<Option<Piece>> {
    loop {
        match pieces.next()? {
            Some(piece) if piece.kind != PieceKind::Number => {}
            piece => return Ok(piece),
        }
    }
}

fn is_blank(mut text: Cursor) -> io::Result<bool> {
    text.skip_while(is_space)?;
    Ok(text.peek()?.is_none())
}

fn parse(pieces: &Pieces) -> Option<Number> {
    let mut number = Number::default();
    (pieces.is_whole() && pieces.text.bytes().all(|byte| number.push(byte))).then_some(number)
}

/// For numbers that are written differently.
fn agree(found: &Pieces, wanted: &Pieces, tolerance: Option<f64>) -> Option<bool> {
    let (mut found, mut wanted) = (parse(found)?, parse(wanted)?);
    let Some(tolerance) = tolerance else { return Some(found.exactly()? == wanted.exactly()?) };
    let (found, wanted) = (found.value()?, wanted.value()?);
    Some((found - wanted).abs() <= tolerance * wanted.abs().max(1.0))
}

pub fn compare(streams: &Streams, tolerance: Option<f64>) -> io::Result<Ruling> {
    let (mut output, mut answer) =
        (Pieces::new(streams.output()?, false)?, Pieces::new(streams.uncoloured_answer()?, false)?);
    let (mut count, mut ends) = (0, (0, 0));
    let (found, wanted) = loop {
        match (next_number(&mut output)?, next_number(&mut answer)?) {
            (None, None) if count == 0 && is_blank(streams.output()?)? && !is_blank(streams.uncoloured_answer()?)? => {
                return Ok(Ruling::new(Verdict::Wa, "the output is empty; expected some words, and no number"));
            }
            (None, None) => return Ok(Ruling::accepted()),
            (Some(found), Some(wanted))
                if found.hash == wanted.hash || agree(&output, &answer, tolerance) == Some(true) =>
            {
                (count, ends) = (count + 1, (found.end, wanted.end));
            }
            differing => break differing,
        }
    };
    let [printed, expected] = [output.text, answer.text].map(|text| shorten(&text, QUOTED_CHARACTERS));
    let within = tolerance.map(|tolerance| format!(" (within {tolerance})")).unwrap_or_default();
    let numbers = counted(count, "number");
    let message = match (found, wanted) {
        (Some(_), Some(_)) => format!("number {} of the output is {printed}; expected {expected}{within}", count + 1),
        (Some(_), None) => format!("{printed} is one number too many; expected {numbers}, and those in prompts count"),
        _ if count == 0 => format!("the output has no number; expected {expected}"),
        _ => format!("the output has only {numbers}; expected {expected} next"),
    };
    Ok(Ruling {
        actual: describe::excerpt_at(streams.output()?, found.map_or(ends.0, |number| number.start), found.is_some())?,
        expected: describe::excerpt_at(
            streams.uncoloured_answer()?,
            wanted.map_or(ends.1, |number| number.start),
            wanted.is_some(),
        )?,
        ..Ruling::new(Verdict::Wa, message)
    })
}
