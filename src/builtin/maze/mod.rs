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
mod squeeze;
mod straight;
mod stress;
#[cfg(test)]
mod tests;

use std::io::Read;

pub use mistakes::{MISTAKES, Mistake};
pub use stress::{largest_input, stress_input};

use super::SolveError;
use crate::model::Picture;
use grid::Grid;
use squeeze::Squeezed;

pub fn solve(input: &mut dyn Read) -> Result<String, SolveError> {
    Ok(answer(shortest_length(&parse::read_grid(input)?)) + "\n")
}

pub fn generate(recipe: &[String]) -> Result<Vec<u8>, String> {
    Ok(recipe::Recipe::parse(recipe)?.build().to_input())
}

pub fn smaller(input: &[u8]) -> Box<dyn Iterator<Item = Vec<u8>> + Send> {
    Box::new(valid_grid(input).into_iter().flat_map(shrink::smaller).map(|grid| grid.to_input()))
}

pub fn explain(input: &[u8]) -> Option<(String, Picture)> {
    draw::draw(&valid_grid(input)?)
}

/// The tuned search: two short cuts, each cheap to rule out, then the one that takes any map.
fn shortest_length(grid: &Grid) -> Option<usize> {
    if straight::has_straight_route(grid) {
        return Some(grid.straight_length());
    }
    let squeezed = Squeezed::new(grid);
    if squeezed.is_worthwhile() { squeezed.shortest_length() } else { detours::shortest_length(grid) }
}

fn valid_grid(mut input: &[u8]) -> Option<Grid> {
    parse::read_grid(&mut input).ok()
}

fn answer(length: Option<usize>) -> String {
    length.map_or_else(|| "-1".to_owned(), |length| length.to_string())
}
