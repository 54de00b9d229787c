//! The families of maps. Committed answers depend on every cell of them, so a shape never changes once released.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::grid::{Cell, Direction, Grid, START};

/// Random numbers that depend on nothing but the ChaCha8 key stream.
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&stream.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        percent > 0 && self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// Corridors along the rows, joined at alternate ends through walls that are `thick` rows thick.
pub fn snake(rows: usize, columns: usize, wide: usize, thick: usize) -> Grid {
    let period = wide + thick;
    Grid::from_fn(rows, columns, |(row, column)| {
        let door = if (row / period).is_multiple_of(2) { columns - 1 } else { 0 };
        row % period < wide || column == door || row == rows - 1
    })
}

/// A snake of staircases. Diagonal walls take only a third of the cells, which makes the longest routes.
pub fn zigzag(rows: usize, columns: usize, wide: usize, thick: usize) -> Grid {
    let period = wide + 1 + thick;
    Grid::from_fn(rows, columns, |(row, column)| {
        let diagonal = row + column;
        let door = match diagonal / period % 2 {
            0 => row == 0 || column == columns - 1,
            _ => column == 0 || row == rows - 1,
        };
        diagonal % period <= wide || door
    })
}

/// An H-tree, whose leaves are all equally far from the start, so a search's queue grows very long. One leads on.
pub fn tree(rows: usize, columns: usize, thick: usize) -> Grid {
    fn branch(grid: &mut Grid, (row, column): Cell, reach: usize, pitch: usize) {
        dig(grid, (row, column - reach), (row, column + reach));
        for column in [column - reach, column + reach] {
            dig(grid, (row - reach, column), (row + reach, column));
            if reach > pitch {
                branch(grid, (row - reach, column), reach / 2, pitch);
                branch(grid, (row + reach, column), reach / 2, pitch);
            }
        }
    }

    let pitch = thick + 1;
    let mut grid = Grid::solid(rows, columns);
    let mut last_leaf = START;
    if let Some(levels) = (rows.min(columns) / (4 * pitch)).checked_ilog2() {
        let reach = pitch << levels;
        let root = (2 * reach, 2 * reach);
        dig(&mut grid, START, root);
        branch(&mut grid, root, reach, pitch);
        last_leaf = (4 * reach - pitch, 4 * reach - pitch);
    }
    dig(&mut grid, last_leaf, (rows - 1, columns - 1));
    grid
}

/// A perfect maze dug depth first: one way between any two rooms, and long winding corridors.
pub fn perfect_maze(rows: usize, columns: usize, thick: usize, dice: &mut Dice) -> Grid {
    let pitch = thick + 1;
    let mut grid = Grid::solid(rows, columns);
    let walk = |grid: &Grid, from: Cell, direction| (0..pitch).try_fold(from, |cell, _| grid.step(cell, direction));
    grid.set_open(START, true);
    let mut trail = vec![START];
    let mut exits = Vec::new();
    while let Some(&room) = trail.last() {
        exits.clear();
        exits
            .extend(Direction::ALL.into_iter().filter_map(|way| walk(&grid, room, way)).filter(|&to| grid.is_wall(to)));
        if exits.is_empty() {
            trail.pop();
        } else {
            let next = dice.pick(&exits);
            dig(&mut grid, room, next);
            trail.push(next);
        }
    }
    let goal = grid.goal();
    let last_room = (goal.0 - goal.0 % pitch, goal.1 - goal.1 % pitch);
    dig(&mut grid, last_room, goal);
    grid
}

/// Opens a corridor along the row of `from`, then along the column of `to`.
fn dig(grid: &mut Grid, from: Cell, to: Cell) {
    for column in from.1.min(to.1)..=from.1.max(to.1) {
        grid.set_open((from.0, column), true);
    }
    for row in from.0.min(to.0)..=from.0.max(to.0) {
        grid.set_open((row, to.1), true);
    }
}
