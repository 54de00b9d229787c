//! Every submission on every case, on all cores. Cases run in any order and are graded in case order.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::Scope;

use super::case::{Contestant, Runnable};
use super::{Event, Judge, score};
use crate::language::NotBuilt;
use crate::model::{CaseResult, Content, Limits, Submission, SubmissionReport, Tool, Verdict};

#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    /// Skip a submission's cases after its first failure.
    pub fail_fast: bool,
}

/// A submission whose cases are being judged.
struct Underway<'s> {
    submission: &'s Submission,
    contestant: Contestant,
    results: Mutex<Vec<Option<CaseResult>>>,
    next: AtomicUsize,
    /// No case after this one needs to run.
    last_needed: AtomicUsize,
    done: &'s OnceLock<SubmissionReport>,
}

impl Judge<'_> {
    pub fn judge_all(&self, submissions: &[Submission], policy: Policy) -> Vec<SubmissionReport> {
        self.session.tell(Event::Planned(submissions.len() * self.problem.cases.len()));
        let reports: Vec<_> = submissions.iter().map(|_| OnceLock::new()).collect();
        // A thread turns to the next submission only when it finds no case to help with, so compiling and judging
        // overlap. Tasks only spawn and never wait for each other.
        self.session.pool.in_place_scope(|scope| {
            for (submission, done) in submissions.iter().zip(&reports) {
                scope.spawn(move |scope| self.start(scope, submission, policy, done));
            }
        });
        reports.into_iter().map(|report| report.into_inner().expect("every task leaves a report")).collect()
    }

    /// Builds what a submission holds. An error comes with the language, if that was known by then.
    pub fn contestant(&self, submission: &Submission) -> Result<Contestant, (Option<String>, NotBuilt)> {
        let program = match &submission.content {
            _ if self.session.stopped() => return Err((None, NotBuilt::Stopped)),
            Content::Tool(Tool::Builtin(builtin)) => {
                return Ok(Contestant::new(Runnable::Builtin(*builtin), self.problem.limits));
            }
            Content::Nothing(_, why) => return Err((None, NotBuilt::Rejected(why.clone()))),
            Content::Command(line) => self.workshop.command(line).map_err(|why| (None, why))?,
            Content::Tool(Tool::Program(source)) => {
                let by_name = || self.workshop.languages.of_file(&source.path).map(|language| language.id.clone());
                let blueprint = self.workshop.blueprint(source).map_err(|why| (by_name(), why))?;
                self.workshop
                    .build(&blueprint)
                    .map_err(|why| (blueprint.language.map(|language| language.id.clone()), why))?
            }
        };
        let limits = self.problem.limits_for(program.language_id());
        Ok(Contestant::new(Runnable::Program(Arc::new(program)), limits))
    }

    fn start<'s>(
        &'s self,
        scope: &Scope<'s>,
        submission: &'s Submission,
        policy: Policy,
        done: &'s OnceLock<SubmissionReport>,
    ) {
        let count = self.problem.cases.len();
        self.session.tell(Event::Doing(submission.name.clone()));
        let contestant = match self.contestant(submission) {
            Ok(contestant) => contestant,
            Err((language, why)) => {
                self.session.tell(Event::Advanced(count));
                done.get_or_init(|| self.unbuilt(submission, language, &why));
                return;
            }
        };
        let results = Mutex::new(vec![None; count]);
        let (next, last_needed) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let underway = Arc::new(Underway { submission, contestant, results, next, last_needed, done });
        for underway in vec![underway; self.session.jobs.min(count).max(1)] {
            scope.spawn(move |_| {
                self.work_on(&underway, policy);
                if let Some(underway) = Arc::into_inner(underway) {
                    self.finish(underway);
                }
            });
        }
    }

    fn work_on(&self, underway: &Underway, policy: Policy) {
        while let index = underway.next.fetch_add(1, Ordering::Relaxed)
            && index < self.problem.cases.len()
        {
            let stop = || self.session.stopped() || index > underway.last_needed.load(Ordering::Relaxed);
            if !stop() {
                let result = self.judge_case(&underway.contestant, index, &stop);
                if policy.fail_fast && (result.verdict.is_failure() || result.verdict == Verdict::Je) {
                    underway.last_needed.fetch_min(index, Ordering::Relaxed);
                }
                underway.results.lock().expect("no panic holds this lock")[index] = Some(result);
            }
            self.session.tell(Event::Advanced(1));
        }
    }

    fn finish(&self, underway: Underway) {
        let last_needed = underway.last_needed.into_inner();
        let results = underway.results.into_inner().expect("no panic holds this lock");
        // Later cases that happened to finish are dropped, so that the report does not depend on the number of jobs.
        let settle = |(index, result): (usize, Option<CaseResult>)| {
            let skipped =
                || CaseResult::unmeasured(self.problem.cases[index].name.clone(), Verdict::Skip, String::new());
            result.filter(|_| index <= last_needed).unwrap_or_else(skipped)
        };
        let cases = results.into_iter().enumerate().map(settle).collect();
        underway.done.get_or_init(|| self.graded(underway.submission, &underway.contestant, cases));
    }

    fn blank(&self, submission: &Submission, language: Option<String>, limits: Limits) -> SubmissionReport {
        SubmissionReport {
            name: submission.name.clone(),
            path: submission.path.clone(),
            language,
            verdict: Verdict::Skip,
            score: None,
            max_score: score::maximum(self.problem),
            message: String::new(),
            limits: limits.into(),
            late: submission.late,
            label: submission.label.as_ref().map(|label| label.name.clone()),
            hint: None,
            groups: Vec::new(),
            cases: Vec::new(),
        }
    }

    pub fn unbuilt(&self, submission: &Submission, language: Option<String>, why: &NotBuilt) -> SubmissionReport {
        let verdict = match (why, &submission.content) {
            (NotBuilt::Stopped, _) => Verdict::Skip,
            (_, Content::Nothing(verdict, _)) => *verdict,
            (NotBuilt::Rejected(_), _) => Verdict::Ce,
            _ if self.session.stopped() => Verdict::Skip,
            (NotBuilt::NoToolchain(_) | NotBuilt::Fault(_), _) => Verdict::Je,
        };
        let score = (verdict != Verdict::Je && matches!(why, NotBuilt::Rejected(_))).then_some(0.0);
        let limits = self.problem.limits_for(language.as_deref());
        SubmissionReport { verdict, score, message: why.to_string(), ..self.blank(submission, language, limits) }
    }

    pub fn graded(&self, submission: &Submission, contestant: &Contestant, cases: Vec<CaseResult>) -> SubmissionReport {
        let language = match &contestant.runnable {
            Runnable::Builtin(_) => Some("builtin".to_owned()),
            Runnable::Program(program) => program.language_id().map(str::to_owned),
        };
        let verdict = Verdict::overall(cases.iter().map(|case| case.verdict));
        let cut_short = self.session.stopped() && cases.iter().any(|case| case.verdict == Verdict::Skip);
        let (score, groups) = score::of(self.problem, &cases);
        let score = (verdict != Verdict::Je && !cut_short).then_some(score);
        let mut report =
            SubmissionReport { verdict, score, groups, cases, ..self.blank(submission, language, contestant.limits) };
        if let Some(case) = report.deciding_case().map(|index| &report.cases[index]) {
            report.message = match case.verdict {
                Verdict::Skip if cut_short => "interrupted".into(),
                _ => format!("case {}: {}", case.name, case.message),
            };
        }
        report
    }
}
