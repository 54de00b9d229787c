//! From saving a small C++ program to its verdict, against compiling it by hand and running `oj test`.

#[allow(dead_code)]
mod common;

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::UNIX_EPOCH;

use common::{interleaved_medians, judgekit, milliseconds, stdout_of};

const ROUNDS: usize = 11;
const SOURCE: &str = "#include <bits/stdc++.h>
using namespace std;
int main() {
    int n;
    cin >> n;
    vector<long long> all(n);
    for (auto &x : all) cin >> x;
    sort(all.begin(), all.end());
    cout << accumulate(all.begin(), all.end(), 0LL) << '\\n';
}
";

/// The words that `--debug` adds, from the built-in table.
fn debug_flags() -> Vec<String> {
    let table: toml::Table = include_str!("../src/language/languages.toml").parse().expect("the table is TOML");
    let words = ["debug", "slow_debug"].map(|key| table["languages"]["cpp"][key].as_array().expect("a list"));
    words.into_iter().flatten().filter_map(|word| word.as_str().map(str::to_owned)).collect()
}

/// oj looks for an update of itself unless it has just done so, which is no part of testing.
fn skip_update_check(cache: &Path) {
    let checked =
        serde_json::json!({"time": UNIX_EPOCH.elapsed().expect("it is after 1970").as_secs(), "version": "0.0.0"});
    let both = serde_json::json!({"online-judge-tools": checked, "online-judge-api-client": checked});
    fs::create_dir_all(cache.join("online-judge-tools")).expect("the folder is made");
    fs::write(cache.join("online-judge-tools/pypi.json"), both.to_string()).expect("the file is written");
}

fn main() {
    let top = tempfile::tempdir().expect("a temporary folder");
    let folder = top.path().join("a");
    fs::create_dir_all(folder.join("test")).expect("the folder is made");
    for n in 1..=3 {
        fs::write(folder.join(format!("test/sample-{n}.in")), format!("2\n{n} 10\n")).expect("the input is written");
        fs::write(folder.join(format!("test/sample-{n}.out")), format!("1{n}\n")).expect("the answer is written");
    }
    skip_update_check(top.path());
    let saves = Cell::new(0);
    let save = || {
        fs::write(folder.join("a.cpp"), format!("{SOURCE}// {}\n", saves.replace(saves.get() + 1)))
            .expect("it is saved")
    };
    for (title, flags, own_flags) in
        [("-O2", vec!["-O2".to_owned()], &[][..]), ("--debug", debug_flags(), &["--debug"])]
    {
        let mut by_hand = || {
            save();
            stdout_of(Command::new("g++").arg("-std=gnu++20").args(&flags).arg("a.cpp").current_dir(&folder));
            stdout_of(Command::new("oj").arg("test").env("XDG_CACHE_HOME", top.path()).current_dir(&folder));
        };
        let mut ours = || {
            save();
            stdout_of(judgekit(top.path()).args(["test", "a.cpp"]).args(own_flags).current_dir(&folder));
        };
        let first_two = [(); 2].map(|()| {
            let started = std::time::Instant::now();
            ours();
            milliseconds(started.elapsed())
        });
        let [theirs, own] = interleaved_medians(ROUNDS, [&mut by_hand, &mut ours]).map(milliseconds);
        println!(
            "{title}: g++ and oj {theirs:.0} ms, judgekit {own:.0} ms, ratio {:.2}; its first two runs {first_two:.0?} ms",
            own / theirs
        );
    }
}
