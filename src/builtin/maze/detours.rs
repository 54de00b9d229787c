//! The tuned search, 64 cells at a time.
//!
//! A route with `d` steps left or up (detours) has `N + M - 1 + 2d` cells, so the search goes in rounds by `d`. A round
//! floods right and down for free, and what it could reach by going left or up seeds the next.

use super::grid::{Grid, START, WORD_BITS};

/// Cells of one word that a step leads to, by whether the route has yet to break a wall.
#[derive(Clone, Copy)]
struct Seed {
    word: usize,
    intact: u64,
    broken: u64,
}

pub fn shortest_length(grid: Grid) -> Option<usize> {
    let straight_length = grid.rows() + grid.columns() - 1;
    let strip_length = grid.strip_length();
    let (start_word, start_bit) = grid.locate(START);
    let (goal_word, goal_bit) = grid.locate(grid.goal());
    let mut new_to_broken = Vec::with_capacity(goal_word + 2);
    for first_column in (0..grid.columns()).step_by(WORD_BITS) {
        let inside = u64::MAX >> (first_column + WORD_BITS).saturating_sub(grid.columns());
        new_to_broken.push(0);
        new_to_broken.extend(std::iter::repeat_n(inside, grid.rows()));
        new_to_broken.push(0);
    }
    let mut new_to_intact = grid.into_words();

    let mut round = vec![Seed { word: start_word, intact: start_bit, broken: 0 }];
    let mut next_round = Vec::new();
    let mut detours = 0;
    while !round.is_empty() {
        let mut taken = 0;
        while let Some(&Seed { mut word, mut intact, mut broken }) = round.get(taken) {
            taken += 1;
            loop {
                let (open, unseen) = (new_to_intact[word], new_to_broken[word]);
                let reached = flood_right(intact, open);
                let walls = (intact | reached << 1) & unseen & !open;
                broken = flood_right(broken | walls << 1, unseen & open & !reached) | walls;
                intact = reached;
                if intact | broken == 0 {
                    break;
                }
                new_to_intact[word] = open ^ intact;
                new_to_broken[word] = unseen & !(intact | broken);
                let offer = |seeds: &mut Vec<Seed>, word: usize, intact: u64, broken: u64| {
                    if let (Some(open), Some(unseen)) = (new_to_intact.get(word), new_to_broken.get(word))
                        && intact & (open | unseen) | broken & open & unseen != 0
                    {
                        seeds.push(Seed { word, intact, broken });
                    }
                };
                offer(&mut round, word + strip_length, intact >> 63, broken >> 63);
                offer(&mut next_round, word.wrapping_sub(strip_length), intact << 63, broken << 63);
                offer(&mut next_round, word - 1, intact, broken);
                offer(&mut next_round, word, intact >> 1, broken >> 1);
                word += 1;
            }
        }
        if new_to_broken[goal_word] & goal_bit == 0 {
            return Some(straight_length + 2 * detours);
        }
        round.clear();
        std::mem::swap(&mut round, &mut next_round);
        detours += 1;
    }
    None
}

/// Extends each seed to the end of its run of `open` bits: adding it carries through the run.
fn flood_right(seeds: u64, open: u64) -> u64 {
    let seeds = seeds & open;
    (open.wrapping_add(seeds) ^ open | seeds) & open
}
