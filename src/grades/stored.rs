//! Reads a report that an earlier run wrote.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use crate::files::text;
use crate::model::{Command, ProblemReport, REPORT_VERSION, Report, Shard, SkipReason, Verdict};

/// A report, with the name of its file.
pub type Named = (String, Report);

pub fn read(path: &Path) -> Result<Named> {
    let name = path.display().to_string();
    ensure!(!path.is_dir(), "{name} is a folder; name the JSON reports in it");
    let source = File::open(path).map(text::plain).with_context(|| format!("cannot read {name}"))?;
    let mut report: Report = serde_json::from_reader(BufReader::new(source)).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or(&cause);
        anyhow!("{name}, line {}: not a whole judgekit report: {cause}", error.line())
    })?;
    let version = report.version;
    ensure!(version <= REPORT_VERSION, "{name} is a report of version {version}; upgrade judgekit to read it");
    ensure!(!report.listing, "{name} is from `grade --list`, so it holds no results");
    let is_placed = |shard: &Shard| {
        let sizes = shard.places.iter().map(|place| place.submissions.len());
        shard.part.is_valid() && sizes.eq(report.problems.iter().map(|problem| problem.submissions.len()))
    };
    let is_whole = |problem: &ProblemReport| {
        let mut rows = problem.submissions.iter().flat_map(|row| [row].into_iter().chain(row.other_commit.as_deref()));
        rows.all(|row| row.cases.is_empty() || row.cases.len() == problem.cases.len())
    };
    let has_everybody = |count: usize| {
        !report.problems.is_empty() && report.problems.iter().all(|problem| problem.submissions.len() == count)
    };
    ensure!(
        report.problems.iter().all(is_whole)
            && report.assignment.iter().all(|assignment| has_everybody(assignment.totals.len()))
            && (report.command != Command::Grade || has_everybody(report.students().len()))
            && report.shard.iter().all(is_placed),
        "{name} has been edited: its lists do not match"
    );
    migrate(&mut report);
    Ok((name, report))
}

/// The first reports of version 1 show an absence only by a SKIP without a path.
fn migrate(report: &mut Report) {
    let rows = report.problems.iter_mut().flat_map(|problem| &mut problem.submissions);
    for row in rows.filter(|row| row.verdict == Verdict::Skip && row.path.is_empty()) {
        row.skip_reason = Some(SkipReason::NoSubmission);
    }
}
