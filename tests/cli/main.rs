//! The binary, run as users run it. Each module covers one area.

mod support;

mod containment;
mod faults;
mod grade;
mod languages;
mod limits;
mod regen;
mod test_command;
