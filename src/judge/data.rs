//! Inputs, outputs and answers, and what can be wrong with them.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use crate::exec::Spool;
use crate::files::digest::Digest;
use crate::files::text;
use crate::model::{Case, Finding, FindingKind};

/// An input, an output or an answer, wherever it is.
#[derive(Clone, Debug)]
pub enum Data {
    File(PathBuf),
    Bytes(Arc<[u8]>),
    Anonymous(Arc<File>),
}

impl Data {
    pub fn empty() -> Self {
        Self::Bytes([].into())
    }

    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::File(path) => {
                Box::new(File::open(path).map_err(|error| {
                    io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
                })?)
            }
            Self::Bytes(bytes) => Box::new(&bytes[..]),
            Self::Anonymous(file) => Box::new(Spool::new(file)),
        })
    }

    /// All of it, unless that is more than `most` bytes.
    pub fn bytes(&self, most: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open().ok()?.take(most + 1).read_to_end(&mut bytes).ok()?;
        Some(bytes).filter(|bytes| bytes.len() as u64 <= most)
    }

    /// 0 if it cannot be read.
    pub fn len(&self) -> u64 {
        match self {
            Self::File(path) => path.metadata().map_or(0, |metadata| metadata.len()),
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Anonymous(file) => file.metadata().map_or(0, |metadata| metadata.len()),
        }
    }

    pub fn digest(&self) -> io::Result<Digest> {
        Digest::of_stream(self.open()?)
    }

    /// One line that stands for it in a message.
    pub fn glimpse(&self) -> String {
        let start = self.open().map(text::plain).and_then(|text| crate::checker::preview(text, 3)).unwrap_or_default();
        Some(text::shorten(start.trim().replace('\n', " / ").as_str(), 40))
            .filter(|s| !s.is_empty())
            .unwrap_or("nothing".into())
    }
}

/// What is wrong with a case, and so no contestant's fault.
#[derive(Clone, Debug)]
pub struct Defect {
    pub kind: FindingKind,
    pub message: String,
}

impl Defect {
    pub fn finding(&self, case: &Case) -> Finding {
        let about_answer = matches!(self.kind, FindingKind::StaleAnswer | FindingKind::MissingAnswer);
        Finding::new(self.kind, if about_answer { &case.answer } else { &case.input }, &self.message)
    }
}

impl From<anyhow::Error> for Defect {
    fn from(error: anyhow::Error) -> Self {
        Self { kind: FindingKind::JudgeError, message: format!("{error:#}") }
    }
}

impl From<io::Error> for Defect {
    fn from(error: io::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}
