//! Turns a folder into a [`Problem`]. The loader of its format returns a draft, and `resolve` lays the settings over it.

mod assignment;
mod enclosing;
pub mod find;
mod formats;
mod load;
pub mod names;
pub mod resolve;
mod settings;
#[cfg(test)]
mod tests;
mod unit_tests;
mod workbench;

pub use self::assignment::{Coursework, load_coursework};
pub use self::enclosing::is_enclosed;
pub use self::find::discovery::discover;
pub use self::find::locate::Located;
pub use self::formats::folder::several::in_class as several_in_class;
pub use self::formats::packed::restore;
pub use self::formats::{cph, is_configured, settings_files};
pub use self::load::{Found, load, secrets_of};
pub use self::resolve::hidden::{hidden_files_named_in, is_hiding_name};
pub use self::resolve::programs::names_a_file;
pub use self::resolve::secrets::Secrets;
pub use self::resolve::{Problem, Resolved};
pub use self::settings::flag_table::{CompilerFlags, Words};
pub use self::settings::keys::{Amount, CONFIG_FILE, Settings};
pub use self::settings::request::Request;
pub use self::settings::tests_table::{TestConfig, TestsConfig, TestsTable};
pub use self::workbench::{Listing, Workbench};
