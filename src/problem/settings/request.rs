//! What a command asks for, besides the problem's own files.

use std::path::PathBuf;

use super::keys::Settings;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub flags: Settings,
    /// Globs for the cases to keep; all are kept if there are none.
    pub selection: Vec<String>,
    /// A further `languages.toml`.
    pub languages: Option<PathBuf>,
    /// The programs and classes to judge, whose own files are no cases.
    pub excluded: Vec<PathBuf>,
    /// The class and the files about its grades, which no program may be given.
    pub private: Vec<PathBuf>,
    /// The problem was found beside a source in another folder, which may be a student's.
    pub is_found: bool,
    /// If this is set, the search for cases covers only these files of the folder.
    pub files: Option<Vec<PathBuf>>,
    pub may_lack_cases: bool,
    pub needs_reference: bool,
    /// The labelled submissions will be run.
    pub needs_labels: bool,
}
