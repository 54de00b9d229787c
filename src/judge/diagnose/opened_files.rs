//! Finds out whether a program that fails wants its input or its output in a file, as at USACO.

use regex::regex;

use crate::files::text;
use crate::judge::case::run::{Experiment, Runner};
use crate::problem::names::naming;

/// Each name costs a run.
const MOST_NAMES_TRIED: usize = 4;

/// The names in the code that may be those of its input, the likeliest first.
fn input_names(code: &str) -> Vec<String> {
    let quoted = regex!(r#"["'](?:\./)?([\w.-]+)["']"#).captures_iter(code).map(|found| found.extract::<1>().1[0]);
    let (whole, bare): (Vec<_>, Vec<_>) =
        quoted.filter(|word| !word.starts_with('.')).partition(|word| word.contains('.'));
    let mut names: Vec<_> = whole.into_iter().filter(|name| naming::may_be_input(name)).map(str::to_owned).collect();
    // `setIO("cow")` adds the extension elsewhere.
    if let Some(found) = regex!(r#"(?:["'}]|%s)(\.(?i:inp?))["']"#).captures(code) {
        let stems = bare.into_iter().filter(|stem| stem.len() > 1 && !stem.starts_with('_'));
        names.extend(stems.map(|stem| format!("{stem}{}", &found[1])));
    }
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    names
}

/// The flags that the program needs, if experiments show any. A name in the code proves nothing, since it may stand in
/// a comment or behind `#ifdef LOCAL`. A program that `is_silent` ended well, and printed nothing.
pub fn hint(runner: &Runner, is_silent: bool) -> Option<String> {
    let problem = runner.tools.problem;
    let names = if problem.input_file.is_none() { input_names(&runner.program.entry_text()) } else { Vec::new() };
    if names.is_empty() && !is_silent {
        return None;
    }
    let without = runner.experiment(None).ok()?;
    let seen = |run: &Experiment| {
        (run.ending.clone(), run.printed.digest().ok(), run.written.as_ref().and_then(|(_, data)| data.digest().ok()))
    };
    let reads = |name: &String| {
        let with = runner.experiment(Some(name)).ok()?;
        (seen(&with) != seen(&without)).then_some((Some(name.clone()), with))
    };
    let (input, run) = names.iter().take(MOST_NAMES_TRIED).find_map(reads).unwrap_or((None, without));
    let output = run.written.map(|(name, _)| name).filter(|_| problem.output_file.is_none() && run.printed.is_blank());
    let (mut deeds, mut flags) = (Vec::new(), Vec::new());
    for (verb, flag, name) in [("reads", "--input-file", input), ("writes", "--output-file", output)] {
        let Some(name) = name.map(|name| text::shell_word(&text::printable(&name))) else { continue };
        deeds.push(format!("{verb} {name}"));
        flags.push(format!("{flag} {name}"));
    }
    (!deeds.is_empty())
        .then(|| format!("it {}; if the problem asks for that, add {}", deeds.join(" and "), flags.join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_of_inputs_are_found_however_they_are_spelled() {
        for (code, expected) in [
            (r#"freopen("cow.in", "r", stdin); freopen("cow.out", "w", stdout);"#, "cow.in"),
            ("open('./input.txt'); open('input.txt')", "input.txt"),
            (r#"freopen((s + ".in").c_str(), "r", stdin); setIO("cow");"#, "cow.in"),
            (r#"#define TASK "SUM" ... freopen(TASK ".INP", "r", stdin)"#, "SUM.INP"),
            (r#"if __name__ == "__main__": task = "cow"; open(f"{task}.in")"#, "cow.in"),
            (r#"#include "debug.h" ... puts("YES"); print("1.5")"#, ""),
        ] {
            assert_eq!(input_names(code).join(" "), expected, "{code}");
        }
    }
}
