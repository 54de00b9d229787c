//! Decides which files are a program, and where it starts. `assemble` takes these steps:
//!
//! ```text
//! list -> claim -> entry -> overlay -> sources -> follow -> Bundle
//! ```
//!
//! Every step that asks what one file needs of another asks `references`.

mod assemble;
mod claim;
mod classes;
mod contents;
mod entry;
mod file;
mod follow;
mod jvm;
mod leftovers;
mod lexer;
mod list;
mod overlay;
mod owners;
mod references;
mod rivals;
mod shell_lines;
mod sources;
#[cfg(test)]
mod tests;

pub use self::contents::{Bundle, Kind};
pub use self::file::{BundleFile, FileRole, is_build_file};
pub use self::follow::Surroundings;
pub use self::list::Listings;
