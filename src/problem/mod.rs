//! Turns a folder into a [`Problem`]. The loader of its format returns a draft, and `resolve` lays the settings over it.

mod assignment;
mod building;
mod cases;
mod checking;
mod companions;
mod data_files;
mod discovery;
mod enclosing;
mod flag_table;
mod formats;
mod groups;
mod kattis;
pub mod labelled;
mod layers;
mod limits;
mod listing;
mod load;
mod named_programs;
mod naming;
mod native;
mod packed;
mod polygon;
mod programs;
mod request;
mod resolve;
mod selection;
mod settings;
mod submitted;
#[cfg(test)]
mod tests;
mod unread;

pub use assignment::{Coursework, load_coursework};
pub use discovery::discover;
pub use enclosing::is_enclosed;
pub use flag_table::CompilerFlags;
pub use formats::{is_configured, settings_files};
pub use load::load;
pub use packed::restore;
pub use programs::names_a_file;
pub use request::Request;
pub use resolve::Problem;
pub use settings::{Amount, CONFIG_FILE, Settings};
