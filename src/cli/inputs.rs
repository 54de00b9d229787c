//! What a run reads, and so must not write over.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::files::ledger::Ledger;
use crate::files::{own_output, tree};
use crate::model::{Content, Submission, Tool};
use crate::problem::{self, Problem};

/// Files and folders, each with a description of its role in the run.
#[derive(Default)]
pub struct Inputs<'a>(Vec<(PathBuf, &'a str)>);

impl<'a> Inputs<'a> {
    pub fn and(mut self, what: &'a str, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.0.extend(paths.into_iter().map(|path| (path.as_ref().to_owned(), what)));
        self
    }

    pub fn and_problem(self, problem: &Problem) -> Self {
        let problem = problem.whole();
        self.and("a case", problem.cases.iter().flat_map(|case| case.input_files().chain(case.answer_files())))
            .and("the data files", problem.all_files().map(|(_, path)| path))
            .and("the problem", problem::settings_files(&problem.root).iter().chain(problem.zip()))
            .and("a program of the problem", problem.programs().map(|source| &source.path))
            .and(
                "what programs are built with",
                problem.rules.overlays.values().flatten().chain(&problem.rules.provided).map(|file| &file.path),
            )
            .and("what programs may read", &problem.readable)
    }

    pub fn and_solution(self, solution: Option<&Submission>) -> Self {
        match solution.map(|solution| &solution.content) {
            Some(Content::Tool(Tool::Program(source))) => self.and("the solution", [&source.path]),
            Some(Content::Command(line)) => self
                .and("--cmd", shlex::split(line).unwrap_or_default().iter().filter(|word| Path::new(word).is_file())),
            _ => self,
        }
    }

    /// Fails if `target` is one of the files, under whatever name, or somebody's file in one of the folders.
    pub fn refuse_overwrite(&self, flag: &str, target: &Path) -> Result<()> {
        let (real, inode) = (tree::real_path(target), tree::inode(target));
        let head = own_output::head_of(target);
        // A zip of feedback is not known by its start, but by having been written here.
        let is_somebodys = !(head.is_empty() || own_output::is_report_or_feedback(&head) || is_own_zip(target));
        let is_at_stake = |path: &Path| match inode {
            Some(_) if !target.is_file() => false,
            Some(_) if path.is_dir() => is_somebodys && real.starts_with(tree::real_path(path)),
            Some(_) => tree::inode(path) == inode,
            None => path.file_name() == real.file_name() && tree::real_path(path) == real,
        };
        if let Some((_, what)) = self.0.iter().find(|(path, _)| is_at_stake(path)) {
            bail!("{flag} would overwrite {}, which belongs to {what}; choose another name", target.display());
        }
        Ok(())
    }
}

fn is_own_zip(path: &Path) -> bool {
    tree::has_extension(path, "zip") && Ledger::default().knows(path)
}
