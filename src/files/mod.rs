//! Decoding, digests, atomic writes and the cache.

pub mod text;
