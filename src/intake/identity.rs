//! Whose an entry is.

use regex::Captures;

use super::upload::HandedFile;
use crate::model::{ClassLayout, Label};

/// A file or folder that somebody handed in.
pub struct Entry {
    pub upload: HandedFile,
    /// Plain names mean one student only within one of these.
    pub scope: String,
    pub label: Option<Label>,
    /// The name that its folder gives it.
    pub owner: Option<String>,
    /// It lies in a folder for late work.
    pub late: bool,
}

impl Entry {
    pub fn new(upload: HandedFile, scope: &str) -> Self {
        Self { upload, scope: scope.to_owned(), label: None, owner: None, late: false }
    }

    /// Whether it is a plain file that no folder gives an owner or a label.
    pub fn is_loose(&self) -> bool {
        self.owner.is_none() && self.label.is_none() && !self.upload.is_folder && !self.upload.is_archive()
    }
}

/// What told the student's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scheme {
    Pattern,
    Platform(ClassLayout),
    Plain,
}

#[derive(Clone, Debug)]
pub struct Identity {
    pub name: String,
    pub id: Option<String>,
    pub late: bool,
    /// Later attempts are greater.
    pub attempt: u64,
    /// The time of the attempt, if that could not be read.
    pub unread_date: Option<String>,
    /// What the student called the entry.
    pub file: String,
}

impl Identity {
    pub fn new(name: &str, file: &str) -> Self {
        Self { name: name.into(), id: None, late: false, attempt: 0, unread_date: None, file: file.into() }
    }
}

/// An entry whose owner is known.
#[derive(Clone)]
pub struct Handed {
    pub upload: HandedFile,
    pub scheme: Scheme,
    pub identity: Identity,
    pub scope: String,
    pub label: Option<Label>,
}

pub fn group<'a>(found: &Captures<'a>, name: &str) -> Option<&'a str> {
    found.name(name).map(|group| group.as_str().trim()).filter(|text| !text.is_empty())
}

/// The digits of a group, so that `v2` and `2024-03-01` both order attempts.
pub fn number(found: &Captures, name: &str) -> u64 {
    let digits = group(found, name).unwrap_or_default().chars().filter_map(|character| character.to_digit(10));
    digits.fold(0, |number: u64, digit| number.saturating_mul(10).saturating_add(digit.into()))
}
