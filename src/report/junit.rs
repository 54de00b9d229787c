//! JUnit XML. For `check`, a test is a labelled submission; otherwise it is a case.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Property, TestCase, TestCaseStatus, TestSuite};

use super::markdown::explained;
use super::terminal::failure;
use crate::files::text::printable;
use crate::model::{Command, Finding, ProblemReport, Report, Severity, SubmissionReport, Verdict};

const MOST_FAILURES_EXPLAINED: usize = 3;

fn test(class: &str, name: &str, verdict: Verdict, message: &str, description: &str) -> TestCase {
    let mut status = match verdict {
        Verdict::Ac => TestCaseStatus::success(),
        Verdict::Skip => TestCaseStatus::skipped(),
        Verdict::Je => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_type(verdict.code()).set_message(printable(&format!("{verdict}: {message}")));
    if !description.is_empty() {
        status.set_description(printable(description));
    }
    let mut test = TestCase::new(printable(name), status);
    test.set_classname(printable(class));
    test
}

fn by_case(problem: &ProblemReport, submission: &SubmissionReport) -> io::Result<TestSuite> {
    let name = format!("{}/{}", problem.name, submission.name);
    let mut suite = TestSuite::new(printable(&name));
    suite.add_properties(submission.entry.iter().map(|entry| Property::new("entry", printable(entry))));
    if submission.cases.is_empty() || submission.withheld.is_some() {
        let test = test(&name, &submission.name, submission.verdict, submission.reason(), &submission.message);
        suite.add_test_case(test);
    }
    // A failure that is in doubt must not reach CI as the program's.
    for (case, result) in problem.cases.iter().zip(&submission.cases).filter(|_| submission.withheld.is_none()) {
        let description = if result.verdict.is_failure() { explained(case, result)? } else { String::new() };
        let mut test = test(&name, &case.name, result.verdict, &result.message, &description);
        test.set_time(Duration::try_from_secs_f64(result.cpu_ms / 1000.0).unwrap_or_default());
        suite.add_test_case(test);
    }
    Ok(suite)
}

fn first_failures(problem: &ProblemReport, submission: &SubmissionReport) -> io::Result<String> {
    let failures = problem.cases.iter().zip(&submission.cases).filter(|(_, result)| result.verdict.is_failure());
    let mut text = if submission.cases.is_empty() { submission.message.clone() } else { String::new() };
    for (case, result) in failure::worth_explaining(failures.collect(), MOST_FAILURES_EXPLAINED) {
        text += &explained(case, result)?;
    }
    Ok(text)
}

fn about_problem(report: &Report, problem: &ProblemReport) -> io::Result<TestSuite> {
    let mut suite = TestSuite::new(printable(&problem.name));
    let failing = problem.findings.iter().filter(|finding| report.fails_on(finding));
    for finding in failing.clone() {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        // Many viewers show only the body.
        let sentence = finding.sentence();
        let culprit = problem.submissions.iter().find(|submission| submission.path == finding.path);
        let failures = culprit.map(|row| first_failures(problem, row)).transpose()?.unwrap_or_default();
        let body = format!("{sentence}\n\n{failures}");
        status.set_type(finding.kind.name()).set_message(printable(&sentence));
        status.set_description(printable(body.trim_end()));
        let mut test = TestCase::new(printable(&format!("{}: {}", finding.kind.name(), finding.path)), status);
        test.set_classname(printable(&problem.name));
        suite.add_test_case(test);
    }
    if failing.count() == 0 {
        suite.add_test_case(test(&problem.name, "cases", Verdict::Ac, "", ""));
    }
    // A submission that goes against its label is among the findings already.
    for submission in
        problem.submissions.iter().filter(|s| report.command == Command::Check && s.as_labelled != Some(false))
    {
        let verdict = match submission.as_labelled {
            Some(_) => Verdict::Ac,
            None if submission.verdict == Verdict::Je => Verdict::Je,
            None => Verdict::Skip,
        };
        let body = if verdict == Verdict::Je { &submission.message } else { "" };
        let mut test = test(&problem.name, &submission.name, verdict, submission.reason(), body);
        test.add_properties(submission.telling_entry().map(|entry| Property::new("entry", printable(entry))));
        suite.add_test_case(test);
    }
    let warnings: Vec<_> =
        problem.findings.iter().filter(|f| f.severity == Severity::Warning).map(Finding::sentence).collect();
    if !warnings.is_empty() {
        suite.set_system_err(printable(&warnings.join("\n")));
    }
    Ok(suite)
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut junit = quick_junit::Report::new("judgekit");
    for problem in &report.problems {
        let is_by_case = report.command != Command::Check && !problem.submissions.is_empty();
        if !is_by_case || problem.findings.iter().any(|finding| report.fails_on(finding)) {
            junit.add_test_suite(about_problem(report, problem)?);
        }
        for submission in if is_by_case { &problem.submissions[..] } else { &[] } {
            junit.add_test_suite(by_case(problem, submission)?);
        }
    }
    for suite in &mut junit.test_suites {
        suite.add_property(("sandbox", report.sandbox.name()));
        if let Some(warning) = &report.sandbox_warning {
            suite.add_property(("sandbox_warning", &*printable(warning)));
        }
    }
    out.write_all(junit.to_string().map_err(io::Error::other)?.as_bytes())
}
