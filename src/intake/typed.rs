//! Answers that were typed into a platform's text box. Its editor changes spacing and quotes, so they are not run.

use super::identity::{Handed, Scheme};
use crate::model::ClassLayout;

pub const MESSAGE: &str =
    "the answer is typed text or a link, and not a file; read it, and give its score with --adjust";

/// Whether the platform made this entry from a text box. Blackboard puts such text in its receipt.
pub fn is_typed(entry: &Handed) -> bool {
    match entry.scheme {
        Scheme::Platform(ClassLayout::Moodle) => entry.upload.name.contains("_assignsubmission_onlinetext"),
        Scheme::Platform(ClassLayout::Brightspace) => false,
        Scheme::Platform(_) => entry.identity.file == entry.upload.name,
        _ => false,
    }
}
