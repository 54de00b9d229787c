//! `add`: saves a case where `test` will find it for a source.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::regex;

use crate::files::cache::Cache;
use crate::files::{atomic, text, tree};
use crate::language::Languages;
use crate::model::{Case, Draft, Original};
use crate::problem::find::locate::{self, Located, Locator};
use crate::problem::names::naming;
use crate::problem::{Request, cph};

/// A case that is named with this word is no single source's own.
const NEUTRAL_NAME: &str = "case";

/// An input, and its answer if it has one.
type Pair = (Vec<u8>, Option<Vec<u8>>);
/// Where the cases of each source are.
type Neighbours = BTreeMap<PathBuf, Located>;

/// Where the cases of a source are.
pub struct Place<'a> {
    source: &'a Path,
    cache: &'a Cache,
    languages: Languages,
    located: Option<Located>,
    problem: Option<Draft>,
}

impl<'a> Place<'a> {
    pub fn of(source: &'a Path, cache: &'a Cache) -> Result<Self> {
        ensure!(source.exists(), "{} does not exist; create it first", source.display());
        ensure!(locate::is_program(source), "{} is not a source file; name the program first", source.display());
        let languages = Languages::load(None, None)?;
        let located = Locator::new(&languages).problem_of(source)?;
        let request = Request { may_lack_cases: true, is_found: true, ..Request::default() };
        let problem = located.as_ref().map(|located| located.load(&request, cache)).transpose()?;
        let place = Self { source, cache, languages, located, problem: problem.map(|problem| problem.draft) };
        ensure!(
            place.cases().is_empty() || place.cases().iter().any(|case| case.command.is_none()),
            "each case of this problem runs a command, which a new pair of files would not; add one like them by hand"
        );
        Ok(place)
    }

    fn cases(&self) -> &[Case] {
        self.problem.as_ref().map_or(&[], |problem| &problem.cases)
    }

    /// Returns the files that were written. None of them is left if `test` would not find them, or would then miss a
    /// case that it finds now, for this source or for one beside it.
    pub fn save(&self, input: Vec<u8>, answer: Option<Vec<u8>>) -> Result<Vec<PathBuf>> {
        ensure!(!input.is_empty() || answer.is_some(), "the input is empty, so nothing was saved");
        if let Some(Original::Cph(saved)) = self.problem.as_ref().and_then(|problem| problem.copy_of.as_ref()) {
            cph::add_case(saved, &text::decode_lines(&input), &text::decode_lines(&answer.unwrap_or_default()))?;
            return Ok(vec![saved.clone()]);
        }
        // Beside other cases, `input.txt` is a scratch file, so a copy must take its place.
        let copy =
            |case: &Case| Ok((fs::read(&case.input)?, case.has_answer.then(|| fs::read(&case.answer)).transpose()?));
        let is_lone_pair = self.located.as_ref().is_some_and(|located| located.is_lone_pair);
        let mut pairs: Vec<Pair> = self.cases().iter().filter(|_| is_lone_pair).map(copy).collect::<Result<_>>()?;
        pairs.push((input, answer));
        let before = self.cases_of_neighbours()?;
        let mut outcome = Ok(Vec::new());
        for (folder, name) in self.names() {
            outcome = self.save_as(&folder, &name, &pairs, &before);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// The folders, and the starts of names, that are worth trying for a new case, the best first.
    fn names(&self) -> Vec<(PathBuf, String)> {
        let own = tree::stem_of(self.source);
        let Some(problem) = &self.problem else {
            // A name such as `Main` says nothing in a shared folder, but a folder of that name does.
            let folder = self.source.with_file_name("test");
            return vec![(folder.clone(), own.clone()), (folder.join(&own), own)];
        };
        let mut inputs = problem.cases.iter().filter(|case| !case.hidden && case.has_input).map(|case| &case.input);
        let first = inputs.find(|input| input.starts_with(&problem.root) && input.is_file());
        let folder = match first {
            Some(input) => tree::folder_of(input).to_owned(),
            None => Some(problem.root.join("cases")).filter(|cases| cases.is_dir()).unwrap_or(problem.root.clone()),
        };
        // Another problem may come to share the folder, and the case must then stay with the others.
        let usual = match &self.located {
            Some(located) if located.is_lone_pair => Some(own.clone()),
            Some(located) if located.may_be_shared() => first.and_then(|input| problem_in_name(&tree::stem_of(input))),
            _ => None,
        };
        usual.into_iter().chain([NEUTRAL_NAME.into(), own]).map(|name| (folder.clone(), name)).collect()
    }

    fn save_as(&self, folder: &Path, name: &str, pairs: &[Pair], before: &Neighbours) -> Result<Vec<PathBuf>> {
        let (is_new_folder, mut written, mut inputs) = (!folder.exists(), Vec::new(), Vec::new());
        let mut save = || {
            for (input, answer) in pairs {
                let [input_path, answer_path] = free_names(folder, name);
                atomic::copy_into_place(&input_path, &input[..])?;
                inputs.push(input_path.clone());
                written.push(input_path);
                if let Some(answer) = answer {
                    atomic::copy_into_place(&answer_path, &answer[..])?;
                    written.push(answer_path);
                }
            }
            self.ensure_found(&inputs, before)
        };
        save().inspect_err(|_| {
            written.iter().for_each(|path| _ = fs::remove_file(path));
            is_new_folder.then(|| fs::remove_dir(folder));
        })?;
        Ok(written)
    }

    /// Where the cases are of this source and of each solution beside it, if it has any.
    fn cases_of_neighbours(&self) -> Result<Neighbours> {
        let sources = locate::solutions_in(tree::folder_of(self.source), &self.languages)?;
        let mut locator = Locator::new(&self.languages);
        let located = |source: PathBuf| Some((source.clone(), locator.problem_of(&source).ok()??));
        Ok(sources.into_iter().chain([self.source.into()]).filter_map(located).collect())
    }

    fn ensure_found(&self, inputs: &[PathBuf], before: &Neighbours) -> Result<()> {
        let refusal = || format!("`test` would not take {} for a case, so nothing was saved", inputs[0].display());
        let now = Self::of(self.source, self.cache).with_context(refusal)?;
        let is_found = |input: &PathBuf| now.cases().iter().any(|case| tree::inode(&case.input) == tree::inode(input));
        ensure!(inputs.iter().all(is_found), refusal());
        let after = self.cases_of_neighbours()?;
        for (source, earlier) in before {
            ensure!(
                after.get(source).is_some_and(|located| earlier.is_lone_pair || located.covers(earlier)),
                "with {}, `test` would miss cases of {}, so nothing was saved",
                inputs[0].display(),
                tree::without_dot(source).display()
            );
        }
        Ok(())
    }
}

/// The name of a case without its number, if anything is left that may tell its problem.
fn problem_in_name(name: &str) -> Option<String> {
    let start = regex!(r"[-_. ][0-9]+$|(^|[^0-9])[0-9]{1,2}$").replace(name, "$1");
    (!start.is_empty() && !naming::is_sample(&start) && naming::input(&format!("{start}.txt")).is_none())
        .then(|| start.into())
}

/// The paths of an input and its answer that start with `name`, and that nothing has yet.
fn free_names(folder: &Path, name: &str) -> [PathBuf; 2] {
    let path = |number, extension| tree::without_dot(&folder.join(format!("{name}-{number}.{extension}"))).to_owned();
    let is_free = |number: &u32| ["in", "out", "ans"].iter().all(|end| path(*number, *end).symlink_metadata().is_err());
    let number = (1..).find(is_free).expect("the numbers do not end");
    ["in", "out"].map(|extension| path(number, extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_case_is_named_for_the_same_problem_as_the_others() {
        for (name, start) in [
            ("a1", "a"),
            ("a2-13", "a2"),
            ("1000", "1000"),
            ("1000_2", "1000"),
            ("sum", "sum"),
            ("01", ""),
            ("sample-1", ""),
            ("in1", ""),
            ("input_1", ""),
        ] {
            assert_eq!(problem_in_name(name).unwrap_or_default(), start, "{name}");
        }
    }
}
