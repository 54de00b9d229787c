//! Reports cases that have no answer, and no reference to give one.

use anyhow::{Result, bail};

use crate::files::{text, tree};
use crate::model::{Case, Draft, Finding, FindingKind, Original};

impl Draft {
    /// Without an answer or a way to make one, nothing could be said about a program's output.
    pub fn require_answers(&self) -> Result<()> {
        let mut unanswered = self.cases.iter().filter(|case| self.lacks_answer(case));
        let Some(case) = unanswered.next() else { return Ok(()) };
        let others = match unanswered.count() {
            0 => String::new(),
            count => format!(" (and so for {})", text::counted(count, "more input")),
        };
        let advice = format!("name a solution with --reference{}", self.unread_files());
        if let Some(zip) = self.zip() {
            bail!("the case {} in {} has no answer file{others}; {advice}", case.name, zip.display());
        }
        bail!("{} has no answer file{others}; add {}, or {advice}", case.chief_file().display(), case.answer.display())
    }

    /// If the case lacks an answer, a finding that says how to give it one.
    pub fn missing_answer(&self, case: &Case) -> Option<Finding> {
        if !self.lacks_answer(case) {
            return None;
        }
        let file = case.chief_file();
        let (place, advice) = match &self.copy_of {
            Some(Original::Cph(saved)) => (&**saved, "fill in its expected output".to_owned()),
            Some(Original::Zip(zip)) => (&**zip, "name a solution with --reference".to_owned()),
            _ => (
                &*file,
                format!("add {}, or name a solution with --reference", tree::without_dot(&case.answer).display()),
            ),
        };
        let message = format!("{} has no answer file; {advice}", tree::name_of(&file));
        Some(Finding::new(FindingKind::MissingAnswer, tree::without_dot(place), message))
    }
}
