//! Finds the students whose code is the same.

use std::collections::HashMap;

use crate::model::{ProblemReport, SubmissionReport};

/// The names of those whose code is the same, the most first. A team, or one student's several files, is no copy.
pub fn identical(problem: &ProblemReport) -> Vec<Vec<String>> {
    let (mut sets, mut places) = (Vec::<Vec<&SubmissionReport>>::new(), HashMap::new());
    for (submission, code) in problem.submissions.iter().filter_map(|own| Some((own, own.code.as_ref()?))) {
        let place = *places.entry(&code.digest).or_insert(sets.len());
        sets.resize(sets.len().max(place + 1), Vec::new());
        sets[place].push(submission);
    }
    let have_one_author = |a: &SubmissionReport, b: &SubmissionReport| {
        let (first, second) = (&a.person, &b.person);
        a.path == b.path
            || (first.roster_name.is_some() && (&first.roster_name, &first.id) == (&second.roster_name, &second.id))
    };
    sets.retain(|set| !set.iter().all(|own| have_one_author(own, set[0])));
    sets.sort_by_key(|set| std::cmp::Reverse(set.len()));
    sets.into_iter().map(|set| set.into_iter().map(|own| own.name.clone()).collect()).collect()
}
