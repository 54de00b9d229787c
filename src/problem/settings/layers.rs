//! The settings of `problem.toml` with the flags over them, and errors that name the line or the flag.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use toml::Spanned;
use toml::de::DeTable;

use super::keys::{CONFIG_FILE, CaseConfig, Settings};
use crate::files::text;

/// One of the [`Settings`], as [`field!`] names it.
pub struct Field<T> {
    pub key: &'static str,
    pub values: fn(&Settings) -> &[T],
}

macro_rules! field {
    ($key:ident) => {
        $crate::problem::settings::layers::Field { key: stringify!($key), values: |settings| settings.$key.as_slice() }
    };
}
pub(crate) use field;

/// Where a value was given.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// The folder that the value's paths are relative to.
    pub folder: &'a Path,
    pub is_flag: bool,
}

pub struct Layers<'a> {
    /// The settings in `problem.toml`, which are empty for a problem without that file.
    pub file: Settings,
    pub path: PathBuf,
    text: String,
    root: &'a Path,
    flags: &'a Settings,
}

impl<'a> Layers<'a> {
    pub fn new(root: &'a Path, reads_file: bool, flags: &'a Settings) -> Result<Self> {
        let path = root.join(CONFIG_FILE);
        let text = if reads_file { text::read(&path)? } else { String::new() };
        Ok(Self { file: text::parse_toml(&path, &text)?, path, text, root, flags })
    }

    /// Converts every value of a setting: those of the file, then those of the flags.
    pub fn all<T, U, E: Display>(
        &self,
        field: Field<T>,
        convert: impl Fn(&T, Origin) -> Result<U, E>,
    ) -> Result<Vec<U>> {
        let mut all = Vec::new();
        for (settings, folder, is_flag) in [(&self.file, self.root, false), (self.flags, Path::new(""), true)] {
            for value in (field.values)(settings) {
                let converted = convert(value, Origin { folder, is_flag });
                all.push(converted.map_err(|why| self.error_at(field.key, is_flag, why))?);
            }
        }
        Ok(all)
    }

    /// Converts a setting and returns its last value, so a flag wins over the file.
    pub fn last<T, U, E: Display>(
        &self,
        field: Field<T>,
        convert: impl Fn(&T, Origin) -> Result<U, E>,
    ) -> Result<Option<U>> {
        Ok(self.all(field, convert)?.pop())
    }

    /// Returns the last value of a setting that needs no checking. A flag wins over the file.
    pub fn plain<T>(&self, field: Field<T>) -> Option<&T> {
        (field.values)(self.flags).last().or((field.values)(&self.file).last())
    }

    /// Returns the file's `[[case]]` tables.
    pub fn stated_cases(&self) -> &[CaseConfig] {
        self.file.case.as_deref().unwrap_or_default()
    }

    /// Returns the origin of a value inside one of the file's tables.
    pub fn in_file(&self) -> Origin<'a> {
        Origin { folder: self.root, is_flag: false }
    }

    /// Whether the file has this key, even with an empty list.
    pub fn has_key(&self, key: &str) -> bool {
        self.offset_of(key).is_some()
    }

    fn offset_of(&self, key: &str) -> Option<usize> {
        let table = DeTable::parse(&self.text).map(Spanned::into_inner).unwrap_or_default();
        table.keys().find(|found| found.get_ref() == key).map(|found| found.span().start)
    }

    pub fn is_flag<T>(&self, field: Field<T>) -> bool {
        !(field.values)(self.flags).is_empty()
    }

    /// Converts a value inside one of the file's tables.
    pub fn convert<T, U, E: Display>(
        &self,
        value: &Option<Spanned<T>>,
        convert: impl FnOnce(&T) -> Result<U, E>,
    ) -> Result<Option<U>> {
        let converted = |value: &Spanned<T>| convert(value.get_ref()).map_err(|e| self.error(value.span().start, e));
        value.as_ref().map(converted).transpose()
    }

    /// Makes an error that names the setting's flag if that was given, and else its line in the file.
    pub fn error_in<T>(&self, field: Field<T>, message: impl Display) -> anyhow::Error {
        self.error_at(field.key, self.is_flag(field), message)
    }

    fn error_at(&self, key: &str, is_flag: bool, message: impl Display) -> anyhow::Error {
        if is_flag {
            return anyhow!("--{}: {message}", key.replace('_', "-"));
        }
        self.error(self.offset_of(key).unwrap_or(0), message)
    }

    pub fn line_at(&self, offset: usize) -> usize {
        text::line_at(&self.text, offset)
    }

    pub fn error(&self, offset: usize, message: impl Display) -> anyhow::Error {
        anyhow!("{}, line {}: {message}", self.path.display(), self.line_at(offset))
    }
}
