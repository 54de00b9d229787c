//! What the command and the problems say about how to read a class.

use std::path::PathBuf;

use crate::model::{ClassLayout, Deadline};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub layout: Option<ClassLayout>,
    /// A regex for entries' names, with the group `name` (or else its first), and optionally `attempt`, `late`, `file`.
    pub name_pattern: Option<String>,
    pub roster: Option<PathBuf>,
    /// Each repository is taken as it was at this time.
    pub due: Option<Deadline>,
    /// The last commits are wanted too, where they are late.
    pub takes_late_commits: bool,
    /// Where this run will write.
    pub outputs: Vec<PathBuf>,
    /// Files and folders of the problem, which may lie among the students'.
    pub problem_paths: Vec<PathBuf>,
    /// What the problems want their programs to be called, in small letters and without extensions.
    pub program_names: Vec<String>,
    /// Each student hands in a program for each problem of an assignment.
    pub has_several_programs: bool,
    /// The folders around a lone file matter: they may name its problem, or a build line may name them.
    pub keeps_folders: bool,
    /// Some problem has a build line, which may need a file such as `.depend`.
    pub keeps_hidden_files: bool,
}
