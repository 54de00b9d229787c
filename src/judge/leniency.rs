//! Finds the settings that would have accepted a failed case, for advice to the staff.

use super::checking::Question;
use super::data::{Data, Output};
use super::tools::Tools;
use crate::checker;
use crate::model::{Comparison, Leniency, Verdict};

/// Prompts and letter case are matters of small outputs, and each try reads both texts again.
const MAX_BYTES: u64 = 64 << 10;

/// The ways to compare that accept what was printed, whatever the exit code.
pub fn accepting(tools: &Tools, question: &Question, output: &Output) -> Vec<Leniency> {
    let Some(own) = tools.problem.checker_of(question.case).comparison() else { return Vec::new() };
    let in_memory = |data: &Data| data.bytes(MAX_BYTES).map(|bytes| Data::Bytes(bytes.into()));
    let streams =
        [(&output.text, &question.answer)].into_iter().chain(question.stderr.iter().map(|own| (&output.stderr, own)));
    let pairs = streams.map(|(output, answer)| Some((in_memory(output)?, in_memory(answer)?)));
    let Some(pairs) = pairs.collect::<Option<Vec<_>>>() else { return Vec::new() };
    let accepts = |leniency: &Leniency| {
        let (comparison, ignore_case) = (leniency.comparison(), leniency.ignores_case() || tools.problem.ignore_case);
        let passes = |output: &Data, answer: &Data| {
            let ruling = checker::compare(comparison.unwrap_or(own), ignore_case, &|| output.open(), &|| answer.open());
            ruling.is_ok_and(|ruling| ruling.verdict == Verdict::Ac)
        };
        // Another comparison must still read something in the answer.
        let is_sound =
            |answer: &Data| answer.is_blank() || (own != Comparison::Regex && !passes(&Data::empty(), answer));
        pairs.iter().all(|(output, answer)| passes(output, answer) && (comparison.is_none() || is_sound(answer)))
    };
    Leniency::ALL.into_iter().filter(accepts).collect()
}
