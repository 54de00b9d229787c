//! Reads what a debug build says when it stops: the error, and the lines of the author's code that led to it.

use std::sync::LazyLock;

use regex::{Regex, regex};

use crate::files::text;

const MOST_FRAMES_SHOWN: usize = 4;
const MOST_CHARACTERS: usize = 200;

/// How a report starts, and what to call its error. A failed check is followed by the report of its abort, so the
/// earliest match counts.
const HEADLINES: [(&str, &str); 8] = [
    (r"(?m)^(?:/\S+:\d+:\n)?In function:\n(?:.*\n)*?Error: ((?:.+\n)+)", "$1"),
    (r"(?m)^\S.*: runtime error: (.+)", "$1"),
    (r"(?m)^\S.*: Assertion (.*) failed", "the assertion $1 failed"),
    (r"(?m)^\S.*: assertion .* failed: (.+)", "$1"),
    (r"(?m)^terminate called after throwing an instance of '(.+)'(?:\n +what\(\)(.*))?", "uncaught $1$2"),
    (r"(?m)^(?:=+\n|AddressSanitizer:DEADLYSIGNAL\n)*==\d+==ERROR: \w+Sanitizer: (.+?)(?: on | \(| 0x|: |$)", "$1"),
    (r"(?m)^thread .* panicked at .*\n(.+)", "$1"),
    (r"(?m)^thread .* has overflowed its stack", "stack overflow"),
];
/// The lines of a sanitizer's report that tell more than its headline.
const DETAILS: [&str; 6] =
    [" of size ", " is located ", " this variable", "allocated by thread", "freed by thread", "Hint: "];

pub struct Crash {
    /// The error and its place, such as `heap-buffer-overflow at a.cpp:3`.
    pub headline: String,
    /// The headline with the place first.
    pub brief: String,
    /// Standard error without the report's maps and its frames in libraries.
    pub stderr: String,
}

/// `sources` are the program's own files, without those that it includes.
pub fn read(stderr: &str, sources: &[String]) -> Option<Crash> {
    static PATTERNS: LazyLock<[(Regex, &str); 8]> =
        LazyLock::new(|| HEADLINES.map(|(regex, name)| (Regex::new(regex).expect("the pattern is valid"), name)));
    let matches = PATTERNS.iter().filter_map(|(pattern, name)| Some((pattern.captures(stderr)?, name)));
    let (found, name) = matches.min_by_key(|(found, _)| found.get(0).map(|all| all.start()))?;
    let ((before, report), mut what) = (stderr.split_at(found.get(0)?.start()), String::new());
    found.expand(name, &mut what);
    let what = match what.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('.') {
        "SEGV" | "BUS" => "invalid memory access".to_owned(),
        "FPE" => "division by zero".to_owned(),
        "ABRT" => "abort".to_owned(),
        what => text::shorten(what, MOST_CHARACTERS),
    };
    let places: Vec<_> = report.lines().filter_map(place).collect();
    let is_in_source =
        |place: &&String| place.rsplit_once(':').is_some_and(|(file, _)| sources.iter().any(|source| source == file));
    let (first, in_source) = (places.first(), places.iter().find(is_in_source));
    let mut headline = what.clone();
    headline.extend(first.map(|place| format!(" at {place}")));
    headline.extend(in_source.filter(|_| in_source != first).map(|place| format!(", called from {place}")));
    let brief = in_source.or(first).map_or(what.clone(), |place| format!("{place}: {what}"));
    let lines = before.trim_end().lines().map(str::to_owned).chain(essentials(report));
    let [headline, brief] = [headline, brief].map(|line| text::printable(&line));
    Some(Crash { headline, brief, stderr: lines.collect::<Vec<_>>().join("\n") })
}

/// The file and line that a frame or a headline names, unless that is in a library of the toolchain.
fn place(line: &str) -> Option<String> {
    let place_pattern =
        regex!(r"^(?:#\d+ |\s+at |thread .* panicked at )?(?:\./)*([^:]+:\d+)(?::\d+)?(?::?$|: runtime error: )");
    let place = place_pattern.captures(line)?.get(1)?.as_str();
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
    (!place.starts_with('/') && !of_libraries.iter().any(|part| place.contains(part))).then(|| place.to_owned())
}

fn essentials(report: &str) -> Vec<String> {
    let (mut kept, mut frames) = (Vec::<String>::new(), 0);
    for line in report.lines() {
        if DETAILS.iter().any(|detail| line.contains(detail)) {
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
    // A lone frame is left out, as the headline names it already.
    if kept.len() > 1 { kept } else { Vec::new() }
}
