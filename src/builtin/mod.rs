//! The seam for built-in problems: solve, validate, generate, shrink and explain.

mod error;
mod maze;

use std::io::Read;

pub use error::SolveError;
pub use maze::Mistake;

use crate::model::{Builtin, Picture};

impl Builtin {
    /// The answer, with its newline, to an input however it was saved. Checks all of it, so this is the validator too.
    pub fn solve(self, input: &mut dyn Read) -> Result<String, SolveError> {
        match self {
            Self::Boj2206 => maze::solve(input),
        }
    }

    /// The same, with a drawing below it, however large that is.
    pub fn solve_and_draw(self, input: &mut dyn Read) -> Result<String, SolveError> {
        match self {
            Self::Boj2206 => maze::solve_and_draw(input),
        }
    }

    /// The input that a recipe such as `random 1000 1000 walls=30 seed=7` stands for, on every machine and release.
    pub fn generate(self, recipe: &[String]) -> Result<Vec<u8>, String> {
        match self {
            Self::Boj2206 => maze::generate(recipe),
        }
    }

    /// The input at `index` of the stress run named by `seed`. Sizes grow slowly with the index.
    pub fn stress_input(self, seed: u64, index: u64) -> Vec<u8> {
        match self {
            Self::Boj2206 => maze::stress_input(seed, index),
        }
    }

    /// As [`Self::stress_input`], at the largest size that the problem allows.
    pub fn largest_input(self, seed: u64, index: u64) -> Vec<u8> {
        match self {
            Self::Boj2206 => maze::largest_input(seed, index),
        }
    }

    /// Valid, strictly simpler variants of a valid input, boldest first.
    pub fn smaller(self, input: &[u8]) -> Box<dyn Iterator<Item = Vec<u8>> + Send> {
        match self {
            Self::Boj2206 => maze::smaller(input),
        }
    }

    /// A drawing of a valid input with its answer, as text and as data, if it fits on a screen.
    pub fn explain(self, input: &[u8]) -> Option<(String, Picture)> {
        match self {
            Self::Boj2206 => maze::explain(input),
        }
    }

    /// Known bugs, of which several may share a hint. Trying them on the smallest inputs first rules most out cheaply.
    pub fn mistakes(self) -> &'static [Mistake] {
        match self {
            Self::Boj2206 => &maze::MISTAKES,
        }
    }
}
