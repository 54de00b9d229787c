//! Turns a folder into a [`Problem`]. The loader of its format returns a draft, and `resolve` lays the settings over it.

mod cases;
mod checking;
mod formats;
mod groups;
mod kattis;
pub mod labelled;
mod layers;
mod limits;
mod load;
mod named_programs;
mod naming;
mod native;
mod packed;
mod polygon;
mod programs;
mod resolve;
mod selection;
mod settings;
#[cfg(test)]
mod tests;

pub use formats::{discover, is_configured};
pub use load::load;
pub use packed::restore;
pub use programs::names_a_file;
pub use resolve::{Problem, Request};
pub use settings::{CONFIG_FILE, Settings};
