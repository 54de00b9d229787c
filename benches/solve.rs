//! `solve boj-2206` and `regen --check` against C++ submissions, as whole processes on full-size maps.

mod common;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{binary, compile_cpp, generate_mazes, interleaved_medians, judgekit, milliseconds, stdout_of};

const ROUNDS: usize = 41;
const REGEN_ROUNDS: usize = 11;
const REGEN_MAPS: usize = 40;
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
const CORRIDORS: [(&str, &str); 4] = [
    ("zigzag", "zigzag 1000 1000"),
    ("thick walls", "zigzag 1000 1000 thick=2"),
    ("wide corridors", "zigzag 1000 1000 wide=5 thick=3"),
    ("break at the goal", "zigzag 1000 1000 seal-goal=1"),
];

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let folder = folder.path();
    let baselines = ["accepted/sentinel_queue.cpp", "accepted/array_queue.cpp"].map(|own| compile_cpp(own, folder));
    println!("Wall time in ms, median of {ROUNDS} interleaved runs");
    solve("maps", &MAPS, &baselines, folder);
    solve("corridors", &CORRIDORS, &baselines, folder);
    regen(&baselines[0], folder);
}

fn solve(title: &str, maps: &[(&str, &str)], [sentinel_queue, array_queue]: &[PathBuf; 2], folder: &Path) {
    let cases = generate_mazes(maps.iter().map(|(_, recipe)| recipe), folder, title);
    println!(
        "\n{title:<18}{:>8}{:>16}{:>13}{:>10}{:>8}",
        "answer", "sentinel_queue", "array_queue", "judgekit", "ratio"
    );
    let mut ratios = Vec::new();
    for (index, (name, _)) in maps.iter().enumerate() {
        let input = cases.join(format!("{index}.in"));
        let answer = |command: &mut Command| stdout_of(command.stdin(File::open(&input).expect("the map opens")));
        let solve = || answer(Command::new(binary()).args(["solve", "boj-2206"]));
        let expected = solve();
        let agree = |found: String| assert_eq!(found, expected, "the answers differ on {name}");
        let [sentinel, array, ours] = interleaved_medians(
            ROUNDS,
            [
                &mut || agree(answer(&mut Command::new(sentinel_queue))),
                &mut || agree(answer(&mut Command::new(array_queue))),
                &mut || agree(solve()),
            ],
        )
        .map(milliseconds);
        let ratio = sentinel.min(array) / ours;
        println!("{name:<18}{:>8}{sentinel:>16.2}{array:>13.2}{ours:>10.2}{ratio:>7.1}x", expected.trim());
        ratios.push(ratio);
    }
    let geometric_mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    let worst = ratios.into_iter().fold(f64::INFINITY, f64::min);
    println!("geometric mean {geometric_mean:.1}x, worst {worst:.1}x");
}

/// On the eight maps in turn. The baseline neither checks the inputs nor compares its outputs.
fn regen(baseline: &Path, folder: &Path) {
    let cases = generate_mazes(MAPS.iter().cycle().take(REGEN_MAPS).map(|(_, recipe)| recipe), folder, "answers");
    let mut by_hand = Command::new("sh");
    by_hand.args(["-c", r#"ls *.in | xargs -P2 -n1 sh -c 'exec "$0" < "$1"' "$0""#]).arg(baseline).current_dir(&cases);
    let mut regen = judgekit(folder);
    regen.arg("regen").arg(&cases).args(["--check", "--reference", "boj-2206", "-j2"]);
    let [bare, ours] =
        interleaved_medians(REGEN_ROUNDS, [&mut || drop(stdout_of(&mut by_hand)), &mut || drop(stdout_of(&mut regen))])
            .map(milliseconds);
    println!("\n{REGEN_MAPS} maps on two cores, median of {REGEN_ROUNDS}");
    println!("xargs -P2 sentinel_queue {bare:.0} ms, regen --check {ours:.1} ms: {:.1}x", bare / ours);
}
