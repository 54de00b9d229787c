//! Decides which files are a program, and where it starts.

mod assemble;
pub mod entry;
mod file;
mod fit;
mod follow;
mod imports;
mod jvm;
mod library;
mod mentions;
mod own_files;
mod provided;
mod selection;
mod shell_lines;
#[cfg(test)]
mod tests;

pub use self::assemble::Bundle;
pub use self::file::{BundleFile, is_build_file};
pub use self::follow::{Followed, Surroundings};
pub use self::own_files::Kind;
pub use self::shell_lines::Lines;
