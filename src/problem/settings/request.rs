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
    /// Set if the folder has been searched already, since hundreds of problems may share it.
    pub surroundings: Option<Surroundings>,
    pub may_lack_cases: bool,
    pub needs_reference: bool,
    /// The labelled submissions will be run.
    pub needs_labels: bool,
}

/// The files at the top of a folder of cases that may be meant for its problem, though no setting names them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Surroundings {
    /// Those that are named like a checker, an interactor or a driver.
    pub programs: Vec<PathBuf>,
    /// Those that are named like settings.
    pub settings: Vec<PathBuf>,
}
