//! Who is in a class, and the tables about them that the staff bring and take away.
//!
//! `file` reads a roster, `matching` finds on it whose a piece of work is, and `seats` gives each person a row.
//! `adjustments` reads the staff's changes to scores, and `upload` writes the scores into the roster's `column`.

mod adjustments;
mod column;
mod columns;
mod directory;
mod file;
mod matching;
mod moodle;
mod seats;
mod upload;

pub use adjustments::{Adjustment, Adjustments};
pub use column::GradeColumn;
pub use directory::{Directory, is_course_word};
pub use file::Roster;
pub use matching::{Claim, Origin};
pub use seats::{Seat, seats};
pub use upload::Upload;
