//! The length of the shortest route, as the reference prints it.

use super::grid::Grid;
use super::squeeze::Squeezed;
use super::{detours, parse, straight};

/// The tuned search: two short cuts, each cheap to rule out, then the one that takes any map.
pub fn shortest_length(grid: &Grid) -> Option<usize> {
    if straight::has_straight_route(grid) {
        return Some(grid.straight_length());
    }
    let squeezed = Squeezed::new(grid);
    if squeezed.is_worthwhile() { squeezed.shortest_length() } else { detours::shortest_length(grid) }
}

pub fn valid_grid(mut input: &[u8]) -> Option<Grid> {
    parse::read_grid(&mut input).ok()
}

pub fn answer(length: Option<usize>) -> String {
    length.map_or_else(|| "-1".to_owned(), |length| length.to_string())
}
