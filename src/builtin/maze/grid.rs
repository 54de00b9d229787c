//! The map, one bit to a cell.

pub const MAX_SIDE: usize = 1000;
pub const WORD_BITS: usize = u64::BITS as usize;

/// Row and column, from zero.
pub type Cell = (usize, usize);

pub const START: Cell = (0, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];
}

/// A set bit is an open cell; bit 0 of a word is its leftmost.
///
/// The words lie in strips, 64 columns wide, that run from top to bottom: the word below is the next one, and the word
/// to the right is [`Grid::strip_length`] further on. A zero word at both ends of each strip stands for the border.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    rows: usize,
    columns: usize,
    open: Vec<u64>,
}

impl Grid {
    pub fn solid(rows: usize, columns: usize) -> Self {
        Self { rows, columns, open: vec![0; (rows + 2) * columns.div_ceil(WORD_BITS)] }
    }

    pub fn from_fn(rows: usize, columns: usize, mut is_open: impl FnMut(Cell) -> bool) -> Self {
        let mut grid = Self::solid(rows, columns);
        for cell in grid.cells() {
            grid.set_open(cell, is_open(cell));
        }
        grid
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn goal(&self) -> Cell {
        (self.rows - 1, self.columns - 1)
    }

    /// The cells on a route that only goes right and down. No route is shorter.
    pub fn straight_length(&self) -> usize {
        self.rows + self.columns - 1
    }

    /// Every cell, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let columns = self.columns;
        (0..self.rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
    }

    pub fn step(&self, (row, column): Cell, direction: Direction) -> Option<Cell> {
        match direction {
            Direction::Up => (row > 0).then(|| (row - 1, column)),
            Direction::Down => (row + 1 < self.rows).then_some((row + 1, column)),
            Direction::Left => (column > 0).then(|| (row, column - 1)),
            Direction::Right => (column + 1 < self.columns).then_some((row, column + 1)),
        }
    }

    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        Direction::ALL.into_iter().filter_map(move |direction| self.step(cell, direction))
    }

    pub fn is_wall(&self, cell: Cell) -> bool {
        let (word, bit) = self.locate(cell);
        self.open[word] & bit == 0
    }

    pub fn set_open(&mut self, cell: Cell, open: bool) {
        let (word, bit) = self.locate(cell);
        self.open[word] = if open { self.open[word] | bit } else { self.open[word] & !bit };
    }

    /// Replaces a row with `words`, whose bits beyond the last column must be clear.
    pub fn set_row(&mut self, row: usize, words: &[u64]) {
        let strip_length = self.strip_length();
        for (strip, &word) in words.iter().enumerate() {
            self.open[strip * strip_length + row + 1] = word;
        }
    }

    pub fn strip_length(&self) -> usize {
        self.rows + 2
    }

    /// The index of a cell's word, and the cell's bit in it.
    pub fn locate(&self, (row, column): Cell) -> (usize, u64) {
        (column / WORD_BITS * self.strip_length() + row + 1, 1 << (column % WORD_BITS))
    }

    pub fn words(&self) -> &[u64] {
        &self.open
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |(row, column)| !self.is_wall((column, row)))
    }

    pub fn with_open_corners(mut self) -> Self {
        self.set_open(START, true);
        self.set_open(self.goal(), true);
        self
    }

    /// The map in the problem's input format.
    pub fn to_input(&self) -> Vec<u8> {
        let mut input = format!("{} {}\n", self.rows, self.columns).into_bytes();
        input.reserve(self.rows * (self.columns + 1));
        for row in 0..self.rows {
            input.extend((0..self.columns).map(|column| b'0' + u8::from(self.is_wall((row, column)))));
            input.push(b'\n');
        }
        input
    }
}
