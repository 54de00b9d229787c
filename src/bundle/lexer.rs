//! Cuts code into words, texts, marks and comments, so that a comment or a text is never taken for code.

use crate::language::{Language, Naming};

const MAX_TEMPLATE_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// A literal, without its quotes.
    Text(&'a str),
    Mark(char),
    Comment,
}

#[derive(Clone, Copy)]
struct Syntax<'a> {
    line_comment: &'a str,
    /// Kotlin nests its comments, has code inside its texts, and puts names in backticks.
    is_kotlin: bool,
}

impl Syntax<'_> {
    fn comment_length(self, rest: &str) -> Option<usize> {
        if rest.starts_with(self.line_comment) {
            return Some(rest.find('\n').unwrap_or(rest.len()));
        }
        let inside = rest.strip_prefix("/*").filter(|_| self.line_comment == "//")?.as_bytes();
        let (mut index, mut depth) = (0, 1);
        while index < inside.len() && depth > 0 {
            let is_at = |mark| inside[index..].starts_with(mark);
            let change = if is_at(b"*/") { -1 } else { i32::from(self.is_kotlin && is_at(b"/*")) };
            depth += change;
            index += if change == 0 { 1 } else { 2 };
        }
        Some(index + 2)
    }

    /// A quote that is not closed, as in Rust's `'a`, reaches to the end of its line.
    fn text_length(self, rest: &str, depth: usize) -> Option<usize> {
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote))?;
        let is_at = |index: usize, mark: &str| rest.as_bytes()[index..].starts_with(mark.as_bytes());
        let is_raw = self.is_kotlin && quote.len() == 3;
        let (mut index, mut braces) = (quote.len(), 0);
        while index < rest.len() && (quote.len() == 3 || braces > 0 || !is_at(index, "\n")) {
            if braces > 0 {
                braces += i32::from(is_at(index, "{")) - i32::from(is_at(index, "}"));
                let inner = rest.get(index..).filter(|_| depth < MAX_TEMPLATE_DEPTH);
                index += inner.and_then(|inner| self.text_length(inner, depth + 1)).unwrap_or(1);
            } else if self.is_kotlin && quote != "'" && is_at(index, "${") {
                (index, braces) = (index + 2, 1);
            } else if is_at(index, quote) && !(is_raw && is_at(index, "\"\"\"\"")) {
                return Some(index + quote.len());
            } else {
                index += if is_at(index, "\\") && !is_raw { 2 } else { 1 };
            }
        }
        Some(index.min(rest.len()))
    }
}

/// Each token with the text that it covers. Code without a language is a Makefile or a shell line.
pub fn tokens<'a>(mut rest: &'a str, language: Option<&'a Language>) -> impl Iterator<Item = (Token<'a>, &'a str)> {
    let syntax = Syntax {
        line_comment: language.map_or("#", Language::line_comment),
        is_kotlin: language.is_some_and(|language| language.naming == Naming::Kotlin),
    };
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut is_after_space = true;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        // A shell has `$#`, which starts no comment.
        let comment = if first != '#' || is_after_space { syntax.comment_length(rest) } else { None };
        let (token, length) = if let Some(length) = comment {
            (Token::Comment, length)
        } else if let Some(length) = syntax.text_length(rest, 0) {
            (Token::Text(rest[..length].trim_matches(first)), length)
        } else if let Some((name, _)) =
            rest.strip_prefix('`').filter(|_| syntax.is_kotlin).and_then(|name| name.split_once('`'))
        {
            (Token::Word(name), name.len() + 2)
        } else if is_in_word(first) {
            let length = rest.find(|character| !is_in_word(character) && character != '$').unwrap_or(rest.len());
            (Token::Word(&rest[..length]), length)
        } else {
            (Token::Mark(first), first.len_utf8())
        };
        let span;
        ((span, rest), is_after_space) = (rest.split_at(length), first.is_whitespace());
        Some((token, span))
    })
}
