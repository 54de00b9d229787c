//! Reads what a debug build says when it stops: the error, and the lines of the author's code that led to it.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::files::text;

const MOST_FRAMES_SHOWN: usize = 4;
const MOST_CHARACTERS: usize = 200;

/// Where a report starts, and what went wrong as its first group. A failed check is followed by the report of its
/// abort, so the earliest match counts.
const HEADLINES: [&str; 8] = [
    r"(?m)^(?:/\S+:\d+:\n)?In function:\n(?:.*\n)*?Error: ((?:.+\n)+)",
    r"(?m)^\S.*: runtime error: (.+)",
    r"(?m)^\S.*: (Assertion .* failed)",
    r"(?m)^.*(assertion .* failed: .+)",
    r"(?m)^terminate called after (throwing an instance of .+(?:\n +what.*)?)",
    r"(?m)^(?:=+\n|AddressSanitizer:DEADLYSIGNAL\n)*==\d+==ERROR: \w+Sanitizer: (.+?)(?: on | \(| 0x|: |$)",
    r"(?m)^thread .* panicked at .*\n(.+)",
    r"(?m)^thread .* has (overflowed its stack)",
];
/// The lines of a sanitizer's report that tell more than its headline.
const DETAILS: [&str; 6] =
    [" of size ", " is located ", " this variable", "allocated by thread", "freed by thread", "Hint: "];

pub struct Crash {
    /// Such as `heap-buffer-overflow at a.cpp:3`.
    pub headline: String,
    /// Standard error without the report's maps and its frames in libraries.
    pub stderr: String,
}

/// `sources` are the program's own files, without those that it includes.
pub fn read(stderr: &str, sources: &[String]) -> Option<Crash> {
    static PATTERNS: LazyLock<[Regex; 8]> =
        LazyLock::new(|| HEADLINES.map(|own| Regex::new(own).expect("the pattern is valid")));
    let found =
        PATTERNS.iter().filter_map(|own| own.captures(stderr)).min_by_key(|own| own.get(0).map(|all| all.start()))?;
    let (before, report) = stderr.split_at(found.get(0)?.start());
    let what = match found[1].split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('.') {
        "SEGV" | "BUS" => "invalid memory access".to_owned(),
        "FPE" => "division by zero".to_owned(),
        "ABRT" => "abort".to_owned(),
        what => text::shorten(what, MOST_CHARACTERS),
    };
    let mut places = report.lines().filter_map(place);
    let is_in_source =
        |place: &String| place.rsplit_once(':').is_some_and(|(file, _)| sources.iter().any(|own| own == file));
    let headline = match places.next() {
        Some(first) if !is_in_source(&first) => match places.find(is_in_source) {
            Some(caller) => format!("{what} at {first}, called from {caller}"),
            None => format!("{what} at {first}"),
        },
        Some(first) => format!("{what} at {first}"),
        None => what,
    };
    Some(Crash { headline: text::printable(&headline), stderr: format!("{before}{}", essentials(report)) })
}

/// The file and line that a frame or a headline names, unless that is in a library of the toolchain.
fn place(line: &str) -> Option<String> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:#\d+ |\s+at |thread .* panicked at )?(?:\./)*([^:]+:\d+)(?::\d+)?(?::?$|: runtime error: )")
            .expect("the pattern is valid")
    });
    let place = PLACE.captures(line)?.get(1)?.as_str();
    let of_libraries = [
        "/libsanitizer/",
        "sysdeps/",
        "csu/",
        "nptl/",
        "stdlib/",
        "assert/assert",
        "/libstdc++-v3/",
        "library/std/",
        "library/core/",
    ];
    (!place.starts_with('/') && !of_libraries.iter().any(|own| place.contains(own))).then(|| place.to_owned())
}

fn essentials(report: &str) -> String {
    let (mut kept, mut frames) = (Vec::<String>::new(), 0);
    for line in report.lines() {
        if DETAILS.iter().any(|own| line.contains(own)) {
            kept.push(line.trim().to_owned());
            frames = 0;
        } else if let Some(frame) = place(line).map(|place| format!("  at {place}"))
            && frames < MOST_FRAMES_SHOWN
            && kept.last() != Some(&frame)
        {
            kept.push(frame);
            frames += 1;
        }
    }
    kept.join("\n")
}
