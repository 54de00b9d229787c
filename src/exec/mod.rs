//! Runs programs under limits and containment, and measures them. Knows no verdicts.
//!
//! The judge never starts a program itself: a child's peak memory starts at its parent's, and containment is too
//! dear to set up for every run. It re-executes its own binary as a small single-threaded *worker*, which is given
//! one [`View`] of the file system, contains itself once, and then vforks a child for each [`RunSpec`] that arrives
//! on its socket. Input and output travel as descriptors of anonymous files, so a program never holds a real file of
//! the problem. Because a worker serves one view, two submissions never share one.
//!
//! A worker's parent is a *keeper* that only waits, and then removes whatever the worker left. When the judge dies
//! the socket closes, and the worker kills its program and leaves.

mod cgroup;
pub mod fill;
mod handle;
mod helper;
mod idle;
mod load;
mod machine;
mod pack;
mod pool;
mod server;
mod spec;
mod spool;
mod symptoms;
mod view;
mod wire;
mod worker;

pub use helper::output_of;
pub use idle::Idle;
pub use pack::Pack;
pub use pool::Executor;
pub use server::Server;
pub use spec::*;
pub use spool::{MAX_IN_MEMORY, Spool, make_fifo, output_file, sealed_copy};
pub use view::{View, ViewBuilder};
pub use worker::{WORKER_ARGUMENT, worker_main};
