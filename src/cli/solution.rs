//! The program of `test` and `stress`, and the problem that it is judged on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::job::Job;
use crate::build::dependency_list;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Content, Draft, Finding, FindingKind, Role, Source, Submission, Tool, Tuning};
use crate::problem::find::locate::{self, Locator};
use crate::problem::{Coursework, Located, Request};

#[derive(Args)]
pub struct SolutionFlags {
    /// A folder of cases, a problem, or a built-in name such as boj-2206; or just a source file with cases near it
    #[arg(value_name = "PROBLEM|SOURCE")]
    problem: PathBuf,
    /// A source file, a folder of sources, a script or a binary
    solution: Option<PathBuf>,
    /// Judge this command line, instead of building a file
    #[arg(long, value_name = "LINE")]
    cmd: Option<String>,
    /// The solution's language, such as pypy [default: by its extension]
    #[arg(long, value_name = "ID", conflicts_with = "cmd")]
    language: Option<String>,
    /// Build C, C++ or Rust with warnings, sanitizers and checked containers, and raise the limits
    #[arg(long, conflicts_with = "cmd")]
    debug: bool,
    /// Define a macro, such as LOCAL or N=10 (repeatable)
    #[arg(short = 'D', long, value_name = "NAME", conflicts_with = "cmd", value_parser = definition)]
    define: Vec<String>,
}

fn definition(text: &str) -> Result<String, &'static str> {
    let name = text.split('=').next().unwrap_or_default();
    let is_name =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| text.to_owned()).ok_or("write NAME or NAME=VALUE, with letters, digits and _ in the name")
}

pub struct Subject {
    pub work: Coursework,
    /// Without a solution, the reference is judged.
    pub solution: Option<Submission>,
}

impl SolutionFlags {
    /// The source, if it was given in the place of a problem.
    fn lone_source(&self) -> Option<&Path> {
        (self.solution.is_none() && locate::is_program(&self.problem)).then_some(&*self.problem)
    }

    fn submission(&self) -> Result<Option<Submission>> {
        let tuning = Tuning { debug: self.debug, macros: self.define.clone(), ..Tuning::default() };
        let Some(path) = self.source().filter(|_| self.cmd.is_none()) else {
            ensure!(
                self.language.is_none() && tuning == Tuning::default(),
                "--language, --debug and -D are for a solution; name one after {}",
                self.problem.display()
            );
            return Ok(self.cmd.as_ref().map(|line| Submission::new(line, line, Content::Command(line.clone()))));
        };
        ensure!(path.exists(), "{} does not exist; to judge a command line, use --cmd", path.display());
        let source = Source { language: self.language.clone(), role: Role::Author, tuning, ..Source::at(path) };
        Ok(Some(Submission::new(tree::name_of(path), path.display().to_string(), Content::Tool(Tool::Program(source)))))
    }

    fn languages(job: &Job) -> Result<Languages> {
        Languages::load(None, job.request.languages.as_deref())
    }

    fn place_of(source: &Path, job: &Job) -> Result<Option<Located>> {
        Locator::new(&Self::languages(job)?).problem_of(source)
    }

    pub fn load(&self, job: &Job) -> Result<Subject> {
        let solution = self.submission()?;
        if let Some((line, source)) = self.cmd.as_ref().zip(self.source()) {
            refuse_stale_binary(line, source, &Self::languages(job)?)?;
        }
        let Some(source) = self.lone_source() else {
            return Ok(Subject { work: job.load(&self.problem, solution.as_ref())?, solution });
        };
        let request = Request { is_found: true, ..job.request.clone() };
        let without_cases = || {
            let request = Request { may_lack_cases: true, ..request.clone() };
            Located::without_cases(tree::folder_of(source)).load(&request, &job.session)
        };
        let problem = match Self::place_of(source, job) {
            // Only the settings of a problem matter where the inputs are generated.
            Ok(None) | Err(_) if job.request.may_lack_cases => without_cases()?,
            place => {
                let unread = || without_cases().map(|problem| problem.draft.unread_files()).unwrap_or_default();
                let place = place?.with_context(|| no_cases(source) + &unread())?;
                let mut problem = place.load(&request, &job.session)?;
                problem.draft.findings.push(place.note(source, &problem.draft));
                problem.draft.findings.extend(more_cases(source, &problem.draft));
                problem
            }
        };
        let work = Coursework::of_one(problem.seal(), source, &job.request);
        job.refuse_overwrite(&work, solution.as_ref())?;
        Ok(Subject { work: job.with_time_limits(work)?, solution })
    }

    /// The file or folder that is judged.
    pub fn source(&self) -> Option<&Path> {
        self.solution.as_deref().or(self.lone_source())
    }

    /// The files and folders that the command line leads to.
    pub fn paths(&self, job: &Job) -> Vec<PathBuf> {
        let named = self.cmd.iter().flat_map(|line| shlex::split(line).unwrap_or_default());
        let mut paths: Vec<_> = named.map(PathBuf::from).filter(|path| path.is_file()).collect();
        paths.extend(self.solution.iter().chain([&self.problem]).cloned());
        let place = self.lone_source().and_then(|source| Self::place_of(source, job).ok()?);
        paths.extend(place.iter().flat_map(Located::watched));
        paths
    }
}

fn no_cases(source: &Path) -> String {
    let word = text::shell_word(&source.to_string_lossy());
    let advice = locate::builtin_advice("test", source).unwrap_or_else(|| {
        format!("paste one with `judgekit add {word}`, or name their folder: judgekit test FOLDER {word}")
    });
    format!("no cases were found for {word}; {advice}")
}

/// Points to the built-in cases, if the source has only samples and is named for such a problem.
fn more_cases(source: &Path, problem: &Draft) -> Option<Finding> {
    let advice = locate::builtin_advice("test", source).filter(|_| problem.builtin.is_none())?;
    Some(Finding::new(FindingKind::Guess, source, advice).into_note())
}

/// Fails if the command line starts a binary that was built before one of its sources was last saved.
fn refuse_stale_binary(line: &str, source: &Path, languages: &Languages) -> Result<()> {
    let words: Vec<_> = shlex::split(line).unwrap_or_default().into_iter().map(PathBuf::from).collect();
    let here = tree::real_path(Path::new("."));
    // A line that names the source builds it or interprets it.
    let is_built_apart = languages.of_file(source).is_some_and(|language| language.run[0].starts_with("{dir}"))
        && words.iter().all(|word| tree::inode(word) != tree::inode(source));
    let saved = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let binaries: Vec<_> =
        words.iter().filter(|word| word.iter().count() > 1 && tree::is_native_program(word)).collect();
    // The other binaries in the line may be tools, such as a tester that starts the program.
    let own = binaries.iter().filter(|binary| is_built_apart && tree::real_path(binary).starts_with(&here));
    let newest = own.max_by_key(|binary| saved(binary)).map(|binary| (*binary, source.to_owned()));
    // Cargo lists the sources beside the binary.
    let listed = binaries
        .iter()
        .flat_map(|&binary| dependency_list(&binary.with_extension("d")).into_iter().map(move |file| (binary, file)));
    match newest.into_iter().chain(listed).find(|(binary, file)| file.is_file() && saved(file) > saved(binary)) {
        Some((binary, file)) => {
            bail!("{} has changed since {} was built; build it again", file.display(), binary.display())
        }
        None => Ok(()),
    }
}
