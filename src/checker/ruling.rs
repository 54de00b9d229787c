//! What a comparison, a checker program or an interactor says of one output.

use std::fs::File;
use std::sync::Arc;

use super::describe::Spots;
use crate::model::{Excerpt, Verdict};

/// What a checker left for its next pass, by name.
pub type Feedback = Vec<(String, Arc<File>)>;

#[derive(Clone, Debug, Default)]
pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    /// Set if the message has words for staff alone.
    pub student_message: Option<String>,
    /// Those of the problem's sought messages that the checker wrote.
    pub found_messages: Vec<String>,
    /// The answer, around the first difference.
    pub expected: Option<Excerpt>,
    /// The output, around the first difference.
    pub actual: Option<Excerpt>,
    /// Set by a comparison of tokens.
    pub spots: Option<Arc<Spots>>,
    pub output_digest: Option<String>,
    /// The part of the case's points, where that is neither all nor nothing.
    pub share: Option<f64>,
    /// In a problem that states no maximum for the case.
    pub points: Option<f64>,
    /// The input of another pass, if one is to follow.
    pub next_pass: Option<(Arc<File>, Feedback)>,
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), ..Self::default() }
    }

    pub fn accepted() -> Self {
        Self::new(Verdict::Ac, "")
    }

    /// Changes the message, for staff and students alike.
    pub fn reword(&mut self, change: impl Fn(&str) -> String) {
        self.message = change(&self.message);
        self.student_message = self.student_message.as_deref().map(change);
    }

    pub fn rejects(&self) -> bool {
        self.verdict.is_rejection()
    }
}
