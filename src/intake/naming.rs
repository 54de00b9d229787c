//! What the name of an entry says about what it is.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use super::identity::{Identity, group, number};
use super::platform;
use super::upload::Upload;
use crate::files::tree;

const NOTES: [&str; 9] =
    ["readme", "license", "notes", "roster", "grades", "gradebook", "index", "report", "submission_metadata"];
/// A program has entries with these names, and a class rarely does.
const PROGRAM_STEMS: [&str; 6] = ["main", "__main__", "src", "makefile", "cmakelists", "cargo"];
/// This is as often the instructor's file among the students' as it is a student's among their own.
const SOLUTION: &str = "solution";

pub struct NameReader<'a> {
    pattern: Option<Regex>,
    is_source: &'a dyn Fn(&Path) -> bool,
}

pub fn marks_program(stem: &str) -> bool {
    PROGRAM_STEMS.contains(&&*stem.to_lowercase())
}

pub fn suggests_program(stem: &str) -> bool {
    marks_program(stem) || stem.eq_ignore_ascii_case(SOLUTION)
}

impl<'a> NameReader<'a> {
    pub fn new(pattern: Option<&str>, is_source: &'a dyn Fn(&Path) -> bool) -> Result<Self> {
        let compile = |text: &str| {
            let regex = Regex::new(&text.nfc().collect::<String>());
            let regex = regex.map_err(|error| anyhow!("--name-pattern {text:?} is not a regex: {error}"))?;
            ensure!(regex.captures_len() > 1, "--name-pattern {text:?} needs a group, as in 'hw1_(?<name>[^.]+)'");
            Ok(regex)
        };
        Ok(Self { pattern: pattern.map(compile).transpose()?, is_source })
    }

    pub fn has_pattern(&self) -> bool {
        self.pattern.is_some()
    }

    /// Also sees through the `.txt` that Windows editors add.
    pub fn is_source(&self, name: &str) -> bool {
        let path = Path::new(name);
        (self.is_source)(path) || (tree::has_extension(path, "txt") && (self.is_source)(&path.with_extension("")))
    }

    pub fn may_hold_program(&self, upload: &Upload) -> bool {
        upload.is_folder || upload.is_zip() || self.is_source(&upload.name)
    }

    /// A file about the class, rather than a student's.
    pub fn is_note(&self, upload: &Upload) -> bool {
        let path = Path::new(&upload.name);
        let is_table = ["csv", "tsv", "xls", "xlsx"].iter().any(|extension| tree::has_extension(path, extension));
        !self.may_hold_program(upload)
            && (is_table || NOTES.contains(&&*self.stem(upload).to_lowercase()))
            && platform::identify(&upload.name).is_none()
    }

    pub fn stem<'n>(&self, upload: &'n Upload) -> &'n str {
        let shorter = |name: &'n str| name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        match shorter(&upload.name) {
            _ if upload.is_folder => &upload.name,
            stem if self.is_source(stem) || stem.ends_with(".tar") => shorter(stem),
            stem => stem,
        }
    }

    pub fn by_pattern(&self, entry: &str) -> Option<Identity> {
        let found = self.pattern.as_ref()?.captures(entry)?;
        let name = group(&found, "name").or(found.get(1).map(|first| first.as_str())).filter(|n| !n.is_empty())?;
        Some(Identity {
            late: group(&found, "late").is_some(),
            attempt: number(&found, "attempt"),
            ..Identity::new(name, group(&found, "file").unwrap_or(entry))
        })
    }
}
