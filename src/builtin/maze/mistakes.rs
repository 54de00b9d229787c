//! Well-known bugs, reproduced so that a program's outputs can be matched against them.

use std::collections::VecDeque;

use super::grid::{Direction, Grid, START};
use super::solver::{answer, shortest_length, valid_grid};

/// A known bug.
#[derive(Clone, Copy, Debug)]
pub struct Mistake {
    /// One sentence for the program's author.
    pub hint: &'static str,
    bug: Bug,
}

#[derive(Clone, Copy, Debug)]
enum Bug {
    NeverBreaks,
    BreaksAnyNumber,
    OffBy(isize),
    SingleCellGives(&'static str),
    OneVisitedArray([Direction; 4]),
}

const SINGLE_CELL: &str = "The 1x1 map is mishandled: the start is already the goal, so the answer is 1.";
const ONE_VISITED_ARRAY: &str = "One visited array seems to serve both states: a cell first reached after breaking a \
    wall must stay open to a later route that has not broken one.";

const SIMPLE: [Mistake; 6] = [
    Mistake { hint: SINGLE_CELL, bug: Bug::SingleCellGives("-1") },
    Mistake { hint: SINGLE_CELL, bug: Bug::SingleCellGives("0") },
    Mistake { hint: "Every length is one too small: count cells, both ends included, not moves.", bug: Bug::OffBy(-1) },
    Mistake { hint: "Every length is one too large: the start and the goal count once each.", bug: Bug::OffBy(1) },
    Mistake { hint: "No wall is ever broken, but a route may pass through one.", bug: Bug::NeverBreaks },
    Mistake {
        hint: "Any number of walls is broken, but a route may pass through only one.",
        bug: Bug::BreaksAnyNumber,
    },
];

const ORDERS: usize = 24;

/// With one visited array the order of the neighbours decides ties, so each order is an entry.
pub static MISTAKES: [Mistake; SIMPLE.len() + ORDERS] = {
    let mut all = [SIMPLE[0]; SIMPLE.len() + ORDERS];
    let mut index = 0;
    while index < all.len() {
        all[index] = match index.checked_sub(SIMPLE.len()) {
            None => SIMPLE[index],
            Some(order) => Mistake { hint: ONE_VISITED_ARRAY, bug: Bug::OneVisitedArray(nth_order(order)) },
        };
        index += 1;
    }
    all
};

const fn nth_order(number: usize) -> [Direction; 4] {
    let mut order = Direction::ALL;
    order.swap(0, number % 4);
    order.swap(1, 1 + number / 4 % 3);
    order.swap(2, 2 + number / 12);
    order
}

impl Mistake {
    /// What a program with this bug prints, trimmed. None for an invalid input.
    pub fn output(&self, input: &[u8]) -> Option<String> {
        let grid = valid_grid(input)?;
        Some(answer(match self.bug {
            Bug::NeverBreaks => visit_once(&grid, Direction::ALL, 0),
            Bug::BreaksAnyNumber => Some(grid.straight_length()),
            Bug::OffBy(error) => shortest_length(&grid).map(|length| length.saturating_add_signed(error)),
            Bug::SingleCellGives(output) if grid.goal() == START => return Some(output.to_owned()),
            Bug::SingleCellGives(_) => shortest_length(&grid),
            Bug::OneVisitedArray(order) => visit_once(&grid, order, 1),
        }))
    }
}

/// A breadth-first search that enters each cell once, however many breaks the route has left.
fn visit_once(grid: &Grid, order: [Direction; 4], breaks: u8) -> Option<usize> {
    let mut visited = vec![false; grid.rows() * grid.columns()];
    visited[0] = true;
    let mut queue = VecDeque::from([(START, breaks, 1)]);
    while let Some((cell, breaks, length)) = queue.pop_front() {
        if cell == grid.goal() {
            return Some(length);
        }
        for next in order.into_iter().filter_map(|direction| grid.step(cell, direction)) {
            let visited = &mut visited[next.0 * grid.columns() + next.1];
            if !*visited && let Some(breaks) = breaks.checked_sub(grid.is_wall(next).into()) {
                *visited = true;
                queue.push_back((next, breaks, length + 1));
            }
        }
    }
    None
}
