//! Finds the generator and the slow solution that a contestant keeps beside a source.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::files::{text, tree};
use crate::language::Languages;

/// A kind of program: its flag, and the words that name one.
pub struct Role(&'static str, &'static [&'static str]);

pub const GENERATOR: Role = Role("--generator", &["gen", "generator", "generate"]);
pub const REFERENCE: Role = Role("--reference", &["brute", "bruteforce", "naive", "slow"]);

impl Role {
    /// How well the name fits: `a_gen` is for `a` alone, and a plain `gen` for whichever source has none of its own.
    fn fit(&self, name: &Path, source: &Path) -> Option<u8> {
        let words = |path: &Path| -> Vec<String> {
            let stem = tree::stem_of(path).to_lowercase();
            stem.split(['_', '-', '.', ' ']).filter(|word| !["", "force"].contains(word)).map(Into::into).collect()
        };
        let (own, rest): (Vec<_>, Vec<_>) = words(name).into_iter().partition(|word| self.1.contains(&&**word));
        match rest {
            _ if own.is_empty() || name.file_name() == source.file_name() => None,
            rest if rest == words(source) => Some(2),
            rest => rest.is_empty().then_some(1),
        }
    }

    /// Fails if several programs fit equally well.
    pub fn beside(&self, source: &Path, languages: &Languages) -> Result<Option<PathBuf>> {
        let is_candidate = |name: &Path| languages.of_file(name).is_some() && self.fit(name, source).is_some();
        let mut found = tree::children_named(tree::folder_of(source), is_candidate)?;
        let best = found.iter().map(|path| self.fit(path, source)).max();
        found.retain(|path| Some(self.fit(path, source)) == best);
        if found.len() > 1 {
            let names = text::listed(found.iter().map(|path| tree::without_dot(path).display()), 5);
            bail!("any of {names} may be meant; name one with {}", self.0);
        }
        Ok(found.pop().map(|path| tree::without_dot(&path).to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_for_the_source_that_it_names_or_else_for_any() {
        for (role, name, source, fit) in [
            (GENERATOR, "gen.py", "a.cpp", Some(1)),
            (GENERATOR, "A_Generator.cpp", "a.cpp", Some(2)),
            (GENERATOR, "gen-a2.py", "a2.cpp", Some(2)),
            (GENERATOR, "b_gen.py", "a.cpp", None),
            (GENERATOR, "genome.py", "a.cpp", None),
            (REFERENCE, "brute_force.py", "a.cpp", Some(1)),
            (REFERENCE, "two_sum.naive.py", "two_sum.py", Some(2)),
            (REFERENCE, "brute.py", "brute.py", None),
            (REFERENCE, "a.py", "a.cpp", None),
        ] {
            assert_eq!(role.fit(name.as_ref(), source.as_ref()), fit, "{name} for {source}");
        }
    }
}
