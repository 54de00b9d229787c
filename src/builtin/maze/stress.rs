//! The inputs of a stress run.

use super::grid::MAX_SIDE;
use super::recipe::{Recipe, SHAPES, Shape};
use super::shapes::Dice;

pub fn stress_input(seed: u64, index: u64) -> Vec<u8> {
    let mut dice = Dice::new(seed, index);
    // Most bugs show on small maps, which are also the quickest to run, so only a few inputs are much larger.
    let usual_side = 2 + index.isqrt().min(MAX_SIDE as u64) as usize / 2;
    let stretch = if index >= 1000 && dice.chance(2) { 8 } else { 1 };
    let longest_side = dice.pick(&[usual_side.min(8), usual_side, usual_side * stretch]).min(MAX_SIDE);
    let (rows, columns) = match index {
        0 => (1, 1),
        _ => (1 + dice.below(longest_side), 1 + dice.below(longest_side)),
    };
    map_of_size(rows, columns, &mut dice)
}

pub fn largest_input(seed: u64, index: u64) -> Vec<u8> {
    map_of_size(MAX_SIDE, MAX_SIDE, &mut Dice::new(seed, index))
}

fn map_of_size(rows: usize, columns: usize, dice: &mut Dice) -> Vec<u8> {
    let shape = if dice.chance(60) { Shape::Random } else { dice.pick(&SHAPES).1 };
    let recipe = Recipe {
        seed: dice.below(u32::MAX as usize) as u64,
        walls: if shape == Shape::Random { 15 + dice.below(45) } else { dice.pick(&[0, 0, 2, 10]) },
        holes: dice.pick(&[0, 5, 20]),
        wide: dice.pick(&[1, 1, 2]),
        thick: dice.pick(&[1, 1, 2]),
        clear: dice.pick(&[0, 0, 2]),
        seal_start: dice.pick(&[0, 0, 0, 0, 1]),
        seal_goal: dice.pick(&[0, 0, 0, 1]),
        ..Recipe::new(shape, rows, columns)
    };
    recipe.build().to_input()
}
