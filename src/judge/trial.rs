//! Tries a checker before it is trusted. One that is called in the wrong convention accepts everything, or nothing.

use std::time::Duration;

use super::checking::{Question, Referee};
use super::data::Data;
use super::grading::Judge;
use crate::checker;
use crate::model::{Case, CheckerProgram, Comparison, Convention, Finding, FindingKind, Limits, Verdict};

const MOST_CASES_TRIED: usize = 3;
/// A checker that reads numbers may take a word for 0, and one that reads words may skip what is no word.
const NONSENSE: [&str; 2] = ["judgekit nonsense\n", "-987654321\n"];
/// A careless checker loops for ever on what it cannot parse.
const TIME: Duration = Duration::from_secs(2);

/// On the first cases that have an answer file, or else on the first of all.
pub fn try_checker(judge: &Judge) {
    if let Some(comparison) = judge.problem.checker.comparison() {
        return try_comparison(judge, comparison);
    }
    let mut indices: Vec<_> = (0..judge.problem.cases.len()).collect();
    indices.sort_by_key(|&index| !judge.problem.cases[index].has_answer);
    try_checker_on(
        judge,
        indices.into_iter().take(MOST_CASES_TRIED).filter_map(|index| judge.data.question(index).ok()),
    );
}

/// Warns of the answers in which a loose comparison finds nothing to look for.
fn try_comparison(judge: &Judge, comparison: Comparison) {
    if !comparison.is_loose() {
        return;
    }
    let asks_for_nothing = |case: &&Case| {
        let (answer, nonsense) = (Data::case_file(&case.answer, judge.problem), Data::Bytes(b"?\n"[..].into()));
        let accepts = |output: &Data| {
            let ruling = checker::compare(comparison, false, &|| output.open(), &|| answer.open());
            ruling.is_ok_and(|ruling| ruling.verdict == Verdict::Ac)
        };
        let asks_for_more = case.stderr.is_some() || case.exit_code.is_some_and(|code| code != 0);
        case.has_answer && !asks_for_more && accepts(&Data::empty()) && accepts(&nonsense)
    };
    for case in judge.problem.cases.iter().filter(asks_for_nothing) {
        let message =
            format!("the {} checker finds nothing to look for here, so an empty output passes", judge.problem.checker);
        judge.note(Finding::new(FindingKind::DoubtfulChecker, &case.answer, message));
    }
}

/// Warns if it accepts one kind of nonsense for all of the questions, or rejects all of their answers though it would
/// not in another convention. What else goes wrong shows when it is used.
pub fn try_checker_on<'a>(judge: &Judge, questions: impl Iterator<Item = Question<'a>>) {
    if judge.problem.is_dialogue() {
        return;
    }
    let questions: Vec<_> = questions.collect();
    let checkers = questions.first().map(|first| judge.problem.checker_of(first.case).programs()).unwrap_or_default();
    let Some(checker) = checkers.first() else { return };
    // Without an output, each question's answer is tried.
    let all_get = |output: Option<&Data>, convention, accepted| {
        questions.iter().all(|own| accepts(judge, own, output.unwrap_or(&own.answer), convention) == Some(accepted))
    };
    let nonsense = NONSENSE.map(|text| Data::Bytes(text.as_bytes().into()));
    let accepted = nonsense.iter().find(|output| all_get(Some(output), None, true));
    let fault = match accepted {
        Some(output) => format!("accepts {:?} as an output, so wrong ones may pass", output.glimpse()),
        None if all_get(None, None, false) => "rejects the answers themselves, so right outputs may fail".into(),
        None => return,
    };
    let fits = |&convention: &Convention| {
        let output = accepted.unwrap_or(&nonsense[0]);
        all_get(None, Some(convention), true)
            && questions.iter().any(|own| accepts(judge, own, output, Some(convention)) == Some(false))
    };
    let fitting: Vec<_> = Convention::ALL.into_iter().filter(fits).map(Convention::name).collect();
    // An answer file need not be a valid output: it may hold only the best value.
    if accepted.is_none() && fitting.is_empty() {
        return;
    }
    let message = format!(
        "in the {} convention it {fault}; --convention takes {}; {}",
        checker.convention.name(),
        Convention::ALL.map(Convention::name).join(", "),
        if fitting.is_empty() { "none fits".into() } else { format!("it behaves as {}", fitting.join(" or ")) }
    );
    judge.note(Finding::new(FindingKind::DoubtfulChecker, &checker.source.path, message));
}

/// In the stated convention, unless another is given. `None` if a checker fails.
fn accepts(judge: &Judge, question: &Question, output: &Data, convention: Option<Convention>) -> Option<bool> {
    let verdict_of = |checker: &CheckerProgram| {
        let checker = CheckerProgram { convention: convention.unwrap_or(checker.convention), ..checker.clone() };
        let mut referee = Referee::new(&judge.tools, &checker, "checker").ok()?;
        referee.limits = Limits { time: TIME.min(referee.limits.time), ..referee.limits };
        Some(referee.ask(question, output).ok()?.verdict == Verdict::Ac)
    };
    let checkers = judge.problem.checker_of(question.case).programs();
    checkers.into_iter().map(verdict_of).reduce(|all, next| Some(all? && next?)).flatten()
}
