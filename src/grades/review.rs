//! The last look at a whole class, which `grade` and `merge` both take.

use super::{advice, copies, doubts, shared_error};
use crate::model::{Finding, ProblemReport};

/// Adds the findings that only the whole class shows.
pub fn review(problem: &mut ProblemReport) {
    problem.findings.extend(advice::too_strict(problem));
    let shared_error = shared_error::decision(problem);
    // A shard may have consulted the reference where the whole class would not have.
    problem.reference_passes &= shared_error.is_some() || doubts::depends_on_reference(problem);
    problem.findings.extend(shared_error.filter(|_| !problem.reference_passes).map(Finding::from));
    Finding::put_in_order(&mut problem.findings);
    problem.identical = copies::identical(problem);
}
