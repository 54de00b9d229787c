//! A compile error without what it quotes of the problem's code, which may hold the calls of hidden cases.

use std::collections::HashSet;

use regex::{Captures, regex};

/// Removes white space, since compilers turn tabs into spaces when they quote a line.
fn squeezed(line: &str) -> String {
    line.split_whitespace().collect()
}

/// `provided` is the problem's code, and `student` is the student's.
pub fn without_provided(message: &str, provided: &str, student: &str) -> String {
    // GCC, Clang and rustc put this before a line that they quote.
    let gutter_pattern = regex!(r"^\s*\d*\s*\|");
    // This matches a text in quotes, or a number with what stands before it.
    let literal_pattern = regex!(r#""(?:\\.|[^"\\\n])+"|([A-Za-z_:]?)(\d[\d.]*\d)"#);
    let student_lines: HashSet<_> = student.lines().map(squeezed).collect();
    let secret_lines: Vec<_> = provided.lines().map(squeezed).filter(|line| !student_lines.contains(line)).collect();
    let is_quote = |line: &str| {
        let text = squeezed(&gutter_pattern.replace(line, ""));
        // A long line is shown in part.
        let part = text.trim_matches('.');
        let is_cut = part.len() < text.len() && part.len() > 20;
        !text.is_empty() && secret_lines.iter().any(|secret| *secret == text || (is_cut && secret.contains(part)))
    };
    let hide_literal = |found: &Captures| {
        // After a letter or a colon, a number is part of a name or a place.
        let is_literal = found.get(1).is_none_or(|before| before.as_str().is_empty());
        if is_literal && provided.contains(&found[0]) && !student.contains(&found[0]) {
            "...".into()
        } else {
            found[0].to_owned()
        }
    };
    let (mut kept, mut is_below_quote) = (Vec::new(), false);
    for line in message.lines() {
        // The lines below a quote point into it, and may suggest how to rewrite it.
        let is_remark = line.trim_start().starts_with(['|', '^', '~']);
        is_below_quote = is_quote(line) || (is_below_quote && is_remark);
        if !is_below_quote {
            let (gutter, rest) = line.split_at(gutter_pattern.find(line).map_or(0, |found| found.end()));
            kept.push(format!("{gutter}{}", literal_pattern.replace_all(rest, hide_literal)));
        }
    }
    kept.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_stays_and_the_drivers_lines_and_values_go() {
        let (driver, student) = ("int main() {\n\tcheck(add(70707, \"pear\"));\n}", "int add(int a) {\n  return 12\n}");
        for (message, expected) in [
            (
                "d.cpp:2:12: error: too many arguments\n    \
                 2 |         check(add(70707, \"pear\"));\n      |    ~~^~~\n\
                 a.h:1:5: note: declared here\n    1 | int add(int a) {\n      |     ^~~",
                "d.cpp:2:12: error: too many arguments\n\
                 a.h:1:5: note: declared here\n    1 | int add(int a) {\n      |     ^~~",
            ),
            (
                "D.java:2: error: no add\n    check(add(70707, \"pear\"));\n      ^\n  symbol: add",
                "D.java:2: error: no add\n  symbol: add",
            ),
            (
                "d.cpp:2: error: could not convert '70707' or '\"pear\"' to 12",
                "d.cpp:2: error: could not convert '...' or '...' to 12",
            ),
        ] {
            assert_eq!(without_provided(message, driver, student), expected);
        }
    }
}
