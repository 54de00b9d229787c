//! The subtasks and cases that `gen/cases.gen` or `gen/GEN` lists.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::files::{text, tree};
use crate::problem::formats::loading::Loading;
use crate::problem::resolve::groups;

/// The name under which a validator finds its input.
pub const VALIDATED_FILE: &str = "tm_validation_file";

#[derive(Default)]
pub struct Plan {
    /// There is none if the task has neither file.
    pub file: Option<PathBuf>,
    pub subtasks: Vec<Subtask>,
    pub lines: Vec<CaseLine>,
    /// For the cases that are in no subtask.
    pub validator: Option<Command>,
}

#[derive(Default)]
pub struct Subtask {
    pub name: Option<String>,
    pub points: f64,
    /// The names of the subtasks whose cases it has too, or `*`.
    pub includes: Vec<String>,
    pub validator: Option<Command>,
    pub line: usize,
}

/// A program and its arguments.
pub type Command = (PathBuf, Vec<String>);

pub struct CaseLine {
    pub origin: Origin,
    /// An index into the subtasks.
    pub subtask: Option<usize>,
    pub line: usize,
}

pub enum Origin {
    /// The path of a file in the task.
    Copy(String),
    /// The generator may be missing if the input is there.
    Generated(Option<PathBuf>, Vec<String>),
}

impl Plan {
    pub fn error(&self, line: usize, message: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("{}, line {line}: {message}", self.file.as_deref().unwrap_or(Path::new("gen")).display())
    }

    fn add_subtask(&mut self, points: &str, line: usize) -> Result<&mut Subtask> {
        ensure!(!self.subtasks.is_empty() || self.lines.is_empty(), "the cases before the first subtask are in none");
        let points = groups::points(points.parse().map_err(|_| anyhow!("{points:?} is not a number of points"))?)?;
        self.subtasks.push(Subtask { points, line, ..Subtask::default() });
        Ok(self.subtasks.last_mut().expect("one was just added"))
    }

    fn subtask(&mut self) -> Result<&mut Subtask> {
        self.subtasks.last_mut().context("this must follow the start of a subtask")
    }

    fn add_case(&mut self, origin: Origin, line: usize) {
        self.lines.push(CaseLine { origin, subtask: self.subtasks.len().checked_sub(1), line });
    }
}

pub fn read(loading: Loading) -> Result<Plan> {
    let file = ["gen/cases.gen", "gen/GEN"].iter().map(|name| loading.root.join(name)).find(|path| path.exists());
    let (source, mut plan) = (file.as_deref().map(text::read).transpose()?, Plan { file, ..Plan::default() });
    let lines = source.iter().flat_map(|source| source.lines().map(str::trim)).zip(1..);
    if plan.file.as_ref().is_some_and(|file| file.ends_with("cases.gen")) {
        let mut reader = CommandReader {
            root: loading.root,
            generators: Programs::default(),
            validators: Programs::default(),
            generator: None,
        };
        for (text, line) in lines {
            reader.read(&mut plan, text, line).map_err(|why| plan.error(line, why))?;
        }
        return Ok(plan);
    }
    let generator = loading.program(&["gen/generator", "gen/generatore"])?;
    for (text, line) in lines {
        read_plain_line(&mut plan, text, line, &generator).map_err(|why| plan.error(line, why))?;
    }
    let validator = loading.program(&["gen/validator", "gen/valida"])?;
    let in_subtask = |number: usize| Some((validator.clone()?, vec![VALIDATED_FILE.into(), number.to_string()]));
    plan.validator = in_subtask(1);
    plan.subtasks.iter_mut().zip(1..).for_each(|(subtask, number)| subtask.validator = in_subtask(number));
    Ok(plan)
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(Into::into).collect()
}

/// Reads a line of `GEN`.
fn read_plain_line(plan: &mut Plan, text: &str, line: usize, generator: &Option<PathBuf>) -> Result<()> {
    let (arguments, comment) = text.split_once('#').unwrap_or((text, ""));
    let (command, value) = comment.split_once(':').unwrap_or_default();
    let value = value.split('#').next().unwrap_or_default().trim();
    match command.trim_start() {
        "ST" | "COPY" if !arguments.is_empty() => bail!("a case and a command cannot share a line"),
        _ if !arguments.is_empty() => plan.add_case(Origin::Generated(generator.clone(), words(arguments)), line),
        "ST" => _ = plan.add_subtask(value, line)?,
        "STNAME" => plan.subtask()?.name = Some(value.into()),
        "STDEP" => plan.subtask()?.includes.extend(words(value)),
        "COPY" => plan.add_case(Origin::Copy(value.into()), line),
        _ => {}
    }
    Ok(())
}

/// The generators or the validators that `cases.gen` has declared.
#[derive(Default)]
struct Programs {
    by_name: HashMap<String, Command>,
    usual: Option<String>,
}

impl Programs {
    fn declare(&mut self, name: &str, path: PathBuf, variables: &[String]) {
        self.by_name.insert(name.into(), (path, variables.to_vec()));
        if self.usual.is_none() || name == "default" {
            self.usual = Some(name.into());
        }
    }

    fn get(&self, name: &str) -> Result<&Command> {
        self.by_name.get(name).with_context(|| format!("no program is declared as {name:?}"))
    }
}

/// Reads the lines of `cases.gen`.
struct CommandReader<'a> {
    root: &'a Path,
    generators: Programs,
    validators: Programs,
    /// The subtask's own choice.
    generator: Option<String>,
}

impl CommandReader<'_> {
    fn read(&mut self, plan: &mut Plan, text: &str, line: usize) -> Result<()> {
        let text = text.split('#').next().unwrap_or_default().trim();
        let all = shlex::split(text.trim_start_matches(':')).context("a quote is not closed")?;
        let Some((command, rest)) = all.split_first() else { return Ok(()) };
        let generated = |name: &str, arguments: &[String]| {
            anyhow::Ok(Origin::Generated(Some(self.generators.get(name)?.0.clone()), arguments.to_vec()))
        };
        match (&**command, rest) {
            _ if !text.starts_with(':') => {
                let name =
                    self.generator.as_ref().or(self.generators.usual.as_ref()).context("no generator is declared")?;
                plan.add_case(generated(name, &all)?, line);
            }
            ("RUN", [name, arguments @ ..]) => plan.add_case(generated(name, arguments)?, line),
            ("COPY", [_, ..]) => plan.add_case(Origin::Copy(rest.join(" ")), line),
            ("GEN", [name]) => self.generator = Some(name.clone()),
            ("GEN", [name, path, variables @ ..]) => {
                self.generators.declare(name, tree::file_inside(&[self.root], path)?, variables)
            }
            ("VAL", [name]) => self.choose_validator(plan, name)?,
            ("VAL", [name, path, variables @ ..]) => {
                self.validators.declare(name, tree::file_inside(&[self.root], path)?, variables)
            }
            ("SUBTASK", [points, name @ ..]) => {
                plan.add_subtask(points, line)?.name = Some(name.concat()).filter(|name| !name.is_empty());
                self.generator = None;
                self.validators.usual.iter().try_for_each(|name| self.choose_validator(plan, name))?;
            }
            ("STDEP", names) => plan.subtask()?.includes.extend_from_slice(names),
            // It only guards the author against a slip in a generator's arguments.
            ("CONSTRAINT", _) => {}
            _ => bail!("{text:?} is no command that is known"),
        }
        Ok(())
    }

    fn choose_validator(&self, plan: &mut Plan, name: &str) -> Result<()> {
        let (number, (path, variables)) = (plan.subtasks.len().saturating_sub(1), self.validators.get(name)?);
        let subtask = plan.subtask()?;
        let value = |variable: &String| match variable.trim_start_matches('$') {
            "INPUT" => Ok(VALIDATED_FILE.into()),
            "ST_NUM" => Ok(number.to_string()),
            "ST_NAME" => subtask.name.clone().context("the validator asks for the subtask's name, and it has none"),
            _ => bail!("the validator asks for {variable}, which is not known"),
        };
        let variables = if variables.is_empty() { &words("INPUT ST_NUM") } else { variables };
        subtask.validator = Some((path.clone(), variables.iter().map(value).collect::<Result<_>>()?));
        Ok(())
    }
}
