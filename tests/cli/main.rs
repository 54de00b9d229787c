//! The binary, run as users run it. Each module covers one area.

mod support;

mod architecture;
mod assignments;
mod building;
mod bundles;
mod case_files;
mod check;
mod checkers;
mod ci_output;
mod containment;
mod conventions;
mod docs;
mod encodings;
mod faults;
mod fingerprint;
mod grade;
mod html;
mod inputs;
mod intake;
mod kattis;
mod languages;
mod limits;
mod loose;
mod machine;
mod overwrites;
mod polygon;
mod regen;
mod settings;
mod shards;
mod slurm;
mod snapshots;
mod standards;
mod stress;
mod test_command;
mod unread;
