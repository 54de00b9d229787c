//! Decides which files are a program, and where it starts. `assemble` takes these steps:
//!
//! ```text
//! list -> claim -> entry -> overlay -> sources -> follow -> Bundle
//! ```
//!
//! With unit tests, `suite` takes the place of the steps after `claim`. Every step that asks what one file needs of
//! another asks `references`.

mod assemble;
mod claim;
mod classes;
mod contents;
mod entry;
mod file;
mod follow;
mod harness;
mod jvm;
mod leftovers;
mod lexer;
mod list;
mod overlay;
mod owners;
mod placing;
mod references;
mod rivals;
mod shell_lines;
mod sources;
mod suite;
#[cfg(test)]
mod tests;

pub use self::contents::{Bundle, Kind};
pub use self::file::{BundleFile, FileRole, is_build_file};
pub use self::follow::Surroundings;
pub use self::harness::results_file;
pub use self::leftovers::is_unit_test;
pub use self::list::Listings;
