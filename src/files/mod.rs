//! Decoding, digests, atomic writes and the cache.

pub mod archive;
pub mod atomic;
pub mod cache;
pub mod contents;
pub mod digest;
pub mod export;
pub mod git;
pub mod input;
pub mod ledger;
pub mod memo;
pub mod names;
pub mod own_output;
pub mod sheet;
mod tarball;
pub mod text;
pub mod tooling;
pub mod tree;
