//! From results to grades: the roster, doubts, totals, adjustments, regrades, copies and the upload.

pub mod adjust;
mod adjustments;
pub mod advice;
pub mod assignment;
mod column;
pub mod copies;
pub mod doubts;
pub mod enrol;
pub mod previous;
pub mod review;
mod roster;
pub mod shared_error;
pub mod sources;
pub mod stored;
mod upload;

pub use self::adjustments::Adjustments;
pub use self::column::GradeColumn;
pub use self::roster::directory::is_course_word;
pub use self::roster::file::Roster;
pub use self::roster::matching::{Claim, Origin};
pub use self::roster::seats::{Seat, seats};
pub use self::upload::Upload;
