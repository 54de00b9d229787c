//! Draws a map with its best route.

use std::collections::HashSet;

use super::grid::Grid;
use super::route::shortest_route;
use crate::model::Picture;

const MAX_ROWS: usize = 24;
const MAX_WIDTH: usize = 72;

pub fn fits_screen(grid: &Grid) -> bool {
    grid.rows() <= MAX_ROWS && grid.columns() <= MAX_WIDTH
}

pub fn draw(grid: &Grid) -> (String, Picture) {
    let route = shortest_route(grid).unwrap_or_default();
    let on_route: HashSet<_> = route.iter().copied().collect();
    let symbol = |cell| match (on_route.contains(&cell), grid.is_wall(cell)) {
        (true, true) => "X",
        (true, false) => "*",
        (false, true) => "#",
        (false, false) => ".",
    };
    // Spaced cells look square, where there is room for them.
    let gap = if grid.columns() * 2 <= MAX_WIDTH { " " } else { "" };
    let rows = |gap| -> Vec<_> {
        let cells = |row| (0..grid.columns()).map(|column| symbol((row, column))).collect::<Vec<_>>();
        (0..grid.rows()).map(|row| cells(row).join(gap)).collect()
    };
    let length = route.len();
    let caption = match route.iter().find(|&&cell| grid.is_wall(cell)) {
        Some((row, column)) => {
            vec![format!("best route, length {length}"), format!("broken wall ({},{})", row + 1, column + 1)]
        }
        None if length > 0 => vec![format!("best route, length {length}, breaks no wall")],
        None => vec!["no route, even with one wall broken".to_owned()],
    };
    let (drawing, mark) = (rows(gap).join("\n"), if length > 0 { "* " } else { "" });
    let text = format!("{drawing}\n{mark}{}   # wall   . open\n", caption.join("   X "));
    (text, Picture { rows: rows(""), caption })
}
