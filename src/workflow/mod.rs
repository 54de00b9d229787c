//! One file for each thing that a user asks for.

pub mod adjust;
mod advice;
mod assignment;
pub mod check;
pub mod cluster;
pub mod copies;
mod debug;
pub mod doubts;
mod endings;
pub mod enrol;
pub mod generate;
pub mod grade;
pub mod handout;
pub mod init;
mod labels;
mod links;
pub mod merge;
pub mod previous;
pub mod regen;
pub mod shard;
mod shared_error;
mod solutions;
pub mod stress;
pub mod test;
pub mod time_limit;

use anyhow::{Result, bail};
use rayon::prelude::*;

use crate::files::text::counted;
use crate::judge::{Defect, Event, Judge};
use crate::model::Case;
use crate::problem::Problem;

/// Does `work` for each of the cases on all cores, and turns what goes wrong into findings.
fn for_each_case<'c>(
    judge: &Judge,
    cases: impl IntoIterator<Item = &'c Case>,
    work: impl Fn(usize, &Case) -> Result<(), Defect> + Sync,
) {
    let (session, cases) = (judge.session, Vec::from_iter(cases));
    session.tell(Event::Planned(cases.len()));
    let cases = cases.into_par_iter().enumerate().with_max_len(1).filter(|_| !session.stopped());
    session.pool.install(|| {
        cases.for_each(|(index, case)| {
            if let Some(defect) = work(index, case).err()
                && !session.stopped()
            {
                judge.note(defect.finding(case));
            }
            session.tell(Event::Advanced(1));
        });
    });
}

/// Without an answer or a way to make one, nothing could be said about a program's output.
fn require_answers(problem: &Problem) -> Result<()> {
    let mut unanswered = problem.cases.iter().filter(|case| problem.lacks_answer(case));
    if let Some(case) = unanswered.next() {
        let others = match unanswered.count() {
            0 => String::new(),
            count => format!(" (and so for {})", counted(count, "more input")),
        };
        if let Some(zip) = problem.zip() {
            bail!(
                "the case {} in {} has no answer file{others}; name a solution with --reference{}",
                case.name,
                zip.display(),
                problem.unread_files()
            );
        }
        bail!(
            "{} has no answer file{others}; add {}, or name a solution with --reference{}",
            case.chief_file().display(),
            case.answer.display(),
            problem.unread_files()
        );
    }
    Ok(())
}
