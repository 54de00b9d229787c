//! `judgekit solve boj-2206` against the faster of two C++ submissions, as whole processes on full-size maps.

mod common;

use std::fs::File;
use std::process::Command;

use common::{JUDGEKIT, compile_cpp, generate_mazes, interleaved_medians, milliseconds, stdout_of};

const ROUNDS: usize = 41;
const MAPS: [(&str, &str); 8] = [
    ("open", "open 1000 1000"),
    ("10% walls", "random 1000 1000 walls=10 clear=20 seed=1"),
    ("30% walls", "random 1000 1000 walls=30 clear=20 seed=1"),
    ("39% walls", "random 1000 1000 walls=39 clear=20 seed=2"),
    ("goal sealed off", "open 1000 1000 seal-goal=2"),
    ("snake by rows", "snake-rows 1000 1000"),
    ("snake by columns", "snake-columns 1000 1000"),
    ("perfect maze", "maze 1000 1000 seed=1"),
];

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let sentinel_queue = compile_cpp("accepted/sentinel_queue.cpp", folder.path());
    let array_queue = compile_cpp("accepted/array_queue.cpp", folder.path());
    let maps = generate_mazes(MAPS.map(|(_, recipe)| recipe), folder.path(), "maps");

    println!("Wall time in ms, median of {ROUNDS} interleaved runs");
    println!(
        "{:<18}{:>8}{:>16}{:>13}{:>10}{:>8}",
        "map", "answer", "sentinel_queue", "array_queue", "judgekit", "ratio"
    );
    let ratios = std::array::from_fn::<_, { MAPS.len() }, _>(|index| {
        let (name, _) = MAPS[index];
        let input = maps.join(format!("{index}.in"));
        let answer = |command: &mut Command| stdout_of(command.stdin(File::open(&input).expect("the map opens")));
        let solve = || answer(Command::new(JUDGEKIT).args(["solve", "boj-2206"]));
        let expected = solve();
        let agree = |found: String| assert_eq!(found, expected, "the answers differ on {name}");
        let [sentinel, array, ours] = interleaved_medians(
            ROUNDS,
            [
                &mut || agree(answer(&mut Command::new(&sentinel_queue))),
                &mut || agree(answer(&mut Command::new(&array_queue))),
                &mut || agree(solve()),
            ],
        )
        .map(milliseconds);
        let ratio = sentinel.min(array) / ours;
        println!("{name:<18}{:>8}{sentinel:>16.2}{array:>13.2}{ours:>10.2}{ratio:>7.1}x", expected.trim());
        ratio
    });

    let geometric_mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    let worst = ratios.into_iter().fold(f64::INFINITY, f64::min);
    println!("geometric mean {geometric_mean:.1}x, worst {worst:.1}x");
}
