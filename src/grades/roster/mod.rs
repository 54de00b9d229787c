//! Who is in a class, and whose work is whose.

pub mod columns;
pub mod directory;
pub mod file;
mod logins;
pub mod matching;
pub mod moodle;
pub mod seats;
