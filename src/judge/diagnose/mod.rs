//! Hints and warnings that explain a result. None of them changes a verdict.

pub mod cargo;
pub mod choices;
mod crash;
pub mod driver_lines;
pub mod inspection;
pub mod leniency;
pub mod mistakes;
mod opened_files;
pub mod repeat;
