//! A problem's own submissions, in folders named after what they should get.

use std::path::Path;

use anyhow::Result;

use crate::files::tree;
use crate::model::{Content, Label, Source, Submission, Tool};

/// Whether a file in a label folder is about the programs, rather than one of them.
pub fn is_note(path: &Path) -> bool {
    let is_document = ["md", "txt", "rst", "pdf", "yaml", "yml", "toml", "json"];
    is_document.iter().any(|extension| tree::has_extension(path, extension))
        || ["readme", "license", "notes", "todo"].iter().any(|name| tree::name_of(path).eq_ignore_ascii_case(name))
}

pub fn name(label: &Label, file: &str) -> String {
    format!("{}/{file}", label.name)
}

/// A missing folder holds none: a problem is often copied without its submissions.
pub fn find(folder: &Path) -> Result<Vec<Submission>> {
    let mut submissions = Vec::new();
    if !folder.is_dir() {
        return Ok(submissions);
    }
    for group in tree::children(folder)?.iter().filter(|group| group.is_dir()) {
        let Some(label) = Label::of_folder(&tree::name_of(group)) else { continue };
        for path in tree::children(group)?.iter().filter(|path| !is_note(path)) {
            let name = name(&label, &tree::name_of(path));
            let content = Content::Tool(Tool::Program(Source::at(path)));
            let submission = Submission::new(name, path.display().to_string(), content);
            submissions.push(Submission { label: Some(label.clone()), ..submission });
        }
    }
    Ok(submissions)
}
