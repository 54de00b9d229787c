//! What the name of an entry says about whose it is.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use regex_lite::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use super::upload::Upload;
use crate::files::tree;

const MOODLE: &str = r"^(?<name>.+?)_(?<id>\d+)_assignsubmission_[a-z]+_?(?<file>.*)$";
const CANVAS: &str =
    r"^(?<name>.+?)_(?<late>(?i:late)_)?(?<id>\d+)_(?:(?<upload>\d+)_(?<file>.+)|(?:text|link)\.html)$";
/// Canvas numbers a file whose name the student has used before. `boj-2206.cpp` is not one.
const RESUBMITTED: &str = r"^(?<stem>.+?)(?:-(?<copy>\d{1,2}))+(?<extension>\.[^-]+)?$";
const NOTES: [&str; 9] =
    ["readme", "license", "notes", "roster", "grades", "gradebook", "index", "report", "submission_metadata"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scheme {
    Pattern,
    Moodle,
    Canvas,
    Plain,
}

impl Scheme {
    /// What told the student's name.
    pub fn source(self) -> &'static str {
        match self {
            Self::Pattern => "--name-pattern",
            Self::Moodle => "Moodle's way of naming files",
            Self::Canvas => "Canvas's way of naming files",
            Self::Plain => "the name of the file or its folder",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Identity {
    pub scheme: Scheme,
    pub name: String,
    pub id: Option<String>,
    pub late: bool,
    /// Later attempts are greater.
    pub attempt: (u64, u64),
    /// What the student called the entry.
    pub file: String,
}

impl Identity {
    pub fn plain(name: &str, file: &str) -> Self {
        Self { scheme: Scheme::Plain, name: name.into(), id: None, late: false, attempt: (0, 0), file: file.into() }
    }
}

pub struct NameReader<'a> {
    pattern: Option<Regex>,
    moodle: Regex,
    canvas: Regex,
    resubmitted: Regex,
    is_source: &'a dyn Fn(&Path) -> bool,
}

fn group<'a>(found: &Captures<'a>, name: &str) -> Option<&'a str> {
    found.name(name).map(|group| group.as_str().trim()).filter(|text| !text.is_empty())
}

/// The digits of a group, so that `v2` and `2024-03-01` both order attempts.
fn number(found: &Captures, name: &str) -> u64 {
    let digits = group(found, name).unwrap_or_default().chars().filter_map(|character| character.to_digit(10));
    digits.fold(0, |number: u64, digit| number.saturating_mul(10).saturating_add(digit.into()))
}

impl<'a> NameReader<'a> {
    pub fn new(pattern: Option<&str>, is_source: &'a dyn Fn(&Path) -> bool) -> Result<Self> {
        let compile = |text: &str| {
            let regex = Regex::new(&text.nfc().collect::<String>());
            let regex = regex.map_err(|error| anyhow!("--name-pattern {text:?} is not a regex: {error}"))?;
            ensure!(regex.captures_len() > 1, "--name-pattern {text:?} needs a group, as in 'hw1_(?<name>[^.]+)'");
            Ok(regex)
        };
        Ok(Self {
            pattern: pattern.map(compile).transpose()?,
            moodle: Regex::new(MOODLE)?,
            canvas: Regex::new(CANVAS)?,
            resubmitted: Regex::new(RESUBMITTED)?,
            is_source,
        })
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
            && !matches!(self.identify(upload).scheme, Scheme::Canvas | Scheme::Moodle)
            && (is_table || NOTES.contains(&&*self.stem(upload).to_lowercase()))
    }

    pub fn stem<'n>(&self, upload: &'n Upload) -> &'n str {
        let shorter = |name: &'n str| name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        match shorter(&upload.name) {
            _ if upload.is_folder => &upload.name,
            stem if self.is_source(stem) || stem.ends_with(".tar") => shorter(stem),
            stem => stem,
        }
    }

    pub fn identify(&self, upload: &Upload) -> Identity {
        (self.by_pattern(&upload.name))
            .or_else(|| self.by_platform(&upload.name))
            .unwrap_or_else(|| Identity::plain(self.stem(upload), &upload.name))
    }

    fn by_pattern(&self, entry: &str) -> Option<Identity> {
        let found = self.pattern.as_ref()?.captures(entry)?;
        let name = group(&found, "name").or(found.get(1).map(|first| first.as_str())).filter(|n| !n.is_empty())?;
        Some(Identity {
            scheme: Scheme::Pattern,
            late: group(&found, "late").is_some(),
            attempt: (number(&found, "attempt"), 0),
            ..Identity::plain(name, group(&found, "file").unwrap_or(entry))
        })
    }

    fn by_platform(&self, entry: &str) -> Option<Identity> {
        let moodle = self.moodle.captures(entry).map(|found| (Scheme::Moodle, found));
        let (scheme, found) = moodle.or_else(|| self.canvas.captures(entry).map(|found| (Scheme::Canvas, found)))?;
        let file = group(&found, "file").unwrap_or(entry);
        let copy = if scheme == Scheme::Canvas { self.resubmitted.captures(file) } else { None };
        Some(Identity {
            scheme,
            name: group(&found, "name")?.to_owned(),
            id: group(&found, "id").map(str::to_owned),
            late: group(&found, "late").is_some(),
            attempt: (number(&found, "upload"), copy.as_ref().map_or(0, |copy| number(copy, "copy"))),
            file: copy
                .map_or(file.to_owned(), |copy| [&copy["stem"], group(&copy, "extension").unwrap_or("")].concat()),
        })
    }
}
