//! The formats that a problem may be in, and how each is recognised.

pub mod cph;
pub mod folder;
mod kattis;
pub mod packed;
mod polygon;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::settings::keys::CONFIG_FILE;
use super::settings::layers::Layers;
use super::settings::request::Request;
use crate::language::Languages;
use crate::model::Draft;

pub struct ProblemFormat {
    pub name: &'static str,
    /// The files that describe a problem. A folder needs one of them.
    pub markers: &'static [&'static str],
    /// Checks the rest of the folder, since other tools may use the same marker.
    fits: fn(&Path) -> bool,
    pub load: fn(&Path, &Layers, &Languages, &Request) -> Result<Draft>,
}

/// If a folder fits several formats, the first one wins.
static FORMATS: [ProblemFormat; 3] = [
    ProblemFormat { name: "a judgekit problem", markers: &[CONFIG_FILE], fits: |_| true, load: folder::load },
    ProblemFormat { name: "a Polygon package", markers: &[polygon::DESCRIPTOR], fits: |_| true, load: polygon::load },
    ProblemFormat { name: "a Kattis package", markers: &kattis::MARKERS, fits: kattis::fits, load: kattis::load },
];

pub static BARE: ProblemFormat =
    ProblemFormat { name: "a bare folder of cases", markers: &[], fits: |_| true, load: folder::load };

pub fn of_folder(folder: &Path) -> Option<&'static ProblemFormat> {
    let is_marked =
        |format: &ProblemFormat| format.markers.iter().any(|name| folder.join(name).symlink_metadata().is_ok());
    FORMATS.iter().find(|format| is_marked(format) && (format.fits)(folder))
}

/// The package that a `problem.toml` in this folder is laid over.
pub fn package_in(folder: &Path) -> Option<&'static ProblemFormat> {
    let [_, polygon, kattis] = &FORMATS;
    let has_any = |names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    if has_any(polygon.markers) {
        return Some(polygon);
    }
    (has_any(kattis.markers) && has_any(&["data/sample", "data/secret"])).then_some(kattis)
}

pub fn of_file(file: &Path) -> Option<&'static ProblemFormat> {
    FORMATS.iter().find(|format| file.is_file() && format.markers.iter().any(|name| file.ends_with(name)))
}

/// Whether a file in the folder holds its settings.
pub fn is_configured(folder: &Path) -> bool {
    of_folder(folder).is_some()
}

/// Returns the files in the folder that describe a problem in any format, or its languages.
pub fn settings_files(folder: &Path) -> Vec<PathBuf> {
    let names = FORMATS.iter().flat_map(|format| format.markers).chain(&["languages.toml"]);
    names.map(|name| folder.join(name)).filter(|path| path.is_file()).collect()
}
