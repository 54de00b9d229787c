//! `merge`: the reports of shards, joined into the report of one run.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};

use crate::files::text;
use crate::grades::review::review;
use crate::grades::sources::{MAX_SOURCE_BYTES, trim_sources};
use crate::grades::stored::Named;
use crate::grades::{assignment, doubts};
use crate::model::{Command, Finding, Part, ProblemReport, Report, Shard, SubmissionReport};

/// Joins shards, and returns warnings too. A lone report that is no shard comes back unchanged, for conversion.
pub fn join(mut reports: Vec<Named>) -> Result<(Report, Vec<String>)> {
    if let [(_, Report { shard: None, .. })] = &reports[..] {
        return Ok((reports.remove(0).1, Vec::new()));
    }
    let shards = one_of_each(reports)?;
    let mut whole = Report { problems: Vec::new(), shard: None, ..shards[0].clone() };
    let mut problems: BTreeMap<usize, (ProblemReport, BTreeMap<usize, SubmissionReport>)> = BTreeMap::new();
    let mut processors = BTreeSet::new();
    for report in shards {
        processors.insert(report.host.processor.clone());
        if report.sandbox > whole.sandbox {
            (whole.sandbox, whole.sandbox_warning) = (report.sandbox, report.sandbox_warning);
        }
        for (mut part, place) in
            report.problems.into_iter().zip(report.shard.into_iter().flat_map(|shard| shard.places))
        {
            // What one shard leaves in doubt, another may clear up.
            doubts::lift(&mut part);
            let judged = std::mem::take(&mut part.submissions).into_iter();
            let (problem, submissions) =
                problems.entry(place.problem).or_insert_with(|| (part.clone(), BTreeMap::new()));
            let with_host = judged.map(|mut row| {
                row.change_each_commit(|row| row.host = Some(report.host.clone()));
                row
            });
            submissions.extend(place.submissions.into_iter().zip(with_host));
            problem.findings.extend(part.findings);
            problem.reference_passes |= part.reference_passes;
            for (known, case) in problem.cases.iter_mut().zip(part.cases) {
                if known.input.is_none() && known.files.is_empty() {
                    *known = case;
                }
            }
        }
    }
    for (mut problem, submissions) in problems.into_values() {
        ensure!(
            submissions.keys().copied().eq(0..submissions.len()),
            "the shards lack some submissions of {}",
            problem.name
        );
        Finding::put_in_order(&mut problem.findings);
        whole.problems.push(ProblemReport { submissions: submissions.into_values().collect(), ..problem });
    }
    if whole.command == Command::Grade {
        whole.problems.iter_mut().for_each(review);
        trim_sources(&mut whole.problems, MAX_SOURCE_BYTES, |code| code.bytes);
    }
    whole.assignment = whole.assignment.take().map(|old| assignment::totals(&old.name, &whole));
    let mut warnings = Vec::new();
    if processors.len() > 1 {
        let names = Vec::from_iter(processors).join("; ");
        warnings.push(format!("the shards ran on different processors ({names}), so their times do not compare"));
    }
    warnings.extend(whole.sandbox_warning.clone());
    Ok((whole, warnings))
}

/// The shards of one run, in order and each once.
fn one_of_each(reports: Vec<Named>) -> Result<Vec<Report>> {
    let first = reports.first().context("there is no report to merge")?;
    let Shard { part: Part { count, .. }, fingerprints, .. } = shard_of(first)?;
    for other in &reports {
        let shard = shard_of(other)?;
        let basics = [
            ("commands", other.1.command != first.1.command || other.1.strict != first.1.strict),
            ("versions of judgekit", other.1.judgekit != first.1.judgekit),
            ("numbers of shards", shard.part.count != count),
        ];
        let names = fingerprints.keys().chain(shard.fingerprints.keys());
        let given = names.map(|what| (&**what, shard.fingerprints.get(what) != fingerprints.get(what)));
        if let Some((what, _)) = basics.into_iter().chain(given).find(|(_, differs)| *differs) {
            bail!("{} and {} are not shards of one run: they had different {what}", first.0, other.0);
        }
    }
    let mut by_number: BTreeMap<usize, Named> = BTreeMap::new();
    for named in reports {
        let number = shard_of(&named)?.part.number;
        if by_number.get(&number).is_none_or(|(_, earlier)| earlier.interrupted) {
            by_number.insert(number, named);
        }
    }
    let missing: Vec<_> = (1..=count)
        .filter(|number| !by_number.contains_key(number))
        .map(|number| Part { number, count }.to_string())
        .collect();
    ensure!(
        missing.is_empty(),
        "missing shard{} {}",
        if missing.len() > 1 { "s" } else { "" },
        text::shorten(&missing.join(", "), 400)
    );
    if let Some((number, (name, _))) = by_number.iter().find(|(_, (_, report))| report.interrupted) {
        bail!("shard {number}/{count} in {name} was interrupted; run it again");
    }
    Ok(by_number.into_values().map(|(_, report)| report).collect())
}

fn shard_of((name, report): &Named) -> Result<Shard> {
    report.shard.clone().with_context(|| format!("{name} is not a shard: it was made without --shard"))
}
