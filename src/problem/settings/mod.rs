//! The keys of `problem.toml`, their flags, and the rest of what a command asks for.

pub mod flag_table;
pub mod grants;
pub mod keys;
pub mod layers;
pub mod request;
pub mod tests_table;
