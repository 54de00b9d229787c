//! Judges unit tests: `results` reads what a `runner` leaves, `outcome` gives a test its verdict, and `trial` decides
//! which tests run together.

mod listing;
mod outcome;
mod results;
mod runner;
mod trial;

pub use self::listing::list;
pub use self::trial::Trial;
