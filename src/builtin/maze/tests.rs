use std::io::{self, Read};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::grid::Grid;
use super::grid::{Cell, START};
use super::recipe::{Recipe, SHAPES, Shape};
use super::squeeze::Squeezed;
use super::*;

const FIRST_SAMPLE: &str = "6 4\n0100\n1110\n1000\n0000\n0111\n0000\n";
const SECOND_SAMPLE: &str = "4 4\n0111\n1111\n1111\n1110\n";

/// Removes each wall in turn, and none, and walks what is left.
fn brute_force(grid: &Grid) -> Option<usize> {
    let width = grid.columns() + 1;
    let index = |(row, column): Cell| (row + 1) * width + column;
    let mut open = vec![false; (grid.rows() + 2) * width];
    grid.cells().for_each(|cell| open[index(cell)] = !grid.is_wall(cell));
    let goal = index(grid.goal());
    let walk = |removed: Cell| {
        let mut open = open.clone();
        open[index(removed)] = true;
        let mut queue = Vec::with_capacity(open.len());
        queue.push((width, 1));
        let mut taken = 0;
        while let Some(&(at, length)) = queue.get(taken) {
            if at == goal {
                return Some(length);
            }
            for next in [at - width, at - 1, at + 1, at + width] {
                if std::mem::take(&mut open[next]) {
                    queue.push((next, length + 1));
                }
            }
            taken += 1;
        }
        None
    };
    grid.cells().filter(|&cell| cell == START || grid.is_wall(cell)).filter_map(walk).min()
}

fn assert_searches_find(expected: Option<usize>, grid: &Grid) {
    let shown = || String::from_utf8(grid.to_input()).unwrap();
    assert_eq!(shortest_length(grid), expected, "tuned search on\n{}", shown());
    for longest_list in [0, 3, grid.words().len() * 8] {
        assert_eq!(detours::search(grid, longest_list), expected, "lists of {longest_list} on\n{}", shown());
    }
    assert_eq!(Squeezed::new(grid).shortest_length(), expected, "squeezed search on\n{}", shown());
    assert_eq!(straight::has_straight_route(grid), expected == Some(grid.straight_length()), "on\n{}", shown());
    let route = route::shortest_route(grid);
    assert_eq!(route.as_ref().map(Vec::len), expected, "plain search on\n{}", shown());
    if let Some(route) = route {
        assert_eq!((route[0], route[route.len() - 1]), (START, grid.goal()));
        assert!(route.windows(2).all(|pair| pair[0].0.abs_diff(pair[1].0) + pair[0].1.abs_diff(pair[1].1) == 1));
        assert!(route.iter().filter(|&&cell| grid.is_wall(cell)).count() <= 1);
    }
}

fn solved(input: impl AsRef<[u8]>) -> String {
    solve(&mut input.as_ref()).unwrap_or_else(|error| error.to_string())
}

fn generated(recipe: &str) -> Result<Vec<u8>, String> {
    generate(&recipe.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
}

fn grids(sizes: impl Strategy<Value = (usize, usize)>, most_walls: usize) -> impl Strategy<Value = Grid> {
    (sizes, 0..SHAPES.len() * 2, any::<u64>(), 0..=most_walls, 0..30_usize, 1..3_usize, 0..3_usize).prop_map(
        |((rows, columns), shape, seed, walls, holes, thick, seal_goal)| {
            let shape = SHAPES.get(shape).map_or(Shape::Random, |named| named.1);
            let walls = if shape == Shape::Random { walls } else { walls / 16 };
            let seal_goal = seal_goal % 2;
            Recipe { seed, walls, holes, thick, seal_goal, clear: 2, ..Recipe::new(shape, rows, columns) }.build()
        },
    )
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(2206), failure_persistence: None, ..ProptestConfig::default() }
}

#[test]
fn searches_match_brute_force_on_every_grid_up_to_4x4() {
    for (rows, columns) in (1..=4_usize).flat_map(|rows| (1..=4).map(move |columns| (rows, columns))) {
        for walls in 0..1_u32 << (rows * columns).saturating_sub(2) {
            let grid = Grid::from_fn(rows, columns, |(row, column)| (walls << 1) >> (row * columns + column) & 1 == 0);
            assert_searches_find(brute_force(&grid), &grid);
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn searches_match_brute_force_on_random_grids(grid in grids((1..14_usize, 1..14_usize), 55)) {
        assert_searches_find(brute_force(&grid), &grid);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn searches_match_brute_force_around_word_edges(
        grid in grids((1..7_usize, prop::sample::select(&[63, 64, 65, 127, 128, 129][..])), 20),
    ) {
        assert_eq!(valid_grid(&grid.to_input()).as_ref(), Some(&grid));
        assert_searches_find(brute_force(&grid), &grid);
    }

    #[test]
    fn searches_agree_when_rows_and_columns_repeat(
        grid in grids((2..9_usize, 2..9_usize), 45),
        repeats in prop::collection::vec(prop::sample::select(&[1, 1, 1, 2, 3, 30][..]), 16),
    ) {
        let stretch = |count, repeats: &[usize]| (0..count).flat_map(|line| vec![line; repeats[line]]).collect();
        let rows: Vec<usize> = stretch(grid.rows(), &repeats[..8]);
        let columns: Vec<usize> = stretch(grid.columns(), &repeats[8..]);
        let grid = Grid::from_fn(rows.len(), columns.len(), |(y, x)| !grid.is_wall((rows[y], columns[x])));
        assert_searches_find(shortest_length(&grid.transposed()), &grid);
    }

    #[test]
    fn searches_agree_on_grids_too_large_for_brute_force(grid in grids((20..70_usize, 60..200_usize), 45)) {
        assert_searches_find(detours::shortest_length(&grid.transposed()), &grid);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn searches_match_brute_force_at_full_width(grid in grids((1..4_usize, 999..=1000_usize), 6)) {
        assert_eq!(valid_grid(&grid.to_input()).as_ref(), Some(&grid));
        assert_searches_find(brute_force(&grid), &grid);
    }
}

#[test]
fn samples_are_solved_however_they_were_saved() {
    assert_eq!(solved(SECOND_SAMPLE), "-1\n");
    assert_eq!(solved("1 1\n0"), "1\n");
    let windows = FIRST_SAMPLE.replace('\n', "\r\n");
    for saved in [
        FIRST_SAMPLE.as_bytes().to_vec(),
        FIRST_SAMPLE.trim_end().into(),
        (FIRST_SAMPLE.replace('\n', " \t\n") + "\n \n").into(),
        format!("\u{FEFF}{windows}").into(),
        format!("\u{FEFF}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        assert_eq!(solved(saved), "15\n");
    }
}

#[test]
fn rows_may_straddle_the_buffer() {
    let grid = Recipe::new(Shape::Random, 120, 1000).build();
    assert_eq!(valid_grid(&grid.to_input()), Some(grid));
}

#[test]
fn a_bad_map_gets_its_line_and_cause() {
    for (input, message) in [
        (&b""[..], "line 1: the input is empty; expected `N M`"),
        (b"\n1 1\n0\n", "line 1: expected two numbers, `N M`, but the line is blank"),
        (b"1 1 0\n", "line 1: expected two numbers, `N M`, but found `1 1 0`"),
        (b"0 1\n", "line 1: N is `0`, but must be a number from 1 to 1000"),
        (b"1 1001\n", "line 1: M is `1001`, but must be a number from 1 to 1000"),
        (b"2 4\n0000\n000\n", "line 3: this row has 3 cells, but line 1 says 4"),
        (b"2 2\n00\n", "line 3: the input ends after 1 row, but line 1 says 2"),
        (b"1 2\n0 0\n", "line 2: column 2 is a space, but a row is digits with nothing between them"),
        (b"1 3\n0\x1b0\n", "line 2: column 2 is `\\x1b`, but a cell is 0 or 1"),
        (b"1 2\n10\n", "line 2: the start (1,1) is a wall, but must be 0"),
        (b"2 2\n00\n01\n", "line 3: the goal (2,2) is a wall, but must be 0"),
        (b"1 1\n0\n\n0\n", "line 4: found `0` after the last row; line 1 says 1 row"),
    ] {
        assert_eq!(solved(input), message);
    }
}

#[test]
fn endless_input_is_refused() {
    for (head, filler, message) in [
        ("1000000000 5\n", b'0', "line 1: N is `1000000000`"),
        ("", b'7', "line 1: this line has 32768 bytes or more"),
        ("2 2\n00\n", b'0', "line 3: this line has 32768 bytes or more"),
        ("1 1\n0\n", b'\n', "line 10003: more than 10000 blank lines"),
    ] {
        let error = solve(&mut head.as_bytes().chain(io::repeat(filler))).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn recipes_always_give_the_same_bytes() {
    let pinned = [
        ("open 30 70 seal-start=1 seal-goal=2", "a85b419716cfe347"),
        ("random 30 70 walls=39 clear=4 seed=7", "caf2c41cc9bd5408"),
        ("snake-rows 30 70 thick=2", "b0cc77ded3b22638"),
        ("snake-columns 30 70 wide=3 holes=5", "8a779b0bfb345874"),
        ("zigzag 30 70", "df78c0441315e9e5"),
        ("tree 30 70", "dd1bc12f61311b95"),
        ("maze 30 70 seed=3", "817168846dc27a99"),
    ];
    let digest = |recipe| blake3::hash(&generated(recipe).unwrap()).to_hex()[..16].to_owned();
    assert_eq!(pinned.map(|(recipe, _)| digest(recipe)), pinned.map(|(_, digest)| digest));
}

#[test]
fn a_bad_recipe_says_what_is_wrong() {
    for (recipe, message) in [
        ("", "the shapes are open, random, snake-rows"),
        ("cave 5 5", "unknown shape `cave`; the shapes are open"),
        ("open 5 1001", "M is `1001`"),
        ("random 5 5 walls=101", "`walls=101`: walls must be a number from 0 to 100"),
        ("random 5 5 seed", "seed must be a number"),
        ("random 5 5 doors=1", "`doors=1`: unknown option; the options are seed"),
        ("open 5 5 thick=2", "thick has no effect on this shape"),
    ] {
        let error = generated(recipe).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn stress_inputs_are_valid_repeatable_and_small_at_first() {
    for index in (0..300).chain([100_000, u64::MAX]) {
        let input = stress_input(5, index);
        let grid = valid_grid(&input).unwrap();
        assert!(index >= 100 || grid.cells().count() <= 36);
        assert_eq!(input, stress_input(5, index));
    }
    assert!((0..50).any(|index| stress_input(5, index) != stress_input(6, index)));
}

#[test]
fn smaller_inputs_are_valid_and_simpler() {
    let size = |input: &[u8]| {
        let grid = valid_grid(input).unwrap();
        (grid.cells().count(), grid.cells().filter(|&cell| grid.is_wall(cell)).count())
    };
    for input in (0..150).map(|index| stress_input(1, index)) {
        assert!(smaller(&input).all(|variant| size(&variant) < size(&input)));
    }
    assert_eq!(smaller(b"1 1\n0\n").count(), 0);
    assert_eq!(smaller(b"not a map").count(), 0);
}

#[test]
fn stress_finds_every_known_mistake_and_shrinks_it_to_a_few_cells() {
    for (seed, mistake) in (0..).zip(&MISTAKES) {
        let fails = |input: &Vec<u8>| mistake.output(input).unwrap() != solved(input).trim();
        let mut input = (0..1000).map(|index| stress_input(seed, index)).find(fails).expect(mistake.hint);
        while let Some(variant) = smaller(&input).find(fails) {
            input = variant;
        }
        assert!(valid_grid(&input).unwrap().cells().count() <= 20, "{mistake:?}: {}", input.escape_ascii());
    }
}

#[test]
fn mistakes_print_what_their_bugs_would() {
    let outputs =
        |input: &str| MISTAKES[..7].iter().map(|bug| bug.output(input.as_bytes()).unwrap()).collect::<Vec<_>>();
    assert_eq!(outputs(FIRST_SAMPLE), ["15", "15", "14", "16", "-1", "9", "15"]);
    assert_eq!(outputs("1 1\n0\n"), ["-1", "0", "0", "2", "1", "1", "1"]);
    assert_eq!(outputs("3 5\n01001\n00011\n11010\n")[6], "-1");
    assert_eq!(MISTAKES[0].output(b"not a map"), None);
}

#[test]
fn small_maps_are_drawn_with_their_route() {
    assert_eq!(
        explain(FIRST_SAMPLE.as_bytes()).unwrap().0,
        "* X * *\n# # # *\n# . . *\n* * * *\n* # # #\n* * * *\n\
         * best route, length 15   X broken wall (1,2)   # wall   . open\n"
    );
    assert!(explain(SECOND_SAMPLE.as_bytes()).unwrap().0.contains("# # # .\nno route"));
    let widest = explain(&generated("snake-columns 24 72").unwrap()).unwrap().0;
    assert!(widest.lines().all(|line| line.len() <= 72));
    assert_eq!(explain(&generated("open 25 5").unwrap()), None);
    assert_eq!(explain(&generated("open 5 73").unwrap()), None);
}
