//! Plain data shared by every other module. No I/O.

mod builtin;

pub use builtin::*;
