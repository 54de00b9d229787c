//! Names the known mistake of a built-in problem that explains a program's outputs.

use std::sync::Arc;

use super::{Data, Judge};
use crate::files::text::MAX_TEXT_BYTES;
use crate::model::{Builtin, CaseResult, Verdict};

/// What a program printed for an input, if the result tells.
fn printed(result: &CaseResult, answer: &Data) -> Option<String> {
    match result.verdict {
        Verdict::Ac => Some(crate::files::text::decode(&answer.bytes(1 << 10)?).trim().to_owned()),
        Verdict::Wa => Some(result.detail.as_ref()?.actual.as_ref()?.trim().to_owned()),
        _ => None,
    }
}

/// The hint of the mistakes that agree with every output, unless those have different hints.
fn only_fit(builtin: Builtin, agrees_throughout: impl Fn(usize) -> bool) -> Option<String> {
    let mut hints = Vec::new();
    for (number, mistake) in builtin.mistakes().iter().enumerate() {
        if !hints.contains(&mistake.hint) && agrees_throughout(number) {
            hints.push(mistake.hint);
        }
    }
    (hints.len() == 1).then(|| hints[0].to_owned())
}

impl Judge<'_> {
    /// For results on the problem's own cases.
    pub(super) fn hint(&self, results: &[CaseResult]) -> Option<String> {
        let builtin = self.problem.builtin().filter(|_| results.iter().any(|result| result.verdict == Verdict::Wa))?;
        let observe = |(index, result): (usize, &CaseResult)| {
            let materials = self.materials(index).ok()?;
            Some((materials.input.len(), index, materials.input.clone(), printed(result, &materials.answer)?))
        };
        let mut observed = results.iter().enumerate().map(observe).collect::<Option<Vec<_>>>()?;
        // Small inputs rule most mistakes out cheaply.
        observed.sort_by_key(|(size, ..)| *size);
        only_fit(builtin, |mistake| {
            observed.iter().all(|(_, index, input, output)| {
                let predict = || builtin.mistakes()[mistake].output(&input.bytes(MAX_TEXT_BYTES)?).map(Arc::from);
                self.predictions.get((mistake, *index), predict).as_deref() == Some(output)
            })
        })
    }

    /// For results on any inputs, each with its answer.
    pub fn hint_from(&self, trials: &[(Vec<u8>, Data, CaseResult)]) -> Option<String> {
        let builtin = self.problem.builtin()?;
        let outputs = trials.iter().map(|(_, answer, result)| printed(result, answer)).collect::<Option<Vec<_>>>()?;
        only_fit(builtin, |mistake| {
            trials
                .iter()
                .zip(&outputs)
                .all(|((input, ..), output)| builtin.mistakes()[mistake].output(input).as_ref() == Some(output))
        })
    }
}
