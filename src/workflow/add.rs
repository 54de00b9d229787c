//! `add`: saves a case where `test` will find it for a source.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::cache::Cache;
use crate::files::{atomic, text, tree};
use crate::language::Languages;
use crate::model::{Draft, Original};
use crate::problem::find::locate::{self, Locator};
use crate::problem::{Request, cph};

/// Where the cases of a source are.
pub struct Place<'a> {
    source: &'a Path,
    cache: &'a Cache,
    problem: Option<Draft>,
}

impl<'a> Place<'a> {
    pub fn of(source: &'a Path, cache: &'a Cache) -> Result<Self> {
        ensure!(source.exists(), "{} does not exist; create it first", source.display());
        ensure!(locate::is_program(source), "{} is not a source file; name the program first", source.display());
        let located = Locator::new(&Languages::load(None, None)?).problem_of(source)?;
        let request = Request { may_lack_cases: true, is_found: true, ..Request::default() };
        let problem = located.map(|located| located.load(&request, cache)).transpose()?;
        let problem = problem.map(|problem| problem.draft);
        let cases = problem.as_ref().map_or(&[][..], |problem| &problem.cases);
        ensure!(
            cases.is_empty() || cases.iter().any(|case| case.command.is_none()),
            "each case of this problem runs a command, which a new pair of files would not; add one like them by hand"
        );
        Ok(Self { source, cache, problem })
    }

    /// Returns the files that were written. None of them is left if `test` would not find them.
    pub fn save(&self, input: &[u8], answer: Option<&[u8]>) -> Result<Vec<PathBuf>> {
        ensure!(!input.is_empty() || answer.is_some(), "the input is empty, so nothing was saved");
        if let Some(Original::Cph(saved)) = self.problem.as_ref().and_then(|problem| problem.copy_of.as_ref()) {
            cph::add_case(saved, &text::decode_lines(input), &text::decode_lines(answer.unwrap_or_default()))?;
            return Ok(vec![saved.clone()]);
        }
        let folder = self.folder();
        // A name such as `Main` says nothing in a shared folder, but a folder of that name does.
        self.save_in(&folder, input, answer).or_else(|error| match self.problem {
            None => self.save_in(&folder.join(tree::stem_of(self.source)), input, answer),
            Some(_) => Err(error),
        })
    }

    fn save_in(&self, folder: &Path, input: &[u8], answer: Option<&[u8]>) -> Result<Vec<PathBuf>> {
        let (is_new_folder, [input_path, answer_path]) = (!folder.exists(), self.free_names(folder));
        let files: Vec<_> = [(input_path, input)].into_iter().chain(answer.map(|text| (answer_path, text))).collect();
        let written = files.iter().try_for_each(|(path, text)| atomic::copy_into_place(path, *text));
        let paths: Vec<_> = files.into_iter().map(|(path, _)| path).collect();
        written.and_then(|()| self.ensure_found(&paths[0])).inspect_err(|_| {
            paths.iter().for_each(|path| _ = fs::remove_file(path));
            is_new_folder.then(|| fs::remove_dir(folder));
        })?;
        Ok(paths)
    }

    /// The new case goes beside the first one that is not hidden.
    fn folder(&self) -> PathBuf {
        let Some(problem) = &self.problem else { return self.source.with_file_name("test") };
        let mut inputs = problem.cases.iter().filter(|case| !case.hidden && case.has_input).map(|case| &case.input);
        match inputs.find(|input| input.starts_with(&problem.root) && input.is_file()) {
            Some(input) => tree::folder_of(input).to_owned(),
            None => Some(problem.root.join("cases")).filter(|cases| cases.is_dir()).unwrap_or(problem.root.clone()),
        }
    }

    /// The names of an input and its answer. They begin as the source's does, since other problems may share the folder.
    fn free_names(&self, folder: &Path) -> [PathBuf; 2] {
        let stem = tree::stem_of(self.source);
        let path =
            |number, extension| tree::without_dot(&folder.join(format!("{stem}-{number}.{extension}"))).to_owned();
        let is_free =
            |number: &u32| ["in", "out", "ans"].iter().all(|end| path(*number, *end).symlink_metadata().is_err());
        let number = (1..).find(is_free).expect("the numbers do not end");
        ["in", "out"].map(|extension| path(number, extension))
    }

    fn ensure_found(&self, input: &Path) -> Result<()> {
        let refusal = || format!("`test` would not take {} for a case, so nothing was saved", input.display());
        let cases = Self::of(self.source, self.cache).with_context(refusal)?.problem.unwrap_or_default().cases;
        ensure!(cases.iter().any(|case| tree::inode(&case.input) == tree::inode(input)), refusal());
        Ok(())
    }
}
