//! What lies in a folder, apart from the files that no student handed in.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::naming::NameReader;
use super::options::Options;
use super::platform;
use super::upload::HandedFile;
use crate::files::tree::{self, Inode};
use crate::files::{archive, own_output};
use crate::model::{ClassLayout, Label};

const REPORT_EXTENSIONS: [&str; 8] = ["txt", "json", "xml", "csv", "md", "markdown", "html", "htm"];
/// With more entries than this, one called `main` is a student who forgot to rename it.
const MAX_PROGRAM_ENTRIES: usize = 8;
/// A zip can nest folders by the thousand, and each level is listed anew.
const MOST_OUTPUT_LEVELS: usize = 5;

pub struct Lister<'a> {
    pub naming: &'a NameReader<'a>,
    pub stated: Option<ClassLayout>,
    roster: Option<Inode>,
    of_problem: HashSet<Inode>,
    outputs: Vec<PathBuf>,
}

pub fn label_of(upload: &HandedFile) -> Option<Label> {
    if upload.is_folder { Label::of_folder(&upload.name) } else { None }
}

impl<'a> Lister<'a> {
    pub fn new(naming: &'a NameReader<'a>, options: &Options) -> Self {
        Self {
            naming,
            stated: options.layout,
            roster: options.roster.as_deref().and_then(tree::inode),
            of_problem: options.problem_paths.iter().filter_map(|path| tree::inode(path)).collect(),
            outputs: options.outputs.iter().map(|path| tree::real_path(path)).collect(),
        }
    }

    /// A link is not what it leads to: it gets a row, which says that it leads out of the submission.
    fn inode_of(upload: &HandedFile) -> Option<Inode> {
        upload.disk_path().filter(|path| !path.is_symlink()).and_then(tree::inode)
    }

    /// Whether it is a report, feedback, or a folder or zip that holds or is to hold nothing else.
    pub fn is_own_output(&self, upload: &HandedFile) -> bool {
        self.is_own_output_within(upload, MOST_OUTPUT_LEVELS)
    }

    fn is_own_output_within(&self, upload: &HandedFile, levels: usize) -> bool {
        let is_named = |path: &Path| self.outputs.iter().any(|output| output.starts_with(tree::real_path(path)));
        let is_awaited = || upload.disk_path().is_some_and(is_named);
        if upload.is_folder || tree::has_extension(upload.name.as_ref(), "zip") {
            let inside = upload.opened().and_then(|opened| opened.children());
            let (Some(levels), Ok(inside)) = (levels.checked_sub(1), inside) else { return false };
            return inside.iter().all(|inner| self.is_own_output_within(inner, levels))
                && (!inside.is_empty() || is_awaited());
        }
        REPORT_EXTENSIONS.iter().any(|extension| tree::has_extension(upload.name.as_ref(), extension))
            && !self.naming.is_source(&upload.name)
            && own_output::is_report_or_feedback(&upload.start(own_output::HEAD_BYTES))
    }

    pub fn is_stray(&self, upload: &HandedFile) -> bool {
        let is_known = |inode| Some(inode) == self.roster || self.of_problem.contains(&inode);
        archive::leaves(&upload.name) || self.naming.is_note(upload) || Self::inode_of(upload).is_some_and(is_known)
    }

    pub fn handed_in(&self, folder: &HandedFile) -> Vec<HandedFile> {
        let children = folder.children().unwrap_or_default().into_iter();
        children.filter(|child| !self.is_stray(child) && !self.is_own_output(child)).collect()
    }

    /// Sources, folders, zips and build files.
    pub fn programs_in(&self, folder: &HandedFile) -> Vec<HandedFile> {
        let is_program =
            |child: &HandedFile| self.naming.may_hold_program(child) || self.naming.marks_program(self.stem(child));
        self.handed_in(folder).into_iter().filter(is_program).collect()
    }

    pub fn stem<'n>(&self, upload: &'n HandedFile) -> &'n str {
        self.naming.stem(upload)
    }

    /// Whether its name says that it is one student's, or one label's.
    pub fn has_owner_in_name(&self, upload: &HandedFile) -> bool {
        let by_platform = match self.stated {
            None => self.naming.by_platform(&upload.name).is_some(),
            stated => platform::identify(&upload.name).is_some_and(|(platform, _)| Some(platform) == stated),
        };
        by_platform || label_of(upload).is_some()
    }

    /// Whether a platform, a label or the user's pattern reads its name.
    pub fn is_named(&self, upload: &HandedFile) -> bool {
        self.has_owner_in_name(upload) || self.naming.by_pattern(&upload.name).is_some()
    }

    /// Whether the names of these entries leave no doubt that they are a class.
    pub fn is_named_class(&self, entries: &[HandedFile]) -> bool {
        entries.iter().filter(|entry| self.is_named(entry)).count() * 2 > entries.len()
    }

    /// Whether these are few enough to be one program, and one has a stem that `is_sign`.
    pub fn look_like_program(&self, entries: &[HandedFile], is_sign: fn(&NameReader<'a>, &str) -> bool) -> bool {
        let others = entries.iter().filter(|entry| !self.naming.is_asked_for(self.stem(entry))).count();
        others <= MAX_PROGRAM_ENTRIES && entries.iter().any(|entry| is_sign(self.naming, self.stem(entry)))
    }

    /// Whether these are a class in the layout `folders`, rather than what one student's folder holds.
    pub fn are_student_folders(&self, entries: &[HandedFile]) -> bool {
        let folders = entries.iter().filter(|entry| entry.is_folder || entry.is_archive()).count();
        folders * 2 > entries.len()
            && entries.iter().all(|entry| entry.name != "src" && !self.naming.is_asked_for(self.stem(entry)))
    }
}
