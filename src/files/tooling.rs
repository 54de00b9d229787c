//! What editors, IDEs and package managers put into a student's project, and no program needs.

use std::ffi::OsStr;
use std::path::Path;

use super::tree;

const HIDDEN_TOOLING: &str = ".idea .vs .vscode .gradle .cache .ipynb_checkpoints .mypy_cache .pytest_cache .venv";
/// The rest of a virtual environment's folder stays, since beginners keep their sources there.
const ENVIRONMENT_PARTS: [&str; 7] = ["bin", "Scripts", "Lib", "lib64", "Include", "share", "pyvenv.cfg"];
/// Javadoc, Doxygen and Sphinx write these at the top of their pages.
const DOCUMENTATION_MARKS: [&str; 5] =
    ["allclasses-index.html", "element-list", "allclasses-frame.html", "doxygen.css", "searchindex.js"];
const DOCUMENTATION_DEPTH: usize = 5;

/// As [`tree::is_litter`], without the hidden files that may be data.
pub fn is_never_data(name: &OsStr) -> bool {
    let text = name.to_string_lossy();
    let is_of_tool =
        matches!(&*text, ".DS_Store" | ".gitkeep") || text.starts_with("._") || text.starts_with(".judgekit");
    is_of_tool || tree::VERSION_CONTROL.contains(&&*text) || (tree::is_litter(name) && !text.starts_with('.'))
}

/// As [`tree::is_litter`], without the hidden files that a build may need.
pub fn is_clutter(name: &OsStr) -> bool {
    (is_never_data(name) && name != ".gitkeep") || HIDDEN_TOOLING.split(' ').any(|known| name == known)
}

/// What is known of the project, which may lie in an archive.
pub struct Project<'a> {
    pub exists: &'a dyn Fn(&Path) -> bool,
    pub keeps_hidden_files: bool,
}

impl Project<'_> {
    /// Whether the last part of the path is to be left out.
    pub fn is_tooling(&self, path: &Path, is_folder: bool) -> bool {
        let (name, folder) = (path.file_name().unwrap_or_default(), path.parent().unwrap_or(path));
        let is_environment = |folder: &Path| folder.ends_with("venv") || (self.exists)(&folder.join("pyvenv.cfg"));
        let is_for_python = is_folder && name.to_string_lossy().starts_with("python");
        let is_of_environment = (ENVIRONMENT_PARTS.iter().any(|part| name == *part) && is_environment(folder))
            || (is_for_python && folder.parent().is_some_and(is_environment));
        let is_documentation = |folder: &Path| DOCUMENTATION_MARKS.iter().any(|mark| (self.exists)(&folder.join(mark)));
        let is_page = ["html", "js"].iter().any(|extension| tree::has_extension(path, extension));
        (if self.keeps_hidden_files { is_clutter(name) } else { tree::is_litter(name) })
            || (is_folder && ((tree::is_build_folder(name) && name != "venv") || name == "site-packages"))
            || is_of_environment
            || (is_page && folder.ancestors().take(DOCUMENTATION_DEPTH).any(is_documentation))
    }
}
