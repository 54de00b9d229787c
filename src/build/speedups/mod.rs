//! What makes a compiler faster, and changes nothing that it writes.

pub mod accelerators;
pub mod class_archive;
pub mod precompiled;
pub mod warm;
