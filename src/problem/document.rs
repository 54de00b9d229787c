//! The text of `problem.toml`, for errors that name a line.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use toml::Spanned;

use super::config::Config;

pub struct Document {
    pub path: PathBuf,
    pub text: String,
}

impl Document {
    pub fn error(&self, offset: usize, message: impl Display) -> anyhow::Error {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        anyhow!("{}, line {line}: {message}", self.path.display())
    }

    pub fn parse(&self) -> Result<Config> {
        toml::from_str(&self.text).map_err(|error| {
            let message = crate::files::text::toml_complaint(&self.text, &error);
            self.error(error.span().map_or(0, |span| span.start), message)
        })
    }

    pub fn convert<T, U, E: Display>(
        &self,
        value: &Option<Spanned<T>>,
        convert: impl FnOnce(&T) -> Result<U, E>,
    ) -> Result<Option<U>> {
        let converted = |value: &Spanned<T>| convert(value.get_ref()).map_err(|e| self.error(value.span().start, e));
        value.as_ref().map(converted).transpose()
    }
}
