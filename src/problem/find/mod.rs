//! Finds problems: those below a folder, and the one that a source file solves.

pub mod discovery;
pub mod locate;
mod ownership;
pub mod stress_tools;
