//! What the staff are told about how a class was read.

use super::upload::HandedFile;
use crate::files::text;
use crate::model::{Finding, FindingKind};

#[derive(Default)]
pub struct Remarks {
    pub findings: Vec<Finding>,
    /// A student whose name one of these has is not surely absent.
    pub ignored: Vec<HandedFile>,
}

impl Remarks {
    /// Says nothing if there are no uploads.
    pub fn add<'a>(&mut self, kind: FindingKind, uploads: impl IntoIterator<Item = &'a HandedFile>, message: &str) {
        let paths = text::listed(uploads.into_iter().map(|upload| &upload.shown), 8);
        self.findings.extend((!paths.is_empty()).then(|| Finding::new(kind, paths.as_ref(), message)));
    }

    pub fn guess<'a>(&mut self, uploads: impl IntoIterator<Item = &'a HandedFile>, message: &str) {
        self.add(FindingKind::Guess, uploads, message);
    }

    pub fn ignore(&mut self, uploads: Vec<HandedFile>, message: &str) {
        self.add(FindingKind::IgnoredFiles, &uploads, message);
        self.ignored.extend(uploads);
    }
}
