//! Finds hidden cases that are written out in a provided file, which a handout would give to the students.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use regex::regex;

use crate::files::{own_output, text, tree};
use crate::model::{Case, Draft};
use crate::problem::resolve::hidden;

const SHORTEST_VALUE: usize = 5;
/// A driver and a case may well share a limit such as 100000, 99999 or 1000000007.
const ROUND: [&str; 2] = ["0000", "9999"];

/// A word in a provided file that a hidden case may share.
#[derive(PartialEq, Eq, Hash)]
enum Suspect {
    Selector(String),
    Value(String),
}

/// Fails if a provided file has a test that only a hidden case selects, or a value that only a hidden case has.
/// Files at or below the `confirmed` paths are not searched.
pub fn refuse_hidden_values(problem: &Draft, confirmed: &[PathBuf]) -> Result<()> {
    let (hidden, visible): (Vec<&Case>, Vec<&Case>) =
        problem.cases.iter().filter(|case| case.test.is_none()).partition(|case| case.hidden);
    if problem.rules.provided.is_empty() || hidden.is_empty() {
        return Ok(());
    }
    let shown: Vec<_> = visible.iter().map(|case| [prompt_of(case), answer_of(case)]).collect();
    let shown_values: HashSet<_> = shown.iter().flatten().flat_map(|text| values(text)).collect();
    let shown_selectors: HashSet<_> = shown.iter().map(|[prompt, _]| prompt.trim()).collect();
    let confirmed: Vec<_> = confirmed.iter().map(|path| tree::real_path(path)).collect();
    // This finds a constant that code compares with, or looks up: `case 2:`, `k == 2`, `"big"` or `def test_big(`.
    let selectors = regex!(r#"(?:\bcase\s+|==\s*|-eq\s+|\bdef\s+)(\w+)|["']([\w.-]+)["']"#);
    let mut suspects = HashMap::new();
    for file in &problem.rules.provided {
        if confirmed.iter().any(|path| tree::real_path(&file.path).starts_with(path)) {
            continue;
        }
        for (number, line) in (1..).zip(text::read(&file.path).unwrap_or_default().lines()) {
            let place = (file.path.as_path(), number);
            for found in selectors.captures_iter(line) {
                suspects.entry(Suspect::Selector(found.extract::<1>().1[0].to_owned())).or_insert(place);
            }
            for value in values(line).filter(|value| !shown_values.contains(value)) {
                suspects.entry(Suspect::Value(value.to_owned())).or_insert(place);
            }
        }
    }
    for case in &hidden {
        let (prompt, answer) = (prompt_of(case), answer_of(case));
        let selector = Some(prompt.trim()).filter(|word| !shown_selectors.contains(word));
        let selector = selector.map(|word| Suspect::Selector(word.to_owned()));
        let values = values(&prompt).chain(values(&answer)).map(|value| Suspect::Value(value.to_owned()));
        if let Some((path, line)) = selector.into_iter().chain(values).find_map(|suspect| suspects.get(&suspect)) {
            bail!(
                "{path}:{line}: this seems to hold the hidden case {}, which the handout would give away; \
                 take it out, or say --provide {path} if students may see the file",
                case.name,
                path = path.display(),
            );
        }
    }
    Ok(())
}

/// The case's arguments and the start of its input.
fn prompt_of(case: &Case) -> String {
    hidden::prompt_of(case, &own_output::head_of)
}

fn answer_of(case: &Case) -> String {
    match &case.texts {
        Some(texts) => texts.answer.clone().unwrap_or_default(),
        None => text::decode(&own_output::head_of(&case.answer)).into_owned(),
    }
}

/// The words that two texts are unlikely to share by chance.
fn values(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|character: char| !character.is_alphanumeric() && !"_.-".contains(character));
    words.map(|word| word.trim_matches(['.', '-'])).filter(|word| {
        word.len() >= SHORTEST_VALUE
            && word.contains(|character: char| character.is_ascii_digit())
            && !ROUND.iter().any(|digits| word.contains(digits))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_a_word_that_chance_does_not_explain() {
        let found: Vec<_> = values("add(48213,-90417) == 3.1416; key_7x 12 100000 1000000007 99999 invalid.").collect();
        assert_eq!(found, ["48213", "90417", "3.1416", "key_7x"]);
    }
}
