//! Recipes: `SHAPE N M [OPTION=NUMBER]...`.

use super::grid::{Grid, MAX_SIDE};
use super::parse::parse_side;
use super::shapes::{self, Dice};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    #[default]
    Open,
    Random,
    SnakeRows,
    SnakeColumns,
    Zigzag,
    Tree,
    Maze,
}

pub const SHAPES: [(&str, Shape); 7] = [
    ("open", Shape::Open),
    ("random", Shape::Random),
    ("snake-rows", Shape::SnakeRows),
    ("snake-columns", Shape::SnakeColumns),
    ("zigzag", Shape::Zigzag),
    ("tree", Shape::Tree),
    ("maze", Shape::Maze),
];

const OPTIONS: &str = "seed, walls, holes, wide, thick, clear, seal-start, seal-goal";

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub shape: Shape,
    pub rows: usize,
    pub columns: usize,
    pub seed: u64,
    /// Percentage of the shape's open cells that become walls.
    pub walls: usize,
    /// Percentage of the shape's walls that are opened.
    pub holes: usize,
    /// Width of corridors.
    pub wide: usize,
    /// Thickness of the walls between corridors.
    pub thick: usize,
    /// Cells within this many steps of the start or the goal are opened.
    pub clear: usize,
    /// Cells within this many steps of the start become walls.
    pub seal_start: usize,
    /// Cells within this many steps of the goal become walls.
    pub seal_goal: usize,
}

impl Recipe {
    pub fn new(shape: Shape, rows: usize, columns: usize) -> Self {
        let walls = if shape == Shape::Random { 30 } else { 0 };
        Self { shape, rows, columns, walls, wide: 1, thick: 1, ..Self::default() }
    }

    pub fn parse(words: &[String]) -> Result<Self, String> {
        let shapes = || SHAPES.map(|(name, _)| name).join(", ");
        let [name, rows, columns, options @ ..] = words else {
            return Err(format!("a recipe is `SHAPE N M [OPTION=NUMBER]...`; the shapes are {}", shapes()));
        };
        let Some(&(_, shape)) = SHAPES.iter().find(|(known, _)| known == name) else {
            return Err(format!("unknown shape `{}`; the shapes are {}", name.escape_debug(), shapes()));
        };
        let mut recipe = Self::new(shape, parse_side("N", rows.as_bytes())?, parse_side("M", columns.as_bytes())?);
        for option in options {
            recipe.set(option).map_err(|cause| format!("`{}`: {cause}", option.escape_debug()))?;
        }
        Ok(recipe)
    }

    fn set(&mut self, option: &str) -> Result<(), String> {
        let (key, value) = option.split_once('=').unwrap_or((option, ""));
        let (field, least, most) = match (key, self.shape) {
            ("seed", _) => {
                self.seed = value.parse().map_err(|_| format!("seed must be a number from 0 to {}", u64::MAX))?;
                return Ok(());
            }
            ("wide", Shape::Tree | Shape::Maze) | ("wide" | "thick" | "holes", Shape::Open | Shape::Random) => {
                return Err(format!("{key} has no effect on this shape"));
            }
            ("walls", _) => (&mut self.walls, 0, 100),
            ("holes", _) => (&mut self.holes, 0, 100),
            ("wide", _) => (&mut self.wide, 1, MAX_SIDE),
            ("thick", _) => (&mut self.thick, 1, MAX_SIDE),
            ("clear", _) => (&mut self.clear, 0, MAX_SIDE),
            ("seal-start", _) => (&mut self.seal_start, 0, MAX_SIDE),
            ("seal-goal", _) => (&mut self.seal_goal, 0, MAX_SIDE),
            _ => return Err(format!("unknown option; the options are {OPTIONS}")),
        };
        let number = value.parse().ok().filter(|number| (least..=most).contains(number));
        *field = number.ok_or_else(|| format!("{key} must be a number from {least} to {most}"))?;
        Ok(())
    }

    pub fn build(&self) -> Grid {
        let &Self { rows, columns, wide, thick, .. } = self;
        let mut dice = Dice::new(self.seed, 0);
        let shape = match self.shape {
            Shape::Open | Shape::Random => Grid::from_fn(rows, columns, |_| true),
            Shape::SnakeRows => shapes::snake(rows, columns, wide, thick),
            Shape::SnakeColumns => shapes::snake(columns, rows, wide, thick).transposed(),
            Shape::Zigzag => shapes::zigzag(rows, columns, wide, thick),
            Shape::Tree => shapes::tree(rows, columns, thick),
            Shape::Maze => shapes::perfect_maze(rows, columns, thick, &mut dice),
        };
        Grid::from_fn(rows, columns, |(row, column)| {
            let open = if shape.is_wall((row, column)) { dice.chance(self.holes) } else { !dice.chance(self.walls) };
            let from_start = row + column;
            let from_goal = rows + columns - 2 - from_start;
            let sealed = from_start <= self.seal_start || from_goal <= self.seal_goal;
            !sealed && (open || from_start.min(from_goal) <= self.clear)
        })
        .with_open_corners()
    }
}
