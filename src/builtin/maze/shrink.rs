//! Simpler maps, for shrinking a failing input. Each has fewer cells or fewer walls, so shrinking ends.

use std::iter;
use std::ops::Range;

use super::grid::{Cell, Grid};

/// Up to this many cells, a row and a column are also cut together, which keeps diagonal features in shape.
const MAX_CELLS_FOR_CROSSES: usize = 400;

enum Edit {
    Cut { rows: Range<usize>, columns: Range<usize> },
    Clear(Vec<Cell>),
}

pub fn smaller(grid: Grid) -> impl Iterator<Item = Grid> + Send {
    let (rows, columns) = (grid.rows(), grid.columns());
    let cuts = halvings(rows.max(columns).next_power_of_two()).flat_map(move |size| {
        let of_rows = blocks(rows, size).map(|rows| Edit::Cut { rows, columns: 0..0 });
        of_rows.chain(blocks(columns, size).map(|columns| Edit::Cut { rows: 0..0, columns }))
    });
    let crosses = blocks(rows, 1)
        .take_while(move |_| rows * columns <= MAX_CELLS_FOR_CROSSES)
        .flat_map(move |rows| blocks(columns, 1).map(move |columns| Edit::Cut { rows: rows.clone(), columns }));
    let walls: Vec<Cell> = grid.cells().filter(|&cell| grid.is_wall(cell)).collect();
    let clearings = halvings(walls.len())
        .flat_map(move |size| walls.chunks(size).map(|chunk| Edit::Clear(chunk.to_vec())).collect::<Vec<_>>());
    cuts.chain(crosses).chain(clearings).map(move |edit| edit.apply(&grid))
}

fn halvings(size: usize) -> impl Iterator<Item = usize> {
    iter::successors(Some(size), |size| Some(size / 2)).take_while(|&size| size > 0)
}

/// Consecutive ranges of `size` that cover `0..length`; none if one would cover it all.
fn blocks(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..if size < length { length } else { 0 }).step_by(size).map(move |first| first..length.min(first + size))
}

impl Edit {
    fn apply(self, grid: &Grid) -> Grid {
        match self {
            Self::Cut { rows, columns } => {
                let skip = |index, cut: &Range<usize>| if index < cut.start { index } else { index + cut.len() };
                Grid::from_fn(grid.rows() - rows.len(), grid.columns() - columns.len(), |cell| {
                    !grid.is_wall((skip(cell.0, &rows), skip(cell.1, &columns)))
                })
                .with_open_corners()
            }
            Self::Clear(walls) => {
                let mut cleared = grid.clone();
                walls.into_iter().for_each(|wall| cleared.set_open(wall, true));
                cleared
            }
        }
    }
}
