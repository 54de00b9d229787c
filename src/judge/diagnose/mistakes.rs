//! Names the known mistake of a built-in problem that explains a program's outputs.

use std::sync::Arc;

use crate::checker::token_digest;
use crate::files::memo::Memo;
use crate::files::text::{self, MAX_TEXT_BYTES};
use crate::judge::case::checking::Expected;
use crate::model::{Builtin, CaseResult, Verdict};

pub struct MistakeFinder {
    builtin: Builtin,
    /// The digest of what a mistake prints, by mistake and case.
    predictions: Memo<(usize, Arc<str>), Option<String>>,
}

/// The digest of what a program printed, if the result tells.
fn printed(expected: &Expected, result: &CaseResult) -> Option<String> {
    match result.verdict {
        Verdict::Ac => Some(token_digest(text::decode(&expected.answer.bytes(1 << 10)?).as_bytes().into())),
        Verdict::Wa => result.detail.as_ref()?.output_digest.clone(),
        _ => None,
    }
}

impl MistakeFinder {
    pub fn new(builtin: Builtin) -> Self {
        Self { builtin, predictions: Memo::default() }
    }

    /// The hint of the mistakes that agree with every output, unless those have different hints. Cases with the
    /// same name must have the same input.
    pub fn hint(&self, mut trials: Vec<(Expected, &CaseResult)>) -> Option<String> {
        // Small inputs rule most mistakes out cheaply.
        trials.sort_by_cached_key(|(expected, _)| expected.input.len());
        let outputs = trials.iter().map(|(expected, result)| printed(expected, result)).collect::<Option<Vec<_>>>()?;
        let mut hints = Vec::new();
        for (number, mistake) in self.builtin.mistakes().iter().enumerate() {
            let agrees = |((expected, _), output): (&(Expected, _), &String)| {
                let predict = || Some(token_digest(mistake.output(&expected.input.bytes(MAX_TEXT_BYTES)?)?.into()));
                self.predictions.get((number, expected.case.name.clone()), predict).as_ref() == Some(output)
            };
            if !hints.contains(&mistake.hint) && trials.iter().zip(&outputs).all(agrees) {
                hints.push(mistake.hint);
            }
        }
        (hints.len() == 1).then(|| hints[0].to_owned())
    }
}
