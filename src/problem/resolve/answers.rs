//! Reports cases that have no answer and no reference to give one, and answers that ask for nothing.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};

use crate::files::{text, tree};
use crate::model::{Case, Comparison, Decision, Draft, ExitCodes, Finding, FindingKind, Original};

/// A longer answer is not blank.
const MOST_BYTES_READ: u64 = 64 << 10;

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

    /// The refusal of a problem whose answer files a program matches by doing nothing.
    pub fn nothing_to_check(&self) -> Option<Finding> {
        let is_exact = self.checker.comparison() == Some(Comparison::Exact);
        let is_blank = |path: &Path| {
            let read = |file: File| text::without_lines(file.take(MOST_BYTES_READ), self.ignored_lines.as_ref());
            File::open(path)
                .and_then(read)
                .is_ok_and(|bytes| if is_exact { &bytes } else { bytes.trim_ascii() }.is_empty())
        };
        let asks_for_nothing = |case: &Case| {
            let code = match self.exit_codes {
                ExitCodes::Any => Some(0),
                ExitCodes::Reference if self.reference.is_some() => case.exit_code,
                _ => case.exit_code.or(Some(0)),
            };
            let is_silent = || is_blank(&case.answer) && case.stderr.as_deref().is_none_or(is_blank);
            self.goes_by_output_alone(case) && code == Some(0) && is_silent()
        };
        (!self.cases.is_empty() && self.cases.iter().all(asks_for_nothing))
            .then(|| self.passed_by_doing_nothing(FindingKind::NothingToCheck))
    }

    pub fn passed_by_doing_nothing(&self, kind: FindingKind) -> Finding {
        let why = "every answer is empty, so a program that does nothing would pass";
        let settled_by = "to grade unit tests, set `tests`; if silence is the right answer, state a [[case]]";
        Decision::new(kind, self.zip().unwrap_or(&self.root), why, settled_by).into()
    }

    /// Whether the case is only an input that somebody tries, beside cases that are judged.
    pub fn is_own_input(&self, case: &Case) -> bool {
        self.lacks_answer(case)
            && case.misnamed_answer.is_none()
            && !case.hidden
            && self.scoring.is_none()
            && self.cases.iter().any(|case| case.has_answer)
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
        let advice = match &case.misnamed_answer {
            Some(path) => format!("if {} is its answer, rename it; or {advice}", tree::name_of(path)),
            None => advice,
        };
        let message = format!("{} has no answer file; {advice}", tree::name_of(&file));
        Some(Finding::new(FindingKind::MissingAnswer, tree::without_dot(place), message))
    }
}
