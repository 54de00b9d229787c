//! One file for each thing that a user asks for.

pub mod add;
pub mod check;
pub mod cluster;
pub mod generate;
pub mod grade;
pub mod handout;
pub mod init;
pub mod listen;
pub mod merge;
pub mod regen;
pub mod stress;
pub mod test;
