//! The lines of standard error that tell why a program failed.

use regex::regex;

use crate::files::text;

pub const LINES_SHOWN: usize = 8;
const LINE_CHARACTERS: usize = 150;
const CUT: &str = "...";
/// The lines after a sanitizer's headline give the kind of access and the innermost frames.
const LINES_AFTER_SANITIZER: usize = 4;
const LINES_AFTER_HEADLINE: usize = 1;

/// Most runtimes say what happened first, and may go on for pages. Python says it last.
fn is_headline(line: &str) -> bool {
    let is_exception = |(name, _): (&str, &str)| name.ends_with("Error") && !name.contains(' ');
    ["panic: ", "fatal error: ", "Exception in thread "].iter().any(|start| line.starts_with(start))
        || line.contains(" panicked at ")
        || line.contains(": runtime error: ")
        || line.split_once(": ").is_some_and(is_exception)
}

/// Valgrind's findings, and Python's report of a crash, go on with the innermost frames.
fn starts_trace(line: &str) -> bool {
    regex!(r"^==\d+== (?:Invalid |Mismatched |\S.* uninitialised |\d.* in loss record )|^Fatal Python error")
        .is_match(line)
}

fn is_frame(line: &str) -> bool {
    line.starts_with("\tat ") || line.starts_with("    at ")
}

/// The places of the lines to show, in order.
fn chosen(lines: &[&str], most: usize) -> Vec<usize> {
    let of_sanitizer = |mark| lines.iter().position(|line| line.contains(mark) && line.contains("Sanitizer"));
    let of_other = || lines.iter().position(|line| starts_trace(line));
    if let Some(headline) = of_sanitizer("ERROR: ").or(of_sanitizer("WARNING: ")).or_else(of_other) {
        // What follows the summary is a map of memory, and its legend.
        let end = lines.len().min(headline + 1 + LINES_AFTER_SANITIZER);
        return (headline..end).chain(of_sanitizer("SUMMARY: ").filter(|summary| *summary >= end)).collect();
    }
    let repeats_frames = |index: usize| index >= 2 && lines[index - 2..=index].iter().all(|line| is_frame(line));
    let mut end: Vec<_> = (0..lines.len()).rev().filter(|&index| !repeats_frames(index)).take(most).collect();
    end.reverse();
    let headline = lines.iter().rposition(|line| is_headline(line));
    let start = headline.map(|headline| headline..(headline + 1 + LINES_AFTER_HEADLINE).min(end[0]));
    start.into_iter().flatten().chain(end).collect()
}

/// The telling lines, made safe to print, with a mark where lines are left out before one that is shown.
pub fn excerpt(stderr: &str, most_lines: usize) -> Option<String> {
    let lines: Vec<_> = stderr.trim_end().lines().collect();
    let (mut shown, mut next) = (Vec::new(), 0);
    for index in chosen(&lines, most_lines) {
        shown.extend((index > next).then(|| CUT.to_owned()));
        shown.push(text::shorten(&text::printable(lines[index]), LINE_CHARACTERS));
        next = index + 1;
    }
    (!shown.is_empty()).then(|| shown.join("\n"))
}

/// The line of an excerpt that names the error. A trace ends in frames, and an exception may only wrap its cause.
pub fn error_line(excerpt: &str) -> Option<&str> {
    let lines: Vec<_> = excerpt.lines().filter(|line| !line.trim().is_empty() && *line != CUT).collect();
    let cause = lines.iter().rev().find_map(|line| line.strip_prefix("Caused by: "));
    let headline = || {
        let index = lines.iter().rposition(|line| is_headline(line) || line.contains("Exception: "))?;
        // Rust names the place first, and the error on the next line.
        lines.get(index + usize::from(lines[index].ends_with(':')))
    };
    let last_unindented = || lines.iter().rfind(|line| !line.starts_with([' ', '\t']) || line.contains("what():"));
    cause.or_else(|| headline().or_else(last_unindented).or(lines.last()).copied()).map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_is_found_in_each_runtimes_trace() {
        for (trace, error) in [
            ("Traceback (most recent call last):|  File a.py|KeyError: 3", "KeyError: 3"),
            ("Traceback (most recent call last):|  File a.py|EOFError", "EOFError"),
            ("Exception in thread \"main\" E|    at f|Caused by: F: x|    at g|    ... 1 more", "F: x"),
            ("Exception in thread \"main\" E|    at f", "Exception in thread \"main\" E"),
            ("a.js:1|Error: ENOENT|    at f|...|}||Node.js v20", "Error: ENOENT"),
            ("panic: no file||goroutine 1|main.main()|    a.go:3", "panic: no file"),
            ("thread 'main' panicked at a.rs:1:5:|no file|note: run with", "no file"),
            ("terminate called after throwing|  what():  stoi", "what():  stoi"),
            ("a.rb:1:in `read': No such file|    from a.rb:1", "a.rb:1:in `read': No such file"),
            ("Unhandled Exception:|System.IO.IOException: x|  at Main", "System.IO.IOException: x"),
        ] {
            assert_eq!(error_line(&trace.replace('|', "\n")), Some(error));
        }
    }

    #[test]
    fn the_line_that_says_what_happened_is_kept_and_cuts_are_marked() {
        let noise = |line: &str| format!("{line}\n").repeat(30);
        let address = format!(
            "====\n==3==ERROR: AddressSanitizer: heap-buffer-overflow\nREAD\n#0\n#1\n#2\n#3\n\
             SUMMARY: AddressSanitizer: a.c:4\n{}",
            noise("fa fa")
        );
        let go = format!("panic: index out of range\n\n{}", noise("main.f()"));
        let java = format!("Exception in thread \"main\" E\n{}Caused by: F\n", noise("\tat f"));
        let python = format!("{}KeyError: 3\n", noise("  File a.py"));
        for (stderr, expected) in [
            (
                address,
                "...|==3==ERROR: AddressSanitizer: heap-buffer-overflow|READ|#0|#1|#2|...|\
                 SUMMARY: AddressSanitizer: a.c:4"
                    .to_owned(),
            ),
            (
                format!("==3== Memcheck\n==3== 4 bytes are definitely lost in loss record 1\n{}", noise("by f")),
                format!("...|==3== 4 bytes are definitely lost in loss record 1{}", "|by f".repeat(4)),
            ),
            (go, format!("panic: index out of range||...{}", "|main.f()".repeat(8))),
            (java, "Exception in thread \"main\" E|    at f|    at f|...|Caused by: F".into()),
            (python, format!("...{}|KeyError: 3", "|  File a.py".repeat(7))),
        ] {
            assert_eq!(excerpt(&stderr, LINES_SHOWN).unwrap().replace('\n', "|"), expected);
        }
        assert_eq!(excerpt(" \n", LINES_SHOWN), None);
    }
}
