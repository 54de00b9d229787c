//! Finds the settings that would have accepted a failed case, for advice to the staff.

use crate::judge::case::checking::Expected;
use crate::judge::data::{Data, Output};
use crate::judge::tools::Tools;
use crate::model::{Comparison, Leniency};

/// Prompts and letter case are matters of small outputs, and each try reads both texts again.
const MAX_BYTES: u64 = 64 << 10;
/// Test frameworks and runtimes report a failure with one of these words.
const FAILURE_WORDS: [&str; 6] = ["fail", "error", "assert", "exception", "panic", "not ok"];

/// Whether the program says that something failed, or its exit code is all that the case has to go by.
fn reports_failure(expected: &Expected, output: &Output, stderr: &str) -> bool {
    let lower = |data: &Data| String::from_utf8_lossy(&data.bytes(MAX_BYTES).unwrap_or_default()).to_lowercase();
    let wanted: String = [&expected.answer].into_iter().chain(&expected.stderr).map(lower).collect();
    let printed = lower(&output.text) + &stderr.to_lowercase();
    (!expected.allows(output.exit_code) && wanted.trim().is_empty())
        || FAILURE_WORDS.iter().any(|word| printed.matches(word).count() > wanted.matches(word).count())
}

/// The ways to compare that accept what was printed, whatever the exit code. None may forgive a failed test.
pub fn accepting(tools: &Tools, expected: &Expected, output: &Output, stderr: &str) -> Vec<Leniency> {
    // A case that has its own checker is not changed by the settings that this suggests.
    let is_beyond_settings =
        !expected.case.writes.is_empty() || (expected.case.is_stated && expected.case.checker.is_some());
    if is_beyond_settings || expected.case.lacks_output() || reports_failure(expected, output, stderr) {
        return Vec::new();
    }
    let Some(stated) = tools.problem.checker_of(expected.case).comparison() else { return Vec::new() };
    let in_memory = |data: &Data| Data::Bytes(data.bytes(MAX_BYTES)?.into()).without_ignored_lines(tools.problem).ok();
    let stderr_pair = expected.stderr.iter().map(|answer| (&output.stderr, answer));
    let streams = [(&output.text, &expected.answer)].into_iter().chain(stderr_pair);
    let pairs = streams.map(|(output, answer)| Some((in_memory(output)?, in_memory(answer)?)));
    let Some(pairs) = pairs.collect::<Option<Vec<_>>>() else { return Vec::new() };
    let accepts = |leniency: &Leniency| {
        let (comparison, ignore_case) = (leniency.comparison(), leniency.ignores_case() || tools.problem.ignore_case);
        let used = comparison.unwrap_or(stated);
        let passes = |output: &Data, answer: &Data| output.passes_for(answer, used, ignore_case);
        // Another comparison must still read something in the answer.
        let is_sound = |(output, answer): &(Data, Data)| match answer.is_blank() {
            true => output.is_blank(),
            false => stated != Comparison::Regex && !passes(&Data::Bytes(b"?"[..].into()), answer),
        };
        pairs.iter().all(|pair| passes(&pair.0, &pair.1) && (comparison.is_none() || is_sound(pair)))
    };
    Leniency::ALL.into_iter().filter(accepts).collect()
}
