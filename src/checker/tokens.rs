//! Comparing token by token, by the rules of the Kattis default validator.

use std::io;

use super::cursor::{Cursor, Pair, is_space, skip_together};
use super::number::Number;
use super::streams::{Difference, Fault};
use crate::model::TokenRules;

#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Free,
    SameLines,
    Exact,
}

/// The first difference in the tokens or, if they all agree, the first in the spacing.
pub fn compare((mut output, mut answer): Pair, rules: TokenRules, spacing: Spacing) -> io::Result<Option<Difference>> {
    let has_tolerance = rules.absolute_tolerance.or(rules.relative_tolerance).is_some();
    let mut numbers = has_tolerance.then(|| (Number::default(), Number::default()));
    let mut misspaced = None;
    loop {
        skip_together(&mut output, &mut answer, |found, wanted| found == wanted && is_space(wanted))?;
        let gap = Difference::here(Fault::Spacing, &output, &answer);
        let (found_breaks, wanted_breaks) = (skip_spaces(&mut output)?, skip_spaces(&mut answer)?);
        let (has_found, has_wanted) = (output.peek()?.is_some(), answer.peek()?.is_some());
        let gap_differs = match spacing {
            Spacing::Free => false,
            Spacing::SameLines => has_wanted && found_breaks != wanted_breaks,
            Spacing::Exact => (output.offset(), answer.offset()) != (gap.output, gap.answer),
        };
        if gap_differs {
            misspaced.get_or_insert(gap);
        }
        let difference = match (has_found, has_wanted) {
            (false, false) => return Ok(misspaced),
            (false, true) => Some(Difference::here(Fault::MissingToken, &output, &answer)),
            (true, false) => Some(Difference::here(Fault::ExtraToken, &output, &answer)),
            (true, true) => match &mut numbers {
                Some(numbers) => compare_number(&mut output, &mut answer, rules, numbers)?,
                None => compare_text(&mut output, &mut answer, rules, |_| {})?,
            },
        };
        if difference.is_some() {
            return Ok(difference);
        }
    }
}

/// Returns how many line breaks it passed.
fn skip_spaces(stream: &mut Cursor) -> io::Result<u64> {
    let mut breaks = 0;
    stream.skip_while(|byte| {
        breaks += u64::from(byte == b'\n');
        is_space(byte)
    })?;
    Ok(breaks)
}

/// Passes what two tokens start with in common, showing each such byte to `shared`.
fn compare_text(
    output: &mut Cursor,
    answer: &mut Cursor,
    rules: TokenRules,
    mut shared: impl FnMut(u8),
) -> io::Result<Option<Difference>> {
    skip_together(output, answer, |found, wanted| {
        let agree =
            !is_space(wanted) && (found == wanted || (rules.ignore_case && found.eq_ignore_ascii_case(&wanted)));
        if agree {
            shared(wanted);
        }
        agree
    })?;
    let both_ended = output.peek()?.is_none_or(is_space) && answer.peek()?.is_none_or(is_space);
    Ok((!both_ended).then(|| Difference::here(Fault::WrongToken, output, answer)))
}

fn compare_number(
    output: &mut Cursor,
    answer: &mut Cursor,
    rules: TokenRules,
    (found, wanted): &mut (Number, Number),
) -> io::Result<Option<Difference>> {
    found.clear();
    wanted.clear();
    let difference = compare_text(output, answer, rules, |byte| {
        found.push(byte);
        wanted.push(byte);
    })?;
    if difference.is_none() {
        return Ok(None);
    }
    let (Some(found), Some(wanted)) = (finish(output, found)?, finish(answer, wanted)?) else { return Ok(difference) };
    let error = (found - wanted).abs();
    let is_close = rules.absolute_tolerance.is_some_and(|tolerance| error <= tolerance)
        || rules.relative_tolerance.is_some_and(|tolerance| error <= tolerance * wanted.abs());
    Ok(if is_close { None } else { difference })
}

fn finish(stream: &mut Cursor, number: &mut Number) -> io::Result<Option<f64>> {
    stream.skip_while(|byte| !is_space(byte) && number.push(byte))?;
    Ok(number.value())
}
