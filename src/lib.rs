//! A parallel batch judge and grader. The product is the `judgekit` binary and its JSON report; this library only
//! holds its entry point.

mod build;
mod builtin;
mod bundle;
mod checker;
mod cli;
mod exec;
mod files;
mod grades;
mod intake;
mod judge;
mod language;
mod model;
mod problem;
mod report;
mod workflow;

pub use cli::main;
