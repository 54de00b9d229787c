//! A parallel batch judge and grader. The product is the `judgekit` binary.

pub mod builtin;
pub mod exec;
pub mod files;
pub mod model;
