//! The search for any map, 64 cells at a time.
//!
//! A route with `d` steps left or up (detours) has `N + M - 1 + 2d` cells, so the search goes in rounds by `d`. A round
//! floods right and down for free, then takes one step left or up from all that it reached, which starts the next.
//!
//! A round keeps a list of the words that it reached. When the list grows long, it is dropped and the whole map is
//! swept instead. Every entry holds a new cell and every sweep is paid for by a long list, so the time is linear in the
//! cells on any map.

use std::mem;

use super::grid::{Grid, START};

const RIGHTMOST: u32 = u64::BITS - 1;

pub fn shortest_length(grid: &Grid) -> Option<usize> {
    // A sweep costs about as much as a list with an entry for every word.
    search(grid, grid.words().len())
}

/// Sweeps in any round whose lists outgrow `longest_list`, which affects only the speed.
pub fn search(grid: &Grid, longest_list: usize) -> Option<usize> {
    let open = grid.words();
    // An entry adds at most three to a list, and a sweep two for each word; `push` writes one slot ahead.
    let capacity = (3 * longest_list).max(2 * open.len()) + 1;
    let mut slots = vec![[0; 2]; 4 * capacity];
    let (first_half, second_half) = slots.split_at_mut(2 * capacity);
    let (mut round, mut next_round) = (Round::new(first_half), Round::new(second_half));

    let mut unseen_intact = vec![u64::MAX; open.len()];
    for strip in unseen_intact.chunks_exact_mut(grid.strip_length()) {
        (strip[0], strip[strip.len() - 1]) = (0, 0);
    }
    let mut unseen_broken = open.to_vec();
    let mut map = Map {
        open,
        unseen_intact: &mut unseen_intact[..open.len()],
        unseen_broken: &mut unseen_broken[..open.len()],
        strip_length: grid.strip_length(),
    };

    let (start_word, start_bit) = grid.locate(START);
    let (goal_word, goal_bit) = grid.locate(grid.goal());
    map.enter_intact(start_word, start_bit, &mut round);
    let mut length = grid.straight_length();
    while round.entries() > 0 {
        let listed = map.flood_by_list(&mut round, longest_list);
        if !listed {
            map.flood_by_sweep();
        }
        if map.unseen_broken[goal_word] & goal_bit == 0 {
            return Some(length);
        }
        if listed {
            map.detour_by_list(&round, &mut next_round);
        } else {
            map.detour_by_sweep(&mut next_round);
        }
        (round.intact.length, round.broken.length) = (0, 0);
        mem::swap(&mut round, &mut next_round);
        length += 2;
    }
    None
}

/// Pairs of a word's index and some of its cells. Plain integers, so that the zeroed slots cost nothing until used.
struct List<'a> {
    slots: &'a mut [[u64; 2]],
    length: usize,
}

impl List<'_> {
    /// Adds the cells if there are any, without a branch.
    #[inline(always)]
    fn push(&mut self, word: usize, cells: u64) {
        self.slots[self.length] = [word as u64, cells];
        self.length += usize::from(cells != 0);
    }

    #[inline(always)]
    fn get(&self, index: usize) -> (usize, u64) {
        let [word, cells] = self.slots[index];
        (word as usize, cells)
    }
}

/// What one round reached, by routes that have yet to break a wall and by routes that have.
struct Round<'a> {
    intact: List<'a>,
    broken: List<'a>,
}

impl<'a> Round<'a> {
    fn new(slots: &'a mut [[u64; 2]]) -> Self {
        let (intact, broken) = slots.split_at_mut(slots.len() / 2);
        Self { intact: List { slots: intact, length: 0 }, broken: List { slots: broken, length: 0 } }
    }

    #[inline(always)]
    fn entries(&self) -> usize {
        self.intact.length + self.broken.length
    }
}

/// Three planes laid out like [`Grid::words`]. Bits beyond the last column act as walls that lead nowhere.
struct Map<'a> {
    open: &'a [u64],
    /// Open cells that no intact route has reached, and walls that none has broken.
    unseen_intact: &'a mut [u64],
    /// Open cells that no route at all has reached: after an intact route, a broken one has nothing to gain.
    unseen_broken: &'a mut [u64],
    strip_length: usize,
}

// Inlining keeps the lists' lengths in registers.
impl Map<'_> {
    /// Steps onto `cells` with intact routes, and goes on to the right as far as the word allows.
    #[inline(always)]
    fn enter_intact(&mut self, word: usize, cells: u64, round: &mut Round) {
        let (open, unseen) = (self.open[word], self.unseen_intact[word]);
        // In a narrow corridor, most steps reach nothing new.
        if cells & unseen == 0 {
            return;
        }
        let intact = flood_right(cells, unseen & open);
        let walls = (cells | intact << 1) & unseen & !open;
        let passable = self.unseen_broken[word] & !intact;
        let beyond_walls = flood_right(walls << 1, passable);
        self.unseen_intact[word] = unseen ^ intact ^ walls;
        self.unseen_broken[word] = passable ^ beyond_walls;
        round.intact.push(word, intact);
        round.broken.push(word, walls | beyond_walls);
    }

    /// The same, with routes that have broken their wall.
    #[inline(always)]
    fn enter_broken(&mut self, word: usize, cells: u64, round: &mut Round) {
        if cells & self.unseen_broken[word] == 0 {
            return;
        }
        let broken = flood_right(cells, self.unseen_broken[word]);
        self.unseen_broken[word] ^= broken;
        round.broken.push(word, broken);
    }

    /// Returns false, with the flood unfinished, if the round outgrows `longest_list`.
    #[inline(always)]
    fn flood_by_list(&mut self, round: &mut Round, longest_list: usize) -> bool {
        let mut index = 0;
        while index < round.intact.length && round.entries() <= longest_list {
            let (word, cells) = round.intact.get(index);
            self.enter_intact(word + 1, cells, round);
            if cells >> RIGHTMOST != 0 && word + self.strip_length < self.open.len() {
                self.enter_intact(word + self.strip_length, 1, round);
            }
            index += 1;
        }
        index = 0;
        while index < round.broken.length && round.entries() <= longest_list {
            let (word, cells) = round.broken.get(index);
            self.enter_broken(word + 1, cells, round);
            if cells >> RIGHTMOST != 0 && word + self.strip_length < self.open.len() {
                self.enter_broken(word + self.strip_length, 1, round);
            }
            index += 1;
        }
        round.entries() <= longest_list
    }

    #[inline(always)]
    fn detour_by_list(&mut self, round: &Round, next_round: &mut Round) {
        for (word, cells) in (0..round.intact.length).map(|index| round.intact.get(index)) {
            self.enter_intact(word - 1, cells, next_round);
            self.enter_intact(word, cells >> 1, next_round);
            if cells & 1 != 0 && word > self.strip_length {
                self.enter_intact(word - self.strip_length, 1 << RIGHTMOST, next_round);
            }
        }
        for (word, cells) in (0..round.broken.length).map(|index| round.broken.get(index)) {
            self.enter_broken(word - 1, cells, next_round);
            self.enter_broken(word, cells >> 1, next_round);
            if cells & 1 != 0 && word > self.strip_length {
                self.enter_broken(word - self.strip_length, 1 << RIGHTMOST, next_round);
            }
        }
    }

    /// The cells of a word reached so far by intact routes, and by any route. Nothing outside the map.
    #[inline(always)]
    fn reached(&self, word: usize) -> (u64, u64) {
        let Some(&open) = self.open.get(word) else { return (0, 0) };
        let seen = !self.unseen_intact[word];
        (seen & open, seen & !open | open & !self.unseen_broken[word])
    }

    /// Floods from all that was ever reached, which needs no list: the cells of earlier rounds lead nowhere new.
    #[inline(never)]
    fn flood_by_sweep(&mut self) {
        for strip in (0..self.open.len()).step_by(self.strip_length) {
            let (mut intact, mut any) = (0, 0);
            for word in strip + 1..strip + self.strip_length - 1 {
                let open = self.open[word];
                let (here, left) = (self.reached(word), self.reached(word.wrapping_sub(self.strip_length)));
                let entered = intact | here.0 | left.0 >> RIGHTMOST;
                intact = flood_right(entered, open);
                let walls = (entered | intact << 1 | here.1) & !open;
                any = flood_right(any | here.1 | left.1 >> RIGHTMOST | intact | walls << 1, open) | walls;
                self.unseen_intact[word] = !(intact | walls);
                self.unseen_broken[word] = open & !any;
            }
        }
    }

    /// Goes in the order of the words, so that it reads each one before it changes it.
    #[inline(always)]
    fn detour_by_sweep(&mut self, next_round: &mut Round) {
        for strip in (0..self.open.len()).step_by(self.strip_length) {
            let last = strip + self.strip_length - 2;
            for word in strip + 1..=last {
                let (here, right) = (self.reached(word), self.reached(word + self.strip_length));
                let below = if word < last { self.reached(word + 1) } else { (0, 0) };
                self.enter_intact(word, below.0 | here.0 >> 1 | right.0 << RIGHTMOST, next_round);
                self.enter_broken(word, below.1 | here.1 >> 1 | right.1 << RIGHTMOST, next_round);
            }
        }
    }
}

/// Extends each seed to the end of its run of `open` bits: adding it carries through the run.
#[inline(always)]
pub fn flood_right(seeds: u64, open: u64) -> u64 {
    let seeds = seeds & open;
    open & !open.wrapping_add(seeds) | seeds
}
