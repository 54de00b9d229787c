//! `listen`: receives problems from the browser extension Competitive Companion.

mod folder;
mod server;

pub use self::folder::Received;
pub use self::server::Listener;
