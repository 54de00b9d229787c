//! Why a built-in problem cannot solve an input.

use std::io;

/// Where and why an input breaks the problem's format.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct InvalidInput {
    pub line: usize,
    pub cause: String,
}

#[derive(Debug, thiserror::Error)]
pub enum SolveError {
    #[error(transparent)]
    Invalid(#[from] InvalidInput),
    #[error(transparent)]
    Io(#[from] io::Error),
}
