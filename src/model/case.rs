//! One case of a problem.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Checker, Scale, Tool, UnitTest, shell_words};

/// The target of log lines about a hidden case.
pub const HIDDEN_CASE_LOG: &str = "judgekit::hidden";
/// In a case's command, this starts the submission.
pub const PROGRAM: &str = "{program}";

/// Files and empty folders for a program's working folder: the name to give each, and where it is.
pub type DataFiles = Vec<(String, PathBuf)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub name: Arc<str>,
    /// Where the input is or, for a case with a recipe, where `gen` writes it.
    pub input: PathBuf,
    /// Without one, a program finds its input empty.
    pub has_input: bool,
    /// Makes the input, in the cache, unless the file exists.
    pub recipe: Option<Recipe>,
    /// Where the answer is, or belongs.
    pub answer: PathBuf,
    pub has_answer: bool,
    /// If it has no answer, a file that belongs to no case and may be meant as one.
    pub misnamed_answer: Option<PathBuf>,
    pub sample: bool,
    /// Feedback shows nothing of it.
    pub hidden: bool,
    /// Replaces the problem's checker.
    pub checker: Option<Arc<Checker>>,
    /// Replaces the problem's scale.
    pub scale: Option<Scale>,
    /// Replace the problem's validators.
    pub validators: Option<Arc<[Validator]>>,
    /// For the submission's command line.
    pub arguments: Vec<String>,
    /// These replace those of the problem.
    pub files: DataFiles,
    /// The X of `X.args`, `X.files`, `X.rc` and `X.err`.
    pub stem: PathBuf,
    /// From `X.rc`.
    pub exit_code: Option<i32>,
    /// `X.err`, if it exists and is compared.
    pub stderr: Option<PathBuf>,
    /// Set if it has no files of its own. Its paths then only name it in messages.
    pub texts: Option<Texts>,
    /// A `[[case]]` table has its name.
    pub is_stated: bool,
    /// A shell line that takes the place of the program, and that may start it as [`PROGRAM`].
    pub command: Option<String>,
    /// The files that a program must write, each with the file that it must match.
    pub writes: DataFiles,
    /// Replaces the problem's time limit.
    pub time_limit: Option<Duration>,
    /// Replaces the problem's memory limit.
    pub memory_limit: Option<u64>,
    /// The subtask that its name shows, as long as nothing says what that is worth.
    pub subtask: Option<u32>,
    pub test: Option<UnitTest>,
}

/// An input and an answer that stand in the settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    pub input: String,
    /// Without one, any output passes.
    pub answer: Option<String>,
}

impl Case {
    pub fn new(name: &str, input: PathBuf, answer: PathBuf, has_answer: bool) -> Self {
        let stem = input.with_extension("");
        Self { name: name.into(), stem, input, has_input: true, answer, has_answer, ..Self::default() }
    }

    /// A case without files. Messages name it as if it lay in the file `home`.
    pub fn written_in(home: &Path, name: &str, texts: Texts) -> Self {
        let place = home.join(name.replace('/', " "));
        let case = Self::new(name, place.clone(), place.clone(), true);
        Self { stem: place, has_input: !texts.input.is_empty(), texts: Some(texts), ..case }
    }

    pub fn has_own_limits(&self) -> bool {
        self.time_limit.is_some() || self.memory_limit.is_some()
    }

    /// The recipe, if that makes the answer too.
    pub fn recipe_of_answer(&self) -> Option<&Recipe> {
        self.recipe.as_ref().filter(|recipe| recipe.prints_answer && !self.has_answer)
    }

    /// Whether no answer stands for its standard output.
    pub fn lacks_output(&self) -> bool {
        self.texts.as_ref().is_some_and(|texts| texts.answer.is_none())
    }

    /// Whether it only starts the program, and holds its output to an answer.
    pub fn is_plain(&self) -> bool {
        self.command.is_none() && self.writes.is_empty() && !self.lacks_output()
    }

    /// Its arguments, and the words of its command.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let of_command = self.command.iter().flat_map(|line| shell_words(line));
        self.arguments.iter().map(String::as_str).chain(of_command)
    }

    /// The target for log lines about this case.
    pub fn log(&self) -> &'static str {
        if self.hidden { HIDDEN_CASE_LOG } else { module_path!() }
    }

    /// Whether students may see it, and its input may be one that no file held when the problem was loaded.
    pub fn is_visible_and_generated(&self) -> bool {
        !self.hidden && (self.recipe.is_some() || self.input.as_os_str().is_empty())
    }

    /// Where its file with this extension is, or belongs.
    pub fn companion(&self, extension: &str) -> PathBuf {
        self.stem.with_added_extension(extension)
    }

    /// The file that stands for it in a message.
    pub fn chief_file(&self) -> PathBuf {
        match self.has_input {
            _ if self.texts.is_some() => self.input.clone(),
            true => self.input.clone(),
            false if self.command.is_some() && self.companion("run").exists() => self.companion("run"),
            false if self.arguments.is_empty() && !self.files.is_empty() => self.companion("files"),
            false => self.companion("args"),
        }
    }

    /// The files that tell what a program must do.
    pub fn answer_files(&self) -> impl Iterator<Item = PathBuf> {
        let written = self.writes.iter().map(|(_, path)| path.clone());
        [self.answer.clone(), self.companion("rc"), self.companion("err")].into_iter().chain(written)
    }

    /// The files that tell what a program is given.
    pub fn input_files(&self) -> impl Iterator<Item = PathBuf> {
        let lines = ["args", "run", "cmd", "pre"].map(|extension| self.companion(extension));
        [self.input.clone()].into_iter().chain(lines).chain(self.files.iter().map(|(_, path)| path.clone()))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// Without one, the input is made of the `source` as it is.
    pub generator: Option<Tool>,
    pub arguments: Vec<String>,
    pub context: RunContext,
    /// The generator's standard input.
    pub source: Option<PathBuf>,
    /// The input starts with this file, and ends with the `footer`.
    pub header: Option<PathBuf>,
    pub footer: Option<PathBuf>,
    /// The generator prints the answer on standard error.
    pub prints_answer: bool,
}

impl Recipe {
    pub fn new(generator: Tool, arguments: Vec<String>) -> Self {
        Self { generator: Some(generator), arguments, ..Self::default() }
    }
}

/// What a generator or a validator finds around it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunContext {
    pub environment: Vec<(String, String)>,
    pub files: DataFiles,
}

/// Reads an input on standard input.
#[derive(Clone, Debug, PartialEq)]
pub struct Validator {
    pub program: Tool,
    pub arguments: Vec<String>,
    /// The exit codes that mean valid.
    pub valid_codes: Vec<i32>,
    pub context: RunContext,
    /// The input is in a file of this name too.
    pub input_file: Option<String>,
}

impl Validator {
    pub fn new(program: Tool, arguments: Vec<String>, valid_code: i32) -> Self {
        Self { program, arguments, valid_codes: vec![valid_code], context: RunContext::default(), input_file: None }
    }

    /// Accepts both testlib's code for a valid input and that of Kattis.
    pub fn accepting_0_or_42(program: Tool) -> Self {
        Self { valid_codes: vec![0, 42], ..Self::new(program, Vec::new(), 0) }
    }
}
