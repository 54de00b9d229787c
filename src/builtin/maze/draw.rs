//! Draws a small map with its best route.

use super::grid::Grid;
use super::route::shortest_route;

const MAX_ROWS: usize = 24;
const MAX_WIDTH: usize = 72;

pub fn draw(grid: &Grid) -> Option<String> {
    if grid.rows() > MAX_ROWS || grid.columns() > MAX_WIDTH {
        return None;
    }
    let route = shortest_route(grid).unwrap_or_default();
    let symbol = |cell| match (route.contains(&cell), grid.is_wall(cell)) {
        (true, true) => "X",
        (true, false) => "*",
        (false, true) => "#",
        (false, false) => ".",
    };
    // Spaced cells look square, where there is room for them.
    let gap = if grid.columns() * 2 <= MAX_WIDTH { " " } else { "" };
    let mut drawing = String::new();
    for row in 0..grid.rows() {
        drawing += &(0..grid.columns()).map(|column| symbol((row, column))).collect::<Vec<_>>().join(gap);
        drawing.push('\n');
    }
    let length = route.len();
    let legend = match route.iter().find(|&&cell| grid.is_wall(cell)) {
        Some((row, column)) => format!("* best route, length {length}   X broken wall ({},{})", row + 1, column + 1),
        None if length > 0 => format!("* best route, length {length}, breaks no wall"),
        None => "no route, even with one wall broken".to_owned(),
    };
    Some(format!("{drawing}{legend}   # wall   . open\n"))
}
