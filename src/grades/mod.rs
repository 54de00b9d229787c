//! From results to grades: the roster, doubts, totals, marks, adjustments, regrades, copies and the upload.

pub mod adjust;
pub mod adjustments;
pub mod advice;
pub mod assignment;
mod column;
pub mod commits;
pub mod copies;
pub mod doubts;
pub mod enrol;
mod marks;
mod named;
pub mod previous;
pub mod review;
mod roster;
pub mod shared_error;
pub mod sources;
pub mod stored;
mod upload;

pub use self::adjustments::Adjustments;
pub use self::column::GradeColumn;
pub use self::marks::{Marks, manual_part};
pub use self::roster::directory::is_course_word;
pub use self::roster::file::Roster;
pub use self::roster::matching::{Claim, Origin};
pub use self::roster::seats::{Seat, seats};
pub use self::upload::Upload;
