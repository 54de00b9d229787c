//! Turns sources, scripts, binaries and command lines into programs that can be run.
//!
//! A `Bundle` holds a program's files, its language and its entry. The [`Builder`] makes a [`Program`] of it.

mod accelerators;
mod access;
mod blame;
mod build_folder;
mod builder;
mod bundle;
mod class_archive;
mod command;
mod compiler;
mod definition;
mod entry;
mod file;
mod fit;
mod follow;
mod footprint;
mod headers;
mod imports;
mod jvm;
mod library;
mod mentions;
mod own_files;
mod precompiled;
mod program;
mod provided;
mod runtime;
mod selection;
mod shell_lines;
mod table;
#[cfg(test)]
mod tests;
mod too_new;
mod toolchain;

pub use self::access::AccessRules;
pub use self::builder::Builder;
pub use self::bundle::Bundle;
pub use self::definition::Language;
pub use self::file::BundleFile;
pub use self::headers::missing_header;
pub use self::program::{FILE_OVERHEAD, Program, SCRATCH_BYTES};
pub use self::runtime::{KnownTools, NotBuilt, Runtime};
pub use self::shell_lines::missing_command;
pub use self::table::{LANGUAGES_FILE, Languages};
