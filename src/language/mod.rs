//! Turns sources, scripts, binaries and command lines into programs that can be run.
//!
//! A `Bundle` holds a program's files, its language and its entry. The [`Builder`] makes a [`Program`] of it.

mod access;
mod blame;
mod builder;
mod bundle;
mod command;
mod compiler;
mod entry;
mod file;
mod footprint;
mod headers;
mod jvm;
mod library;
mod own_files;
mod precompiled;
mod program;
mod runtime;
mod table;
#[cfg(test)]
mod tests;
mod toolchain;

pub use self::access::AccessRules;
pub use self::builder::Builder;
pub use self::bundle::Bundle;
pub use self::headers::missing_header;
pub use self::program::{Program, SCRATCH_BYTES};
pub use self::runtime::{NotBuilt, Runtime};
pub use self::table::{Language, Languages};
