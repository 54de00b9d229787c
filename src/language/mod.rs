//! Turns sources, scripts, binaries and command lines into programs that can be run.
//!
//! A `Bundle` holds a program's files, its language and its entry. The [`Builder`] makes a [`Program`] of it.

mod definition;
mod footprint;
mod framework;
mod runtime;
mod table;
mod toolchain;

pub use self::definition::{FLAGS, Features, Language, Modules, Naming, Pattern};
pub use self::footprint::{Footprint, Installed, interpreter_line, is_executable, script_text};
pub use self::framework::Framework;
pub use self::runtime::{KnownTools, NotBuilt, Runtime};
pub use self::table::{LANGUAGES_FILE, Languages};
pub use self::toolchain::{Toolchains, find_on_path};
