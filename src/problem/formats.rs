//! The formats that a problem may be in, and how each is recognised.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::layers::Layers;
use super::settings::CONFIG_FILE;
use super::{kattis, named_programs, native, polygon};
use crate::files::tree;
use crate::language::Languages;
use crate::model::Draft;

pub struct ProblemFormat {
    pub name: &'static str,
    /// The files that describe a problem. A folder needs one of them.
    pub markers: &'static [&'static str],
    /// For a marker that other tools use too: whether the rest of the folder fits.
    fits: fn(&Path) -> bool,
    pub load: fn(&Path, &Layers, &Languages) -> Result<Draft>,
}

/// Where a folder fits several, the first decides.
static FORMATS: [ProblemFormat; 3] = [
    ProblemFormat { name: "a judgekit problem", markers: &[CONFIG_FILE], fits: |_| true, load: native::load },
    ProblemFormat { name: "a Polygon package", markers: &[polygon::DESCRIPTOR], fits: |_| true, load: polygon::load },
    ProblemFormat { name: "a Kattis package", markers: &kattis::MARKERS, fits: kattis::fits, load: kattis::load },
];

pub static BARE: ProblemFormat =
    ProblemFormat { name: "a bare folder of cases", markers: &[], fits: |_| true, load: native::load };

pub fn of_folder(folder: &Path) -> Option<&'static ProblemFormat> {
    let is_marked =
        |format: &ProblemFormat| format.markers.iter().any(|name| folder.join(name).symlink_metadata().is_ok());
    FORMATS.iter().find(|format| is_marked(format) && (format.fits)(folder))
}

pub fn of_file(file: &Path) -> Option<&'static ProblemFormat> {
    FORMATS.iter().find(|format| file.is_file() && format.markers.iter().any(|name| file.ends_with(name)))
}

/// Whether a file in the folder holds its settings.
pub fn is_configured(folder: &Path) -> bool {
    of_folder(folder).is_some()
}

/// The folders that are a problem by their settings or their labelled programs, in natural order. A problem holds no
/// further ones.
pub fn discover(folder: &Path, languages: &Languages) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut walk = WalkDir::new(folder).max_depth(tree::MAX_DEPTH).into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.with_context(|| format!("cannot search {}", folder.display()))?;
        let (path, name, is_top) = (entry.path(), entry.file_name(), entry.depth() == 0);
        let is_ignored = !is_top && (tree::is_litter(name) || tree::is_build_folder(name));
        let is_problem =
            !is_ignored && path.is_dir() && (is_configured(path) || named_programs::is_problem(path, languages));
        if is_problem {
            found.push(if is_top { path } else { path.strip_prefix(".").unwrap_or(path) }.to_owned());
        }
        if entry.file_type().is_dir() && (is_problem || is_ignored) {
            walk.skip_current_dir();
        }
    }
    alphanumeric_sort::sort_path_slice(&mut found);
    Ok(found)
}
