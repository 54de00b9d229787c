//! Carries on after the cache was deleted in the middle of a run.

use super::materials::Materials;
use super::{Data, Defect, Judge};
use crate::language::NotBuilt;
use crate::model::FindingKind;
use crate::problem;

impl Materials {
    fn are_present(&self) -> bool {
        [&self.input, &self.answer].iter().all(|data| !matches!(data, Data::File(path) if !path.exists()))
    }
}

impl Judge<'_> {
    /// Whether the cache was deleted. If so, whatever went with it will be made again when it is next needed.
    pub(super) fn recover(&self) -> bool {
        if !self.session.cache.was_deleted() {
            return false;
        }
        // If this fails, the cases say that their files are missing.
        let _ = problem::restore(self.problem, &self.session.cache);
        self.builder.forget_deleted();
        self.tools.forget(|tool| match tool {
            Ok(program) => !program.is_present(),
            Err(why) => matches!(why, NotBuilt::Fault(_)),
        });
        self.materials.forget(|materials| match materials {
            Ok(materials) => !materials.are_present(),
            Err(defect) => defect.kind == FindingKind::JudgeError,
        });
        true
    }

    /// Does `work` a second time if the first may have failed because the cache was deleted.
    pub fn despite_deletion<T>(&self, work: impl Fn() -> Result<T, Defect>) -> Result<T, Defect> {
        match work() {
            Err(defect) if defect.kind == FindingKind::JudgeError && self.recover() => work(),
            outcome => outcome,
        }
    }
}
