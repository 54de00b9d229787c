//! BOJ 2206: the shortest way across a grid when one wall may be broken.

mod detours;
mod draw;
mod grid;
mod mistakes;
mod pack;
mod parse;
mod recipe;
mod route;
mod shapes;
mod shrink;
mod solver;
mod squeeze;
mod straight;
mod stress;
#[cfg(test)]
mod tests;

use std::io::Read;

pub use mistakes::{MISTAKES, Mistake};
pub use stress::{largest_input, stress_input};

use super::error::SolveError;
use crate::model::Picture;
use solver::{answer, shortest_length, valid_grid};

pub fn solve(input: &mut dyn Read) -> Result<String, SolveError> {
    Ok(answer(shortest_length(&parse::read_grid(input)?)) + "\n")
}

pub fn solve_and_draw(input: &mut dyn Read) -> Result<String, SolveError> {
    let grid = parse::read_grid(input)?;
    Ok(format!("{}\n{}", answer(shortest_length(&grid)), draw::draw(&grid).0))
}

pub fn generate(recipe: &[String]) -> Result<Vec<u8>, String> {
    Ok(recipe::Recipe::parse(recipe)?.build().to_input())
}

pub fn smaller(input: &[u8]) -> Box<dyn Iterator<Item = Vec<u8>> + Send> {
    Box::new(valid_grid(input).into_iter().flat_map(shrink::smaller).map(|grid| grid.to_input()))
}

pub fn explain(input: &[u8]) -> Option<(String, Picture)> {
    valid_grid(input).filter(draw::fits_screen).as_ref().map(draw::draw)
}
