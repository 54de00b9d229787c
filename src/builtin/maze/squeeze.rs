//! A short cut for maps of long straight corridors, where a search has only a cell or two to work on at a time.
//!
//! In a band of equal rows, a route can make all its sideways steps in the band's first and last rows at no extra cost,
//! so the rows between are only distance. The same goes for columns. What is left is a small weighted grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::grid::{Grid, WORD_BITS};

/// A cell costs far more here than in the bitwise search, so only a map that shrinks this many times gains.
const WORTHWHILE_RATIO: usize = 64;

/// The rows and columns of a map that differ from a neighbour or lie on its edge.
pub struct Squeezed<'a> {
    grid: &'a Grid,
    rows: Vec<usize>,
    columns: Vec<usize>,
}

impl<'a> Squeezed<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let strips: Vec<&[u64]> = grid.words().chunks(grid.strip_length()).map(|all| &all[1..all.len() - 1]).collect();
        let rows = band_edges(grid.rows(), |row| strips.iter().any(|strip| strip[row] != strip[row + 1]));

        let changes: Vec<u64> = (0..strips.len())
            .map(|index| {
                // The last strip's last bit is compared with nothing that matters.
                let following = strips.get(index + 1).unwrap_or(&strips[index]);
                let pairs = strips[index].iter().zip(*following);
                pairs.fold(0, |changes, (word, next)| changes | word ^ (word >> 1 | next << (WORD_BITS - 1)))
            })
            .collect();
        let columns = band_edges(grid.columns(), |column| changes[column / WORD_BITS] >> (column % WORD_BITS) & 1 != 0);
        Self { grid, rows, columns }
    }

    pub fn is_worthwhile(&self) -> bool {
        self.rows.len() * self.columns.len() * WORTHWHILE_RATIO <= self.grid.rows() * self.grid.columns()
    }

    /// Dijkstra's algorithm over (cell, walls broken).
    pub fn shortest_length(&self) -> Option<usize> {
        let (height, width) = (self.rows.len(), self.columns.len());
        let mut best = vec![[u32::MAX; 2]; height * width];
        let mut queue = BinaryHeap::from([Reverse((1, 0, 0))]);
        best[0][0] = 1;
        while let Some(Reverse((length, index, broken))) = queue.pop() {
            if index == height * width - 1 {
                return Some(length as usize);
            }
            if length > best[index][broken] {
                continue;
            }
            let (y, x) = (index / width, index % width);
            for (next_y, next_x) in [(y + 1, x), (y, x + 1), (y.wrapping_sub(1), x), (y, x.wrapping_sub(1))] {
                let (Some(&row), Some(&column)) = (self.rows.get(next_y), self.columns.get(next_x)) else { continue };
                let length = length + (row.abs_diff(self.rows[y]) + column.abs_diff(self.columns[x])) as u32;
                let broken = broken + usize::from(self.grid.is_wall((row, column)));
                let index = next_y * width + next_x;
                if broken <= 1 && length < best[index][0].min(best[index][broken]) {
                    best[index][broken] = length;
                    queue.push(Reverse((length, index, broken)));
                }
            }
        }
        None
    }
}

/// The first and last index of each band of equal lines.
fn band_edges(count: usize, differs_from_next: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut edges = Vec::with_capacity(count);
    let mut starts_band = true;
    for index in 0..count {
        let ends_band = index + 1 == count || differs_from_next(index);
        if starts_band || ends_band {
            edges.push(index);
        }
        starts_band = ends_band;
    }
    edges
}
