//! Inputs, outputs and answers, and what can be wrong with them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::checker::{self, BadAnswer, Ruling};
use crate::exec::Spool;
use crate::files::digest::Digest;
use crate::files::{atomic, text};
use crate::model::{Case, Comparison, Draft, Excerpt, Finding, FindingKind, Verdict};

/// An input, an output or an answer, wherever it is.
#[derive(Clone, Debug)]
pub enum Data {
    /// A file, which is converted to UTF-8 if it has an encoding.
    File(PathBuf, Option<&'static Encoding>),
    Bytes(Arc<[u8]>),
    Anonymous(Arc<File>),
}

impl Data {
    pub fn empty() -> Self {
        Self::Bytes([].into())
    }

    /// An input or an answer of the problem.
    pub fn case_file(path: &Path, problem: &Draft) -> Self {
        Self::File(path.to_owned(), problem.encoding.filter(|&encoding| encoding != UTF_8))
    }

    pub fn of_text(text: &str) -> Self {
        Self::Bytes(text.as_bytes().into())
    }

    /// A case's answer, as its file or the settings have it.
    pub fn answer_of(case: &Case, problem: &Draft) -> Self {
        match &case.texts {
            Some(texts) => Self::of_text(texts.answer.as_deref().unwrap_or_default()),
            None => Self::case_file(&case.answer, problem),
        }
    }

    /// An answer or an output as it is checked.
    pub fn without_ignored_lines(&self, problem: &Draft) -> io::Result<Self> {
        match &problem.ignored_lines {
            Some(pattern) => Ok(Self::Bytes(text::without_lines(self.open()?, Some(pattern))?.into())),
            None => Ok(self.clone()),
        }
    }

    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::File(path, encoding) => {
                let named =
                    |error: io::Error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()));
                let file = File::open(path).map_err(named)?;
                if encoding.is_some() { Box::new(text::decoded(file, *encoding)) } else { Box::new(file) }
            }
            Self::Bytes(bytes) => Box::new(&bytes[..]),
            Self::Anonymous(file) => Box::new(Spool::new(file)),
        })
    }

    /// The whole content, unless that is more than `most` bytes.
    pub fn bytes(&self, most: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open().ok()?.take(most + 1).read_to_end(&mut bytes).ok()?;
        Some(bytes).filter(|bytes| bytes.len() as u64 <= most)
    }

    /// Whether the data is empty, or only a little white space.
    pub fn is_blank(&self) -> bool {
        self.bytes(2 << 10).is_some_and(|bytes| bytes.trim_ascii().is_empty())
    }

    /// Whether these words occur in the first `MAX_TEXT_BYTES` of the data.
    pub fn holds(&self, words: &str) -> bool {
        let mut start = Vec::new();
        let _ = self.open().and_then(|source| source.take(text::MAX_TEXT_BYTES).read_to_end(&mut start));
        memchr::memmem::find(&start, words.as_bytes()).is_some()
    }

    /// The size in bytes, or 0 if the data cannot be read.
    pub fn len(&self) -> u64 {
        match self {
            Self::File(path, _) => path.metadata().map_or(0, |metadata| metadata.len()),
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Anonymous(file) => file.metadata().map_or(0, |metadata| metadata.len()),
        }
    }

    pub fn digest(&self) -> io::Result<Digest> {
        Digest::of_stream(self.open()?)
    }

    pub fn compare_with(&self, answer: &Self, comparison: Comparison, ignore_case: bool) -> io::Result<Ruling> {
        checker::compare(comparison, ignore_case, &|| self.open(), &|| answer.open())
    }

    pub fn passes_for(&self, answer: &Self, comparison: Comparison, ignore_case: bool) -> bool {
        self.compare_with(answer, comparison, ignore_case).is_ok_and(|ruling| ruling.verdict == Verdict::Ac)
    }

    /// The first lines, unless the data cannot be read.
    pub fn preview(&self, lines: usize) -> Option<Excerpt> {
        checker::preview(self.open().ok()?, lines).ok()
    }

    /// As an output or an answer is shown: whole if it is short.
    pub fn shown(&self) -> Option<Excerpt> {
        checker::shown_output(self.open().ok()?).ok()
    }

    /// A one-line summary of the data, for a message.
    pub fn glimpse(&self) -> String {
        let start = self.preview(3).map(|start| start.text).unwrap_or_default();
        if start.trim().is_empty() { "nothing".into() } else { text::shorten(&start.trim().replace('\n', " / "), 40) }
    }

    /// A digest that ignores a BOM and the style of line ends.
    pub fn text_digest(&self) -> io::Result<Digest> {
        Digest::of_stream(text::plain(self.open()?))
    }

    /// Writes the data as a case file. Where the problem states an encoding, a BOM says that this file is UTF-8.
    pub fn save(&self, path: &Path, problem: &Draft) -> Result<(), Defect> {
        let is_ascii = || self.bytes(text::MAX_TEXT_BYTES).is_some_and(|bytes| bytes.is_ascii());
        let reads_alike =
            |encoding: &'static Encoding| encoding == UTF_8 || (encoding.is_ascii_compatible() && is_ascii());
        let bom = if problem.encoding.is_none_or(reads_alike) { "" } else { "\u{feff}" };
        Ok(atomic::copy_into_place(path, bom.as_bytes().chain(self.open()?))?)
    }
}

/// What a run left to be judged.
#[derive(Clone, Debug)]
pub struct Output {
    /// Standard output, or what stands for it: the output file, or an interactor's log.
    pub text: Data,
    pub exit_code: i32,
    /// Standard error is left empty unless the problem compares it.
    pub stderr: Data,
    /// For each of the case's `writes`, the file if it was written.
    pub files: Vec<Option<Data>>,
}

impl From<Data> for Output {
    fn from(text: Data) -> Self {
        Self { text, exit_code: 0, stderr: Data::empty(), files: Vec::new() }
    }
}

/// What is wrong with a case, and so no contestant's fault.
#[derive(Clone, Debug)]
pub struct Defect {
    pub kind: FindingKind,
    pub message: String,
    /// The file at fault, if the kind does not imply it.
    pub path: Option<PathBuf>,
    pub line: Option<usize>,
    /// What the reference got, if it failed.
    pub verdict: Option<Verdict>,
}

impl Defect {
    pub fn new(kind: FindingKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), path: None, line: None, verdict: None }
    }

    pub fn finding(&self, case: &Case) -> Finding {
        use FindingKind::{BadAnswer, MissingAnswer, StaleAnswer, UnknownEncoding};
        let about_answer = matches!(self.kind, StaleAnswer | MissingAnswer | UnknownEncoding | BadAnswer);
        let path =
            self.path.clone().unwrap_or_else(|| if about_answer { case.answer.clone() } else { case.chief_file() });
        Finding { line: self.line, ..Finding::new(self.kind, &path, &self.message) }
    }

    pub fn about(self, path: PathBuf) -> Self {
        Self { path: Some(path), ..self }
    }
}

impl From<anyhow::Error> for Defect {
    fn from(error: anyhow::Error) -> Self {
        Self::new(FindingKind::JudgeError, format!("{error:#}"))
    }
}

impl From<io::Error> for Defect {
    fn from(error: io::Error) -> Self {
        match error.downcast::<BadAnswer>() {
            Ok(BadAnswer { line, why }) => {
                Self { line: Some(line), ..Self::new(FindingKind::BadAnswer, format!("line {line}: {why}")) }
            }
            Err(error) => anyhow::Error::from(error).into(),
        }
    }
}
