//! The plain search: breadth first over (cell, wall broken), remembering the way back.

use std::collections::VecDeque;
use std::iter;

use super::grid::{Cell, Grid, START};

#[derive(Clone, Copy, PartialEq)]
struct State {
    cell: Cell,
    wall_broken: bool,
}

/// The cells of a shortest route from start to goal, of which at most one is a wall.
pub fn shortest_route(grid: &Grid) -> Option<Vec<Cell>> {
    let slot = |State { cell: (row, column), wall_broken }| (row * grid.columns() + column) * 2 + wall_broken as usize;
    let start = State { cell: START, wall_broken: false };
    let mut came_from = vec![None; grid.rows() * grid.columns() * 2];
    let mut queue = VecDeque::from([start]);

    while let Some(state) = queue.pop_front() {
        if state.cell == grid.goal() {
            let way_back = iter::successors(Some(state), |&state| came_from[slot(state)]);
            let mut route: Vec<Cell> = way_back.map(|state| state.cell).collect();
            route.reverse();
            return Some(route);
        }
        for cell in grid.neighbours(state.cell) {
            if state.wall_broken && grid.is_wall(cell) {
                continue;
            }
            let next = State { cell, wall_broken: state.wall_broken || grid.is_wall(cell) };
            if next != start && came_from[slot(next)].is_none() {
                came_from[slot(next)] = Some(state);
                queue.push_back(next);
            }
        }
    }
    None
}
