//! Runs a program on one case, and checks its output.

pub mod checking;
mod dialogue;
pub mod encoding;
mod layers;
mod manager;
pub mod outputs;
mod overtime;
pub mod passes;
pub mod run;
mod transcript;
