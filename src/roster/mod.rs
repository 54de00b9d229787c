//! Who is in a class, and the tables about them that the staff bring and take away.
//!
//! `file` reads a roster, `authors` finds on it whose a piece of work is, and `seats` gives each person a row.
//! `adjustments` reads the staff's changes to scores, and `upload` writes the roster back with the scores in it.

mod adjustments;
mod authors;
mod directory;
mod file;
mod seats;
mod upload;

pub use adjustments::{Adjustment, Adjustments};
pub use authors::Claim;
pub use directory::Namesakes;
pub use file::Roster;
pub use seats::{Seat, seats};
pub use upload::Upload;
