//! Who is in a class, and the tables about them that the staff bring and take away.
//!
//! `file` reads a roster, `seats` gives each person on it a row, `adjustments` reads the staff's changes to scores, and
//! `upload` writes the roster back with the scores in it. All find people through a `directory`.

mod adjustments;
mod directory;
mod file;
mod seats;
mod upload;

pub use adjustments::{Adjustment, Adjustments};
pub use directory::Namesakes;
pub use file::Roster;
pub use seats::{Claim, Seat, seats};
pub use upload::Upload;
