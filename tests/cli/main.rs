//! The binary, run as users run it. Each module covers one area.

mod support;

mod architecture;
mod check;
mod ci_output;
mod containment;
mod docs;
mod faults;
mod grade;
mod html;
mod intake;
mod languages;
mod limits;
mod regen;
mod shards;
mod slurm;
mod stress;
mod test_command;
