//! Every submission on every case, on all cores. Cases run in any order and are graded in case order.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::Scope;

use super::run::{Contestant, Runnable};
use super::store::{Log, Record};
use super::{BuiltAs, Event, Judge};
use crate::files::digest::Digest;
use crate::language::{Bundle, NotBuilt};
use crate::model::{BuildRules, CaseResult, Content, Source, Submission, SubmissionReport, Tool, Verdict};

const MOST_RETRIES_TOLD: usize = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Policy<'a> {
    /// Skip a submission's cases after its first failure.
    pub fail_fast: bool,
    /// Use and keep stored results.
    pub reuse: bool,
    /// Stop a submission once its label is proven, and skip what a bad case or a missing toolchain keeps from running.
    pub proving_labels: bool,
    /// Cases to run before the others, each told of as it ends.
    pub first: &'a [Arc<str>],
}

impl Policy<'_> {
    fn stops_after(self, submission: &Submission, verdict: Verdict) -> bool {
        let is_proof =
            submission.label.as_ref().is_some_and(|label| self.proving_labels && label.is_proven_by(verdict));
        is_proof || (self.fail_fast && (verdict.is_failure() || verdict == Verdict::Je))
    }
}

/// Why there is no contestant, with its language if that was known by then.
pub type NoContestant = (BuiltAs, NotBuilt);

struct Plan<'p> {
    judge: &'p Judge<'p>,
    submissions: &'p [Submission],
    policy: Policy<'p>,
    /// The cases, in the order in which they start.
    order: Vec<usize>,
    outcomes: Vec<OnceLock<Outcome>>,
    /// The submission that runs for all with the same program and label.
    first_with: Mutex<HashMap<(Digest, String), usize>>,
}

enum Outcome {
    Judged(Box<SubmissionReport>),
    SameAs(usize),
}

/// A submission whose cases are being judged.
struct Underway {
    number: usize,
    contestant: Contestant,
    log: Option<Log>,
    results: Vec<OnceLock<CaseResult>>,
    next: AtomicUsize,
    /// No case after this one needs to run.
    last_needed: AtomicUsize,
}

fn language_of(blueprint: &Bundle) -> BuiltAs {
    BuiltAs::of_language(blueprint.kind.language().map(|language| &**language))
}

impl Judge<'_> {
    pub fn judge_all(&self, submissions: &[Submission], policy: Policy) -> Vec<SubmissionReport> {
        let mut reports = self.judge_once(submissions, policy);
        let spoiled: Vec<_> = (0..reports.len()).filter(|&number| reports[number].verdict == Verdict::Je).collect();
        // Those that were running when the cache was deleted get another turn.
        if !spoiled.is_empty() && !self.session.stopped() && self.recover() {
            let again: Vec<_> = spoiled.iter().map(|&number| submissions[number].clone()).collect();
            for (number, report) in spoiled.into_iter().zip(self.judge_once(&again, policy)) {
                reports[number] = report;
            }
        }
        reports
    }

    fn judge_once(&self, submissions: &[Submission], policy: Policy) -> Vec<SubmissionReport> {
        self.session.tell(Event::Planned(submissions.len() * self.problem.cases.len()));
        let outcomes = submissions.iter().map(|_| OnceLock::new()).collect();
        let first: HashSet<_> = policy.first.iter().collect();
        let mut order: Vec<_> = (0..self.problem.cases.len()).collect();
        order.sort_by_key(|&index| !first.contains(&self.problem.cases[index].name));
        let plan = Plan { judge: self, submissions, policy, order, outcomes, first_with: Mutex::default() };
        // A thread turns to the next submission only when it finds no case to help with, so compiling and judging
        // overlap. Tasks only spawn, and never wait for each other.
        self.session.pool.in_place_scope(|scope| {
            for number in 0..submissions.len() {
                let plan = &plan;
                scope.spawn(move |scope| plan.start(scope, number));
            }
        });
        let mut twins = Vec::new();
        let outcomes = plan.outcomes.into_iter().map(|outcome| outcome.into_inner().expect("every task leaves one"));
        let mut reports: Vec<_> = (outcomes.zip(submissions).enumerate())
            .map(|(number, (outcome, submission))| match outcome {
                Outcome::Judged(report) => *report,
                Outcome::SameAs(first) => {
                    twins.push((number, first));
                    self.unbuilt(submission, BuiltAs::default(), &NotBuilt::Stopped)
                }
            })
            .collect();
        for (number, first) in twins {
            reports[number] = self.as_twin(&submissions[number], &reports[first], policy);
        }
        reports
    }

    fn as_twin(&self, submission: &Submission, first: &SubmissionReport, policy: Policy) -> SubmissionReport {
        if first.cases.is_empty() {
            // The compiler's words name the other student's file. The failure is cached, so asking again is quick.
            return self.judge_once(std::slice::from_ref(submission), policy).remove(0);
        }
        let reused = |case: &CaseResult| CaseResult { reused: case.ran(), ..case.clone() };
        self.graded_in(BuiltAs::of_report(first), submission, first.cases.iter().map(reused).collect())
    }

    /// Builds what a submission holds.
    pub fn contestant(&self, submission: &Submission) -> Result<Contestant, NoContestant> {
        self.build(submission, self.blueprint(submission)?)
    }

    fn blueprint(&self, submission: &Submission) -> Result<Option<Bundle>, NoContestant> {
        match &submission.content {
            _ if self.session.stopped() => Err((BuiltAs::default(), NotBuilt::Stopped)),
            Content::Nothing(_, why) => Err((BuiltAs::default(), NotBuilt::Rejected(why.clone()))),
            Content::Tool(Tool::Program(source)) => {
                let by_name = || BuiltAs {
                    language: self.builder.languages.of_file(&source.path).map(|language| language.id.clone()),
                    standard: None,
                };
                let rules =
                    [&source.rules, &self.problem.rules].into_iter().find(|own| ***own != BuildRules::default());
                let source = Source { rules: rules.cloned().unwrap_or_default(), ..source.clone() };
                self.builder.bundle(&source).map(Some).map_err(|why| (by_name(), why))
            }
            Content::Tool(Tool::Builtin(_)) | Content::Command(_) => Ok(None),
        }
    }

    fn build(&self, submission: &Submission, blueprint: Option<Bundle>) -> Result<Contestant, NoContestant> {
        let program = match (&submission.content, blueprint) {
            (_, Some(blueprint)) => {
                let built_as = language_of(&blueprint);
                self.builder.build(blueprint).map_err(|why| (built_as, why))?
            }
            (Content::Command(line), None) => self.builder.command(line).map_err(|why| (BuiltAs::default(), why))?,
            (Content::Tool(Tool::Builtin(builtin)), None) => {
                return Ok(Contestant::new(Runnable::Builtin(*builtin), self.problem.limits));
            }
            (_, None) => unreachable!("everything else has a blueprint or no program"),
        };
        let limits = self.problem.limits_for(program.language_id());
        Ok(Contestant::new(Runnable::Program(Arc::new(program)), limits))
    }
}

impl<'p> Plan<'p> {
    fn start<'s>(&'s self, scope: &Scope<'s>, number: usize) {
        let (judge, submission) = (self.judge, &self.submissions[number]);
        judge.session.tell(Event::Doing(submission.name.clone()));
        judge.recover();
        let outcome = match self.prepare(number) {
            Ok(Ok(underway)) => {
                for underway in
                    std::iter::repeat_n(Arc::new(underway), judge.session.jobs.min(judge.problem.cases.len()).max(1))
                {
                    scope.spawn(move |_| self.work_on(underway));
                }
                return;
            }
            Ok(Err(outcome)) => outcome,
            Err((built_as, why @ NotBuilt::NoToolchain(_))) if self.policy.proving_labels => Outcome::Judged(
                SubmissionReport { verdict: Verdict::Skip, ..judge.unbuilt(submission, built_as, &why) }.into(),
            ),
            Err((built_as, why)) => Outcome::Judged(judge.unbuilt(submission, built_as, &why).into()),
        };
        judge.session.tell(Event::Advanced(judge.problem.cases.len()));
        self.outcomes[number].get_or_init(|| outcome);
    }

    /// The work that is left, or the outcome if none is.
    fn prepare(&self, number: usize) -> Result<Result<Underway, Outcome>, NoContestant> {
        let (judge, submission) = (self.judge, &self.submissions[number]);
        let blueprint = judge.blueprint(submission)?;
        let results: Vec<_> = judge.problem.cases.iter().map(|_| OnceLock::new()).collect();
        for (index, case) in judge.problem.cases.iter().enumerate().filter(|_| self.policy.proving_labels) {
            if let Err(defect) = judge.despite_deletion(|| judge.materials(index)) {
                judge.note(defect.finding(case));
                results[index].get_or_init(|| CaseResult::unmeasured(case.name.clone(), Verdict::Skip, defect.message));
            }
        }
        let (mut log, mut last_needed) = (None, usize::MAX);
        if let Some(blueprint) = &blueprint {
            let likeness = (blueprint.likeness(), format!("{:?}", submission.label.as_ref().map(|label| &label.rules)));
            let first = *self.first_with.lock().expect("no panic holds this lock").entry(likeness).or_insert(number);
            if first != number {
                return Ok(Err(Outcome::SameAs(first)));
            }
        }
        let contestant = judge.build(submission, blueprint)?;
        if let (Runnable::Program(program), true) = (&contestant.runnable, self.policy.reuse) {
            log = judge.log_of(program.fingerprint, &contestant.limits);
            last_needed =
                log.as_ref().map_or(last_needed, |log| self.recall(submission, log, &results, &mut BuiltAs::default()));
        }
        Ok(Ok(Underway { number, contestant, log, results, next: 0.into(), last_needed: last_needed.into() }))
    }

    /// Fills in stored results and the standard, and returns the last case that is needed.
    fn recall(
        &self,
        submission: &Submission,
        log: &Log,
        results: &[OnceLock<CaseResult>],
        built_as: &mut BuiltAs,
    ) -> usize {
        let stored = log.read();
        for (index, case) in self.judge.problem.cases.iter().enumerate().take_while(|_| !stored.is_empty()) {
            if let Some(Record { standard, result }) =
                self.judge.case_digest(index).and_then(|digest| stored.get(&digest.to_string()))
            {
                built_as.standard.clone_from(standard);
                results[index].get_or_init(|| CaseResult { name: case.name.clone(), reused: true, ..result.clone() });
                if self.policy.stops_after(submission, result.verdict) {
                    return index;
                }
            }
        }
        usize::MAX
    }

    fn work_on(&self, underway: Arc<Underway>) {
        let (judge, submission) = (self.judge, &self.submissions[underway.number]);
        while let turn = underway.next.fetch_add(1, Ordering::Relaxed)
            && let Some(&index) = self.order.get(turn)
        {
            let slot = &underway.results[index];
            let stop = || judge.session.stopped() || index > underway.last_needed.load(Ordering::Relaxed);
            if slot.get().is_none() && !stop() {
                let place = underway.log.as_ref().and_then(|log| Some((log, judge.case_digest(index)?)));
                let result = slot.get_or_init(|| judge.judge_case(&underway.contestant, index, &stop));
                // A run that was stopped may have missed the rerun it deserved.
                if let Some((log, digest)) = place.filter(|_| !stop()) {
                    log.append(
                        digest,
                        &Record { standard: underway.contestant.built_as().standard, result: result.clone() },
                    );
                }
                if turn < self.policy.first.len().min(MOST_RETRIES_TOLD) {
                    judge
                        .session
                        .tell(Event::Note(format!("{} failed last time; now {}", result.name, result.verdict)));
                }
                if self.policy.stops_after(submission, result.verdict) {
                    underway.last_needed.fetch_min(index, Ordering::Relaxed);
                }
            }
            judge.session.tell(Event::Advanced(1));
        }
        if let Some(Underway { number, contestant, results, last_needed, .. }) = Arc::into_inner(underway) {
            let report = judge.graded(submission, &contestant, self.settle(results, last_needed.into_inner()));
            self.outcomes[number].get_or_init(|| Outcome::Judged(report.into()));
        }
    }

    /// Later cases that happened to finish are dropped, so that the report does not depend on the number of jobs.
    fn settle(&self, results: Vec<OnceLock<CaseResult>>, last_needed: usize) -> Vec<CaseResult> {
        let settle = |(index, result): (usize, OnceLock<CaseResult>)| {
            let skipped =
                || CaseResult::unmeasured(self.judge.problem.cases[index].name.clone(), Verdict::Skip, String::new());
            result.into_inner().filter(|_| index <= last_needed).unwrap_or_else(skipped)
        };
        results.into_iter().enumerate().map(settle).collect()
    }
}
