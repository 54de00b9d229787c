//! Plain data shared by every other module. No I/O.

mod builtin;
mod checker;
mod code;
mod decision;
mod excerpt;
mod finding;
mod grade;
mod layout;
mod limits;
mod problem;
mod program;
mod report;
mod sandbox;
mod scoring;
mod shard;
mod verdict;

pub use builtin::*;
pub use checker::*;
pub use code::*;
pub use decision::*;
pub use excerpt::*;
pub use finding::*;
pub use grade::*;
pub use layout::*;
pub use limits::*;
pub use problem::*;
pub use program::*;
pub use report::*;
pub use sandbox::*;
pub use scoring::*;
pub use shard::*;
pub use verdict::*;
