//! The verdict of one test, from its record or from how its run ended.

use std::time::Duration;

use anyhow::bail;
use regex::regex;

use super::results::{Record, Status};
use super::runner::{SuiteRunner, TestRun};
use crate::exec::Ending;
use crate::files::text;
use crate::judge::data::{Data, Defect};
use crate::judge::{failure, stderr};
use crate::model::{Case, CaseResult, Detail, Limits, Verdict, milliseconds, show_size, show_time};

const MESSAGE_CHARACTERS: usize = 200;
const LINE_CHARACTERS: usize = 200;
/// Of a long failure, this many lines are shown from each end.
const LINES_AT_EACH_END: usize = 12;

impl TestRun {
    /// A runner may report a test twice, and then the worse outcome counts.
    pub fn record_of(&self, case: &Case) -> Option<&Record> {
        let selector = &case.test.as_ref()?.selector;
        let records = self.results.records.iter().rev().filter(|record| record.test.selector == *selector);
        records.max_by_key(|record| record.status)
    }

    /// The least CPU time that a test can have taken. Most runners report time by the clock, which includes waiting.
    pub fn time_of(&self, record: &Record) -> Option<Duration> {
        let (reported, run) = (Duration::from_secs_f64(record.seconds?), &self.execution);
        let waited = if record.is_cpu_time { Duration::ZERO } else { run.wall.saturating_sub(run.cpu) };
        Some(reported.saturating_sub(waited).min(run.cpu))
    }
}

/// A test, and the run that is to decide it.
pub struct Outcome<'a> {
    pub runner: SuiteRunner<'a>,
    pub case: &'a Case,
    /// Those of the test, without the time for starting the run.
    pub limits: Limits,
    pub run: &'a TestRun,
    /// The run had no other test.
    pub is_alone: bool,
}

impl Outcome<'_> {
    pub fn result(&self) -> Result<CaseResult, Defect> {
        let Self { runner, case, limits, run, .. } = self;
        let (execution, record) = (&run.execution, run.record_of(case));
        let reported = record.and_then(|record| record.seconds).map(Duration::from_secs_f64);
        let (cpu, wall) = match reported {
            _ if runner.framework().runs_alone || record.is_none() => (execution.cpu, execution.wall),
            Some(time) => (time.min(execution.cpu), time),
            None => {
                let count = run.results.records.len() as u32;
                (execution.cpu / count, execution.wall / count)
            }
        };
        let mut detail = Detail::default();
        // Where each test is a program, its exit counts too, as it does when sanitizers or destructors fail.
        let is_unsound = runner.framework().runs_alone
            && (execution.cpu > limits.time || !execution.succeeded())
            && record.is_some_and(|record| record.status == Status::Passed);
        let (verdict, message) = match record.filter(|_| !is_unsound) {
            Some(record) if run.time_of(record).is_some_and(|time| time > limits.time) => {
                (Verdict::Tle, format!("took {:.3} s; the limit is {}", cpu.as_secs_f64(), show_time(limits.time)))
            }
            Some(record) => self.of_record(record, &mut detail)?,
            None => self.of_ending(&mut detail)?,
        };
        if verdict.is_failure() {
            failure::rule_out_full_disk(&runner.tools.builder, limits)?;
            failure::rule_out_machine(runner.program, execution.shortage.as_ref(), || message.clone())?;
        }
        Ok(CaseResult {
            name: case.name.clone(),
            verdict,
            cpu_ms: milliseconds(cpu),
            // A test that ran has taken some time.
            wall_ms: milliseconds(wall.max(Duration::from_micros(1))),
            memory_kib: execution.peak_memory >> 10,
            message,
            rerun: run.rerun,
            busy_machine: verdict == Verdict::Tle && execution.on_busy_machine,
            detail: (detail != Detail::default()).then(|| detail.into()),
            ..CaseResult::default()
        })
    }

    fn of_record(&self, record: &Record, detail: &mut Detail) -> anyhow::Result<(Verdict, String)> {
        let Self { runner, run, limits, .. } = self;
        let [message, whole] =
            [&record.message, &record.text].map(|text| runner.program.with_own_names(text, &run.execution));
        let is_crash = runner.framework().crash.as_ref().is_some_and(|pattern| pattern.is_match(&whole));
        let verdict = match record.status {
            Status::Passed => return Ok((Verdict::Ac, String::new())),
            Status::Skipped => return Ok((Verdict::Wa, "the test was skipped, so it earns nothing".into())),
            Status::Failed if !is_crash => Verdict::Wa,
            Status::Failed | Status::Crashed => Verdict::Re,
        };
        let summary = summary(&message, &whole);
        detail.assertion = Some(shortened(&whole)).filter(|text| !text.is_empty() && *text != summary);
        let printed = Some(record.output.trim_matches('\n')).filter(|output| !output.trim().is_empty());
        detail.show_actual(printed.and_then(|output| Data::of_text(output).shown()));
        if verdict == Verdict::Re {
            if let Some(advice) = runner.program.too_new_for_runtime(&whole, &runner.tools.builder.toolchains) {
                bail!("{advice}; the failure was: {summary}");
            }
            let mut signs = runner.program.language.iter().flat_map(|language| &language.out_of_memory);
            if signs.any(|sign| summary.contains(sign)) {
                return Ok((
                    Verdict::Mle,
                    format!("asked for more memory than the limit of {}", show_size(limits.memory)),
                ));
            }
        }
        Ok((verdict, summary))
    }

    /// For a test that the run did not finish.
    fn of_ending(&self, detail: &mut Detail) -> anyhow::Result<(Verdict, String)> {
        let Self { runner, run, limits, case, is_alone } = self;
        let execution = &run.execution;
        // The tests of a run that cannot be split share one limit, which the run was held to.
        let time = if *is_alone { limits.time + runner.startup() } else { Duration::MAX };
        let ended =
            failure::verdict(&runner.tools.builder, runner.program, &Limits { time, ..*limits }, execution, false)?;
        let (verdict, message) = ended.unwrap_or((Verdict::Re, execution.ending.to_string()));
        detail.stderr = stderr::excerpt(&runner.program.stderr_of(execution), stderr::LINES_SHOWN);
        let limit = show_time(limits.time);
        let message = match (verdict, &execution.ending) {
            (Verdict::Tle, _) if !is_alone => "the run of the tests ran out of time before this one ended".into(),
            (Verdict::Tle, Ending::IdleLimit) => message,
            (Verdict::Tle, _) => format!("did not end within the limit of {limit}"),
            (Verdict::Re, Ending::Exited(_)) if run.record_of(case).is_some() => format!("{message} after the test"),
            (Verdict::Re, Ending::Exited(_)) => {
                // A file that cannot be loaded is reported as one test, under a name of its own.
                let stray = run.results.records.iter().find(|record| record.status == Status::Crashed && !is_alone);
                detail.assertion =
                    stray.map(|record| shortened(&runner.program.with_own_names(&record.text, execution)));
                let cause = detail.stderr.as_deref().and_then(stderr::error_line).map(|line| format!(": {line}"));
                format!("the program exited before the test's end, with {message}{}", cause.unwrap_or_default())
            }
            _ => message,
        };
        Ok((verdict, message))
    }
}

/// One line that says what failed.
fn summary(message: &str, text: &str) -> String {
    // GoogleTest and Catch2 add lines that only name a place, or only say that something failed.
    let filler = regex!(r"^\s*(?:(?:at )?\S+:\d+:?|unknown file|FAILED:|Failed|Failure)?\s*$");
    let is_fuller = !message.contains('\n') && text.trim_start().starts_with("FAILED:");
    let source = if message.trim().is_empty() || is_fuller { text } else { message };
    let words: Vec<_> =
        source.lines().filter(|line| !filler.is_match(line)).take(6).flat_map(str::split_whitespace).collect();
    match words.is_empty() {
        true => "the test failed".into(),
        false => text::shorten(&text::printable(&words.join(" ")), MESSAGE_CHARACTERS),
    }
}

/// The text of a failure, safe to print, and without its middle if it is long.
fn shortened(text: &str) -> String {
    let lines = text.trim_end().lines().filter(|line| !line.trim().is_empty() && line.trim() != "FAILED:");
    let mut lines: Vec<_> = lines.map(|line| text::shorten(&text::printable(line), LINE_CHARACTERS)).collect();
    if lines.len() > 2 * LINES_AT_EACH_END + 1 {
        lines.splice(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END, ["...".to_owned()]);
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_has_the_values_and_no_place() {
        for (message, text, expected) in [
            ("zero is neutral\nassert 3 == 0", "t.py:3: in f", "zero is neutral assert 3 == 0"),
            (
                "t.cpp:4\nExpected equality:\n  add(1, 2)\n    Which is: 4\n  3",
                "",
                "Expected equality: add(1, 2) Which is: 4 3",
            ),
            (
                "a == 3",
                "\nFAILED:\n  CHECK( a == 3 )\nwith expansion:\n  4 == 3\nat t.cpp:4\n",
                "CHECK( a == 3 ) with expansion: 4 == 3",
            ),
            ("", "\x1b[31mno", "\\x1B[31mno"),
            ("", "", "the test failed"),
        ] {
            assert_eq!(summary(message, text), expected);
        }
    }
}
