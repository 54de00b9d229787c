//! Whether an output is right: by comparison, or by asking the problem's checker programs.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use anyhow::anyhow;

use super::{Data, Defect, Judge, failure};
use crate::checker::convention::{self, ANSWER, Decision, FEEDBACK, INPUT, NEXT_PASS, OUTPUT};
use crate::checker::{self, Outcome};
use crate::exec::{Execution, Placed, RunSpec, Spool, output_file, sealed_copy};
use crate::files::tree;
use crate::language::Program;
use crate::model::{Case, Checker, CheckerProgram, Convention, Scale, Verdict};

const OUTPUT_LINES_SHOWN: usize = 4;

/// What an output is held against.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub case: &'a Case,
    pub input: &'a Data,
    pub answer: &'a Data,
    /// What the checker left in its feedback folder in earlier passes.
    pub feedback: &'a [(String, Data)],
}

pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub share: Option<f64>,
    pub points: Option<f64>,
    /// The input of another pass, with the feedback so far.
    pub next_pass: Option<(Data, Vec<(String, Data)>)>,
}

impl Ruling {
    pub fn plain(verdict: Verdict, message: String) -> Self {
        Self { verdict, message, expected: None, actual: None, share: None, points: None, next_pass: None }
    }

    pub fn rejects(&self) -> bool {
        matches!(self.verdict, Verdict::Wa | Verdict::Pe)
    }
}

impl Judge<'_> {
    pub fn check(&self, case: &Case, input: &Data, output: &Data, answer: &Data) -> Result<Ruling, Defect> {
        self.rule(Question { case, input, answer, feedback: &[] }, output)
    }

    pub(super) fn rule(&self, question: Question, output: &Data) -> Result<Ruling, Defect> {
        let programs = match self.problem.checker_of(question.case) {
            Checker::Compare(comparison) => {
                let Outcome { verdict, message, expected, actual } =
                    checker::compare(*comparison, &|| output.open(), &|| question.answer.open())?;
                if verdict == Verdict::Ac
                    && let Some(refusal) = self.refuse_final_newline(question, output)?
                {
                    return Ok(refusal);
                }
                return Ok(Ruling { expected, actual, ..Ruling::plain(verdict, message) });
            }
            Checker::Programs(programs) => &programs[..],
            Checker::Interactive { then, .. } => then.as_slice(),
        };
        let mut ruling = Ruling::plain(Verdict::Ac, String::new());
        for checker in programs {
            let next = self.ask_checker(checker, question, output)?;
            // A plain acceptance takes nothing away from an earlier score.
            if next.verdict != Verdict::Ac || (ruling.verdict == Verdict::Ac && ruling.points.is_none()) {
                ruling = next;
            }
            if ruling.rejects() {
                ruling.actual = checker::preview(output.open()?, OUTPUT_LINES_SHOWN).ok();
                break;
            }
        }
        Ok(ruling)
    }

    fn ask_checker(&self, checker: &CheckerProgram, question: Question, output: &Data) -> Result<Ruling, Defect> {
        let program = self.tool(&checker.source, "checker")?;
        let (stdout, output) = (output_file(0)?, sealed_copy(output.open()?)?);
        let (stdin, output) = match checker.convention {
            Convention::Kattis => (output, None),
            _ => (File::open("/dev/null")?, Some((OUTPUT.to_owned(), output))),
        };
        let mut spec = self.checker_spec(checker, &program, question, stdin.into(), stdout.try_clone()?.into())?;
        spec.files.extend(output);
        let executor = &self.session.executor;
        let execution = executor.shared(|| executor.run(&program.view, spec, &|| self.session.stopped()))?;
        self.interpret(
            checker,
            &program,
            "checker",
            question.case,
            execution,
            &convention::read_start(Spool::new(&stdout)),
        )
    }

    pub(super) fn checker_spec(
        &self,
        checker: &CheckerProgram,
        program: &Program,
        question: Question,
        stdin: OwnedFd,
        stdout: OwnedFd,
    ) -> Result<RunSpec, Defect> {
        let mut spec = program.spec(&self.tool_limits(), self.session.crowding, stdin, Some(stdout));
        spec.launch.words.extend(convention::arguments(checker.convention).map(Into::into));
        spec.launch.words.extend(checker.arguments.iter().map(Into::into));
        spec.files = vec![(INPUT.into(), self.feed(question.input)?), (ANSWER.into(), self.feed(question.answer)?)];
        if checker.convention == Convention::Kattis {
            spec.launch.placed.push(Placed::Folder(FEEDBACK.into()));
            spec.launch.collect.push(FEEDBACK.into());
            for (name, data) in question.feedback {
                spec.files.push((name.clone(), sealed_copy(data.open()?)?));
            }
        }
        Ok(spec)
    }

    pub(super) fn interpret(
        &self,
        checker: &CheckerProgram,
        program: &Program,
        role: &str,
        case: &Case,
        mut execution: Execution,
        stdout: &str,
    ) -> Result<Ruling, Defect> {
        let next_input = execution.collected.iter().any(|(name, _)| name == NEXT_PASS);
        // The score comes with the last pass.
        let scale = if next_input { Scale::Ignored } else { case.scale };
        let decision = convention::decide(checker.convention, &execution, stdout, scale);
        // A runtime that cannot start exits with a code that also means a wrong answer.
        if !decision.as_ref().is_ok_and(|decision| decision.verdict == Verdict::Ac) {
            self.rule_out_machine_for_tool(program, role, &execution)?;
        }
        let Decision { verdict, message, share, points } = decision.map_err(|why| {
            anyhow!(
                "the {role} {} failed, as {why}: {}",
                tree::name_of(&checker.source.path),
                failure::last_words(&execution)
            )
        })?;
        let anonymous = |file| Data::Anonymous(Arc::new(file));
        let next_pass = execution.take_file(NEXT_PASS).map(|input| {
            (anonymous(input), execution.collected.into_iter().map(|(name, file)| (name, anonymous(file))).collect())
        });
        let message = if message.is_empty() && verdict != Verdict::Ac {
            format!("the {role} does not accept it in full")
        } else {
            message
        };
        Ok(Ruling { share, points, next_pass, ..Ruling::plain(verdict, message) })
    }
}
