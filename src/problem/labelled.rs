//! A problem's own submissions, in folders named after what they should get.

use std::path::Path;

use anyhow::Result;

use crate::files::tree;
use crate::model::{Label, Source, Submission};

/// Whether a file in a label folder is about the programs, rather than one of them.
pub fn is_note(path: &Path) -> bool {
    let is_document = ["md", "txt", "rst", "pdf", "yaml", "yml", "toml", "json"];
    is_document.iter().any(|extension| tree::has_extension(path, extension))
        || ["readme", "license", "notes", "todo"].iter().any(|name| tree::name_of(path).eq_ignore_ascii_case(name))
}

/// A missing folder holds none: a problem is often copied without its submissions.
pub fn find(folder: &Path) -> Result<Vec<Submission>> {
    let mut submissions = Vec::new();
    if !folder.is_dir() {
        return Ok(submissions);
    }
    for group in tree::children(folder)?.iter().filter(|group| group.is_dir()) {
        let Some(label) = Label::of_folder(&tree::name_of(group)) else { continue };
        let programs = tree::children(group)?.into_iter().filter(|path| !is_note(path));
        submissions.extend(programs.map(|path| Submission::labelled(label.clone(), Source::at(path))));
    }
    Ok(submissions)
}
