//! A short cut for sparse maps, where some route only ever goes right and down.
//!
//! It reads the map once and writes one row of words, while the full search pays a page fault for every 4 KiB of its
//! planes, which on such a map takes longer than the search itself.

use super::detours::flood_right;
use super::grid::{Grid, MAX_SIDE, WORD_BITS};

pub fn has_straight_route(grid: &Grid) -> bool {
    // For each strip, the cells of the current row reached by intact routes, and by any route.
    let reached = &mut [(0, 0); MAX_SIDE.div_ceil(WORD_BITS)][..grid.columns().div_ceil(WORD_BITS)];
    reached[0] = (1, 1);
    for row in 1..=grid.rows() {
        let (mut intact_carry, mut any_carry, mut alive) = (0, 0, 0);
        for ((intact, any), &open) in reached.iter_mut().zip(grid.words()[row..].iter().step_by(grid.strip_length())) {
            let entered = *intact | intact_carry;
            *intact = flood_right(entered, open);
            let walls = (entered | *intact << 1) & !open;
            *any = flood_right(*any | any_carry | walls << 1, open) | walls;
            (intact_carry, any_carry) = (*intact >> (WORD_BITS - 1), *any >> (WORD_BITS - 1));
            alive |= *any;
        }
        if alive == 0 {
            return false;
        }
    }
    let (_, goal_bit) = grid.locate(grid.goal());
    reached.last().is_some_and(|(_, any)| any & goal_bit != 0)
}
