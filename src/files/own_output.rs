//! Tells judgekit's own reports and feedback from other files, by how they start. A test holds the writers to this.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Regex, regex};

pub const HEAD_BYTES: u64 = 2 << 10;

const REPORT_STARTS: [&str; 6] = [
    r#"\A\{\s*"version": ?\d+,\s*"judgekit": ?""#,
    r"\A<!doctype html>(?s:.*)<title>judgekit",
    r#"\A<\?xml.*\s*<testsuites name="judgekit""#,
    r"\A\x{feff}?(name,(id,roster_name,team,)?verdict,score,max_score|kind,path,message)",
    r"\A## .*\n\n\d+ (cases?, [\d.]+ s, |problems?, [\d.]+ points\n)",
    r"\A.*: \d+ (cases?, [\d.]+ s, |problems?, [\d.]+ points\n)",
];

/// Empty unless it is a regular file that can be read.
pub fn head_of(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    }
    head
}

pub fn is_feedback(head: &[u8]) -> bool {
    regex!(r"\A.*: .*\n\nVerdict: [A-Z]{2,4}\b").is_match(&String::from_utf8_lossy(head))
}

pub fn is_report_or_feedback(head: &[u8]) -> bool {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&REPORT_STARTS.join("|")).expect("the pattern is valid"));
    is_feedback(head) || START.is_match(&String::from_utf8_lossy(head))
}
