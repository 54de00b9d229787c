//! The setting `tests`: how a suite is built, which cases it has, and which of its files are hidden.

pub mod cases;
mod helpers;
pub mod hiding;
pub mod rules;
