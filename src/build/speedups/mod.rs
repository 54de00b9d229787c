//! Files that make a compiler faster and change nothing that it writes.

pub mod accelerators;
pub mod class_archive;
pub mod precompiled;
