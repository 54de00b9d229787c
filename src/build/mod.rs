//! Makes a [`Program`] of a bundle, or of a command line.

mod access;
mod blame;
mod build_folder;
mod builder;
mod command;
mod compiler;
mod compiling;
mod errors;
mod frameworks;
mod headers;
mod program;
mod speedups;
mod too_new;
mod working_folder;

pub use self::access::AccessRules;
pub use self::builder::{Blueprint, Builder};
pub use self::errors::{NO_BUILT_PROGRAM, lacks_crate, missing_command, missing_header};
pub use self::headers::{dependency_list, include_path_advice};
pub use self::program::{Program, SCRATCH_BYTES};
pub use self::speedups::warm::WarmCompilers;
pub use self::working_folder::FILE_OVERHEAD;
