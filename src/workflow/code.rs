//! The students' code: whose is the same, how much of it a report holds, and `--sources`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use crate::files::{export, names, tree};
use crate::intake::Class;
use crate::model::{ProblemReport, SubmissionReport, Verdict};

const MAX_PROGRAM_BYTES: usize = 256 << 10;
const MAX_REPORT_BYTES: usize = 5 << 20;

/// The submissions whose sources a report has room for, each as the places of its problem and its student.
///
/// Those that fail come first, and then the shorter. What a shard leaves out, the whole report would too.
pub fn within_limits(problems: &[ProblemReport]) -> Vec<(usize, usize)> {
    let mut all = Vec::new();
    for (problem, report) in problems.iter().enumerate() {
        for (student, submission) in report.submissions.iter().enumerate() {
            if let Some(code) = submission.code.as_ref().filter(|code| code.bytes <= MAX_PROGRAM_BYTES) {
                all.push((submission.verdict == Verdict::Ac, code.bytes, problem, student));
            }
        }
    }
    all.sort_unstable();
    let mut used = 0;
    let fitting = all.into_iter().take_while(|(_, bytes, ..)| {
        used += bytes;
        used <= MAX_REPORT_BYTES
    });
    fitting.map(|(_, _, problem, student)| (problem, student)).collect()
}

/// For the joined reports of shards, each of which had that room.
pub fn trim(problems: &mut [ProblemReport]) {
    let mut kept = within_limits(problems);
    kept.sort_unstable();
    for (problem, report) in problems.iter_mut().enumerate() {
        for (student, submission) in report.submissions.iter_mut().enumerate() {
            if let (Some(code), Err(_)) = (&mut submission.code, kept.binary_search(&(problem, student))) {
                code.sources.clear();
            }
        }
    }
}

/// The names of those whose code is the same, the most first. A team, or one student's several files, is no copy.
pub fn identical(problem: &ProblemReport) -> Vec<Vec<String>> {
    let (mut sets, mut places) = (Vec::<Vec<&SubmissionReport>>::new(), HashMap::new());
    for (submission, code) in problem.submissions.iter().filter_map(|own| Some((own, own.code.as_ref()?))) {
        let place = *places.entry(&code.digest).or_insert(sets.len());
        sets.resize(sets.len().max(place + 1), Vec::new());
        sets[place].push(submission);
    }
    let have_one_author = |a: &SubmissionReport, b: &SubmissionReport| {
        a.path == b.path || (a.person.roster_name.is_some() && a.person == b.person)
    };
    sets.retain(|set| !set.iter().all(|own| have_one_author(own, set[0])));
    sets.sort_by_key(|set| std::cmp::Reverse(set.len()));
    sets.into_iter().map(|set| set.into_iter().map(|own| own.name.clone()).collect()).collect()
}

/// Writes a folder for each student or team.
pub fn export(class: &Class, target: &Path) -> Result<()> {
    export::replace("--sources", target, || {
        let names = names::safe_and_distinct(class.unpacked.iter().map(|(name, _)| name), "");
        for (name, (_, folder)) in names.iter().zip(&class.unpacked) {
            for file in tree::files_below(folder, |_| true)? {
                export::copy(&folder.join(&file), &target.join(name).join(&file))?;
            }
        }
        Ok(())
    })
}
