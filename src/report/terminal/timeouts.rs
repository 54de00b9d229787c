//! Says in the summary of `grade` when `--max-timeouts` would have saved much time.

use std::io::{self, Write};

use crate::files::text::counted;
use crate::model::{CaseResult, Report, SubmissionReport, Verdict};
use crate::report::style;

const SUGGESTED: usize = 3;
/// The advice needs a saving of at least this share of the programs' time, and at least this many milliseconds.
const LEAST_SHARE: f64 = 0.25;
const LEAST_SAVING: f64 = 2000.0;

/// The cases that the flag would have skipped.
fn after_timeouts(submission: &SubmissionReport) -> &[CaseResult] {
    let mut timeouts = submission.cases.iter().enumerate().filter(|(_, case)| case.verdict == Verdict::Tle);
    timeouts.nth(SUGGESTED - 1).map_or(&[], |(index, _)| &submission.cases[index + 1..])
}

fn milliseconds<'a>(cases: impl Iterator<Item = &'a CaseResult>) -> f64 {
    cases.filter(|case| !case.reused).map(|case| case.wall_ms).sum()
}

pub fn write_advice(report: &Report, columns: usize, out: &mut dyn Write) -> io::Result<()> {
    let spent = milliseconds(report.submissions().flat_map(|submission| &submission.cases));
    let saved = milliseconds(report.submissions().flat_map(after_timeouts));
    if saved < LEAST_SAVING.max(spent * LEAST_SHARE) {
        return Ok(());
    }
    let is_passed = |case: &CaseResult| matches!(case.verdict, Verdict::Ac | Verdict::Pc);
    let cost = match report.submissions().flat_map(after_timeouts).filter(|case| is_passed(case)).count() {
        0 => String::new(),
        passed => {
            format!(". It would also have skipped {} that passed, which can lower scores.", counted(passed, "case"))
        }
    };
    let [saved, spent] = [saved, spent].map(|milliseconds| (milliseconds / 1000.0).round());
    let advice =
        format!("--max-timeouts {SUGGESTED} would have saved {saved} s of the {spent} s that programs ran{cost}");
    writeln!(out, "{}", style::wrap(&advice, columns, "  "))
}
