//! Judges submissions against a problem.
//!
//! Each part borrows those before it: the [`Session`], the problem's `tools`, a `run` of a program, `checking` its
//! output, an `attempt` at one case, the `case_data`, the `store`, the [`Judge`], and the `plan` over all cases.

mod access;
mod attempt;
mod case_data;
mod checking;
mod choices;
mod code;
mod constant;
mod crash;
mod data;
mod dialogue;
mod driver_lines;
mod encoding;
mod failure;
mod feed;
mod fingerprint;
mod grading;
mod hint;
mod inspection;
mod leniency;
mod overtime;
mod plan;
mod repeat;
mod run;
pub mod score;
mod session;
mod stderr;
mod store;
mod tools;
mod transcript;
mod trial;

pub use self::attempt::attempt;
pub use self::case_data::{stale_answer, stale_exit_code};
pub use self::checking::{Question, check, check_stderr};
pub use self::data::{Data, Defect, Output};
pub use self::fingerprint::{Aspect, Fingerprint};
pub use self::grading::{BuiltAs, Judge};
pub use self::hint::Tutor;
pub use self::plan::{Policy, Purpose, judge_all, judge_together};
pub use self::run::Contestant;
pub use self::session::{Audience, Event, Session, SessionOptions};
pub use self::stderr::error_line;
pub use self::trial::{try_checker, try_checker_on};
