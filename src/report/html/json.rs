//! JSON that is safe inside a script element.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

pub fn write_json(value: &impl Serialize, out: impl Write) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, WithoutMarkup))?)
}

/// JSON without a `<` that could start a tag or a comment, and so end a script element or change how it is read.
struct WithoutMarkup;

impl Formatter for WithoutMarkup {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        for (index, piece) in fragment.split('<').enumerate() {
            if index > 0 {
                let is_markup = piece.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c));
                out.write_all(if is_markup { br"\u003c" } else { b"<" })?;
            }
            out.write_all(piece.as_bytes())?;
        }
        Ok(())
    }
}
