//! Hints for failures that containment may have caused.

use std::path::{Path, PathBuf};

use super::Workshop;
use crate::exec::View;
use crate::model::Tier;

const REFUSALS: [&str; 6] =
    ["Permission denied", "not permitted", "Read-only file system", "Network is unreachable", "EACCES", "EPERM"];
const ABSENCES: [&str; 6] =
    ["No such file", "ENOENT", "not found", "No module named", "Cannot find module", "cannot open"];

/// Whether a word is an absolute path, other than that of a system program which signs its message.
fn is_somebodys_path(word: &str) -> bool {
    word.starts_with('/')
        && !["/usr/", "/bin/", "/lib"].iter().any(|system| word.starts_with(system))
        && !word.contains("/judgekit-")
}

impl Workshop<'_> {
    /// A sentence for a failure whose `words` suggest that containment caused it.
    pub fn denial_hint(&self, view: &View, words: &str) -> Option<String> {
        if self.machinery.executor.tier() == Tier::Limits {
            return None;
        }
        let complaints = words.lines().filter(|line| REFUSALS.iter().chain(&ABSENCES).any(|sign| line.contains(sign)));
        let mut names = complaints
            .flat_map(|line| line.split(|c: char| c.is_whitespace() || "'\"`‘’():,".contains(c)))
            .take(200)
            .filter(|name| name.len() > 2 && !name.starts_with("/dev/") && !name.starts_with("/proc/"));
        let about_path = if self.is_for_strangers {
            // A program chooses its own words, so this must not depend on which files exist.
            names.any(is_somebodys_path).then(|| {
                "a program sees only its own files, the system's, and those that --allow-read grants".to_owned()
            })
        } else {
            names
                .flat_map(|name| ["", ".py", ".js"].map(|extension| PathBuf::from(format!("{name}{extension}"))))
                .find(|path| self.could_be_granted(view, path))
                .map(|path| {
                    format!(
                        "the sandbox denies access to {}; if the program needs to read it, grant it with --allow-read",
                        path.display()
                    )
                })
        };
        about_path.or_else(|| {
            REFUSALS.iter().any(|sign| words.contains(sign)).then(|| {
                "the sandbox probably denied this: a program has no network, and writes only in its scratch folder"
                    .into()
            })
        })
    }

    fn could_be_granted(&self, view: &View, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let mut namesakes = self
            .cases
            .iter()
            .flat_map(|case| [&case.input, &case.answer])
            .filter(|own| own.file_name() == path.file_name());
        let is_secret = self.common.hides(path) || namesakes.any(|own| own.canonicalize().is_ok_and(|own| own == real));
        !is_secret && !view.shows(path) && !path.ends_with("main.py")
    }
}
