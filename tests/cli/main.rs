//! The binary, run as users run it. Each module covers one area.

mod support;

mod architecture;
mod check;
mod checkers;
mod ci_output;
mod containment;
mod docs;
mod faults;
mod grade;
mod html;
mod inputs;
mod intake;
mod kattis;
mod languages;
mod limits;
mod machine;
mod polygon;
mod regen;
mod shards;
mod slurm;
mod snapshots;
mod standards;
mod stress;
mod test_command;
