//! The one place that acts on doubts: it refuses before judging, and withholds scores afterwards.
//!
//! Withholding works on the report and can be undone, so `merge` decides anew with all shards or a newer roster.

use std::mem;

use anyhow::{Result, ensure};
use log::info;

use crate::judge::{Judge, Policy, Session, judge_all};
use crate::model::{
    Affected, ChangeKind, Command, Consequence, Content, Finding, FindingKind, ProblemReport, Report, ScoreHistory,
    Severity, Source, Submission, SubmissionReport, Tool, Verdict, Withheld,
};
use crate::problem::Problem;

const MOST_REFUSALS_SHOWN: usize = 5;

/// Fails if what is known of the problem before judging leaves the results of `command` in doubt.
pub fn refuse<'a>(findings: impl IntoIterator<Item = &'a Finding>, command: Command) -> Result<()> {
    let is_refused = |finding: &&Finding| match finding.kind.consequence() {
        Consequence::Refusal => true,
        Consequence::RefusalToGrade => command == Command::Grade,
        _ => false,
    };
    let refused = findings.into_iter().filter(is_refused).take(MOST_REFUSALS_SHOWN);
    let sentences: Vec<_> = refused.map(Finding::sentence).collect();
    ensure!(sentences.is_empty(), "{}", sentences.join("\n  "));
    Ok(())
}

/// The rows whose scores a finding can withhold. One without `settled_by`, as in a stored report, withholds none.
fn affected_by(finding: &Finding) -> Option<Affected> {
    match finding.kind.consequence() {
        Consequence::JudgeError(affected) => finding.settled_by.as_ref().map(|_| affected),
        _ => None,
    }
}

/// What becomes of one student's work if it is late.
#[derive(Clone, Copy, PartialEq)]
enum LateWork {
    Penalised,
    WithoutPenalty,
    Excused,
}

/// What a problem's results show as a whole.
#[derive(Clone, Copy)]
struct Evidence {
    reference_passes: bool,
    some_case_passes: bool,
}

impl Evidence {
    fn of(problem: &ProblemReport) -> Self {
        let mut results = problem.submissions.iter().flat_map(|row| &row.cases);
        let some_case_passes = results.any(|result| matches!(result.verdict, Verdict::Ac | Verdict::Pc));
        Self { reference_passes: problem.reference_passes, some_case_passes }
    }

    /// Whether the row is among the `affected`.
    fn leaves_in_doubt(self, row: &SubmissionReport, affected: Affected, lateness: LateWork) -> bool {
        let has_case = |wanted: fn(Verdict) -> bool| row.cases.iter().any(|result| wanted(result.verdict));
        match affected {
            _ if row.verdict == Verdict::Je => false,
            Affected::All => true,
            // A label that is met shows that the reading was right.
            _ if row.as_labelled == Some(true) => false,
            Affected::NotAccepted => row.verdict != Verdict::Ac,
            Affected::Rejected => has_case(Verdict::is_rejection),
            Affected::OverLimit => has_case(|verdict| matches!(verdict, Verdict::Tle | Verdict::Mle)),
            Affected::FailingWithoutReference => !self.reference_passes && has_case(Verdict::is_failure),
            Affected::AllUnlessOneWorks => !self.reference_passes && !self.some_case_passes && row.verdict.is_failure(),
            Affected::WithoutProgram => row.is_absent() || (row.verdict == Verdict::Ce && row.entry.is_none()),
            Affected::OpenToPenalty => lateness == LateWork::Penalised && row.score > Some(0.0),
            Affected::NotExcused => lateness != LateWork::Excused,
        }
    }
}

/// Whether some row is in doubt now, but would not be if the reference passed.
pub fn depends_on_reference(report: &ProblemReport) -> bool {
    let with = |reference_passes| Evidence { reference_passes, ..Evidence::of(report) };
    let (open, cleared) = (with(false), with(true));
    report.submissions.iter().any(|row| {
        let about_row = row.decisions.iter().cloned().filter_map(|decision| affected_by(&decision.into()));
        let mut doubts = report.findings.iter().filter_map(affected_by).chain(about_row);
        doubts.any(|affected| {
            let [now, then] =
                [open, cleared].map(|evidence| evidence.leaves_in_doubt(row, affected, LateWork::Excused));
            now && !then
        })
    })
}

/// Judges the problem's reference as a submission, if a result depends on it.
/// `are_suspect` forces that, for results that show a doubt or may do so once the whole class is known.
pub fn consult_reference(session: &Session, problem: &Problem, report: &mut ProblemReport, are_suspect: bool) {
    if are_suspect || depends_on_reference(report) {
        report.reference_passes = reference_passes(session, problem);
    }
}

fn reference_passes(session: &Session, problem: &Problem) -> bool {
    let reference = problem.reference.iter().map(|tool| {
        // The reference is built under the students' rules, since only that shows those rules to be sound.
        let as_student = |source| Tool::Program(Source { rules: problem.rules.clone(), ..problem.as_tool(source) });
        let program = tool.source().map_or(tool.clone(), as_student);
        Submission::new(tool.name(), tool.name(), Content::Tool(program))
    });
    let accepted = problem.labelled.iter().filter(|submission| submission.is_labelled_accepted()).cloned();
    let Ok(judge) = Judge::new(session, problem, &[]) else { return false };
    let policy = Policy { fail_fast: true, reuse: true, ..Policy::default() };
    reference.chain(accepted.take(1)).any(|submission| {
        info!("{}: judging {}, to see whether the problem is at fault", problem.name, submission.name);
        judge_all(&judge, &[submission], policy)[0].verdict == Verdict::Ac
    })
}

/// Restores the verdicts and scores that were withheld.
pub fn lift(problem: &mut ProblemReport) {
    for row in &mut problem.submissions {
        if let Some(Withheld { verdict, skip_reason, score, message, groups, .. }) = row.withheld.take() {
            (row.verdict, row.skip_reason, row.score) = (verdict, skip_reason, score);
            (row.message, row.groups) = (message, groups);
        }
    }
    for finding in &mut problem.findings {
        finding.severity = match affected_by(finding) {
            Some(Affected::FailingWithoutReference | Affected::AllUnlessOneWorks) => Severity::Note,
            Some(_) => Severity::Warning,
            None => finding.severity,
        };
    }
}

/// Turns into JE each result that a doubt could change. The scores must be the raw ones.
pub fn withhold(report: &mut Report) {
    let Report { problems, assignment, late_penalty, shard, .. } = report;
    for problem in problems {
        lift(problem);
        let evidence = Evidence::of(problem);
        for (place, row) in problem.submissions.iter_mut().enumerate() {
            let total = assignment.as_ref().map(|assignment| &assignment.totals[place].history);
            let has_change =
                |kind| [&row.history].into_iter().chain(total).any(|history: &ScoreHistory| history.has(kind));
            let is_scored_by_staff = has_change(ChangeKind::Score);
            let lateness = match late_penalty {
                _ if is_scored_by_staff || has_change(ChangeKind::Excused) => LateWork::Excused,
                Some(_) => LateWork::Penalised,
                None => LateWork::WithoutPenalty,
            };
            let applies = |finding: &Finding| {
                affected_by(finding).is_some_and(|affected| evidence.leaves_in_doubt(row, affected, lateness))
            };
            let about_problem = problem.findings.iter_mut().find(|finding| !row.is_absent() && applies(finding));
            let doubt = match about_problem {
                Some(finding) if !is_scored_by_staff => {
                    finding.severity = Severity::Error;
                    Some(finding.clone())
                }
                Some(finding) => Some(finding.clone()),
                None => row.decisions.iter().cloned().map(Finding::from).find(applies),
            };
            doubt.into_iter().for_each(|doubt| withhold_row(row, &doubt));
        }
        // Without submissions, as in `regen`, it is the answers that a doubtful checker has judged.
        for finding in &mut problem.findings {
            if problem.submissions.is_empty() && affected_by(finding) == Some(Affected::All) {
                finding.severity = Severity::Error;
            }
        }
        // A sound checker may reject the answer files, which may hold only the best value.
        let is_idle =
            |finding: &Finding| finding.kind == FindingKind::RejectedAnswers && finding.severity == Severity::Note;
        let has_acted = problem.submissions.iter().any(|row| row.withheld.is_some());
        problem.findings.retain(|finding| shard.is_some() || has_acted || !is_idle(finding));
        Finding::put_in_order(&mut problem.findings);
    }
}

fn withhold_row(row: &mut SubmissionReport, doubt: &Finding) {
    info!("{}: JE in place of {}, because of the doubt {}", row.name, row.verdict, doubt.kind.name());
    row.withheld = Some(Withheld {
        question: doubt.kind,
        verdict: mem::replace(&mut row.verdict, Verdict::Je),
        skip_reason: row.skip_reason.take(),
        score: row.score.take(),
        message: mem::replace(&mut row.message, doubt.sentence()),
        groups: mem::take(&mut row.groups),
    });
}
