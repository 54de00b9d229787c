//! Whether an output is right: by comparison, or by asking the problem's checker programs.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::anyhow;

use super::encoding;
use crate::build::Program;
use crate::checker::convention::{self, ANSWER, Call, INPUT, Printed};
use crate::checker::{self, Feedback, Ruling};
use crate::exec::{Ending, Execution, Placed, RunSpec, Spool, output_file, sealed_copy};
use crate::files::{text, tree};
use crate::judge::data::{Data, Defect, Output};
use crate::judge::failure;
use crate::judge::feed::feed;
use crate::judge::tools::Tools;
use crate::model::{Case, Checker, CheckerProgram, Comparison, Limits, Scale, TokenRules, Verdict};

pub const INTERACTOR: &str = "interactor";

/// What an output is checked against.
#[derive(Clone)]
pub struct Expected<'a> {
    pub case: &'a Case,
    pub input: Data,
    pub answer: Data,
    /// The required exit code, or `None` if any will do.
    pub exit_code: Option<i32>,
    /// The answer for standard error, if that is compared.
    pub stderr: Option<Data>,
    /// The answer lacks its final newline by design, so an output must too.
    pub forbids_final_newline: bool,
    pub feedback: Feedback,
    /// In the `landlock` tier, the worker watches for what that tier denies the program.
    pub is_supervised: bool,
    /// The program may get its files through an overlay.
    pub allows_overlay: bool,
}

impl<'a> Expected<'a> {
    pub fn new(case: &'a Case, input: Data, answer: Data) -> Self {
        Self {
            case,
            input,
            answer,
            exit_code: Some(0),
            stderr: None,
            forbids_final_newline: false,
            feedback: Vec::new(),
            is_supervised: false,
            allows_overlay: false,
        }
    }

    /// The files that hold the case's input and answers, and then its other files.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let data = [&self.input, &self.answer].into_iter().chain(&self.stderr);
        let paths = data.filter_map(|data| if let Data::File(path, _) = data { Some(path) } else { None });
        paths.chain(self.case.files.iter().chain(&self.case.writes).map(|(_, path)| path))
    }

    pub fn allows(&self, exit_code: i32) -> bool {
        self.exit_code.is_none_or(|wanted| wanted == exit_code)
    }

    /// Whether a run with this ending is judged by what it printed.
    pub fn is_normal(&self, ending: &Ending) -> bool {
        matches!(*ending, Ending::Exited(code) if code == 0 || self.allows(code))
    }
}

/// Checks standard output, then standard error, then the written files, then the exit code.
pub fn check_all(tools: &Tools, expected: &Expected, output: &Output) -> Result<Ruling, Defect> {
    let mut ruling = check(tools, expected, &output.text)?;
    if !ruling.rejects()
        && let Some(rejection) = check_stderr(tools, expected, output)?
    {
        ruling = rejection;
    }
    if !ruling.rejects()
        && let Some(rejection) = check_files(tools, expected, output)?
    {
        ruling = rejection;
    }
    if let Some(wanted) = expected.exit_code.filter(|&wanted| wanted != output.exit_code) {
        let words = format!("exit code {}, but expected {wanted}", output.exit_code);
        if !ruling.rejects() {
            return Ok(Ruling::new(Verdict::Wa, words));
        }
        ruling.reword(|message| format!("{message}; also {words}"));
        ruling.verdict = Verdict::Wa;
    }
    Ok(ruling)
}

/// How standard error and written files are compared: as standard output is, unless a program judges that.
pub fn stderr_comparison(tools: &Tools, case: &Case) -> Comparison {
    tools.problem.checker_of(case).comparison().unwrap_or(Comparison::Tokens(TokenRules::default()))
}

/// The rejection of standard error, if it is compared and is wrong.
pub fn check_stderr(tools: &Tools, expected: &Expected, output: &Output) -> Result<Option<Ruling>, Defect> {
    let Some(answer) = &expected.stderr else { return Ok(None) };
    check_aside(tools, expected.case, "on standard error", &output.stderr, answer)
}

/// The rejection of the first of the case's `writes` that is missing or wrong.
pub fn check_files(tools: &Tools, expected: &Expected, output: &Output) -> Result<Option<Ruling>, Defect> {
    for ((name, answer), file) in expected.case.writes.iter().zip(&output.files) {
        let (name, data) = (text::printable(name), Data::case_file(answer, tools.problem));
        let Some(file) = file else {
            return Ok(Some(Ruling::new(Verdict::Wa, format!("it did not write the file {name}"))));
        };
        let rejection = check_aside(tools, expected.case, &format!("in {name}"), file, &data);
        if let Some(rejection) = rejection.map_err(|defect| defect.about(answer.clone()))? {
            return Ok(Some(rejection));
        }
    }
    Ok(None)
}

/// The rejection of something other than standard output. `place` says what that is.
fn check_aside(
    tools: &Tools,
    case: &Case,
    place: &str,
    output: &Data,
    answer: &Data,
) -> Result<Option<Ruling>, Defect> {
    let (output, answer) = (output.without_ignored_lines(tools.problem)?, answer.without_ignored_lines(tools.problem)?);
    // An empty answer asks for silence, which a loose comparison would not.
    let comparison = match stderr_comparison(tools, case) {
        loose if loose.is_loose() && answer.is_blank() => Comparison::LINES,
        comparison => comparison,
    };
    let mut ruling = output.compare_with(&answer, comparison, tools.problem.ignore_case)?;
    ruling.reword(|message| format!("{place}: {message}"));
    Ok(ruling.rejects().then_some(ruling))
}

pub fn check(tools: &Tools, expected: &Expected, output: &Data) -> Result<Ruling, Defect> {
    if expected.case.lacks_output() && !tools.problem.is_dialogue() {
        return Ok(Ruling::accepted());
    }
    let output = &output.without_ignored_lines(tools.problem)?;
    let expected = &Expected { answer: expected.answer.without_ignored_lines(tools.problem)?, ..expected.clone() };
    let mut ruling = match tools.problem.checker_of(expected.case) {
        Checker::Compare(comparison) => {
            output.compare_with(&expected.answer, *comparison, tools.problem.ignore_case)?
        }
        Checker::Programs(programs) => ask_all(tools, programs, expected, output)?,
        Checker::Interactive { then, .. } => ask_all(tools, then.as_slice(), expected, output)?,
    };
    if ruling.verdict == Verdict::Ac && expected.forbids_final_newline && ends_in_newline(output)? == Some(true) {
        return Ok(Ruling::new(Verdict::Pe, "the output ends in a newline, but no answer of this problem does"));
    }
    let is_loose = tools.problem.checker_of(expected.case).comparison().is_some_and(Comparison::is_loose);
    if (ruling.rejects() || is_loose)
        && let Some(bytes) = output.bytes(text::MAX_TEXT_BYTES)
    {
        if ruling.rejects() {
            encoding::rule_out_legacy_answer(tools.problem, &bytes, &expected.answer)?;
        }
        ruling.output_digest = Some(checker::token_digest(bytes));
    }
    Ok(ruling)
}

/// Returns `None` for empty data.
pub fn ends_in_newline(data: &Data) -> io::Result<Option<bool>> {
    let mut source = text::plain(data.open()?);
    let (mut buffer, mut last) = ([0; 16 << 10], None);
    while let length @ 1.. = source.read(&mut buffer)? {
        last = Some(buffer[length - 1]);
    }
    Ok(last.map(|byte| byte == b'\n'))
}

fn ask_all(tools: &Tools, checkers: &[CheckerProgram], expected: &Expected, output: &Data) -> Result<Ruling, Defect> {
    let mut ruling = Ruling::accepted();
    for checker in checkers {
        let next = Referee::new(tools, checker, "checker")?.ask(expected, output)?;
        // A plain acceptance takes nothing away from an earlier score.
        if next.verdict != Verdict::Ac || (ruling.verdict == Verdict::Ac && ruling.points.is_none()) {
            ruling = next;
        }
        if ruling.rejects() {
            ruling.actual = output.shown();
            break;
        }
    }
    Ok(ruling)
}

/// A checker program or an interactor, built and ready to be asked.
pub struct Referee<'a> {
    tools: &'a Tools<'a>,
    pub checker: &'a CheckerProgram,
    role: &'static str,
    pub program: Arc<Program>,
    pub limits: Limits,
}

impl<'a> Referee<'a> {
    pub fn new(tools: &'a Tools<'a>, checker: &'a CheckerProgram, role: &'static str) -> Result<Self, Defect> {
        Ok(Self { tools, checker, role, program: tools.program(&checker.source, role)?, limits: tools.limits() })
    }

    pub fn ask(&self, expected: &Expected, output: &Data) -> Result<Ruling, Defect> {
        let (stdout, copy) = (output_file(0)?, sealed_copy(output.open()?)?);
        let (stdin, file) = match self.call(expected).output {
            None => (copy, None),
            Some(name) => (File::open("/dev/null")?, Some((name.to_owned(), copy))),
        };
        let mut spec = self.spec(expected, stdin.into(), stdout.try_clone()?.into())?;
        spec.files.extend(file);
        let mut execution = self.tools.builder.runtime.run(&self.program.view, spec)?;
        self.ruling(expected, output, &mut execution, &convention::read_start(Spool::new(&stdout)))
    }

    fn scale(&self, expected: &Expected) -> Scale {
        expected.case.scale.unwrap_or(self.tools.problem.scale)
    }

    fn call(&self, expected: &Expected) -> Call {
        convention::call(self.checker.convention, self.role == INTERACTOR, self.scale(expected))
    }

    pub fn spec(&self, expected: &Expected, stdin: OwnedFd, stdout: OwnedFd) -> Result<RunSpec, Defect> {
        let (problem, call) = (self.tools.problem, self.call(expected));
        let mut spec = self.program.spec(&self.limits, self.tools.session.crowding, stdin, Some(stdout));
        // The checker may change its working folder before it opens the files that these arguments name.
        spec.launch.scratch_words = spec.launch.words.len()..spec.launch.words.len() + call.files.len();
        spec.launch.words.extend(call.files.iter().map(Into::into));
        spec.launch.words.extend(call.further.iter().chain(&self.checker.arguments).map(Into::into));
        spec.files =
            vec![(INPUT.into(), feed(problem, &expected.input)?), (ANSWER.into(), feed(problem, &expected.answer)?)];
        if let Some(folder) = call.feedback {
            Arc::make_mut(&mut spec.launch.placed).push(Placed::Folder(folder.into()));
            spec.launch.collect.push(folder.into());
            for (name, file) in &expected.feedback {
                spec.files.push((name.clone(), sealed_copy(Spool::new(file))?));
            }
        }
        Ok(spec)
    }

    /// Reads the ruling from one run of the checker or interactor.
    pub fn ruling(
        &self,
        expected: &Expected,
        output: &Data,
        execution: &mut Execution,
        stdout: &str,
    ) -> Result<Ruling, Defect> {
        let Self { tools, checker, role, program, .. } = self;
        let (stderr, scale) = (program.stderr_of(execution), self.scale(expected));
        let may_quote = |words: &str| [output, &expected.answer, &expected.input].iter().any(|data| data.holds(words));
        let found_messages = convention::found_in_judge_message(execution, &tools.problem.sought_messages);
        let printed = Printed { stdout, stderr: &stderr, may_quote: &may_quote };
        let ruling = convention::decide(checker.convention, execution, &printed, scale);
        // A runtime that cannot start exits with a code that also means a wrong answer.
        if !ruling.as_ref().is_ok_and(|ruling| ruling.verdict == Verdict::Ac) {
            failure::rule_out_machine_for_tool(&tools.builder, program, role, execution)?;
        }
        // A script that was cut short in the cache exits with 0, which would accept any output.
        failure::rule_out_machine(program, None, String::new)?;
        let name = tree::name_of(&checker.source.path);
        let last_words = || execution.without_scratch_folder(&failure::last_words(program, execution));
        let mut ruling = ruling.map_err(|why| anyhow!("the {role} {name} failed, as {why}: {}", last_words()))?;
        if ruling.verdict != Verdict::Ac {
            let usual = format!("the {role} does not accept it in full");
            ruling.reword(|message| if message.is_empty() { &usual } else { message }.to_owned());
        }
        Ok(Ruling { found_messages, ..ruling })
    }
}
