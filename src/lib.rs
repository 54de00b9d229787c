//! A parallel batch judge and grader. The product is the `judgekit` binary and its JSON report; this library only
//! holds its entry point.

mod builtin;
mod checker;
mod cli;
mod exec;
mod files;
mod intake;
mod judge;
mod language;
mod model;
mod problem;
mod report;
mod roster;
mod workflow;

pub use cli::main;
