//! Finds the students whose code is the same.

use std::collections::HashMap;

use crate::model::{ProblemReport, SubmissionReport};

/// The sets of students with the same code, largest first. A team, or one student's several files, is no copy.
pub fn identical(problem: &ProblemReport) -> Vec<Vec<String>> {
    let (mut sets, mut places) = (Vec::<Vec<&SubmissionReport>>::new(), HashMap::new());
    for (submission, code) in problem.submissions.iter().filter_map(|row| Some((row, row.code.as_ref()?))) {
        let place = *places.entry(&code.digest).or_insert(sets.len());
        sets.resize(sets.len().max(place + 1), Vec::new());
        sets[place].push(submission);
    }
    sets.retain(|set| !set.iter().all(|row| have_one_author(row, set[0])));
    sets.sort_by_key(|set| std::cmp::Reverse(set.len()));
    sets.into_iter().map(|set| set.into_iter().map(|row| row.name.clone()).collect()).collect()
}

fn have_one_author(a: &SubmissionReport, b: &SubmissionReport) -> bool {
    let (first, second) = (&a.person, &b.person);
    a.path == b.path
        || (first.roster_name.is_some() && (&first.roster_name, &first.id) == (&second.roster_name, &second.id))
}
