//! What an input of `stress` costs on the maze, against a bare run of the solution on the same inputs.

#[allow(dead_code)]
mod common;

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use common::{binary, compile_cpp, stdout_of};

const ROUNDS: usize = 5;
const BARE_RUNS: u32 = 1000;

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let right = compile_cpp("accepted/array_queue.cpp", folder.path());
    let wrong = compile_cpp("wrong_answer/one_visited_array.cpp", folder.path());
    let stress = |solution, seconds| {
        let mut command = Command::new(binary());
        command.env("JUDGEKIT_CACHE_DIR", folder.path().join("cache")).args(["stress", "boj-2206"]).arg(solution);
        command.args(["--format", "json", "--seconds", seconds]).env_remove("LD_LIBRARY_PATH");
        command
    };
    let facts = |json: &[u8]| {
        serde_json::from_slice::<serde_json::Value>(json).expect("a report")["problems"][0]["stress"].take()
    };

    // The smallest map favours the baseline, since generated ones grow.
    let input = folder.path().join("map.in");
    fs::write(&input, "1 1\n0\n").expect("the map is written");
    let mut ratios: Vec<f64> = (0..ROUNDS)
        .map(|_| {
            let started = Instant::now();
            let passed =
                facts(stdout_of(stress(&right, "2").arg("-j1")).as_bytes())["passed"].as_f64().expect("a count");
            let per_input = started.elapsed().as_secs_f64() / passed;
            let started = Instant::now();
            for _ in 0..BARE_RUNS {
                let mut bare = Command::new(&right);
                bare.env_remove("LD_LIBRARY_PATH")
                    .stdin(File::open(&input).expect("the map opens"))
                    .stdout(Stdio::null());
                assert!(bare.status().expect("it starts").success());
            }
            per_input / (started.elapsed() / BARE_RUNS).as_secs_f64()
        })
        .collect();
    ratios.sort_by(f64::total_cmp);
    println!("an input costs {:.2}x a bare run (median of {ROUNDS})", ratios[ROUNDS / 2]);

    let started = Instant::now();
    let found = facts(&stress(&wrong, "60").output().expect("it starts").stdout);
    let cells: usize = found["input"].as_str().expect("a failing map").lines().skip(1).map(str::len).sum();
    println!("one visited array: a map of {cells} cells in {:.2} s", started.elapsed().as_secs_f64());
}
