//! `stress`, and hints at known mistakes.

use crate::support::{Desk, SUM_SH, have};

#[test]
fn one_visited_array_shrinks_to_a_small_valid_map_and_is_named() {
    if !have(&["g++"]) {
        return;
    }
    let desk = Desk::new();
    desk.copy_from_repository("submissions/boj-2206/wrong_answer");
    let solution = "submissions/boj-2206/wrong_answer/one_visited_array.cpp";
    desk.run(&format!("stress boj-2206 {solution} --seconds 600 --save found/1.in"))
        .exits(1)
        .says("best route")
        .says("One visited array");
    let map = desk.read("found/1.in");
    assert!(map.lines().skip(1).map(str::len).sum::<usize>() <= 20, "{map}");
    desk.run("check found --reference boj-2206").exits(0);
    desk.run(&format!("test found {solution}")).exits(1);
    desk.run(&format!("test boj-2206 {solution} --case 'small/*'")).exits(1).says("Hint: One visited array");
    desk.run(&format!("stress boj-2206 {solution} --save found/1.in")).exits(2).says("exists already");
}

#[test]
fn an_unknown_bug_gets_no_hint() {
    let ran = Desk::new().json("test boj-2206 --cmd 'echo 7' --case 'small/*'").exits(1);
    assert!(ran.submission()["hint"].is_null());
}

fn lists() -> Desk {
    let desk = Desk::new();
    desk.write(
        "gen.sh",
        "echo $2; for i in $(seq $2); do printf '%s ' $(( ($1 * 7 + i * i * 13) % 50 )); done | xargs",
    );
    desk.write("ref.sh", "read n; read all; s=0; for x in $all; do s=$((s + x)); done; echo $s");
    desk.write("valid.sh", "read n; read all; set -- $all; [ $# = \"$n\" ] && [ $n -gt 0 ]");
    // Wrong once the sum passes 60.
    desk.write("sol.sh", "read n; read all; s=0; for x in $all; do s=$((s + x)); done; echo $((s > 60 ? 60 : s))");
    desk
}

#[test]
fn any_problem_shrinks_by_validated_cuts_whatever_the_jobs() {
    let desk = lists();
    let found = |jobs: u32| {
        let line = format!(
            "stress . sol.sh --reference ref.sh --generator gen.sh --validator valid.sh --seconds 600 -j{jobs}"
        );
        desk.json(&line).exits(1).report()["problems"][0]["stress"]["input"].as_str().unwrap().to_owned()
    };
    let input = found(1);
    let numbers: Vec<u32> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert_eq!((numbers[0], numbers[1..].iter().sum::<u32>()), (2, 61), "{input}");
    assert_eq!(found(3), input);
}

#[test]
fn a_right_solution_passes_and_a_broken_generator_blames_nobody() {
    let desk = lists();
    desk.run("stress . ref.sh --reference ref.sh --generator gen.sh --seconds 0.3").exits(0).says("no failure found");
    desk.write("gen.sh", "echo oops >&2; exit 1");
    desk.run("stress . sol.sh --reference ref.sh --generator gen.sh")
        .exits(3)
        .says("the generator failed")
        .says("oops");
    std::fs::remove_file(desk.path("gen.sh")).unwrap();
    desk.run("stress . sol.sh --reference ref.sh").exits(2).says("--generator");
}

#[test]
fn a_generator_that_prints_nothing_or_repeats_itself_is_objected_to() {
    let desk = Desk::new();
    let line = "stress . sum.sh --reference sum.sh --generator g.sh --seconds 1";
    desk.write("sum.sh", SUM_SH).write("g.sh", "echo $1 > input.txt").run(line).exits(3).says("prints nothing");
    desk.write("g.sh", "echo 1 2").run(&format!("{line} --max-size 1000")).exits(3).says("printed the same input");
}

#[test]
fn the_largest_size_is_tried_however_short_the_time() {
    let desk = Desk::new();
    desk.write("g.sh", "echo $2 $1").write("ref.sh", "read a b; echo $a");
    desk.write("a.sh", "read a b; echo $((a == 5000 ? 0 : a))");
    let line = "stress . a.sh --reference ref.sh --generator g.sh --seconds 1ms --max-size";
    let report = desk.json(&format!("{line} 5000")).exits(1).report();
    assert!(report["problems"][0]["stress"]["input"].as_str().unwrap().starts_with("5000 "));
    desk.run(&format!("{line} 4999")).exits(0).says("no failure found");
}

#[test]
fn a_slow_reference_ends_the_growth_of_sizes_but_not_the_search() {
    let desk = Desk::new();
    desk.write("g.sh", "echo $2 $(($1 - 1000003))")
        .write("ref.sh", "read a b; while [ $a -gt 2 ]; do :; done; echo $a");
    desk.write("late.sh", "read a b; echo $((b > 60 ? 0 : a))");
    let line = "stress . late.sh --reference ref.sh --generator g.sh --time-limit 100ms";
    desk.run(&format!("{line} --seconds 120")).exits(1).says("found after");
    desk.write("ref.sh", "while :; do :; done")
        .run(&format!("{line} --seconds 1ms"))
        .exits(3)
        .says("reference got TLE");
}
