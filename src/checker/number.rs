//! Reads a decimal number of any length a byte at a time. `nan`, `inf` and hexadecimal are not numbers.

use std::fmt::Write;

/// Later digits cannot change how a double is rounded, beyond whether any is nonzero.
const KEPT_DIGITS: usize = 800;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Start,
    Whole,
    Fraction,
    ExponentStart,
    ExponentSign,
    Exponent,
    Invalid,
}

#[derive(Default)]
pub struct Number {
    state: State,
    is_negative: bool,
    has_digit: bool,
    /// Without leading zeros.
    digits: String,
    /// The power of ten of the last kept digit, before the exponent.
    scale: i64,
    dropped_nonzero: bool,
    exponent: i64,
    exponent_is_negative: bool,
}

impl Number {
    /// Keeps the allocation.
    pub fn clear(&mut self) {
        self.digits.clear();
        *self = Self { digits: std::mem::take(&mut self.digits), ..Self::default() };
    }

    /// Returns whether this can still become a number.
    pub fn push(&mut self, byte: u8) -> bool {
        use State::*;
        self.state = match (self.state, byte) {
            (Start, b'+' | b'-') => {
                self.is_negative = byte == b'-';
                Whole
            }
            (Start | Whole, b'0'..=b'9') => {
                self.push_digit(byte);
                Whole
            }
            (Start | Whole, b'.') => Fraction,
            (Fraction, b'0'..=b'9') => {
                self.push_digit(byte);
                self.scale -= 1;
                Fraction
            }
            (Whole | Fraction, b'e' | b'E') => ExponentStart,
            (ExponentStart, b'+' | b'-') => {
                self.exponent_is_negative = byte == b'-';
                ExponentSign
            }
            (ExponentStart | ExponentSign | Exponent, b'0'..=b'9') => {
                self.exponent = self.exponent.saturating_mul(10).saturating_add(i64::from(byte - b'0'));
                Exponent
            }
            _ => Invalid,
        };
        self.state != Invalid
    }

    fn push_digit(&mut self, digit: u8) {
        self.has_digit = true;
        if self.digits.len() == KEPT_DIGITS {
            self.scale += 1;
            self.dropped_nonzero |= digit != b'0';
        } else if digit != b'0' || !self.digits.is_empty() {
            self.digits.push(char::from(digit));
        }
    }

    /// Its sign, digits and power of ten, which are the same for `3`, `03` and `3.0`. `None` if it is too long for that.
    pub fn exactly(&self) -> Option<(bool, &str, i64)> {
        let digits = self.digits.trim_end_matches('0');
        let power = self.power().saturating_add((self.digits.len() - digits.len()) as i64);
        let exact = if digits.is_empty() { (false, "", 0) } else { (self.is_negative, digits, power) };
        (!self.dropped_nonzero).then_some(exact)
    }

    fn power(&self) -> i64 {
        self.scale.saturating_add(if self.exponent_is_negative { -self.exponent } else { self.exponent })
    }

    /// `None` for text, and for a number too large for a double. Clear it before the next use.
    pub fn value(&mut self) -> Option<f64> {
        if !self.has_digit || !matches!(self.state, State::Whole | State::Fraction | State::Exponent) {
            return None;
        }
        let power = self.power();
        write!(self.digits, ".{}e{power}", u8::from(self.dropped_nonzero)).ok()?;
        let size = self.digits.parse::<f64>().ok().filter(|size| size.is_finite())?;
        Some(if self.is_negative { -size } else { size })
    }
}
